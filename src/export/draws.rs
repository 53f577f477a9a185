//! Draws users at random, the same each time for a seed.

use rayon::prelude::*;

use crate::analysis::Scope;
use crate::bits::UserSet;
use crate::model::export::Request;
use crate::model::{Condition, Decimal, Join, Part, Result, Size, UserId, draw, draw_at};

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

/// The groups share the range of draws in order, and the hold-out takes its end.
pub fn split(scope: &Scope, request: &Request, users: UserSet) -> Result<Vec<Recipients>> {
    let weights = if request.groups.is_empty() { &[1][..] } else { &request.groups };
    if weights.len() == 1 && request.hold_out == Decimal::ZERO {
        return Ok(vec![Recipients { name: String::new(), held_out: false, users }]);
    }
    // A crowd that was drawn under the same seed would all fall in one group.
    let has_seed = |condition: &Condition| matches!(condition, Condition::Sample { seed, .. } | Condition::Split { seed, .. } if *seed == request.seed);
    let is_taken =
        scope.snapshot.library.parts_behind(request).into_iter().filter_map(Part::condition).any(has_seed);
    let draws = draws(scope, &users, &format!("{}{}", request.seed, if is_taken { " groups" } else { "" }))?;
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
