//! Takes the texts that no row holds any more out of a table's dictionaries.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::{BLANK, Cells, Code, Draft, codec, segment, with_codes};
use crate::model::{Column, Dictionary, Origin, Result, Segment, TableId};

/// For each spelling of a text column, whether any of these cells has it.
pub fn held_spellings<'a>(column: &Column, cells: impl ParallelIterator<Item = &'a Cells>) -> Vec<bool> {
    let is_held = Vec::from_iter((0..column.spellings.len).map(|_| AtomicBool::new(false)));
    cells.for_each(|cells| {
        let places = cells.to_values().into_iter().filter(|cell| *cell != BLANK);
        // Reading first keeps the threads from fighting over the few spellings that most rows have.
        let new = places.map(|place| &is_held[place as usize]).filter(|is_held| !is_held.load(Relaxed));
        new.for_each(|is_held| is_held.store(true, Relaxed));
    });
    is_held.into_iter().map(AtomicBool::into_inner).collect()
}

impl Draft {
    pub fn drop_unused_texts(&mut self, id: TableId) -> Result<()> {
        let columns = self.manifest.table(id)?.columns.clone();
        for (index, column) in columns.iter().enumerate() {
            if column.origin != Origin::Stored || !column.value_type.is_text() {
                continue;
            }
            let Some(held) = self.held_places(id, column)? else { continue };
            let texts = self.snapshot().texts(&column.spellings)?;
            let spellings = self.add_texts(&Dictionary::default(), held.len(), |at| texts.get(held[at]))?;
            let mut moved = vec![BLANK; texts.len()];
            held.iter().zip(0..).for_each(|(old, new)| moved[*old] = new);
            let (table, blobs) = (self.manifest.table_mut(id)?, &*self.blobs);
            let renumber = |segment: &mut Segment| {
                let cells = segment::read_column(blobs, segment, column)?.map(|place| moved[place as usize]);
                let block = segment.blocks.iter_mut().find(|block| block.column == column.id);
                if let Some((block, (min, max))) = block.zip(cells.span()) {
                    (block.blob, block.min, block.max) = (blobs.add(codec::encode_cells(&cells)), min, max);
                }
                Result::<()>::Ok(())
            };
            table.runs.par_iter_mut().flat_map(|run| &mut run.segments).try_for_each(renumber)?;
            table.columns[index].spellings = spellings;
        }
        Ok(())
    }

    /// `None` where all are held. A column of few values shows them all in its first segment, and is read no further.
    fn held_places(&self, table: TableId, column: &Column) -> Result<Option<Vec<usize>>> {
        let mut is_held = vec![false; column.spellings.len as usize];
        let mut missing = is_held.len();
        for segment in self.manifest.table(table)?.runs.iter().flat_map(|run| &run.segments) {
            if missing == 0 {
                break;
            }
            let cells = segment::read_column(&*self.blobs, segment, column)?;
            with_codes!(cells.codes(), |codes| {
                for place in codes.iter().map(|code| code.cell(cells.base())).filter(|place| *place != BLANK)
                {
                    missing -= usize::from(!std::mem::replace(&mut is_held[place as usize], true));
                }
            });
        }
        Ok((missing > 0).then(|| (0..is_held.len()).filter(|place| is_held[*place]).collect()))
    }
}
