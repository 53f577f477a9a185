//! A column that could take a role, and what its first cells say about it.

use std::sync::{LazyLock, OnceLock};

use foldhash::{HashMap, HashSet};

use super::Evidence;
use crate::import::{cell, names};
use crate::model::recipe::DecimalMark;
use crate::model::{ValueType, composed, normalize_key};

static NOTHING_SEEN: LazyLock<Evidence> = LazyLock::new(Evidence::default);

pub struct Candidate<'a> {
    pub name: &'a str,
    pub value_type: ValueType,
    /// The first cells; none for a looked-up column.
    pub cells: &'a [String],
    /// How many of them are from each file.
    pub file_rows: &'a [usize],
    pub evidence: &'a Evidence,
    pub is_looked_up: bool,
    values: OnceLock<HashSet<String>>,
    numbers: OnceLock<Vec<Option<f64>>>,
    repeats: OnceLock<f64>,
}

impl<'a> Candidate<'a> {
    pub fn own(name: &'a str, value_type: ValueType, cells: &'a [String], evidence: &'a Evidence) -> Self {
        let (values, numbers, repeats) = Default::default();
        Self {
            name,
            value_type,
            cells,
            file_rows: &[],
            evidence,
            is_looked_up: false,
            values,
            numbers,
            repeats,
        }
    }

    pub fn looked_up(name: &'a str, value_type: ValueType) -> Self {
        Self { is_looked_up: true, ..Self::own(name, value_type, &[], &NOTHING_SEEN) }
    }

    /// A column of a table that the project has, by some of its values.
    pub fn stored(name: &'a str, values: &'a [String]) -> Self {
        Self::own(name, ValueType::TEXT, values, &NOTHING_SEEN)
    }

    pub fn real_cells(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !names::is_placeholder(cell))
    }

    /// Its different cells, as keys.
    pub fn values(&self) -> &HashSet<String> {
        self.values.get_or_init(|| {
            self.real_cells().map(|cell| normalize_key(&composed(cell)).into_owned()).collect()
        })
    }

    pub fn numbers(&self) -> &[Option<f64>] {
        let [point, comma] = self.evidence.by_mark;
        let mark = if comma > point { DecimalMark::Comma } else { DecimalMark::Point };
        let number =
            |cell: &String| cell::number(cell, mark).or_else(|| cell::number(cell, DecimalMark::Point));
        self.numbers
            .get_or_init(|| self.cells.iter().map(|cell| Some(number(cell)?.value.to_f64())).collect())
    }

    pub fn filled_numbers(&self) -> impl Iterator<Item = f64> + Clone {
        self.numbers().iter().flatten().copied()
    }

    /// The share of its cells that repeat an earlier one of their file. Two exports of one list repeat each other.
    pub fn repeats(&self) -> f64 {
        *self.repeats.get_or_init(|| {
            let (mut rest, mut all, mut different) = (self.cells, 0, 0);
            for rows in self.file_rows.iter().chain([&usize::MAX]) {
                let own;
                (own, rest) = rest.split_at(rest.len().min(*rows));
                let real = Vec::from_iter(own.iter().filter(|cell| !names::is_placeholder(cell)));
                (all, different) = (all + real.len(), different + HashSet::from_iter(real).len());
            }
            (all - different) as f64 / all.max(1) as f64
        })
    }

    /// The share of its cells that are filled.
    pub fn fullness(&self) -> f64 {
        let filled = self.cells.iter().filter(|cell| !cell::is_null(cell)).count();
        if self.cells.is_empty() { 1.0 } else { filled as f64 / self.cells.len() as f64 }
    }

    pub fn has_decimals(&self) -> bool {
        self.value_type.is_number() && self.filled_numbers().any(|number| number.fract() != 0.0)
    }

    pub fn is_emails(&self) -> bool {
        self.evidence.nearly_all(self.evidence.emails)
    }

    /// As in `王**` and `138****8000`.
    pub fn is_masked(&self) -> bool {
        self.real_cells().filter(|cell| cell.contains('*')).count() * 2 > self.real_cells().count()
    }

    pub fn is_whole_numbers(&self) -> bool {
        self.values().iter().all(|value| value.bytes().all(|byte| byte.is_ascii_digit()))
    }

    /// Of the rows on which a value of `group` comes again: how many there are, and on how many this column
    /// has changed.
    pub fn changes_within(&self, group: &Self) -> (usize, usize) {
        let (mut firsts, mut again, mut changed) = (HashMap::default(), 0, 0);
        let rows = group.cells.iter().zip(self.cells).filter(|(key, own)| !key.is_empty() && !own.is_empty());
        for (key, own) in rows {
            if let Some(first) = firsts.insert(key, own) {
                (again, changed) = (again + 1, changed + usize::from(first != own));
            }
        }
        (again, changed)
    }
}
