//! What the figures of a crowd are about: a measure, dates, rows and a baseline.

use serde::{Deserialize, Serialize};

use super::{CrowdId, DateRange, Filter, Measure};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Lens {
    /// `None` is the project's main measure. Dates and rows of its own take the place of those below.
    pub measure: Option<Measure>,
    pub dates: DateRange,
    /// On the rows of the measure's table, or else of the main one.
    pub filter: Filter,
    /// `None` is everyone.
    pub baseline: Option<CrowdId>,
}
