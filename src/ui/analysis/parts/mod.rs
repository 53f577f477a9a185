//! What the tabs are made of: cards, clickable marks, tables, grids and charts.

pub mod card;
pub mod mark;
pub mod picture;
pub mod saving;
