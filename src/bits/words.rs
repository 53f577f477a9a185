//! Kernels over plain words of bits, of users or of rows.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i8x64};

use super::{BUCKET_SIZE, BUCKET_WORDS, Place, Words, kernel};
use crate::model::Join;

/// Calls `visit` with the position of each set bit, in order.
#[inline(always)]
pub fn for_each(words: &[u64], mut visit: impl FnMut(usize)) {
    for (index, &word) in words.iter().enumerate() {
        let mut rest = word;
        while rest != 0 {
            visit(index * 64 + rest.trailing_zeros() as usize);
            rest &= rest - 1;
        }
    }
}

pub fn positions(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|rest| *rest != 0).map(move |rest| index * 64 + rest.trailing_zeros() as usize)
    })
}

#[inline(always)]
pub fn contains(words: &[u64], position: impl Into<usize>) -> bool {
    let position = position.into();
    words[position / 64] >> (position % 64) & 1 == 1
}

#[inline(always)]
pub fn insert(words: &mut [u64], position: impl Into<usize>) {
    let position = position.into();
    words[position / 64] |= 1 << (position % 64);
}

pub fn is_empty(words: &[u64]) -> bool {
    words.iter().all(|word| *word == 0)
}

/// Clears the set bits whose position fails a test.
pub fn retain(words: &mut [u64], stays: impl Fn(usize) -> bool) {
    for (index, word) in words.iter_mut().enumerate() {
        for_each(&[*word], |bit| *word ^= u64::from(!stays(index * 64 + bit)) << bit);
    }
}

/// So many set bits.
pub fn ones(len: usize) -> Vec<u64> {
    let mut words = vec![u64::MAX; len.div_ceil(64)];
    truncate(&mut words, len);
    words
}

/// Clears every bit from `len` on.
pub fn truncate(words: &mut [u64], len: usize) {
    if let Some((partial, beyond)) = words.get_mut(len / 64..).and_then(<[u64]>::split_first_mut) {
        *partial &= (1 << (len % 64)) - 1;
        beyond.fill(0);
    }
}

/// Takes the set bits in pairs, and sets instead those from the first of each pair to just before the second.
pub fn fill_between(words: &mut [u64]) {
    let mut is_within = 0;
    for word in words {
        *word = [1, 2, 4, 8, 16, 32].into_iter().fold(*word, |word, shift| word ^ word << shift) ^ is_within;
        is_within = (*word as i64 >> 63) as u64;
    }
}

/// How many bits of a range are set.
#[inline]
pub fn count_between(words: &[u64], range: std::ops::Range<usize>) -> u64 {
    let before =
        |end: usize| words.get(end / 64).map_or(0, |word| (word & ((1 << (end % 64)) - 1)).count_ones());
    count(&words[range.start / 64..range.end / 64]) + u64::from(before(range.end))
        - u64::from(before(range.start))
}

/// The members of a bucket, in order. See [`unpack`].
#[inline(always)]
pub fn places<'a>(members: &Words, buffer: &'a mut Vec<u16>) -> &'a [Place] {
    bytemuck::cast_slice(unpack(members, buffer))
}

/// The set of some places, which may repeat.
pub fn of_places(places: &[Place]) -> Words {
    let mut words = [0; BUCKET_WORDS];
    if places.len() < BUCKET_SIZE / 16 {
        places.iter().for_each(|place| insert(&mut words, *place));
        return words;
    }
    // A byte is set without being read first, unlike a bit.
    let mut is_there: Box<[i8; BUCKET_SIZE]> = bytemuck::zeroed_box();
    places.iter().for_each(|place| is_there[*place] = -1);
    mark_negative(&mut words, &is_there[..], |byte| byte);
    words
}

/// For each place, 1 where it is a member and 0 where not. A byte takes half the instructions of a bit to look up.
pub fn bytes_of(members: &Words) -> Box<[u8; BUCKET_SIZE]> {
    let mut bytes: Box<[u8; BUCKET_SIZE]> = bytemuck::zeroed_box();
    for (bytes, bits) in
        bytes.as_chunks_mut().0.iter_mut().zip(members.iter().flat_map(|word| word.to_le_bytes()))
    {
        *bytes = BYTES_OF_BYTE[usize::from(bits)];
    }
    bytes
}

