//! Fits weights to examples: logistic regression for a chance, and Poisson's for an amount, by Newton's method.

use linfa_linalg::cholesky::InverseC;
use ndarray::{Array1, Array2, ArrayView1, Axis};
use rayon::prelude::*;

use super::examples::Examples;
use crate::model::{Error, NumberFunction, Progress, Result};

/// Pulls each weight towards 0 about as hard as a hundred users could, which steadies signals that move together.
const RIDGE: f64 = 20.0;
const MOST_STEPS: usize = 50;
/// No step moves an example's points further, so that none overshoots.
const LONGEST_STEP: f64 = 4.0;
const SETTLED: f64 = 1e-3;
/// Examples that are worked on together. Their sums are added in order, so threads change nothing.
const BLOCK: usize = 2048;
/// Of the optional signals, how many are tried, and how many can stay.
const MOST_TRIED: usize = 80;
const MOST_KEPT: usize = 32;
/// An optional signal stays if its weight is this many standard errors from 0.
const CONFIDENCE: f64 = 2.5;

pub struct Model {
    pub link: NumberFunction,
    pub base: f64,
    /// Signals by their places, each with its weight.
    pub weights: Vec<(usize, f64)>,
}

impl Model {
    /// The `essential` signals always stay, and the others where they tell something.
    pub fn fit(
        examples: &Examples,
        essential: &[bool],
        link: NumberFunction,
        progress: &Progress,
    ) -> Result<Self> {
        let spreads =
            Vec::from_par_iter(examples.signals.par_iter().map(|values| Spread::of(values, examples)));
        let varying = (0..spreads.len()).filter(|signal| spreads[*signal].deviation > 1e-6);
        let (sure, optional): (Vec<usize>, Vec<usize>) = varying.partition(|signal| essential[*signal]);
        let fit = |optional: &[usize]| {
            Problem::new(examples, &spreads, [&sure[..], optional].concat(), link).solve(progress)
        };
        let tried = strongest(optional.iter().map(|signal| (*signal, spreads[*signal].bearing)), MOST_TRIED);
        let (model, confidences) = fit(&tried)?;
        let judged = tried.iter().copied().zip(confidences.into_iter().skip(sure.len()));
        let kept = strongest(judged.filter(|(_, confidence)| *confidence >= CONFIDENCE), MOST_KEPT);
        if kept == tried { Ok(model) } else { Ok(fit(&kept)?.0) }
    }

    pub fn scores(&self, examples: &Examples) -> Vec<f64> {
        let points = examples.points(&self.weights);
        points.into_iter().map(|points| curve(self.link, self.base + points)).collect()
    }
}

fn curve(link: NumberFunction, points: f64) -> f64 {
    link.of(points.min(NumberFunction::LARGEST_EXPONENT.into())).unwrap_or_default()
}

/// In the order of their places.
fn strongest(signals: impl Iterator<Item = (usize, f64)>, most: usize) -> Vec<usize> {
    let mut signals = Vec::from_iter(signals);
    signals.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut places = Vec::from_iter(signals.into_iter().take(most).map(|(place, _)| place));
    places.sort_unstable();
    places
}

struct Spread {
    mean: f64,
    deviation: f64,
    /// How far it moves with the outcome, either way.
    bearing: f64,
}

impl Spread {
    fn of(values: &[f64], examples: &Examples) -> Self {
        let deviation = examples.covariance(values, values).sqrt();
        let bearing = examples.covariance(values, &examples.outcomes).abs() / deviation;
        Self { mean: examples.mean(values), deviation, bearing }
    }
}

struct Problem<'a> {
    link: NumberFunction,
    signals: Vec<usize>,
    spreads: &'a [Spread],
    /// What an outcome of 1 stands for, so that the currency changes nothing.
    unit: f64,
    /// The points of the mean outcome.
    start: f64,
    blocks: Vec<Block>,
}

struct Block {
    /// A row of ones, and one for each signal in deviations from its mean. Each example is a column.
    signals: Array2<f64>,
    outcomes: Vec<f64>,
    weights: Vec<f64>,
}

/// How the fit changes with the weights, at some weights.
struct Slope {
    gradient: Array1<f64>,
    curvature: Array2<f64>,
    /// Pearson's statistic.
    misfit: f64,
}

