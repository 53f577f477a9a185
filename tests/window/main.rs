//! The window, driven by its labels.

#![cfg(feature = "gui")]
#![allow(clippy::unwrap_used)]

mod shell;
mod support;
