//! A crowd's RFM scores beside the baseline's, with what each score stands for.

use super::{Question, Report, Rfm, RfmAnswer, RfmGroup, RfmSide, Scope, Shown, index, percent};
use crate::model::{Decimal, Deed, Result, Rule};

pub struct RfmScores {
    pub deed: Deed,
    pub against: RfmSide,
    pub ours: RfmAnswer,
    pub theirs: RfmAnswer,
    /// How many have scores, in the crowd and in the baseline.
    pub buyers: (u64, u64),
    /// Of the members with no scores, who may have returns or undated orders.
    pub unscored_spend: Option<Decimal>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RfmAgainst(pub Rfm, pub Rule);

impl Question for RfmAgainst {
    type Answer = RfmScores;

    fn answer(&self, scope: &Scope) -> Result<RfmScores> {
        let Self(question, baseline) = self;
        let ours = scope.ask(question)?;
        let theirs = match *baseline == question.crowd {
            true => ours.clone(),
            false => scope.recall(&Rfm { crowd: baseline.clone(), ..question.clone() })?,
        };
        let buyers = |answer: &RfmAnswer| answer.cells.iter().map(|cell| cell.figures.users).sum();
        let spend = scope.snapshot.manifest.table(question.table)?.spend();
        let crowd = question.crowd.clone().and(ours.unscored_rule.clone());
        let unscored = spend
            .filter(|_| ours.unscored > 0)
            .map(|spend| scope.ask(&Report { crowd, measure: Some(spend), ..Report::default() }));
        let unscored_spend = unscored.transpose()?.and_then(|report| report.measure?.sum);
        Ok(RfmScores {
            deed: Deed::of(scope.snapshot.manifest.table(question.table)?),
            unscored_spend,
            against: question.against,
            buyers: (buyers(&ours), buyers(&theirs)),
            ours,
            theirs,
        })
    }
}

impl RfmScores {
    pub fn index(&self, (ours, theirs): (&RfmGroup, &RfmGroup)) -> Option<Decimal> {
        index((ours.figures.users, self.buyers.0), (theirs.figures.users, self.buyers.1))
    }

    /// Of the cell at this place.
    pub fn figure(&self, at: usize, shown: Shown) -> Option<Decimal> {
        match (shown, self.ours.cells[at].figures) {
            (Shown::Percent, cell) => percent(cell.users, self.buyers.0),
            (Shown::Index, _) => self.index((&self.ours.cells[at], &self.theirs.cells[at])),
            (Shown::Total, cell) => cell.sum,
            (Shown::Mean, cell) => cell.mean,
            (_, cell) => Some(cell.users.into()),
        }
    }
}
