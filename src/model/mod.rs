//! Plain data: decimals, days, schemas, rules, measures and crowd text. No I/O.

mod campaign;
mod date_range;
mod day;
mod decimal;
mod error;
mod formula;
mod grid;
mod ids;
mod library;
pub mod limits;
mod logic;
mod manifest;
mod measure;
mod progress;
pub mod ranges;
pub mod recipe;
mod rule;
mod schema;
pub mod text;
mod value;

pub use campaign::*;
pub use date_range::*;
pub use day::*;
pub use decimal::*;
pub use error::*;
pub use formula::*;
pub use grid::*;
pub use ids::*;
pub use library::*;
pub use logic::*;
pub use manifest::*;
pub use measure::*;
pub use progress::*;
pub use rule::*;
pub use schema::*;
pub use value::*;
