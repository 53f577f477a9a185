//! Funnels, ladders, cohorts and trends as tables.

use crate::analysis::{
    CohortValueAnswer, FunnelAnswer, FunnelSplitAnswer, LadderAnswer, RetentionAnswer, TrendAnswer, percent,
};
use crate::model::{Decimal, Grid, Value};

impl FunnelAnswer {
    /// `names` are those of the steps.
    pub fn grid(&self, names: &[String]) -> Grid {
        let steps = || self.steps.iter();
        Grid::default()
            .texts("step", names)
            .counts("users", steps().map(|step| step.users))
            .numbers("percent of first", steps().map(|step| step.of_first))
            .numbers("percent of previous", steps().map(|step| step.of_previous))
            .numbers(
                "median seconds",
                steps().map(|step| Some(Decimal::new(step.wait?.into(), 3).trimmed(0))),
            )
            .counts("still open", steps().map(|step| step.open))
            .counts("dropped out", steps().map(|step| step.dropped))
    }
}

impl FunnelSplitAnswer {
    pub fn grid(&self, names: &[String]) -> Grid {
        let cells =
            || self.groups.iter().flat_map(|group| (0..group.users.len()).map(move |step| (group, step)));
        Grid::default()
            .values("group", cells().map(|(group, _)| group.group.label()))
            .texts("step", cells().map(|(_, step)| &names[step]))
            .counts("users", cells().map(|(group, step)| group.users[step]))
            .numbers(
                "percent of first",
                cells().map(|(group, step)| percent(group.users[step], group.users[0])),
            )
    }
}

impl LadderAnswer {
    pub fn grid(&self) -> Grid {
        let rungs = || self.rungs.iter();
        Grid::default()
            .counts("order", 1..=self.rungs.len() as u64)
            .counts("users", rungs().map(|rung| rung.users))
            .numbers("percent of first", rungs().map(|rung| rung.of_first))
            .numbers("percent of previous", rungs().map(|rung| rung.of_previous))
            .numbers("median days", rungs().map(|rung| rung.median_days))
            .counts("users within", rungs().map(|rung| rung.of_previous.map(|_| rung.soon)))
            .numbers("order value", rungs().map(|rung| rung.order_value))
    }
}

impl CohortValueAnswer {
    /// A line for each cohort and each age that it has reached.
    pub fn grid(&self) -> Grid {
        let cells = || {
            self.cohorts.iter().flat_map(|cohort| cohort.ages.iter().zip(0..).map(move |age| (cohort, age)))
        };
        Grid::default()
            .values("cohort", cells().map(|(cohort, _)| cohort.group.label()))
            .counts("age", cells().map(|(_, (_, age))| age))
            .counts("customers", cells().map(|(_, (figures, _))| figures.customers))
            .numbers("spend", cells().map(|(_, (figures, _))| figures.spend))
            .numbers("per customer", cells().map(|(_, (figures, _))| figures.per_customer))
    }
}

impl RetentionAnswer {
    /// The grid, with what [`super::RetainedSpend`] gives.
    pub fn grid_with(&self, spend: &[Vec<crate::model::Decimal>]) -> Grid {
        let cohorts = self.cohorts.iter().zip(spend).filter(|(counts, _)| counts[0] > 0);
        self.grid().numbers("spend", cohorts.flat_map(|(_, spend)| spend).copied())
    }

    /// A line for each cohort that has users and each period since.
    pub fn grid(&self) -> Grid {
        let cohorts = self.cohorts.iter().enumerate().filter(|(_, counts)| counts[0] > 0);
        let cells = Vec::from_iter(
            cohorts.flat_map(|(first, counts)| (0..counts.len()).map(move |later| (first, later))),
        );
        let day = |at: usize| Some(Value::Day(self.spans[at].period_start));
        Grid::default()
            .values("cohort", cells.iter().map(|(first, _)| day(*first)))
            .values("period", cells.iter().map(|(first, later)| day(first + later)))
            .texts(
                "complete",
                cells
                    .iter()
                    .map(|(first, later)| if self.spans[first + later].incomplete { "no" } else { "yes" }),
            )
            .counts("periods later", cells.iter().map(|(_, later)| *later as u64))
            .counts("users", cells.iter().map(|(first, later)| self.cohorts[*first][*later]))
            .numbers(
                "percent",
                cells
                    .iter()
                    .map(|(first, later)| percent(self.cohorts[*first][*later], self.cohorts[*first][0])),
            )
    }
}

impl TrendAnswer {
    /// `sum_names` head the sums.
    pub fn grid(&self, sum_names: &[&str]) -> Grid {
        let points = || self.points.iter();
        let grid = Grid::default()
            .values("period", points().map(|point| Some(Value::Day(point.span.period_start))))
            .texts("complete", points().map(|point| if point.span.incomplete { "no" } else { "yes" }))
            .counts("users", points().map(|point| point.users))
            .counts("new", points().map(|point| point.new_users))
            .counts("returning", points().map(|point| point.users - point.new_users))
            .counts("rows", points().map(|point| point.rows));
        sum_names
            .iter()
            .enumerate()
            .fold(grid, |grid, (at, name)| grid.numbers(*name, points().map(|point| point.sums[at])))
    }
}
