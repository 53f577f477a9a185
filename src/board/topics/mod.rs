//! The kinds of card, each with what was chosen on it, and the way from one to its exhibit.

mod asking;
mod crowds;
mod grids;
mod groups;
mod headlines;
mod journeys;
mod people;
mod products;
mod scores;
mod series;

pub(super) use asking::Asking;
pub use crowds::Compared;
pub use products::Range;

use serde::{Deserialize, Serialize};

use super::Exhibit;
use crate::analysis::{
    Breakdown, Field, FirstRank, GroupBy, NamedField, PairRank, Ranking, RfmCuts, RfmSide, Scope, SharesRank,
    Shown, SortBy, Statistic,
};
use crate::contact::Cleared;
use crate::model::{
    End, Error, Measure, MeasureId, Period, Pin, Result, Sequence, TableId, TimeLimit, Value,
};

/// The crowd, baseline, dates and rows come from the pin. Measures and fields are within the lens already.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Topic {
    Figures,
    Orders {
        table: TableId,
    },
    Totals {
        table: TableId,
        statistics: Vec<(Statistic, String)>,
    },
    /// With no edges, bins that suit everyone.
    Distribution {
        edges: Vec<Value>,
    },
    Concentration,
    Trend {
        table: TableId,
        period: Period,
        statistics: Vec<(Statistic, String)>,
        plotted: Statistic,
    },
    Split {
        name: String,
        field: Field,
    },
    Breakdown {
        table: TableId,
        by: Vec<GroupBy>,
        statistics: Vec<(Statistic, String)>,
        order: Ranking,
    },
    Profile {
        fields: Vec<NamedField>,
    },
    Traits {
        fields: Vec<NamedField>,
    },
    Segments {
        table: TableId,
        against: RfmSide,
        cuts: RfmCuts,
    },
    Scores {
        table: TableId,
        against: RfmSide,
        cuts: RfmCuts,
        shown: Shown,
    },
    Cross {
        rows: Measure,
        columns: Measure,
        shown: Shown,
    },
    Retention {
        table: TableId,
        period: Period,
        shown: Shown,
    },
    Funnel {
        sequence: Sequence,
        limit: TimeLimit,
        by: Option<Measure>,
    },
    Ladder {
        table: TableId,
        soon: u32,
    },
    CohortValue {
        table: TableId,
        period: Period,
        by: Option<Measure>,
    },
    ProductShares {
        range: Range,
        rank: SharesRank,
    },
    BoughtWith {
        range: Range,
        product: Value,
        days: u32,
        rank: PairRank,
    },
    FirstProducts {
        range: Range,
        age: u32,
        rank: FirstRank,
    },
    Gains {
        score: MeasureId,
    },
    Tenths {
        score: MeasureId,
    },
    Reasons {
        score: MeasureId,
    },
    SideBySide {
        crowds: Vec<Compared>,
        spend: Option<Measure>,
    },
    Overlaps {
        crowds: Vec<Compared>,
    },
    /// Over so many days, which end so many before the as-of date.
    Movement {
        crowd: Compared,
        days: i32,
        days_ago: i32,
    },
    SavedCrowds {
        measures: Vec<Measure>,
        shown: Shown,
    },
    Top {
        size: u32,
        beside: Option<Measure>,
    },
    Members {
        columns: Vec<Measure>,
        order: Option<(SortBy, End)>,
    },
}

impl From<&Breakdown> for Topic {
    fn from(Breakdown { activity, statistics, order, .. }: &Breakdown) -> Self {
        Self::Breakdown {
            table: activity.table,
            by: activity.by.clone(),
            statistics: statistics.clone(),
            order: *order,
        }
    }
}

impl Topic {
    pub fn of(pin: &Pin) -> Result<Self> {
        Self::deserialize(&pin.topic).map_err(|_| Error::invalid("this card needs a newer Crowdlens"))
    }

