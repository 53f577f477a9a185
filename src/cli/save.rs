//! `save` and `delete`: saved crowds, lists and named measures.

use std::path::PathBuf;

use serde_json::json;

use super::session::ProjectPath;
use super::{Output, Session, question};
use crate::analysis::{Count, ListMatch};
use crate::model::{
    Aggregate, Catalog, ColumnId, Day, Definition, Error, List, Measure, Progress, Result, Rule,
};
use crate::project::{ListSource, Project, best_column, entries_with};
use crate::words;

/// How many of a list's unmatched entries are named.
const EXAMPLES: usize = 10;

/// Save a crowd, a list or a measure under a name, in place of any of that name
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("what").required(true).args(["crowd", "list", "measure"])))]
#[command(after_help = "Examples:
  crowdlens-cli save shop.crowdlens VIP --crowd 'SUM(orders.gmv) > 5000'
  crowdlens-cli save shop.crowdlens 'VIP in June' --crowd \"crowd('VIP')\" --as-of 2026-06-30 --freeze
  crowdlens-cli save shop.crowdlens Unsubscribed --list unsubscribed.csv --match email")]
pub struct Save {
    #[command(flatten)]
    path: ProjectPath,
    name: String,
    /// Crowd text; the crowd follows the data
    #[arg(long, value_name = "C")]
    crowd: Option<String>,
    /// Keep the crowd's members of today as a fixed list
    #[arg(long, conflicts_with_all = ["list", "measure"])]
    freeze: bool,
    /// The date to freeze or count the crowd at [default: the latest date in the data]
    #[arg(long, value_name = "DATE")]
    as_of: Option<Day>,
    /// A file with a column of the entries, or a Roaring bitmap of uids
    #[arg(long, value_name = "FILE")]
    list: Option<PathBuf>,
    /// The users column that the entries are values of [default: the uid, or the column that holds such e-mail addresses]
    #[arg(long = "match", value_name = "COL", conflicts_with_all = ["crowd", "measure"])]
    column: Option<String>,
    /// Add the entries to the list of this name, and keep those that it has
    #[arg(long, requires = "list")]
    add: bool,
    /// A measure, to be used as measure('NAME')
    #[arg(long, value_name = "M")]
    measure: Option<String>,
}

impl Save {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let project = session.open(&self.path)?;
        let (snapshot, name) = (project.refresh()?, self.name.trim().to_owned());
        if let Some(measure) = &self.measure {
            let measure = question::measure(snapshot.catalog(), measure)?;
            project.edit(|draft| Ok(draft.library.save_measure(&name, measure.clone())))?;
            return Ok(Output::new(json!({ "name": name }), move || format!("Saved the measure \"{name}\"")));
        }
        let id = if let Some(file) = &self.list {
            let mut entries = project.read_list(file)?;
            let column = match &self.column {
                Some(name) => matched_column(snapshot.catalog(), name)?,
                None => addresses_column(&project, &name, &entries)?,
            };
            if self.add {
                entries = entries_with(&snapshot, &name, &entries, column)?;
            }
            project.save_list(&name, &ListSource::Texts(&entries, column), Some(file))?
        } else {
            let rule = question::rule(snapshot.catalog(), self.crowd.as_deref().unwrap_or_default())?;
            // A crowd that cannot be worked out is not saved.
            project.ask(self.as_of, &Progress::default(), |scope| scope.ask(&Count(rule.clone())))?;
            match self.freeze {
                true => project.save_list(&name, &ListSource::Frozen(&rule, self.as_of), None)?,
                false => project.save_crowd(&name, &rule)?,
            }
        };
        self.describe(&project, id, name)
    }

    fn describe(&self, project: &Project, id: crate::model::CrowdId, name: String) -> Result<Output> {
        project.ask(self.as_of, &Progress::default(), |scope| {
            let users = scope.ask(&Count(Rule::saved(id)))?;
            let mut json = json!({ "name": name, "users": users });
            let mut text = format!("Saved \"{name}\": {}", words::counted(users, "user"));
            if let (Definition::List(list), Some(_)) =
                (&scope.snapshot.library.crowd(id)?.definition, &self.list)
            {
                let found = scope.ask(&ListMatch { list: list.clone(), examples: EXAMPLES })?;
                if found.unmatched > 0 {
                    let (count, examples) = (
                        words::count(found.unmatched),
                        found.examples.join(", ").replace(char::is_control, " "),
                    );
                    text += &format!("\nKept, though matching nobody yet: {count}, such as {examples}");
                }
                (json["entries"], json["unmatched"]) = (found.entries.into(), found.unmatched.into());
                json["unmatched_examples"] = found.examples.into();
            }
            Ok(Output::new(json, move || text))
        })
    }
}

/// For a list of e-mail addresses: the column that it was matched on before, or else the one that has most of them.
fn addresses_column(project: &Project, name: &str, entries: &[String]) -> Result<Option<ColumnId>> {
    if entries.iter().filter(|entry| entry.contains('@')).count() * 2 < entries.len() {
        return Ok(None);
    }
    project.ask(None, &Progress::default(), |scope| {
        match scope.snapshot.library.crowd_named(name).map(|saved| &saved.definition) {
            Some(Definition::List(List { values: Some((column, _)), .. })) => Ok(Some(*column)),
            _ => best_column(scope, entries),
        }
    })
}

/// `None` for the uid itself.
fn matched_column(catalog: Catalog, name: &str) -> Result<Option<ColumnId>> {
    match question::measure(catalog, name) {
        Ok(
            Measure::Attribute(column)
            | Measure::Aggregate { aggregate: Aggregate::Of(crate::model::Function::Latest, column), .. },
        ) => Ok(Some(column)),
        _ if catalog.names_uid(name) => Ok(None),
        other => other.and(Err(Error::invalid("--match takes the name of a column"))),
    }
}

/// Delete a saved crowd or list that nothing else uses
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli delete shop.crowdlens 'VIP in June'")]
pub struct Delete {
    #[command(flatten)]
    path: ProjectPath,
    name: String,
}

impl Delete {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let name = session.open(&self.path)?.edit(|draft| {
            let id = draft.library.find_crowd(&self.name)?.id;
            draft.library.delete_unused(id).map(|deleted| deleted.name)
        })?;
        Ok(Output::new(json!({ "deleted": name }), move || format!("Deleted \"{name}\"")))
    }
}
