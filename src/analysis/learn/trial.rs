//! Judges an order of users by what they then did. Users with equal scores share their places.

use super::candidates::decimal;
use super::examples::{Drawn, Examples};
use crate::model::{Cue, Error, Proof, Ranking, Result, Tenth};

/// A pattern ranks at least this well, and this many standard errors better than chance.
const LEAST_AREA: f64 = 0.55;
const CONFIDENCE: f64 = 3.0;

/// The examples of each score, from the highest down.
fn ties(scores: &[f64]) -> Vec<Vec<usize>> {
    let mut order = Vec::from_iter(0..scores.len());
    order.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
    order.chunk_by(|a, b| scores[*a] == scores[*b]).map(<[usize]>::to_vec).collect()
}

/// For each example, the share of users who are ranked above it, with half of its equals.
pub fn places(scores: &[f64], weights: &[f64]) -> Vec<f64> {
    let (all, mut above, mut places) = (weights.iter().sum::<f64>(), 0.0, vec![0.0; scores.len()]);
    for equals in ties(scores) {
        let weight: f64 = equals.iter().map(|row| weights[*row]).sum();
        equals.into_iter().for_each(|row| places[row] = (above + weight / 2.0) / all);
        above += weight;
    }
    places
}

/// See [`Ranking::area`]: how near the gains curve comes to that of perfect foresight.
pub fn area(scores: &[f64], examples: &Examples) -> f64 {
    let gain = |by: &[f64]| examples.covariance(&places(by, &examples.weights), &examples.outcomes);
    (1.0 + gain(scores) / gain(&examples.outcomes)) / 2.0
}

/// The sum of `values` over the top 0%, 1% and so on to 100% of users, per user of all.
fn running(scores: &[f64], values: &[f64], weights: &[f64]) -> Vec<f64> {
    let (all, mut users, mut sum, mut sums) = (weights.iter().sum::<f64>(), 0.0, 0.0, vec![0.0]);
    for equals in ties(scores) {
        let share = equals.iter().map(|row| weights[*row]).sum::<f64>() / all;
        let more = equals.iter().map(|row| weights[*row] * values[*row]).sum::<f64>() / all;
        while sums.len() < 100 && sums.len() as f64 / 100.0 <= users + share {
            sums.push(sum + more * (sums.len() as f64 / 100.0 - users) / share);
        }
        (users, sum) = (users + share, sum + more);
    }
    sums.resize(101, sum);
    sums
}

fn ranking(scores: &[f64], examples: &Examples) -> Ranking {
    let sums = running(scores, &examples.outcomes, &examples.weights);
    Ranking {
        area: decimal(area(scores, examples)),
        gains: sums.iter().map(|sum| decimal(sum / sums[100])).collect(),
    }
}

/// Spearman's test, which a few large spenders cannot sway.
fn beats_chance(scores: &[f64], outcomes: &[f64]) -> bool {
    let alike = Examples { weights: vec![1.0; scores.len()], ..Examples::default() };
    let [a, b] = [scores, outcomes].map(|values| places(values, &alike.weights));
    let correlation = alike.covariance(&a, &b) / (alike.covariance(&a, &a) * alike.covariance(&b, &b)).sqrt();
    correlation * (scores.len() as f64).sqrt() >= CONFIDENCE
}

pub struct Trial<'a> {
    pub drawn: &'a Drawn,
    pub examples: &'a Examples,
    /// By a model that had not seen the example.
    pub scores: Vec<f64>,
    /// Whether the scores are meant to match the outcomes, and not only to rank them.
    pub predicts: bool,
    /// Rankings by one cue each.
    pub rivals: Vec<(Cue, Vec<f64>)>,
}

impl Trial<'_> {
    /// Fails where the scores did no better than chance.
    pub fn proof(self) -> Result<Proof> {
        let (examples, scores) = (self.examples, &self.scores[..]);
        let own = ranking(scores, examples);
        if own.area.to_f64() < LEAST_AREA || !beats_chance(scores, &examples.outcomes) {
            return Err(Error::invalid(format!(
                "there is no pattern to go by: when tried, a score ranked users no better than chance could \
                 ({:.2}, where 0.5 is chance and 1 is perfect), so none is saved",
                own.area.to_f64()
            )));
        }
        let [predicted, actual] =
            [scores, &examples.outcomes].map(|of| running(scores, of, &examples.weights));
        let mean = |sums: &[f64], tenth: usize| decimal((sums[10 * tenth + 10] - sums[10 * tenth]) * 10.0);
        let tenth = |tenth| Tenth {
            predicted: self.predicts.then(|| mean(&predicted, tenth)),
            actual: mean(&actual, tenth),
        };
        let rivals = self.rivals.into_iter().map(|(cue, scores)| (cue, ranking(&scores, examples)));
        Ok(Proof {
            users: self.drawn.among(),
            sample: self.drawn.sample(),
            ranking: own,
            simple: rivals.max_by_key(|(_, ranking)| ranking.area),
            tenths: (0..10).map(tenth).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_area_is_the_share_of_pairs_in_the_right_order() {
        let (outcomes, weights) = (vec![1.0, 0.0, 1.0, 0.0], vec![1.0, 1.0, 1.0, 7.0]);
        let examples = Examples { signals: Vec::new(), outcomes, weights };
        let found = ranking(&[3.0, 2.0, 2.0, 1.0], &examples);
        // Of 16 pairs, one is a tie.
        assert_eq!(found.area, decimal(15.5 / 16.0));
        assert_eq!([10, 20, 30, 100].map(|top| found.held_by_top(top).to_f64()), [0.5, 0.75, 1.0, 1.0]);
    }
}
