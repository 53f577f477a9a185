//! What the window was showing, as it is saved in the project.

use serde::{Deserialize, Serialize};

use super::Sheet;
use crate::model::{CrowdId, Day, Measure, Value};
use crate::ui::analysis;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workspace {
    pub work: Work,
    pub tab: analysis::Tab,
    /// The fields that are unfolded; `None` until the analyst folds or unfolds one.
    pub open_fields: Option<Vec<crate::model::ColumnId>>,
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
    pub by: Option<Measure>,
}

impl Default for OverviewSettings {
    fn default() -> Self {
        Self { edges: Vec::new(), top: 10, by: None }
    }
}
