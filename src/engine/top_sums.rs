//! What the highest few of a crowd hold together, for many sizes at once.
//!
//! One pass counts the values in narrow bins, which shows the bin that each group ends in. A second adds
//! up what lies between those bins, and reads only what lies in them.

use rayon::prelude::*;

use super::Scope;
use super::groups::add_each;
use super::per_user::PerUser;
use crate::bits::{Bucket, Lane, UserSet, with_lanes, words};
use crate::model::{Result, Size};

const BINS: usize = 1 << u16::BITS;

/// Lower for higher values: the leading bits of the value as a float, so each bin spans under 1%.
#[inline(always)]
fn bin_of(value: i128) -> usize {
    let bits = (value.clamp(i64::MIN.into(), i64::MAX.into()) as i64 as f32).to_bits() as i32;
    usize::from(((bits ^ (!(bits >> 31) & i32::MAX)) >> 16) as u16)
}

trait Tally: Clone + Send + Sync {
    fn add(&mut self, value: i128);
    fn merge(&mut self, other: Self);

    /// Adds every member's value.
    fn of(self, scope: &Scope, values: &PerUser, members: &UserSet) -> Result<Self> {
        let visit = |(tally, buffer): &mut (Self, Vec<u16>), bucket: Bucket| {
            let places = words::places(&members.buckets()[bucket], buffer);
            with_lanes!(&*values.lanes(bucket), |lanes| {
                let lanes = Vec::from_iter(places.iter().map(|place| lanes[*place]));
                lanes.iter().filter(|lane| lane.has_value()).for_each(|lane| tally.add(lane.value()));
            });
        };
        Ok(scope.fold_buckets(|| (self.clone(), Vec::new()), visit, |all, more| all.0.merge(more.0))?.0)
    }
}

#[derive(Clone)]
struct Counts(Vec<u32>);

impl Tally for Counts {
    #[inline(always)]
    fn add(&mut self, value: i128) {
        self.0[bin_of(value)] += 1;
    }

    fn merge(&mut self, other: Self) {
        add_each(&mut self.0, &other.0);
    }
}

/// Runs of bins, the highest first. Each odd one is a single bin in which a group ends.
#[derive(Clone)]
struct Runs {
    of_bin: Vec<u16>,
    sums: Vec<i128>,
    /// Of the odd runs.
    values: Vec<Vec<i128>>,
}

impl Tally for Runs {
    #[inline(always)]
    fn add(&mut self, value: i128) {
        let run = usize::from(self.of_bin[bin_of(value)]);
        self.sums[run] += value;
        if run % 2 == 1 {
            self.values[run / 2].push(value);
        }
    }

    fn merge(&mut self, other: Self) {
        add_each(&mut self.sums, &other.sums);
        self.values.iter_mut().zip(other.values).for_each(|(values, more)| values.extend(more));
    }
}

/// For each size, how many of the members who have a value that is, and the sum of the highest that many.
pub fn top_sums(
    scope: &Scope,
    values: &PerUser,
    members: &UserSet,
    sizes: &[Size],
) -> Result<Vec<(u64, i128)>> {
    let Counts(mut through) = Counts(vec![0; BINS]).of(scope, values, members)?;
    (1..BINS).for_each(|bin| through[bin] += through[bin - 1]);
    let sizes = Vec::from_iter(sizes.iter().map(|size| size.of(through[BINS - 1].into())));
    let last_bin = |size: &u64| through.partition_point(|users| u64::from(*users) < *size);
    let ends = Vec::from_iter(std::collections::BTreeSet::from_iter(sizes.iter().map(last_bin)));

    let mut of_bin = vec![0; BINS];
    for (end, run) in ends.iter().zip((1..).step_by(2)) {
        of_bin[*end] = run;
        of_bin[end + 1..].fill(run + 1);
    }
    let runs = Runs { of_bin, sums: vec![0; ends.len() * 2 + 1], values: vec![Vec::new(); ends.len()] };
    let mut runs = runs.of(scope, values, members)?;
    runs.values.par_iter_mut().for_each(|values| values.sort_unstable_by(|a, b| b.cmp(a)));
    let top = |size: &u64| {
        let bin = last_bin(size);
        let (end, above) =
            (ends.partition_point(|end| *end < bin), bin.checked_sub(1).map_or(0, |bin| through[bin]));
        let within = &runs.values[end][..(size - u64::from(above)) as usize];
        (*size, runs.sums[..=end * 2].iter().chain(within).sum())
    };
    Ok(sizes.iter().map(top).collect())
}

#[cfg(test)]
mod tests {
    use super::bin_of;

    #[test]
    fn bins_follow_the_order_of_the_values() {
        let sizes = (0..120).flat_map(|power| [2 << power, 3 << power]);
        let mut values = Vec::from_iter(sizes.flat_map(|size: i128| [size, -size]).chain([-1, 0, 1]));
        values.sort_unstable();
        assert!(values.iter().rev().map(|value| bin_of(*value)).is_sorted());
        assert!(bin_of(10_100) < bin_of(10_000) && bin_of(0) < bin_of(-1));
    }
}
