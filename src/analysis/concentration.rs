//! How much of a total the highest few hold.

use super::{Question, Scope, percent};
use crate::engine::top_sums::top_sums;
use crate::model::{Condition, Decimal, End, Logic, Measure, Result, Rule, Size};

const PERCENTS: [u32; 13] = [1, 2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Concentration {
    pub crowd: Rule,
    pub measure: Measure,
}

/// From the top 1% to all who have a value; empty where nobody has.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve(pub Vec<CurvePoint>);

#[derive(Clone, Debug, PartialEq)]
pub struct CurvePoint {
    pub top_percent: u32,
    pub users: u64,
    pub sum: Decimal,
    /// In percent of the total. With refunds it can pass 100.
    pub share: Option<Decimal>,
    pub rule: Rule,
}

impl Question for Concentration {
    type Answer = Curve;

    fn answer(&self, scope: &Scope) -> Result<Curve> {
        let measure = scope.resolve(&self.measure)?.numeric()?;
        let sizes = PERCENTS.map(|percent| Size::Percent(percent.into()));
        let tops = top_sums(scope, &scope.per_user(&measure.plan)?, &*scope.members(&self.crowd)?, &sizes)?;
        if tops.iter().all(|(users, _)| *users == 0) {
            return Ok(Curve(Vec::new()));
        }
        let sum_at = |at: usize| measure.number(tops[at].1);
        let point = |at: usize| CurvePoint {
            top_percent: PERCENTS[at],
            users: tops[at].0,
            sum: sum_at(at),
            share: percent(sum_at(at), sum_at(PERCENTS.len() - 1)),
            rule: Logic::Leaf(Condition::Rank {
                end: End::Top,
                size: sizes[at],
                measure: self.measure.clone(),
                among: Box::new(self.crowd.clone()),
            }),
        };
        Ok(Curve((0..PERCENTS.len()).map(point).collect()))
    }
}
