//! Learns a score and saves it.

use super::Project;
use crate::analysis::{Learn, LearntScore};
use crate::model::{Day, Goal, MeasureId, Progress, Result};

impl Project {
    /// In place of any score of that name. A failure leaves that one as it was.
    pub fn learn(
        &self,
        name: &str,
        goal: &Goal,
        as_of: Option<Day>,
        progress: &Progress,
    ) -> Result<MeasureId> {
        self.refresh()?.library.check_score_name(name)?;
        let LearntScore { formula, learnt } =
            self.ask(as_of, progress, |scope| scope.ask(&Learn(goal.clone())))?;
        progress.check()?;
        self.edit(|draft| Ok(draft.library.save_score(name, formula.clone(), learnt.clone())))
    }
}
