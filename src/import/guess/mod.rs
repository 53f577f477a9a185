//! Guesses from names and cells: which files make a table, its kind, roles, types and links.

mod amount;
mod candidate;
mod evidence;
mod exports;
mod groups;
mod kind;
pub mod links;
pub mod names;
mod roles;
mod shares;
mod sums;
mod survey;
mod types;

pub use candidate::Candidate;
pub use evidence::{Evidence, is_code};
pub use exports::Export;
pub use groups::{fits, group, regroup};
pub use links::Setting;
pub use roles::{Elsewhere, Guesser};
pub use survey::Survey;
pub use types::{Spellings, value_type};
