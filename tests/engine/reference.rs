//! The meaning of every figure, written the plain and slow way.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use crowdlens::model::*;

use crate::arithmetic::Calculator;
use crate::world::*;

pub type Users = BTreeSet<u32>;

pub struct Reference {
    pub world: &'static World,
    pub as_of: Day,
    pub everyone: Users,
    pub calculator: Calculator,
    returns: BTreeSet<(Option<u32>, Value)>,
    /// Of each order's rows that count.
    first_days: BTreeMap<(Option<u32>, Value), Value>,
    /// Each user's rows that count and are no returns, from first to latest.
    purchases: BTreeMap<u32, Vec<&'static Row>>,
}

/// Text in the form that it compares and groups in.
pub fn plain(value: &Value) -> Value {
    if let Value::Text(text) = value { Value::text(text.to_lowercase()) } else { value.clone() }
}

/// The groups that a cell counts in: itself, or each of its tags.
pub fn keys(cell: Option<&Value>, is_tags: bool) -> BTreeSet<Option<Value>> {
    match cell.map(plain) {
        Some(Value::Text(text)) if is_tags => {
            text.split([',', ';']).map(|tag| Some(Value::text(tag.trim()))).collect()
        }
        other => [other].into(),
    }
}

pub fn total<'a>(values: impl IntoIterator<Item = &'a Value>) -> Decimal {
    values.into_iter().fold(Decimal::ZERO, |sum, value| sum.checked_add(value.as_number().unwrap()).unwrap())
}

pub fn mean(sum: Decimal, count: usize) -> Option<Decimal> {
    let millionths = sum.units() * 10_i128.pow(6 - u32::from(sum.scale()));
    (count > 0).then(|| {
        Decimal::new((millionths.abs() * 2 + count as i128) / (2 * count as i128) * millionths.signum(), 6)
    })
}

fn count(count: usize) -> Option<Value> {
    (count > 0).then(|| Value::number(count as u64))
}

fn like(pattern: &[char], text: &[char]) -> bool {
    match pattern {
        [] => text.is_empty(),
        ['%', rest @ ..] => (0..=text.len()).any(|skip| like(rest, &text[skip..])),
        [first, rest @ ..] => {
            text.first().is_some_and(|letter| [*letter, '_'].contains(first)) && like(rest, &text[1..])
        }
    }
}

fn compares(left: Option<&Value>, comparison: Comparison, right: Option<&Value>) -> bool {
    left.map(plain).zip(right.map(plain)).is_some_and(|(left, right)| match comparison {
        Comparison::Equal => left == right,
        Comparison::Less => left < right,
        Comparison::AtMost => left <= right,
        Comparison::Greater => left > right,
        Comparison::AtLeast => left >= right,
    })
}

/// Uids keep their case. A capital becomes a sign that sorts where it does, and has no case to lose.
fn with_case_kept(text: &str) -> Value {
    Value::text(text.replace('U', "!"))
}

/// `None` for what is switched off.
pub fn holds<Leaf>(tree: &Logic<Leaf>, leaf: &mut impl FnMut(&Leaf) -> bool) -> Option<bool> {
    match tree {
        Logic::Leaf(test) => Some(leaf(test)),
        Logic::Off(_) => None,
        Logic::Not(inner) => holds(inner, leaf).map(|holds| !holds),
        Logic::Group(join, parts) => {
            let results = Vec::from_iter(parts.iter().filter_map(|part| holds(part, leaf)));
            let count = results.iter().filter(|holds| **holds).count();
            (parts.is_empty() || !results.is_empty()).then_some(match join {
                Join::All => count == results.len(),
                Join::Any => count > 0,
                Join::Odd => count % 2 == 1,
            })
        }
    }
}