impl<'a> Problem<'a> {
    fn new(examples: &Examples, spreads: &'a [Spread], signals: Vec<usize>, link: NumberFunction) -> Self {
        let mean = examples.mean(&examples.outcomes);
        let (unit, start) =
            if link == NumberFunction::Exp { (mean, 0.0) } else { (1.0, (mean / (1.0 - mean)).ln()) };
        let lightest = examples.weights.iter().copied().fold(f64::INFINITY, f64::min);
        let block = |first: usize| {
            let rows = first..examples.len().min(first + BLOCK);
            let mut values = vec![1.0; rows.len()];
            for signal in &signals {
                let Spread { mean, deviation, .. } = spreads[*signal];
                values.extend(
                    examples.signals[*signal][rows.clone()].iter().map(|value| (value - mean) / deviation),
                );
            }
            Block {
                signals: Array2::from_shape_vec((signals.len() + 1, rows.len()), values).expect("whole rows"),
                outcomes: examples.outcomes[rows.clone()].iter().map(|outcome| outcome / unit).collect(),
                weights: examples.weights[rows].iter().map(|weight| weight / lightest).collect(),
            }
        };
        let blocks = (0..examples.len()).into_par_iter().step_by(BLOCK).map(block).collect();
        Self { link, signals, spreads, unit, start, blocks }
    }

    /// The model, and for each of its signals how many standard errors its weight is from 0.
    fn solve(self, progress: &Progress) -> Result<(Model, Vec<f64>)> {
        let size = self.signals.len() + 1;
        let ridge = Array1::from_shape_fn(size, |at| if at == 0 { 0.0 } else { RIDGE });
        let mut weights = Array1::from_shape_fn(size, |at| if at == 0 { self.start } else { 0.0 });
        let unsolved = || Error::invalid("no score could be fitted to these rows");
        for _ in 0..MOST_STEPS {
            progress.check()?;
            let slopes =
                Vec::from_par_iter(self.blocks.par_iter().map(|block| block.slope(self.link, &weights)));
            let Slope { gradient, curvature, misfit } =
                slopes.into_iter().reduce(Slope::plus).ok_or_else(unsolved)?;
            let inverse = (&curvature + Array2::from_diag(&ridge)).invc().map_err(|_| unsolved())?;
            let step = inverse.dot(&(gradient - &ridge * &weights));
            let furthest =
                |block: &Block| block.points(&step).fold(0.0, |most: f64, moved| most.max(moved.abs()));
            let furthest = self.blocks.par_iter().map(furthest).reduce(|| 0.0, f64::max);
            weights += &(step / (furthest / LONGEST_STEP).max(1.0));
            if furthest < SETTLED {
                let users: f64 = self.blocks.iter().flat_map(|block| &block.weights).sum();
                let dispersion = if self.link == NumberFunction::Exp { misfit / users } else { 1.0 };
                let variances = inverse.dot(&curvature).dot(&inverse) * dispersion;
                let confidence = |at: usize| weights[at].abs() / variances[[at, at]].sqrt();
                return Ok((self.model(&weights), (1..size).map(confidence).collect()));
            }
        }
        Err(unsolved())
    }

    /// With weights for the signals as they are.
    fn model(&self, fitted: &Array1<f64>) -> Model {
        let weight = |(signal, weight): (&usize, &f64)| (*signal, weight / self.spreads[*signal].deviation);
        let weights = Vec::from_iter(self.signals.iter().zip(fitted.iter().skip(1)).map(weight));
        let usual: f64 = weights.iter().map(|(signal, weight)| weight * self.spreads[*signal].mean).sum();
        Model { link: self.link, base: fitted[0] + self.unit.ln() - usual, weights }
    }
}

impl Block {
    fn points(&self, weights: &Array1<f64>) -> Array1<f64> {
        weights.view().insert_axis(Axis(0)).dot(&self.signals).remove_axis(Axis(0))
    }

    fn slope(&self, link: NumberFunction, weights: &Array1<f64>) -> Slope {
        let (mut errors, mut firmness, mut misfit) = (Vec::new(), Vec::new(), 0.0);
        for ((points, outcome), weight) in
            self.points(weights).into_iter().zip(&self.outcomes).zip(&self.weights)
        {
            let expected = curve(link, points);
            let variance = if link == NumberFunction::Exp { expected } else { expected * (1.0 - expected) };
            errors.push(weight * (outcome - expected));
            firmness.push(weight * variance);
            misfit += weight * (outcome - expected).powi(2) / variance.max(f64::EPSILON);
        }
        let weighted = &self.signals * &ArrayView1::from(&firmness);
        let errors = ArrayView1::from(&errors).insert_axis(Axis(1));
        let gradient = self.signals.dot(&errors).remove_axis(Axis(1));
        Slope { gradient, curvature: weighted.dot(&self.signals.t()), misfit }
    }
}

impl Slope {
    fn plus(self, other: Self) -> Self {
        Self {
            gradient: self.gradient + other.gradient,
            curvature: self.curvature + other.curvature,
            misfit: self.misfit + other.misfit,
        }
    }
}
