//! Importing, through the real command line and the window, on small files of each form.

#![allow(clippy::unwrap_used)]

mod bad_cells;
mod desk;
mod encodings;
mod exports;
mod formats;
mod forms;
mod history;
mod layouts;
mod newest;
mod packing;
mod roles;
mod shapes;
mod spellings;
#[cfg(feature = "gui")]
#[path = "../window/support.rs"]
mod support;
mod tables;
mod updates;
#[cfg(feature = "gui")]
mod window;
mod workbooks;
