//! Guesses from names and cells: which files make a table, its kind, roles, types and links.

mod amount;
pub mod arrange;
mod candidate;
mod evidence;
mod groups;
mod kind;
pub mod links;
mod roles;
mod shares;
mod sums;
mod survey;
mod types;

pub use candidate::Candidate;
pub use evidence::{Evidence, is_code};
pub use groups::{fits, group, regroup};
pub use links::Setting;
pub use roles::{Elsewhere, Guesser};
pub use shares::share_out;
pub use survey::Survey;
pub use types::{Spellings, value_type};
