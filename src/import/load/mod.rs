//! Reads every row of the files into cells. Texts get numbers of this import's own, for now.

mod encode;
mod field;
pub mod incoming;
mod interner;
pub mod misfits;
mod offsets;

pub use field::{Field, Parse};
pub use interner::Interner;

use std::borrow::Cow;

use rayon::prelude::*;

use super::read::{self, Body, File};
use super::terms::Step;
use crate::model::{ColumnId, Error, Progress, Result, Table, UserId, ValueType, Zone};
use crate::table::{BLANK, Cells, Code, Rows, with_codes};
use encode::Encoded;
use incoming::{Batch, Incoming};

/// A field's cells in one piece.
struct Part {
    /// Its values are let go as soon as `cells` can be made.
    encoded: Encoded,
    cells: Cells,
}

impl Part {
    fn narrow(&mut self) {
        self.cells = Cells::from_values(&std::mem::take(&mut self.encoded.values));
    }
}

struct Piece {
    file: usize,
    len: usize,
    /// `None` for a field that the file lacks.
    parts: Vec<Option<Part>>,
    left_out: Vec<(u64, String)>,
}

/// `columns` says which of the survey's columns each file has. Numbers widen the table's decimals.
pub fn load(
    files: &[File],
    columns: &[Vec<usize>],
    fields: &[Field],
    table: &mut Table,
    progress: &Progress,
) -> Step<Incoming> {
    let own_columns = |columns: &Vec<usize>| {
        let places: foldhash::HashMap<usize, usize> = columns.iter().copied().zip(0..).collect();
        fields.iter().map(|field| places.get(&field.source).copied()).collect::<Vec<_>>()
    };
    let own_columns: Vec<_> = columns.iter().map(own_columns).collect();
    let mut interners: Vec<Interner> = fields.iter().map(|_| Interner::default()).collect();
    let (mut batches, mut left_out, mut misfits) = (Vec::new(), Vec::new(), Vec::new());
    let (mut waiting, mut offsets) = (Vec::new(), offsets::SeenOffsets::default());
    let hashes = read::scan(files, progress, |wave| {
        let mut pieces = read::each_body(files, wave, |body| {
            encode_piece(body, fields, &own_columns[body.index], &interners)
        })?;
        // New uids are numbered on one thread, so the others finish the wave before.
        let (added, joined) =
            rayon::join(|| add_misses(&mut pieces, &mut interners), || join_wave(&waiting, fields));
        batches.extend(added.and(joined)?);
        for piece in &mut pieces {
            left_out.extend(piece.left_out.drain(..).map(|(line, text)| (piece.file, line, text)));
            let found =
                piece.parts.iter_mut().flatten().map(|part| std::mem::take(&mut part.encoded.misfits));
            misfits.extend(found.filter(|found| found.file().is_some()));
            piece
                .parts
                .iter_mut()
                .flatten()
                .for_each(|part| offsets.add(std::mem::take(&mut part.encoded.offsets)));
        }
        waiting = pieces;
        Ok(())
    })?;
    batches.extend(join_wave(&waiting, fields)?);
    let stated = || stated_zone(files, fields, &own_columns).map(|name| Zone::Named(name.to_owned()));
    table.recipe.zone = offsets.settle(table.recipe.zone.take()).or_else(stated);

    let mut incoming = Incoming { hashes, left_out, misfits, ..Incoming::default() };
    for (index, (field, interner)) in fields.iter().zip(interners).enumerate() {
        match (field.column, field.parse) {
            (None, _) => incoming.uids = interner,
            (Some(id), Parse::Number(_)) => {
                let scale = batches.iter().map(|(_, scales)| scales[index]).max().unwrap_or(0);
                let scale = widen_column(table, id, scale)?;
                let widen = |(batch, scales): &mut (Batch, Vec<u8>)| {
                    let Some(cells) = batch.column_mut(id).filter(|_| scales[index] < scale) else {
                        return Some(());
                    };
                    std::mem::take(cells).widened(scale - scales[index]).map(|wider| *cells = wider)
                };
                batches.par_iter_mut().try_for_each(widen).ok_or_else(|| too_wide(&field.name, scale))?;
            }
            (Some(_), Parse::Date { .. }) => {}
            (Some(id), _) => incoming.texts.push((id, interner)),
        }
    }
    incoming.batches =
        batches.into_iter().map(|(batch, _)| batch).filter(|batch| !batch.rows.is_empty()).collect();
    Ok(incoming)
}

/// The time zone that every file gives the table's date.
fn stated_zone<'a>(
    files: &'a [File],
    fields: &[Field],
    own_columns: &[Vec<Option<usize>>],
) -> Option<&'a str> {
    let date = fields.iter().position(|field| matches!(field.parse, Parse::Date { with_time: true, .. }))?;
    let mut zones = files.iter().zip(own_columns).map(|(file, columns)| file.sheet.zone_of(columns[date]?));
    let first = zones.next()?;
    first.filter(|_| zones.all(|zone| zone == first))
}

