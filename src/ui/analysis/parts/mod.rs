//! What the tabs are made of: cards, clickable marks, tables, grids and charts.

pub mod baseline;
pub mod card;
pub mod chart;
pub mod controls;
pub mod heat;
pub mod leaderboard;
pub mod legend;
pub mod mark;
pub mod picture;
pub mod saving;
pub mod table;
pub mod tiles;

pub use crate::words::spelling as words;
