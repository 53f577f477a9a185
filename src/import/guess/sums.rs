//! Which columns add up to which, as in paid = goods − discount + tax.

use super::Candidate;
use crate::import::names;
use crate::import::names::Money;

const ROWS_TRIED: usize = 200;
const MOST_PARTS: usize = 6;

/// What one column is to another.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Same,
    /// With discounts off, or tax and shipping on: nearer to what was paid.
    Later,
    /// Less fees, costs or refunds: what the shop keeps.
    Kept,
}

/// How a part enters a sum.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Unused,
    /// With this sign.
    Money(f64),
    /// As a share of what has been summed so far, times this.
    Rate(f64),
}

/// The discounts, taxes, fees and refunds among a table's columns, in the order that they apply.
pub struct Sums<'a> {
    parts: Vec<Part<'a>>,
}

struct Part<'a> {
    money: Money,
    values: &'a [Option<f64>],
    uses: Vec<Use>,
}

impl<'a> Sums<'a> {
    pub fn new(numbers: &[&'a Candidate]) -> Self {
        let part = |column: &&'a Candidate| {
            let most = column.filled_numbers().map(f64::abs).fold(0.0, f64::max);
            let unit = if most <= 1.0 { 1.0 } else { 0.01 };
            let money = names::money(column.name)?;
            let uses = match money {
                Money::TakenOff => vec![Use::Money(-1.0), Use::Rate(-unit)],
                Money::Added => vec![Use::Money(1.0), Use::Rate(unit)],
                Money::Cost => vec![Use::Money(-1.0), Use::Money(1.0)],
                Money::Refunded => vec![Use::Money(-1.0)],
                _ => return None,
            };
            Some(Part { money, values: column.numbers(), uses: [vec![Use::Unused], uses].concat() })
        };
        let mut parts = Vec::from_iter(numbers.iter().filter_map(part));
        parts.sort_by_key(|Part { money, .. }| *money);
        parts.truncate(MOST_PARTS);
        Self { parts }
    }

    pub fn compare(&self, from: &[Option<f64>], to: &[Option<f64>]) -> Option<Verdict> {
        let uses = self.explain(from, to)?;
        let used = || self.parts.iter().zip(&uses).filter(|(_, how)| **how != Use::Unused);
        let is_kept =
            |(Part { money, .. }, how): (&Part, &Use)| *money != Money::TakenOff && *how == Use::Money(-1.0);
        Some(match () {
            _ if used().next().is_none() => Verdict::Same,
            _ if used().any(|(Part { money, .. }, _)| *money == Money::Cost) && used().any(is_kept) => {
                Verdict::Kept
            }
            _ if used().all(is_kept) => Verdict::Kept,
            _ => Verdict::Later,
        })
    }

    /// Whether an amount is another column with the refunds taken off.
    pub fn is_less_refunds(&self, amount: &Candidate, numbers: &[&Candidate]) -> bool {
        let others = numbers.iter().filter(|other| other.name != amount.name && names::is_amount(other.name));
        others.filter_map(|other| self.explain(other.numbers(), amount.numbers())).any(|uses| {
            self.parts
                .iter()
                .zip(uses)
                .any(|(Part { money, .. }, how)| *money == Money::Refunded && how != Use::Unused)
        })
    }

    /// The way to use the parts that leads from one column to the other on the most rows, if on nearly all.
    fn explain(&self, from: &[Option<f64>], to: &[Option<f64>]) -> Option<Vec<Use>> {
        let both =
            from.iter().zip(to).enumerate().filter_map(|(row, (from, to))| Some((row, (*from)?, (*to)?)));
        // Rows on which the two differ tell the most, so they come first.
        let (mut rows, same): (Vec<_>, Vec<_>) = both.partition(|(_, from, to)| !is_close(*from, *to));
        rows.truncate(ROWS_TRIED);
        if rows.len() * 50 <= same.len() && rows.len() < 2 {
            return (!same.is_empty()).then(|| vec![Use::Unused; self.parts.len()]);
        }
        let most_misses = rows.len() / 10;
        let ways = self.parts.iter().map(|Part { uses, .. }| uses.len()).product();
        (0..ways).map(|way| self.way(way)).find(|uses| {
            let mut misses =
                rows.iter().filter(|(row, from, to)| !is_close(self.sum(*from, *row, uses), *to));
            misses.nth(most_misses).is_none()
        })
    }

    fn way(&self, mut number: usize) -> Vec<Use> {
        let pick = |Part { uses, .. }: &Part| {
            let how = uses[number % uses.len()];
            number /= uses.len();
            how
        };
        self.parts.iter().map(pick).collect()
    }

    fn sum(&self, start: f64, row: usize, uses: &[Use]) -> f64 {
        self.parts.iter().zip(uses).fold(start, |sum, (Part { values, .. }, how)| {
            let part = values.get(row).copied().flatten().unwrap_or(0.0).abs();
            match how {
                Use::Unused => sum,
                Use::Money(sign) => sum + sign * part,
                Use::Rate(unit) => sum * (1.0 + unit * part),
            }
        })
    }
}

/// Each step may have been rounded to the cent.
fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 0.021 + a.abs() * 0.0005
}
