//! Loads columns. Stored, computed and looked-up ones all come out alike.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Cells, Key, Snapshot, Weigh, derived, segment};
use crate::model::{
    Column, ColumnId, Day, Decimal, Dictionary, Origin, Result, Segment, Table, Value, ValueType, limits,
};

/// Stands for a bucket where rows have no uid. Every row of a lookup table is there.
pub const NO_UID: usize = usize::MAX;

/// A table's cells, bucket by bucket. Within one, rows go by date, time and source row.
#[derive(Clone)]
pub struct ByBucket {
    /// The rows without a uid, then each bucket, and last an empty one for all that follow.
    slots: Vec<Arc<Cells>>,
}

impl ByBucket {
    pub fn bucket(&self, bucket: usize) -> &Cells {
        &self.slots[bucket.wrapping_add(1).min(self.slots.len() - 1)]
    }

    /// The lowest and highest value.
    pub fn span(&self) -> Option<(i64, i64)> {
        self.slots
            .par_iter()
            .filter_map(|cells| cells.span())
            .reduce_with(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    pub fn all(&self) -> impl Iterator<Item = &Cells> {
        self.slots.iter().map(Arc::as_ref)
    }

    /// Makes new cells for each bucket, [`NO_UID`] included.
    pub fn map(&self, convert: impl Fn(usize, &Cells) -> Result<Cells> + Sync) -> Result<Self> {
        let slots = self.slots.par_iter().enumerate();
        let converted = slots.map(|(slot, cells)| convert(slot.wrapping_sub(1), cells).map(Arc::new));
        Ok(Self { slots: converted.collect::<Result<_>>()? })
    }

    fn load(table: &Table, read: impl Fn(&Segment) -> Result<Cells> + Sync) -> Result<Self> {
        let segments: Vec<&Segment> = table.runs.iter().flat_map(|run| &run.segments).collect();
        let cells: Vec<_> =
            segments.par_iter().map(|segment| read(segment).map(Arc::new)).collect::<Result<_>>()?;
        let mut pieces: Vec<Vec<(Arc<Cells>, Range<usize>)>> = Vec::new();
        for (segment, cells) in segments.iter().zip(cells) {
            for (slot, rows) in segment::slots(segment) {
                pieces.resize_with(pieces.len().max(slot + 1), Vec::new);
                pieces[slot].push((cells.clone(), rows));
            }
        }
        pieces.push(Vec::new());
        let join = |pieces: Vec<(Arc<Cells>, Range<usize>)>| match pieces.as_slice() {
            [(whole, rows)] if rows.len() == whole.len() => whole.clone(),
            _ => Arc::new(Cells::concat(&Vec::from_iter(
                pieces.iter().map(|(cells, rows)| (&**cells, rows.clone())),
            ))),
        };
        Ok(Self { slots: pieces.into_par_iter().map(join).collect() })
    }
}

impl Weigh for ByBucket {
    fn bytes(&self) -> usize {
        self.all().map(|cells| cells.as_bytes().len() + size_of::<Cells>()).sum()
    }
}

#[derive(Clone)]
pub struct ColumnData {
    pub value_type: ValueType,
    pub cells: Arc<ByBucket>,
    /// What a text cell is a place in.
    pub spellings: Dictionary,
}

impl Snapshot {
    /// Each row's user: see [`Cells::places`].
    pub fn row_users(&self, table: &Table) -> Result<Arc<ByBucket>> {
        let load = || ByBucket::load(table, |segment| segment::read_places(&*self.blobs, segment));
        self.cache().get_or_make(Key::of(("users", self.rows_revision(table))), load)
    }

    /// Changes with anything that could change the column's cells.
    pub fn column_revision(&self, id: ColumnId) -> Result<Key> {
        self.manifest.column(id).map(|(table, column)| self.column_key(table, column))
    }

    /// A column as questions see it: where case is ignored, each value has just one spelling.
    pub fn column(&self, id: ColumnId) -> Result<ColumnData> {
        let (table, column) = self.manifest.column(id)?;
        let spellings = self.spellings(id)?.clone();
        let cells = if column.value_type == ValueType::TEXT {
            let merge =
                || derived::merge_spellings(self.load_cells(table, column, 0)?, &self.texts(&spellings)?);
            self.cache().get_or_make(Key::of(("merged", self.column_key(table, column))), merge)?
        } else {
            self.written_column(id, 0)?.cells
        };
        Ok(ColumnData { value_type: column.value_type, cells, spellings })
    }

    /// A column with every text as it was written. `depth` counts the columns that led here.
    pub fn written_column(&self, id: ColumnId, depth: usize) -> Result<ColumnData> {
        let (table, column) = self.manifest.column(id)?;
        let cells = self
            .cache()
            .get_or_make(self.column_key(table, column), || self.load_cells(table, column, depth))?;
        Ok(ColumnData { value_type: column.value_type, cells, spellings: self.spellings(id)?.clone() })
    }

    /// What cells, or figures in their units, stand for. `spellings` matters only for text.
    pub fn values(
        &self,
        value_type: ValueType,
        spellings: &Dictionary,
        cells: &[Option<i128>],
    ) -> Result<Vec<Option<Value>>> {
        let places = cells.iter().flatten().filter(|_| value_type.is_text()).map(|place| *place as u32);
        let mut texts = self.texts_at(spellings, &Vec::from_iter(places))?.into_iter();
        let mut value = |cell: i128| match value_type {
            ValueType::Number { scale } => Value::Number(Decimal::new(cell, scale)),
            ValueType::Date => Value::Day(Day(cell as i32)),
            ValueType::Text { .. } | ValueType::Tags => Value::Text(texts.next().unwrap_or_default()),
        };
        Ok(cells.iter().map(|cell| cell.map(&mut value)).collect())
    }

    fn column_key(&self, table: &Table, column: &Column) -> Key {
        let revision =
            if column.origin == Origin::Stored { self.rows_revision(table) } else { self.revision(table) };
        Key::of((revision, column.id, column.value_type, &column.spellings))
    }

    /// What a text column's cells are places in.
    pub fn spellings(&self, id: ColumnId) -> Result<&Dictionary> {
        let mut column = self.manifest.column(id)?.1;
        for depth in 0.. {
            limits::check("a chain of lookups", depth, limits::MAX_DEPTH)?;
            let Origin::LookedUp { column: source, .. } = column.origin else { break };
            column = self.manifest.column(source)?.1;
        }
        Ok(&column.spellings)
    }

    fn load_cells(&self, table: &Table, column: &Column, depth: usize) -> Result<ByBucket> {
        limits::check("a chain of computed or looked-up columns", depth, limits::MAX_DEPTH)?;
        match &column.origin {
            Origin::Stored => {
                ByBucket::load(table, |segment| segment::read_column(&*self.blobs, segment, column))
            }
            Origin::Computed(formula) => derived::compute(self, table, column, formula, depth + 1),
            Origin::LookedUp { key, column } => derived::look_up(self, *key, *column, depth + 1),
        }
    }
}
