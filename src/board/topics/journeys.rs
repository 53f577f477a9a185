//! Cards on what users did next: the funnel, the order ladder and the value of cohorts.

use super::asking::Asking;
use super::grids::{PINNED_COHORTS, PINNED_GROUPS};
use crate::analysis::{Cohort, CohortValue, Funnel, FunnelSplit, Ladder, Shown, percent};
use crate::board::{Drawing, Exhibit, Look, Role};
use crate::model::{Decimal, Error, Measure, Period, Reach, Result, Sequence, Table, TimeLimit, Value};
use crate::words::{self, spelling};

impl Asking<'_> {
    pub(super) fn funnel(
        &self,
        sequence: &Sequence,
        limit: TimeLimit,
        by: Option<&Measure>,
    ) -> Result<Exhibit> {
        let first = sequence.steps.first().ok_or_else(|| Error::invalid("a funnel needs a step"))?;
        let (first, as_of) = (self.catalog.manifest.table(first.table)?, self.scope.as_of);
        let funnel = Funnel {
            crowd: self.crowd.clone(),
            sequence: sequence.clone().beginning(self.focus.rows_of(first)),
            limit,
        };
        let names = words::step_names(sequence, self.catalog, as_of);
        let exhibit = match by {
            Some(by) => self.funnel_split(funnel, by, &names)?,
            None => self.funnel_steps(funnel, &names)?,
        };
        Ok(exhibit
            .about([words::sequence_label(sequence, limit, self.catalog, as_of)])
            .about(self.about_rows(first, Reach::ALL))
            .note("Each user counts once, by their longest run of steps.".to_owned()))
    }

    fn funnel_steps(&self, funnel: Funnel, names: &[String]) -> Result<Exhibit> {
        let both = self.scope.ask(&self.against(funnel))?;
        let steps = || both.ours.steps.iter();
        let stopped = |at: usize, users: u64| (at + 1 < names.len()).then(|| users.into());
        Ok(Exhibit::new(Drawing::Bars)
            .texts("Step", names)
            .counts("Users", steps().map(|step| step.users))
            .numbers("Of the first", Look::Percent, steps().map(|step| step.of_first))
            .role(Role::Drawn)
            .numbers(
                self.baseline_name,
                Look::Percent,
                both.theirs.iter().flat_map(|own| &own.steps).map(|step| step.of_first),
            )
            .role(Role::Baseline)
            .numbers("Of the one before", Look::Percent, steps().map(|step| step.of_previous))
            .values(
                "Median time",
                Look::Plain,
                steps().map(|step| step.wait.map(words::duration_label).map(Value::Text)),
            )
            .numbers("Still open", Look::Plain, steps().enumerate().map(|(at, step)| stopped(at, step.open)))
            .numbers(
                "Dropped out",
                Look::Plain,
                steps().enumerate().map(|(at, step)| stopped(at, step.dropped)),
            )
            .numbers(
                "Median seconds",
                Look::Plain,
                steps().map(|step| Some(Decimal::new(step.wait?.into(), 3).trimmed(0))),
            )
            .role(Role::Aside))
    }

    fn funnel_split(&self, funnel: Funnel, by: &Measure, names: &[String]) -> Result<Exhibit> {
        let answer = self.scope.ask(&FunnelSplit { funnel, by: by.clone(), most: PINNED_GROUPS })?;
        let groups = || answer.groups.iter();
        let mut exhibit = Exhibit::new(Drawing::Heat { has_total_row: false })
            .texts(words::measure_name(by, self.catalog), groups().map(|own| spelling::group(&own.group)))
            .counts(&names[0], groups().map(|own| own.users[0]));
        for (at, name) in names.iter().enumerate().skip(1) {
            exhibit = exhibit.shaded(
                name.clone(),
                Shown::Percent,
                groups().map(|own| percent(own.users[at], own.users[0])),
            );
        }
        Ok(exhibit.cut((answer.left_out > 0).then(|| format!("It holds the {PINNED_GROUPS} largest groups"))))
    }

    pub(super) fn ladder(&self, table: &Table, soon: u32) -> Result<Exhibit> {
        let question =
            Ladder { table: table.id, crowd: self.crowd.clone(), rungs: spelling::RUNGS.len(), soon };
        let both = self.scope.ask(&self.against(question))?;
        let rungs = || both.ours.rungs.iter();
        let usual = (0..rungs().len()).map(|at| both.theirs.as_ref()?.rungs.get(at)?.of_first);
        let within = format!("Back within {}", words::counted(soon.into(), "day"));
        Ok(Exhibit::new(Drawing::Bars)
            .texts("Order", spelling::RUNGS.iter().take(rungs().len()))
            .counts("Users", rungs().map(|rung| rung.users))
            .numbers("Of all buyers", Look::Percent, rungs().map(|rung| rung.of_first))
            .role(Role::Drawn)
            .numbers(self.baseline_name, Look::Percent, usual)
            .role(Role::Baseline)
            .numbers("Of the one before", Look::Percent, rungs().map(|rung| rung.of_previous))
            .numbers("Median days", Look::Plain, rungs().map(|rung| rung.median_days))
            .numbers(within, Look::Plain, rungs().map(|rung| rung.of_previous.map(|_| rung.soon.into())))
            .numbers("Order value", Look::Mean, rungs().map(|rung| rung.order_value))
            .about(self.about_rows(table, Reach::default()))
            .note("Days are counted from the order before. A return is no order.".to_owned()))
    }

    pub(super) fn cohort_value(
        &self,
        table: &Table,
        period: Period,
        by: Option<&Measure>,
    ) -> Result<Exhibit> {
        let question = CohortValue {
            table: table.id,
            crowd: self.crowd.clone(),
            period,
            by: by.cloned(),
            most: PINNED_GROUPS,
        };
        let (answer, unit) = (self.scope.ask(&question)?, period.name());
        let most = self.since.map_or(usize::MAX, |_| PINNED_COHORTS - 1);
        let cohorts = &answer.cohorts[answer.cohorts.len().saturating_sub(most)..];
        let name = |cohort: &Cohort| spelling::cohort(&question, &cohort.group);
        let mut exhibit = Exhibit::new(Drawing::Heat { has_total_row: false })
            .texts(
                by.map_or(format!("First {unit}"), |by| words::measure_name(by, self.catalog)),
                cohorts.iter().map(name),
            )
            .counts("Users", cohorts.iter().map(|cohort| cohort.ages.first().map_or(0, |age| age.customers)));
        for age in 0..cohorts.iter().map(|cohort| cohort.ages.len()).max().unwrap_or(0).min(most) {
            exhibit = exhibit.shaded(
                format!("+{age}"),
                Shown::Mean,
                cohorts.iter().map(|cohort| cohort.ages.get(age)?.per_customer),
            );
        }
        Ok(exhibit
            .about(self.about_rows(table, Reach::default()))
            .note(format!("Spend per customer, net of returns, by the end of the {unit} of the first order and 1, 2, … {unit}s later."))
            .cut((answer.left_out > 0).then(|| format!("It holds the {PINNED_GROUPS} largest groups"))))
    }
}
