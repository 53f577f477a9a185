//! Adding, moving and removing cards. A card is found by its path in [`Sheet::tree`].

use crate::model::{Condition, Join, Logic, Rule};
use crate::ui::rules::Made;
use crate::ui::rules::tree::{Switches, core, core_mut};
use crate::ui::work::Sheet;

pub type Path = Vec<usize>;

/// The group that holds the rules. The exclusions follow it, at the top level.
pub const RULES: &[usize] = &[0];

pub enum Change {
    /// At the end of the list at this path.
    Add(Path, Box<Made<Rule>>),
    /// In place of all the rules that every member must pass.
    Require(Vec<Rule>),
    Remove(Path),
    Duplicate(Path),
    /// Puts a card in a new group of its own.
    Wrap(Path),
    /// To the place that the card at the second path has now.
    Move(Path, Path),
}

/// The cards inside a group, or those that a top list or sample is taken from.
pub fn inner_cards(rule: &mut Rule) -> &mut [Rule] {
    match core_mut(rule) {
        Logic::Group(_, parts) => parts,
        Logic::Leaf(Condition::Rank { among, .. } | Condition::Sample { among, .. }) => match &mut **among {
            Logic::Group(Join::All, parts) => parts,
            only => std::slice::from_mut(only),
        },
        _ => &mut [],
    }
}

fn inner_list(rule: &mut Rule) -> Option<&mut Vec<Rule>> {
    match core_mut(rule) {
        Logic::Group(_, parts) => Some(parts),
        Logic::Leaf(Condition::Rank { among, .. } | Condition::Sample { among, .. }) => {
            **among = Logic::Group(Join::All, std::mem::take(&mut **among).into_conjuncts());
            inner_list(among)
        }
        _ => None,
    }
}

fn card<'a>(sheet: &'a mut Sheet, path: &[usize]) -> Option<&'a mut Rule> {
    let (top, rest) = path.split_first()?;
    let top = top.checked_sub(1).map_or(Some(&mut sheet.rules), |place| sheet.exclusions.get_mut(place))?;
    rest.iter().try_fold(top, |rule, place| inner_cards(rule).get_mut(*place))
}

fn list<'a>(sheet: &'a mut Sheet, path: &[usize]) -> Option<&'a mut Vec<Rule>> {
    if path.is_empty() { Some(&mut sheet.exclusions) } else { inner_list(card(sheet, path)?) }
}

/// The list that holds a card, and its place there.
fn slot<'a>(sheet: &'a mut Sheet, path: &[usize]) -> Option<(&'a mut Vec<Rule>, usize)> {
    let (place, parent) = path.split_last()?;
    let place = if parent.is_empty() { place.checked_sub(1)? } else { *place };
    list(sheet, parent).filter(|list| place <= list.len()).map(|list| (list, place))
}

/// Removes a card, and any group that this leaves empty: an empty "any" would keep nobody.
fn remove(sheet: &mut Sheet, path: &[usize]) -> Option<()> {
    let (list, place) = slot(sheet, path).filter(|(list, place)| *place < list.len())?;
    list.remove(place);
    let parent = &path[..path.len() - 1];
    if parent != RULES && matches!(core(card(sheet, parent)?), Logic::Group(_, parts) if parts.is_empty()) {
        remove(sheet, parent);
    }
    Some(())
}

impl Change {
    /// `None` where a path leads nowhere, which changes nothing.
    pub fn apply(self, sheet: &mut Sheet) -> Option<()> {
        match self {
            Self::Add(path, rule) => rule.add_to(list(sheet, &path)?),
            Self::Require(rules) => *sheet.required() = rules,
            Self::Remove(path) => remove(sheet, &path)?,
            Self::Duplicate(path) => {
                let (list, place) = slot(sheet, &path)?;
                list.insert(place, list.get(place)?.clone());
            }
            Self::Wrap(path) => {
                let rule = card(sheet, &path)?;
                *rule = Logic::Group(Join::Any, vec![std::mem::take(rule)]);
            }
            Self::Move(mut from, to) if !to.starts_with(&from) => {
                let moved = card(sheet, &from)?.clone();
                let (list, place) = slot(sheet, &to)?;
                list.insert(place, moved);
                let depth = to.len() - 1;
                if from.starts_with(&to[..depth]) && from.get(depth).is_some_and(|place| *place >= to[depth])
                {
                    from[depth] += 1;
                }
                remove(sheet, &from)?;
            }
            Self::Move(..) => {}
        }
        Some(())
    }
}

/// Whether every member must pass the card at `path` on its own.
pub fn is_required(sheet: &Sheet, path: &[usize]) -> bool {
    matches!((&sheet.rules, path), (Logic::Group(Join::All, _), [0, _]))
}

/// The users that a card chooses from: the crowd without it, and without whatever it is a part of.
pub fn others(sheet: &Sheet, path: &[usize]) -> Rule {
    let mut sheet = sheet.clone();
    let depth = if is_required(&sheet, &path[..path.len().min(2)]) { 2 } else { 1 };
    if let Some(rule) = card(&mut sheet, &path[..depth]) {
        // Emptied too, so that the question stays the same while the card is edited.
        *rule = Rule::TRUE;
        Switches { off: true, negated: false }.apply(rule);
    }
    sheet.rule()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::CrowdId;

    #[test]
    fn moving_a_card_keeps_every_card_and_drops_an_emptied_group() {
        let [a, b, c] = [1, 2, 3].map(|id| Rule::saved(CrowdId(id)));
        let group = Logic::Group(Join::Any, vec![b.clone()]);
        let mut sheet =
            Sheet { rules: Logic::Group(Join::All, vec![a.clone(), group]), exclusions: vec![c.clone()] };
        Change::Move(vec![0, 1], vec![0, 1, 0]).apply(&mut sheet);
        Change::Move(vec![0, 1, 0], vec![0, 0]).apply(&mut sheet);
        assert_eq!(sheet.rules, Logic::Group(Join::All, vec![b.clone(), a.clone()]));
        Change::Move(vec![0, 0], vec![2]).apply(&mut sheet);
        assert_eq!(sheet, Sheet { rules: Logic::Group(Join::All, vec![a]), exclusions: vec![c, b] });
    }
}
