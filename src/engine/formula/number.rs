//! The two kinds of register. Both hold exact whole numbers of units.
//!
//! A float holds every whole number of up to 53 bits, vector instructions can multiply and divide it, and as NaN
//! it carries a blank through every step. So floats come first, and a tile that nears their limit is done again
//! in 128 bits.

use crate::model::{Decimal, power_of_ten};
use crate::plan::Arithmetic;

/// Below this, [`rounded_quotient`] is exact.
const FLOAT_LIMIT: f64 = (1_u64 << 50) as f64;

#[derive(Clone, Copy)]
pub struct Calculation {
    pub arithmetic: Arithmetic,
    /// The decimals of each side.
    pub scales: [u8; 2],
    /// The decimals that the step keeps.
    pub step: u8,
    /// Those that it is then rounded to.
    pub kept: u8,
}

/// What writes to `results` says whether they all fit.
pub trait Number: Copy + PartialOrd {
    const BLANK: Self;
    const ZERO: Self;
    const ONE: Self;

    fn small(units: i32) -> Self;
    fn of(units: i128) -> Option<Self>;
    /// For a bound, which may lie beyond every value.
    fn nearest(units: i128) -> Self;
    fn is_blank(self) -> bool;
    fn units(self) -> i128;
    fn calculate(calculation: Calculation, left: &[Self], right: &[Self], results: &mut [Self]) -> bool;
    fn rescale(values: &[Self], from: u8, to: u8, results: &mut [Self]) -> bool;
}

/// Half away from zero. Before its floor, a quotient is never so near a whole number as to be rounded onto it.
#[inline(always)]
fn rounded_quotient(above: f64, below: f64) -> f64 {
    ((2.0 * above.abs() + below.abs()) / (2.0 * below.abs())).floor().copysign(above * below)
}

fn factor(decimals: u8) -> f64 {
    10_f64.powi(decimals.into())
}

/// `step` gives a result and the largest size on the way to it.
#[inline(always)]
fn each(left: &[f64], right: &[f64], results: &mut [f64], step: impl Fn(f64, f64) -> (f64, f64)) -> bool {
    let mut too_large = 0;
    for ((result, left), right) in results.iter_mut().zip(left).zip(right) {
        let size;
        (*result, size) = step(*left, *right);
        too_large |= u64::from(size >= FLOAT_LIMIT);
    }
    too_large == 0
}

impl Number for f64 {
    const BLANK: Self = Self::NAN;
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    #[inline(always)]
    fn small(units: i32) -> Self {
        units.into()
    }

    #[inline(always)]
    fn of(units: i128) -> Option<Self> {
        i64::try_from(units).ok().map(|units| units as Self).filter(|units| units.abs() < FLOAT_LIMIT)
    }

    fn nearest(units: i128) -> Self {
        units as Self
    }

    #[inline(always)]
    fn is_blank(self) -> bool {
        self.is_nan()
    }

    #[inline(always)]
    fn units(self) -> i128 {
        (self as i64).into()
    }

    #[inline(always)]
    fn calculate(calculation: Calculation, left: &[Self], right: &[Self], results: &mut [Self]) -> bool {
        let Calculation { arithmetic, scales: [of_left, of_right], step, kept } = calculation;
        let round = |results: &mut [Self], from: u8, to: u8| {
            let divisor = factor(from - to);
            if from > to {
                for result in results {
                    *result = rounded_quotient(*result, divisor);
                }
            }
            divisor < FLOAT_LIMIT
        };
        match arithmetic {
            Arithmetic::Add { skips_blank } | Arithmetic::Subtract { skips_blank } => {
                let sign = if matches!(arithmetic, Arithmetic::Add { .. }) { 1.0 } else { -1.0 };
                let factors = (factor(step - of_left), factor(step - of_right) * sign);
                let fits = each(left, right, results, |a, b| {
                    let (a, b) = (a * factors.0, b * factors.1);
                    let or_zero = |own: Self, other: Self| {
                        if skips_blank & own.is_nan() & !other.is_nan() { 0.0 } else { own }
                    };
                    let (a, b) = (or_zero(a, b), or_zero(b, a));
                    (a + b, a.abs() + b.abs())
                });
                fits & round(results, step, kept)
            }
            Arithmetic::Multiply => {
                each(left, right, results, |a, b| (a * b, (a * b).abs()))
                    & round(results, of_left + of_right, step)
                    & round(results, step, kept)
            }
            Arithmetic::Divide => {
                let (up, down) = (kept + of_right, of_left);
                let factors = (factor(up.saturating_sub(down)), factor(down.saturating_sub(up)));
                // To round once is to round twice, while a divisor is too short to leave a rest that near a half.
                let divisor_weight =
                    if step > kept { (FLOAT_LIMIT / factor(step - kept)).ceil() } else { 1.0 };
                each(left, right, results, |a, b| {
                    let (a, b) = (a * factors.0, b * factors.1);
                    let size =
                        if a.abs() > b.abs() * divisor_weight { a.abs() } else { b.abs() * divisor_weight };
                    (if b == 0.0 { Self::NAN } else { rounded_quotient(a, b) }, size)
                })
            }
        }
    }

