//! What a table's cell can hold, and how it is painted.

use eframe::egui::{Align2, Color32, Rect, Ui, vec2};

use crate::model::{Decimal, Value};
use crate::ui::analysis::parts::legend::paint_key;
use crate::ui::analysis::parts::words;
use crate::ui::theme::{self, palette};
use crate::ui::{format, widgets};
use crate::words::Notation;

/// An index within this of 100 is nothing to remark on.
const USUAL_INDEX: f64 = 15.0;

#[derive(Clone)]
pub enum Cell {
    Text(String),
    Muted(String),
    /// Text after a spot for each of its series.
    Keyed(Vec<Color32>, String),
    Figure(String),
    MutedFigure(String),
    /// The numbers of a column share their decimals. Pointing at one that is rounded shows it whole.
    Number {
        number: Decimal,
        is_muted: bool,
    },
    Index(Option<Decimal>),
    /// A count of users, whom a click on it keeps. See `Mark::or_keep_at_once`.
    Shortcut(u64),
    /// Lengths from 0 to 1: the crowd's, and the baseline's.
    Bars(f32, Option<f32>),
}

impl Cell {
    pub fn count(count: u64) -> Self {
        Self::Figure(format::count(count))
    }

    pub fn number(number: Option<Decimal>) -> Self {
        Self::value(number.map(Value::Number).as_ref(), false)
    }

    pub fn value(value: Option<&Value>, is_text: bool) -> Self {
        match (value, is_text) {
            (Some(value), true) => Self::Text(format::value(value)),
            (Some(Value::Number(number)), false) => Self::Number { number: *number, is_muted: false },
            (Some(value), false) => Self::Figure(format::value(value)),
            (None, true) => Self::Muted(format::NOTHING.to_owned()),
            (None, false) => Self::MutedFigure(format::NOTHING.to_owned()),
        }
    }

    /// The same for a measure's value, which may read as a percentage or a name.
    pub fn noted(value: Option<&Value>, is_text: bool, notation: Notation) -> Self {
        value
            .and_then(|value| notation.figure(value))
            .map_or_else(|| Self::value(value, is_text), Self::Figure)
    }

    pub fn muted(self) -> Self {
        match self {
            Self::Number { number, .. } => Self::Number { number, is_muted: true },
            _ if self.is_figure() => Self::MutedFigure(self.text(0)),
            _ => Self::Muted(self.text(0)),
        }
    }

    /// The decimals that it needs.
    pub(super) fn decimals(&self) -> u8 {
        if let Self::Number { number, .. } = self { format::shown(*number).scale() } else { 0 }
    }

    /// A number gets zeros up to `decimals`.
    pub(super) fn text(&self, decimals: u8) -> String {
        match self {
            Self::Text(text)
            | Self::Muted(text)
            | Self::Keyed(_, text)
            | Self::Figure(text)
            | Self::MutedFigure(text) => text.replace(['\n', '\r', '\t'], " "),
            Self::Number { number, .. } => {
                format::number(number.rounded(decimals.max(self.decimals())).unwrap_or(*number))
            }
            Self::Index(index) => words::index(*index),
            Self::Shortcut(users) => format::count(*users),
            Self::Bars(..) => String::new(),
        }
    }

    /// All its decimals, where those that are shown are not all.
    pub(super) fn exact(&self) -> Option<String> {
        let Self::Number { number, .. } = self else { return None };
        (format::shown(*number) != *number).then(|| format::exact(*number))
    }

    /// What it is sorted by where it is a figure, and `None` for a blank.
    pub(super) fn magnitude(&self) -> Option<f64> {
        match self {
            Self::Number { number, .. } | Self::Index(Some(number)) => Some(number.to_f64()),
            Self::Shortcut(users) => Some(*users as f64),
            Self::Figure(text) | Self::MutedFigure(text) => (format::parse_day(text).map(|day| day.0.into()))
                .or_else(|| Some(format::parse_number(text.trim_start_matches(['<', '>', '+']))?.to_f64())),
            _ => None,
        }
    }

    pub(super) fn is_figure(&self) -> bool {
        matches!(
            self,
            Self::Figure(_) | Self::MutedFigure(_) | Self::Number { .. } | Self::Index(_) | Self::Shortcut(_)
        )
    }

    pub(super) fn paint(&self, ui: &Ui, mut rect: Rect, decimals: u8) {
        let colors = palette(ui);
        let ink = match self {
            Self::Bars(share, None) => {
                return widgets::paint_bar(ui, rect.shrink2(vec2(0.0, 6.5)), *share, colors.accent);
            }
            Self::Bars(share, Some(usual)) => {
                let bar = |top, bottom| {
                    Rect::from_x_y_ranges(rect.x_range(), rect.top() + top..=rect.top() + bottom)
                };
                widgets::paint_bar(ui, bar(5.0, 14.0), *share, colors.accent);
                return widgets::paint_bar(ui, bar(15.0, 20.0), *usual, colors.baseline);
            }
            Self::Keyed(keys, _) => {
                for color in keys {
                    rect.min.x += paint_key(ui, rect, *color);
                }
                rect.min.x += 3.0;
                colors.text
            }
            Self::Index(Some(index)) if index.to_f64() > 100.0 + USUAL_INDEX => colors.good,
            Self::Index(Some(index)) if index.to_f64() < 100.0 - USUAL_INDEX => colors.warning,
            Self::Text(_) | Self::Figure(_) | Self::Number { is_muted: false, .. } => colors.text,
            Self::Shortcut(1..) => colors.link,
            _ => colors.muted,
        };
        let align = if self.is_figure() { Align2::RIGHT_CENTER } else { Align2::LEFT_CENTER };
        widgets::paint_text(ui, rect, align, &self.text(decimals), theme::regular(theme::BODY), ink);
    }
}
