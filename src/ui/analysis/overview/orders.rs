//! Orders, buyers and what follows from them, with the change from the period before.

use eframe::egui::Ui;

use crate::analysis::{OrderFigures, Orders, OrdersAnswer};
use crate::model::{Decimal, Measure, Table};
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::tiles::{Tile, tiles_ui};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::{Card, Drawn, Mark, baseline_name, in_a_line, is_pictured};
use crate::ui::format;
use crate::ui::theme::palette;
use crate::ui::view::View;

pub fn orders_ui(ui: &mut Ui, view: &View, measure: &Measure) -> Drawn {
    let manifest = &view.snapshot.manifest;
    let table = match view.snapshot.library.expand(measure) {
        Ok(Measure::Aggregate { table, .. }) => manifest.table(table).ok(),
        _ => manifest.main_activity(),
    };
    let holds_orders = |table: &&Table| table.roles.amount.or(table.roles.order).is_some();
    let card = Card::new(view, "Orders");
    let Some(table) = table.filter(holds_orders) else {
        return card.show_empty(ui, "Order figures need a table of orders, with an amount or an order id.");
    };
    card.about_measure().resting_out_of_view().show(ui, |ui, card| {
        card.title_ui(ui, |_| {});
        let ask = |place, crowd| view.ask(place, Orders { crowd, measure: measure.clone() });
        let ours = ask("orders", view.crowd.clone());
        let theirs = baseline_name(view).map(|_| ask("baseline orders", view.baseline.clone()));
        ours.show(ui, |ui, ours| {
            order_tiles_ui(ui, view, ours, theirs.as_ref().and_then(|theirs| Some(&theirs.get()?.now)));
            match ours.before.as_ref().and_then(|before| Some((before.days?, before.incomplete))) {
                Some(((first, last), incomplete)) => {
                    let caution = if incomplete { ", which the data covers only in part" } else { "" };
                    footnote(
                        ui,
                        format!("Arrows give the change from {}{caution}.", format::days(first, last)),
                    );
                }
                None if table.roles.date.is_some() && !is_pictured(ui) => {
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
        Tile::new(title, spell(figure(now))).usual(usual).change(change)
    };
    let buyers = Mark::new("Buyers", now.buyers, || now.buyers_rule.clone());
    let repeat_buyers = Mark::new("Repeat buyers", now.repeat_buyers, || now.repeat_buyers_rule.clone());
    let again = Some(format!("{} bought again", format::count(now.repeat_buyers)));
    let tiles = [
        tile("Buyers", |of| Some(of.buyers.into()), words::number).mark(buyers),
        tile("Orders", |of| Some(of.orders.into()), words::number),
        tile("Net spend", |of| of.spend, words::number),
        tile("Average order", |of| of.order_value, words::mean),
        tile("Orders per buyer", |of| of.orders_per_buyer, words::mean),
        tile("Repeat rate", |of| of.repeat_rate, words::percent).line(again).mark(repeat_buyers),
    ];
    for (at, pair) in tiles.chunks(2).enumerate() {
        ui.push_id(at, |ui| tiles_ui(ui, view, pair));
        ui.add_space(2.0);
    }
}
