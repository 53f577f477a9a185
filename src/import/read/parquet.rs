//! Parquet files. Their values are written out as cells, so that one set of rules reads all formats.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use jiff::fmt::temporal::DateTimePrinter;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::Result as ParquetResult;
use parquet::schema::types::ColumnDescriptor;

use super::Grid;
use super::parquet_sizes::{self, reader};
use super::parquet_texts::TextReader;
use super::parquet_zones::zones;
use super::sheet::{Content, Format, PIECE_BYTES, Sheet, Sink};
use crate::import::cell::{self, Epochs};
use crate::import::names;
use crate::import::source::Source;
use crate::import::terms::Step;
use crate::model::{Day, Decimal, Progress, Result, limits};

/// What a cell is taken to need, until some have been seen.
const CELL_BYTES: usize = 64;
/// The text of one column in one piece. A value that is stored once can stand on any number of rows.
const MOST_COLUMN_BYTES: usize = 128 << 20;
/// Days since 1970 that can be a shop's: from 1997 to 2052.
const DAYS: Range<i32> = 10_000..30_000;

struct Column<'a> {
    descriptor: &'a ColumnDescriptor,
    epochs: Epochs,
    /// ClickHouse before 24.12 wrote a date as a plain 16-bit count of days.
    may_count_days: bool,
}

enum Reader {
    Texts(TextReader),
    Values(ColumnReader),
}

/// A nested field is a column such as `address.city`, and a list is one cell with commas.
pub fn open(source: &Source) -> Step<Sheet> {
    let name = |column: &Arc<ColumnDescriptor>| {
        let is_wrapper = |(at, part): &(usize, &String)| {
            *at > 0
                && column.max_rep_level() > 0
                && ["list", "element", "item", "array"].contains(&part.as_str())
        };
        let parts = column.path().parts().iter().enumerate().filter(|part| !is_wrapper(part));
        Vec::from_iter(parts.map(|(_, part)| part.as_str())).join(".")
    };
    let reader = reader(source)?;
    parquet_sizes::check(source, reader.metadata())?;
    let metadata = reader.metadata().file_metadata();
    let (columns, zones) = (metadata.schema_descr().columns(), zones(metadata));
    let nested =
        columns.iter().filter(|column| column.path().parts().len() > 1 && column.max_rep_level() == 0);
    let is_instant = |column: &&Arc<ColumnDescriptor>| matches!(column.logical_type_ref(), Some(LogicalType::Timestamp(time)) if time.is_adjusted_to_u_t_c);
    let instants = columns.iter().filter(is_instant).map(|column| {
        let zone = zones.get(&column.path().string());
        (name(column), zone.and_then(|zone| DateTimePrinter::new().time_zone_to_string(zone).ok()))
    });
    let names = columns.iter().map(name).collect();
    Ok(Sheet {
        nested: nested.map(name).collect(),
        instants: instants.collect(),
        ..Sheet::named(Format::Parquet, names)
    })
}

