//! Parquet files. Their values are written out as cells, so that one set of rules reads all formats.

use std::fmt::Write;
use std::sync::Arc;

use parquet::basic::{LogicalType, TimeUnit};
use parquet::data_type::Decimal as StoredDecimal;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::{Content, Format, Grid, HEAD_BYTES, PIECE_BYTES, Sheet, Sink};
use crate::import::question::Step;
use crate::import::{Source, cell};
use crate::model::{Day, Decimal, Error, Progress, Result, limits};

fn damaged(source: &Source, error: impl std::fmt::Display) -> Error {
    source.error(format!("the file is damaged or incomplete ({error})"))
}

fn reader(source: &Source) -> Result<Box<dyn FileReader>> {
    let reader: parquet::errors::Result<Box<dyn FileReader>> = match source.plain_path(b"PAR1") {
        Some(path) => SerializedFileReader::try_from(path).map(|reader| Box::new(reader) as _),
        None => {
            SerializedFileReader::new(bytes::Bytes::from(source.bytes()?)).map(|reader| Box::new(reader) as _)
        }
    };
    reader.map_err(|error| damaged(source, error))
}

pub fn open(source: &Source) -> Step<Sheet> {
    let reader = reader(source)?;
    let fields = reader.metadata().file_metadata().schema().get_fields();
    Ok(Sheet::named(Format::Parquet, fields.iter().map(|field| field.name().to_owned()).collect()))
}

pub fn stream(source: &Source, progress: &Progress, sink: Sink) -> Step<()> {
    let reader = reader(source)?;
    let metadata = reader.metadata().file_metadata();
    let total = metadata.num_rows().max(1) as u64;
    let types: Vec<Option<&LogicalType>> = metadata
        .schema()
        .get_fields()
        .iter()
        .map(|field| field.get_basic_info().logical_type_ref())
        .collect();
    let (mut grid, mut size) = (Grid::default(), HEAD_BYTES);
    for (row, number) in reader.get_row_iter(None).map_err(|error| damaged(source, error))?.zip(1..) {
        if grid.text.len() >= size {
            limits::check("the size of a row in bytes", grid.text.len() - size, limits::MAX_ROW_BYTES)?;
            progress.advance(source.size() * grid.rows.len() as u64 / total);
            size = PIECE_BYTES;
            if !sink(Content::Cells(Arc::new(std::mem::take(&mut grid))), false)? {
                return Ok(());
            }
        }
        for ((_, field), logical) in
            row.map_err(|error| damaged(source, error))?.get_column_iter().zip(&types)
        {
            write(&mut grid.text, field, *logical);
            grid.end_cell();
        }
        grid.end_row(number);
    }
    sink(Content::Cells(Arc::new(grid)), true).map(drop)
}

fn write(cell: &mut String, field: &Field, logical: Option<&LogicalType>) {
    let _ = match (field, logical) {
        (Field::Null, _) => Ok(()),
        (Field::Str(text), _) => cell.write_str(text),
        (Field::Bytes(bytes), _) => match str::from_utf8(bytes.data()) {
            Ok(text) if logical != Some(&LogicalType::Uuid) => cell.write_str(text),
            _ => write_hex(cell, bytes.data()),
        },
        (Field::Double(float), _) => return cell::write_float(cell, *float),
        (Field::Float(float), _) => {
            return cell::write_float(cell, float.to_string().parse().unwrap_or(f64::NAN));
        }
        (Field::Decimal(decimal), _) => write_decimal(cell, decimal),
        (Field::Date(day), _) => write!(cell, "{}", Day(*day)),
        (Field::TimestampMillis(millis), _) => write_moment(cell, *millis),
        (Field::TimestampMicros(micros), _) => write_moment(cell, micros.div_euclid(1000)),
        (Field::Long(nanos), Some(LogicalType::Timestamp(time))) if time.unit == TimeUnit::NANOS => {
            write_moment(cell, nanos.div_euclid(1_000_000))
        }
        (Field::ListInternal(list), _) => {
            for (index, item) in list.elements().iter().enumerate() {
                cell.push_str(if index == 0 { "" } else { ", " });
                write(cell, item, None);
            }
            Ok(())
        }
        (other, _) => write!(cell, "{other}"),
    };
}

/// Sixteen bytes get the dashes of a UUID.
fn write_hex(cell: &mut String, bytes: &[u8]) -> std::fmt::Result {
    bytes.iter().enumerate().try_for_each(|(at, byte)| {
        write!(cell, "{}{byte:02x}", if bytes.len() == 16 && matches!(at, 4 | 6 | 8 | 10) { "-" } else { "" })
    })
}

fn write_decimal(cell: &mut String, decimal: &StoredDecimal) -> std::fmt::Result {
    let sign = decimal.data().first().map_or(0, |first| i128::from(*first as i8 >> 7));
    let units = decimal
        .data()
        .iter()
        .try_fold(sign, |units, byte| units.checked_mul(256)?.checked_add((*byte).into()));
    match (units, u8::try_from(decimal.scale())) {
        (Some(units), Ok(scale @ ..=38)) => write!(cell, "{}{}", cell::NATIVE, Decimal::new(units, scale)),
        _ => cell.write_str("a number of over 38 digits"),
    }
}

fn write_moment(cell: &mut String, millis: i64) -> std::fmt::Result {
    let day = Day(millis.div_euclid(86_400_000).clamp(i32::MIN.into(), i32::MAX.into()) as i32);
    let (seconds, rest) = (millis.rem_euclid(86_400_000) / 1000, millis.rem_euclid(1000));
    write!(cell, "{day} {:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
    if rest > 0 { write!(cell, ".{rest:03}") } else { Ok(()) }
}
