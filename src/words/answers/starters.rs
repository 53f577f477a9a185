//! What the ready-made crowds are called.

use crate::analysis::{Starter, StarterKind};
use crate::model::Deed;

impl Starter {
    pub fn name(&self) -> String {
        let doer = self.deed.doer();
        let people = if self.deed == Deed::Bought { "customer" } else { doer };
        match self.kind {
            StarterKind::TopTenth => "Best customers".to_owned(),
            StarterKind::New { .. } => format!("New {people}s"),
            StarterKind::Repeat => format!("Repeat {doer}s"),
            StarterKind::OneTime => format!("One-time {doer}s"),
            StarterKind::Lapsed { is_top_fifth: true, .. } => "Lapsed big spenders".to_owned(),
            StarterKind::Lapsed { .. } => format!("Lapsed {people}s"),
            StarterKind::OneButNotAnother(..) => "Bought A but never B".to_owned(),
        }
    }

    /// One line on who they are.
    pub fn about(&self) -> String {
        let noun = self.deed.noun();
        match &self.kind {
            StarterKind::TopTenth => "The top 10% by spend".to_owned(),
            StarterKind::New { days } => format!("First {noun} in the last {days} days"),
            StarterKind::Repeat => format!("Two {noun}s or more"),
            StarterKind::OneTime => format!("Exactly one {noun}"),
            StarterKind::Lapsed { days, is_top_fifth: true } => {
                format!("Top 20% by spend, no order for over {days} days")
            }
            StarterKind::Lapsed { days, .. } => format!("No {noun} for more than {days} days"),
            StarterKind::OneButNotAnother(one, other) => format!("Such as {one} but never {other}"),
        }
    }
}