pub fn stream(source: &Source, chosen: &Epochs, progress: &Progress, sink: Sink) -> Step<()> {
    let reader = reader(source)?;
    let metadata = reader.metadata().file_metadata();
    let (columns, total) = (metadata.schema_descr().columns(), metadata.num_rows().max(1) as u64);
    let zones = zones(metadata);
    let columns = Vec::from_iter(columns.iter().map(|descriptor| {
        let is_instant = !matches!(descriptor.logical_type_ref(), Some(LogicalType::Timestamp(time)) if !time.is_adjusted_to_u_t_c);
        let zone = zones.get(&descriptor.path().string()).or(chosen.zone.as_ref()).filter(|_| is_instant);
        Column {
            descriptor,
            epochs: Epochs { zone: zone.cloned(), ..Epochs::default() },
            may_count_days: descriptor.converted_type() == ConvertedType::UINT_16
                && names::is_date(descriptor.name()),
        }
    }));
    let (mut line, mut batch) = (0, (PIECE_BYTES / CELL_BYTES / columns.len().max(1)).max(1));
    for group in 0..reader.num_row_groups() {
        let group = reader.get_row_group(group).map_err(|error| source.damaged(error))?;
        let open = |column| match TextReader::new(&*group, column)? {
            Some(texts) => Ok(Reader::Texts(texts)),
            None => group.get_column_reader(column).map(Reader::Values),
        };
        let readers: ParquetResult<Vec<_>> = (0..columns.len()).map(open).collect();
        let (mut readers, mut left) =
            (readers.map_err(|error| source.damaged(error))?, group.metadata().num_rows().max(0) as usize);
        while left > 0 {
            let rows = batch.min(left);
            // One column after the other: the readers of a file share its position.
            let read_column = |(reader, column): (_, &Column)| {
                let cells = read(reader, column, rows).map_err(|error| source.damaged(error))?;
                if cells.text.len() > MOST_COLUMN_BYTES {
                    let (name, most) = (column.descriptor.name(), MOST_COLUMN_BYTES >> 20);
                    return Err(source.error(format!(
                        "{name} unpacks to more than the limit of {most} MB in {rows} rows"
                    )));
                }
                if cells.rows[0].len as usize == rows {
                    Ok(cells)
                } else {
                    Err(source.damaged("a column ends early"))
                }
            };
            let cells: Vec<Grid> =
                readers.iter_mut().zip(&columns).map(read_column).collect::<Result<_>>()?;
            let grid = Grid::side_by_side(&cells, line + 1);
            limits::check_row(grid.longest_row()).map_err(|error| source.error(error))?;
            line += rows as u64;
            (left, batch) = (left - rows, (PIECE_BYTES * rows / grid.text.len().max(1)).max(1));
            progress.advance((u128::from(source.size()) * rows as u128 / u128::from(total)) as u64);
            if !sink(Content::Cells(Arc::new(grid)), line == total)? {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// The next cells of a column, as the one row of a grid.
fn read(reader: &mut Reader, column: &Column, rows: usize) -> ParquetResult<Grid> {
    let &Column { descriptor: column, ref epochs, may_count_days } = column;
    let reader = match reader {
        Reader::Values(reader) => reader,
        Reader::Texts(TextReader { places, pages }) => {
            let (entries, is_text) = (Entries::read(places, rows)?, is_text(column));
            pages.catch_up();
            return Ok(entries.cells(column, |cell, place| match pages.get(*place) {
                Ok(text) if is_text => cell.write_str(text),
                value => write_bytes(cell, value.map_or_else(|bytes| bytes, str::as_bytes), column),
            }));
        }
    };
    match reader {
        ColumnReader::BoolColumnReader(reader) => {
            cells(reader, column, rows, |cell, value| write!(cell, "{value}"))
        }
        ColumnReader::Int32ColumnReader(reader) => {
            cells(reader, column, rows, |cell, value| match column.converted_type() {
                ConvertedType::UINT_32 => write!(cell, "{}", *value as u32),
                _ if may_count_days && DAYS.contains(value) => write_day(cell, Day(*value)),
                _ => write_whole(cell, (*value).into(), column, epochs),
            })
        }
        ColumnReader::Int64ColumnReader(reader) => {
            cells(reader, column, rows, |cell, value| write_whole(cell, *value, column, epochs))
        }
        ColumnReader::Int96ColumnReader(reader) => {
            cells(reader, column, rows, |cell, value| write_moment(cell, epochs.local(value.to_millis())))
        }
        ColumnReader::FloatColumnReader(reader) => {
            // By way of its own shortest digits, or 0.1 would gain a tail.
            cells(reader, column, rows, |cell, value| {
                cell::write_float(cell, value.to_string().parse().unwrap_or(f64::NAN))
            })
        }
        ColumnReader::DoubleColumnReader(reader) => {
            cells(reader, column, rows, |cell, value| cell::write_float(cell, *value))
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            cells(reader, column, rows, |cell, value| write_bytes(cell, value.data(), column))
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            cells(reader, column, rows, |cell, value| write_bytes(cell, value.data(), column))
        }
    }
}

fn cells<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    rows: usize,
    write: impl Fn(&mut String, &T::T) -> std::fmt::Result,
) -> ParquetResult<Grid> {
    Ok(Entries::read(reader, rows)?.cells(column, write))
}

/// Some rows of a column. Each value, blank or empty list is an entry.
struct Entries<T: DataType> {
    len: usize,
    depths: Vec<i16>,
    repeats: Vec<i16>,
    values: Vec<T::T>,
}

impl<T: DataType> Entries<T> {
    fn read(reader: &mut ColumnReaderImpl<T>, rows: usize) -> ParquetResult<Self> {
        let (mut depths, mut repeats, mut values) = (Vec::new(), Vec::new(), Vec::with_capacity(rows));
        let (_, _, len) = reader.read_records(rows, Some(&mut depths), Some(&mut repeats), &mut values)?;
        Ok(Self { len, depths, repeats, values })
    }

    fn cells(
        self,
        column: &ColumnDescriptor,
        write: impl Fn(&mut String, &T::T) -> std::fmt::Result,
    ) -> Grid {
        let Self { len, depths, repeats, values } = self;
        let (mut grid, mut values) = (Grid::default(), values.iter());
        let (mut last, full_depth): (Option<(&T::T, Range<usize>)>, _) = (None, column.max_def_level());
        grid.text.reserve(len * 16);
        for entry in 0..len {
            let is_there = depths.get(entry).is_none_or(|depth| *depth == full_depth);
            if let Some(value) = is_there.then(|| values.next()).flatten() {
                let start = grid.text.len();
                match &last {
                    Some((same, text)) if *same == value => grid.text.extend_from_within(text.clone()),
                    _ => _ = write(&mut grid.text, value),
                }
                last = Some((value, start..grid.text.len()));
            }
            match repeats.get(entry + 1) {
                Some(1..) => grid.text.push_str(", "),
                _ => grid.end_cell(),
            }
            if grid.text.len() > MOST_COLUMN_BYTES {
                break;
            }
        }
        grid.end_row(0);
        grid
    }
}

fn write_whole(
    cell: &mut String,
    value: i64,
    column: &ColumnDescriptor,
    epochs: &Epochs,
) -> std::fmt::Result {
    match (column.converted_type(), column.logical_type_ref()) {
        (ConvertedType::DECIMAL, _) => write_decimal(cell, Some(value.into()), column),
        (ConvertedType::DATE, _) => write_day(cell, Day(value as i32)),
        (ConvertedType::UINT_64, _) => write!(cell, "{}", value as u64),
        (ConvertedType::TIMESTAMP_MILLIS, _) => write_moment(cell, epochs.local(value)),
        (ConvertedType::TIMESTAMP_MICROS, _) => write_moment(cell, epochs.local(value.div_euclid(1000))),
        (_, Some(LogicalType::Timestamp(time))) => {
            write_moment(cell, epochs.local(value.div_euclid(per_millisecond(time.unit))))
        }
        (_, Some(LogicalType::Time(time))) => write_time(cell, value / per_millisecond(time.unit)),
        _ => cell.write_str(itoa::Buffer::new().format(value)),
    }
}

fn per_millisecond(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::MILLIS => 1,
        TimeUnit::MICROS => 1000,
        TimeUnit::NANOS => 1_000_000,
    }
}

/// Whether its bytes are text, where they can be.
fn is_text(column: &ColumnDescriptor) -> bool {
    column.converted_type() != ConvertedType::DECIMAL && column.logical_type_ref() != Some(&LogicalType::Uuid)
}

fn write_bytes(cell: &mut String, bytes: &[u8], column: &ColumnDescriptor) -> std::fmt::Result {
    if column.converted_type() == ConvertedType::DECIMAL {
        let sign = bytes.first().map_or(0, |first| i128::from(*first as i8 >> 7));
        let units =
            bytes.iter().try_fold(sign, |units, byte| units.checked_mul(256)?.checked_add((*byte).into()));
        return write_decimal(cell, units, column);
    }
    match str::from_utf8(bytes) {
        Ok(text) if is_text(column) => cell.write_str(text),
        // Sixteen bytes get the dashes of a UUID.
        _ => bytes.iter().enumerate().try_for_each(|(at, byte)| {
            write!(
                cell,
                "{}{byte:02x}",
                if bytes.len() == 16 && matches!(at, 4 | 6 | 8 | 10) { "-" } else { "" }
            )
        }),
    }
}

fn write_decimal(cell: &mut String, units: Option<i128>, column: &ColumnDescriptor) -> std::fmt::Result {
    match (units, u8::try_from(column.type_scale())) {
        (Some(units), Ok(scale @ ..=38)) => {
            cell.push(cell::NATIVE);
            Decimal::new(units, scale).write_to(cell)
        }
        _ => cell.write_str("a number of over 38 digits"),
    }
}

fn write_day(cell: &mut String, day: Day) -> std::fmt::Result {
    DateTimePrinter::new().print_date(&day.date(), cell).map_err(|_| std::fmt::Error)
}

fn write_moment(cell: &mut String, millis: i64) -> std::fmt::Result {
    let day = Day(millis.div_euclid(86_400_000).clamp(i32::MIN.into(), i32::MAX.into()) as i32);
    write_day(cell, day)?;
    cell.push(' ');
    write_time(cell, millis.rem_euclid(86_400_000))
}

fn write_time(cell: &mut String, millis: i64) -> std::fmt::Result {
    let (seconds, rest) = (millis / 1000, millis % 1000);
    for (colon, part) in [(None, seconds / 3600), (Some(':'), seconds / 60 % 60), (Some(':'), seconds % 60)] {
        cell.extend(colon);
        match u8::try_from(part) {
            Ok(part @ ..100) => {
                [part / 10, part % 10].into_iter().for_each(|digit| cell.push(char::from(b'0' | digit & 15)))
            }
            _ => write!(cell, "{part:02}")?,
        }
    }
    if rest > 0 { write!(cell, ".{rest:03}") } else { Ok(()) }
}