impl Reference {
    pub fn new(world: &'static World, as_of: Option<Day>) -> Self {
        let as_of = as_of.unwrap_or(FIRST_DAY.plus(DAYS - 1));
        let (everyone, returns, first_days, purchases) = Default::default();
        let mut reference = Self {
            world,
            as_of,
            everyone,
            calculator: Calculator::new(as_of),
            returns,
            first_days,
            purchases,
        };
        for row in reference.rows(ORDERS, &Filter::TRUE) {
            if let Some((order, day)) = row.cells.get(&ORDER).zip(row.cells.get(&DAY)) {
                reference.first_days.entry((row.user, order.clone())).or_insert(day.clone());
            }
        }
        let mut amounts: BTreeMap<_, Vec<&Value>> = BTreeMap::new();
        for row in
            reference.rows(ORDERS, &Filter::TRUE).into_iter().filter(|row| !reference.is_later_refund(row))
        {
            if let Some(order) = row.cells.get(&ORDER) {
                amounts.entry((row.user, order.clone())).or_default().extend(row.cells.get(&GMV));
            }
        }
        amounts.retain(|_, lines| total(lines.iter().copied()) < Decimal::ZERO);
        reference.returns = amounts.into_keys().collect();
        for row in Vec::from_iter(
            reference.rows(ORDERS, &Filter::TRUE).into_iter().filter(|row| reference.is_purchase(row)),
        ) {
            row.user.into_iter().for_each(|user| reference.purchases.entry(user).or_default().push(row));
        }
        let rows = [USERS, ORDERS].into_iter().flat_map(|table| reference.rows(table, &Filter::TRUE));
        reference.everyone = rows.filter_map(|row| row.user).collect();
        reference
    }

    fn passes(&self, value: Option<&Value>, is_tags: bool, test: &Test) -> bool {
        keys(value, is_tags).iter().any(|value| match (value, test) {
            (value, Test::Blank) => value.is_none(),
            (None, _) => false,
            (Some(value), Test::Compare(comparison, other)) => {
                compares(Some(value), *comparison, Some(other))
            }
            (Some(value), Test::Between(low, high)) => plain(low) <= *value && *value <= plain(high),
            (Some(value), Test::In(others)) => others.iter().any(|other| plain(other) == *value),
            (Some(value), Test::InBin { above, up_to }) => {
                above.iter().all(|above| *value > plain(above))
                    && up_to.iter().all(|up_to| *value <= plain(up_to))
            }
            (Some(value), Test::Like(pattern)) => like(
                &Vec::from_iter(pattern.to_lowercase().chars()),
                &Vec::from_iter(value.to_string().chars()),
            ),
            (Some(value), Test::InPeriod(period, offset)) => {
                period.relative(self.as_of, *offset).contains(&value.as_day().unwrap())
            }
        })
    }

    fn uid_passes(&self, user: Option<u32>, test: &Test) -> bool {
        let kept = |value: &Value| with_case_kept(&value.to_string());
        let test = match test {
            Test::Compare(comparison, value) => Test::Compare(*comparison, kept(value)),
            Test::Between(low, high) => Test::Between(kept(low), kept(high)),
            Test::In(values) => Test::In(values.iter().map(kept).collect()),
            Test::InBin { above, up_to } => {
                Test::InBin { above: above.as_ref().map(kept), up_to: up_to.as_ref().map(kept) }
            }
            Test::Like(pattern) => Test::Like(with_case_kept(pattern).to_string()),
            Test::Blank | Test::InPeriod(..) => test.clone(),
        };
        self.passes(user.map(|user| with_case_kept(&uid(user))).as_ref(), false, &test)
    }

    fn days_since(&self, day: &Value) -> Value {
        Value::number(self.as_of.0 - day.as_day().unwrap().0)
    }

    fn nth_order(&self, row: &Row) -> Option<Value> {
        let mut orders = Vec::new();
        for purchase in self.purchases.get(&row.user?)? {
            let order = purchase.cells.get(&ORDER);
            let known = orders.iter().position(|known| order.is_some() && *known == order);
            orders.extend(known.is_none().then_some(order));
            if std::ptr::eq(*purchase, row) {
                return Some(Value::number(known.map_or(orders.len(), |at| at + 1) as u64));
            }
        }
        None
    }

    pub fn cell(&self, row: &Row, formula: &Formula) -> Option<Value> {
        let day = |row: &Row| row.cells.get(&DAY).and_then(Value::as_day);
        let term = |term: &RowValue| match term {
            RowValue::Column(column) => row.cells.get(column).cloned(),
            RowValue::Hour(_) => (row.time >= 0).then(|| Value::number(row.time / HOUR)),
            RowValue::NthOrder => self.nth_order(row),
            RowValue::DaysSinceFirstOrder => {
                let first = self.purchases.get(&row.user?)?.iter().filter_map(|row| day(row)).min()?;
                Some(Value::number(day(row)?.0 - first.0))
            }
        };
        let is_date = |formula: &Formula| {
            formula.type_given(&|column| Ok(self.world.snapshot.manifest.column(column)?.1.value_type))
                == Ok(ValueType::Date)
        };
        self.calculator.result(formula, &term, &|test| self.row_passes(row, test), Some(&is_date))
    }

