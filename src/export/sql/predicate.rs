//! Tests and trees as SQL that is true or false, and never NULL.

use super::Dialect;
use crate::model::limits::MAX_SCALE;
use crate::model::{
    Comparison, Day, Decimal, Error, Join, Logic, Result, Test, Value, ValueType, fold_case, normalize_key,
};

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
    Ok(ranges(test, MAX_SCALE, None)?.iter().any(|(low, high)| (low..=high).contains(&&0)))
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
            Subject::Uid => match test {
                Test::Like(pattern) if pattern.contains('@') => {
                    self.text_test(cell, test, &str::to_lowercase)?
                }
                Test::Like(_) => self.text_test(cell, test, &str::to_owned)?,
                _ => self.text_test(cell, test, &|text| normalize_key(text).into_owned())?,
            },
            Subject::Value(ValueType::Text { keep_case: true }) => {
                self.text_test(cell, test, &str::to_owned)?
            }
            Subject::Value(ValueType::Text { .. }) => self.folded_test(cell, test)?,
            Subject::Value(ValueType::Tags) => self.any_tag(cell, &self.folded_test("tag", test)?),
            Subject::Value(ValueType::Number { .. }) => {
                let literal = |units| self.number_literal(Decimal::new(units, MAX_SCALE).trimmed(0));
                within(cell, &ranges(test, MAX_SCALE, as_of)?, (-FAR, FAR), &literal)
            }
            Subject::Value(ValueType::Date) => self.within_days(cell, &ranges(test, 0, as_of)?),
            Subject::DaysSince => {
                let today = i128::from(needed(as_of)?.0);
                let days = ranges(test, 0, as_of)?.into_iter().map(|(low, high)| (today - high, today - low));
                self.within_days(cell, &Vec::from_iter(days))
            }
        };
        Ok(format!("({cell} IS NOT NULL AND {passes})"))
    }

    fn within_days(self, cell: &str, ranges: &[(i128, i128)]) -> String {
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
            Test::Blank | Test::InPeriod(..) => {
                return Err(Error::invalid("only a date can lie in a period"));
            }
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

fn needed(as_of: Option<Day>) -> Result<Day> {
    as_of.ok_or_else(|| Error::invalid("this counts from the as-of date; choose one"))
}

/// The first and last unit of each range that passes. No engine then meets a constant that is
/// finer or larger than its numbers.
fn ranges(test: &Test, scale: u8, as_of: Option<Day>) -> Result<Vec<(i128, i128)>> {
    let mismatch = || Error::invalid("a number or a date cannot be compared with text");
    let units = |value: &Value, round: fn(Decimal, u8) -> i128| match value {
        Value::Number(number) => Ok(round(*number, scale)),
        Value::Day(day) => Ok(day.0.into()),
        Value::Text(_) => Err(mismatch()),
    };
    let (floor, ceiling) =
        (|value| units(value, Decimal::floor_units), |value| units(value, Decimal::ceil_units));
    Ok(vec![match test {
        Test::Compare(Comparison::Equal, value) => (ceiling(value)?, floor(value)?),
        Test::Compare(Comparison::Less, value) => (-FAR, ceiling(value)? - 1),
        Test::Compare(Comparison::AtMost, value) => (-FAR, floor(value)?),
        Test::Compare(Comparison::Greater, value) => (floor(value)? + 1, FAR),
        Test::Compare(Comparison::AtLeast, value) => (ceiling(value)?, FAR),
        Test::Between(low, high) => (ceiling(low)?, floor(high)?),
        Test::In(values) => return values.iter().map(|value| Ok((ceiling(value)?, floor(value)?))).collect(),
        Test::InBin { above, up_to } => {
            (above.as_ref().map_or(Ok(-FAR - 1), floor)? + 1, up_to.as_ref().map_or(Ok(FAR), floor)?)
        }
        Test::InPeriod(period, offset) => {
            let days = period.relative(needed(as_of)?, *offset);
            (days.start().0.into(), days.end().0.into())
        }
        Test::Blank => return Ok(Vec::new()),
        Test::Like(_) => return Err(mismatch()),
    }])
}

/// `ends` are the lowest and highest that a cell can be.
fn within(
    cell: &str,
    ranges: &[(i128, i128)],
    ends: (i128, i128),
    literal: &dyn Fn(i128) -> String,
) -> String {
    let ranges = ranges.iter().map(|(low, high)| (ends.0.max(*low), ends.1.min(*high)));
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
