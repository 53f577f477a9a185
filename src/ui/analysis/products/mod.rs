//! Products: what the crowd buys more, what goes with one product, and what first orders lead to.

mod first;
mod shares;
mod together;

use eframe::egui::Ui;

use super::parts::controls::{footnote, needs_ui};
use super::parts::table::{Head, more_ui, rows_wanted};
use super::settings::ProductsSettings;
use super::{Card, Mark};
use crate::analysis::{Listed, Listing, ProductShares, Products, SharesRank};
use crate::board::Range;
use crate::model::{Column, ColumnId, Filter, Reach, Rule, Table, TableKind, Value};
use crate::ui::format;
use crate::ui::view::{Command, View};
use crate::ui::widgets::{self, Icon, MenuItem};

const FIRST_ROWS: usize = 10;
/// In a menu; more are found by searching.
const MOST_OFFERED: usize = 60;

/// The column that the tab is about.
#[derive(Clone, Copy)]
struct Shelf<'a> {
    view: &'a View<'a>,
    table: &'a Table,
    column: &'a Column,
    least: Option<u64>,
}

impl<'a> Shelf<'a> {
    fn new(view: &'a View<'a>, settings: &ProductsSettings) -> Option<Self> {
        let manifest = &view.snapshot.manifest;
        let chosen = settings.column.and_then(|column| manifest.column(column).ok());
        let (table, column) = chosen.or_else(|| manifest.column(manifest.usual_product_column()?).ok())?;
        Some(Self { view, table, column, least: settings.least })
    }

    fn products(self) -> Products {
        Products { column: self.column.id, filter: self.view.focus.rows_of(self.table) }
    }

    fn range(self) -> Range {
        Range { column: self.column.id, least: self.least }
    }

    fn listing(self, ui: &Ui) -> Listing {
        Listing { least: self.least, most: rows_wanted(ui, FIRST_ROWS), search: String::new() }
    }

    fn card(self, title: &str) -> Card<'a> {
        Card::new(self.view, title).about_rows(self.table, Reach::ALL).resting_out_of_view()
    }

    /// The most bought among everyone first.
    fn best_sellers(self, search: String, most: usize) -> ProductShares {
        ProductShares {
            products: Products { column: self.column.id, filter: Filter::TRUE },
            crowd: Rule::TRUE,
            baseline: Rule::TRUE,
            rank: SharesRank::Users,
            listing: Listing { least: Some(1), most, search },
        }
    }

    /// A menu's search box and products. Returns the one clicked.
    fn menu_ui(self, ui: &mut Ui, current: Option<&Value>) -> Option<Value> {
        let search = widgets::menu_search(ui, "Search products");
        let found = self.view.ask("products offered", self.best_sellers(search, MOST_OFFERED));
        let list = |ui: &mut Ui, listed: &Listed<crate::analysis::ProductShare>| {
            let mut chosen = None;
            for share in &listed.products {
                let (name, users) = (format::value(&share.product), format::count(share.users));
                if MenuItem::new(&name).detail(&users).ticked(current == Some(&share.product)).show(ui) {
                    chosen = Some(share.product.clone());
                }
            }
            match listed.matching - listed.products.len() {
                0 if listed.matching == 0 => widgets::menu_note(ui, "No product has that in its name."),
                0 => {}
                more => widgets::menu_note(
                    ui,
                    format!("{} more: search to find them.", format::count(more as u64)),
                ),
            }
            chosen
        };
        widgets::scrolling(ui, 300.0, |ui| found.show(ui, |ui, answer| list(ui, &answer.listed)).flatten())
    }

    /// Adds what can be done with any product.
    fn offering<'m>(self, mark: Mark<'m>, product: &'m Value) -> Mark<'m> {
        let column = self.column.id;
        let choose = move || {
            let product = product.clone();
            Ok(Command::change(|workspace| workspace.work.analysis.products.product = Some(product)))
        };
        mark.offer(Icon::ShoppingBasket, "See what is bought with it", choose).offer(
            Icon::EyeOff,
            "Leave this product out of the tab",
            move || Ok(leave_out(column, product.clone(), true)),
        )
    }

    /// The lines under a table.
    fn ending_ui<T>(self, ui: &mut Ui, listed: &Listed<T>, explanation: &str) {
        let least = format::users(listed.least);
        if listed.products.is_empty() {
            return footnote(ui, format!("No {} has {least} or more here.", self.column.name));
        }
        footnote(ui, format!("{explanation} Listed from {least} up."));
        more_ui(ui, FIRST_ROWS, listed.products.len(), listed.matching);
    }
}

