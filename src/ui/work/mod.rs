//! The open project behind the screens: what is on show, its undo history, and the threads that answer
//! questions and save.

mod answers;
mod history;
mod keeper;
mod open;
mod server;
mod sharing;
mod sheet;
mod tab;
mod workspace;

pub use super::command::Edit;
pub use answers::{Answer, Answers};
pub use keeper::Saving;
pub use open::OpenProject;
pub use server::ServerAnswers;
pub use sheet::Sheet;
pub use tab::Tab;
pub use workspace::{CrowdDraft, OverviewSettings, Work, Workspace};
