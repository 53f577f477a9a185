//! The heading of a card's picture: its crowd, measure and dates, so that it can stand alone on a slide.

use eframe::egui::{Label, RichText, Ui};

use super::Card;
use crate::model::{Reach, Table, TableKind};
use crate::ui::analysis::parts::baseline::baseline_name;
use crate::ui::analysis::parts::legend::legend_ui;
use crate::ui::theme::{self, palette};
use crate::ui::{format, widgets};
use crate::words;

impl Card<'_> {
    /// Adds to the line under its picture's title.
    pub fn about(mut self, text: impl Into<String>) -> Self {
        self.about.push(text.into());
        self
    }

    /// Its figures go by these parts of the bar too.
    pub fn obeying(self, reach: Reach) -> Self {
        Self { reach: self.reach.or(reach), ..self }
    }

    pub(super) fn remark(&self) -> Option<&'static str> {
        words::ignoring(self.view.focus.ignored_by(self.reach))
    }

    /// Its figures are of a table's rows, within those parts of the bar that `reach` has.
    pub fn about_rows(mut self, table: &Table, reach: Reach) -> Self {
        let (focus, own) = (&self.view.focus, self.view.focus.reach_on(table));
        self.about.extend(words::rows_caption(focus, table, reach, self.view.as_of));
        self.obeying(Reach { dates: reach.dates && own.dates, filter: reach.filter && own.filter })
    }

    /// Its figures are of the bar's measure.
    pub fn about_measure(mut self) -> Self {
        let view = self.view;
        self.about.extend(
            view.measure
                .iter()
                .flat_map(|measure| words::measure_caption(measure, view.catalog(), view.as_of)),
        );
        self.obeying(view.focus.reach_of_measure())
    }

    pub(super) fn picture_title_ui(&self, ui: &mut Ui) {
        let (view, catalog) = (self.view, self.view.catalog());
        let title = RichText::new(self.caption.as_ref().unwrap_or(&self.title)).font(theme::bold(17.0));
        let mut about =
            Vec::from_iter(self.source.iter().map(|(source, _)| source).chain(&self.about).cloned());
        about.extend(baseline_name(view).filter(|_| self.is_of_crowd).map(|name| format!("against {name}")));
        about.extend(view.as_of.map(|as_of| format!("as of {}", format::day(as_of))));
        for table in catalog.manifest.tables_of(TableKind::Activity).filter(|table| !table.counted.is_true())
        {
            about.push(format!("{} where {}", table.name, words::filter_label(&table.counted, table)));
        }
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            ui.add(Label::new(title).wrap());
            if self.names_crowd {
                let lead = if self.is_of_crowd { "" } else { "This crowd: " };
                let name = catalog.library.crowd_named(&view.crowd_name).map(|saved| &*saved.name);
                let crowd = words::crowd_caption(name, &view.crowd, catalog, view.as_of);
                ui.add(Label::new(format!("{lead}{crowd}")).wrap());
            }
            let about = RichText::new(widgets::sentence(about.join(" · "))).size(theme::SMALL);
            ui.add(Label::new(about.color(palette(ui).muted)).wrap());
        });
        if !self.legend.is_empty() {
            widgets::sides(ui, |_| {}, |ui| legend_ui(ui, &self.legend));
        }
    }
}
