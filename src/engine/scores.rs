//! RFM's scores, and their cut points.

use super::Scope;
use crate::bits::{Lanes, words};
use crate::model::{End, Result};
use crate::plan::{Users, Values};
use crate::table::Weigh;

struct Fifths([i128; 4]);

impl Weigh for Fifths {
    fn bytes(&self) -> usize {
        0
    }
}

impl Scope {
    /// The values that close the first four fifths of those `buyers` who have one.
    pub(crate) fn fifths(&self, values: &Values, buyers: &Users) -> Result<[i128; 4]> {
        let fifths = self.cached((values, buyers), || {
            let values = self.sliced(values)?;
            let among = values.with_value(&*self.users(buyers)?);
            let ranks = [1, 2, 3, 4].map(|fifths| (among.len() * fifths).div_ceil(5).saturating_sub(1));
            let found = if among.is_empty() { vec![0; 4] } else { values.select(&among, &ranks) };
            // Where most share one value, as with one order, the later cuts move up so that no score is skipped.
            let mut previous = i128::MIN;
            Ok(Fifths(std::array::from_fn(|at| {
                previous = found[at].max(previous + 1);
                previous
            })))
        })?;
        Ok(fifths.0)
    }

    pub(super) fn scores(
        &self,
        values: &Values,
        buyers: &Users,
        cuts: Option<[i128; 4]>,
        best: End,
    ) -> Result<Vec<Lanes>> {
        let cuts = cuts.map_or_else(|| self.fifths(values, buyers), Ok)?;
        let (values, buyers) = (self.per_user(values)?, self.users(buyers)?);
        self.map_buckets(|bucket| {
            let (lanes, buyers) = (values.lanes(bucket), &buyers.buckets()[bucket]);
            Lanes::from_fn(|place| {
                // A buyer whose orders have no amounts has spent nothing.
                let value = lanes.get(place).unwrap_or(0);
                let below = cuts.iter().filter(|cut| **cut < value).count() as i128;
                words::contains(buyers, place).then_some(if best == End::Top { 1 + below } else { 5 - below })
            })
        })
    }
}
