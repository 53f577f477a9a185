//! Cards away from the window. A pin's topic is answered as an exhibit, which passes the gate and becomes a
//! panel; the window's boards, the page and the workbook all draw panels.

mod exhibit;
mod page;
mod panel;
mod scale;
mod topics;
mod workbook;

pub use exhibit::{Drawing, Exhibit, Look, Role};
pub use page::page;
pub use panel::{Headline, Panel, Sheaf, Tint, in_rows};
pub use scale::ticks;
pub use topics::{Compared, Range, Topic, whole_table};
pub use workbook::workbook;

/// As in the window's light theme. Series take theirs in turn.
const SERIES: [u32; 6] = [0x3558d6, 0x14957f, 0xe08a1e, 0xa04fc9, 0xc22f2f, 0x667085];
const BASELINE: u32 = 0xc5ccdb;
const MUTED: u32 = 0x667085;
const GRID_LINE: u32 = 0xe2e5ec;
const GOOD: u32 = 0x12804a;
const BAD: u32 = 0xb4531a;
