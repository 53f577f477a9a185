//! `batch`: many commands on one open project.

use std::ffi::OsString;
use std::io::BufRead;

use clap::{CommandFactory, FromArgMatches};

use super::{Cli, ProjectPath, Session, output};
use crate::model::{Error, Result};
use crate::project::Project;

/// Answer commands from standard input, one a line, each with one line of JSON
///
/// Lines are quoted as in a POSIX shell, and leave out the program's name and PROJECT.
/// A command that fails gets {"error": "…"}, and the batch goes on.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  echo \"report --crowd 'age >= 30'\" | crowdlens-cli batch shop.crowdlens"
)]
pub struct Batch {
    #[command(flatten)]
    path: ProjectPath,
}

impl Batch {
    pub fn run(self) -> Result<()> {
        // The first line may be the import that makes the project.
        let mut session = Session { project: Project::open_if_present(&self.path.project)?.map(Into::into) };
        let mut parser = Cli::command();
        for line in std::io::stdin().lock().split(b'\n') {
            let line = line.map_err(|error| Error::invalid(format!("cannot read the commands: {error}")))?;
            let reply = self.answer(&mut parser, &mut session, &line);
            output::print(
                &reply.unwrap_or_else(|error| serde_json::json!({ "error": error.to_string() }).to_string()),
            )?;
        }
        Ok(())
    }

    fn answer(&self, parser: &mut clap::Command, session: &mut Session, line: &[u8]) -> Result<String> {
        let line = str::from_utf8(line).map_err(|_| Error::invalid("the line is not UTF-8"))?;
        let words = shlex::split(line.trim_start_matches('\u{feff}').trim());
        let mut words =
            words.ok_or_else(|| Error::invalid("a quote is left open"))?.into_iter().map(OsString::from);
        let command = words.next().ok_or_else(|| Error::invalid("the line has no command"))?;
        let path = std::path::absolute(&self.path.project)
            .map_err(|error| Error::file(&self.path.project, error))?;
        let arguments = ["crowdlens-cli".into(), command, path.into()].into_iter().chain(words);
        let cli =
            parser.try_get_matches_from_mut(arguments).and_then(|matches| Cli::from_arg_matches(&matches));
        let cli =
            cli.map_err(|error| Error::invalid(error.to_string().trim_start_matches("error: ").trim_end()))?;
        Ok(cli.command.run(session)?.render(true))
    }
}
