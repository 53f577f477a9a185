//! Databases in the window: choosing tables, logging in, and the bar of a linked project.

mod bar;
mod bring;
mod form;
mod login;
mod tables;

pub use bar::LinkBar;
pub use login::Login;
pub use tables::DatabaseChooser;
