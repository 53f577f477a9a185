//! Short cells in a register. Their lengths vary from row to row, so any loop over their bytes
//! would end where the processor does not expect it; these work on all the bytes at once.

const ONES: u64 = u64::MAX / 0xff;
const MOST_BYTES: usize = 15;

/// Up to 15 bytes, the first lowest, with zeros after them and their count in the highest byte.
#[derive(Clone, Copy, Default)]
pub struct Short(pub u64, pub u64);

/// Has its lowest bit set in the first byte of `word` that is `byte`, if any is.
#[inline(always)]
fn find(word: u64, byte: u8) -> u64 {
    let others = word ^ (ONES * u64::from(byte));
    others.wrapping_sub(ONES) & !others & (ONES * 0x80)
}

impl Short {
    /// Stands for every cell that does not fit. An `Option` would go through memory, which stalls.
    const TOO_LONG: Self = Self(0, u64::MAX);

    /// The first `len` bytes, which must have 16 to be read from.
    #[inline(always)]
    pub fn at(bytes: &[u8], len: usize) -> Self {
        const MASKS: [u128; MOST_BYTES + 1] = {
            let (mut masks, mut len) = ([0; MOST_BYTES + 1], 0);
            while len <= MOST_BYTES {
                masks[len] = (1 << (8 * len)) - 1;
                len += 1;
            }
            masks
        };
        let (Some(bytes), Some(mask)) = (bytes.first_chunk(), MASKS.get(len)) else { return Self::TOO_LONG };
        let bytes = u128::from_le_bytes(*bytes) & mask;
        Self(bytes as u64, (bytes >> 64) as u64 | (len as u64) << 56)
    }

    /// 255 for a cell that does not fit.
    #[inline(always)]
    pub fn len(self) -> usize {
        (self.1 >> 56) as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn fits(self) -> bool {
        self.len() <= MOST_BYTES
    }

    #[inline(always)]
    pub fn is(self, other: Self) -> bool {
        (self.0 ^ other.0) | (self.1 ^ other.1) == 0
    }

    /// Whether it has nothing that would make it another text as a key.
    #[inline(always)]
    pub fn is_plain_key(self) -> bool {
        let has = |byte| find(self.0, byte) | find(self.1, byte);
        has(b'.') | has(b'@') | has(b'+') | has(b',') == 0 && self.0 != u64::from_le_bytes(*b"NULL\0\0\0\0")
    }

    /// The units and decimals of up to eight characters like `12.50`, with or without a minus.
    #[inline(always)]
    pub fn number(self, mark: u8) -> Option<(i64, u8)> {
        if self.len() == 1 {
            return char::from(self.0 as u8).to_digit(10).map(|digit| (digit.into(), 0));
        }
        if char::from(self.0 as u8) == super::NATIVE {
            return Self(self.0 >> 8 | self.1 << 56, self.1 >> 8).leading_number(self.len() - 1, b'.');
        }
        self.leading_number(self.len(), mark)
    }

    #[inline(always)]
    fn leading_number(self, len: usize, mark: u8) -> Option<(i64, u8)> {
        let is_negative = self.0 as u8 == b'-';
        let bytes = if is_negative { self.0 >> 8 | self.1 << 56 } else { self.0 };
        let len = len - usize::from(is_negative);
        let [first, second, ..] = bytes.to_le_bytes();
        if !(1..=8).contains(&len) | (first == mark) | ((first == b'0') & (second != mark) & (len > 1)) {
            return None;
        }
        // With its last digit in the highest byte, and zeros before its first.
        let word = (bytes ^ (ONES * u64::from(b'0'))) << (64 - 8 * len);
        let found = find(word, mark ^ b'0');
        let has_mark = u64::from(found != 0).wrapping_neg();
        let through_mark = (found ^ found.wrapping_sub(1)) & has_mark;
        let digits = (word & !through_mark) | ((word << 8) & through_mark);
        if (digits | digits.wrapping_add(ONES * 0x76)) & (ONES * 0x80) != 0 {
            return None;
        }
        let pairs = (digits.wrapping_mul(2561) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(6_553_601) >> 16) & 0x0000_ffff_0000_ffff;
        let units = (fours.wrapping_mul(42_949_672_960_001) >> 32) as i64;
        Some((
            if is_negative { -units } else { units },
            (u64::from(through_mark.leading_zeros() / 8) & has_mark) as u8,
        ))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::import::cell::{NATIVE, key, plain_number};

    fn short(text: &str) -> Short {
        Short::at(format!("{text}9.@-9999999999999").as_bytes(), text.len())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn numbers_agree_with_the_loop(text in "-?[0-9]{0,5}[.,/ :-]?[0-9]{0,4}[.e]?") {
            let expected = plain_number(text.as_bytes(), b'.').filter(|_| text.strip_prefix('-').unwrap_or(&text).len() <= 8);
            prop_assert_eq!(short(&text).number(b'.'), expected);
            prop_assert_eq!(short(&format!("{NATIVE}{text}")).number(b','), expected);
        }

        #[test]
        fn a_plain_key_is_its_own_spelling(text in "[0-9N][0-9A@.+,EUL]{0,9}[0L]") {
            prop_assert!(!short(&text).is_plain_key() || key(&text).as_deref() == Some(&text));
        }
    }
}
