//! The arguments that all questions share, and the reading of crowd text in them.

use serde_json::{Map, json};

use super::session::ProjectPath;
use super::{Output, Session};
use crate::analysis::Scope;
use crate::model::{Catalog, Day, Error, Filter, Measure, Progress, Result, Rule, Table, TableKind, text};
use crate::words;

#[derive(clap::Args)]
pub struct Asked {
    #[command(flatten)]
    path: ProjectPath,
    /// The project's "today", such as 2026-12-31 [default: the latest date in the data]
    #[arg(long, value_name = "DATE")]
    as_of: Option<Day>,
}

#[derive(clap::Args)]
pub struct AskedOfCrowd {
    #[command(flatten)]
    asked: Asked,
    /// Who, in crowd text, such as "gender = 'Male' AND SUM(orders.gmv) > 1000"
    #[arg(long, value_name = "C", default_value = "TRUE")]
    crowd: String,
}

impl Asked {
    /// Answers, and heads the answer with its as-of date and the rows that count.
    pub fn answer(
        &self,
        session: &mut Session,
        work: impl Fn(&Scope) -> Result<Output> + Sync,
    ) -> Result<Output> {
        session.open(&self.path)?.ask(self.as_of, &Progress::default(), |scope| {
            let mut lines = Vec::from_iter(scope.as_of.map(|day| format!("As of {}", words::day(day))));
            let mut filters = Map::new();
            for table in scope.snapshot.manifest.tables.iter().filter(|table| !table.counted.is_true()) {
                let filter = text::print_filter(&table.counted, table);
                lines.push(format!("Rows of {} that count: {filter}", table.name));
                filters.insert(table.name.clone(), filter.into());
            }
            let mut head = json!({ "as_of": scope.as_of });
            if !filters.is_empty() {
                head["rows_that_count"] = filters.into();
            }
            Ok(Output::new(head, move || lines.join("\n")).then(work(scope)?))
        })
    }
}

impl AskedOfCrowd {
    pub fn answer(
        &self,
        session: &mut Session,
        work: impl Fn(&Scope, Rule) -> Result<Output> + Sync,
    ) -> Result<Output> {
        self.asked.answer(session, |scope| work(scope, rule(scope.snapshot.catalog(), &self.crowd)?))
    }
}

/// The rows that an analysis goes by.
#[derive(clap::Args)]
pub struct RowsOf {
    /// The activity table [default: the one with the amounts]
    #[arg(long, value_name = "T")]
    table: Option<String>,
    /// Only rows that pass, such as "category = '3C' AND days_since(ds) < 30"
    #[arg(long = "where", value_name = "FILTER")]
    filter: Option<String>,
}

impl RowsOf {
    pub fn read<'a>(&self, scope: &'a Scope) -> Result<(&'a Table, Filter)> {
        let table = table(scope, self.table.as_deref())?;
        let filter = self.filter.as_deref().map(|filter| pointing(filter, text::parse_filter(filter, table)));
        Ok((table, filter.transpose()?.unwrap_or_default()))
    }
}

pub fn pointing<T>(written: &str, parsed: Result<T>) -> Result<T> {
    parsed.map_err(|error| Error::invalid(text::point_at(&error, written)))
}

pub fn rule(catalog: Catalog, written: &str) -> Result<Rule> {
    pointing(written, text::parse_rule(written, catalog))
}

/// A measure in crowd text, or a column's name as it stands; an activity column gives its latest value.
pub fn measure(catalog: Catalog, written: &str) -> Result<Measure> {
    if written.trim().eq_ignore_ascii_case("uid") {
        return Err(Error::invalid("the uid is no attribute; `members` and `export` list users one by one"));
    }
    let parsed = text::parse_measure(written, catalog);
    let by_name = |kind| {
        let mut found = catalog
            .manifest
            .tables_of(kind)
            .filter_map(|table| Some(table.attribute(text::find_column(written, table).ok()?)));
        found.next().filter(|_| found.next().is_none())
    };
    pointing(
        written,
        parsed
            .or_else(|error| by_name(TableKind::Users).or_else(|| by_name(TableKind::Activity)).ok_or(error)),
    )
}

pub fn measures(catalog: Catalog, written: &[String]) -> Result<Vec<Measure>> {
    written.iter().map(|written| measure(catalog, written)).collect()
}

/// The measure given, or else the project's main one.
pub fn measure_or_spend(catalog: Catalog, written: Option<&str>) -> Result<Measure> {
    let spend = || catalog.manifest.main_measure();
    let missing = || Error::invalid("the project has no number to measure; name a measure with --measure");
    written.map_or_else(|| spend().ok_or_else(missing), |written| measure(catalog, written))
}

pub fn table<'a>(scope: &'a Scope, name: Option<&str>) -> Result<&'a Table> {
    let manifest = &scope.snapshot.manifest;
    let main = || {
        manifest.main_activity().ok_or_else(|| Error::invalid("this needs an activity table, such as orders"))
    };
    name.map_or_else(main, |name| text::find_table(name, manifest))
}
