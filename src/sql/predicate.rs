//! Tests and trees as SQL that is true or false, and never NULL.

use std::ops::RangeInclusive;

use super::Dialect;
use crate::model::limits::MAX_SCALE;
use crate::model::ranges::{counted_back, needed_as_of, not_a_date};
use crate::model::{Comparison, Day, Decimal, Join, Logic, Result, Test, Value, ValueType, fold_case};

/// Constants are rounded to this, so that no engine meets one that is finer than its numbers.
const FINEST: ValueType = ValueType::Number { scale: MAX_SCALE };
/// Past any sum, and within every engine's decimals.
const FAR: i128 = 10_i128.pow(36);
/// 1 January of the year 1, and 31 December 9999.
const CALENDAR: (i128, i128) = (-719_162, 2_932_896);

/// What a test is applied to.
#[derive(Clone, Copy)]
pub enum Subject {
    Uid,
    Value(ValueType),
    /// A date, tested by the days from it to the as-of date.
    DaysSince,
}

pub fn tree(logic: &Logic<String>) -> String {
    let parts = |parts: &[Logic<String>], separator| Vec::from_iter(parts.iter().map(tree)).join(separator);
    match logic {
        Logic::Leaf(test) => test.clone(),
        Logic::Not(inner) => format!("(NOT {})", tree(inner)),
        Logic::Off(_) => "TRUE".to_owned(),
        Logic::Group(Join::All, none) if none.is_empty() => "TRUE".to_owned(),
        Logic::Group(_, none) if none.is_empty() => "FALSE".to_owned(),
        Logic::Group(Join::All, all) => format!("({})", parts(all, " AND ")),
        Logic::Group(Join::Any, any) => format!("({})", parts(any, " OR ")),
        Logic::Group(Join::Odd, odd) => {
            format!(
                "((CASE WHEN {} THEN 1 ELSE 0 END) % 2 = 1)",
                parts(odd, " THEN 1 ELSE 0 END + CASE WHEN ")
            )
        }
    }
}

/// Whether a test on a number holds for 0.
pub fn passes_zero(test: &Test) -> Result<bool> {
    Ok(test.ranges(FINEST, None)?.iter().any(|range| range.contains(&0)))
}

impl Dialect {
    pub(super) fn test(
        self,
        cell: &str,
        subject: Subject,
        test: &Test,
        as_of: Option<Day>,
    ) -> Result<String> {
        let passes = match subject {
            _ if *test == Test::Blank => return Ok(format!("({cell} IS NULL)")),
            Subject::Uid => self.text_test(cell, test, &|constant| test.as_uid(constant))?,
            Subject::Value(ValueType::Text { keep_case: true }) => {
                self.text_test(cell, test, &str::to_owned)?
            }
            Subject::Value(ValueType::Text { .. }) => self.folded_test(cell, test)?,
            Subject::Value(ValueType::Tags) => self.any_tag(cell, &self.folded_test("tag", test)?),
            Subject::Value(ValueType::Number { .. }) => {
                let literal = |units| self.number_literal(Decimal::new(units, MAX_SCALE).trimmed(0));
                within(cell, &test.ranges(FINEST, as_of)?, (-FAR, FAR), &literal)
            }
            Subject::Value(ValueType::Date) => self.within_days(cell, &test.ranges(ValueType::Date, as_of)?),
            Subject::DaysSince => {
                let (today, days) = (needed_as_of(as_of)?, test.ranges(ValueType::COUNT, as_of)?);
                self.within_days(cell, &Vec::from_iter(days.iter().map(|days| counted_back(days, today))))
            }
        };
        Ok(format!("({cell} IS NOT NULL AND {passes})"))
    }

    fn within_days(self, cell: &str, ranges: &[RangeInclusive<i128>]) -> String {
        within(cell, ranges, CALENDAR, &|day| self.day_literal(Day(day as i32)))
    }

