//! What the Products tab's cards share.

use eframe::egui::Ui;

use crate::analysis::{Direction, Listed, Listing, ProductShares, Products, SharesRank};
use crate::board::Range;
use crate::model::{Column, ColumnId, Filter, Reach, Rule, Table, Value};
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::table::{Head, Row, more_ui, rows_wanted, table_ui};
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
    /// Of the card at hand.
    pub direction: Direction,
}

impl<'a> Shelf<'a> {
    pub fn new(view: &'a View<'a>, settings: &ProductsSettings) -> Option<Self> {
        let manifest = &view.snapshot.manifest;
        let chosen = settings.column.and_then(|column| manifest.column(column).ok());
        let (table, column) = chosen.or_else(|| manifest.column(manifest.usual_product_column()?).ok())?;
        Some(Self { view, table, column, least: settings.least, direction: Direction::default() })
    }

    pub fn products(self) -> Products {
        Products { column: self.column.id, filter: self.view.focus.rows_of(self.table) }
    }

    pub fn range(self) -> Range {
        Range { column: self.column.id, least: self.least, direction: self.direction }
    }

    pub fn listing(self, ui: &Ui) -> Listing {
        Listing {
            least: self.least,
            most: rows_wanted(ui, FIRST_ROWS),
            search: String::new(),
            direction: self.direction,
        }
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
            listing: Listing { least: Some(1), most, search, direction: Direction::default() },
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
        let small = if listed.least > 1 {
            format!(" Products with fewer than {least} are not listed.")
        } else {
            String::new()
        };
        footnote(ui, format!("{explanation}{small}"));
        more_ui(ui, FIRST_ROWS, listed.products.len(), listed.matching);
    }
}

pub fn leave_out(column: ColumnId, product: Value, is_left_out: bool) -> Command {
    Command::edit(move |draft| {
        draft.library.left_out.set(column, product.clone(), is_left_out);
        Ok(Vec::new())
    })
}

/// What a click on a column's heading sorts by.
#[derive(Clone, Copy, PartialEq)]
pub enum Sorts<R> {
    Nothing,
    Name,
    By(R),
    /// Its figures fall as those of the rank rise.
    Against(R),
}

/// Draws a table that is in this order, and returns the order that a click on a heading asks for.
pub fn ranked_table_ui<R: Copy + PartialEq>(
    ui: &mut Ui,
    view: &View,
    columns: &[(&str, Sorts<R>)],
    (rank, direction): (R, Direction),
    rows: &[Row],
) -> Option<(R, Direction)> {
    use Direction::{FromA, FromZ, HighestFirst, LowestFirst};
    let is_by_figure = matches!(direction, HighestFirst | LowestFirst);
    let sorted = columns
        .iter()
        .position(|(_, sorts)| *sorts == if is_by_figure { Sorts::By(rank) } else { Sorts::Name });
    let head = |(at, (title, sorts)): (usize, &(&str, Sorts<R>))| match sorts {
        Sorts::Nothing => Head::from(*title),
        _ => Head::sorting(*title, (Some(at) == sorted).then_some(matches!(direction, HighestFirst | FromZ))),
    };
    let clicked =
        table_ui(ui, view, "products", &Vec::from_iter(columns.iter().enumerate().map(head)), rows)?;
    let first_or_turned = |new: R, first: Direction, turned: Direction| {
        (new, if (rank, direction) == (new, first) { turned } else { first })
    };
    match columns[clicked].1 {
        Sorts::Nothing => None,
        Sorts::Name => Some(first_or_turned(rank, FromA, FromZ)),
        Sorts::By(new) => Some(first_or_turned(new, HighestFirst, LowestFirst)),
        Sorts::Against(new) => Some(first_or_turned(new, LowestFirst, HighestFirst)),
    }
}

/// In a menu; more are found by searching.
pub const MOST_OFFERED: usize = 60;
