//! What the crowd buys, beside the baseline.

use eframe::egui::Ui;

use super::shelf::{Shelf, Sorts, ranked_table_ui};
use crate::analysis::{Direction, Echo, ProductShare, ProductShares, ProductSharesAnswer, SharesRank};
use crate::board::Topic;
use crate::model::Decimal;
use crate::ui::analysis::Mark;
use crate::ui::analysis::parts::baseline::{baseline_name, legend};
use crate::ui::analysis::parts::table::{Cell, Row};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::ProductsSettings;
use crate::ui::format;

pub fn ui(ui: &mut Ui, shelf: Shelf, settings: &mut ProductsSettings) {
    let shelf = Shelf { direction: settings.shares_direction, ..shelf };
    let (view, baseline) = (shelf.view, baseline_name(shelf.view));
    let rank = match settings.shares_rank.unwrap_or_default() {
        SharesRank::Index | SharesRank::Baseline if baseline.is_none() => SharesRank::Users,
        rank => rank,
    };
    let title = if baseline.is_some() { "What they buy more" } else { "What they buy" };
    shelf
        .card(title)
        .topic(Topic::ProductShares { range: shelf.range(), rank })
        .legend(legend(ui, view))
        .show(ui, |ui, card| {
            card.title_ui(ui, |_| {});
            let (crowd, baseline) = (view.crowd.clone(), view.baseline.clone());
            let question = ProductShares {
                products: shelf.products(),
                crowd,
                baseline,
                rank,
                listing: shelf.listing(ui),
            };
            view.ask("product shares", Echo(question)).show(ui, |ui, (question, answer)| {
                if let Some((rank, direction)) = rows_ui(ui, shelf, question, answer) {
                    (settings.shares_rank, settings.shares_direction) = (Some(rank), direction);
                }
                let index = if baseline_name(view).is_some() {
                    " An index of 200 is twice the baseline’s share of buyers."
                } else {
                    ""
                };
                let column = &shelf.column.name;
                shelf.ending_ui(
                    ui,
                    &answer.listed,
                    &format!("Returns, and rows with no {column}, are left out.{index}"),
                );
            });
        });
}

/// Returns the order that a click on a heading asks for.
fn rows_ui(
    ui: &mut Ui,
    shelf: Shelf,
    question: &ProductShares,
    answer: &ProductSharesAnswer,
) -> Option<(SharesRank, Direction)> {
    let (view, products, baseline) = (shelf.view, &answer.listed.products, baseline_name(shelf.view));
    let has_spend = products.first()?.spend.is_some();
    let mut columns = vec![
        (&*shelf.column.name, Sorts::Name),
        ("", Sorts::Nothing),
        ("Users", Sorts::By(SharesRank::Users)),
        ("Share", Sorts::By(SharesRank::Users)),
    ];
    columns.extend(
        baseline.into_iter().flat_map(|name| {
            [(name, Sorts::By(SharesRank::Baseline)), ("Index", Sorts::By(SharesRank::Index))]
        }),
    );
    columns.extend(has_spend.then_some(("Spend", Sorts::By(SharesRank::Spend))));

    let size = |share: Option<Decimal>| share.map_or(0.0, |share| share.to_f64() as f32);
    let longest =
        products.iter().map(|row| size(row.share).max(size(row.baseline_share))).fold(f32::EPSILON, f32::max);
    let cells = |row: &ProductShare| {
        let bars =
            Cell::Bars(size(row.share) / longest, baseline.map(|_| size(row.baseline_share) / longest));
        let mut cells = vec![
            Cell::Text(format::value(&row.product)),
            bars,
            Cell::count(row.users),
            Cell::Figure(words::share(row.users, answer.users)),
        ];
        cells.extend(baseline.into_iter().flat_map(|_| {
            [
                Cell::MutedFigure(words::share(row.baseline_users, answer.baseline_users)),
                Cell::Index(row.index),
            ]
        }));
        cells.extend(has_spend.then(|| Cell::number(row.spend)));
        cells
    };
    let rows = products.iter().map(|row| {
        let label = format!("Bought {}", format::value(&row.product));
        let mark = Mark::trying(label, row.users, || question.products.bought(&row.product, view.catalog()))
            .detail("Share of the crowd", words::share(row.users, answer.users))
            .details(baseline.map(|name| {
                (
                    name,
                    format!(
                        "{} ({})",
                        words::share(row.baseline_users, answer.baseline_users),
                        format::count(row.baseline_users)
                    ),
                )
            }))
            .details(baseline.map(|_| ("Index", words::index(row.index))));
        Row { cells: cells(row), mark: Some(shelf.offering(mark, &row.product)) }
    });
    ranked_table_ui(ui, view, &columns, (question.rank, question.listing.direction), &Vec::from_iter(rows))
}
