//! Stated limits, each well above what analysts bring.

use super::{Error, Result};

/// Decimals that a column keeps.
pub const MAX_SCALE: u8 = 6;
pub const MAX_USERS: usize = 1_000_000_000;
pub const MAX_COLUMNS: usize = 16_384;
/// Bytes in one row of a file, and so in one cell.
pub const MAX_ROW_BYTES: usize = 16 << 20;
/// How deep groups, saved crowds and formulas nest.
pub const MAX_DEPTH: usize = 64;
/// Through saved crowds too. A group counts one, and a saved crowd or `top(…)` two.
pub const MAX_NESTING: usize = 4 * MAX_DEPTH;
pub const MAX_RULES: usize = 10_000;
/// What one formula can give: the tiers of a label.
pub const MAX_RESULTS: usize = 1_000;
/// Measures or columns in one formula.
pub const MAX_TERMS: usize = 500;
pub const MAX_PINS: usize = 200;
/// Different values of a column that is analysed as products.
pub const MAX_PRODUCTS: usize = 1_000_000;
/// Of a sequence.
pub const MAX_STEPS: usize = 16;
/// Rows of a top list in a report. The `top(…)` rule takes any number.
pub const MAX_TOP: usize = 1_000_000;
pub const MAX_BINS: usize = 10_000;
/// Periods along each side of a retention grid.
pub const MAX_COHORTS: usize = 1_100;
/// Rows of a grouped answer.
pub const MAX_GROUPS: usize = 5_000_000;

pub fn check(what: &str, count: usize, limit: usize) -> Result<()> {
    if count > limit {
        return Err(Error::Limit { what: what.to_owned(), limit: limit as u64 });
    }
    Ok(())
}

/// Takes one more level of nesting. The deepest that the limits allow needs more stack than a thread starts with.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 << 10, 4 << 20, work)
}

pub fn check_row(bytes: usize) -> Result<()> {
    if bytes > MAX_ROW_BYTES { Err(row_too_long()) } else { Ok(()) }
}

pub fn row_too_long() -> Error {
    Error::invalid(format!("a row is longer than the limit of {} MB", MAX_ROW_BYTES >> 20))
}

/// How deep the brackets outside strings go.
pub fn json_nesting(json: &[u8]) -> usize {
    let (mut depth, mut deepest, mut in_string) = (0_usize, 0, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
