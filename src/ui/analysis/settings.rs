//! What the analyst has chosen on the tabs. It is saved in the project, and undo covers it.
//! `None` always stands for a choice that suits the project as it is now.

use serde::{Deserialize, Serialize};

use crate::analysis::{RfmCuts, RfmSide};
use crate::model::{ColumnId, CrowdId, DateRange, Day, Filter, Measure, Period, TableId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub cross: CrossSettings,
    pub activity: ActivitySettings,
    pub rfm: RfmSettings,
    pub compare: CompareSettings,
    pub members: MembersSettings,
}

/// The figure in each cell of a grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shown {
    #[default]
    Users,
    Percent,
    Index,
    Total,
    Mean,
    Median,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CrossSettings {
    /// In place of the attributes.
    pub is_open: bool,
    pub rows: Option<Measure>,
    pub columns: Option<Measure>,
    pub shown: Shown,
    pub measure: Option<Measure>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ActivitySettings {
    pub table: Option<TableId>,
    pub range: DateRange,
    pub filter: Filter,
    /// The column whose sum is PV, in place of the number of rows.
    pub count: Option<ColumnId>,
    pub sum: Option<ColumnId>,
    pub period: Option<Period>,
    pub plotted: Tally,
    pub by: Option<Vec<Key>>,
    pub largest_first: Option<Tally>,
    /// In place of the largest first.
    pub in_key_order: bool,
    pub cohort_period: Option<Period>,
    pub retention_shown: Option<Shown>,
}

/// One of the three figures of activity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tally {
    #[default]
    Users,
    Views,
    Sum,
}

/// What rows are broken down by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Key {
    Column(ColumnId),
    Period(Period),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RfmSettings {
    pub table: Option<TableId>,
    pub against: RfmSide,
    pub cuts: RfmCuts,
    pub shown: Shown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CompareSettings {
    pub crowds: Option<Vec<Compared>>,
    pub moving: Compared,
    pub from: Option<Day>,
    pub to: Option<Day>,
    pub measures: Option<Vec<Measure>>,
    pub shown: Option<Shown>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Compared {
    /// The crowd being built.
    #[default]
    Current,
    Everyone,
    Saved(CrowdId),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MembersSettings {
    pub columns: Option<Vec<Measure>>,
    pub order: Option<Order>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Order {
    /// `None` is the uid.
    pub column: Option<Measure>,
    pub highest_first: bool,
}