/// Sets the bit of each of `places` that is a member.
pub fn mark_members(words: &mut [u64], places: &[Place], members: &Words) {
    let is_member = bytes_of(members);
    let bits =
        |places: &[Place]| places.iter().rev().fold(0, |bits, place| bits * 2 + u64::from(is_member[*place]));
    let (whole, tail) = places.as_chunks::<64>();
    for (index, (word, some)) in words.iter_mut().zip(whole).enumerate() {
        // The look-ups keep the processor too busy to look ahead by itself.
        [0, 32].into_iter().for_each(|half| prefetch_index::prefetch_index(places, (index + 16) * 64 + half));
        for (part, some) in some.as_chunks::<16>().0.iter().enumerate() {
            *word |= bits(some) << (part * 16);
        }
    }
    words.get_mut(whole.len()).into_iter().for_each(|word| *word |= bits(tail));
}

/// Sets the bit of each item that passes; leaves the others as they are.
#[inline(always)]
pub fn mark<T: Copy, F: Fn(T) -> bool>(words: &mut [u64], items: &[T], passes: F) {
    mark_negative(words, items, move |item| -i8::from(passes(item)));
}

/// A bit for each negative byte. Every processor has an instruction for this that no plain loop compiles to.
#[inline(always)]
fn pack(flags: &[i8; 64]) -> u64 {
    dispatch!(Level::baseline(), simd => i8x64::from_slice(simd, flags).simd_lt(0).to_bitmask())
}

kernel! {
    pub fn count(words: &[u64]) -> u64 {
        words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    pub fn count_both(a: &[u64], b: &[u64]) -> u64 {
        a.iter().zip(b).map(|(a, b)| u64::from((a & b).count_ones())).sum()
    }

    pub fn combine(words: &mut [u64], join: Join, other: &[u64]) {
        let pairs = words.iter_mut().zip(other);
        match join {
            Join::All => pairs.for_each(|(a, b)| *a &= b),
            Join::Any => pairs.for_each(|(a, b)| *a |= b),
            Join::Odd => pairs.for_each(|(a, b)| *a ^= b),
        }
    }

    pub fn remove(words: &mut [u64], other: &[u64]) {
        words.iter_mut().zip(other).for_each(|(a, b)| *a &= !b);
    }

    fn mark_negative<T: Copy, F: Fn(T) -> i8>(words: &mut [u64], items: &[T], flag_of: F) {
        let (whole, tail) = items.as_chunks::<64>();
        for (word, items) in words.iter_mut().zip(whole) {
            let mut flags = [0_i8; 64];
            for (flag, item) in flags.iter_mut().zip(items) {
                *flag = flag_of(*item);
            }
            *word |= pack(&flags);
        }
        for (index, item) in tail.iter().enumerate() {
            words[whole.len()] |= u64::from(flag_of(*item) < 0) << index;
        }
    }

    /// Writes out the set positions, at most 65,536 of them, and returns those written.
    /// Several at a time, wanted or not, because a branch per bit is mispredicted once a word.
    pub fn unpack<'a>(words: &[u64], buffer: &'a mut Vec<u16>) -> &'a [u16] {
        buffer.resize(buffer.len().max(words.len() * 64 + 264), 0);
        let mut len = 0;
        if count(words) <= 2 * words.len() as u64 {
            let mut filled = [0; BUCKET_SIZE / 64 / 64];
            mark(&mut filled, words, |word| word != 0);
            for_each(&filled, |index| {
                let (mut rest, mut at) = (words[index], len);
                len += rest.count_ones() as usize;
                loop {
                    for slot in &mut buffer[at..at + 4] {
                        *slot = (index * 64 + rest.trailing_zeros() as usize) as u16;
                        rest &= rest.wrapping_sub(1);
                    }
                    at += 4;
                    if rest == 0 {
                        break;
                    }
                }
            });
            return &buffer[..len];
        }
        for (index, word) in words.iter().enumerate() {
            let (room, mut at) = (&mut buffer[len..len + 264], 0_u8);
            for (place, byte) in word.to_le_bytes().into_iter().enumerate() {
                let first = (index * 64 + place * 8) as u16;
                room[usize::from(at)..][..8].copy_from_slice(&BITS_OF_BYTE[usize::from(byte)].map(|bit| first + bit));
                at += byte.count_ones() as u8;
            }
            len += usize::from(at);
        }
        &buffer[..len]
    }
}

/// For each byte, its set bits and then zeros.
static BITS_OF_BYTE: [[u16; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 1_usize);
    while byte < 256 {
        // The same as without its highest bit, and then that bit.
        table[byte] = table[byte ^ 1 << byte.ilog2()];
        table[byte][byte.count_ones() as usize - 1] = byte.ilog2() as u16;
        byte += 1;
    }
    table
};

/// For each byte, a byte for each of its bits.
static BYTES_OF_BYTE: [[u8; 8]; 256] = {
    let (mut table, mut at) = ([[0; 8]; 256], 0);
    while at < 256 * 8 {
        table[at / 8][at % 8] = ((at / 8) >> (at % 8)) as u8 & 1;
        at += 1;
    }
    table
};
