//! How two to four crowds overlap: a Venn diagram of up to three, and a row for each region.

use eframe::egui::{Align2, Color32, Rect, Sense, Stroke, Ui, Vec2, vec2};

use super::named::{Named, series};
use crate::analysis::{NamedOverlaps, Region, Regions};
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::table::{Cell, Head, Row, table_ui};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::{Card, Mark};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::{format, widgets};

const VENN_WIDTH: f32 = 250.0;
/// With less room than this beside the diagram, the table goes under it.
const NARROWEST_TABLE: f32 = 400.0;
/// From the middle of the diagram to the middle of each circle.
const SPREAD: f32 = 44.0;
const RADIUS: f32 = 76.0;

pub fn ui(ui: &mut Ui, view: &View, card: Card, crowds: &[Named]) {
    let series = series(ui, view, crowds);
    let legend = crowds.iter().map(|(name, _)| name).zip(series);
    card.picture_legend(legend).hint("click a part to keep it or leave it out").show(ui, |ui, card| {
        card.title_ui(ui, |_| {});
        let answer = view.ask("overlaps", NamedOverlaps(crowds.to_vec()));

        answer.show(ui, |ui, (names, regions)| {
            let has_venn = names.len() <= 3;
            if has_venn && ui.available_width() >= VENN_WIDTH + NARROWEST_TABLE {
                ui.horizontal_top(|ui| {
                    venn_ui(ui, view, names, regions, series);
                    ui.add_space(10.0);
                    ui.vertical(|ui| regions_ui(ui, view, names, regions, series));
                });
            } else {
                if has_venn {
                    ui.vertical_centered(|ui| venn_ui(ui, view, names, regions, series));
                }
                regions_ui(ui, view, names, regions, series);
            }
        });
    });
}

fn mark<'a>(names: &[String], region: &'a Region) -> Mark<'a> {
    Mark::new(region.name(names), region.users, || region.rule.clone()).among_everyone()
}

/// The circles are all of one size: the figures, not the areas, say how many.
fn venn_ui(ui: &mut Ui, view: &View, names: &[String], regions: &Regions, series: [Color32; 4]) {
    let colors = palette(ui);
    let (ways, height, drop) = match names.len() {
        2 => (vec![Vec2::LEFT, Vec2::RIGHT], 2.0 * RADIUS, 0.0),
        _ => (
            vec![vec2(-0.866, -0.5), vec2(0.866, -0.5), Vec2::DOWN],
            2.0 * RADIUS + 1.5 * SPREAD,
            -SPREAD / 4.0,
        ),
    };
    let (all, _) = ui.allocate_exact_size(vec2(VENN_WIDTH, height + 6.0), Sense::hover());
    let middle = all.center() + vec2(0.0, drop);
    for (way, color) in ways.iter().zip(series) {
        ui.painter().circle(
            middle + *way * SPREAD,
            RADIUS,
            color.gamma_multiply(0.14),
            Stroke::new(1.5, color),
        );
    }
    for (at, region) in regions.0.iter().enumerate() {
        let inside =
            Vec::from_iter(ways.iter().zip(&region.inside).filter(|(_, is)| **is).map(|(way, _)| *way));
        let reach = if inside.len() == 1 { 78.0 } else { 52.0 };
        let center = middle + inside.into_iter().fold(Vec2::ZERO, |sum, way| sum + way) * reach;
        let place = Rect::from_center_size(center, vec2(56.0, 26.0));
        if mark(names, region).attach(
            ui,
            view,
            &ui.interact(place, ui.make_persistent_id(("venn", at)), Sense::click()),
        ) {
            ui.painter().rect_filled(place, 5, colors.surface.gamma_multiply(0.7));
        }
        let text = if region.users < 100_000 {
            format::count(region.users)
        } else {
            words::about(region.users as f64)
        };
        let ink = if region.users > 0 { colors.text } else { colors.muted };
        widgets::paint_text(ui, place, Align2::CENTER_CENTER, &text, theme::bold(12.5), ink);
    }
}

fn regions_ui(ui: &mut Ui, view: &View, names: &[String], regions: &Regions, series: [Color32; 4]) {
    let colors = palette(ui);
    let mut peopled = Vec::from_iter(regions.0.iter().filter(|region| region.users > 0));
    peopled.sort_by_key(|region| std::cmp::Reverse(region.users));
    let (all, most) =
        (peopled.iter().map(|region| region.users).sum(), peopled.first().map_or(1, |region| region.users));
    let rows = Vec::from_iter(peopled.into_iter().map(|region| {
        let keys = region.inside.iter().zip(series).map(|(is, color)| if *is { color } else { colors.track });
        let mut cells = vec![Cell::Keyed(keys.collect(), region.name(names))];
        cells.extend((names.len() > 3).then(|| Cell::Bars(region.users as f32 / most as f32, None)));
        cells.extend([Cell::count(region.users), Cell::MutedFigure(words::share(region.users, all))]);
        Row { cells, mark: Some(mark(names, region)) }
    }));
    let heads = [""].into_iter().chain((names.len() > 3).then_some("")).chain(["users", "of those in any"]);
    table_ui(ui, view, "regions", &Vec::from_iter(heads.map(Head::from)), &rows);
    footnote(ui, format!("{} in at least one.", format::users(all)));
}
