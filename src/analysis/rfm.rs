//! Recency, frequency and money: scores from 1 to 5, their grid, and named segments.

use std::ops::RangeInclusive;

use super::cross::{CellFigures, cross};
use super::{Question, Scope};
use crate::bits::Slot;
use crate::engine::groups::Sum;
use crate::model::{
    Decimal, Error, Join, Logic, Measure, Result, Rule, SEGMENTS, Score, Scored, Table, TableId, Test, Value,
};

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
struct Scale(Measure, [Decimal; 4]);

impl Scale {
    fn new(scope: &Scope, table: &Table, score: Score) -> Result<Self> {
        score.check_cuts()?;
        let measure = score.of.measure(table)?;
        let fifths = || {
            let (resolved, buyers) =
                (scope.resolve(&measure)?, scope.planner().users(&Score::buyers(table)?)?);
            Ok::<_, Error>(scope.fifths(&resolved.plan, &buyers)?.map(|cut| resolved.number(cut)))
        };
        let cuts = score.cuts.map_or_else(fifths, Ok)?;
        Ok(Self(measure, cuts))
    }

    /// `bins` count from 1 at the lowest values.
    fn rule(&self, bins: RangeInclusive<usize>) -> Rule {
        let cut = |bin: usize| self.1.get(bin.wrapping_sub(1)).copied().map(Value::Number);
        Rule::test(self.0.clone(), Test::InBin { above: cut(bins.start() - 1), up_to: cut(*bins.end()) })
    }
}

impl Rfm {
    /// The two sides of the grid, as measures: recency, and the other.
    pub fn scores(&self) -> [Score; 2] {
        let other = match self.against {
            RfmSide::Frequency => (Scored::Frequency, self.cuts.frequency),
            RfmSide::Money => (Scored::Money, self.cuts.money),
        };
        [(Scored::Recency, self.cuts.recency), other].map(|(of, cuts)| Score { table: self.table, of, cuts })
    }
}

impl Question for Rfm {
    type Answer = RfmAnswer;

    fn answer(&self, scope: &Scope) -> Result<RfmAnswer> {
        let (table, members) = (scope.snapshot.manifest.table(self.table)?, scope.members(&self.crowd)?);
        let [recency, other] = self.scores().map(|score| Scale::new(scope, table, score));
        let (recency, other) = (recency?, other?);
        let bins = |score: &Scale| {
            let measure = scope.resolve(&score.0)?;
            scope.user_groups(
                &measure.plan,
                Some(&score.1.map(|cut| cut.floor_units(measure.value_type.scale()))),
            )
        };
        let spend = table.spend().map(|spend| scope.resolve(&spend)).transpose()?;
        let sums = cross(
            scope,
            &members,
            (&*bins(&recency)?, &[5, 4, 3, 2, 1].map(Slot)),
            (&*bins(&other)?, &[0, 1, 2, 3, 4, 5].map(Slot)),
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
                    // One whose orders have no amounts is a buyer all the same.
                    figures: CellFigures::new(Sum { valued: total.users, ..total }, spend.as_ref()),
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
