//! How much of a total the highest few hold.

use super::percent;
use crate::bits::{with_lanes, words};
use crate::model::{Condition, Decimal, End, Grid, Logic, Measure, Result, Rule, Size};
use crate::query::engine::groups::{Sum, add_each, sum_above};
use crate::query::{Question, Scope};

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
        let values = scope.sliced(&measure)?;
        let among = values.with_value(&*scope.members(&self.crowd)?);
        let all = among.len();
        if all == 0 {
            return Ok(Curve(Vec::new()));
        }
        let sizes = PERCENTS.map(|percent| Size::Percent(percent.into()));
        let lowest = values.select(&among, &sizes.map(|size| all - size.of(all)));
        let visit = |(sums, buffer): &mut (Vec<Sum>, Vec<u16>), bucket: usize| {
            let places = words::unpack(&among.buckets()[bucket], buffer);
            with_lanes!(values.buckets[bucket].lanes(), |lanes| {
                let values = Vec::from_iter(places.iter().map(|place| lanes[usize::from(*place)]));
                sums.iter_mut().zip(&lowest).for_each(|(sum, lowest)| *sum += sum_above(&values, *lowest));
            });
        };
        let start = || (vec![Sum::default(); lowest.len()], Vec::new());
        let (above, _) = scope.fold_buckets(start, visit, |all, more| add_each(&mut all.0, &more.0))?;
        // The rest of each group ties at its lowest value.
        let sum_at = |at: usize| {
            measure.number(above[at].units + i128::from(sizes[at].of(all) - above[at].users) * lowest[at])
        };
        let point = |at: usize| CurvePoint {
            top_percent: PERCENTS[at],
            users: sizes[at].of(all),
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

impl Curve {
    pub fn grid(&self) -> Grid {
        Grid::default()
            .counts("top percent", self.0.iter().map(|point| u64::from(point.top_percent)))
            .counts("users", self.0.iter().map(|point| point.users))
            .numbers("sum", self.0.iter().map(|point| point.sum))
            .numbers("percent of total", self.0.iter().map(|point| point.share))
    }
}
