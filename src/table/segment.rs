//! Turns rows into stored segments, and back.

use std::ops::Range;

use jiff::civil::Date;
use rayon::prelude::*;

use super::{Blobs, Cells, Code, NewBlobs, Rows, codec, with_codes};
use crate::bits::{Bucket, Grouped, Place};
use crate::model::{
    Block, Column, Day, Error, Origin, Progress, Result, Run, Segment, Table, UserId, ValueType,
};

/// A segment takes whole buckets until it has this many rows.
const SEGMENT_ROWS: usize = 200_000;

fn position_of(user: UserId) -> usize {
    Bucket::of(user).position()
}

/// Each bucket of a segment, with its rows.
pub fn buckets(segment: &Segment) -> impl Iterator<Item = (Bucket, Range<usize>)> {
    segment.buckets.iter().scan(0, |start, &(bucket, rows)| {
        let span = *start..*start + rows as usize;
        *start = span.end;
        Some((bucket.map_or(Bucket::NO_UID, |bucket| Bucket(bucket as usize)), span))
    })
}

pub fn read_places(blobs: &dyn Blobs, segment: &Segment) -> Result<Cells> {
    let places = codec::decode_cells(&blobs.read(segment.users)?, segment.rows())?;
    if (places.base(), places.top()) != (0, u16::MAX.into()) {
        return Err(Error::Damaged("some rows have lost their users".to_owned()));
    }
    Ok(places)
}

pub fn read_column(blobs: &dyn Blobs, segment: &Segment, column: &Column) -> Result<Cells> {
    let Some(block) = segment.block(column.id) else { return Ok(Cells::blank(segment.rows())) };
    let cells = codec::decode_cells(&blobs.read(block.blob)?, segment.rows())?;
    let allowed = match column.value_type {
        ValueType::Text { .. } | ValueType::Tags => 0..=i64::from(column.spellings.len) - 1,
        ValueType::Date => Day::from(Date::MIN).0.into()..=Day::from(Date::MAX).0.into(),
        ValueType::Number { .. } => i64::MIN..=i64::MAX,
    };
    if cells.bounds().is_some_and(|(low, high)| !allowed.contains(&low) || !allowed.contains(&high)) {
        return Err(Error::Damaged(format!("{} has cells that it cannot hold", column.name)));
    }
    let scale = column.value_type.scale();
    scale.checked_sub(block.scale).and_then(|more| cells.widened(more)).ok_or_else(|| {
        Error::invalid(format!("{} has numbers that do not fit with {scale} decimals", column.name))
    })
}

fn stored_columns(table: &Table) -> impl Iterator<Item = &Column> {
    table.columns.iter().filter(|column| column.origin == Origin::Stored)
}

pub fn read_rows(blobs: &dyn Blobs, table: &Table, segment: &Segment) -> Result<Rows> {
    let places = read_places(blobs, segment)?;
    let users = buckets(segment).flat_map(|(bucket, rows)| {
        let user =
            move |place: &Place| if bucket == Bucket::NO_UID { UserId::NONE } else { bucket.user(*place) };
        places.places()[rows].iter().map(user)
    });
    let times = segment.times.map(|blob| codec::decode_cells(&blobs.read(blob)?, segment.rows()));
    let present = stored_columns(table).filter(|column| segment.block(column.id).is_some());
    let columns = present.map(|column| Ok((column.id, read_column(blobs, segment, column)?)));
    Ok(Rows { users: users.collect(), times: times.transpose()?, columns: columns.collect::<Result<_>>()? })
}

/// One bucket's rows in one batch.
type Piece<'a> = (&'a Rows, Range<usize>);