fn too_wide(name: &str, scale: u8) -> Error {
    Error::invalid(format!(
        "{name} has a number that does not fit: with the column's {scale} decimals it has over 18 digits"
    ))
}

/// Gives a column at least `scale` decimals, and returns how many it has.
pub fn widen_column(table: &mut Table, id: ColumnId, scale: u8) -> Result<u8> {
    let scale = scale.max(table.column(id)?.value_type.scale());
    let mut blocks = table.runs.iter().flat_map(|run| &run.segments).filter_map(|segment| segment.block(id));
    if blocks.any(|block| Cells::from_values(&[block.min, block.max]).widened(scale - block.scale).is_none())
    {
        return Err(too_wide(&table.column(id)?.name, scale));
    }
    table
        .columns
        .iter_mut()
        .filter(|column| column.id == id)
        .for_each(|column| column.value_type = ValueType::Number { scale });
    Ok(scale)
}

fn encode_piece(
    body: &Body,
    fields: &[Field],
    own_columns: &[Option<usize>],
    interners: &[Interner],
) -> Step<Piece> {
    let mut parts = Vec::with_capacity(fields.len());
    for ((field, own), interner) in fields.iter().zip(own_columns).zip(interners) {
        let encoded = own.map(|own| encode::encode(body, own, field, interner)).transpose()?;
        let mut part = encoded.map(|encoded| Part { encoded, cells: Cells::default() });
        part.iter_mut().filter(|part| part.encoded.misses.is_empty()).for_each(Part::narrow);
        parts.push(part);
    }
    Ok(Piece { file: body.index, len: body.len(), parts, left_out: body.left_out.clone() })
}

/// Numbers the new texts: each field's in the order of the rows, and the fields side by side.
fn add_misses(pieces: &mut [Piece], interners: &mut [Interner]) -> Result<()> {
    let mut waiting: Vec<Vec<&mut Part>> = interners.iter().map(|_| Vec::new()).collect();
    for piece in pieces {
        for (part, waiting) in piece.parts.iter_mut().zip(&mut waiting) {
            waiting.extend(part.as_mut().filter(|part| !part.encoded.misses.is_empty()));
        }
    }
    waiting.into_par_iter().zip(interners).with_max_len(1).try_for_each(|(parts, interner)| {
        parts.into_iter().try_for_each(|part| {
            interner.add(&std::mem::take(&mut part.encoded.misses), &mut part.encoded.values)?;
            part.narrow();
            Ok(())
        })
    })
}

/// Large batches keep the later sorting into buckets cheap.
fn join_wave(pieces: &[Piece], fields: &[Field]) -> Result<Vec<(Batch, Vec<u8>)>> {
    pieces.par_chunk_by(|a, b| a.file == b.file).map(|of_one_file| join(of_one_file, fields)).collect()
}

/// One batch of the pieces of one file, with the decimals of each field in it.
fn join(pieces: &[Piece], fields: &[Field]) -> Result<(Batch, Vec<u8>)> {
    let len = pieces.iter().map(|piece| piece.len).sum();
    let parts = |index: usize| pieces.iter().filter_map(move |piece| piece.parts[index].as_ref());
    let joined = fields.par_iter().enumerate().map(|(index, field)| {
        let Some(scale) = parts(index).map(|part| part.encoded.scale).max() else { return Ok((None, 0)) };
        let widened = parts(index).map(|part| match scale - part.encoded.scale {
            0 => Some(Cow::Borrowed(&part.cells)),
            more => part.cells.clone().widened(more).map(Cow::Owned),
        });
        let all: Vec<Cow<Cells>> =
            widened.collect::<Option<_>>().ok_or_else(|| too_wide(&field.name, scale))?;
        Ok((Some(Cells::concat(&Vec::from_iter(all.iter().map(|cells| (&**cells, 0..cells.len()))))), scale))
    });
    let (cells, scales): (Vec<_>, Vec<_>) = joined.collect::<Result<Vec<_>>>()?.into_iter().unzip();

    let mut rows = Rows { users: vec![UserId::NONE; len], ..Rows::default() };
    for (index, (field, cells)) in fields.iter().zip(cells).enumerate() {
        match (field.column, cells) {
            (Some(id), Some(cells)) => rows.columns.push((id, cells)),
            (None, Some(cells)) => with_codes!(cells.codes(), |codes| {
                let user = |number: i64| if number == BLANK { UserId::NONE } else { UserId(number as u32) };
                rows.users.iter_mut().zip(codes).for_each(|(own, code)| *own = user(code.cell(cells.base())));
            }),
            (_, None) => {}
        }
        if parts(index).any(|part| part.encoded.times.is_some()) {
            let times = parts(index)
                .map(|part| part.encoded.times.clone().unwrap_or_else(|| vec![BLANK; part.cells.len()]));
            rows.times = Some(Cells::from_values(&times.collect::<Vec<_>>().concat()));
        }
    }
    Ok((Batch { file: pieces[0].file, rows }, scales))
}
