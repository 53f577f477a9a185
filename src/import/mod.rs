//! Files to tables: formats, guesses, recipes and the report.
//!
//! [`group`] sorts files into the tables they belong to. [`prepare`] reads each group into a
//! draft: it guesses from a sample, loads every cell under that guess, and surveys the whole of
//! the files only when a cell casts doubt on it. What it cannot know it asks as a [`Question`].
//!
//! Each folder uses only those before it: `cell`, `terms`, `names`, `source`, `read`, `guess`, `load`, `shape`,
//! `clean`, `merge` and `run`.

pub mod cell;
mod clean;
mod guess;
mod load;
mod merge;
mod names;
mod read;
mod run;
mod shape;
mod source;
mod terms;

pub use clean::forgotten;
pub use guess::{group, regroup};
pub use merge::settle_absent;
pub use names::names_a_user;
pub use read::ENCODINGS;
pub use read::list::{first_column, sheet_names};
pub use run::finish::Prepared;
pub use run::prepare::prepare;
pub use run::undo::undo;
pub use run::{edit, from_database, refresh};
pub use source::{EXTENSIONS, Part, Source, fingerprint, heading_print, leave_out_exports};
pub use terms::{
    BadCell, Choices, Counted, Join, Link, Need, NewestBy, Outcome, Preview, PreviewColumn, Question, Role,
    Summary,
};
