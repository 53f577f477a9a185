//! A learnt score's proof and reasons.

use super::asking::Asking;
use crate::board::{Drawing, Exhibit, Look, Role};
use crate::model::{Decimal, Error, Learnt, MeasureId, Result, Value};
use crate::words::scores;

impl Asking<'_> {
    /// With an exhibit that says what the score is for.
    fn learnt(&self, score: MeasureId, drawing: Drawing) -> Result<(&Learnt, Exhibit)> {
        let named = self.catalog.library.measure(score)?;
        let learnt = named
            .learnt
            .as_deref()
            .ok_or_else(|| Error::invalid(format!("\"{}\" is no longer a learnt score", named.name)))?;
        let about = [scores::goal_label(&learnt.goal, self.catalog), scores::learnt_label(learnt)];
        Ok((learnt, Exhibit::new(drawing).about(about).of_others(true)))
    }

    pub(super) fn gains(&self, score: MeasureId) -> Result<Exhibit> {
        let (learnt, exhibit) = self.learnt(score, Drawing::Lines)?;
        let shares = |gains: &[Decimal]| Vec::from_iter(gains.iter().map(|share| share.to_percent()));
        let mut exhibit = exhibit
            .values("Top users", Look::Percent, (0..=100).map(|percent| Some(Value::number(percent))))
            .numbers("This score", Look::Percent, shares(&learnt.proof.ranking.gains))
            .role(Role::Drawn);
        if let Some((cue, simple)) = &learnt.proof.simple {
            let name = format!("By {}", scores::ranking_label(cue, self.catalog));
            exhibit = exhibit.numbers(name, Look::Percent, shares(&simple.gains)).role(Role::Baseline);
        }
        Ok(exhibit
            .note(format!(
                "Share of {}, by share of users from the highest score down.",
                scores::held_label(&learnt.goal)
            ))
            .note(scores::proof_sentence(learnt, self.catalog, 10)))
    }

    pub(super) fn tenths(&self, score: MeasureId) -> Result<Exhibit> {
        let (learnt, exhibit) = self.learnt(score, Drawing::Bars)?;
        let (tenths, is_amount) = (&learnt.proof.tenths, learnt.goal.is_amount());
        let look = if is_amount { Look::Mean } else { Look::Percent };
        let figure = |figure: Decimal| if is_amount { Some(figure) } else { figure.to_percent() };
        Ok(exhibit
            .texts("By score", (0..tenths.len()).map(scores::tenth_label))
            .numbers("Actual", look, tenths.iter().map(|tenth| figure(tenth.actual)))
            .role(Role::Drawn)
            .numbers("Predicted", look, tenths.iter().map(|tenth| figure(tenth.predicted?)))
            .role(Role::Baseline))
    }

    pub(super) fn reasons(&self, score: MeasureId) -> Result<Exhibit> {
        let (learnt, exhibit) = self.learnt(score, Drawing::Bars)?;
        let columns = scores::reasons_grid(learnt, self.catalog).columns.into_iter();
        let exhibit =
            columns.fold(exhibit, |exhibit, column| exhibit.values(column.name, Look::Plain, column.cells));
        Ok(exhibit
            .role(Role::Drawn)
            .note("Each with all else equal. They go with the outcome, and need not cause it.".to_owned()))
    }
}
