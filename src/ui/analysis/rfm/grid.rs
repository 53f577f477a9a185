//! The 5 × 5 grid of scores, and the cut points between them.

use eframe::egui::{Ui, vec2};

use super::Scored;
use crate::analysis::RfmSide;
use crate::model::Decimal;
use crate::ui::analysis::is_pictured;
use crate::ui::analysis::parts::controls::{self, footnote};
use crate::ui::analysis::parts::heat::{Heat, Shade, Square};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::{RfmSettings, Shown};
use crate::ui::view::View;
use crate::ui::widgets::{self, Tone};
use crate::ui::{format, theme};

impl Scored {
    pub(super) fn grid_ui(&self, ui: &mut Ui, view: &View, shown: Shown) {
        let letter = self.side_names().1;
        let pair = |at: usize| (&self.ours.cells[at], &self.theirs.cells[at]);
        let figure = |at: usize| self.figure(at, shown);
        let largest = (0..25).filter_map(figure).map(Decimal::to_f64).fold(f64::EPSILON, f64::max);
        let width =
            |at| widgets::text_width(ui, &words::shown(shown, figure(at)), theme::bold(theme::BODY)) + 10.0;
        let widest = (0..25).map(width).fold(0.0, f32::max);
        Heat { rows: 6, columns: 6, cell: vec2(widest.max(74.0), 46.0), head_height: 38.0 }.ui(
            ui,
            view,
            |row, recency| {
                let other = 6 - row;
                let head = |text, under| Some(Square { under, ..Square::head(text) });
                match (row, recency) {
                    (0, 0) => return None,
                    (0, _) => {
                        return head(format!("R{recency}"), self.recency_values(recency));
                    }
                    (_, 0) => {
                        return head(format!("{letter}{other}"), self.other_values(other));
                    }
                    _ => {}
                }
                let at = (recency - 1) * 5 + other - 1;
                let (cell, figure) = (&self.ours.cells[at], figure(at));
                let shade = match figure.filter(|_| cell.figures.users > 0).map(Decimal::to_f64) {
                    None => Shade::None,
                    Some(index) if shown == Shown::Index => Shade::Index(index),
                    Some(figure) => Shade::Amount((figure / largest) as f32),
                };
                let mark = self.mark(view, format!("R{recency} {letter}{other}, {}", cell.segment), pair(at));
                Some(Square {
                    under: cell.segment.to_owned(),
                    shade,
                    mark: Some(mark),
                    ..Square::head(words::shown(shown, figure))
                })
            },
        );
    }

    pub(super) fn cuts_ui(&self, ui: &mut Ui, settings: &mut RfmSettings) {
        if is_pictured(ui) {
            return footnote(ui, Self::explained(settings.shown));
        }
        let cuts = &mut settings.cuts;
        let deeds = widgets::sentence(format!("{}s", self.deed.noun()));
        let (name, other) = match self.against {
            RfmSide::Frequency => (&*deeds, &mut cuts.frequency),
            RfmSide::Money => ("Spend", &mut cuts.money),
        };
        let mut is_rising = true;
        controls::chips_ui(ui, |ui| {
            widgets::lead(ui, "Cut points");
            ui.add_space(6.0);
            is_rising &= cut_boxes_ui(ui, "Days", &mut cuts.recency, self.ours.recency_cuts);
            ui.add_space(10.0);
            is_rising &= cut_boxes_ui(ui, name, other, self.ours.other_cuts);
        });
        if !is_rising {
            widgets::notice(
                ui,
                Tone::Warning,
                "Each cut point must be above the one before. Until then, the last ones hold.",
            );
        }
    }
}

/// Four boxes. While what is typed in them does not rise it is kept aside, and false is returned.
fn cut_boxes_ui(ui: &mut Ui, name: &str, chosen: &mut Option<[Decimal; 4]>, in_use: [Decimal; 4]) -> bool {
    let id = ui.make_persistent_id(name);
    let aside = ui.data(|data| data.get_temp::<Option<[Decimal; 4]>>(id)).flatten();
    let mut cuts = aside.or(*chosen).unwrap_or(in_use);
    let before = cuts;
    widgets::note(ui, name.to_lowercase());
    for (at, cut) in cuts.iter_mut().enumerate() {
        let label = format!("{name} cut point {}", at + 1);
        *cut = widgets::value_box(ui, &label, &format::number(*cut), format::parse_number).unwrap_or(*cut);
    }
    let mut is_rising = cuts.is_sorted_by(|a, b| a < b);
    if cuts != before && is_rising {
        *chosen = Some(cuts);
    }
    let reset = format!("Cut {} at the fifths", name.to_lowercase());
    if (chosen.is_some() || !is_rising)
        && widgets::icon_button(ui, widgets::Icon::RotateCcw, &reset).clicked()
    {
        (*chosen, is_rising) = (None, true);
    }
    ui.data_mut(|data| data.insert_temp(id, (!is_rising).then_some(cuts)));
    is_rising
}
