//! Axes: the ways in which values fall into numbered groups. Slot 0 holds the blanks.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::selection::Selection;
use super::tags::Tags;
use super::text_order::alphabetical;
use super::{Group, Scope};
use crate::bits::{BUCKET_SIZE, Slot, kernel};
use crate::model::{Day, Period, Result, Test, Value, ValueType, fold_case};
use crate::plan;
use crate::table::{Cells, Code, Spellings, Weigh, with_codes};

/// A span of numbers up to this gets a slot for each, whether it occurs or not.
const DENSE_SPAN: i128 = 1 << 12;
/// Edges that span up to this get a table in place of a search.
const TABLE_SPAN: i128 = 1 << 16;

pub struct Axis {
    value_type: ValueType,
    spellings: Spellings,
    kind: Kind,
}

enum Kind {
    /// Each of `len` consecutive values; for text, each spelling.
    Consecutive {
        first: i128,
        len: usize,
    },
    Values(Ladder),
    Bins(Ladder),
    /// The edges are their last days.
    Periods(Ladder, Period),
    Tags(Tags),
}

/// Sorted. A value's rung is the number of edges below it.
struct Ladder {
    edges: Vec<i128>,
    /// The rung of each value from the first edge to one past the last, where they are few.
    table: Vec<u32>,
}

impl Ladder {
    fn new(edges: Vec<i128>) -> Self {
        let span = edges.first().zip(edges.last()).filter(|(first, last)| *last - *first < TABLE_SPAN);
        let values = span.into_iter().flat_map(|(first, last)| *first..=*last + 1);
        Self {
            table: values.map(|value| edges.partition_point(|edge| *edge < value) as u32).collect(),
            edges,
        }
    }

    #[inline]
    fn rung(&self, value: i128) -> usize {
        match self.table.len().checked_sub(1) {
            Some(last) => self.table[(value - self.edges[0]).clamp(0, last as i128) as usize] as usize,
            None => self.edges.partition_point(|edge| *edge < value),
        }
    }
}

impl Axis {
    fn new(value_type: ValueType, kind: Kind) -> Self {
        Self { value_type, spellings: Spellings::default(), kind }
    }

    /// `cells` are those of the column that has the spellings, if one has.
    pub fn of_text(
        scope: &Scope,
        value_type: ValueType,
        spellings: &Spellings,
        cells: Option<&plan::Cells>,
    ) -> Result<Self> {
        let kind = match value_type {
            ValueType::Tags => Kind::Tags(Tags::new(scope, spellings, cells)?),
            _ => Kind::Consecutive { first: 0, len: spellings.len as usize },
        };
        Ok(Self { value_type, spellings: spellings.clone(), kind })
    }

    /// A slot for each number or date. `all` lists them, and is called only for a wide span.
    pub fn of_values(
        value_type: ValueType,
        span: Option<(i128, i128)>,
        all: impl FnOnce() -> Result<Vec<HashSet<i128>>>,
    ) -> Result<Self> {
        let (first, last) = span.unwrap_or_default();
        if last - first < DENSE_SPAN {
            return Ok(Self::new(value_type, Kind::Consecutive { first, len: (last - first + 1) as usize }));
        }
        let mut values = Vec::from_iter(all()?.into_iter().flatten());
        values.par_sort_unstable();
        values.dedup();
        Ok(Self::new(value_type, Kind::Values(Ladder::new(values))))
    }

    pub fn of_bins(value_type: ValueType, edges: Vec<i128>) -> Self {
        Self::new(value_type, Kind::Bins(Ladder::new(edges)))
    }

    pub fn of_periods(period: Period, first: Day, last: Day) -> Self {
        let ends =
            (period.number(first)..=period.number(last)).map(|number| period.days(number).end().0.into());
        Self::new(ValueType::Date, Kind::Periods(Ladder::new(ends.collect()), period))
    }

    /// Each tag, at its slot less one.
    pub fn tag_names(&self) -> Spellings {
        if let Kind::Tags(tags) = &self.kind { tags.names.clone() } else { Spellings::default() }
    }

