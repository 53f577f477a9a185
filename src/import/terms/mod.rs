//! What all the stages speak of: the analyst's choices, the questions put to them, and the report.

mod choices;
mod question;
mod report;

pub use choices::Role;
pub use choices::{Choices, Join, NewestBy};
pub use question::{BadCell, Need, Question, Step, Stop, clipped, flag, quoted, refuse};
pub use report::{Counted, Link, Outcome, Preview, PreviewColumn, Spend, Status, StatusValue, Summary};
