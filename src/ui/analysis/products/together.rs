//! What is bought with one product: by the same people, in the same order, and next.

use eframe::egui::Ui;

use super::shelf::{Shelf, Sorts, ranked_table_ui};
use crate::analysis::{BoughtWith, BoughtWithAnswer, Direction, Echo, Pair, PairRank, ProductShares};
use crate::board::Topic;
use crate::model::Catalog;
use crate::ui::analysis::Mark;
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::table::{Cell, Row};
use crate::ui::analysis::parts::tiles::{Tile, tiles_ui};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::ProductsSettings;
use crate::ui::{format, widgets};

pub fn ui(ui: &mut Ui, shelf: Shelf, settings: &mut ProductsSettings) {
    let (view, shelf) = (shelf.view, Shelf { direction: settings.pair_direction, ..shelf });
    let best_seller = || {
        let among = ProductShares {
            products: shelf.products(),
            crowd: view.crowd.clone(),
            ..shelf.best_sellers(String::new(), 1)
        };
        let answer = view.ask("best seller", among);

        Some(answer.get().filter(|_| answer.is_current)?.listed.products.first()?.product.clone())
    };
    let Some(product) = settings.product.clone().or_else(best_seller) else { return };
    let (name, mut days) = (format::value(&product), settings.next_days.unwrap_or(60));
    let card =
        shelf.card("Bought with").caption(format!("Bought with {name}")).of_other_crowds().about_this_crowd();
    card.topic(Topic::BoughtWith {
        range: shelf.range(),
        product: product.clone(),
        days,
        rank: settings.pair_rank,
    })
    .show(ui, |ui, card| {
        card.title_ui(ui, |ui| {
            let chosen = widgets::chip_menu(ui, "Product", &name, |ui| shelf.menu_ui(ui, Some(&product)));
            settings.product = chosen.flatten().or(settings.product.take());
            if shelf.table.roles.date.is_some() {
                widgets::note(ui, "where next is within");
                if widgets::count_box(ui, "Days to the next product", &mut days, 1..=36_500) {
                    settings.next_days = Some(days);
                }
                widgets::note(ui, "days");
            }
        });
        let (crowd, rank) = (view.crowd.clone(), settings.pair_rank);
        let question =
            BoughtWith { products: shelf.products(), product, crowd, days, rank, listing: shelf.listing(ui) };
        view.ask("bought with", Echo(question)).show(ui, |ui, (question, answer)| {
            if answer.buyers == 0 {
                return footnote(ui, "Nobody in the crowd has bought it.");
            }
            buyers_ui(ui, shelf, question, answer);
            if let Some(order) = rows_ui(ui, shelf, question, answer) { (settings.pair_rank, settings.pair_direction) = order; }
            let explanation =
                "Each figure counts people among its buyers. The index sets their share against the whole crowd’s, or against everyone’s where the crowd has only its buyers. A click under “Not yet” keeps those users.";
            shelf.ending_ui(ui, &answer.listed, explanation);
        });
    });
}

fn buyers_ui(ui: &mut Ui, shelf: Shelf, question: &BoughtWith, answer: &BoughtWithAnswer) {
    let (catalog, product) = (shelf.view.catalog(), &question.product);
    let buyers = Mark::trying(format!("Buyers of {}", format::value(product)), answer.buyers, move || {
        question.products.bought(product, catalog)
    });
    let again = answer.again.map(|users| {
        let title = format!("Bought it again within {}", format::counted(question.days.into(), "day"));
        let mark = Mark::trying(&title, users, move || question.next_rule(product, catalog));
        Tile::new(title, format::count(users))
            .line(Some(format!("{} of them", words::share(users, answer.buyers))))
            .mark(mark)
    });
    let buyers = Tile::new("Its buyers", format::count(answer.buyers)).mark(buyers);
    tiles_ui(ui, shelf.view, &Vec::from_iter(std::iter::once(buyers).chain(again)));
}

/// Returns the order that a click on a heading asks for.
fn rows_ui(
    ui: &mut Ui,
    shelf: Shelf,
    question: &BoughtWith,
    answer: &BoughtWithAnswer,
) -> Option<(PairRank, Direction)> {
    let (pairs, first) = (&answer.listed.products, answer.listed.products.first()?);
    let mut columns = vec![
        (&*shelf.column.name, Sorts::Name),
        ("", Sorts::Nothing),
        ("Same people", Sorts::By(PairRank::SamePeople)),
    ];
    columns.push(("Index", Sorts::By(PairRank::Index)));
    columns.extend(first.same_order.map(|_| ("Same order", Sorts::By(PairRank::SameOrder))));
    columns.extend(first.next.map(|_| ("Next", Sorts::By(PairRank::Next))));
    columns.push(("Not yet", Sorts::Against(PairRank::SamePeople)));

    let drawn = |pair: &Pair| match question.rank {
        PairRank::SameOrder => pair.same_order,
        PairRank::Next => pair.next,
        PairRank::SamePeople | PairRank::Index => None,
    };
    let length = |pair: &Pair| drawn(pair).unwrap_or(pair.same_people) as f32;
    let longest = pairs.iter().map(length).fold(1.0, f32::max);
    let rows = pairs.iter().map(|pair| {
        let mut cells =
            vec![Cell::Text(format::value(&pair.product)), Cell::Bars(length(pair) / longest, None)];
        cells.extend([Cell::count(pair.same_people), Cell::Index(pair.index)]);
        cells.extend(pair.same_order.into_iter().chain(pair.next).map(Cell::count));
        cells.push(Cell::Shortcut(answer.buyers - pair.same_people));
        Row {
            cells,
            mark: Some(shelf.offering(mark(question, answer, pair, shelf.view.catalog()), &pair.product)),
        }
    });
    ranked_table_ui(
        ui,
        shelf.view,
        &columns,
        (question.rank, question.listing.direction),
        &Vec::from_iter(rows),
    )
}

fn mark<'a>(
    question: &'a BoughtWith,
    answer: &BoughtWithAnswer,
    pair: &'a Pair,
    catalog: Catalog<'a>,
) -> Mark<'a> {
    let (other, name) = (&pair.product, format::value(&pair.product));
    Mark::trying(format!("Also bought {name}"), pair.same_people, move || {
        question.same_people_rule(other, catalog)
    })
    .detail("Share of the buyers", words::share(pair.same_people, answer.buyers))
    .details(pair.same_order.map(|users| ("In the same order", format::count(users))))
    .details(pair.next.map(|users| ("Next", format::count(users))))
    .or_keep_at_once(answer.buyers - pair.same_people, "who have not yet bought it", move || {
        question.not_yet_rule(other, catalog)
    })
    .or_keep(pair.same_order.unwrap_or(0), "who had both in one order", move || {
        question.same_order_rule(other, catalog)
    })
    .or_keep(pair.next.unwrap_or(0), "who bought it next", move || question.next_rule(other, catalog))
}
