//! Draws users at random, the same each time for a seed.

use rayon::prelude::*;

use crate::analysis::Scope;
use crate::bits::UserSet;
use crate::model::export::Request;
use crate::model::{Condition, Decimal, Error, Join, Library, Part, Result, Size, UserId, draw, draw_at};

fn draws(scope: &Scope, users: &UserSet, seed: &str) -> Result<Vec<(u64, UserId)>> {
    let uids = scope.snapshot.texts(&scope.snapshot.manifest.uids)?;
    let users = Vec::from_iter(users.iter()).into_par_iter();
    Ok(users.map(|user| (draw(seed, uids.get(user.0 as usize)).into(), user)).collect())
}

/// Drawn under a seed of its own, or all of a sample would fall in the first group.
pub(super) fn sample(scope: &Scope, users: &UserSet, size: Size, seed: &str) -> Result<UserSet> {
    let mut draws = draws(scope, users, &format!("{seed} sample"))?;
    match size {
        Size::Percent(percent) => draws.retain(|(draw, _)| *draw < draw_at(percent)),
        Size::Users(_) => {
            draws.par_sort_unstable();
            draws.truncate(size.of(users.len()) as usize);
        }
    }
    Ok(UserSet::of(scope.snapshot.buckets(), draws.into_iter().map(|(_, user)| user)))
}

/// A crowd that was drawn under the same seed would all fall in one group, so the first such export takes another.
/// Later ones keep to the seed of those before them, or whoever was held out would be contacted.
pub(super) fn seed_of_groups(library: &Library, request: &Request) -> Result<String> {
    let parts = library.parts_behind(request);
    let is_taken = |wanted: &String| {
        parts.iter().copied().filter_map(Part::condition).any(|condition| {
            matches!(condition, Condition::Sample { seed, .. } | Condition::Split { seed, .. } if seed == wanted)
        })
    };
    let seeds = [request.seed.clone(), format!("{} groups", request.seed)];
    let mut divided = library.campaigns.exports.iter().filter(|campaign| campaign.groups.len() > 1);
    let earlier = divided.rfind(|campaign| seeds.contains(&campaign.seed)).map(|campaign| &campaign.seed);
    let seed = earlier.unwrap_or(&seeds[usize::from(is_taken(&seeds[0]))]);
    match (request.has_groups(), is_taken(seed)) {
        (false, _) => Ok(request.seed.clone()),
        (true, false) => Ok(seed.clone()),
        (true, true) => Err(Error::invalid(format!(
            "the crowd has a random draw named \"{seed}\", which is also the seed of this export's groups and \
             hold-out; give the draw another name"
        ))),
    }
}

/// The groups share the range of draws in order, and the hold-out takes its end.
pub(super) fn split(scope: &Scope, request: &Request, seed: &str, users: UserSet) -> Result<Vec<Recipients>> {
    let weights = if request.groups.is_empty() { &[1][..] } else { &request.groups };
    if !request.has_groups() {
        return Ok(vec![Recipients { name: String::new(), held_out: false, users }]);
    }
    let draws = draws(scope, &users, seed)?;
    let exported = draw_at(Decimal::from(100).checked_add(-request.hold_out).unwrap_or_default());
    let total: u128 = weights.iter().copied().map(u128::from).sum();
    let (mut groups, mut so_far, mut rest) = (Vec::new(), 0, users);
    for (weight, letter) in weights.iter().zip('A'..) {
        so_far += u128::from(*weight);
        let end = (u128::from(exported) * so_far / total) as u64;
        let below = draws.iter().filter(|(draw, _)| *draw < end).map(|(_, user)| *user);
        let users = UserSet::of(scope.snapshot.buckets(), below).joined(Join::All, &rest);
        rest = rest.without(&users);
        let name = if weights.len() > 1 { letter.to_string() } else { String::new() };
        groups.push(Recipients { name, held_out: false, users });
    }
    if request.hold_out > Decimal::ZERO {
        groups.push(Recipients { name: "hold-out".to_owned(), held_out: true, users: rest });
    }
    Ok(groups)
}

/// One group of an export.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipients {
    /// Empty for the only group that is exported.
    pub name: String,
    pub held_out: bool,
    pub users: UserSet,
}
