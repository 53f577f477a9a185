//! The operators that a test's first chip offers, and how a test turns from one into another.

use crate::model::{Comparison, Period, Test, Value, ValueType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// Any of a list of values.
    Among,
    Compare(Comparison),
    Between,
    Bin,
    Period,
    Contains,
    StartsWith,
    EndsWith,
    Pattern,
    Blank,
}

use Comparison::{AtLeast, AtMost, Equal, Greater, Less};
use Operator::{Among, Between, Bin, Blank, Compare, Contains, EndsWith, Pattern, StartsWith};

impl Operator {
    pub fn of(test: &Test) -> Self {
        match test {
            Test::In(_) | Test::Compare(Equal, Value::Text(_)) => Among,
            Test::Compare(comparison, _) => Compare(*comparison),
            Test::Between(..) => Between,
            Test::InBin { .. } => Bin,
            Test::InPeriod(..) => Self::Period,
            Test::Like(pattern) => read_pattern(pattern).0,
            Test::Blank => Blank,
        }
    }

    /// The usual ones, each with whether it is negated, and then the rare ones.
    pub fn offered(value_type: ValueType) -> (Vec<(Self, bool)>, Vec<Self>) {
        let both = |operator| [(operator, false), (operator, true)];
        let ordered = [Compare(Greater), Compare(AtLeast), Compare(Less), Compare(AtMost), Between];
        if value_type.is_text() {
            let ends = [(StartsWith, false), (EndsWith, false)];
            return (
                [both(Among), both(Contains), ends, both(Blank)].concat(),
                [&[Pattern], &ordered[..]].concat(),
            );
        }
        let period = (value_type == ValueType::Date).then_some(Self::Period);
        let usual = ordered.into_iter().chain(period).map(|operator| (operator, false));
        (usual.chain(both(Compare(Equal))).chain(both(Blank)).collect(), vec![Among, Bin])
    }

    pub fn label(self, negated: bool, value_type: ValueType, is_many: bool) -> String {
        let (is_date, is_text) = (value_type == ValueType::Date, value_type.is_text());
        let pair = |yes: &str, no: &str| if negated { no } else { yes }.to_owned();
        let words = match self {
            Among if is_many || !is_text => return pair("is any of", "is none of"),
            Among => return pair("is", "is not"),
            Contains => return pair("contains", "does not contain"),
            StartsWith => return pair("starts with", "does not start with"),
            EndsWith => return pair("ends with", "does not end with"),
            Pattern => return pair("fits the pattern", "does not fit the pattern"),
            Blank => return pair("is blank", "is not blank"),
            Compare(Equal) if is_date => "on",
            Compare(Equal) => "exactly",
            Compare(Greater) if is_date || is_text => "after",
            Compare(AtLeast) if is_date || is_text => "from",
            Compare(Less) if is_date || is_text => "before",
            Compare(AtMost) if is_date || is_text => "up to",
            Compare(Greater) => "over",
            Compare(AtLeast) => "at least",
            Compare(Less) => "under",
            Compare(AtMost) => "at most",
            Between => "between",
            Bin => "in the range",
            Self::Period => "in",
        };
        pair(words, &format!("not {words}"))
    }

    /// A test of this kind that keeps what it can of `old`.
    pub fn convert(self, old: &Test, fallback: Value) -> Test {
        let values = match old {
            Test::Compare(_, value) => vec![value.clone()],
            Test::Between(from, to) => vec![from.clone(), to.clone()],
            Test::In(values) => values.clone(),
            Test::InBin { above, up_to } => above.iter().chain(up_to).cloned().collect(),
            Test::Like(pattern) => vec![Value::Text(read_pattern(pattern).1)],
            Test::Blank | Test::InPeriod(..) => Vec::new(),
        };
        let first = values.first().cloned().unwrap_or(fallback);
        let last = values.get(1).cloned().unwrap_or_else(|| further(&first));
        match self {
            Among => {
                super::test_of_values(values.into_iter().filter(|value| *value != Value::text("")).collect())
            }
            Compare(comparison) => Test::Compare(comparison, first),
            Between => Test::Between(first, last),
            Bin => Test::InBin { above: Some(first), up_to: Some(last) },
            Self::Period => Test::InPeriod(Period::Month, 0),
            Blank => Test::Blank,
            Contains | StartsWith | EndsWith | Pattern => self.like(&first.to_string()),
        }
    }

    /// The typed text is plain, except in a pattern.
    pub fn like(self, text: &str) -> Test {
        let plain = text.replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_");
        Test::Like(match self {
            Contains => format!("%{plain}%"),
            StartsWith => format!("{plain}%"),
            EndsWith => format!("%{plain}"),
            _ => text.to_owned(),
        })
    }
}

/// A likely upper end for a range that starts at `value`.
fn further(value: &Value) -> Value {
    match value {
        Value::Number(number) => {
            Value::Number(number.checked_add((*number).max(10.into())).unwrap_or(*number))
        }
        other => other.clone(),
    }
}

/// A pattern's operator, and the text that stands in its box.
pub fn read_pattern(pattern: &str) -> (Operator, String) {
    let (mut text, mut letters) = (String::new(), pattern.chars());
    while let Some(letter) = letters.next() {
        text.extend(if letter == '\\' {
            letters.next()
        } else {
            Some(letter).filter(|letter| *letter != '%')
        });
    }
    let spells_it = |operator: &Operator| operator.like(&text) == Test::Like(pattern.to_owned());
    match [Contains, StartsWith, EndsWith].into_iter().find(spells_it) {
        Some(operator) => (operator, text),
        None => (Pattern, pattern.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_wildcards_stay_plain_text() {
        for operator in [Contains, StartsWith, EndsWith] {
            let Test::Like(pattern) = operator.like(r"50%_\") else { panic!("not a pattern") };
            assert_eq!(read_pattern(&pattern), (operator, r"50%_\".to_owned()));
        }
        assert_eq!(read_pattern("a%b_"), (Pattern, "a%b_".to_owned()));
    }
}
