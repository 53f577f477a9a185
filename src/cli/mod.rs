//! The command line: a file per command, and no analysis of its own.

mod activity;
mod analysis;
mod batch;
mod check;
mod database;
mod definitions;
mod export;
mod import;
mod info;
mod layout;
mod learn;
mod login;
mod long_table;
mod output;
mod question;
mod report;
mod save;
mod session;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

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
    Connect(database::Connect),
    Bring(database::Bring),
    Info(info::Info),
    Report(report::Report),
    Activity(activity::Activity),
    Save(save::Save),
    Delete(save::Delete),
    Definitions(definitions::Definitions),
    Predict(learn::Predict),
    Lookalike(learn::Lookalike),
    #[command(flatten)]
    Analysis(analysis::Command),
    #[command(flatten)]
    Export(export::Command),
    Batch(batch::Batch),
    Check(check::Check),
    Copy(check::Copy),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  crowdlens-cli completions bash")]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// In a linked project, whatever does not say otherwise is taken to come from the sample.
    fn run(self, session: &mut Session) -> Result<Output> {
        let output = self.carry_out(session)?;
        Ok(output.marked(session.project.as_ref().and_then(|project| project.snapshot().manifest.sample())))
    }

    fn carry_out(self, session: &mut Session) -> Result<Output> {
        match self {
            Self::Connect(command) => command.run(session),
            Self::Bring(command) => command.run(session),
            Self::Import(command) => command.run(session),
            Self::Info(command) => command.run(session),
            Self::Report(command) => command.run(session),
            Self::Activity(command) => command.run(session),
            Self::Analysis(command) => command.run(session),
            Self::Save(command) => command.run(session),
            Self::Delete(command) => command.run(session).map(Output::unmarked),
            Self::Predict(command) => command.run(session),
            Self::Lookalike(command) => command.run(session),
            Self::Definitions(command) => command.run(session),
            Self::Check(command) => command.run(session).map(Output::unmarked),
            Self::Copy(command) => command.run(session).map(Output::unmarked),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "crowdlens-cli", &mut script);
                let script = String::from_utf8_lossy(&script).into_owned();
                Ok(Output::new(serde_json::json!({ "script": script }), move || script).unmarked())
            }
            Self::Export(command) => command.run(session),
            Self::Batch(_) => Err(crate::model::Error::invalid("a batch cannot run another batch")),
        }
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.command {
        Command::Batch(batch) => batch.run(Cli::command(), |matches, session| {
            Cli::from_arg_matches(matches).map_err(batch::refusal)?.command.run(session)
        }),
        command => command.run(&mut Session::default()).and_then(|output| output.print(cli.json)),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    // With standard error closed too, the exit code is all that is left to say.
    let _ = writeln!(std::io::stderr(), "error: {error}");
    ExitCode::FAILURE
}
