//! A crowd's largest groups by an attribute, for the analyses that draw one line or row for each.

use std::sync::Arc;

use super::facet::largest;
use super::{Group, Scope};
use crate::bits::{Slot, UserSet};
use crate::engine::groups::UserGroups;
use crate::model::{Measure, Result, Rule, Test};

pub(super) struct Partition {
    pub users: Arc<UserGroups>,
    /// Texts with the most users first; numbers and dates in bins, in order.
    pub parts: Vec<Part>,
    pub left_out: usize,
}

pub(super) struct Part {
    pub slot: Slot,
    pub group: Group,
    pub rule: Rule,
}

impl Partition {
    pub fn new(scope: &Scope, attribute: &Measure, members: &UserSet, most: usize) -> Result<Self> {
        let resolved = scope.resolve(attribute)?;
        let edges = scope.readable_edges(&resolved)?;
        let users = scope.user_groups(&resolved.plan, edges.as_ref().map(|edges| edges.0.as_slice()))?;
        let counts = users.count(scope, members)?;
        let present = || Slot::all(counts.len()).filter(|slot| counts[*slot] > 0);
        let slots = largest(present(), |slot| counts[slot], Some(most).filter(|_| edges.is_none()));
        let part = |(group, slot): (Group, Slot)| {
            let mut rule = Rule::test(attribute.clone(), group.test.clone());
            // "= 0" alone would take in those who have no rows.
            if resolved.takes_in_blanks(&group.test) {
                rule = rule.and(Rule::test(attribute.clone(), Test::Blank).negated());
            }
            Part { slot, group, rule }
        };
        let mut parts = Vec::from_iter(users.axis.groups(scope, &slots)?.into_iter().zip(slots).map(part));
        parts.sort_by_cached_key(|part| {
            part.group.key_by_size(resolved.value_type.is_text().then_some(counts[part.slot]))
        });
        Ok(Self { left_out: present().count() - parts.len(), users, parts })
    }
}
