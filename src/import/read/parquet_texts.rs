//! Reads a Parquet column of texts as a column of numbers, which say where each text lies in its page.
//!
//! The library would count a reference to the page for each text, which takes longer than all its other work.
//! This way it still unpacks the pages, and decodes their levels and their indexes into a dictionary.

use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use bytes::Bytes;
use parquet::basic::{Encoding, Type as PhysicalType};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::Int64Type;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::{ColumnDescriptor, Type};

const LENGTH_BYTES: usize = size_of::<u32>();

pub struct TextReader {
    pub places: ColumnReaderImpl<Int64Type>,
    pub pages: TextPages,
}

/// A place is a page's number, and below it an offset in that page.
pub struct TextPages {
    arriving: Receiver<TextPage>,
    pages: Vec<TextPage>,
    /// So many have been let go, unless they are dictionaries.
    passed: usize,
}

struct TextPage {
    /// Each value after its length. Where all of that is UTF-8, no value needs a check of its own.
    values: Result<String, Vec<u8>>,
    is_dictionary: bool,
}

impl TextReader {
    /// `None` for a column of another type, or in an encoding that only the library reads.
    pub fn new(group: &dyn RowGroupReader, index: usize) -> Result<Option<Self>> {
        use Encoding::{PLAIN, PLAIN_DICTIONARY, RLE, RLE_DICTIONARY};
        let chunk = group.metadata().column(index);
        let (column, mut encodings) = (chunk.column_descr(), chunk.encodings().peekable());
        #[expect(deprecated)]
        let is_known = |encoding| {
            matches!(encoding, PLAIN | PLAIN_DICTIONARY | RLE | RLE_DICTIONARY | Encoding::BIT_PACKED)
        };
        if column.physical_type() != PhysicalType::BYTE_ARRAY
            || encodings.peek().is_none()
            || !encodings.all(is_known)
        {
            return Ok(None);
        }
        let ((sender, arriving), depths) = (channel(), [column.max_rep_level(), column.max_def_level()]);
        let numbers = Type::primitive_type_builder(column.name(), PhysicalType::INT64).build()?;
        let numbers = ColumnDescriptor::new(numbers.into(), depths[1], depths[0], column.path().clone());
        let pages = Places { pages: group.get_column_page_reader(index)?, depths, sender, sent: 0 };
        let places = ColumnReaderImpl::new(Arc::new(numbers), Box::new(pages));
        Ok(Some(Self { places, pages: TextPages { arriving, pages: Vec::new(), passed: 0 } }))
    }
}

impl TextPages {
    /// Takes in the pages of the places just read, and lets go of those that no later place can lie in.
    pub fn catch_up(&mut self) {
        let last = self.pages.len().saturating_sub(1);
        let passed = self.pages[self.passed..last].iter_mut().filter(|page| !page.is_dictionary);
        passed.for_each(|page| page.values = Ok(String::new()));
        self.passed = last;
        self.pages.extend(self.arriving.try_iter());
    }

    /// As bytes where it is not known to be text.
    #[inline]
    pub fn get(&self, place: i64) -> Result<&str, &[u8]> {
        let values = &self.pages[(place >> 32) as usize].values;
        let bytes = values.as_ref().map_or_else(Vec::as_slice, String::as_bytes);
        let span = value_at(bytes, place as u32 as usize).unwrap_or_default();
        values.as_ref().ok().and_then(|text| text.get(span.clone())).ok_or(&bytes[span])
    }
}

/// The bytes after the length that stands at `start`, if there are so many.
#[inline]
fn value_at(bytes: &[u8], start: usize) -> Option<Range<usize>> {
    let (length, rest) = bytes.get(start..)?.split_first_chunk()?;
    let length = Some(u32::from_le_bytes(*length) as usize).filter(|length| *length <= rest.len())?;
    Some(start + LENGTH_BYTES..start + LENGTH_BYTES + length)
}

/// The column's pages, with a place for each value.
struct Places {
    pages: Box<dyn PageReader>,
    /// The most that a level of repetition, and one of definition, can be.
    depths: [i16; 2],
    sender: Sender<TextPage>,
    sent: i64,
}

impl Places {
    /// Where the values begin in a page of the first version.
    fn past_levels(&self, page: &[u8], count: u32, encodings: [Encoding; 2]) -> Option<usize> {
        let mut levels = self.depths.into_iter().zip(encodings).filter(|(depth, _)| *depth > 0);
        levels.try_fold(0, |start, (depth, encoding)| match encoding {
            Encoding::RLE => Some(value_at(page, start)?.end),
            _ => Some(start + (count as usize * (depth.ilog2() as usize + 1)).div_ceil(8)),
        })
    }

    fn replace_values(&mut self, page: &mut Page) -> Option<()> {
        let is_dictionary = page.is_dictionary_page();
        let (bytes, start) = match page {
            Page::DictionaryPage { buf, .. } => (buf, 0),
            _ if matches!(page.encoding(), Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY) => {
                return Some(());
            }
            _ if page.encoding() != Encoding::PLAIN => return None,
            Page::DataPage { buf, num_values, rep_level_encoding, def_level_encoding, .. } => {
                let start = self.past_levels(buf, *num_values, [*rep_level_encoding, *def_level_encoding])?;
                (buf, start)
            }
            Page::DataPageV2 { buf, rep_levels_byte_len, def_levels_byte_len, .. } => {
                (buf, rep_levels_byte_len.checked_add(*def_levels_byte_len)? as usize)
            }
        };
        let (levels, values) = bytes.split_at_checked(start)?;
        // The library notices if they are too few.
        let (mut replaced, mut at) = (levels.to_vec(), 0);
        while let Some(value) = value_at(values, at) {
            replaced.extend_from_slice(&(self.sent << 32 | at as i64).to_le_bytes());
            at = value.end;
        }
        let values = String::from_utf8(values.to_vec()).map_err(|error| error.into_bytes());
        (*bytes, self.sent) = (Bytes::from(replaced), self.sent + 1);
        self.sender.send(TextPage { values, is_dictionary }).ok()
    }
}

impl PageReader for Places {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(mut page) = self.pages.get_next_page()? else { return Ok(None) };
        self.replace_values(&mut page)
            .ok_or_else(|| ParquetError::General("a page of texts cannot be read".to_owned()))?;
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.pages.at_record_boundary()
    }
}

impl Iterator for Places {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
