//! What the highest few of a crowd hold together, for many sizes at once.
//!
//! One pass counts and adds up the values in narrow bins, which shows the bin that each group ends in. A second
//! picks out what lies in those few.

use rayon::prelude::*;

use super::Scope;
use super::groups::add_each;
use super::per_user::PerUser;
use crate::bits::{
    BUCKET_SIZE, BUCKET_WORDS, Bucket, Lane, Lanes, Picks, Place, UserSet, kernel, with_lanes, words,
};
use crate::model::{Join, Result, Size};

/// As many as a bucket has places, so that a bin can stand for one in the kernels.
const BINS: usize = BUCKET_SIZE;

/// Lower for higher values: the leading bits of the value as a float, so each bin spans under 1%.
#[inline(always)]
fn bin_of(value: i128) -> usize {
    let bits = (value.clamp(i64::MIN.into(), i64::MAX.into()) as i64 as f32).to_bits() as i32;
    usize::from(((bits ^ (!(bits >> 31) & i32::MAX)) >> 16) as u16)
}

kernel! {
    fn bins_of<L: Lane>(values: &[L]) -> Vec<Place> {
        let mut bins = vec![Place::default(); values.len()];
        bins.iter_mut().zip(values).for_each(|(bin, lane)| *bin = Place::at(bin_of(lane.value())));
        bins
    }
}

/// For each size, how many of the members who have a value that is, and the sum of the highest that many.
pub fn top_sums(
    scope: &Scope,
    values: &PerUser,
    members: &UserSet,
    sizes: &[Size],
) -> Result<Vec<(u64, i128)>> {
    let valued = |bucket: Bucket, lanes: &Lanes| {
        let mut valued = values.has_value(bucket, lanes).to_vec();
        words::combine(&mut valued, Join::All, &members.buckets()[bucket]);
        Picks::marked(valued)
    };
    let tally = |(counts, sums): &mut (Vec<u32>, Vec<i128>), bucket: Bucket| {
        let (lanes, counts, sums) = (values.lanes(bucket), &mut counts[..BINS], &mut sums[..BINS]);
        let valued = valued(bucket, &lanes);
        with_lanes!(&*lanes, |lanes| {
            let values = valued.of(&lanes[..]);
            for (bin, lane) in bins_of(&values).into_iter().zip(values) {
                counts[bin] += 1;
                sums[bin] += lane.value();
            }
        });
    };
    let (mut through, sums) = scope.fold_buckets(
        || (vec![0; BINS], vec![0; BINS]),
        tally,
        |all, more| {
            add_each(&mut all.0, &more.0);
            add_each(&mut all.1, &more.1);
        },
    )?;
    (1..BINS).for_each(|bin| through[bin] += through[bin - 1]);
    let sizes = Vec::from_iter(sizes.iter().map(|size| size.of(through[BINS - 1].into())));
    let last_bin = |size: &u64| through.partition_point(|users| u64::from(*users) < *size);
    let mut ends = [0; BUCKET_WORDS];
    sizes.iter().for_each(|size| words::insert(&mut ends, last_bin(size)));

    let at_ends = |bucket: Bucket| {
        let lanes = values.lanes(bucket);
        let valued = valued(bucket, &lanes);
        with_lanes!(&*lanes, |lanes| {
            let (values, mut marks) = (valued.of(&lanes[..]), vec![0; valued.len().div_ceil(64)]);
            words::mark_members(&mut marks, &bins_of(&values), &ends);
            Vec::from_iter(Picks::marked(marks).of(&values).into_iter().map(Lane::value))
        })
    };
    let mut found = scope.map_buckets(at_ends)?.concat();
    found.par_sort_unstable_by(|a, b| b.cmp(a));
    let top = |size: &u64| {
        let bin = last_bin(size);
        let (above, first) = (
            bin.checked_sub(1).map_or(0, |bin| through[bin]),
            found.partition_point(|value| bin_of(*value) < bin),
        );
        (*size, sums[..bin].iter().chain(&found[first..][..(size - u64::from(above)) as usize]).sum())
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
