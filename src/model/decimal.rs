//! Exact decimal numbers, wide enough for any sum of a 64-bit column.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Error, limits::MAX_SCALE};

const MAX_DIGITS: u8 = 38;

/// `units / 10^scale`. The scale shows in print (`1.50`) and not in comparisons.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Decimal {
    units: i128,
    scale: u8,
}

const POWERS_OF_TEN: [i128; MAX_DIGITS as usize + 1] = {
    let (mut powers, mut exponent) = ([1; MAX_DIGITS as usize + 1], 1);
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

pub const fn power_of_ten(exponent: u8) -> i128 {
    POWERS_OF_TEN[exponent as usize]
}

/// Rounds half away from zero.
pub fn divide_rounded(dividend: i128, divisor: i128) -> i128 {
    let (quotient, rest) = (dividend / divisor, (dividend % divisor).unsigned_abs());
    let reaches_half = rest >= divisor.unsigned_abs() - rest;
    quotient + i128::from(reaches_half) * dividend.signum() * divisor.signum()
}

impl Decimal {
    pub const ZERO: Self = Self::new(0, 0);

    pub const fn new(units: i128, scale: u8) -> Self {
        Self { units, scale }
    }

    pub fn units(self) -> i128 {
        self.units
    }

    pub fn scale(self) -> u8 {
        self.scale
    }

    /// The nearest number with exactly `scale` decimals, where that fits.
    pub fn rounded(self, scale: u8) -> Option<Self> {
        let units = match scale.checked_sub(self.scale) {
            Some(more) => self.units.checked_mul(power_of_ten(more))?,
            None => divide_rounded(self.units, power_of_ten(self.scale - scale)),
        };
        Some(Self::new(units, scale))
    }

    /// The same number without trailing zeros, down to `least_scale` decimals.
    pub fn trimmed(mut self, least_scale: u8) -> Self {
        while self.scale > least_scale && self.units % 10 == 0 {
            self = Self::new(self.units / 10, self.scale - 1);
        }
        self
    }

    /// The most units of `scale` that do not exceed this number. Saturates far outside any sum.
    pub fn floor_units(self, scale: u8) -> i128 {
        const FAR: i128 = i128::MAX / 2;
        let units = match scale.checked_sub(self.scale) {
            Some(more) => self.units.saturating_mul(power_of_ten(more)),
            None => self.units.div_euclid(power_of_ten(self.scale - scale)),
        };
        units.clamp(-FAR, FAR)
    }

    /// The fewest units of `scale` that reach this number.
    pub fn ceil_units(self, scale: u8) -> i128 {
        -(-self).floor_units(scale)
    }

    pub fn checked_add(self, other: Self) -> Option<Self> {
        let scale = self.scale.max(other.scale);
        let units = self.rounded(scale)?.units.checked_add(other.rounded(scale)?.units)?;
        Some(Self::new(units, scale))
    }

    pub fn checked_mul(self, other: Self) -> Option<Self> {
        let scale = Some(self.scale + other.scale).filter(|scale| *scale <= MAX_DIGITS)?;
        Some(Self::new(self.units.checked_mul(other.units)?, scale))
    }

    /// The quotient rounded to `scale` decimals; `None` for a zero divisor or an overflow.
    pub fn checked_div(self, divisor: Self, scale: u8) -> Option<Self> {
        let shift = i32::from(scale) + i32::from(divisor.scale) - i32::from(self.scale);
        let factor = *POWERS_OF_TEN.get(shift.unsigned_abs() as usize)?;
        let (above, below) = if shift >= 0 {
            (self.units.checked_mul(factor)?, divisor.units)
        } else {
            (self.units, divisor.units.checked_mul(factor)?)
        };
        (below != 0).then(|| Self::new(divide_rounded(above, below), scale))
    }

    /// This total shared among `count`, to six decimals; `None` among none.
    pub fn mean_of(self, count: u64) -> Option<Self> {
        self.checked_div(count.into(), MAX_SCALE)
    }

    /// This many percent, as a fraction.
    pub fn from_percent(percent: Self) -> Option<Self> {
        percent.checked_mul(Self::new(1, 2))
    }

    /// This fraction, in percent.
    pub fn to_percent(self) -> Option<Self> {
        self.rounded(self.scale.max(2)).map(|fraction| Self::new(fraction.units, fraction.scale - 2))
    }

    /// For drawing only.
    pub fn to_f64(self) -> f64 {
        self.units as f64 / power_of_ten(self.scale) as f64
    }

    fn whole_and_fraction(self) -> (i128, i128) {
        let one = power_of_ten(self.scale);
        (self.units / one, self.units % one * power_of_ten(MAX_DIGITS - self.scale))
    }
}

macro_rules! from_whole_numbers {
    ($($whole:ty),*) => {$(
        impl From<$whole> for Decimal {
            fn from(whole: $whole) -> Self {
                Self::new(whole.into(), 0)
            }
        }
    )*};
}

from_whole_numbers!(i32, u32, i64, u64);

impl std::ops::Neg for Decimal {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(self.units.saturating_neg(), self.scale)
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        self.whole_and_fraction().cmp(&other.whole_and_fraction())
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}

impl Hash for Decimal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.whole_and_fraction().hash(state);
    }
}

