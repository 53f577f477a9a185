//! The tags that a column's cells are lists of.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Scope;
use crate::bits::Slot;
use crate::model::{Result, fold_case, split_tags};
use crate::plan::Cells;
use crate::table::Spellings;

pub struct Tags {
    /// For each spelling of a whole cell, the slots of its tags. They count from 1.
    pub of_spelling: Vec<Vec<Slot>>,
    /// Each in its commonest letter case.
    pub names: Spellings,
}

impl Tags {
    /// `cells` are those of the column that has the spellings, if one has.
    pub fn new(scope: &Scope, spellings: &Spellings, cells: Option<&Cells>) -> Result<Self> {
        let uses = cells.map(|cells| scope.cells(cells)).transpose()?.map(|cells| cells.uses(spellings.len));
        let (texts, uses) =
            (scope.snapshot.texts(spellings)?, uses.unwrap_or_else(|| vec![0; spellings.len as usize]));
        let (mut slots, mut of_spelling) = (HashMap::default(), Vec::new());
        // For each slot, the ways that it is written, each with its number of cells.
        let mut cases: Vec<Vec<(&str, u64)>> = Vec::new();
        for (text, uses) in texts.iter().zip(uses) {
            let slot_of = |tag| {
                let slot = *slots.entry(fold_case(tag)).or_insert(cases.len());
                cases.resize(cases.len().max(slot + 1), Vec::new());
                match cases[slot].iter_mut().find(|(case, _)| *case == tag) {
                    Some((_, count)) => *count += uses,
                    None => cases[slot].push((tag, uses)),
                }
                Slot(slot as u32 + 1)
            };
            of_spelling.push(Vec::from_iter(BTreeSet::from_iter(split_tags(text).map(slot_of))));
        }
        let commonest = cases.iter().filter_map(|cases| cases.iter().rev().max_by_key(|(_, count)| *count));
        Ok(Self {
            of_spelling,
            names: Spellings::made(&Vec::from_iter(commonest.map(|(name, _)| *name)), false)?,
        })
    }
}
