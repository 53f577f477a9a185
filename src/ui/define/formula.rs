//! A formula as text, with its first results.

use eframe::egui::{Grid, Label, RichText, Ui};

use crate::model::text::{Vocabulary, parse_formula, parse_measure, print_formula, print_measure};
use crate::model::{Catalog, ColumnId, MeasureId, Result, TableId};
use crate::project::{Derived, PreviewAnswer};
use crate::ui::format;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, FormulaBox};

/// What the formula is over, and what it takes the place of.
#[derive(Clone, Copy)]
pub enum Language {
    Rows(TableId, Option<ColumnId>),
    Users(Option<MeasureId>),
}

pub struct FormulaEditor {
    language: Language,
    text: String,
}

impl FormulaEditor {
    pub fn new(language: Language) -> Self {
        Self { language, text: String::new() }
    }

    pub fn of(derived: &Derived, catalog: Catalog) -> Self {
        let (language, text) = match derived {
            Derived::Column(table, own, formula) => {
                let text = catalog.manifest.table(*table).map(|table| print_formula(formula, table));
                (Language::Rows(*table, *own), text.unwrap_or_default())
            }
            Derived::Measure(own, measure) => (Language::Users(*own), print_measure(measure, catalog)),
        };
        Self { language, text }
    }

    pub fn title(&self) -> &'static str {
        match self.language {
            Language::Rows(..) => "Computed column",
            Language::Users(_) => "Measure by formula",
        }
    }

    fn read(&self, catalog: Catalog) -> Result<Derived> {
        Ok(match self.language {
            Language::Rows(table, own) => {
                Derived::Column(table, own, parse_formula(&self.text, catalog.manifest.table(table)?)?)
            }
            Language::Users(own) => Derived::Measure(own, parse_measure(&self.text, catalog)?),
        })
    }

    pub fn ui(&mut self, ui: &mut Ui, view: &View) -> Option<Derived> {
        let catalog = view.catalog();
        let (about, hint, vocabulary) = match self.language {
            Language::Rows(table, _) => {
                let table = catalog.manifest.table(table).ok()?;
                (
                    format!("A value on each row of {}.", table.name),
                    "Quantity * Price - Discount",
                    Vocabulary::of_rows(table),
                )
            }
            Language::Users(_) => (
                "A value for each user.".to_owned(),
                "SUM(orders.gmv) / ORDERS(orders.*)",
                Vocabulary::of_users(catalog),
            ),
        };
        widgets::muted(ui, about + " Type a few letters of a column or a function to see what there is.");
        let read = Some(self.read(catalog)).filter(|_| !self.text.trim().is_empty());
        let mistake = read.as_ref().and_then(|read| read.as_ref().err());
        let typed = FormulaBox { label: "Formula", hint, rows: 3, vocabulary: &vocabulary, mistake }
            .show(ui, &mut self.text);
        widgets::focus_at_first(ui, &typed);
        read?.ok()
    }
}

pub fn preview_ui(ui: &mut Ui, preview: &PreviewAnswer) {
    let columns = preview.examples.columns.len();
    let width = ui.available_width() / columns as f32 - 16.0;
    widgets::card(ui, |ui| {
        Grid::new("preview")
            .min_col_width(width - 12.0)
            .max_col_width(width - 12.0)
            .spacing([16.0, 2.0])
            .show(ui, |ui| {
                for name in preview.examples.headers() {
                    ui.add(
                        Label::new(RichText::new(name).size(theme::SMALL).color(palette(ui).muted))
                            .truncate(),
                    );
                }
                ui.end_row();
                for row in preview.examples.rows() {
                    for (at, cell) in row.enumerate() {
                        let font = if at + 1 == columns {
                            theme::bold(theme::BODY)
                        } else {
                            theme::regular(theme::BODY)
                        };
                        let shown = cell
                            .map(|cell| cell.as_number().map_or_else(|| format::value(cell), format::exact));
                        ui.add(
                            Label::new(RichText::new(shown.unwrap_or(format::BLANK.to_owned())).font(font))
                                .truncate(),
                        );
                    }
                    ui.end_row();
                }
            });
        if let Some((with_value, everyone)) = preview.users {
            widgets::note(
                ui,
                format!("{} of {} have a value.", format::count(with_value), format::users(everyone)),
            );
        }
    });
}
