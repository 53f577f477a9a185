//! The controls and containers that every screen is made of. Each reports its label to screen readers.

mod buttons;
mod calendar;
mod containers;
mod formula_box;
mod inputs;
mod menus;
mod open_menus;
mod path_box;
mod text;
mod value_row;

pub use buttons::*;
pub use calendar::*;
pub use containers::*;
pub use formula_box::*;
pub use inputs::*;
pub use lucide_icons::Icon;
pub use menus::*;
pub use open_menus::*;
pub use path_box::*;
pub use text::*;
pub use value_row::*;
