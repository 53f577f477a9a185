//! The page's colours, as CSS spells them.

use crate::board::{BASELINE, Panel, Role, SERIES};

pub fn hex(color: u32) -> String {
    format!("#{color:06x}")
}

/// The drawn columns and the baseline's, each with its colour.
pub fn series(panel: &Panel) -> Vec<(usize, u32)> {
    let ours = panel.with_role(&[Role::Drawn]).into_iter().zip(SERIES.into_iter().cycle());
    ours.chain(panel.with_role(&[Role::Baseline]).into_iter().map(|column| (column, BASELINE))).collect()
}
