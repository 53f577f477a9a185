//! The end of Overview: order figures, and how concentrated the measure is.

use eframe::egui::{Color32, Mesh, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2};

use super::parts::chart::Chart;
use super::parts::controls::footnote;
use super::parts::tiles::{Tile, tiles_ui};
use super::parts::words;
use super::{Card, Drawn, Mark, abreast, baseline_name, in_a_line};
use crate::model::{Decimal, Measure, Table};
use crate::query::{Concentration, Curve, CurvePoint, OrderFigures, Orders, OrdersAnswer};
use crate::ui::format;
use crate::ui::theme::palette;
use crate::ui::view::View;

pub fn ui(ui: &mut Ui, view: &View) {
    let Some(measure) = &view.measure else { return };
    let (id, top) = (ui.make_persistent_id("last cards"), ui.cursor().top());
    // A drag asks anew in every frame, and the figures in view must not queue behind these.
    if ui.dragged_id().is_some() && top > ui.clip_rect().bottom() {
        return ui.add_space(ui.data(|data| data.get_temp(id)).unwrap_or_default());
    }
    abreast(ui, |[left, right]| vec![orders_ui(left, view, measure), concentration_ui(right, view, measure)]);
    let height = ui.cursor().top() - top;
    ui.data_mut(|data| data.insert_temp(id, height));
}

fn orders_ui(ui: &mut Ui, view: &View, measure: &Measure) -> Drawn {
    let manifest = &view.snapshot.manifest;
    let table = match view.snapshot.library.expand(measure) {
        Ok(Measure::Aggregate { table, .. }) => manifest.table(table).ok(),
        _ => manifest.main_activity(),
    };
    let holds_orders = |table: &&Table| table.roles.amount.or(table.roles.order).is_some();
    Card::new(view, "Orders").about_measure().show(ui, |ui, card| {
        card.title_ui(ui, |_| {});
        let Some(table) = table.filter(holds_orders) else {
            return footnote(ui, "Order figures need a table of orders, with an amount or an order id.");
        };
        let ask = |place, crowd| view.ask(place, Orders { crowd, measure: measure.clone() });
        let ours = ask("orders", view.crowd.clone());
        let theirs = baseline_name(view).map(|_| ask("baseline orders", view.baseline.clone()));
        ours.show(ui, |ui, ours| {
            order_tiles_ui(ui, view, ours, theirs.as_ref().and_then(|theirs| Some(&theirs.get()?.now)));
            match ours.before.as_ref().and_then(|before| Some((before.days?, before.incomplete))) {
                Some(((first, last), incomplete)) => {
                    let caution = if incomplete { ", which the data covers only in part" } else { "" };
                    footnote(ui, format!("Changes are from {}{caution}.", format::days(first, last)));
                }
                None if table.roles.date.is_some() && !super::is_pictured(ui) => {
                    footnote(ui, "Give the measure a date range to see the change from the period before.");
                }
                None => {}
            }
            card.figures(|| ours.grid());
        });
    })
}

fn order_tiles_ui(ui: &mut Ui, view: &View, ours: &OrdersAnswer, theirs: Option<&OrderFigures>) {
    type Figure = fn(&OrderFigures) -> Option<Decimal>;
    let (colors, now) = (palette(ui), &ours.now);
    let tile = |title, figure: Figure, spell: fn(Option<Decimal>) -> String| {
        let change = ours.change(figure).map(|change| match change.to_f64() {
            0.0 => ("no change".to_owned(), colors.muted),
            up if up > 0.0 => (format!("↑ {}", words::percent(Some(change))), colors.good),
            _ => (format!("↓ {}", words::percent(Some(-change))), colors.warning),
        });
        let usual = theirs.map(|theirs| (in_a_line(view), spell(figure(theirs))));
        Tile::new(title, spell(figure(now))).usual(usual).colored_line(change)
    };
    let buyers = Mark::new("Buyers", now.buyers, || now.buyers_rule.clone());
    let repeat_buyers = Mark::new("Repeat buyers", now.repeat_buyers, || now.repeat_buyers_rule.clone());
    let repeat_title = format!("Repeat rate ({})", format::count(now.repeat_buyers));
    let tiles = [
        tile("Buyers", |of| Some(of.buyers.into()), words::number).mark(buyers),
        tile("Orders", |of| Some(of.orders.into()), words::number),
        tile("Net spend", |of| of.spend, words::number),
        tile("Average order", |of| of.order_value, words::mean),
        tile("Orders per buyer", |of| of.orders_per_buyer, words::mean),
        tile(&repeat_title, |of| of.repeat_rate, words::percent).mark(repeat_buyers),
    ];
    for (at, pair) in tiles.chunks(2).enumerate() {
        ui.push_id(at, |ui| tiles_ui(ui, view, pair));
        ui.add_space(2.0);
    }
}

fn concentration_ui(ui: &mut Ui, view: &View, measure: &Measure) -> Drawn {
    let card = Card::new(view, "Concentration").caption("How much of the total the top users hold");
    card.about_measure().show(ui, |ui, card| {
        card.title_ui(ui, |_| {});
        if !view.catalog().measure_type(measure).is_ok_and(|found| found.is_number()) {
            return footnote(ui, "This needs a measure that can be added up, such as spend.");
        }
        let ask = |place, crowd| view.ask(place, Concentration { crowd, measure: measure.clone() });
        let ours = ask("concentration", view.crowd.clone());
        let theirs = baseline_name(view).map(|_| ask("baseline concentration", view.baseline.clone()));
        let theirs = theirs.as_ref().and_then(|theirs| theirs.get()).filter(|curve| !curve.0.is_empty());
        ours.show(ui, |ui, ours| {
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
            card.figures(|| ours.grid());
        });
    })
}

fn point_mark(point: &CurvePoint) -> Mark<'_> {
    Mark::new(format!("Top {}%", point.top_percent), point.users, || point.rule.clone())
        .detail("Their total", format::number(point.sum))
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

fn area_under(points: &[Pos2], floor: f32, color: Color32) -> Mesh {
    let mut mesh = Mesh::default();
    for (at, point) in (0..).step_by(2).zip(points) {
        mesh.colored_vertex(*point, color);
        mesh.colored_vertex(pos2(point.x, floor), color);
        if at > 0 {
            mesh.add_triangle(at - 2, at - 1, at);
            mesh.add_triangle(at - 1, at, at + 1);
        }
    }
    mesh
}
