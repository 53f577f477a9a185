//! Rows of text cells in one buffer, and the splitting of delimited text into them.

use csv_core::ReadRecordResult;

use crate::bits::words;
use crate::import::cell::Short;

#[derive(Clone, Copy)]
pub struct Row {
    /// Its first cell, among the grid's.
    pub first: u32,
    pub len: u32,
    pub line: u64,
}

pub struct Grid {
    pub text: String,
    /// Where each cell starts, and where one more would.
    starts: Vec<u32>,
    /// The bytes between a cell and the next.
    gap: u32,
    pub rows: Vec<Row>,
}

/// One column's cells, less a carriage return: their bytes, and the same in a register where they fit.
/// It holds all that a loop over them needs, so that none of it is loaded again for each row.
#[derive(Clone, Copy)]
pub struct RawCells<'a> {
    text: &'a [u8],
    starts: &'a [u32],
    gap: u32,
    rows: &'a [Row],
    position: usize,
}

impl<'a> RawCells<'a> {
    #[inline(always)]
    pub fn get(self, row: usize) -> (&'a [u8], Short) {
        let row = &self.rows[row];
        if self.position >= row.len as usize {
            return (&[], Short::default());
        }
        let at = row.first as usize + self.position;
        let (end, start) = ((self.starts[at + 1] - self.gap) as usize, self.starts[at] as usize);
        let rest = &self.text[start..];
        let cell = &rest[..end - start];
        let cell = &cell[..cell.len() - usize::from(cell.last() == Some(&b'\r'))];
        (cell, Short::at(rest, cell.len()))
    }
}

impl Default for Grid {
    fn default() -> Self {
        Self { text: String::new(), starts: vec![0], gap: 1, rows: Vec::new() }
    }
}

impl Grid {
    /// Empty past the end of the row.
    #[inline(always)]
    pub fn cell(&self, row: Row, position: usize) -> &str {
        if position >= row.len as usize {
            return "";
        }
        let at = row.first as usize + position;
        &self.text[self.starts[at] as usize..(self.starts[at + 1] - self.gap) as usize]
    }

    pub fn raw_cells<'a>(&'a self, rows: &'a [Row], position: usize) -> RawCells<'a> {
        RawCells { text: self.text.as_bytes(), starts: &self.starts, gap: self.gap, rows, position }
    }

    pub fn cells(&self, row: Row) -> impl Iterator<Item = &str> {
        (0..row.len as usize).map(move |position| self.cell(row, position))
    }

    /// Ends the cell that has been written to `text`.
    #[inline]
    pub fn end_cell(&mut self) {
        self.text.push('\u{1f}');
        self.starts.push(self.text.len() as u32);
    }

    pub fn push_blanks(&mut self, count: usize) {
        let start = self.text.len() as u32;
        self.text.push_str(&"\u{1f}".repeat(count));
        self.starts.extend(start + 1..start + 1 + count as u32);
    }

    pub fn push_cell(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.end_cell();
    }

    /// The cells of the row that has not been ended yet.
    pub fn open_cells(&self) -> usize {
        self.starts.len() - 1 - self.rows.last().map_or(0, |row| (row.first + row.len) as usize)
    }

    pub fn end_row(&mut self, line: u64) {
        let len = self.open_cells() as u32;
        self.rows.push(Row { first: self.starts.len() as u32 - 1 - len, len, line });
    }

    /// The bytes of the row that has most.
    pub fn longest_row(&self) -> usize {
        let bytes = |row: &Row| self.starts[(row.first + row.len) as usize] - self.starts[row.first as usize];
        self.rows.iter().map(bytes).max().unwrap_or(0) as usize
    }

    /// A grid whose columns are the one row of each of these, which are all as long.
    pub fn side_by_side(columns: &[Self], first_line: u64) -> Self {
        const STEP: usize = 48;
        let (len, width) = (columns.first().map_or(0, |column| column.starts.len() - 1), columns.len());
        let mut text = vec![0; columns.iter().map(|column| column.text.len()).sum::<usize>() + STEP];
        let (mut starts, mut end) = (vec![0; len * width + 1], 0);
        for (row, ends) in starts[1..].chunks_mut(width.max(1)).enumerate() {
            for (column, cell_end) in columns.iter().zip(ends) {
                let (start, after) = (column.starts[row] as usize, column.starts[row + 1] as usize);
                let (rest, size) = (&column.text.as_bytes()[start..], after - start);
                // A copy of a fixed size needs no call, and the next cell overwrites what was too much.
                match rest.first_chunk::<STEP>().filter(|_| size <= STEP) {
                    Some(step) => text[end..end + STEP].copy_from_slice(step),
                    None => text[end..end + size].copy_from_slice(&rest[..size]),
                }
                end += size;
                *cell_end = end as u32;
            }
        }
        text.truncate(end);
        let row = |row: usize| Row {
            first: (row * width) as u32,
            len: width as u32,
            line: first_line + row as u64,
        };
        let text = String::from_utf8(text).expect("whole cells of UTF-8 are UTF-8");
        Self { text, starts, gap: 1, rows: (0..len).map(row).collect() }
    }