    fn row_passes(&self, row: &Row, test: &RowTest) -> bool {
        match test {
            RowTest::Cell(column, test) => {
                self.passes(row.cells.get(column), [TAGS, LABELS].contains(column), test)
            }
            RowTest::DaysSince(column, test) => {
                self.passes(row.cells.get(column).map(|day| self.days_since(day)).as_ref(), false, test)
            }
            RowTest::Formula(formula, test) => self.passes(self.cell(row, formula).as_ref(), false, test),
            RowTest::Versus(left, comparison, right) => {
                compares(self.cell(row, left).as_ref(), *comparison, self.cell(row, right).as_ref())
            }
            RowTest::Uid(test) => self.uid_passes(row.user, test),
            RowTest::Return => self.is_return(row),
        }
    }

    pub fn is_purchase(&self, row: &Row) -> bool {
        let sales = &self.world.snapshot.manifest.table(ORDERS).unwrap().sales;
        holds(sales, &mut |test| self.row_passes(row, test)).unwrap_or(true) && !self.is_return(row)
    }

    fn is_later_refund(&self, row: &Row) -> bool {
        let first_day =
            row.cells.get(&ORDER).and_then(|order| self.first_days.get(&(row.user, order.clone())));
        first_day.is_some() && row.cells.get(&DAY) > first_day && total(row.cells.get(&GMV)) < Decimal::ZERO
    }

    fn is_return(&self, row: &Row) -> bool {
        match row.cells.get(&ORDER) {
            Some(order) => self.returns.contains(&(row.user, order.clone())) || self.is_later_refund(row),
            None => total(row.cells.get(&GMV)) < Decimal::ZERO,
        }
    }

