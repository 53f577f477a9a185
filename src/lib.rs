//! Crowdlens: exact, live figures for crowds of users.
//!
//! `docs/architecture.md` maps these modules and defines their words.

pub mod analysis;
pub mod bits;
pub mod board;
pub mod cli;
mod contact;
mod engine;
mod export;
mod import;
pub mod model;
mod plan;
pub mod project;
pub mod sample;
mod sql;
mod store;
pub mod table;
#[cfg(feature = "gui")]
pub mod ui;
mod warehouse;
pub mod words;

/// Questions take and free many blocks of a bucket's size. The system allocator hands those
/// back to the kernel each time, and the page faults then cost more than the arithmetic.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
