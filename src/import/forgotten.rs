//! Keeps users who asked to be forgotten from coming back with an old file.

use rayon::prelude::*;

use super::incoming::{Incoming, cell_of};
use crate::model::{Table, normalize_key};
use crate::table::{BLANK, Draft};

/// Drops the rows of forgotten users, and returns how many.
pub fn drop_rows(draft: &Draft, incoming: &mut Incoming) -> u64 {
    let (forgotten, uids) = (&draft.library.campaigns.forgotten, &incoming.uids);
    let is_forgotten: Vec<bool> =
        (0..uids.len()).into_par_iter().map(|number| forgotten.contains(uids.get(number))).collect();
    if !is_forgotten.contains(&true) {
        return 0;
    }
    incoming.retain(|batch, row| is_forgotten.get(batch.rows.users[row].0 as usize) != Some(&true))
}

/// Blanks the cells of other users' rows that name a forgotten one, as a column of referrers may.
pub fn blank_cells(draft: &Draft, incoming: &mut Incoming) {
    let impersonal = Vec::from_iter(draft.manifest.tables.iter().flat_map(Table::impersonal_columns));
    for (id, texts) in &incoming.texts {
        let is_impersonal = impersonal.contains(id);
        let names_one =
            |number| draft.library.campaigns.forgotten.is_named_by(texts.get(number), is_impersonal);
        let named: Vec<bool> = (0..texts.len()).into_par_iter().map(names_one).collect();
        if named.contains(&true) {
            for cells in incoming.batches.iter_mut().filter_map(|batch| batch.column_mut(*id)) {
                *cells = cells.map(|number| if named[number as usize] { BLANK } else { number });
            }
            incoming.has_unused = true;
        }
    }
}

/// Drops the rows of forgotten users from a lookup table that gives other tables their uids.
pub fn drop_from_lookup(draft: &Draft, incoming: &mut Incoming) -> u64 {
    let mut dropped = 0;
    for role in draft.manifest.tables.iter().filter_map(|table| table.recipe.uid_from) {
        let texts = incoming.texts_of(role.column);
        let is_forgotten = |cell: i64| {
            let uid = texts.map_or_else(|| cell.to_string(), |texts| texts.get(cell as usize).to_owned());
            draft.library.campaigns.forgotten.contains(&normalize_key(&uid))
        };
        let cells = incoming
            .batches
            .iter()
            .filter_map(|batch| batch.rows.column(role.column))
            .flat_map(|cells| cells.to_values());
        let forgotten: foldhash::HashSet<i64> =
            cells.filter(|cell| *cell != BLANK && is_forgotten(*cell)).collect();
        dropped +=
            incoming.retain(|batch, row| !forgotten.contains(&cell_of(batch.rows.column(role.column), row)));
    }
    dropped
}
