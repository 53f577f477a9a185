//! Recency, frequency and money: scores from 1 to 5, their grid, and named segments.

use std::ops::RangeInclusive;

use super::cross::{CellFigures, cross};
use crate::analysis::{Question, Scope};
use crate::engine::groups::Sum;
use crate::model::{
    Aggregate, Decimal, Error, Function, Grid, Join, Logic, Measure, Result, RowTest, Rule, Table, TableId,
    Test, Value,
};

/// Each with its recency scores and its other scores. Together they cover the grid once.
const SEGMENTS: [(&str, RangeInclusive<usize>, RangeInclusive<usize>); 10] = [
    ("Champions", 5..=5, 4..=5),
    ("Loyal", 3..=4, 4..=5),
    ("Potential loyalists", 4..=5, 2..=3),
    ("New", 5..=5, 1..=1),
    ("Promising", 4..=4, 1..=1),
    ("Need attention", 3..=3, 3..=3),
    ("About to sleep", 3..=3, 1..=2),
    ("Can't lose", 1..=2, 5..=5),
    ("At risk", 1..=2, 3..=4),
    ("Hibernating", 1..=2, 1..=2),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rfm {
    pub table: TableId,
    pub crowd: Rule,
    /// The side of the grid that is not recency.
    pub against: RfmSide,
    pub cuts: RfmCuts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RfmSide {
    #[default]
    Frequency,
    Money,
}

/// Four rising cut points, each closing a score on the right. `None` takes the fifths of all
/// buyers, so that crowds can be compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct RfmCuts {
    /// Days since the last order. The fewest score 5.
    pub recency: Option<[Decimal; 4]>,
    pub frequency: Option<[Decimal; 4]>,
    pub money: Option<[Decimal; 4]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RfmAnswer {
    pub recency_cuts: [Decimal; 4],
    /// Of the other side.
    pub other_cuts: [Decimal; 4],
    /// By recency score, then by the other, each from 1 to 5.
    pub cells: Vec<RfmGroup>,
    pub segments: Vec<RfmGroup>,
    /// Members with no dated order.
    pub unscored: u64,
    pub unscored_rule: Rule,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RfmGroup {
    pub segment: &'static str,
    pub recency: RangeInclusive<usize>,
    pub other: RangeInclusive<usize>,
    /// The sum is net spend.
    pub figures: CellFigures,
    pub rule: Rule,
}

/// A measure and its cut points.
struct Score(Measure, [Decimal; 4]);

impl Score {
    /// `buyers` are those whose fifths give the default cut points.
    fn new(scope: &Scope, measure: Measure, cuts: Option<[Decimal; 4]>, buyers: &Rule) -> Result<Self> {
        if let Some(cuts) = cuts {
            let is_rising = cuts.is_sorted_by(|a, b| a < b);
            return is_rising
                .then_some(Self(measure, cuts))
                .ok_or_else(|| Error::invalid("each cut point must be above the one before"));
        }
        let resolved = scope.resolve(&measure)?;
        let edges = scope.cached(scope.rule_key(("fifths", resolved.key, buyers)), || {
            let values = scope.sliced(&resolved)?;
            let among = values.with_value(&*scope.members(buyers)?);
            let ranks = [1, 2, 3, 4].map(|fifths| (among.len() * fifths).div_ceil(5).saturating_sub(1));
            Ok(crate::engine::edges::Edges(if among.is_empty() {
                vec![0; 4]
            } else {
                values.select(&among, &ranks)
            }))
        })?;
        // Where most share one value, as with one order, the later cuts move up so that no score is skipped.
        let mut previous = i128::MIN;
        let cuts = std::array::from_fn(|at| {
            previous = edges.0[at].max(previous + 1);
            resolved.number(previous)
        });
        Ok(Self(measure, cuts))
    }

    /// `bins` count from 1 at the lowest values.
    fn rule(&self, bins: RangeInclusive<usize>) -> Rule {
        let cut = |bin: usize| self.1.get(bin.wrapping_sub(1)).copied().map(Value::Number);
        Rule::test(self.0.clone(), Test::InBin { above: cut(bins.start() - 1), up_to: cut(*bins.end()) })
    }
}

impl Rfm {
    fn scores(&self, scope: &Scope, table: &Table) -> Result<(Score, Score)> {
        let last_order = Measure::of(table.id, Function::Max, table.needed_date()?)
            .filtered(Logic::Leaf(RowTest::Return).negated());
        let recency = Measure::DaysSince(Box::new(last_order));
        let buyers = Rule::test(recency.clone(), Test::InBin { above: None, up_to: None });
        let no_amount =
            || Error::invalid(format!("this needs an amount, and {} has no amount column", table.name));
        let (other, cuts) = match self.against {
            RfmSide::Frequency => (Measure::aggregate(table.id, Aggregate::Orders), self.cuts.frequency),
            RfmSide::Money => (table.spend().ok_or_else(no_amount)?, self.cuts.money),
        };
        Ok((
            Score::new(scope, recency, self.cuts.recency, &buyers)?,
            Score::new(scope, other, cuts, &buyers)?,
        ))
    }
}

impl Question for Rfm {
    type Answer = RfmAnswer;

    fn answer(&self, scope: &Scope) -> Result<RfmAnswer> {
        let (table, members) = (scope.snapshot.manifest.table(self.table)?, scope.members(&self.crowd)?);
        let (recency, other) = self.scores(scope, table)?;
        let bins = |score: &Score| {
            let measure = scope.resolve(&score.0)?;
            scope.user_groups(&measure, Some(&score.1.map(|cut| cut.floor_units(measure.value_type.scale()))))
        };
        let spend = table.spend().map(|spend| scope.resolve(&spend)).transpose()?;
        let sums = cross(
            scope,
            &members,
            (&*bins(&recency)?, &[5, 4, 3, 2, 1]),
            (&*bins(&other)?, &[0, 1, 2, 3, 4, 5]),
            spend.as_ref(),
        )?;
        // A buyer whose orders have no amounts has spent nothing.
        let score_of_nothing = 1 + other.1.iter().filter(|cut| **cut < Decimal::ZERO).count();
        let group =
            |(segment, down, across): (&'static str, RangeInclusive<usize>, RangeInclusive<usize>)| {
                let (mut total, mut blank) = (Sum::default(), Sum::default());
                for row in down.clone() {
                    across.clone().for_each(|column| total += sums[row - 1][column]);
                    blank += sums[row - 1][0];
                }
                let mut others = vec![other.rule(across.clone())];
                if blank.users > 0 && across.contains(&score_of_nothing) {
                    total += blank;
                    others.push(Rule::test(other.0.clone(), Test::Blank));
                }
                let rule =
                    recency.rule(6 - down.end()..=6 - down.start()).and(Logic::join(Join::Any, others));
                RfmGroup {
                    segment,
                    recency: down,
                    other: across,
                    figures: CellFigures::new(total, spend.as_ref()),
                    rule,
                }
            };
        let cell = |row: usize, column: usize| {
            let segment =
                SEGMENTS.iter().find(|(_, down, across)| down.contains(&row) && across.contains(&column));
            group((segment.map_or("", |(name, ..)| name), row..=row, column..=column))
        };
        let cells = Vec::from_iter(
            (1..=5)
                .flat_map(|row| (1..=5).map(move |column| (row, column)))
                .map(|(row, column)| cell(row, column)),
        );
        let unscored = members.len() - cells.iter().map(|cell| cell.figures.users).sum::<u64>();
        Ok(RfmAnswer {
            recency_cuts: recency.1,
            other_cuts: other.1,
            cells,
            segments: SEGMENTS.map(group).into(),
            unscored,
            unscored_rule: Rule::test(recency.0.clone(), Test::Blank),
        })
    }
}

impl RfmAnswer {
    pub fn cells_grid(&self) -> Grid {
        let scores = Grid::default()
            .counts("recency score", self.cells.iter().map(|cell| *cell.recency.start() as u64))
            .counts("other score", self.cells.iter().map(|cell| *cell.other.start() as u64));
        with_figures(scores, &self.cells)
    }

    pub fn segments_grid(&self) -> Grid {
        with_figures(Grid::default(), &self.segments)
    }
}

fn with_figures(grid: Grid, groups: &[RfmGroup]) -> Grid {
    grid.texts("segment", groups.iter().map(|group| group.segment))
        .counts("users", groups.iter().map(|group| group.figures.users))
        .numbers("spend", groups.iter().map(|group| group.figures.sum))
        .numbers("mean spend", groups.iter().map(|group| group.figures.mean))
}
