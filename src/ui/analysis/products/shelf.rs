//! What the Products tab's cards share.

use eframe::egui::Ui;

use crate::analysis::{Listed, Listing, ProductShares, Products, SharesRank};
use crate::board::Range;
use crate::model::{Column, ColumnId, Filter, Reach, Rule, Table, Value};
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::table::{Head, more_ui, rows_wanted};
use crate::ui::analysis::settings::ProductsSettings;
use crate::ui::analysis::{Card, Mark};
use crate::ui::command::Command;
use crate::ui::format;
use crate::ui::view::View;
use crate::ui::widgets::{self, Icon, MenuItem};

const FIRST_ROWS: usize = 10;

/// The column that the tab is about.
#[derive(Clone, Copy)]
pub struct Shelf<'a> {
    pub view: &'a View<'a>,
    pub table: &'a Table,
    pub column: &'a Column,
    pub least: Option<u64>,
}

impl<'a> Shelf<'a> {
    pub fn new(view: &'a View<'a>, settings: &ProductsSettings) -> Option<Self> {
        let manifest = &view.snapshot.manifest;
        let chosen = settings.column.and_then(|column| manifest.column(column).ok());
        let (table, column) = chosen.or_else(|| manifest.column(manifest.usual_product_column()?).ok())?;
        Some(Self { view, table, column, least: settings.least })
    }

    pub fn products(self) -> Products {
        Products { column: self.column.id, filter: self.view.focus.rows_of(self.table) }
    }

    pub fn range(self) -> Range {
        Range { column: self.column.id, least: self.least }
    }

    pub fn listing(self, ui: &Ui) -> Listing {
        Listing { least: self.least, most: rows_wanted(ui, FIRST_ROWS), search: String::new() }
    }

    pub fn card(self, title: &str) -> Card<'a> {
        Card::new(self.view, title).about_rows(self.table, Reach::ALL).resting_out_of_view()
    }

    /// The most bought among everyone first.
    pub fn best_sellers(self, search: String, most: usize) -> ProductShares {
        ProductShares {
            products: Products { column: self.column.id, filter: Filter::TRUE },
            crowd: Rule::TRUE,
            baseline: Rule::TRUE,
            rank: SharesRank::Users,
            listing: Listing { least: Some(1), most, search },
        }
    }

    /// A menu's search box and products. Returns the one clicked.
    pub fn menu_ui(self, ui: &mut Ui, current: Option<&Value>) -> Option<Value> {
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
    pub fn offering<'m>(self, mark: Mark<'m>, product: &'m Value) -> Mark<'m> {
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
    pub fn ending_ui<T>(self, ui: &mut Ui, listed: &Listed<T>, explanation: &str) {
        let least = format::users(listed.least);
        if listed.products.is_empty() {
            return footnote(ui, format!("No {} has {least} or more here.", self.column.name));
        }
        footnote(ui, format!("{explanation} Listed from {least} up."));
        more_ui(ui, FIRST_ROWS, listed.products.len(), listed.matching);
    }
}

pub fn leave_out(column: ColumnId, product: Value, is_left_out: bool) -> Command {
    Command::edit(move |draft| {
        draft.library.left_out.set(column, product.clone(), is_left_out);
        Ok(Vec::new())
    })
}

/// The heads of a table that the columns with a rank can be sorted by.
pub fn ranked_heads<R: PartialEq>(columns: &[(String, Option<R>)], current: &R) -> Vec<Head> {
    let head = |(title, rank): &(String, Option<R>)| match rank {
        Some(rank) => Head::sorting(title, (rank == current).then_some(true)),
        None => Head::from(title),
    };
    columns.iter().map(head).collect()
}

/// In a menu; more are found by searching.
pub const MOST_OFFERED: usize = 60;