    /// How many slots there are.
    pub fn len(&self) -> usize {
        1 + match &self.kind {
            Kind::Consecutive { len, .. } => *len,
            Kind::Values(edges) | Kind::Periods(edges, _) => edges.edges.len(),
            Kind::Bins(edges) => edges.edges.len() + 1,
            Kind::Tags(Tags { names, .. }) => names.len as usize,
        }
    }

    /// How many codes there are. A code is a slot, except that tags have one for each whole cell.
    pub fn codes(&self) -> usize {
        if let Kind::Tags(Tags { of_spelling, .. }) = &self.kind { of_spelling.len() + 1 } else { self.len() }
    }

    #[inline]
    pub fn code(&self, value: Option<i128>) -> usize {
        let Some(value) = value else { return 0 };
        1 + match &self.kind {
            Kind::Consecutive { first, .. } => (value - first) as usize,
            Kind::Values(edges) | Kind::Bins(edges) | Kind::Periods(edges, _) => edges.rung(value),
            Kind::Tags(_) => value as usize,
        }
    }

    /// The slots that a code counts in.
    pub fn slots(&self, code: usize) -> impl Iterator<Item = Slot> {
        let (own, tags) = match &self.kind {
            Kind::Tags(Tags { of_spelling, .. }) if code > 0 => (None, of_spelling[code - 1].as_slice()),
            _ => (Some(Slot(code as u32)), &[][..]),
        };
        own.into_iter().chain(tags.iter().copied())
    }

    /// Each selected row's slot. A row with several tags is repeated in the selection; the places
    /// that the rows had in it before are then returned too.
    pub fn row_slots(&self, selection: &mut Selection, cells: &Cells) -> (Vec<Slot>, Option<Vec<u32>>) {
        let taken = selection.take(cells);
        let base = taken.cells.base();
        let codes: Vec<u32> = with_codes!(taken.cells.codes(), |codes| {
            let codes = codes[taken.rows.clone()].iter();
            let code = |cell: u64| self.code((cell != 0).then(|| i128::from(base) + i128::from(cell))) as u32;
            match &self.kind {
                Kind::Consecutive { first, .. } => {
                    shifted(codes.as_slice(), (i128::from(base) + 1 - first) as u32)
                }
                _ if taken.cells.top() < taken.rows.len() as u64 => {
                    let table = Vec::from_iter((0..=taken.cells.top()).map(code));
                    codes.map(|cell| table[cell.index()]).collect()
                }
                _ => codes.map(|cell| code(cell.index() as u64)).collect(),
            }
        });
        if !matches!(self.kind, Kind::Tags(_)) {
            return (bytemuck::cast_vec(codes), None);
        }
        let repeat =
            |(index, code): (usize, &u32)| self.slots(*code as usize).map(move |slot| (index as u32, slot));
        let (indexes, slots): (Vec<u32>, Vec<Slot>) = codes.iter().enumerate().flat_map(repeat).unzip();
        selection.pick(indexes.clone());
        (slots, Some(indexes))
    }

    fn names(&self) -> &Spellings {
        if let Kind::Tags(tags) = &self.kind { &tags.names } else { &self.spellings }
    }

    /// Numbers below [`Self::len`] that sort as [`Group::sort_key`] does, with no group made.
    pub fn ranks(&self, scope: &Scope, slots: &[Slot]) -> Result<Vec<u32>> {
        let ranked = |rank: &dyn Fn(usize) -> u32| {
            slots.iter().map(|slot| slot.held().map_or(self.len() as u32 - 1, rank)).collect()
        };
        if !self.value_type.is_text() || self.names().are_labels() {
            return Ok(ranked(&|held| held as u32));
        }
        if slots.len() * 4 >= self.len() {
            let order = scope.text_order(ValueType::TEXT, self.names())?;
            return Ok(ranked(&|held| order.ranks[held]));
        }
        let held = HashSet::from_iter(slots.iter().filter_map(|slot| Some(slot.held()? as u32)));
        let sorted =
            alphabetical(&scope.snapshot.texts(self.names())?, ValueType::TEXT, Vec::from_iter(held));
        let ranks = HashMap::from_iter(sorted.into_iter().zip(0..));
        Ok(ranked(&|held| ranks[&(held as u32)]))
    }

