//! Measures the schema in a Parquet file's footer. The library builds it by recursion, with no limit.
//!
//! The footer is compact Thrift. Its second field lists the schema's elements, each before its children.

use parquet::file::reader::ChunkReader;

use crate::model::{Error, Result, limits};

const MAX_NESTING: usize = 127;
/// Of Thrift's own structures within an element, which the format takes to four.
const THRIFT_DEPTH: u8 = 16;

/// The numbers of fields: in the footer, and in an element.
const SCHEMA: i64 = 2;
const NAME: i64 = 4;
const CHILDREN: i64 = 5;

/// A file that does not end as Parquet does is left for the library to name.
pub fn check(file: &impl ChunkReader) -> Result<()> {
    let footer = || {
        let end = file.len().checked_sub(8)?;
        let length = u32::from_le_bytes(file.get_bytes(end, 8).ok()?.strip_suffix(b"PAR1")?.try_into().ok()?);
        file.get_bytes(end.checked_sub(length.into())?, length as usize).ok()
    };
    let Some(footer) = footer() else { return Ok(()) };
    let damaged = || Error::invalid("the file is damaged or incomplete (its schema cannot be read)");
    let mut thrift = Thrift(&footer);
    // For each open group, the children still to come and the length of its whole name.
    let (mut open, mut columns, mut heading) = (Vec::<(u64, usize)>::new(), 0, 0);
    for _ in 0..thrift.schema_length().ok_or_else(damaged)? {
        let (mut name, children) = thrift.element().ok_or_else(damaged)?;
        if let Some((to_come, outer)) = open.last_mut() {
            (*to_come, name) = (*to_come - 1, name + *outer);
        }
        if children > 0 {
            open.push((children, name));
            limits::check("the nesting of fields", open.len(), MAX_NESTING)?;
        } else {
            (columns, heading) = (columns + 1, heading + name);
            limits::check("the number of columns", columns, limits::MAX_COLUMNS)?;
            limits::check_row(heading)?;
            while open.pop_if(|(to_come, _)| *to_come == 0).is_some() {}
        }
    }
    Ok(())
}

struct Thrift<'a>(&'a [u8]);

impl Thrift<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn number(&mut self) -> Option<u64> {
        let digits = self.0.split_off(..=self.0.iter().position(|byte| *byte < 0x80)?)?;
        Some(digits.iter().rfold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
    }

    fn pass(&mut self, bytes: u64) -> Option<usize> {
        self.0.split_off(..usize::try_from(bytes).ok()?).map(<[u8]>::len)
    }

    /// Moves `id` on to the next field, and gives its type. Type 0 ends a structure.
    fn field(&mut self, id: &mut i64) -> Option<u8> {
        let header = self.byte()?;
        *id = match header >> 4 {
            0 if header > 0 => (self.number()? / 2) as i64,
            step => id.wrapping_add(step.into()),
        };
        Some(header & 0xf)
    }

    /// The type of its items, and their number.
    fn list(&mut self) -> Option<(u8, u64)> {
        let header = self.byte()?;
        Some((header & 0xf, if header >> 4 == 0xf { self.number()? } else { (header >> 4).into() }))
    }

    fn skip(&mut self, kind: u8, depth: u8) -> Option<()> {
        let inner = depth.checked_sub(1)?;
        match kind {
            1 | 2 => {}
            3 => _ = self.byte()?,
            4..=6 => _ = self.number()?,
            7 => _ = self.pass(8)?,
            8 => _ = self.number().and_then(|length| self.pass(length))?,
            // In a list, even a truth takes a byte.
            9 | 10 => self
                .list()
                .and_then(|(item, count)| (0..count).try_for_each(|_| self.skip(item.max(3), inner)))?,
            12 => {
                while let kind @ 1.. = self.field(&mut 0)? {
                    self.skip(kind, inner)?;
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn schema_length(&mut self) -> Option<u64> {
        let mut id = 0;
        loop {
            match self.field(&mut id)? {
                9 if id == SCHEMA => return Some(self.list()?.1),
                kind => self.skip(kind, THRIFT_DEPTH)?,
            }
        }
    }

    /// The length of its name, and the number of its children.
    fn element(&mut self) -> Option<(usize, u64)> {
        let (mut id, mut name, mut children) = (0, 0, 0);
        while let kind @ 1.. = self.field(&mut id)? {
            match id {
                NAME => name = self.number().and_then(|length| self.pass(length))?,
                CHILDREN => children = self.number()? / 2,
                _ => self.skip(kind, THRIFT_DEPTH)?,
            }
        }
        Some((name, children))
    }
}
