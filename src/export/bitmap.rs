//! Whole-number uids in the portable Roaring format, of 32 or 64 bits.

use roaring::{RoaringBitmap, RoaringTreemap};

use crate::model::{Error, Result, limits};

/// A few kilobytes of runs can stand for billions of uids.
const MAX_VALUES: usize = 100_000_000;
const COOKIES: [[u8; 2]; 2] = [12_346_u16.to_le_bytes(), 12_347_u16.to_le_bytes()];

/// In 32 bits where every uid fits.
pub(super) fn encode<'a>(uids: impl Iterator<Item = &'a str>) -> Result<Vec<u8>> {
    let number = |uid: &str| {
        let is_plain = uid == "0" || uid.starts_with(|first| matches!(first, '1'..='9'));
        uid.parse().ok().filter(|_| is_plain).ok_or_else(|| {
            Error::invalid(format!(
                "a Roaring bitmap holds only plain integers of up to 64 bits, without a sign or leading zeros, \
                 and the uid \"{uid}\" is not one; export as CSV or txt"
            ))
        })
    };
    let mut numbers: Vec<u64> = uids.map(number).collect::<Result<_>>()?;
    numbers.sort_unstable();
    let mut bytes = Vec::new();
    let written = if numbers.last().is_none_or(|last| u32::try_from(*last).is_ok()) {
        RoaringBitmap::from_iter(numbers.into_iter().map(|number| number as u32)).serialize_into(&mut bytes)
    } else {
        RoaringTreemap::from_iter(numbers).serialize_into(&mut bytes)
    };
    written.map(|()| bytes).map_err(|error| Error::invalid(error.to_string()))
}

/// Whether the bytes start as a bitmap does. Its cookie reads ":0" or ";0", but text has no zero byte.
pub fn is_bitmap(bytes: &[u8]) -> bool {
    let has_cookie = |at: usize| COOKIES.iter().any(|cookie| bytes.get(at..at + 2) == Some(cookie));
    let is_wide = has_cookie(12) && bytes[4..8] == [0; 4];
    (has_cookie(0) && bytes.contains(&0)) || is_wide || bytes == [0; 8]
}

/// The uids in a bitmap of either width.
pub fn decode(bytes: &[u8]) -> Result<Vec<String>> {
    let (mut narrow, mut wide) = (bytes, bytes);
    let bitmap = match RoaringBitmap::deserialize_from(&mut narrow) {
        Ok(bitmap) if narrow.is_empty() => Some(RoaringTreemap::from_bitmaps([(0, bitmap)])),
        _ => RoaringTreemap::deserialize_from(&mut wide).ok().filter(|_| wide.is_empty()),
    };
    let bitmap = bitmap.ok_or_else(|| Error::invalid("this Roaring bitmap is damaged or cut short"))?;
    limits::check(
        "the number of uids in a bitmap",
        bitmap.len().try_into().unwrap_or(usize::MAX),
        MAX_VALUES,
    )?;
    Ok(bitmap.iter().map(|uid| uid.to_string()).collect())
}