    /// The rows that count and pass, from first to latest.
    pub fn rows(&self, table: TableId, filter: &Filter) -> Vec<&'static Row> {
        let counted = &self.world.snapshot.manifest.table(table).unwrap().counted;
        let passes = |row: &Row, filter: &Filter| {
            holds(filter, &mut |test| self.row_passes(row, test)).unwrap_or(true)
        };
        let so_far =
            self.world.rows[&table].iter().filter(|row| row.cells.get(&DAY) <= Some(&Value::Day(self.as_of)));
        let mut rows = Vec::from_iter(so_far.filter(|row| passes(row, counted) && passes(row, filter)));
        rows.sort_by_key(|row| (row.cells.get(&DAY), row.time.max(0)));
        rows
    }

    /// Only for the users who have a value.
    pub fn values(&self, measure: &Measure) -> BTreeMap<u32, Value> {
        let by_user = |table: &TableId, filter, value: &dyn Fn(&[&Row]) -> Option<Value>| {
            let mut by_user: BTreeMap<u32, Vec<&Row>> = BTreeMap::new();
            for row in self.rows(*table, filter) {
                row.user.into_iter().for_each(|user| by_user.entry(user).or_default().push(row));
            }
            by_user.into_iter().filter_map(|(user, rows)| Some((user, value(&rows)?))).collect()
        };
        match measure {
            Measure::Attribute(column) => self.values(&Measure::of(USERS, Function::First, *column)),
            Measure::DaysSince(date) => {
                self.values(date).into_iter().map(|(user, day)| (user, self.days_since(&day))).collect()
            }
            Measure::Named(id) => self.values(&self.world.snapshot.library.measure(*id).unwrap().measure),
            Measure::Aggregate { table, aggregate: Aggregate::Rows, filter } => {
                by_user(table, filter, &|rows| count(rows.len()))
            }
            Measure::Aggregate { table, aggregate: Aggregate::Orders, filter } => {
                by_user(table, filter, &|rows| {
                    let orders = rows.iter().enumerate().filter(|(_, row)| self.is_purchase(row));
                    count(BTreeSet::from_iter(orders.map(|(at, row)| row.cells.get(&ORDER).ok_or(at))).len())
                })
            }
            Measure::Aggregate { table, aggregate: Aggregate::Of(function, column), filter } => {
                by_user(table, filter, &|rows| self.aggregate(*function, &Formula::column(*column), rows))
            }
            Measure::OfRows { table, function, formula, filter } => {
                by_user(table, filter, &|rows| self.aggregate(*function, formula, rows))
            }
            Measure::Formula(formula) => {
                let (mut values, having) = (self.compared(measure), self.having_a_part(formula));
                values.retain(|user, _| having.as_ref().is_none_or(|having| having.contains(user)));
                values
            }
            Measure::Steps(limit, sequence) => self.longest_chains(sequence, *limit),
            Measure::Score(score) => self.scores(*score),
            Measure::Segment(scores) => {
                let [down, across] = scores.each_ref().map(|score| self.values(score));
                let score = |score: &Value| score.as_number().unwrap().units() as usize;
                let name = |user| {
                    SEGMENTS.into_iter().find(|(_, r, f)| {
                        r.contains(&score(&down[user])) && f.contains(&score(&across[user]))
                    })
                };
                down.keys().map(|user| (*user, Value::text(name(user).unwrap().0))).collect()
            }
        }
    }

    /// Those with a value for one of a formula's measures; `None` where that does not matter.
    fn having_a_part(&self, formula: &UserFormula) -> Option<Users> {
        let (mut parts, mut having) = (vec![formula], None);
        while let Some(part) = parts.pop() {
            match part {
                Expression::Apply(left, _, right) => parts.extend([&**left, &**right]),
                Expression::OfDate(_, inner) | Expression::OfNumber(_, inner) => parts.push(inner),
                Expression::Case(..) => return None,
                Expression::Term(measure) => {
                    having.get_or_insert_with(Users::new).extend(self.values(measure).into_keys())
                }
                _ => {}
            }
        }
        having
    }

    /// What comparisons and formulas read.
    fn compared(&self, measure: &Measure) -> BTreeMap<u32, Value> {
        let adds_up = |function| [Function::Sum, Function::Count, Function::Distinct].contains(function);
        let is_zero_of_nothing = match measure {
            Measure::Named(id) => {
                return self.compared(&self.world.snapshot.library.measure(*id).unwrap().measure);
            }
            Measure::DaysSince(date) => {
                return self
                    .compared(date)
                    .into_iter()
                    .map(|(user, day)| (user, self.days_since(&day)))
                    .collect();
            }
            Measure::Formula(formula) => {
                let (terms, conditions) = (RefCell::new(HashMap::new()), RefCell::new(HashMap::new()));
                let result = |user: &u32| {
                    let term = |term: &Measure| {
                        terms
                            .borrow_mut()
                            .entry(&raw const *term)
                            .or_insert_with(|| self.compared(term))
                            .get(user)
                            .cloned()
                    };
                    let leaf = |leaf: &Condition| {
                        conditions
                            .borrow_mut()
                            .entry(&raw const *leaf)
                            .or_insert_with(|| self.passing(leaf))
                            .contains(user)
                    };
                    Some((*user, self.calculator.result(formula, &term, &leaf, None)?))
                };
                return self.everyone.iter().filter_map(result).collect();
            }
            Measure::Aggregate { aggregate: Aggregate::Of(function, _), .. }
            | Measure::OfRows { function, .. } => adds_up(function),
            Measure::Aggregate { .. } | Measure::Steps(..) => true,
            Measure::Attribute(_) | Measure::Score(_) | Measure::Segment(_) => false,
        };
        let zeros = self.everyone.iter().filter(|_| is_zero_of_nothing).map(|user| (*user, Value::number(0)));
        zeros.chain(self.values(measure)).collect()
    }

    fn scores(&self, score: Score) -> BTreeMap<u32, Value> {
        let table = self.world.snapshot.manifest.table(score.table).unwrap();
        let (buyers, values) = (
            self.values(&Scored::Recency.measure(table).unwrap()),
            self.values(&score.of.measure(table).unwrap()),
        );
        let scale = if score.of == Scored::Money { 2 } else { 0 };
        let units = |user: &u32| values.get(user).map(|value| value.as_number().unwrap().floor_units(scale));
        let mut sorted = Vec::from_iter(buyers.keys().filter_map(units));
        sorted.sort_unstable();
        let mut cuts = Vec::new();
        for fifths in 1..5 {
            let found =
                sorted.get((sorted.len() * fifths).div_ceil(5).saturating_sub(1)).copied().unwrap_or(0);
            cuts.push(cuts.last().map_or(found, |last| found.max(last + 1)));
        }
        let cuts = score.cuts.map_or(cuts, |cuts| cuts.map(|cut| cut.floor_units(scale)).to_vec());
        let below = |user| cuts.iter().filter(|cut| **cut < units(user).unwrap_or(0)).count() as u64;
        let scored = |user| if score.of == Scored::Recency { 5 - below(user) } else { 1 + below(user) };
        buyers.keys().map(|user| (*user, Value::number(scored(user)))).collect()
    }

    fn aggregate(&self, function: Function, formula: &Formula, rows: &[&Row]) -> Option<Value> {
        let is_tags = formula.as_column() == Some(LABELS);
        let cells = Vec::from_iter(rows.iter().filter_map(|row| self.cell(row, formula).as_ref().map(plain)));
        match function {
            Function::Sum => (!cells.is_empty()).then(|| Value::Number(total(&cells))),
            Function::Mean => mean(total(&cells), cells.len()).map(Value::Number),
            Function::Count => count(cells.len()),
            Function::Distinct => {
                count(BTreeSet::from_iter(cells.iter().flat_map(|cell| keys(Some(cell), is_tags))).len())
            }
            Function::Favourite => {
                let mut amounts: BTreeMap<Value, Vec<&Value>> = BTreeMap::new();
                for row in rows {
                    for key in keys(self.cell(row, formula).as_ref(), is_tags).into_iter().flatten() {
                        amounts.entry(key).or_default().extend(row.cells.get(&GMV));
                    }
                }
                amounts
                    .into_iter()
                    .min_by_key(|(_, amounts)| Reverse(total(amounts.iter().copied())))
                    .map(|(key, _)| key)
            }
            Function::Min => cells.into_iter().min(),
            Function::Max => cells.into_iter().max(),
            Function::First => cells.first().cloned(),
            Function::Latest => cells.last().cloned(),
        }
    }

    pub fn members(&self, rule: &Rule) -> Users {
        let leaves = rule.leaves();
        let passing = Vec::from_iter(leaves.iter().map(|condition| self.passing(condition)));
        let is_member = |user: &u32| {
            let place = |condition: &Condition| {
                leaves.iter().position(|leaf| std::ptr::eq(*leaf, condition)).unwrap()
            };
            holds(rule, &mut |condition| passing[place(condition)].contains(user)).unwrap_or(true)
        };
        self.everyone.iter().copied().filter(is_member).collect()
    }

    /// The members who have a value, from one end; ties go to the earlier user.
    pub fn ranking(&self, members: &Users, measure: &Measure, end: End) -> Vec<(u32, Value)> {
        let mut ranking =
            Vec::from_iter(self.values(measure).into_iter().filter(|(user, _)| members.contains(user)));
        match end {
            End::Top => ranking.sort_by_key(|(_, value)| Reverse(value.clone())),
            End::Bottom => ranking.sort_by_key(|(_, value)| value.clone()),
        }
        ranking
    }

    fn passing(&self, condition: &Condition) -> Users {
        let those = |passes: &dyn Fn(u32) -> bool| {
            self.everyone.iter().copied().filter(|user| passes(*user)).collect()
        };
        match condition {
            Condition::Measure(measure, test) => {
                let is_shown = matches!(test, Test::Blank | Test::InBin { .. });
                let values = if is_shown { self.values(measure) } else { self.compared(measure) };
                those(&|user| self.passes(values.get(&user), *measure == Measure::Attribute(TAGS), test))
            }
            Condition::Versus(left, comparison, right) => {
                let (left, right) = (self.compared(left), self.compared(right));
                those(&|user| compares(left.get(&user), *comparison, right.get(&user)))
            }
            Condition::Uid(test) => those(&|user| self.uid_passes(Some(user), test)),
            Condition::Saved { id, as_of } => {
                let Definition::Rule(rule) = &self.world.snapshot.library.crowd(*id).unwrap().definition
                else {
                    unreachable!("no lists are generated");
                };
                as_of.map_or_else(|| self.members(rule), |day| Self::new(self.world, Some(day)).members(rule))
            }
            Condition::Sample { seed, size, among } => {
                let mut by_draw = Vec::from_iter(self.members(among));
                by_draw.sort_by_cached_key(|user| draw(seed, &uid(*user)));
                by_draw.into_iter().take(*size as usize).collect()
            }
            Condition::Split { seed, from, to } => those(&|user| {
                (from.units() << 32..to.units() << 32).contains(&(i128::from(draw(seed, &uid(user))) * 100))
            }),
            Condition::Rank { end, size, measure, among } => {
                let ranking = self.ranking(&self.members(among), measure, *end);
                let count = match size {
                    Size::Users(count) => *count as usize,
                    Size::Percent(percent) => (ranking.len() * percent.units() as usize).div_ceil(100),
                };
                ranking.into_iter().take(count).map(|(user, _)| user).collect()
            }
            Condition::NotFollowed(sequence) => self.not_followed(sequence),
            Condition::Contacted { .. } | Condition::Exported { .. } => {
                unreachable!("no campaigns are generated")
            }
        }
    }
}
