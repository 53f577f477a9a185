//! Opens the window.

#![cfg_attr(windows, windows_subsystem = "windows")]

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Click a crowd together from exported customer and order files, with exact live figures.
#[derive(Parser)]
#[command(name = "crowdlens", version, after_help = "For scripts, see crowdlens-cli.")]
struct Arguments {
    /// A project to open, or data files and folders to import
    paths: Vec<PathBuf>,
}

fn main() -> ExitCode {
    let Err(error) = crowdlens::ui::run(Arguments::parse().paths) else { return ExitCode::SUCCESS };
    let message = format!("Crowdlens could not open its window: {error}");
    eprintln!("{message}");
    // There is no console to read that in.
    #[cfg(windows)]
    rfd::MessageDialog::new().set_title("Crowdlens").set_description(message).show();
    ExitCode::FAILURE
}
