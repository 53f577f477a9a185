//! `report`: a crowd's size, and its figures for a measure.

use std::sync::Arc;

use serde_json::{Map, Value as Json, json};

use super::long_table::LongTable;
use super::output::{Rows, cell_json, grid_text};
use super::question::{self, AskedOfCrowd};
use super::{Output, Session};
use crate::analysis::{Bins, Report as Question, ReportAnswer, Scope, Shares};
use crate::model::text::unquoted;
use crate::model::{Decimal, Grid, Result, Value, ValueType};
use crate::words;

/// A crowd's size, with the sum, mean, bins, top list and breakdowns of a measure
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crowdlens-cli report shop.crowdlens --crowd \"gender = 'Male' AND age < 35\"
  crowdlens-cli report shop.crowdlens --measure 'SUM(orders.gmv)' --edges 100,300,500 --top 10 --by province")]
pub struct Report {
    #[command(flatten)]
    asked: AskedOfCrowd,
    /// One value per user, such as "SUM(orders.gmv)" [default for bins, quantiles and top: total spend]
    #[arg(long, value_name = "M")]
    measure: Option<String>,
    /// Edges of bins, which close on the right
    #[arg(long, value_name = "100,300,500", value_delimiter = ',', allow_hyphen_values = true)]
    edges: Vec<String>,
    /// At most this many bins, at round edges
    #[arg(long, value_name = "N", conflicts_with = "edges")]
    bins: Option<usize>,
    /// Fractions from 0 to 1; the median is 0.5
    #[arg(long, value_name = "0.5,0.9", value_delimiter = ',')]
    quantiles: Vec<Decimal>,
    /// List the users with the K highest values
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Break the crowd down by an attribute, a label or any other measure; may be repeated
    #[arg(long, value_name = "M")]
    by: Vec<String>,
}

impl Report {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope, crowd| {
            let catalog = scope.snapshot.catalog();
            let needs_measure =
                self.measure.is_some() || self.has_bins() || self.top.is_some() || !self.quantiles.is_empty();
            let measure = needs_measure
                .then(|| question::measure_or_spend(catalog, self.measure.as_deref()))
                .transpose()?;
            let of_dates =
                measure.as_ref().is_some_and(|measure| catalog.measure_type(measure) == Ok(ValueType::Date));
            let edge = |edge: &String| {
                if of_dates { edge.parse().map(Value::Day) } else { edge.trim().parse().map(Value::Number) }
            };
            let edges = self.edges.iter().map(edge).collect::<Result<Vec<_>>>()?;
            let bins = self.has_bins().then(|| self.bins.map_or(Bins::Edges(edges), Bins::Automatic));
            let (by, quantiles) = (question::measures(catalog, &self.by)?, self.quantiles.clone());
            let is_predicted = measure.as_ref().is_some_and(|measure| catalog.library.is_predicted(measure));
            let question = Question { crowd, measure, quantiles, bins, top: self.top, by, most_groups: None };
            let (answer, breakdowns) = question.with_breakdowns(&scope.exact())?;
            let (names, fractions) =
                (Vec::from_iter(self.by.iter().map(|name| unquoted(name))), self.quantiles.clone());
            let named = names
                .iter()
                .zip(breakdowns)
                .enumerate()
                .filter(|(at, (name, _))| !names[..*at].contains(name));
            let by = named
                .map(|(_, (name, breakdown))| long_table(scope, name, breakdown, needs_measure))
                .collect();
            let output = Output::new(self.json(&answer), move || text(&answer, &fractions));
            let output = output.with_long_under("by", by).unmarked();
            let mark = || "The measure is predicted, so its figures are estimates.".to_owned();
            Ok(if is_predicted {
                Output::new(json!({ "predicted": true }), mark).then(output)
            } else {
                output
            })
        })
    }

    fn has_bins(&self) -> bool {
        self.bins.is_some() || !self.edges.is_empty()
    }

    fn json(&self, answer: &ReportAnswer) -> Json {
        let mut json = json!({ "users": answer.users });
        if let Some(figures) = &answer.measure {
            json["measure"] = json!({ "users": figures.users, "sum": figures.sum, "mean": figures.mean });
            if !self.quantiles.is_empty() {
                let pairs = self
                    .quantiles
                    .iter()
                    .enumerate()
                    .map(|(at, fraction)| (fraction.to_string(), cell_json(figures.quantiles.get(at))));
                json["measure"]["quantiles"] = Map::from_iter(pairs).into();
            }
            if let Some(total) = figures.without_uid {
                json["without_uid"] = json!({ "rows": total.rows, "sum": total.amount });
            }
        }
        if self.has_bins() {
            let bins = answer.histogram.iter();
            json["histogram"] = bins.map(|bin| json!({ "above": cell_json(bin.above.as_ref()), "up_to": cell_json(bin.up_to.as_ref()), "users": bin.users })).collect();
        }
        if self.top.is_some() {
            json["top"] = answer
                .top
                .iter()
                .map(|user| json!({ "uid": user.uid, "value": user.value.to_string() }))
                .collect();
            json["top_ties_left_out"] = answer.top_ties_left_out.into();
        }
        json
    }
}

