//! The groups of one breakdown. There may be millions, so each is spelled out only when it is wanted.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::analysis::facet::largest;
use crate::analysis::{Group, Scope};
use crate::bits::Slot;
use crate::engine::groups::{Sum, UserGroups};
use crate::model::{Decimal, Measure, Result, limits};

#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    pub group: Group,
    pub users: u64,
    /// Of the measure, where it is a number.
    pub sum: Option<Decimal>,
    /// Those that the sum is of. A server does not tell.
    pub with_value: Option<u64>,
}

impl Share {
    pub fn mean(&self) -> Option<Decimal> {
        self.sum?.mean_of(self.with_value?)
    }
}

/// The groups with the most users first, or labels in their own order.
pub struct Shares(Listed);

enum Listed {
    Sent(Vec<Share>),
    /// `scale` is that of the sums, if there are any.
    Slots {
        groups: Arc<UserGroups>,
        slots: Vec<Slot>,
        sums: Vec<Sum>,
        scale: Option<u8>,
    },
}

impl Shares {
    pub(super) fn sent(shares: Vec<Share>) -> Self {
        Self(Listed::Sent(shares))
    }

    /// `sums` has one for each slot.
    pub(super) fn new(
        scope: &Scope,
        by: &Measure,
        groups: Arc<UserGroups>,
        sums: Vec<Sum>,
        scale: Option<u8>,
        most: Option<usize>,
    ) -> Result<Self> {
        let users = |slot: Slot| sums[slot].users;
        let slots = largest(Slot::all(sums.len()).filter(|slot| users(*slot) > 0), users, most);
        limits::check("the number of groups", slots.len(), limits::MAX_GROUPS)?;
        let are_labels = scope.resolve(by)?.spellings.are_labels();
        let mut ranked = Vec::from_iter(groups.axis.ranks(scope, &slots)?.into_iter().zip(slots));
        ranked.par_sort_by_key(|(rank, slot)| (Reverse(if are_labels { 0 } else { users(*slot) }), *rank));
        let slots = ranked.into_iter().map(|(_, slot)| slot).collect();
        Ok(Self(Listed::Slots { groups, slots, sums, scale }))
    }

    /// How many groups there are.
    pub fn rows(&self) -> usize {
        match &self.0 {
            Listed::Sent(shares) => shares.len(),
            Listed::Slots { slots, .. } => slots.len(),
        }
    }

    pub fn has_sums(&self) -> bool {
        match &self.0 {
            Listed::Sent(shares) => shares.iter().any(|share| share.sum.is_some()),
            Listed::Slots { scale, .. } => scale.is_some(),
        }
    }

    pub fn shares(&self, scope: &Scope, rows: Range<usize>) -> Result<Vec<Share>> {
        match &self.0 {
            Listed::Sent(shares) => Ok(shares[rows].to_vec()),
            Listed::Slots { groups, slots, sums, scale } => {
                let share = |(group, slot): (Group, &Slot)| Share {
                    group,
                    users: sums[*slot].users,
                    sum: scale.map(|scale| Decimal::new(sums[*slot].units, scale)),
                    with_value: scale.map(|_| sums[*slot].valued),
                };
                let slots = &slots[rows];
                Ok(groups.axis.groups(scope, slots)?.into_iter().zip(slots).map(share).collect())
            }
        }
    }
}