    /// As [`fold_case`] does.
    pub(super) fn folded(self, text: &str) -> String {
        format!("replace({}, 'ς', 'σ')", self.lower(text))
    }

    fn folded_test(self, cell: &str, test: &Test) -> Result<String> {
        let spelled = |cell: &str| self.text_test(cell, test, &|text| fold_case(text).into_owned());
        let plain = spelled(&self.lower(cell))?;
        if plain.contains('σ') { spelled(&self.folded(cell)) } else { Ok(plain) }
    }

    /// `form` puts a constant in the form that `cell` is in.
    fn text_test(self, cell: &str, test: &Test, form: &dyn Fn(&str) -> String) -> Result<String> {
        test.check_for_text()?;
        let constant = |value: &Value| self.literal(&form(value.to_string().trim()));
        let ordered = |sign: &str, value| format!("{} {sign} {}", self.bytewise(cell), constant(value));
        Ok(match test {
            Test::Compare(Comparison::Equal, value) => format!("{cell} = {}", constant(value)),
            Test::Compare(Comparison::Less, value) => ordered("<", value),
            Test::Compare(Comparison::AtMost, value) => ordered("<=", value),
            Test::Compare(Comparison::Greater, value) => ordered(">", value),
            Test::Compare(Comparison::AtLeast, value) => ordered(">=", value),
            Test::Between(low, high) => format!("{} AND {}", ordered(">=", low), ordered("<=", high)),
            Test::InBin { above, up_to } => {
                let edges = above
                    .iter()
                    .map(|edge| ordered(">", edge))
                    .chain(up_to.iter().map(|edge| ordered("<=", edge)));
                tree(&Logic::Group(Join::All, edges.map(Logic::Leaf).collect()))
            }
            Test::In(values) => one_of(cell, values.iter().map(constant)),
            Test::Like(pattern) => self.like(cell, &portable(&form(pattern))),
            Test::Blank | Test::InPeriod(..) => return Err(not_a_date()),
        })
    }
}

pub fn one_of(cell: &str, literals: impl Iterator<Item = String>) -> String {
    let literals = Vec::from_iter(literals);
    if literals.is_empty() { "FALSE".to_owned() } else { format!("{cell} IN ({})", literals.join(", ")) }
}

/// The pattern with backslashes only where all engines agree on them.
fn portable(pattern: &str) -> String {
    let (mut portable, mut letters) = (String::new(), pattern.chars());
    while let Some(letter) = letters.next() {
        let plain = (letter == '\\').then(|| letters.next().unwrap_or('\\'));
        portable.extend(plain.filter(|plain| "%_\\".contains(*plain)).map(|_| '\\'));
        portable.push(plain.unwrap_or(letter));
    }
    portable
}

/// `ends` are the lowest and highest that a cell can be.
fn within(
    cell: &str,
    ranges: &[RangeInclusive<i128>],
    ends: (i128, i128),
    literal: &dyn Fn(i128) -> String,
) -> String {
    let ranges = ranges.iter().map(|range| (ends.0.max(*range.start()), ends.1.min(*range.end())));
    let ranges = Vec::from_iter(ranges.filter(|(low, high)| low <= high));
    let Some(&(low, high)) = ranges.first().filter(|(low, high)| low < high) else {
        return one_of(cell, ranges.iter().map(|(only, _)| literal(*only)));
    };
    // "> 1000" reads better than ">= 1000.000001".
    let bound = |sign: &str, inside: i128, outside: i128| match (literal(inside), literal(outside)) {
        (inside, outside) if outside.len() < inside.len() => format!("{cell} {sign} {outside}"),
        (inside, _) => format!("{cell} {sign}= {inside}"),
    };
    let bounds = [
        (low > ends.0).then(|| bound(">", low, low - 1)),
        (high < ends.1).then(|| bound("<", high, high + 1)),
    ];
    tree(&Logic::join(Join::All, bounds.into_iter().flatten().map(Logic::Leaf)))
}
