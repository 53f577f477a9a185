//! Loads stored columns, bucket by bucket.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::{BLANK, Cells, Snapshot, Spelled, Spellings, Weigh, codec, segment};
use crate::bits::Bucket;
use crate::model::{
    Column, ColumnId, Day, Decimal, Dictionary, Formula, Origin, Result, Segment, Table, Value, ValueType,
    limits,
};

/// A table's cells, bucket by bucket. Within one, rows go by date, time and source row.
#[derive(Clone)]
pub struct ByBucket {
    /// The rows without a uid, then each bucket, and last an empty one for all that follow.
    positions: Vec<Arc<Cells>>,
}

impl ByBucket {
    pub fn bucket(&self, bucket: Bucket) -> &Cells {
        &self.positions[bucket.position().min(self.positions.len() - 1)]
    }

    /// The lowest and highest value.
    pub fn span(&self) -> Option<(i64, i64)> {
        self.positions
            .par_iter()
            .filter_map(|cells| cells.span())
            .reduce_with(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    pub fn all(&self) -> impl Iterator<Item = &Cells> {
        self.positions.iter().map(Arc::as_ref)
    }

    /// How many cells hold each of a text column's spellings.
    pub fn uses(&self, spellings: u32) -> Vec<u64> {
        let mut uses = vec![0; spellings as usize];
        let places = self.all().flat_map(Cells::to_values).filter(|place| *place != BLANK);
        places.for_each(|place| uses[place as usize] += 1);
        uses
    }

    /// Makes new cells for each bucket, [`Bucket::NO_UID`] included.
    pub fn map(&self, convert: impl Fn(Bucket, &Cells) -> Result<Cells> + Sync) -> Result<Self> {
        let buckets = self.positions.par_iter().enumerate();
        let converted =
            buckets.map(|(position, cells)| convert(Bucket::at_position(position), cells).map(Arc::new));
        Ok(Self { positions: converted.collect::<Result<_>>()? })
    }

    fn load(table: &Table, read: impl Fn(&Segment) -> Result<Cells> + Sync) -> Result<Self> {
        let segments: Vec<&Segment> = table.runs.iter().flat_map(|run| &run.segments).collect();
        let cells: Vec<_> =
            segments.par_iter().map(|segment| read(segment).map(Arc::new)).collect::<Result<_>>()?;
        let mut pieces: Vec<Vec<(Arc<Cells>, Range<usize>)>> = Vec::new();
        for (segment, cells) in segments.iter().zip(cells) {
            for (bucket, rows) in segment::buckets(segment) {
                pieces.resize_with(pieces.len().max(bucket.position() + 1), Vec::new);
                pieces[bucket.position()].push((cells.clone(), rows));
            }
        }
        pieces.push(Vec::new());
        let join = |pieces: Vec<(Arc<Cells>, Range<usize>)>| match pieces.as_slice() {
            [(whole, rows)] if rows.len() == whole.len() => whole.clone(),
            _ => Arc::new(Cells::concat(&Vec::from_iter(
                pieces.iter().map(|(cells, rows)| (&**cells, rows.clone())),
            ))),
        };
        Ok(Self { positions: pieces.into_par_iter().map(join).collect() })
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
    pub spellings: Spellings,
}

impl Snapshot {
    /// Each row's user: see [`Cells::places`].
    pub fn row_users(&self, table: &Table) -> Result<Arc<ByBucket>> {
        let load = || ByBucket::load(table, |segment| segment::read_places(&*self.blobs, segment));
        self.cache().get_or_make(self.rows_revision(table), load)
    }

    /// A stored column, which is not kept.
    pub(crate) fn read_column(&self, id: ColumnId) -> Result<ByBucket> {
        let (table, column) = self.manifest.column(id)?;
        ByBucket::load(table, |segment| segment::read_column(&*self.blobs, segment, column))
    }

    /// Each row's milliseconds since midnight, which are not kept.
    pub(crate) fn read_times(&self, table: &Table) -> Result<ByBucket> {
        ByBucket::load(table, |segment| match segment.times {
            Some(times) => codec::decode_cells(&self.blobs.read(times)?, segment.rows()),
            None => Ok(Cells::blank(segment.rows())),
        })
    }

    /// What cells, or figures in their units, stand for. `spellings` matters only for text.
    pub fn values(
        &self,
        value_type: ValueType,
        spellings: &impl Spelled,
        cells: &[Option<i128>],
    ) -> Result<Vec<Option<Value>>> {
        let places = cells.iter().flatten().filter(|_| value_type.is_text()).map(|place| *place as u32);
        let mut texts = spellings.at(self, &Vec::from_iter(places))?.into_iter();
        let mut value = |cell: i128| match value_type {
            ValueType::Number { scale } => Value::Number(Decimal::new(cell, scale)),
            ValueType::Date => Value::Day(Day(cell as i32)),
            ValueType::Text { .. } | ValueType::Tags => Value::Text(texts.next().unwrap_or_default()),
        };
        Ok(cells.iter().map(|cell| cell.map(&mut value)).collect())
    }

    /// What a stored or looked-up text column's cells are places in.
    pub fn spellings(&self, id: ColumnId) -> Result<&Dictionary> {
        self.origin_of(id).map(|(_, column)| &column.spellings)
    }

    /// At most how many values a text column has, known without loading anything.
    pub fn values_in(&self, id: ColumnId) -> u32 {
        let Ok((table, column)) = self.origin_of(id) else { return 0 };
        let Origin::Computed(formula) = &column.origin else { return column.spellings.len };
        let of_result = |result: &Formula| match result.as_column() {
            Some(column) => self.spellings(column).map_or(0, |spellings| spellings.len).max(1),
            None => table.formula_type(result).is_ok_and(ValueType::is_text).into(),
        };
        formula.results().into_iter().map(of_result).fold(0, u32::saturating_add)
    }

    /// The column itself, or the one that it is looked up from.
    fn origin_of(&self, id: ColumnId) -> Result<(&Table, &Column)> {
        let mut found = self.manifest.column(id)?;
        for depth in 0.. {
            limits::check("a chain of lookups", depth, limits::MAX_DEPTH)?;
            let Origin::LookedUp { column: source, .. } = found.1.origin else { break };
            found = self.manifest.column(source)?;
        }
        Ok(found)
    }
}
