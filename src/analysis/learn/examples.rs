//! The users that a score is learnt from or tried on, as a table of floats.

use rayon::prelude::*;

use crate::analysis::Scope;
use crate::bits::{Bucket, Place, UserSet, words};
use crate::engine::chosen::Chosen;
use crate::model::{Measure, Result, UserId};
use crate::table::{BLANK, Texts};

/// About how many users stand for those with the outcome, and how many for those without.
const MOST_OF_A_KIND: u64 = 25_000;

/// Gives each user a lot by their uid alone, so that a sample, and its order, owe nothing to other rows.
pub struct Lots(Vec<Vec<u32>>);

impl Lots {
    pub fn of(scope: &Scope) -> Result<Self> {
        let Texts { chunks } = scope.snapshot.texts(&scope.snapshot.manifest.uids)?;
        let lot = |uid: &str| xxhash_rust::xxh3::xxh3_64(uid.as_bytes()) as u32;
        scope.map_buckets(|bucket| chunks[bucket].iter().map(lot).collect()).map(Self)
    }

    /// Of those with the outcome and of those without, all or else a sample. So a rare outcome keeps all its users.
    pub fn draw(&self, scope: &Scope, among: &UserSet, with_outcome: &UserSet) -> Result<Drawn> {
        let without = among.clone().without(with_outcome);
        let with = among.clone().without(&without);
        let mut drawn = Vec::new();
        for (has_outcome, users) in [(true, &with), (false, &without)] {
            let size = users.len();
            let limit = (MOST_OF_A_KIND << 32) / size.max(1);
            let of_bucket = |bucket: Bucket| {
                let lots = words::positions(&users.buckets()[bucket])
                    .map(Place::at)
                    .map(|place| (self.0[bucket][place], place));
                let lucky = lots.filter(|(lot, _)| u64::from(*lot) < limit);
                Vec::from_iter(lucky.map(|(lot, place)| (lot, bucket.user(place))))
            };
            let lucky = scope.map_buckets(of_bucket)?.concat();
            let weight = size as f64 / lucky.len() as f64;
            drawn.extend(lucky.into_iter().map(|(lot, user)| (lot, user, has_outcome, weight)));
        }
        drawn.par_sort_unstable_by_key(|(lot, user, ..)| (*lot, *user));
        Ok(Drawn {
            users: drawn.iter().map(|(_, user, ..)| *user).collect(),
            outcomes: drawn.iter().map(|(_, _, has_outcome, _)| f64::from(*has_outcome)).collect(),
            weights: drawn.iter().map(|(.., weight)| *weight).collect(),
            with_outcome: with.len(),
            without_outcome: without.len(),
        })
    }
}

/// Some users, in an order that is as good as random.
pub struct Drawn {
    pub users: Vec<UserId>,
    pub outcomes: Vec<f64>,
    pub weights: Vec<f64>,
    /// Among all that they were drawn from.
    pub with_outcome: u64,
    pub without_outcome: u64,
}

impl Drawn {
    pub fn among(&self) -> u64 {
        self.with_outcome + self.without_outcome
    }

    /// How many there are, if they are not all.
    pub fn sample(&self) -> Option<u64> {
        Some(self.users.len() as u64).filter(|drawn| *drawn < self.among())
    }

    /// Each measure's values as of the scope's date, with 0 for a blank.
    pub fn read(&self, scope: &Scope, measures: &[Measure]) -> Result<Vec<Vec<f64>>> {
        let mut chosen = Chosen::new(scope, &self.users);
        let read = |measure| {
            let values = scope.resolve(measure)?.plan;
            let one = 10_f64.powi(values.value_type.scale().into());
            let cells = chosen.cells(&values)?.to_values();
            scope.progress.advance(1);
            Ok(cells.into_iter().map(|cell| if cell == BLANK { 0.0 } else { cell as f64 / one }).collect())
        };
        measures.iter().map(read).collect()
    }

    pub fn examples(&self, scope: &Scope, signals: &[Measure]) -> Result<Examples> {
        let (outcomes, weights) = (self.outcomes.clone(), self.weights.clone());
        Ok(Examples { signals: self.read(scope, signals)?, outcomes, weights })
    }
}

#[derive(Clone, Default)]
pub struct Examples {
    /// For each signal, its value in each example.
    pub signals: Vec<Vec<f64>>,
    pub outcomes: Vec<f64>,
    /// How many users each stands for.
    pub weights: Vec<f64>,
}

impl Examples {
    pub fn len(&self) -> usize {
        self.outcomes.len()
    }

    pub fn joined<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut whole = Self::default();
        for part in parts {
            whole.signals.resize(part.signals.len(), Vec::new());
            whole.signals.iter_mut().zip(&part.signals).for_each(|(all, more)| all.extend(more));
            whole.outcomes.extend(&part.outcomes);
            whole.weights.extend(&part.weights);
        }
        whole
    }

    pub fn only(&self, rows: &[usize]) -> Self {
        let pick = |values: &Vec<f64>| Vec::from_iter(rows.iter().map(|row| values[*row]));
        let signals = self.signals.par_iter().map(pick).collect();
        Self { signals, outcomes: pick(&self.outcomes), weights: pick(&self.weights) }
    }

    /// With those who have the outcome weighing as much, in all, as those who do not.
    pub fn balanced(mut self) -> Self {
        let with: f64 = self.outcomes.iter().sum();
        let without = self.len() as f64 - with;
        self.weights =
            self.outcomes.iter().map(|outcome| if *outcome > 0.0 { without } else { with }).collect();
        self
    }

    /// For each example, the sum of some signals, each times its weight.
    pub fn points(&self, weights: &[(usize, f64)]) -> Vec<f64> {
        let mut points = vec![0.0; self.len()];
        for (signal, weight) in weights {
            points.iter_mut().zip(&self.signals[*signal]).for_each(|(sum, value)| *sum += weight * value);
        }
        points
    }

    pub fn mean(&self, values: &[f64]) -> f64 {
        let total: f64 = values.iter().zip(&self.weights).map(|(value, weight)| value * weight).sum();
        total / self.weights.iter().sum::<f64>()
    }

    pub fn covariance(&self, a: &[f64], b: &[f64]) -> f64 {
        let means = (self.mean(a), self.mean(b));
        self.mean(&Vec::from_iter(a.iter().zip(b).map(|(a, b)| (a - means.0) * (b - means.1))))
    }
}
