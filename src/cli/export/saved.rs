//! `run` and `exports`: saved exports.

use std::path::PathBuf;

use serde_json::json;

use super::users::carry_out;
use crate::cli::session::ProjectPath;
use crate::cli::{Output, Session};
use crate::model::export::{Format, dated};
use crate::model::text::print_rule;
use crate::model::{Grid, Progress, Result, Value};
use crate::project::BoardRun;
use crate::project::exporting::{Destination, Export};

/// Run a saved export again, on the newest data, with the same people held out; or write a board
///
/// Where an export and a board share the name, a file that ends in .html, or --board, means the board.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli run shop.crowdlens Weekly")]
pub struct Run {
    #[command(flatten)]
    path: ProjectPath,
    name: String,
    /// The file to write, this once [default: the saved one]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Run it though files wait in a table's folder, a list of over 100 users halves or doubles, or a board's file has been changed
    #[arg(long)]
    force: bool,
    /// The name is a board's
    #[arg(long)]
    board: bool,
}

impl Run {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let project = session.open(&self.path)?;
        let snapshot = project.refresh()?;
        let (library, is_page) =
            (&snapshot.library, self.output.iter().any(|path| path.extension() == Some("html".as_ref())));
        let is_only_board =
            library.campaigns.saved_named(&self.name).is_none() && library.board_named(&self.name).is_some();
        if self.board || is_page || is_only_board {
            let run = BoardRun {
                force: self.force || self.output.is_some(),
                to: Vec::from_iter(self.output),
                as_of: None,
            };
            let paths = project.write_board(&self.name, &run, &Progress::default())?;
            let files = Vec::from_iter(paths.iter().map(|path| json!({ "path": path.to_string_lossy() })));
            let lines = Vec::from_iter(paths.iter().map(|path| format!("Wrote {}", path.display())));
            return Ok(Output::new(json!({ "files": files }), move || lines.join("\n")));
        }
        let mut export = Export::run_of(snapshot.library.campaigns.find_saved(&self.name)?);
        if let Some(path) = self.output {
            let (own, named) = (export.request.format, Format::of_path(&path));
            // A hashed list must never turn into plain uids because of its name.
            if !own.is_hashed()
                && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(named.extension()))
            {
                export.request.format = named;
            }
            let name = path.file_name().and_then(|name| name.to_str()).map(dated);
            export.destination =
                Destination::File(name.map_or(path.clone(), |name| path.with_file_name(name)));
        }
        carry_out(&project, export, self.force)
    }
}

/// List the saved exports, each with its last two runs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli exports shop.crowdlens")]
pub struct Exports {
    #[command(flatten)]
    path: ProjectPath,
    /// Delete one; its campaigns stay
    #[arg(long, value_name = "NAME")]
    delete: Option<String>,
}

impl Exports {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let project = session.open(&self.path)?;
        if let Some(name) = &self.delete {
            project.edit(|draft| {
                draft.library.campaigns.find_saved(name)?;
                draft.library.campaigns.delete_saved(name);
                Ok(())
            })?;
        }
        let snapshot = project.refresh()?;
        let all = || snapshot.library.campaigns.saved.iter();
        let runs = |back| all().map(move |saved| saved.runs.iter().nth_back(back));
        let grid = Grid::default()
            .texts("name", all().map(|saved| &saved.name))
            .values("last run", runs(0).map(|run| run.map(|run| Value::Day(run.day))))
            .counts("users", runs(0).map(|run| run.map(|run| run.users)))
            .counts("users before", runs(1).map(|run| run.map(|run| run.users)))
            .texts("file", all().map(|saved| saved.folder.join(&saved.file).display().to_string()))
            .texts("crowd", all().map(|saved| print_rule(&saved.request.crowd, snapshot.catalog())));
        let none = if all().len() == 0 { "No export is saved. `export --save NAME` saves one." } else { "" };
        Ok(Output::grid("exports", grid).then(Output::new(json!({}), || none.to_owned())))
    }
}
