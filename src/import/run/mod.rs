//! Takes files through the stages, and changes tables afterwards.

mod as_of;
pub mod edit;
pub mod finish;
pub mod from_database;
mod job;
mod linking;
mod opening;
pub mod prepare;
pub mod refresh;
pub mod undo;