impl Decimal {
    /// As it is displayed. Into a string, this is several times quicker than formatting.
    #[inline]
    pub fn write_to(self, text: &mut impl fmt::Write) -> fmt::Result {
        let (mut buffer, size, scale) =
            (itoa::Buffer::new(), self.units.unsigned_abs(), usize::from(self.scale));
        let digits = match u64::try_from(size) {
            Ok(size) => buffer.format(size),
            Err(_) => buffer.format(size),
        };
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
        if self.units < 0 {
            text.write_char('-')?;
        }
        text.write_str(if whole.is_empty() { "0" } else { whole })?;
        if scale > 0 {
            text.write_char('.')?;
            (fraction.len()..scale).try_for_each(|_| text.write_char('0'))?;
        }
        text.write_str(fraction)
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_to(f)
    }
}

/// Reads the plain form only: a sign, digits and a point.
impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = [whole, fraction].concat();
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(Error::invalid(format!("\"{text}\" is not a number")));
        }
        let scale = u8::try_from(fraction.len()).ok().filter(|scale| *scale <= MAX_DIGITS);
        let (Ok(units), Some(scale)) = (digits.parse::<i128>(), scale) else {
            let what = "the number of digits in a number".to_owned();
            return Err(Error::Limit { what, limit: MAX_DIGITS.into() });
        };
        Ok(Self::new(if text.starts_with('-') { -units } else { units }, scale))
    }
}

impl From<Decimal> for String {
    fn from(number: Decimal) -> Self {
        number.to_string()
    }
}

impl TryFrom<String> for Decimal {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Decimal {
        text.parse().unwrap()
    }

    #[test]
    fn prints_as_written() {
        for text in ["0", "-0.05", "12.50", "170141183460469231731687303715884105727"] {
            assert_eq!(number(text).to_string(), text);
        }
        for text in ["", "-", ".", "1e3", "1.2.3", "--1"] {
            assert!(text.parse::<Decimal>().is_err(), "{text}");
        }
    }

    #[test]
    fn compares_by_value() {
        assert_eq!(number("1.50"), number("1.5"));
        assert!(number("-0.5") < number("0.25") && number("-1.5") < number("-1.25"));
    }

    #[test]
    fn rounds_half_away_from_zero() {
        assert_eq!(number("2.5").rounded(0), Some(3.into()));
        assert_eq!(number("-2.5").rounded(0), Some((-3).into()));
        assert_eq!(number("-2.49").rounded(0), Some((-2).into()));
        assert_eq!(number("2.00").mean_of(3).unwrap().to_string(), "0.666667");
        assert_eq!(number("2").mean_of(0), None);
    }

    #[test]
    fn bounds_a_finer_constant() {
        assert_eq!(number("-1.005").floor_units(2), -101);
        assert_eq!(number("-1.005").ceil_units(2), -100);
    }
}
