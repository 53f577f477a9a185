//! A file as a list: its column of uids or addresses.

use super::piece::File;
use crate::import::source::Source;
use crate::import::terms::{Step, Stop};
use crate::import::{cell, names, read};
use crate::model::recipe::Reading;
use crate::model::{Progress, Result};

/// Of a workbook; none for any other file.
pub fn sheet_names(source: &Source) -> Result<Vec<String>> {
    Ok(source.open(&Reading::default()).map_err(Stop::refusal)?.sheets.clone())
}

/// The filled cells of the first column whose heading names a uid or an address, or else of the very first.
pub fn first_column(source: &Source, reading: &Reading) -> Result<Vec<String>> {
    read_first_column(source, reading).map_err(Stop::refusal)
}

fn read_first_column(source: &Source, reading: &Reading) -> Step<Vec<String>> {
    source.want_all_columns();
    let mut sheet = source.open(reading)?;
    let is_header = |name: &String| names::names_a_user(name);
    let is_telling = |name: &String| names::as_uid(name) >= Some(names::UidName::Email);
    let named =
        sheet.names.first().is_some_and(is_header).then_some(0).or(sheet.names.iter().position(is_telling));
    let column = named.unwrap_or(0);
    if sheet.header_line > 0 && named.is_none() && sheet.starts_with_its_header() {
        sheet = source.open(&Reading { header_line: Some(0), ..reading.clone() })?;
    }
    let mut texts = Vec::new();
    let files = [File { source: source.clone(), sheet, pad_short_rows: true }];
    let first_cells = |body: &read::Body| {
        let cells = body.cells(column).enumerate().map(|(row, cell)| match cell::key(cell) {
            Some(_) => Ok(cell::text(cell).to_owned()),
            None => Err(body.destroyed_id(row, column).into()),
        });
        cells.collect::<Result<Vec<_>, _>>()
    };
    read::scan(&files, &Progress::default(), |wave| {
        texts.extend(read::each_body(&files, wave, first_cells)?.into_iter().flatten());
        Ok(())
    })?;
    texts.retain(|text| !text.is_empty());
    Ok(texts)
}
