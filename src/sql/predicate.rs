//! Tests and trees as SQL that is true or false, and never NULL.

use std::ops::{Bound, RangeInclusive};

use super::Dialect;
use crate::model::limits::MAX_SCALE;
use crate::model::{CALENDAR, Day, Decimal, Join, Logic, ValueType, accent_spellings};
use crate::plan::{Passed, Passing, TextTest};

/// Past any sum, and within every engine's decimals.
const FAR: i128 = 10_i128.pow(36);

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

impl Dialect {
    pub(super) fn test(self, cell: &str, value_type: ValueType, passing: &Passing) -> String {
        let passes = match (&passing.values, value_type) {
            (Passed::Ranges(days), ValueType::Date) => self.within_days(cell, days),
            (Passed::Ranges(millionths), _) => {
                let literal = |units| self.number_literal(Decimal::new(units, MAX_SCALE).trimmed(0));
                within(cell, millionths, (-FAR, FAR), &literal)
            }
            (Passed::Text(test), ValueType::Text { keep_case: true }) => {
                self.text_test(&self.composed(cell), test)
            }
            (Passed::Text(test), ValueType::Tags) => self.any_tag(cell, &self.folded_test("tag", test)),
            (Passed::Text(test), _) => self.folded_test(cell, test),
        };
        format!("({cell} {} {passes})", if passing.blank { "IS NULL OR" } else { "IS NOT NULL AND" })
    }

    pub(super) fn within_days(self, cell: &str, ranges: &[RangeInclusive<i128>]) -> String {
        let ends = (CALENDAR.start().0.into(), CALENDAR.end().0.into());
        within(cell, ranges, ends, &|day| self.day_literal(Day(day as i32)))
    }

    /// As [`crate::model::composed`] does. Hologres and older servers have no such function, so tests also
    /// name each constant's other spellings.
    fn composed(self, text: &str) -> String {
        if self == Self::Duckdb { format!("nfc_normalize({text})") } else { text.to_owned() }
    }

    /// Whether a cell is one of some texts, however its accents are encoded.
    pub(super) fn is_one_of<'a>(self, cell: &str, texts: impl Iterator<Item = &'a str>) -> String {
        one_of(cell, texts.flat_map(accent_spellings).map(|text| self.literal(&text)))
    }

    /// As [`crate::model::fold_case`] does.
    pub(super) fn folded(self, text: &str) -> String {
        self.composed(&format!("replace({}, 'ς', 'σ')", self.lower(text)))
    }

    /// In the form in which values of its type are sorted and told apart.
    pub(super) fn comparable(self, cell: &str, value_type: ValueType) -> String {
        match value_type {
            ValueType::Text { keep_case: true } => self.bytewise(&self.composed(cell)),
            ValueType::Text { .. } | ValueType::Tags => self.bytewise(&self.folded(cell)),
            ValueType::Number { .. } | ValueType::Date => cell.to_owned(),
        }
    }

    fn folded_test(self, cell: &str, test: &TextTest) -> String {
        let asked = self.text_test("", test);
        let folded = if asked.contains('σ') { self.folded(cell) } else { self.composed(&self.lower(cell)) };
        // In some locales, as in that of Hologres, PostgreSQL lowers only ASCII. Of the rest, these letters matter.
        let (mut capitals, mut small) = (String::new(), String::new());
        for letter in asked.chars().filter(|letter| self == Self::Postgres && !letter.is_ascii()) {
            if let [capital] = Vec::from_iter(letter.to_uppercase())[..]
                && capital != letter
                && capital.to_lowercase().eq([letter])
                && !small.contains(letter)
            {
                capitals.push(capital);
                small.push(letter);
            }
        }
        match small.is_empty() {
            true => self.text_test(&folded, test),
            false => self.text_test(&format!("translate({folded}, '{capitals}', '{small}')"), test),
        }
    }

    fn text_test(self, cell: &str, test: &TextTest) -> String {
        match test {
            TextTest::OneOf(values)
                if let [only] = &values[..]
                    && only.is_ascii() =>
            {
                format!("{cell} = {}", self.literal(only))
            }
            TextTest::OneOf(values) => self.is_one_of(cell, values.iter().map(String::as_str)),
            TextTest::Within(low, high) => {
                let bounds = [(">", low), ("<", high)].into_iter().filter_map(|(sign, bound)| match bound {
                    Bound::Included(value) => {
                        Some(format!("{} {sign}= {}", self.bytewise(cell), self.literal(value)))
                    }
                    Bound::Excluded(value) => {
                        Some(format!("{} {sign} {}", self.bytewise(cell), self.literal(value)))
                    }
                    Bound::Unbounded => None,
                });
                tree(&Logic::join(Join::All, bounds.map(Logic::Leaf)))
            }
            TextTest::Like(pattern) => {
                let likes = Vec::from_iter(
                    accent_spellings(pattern).map(|pattern| self.like(cell, &portable(&pattern))),
                );
                if likes.len() > 1 { format!("({})", likes.join(" OR ")) } else { likes.concat() }
            }
        }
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
