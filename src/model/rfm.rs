//! RFM's scores and segments, as measures.

use std::ops::RangeInclusive;

use super::{Aggregate, Error, Function, Measure, Result, Rule, Score, Scored, Table, TableId, Test};

/// Each with its recency scores and its other scores. Together they cover the grid once.
pub const SEGMENTS: [(&str, RangeInclusive<usize>, RangeInclusive<usize>); 10] = [
    ("Champions", 5..=5, 4..=5),
    ("Loyal", 3..=4, 4..=5),
    ("Potential loyalists", 4..=5, 2..=3),
    ("New", 5..=5, 1..=1),
    ("Promising", 4..=4, 1..=1),
    ("Need attention", 3..=3, 3..=3),
    ("About to sleep", 3..=3, 1..=2),
    ("Can't lose", 1..=2, 5..=5),
    ("At risk", 1..=2, 3..=4),
    ("Hibernating", 1..=2, 1..=2),
];

impl Scored {
    /// Days since the last order, the number of orders, or net spend.
    pub fn measure(self, table: &Table) -> Result<Measure> {
        let no_amount =
            || Error::invalid(format!("this needs an amount, and {} has no amount column", table.name));
        match self {
            Self::Recency => {
                let last_order =
                    Measure::of(table.id, Function::Max, table.needed_date()?).filtered(table.purchases());
                Ok(Measure::DaysSince(Box::new(last_order)))
            }
            Self::Frequency => Ok(Measure::aggregate(table.id, Aggregate::Orders)),
            Self::Money => table.spend().ok_or_else(no_amount),
        }
    }
}

impl Score {
    /// Those who get a score.
    pub fn buyers(table: &Table) -> Result<Rule> {
        Ok(Rule::test(Scored::Recency.measure(table)?, Test::InBin { above: None, up_to: None }))
    }

    pub fn check_cuts(self) -> Result<()> {
        let rise = self.cuts.is_none_or(|cuts| cuts.is_sorted_by(|a, b| a < b));
        if rise { Ok(()) } else { Err(Error::invalid("each cut point must be above the one before")) }
    }
}

impl Measure {
    /// RFM's segment, by recency against frequency at the fifths of all buyers.
    pub fn segment(table: TableId) -> Self {
        let score = |of| Self::Score(Score { table, of, cuts: None });
        Self::Segment(Box::new([Scored::Recency, Scored::Frequency].map(score)))
    }
}
