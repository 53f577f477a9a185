//! The meaning of every figure, written the plain and slow way.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crowdlens::model::*;

use crate::world::*;

pub type Users = BTreeSet<u32>;

pub struct Reference {
    pub world: &'static World,
    pub as_of: Day,
    pub everyone: Users,
    returns: BTreeSet<(Option<u32>, Value)>,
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

fn like(pattern: &[char], text: &[char]) -> bool {
    match pattern {
        [] => text.is_empty(),
        ['%', rest @ ..] => (0..=text.len()).any(|skip| like(rest, &text[skip..])),
        [first, rest @ ..] => {
            text.first().is_some_and(|letter| [*letter, '_'].contains(first)) && like(rest, &text[1..])
        }
    }
}

/// `None` for what is switched off.
fn holds<Leaf>(tree: &Logic<Leaf>, leaf: &mut impl FnMut(&Leaf) -> bool) -> Option<bool> {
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
        let mut reference = Self { world, as_of, everyone: Users::new(), returns: BTreeSet::new() };
        let mut amounts: BTreeMap<_, Vec<&Value>> = BTreeMap::new();
        for row in reference.rows(ORDERS, &Filter::TRUE) {
            if let Some(order) = row.cells.get(&ORDER) {
                amounts.entry((row.user, order.clone())).or_default().extend(row.cells.get(&GMV));
            }
        }
        amounts.retain(|_, lines| total(lines.iter().copied()) < Decimal::ZERO);
        reference.returns = amounts.into_keys().collect();
        let rows = [USERS, ORDERS].into_iter().flat_map(|table| reference.rows(table, &Filter::TRUE));
        reference.everyone = rows.filter_map(|row| row.user).collect();
        reference
    }

    fn passes(&self, value: Option<&Value>, is_tags: bool, test: &Test) -> bool {
        keys(value, is_tags).iter().any(|value| match (value, test) {
            (value, Test::Blank) => value.is_none(),
            (None, _) => false,
            (Some(value), Test::Compare(comparison, other)) => match comparison {
                Comparison::Equal => *value == plain(other),
                Comparison::Less => *value < plain(other),
                Comparison::AtMost => *value <= plain(other),
                Comparison::Greater => *value > plain(other),
                Comparison::AtLeast => *value >= plain(other),
            },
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

    fn days_since(&self, day: &Value) -> Value {
        Value::number(self.as_of.0 - day.as_day().unwrap().0)
    }

    pub fn is_return(&self, row: &Row) -> bool {
        match row.cells.get(&ORDER) {
            Some(order) => self.returns.contains(&(row.user, order.clone())),
            None => total(row.cells.get(&GMV)) < Decimal::ZERO,
        }
    }

    /// The rows that count and pass, from first to latest.
    pub fn rows(&self, table: TableId, filter: &Filter) -> Vec<&'static Row> {
        let counted = &self.world.snapshot.manifest.table(table).unwrap().counted;
        let passes = |row: &Row, filter: &Filter| {
            let leaf = &mut |test: &RowTest| match test {
                RowTest::Cell(column, test) => {
                    self.passes(row.cells.get(column), [TAGS, LABELS].contains(column), test)
                }
                RowTest::DaysSince(column, test) => {
                    self.passes(row.cells.get(column).map(|day| self.days_since(day)).as_ref(), false, test)
                }
                RowTest::Uid(test) => {
                    self.passes(row.user.map(|user| Value::Text(uid(user))).as_ref(), false, test)
                }
                RowTest::Return => self.is_return(row),
            };
            holds(filter, leaf).unwrap_or(true)
        };
        let so_far =
            self.world.rows[&table].iter().filter(|row| row.cells.get(&DAY) <= Some(&Value::Day(self.as_of)));
        let mut rows = Vec::from_iter(so_far.filter(|row| passes(row, counted) && passes(row, filter)));
        rows.sort_by_key(|row| (row.cells.get(&DAY), row.time));
        rows
    }

    /// Only for the users who have a value.
    pub fn values(&self, measure: &Measure) -> BTreeMap<u32, Value> {
        let (table, aggregate, filter) = match measure {
            Measure::Attribute(column) => return self.values(&Measure::of(USERS, Function::First, *column)),
            Measure::DaysSince(date) => {
                return self
                    .values(date)
                    .into_iter()
                    .map(|(user, day)| (user, self.days_since(&day)))
                    .collect();
            }
            Measure::Named(_) => unreachable!("no named measures are generated"),
            Measure::Aggregate { table, aggregate, filter } => (table, aggregate, filter),
        };
        let mut by_user: BTreeMap<u32, Vec<&Row>> = BTreeMap::new();
        for row in self.rows(*table, filter) {
            row.user.into_iter().for_each(|user| by_user.entry(user).or_default().push(row));
        }
        by_user
            .into_iter()
            .filter_map(|(user, rows)| Some((user, self.aggregate(*aggregate, &rows)?)))
            .collect()
    }

    fn aggregate(&self, aggregate: Aggregate, rows: &[&Row]) -> Option<Value> {
        let count = |count: usize| (count > 0).then(|| Value::number(count as u64));
        let (function, column) = match aggregate {
            Aggregate::Rows => return count(rows.len()),
            Aggregate::Orders => {
                let orders = rows.iter().enumerate().filter(|(_, row)| !self.is_return(row));
                return count(
                    BTreeSet::from_iter(orders.map(|(at, row)| row.cells.get(&ORDER).ok_or(at))).len(),
                );
            }
            Aggregate::Of(function, column) => (function, column),
        };
        let cells = Vec::from_iter(rows.iter().filter_map(|row| row.cells.get(&column)).map(plain));
        match function {
            Function::Sum => (!cells.is_empty()).then(|| Value::Number(total(&cells))),
            Function::Mean => mean(total(&cells), cells.len()).map(Value::Number),
            Function::Count => count(cells.len()),
            Function::Distinct => count(
                BTreeSet::from_iter(cells.iter().flat_map(|cell| keys(Some(cell), column == LABELS))).len(),
            ),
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
                use Function::{Count, Distinct, Sum};
                let adds_up = matches!(
                    measure,
                    Measure::Aggregate {
                        aggregate: Aggregate::Rows
                            | Aggregate::Orders
                            | Aggregate::Of(Sum | Count | Distinct, _),
                        ..
                    }
                );
                let nothing = (adds_up && !matches!(test, Test::Blank | Test::InBin { .. }))
                    .then_some(Value::number(0));
                let values = self.values(measure);
                those(&|user| {
                    self.passes(
                        values.get(&user).or(nothing.as_ref()),
                        *measure == Measure::Attribute(TAGS),
                        test,
                    )
                })
            }
            Condition::Uid(test) => those(&|user| self.passes(Some(&Value::Text(uid(user))), false, test)),
            Condition::Rank { end, size, measure, among } => {
                let ranking = self.ranking(&self.members(among), measure, *end);
                let count = match size {
                    Size::Users(count) => *count as usize,
                    Size::Percent(percent) => (ranking.len() * percent.units() as usize).div_ceil(100),
                };
                ranking.into_iter().take(count).map(|(user, _)| user).collect()
            }
            other => unreachable!("{other:?} is not generated"),
        }
    }
}