pub fn write_run(table: &Table, batches: Vec<Rows>, blobs: &NewBlobs, progress: &Progress) -> Result<Run> {
    let batches: Vec<Rows> = batches.into_par_iter().map(in_bucket_order).collect();
    let mut pieces: Vec<Vec<Piece>> = Vec::new();
    for batch in &batches {
        let mut start = 0;
        while let Some(position) = batch.users.get(start).copied().map(position_of) {
            let end = start + batch.users[start..].partition_point(|user| position_of(*user) == position);
            pieces.resize_with(pieces.len().max(position + 1), Vec::new);
            pieces[position].push((batch, start..end));
            start = end;
        }
    }
    let mut groups: Vec<Vec<(usize, Vec<Piece>)>> = Vec::new();
    let mut room = 0_usize;
    for (position, pieces) in pieces.into_iter().enumerate().filter(|(_, pieces)| !pieces.is_empty()) {
        if room == 0 {
            groups.push(Vec::new());
            room = SEGMENT_ROWS;
        }
        room = room.saturating_sub(pieces.iter().map(|(_, rows)| rows.len()).sum());
        let last = groups.len() - 1;
        groups[last].push((position, pieces));
    }
    let write = |group: &Vec<_>| progress.check().map(|()| write_segment(table, group, blobs));
    Ok(Run { segments: groups.par_iter().with_max_len(1).map(write).collect::<Result<_>>()? })
}

fn in_bucket_order(batch: Rows) -> Rows {
    if batch.users.is_sorted_by_key(|user| position_of(*user)) {
        return batch;
    }
    let positions = batch.users.iter().map(|user| position_of(*user)).max().unwrap_or(0) + 1;
    batch.gather(&Grouped::new(&batch.users, positions, position_of).items)
}

fn write_segment(table: &Table, group: &[(usize, Vec<Piece>)], blobs: &NewBlobs) -> Segment {
    let pieces = || group.iter().flat_map(|(_, pieces)| pieces);
    let size = |pieces: &[Piece]| pieces.iter().map(|(_, rows)| rows.len() as u32).sum::<u32>();
    let buckets: Vec<_> =
        group.iter().map(|(position, pieces)| ((*position as u32).checked_sub(1), size(pieces))).collect();
    let blank = Cells::blank(pieces().map(|(_, rows)| rows.len()).max().unwrap_or(0));
    let join = |pick: &dyn Fn(&Rows) -> Option<&Cells>| {
        let parts = pieces()
            .map(|(batch, rows)| pick(batch).map_or((&blank, 0..rows.len()), |cells| (cells, rows.clone())));
        Cells::concat(&Vec::from_iter(parts))
    };

    let times = Some(join(&|batch| batch.times.as_ref())).filter(|times| times.bounds().is_some());
    let days = table.roles.date.map(|date| join(&|batch| batch.column(date)));
    let order = days.and_then(|days| date_order(&days, times.as_ref(), &buckets));
    let store = |cells: Cells| {
        let sorted = order.as_ref().map(|order| cells.gather(order));
        blobs.add(codec::encode_cells(&sorted.unwrap_or(cells)))
    };

    let block = |column: &Column| {
        let cells = join(&|batch| batch.column(column.id));
        let (min, max) = cells.span()?;
        Some(Block { column: column.id, blob: store(cells), scale: column.value_type.scale(), min, max })
    };
    let mut places = Vec::with_capacity(buckets.iter().map(|(_, rows)| *rows as usize).sum());
    pieces()
        .for_each(|(batch, rows)| places.extend(batch.users[rows.clone()].iter().map(|user| user.0 as u16)));
    Segment {
        users: store(Cells::from_places(places)),
        is_all_midnight: times.as_ref().and_then(Cells::span) == Some((0, 0)),
        times: times.map(store),
        blocks: Vec::from_iter(stored_columns(table)).into_par_iter().filter_map(block).collect(),
        buckets,
    }
}

/// Each bucket's rows by date, time and present order; `None` where they are so already.
fn date_order(days: &Cells, times: Option<&Cells>, buckets: &[(Option<u32>, u32)]) -> Option<Vec<u32>> {
    let mut order = Vec::with_capacity(days.len());
    for &(_, rows) in buckets {
        let start = order.len();
        let keys = days.top() as usize + 1;
        let by_day = with_codes!(days.codes(), |codes| Grouped::new(
            &codes[start..][..rows as usize],
            keys,
            Code::index
        ));
        order.extend(by_day.items.iter().map(|row| row + start as u32));
        if let Some(times) = times {
            for same_day in order[start..].chunk_by_mut(|a, b| days.get(*a as usize) == days.get(*b as usize))
            {
                same_day.sort_by_key(|row| times.get(*row as usize).max(0));
            }
        }
    }
    (!order.is_sorted()).then_some(order)
}