    /// `text` starts and ends outside quotes.
    pub fn delimited(mut text: String, delimiter: u8, first_line: u64) -> Self {
        let bytes = text.as_bytes();
        if memchr::memchr_iter(b'\r', bytes).any(|at| bytes.get(at + 1) != Some(&b'\n')) {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        if !text.ends_with('\n') {
            text.push('\n');
        }
        match memchr::memchr(b'"', text.as_bytes()) {
            Some(_) => Self::quoted(&without_padding(text, delimiter), delimiter, first_line),
            None => Self::unquoted(text, delimiter, first_line),
        }
    }

    /// Without quotes the cells can stay where they are. A carriage return is padding like any other.
    pub(super) fn unquoted(text: String, delimiter: u8, mut line: u64) -> Self {
        let bytes = text.as_bytes();
        let mut ends = vec![0_u64; bytes.len().div_ceil(64)];
        words::mark(&mut ends, bytes, move |byte: u8| (byte == delimiter) | (byte == b'\n'));
        let mut starts = vec![0; ends.iter().map(|word| word.count_ones() as usize).sum::<usize>() + 1];
        let (mut rows, mut first, mut cells) = (Vec::with_capacity(bytes.len() / 32), 0, 0);
        for (index, mut word) in ends.into_iter().enumerate() {
            while word != 0 {
                let at = index * 64 + word.trailing_zeros() as usize;
                word &= word - 1;
                cells += 1;
                starts[cells as usize] = at as u32 + 1;
                if bytes[at] == b'\n' {
                    rows.push(Row { first, len: cells - first, line });
                    (first, line) = (cells, line + 1);
                }
            }
        }
        Self { text, starts, gap: 1, rows }
    }

    fn quoted(text: &str, delimiter: u8, first_line: u64) -> Self {
        let mut reader = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        let (mut input, mut output, mut ends) = (text.as_bytes(), vec![0; text.len()], [0; 256]);
        let mut grid = Self { gap: 0, ..Self::default() };
        let (mut written, mut row_start, mut line, mut blank_lines) = (0, 0, first_line, 0);
        while !input.is_empty() {
            if grid.open_cells() == 0 {
                let breaks = input.iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
                blank_lines += input[..breaks].iter().filter(|byte| **byte == b'\n').count() as u64;
                (input, line) = (&input[breaks..], first_line + reader.line() - 1 + blank_lines);
            }
            let (result, read, wrote, cells) = reader.read_record(input, &mut output[written..], &mut ends);
            (input, written) = (&input[read..], written + wrote);
            grid.starts.extend(ends[..cells].iter().map(|end| (row_start + end) as u32));
            if result == ReadRecordResult::Record {
                grid.end_row(line);
                row_start = written;
            }
        }
        output.truncate(written);
        grid.text = String::from_utf8(output).expect("taking ASCII out of UTF-8 leaves UTF-8");
        grid
    }
}

/// Where a cell in quotes starts, perhaps with spaces, and where its quotes are.
pub struct Quoted {
    start: usize,
    pub open: usize,
    pub close: Option<usize>,
}

/// `text` starts outside quotes. Only at the start of a cell does a quote open anything.
pub fn quoted_cells(text: &[u8], delimiter: u8) -> impl Iterator<Item = Quoted> {
    let mut quotes = memchr::memchr_iter(b'"', text);
    std::iter::from_fn(move || {
        let (start, open) =
            quotes.by_ref().find_map(|open| match text[..open].iter().rposition(|byte| *byte != b' ') {
                Some(at) => [delimiter, b'\n', b'\r'].contains(&text[at]).then_some((at + 1, open)),
                None => Some((0, open)),
            })?;
        let close = loop {
            match quotes.next() {
                Some(at) if text.get(at + 1) == Some(&b'"') => drop(quotes.next()),
                other => break other,
            }
        };
        Some(Quoted { start, open, close })
    })
}

/// Takes out the spaces before opening quotes, which would make the quotes part of the cell.
fn without_padding(text: String, delimiter: u8) -> String {
    if memchr::memmem::find(text.as_bytes(), b" \"").is_none() {
        return text;
    }
    let (mut tight, mut from) = (String::with_capacity(text.len()), 0);
    for cell in quoted_cells(text.as_bytes(), delimiter).filter(|cell| cell.start < cell.open) {
        tight.push_str(&text[from..cell.start]);
        from = cell.open;
    }
    tight + &text[from..]
}