    pub fn groups(&self, scope: &Scope, slots: &[Slot]) -> Result<Vec<Group>> {
        let spellings = self.names();
        let values = |units: &dyn Fn(usize) -> Option<i128>| {
            let units = slots.iter().map(|slot| slot.held().and_then(units));
            scope.snapshot.values(self.value_type, spellings, &Vec::from_iter(units))
        };
        let plain = |value: Option<Value>| Group::new(value.clone(), Test::is(value));
        Ok(match &self.kind {
            Kind::Consecutive { .. } if spellings.are_labels() => {
                let labels = values(&|place| Some(place as i128))?.into_iter().map(plain);
                labels
                    .zip(slots)
                    .map(|(label, slot)| label.listed_at(slot.held().unwrap_or(usize::MAX)))
                    .collect()
            }
            Kind::Consecutive { first, .. } => {
                values(&|place| Some(first + place as i128))?.into_iter().map(plain).collect()
            }
            Kind::Values(edges) => {
                values(&|place| Some(edges.edges[place]))?.into_iter().map(plain).collect()
            }
            Kind::Tags(_) => values(&|place| Some(place as i128))?.into_iter().map(plain).collect(),
            Kind::Periods(edges, period) => {
                let whole = |last: Day| {
                    let first = Value::Day(period.first_day(period.number(last)));
                    Group::new(Some(first.clone()), Test::Between(first, Value::Day(last)))
                };
                slots
                    .iter()
                    .map(|slot| slot.held().map_or(plain(None), |at| whole(Day(edges.edges[at] as i32))))
                    .collect()
            }
            Kind::Bins(edges) => {
                let above = values(&|place| place.checked_sub(1).map(|before| edges.edges[before]))?;
                let up_to = values(&|place| edges.edges.get(place).copied())?;
                let bin = |((slot, above), up_to): ((&Slot, _), Option<Value>)| match *slot {
                    Slot::BLANK => plain(None),
                    _ => Group::new(up_to.clone(), Test::InBin { above, up_to }),
                };
                slots.iter().zip(above).zip(up_to).map(bin).collect()
            }
        })
    }

    /// For each slot, whether its value holds `search`, in any letter case.
    pub fn search(&self, scope: &Scope, search: &str) -> Result<Vec<bool>> {
        let search = fold_case(search.trim());
        let holds = |text: &str| fold_case(text).contains(&*search);
        if self.value_type.is_text() && self.value_type != ValueType::Tags {
            let (forms, mut found) =
                (scope.forms(ValueType::TEXT, &self.spellings)?, vec![false; self.len()]);
            let chunks = found[1..].par_chunks_mut(BUCKET_SIZE).zip(&forms.chunks);
            chunks.for_each(|(found, forms)| forms.for_each_holding(&search, |place| found[place] = true));
            return Ok(found);
        }
        let groups = self.groups(scope, &Vec::from_iter(Slot::all(self.len())))?;
        Ok(groups
            .iter()
            .map(|group| group.value.as_ref().is_some_and(|value| holds(&value.to_string())))
            .collect())
    }
}

kernel! {
    fn shifted<C: Code>(codes: &[C], shift: u32) -> Vec<u32> {
        let mut slots = vec![0; codes.len()];
        for (slot, code) in slots.iter_mut().zip(codes) {
            *slot = if code.index() == 0 { 0 } else { (code.index() as u32).wrapping_add(shift) };
        }
        slots
    }
}

impl Weigh for Axis {
    fn bytes(&self) -> usize {
        if let Kind::Consecutive { .. } = self.kind { 0 } else { 64 * self.codes() }
    }
}

impl Scope {
    /// A slot for each value of a column.
    pub(crate) fn cells_axis(&self, cells: &plan::Cells) -> Result<Arc<Axis>> {
        self.cached(cells, || {
            let data = self.column_data(cells)?;
            if data.value_type.is_text() {
                return Axis::of_text(self, data.value_type, &data.spellings, Some(cells));
            }
            let distinct =
                |cells: &Cells| (0..cells.len()).filter_map(|row| cells.value(row)).map(i128::from).collect();
            let span = data.cells.span().map(|(low, high)| (low.into(), high.into()));
            Axis::of_values(data.value_type, span, || {
                Ok(data.cells.all().par_bridge().map(distinct).collect())
            })
        })
    }
}