fn leave_out(column: ColumnId, product: Value, is_left_out: bool) -> Command {
    Command::edit(move |draft| {
        draft.library.left_out.set(column, product.clone(), is_left_out);
        Ok(Vec::new())
    })
}

/// The heads of a table that the columns with a rank can be sorted by.
fn ranked_heads<R: PartialEq>(columns: &[(String, Option<R>)], current: &R) -> Vec<Head> {
    let head = |(title, rank): &(String, Option<R>)| match rank {
        Some(rank) => Head::sorting(title, (rank == current).then_some(true)),
        None => Head::from(title),
    };
    columns.iter().map(head).collect()
}

pub fn chips_ui(ui: &mut Ui, view: &View, settings: &mut ProductsSettings) {
    let Some(shelf) = Shelf::new(view, settings) else { return };
    let manifest = &view.snapshot.manifest;
    widgets::chips(ui, |ui| {
        widgets::lead(ui, "Products by");
        let tables = Vec::from_iter(manifest.tables_of(TableKind::Activity));
        let name = |table: &Table, column: &Column| {
            if tables.len() > 1 { format!("{} in {}", column.name, table.name) } else { column.name.clone() }
        };
        let columns = tables
            .iter()
            .flat_map(|table| table.listable_columns().map(|column| (column.id, name(table, column))));
        let mut column = shelf.column.id;
        if widgets::choice(ui, "Product column", &mut column, columns) {
            (settings.column, settings.product) = (Some(column), None);
        }
        let sizes = [1, 5, 10, 20, 50, 100, 500, 1000]
            .map(|least| (Some(least), format!("from {} up", format::users(least))));
        let fitting = (None, "of a size that fits the crowd".to_owned());
        widgets::choice(ui, "Least size", &mut settings.least, std::iter::once(fitting).chain(sizes));
        let left_out =
            view.snapshot.library.left_out.0.iter().filter(|(id, _)| shelf.table.column(*id).is_ok());
        let names = Vec::from_iter(left_out.clone().map(|(_, product)| format::value(product)));
        let text = match &names[..] {
            [] => "leaving out nothing".to_owned(),
            [_] | [_, _] => format!("leaving out {}", names.join(" and ")),
            _ => format!("leaving out {} products", names.len()),
        };
        widgets::chip_menu(ui, "Left out", &text, |ui| {
            for ((column, product), name) in left_out.zip(&names) {
                if MenuItem::new(name).ticked(true).show(ui) {
                    view.send(leave_out(*column, product.clone(), false));
                }
            }
            widgets::menu_note(ui, "Postage, samples and the like, for the whole project.");
            if let Some(product) = shelf.menu_ui(ui, None) {
                view.send(leave_out(shelf.column.id, product, true));
            }
        });
    });
}

pub fn ui(ui: &mut Ui, view: &View, settings: &mut ProductsSettings) {
    let Some(shelf) = Shelf::new(view, settings) else {
        let advice = "It goes by a column that says what was bought, such as a product, category or brand. Import orders that have one.";
        return needs_ui(ui, view, "Products needs orders with products", advice);
    };
    shares::ui(ui, shelf, settings);
    together::ui(ui, shelf, settings);
    if shelf.table.roles.date.is_some() {
        first::ui(ui, shelf, settings);
    } else {
        let why = format!("This needs dates, and {} has no date column.", shelf.table.name);
        shelf.card("First products").show_empty(ui, &why);
    }
}
