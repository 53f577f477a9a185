//! Orders, buyers and what follows from them, with the change from the period before.

use eframe::egui::Ui;

use crate::analysis::{OrderFigures, Orders, OrdersAnswer};
use crate::board::Topic;
use crate::model::{Aggregate, Decimal, Deed, Measure, Reach};
use crate::ui::analysis::parts::baseline::in_a_line;
use crate::ui::analysis::parts::controls::{chosen_table, footnote};
use crate::ui::analysis::parts::tiles::{Tile, tiles_ui};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::{Card, Drawn, Mark, is_pictured};
use crate::ui::format;
use crate::ui::theme::palette;
use crate::ui::view::View;

pub fn orders_ui(ui: &mut Ui, view: &View) -> Drawn {
    let Some(table) = chosen_table(view, |table| Deed::of(table) == Deed::Bought) else {
        let why = "Order figures need a table of orders, with an amount or an order id.";
        return Card::new(view, "Orders").show_empty(ui, why);
    };
    let card = Card::new(view, "Orders").topic(Topic::Orders { table: table.id });
    card.about_rows(table, Reach::ALL).resting_out_of_view().show(ui, |ui, card| {
        card.title_ui(ui, |_| {});
        let measure = Measure::aggregate(table.id, Aggregate::Orders).filtered(view.focus.rows_of(table));
        view.ask("orders", view.against(Orders { crowd: view.crowd.clone(), measure })).show(
            ui,
            |ui, both| {
                let ours = &both.ours;
                order_tiles_ui(ui, view, ours, both.theirs.as_ref().map(|theirs| &theirs.now));
                match ours.before.as_ref().and_then(|before| Some((before.days?, before.incomplete))) {
                    Some(((first, last), incomplete)) => {
                        let caution = if incomplete { ", which the data covers only in part" } else { "" };
                        footnote(
                            ui,
                            format!("Arrows give the change from {}{caution}.", format::days(first, last)),
                        );
                    }
                    None if table.roles.date.is_some() && !is_pictured(ui) => {
                        footnote(ui, "Choose dates above to see the change from the period before.");
                    }
                    None => {}
                }
            },
        );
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
    let tiles = [
        tile("Buyers", |of| Some(of.buyers.into()), words::number).mark(buyers),
        tile("Orders", |of| Some(of.orders.into()), words::number),
        tile("Net spend", |of| of.spend, words::number).exactly(now.spend),
        tile("Spend per buyer", |of| of.spend_per_buyer, words::mean),
        tile("Average order", |of| of.order_value, words::mean),
        tile("Orders per buyer", |of| of.orders_per_buyer, words::mean),
        tile("Bought again", |of| Some(of.repeat_buyers.into()), words::number).mark(repeat_buyers),
        tile("Repeat rate", |of| of.repeat_rate, words::percent).line(Some("of the buyers".to_owned())),
    ];
    for (at, pair) in tiles.chunks(2).enumerate() {
        ui.push_id(at, |ui| tiles_ui(ui, view, pair));
        ui.add_space(2.0);
    }
}
