//! How much of the total the top users hold, with the curve.

use eframe::egui::{Rect, Sense, Shape, Stroke, Ui, pos2};

use crate::analysis::{Concentration, Curve, CurvePoint};
use crate::board::Topic;
use crate::model::{Decimal, Measure};
use crate::ui::analysis::parts::baseline::in_a_line;
use crate::ui::analysis::parts::chart::{Chart, area_under};
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::tiles::{Tile, tiles_ui};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::{Card, Drawn, Mark};
use crate::ui::format;
use crate::ui::theme::palette;
use crate::ui::view::View;

pub fn concentration_ui(ui: &mut Ui, view: &View, measure: &Measure) -> Drawn {
    let card = Card::new(view, "Concentration").caption("How much of the total the top users hold");
    if !view.catalog().measure_type(measure).is_ok_and(|found| found.is_number()) {
        return card.show_empty(ui, "This needs a measure that can be added up, such as spend.");
    }
    card.topic(Topic::Concentration).about_measure().resting_out_of_view().show(ui, |ui, card| {
        card.title_ui(ui, |_| {});
        let question = Concentration { crowd: view.crowd.clone(), measure: measure.clone() };
        view.ask("concentration", view.against(question)).show(ui, |ui, both| {
            let (ours, theirs) = (&both.ours, both.theirs.as_ref().filter(|curve| !curve.0.is_empty()));
            if ours.0.last().is_none_or(|all| all.sum <= Decimal::ZERO) {
                return footnote(ui, "The total is not above zero, so nobody holds a share of it.");
            }
            let usual = |at: usize| theirs.map(|theirs| words::percent(theirs.0[at].share));
            let headlines =
                ours.0.iter().enumerate().filter(|(_, point)| [1, 10, 20].contains(&point.top_percent));
            let tiles = Vec::from_iter(headlines.map(|(at, point)| {
                Tile::new(format!("Top {}% hold", point.top_percent), words::percent(point.share))
                    .usual(usual(at).map(|share| (in_a_line(view), share)))
                    .mark(point_mark(point))
            }));
            tiles_ui(ui, view, &tiles);
            curve_ui(ui, view, ours, theirs);
        });
    })
}

fn point_mark(point: &CurvePoint) -> Mark<'_> {
    Mark::new(format!("Top {}%", point.top_percent), point.users, || point.rule.clone())
        .detail("Their total", format::exact(point.sum))
        .detail("Share of the total", words::percent(point.share))
}

fn curve_ui(ui: &mut Ui, view: &View, ours: &Curve, theirs: Option<&Curve>) {
    let colors = palette(ui);
    let share = |point: &CurvePoint| point.share.unwrap_or_default().to_f64();
    // Refunds lift a curve a hair over 100%, which deserves no grid line of its own.
    let reach = ours.0.iter().chain(theirs.iter().flat_map(|theirs| &theirs.0)).map(share);
    let reach = reach.map(|share| if share < 104.0 { share.min(100.0) } else { share });
    let chart = Chart::new(ui, 160.0, reach, |share| format!("{share}%"));
    chart.label(ui, 6, |at| chart.x(at as f32 / 5.0), |at| format!("{}%", at * 20));
    let origin = pos2(chart.x(0.0), chart.y(0.0));
    let line = |curve: &Curve| {
        let points = curve
            .0
            .iter()
            .map(|point| pos2(chart.x(point.top_percent as f32 / 100.0), chart.y(share(point))));
        Vec::from_iter(std::iter::once(origin).chain(points))
    };
    let points = line(ours);
    ui.painter().add(area_under(&points, origin.y, colors.accent.gamma_multiply(0.1)));
    theirs.into_iter().for_each(|theirs| {
        ui.painter().extend(Shape::dashed_line(&line(theirs), Stroke::new(1.5, colors.muted), 4.0, 3.0))
    });
    ui.painter().add(Shape::line(points.clone(), Stroke::new(2.0, colors.accent)));
    for (at, point) in ours.0.iter().enumerate() {
        let (before, here, after) =
            (points[at], points[at + 1], *points.get(at + 2).unwrap_or(&points[at + 1]));
        let band =
            Rect::from_x_y_ranges(before.x.midpoint(here.x)..=here.x.midpoint(after.x), chart.area.y_range());
        let usual = theirs.map(|theirs| (&view.baseline_name, words::percent(theirs.0[at].share)));
        let response = ui.interact(band, ui.make_persistent_id(("point", at)), Sense::click());
        let is_pointed_at = point_mark(point).details(usual).attach(ui, view, &response);
        ui.painter().circle(
            here,
            if is_pointed_at { 4.5 } else { 2.5 },
            colors.accent,
            Stroke::new(1.0, colors.surface),
        );
    }
    let dashed = theirs.map(|_| format!(" Dashed: {}.", in_a_line(view))).unwrap_or_default();
    footnote(ui, format!("Share of the total, by share of users.{dashed}"));
}
