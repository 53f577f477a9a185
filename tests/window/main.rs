//! The window, driven by its labels.

#![cfg(feature = "gui")]
#![allow(clippy::unwrap_used)]

mod building;
mod choosing;
mod databases;
mod finding;
mod formulas;
mod keeping;
mod overview;
mod recipes;
mod sharing;
mod shell;
mod shop;
mod support;
