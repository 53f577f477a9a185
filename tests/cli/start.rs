//! Starts the command line.

use std::process::Command;

/// `CROWDLENS_CLI` names another build to test, as `packaging/windows/test` does.
pub fn command_line() -> Command {
    Command::new(std::env::var_os("CROWDLENS_CLI").unwrap_or(env!("CARGO_BIN_EXE_crowdlens-cli").into()))
}
