//! The commands that export.

use super::{Output, Session};
use crate::model::Result;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _session: &mut Session) -> Result<Output> {
        match self {}
    }
}
