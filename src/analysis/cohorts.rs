//! What cohorts spend at each age: the number of calendar periods since the one of their first order.

use std::sync::Arc;

use super::partition::Partition;
use super::trend::{Span, spans, starts};
use super::{Group, Question, Retention, Scope};
use crate::bits::{BUCKET_SIZE, BUCKET_WORDS, Bucket, Picks, Place, UserSet, words};
use crate::engine::amounts::UserAmounts;
use crate::engine::groups::{UserGroups, add_each};
use crate::engine::periods::Periods;
use crate::model::{
    ColumnId, Comparison, DateRange, Decimal, Error, Filter, Function, Join, Measure, Period, Result, Rule,
    Table, TableId, Test, Value, limits,
};
use crate::table::{BLANK, Code, Codes, Weigh, with_codes};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CohortValue {
    pub table: TableId,
    pub crowd: Rule,
    pub period: Period,
    /// With none, a cohort is those whose first order lies in one period.
    pub by: Option<Measure>,
    /// How many of an attribute's largest groups to keep.
    pub most: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CohortValueAnswer {
    /// The periods that have ended. Those who began in a later one have reached no age.
    pub spans: Vec<Span>,
    pub cohorts: Vec<Cohort>,
    pub left_out: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cohort {
    pub group: Group,
    pub rule: Rule,
    /// From 0, the period of the first order, for as long as any of its customers has lived through it.
    pub ages: Vec<CohortAge>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CohortAge {
    pub customers: u64,
    /// Theirs up to the end of this age, net of returns.
    pub spend: Decimal,
    pub per_customer: Option<Decimal>,
}

/// The rows of users who are sorted into classes, added up by age.
struct Ages<'a> {
    table: &'a Table,
    filter: &'a Filter,
    spans: &'a [Span],
    /// Their codes are the places of their first periods, plus one.
    firsts: Arc<UserGroups>,
}

/// For each class, a figure at each age and at one more.
struct AgeTotals {
    spent: Vec<i128>,
    /// The users for whom this is the first age not reached, and all that they spent.
    leaving: Vec<u64>,
    leaving_spend: Vec<i128>,
}

impl Weigh for Vec<Vec<UserAmounts>> {
    fn bytes(&self) -> usize {
        self.iter().flatten().map(UserAmounts::bytes).sum()
    }
}

impl<'a> Ages<'a> {
    /// A user begins on the date that `first` gives.
    fn new(
        scope: &Scope,
        table: &'a Table,
        filter: &'a Filter,
        spans: &'a [Span],
        first: &Measure,
    ) -> Result<Self> {
        limits::check("the number of periods in a grid of cohorts", spans.len(), limits::MAX_COHORTS)?;
        let ends = Vec::from_iter(spans.iter().map(|span| i128::from(span.last.0)));
        Ok(Self {
            table,
            filter,
            spans,
            firsts: scope.user_groups(&scope.resolve(first)?.plan, Some(&ends))?,
        })
    }

    /// For each bucket and period, what each user spent. It is kept for the next crowd.
    fn spending(&self, scope: &Scope) -> Result<Arc<Vec<Vec<UserAmounts>>>> {
        let (mut planner, starts) = (scope.planner(), starts(self.spans));
        let (rows, date) =
            (planner.rows(self.table, self.filter)?, planner.column(self.table.needed_date()?)?);
        let amounts = planner.column(needed_amount(self.table)?)?;
        scope.cached((&rows, &date, &amounts, &starts), || {
            let (rows, amounts) = (scope.row_picker(&rows)?, scope.cells(&amounts)?);
            let periods = Periods::new(scope, &date, starts.clone())?;
            scope.map_buckets(|bucket| {
                let (selection, mut sums, mut buffer) =
                    (rows.select(bucket), vec![0_i128; BUCKET_SIZE], Vec::new());
                let (users, amounts) = (selection.users(), selection.values(amounts.bucket(bucket)));
                let of_period = |run: std::ops::Range<usize>| {
                    let mut spenders = [0; BUCKET_WORDS];
                    for (user, amount) in
                        users[run.clone()].iter().zip(&amounts[run]).filter(|row| *row.1 != BLANK)
                    {
                        sums[*user] += i128::from(*amount);
                        words::insert(&mut spenders, *user);
                    }
                    UserAmounts::new(words::places(&spenders, &mut buffer), |user| {
                        std::mem::take(&mut sums[user])
                    })
                };
                periods.runs(bucket, &selection).into_iter().map(of_period).collect()
            })
        })
    }

    /// `class_of` takes a user's bucket, place and first period.
    fn add_up(
        &self,
        scope: &Scope,
        members: &UserSet,
        classes: usize,
        class_of: impl Fn(Bucket, Place, usize) -> Option<usize> + Sync,
    ) -> Result<AgeTotals> {
        let (spending, len) = (self.spending(scope)?, self.spans.len());
        let cells = classes * (len + 1);
        limits::check("the number of cells in a grid of cohorts", cells, limits::MAX_GROUPS)?;
        let visit = |totals: &mut AgeTotals, bucket: Bucket| {
            let members = Picks::marked(&members.buckets()[bucket][..]);
            let mut key_of = Codes::zeros(cells.min(BUCKET_SIZE) as u64, BUCKET_SIZE);
            let keys = with_codes!(&self.firsts.codes[bucket], |firsts| with_codes!(&mut key_of, |key_of| {
                let class_of = |place, first| class_of(bucket, place, first);
                totals.enrol(&members, &members.of(firsts), len, class_of, key_of)
            }));
            for (now, amounts) in
                spending[bucket].iter().enumerate().filter(|(_, amounts)| !amounts.is_empty())
            {
                let sums = with_codes!(&key_of, |key_of| amounts.by_class(key_of, keys.len()));
                for ((start, first), sum) in keys.iter().zip(sums).filter(|((_, first), _)| *first <= now) {
                    totals.spent[start + now - first] += sum;
                    totals.leaving_spend[start + len - first] += sum;
                }
            }
        };
        let start =
            || AgeTotals { spent: vec![0; cells], leaving: vec![0; cells], leaving_spend: vec![0; cells] };
        scope.fold_buckets(start, visit, |all, more| {
            add_each(&mut all.spent, &more.spent);
            add_each(&mut all.leaving, &more.leaving);
            add_each(&mut all.leaving_spend, &more.leaving_spend);
        })
    }
}

impl AgeTotals {
    /// Gives the members of one class and first period a key, by which they are added up together. Key 0 takes
    /// everyone else. Returns for each key where its class starts, and its first period.
    #[inline(never)]
    fn enrol<C: Code, K: Code>(
        &mut self,
        members: &Picks,
        firsts: &[C],
        periods: usize,
        class_of: impl Fn(Place, usize) -> Option<usize>,
        key_of: &mut [K],
    ) -> Vec<(usize, usize)> {
        let (mut known, mut keys) = (vec![K::default(); self.leaving.len()], vec![(0, usize::MAX)]);
        let (leaving, key_of) = (&mut self.leaving[..], &mut key_of[..BUCKET_SIZE]);
        for (place, code) in members.positions().iter().zip(firsts) {
            let (place, first) = (Place::at(*place as usize), code.index().wrapping_sub(1));
            let Some(class) = (first < periods).then(|| class_of(place, first)).flatten() else { continue };
            let start = class * (periods + 1);
            let cell = start + periods - first;
            if known[cell] == K::default() {
                known[cell] = K::truncate(keys.len() as u64);
                keys.push((start, first));
            }
            key_of[place] = known[cell];
            leaving[cell] += 1;
        }
        keys
    }

    /// The running figures of some classes together.
    fn ages(&self, classes: &[usize], width: usize, scale: u8) -> Vec<CohortAge> {
        let cells = |age: usize| classes.iter().map(move |class| class * width + age);
        let (mut customers, mut units) =
            ((0..width).flat_map(cells).map(|cell| self.leaving[cell]).sum::<u64>(), 0);
        let age = |age: usize| {
            customers -= cells(age).map(|cell| self.leaving[cell]).sum::<u64>();
            units += cells(age).map(|cell| self.spent[cell] - self.leaving_spend[cell]).sum::<i128>();
            let spend = Decimal::new(units, scale);
            (customers > 0).then(|| CohortAge { customers, spend, per_customer: spend.mean_of(customers) })
        };
        (0..width).map_while(age).collect()
    }
}

fn needed_amount(table: &Table) -> Result<ColumnId> {
    let lacking = || Error::invalid(format!("this needs an amount, and {} has no amount column", table.name));
    table.roles.amount.ok_or_else(lacking)
}

/// The date of each user's first order.
pub(super) fn first_order_day(table: &Table) -> Result<Measure> {
    Ok(Measure::of(table.id, Function::Min, table.needed_date()?).filtered(table.purchases()))
}

impl Question for CohortValue {
    type Answer = CohortValueAnswer;

    fn answer(&self, scope: &Scope) -> Result<CohortValueAnswer> {
        let table = scope.snapshot.manifest.table(self.table)?;
        let (first, scale) =
            (first_order_day(table)?, table.column(needed_amount(table)?)?.value_type.scale());
        let mut spans = spans(scope, table, DateRange::AllTime, self.period)?;
        spans.pop_if(|span| span.last < *self.period.days(self.period.number(span.last)).end());
        let Some(last) = spans.last() else {
            return Ok(CohortValueAnswer { spans, cohorts: Vec::new(), left_out: 0 });
        };
        let members = Arc::unwrap_or_clone(scope.members(&self.crowd)?);
        let members = members.joined(Join::All, &*scope.members(&began_by(first.clone(), last))?);
        let (all_rows, width) = (Filter::TRUE, spans.len() + 1);
        let ages = Ages::new(scope, table, &all_rows, &spans, &first)?;
        let (mut cohorts, mut left_out) = (Vec::new(), 0);
        if let Some(by) = &self.by {
            let split = Partition::new(scope, by, &members, self.most)?;
            let (class_of_code, classes) = classes(&split);
            let class_of = |bucket, place, _| class_of_code[split.users.code(bucket, place)];
            let totals = ages.add_up(scope, &members, class_of_code.iter().flatten().count(), class_of)?;
            for (part, classes) in split.parts.into_iter().zip(classes) {
                cohorts.push(Cohort {
                    group: part.group,
                    rule: part.rule,
                    ages: totals.ages(&classes, width, scale),
                });
            }
            left_out = split.left_out;
        } else {
            let totals = ages.add_up(scope, &members, spans.len(), |_, _, first| Some(first))?;
            for (class, span) in spans.iter().enumerate() {
                let test = Test::Between(Value::Day(span.first), Value::Day(span.last));
                let group = Group::new(Some(Value::Day(span.period_start)), test.clone());
                cohorts.push(Cohort {
                    group,
                    rule: Rule::test(first.clone(), test),
                    ages: totals.ages(&[class], width, scale),
                });
            }
            cohorts.retain(|cohort| !cohort.ages.is_empty());
        }
        Ok(CohortValueAnswer { spans, cohorts, left_out })
    }
}

/// A class for each code that counts in one of the parts, and the classes of each part. Only tags have several.
fn classes(split: &Partition) -> (Vec<Option<usize>>, Vec<Vec<usize>>) {
    let part_of =
        foldhash::HashMap::from_iter(split.parts.iter().enumerate().map(|(at, part)| (part.slot, at)));
    let (mut of_parts, mut classes) = (vec![Vec::new(); split.parts.len()], 0);
    let class = |code| {
        let parts = Vec::from_iter(split.users.axis.slots(code).filter_map(|slot| part_of.get(&slot)));
        parts.iter().for_each(|part| of_parts[**part].push(classes));
        classes += usize::from(!parts.is_empty());
        (!parts.is_empty()).then(|| classes - 1)
    };
    let of_codes = (0..split.users.axis.codes()).map(class).collect();
    (of_codes, of_parts)
}

fn began_by(first: Measure, span: &Span) -> Rule {
    Rule::test(first, Test::Compare(Comparison::AtMost, Value::Day(span.last)))
}

impl CohortValue {
    /// Passes the customers of a cohort who have reached an age.
    pub fn rule(
        &self,
        table: &Table,
        answer: &CohortValueAnswer,
        cohort: &Cohort,
        age: usize,
    ) -> Result<Rule> {
        Ok(match answer.spans.iter().rev().nth(age).filter(|_| self.by.is_some()) {
            Some(span) => cohort.rule.clone().and(began_by(first_order_day(table)?, span)),
            None => cohort.rule.clone(),
        })
    }
}

/// What each cohort of a retention grid spends in each period, laid out as its counts are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RetainedSpend(pub Retention);

impl Question for RetainedSpend {
    type Answer = Vec<Vec<Decimal>>;

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let Retention { table, crowd, filter, period } = &self.0;
        let table = scope.snapshot.manifest.table(*table)?;
        let (spans, amount) =
            (spans(scope, table, DateRange::AllTime, *period)?, table.column(needed_amount(table)?)?);
        let first = Measure::of(table.id, Function::Min, table.needed_date()?).filtered(filter.clone());
        let (ages, len) = (Ages::new(scope, table, filter, &spans, &first)?, spans.len());
        let totals = ages.add_up(scope, &*scope.members(crowd)?, len, |_, _, first| Some(first))?;
        let spend = |units: &i128| Decimal::new(*units, amount.value_type.scale());
        let cohorts = totals.spent.chunks(len + 1).take(len).enumerate();
        Ok(cohorts.map(|(first, spent)| spent[..len - first].iter().map(spend).collect()).collect())
    }
}
