//! The bytes of a blob.
//!
//! ```text
//! cells = base:i64 top:u64 len:u64 zstd(byte planes of the codes, lowest byte first)
//! texts = size:u64 cells(the length of each text) zstd(the texts, in UTF-8)
//! ```
//!
//! Numbers are little-endian, and `size` is that of the `cells` after it.

use super::{Cells, Code, Codes, TextChunk, with_codes};
use crate::bits::kernel;
use crate::model::{Error, Result, limits};

const ZSTD_LEVEL: i32 = 1;
/// zstd cannot shrink anything by more than this, so a larger claim is false.
const MAX_EXPANSION: usize = 1 << 16;

fn unreadable() -> Error {
    Error::Damaged("a block of data cannot be read".to_owned())
}

fn compress(bytes: &[u8], blob: &mut Vec<u8>) {
    blob.extend(zstd::bulk::compress(bytes, ZSTD_LEVEL).expect("zstd only fails for lack of memory"));
}

fn decompress(compressed: &[u8], len: usize) -> Result<Vec<u8>> {
    if len / MAX_EXPANSION > compressed.len() {
        return Err(unreadable());
    }
    zstd::bulk::decompress(compressed, len).ok().filter(|bytes| bytes.len() == len).ok_or_else(unreadable)
}

fn take_u64(bytes: &mut &[u8]) -> Result<u64> {
    let (number, rest) = bytes.split_first_chunk().ok_or_else(unreadable)?;
    *bytes = rest;
    Ok(u64::from_le_bytes(*number))
}

/// Bytes that a code up to `top` needs.
fn planes(top: u64) -> usize {
    (u64::BITS - top.leading_zeros()).div_ceil(8) as usize
}

pub fn encode_cells(cells: &Cells) -> Vec<u8> {
    let mut blob = [cells.base as u64, cells.top, cells.len() as u64].map(u64::to_le_bytes).concat();
    let mut bytes = vec![0; planes(cells.top) * cells.len()];
    with_codes!(&cells.codes, |codes| split_planes(codes, &mut bytes));
    compress(&bytes, &mut blob);
    blob
}

pub fn decode_cells(mut blob: &[u8], len: usize) -> Result<Cells> {
    let (base, top) = (take_u64(&mut blob)? as i64, take_u64(&mut blob)?);
    if take_u64(&mut blob)? != len as u64 || base.checked_add_unsigned(top).is_none() {
        return Err(unreadable());
    }
    let bytes = decompress(blob, planes(top) * len)?;
    let mut codes = Codes::with_capacity(top, len);
    if with_codes!(&mut codes, |codes| join_planes(&bytes, len, codes)) > top {
        return Err(unreadable());
    }
    Ok(Cells { base, top, codes })
}

pub fn encode_texts(chunk: &TextChunk) -> Vec<u8> {
    let lengths: Vec<i64> = chunk.iter().map(|text| text.len() as i64).collect();
    let lengths = encode_cells(&Cells::from_values(&lengths));
    let mut blob = [&(lengths.len() as u64).to_le_bytes(), lengths.as_slice()].concat();
    compress(chunk.text.as_bytes(), &mut blob);
    blob
}

pub fn decode_texts(mut blob: &[u8], len: usize) -> Result<TextChunk> {
    let size = take_u64(&mut blob)? as usize;
    let (lengths, compressed) = blob.split_at_checked(size).ok_or_else(unreadable)?;
    let lengths = decode_cells(lengths, len)?;
    let is_possible = |(low, high): (i64, i64)| low >= 0 && high as usize <= limits::MAX_ROW_BYTES;
    if lengths.has_blank() || !lengths.bounds().is_none_or(is_possible) {
        return Err(unreadable());
    }
    let (mut starts, mut end) = (vec![0; len + 1], 0_u64);
    with_codes!(&lengths.codes, |codes| for (start, code) in starts[1..].iter_mut().zip(codes) {
        end += code.cell(lengths.base) as u64;
        *start = end as u32;
    });
    let end = u32::try_from(end).map_err(|_| unreadable())?;
    let text = String::from_utf8(decompress(compressed, end as usize)?).map_err(|_| unreadable())?;
    if !text.is_ascii() && !starts.iter().all(|start| text.is_char_boundary(*start as usize)) {
        return Err(unreadable());
    }
    Ok(TextChunk { text, starts })
}

kernel! {
    fn split_planes<C: Code>(codes: &[C], bytes: &mut [u8]) {
        for (index, plane) in bytes.chunks_mut(codes.len().max(1)).enumerate() {
            for (byte, code) in plane.iter_mut().zip(codes) {
                *byte = ((*code).into() >> (index % size_of::<C>() * 8)) as u8;
            }
        }
    }

    /// Returns the highest code.
    fn join_planes<C: Code>(bytes: &[u8], len: usize, codes: &mut Vec<C>) -> u64 {
        codes.resize(len, C::truncate(0));
        for (index, plane) in bytes.chunks(len.max(1)).enumerate() {
            for (code, byte) in codes.iter_mut().zip(plane) {
                *code = C::truncate((*code).into() | u64::from(*byte) << (index % size_of::<C>() * 8));
            }
        }
        codes.iter().copied().fold(C::truncate(0), Ord::max).into()
    }
}
