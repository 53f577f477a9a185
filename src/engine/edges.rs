//! Chooses round, readable edges for a histogram.

use std::sync::Arc;

use super::{Resolved, Scope};
use crate::bits::Bsi;
use crate::bits::UserSet;
use crate::model::{Day, Period, Result, ValueType};
use crate::table::Weigh;

/// How many bins a number or date gets where it serves as an attribute.
const ATTRIBUTE_BINS: usize = 8;

/// Edges are round, so this many of a large crowd's values place them as well as all would.
const SAMPLE: u64 = 4096;

pub struct Edges(pub Vec<i128>);

impl Weigh for Edges {
    fn bytes(&self) -> usize {
        size_of_val(self.0.as_slice())
    }
}

impl Scope {
    /// Everyone's bins for an attribute; `None` where each of its values can be a group.
    pub(crate) fn readable_edges(&self, measure: &Resolved) -> Result<Option<Arc<Edges>>> {
        if measure.value_type.is_text() {
            return Ok(None);
        }
        let edges = self.cached((&measure.plan, self.planner().everyone()?), || {
            let values = self.sliced(&measure.plan)?;
            let edges = || Ok(automatic(&values, &*self.everyone()?, measure.value_type, ATTRIBUTE_BINS));
            if values.depth() <= 4 { Ok(Vec::new()) } else { edges() }.map(Edges)
        })?;
        Ok(Some(edges).filter(|edges| !edges.0.is_empty()))
    }
}

/// Steps within one power of ten, in hundredths, from coarse to fine.
const LADDERS: [&[i128]; 8] = [
    &[100],
    &[100, 300],
    &[100, 200, 500],
    &[100, 200, 300, 500],
    &[100, 150, 200, 300, 500, 700],
    &[100, 150, 200, 300, 400, 500, 600, 800],
    &[100, 120, 150, 200, 250, 300, 400, 500, 600, 700, 800, 900],
    &[100, 110, 120, 140, 160, 180, 200, 225, 250, 275, 300, 350, 400, 450, 500, 550, 600, 700, 800, 900],
];

/// Edges for at most `bins` bins, in the measure's units. Outliers fall into the open end bins.
pub fn automatic(values: &Bsi, members: &UserSet, value_type: ValueType, bins: usize) -> Vec<i128> {
    let sample = values.sample(&values.with_value(members), SAMPLE);
    suiting(sample.len() as u64, |rank| sample[rank as usize], value_type, bins)
}

/// The same for `count` values. `at` gives those at 2%, 50% and 99% of the way up, by their ranks from 0.
pub fn suiting(count: u64, at: impl Fn(u64) -> i128, value_type: ValueType, bins: usize) -> Vec<i128> {
    let Some(last) = count.checked_sub(1) else { return Vec::new() };
    let (low, median, high) = (at(last / 50), at(last / 2), at(last - last / 100));
    let most = bins.max(2) - 1;
    if value_type == ValueType::Date {
        return calendar(Day(low as i32), Day(high as i32), most);
    }
    if high - low > most as i128 && median > 0 && high - median > 4 * (median - low.max(0)) {
        return skewed(low, median, high, most);
    }
    even(low, high, most)
}

/// Multiples of one round step, from `low` up to below `high`.
fn even(low: i128, high: i128, most: usize) -> Vec<i128> {
    let steps = (0..37).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i128.pow(power)));
    let multiples = |step: i128| (low + step - 1).div_euclid(step)..=(high - 1).div_euclid(step);
    let fitting = steps
        .map(|step| (step, multiples(step)))
        .find(|(_, counts)| counts.end() - counts.start() < most as i128);
    let edges =
        Vec::from_iter(fitting.into_iter().flat_map(|(step, counts)| counts.map(move |count| count * step)));
    if edges.is_empty() { vec![low] } else { edges }
}

/// Steps that grow with the value, as money needs, and an edge at zero where some have no more.
fn skewed(low: i128, median: i128, high: i128, most: usize) -> Vec<i128> {
    let start = low.max(median / 12).max(1);
    let climb = |ladder: &[i128]| {
        let hundredths = (0..35).flat_map(|power| ladder.iter().map(move |step| step * 10_i128.pow(power)));
        let rungs = hundredths.filter(|step| step % 100 == 0).map(|step| step / 100);
        Vec::from_iter(
            (low <= 0).then_some(0).into_iter().chain(rungs.filter(|rung| (start..high).contains(rung))),
        )
    };
    let finest =
        LADDERS.iter().rev().map(|ladder| climb(ladder)).find(|edges| (1..=most).contains(&edges.len()));
    finest.unwrap_or_else(|| even(low, high, most))
}

/// The last days of the shortest periods that are few enough.
fn calendar(first: Day, last: Day, most: usize) -> Vec<i128> {
    let numbers = |period: Period| period.number(first)..period.number(last).max(period.number(first) + 1);
    let period =
        Period::ALL.into_iter().find(|period| numbers(*period).len() <= most).unwrap_or(Period::Year);
    let ends = numbers(period).step_by(numbers(period).len().div_ceil(most));
    ends.map(|number| period.days(number).end().0.into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_are_round() {
        assert_eq!(even(18, 72, 9), [20, 30, 40, 50, 60, 70]);
        assert_eq!(even(1, 4, 9), [1, 2, 3]);
        assert_eq!(even(-7, -7, 9), [-7]);
        assert_eq!(skewed(-5, 650, 19_000, 9), [0, 100, 200, 500, 1000, 2000, 5000, 10_000]);
    }
}
