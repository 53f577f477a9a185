//! The cues that a score may go by, and the formula that their weights make.

use super::cues::Candidate;
use super::examples::Examples;
use super::regression::Model;
use crate::model::{ColumnId, Cue, Decimal, Expression, Learnt, Measure, Operator, Reason, UserFormula};

/// With fewer users on either side of the outcome, nothing is learnt or tried.
pub const FEWEST_USERS: u64 = 30;
const WEIGHT_SCALE: u8 = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct LearntScore {
    pub formula: Measure,
    pub learnt: Learnt,
}

pub fn decimal(number: f64) -> Decimal {
    rounded(number, crate::model::limits::MAX_SCALE)
}

fn rounded(number: f64, scale: u8) -> Decimal {
    Decimal::new((number * 10_f64.powi(scale.into())).round() as i128, scale)
}

/// The cues on offer. Their signals are numbered straight through.
pub struct Candidates(pub Vec<Candidate>);

/// A model, written out.
pub struct Written {
    pub formula: UserFormula,
    pub reasons: Vec<Reason>,
    /// Those that it goes by values of.
    pub columns: Vec<ColumnId>,
}

impl Candidates {
    pub fn signals(&self) -> Vec<Measure> {
        self.0.iter().flat_map(|candidate| &candidate.signals).cloned().map(Measure::from).collect()
    }

    /// Each with the places of its signals.
    pub fn placed(&self) -> impl Iterator<Item = (&Candidate, std::ops::Range<usize>)> {
        self.0.iter().scan(0, |next, candidate| {
            let first = std::mem::replace(next, *next + candidate.signals.len());
            Some((candidate, first..*next))
        })
    }

    /// For each signal, whether it is one of recency, frequency and money.
    pub fn essential(&self) -> Vec<bool> {
        let of = |own: &Candidate| vec![!matches!(own.cue, Cue::Other(_) | Cue::Fact(_)); own.signals.len()];
        self.0.iter().flat_map(of).collect()
    }

    pub fn write(&self, model: &Model, examples: &Examples) -> Written {
        let (mut sum, mut reasons, mut columns) =
            (Expression::Number(rounded(model.base, WEIGHT_SCALE)), Vec::new(), Vec::new());
        for (candidate, places) in self.placed() {
            let weights = Vec::from_iter(model.weights.iter().copied().filter(|(at, _)| places.contains(at)));
            let term = |(at, weight): &(usize, f64)| {
                let signal = candidate.signals[at - places.start].clone();
                Expression::Number(rounded(*weight, WEIGHT_SCALE)).apply(Operator::Multiply, signal)
            };
            let Some(formula) = weights.iter().map(term).reduce(|a, b| a.apply(Operator::Add, b)) else {
                continue;
            };
            let points = examples.points(&weights);
            let direction = examples.covariance(&points, &examples.signals[places.start]);
            reasons.push(Reason {
                cue: candidate.cue.clone(),
                points: formula.clone().into(),
                usual: decimal(examples.mean(&points)),
                effect: decimal(examples.covariance(&points, &points).sqrt().copysign(direction)),
            });
            columns.extend(candidate.column.filter(|column| !columns.contains(column)));
            sum = sum.apply(Operator::Add, formula);
        }
        reasons.sort_by_key(|reason| reason.effect.min(-reason.effect));
        Written { formula: Expression::OfNumber(model.link, Box::new(sum)), reasons, columns }
    }
}
