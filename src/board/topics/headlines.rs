//! Headline figures, each beside what it was a week or a month before, and beside the baseline's.

use super::asking::Asking;
use crate::analysis::{Activity, OrderFigures, Orders, Report, ReportAnswer, Scope, Statistic};
use crate::board::{Drawing, Exhibit, Look};
use crate::model::{Aggregate, Decimal, Measure, Reach, Result, Rule, Table, Value};
use crate::words;

impl Asking<'_> {
    /// Asks of the crowd now and before, and of the baseline. The exhibit has a row for each answer.
    /// `own_earlier` stands in for a board's week or month, with its name.
    fn tiles<T>(
        &self,
        ask: impl Fn(&Scope, &Rule) -> Result<T>,
        own_earlier: Option<(String, T)>,
    ) -> Result<(Exhibit, Vec<T>)> {
        let now = self.scope.as_of.map_or(self.crowd_name.to_owned(), words::day);
        let mut rows = vec![(now, ask(self.scope, self.crowd)?)];
        let before = self.since.zip(self.scope.as_of).map(|(since, as_of)| (since, since.day_before(as_of)));
        match before {
            Some((_, day)) => rows.push((words::day(day), ask(&self.scope.at(day), self.crowd)?)),
            None => rows.extend(own_earlier),
        }
        let earlier = rows.len() > 1;
        if let Some(baseline) = &self.baseline {
            rows.push((self.baseline_name.to_owned(), ask(self.scope, baseline)?));
        }
        let (names, answers): (Vec<_>, _) = rows.into_iter().unzip();
        let baseline = self.baseline.as_ref().map(|_| self.others().to_owned());
        let note =
            before.map(|(since, day)| format!("Changes are since {}, {}.", words::day(day), since.name()));
        Ok((Exhibit::new(Drawing::Tiles { earlier, baseline }).texts("As of", names).note(note), answers))
    }

    pub(super) fn figures(&self) -> Result<Exhibit> {
        let measure = self.focus.measure();
        let quantiles = Vec::from_iter(measure.as_ref().map(|_| Decimal::new(5, 1)));
        let report = Report { measure: measure.clone(), quantiles, ..Report::default() };
        let (exhibit, reports) =
            self.tiles(|scope, crowd| scope.ask(&Report { crowd: crowd.clone(), ..report.clone() }), None)?;
        let mut exhibit = exhibit.counts("Users", reports.iter().map(|report| report.users));
        let Some(measure) = measure else { return Ok(exhibit) };
        let figures = || reports.iter().map(|report| report.measure.as_ref());
        let (total, notation) = (words::total_name(&measure, self.catalog), self.notation(&measure));
        exhibit = exhibit.numbers(total, Look::Plain, figures().map(|of| self.summed().and(of?.sum)));
        if figures().any(|of| of.is_some_and(|of| of.mean.is_some())) {
            exhibit = exhibit.noted(
                "Mean per user",
                (Look::Mean, notation),
                figures().map(|of| of?.mean.map(Value::Number)),
            );
        }
        let medians = figures().map(|of| of?.quantiles.first().cloned());
        let ReportAnswer { users, measure: valued, .. } = &reports[0];
        let among = valued.as_ref().filter(|valued| valued.users < *users).map(|valued| {
            format!("The mean and median are of the {} with a value.", words::counted(valued.users, "user"))
        });
        Ok(exhibit
            .noted("Median per user", (Look::Plain, notation), medians)
            .about(self.about_measure())
            .note(among))
    }

    pub(super) fn orders(&self, table: &Table) -> Result<Exhibit> {
        let measure = Measure::aggregate(table.id, Aggregate::Orders).filtered(self.focus.rows_of(table));
        let ask = |scope: &Scope, crowd: &Rule| {
            scope.recall(&Orders { crowd: crowd.clone(), measure: measure.clone() })
        };
        let before = ask(self.scope, self.crowd)?.before;
        let before = before
            .and_then(|before| Some((before.days.map(|(first, last)| words::days(first, last))?, before)));
        let (exhibit, rows) = self.tiles(|scope, crowd| Ok(ask(scope, crowd)?.now), before)?;
        let of = |figure: fn(&OrderFigures) -> Option<Decimal>| rows.iter().map(figure);
        Ok(exhibit
            .counts("Buyers", rows.iter().map(|row| row.buyers))
            .counts("Orders", rows.iter().map(|row| row.orders))
            .numbers("Net spend", Look::Plain, of(|row| row.spend))
            .numbers("Spend per buyer", Look::Mean, of(|row| row.spend_per_buyer))
            .numbers("Average order", Look::Mean, of(|row| row.order_value))
            .numbers("Orders per buyer", Look::Mean, of(|row| row.orders_per_buyer))
            .counts("Bought again", rows.iter().map(|row| row.repeat_buyers))
            .numbers("Repeat rate", Look::Percent, of(|row| row.repeat_rate))
            .about(self.about_rows(table, Reach::ALL)))
    }

    pub(super) fn totals(&self, table: &Table, statistics: &[(Statistic, String)]) -> Result<Exhibit> {
        let (filter, sums) = (self.focus.rows_of(table), Statistic::columns(statistics));
        let activity =
            Activity { table: table.id, crowd: Rule::TRUE, filter, by: Vec::new(), sums: sums.clone() };
        let ask = |scope: &Scope, crowd: &Rule| {
            Ok(scope.ask(&Activity { crowd: crowd.clone(), ..activity.clone() })?.pop())
        };
        let (mut exhibit, rows) = self.tiles(ask, None)?;
        for (statistic, name) in statistics {
            let cells = rows.iter().map(|row| match row {
                Some(row) => statistic.of(row.users, row.rows, (&sums, &row.sums)),
                None => Some(Decimal::ZERO),
            });
            exhibit = exhibit.numbers(name, Look::Plain, cells);
        }
        Ok(exhibit.about(self.about_rows(table, Reach::ALL)))
    }
}
