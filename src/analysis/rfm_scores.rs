//! A crowd's RFM scores beside the baseline's, with what each score stands for.

use super::{Bin, Report, Rfm, RfmAnswer, RfmGroup, RfmSide, Scope, Shown, index, percent, spelling};
use crate::model::{Decimal, Result, Rule, Value, ValueType};
use crate::words::Deed;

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

impl RfmScores {
    pub fn of(scope: &Scope, question: &Rfm, baseline: &Rule) -> Result<Self> {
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
        Ok(Self {
            deed: Deed::of(scope.snapshot.manifest.table(question.table)?),
            unscored_spend,
            against: question.against,
            buyers: (buyers(&ours), buyers(&theirs)),
            ours,
            theirs,
        })
    }

    /// The other side's name and its letter.
    pub fn side_names(&self) -> (&'static str, &'static str) {
        match self.against {
            RfmSide::Frequency => ("frequency", "F"),
            RfmSide::Money => ("money", "M"),
        }
    }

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

    pub fn explained(shown: Shown) -> String {
        let figure = match shown {
            Shown::Percent => "its share of those who have scores",
            Shown::Index => "its index against the baseline",
            Shown::Total => "its net spend",
            Shown::Mean => "its net spend per buyer",
            _ => "its users",
        };
        format!("Each cell shows {figure}.")
    }

    pub fn recency_values(&self, score: usize) -> String {
        match between(&self.ours.recency_cuts, 5 - score, true).as_str() {
            "≤ 0" => "0 days ago".to_owned(),
            "≤ 1" => "0–1 days ago".to_owned(),
            "1" => "1 day ago".to_owned(),
            values => format!("{values} days ago"),
        }
    }

    /// What earns a score on the other side.
    pub fn other_values(&self, score: usize) -> String {
        let is_count = self.against == RfmSide::Frequency;
        match between(&self.ours.other_cuts, score - 1, is_count).as_str() {
            "≤ 1" | "1" if is_count => format!("1 {}", self.deed.noun()),
            values if is_count => format!("{values} {}s", self.deed.noun()),
            values => format!("{values} spent"),
        }
    }
}

/// The values that fall between two cut points: "3–5", or for money "100–300". `bin` counts from 0.
fn between(cuts: &[Decimal; 4], bin: usize, is_count: bool) -> String {
    let cut = |at: usize| cuts.get(at).copied().map(Value::Number);
    let bin = Bin { above: bin.checked_sub(1).and_then(cut), up_to: cut(bin), users: 0 };
    spelling::bin(&bin, ValueType::Number { scale: if is_count { 0 } else { 2 } })
}
