//! The commands that import, refresh and change tables.

mod flags;
mod summary;
mod table;

use std::path::PathBuf;

use super::database::FromDatabase;
use super::login;
use super::output::warn;
use super::session::ProjectPath;
use super::{Output, Session};
use crate::model::recipe::Absent;
use crate::model::text::find_table;
use crate::model::{Manifest, Progress, Result};
use crate::project::importing::Source;
use crate::project::{Project, sync_warning};
use crate::words;
use flags::{Answers, Layout};

#[derive(clap::Subcommand)]
pub enum Command {
    Import(Box<Import>),
    Refresh(Box<Refresh>),
    Undo(Undo),
    Table(Box<table::Edit>),
}

/// Import files, folders or a database's tables, making the project if there is none
///
/// Takes CSV and other delimited text, Excel, OpenDocument, Parquet and JSON Lines, also inside gzip or zip.
/// Like files become one table, and a file like a known table's updates it. What is not given is
/// guessed and printed. Either everything is imported or the project stays as it was.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crowdlens-cli import shop.crowdlens customers.csv orders.csv
  crowdlens-cli import shop.crowdlens exports/ --table orders --compute 'gmv = Quantity * UnitPrice'
  crowdlens-cli import shop.crowdlens products.xlsx --kind lookup --key product_id
  crowdlens-cli import shop.crowdlens december.csv --table orders --mode replace-dates
  crowdlens-cli import shop.crowdlens postgres://ann@db.example.com/shop --source customers --source orders
  crowdlens-cli import big.crowdlens clickhouse://ann@ch.example.com/shop --source orders --link --sample 2%")]
pub struct Import {
    #[command(flatten)]
    path: ProjectPath,
    #[arg(value_name = "FILE|FOLDER|URL", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    database: FromDatabase,
    #[command(flatten)]
    answers: Answers,
}

/// Import what is new or changed in the folders and databases that tables were imported from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli refresh shop.crowdlens --table orders")]
pub struct Refresh {
    #[command(flatten)]
    path: ProjectPath,
    /// Only this table
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    #[command(flatten)]
    answers: Answers,
}

/// Put the data back as it was before the last import
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli undo shop.crowdlens")]
pub struct Undo {
    #[command(flatten)]
    path: ProjectPath,
}

impl Command {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let progress = Progress::default();
        match self {
            Self::Import(import) => {
                let Import { path, files, layout, database, answers } = *import;
                let (taking, choices) = (database.taking(&files, &progress)?, layout.onto(answers.choices()));
                let sources = if taking.is_none() { Source::list(&files)? } else { Vec::new() };
                let imported = summary::with_progress(&progress, || match (&session.project, &taking) {
                    (Some(project), Some(taking)) => project.take(taking, &choices, &progress),
                    (Some(project), None) => project.import(&sources, &choices, &progress),
                    (None, _) => {
                        sync_warning(&path.project).filter(|_| !path.project.exists()).iter().for_each(warn);
                        let (project, imported) = match &taking {
                            Some(taking) => Project::take_at(&path.project, taking, &choices, &progress)?,
                            None => Project::import_at(&path.project, &sources, &choices, &progress)?,
                        };
                        session.keep(project);
                        Ok(imported)
                    }
                })?;
                if let Some(Err(error)) = taking.map(|taking| login::agree(&path.project, &taking.server.url))
                {
                    warn(format!(
                        "the project cannot connect again, since the address could not be noted: {error}"
                    ));
                }
                Ok(summary::output(imported))
            }
            Self::Refresh(refresh) => {
                let project = session.open(&refresh.path)?;
                let snapshot = project.refresh()?;
                let only = refresh
                    .table
                    .map(|name| find_table(&name, &snapshot.manifest).map(|table| table.id))
                    .transpose()?;
                let choices = refresh.answers.choices();
                let imported =
                    summary::with_progress(&progress, || project.refresh_tables(only, &choices, &progress))?;
                let now = project.snapshot();
                Ok(summary::output(imported)
                    .then(removed(&snapshot.manifest, &now.manifest))
                    .then(waiting(&now.manifest)))
            }
            Self::Undo(undo) => {
                session.open(&undo.path)?.undo_import()?;
                Ok(Output::new(serde_json::json!({ "undone": true }), || {
                    "The last import is undone.".to_owned()
                }))
            }
            Self::Table(edit) => edit.run(session),
        }
    }
}

/// Says what the answer to a waiting question has removed.
fn removed(before: &Manifest, now: &Manifest) -> Output {
    let lines = before.tables.iter().filter_map(|table| {
        let (waited, now) = (table.recipe.waiting.as_ref()?, now.table(table.id).ok()?);
        let users = words::counted(waited.count, "user");
        (now.recipe.answers.absent == Some(Absent::Remove))
            .then(|| format!("Removed from {} the {users} that {} lacked.", table.name, waited.file))
    });
    let text = Vec::from_iter(lines).join("\n");
    Output::new(serde_json::json!({}), move || text)
}

/// Warns of each question that waits.
fn waiting(manifest: &Manifest) -> Output {
    let mut counts = serde_json::Map::new();
    for (table, absentees) in
        manifest.tables.iter().filter_map(|table| Some((table, table.recipe.waiting.as_ref()?)))
    {
        warn(format!(
            "{} keeps {} that {} lacks. Say whether such users are gone, with `refresh --absent remove` or `--absent keep`",
            table.name,
            words::counted(absentees.count, "user"),
            absentees.file
        ));
        counts.insert(table.name.clone(), absentees.count.into());
    }
    let json =
        if counts.is_empty() { serde_json::json!({}) } else { serde_json::json!({ "absent": counts }) };
    Output::new(json, String::new)
}
