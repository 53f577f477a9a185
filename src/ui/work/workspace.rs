//! What the window was showing, as it is saved in the project.

use serde::{Deserialize, Serialize};

use super::Sheet;
use crate::model::{ColumnId, Composed, CrowdId, Day, Item, Measure, Value};
use crate::ui::analysis;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workspace {
    pub work: Work,
    pub tab: analysis::Tab,
    /// The fields that are unfolded; `None` until the analyst folds or unfolds one.
    pub unfolded: Option<Vec<(Option<ColumnId>, String)>>,
}

/// All that undo covers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub sheet: Sheet,
    /// The saved crowd that the sheet was opened from.
    pub saved_as: Option<CrowdId>,
    /// `None` follows the latest date in the data.
    pub as_of: Option<Day>,
    /// `None` is the project's main measure.
    pub measure: Option<Measure>,
    /// `None` is everyone.
    pub baseline: Option<CrowdId>,
    pub overview: OverviewSettings,
    pub analysis: analysis::Settings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OverviewSettings {
    /// Typed bin edges; none means automatic bins.
    pub edges: Vec<Value>,
    pub top: u32,
    /// The breakdown's column, and its name among the fields of that column.
    pub by: Option<(Option<ColumnId>, String)>,
}

impl Work {
    /// Whether the saved crowd is open, is the baseline, or is in a rule.
    pub fn refers_to(&self, crowd: CrowdId) -> bool {
        [self.saved_as, self.baseline].contains(&Some(crowd)) || self.sheet.rule().names(Item::Crowd(crowd))
    }

    /// Typed bin edges belong to what is measured, so only a change of its rows keeps them.
    pub fn set_measure(&mut self, measure: Measure) {
        let aggregate = |measure: &Measure| {
            if let Measure::Aggregate { aggregate, .. } = measure { Some(*aggregate) } else { None }
        };
        let is_alike = aggregate(&measure)
            .is_some_and(|new| self.measure.as_ref().is_none_or(|old| aggregate(old) == Some(new)));
        if !is_alike {
            self.overview.edges.clear();
        }
        self.measure = Some(measure);
    }
}

impl Default for OverviewSettings {
    fn default() -> Self {
        Self { edges: Vec::new(), top: 10, by: None }
    }
}
