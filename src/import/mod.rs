//! Files to tables: formats, guesses, recipes and the report.
//!
//! [`group`] sorts files into the tables they belong to. [`prepare`] reads each group into a
//! draft: it guesses from a sample, loads every cell under that guess, and surveys the whole of
//! the files only when a cell casts doubt on it. What it cannot know it asks as a [`Question`].

mod arrange;
mod as_of;
pub mod cell;
mod checks;
mod choices;
mod companions;
mod counting;
mod currency;
mod derived;
pub mod edit;
pub mod forgotten;
mod guess;
mod incoming;
mod job;
mod known;
mod list;
mod load;
mod lookups;
mod merge;
mod misfits;
mod orders;
mod prepare;
mod question;
mod read;
pub mod refresh;
mod report;
mod shape;
mod source;
mod spend;
mod totals;
mod undo;

pub use choices::{Choices, Join, NewestBy, Part};
pub use guess::names::names_a_user;
pub use guess::{group, regroup};
pub use list::first_column;
pub use merge::settle_absent;
pub use misfits::BadCell;
pub use prepare::{Prepared, prepare};
pub use question::{Answer, Need, Question};
pub use read::ENCODINGS;
pub use report::{Counted, Link, Outcome, Preview, PreviewColumn, Role, Spend, Status, StatusValue, Summary};
pub use source::{EXTENSIONS, MAX_EXPANSION, Source, fingerprint, heading_print, leave_out_exports};
pub use undo::undo;