fn long_table(scope: &Scope, name: &str, breakdown: Shares, has_measure: bool) -> LongTable {
    let (rows, has_sums, scope, heading) =
        (breakdown.rows(), breakdown.has_sums(), scope.clone(), name.to_owned());
    let grid = Arc::new(move |rows, heading: &str, blank: Option<Value>, has_sums: bool| {
        let shares = breakdown.shares(&scope, rows)?;
        let grid = Grid::default()
            .values(heading, shares.iter().map(|share| share.group.value.clone().or_else(|| blank.clone())))
            .counts("users", shares.iter().map(|share| share.users));
        Result::Ok(if has_sums { grid.numbers("sum", shares.iter().map(|share| share.sum)) } else { grid })
    });
    let plain = grid.clone();
    LongTable {
        key: name.to_owned(),
        rows,
        json: Box::new(move |rows| Ok(serde_json::to_string(&Rows(&plain(rows, "value", None, has_sums)?)))),
        grid: Box::new(move |rows| grid(rows, &heading, Some(Value::text("(blank)")), has_measure)),
    }
}

fn text(answer: &ReportAnswer, fractions: &[Decimal]) -> String {
    let mut lines = vec![format!("Users: {}", words::count(answer.users))];
    if let Some(figures) = &answer.measure {
        lines.push(format!("With a value: {}", words::count(figures.users)));
        lines.extend(figures.sum.map(|sum| format!("Sum: {}", words::number(sum))));
        lines.extend(figures.mean.map(|mean| format!("Mean: {}", words::number(mean))));
        lines.extend(
            fractions
                .iter()
                .zip(&figures.quantiles)
                .map(|(fraction, value)| format!("Quantile {fraction}: {}", words::value(value))),
        );
        lines.extend(figures.without_uid.map(|total| {
            let holding = total.amount.map(|amount| format!(", holding {} more", words::number(amount)));
            format!("Without a uid: {}{}", words::counted(total.rows, "row"), holding.unwrap_or_default())
        }));
    }
    let (bins, top) = (|| answer.histogram.iter(), || answer.top.iter());
    let histogram = Grid::default()
        .values("above", bins().map(|bin| bin.above.clone()))
        .values("up to", bins().map(|bin| bin.up_to.clone()))
        .counts("users", bins().map(|bin| bin.users));
    let top = Grid::default()
        .texts("uid", top().map(|user| &user.uid))
        .values("value", top().map(|user| Some(user.value.clone())));
    let mut parts = vec![lines.join("\n")];
    parts.extend([histogram, top].iter().filter(|grid| grid.rows().len() > 0).map(grid_text));
    if answer.top_ties_left_out > 0 {
        parts.push(format!(
            "Left out, though tied with the last: {}",
            words::counted(answer.top_ties_left_out, "user")
        ));
    }
    parts.join("\n\n")
}
