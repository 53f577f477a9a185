//! Each user's favourite value of a column: the one that they spent most on, or have most rows of.

use std::cmp::Reverse;
use std::sync::Arc;

use super::Scope;
use super::axis::Axis;
use super::selection::Selection;
use super::text_order::TextOrder;
use crate::bits::{BUCKET_SIZE, Bucket, Grouped, Lanes, Place};
use crate::model::{Result, ValueType};
use crate::plan;
use crate::table::ByBucket;

pub struct Favourite {
    cells: Arc<ByBucket>,
    amounts: Option<Arc<ByBucket>>,
    /// For tags, each of which gets its row's whole amount.
    tags: Option<Arc<Axis>>,
    /// For text.
    order: Option<Arc<TextOrder>>,
}

impl Favourite {
    pub fn new(scope: &Scope, cells: &plan::Cells, amount: Option<&plan::Cells>) -> Result<Self> {
        let tags = (cells.value_type == ValueType::Tags).then(|| scope.cells_axis(cells)).transpose()?;
        let spellings = tags.as_ref().map_or_else(|| scope.spellings(cells), |tags| Ok(tags.tag_names()))?;
        let order =
            cells.value_type.is_text().then(|| scope.text_order(cells.value_type, &spellings)).transpose()?;
        let amounts = amount.map(|amount| scope.cells(amount)).transpose()?;
        Ok(Self { cells: scope.cells(cells)?, amounts, tags, order })
    }

    pub fn bucket(&self, bucket: Bucket, mut selection: Selection) -> Lanes {
        let cells = self.cells.bucket(bucket);
        let values: Vec<Option<i64>> = match &self.tags {
            Some(axis) => {
                let (slots, _) = axis.row_slots(&mut selection, cells);
                slots.into_iter().map(|slot| slot.held().map(|tag| tag as i64)).collect()
            }
            None => selection.rows().map(|row| cells.value(row)).collect(),
        };
        let amounts = self.amounts.as_ref().map(|amounts| amounts.bucket(bucket));
        let weights =
            selection.rows().map(|row| amounts.map_or(1, |amounts| amounts.value(row).unwrap_or(0)));
        let mut by_user =
            Grouped::of(values.into_iter().zip(weights), &selection.users(), BUCKET_SIZE, Place::index);
        let favourites = Vec::from_iter(Place::all().map(|user| {
            let rows = by_user.span(user);
            self.among(&mut by_user.items[rows])
        }));
        Lanes::from_fn(|place| favourites[place].map(i128::from))
    }

    fn among(&self, rows: &mut [(Option<i64>, i64)]) -> Option<i64> {
        rows.sort_unstable();
        let rank = |value: i64| self.order.as_ref().map_or(value, |order| order.ranks[value as usize].into());
        let totals = rows.chunk_by(|a, b| a.0 == b.0).filter_map(|rows| {
            Some((rows[0].0?, rows.iter().map(|(_, weight)| i128::from(*weight)).sum::<i128>()))
        });
        totals.max_by_key(|(value, total)| (*total, Reverse(rank(*value)))).map(|(value, _)| value)
    }
}
