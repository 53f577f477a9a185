//! The commands that put a crowd to work.

mod campaigns;
mod forget;
mod never_contact;
mod saved;
mod sql;
mod users;

use super::{Output, Session};
use crate::model::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Export(Box<users::Export>),
    Run(saved::Run),
    Exports(saved::Exports),
    Sql(sql::Sql),
    NeverContact(never_contact::NeverContact),
    Campaigns(campaigns::Campaigns),
    Lift(campaigns::Lift),
    Forget(forget::Forget),
}

impl Command {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        match self {
            Self::Export(command) => command.run(session),
            Self::Run(command) => command.run(session),
            Self::Exports(command) => command.run(session).map(Output::unmarked),
            Self::Sql(command) => command.run(session),
            Self::NeverContact(command) => command.run(session),
            Self::Campaigns(command) => command.run(session).map(Output::unmarked),
            Self::Lift(command) => command.run(session),
            Self::Forget(command) => command.run(session),
        }
    }
}
