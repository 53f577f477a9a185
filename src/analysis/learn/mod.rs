//! Learns a score: a sum of points for what is known of a user, taken through a curve. The score is a formula
//! over measures, so from then on it is one measure among others.

mod cues;
mod examples;
mod forecast;
mod likeness;
mod reasons;
mod regression;
mod trial;

use cues::Candidate;
use examples::Examples;
pub use reasons::{OwnReason, UserReasons};
use regression::Model;

use super::{Question, Scope};
use crate::model::{
    ColumnId, Cue, Decimal, Expression, Goal, Learnt, Measure, Operator, Reason, Result, UserFormula,
};

/// With fewer users on either side of the outcome, nothing is learnt or tried.
const FEWEST_USERS: u64 = 30;
const WEIGHT_SCALE: u8 = 4;

/// Fails, and says why, where the data cannot give a score worth having.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Learn(pub Goal);

#[derive(Clone, Debug, PartialEq)]
pub struct LearntScore {
    pub formula: Measure,
    pub learnt: Learnt,
}

impl Question for Learn {
    type Answer = LearntScore;

    fn answer(&self, scope: &Scope) -> Result<LearntScore> {
        match &self.0 {
            Goal::Next(forecast) => forecast::learn(scope, forecast),
            Goal::Like { seed, without } => likeness::learn(scope, seed, without),
        }
    }
}

fn decimal(number: f64) -> Decimal {
    rounded(number, crate::model::limits::MAX_SCALE)
}

fn rounded(number: f64, scale: u8) -> Decimal {
    Decimal::new((number * 10_f64.powi(scale.into())).round() as i128, scale)
}

/// The cues on offer. Their signals are numbered straight through.
struct Candidates(Vec<Candidate>);

/// A model, written out.
struct Written {
    formula: UserFormula,
    reasons: Vec<Reason>,
    /// Those that it goes by values of.
    columns: Vec<ColumnId>,
}

impl Candidates {
    fn signals(&self) -> Vec<Measure> {
        self.0.iter().flat_map(|candidate| &candidate.signals).cloned().map(Measure::from).collect()
    }

    /// Each with the places of its signals.
    fn placed(&self) -> impl Iterator<Item = (&Candidate, std::ops::Range<usize>)> {
        self.0.iter().scan(0, |next, candidate| {
            let first = std::mem::replace(next, *next + candidate.signals.len());
            Some((candidate, first..*next))
        })
    }

    /// For each signal, whether it is one of recency, frequency and money.
    fn essential(&self) -> Vec<bool> {
        let of = |own: &Candidate| vec![!matches!(own.cue, Cue::Other(_) | Cue::Fact(_)); own.signals.len()];
        self.0.iter().flat_map(of).collect()
    }

    fn write(&self, model: &Model, examples: &Examples) -> Written {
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
