//! The analysis tabs, driven by their labels.

#![cfg(feature = "gui")]
#![allow(clippy::unwrap_used)]

mod boards;
mod definitions;
mod figures;
mod journeys;
mod marks;
mod members;
mod projects;
mod routes;
mod saving;
mod scopes;
mod scores;
#[path = "../window/support.rs"]
mod support;
