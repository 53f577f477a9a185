//! A leaderboard of a table's rows: groups ranked within the crowd, beside the baseline.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Activity, ActivityGroup, Group, GroupBy, Question, Scope, index, sort_bands};
use crate::model::{Aggregate, ColumnId, Decimal, End, Filter, Join, Measure, Result, Rule, Table};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Breakdown {
    /// Its `sums` follow from the statistics.
    pub activity: Activity,
    pub baseline: Option<Rule>,
    /// Each with its heading.
    pub statistics: Vec<(Statistic, String)>,
    pub order: Ranking,
    pub most: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Statistic {
    Users,
    /// The sum of a column, or else the number of rows.
    Total(Option<ColumnId>),
    PerUser(Option<ColumnId>),
    /// Of the share of the active users.
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ranking {
    /// By the key at this place.
    Key(usize, End),
    By(Statistic, End),
}

#[derive(Clone, Debug)]
pub struct BreakdownAnswer {
    pub question: Breakdown,

    pub lines: Vec<BreakdownLine>,
    /// How many groups there are in all.
    pub groups: usize,
    /// The users of the crowd, and of the baseline, who have any of the rows.
    pub active: (u64, u64),
}

#[derive(Clone, Debug)]
pub struct BreakdownLine {
    pub key: Vec<Group>,
    pub users: u64,
    pub baseline_users: u64,
    /// One for each statistic.
    pub figures: Vec<Option<Decimal>>,
}

impl Statistic {
    /// Those that must be summed for these, each once.
    pub fn columns(statistics: &[(Self, String)]) -> Vec<ColumnId> {
        let summed = statistics.iter().filter_map(|(statistic, _)| match statistic {
            Self::Total(column) | Self::PerUser(column) => *column,
            Self::Users | Self::Index => None,
        });
        Vec::from_iter(std::collections::BTreeSet::from_iter(summed))
    }

    /// Of a group with these sums of these columns. An index needs more to go by.
    pub fn of(self, users: u64, rows: u64, (columns, sums): (&[ColumnId], &[Decimal])) -> Option<Decimal> {
        let total =
            |column| columns.iter().position(|own| Some(*own) == column).map_or(rows.into(), |at| sums[at]);
        match self {
            Self::Users => Some(users.into()),
            Self::Total(column) => Some(total(column)),
            Self::PerUser(column) => total(column).mean_of(users),
            Self::Index => None,
        }
    }
}

impl Ranking {
    /// Whether a table of so many keys and these statistics has the column that it goes by.
    pub fn fits(self, keys: usize, statistics: &[(Statistic, String)]) -> bool {
        match self {
            Self::Key(at, _) => at < keys,
            Self::By(wanted, _) => statistics.iter().any(|(own, _)| *own == wanted),
        }
    }
}

impl Activity {
    /// Passes the users who have one of its rows that also passes `more`.
    pub fn active_rule(&self, more: Filter) -> Rule {
        Rule::has_rows(
            Measure::aggregate(self.table, Aggregate::Rows).filtered(self.filter.clone().and(more)),
        )
    }
}

impl Question for Breakdown {
    type Answer = BreakdownAnswer;

    fn answer(&self, scope: &Scope) -> Result<BreakdownAnswer> {
        let sums = Statistic::columns(&self.statistics);
        let counting = |crowd: &Rule, by: &[GroupBy]| Activity {
            crowd: crowd.clone(),
            by: by.to_vec(),
            sums: Vec::new(),
            ..self.activity.clone()
        };
        let of_baseline =
            |by| self.baseline.as_ref().map_or(Ok(Vec::new()), |crowd| scope.recall(&counting(crowd, by)));
        let users = |groups: Vec<ActivityGroup>| groups.iter().map(|group| group.users).sum::<u64>();
        let active = (users(scope.ask(&counting(&self.activity.crowd, &[]))?), users(of_baseline(&[])?));
        let theirs = HashMap::from_iter(
            of_baseline(&self.activity.by)?.into_iter().map(|group| (group.key, group.users)),
        );

        let line = |group: ActivityGroup| {
            let baseline_users = theirs.get(&group.key).copied().unwrap_or(0);
            let figures = self.statistics.iter().map(|(statistic, _)| match *statistic {
                Statistic::Index => index((group.users, active.0), (baseline_users, active.1)),
                other => other.of(group.users, group.rows, (&sums, &group.sums)),
            });
            BreakdownLine { figures: figures.collect(), users: group.users, baseline_users, key: group.key }
        };
        let ours = scope.ask(&Activity { sums: sums.clone(), ..self.activity.clone() })?;
        let mut lines = Vec::from_iter(ours.into_iter().map(line));
        self.sort(&mut lines);
        let groups = lines.len();
        lines.truncate(self.most);

        Ok(BreakdownAnswer { question: self.clone(), lines, groups, active })
    }
}

impl Breakdown {
    /// The lines come in the order of their keys, which settles ties.
    fn sort(&self, lines: &mut Vec<BreakdownLine>) {
        match self.order {
            Ranking::Key(at, end) if at < self.activity.by.len() => {
                if !sort_bands(lines, |line| &line.key[at]) {
                    lines.sort_by_cached_key(|line| line.key[at].sort_key());
                }
                (end == End::Top).then(|| lines.reverse());
            }
            Ranking::By(wanted, end)
                if let Some(at) = self.statistics.iter().position(|own| own.0 == wanted) =>
            {
                match end {
                    End::Top => lines.sort_by_key(|line| Reverse(line.figures[at])),
                    End::Bottom => lines.sort_by_key(|line| (line.figures[at].is_none(), line.figures[at])),
                }
            }
            Ranking::Key(..) | Ranking::By(..) => {}
        }
    }
}

impl BreakdownAnswer {
    /// Passes the members whom a line counts.
    pub fn rule(&self, table: &Table, line: &BreakdownLine) -> Result<Rule> {
        let activity = &self.question.activity;
        let test = |(by, part): (&GroupBy, &Group)| Ok(Filter::test(by.formula(table)?, part.test.clone()));
        let tests = activity.by.iter().zip(&line.key).map(test).collect::<Result<Vec<_>>>()?;
        Ok(activity.active_rule(Filter::join(Join::All, tests)))
    }
}
