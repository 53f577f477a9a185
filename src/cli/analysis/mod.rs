//! The commands that analyse a crowd.

mod compare;
mod journeys;
mod members;
mod orders;
mod products;
mod profile;
mod rfm;
mod trend;

use super::{Output, Session};
use crate::model::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Orders(orders::Orders),
    Profile(profile::Profile),
    Cross(profile::Cross),
    Trend(trend::Trend),
    Retention(trend::Retention),
    Funnel(journeys::Funnel),
    Ladder(journeys::Ladder),
    Cohorts(journeys::Cohorts),
    Products(products::Products),
    BoughtWith(products::BoughtWith),
    FirstProducts(products::FirstProducts),
    LeaveOut(products::LeaveOut),
    Rfm(Box<rfm::Rfm>),
    Compare(compare::Compare),
    Movement(compare::Movement),
    Crowds(compare::Crowds),
    Members(members::Members),
    User(members::User),
}

impl Command {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        match self {
            Self::Orders(command) => command.run(session),
            Self::Profile(command) => command.run(session),
            Self::Cross(command) => command.run(session),
            Self::Trend(command) => command.run(session),
            Self::Retention(command) => command.run(session),
            Self::Funnel(command) => command.run(session),
            Self::Ladder(command) => command.run(session),
            Self::Cohorts(command) => command.run(session),
            Self::Products(command) => command.run(session),
            Self::BoughtWith(command) => command.run(session),
            Self::FirstProducts(command) => command.run(session),
            Self::LeaveOut(command) => command.run(session),
            Self::Rfm(command) => command.run(session),
            Self::Compare(command) => command.run(session),
            Self::Movement(command) => command.run(session),
            Self::Crowds(command) => command.run(session),
            Self::Members(command) => command.run(session),
            Self::User(command) => command.run(session),
        }
    }
}
