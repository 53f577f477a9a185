//! The texts that a formula's values are places in.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Scope;
use crate::model::{Result, ValueType};
use crate::plan::{Formula, OfRow, OfUser, Step, Summary};
use crate::table::{Spellings, Texts};

/// How many of the spellings of a column that ignores case are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Which {
    /// All that its cells are places in.
    All,
    /// One for each value, in no set places. This loads the cells.
    Shown,
}

pub trait HasSpellings {
    fn spellings(&self, scope: &Scope, which: Which) -> Result<Spellings>;
}

impl HasSpellings for OfRow {
    fn spellings(&self, scope: &Scope, which: Which) -> Result<Spellings> {
        match self {
            Self::Column(.., dictionary) => Ok(Spellings::stored(dictionary)),
            Self::Merged(written) if which == Which::Shown => scope.shown_spellings(written),
            Self::Merged(cells)
            | Self::LookedUp { found: cells, .. }
            | Self::Computed { formula: cells, .. } => spellings(scope, cells, which),
            Self::Hour(_)
            | Self::Time { .. }
            | Self::Spelled { .. }
            | Self::Return { .. }
            | Self::NthOrder { .. }
            | Self::FirstOrderDay { .. } => Ok(Spellings::default()),
        }
    }
}

impl HasSpellings for OfUser {
    fn spellings(&self, scope: &Scope, which: Which) -> Result<Spellings> {
        match self {
            Self::Aggregate(_, Summary::Favourite { cells, .. }) if cells.value_type == ValueType::Tags => {
                Ok(scope.cells_axis(cells)?.tag_names())
            }
            Self::Aggregate(_, Summary::Of(_, cells) | Summary::Favourite { cells, .. }) => {
                spellings(scope, cells, which)
            }
            Self::Aggregate(_, Summary::Rows | Summary::Orders(_))
            | Self::Longest(..)
            | Self::NotFollowed(_)
            | Self::Draw { .. }
            | Self::Score { .. } => Ok(Spellings::default()),
        }
    }
}

impl Scope {
    /// None for numbers and dates.
    pub(crate) fn spellings<Input: HasSpellings>(&self, formula: &Formula<Input>) -> Result<Spellings> {
        spellings(self, formula, Which::All)
    }
}

fn spellings<Input: HasSpellings>(
    scope: &Scope,
    formula: &Formula<Input>,
    which: Which,
) -> Result<Spellings> {
    match &formula.step {
        _ if !formula.value_type.is_text() => Ok(Spellings::default()),
        Step::Input(input) => input.spellings(scope, which),
        Step::Constant(label) => {
            Spellings::made(&Vec::from_iter(label.iter().map(ToString::to_string)), true)
        }
        Step::Case(branches, rest) => {
            let results = branches.iter().map(|(_, result)| result).chain([rest]);
            let make = || joined(scope, results, formula.value_type);
            Ok(Spellings::clone(&*scope.cached(formula, make)?))
        }
        Step::Apply(..) | Step::OrZero(_) | Step::Rounded(_) | Step::OfDate(..) | Step::OfNumber(..) => {
            Ok(Spellings::default())
        }
    }
}

/// Each value of any of the results, once. Labels come first, so that theirs is the spelling that stays.
fn joined<'a, Input: HasSpellings + 'a>(
    scope: &Scope,
    results: impl Iterator<Item = &'a Formula<Input>>,
    value_type: ValueType,
) -> Result<Spellings> {
    let mut parts =
        results.map(|result| spellings(scope, result, Which::Shown)).collect::<Result<Vec<_>>>()?;
    let are_labels = parts.iter().all(Spellings::are_labels);
    parts.sort_by_key(|part| !part.are_labels());
    let parts = parts.iter().map(|part| scope.snapshot.texts(part)).collect::<Result<Vec<_>>>()?;
    let mut seen = HashSet::default();
    let texts = parts.iter().flat_map(Texts::iter).filter(|text| seen.insert(value_type.form_of(text)));
    Spellings::made(&Vec::from_iter(texts), are_labels)
}

/// For each result of a `CASE`, where each of its spellings lies among those of the whole.
pub fn translations<Input: HasSpellings>(
    scope: &Scope,
    results: &[&Formula<Input>],
    whole: &Formula<Input>,
) -> Result<Vec<Vec<u32>>> {
    let all = scope.snapshot.texts(&scope.spellings(whole)?)?;
    let places: HashMap<Cow<str>, u32> =
        all.iter().map(|text| whole.value_type.form_of(text)).zip(0..).collect();
    let value_type = whole.value_type;
    let translation = |result: &&Formula<Input>| {
        let texts = scope.snapshot.texts(&scope.spellings(result)?)?;
        // A spelling that is missing is one that no cell holds.
        Ok(texts.par_iter().map(|text| places.get(&value_type.form_of(text)).copied().unwrap_or(0)).collect())
    };
    results.iter().map(translation).collect()
}

/// For each side, numbers that compare as its spellings do with those of the other.
pub fn joint_ranks<Input: HasSpellings>(
    scope: &Scope,
    [left, right]: [&Formula<Input>; 2],
    keep_case: bool,
) -> Result<[Vec<u32>; 2]> {
    let texts = |side| scope.snapshot.texts(&scope.spellings(side)?);
    let sides = [texts(left)?, texts(right)?];
    let form = |text| ValueType::Text { keep_case }.form_of(text);
    let mut all = Vec::from_iter(sides.iter().flat_map(Texts::iter).map(form));
    all.par_sort_unstable();
    Ok(sides.each_ref().map(|side| {
        side.par_iter().map(form).map(|text| all.partition_point(|other| *other < text) as u32).collect()
    }))
}
