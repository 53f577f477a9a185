//! Tells the files that a table has taken in already, by their contents.

use foldhash::{HashMap, HashSet};

use crate::import::load::incoming::Incoming;
use crate::import::read::File;
use crate::import::source::Source;
use crate::import::terms::{Choices, Summary};
use crate::model::recipe::{Mode, Recipe};
use crate::model::{BlobId, Table, TableKind};

#[derive(Clone, Copy, PartialEq)]
pub enum Novelty {
    New,
    /// Taken in before, but its rows may have changed in the table since.
    Again,
    Skipped,
}

/// Drops the rows of the files that could change nothing, or would only add rows twice.
pub fn skip_files(
    table: &Table,
    files: &[File],
    incoming: &mut Incoming,
    choices: &Choices,
    summary: &mut Summary,
) -> Vec<Novelty> {
    let novelty = sort_out(table, files, &incoming.hashes, choices);
    let is_taken = |file: usize| novelty[file] != Novelty::Skipped;
    let skipped = files.iter().enumerate().filter(|(index, _)| !is_taken(*index));
    summary.skipped_files = skipped.map(|(_, file)| file.source.name.clone()).collect();
    summary.files = files.len() - summary.skipped_files.len();
    if !summary.skipped_files.is_empty() {
        incoming.retain(|batch, _| is_taken(batch.file));
        incoming.left_out.retain(|(file, ..)| is_taken(*file));
        incoming.misfits.retain(|misfits| misfits.file().is_some_and(is_taken));
    }
    novelty
}

fn sort_out(table: &Table, files: &[File], contents: &[BlobId], choices: &Choices) -> Vec<Novelty> {
    let recipe = &table.recipe;
    let mut in_turn = Vec::from_iter(0..files.len());
    in_turn.sort_by_key(|index| (files[*index].source.turn, files[*index].source.stamp.modified));
    let last_with: HashMap<BlobId, usize> =
        in_turn.into_iter().map(|index| (contents[index], index)).collect();
    let standing = HashSet::from_iter(recipe.files().map(|file| file.contents));
    let ever = HashSet::from_iter(recipe.known_files().map(|file| file.contents));
    // Another order or another answer can give other rows from the same files.
    let is_reordered = table.kind != TableKind::Activity
        && files.iter().any(|file| file.source.turn != files[0].source.turn);
    let skips_known = match choices.mode {
        None if is_reordered || choices.answers.absent.is_some() || !choices.newest_by.is_empty() => false,
        None => !may_be_overwritten(recipe, &HashSet::from_iter(contents.iter().copied())),
        Some(mode) => mode == Mode::Append,
    };
    let novelty = |(index, (file, contents)): (usize, (&File, &BlobId))| {
        let is_skipped = match choices.refresh && choices.mode != Some(Mode::Append) {
            true => ever.contains(contents) && !has_changed_back(recipe, &file.source, *contents),
            false => skips_known && standing.contains(contents),
        };
        match standing.contains(contents) {
            _ if is_skipped || last_with[contents] != index => Novelty::Skipped,
            true => Novelty::Again,
            false => Novelty::New,
        }
    };
    files.iter().zip(contents).enumerate().map(novelty).collect()
}

/// Whether rows have been overwritten, since any of these files came, by a file that is not among them.
fn may_be_overwritten(recipe: &Recipe, given: &HashSet<BlobId>) -> bool {
    let (mut rows, mut has_come) = (0, false);
    recipe.standing_imports().iter().any(|import| {
        let mut is_given = import.files.iter().map(|file| given.contains(&file.contents));
        has_come |= is_given.clone().any(|is_given| is_given);
        let rows_before = std::mem::replace(&mut rows, import.rows_after);
        has_come && !import.only_added(rows_before) && !is_given.all(|is_given| is_given)
    })
}

/// Whether a file has been saved anew in its place, and now reads as an earlier one did.
fn has_changed_back(recipe: &Recipe, source: &Source, contents: BlobId) -> bool {
    let in_its_place =
        recipe.known_files().filter(|file| file.path == source.path && file.name == source.name);
    let last = in_its_place.max_by_key(|file| file.stamp.modified);
    last.is_some_and(|last| last.contents != contents && last.stamp.modified < source.stamp.modified)
}
