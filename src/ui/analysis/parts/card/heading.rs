//! The heading of a card's picture: its crowd, measure and dates, so that it can stand alone on a slide.

use eframe::egui::{Label, RichText, Ui};

use super::Card;
use crate::model::{DateRange, Reach, Table, TableKind};
use crate::ui::analysis::baseline_name;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::{format, widgets};
use crate::words;

/// Characters of a crowd's rules that a picture spells out.
const LONGEST_RULES: usize = 260;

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
    pub fn about_rows(self, table: &Table, reach: Reach) -> Self {
        let focus = &self.view.focus;
        let (own, filter) = (focus.reach_on(table), focus.filter_on(table));
        let reach = Reach { dates: reach.dates && own.dates, filter: reach.filter && own.filter };
        let rows = match reach.filter && !filter.is_true() {
            true => format!("In {} where {}", table.name, words::filter_label(&filter, table)),
            false => format!("In {}", table.name),
        };
        self.about(rows)
            .about_dates(table, if reach.dates { focus.dates } else { DateRange::AllTime })
            .obeying(reach)
    }

    /// Its picture gives the real dates of `range`, as far as the table has reached.
    fn about_dates(self, table: &Table, range: DateRange) -> Self {
        let dates = self.view.as_of.and_then(|as_of| {
            let (first, last) = range.days(as_of).map(|days| days.into_inner()).or(table.days())?;
            Some(format::days(first, last.min(as_of).max(first)))
        });
        dates.into_iter().fold(self, Self::about)
    }

    /// Its figures are of the bar's measure.
    pub fn about_measure(self) -> Self {
        let (catalog, reach) = (self.view.catalog(), self.view.focus.reach_of_measure());
        let Some(measure) = &self.view.measure else { return self };
        let card = self.about(words::measure_label(measure, catalog)).obeying(reach);
        let table = measure.rows().and_then(|(table, _)| catalog.manifest.table(table).ok());
        match table.zip(measure.dates(catalog.manifest)) {
            Some((table, (range, _))) => card.about_dates(table, range),
            None => card,
        }
    }

    pub(super) fn picture_title_ui(&self, ui: &mut Ui) {
        let (view, catalog) = (self.view, self.view.catalog());
        let title = RichText::new(self.caption.as_ref().unwrap_or(&self.title)).font(theme::bold(17.0));
        let mut about = self.about.clone();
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
                ui.add(Label::new(format!("{lead}{}", crowd_in_words(view))).wrap());
            }
            let about = RichText::new(widgets::sentence(about.join(" · "))).size(theme::SMALL);
            ui.add(Label::new(about.color(palette(ui).muted)).wrap());
        });
        if !self.legend.is_empty() {
            widgets::sides(ui, |_| {}, |ui| self.legend_ui(ui));
        }
    }
}

/// The crowd's name, where it has one, and its rules.
fn crowd_in_words(view: &View) -> String {
    if view.crowd.is_true() {
        return view.crowd_name.clone();
    }
    let mut rules = words::sentence(&view.crowd, view.catalog(), view.as_of);
    if let Some((cut, _)) = rules.char_indices().nth(LONGEST_RULES) {
        rules.replace_range(cut.., "…");
    }
    match view.snapshot.library.crowd_named(&view.crowd_name) {
        Some(saved) => format!("{}: {rules}", saved.name),
        None => rules,
    }
}
