//! Top and bottom groups, and quantiles.

use super::Scope;
use crate::bits::{Bsi, UserSet};
use crate::model::{Decimal, End, Error, Join, Result, limits};

/// The first `count` of `among`, who all have a value, from one end. Ties go to the earlier user.
pub fn ranked(values: &Bsi, scope: &Scope, among: &UserSet, end: End, count: u64) -> Result<UserSet> {
    let all = among.len();
    if count == 0 || count >= all {
        return Ok(among.clone().earliest(count));
    }
    let last = values.select(among, &[if end == End::Top { all - count } else { count - 1 }])[0];
    let within = |range| {
        let set = scope.build_set(|bucket, words| values.buckets[bucket].mark(&range, words))?;
        Ok::<_, Error>(set.joined(Join::All, among))
    };
    let clear = within(if end == End::Top { last + 1..=i128::MAX } else { i128::MIN..=last - 1 })?;
    Ok(within(last..=last)?.earliest(count - clear.len()).joined(Join::Any, &clear))
}

/// `PERCENTILE.INC` at each fraction, over the members who have a value; none where nobody has.
pub fn quantiles(values: &Bsi, members: &UserSet, fractions: &[Decimal], scale: u8) -> Result<Vec<Decimal>> {
    let among = values.with_value(members);
    quantiles_of(among.len(), fractions, scale, |ranks| values.select(&among, ranks))
}

/// The same of `count` values. `at` gives those at some ranks, which start from 0.
pub fn quantiles_of(
    count: u64,
    fractions: &[Decimal],
    scale: u8,
    at: impl FnOnce(&[u64]) -> Vec<i128>,
) -> Result<Vec<Decimal>> {
    if fractions.iter().any(|fraction| !(Decimal::ZERO..=1.into()).contains(fraction)) {
        return Err(Error::invalid("a quantile lies between 0 and 1"));
    }
    let Some(last_rank) = count.checked_sub(1) else { return Ok(Vec::new()) };
    let too_fine = || Error::invalid("a quantile has too many digits");
    let places = fractions.iter().map(|fraction| fraction.checked_mul(last_rank.into()).ok_or_else(too_fine));
    let places: Vec<Decimal> = places.collect::<Result<_>>()?;
    let ranks = places.iter().flat_map(|place| [place.floor_units(0) as u64, place.ceil_units(0) as u64]);
    let neighbours = at(&Vec::from_iter(ranks));
    let interpolate = |(place, [low, high]): (&Decimal, &[i128; 2])| {
        let part = place.checked_add(-Decimal::new(place.floor_units(0), 0))?;
        let exact =
            Decimal::new(high - low, scale).checked_mul(part)?.checked_add(Decimal::new(*low, scale))?;
        Some(exact.rounded(limits::MAX_SCALE)?.trimmed(scale))
    };
    places.iter().zip(neighbours.as_chunks().0).map(|pair| interpolate(pair).ok_or_else(too_fine)).collect()
}
