//! Opens a Parquet file so that the sizes it claims are checked before memory is set aside for them.

use std::fs::File;
use std::io::{Chain, Cursor, Read};

use bytes::Bytes;
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};

use crate::import::source::Source;
use crate::model::{Result, limits};

pub fn reader(source: &Source) -> Result<Box<dyn FileReader>> {
    fn checked(bytes: impl ChunkReader + 'static, source: &Source) -> Result<Box<dyn FileReader>> {
        super::parquet_schema::check(&bytes).map_err(|error| source.error(error))?;
        let reader = SerializedFileReader::new(CheckedPages(bytes, source.clone()));
        Ok(Box::new(reader.map_err(|error| source.damaged(error))?))
    }
    match source.plain_path(b"PAR1") {
        Some(path) => checked(File::open(path).map_err(|error| source.error(error))?, source),
        None => checked(Bytes::from(source.bytes()?), source),
    }
}

/// Refuses a file by the sizes in its footer, before any of it is unpacked.
pub fn check(source: &Source, metadata: &ParquetMetaData) -> Result<()> {
    let size = |claimed: i64| claimed.max(0) as u64;
    let (mut bytes, mut values, mut rows) = (0_u64, 0_u64, 0_u64);
    for group in metadata.row_groups() {
        rows = rows.saturating_add(size(group.num_rows()));
        for column in group.columns() {
            let blanks = column.statistics().and_then(|known| known.null_count_opt()).unwrap_or(0);
            values = values.saturating_add(size(column.num_values()).saturating_sub(blanks));
            bytes = bytes.saturating_add(size(column.uncompressed_size()));
            let per_row = size(column.num_values()) / size(group.num_rows()).max(1);
            limits::check_row(per_row.try_into().unwrap_or(usize::MAX))
                .map_err(|error| source.error(error))?;
        }
    }
    source.check_unpacked(bytes.max(values).max(rows))
}

/// The library takes each page's word for its size, and has no setting to bound it.
struct CheckedPages<R>(R, Source);

/// A page's header opens with its type and its unpacked size, as 32-bit fields in compact Thrift.
fn page_size(header: &[u8]) -> Option<u64> {
    let [0x15, _, 0x15, size @ ..] = header else { return None };
    let last = size.iter().position(|byte| *byte < 0x80)?;
    Some(size[..=last].iter().rfold(0, |zigzag, byte| zigzag << 7 | u64::from(byte & 0x7f)) / 2)
}

impl<R: Length> Length for CheckedPages<R> {
    fn len(&self) -> u64 {
        self.0.len()
    }
}

impl<R: ChunkReader> ChunkReader for CheckedPages<R> {
    type T = Chain<Cursor<Vec<u8>>, R::T>;

    fn get_read(&self, start: u64) -> ParquetResult<Self::T> {
        let (mut rest, mut header) = (self.0.get_read(start)?, Vec::new());
        rest.by_ref().take(8).read_to_end(&mut header)?;
        let checked = self.1.check_unpacked(page_size(&header).unwrap_or(0));
        checked.map_err(|error| ParquetError::General(error.to_string()))?;
        Ok(Cursor::new(header).chain(rest))
    }

    fn get_bytes(&self, start: u64, length: usize) -> ParquetResult<Bytes> {
        self.0.get_bytes(start, length)
    }
}
