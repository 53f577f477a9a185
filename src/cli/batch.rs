//! `batch`: many commands on one open project.

use std::ffi::OsString;
use std::io::BufRead;

use clap::ArgMatches;

use super::Session;
use super::output::Output;
use super::session::ProjectPath;
use crate::model::{Error, Result};
use crate::project::Project;

/// Answer commands from standard input, one a line, each with one line of JSON
///
/// Lines are quoted as in a POSIX shell, and leave out the program's name and PROJECT.
/// On Windows, a backslash is plain unless it stands before a double quote.
/// A command that fails gets {"error": "…"}, and the batch goes on.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  echo \"report --crowd 'age >= 30'\" | crowdlens-cli batch shop.crowdlens"
)]
pub struct Batch {
    #[command(flatten)]
    path: ProjectPath,
}

/// Carries out the command of one line.
type Run = fn(&ArgMatches, &mut Session) -> Result<Output>;

impl Batch {
    pub fn run(self, mut parser: clap::Command, run: Run) -> Result<()> {
        // The first line may be the import that makes the project.
        let mut session = Session::default();
        Project::open_if_present(&self.path.project)?.map(|project| session.keep(project));

        for line in std::io::stdin().lock().split(b'\n') {
            let line = line.map_err(|error| Error::invalid(format!("cannot read the commands: {error}")))?;
            let reply = self.parse(&mut parser, &line).and_then(|matches| run(&matches, &mut session));
            let failure =
                |error: Error| Output::new(serde_json::json!({ "error": error.to_string() }), String::new);
            reply.unwrap_or_else(failure).print(true)?;
        }
        Ok(())
    }

    fn parse(&self, parser: &mut clap::Command, line: &[u8]) -> Result<ArgMatches> {
        let line = str::from_utf8(line).map_err(|_| Error::invalid("the line is not UTF-8"))?;
        let words = split(line.trim_start_matches('\u{feff}').trim(), cfg!(windows));
        let mut words =
            words.ok_or_else(|| Error::invalid("a quote is left open"))?.into_iter().map(OsString::from);
        let command = words.next().ok_or_else(|| Error::invalid("the line has no command"))?;
        let path = std::path::absolute(&self.path.project)
            .map_err(|error| Error::file(&self.path.project, error))?;
        let arguments = ["crowdlens-cli".into(), command, path.into()].into_iter().chain(words);
        parser.try_get_matches_from_mut(arguments).map_err(refusal)
    }
}

pub fn refusal(error: clap::Error) -> Error {
    Error::invalid(error.to_string().trim_start_matches("error: ").trim_end())
}

/// Where backslashes part folders, they pass the splitting as the one character that no argument can hold.
fn split(line: &str, has_backslash_paths: bool) -> Option<Vec<String>> {
    if !has_backslash_paths {
        return shlex::split(line);
    }
    let words = shlex::split(&line.replace('\\', "\0").replace("\0\"", "\\\""))?;
    Some(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_windows_path_keeps_its_backslashes() {
        let words = super::split(r#"C:\a\b.csv "\\server\a b" 'D:\' "say \"hi\"""#, true).unwrap();
        assert_eq!(words, [r"C:\a\b.csv", r"\\server\a b", r"D:\", r#"say "hi""#]);
    }
}