    #[inline(always)]
    fn rescale(values: &[Self], from: u8, to: u8, results: &mut [Self]) -> bool {
        let factor = factor(from.abs_diff(to));
        match from < to {
            true => each(values, values, results, |value, _| (value * factor, (value * factor).abs())),
            false => each(values, values, results, |value, _| (rounded_quotient(value, factor), factor)),
        }
    }
}

impl Calculation {
    /// `None` where the result has too many digits.
    fn exactly(self, left: i128, right: i128) -> Option<i128> {
        let skips_blank = matches!(
            self.arithmetic,
            Arithmetic::Add { skips_blank: true } | Arithmetic::Subtract { skips_blank: true }
        );
        let blanks = u8::from(left.is_blank()) + u8::from(right.is_blank());
        if blanks > u8::from(skips_blank) || (self.arithmetic == Arithmetic::Divide && right == 0) {
            return Some(i128::BLANK);
        }
        let decimal = |units: i128, scale| Decimal::new(if units.is_blank() { 0 } else { units }, scale);
        let (a, b) = (decimal(left, self.scales[0]), decimal(right, self.scales[1]));
        let step = |a: Decimal, b: Decimal| match self.arithmetic {
            Arithmetic::Add { .. } => a.checked_add(b),
            Arithmetic::Subtract { .. } => a.checked_add(-b),
            Arithmetic::Multiply => {
                a.checked_mul(b).and_then(|product| product.rounded(product.scale().min(self.step)))
            }
            Arithmetic::Divide => a.checked_div(b, self.step),
        };
        // Trailing zeros may be all that is too much.
        let result = step(a, b).or_else(|| step(a.trimmed(0), b.trimmed(0)))?;
        i128::of(result.rounded(self.kept)?.units())
    }
}

impl Number for i128 {
    const BLANK: Self = Self::MIN;
    const ZERO: Self = 0;
    const ONE: Self = 1;

    fn small(units: i32) -> Self {
        units.into()
    }

    fn of(units: i128) -> Option<Self> {
        Some(units).filter(|units| units.unsigned_abs() < power_of_ten(37).unsigned_abs())
    }

    fn nearest(units: i128) -> Self {
        units.max(Self::BLANK + 1)
    }

    fn is_blank(self) -> bool {
        self == Self::BLANK
    }

    fn units(self) -> i128 {
        self
    }

    fn calculate(calculation: Calculation, left: &[Self], right: &[Self], results: &mut [Self]) -> bool {
        let mut sides = results.iter_mut().zip(left.iter().zip(right));
        sides.all(|(result, (left, right))| {
            calculation.exactly(*left, *right).map(|units| *result = units).is_some()
        })
    }

    fn rescale(values: &[Self], from: u8, to: u8, results: &mut [Self]) -> bool {
        let rescaled = |units: Self| match units.is_blank() {
            true => Some(units),
            false => Self::of(Decimal::new(units, from).rounded(to)?.units()),
        };
        results
            .iter_mut()
            .zip(values)
            .all(|(result, value)| rescaled(*value).map(|units| *result = units).is_some())
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn floats_give_the_exact_result_or_give_up() {
        let (mut random, mut answered) = (rand::rngs::StdRng::seed_from_u64(1), 0);
        for _ in 0..200_000 {
            let scales = [(); 2].map(|()| [0, 2, 6, 14][random.random_range(0..4)]);
            let (arithmetic, step) = match random.random_range(0..4) {
                0 => (Arithmetic::Subtract { skips_blank: false }, scales[0].max(scales[1])),
                1 => (Arithmetic::Multiply, 14.min(scales[0] + scales[1])),
                _ => (Arithmetic::Divide, 14),
            };
            let kept = if random.random_bool(0.5) { step } else { step.min(6) };
            let calculation = Calculation { arithmetic, scales, step, kept };
            let [mut a, b] =
                [(); 2].map(|()| i128::from(random.random::<i64>() >> random.random_range(14..64)));
            if random.random_bool(0.3) {
                // A quotient at, or just beside, half a millionth.
                a = b * (2 * random.random_range(0..9) + 1) / 2_000_000 + random.random_range(-1..=1);
            }
            let mut result = [0.0];
            if f64::calculate(calculation, &[a as f64], &[b as f64], &mut result) {
                let found = if result[0].is_blank() { i128::BLANK } else { result[0].units() };
                assert_eq!(
                    Some(found),
                    calculation.exactly(a, b),
                    "{a} and {b} at {scales:?}, {step}, {kept}"
                );
                answered += 1;
            }
        }
        assert!(answered > 50_000);
    }

    #[test]
    fn a_quotient_is_rounded_to_14_decimals_and_then_to_6() {
        let calculation = Calculation { arithmetic: Arithmetic::Divide, scales: [0, 0], step: 14, kept: 6 };
        let (above, below) = (1000, 2_000_000_001);
        assert_eq!(calculation.exactly(above, below), Some(1));
        assert!(!f64::calculate(calculation, &[above as f64], &[below as f64], &mut [0.0]));
    }
}
