//! What the analyst has chosen on the tabs. It is saved in the project, and undo covers it.
//! `None` always stands for a choice that suits the project as it is now.

pub use crate::analysis::Shown;
pub use crate::board::Compared;

use serde::{Deserialize, Serialize};

use crate::analysis::{Direction, FirstRank, PairRank, Ranking, RfmCuts, RfmSide, SharesRank};
use crate::model::{ColumnId, Day, Measure, MeasureId, Period, Sequence, TimeLimit, Value};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub cross: CrossSettings,
    pub activity: ActivitySettings,
    pub journeys: JourneysSettings,
    pub products: ProductsSettings,
    pub rfm: RfmSettings,
    /// The score whose page is open, in place of RFM.
    pub score: Option<MeasureId>,
    pub compare: CompareSettings,
    pub members: MembersSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CrossSettings {
    /// In place of the attributes.
    pub is_open: bool,
    pub rows: Option<Measure>,
    pub columns: Option<Measure>,
    pub shown: Shown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ActivitySettings {
    /// The column whose sum is PV, in place of the number of rows.
    pub count: Option<ColumnId>,
    pub period: Option<Period>,
    pub plotted: Tally,
    pub by: Option<Vec<Key>>,
    pub order: Option<Ranking>,
    pub cohort_period: Option<Period>,
    pub retention_shown: Option<Shown>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JourneysSettings {
    pub funnel: Option<(Sequence, TimeLimit)>,
    pub split: Option<Measure>,
    /// The days within which a next order counts as soon.
    pub soon: Option<u32>,
    pub cohorts_by: Option<Measure>,
    pub cohort_period: Option<Period>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProductsSettings {
    pub column: Option<ColumnId>,
    pub least: Option<u64>,
    pub shares_rank: Option<SharesRank>,
    pub product: Option<Value>,
    pub pair_rank: PairRank,
    pub next_days: Option<u32>,
    pub first_rank: FirstRank,
    pub age: Option<u32>,
    pub shares_direction: Direction,
    pub pair_direction: Direction,
    pub first_direction: Direction,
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
    Weekday,
    Hour,
    NthOrder,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RfmSettings {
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
