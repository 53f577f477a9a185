//! Importing, through the real command line and the window, on small files of each form.

#![allow(clippy::unwrap_used)]

mod accents;
mod bad_cells;
mod desk;
mod encodings;
mod exports;
mod folders;
mod formats;
mod forms;
mod history;
mod layouts;
mod links;
mod many_buckets;
mod money;
mod newest;
mod packing;
mod questions;
mod roles;
mod shapes;
mod spellings;
mod stages;
#[cfg(feature = "gui")]
#[path = "../window/support.rs"]
mod support;
mod tables;
mod tags;
mod updates;
#[cfg(feature = "gui")]
mod window;
mod workbooks;
