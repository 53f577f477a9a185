//! The command line: a file per command, and no analysis of its own.

mod batch;
mod export;
mod import;
mod output;
mod session;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::model::Result;
use output::Output;
use session::Session;

/// Exact figures for crowds of users, from exported customer and order files.
#[derive(Parser)]
#[command(name = "crowdlens-cli", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document instead of tables
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Import(import::Command),
    #[command(flatten)]
    Export(export::Command),
    Batch(batch::Batch),
}

/// The first argument of every command.
#[derive(clap::Args)]
struct ProjectPath {
    /// The project file, such as shop.crowdlens
    #[arg(value_name = "PROJECT")]
    project: PathBuf,
}

impl Command {
    fn run(self, session: &mut Session) -> Result<Output> {
        match self {
            Self::Import(command) => command.run(session),
            Self::Export(command) => command.run(session),
            Self::Batch(_) => Err(crate::model::Error::invalid("a batch cannot run another batch")),
        }
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.command {
        Command::Batch(batch) => batch.run(),
        command => {
            command.run(&mut Session::default()).and_then(|output| output::print(&output.render(cli.json)))
        }
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    // With standard error closed too, the exit code is all that is left to say.
    let _ = writeln!(std::io::stderr(), "error: {error}");
    ExitCode::FAILURE
}
