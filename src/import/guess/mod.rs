//! Guesses: which files make a table, and its kind, roles, types and spellings.

mod evidence;
mod groups;
pub mod names;
mod roles;
mod types;
mod vocabulary;

pub use evidence::{Evidence, Survey, is_code};
pub use groups::{fits, group, regroup};
pub use roles::{Candidate, Guesser, product};
pub use types::{Spellings, value_type};
