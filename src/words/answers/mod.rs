//! Answers as people read them: their tables, headings and verdicts.

mod compared;
mod crowd;
mod groups;
mod journeys;
mod lift;
mod products;
mod rfm;
mod starters;

pub use crowd::shares_grid;
pub use groups::told_apart;
