//! The products of first orders, and what became of the customers that they brought.

use eframe::egui::Ui;

use super::shelf::{Shelf, Sorts, ranked_table_ui};
use crate::analysis::{Direction, Echo, FirstProducts, FirstProductsAnswer, FirstRank, Newcomers};
use crate::board::Topic;
use crate::ui::analysis::Mark;
use crate::ui::analysis::parts::table::{Cell, Row};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::ProductsSettings;
use crate::ui::{format, widgets};

pub fn ui(ui: &mut Ui, shelf: Shelf, settings: &mut ProductsSettings) {
    let shelf = Shelf { direction: settings.first_direction, ..shelf };
    let (view, mut age) = (shelf.view, settings.age.unwrap_or(90));
    let topic = Topic::FirstProducts { range: shelf.range(), age, rank: settings.first_rank };
    shelf.card("First products").topic(topic).of_other_crowds().about_this_crowd().show(ui, |ui, card| {
        card.title_ui(ui, |ui| {
            if shelf.table.roles.amount.is_some() {
                widgets::note(ui, "with the value of a customer’s first");
                if widgets::count_box(ui, "Age in days", &mut age, 1..=36_500) {
                    settings.age = Some(age);
                }
                widgets::note(ui, "days");
            }
        });
        let (crowd, rank) = (view.crowd.clone(), settings.first_rank);
        let question = FirstProducts { products: shelf.products(), crowd, age, rank, listing: shelf.listing(ui) };
        view.ask("first products", Echo(question)).show(ui, |ui, (question, answer)| {
            if let Some(order) = rows_ui(ui, shelf, question, answer) { (settings.first_rank, settings.first_direction) = order; }
            let explanation = "A first order counts under each of its products. Value is the mean spend, net of returns, of those who have been customers that long.";
            shelf.ending_ui(ui, &answer.listed, explanation);
        });
    });
}

/// Returns the order that a click on a heading asks for.
fn rows_ui(
    ui: &mut Ui,
    shelf: Shelf,
    question: &FirstProducts,
    answer: &FirstProductsAnswer,
) -> Option<(FirstRank, Direction)> {
    let (catalog, products) = (shelf.view.catalog(), &answer.listed.products);
    let longest = products.iter().map(|(_, figures)| figures.customers).max()? as f32;
    let (days, has_value) = (format::counted(question.age.into(), "day"), shelf.table.roles.amount.is_some());
    let value = format!("Value at {days}");
    let mut columns = vec![(&*shelf.column.name, Sorts::Name), ("", Sorts::Nothing)];
    columns.extend([
        ("Customers", Sorts::By(FirstRank::Customers)),
        ("Repeat rate", Sorts::By(FirstRank::Repeat)),
    ]);
    columns.extend(has_value.then_some((&*value, Sorts::By(FirstRank::Value))));
    let cells = |name: String, length: f32, figures: &Newcomers| {
        let mut cells = vec![Cell::Text(name), Cell::Bars(length, None), Cell::count(figures.customers)];
        cells.push(Cell::Figure(words::share(figures.repeaters, figures.customers)));
        cells.extend(has_value.then(|| Cell::Figure(words::mean(figures.value))));
        cells
    };
    let rows = products.iter().map(|(product, figures)| {
        let label = format!("Began with {}", format::value(product));
        let mark = Mark::trying(label, figures.customers, move || question.customers_rule(product, catalog))
            .detail("Ordered again", format::count(figures.repeaters))
            .detail(format!("Customers for {days}"), format::count(figures.aged))
            .or_keep(figures.repeaters, "who ordered again", move || {
                question.repeaters_rule(product, catalog)
            });
        let cells = cells(format::value(product), figures.customers as f32 / longest, figures);
        Row { cells, mark: Some(shelf.offering(mark, product)) }
    });
    let all = cells("All first orders".to_owned(), 0.0, &answer.all).into_iter();
    let all = Row {
        cells: all.map(|cell| if matches!(cell, Cell::Bars(..)) { cell } else { cell.muted() }).collect(),
        mark: None,
    };
    let rows = Vec::from_iter(rows.chain([all]));
    ranked_table_ui(ui, shelf.view, &columns, (question.rank, question.listing.direction), &rows)
}
