//! Cards that are charts: the histogram, the curve of concentration and the trend.

use super::asking::Asking;
use crate::analysis::{Bin, Bins, Concentration, Report, Statistic, Trend, percent};
use crate::board::{Drawing, Exhibit, Look, Role};
use crate::model::{Decimal, Period, Reach, Result, Rule, Table, Value};
use crate::words::spelling;

impl Asking<'_> {
    pub(super) fn distribution(&self, edges: &[Value]) -> Result<Exhibit> {
        let measure = self.measure()?;
        let (value_type, notation) = (self.catalog.measure_type(&measure)?, self.notation(&measure));
        let histogram = |crowd: &Rule, bins| {
            let report = Report {
                crowd: crowd.clone(),
                measure: Some(measure.clone()),
                bins: Some(bins),
                ..Report::default()
            };
            self.scope.ask(&report).map(|answer| answer.histogram)
        };
        let own = histogram(self.crowd, Bins::typed_or_steady(edges, value_type))?;
        let edges = Vec::from_iter(own.iter().filter_map(|bin| bin.up_to.clone()));
        let others = self.baseline.as_ref().map(|baseline| histogram(baseline, Bins::Edges(edges)));
        let others = others.transpose()?.filter(|others| others.len() == own.len()).unwrap_or_default();
        let shares = |bins: &[Bin]| {
            let all: u64 = bins.iter().map(|bin| bin.users).sum();
            Vec::from_iter(bins.iter().map(|bin| percent(bin.users, all)))
        };
        let (users_role, share_role) =
            if others.is_empty() { (Role::Drawn, Role::Listed) } else { (Role::Listed, Role::Drawn) };
        let share_name = if others.is_empty() { "Share" } else { self.crowd_name };
        let drawn =
            if others.is_empty() { "The number of users" } else { "The share of the users with a value" };
        Ok(Exhibit::new(Drawing::Columns)
            .texts("Range", own.iter().map(|bin| spelling::noted_bin(bin, value_type, notation)))
            .counts("Users", own.iter().map(|bin| bin.users))
            .role(users_role)
            .numbers(share_name, Look::Percent, shares(&own))
            .role(share_role)
            .numbers(self.baseline_name, Look::Percent, shares(&others))
            .role(Role::Baseline)
            .values("Over", Look::Plain, own.iter().map(|bin| bin.above.clone()))
            .role(Role::Aside)
            .values("Up to", Look::Plain, own.iter().map(|bin| bin.up_to.clone()))
            .role(Role::Aside)
            .about(self.about_measure())
            .note(format!("{drawn} in each range, which includes its upper end.")))
    }

    pub(super) fn concentration(&self) -> Result<Exhibit> {
        let both = self
            .scope
            .ask(&self.against(Concentration { crowd: self.crowd.clone(), measure: self.measure()? }))?;
        let has_total = both.ours.0.last().is_some_and(|all| all.sum > Decimal::ZERO);
        let points = || both.ours.0.iter().filter(|_| has_total);
        let usual = both.theirs.iter().flat_map(|curve| &curve.0).filter(|_| has_total);
        let held = points().filter(|point| [1, 10, 20].contains(&point.top_percent));
        let held =
            Vec::from_iter(held.map(|point| {
                format!("the top {}% hold {}", point.top_percent, spelling::percent(point.share))
            }));
        Ok(Exhibit::new(Drawing::Lines)
            .values("Top users", Look::Percent, points().map(|point| Some(Value::number(point.top_percent))))
            .counts("Users", points().map(|point| point.users))
            .numbers("Their total", Look::Plain, points().map(|point| Some(point.sum)))
            .numbers(
                if both.theirs.is_some() { self.crowd_name } else { "Share of the total" },
                Look::Percent,
                points().map(|point| point.share),
            )
            .role(Role::Drawn)
            .numbers(self.baseline_name, Look::Percent, usual.map(|point| point.share))
            .role(Role::Baseline)
            .about(self.about_measure())
            .note(has_total.then(|| {
                format!("Share of the total, by share of users: {}.", crate::words::listed(&held, "and"))
            })))
    }

    pub(super) fn trend(
        &self,
        table: &Table,
        period: Period,
        statistics: &[(Statistic, String)],
        plotted: Statistic,
    ) -> Result<Exhibit> {
        let (crowd, filter, sums) =
            (self.crowd.clone(), self.focus.filter_on(table), Statistic::columns(statistics));
        let question =
            Trend { table: table.id, crowd, range: self.focus.dates, filter, period, sums: sums.clone() };
        let both = self.scope.ask(&self.against(question))?;
        let points = || both.ours.points.iter();
        let people = if plotted == Statistic::Users { Role::Drawn } else { Role::Listed };
        let mut exhibit = Exhibit::new(Drawing::Columns)
            .texts(
                period.name(),
                points().map(|point| spelling::period_tick(period, point.span.period_start)),
            )
            .counts("Returning", points().map(|point| point.users - point.new_users))
            .role(people)
            .counts("New", points().map(|point| point.new_users))
            .role(people);
        let drawn = statistics.iter().position(|(own, _)| *own == plotted && plotted != Statistic::Users);
        for (at, (statistic, name)) in statistics.iter().enumerate() {
            let cells = points().map(|point| statistic.of(point.users, point.rows, (&sums, &point.sums)));
            exhibit = exhibit.numbers(name, Look::Plain, cells).role(if Some(at) == drawn {
                Role::Drawn
            } else {
                Role::Listed
            });
        }
        let usual =
            both.theirs.iter().flat_map(|theirs| &theirs.points).map(|point| Some(point.users.into()));
        let faint = points().any(|point| point.span.incomplete && point.users > 0).then(|| {
            format!("A faint bar is a {} that the dates or the data cover only in part.", period.name())
        });
        Ok(exhibit
            .numbers(format!("{}: users", self.baseline_name), Look::Plain, usual)
            .role(Role::Aside)
            .values("From", Look::Plain, points().map(|point| Some(Value::Day(point.span.first))))
            .role(Role::Aside)
            .texts("Complete", points().map(|point| if point.span.incomplete { "no" } else { "yes" }))
            .role(Role::Complete)
            .about(self.about_rows(table, Reach::ALL))
            .note(faint))
    }
}
