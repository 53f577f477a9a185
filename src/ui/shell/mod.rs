//! The frame around the screens: the start screen, the bars, the panes, menus and messages.

mod action;
mod bars;
mod file_dialog;
mod finder;
mod help;
mod lens_bar;
mod markdown;
mod messages;
mod rehearsal;
mod results;
mod screens;
mod start;

pub use super::command::Screen;
pub use action::Action;
pub use file_dialog::FileDialog;
pub use help::Help;
pub use messages::{Messages, paint_drop_hint};
pub use screens::Screens;
pub use start::{open_sample, start_ui};
