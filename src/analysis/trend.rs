//! Activity from period to period, with new and returning users.

use super::activity::summed_scale;
use super::{Activity, ActivityGroup, Question, Scope};
use crate::bits::{Bucket, words};
use crate::engine::groups::add_each;
use crate::engine::periods::{Active, Periods};
use crate::model::{
    Aggregate, ColumnId, DateRange, Day, Decimal, Filter, Function, Measure, Period, Result, Rule, Table,
    TableId, Test, Value, limits,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Trend {
    pub table: TableId,
    pub crowd: Rule,
    pub range: DateRange,
    /// Besides the range. A user is new in the period of their first row that passes it.
    pub filter: Filter,
    pub period: Period,
    pub sums: Vec<ColumnId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TrendAnswer {
    /// The whole range, where each user counts once. All time includes undated rows.
    pub total: Option<ActivityGroup>,
    /// Every period of the range that the table reaches, those without rows too.
    pub points: Vec<TrendPoint>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TrendPoint {
    pub span: Span,
    pub users: u64,
    /// The rest of `users` are returning.
    pub new_users: u64,
    pub rows: u64,
    pub sums: Vec<Decimal>,
}

/// A period, as far as the range and the data cover it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The first day of the whole period.
    pub period_start: Day,
    pub first: Day,
    pub last: Day,
    pub incomplete: bool,
}

/// The periods that a table has reached within a range, by the as-of date.
pub(super) fn spans(scope: &Scope, table: &Table, range: DateRange, period: Period) -> Result<Vec<Span>> {
    table.needed_date()?;
    let (Some((first, last)), Some(as_of)) = (table.days(), scope.as_of) else { return Ok(Vec::new()) };
    let wanted = range.days(as_of).unwrap_or(first..=last);
    let (first, last) = (first.max(*wanted.start()), last.min(as_of).min(*wanted.end()));
    let numbers = period.number(first)..if first <= last { period.number(last) + 1 } else { i32::MIN };
    limits::check("the number of periods", numbers.len(), limits::MAX_BINS - 2)?;
    let span = |number| {
        let (start, end) = period.days(number).into_inner();
        Span {
            period_start: start,
            first: start.max(first),
            last: end.min(last),
            incomplete: start < first || end > last,
        }
    };
    Ok(numbers.map(span).collect())
}

/// The first day of each span, and the day after the last.
pub(super) fn starts(spans: &[Span]) -> Vec<Day> {
    spans.iter().map(|span| span.first).chain(spans.last().map(|span| span.last.plus(1))).collect()
}

/// Who has a row that passes `filter` in each of the periods between `starts`.
pub(super) fn active(scope: &Scope, table: &Table, filter: &Filter, starts: Vec<Day>) -> Result<Active> {
    let mut planner = scope.planner();
    Active::new(scope, &planner.rows(table, filter)?, &planner.column(table.needed_date()?)?, starts)
}

impl Span {
    /// Passes the users with a row in this span that passes `filter`.
    pub(super) fn active_rule(self, table: &Table, filter: &Filter) -> Result<Rule> {
        let within = DateRange::Between(self.first, self.last).filter(table.needed_date()?);
        Ok(Rule::has_rows(Measure::aggregate(table.id, Aggregate::Rows).filtered(within.and(filter.clone()))))
    }

    /// Passes the users whose first row that passes `filter` is in this span.
    pub(super) fn new_rule(self, table: &Table, filter: &Filter) -> Result<Rule> {
        Ok(Rule::test(
            first_day(table, filter)?,
            Test::Between(Value::Day(self.first), Value::Day(self.last)),
        ))
    }
}

fn first_day(table: &Table, filter: &Filter) -> Result<Measure> {
    Ok(Measure::of(table.id, Function::Min, table.needed_date()?).filtered(filter.clone()))
}

impl Question for Trend {
    type Answer = TrendAnswer;

    fn answer(&self, scope: &Scope) -> Result<TrendAnswer> {
        let table = scope.snapshot.manifest.table(self.table)?;
        let spans = spans(scope, table, self.range, self.period)?;
        let filter = self.range.filter(table.needed_date()?).and(self.filter.clone());
        let (crowd, sums) = (self.crowd.clone(), self.sums.clone());
        let total = scope
            .recall(&Activity { table: table.id, crowd, filter: filter.clone(), by: Vec::new(), sums })?
            .pop();
        let scales =
            self.sums.iter().map(|column| summed_scale(table, *column)).collect::<Result<Vec<_>>>()?;
        let totals = self.totals(scope, table, &filter, &spans)?;
        let people = self.people(scope, table, &spans)?;
        let point = |((span, [users, new_users]), totals): ((Span, &[u64; 2]), &[i128])| TrendPoint {
            span,
            users: *users,
            new_users: *new_users,
            rows: totals[0] as u64,
            sums: totals[1..]
                .iter()
                .zip(&scales)
                .map(|(units, scale)| Decimal::new(*units, *scale))
                .collect(),
        };
        let points = spans.into_iter().zip(&people.as_chunks().0[1..]).zip(totals.chunks(1 + scales.len()));
        Ok(TrendAnswer { total, points: points.map(point).collect() })
    }
}

impl Trend {
    /// The active and the new users: first of all the time before the spans, then of each.
    fn people(&self, scope: &Scope, table: &Table, spans: &[Span]) -> Result<Vec<u64>> {
        let starts = std::iter::once(Day(i32::MIN)).chain(starts(spans)).collect();
        let (active, members) = (active(scope, table, &self.filter, starts)?, scope.members(&self.crowd)?);
        let visit = |counts: &mut Vec<u64>, bucket: Bucket| {
            let (members, mut unseen) = (&members.buckets()[bucket], members.buckets()[bucket]);
            active.for_each(bucket, |period, active| {
                counts[period * 2] += words::count_both(active, members);
                counts[period * 2 + 1] += words::count_both(active, &unseen);
                words::remove(&mut unseen, active);
            });
        };
        scope.fold_buckets(|| vec![0; 2 + spans.len() * 2], visit, |all, more| add_each(all, &more))
    }

    /// For each span in turn: its rows, and each sum.
    fn totals(&self, scope: &Scope, table: &Table, filter: &Filter, spans: &[Span]) -> Result<Vec<i128>> {
        let rows = scope.rows_of(&self.crowd, table, filter)?;
        let periods = Periods::new(scope, &scope.planner().column(table.needed_date()?)?, starts(spans))?;
        let columns = self.sums.iter().map(|column| scope.column(*column)).collect::<Result<Vec<_>>>()?;
        let width = 1 + columns.len();
        let visit = |totals: &mut Vec<i128>, bucket: Bucket| {
            let selection = rows.select(bucket);
            let columns =
                Vec::from_iter(columns.iter().map(|column| selection.take(column.cells.bucket(bucket))));
            for (totals, run) in totals.chunks_mut(width).zip(periods.runs(bucket, &selection)) {
                totals[0] += run.len() as i128;
                totals[1..]
                    .iter_mut()
                    .zip(&columns)
                    .for_each(|(total, cells)| *total += cells.sum(run.clone()));
            }
        };
        scope.fold_buckets(|| vec![0; spans.len() * width], visit, |all, more| add_each(all, &more))
    }

    pub fn active_rule(&self, table: &Table, span: Span) -> Result<Rule> {
        span.active_rule(table, &self.filter)
    }

    pub fn new_rule(&self, table: &Table, span: Span) -> Result<Rule> {
        span.new_rule(table, &self.filter)
    }

    pub fn returning_rule(&self, table: &Table, span: Span) -> Result<Rule> {
        Ok(self.active_rule(table, span)?.and(self.new_rule(table, span)?.negated()))
    }
}
