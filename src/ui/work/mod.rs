//! The open project behind the screens: what is on show, its undo history, and the threads that answer
//! questions and save.

mod answers;
mod history;
mod keeper;
mod open;
mod sharing;
mod sheet;
mod workspace;

pub use answers::{Answer, Answers};
pub use keeper::{Edit, Saving};
pub use open::OpenProject;
pub use sheet::Sheet;
pub use workspace::{Draft, OverviewSettings, Work, Workspace};