    pub fn stored(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// The scope to ask it in: in a linked project that can reach its server, the main figures come from there.
    pub(super) fn scope(&self, scope: &Scope) -> Scope {
        let is_main = matches!(
            self,
            Self::Figures
                | Self::Distribution { .. }
                | Self::Top { .. }
                | Self::Split { field: Field::PerUser(_), .. }
        );
        if is_main && scope.remote.is_some() { scope.exact() } else { scope.clone() }
    }

    /// Whether it needs a line to itself.
    pub fn is_wide(&self) -> bool {
        match self {
            Self::Concentration | Self::Split { .. } | Self::Overlaps { .. } | Self::Top { .. } => false,
            Self::Tenths { .. } | Self::Reasons { .. } => false,
            Self::Profile { fields } => fields.len() > 1,
            Self::Breakdown { by, .. } => by.len() > 1,
            _ => true,
        }
    }

    pub(super) fn exhibit(&self, asking: &Asking) -> Result<Exhibit> {
        let table = |id: &TableId| asking.catalog.manifest.table(*id);
        match self {
            Self::Figures => asking.figures(),
            Self::Orders { table: id } => asking.orders(table(id)?),
            Self::Totals { table: id, statistics } => asking.totals(table(id)?, statistics),
            Self::Distribution { edges } => asking.distribution(edges),
            Self::Concentration => asking.concentration(),
            Self::Trend { table: id, period, statistics, plotted } => {
                asking.trend(table(id)?, *period, statistics, *plotted)
            }
            Self::Split { name, field } => asking.split(name, field),
            Self::Breakdown { table: id, by, statistics, order } => {
                asking.breakdown(table(id)?, by, statistics, *order)
            }
            Self::Profile { fields } => asking.profile(fields, false),
            Self::Traits { fields } => asking.profile(fields, true),
            Self::Segments { table: id, against, cuts } => asking.segments(table(id)?, *against, *cuts),
            Self::Scores { table: id, against, cuts, shown } => {
                asking.scores(table(id)?, *against, *cuts, *shown)
            }
            Self::Cross { rows, columns, shown } => asking.cross(rows, columns, *shown),
            Self::Retention { table: id, period, shown } => asking.retention(table(id)?, *period, *shown),
            Self::Funnel { sequence, limit, by } => asking.funnel(sequence, *limit, by.as_ref()),
            Self::Ladder { table: id, soon } => asking.ladder(table(id)?, *soon),
            Self::CohortValue { table: id, period, by } => {
                asking.cohort_value(table(id)?, *period, by.as_ref())
            }
            Self::ProductShares { range, rank } => asking.product_shares(*range, *rank),
            Self::BoughtWith { range, product, days, rank } => {
                asking.bought_with(*range, product, *days, *rank)
            }
            Self::FirstProducts { range, age, rank } => asking.first_products(*range, *age, *rank),
            Self::Gains { score } => asking.gains(*score),
            Self::Tenths { score } => asking.tenths(*score),
            Self::Reasons { score } => asking.reasons(*score),
            Self::SideBySide { crowds, spend } => asking.side_by_side(crowds, spend.as_ref()),
            Self::Overlaps { crowds } => asking.overlaps(crowds),
            Self::Movement { crowd, days, days_ago } => asking.movement(*crowd, *days, *days_ago),
            Self::SavedCrowds { measures, shown } => asking.saved_crowds(measures, *shown),
            Self::Top { size, beside } => asking.top(*size, beside.as_ref()),
            Self::Members { columns, order } => asking.members(columns, order),
        }
    }
}

/// All of one card's table, to copy or save, with a sentence on what it lacks.
pub fn whole_table(scope: &Scope, pin: &Pin) -> Result<(Cleared, Option<String>)> {
    let topic = Topic::of(pin)?;
    let scope = &topic.scope(scope);
    let mut exhibit = topic.exhibit(&Asking::new(scope, pin, None)?)?;
    Ok((exhibit.clear(scope)?.marked(scope), exhibit.cut))
}
