//! The chips of measures that are made of another: shares, changes, parts of dates, and formulas.

use eframe::egui::{Frame, Ui};

use super::derived::{as_date_part, change_from_before, date_part};
use super::filter::{Conditions, filter_chips_ui};
use super::measure::{aggregate_ui, inner, own_rows_ui, ready_measures, replace, rows};
use super::range::range_menu_ui;
use crate::model::text::{Vocabulary, parse_measure, print_measure};
use crate::model::{Catalog, DateFunction, Filter, Measure, Result};
use crate::ui::command::{Command, LibraryTask};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, FormulaBox, Icon, Look, word};
use crate::words::{date_function_label, measure_name};

const TYPING_WIDTH: f32 = 460.0;

/// What [`function_ui`] shows for these. Returns false, and shows nothing, for any other measure.
pub fn compound_function_ui(ui: &mut Ui, view: &View, measure: &mut Measure) -> bool {
    let manifest = &view.snapshot.manifest;
    if let Some((whole, part)) = measure.as_share() {
        word(ui, "Share of");
        let mut edited = whole.clone();
        aggregate_ui(ui, view, &mut edited, Some(&Measure::is_added_up));
        if edited != *whole {
            let is_same_table = edited.rows().map(|(table, _)| table) == whole.rows().map(|(table, _)| table);
            *measure = edited.share(if is_same_table { part } else { Default::default() });
        }
    } else if let Some((now, before)) = measure.as_change(manifest) {
        word(ui, "Change in");
        let mut edited = now.clone();
        aggregate_ui(
            ui,
            view,
            &mut edited,
            Some(&|option| change_from_before(option, view.catalog(), view.as_of).is_some()),
        );
        if edited != *now {
            *measure = edited.change(before, manifest);
        }
    } else if let Some((function, date)) = as_date_part(measure) {
        let mut edited = (function, date.clone());
        let options =
            DateFunction::ALL.map(|option| (option, widgets::sentence(date_function_label(option))));
        widgets::choice(ui, "Part of the date", &mut edited.0, options);
        if !function_ui(ui, view, &mut edited.1) {
            widgets::word_in(
                ui,
                &measure_name(date, view.catalog()),
                theme::bold(theme::BODY),
                palette(ui).text,
            );
        }
        if (edited.0, &edited.1) != (function, date)
            && view.catalog().measure_type(&date_part(edited.0, edited.1.clone())).is_ok()
        {
            *measure = date_part(edited.0, edited.1);
        }
    } else {
        return false;
    }
    true
}

/// The chips for a measure's dates and rows.
pub fn rows_ui(ui: &mut Ui, view: &View, measure: &mut Measure) {
    let manifest = &view.snapshot.manifest;
    if let Some((whole, part)) = measure.as_share() {
        let mut edited = whole.clone();
        own_rows_ui(ui, view, &mut edited, false);
        if edited != *whole {
            *measure = edited.share(part);
        }
        part_ui(ui, view, measure);
    } else if let (Some((now, before)), Some(as_of)) = (measure.as_change(manifest), view.as_of) {
        let mut edited = (now.clone(), before);
        own_rows_ui(ui, view, &mut edited.0, true);
        let [usual, new_usual] =
            [now, &edited.0].map(|own| own.dates(manifest).and_then(|(range, _)| range.before(as_of)));
        edited.1 = new_usual.filter(|_| usual.is_none_or(|usual| usual == before)).unwrap_or(before);
        word(ui, "against");
        range_menu_ui(ui, "Earlier dates", &mut edited.1, as_of, new_usual);
        if (&edited.0, edited.1) != (now, before) {
            *measure = edited.0.change(edited.1, manifest);
        }
    } else if let Some((function, date)) = as_date_part(measure) {
        let mut edited = date.clone();
        own_rows_ui(ui, view, &mut edited, true);
        if edited != *date {
            *measure = date_part(function, edited);
        }
    } else {
        own_rows_ui(ui, view, measure, true);
        if matches!(measure, Measure::Formula(_) | Measure::OfRows { .. }) {
            formula_ui(ui, view.catalog(), measure);
        }
    }
}

/// The chips for the rows that a share is of.
pub fn part_ui(ui: &mut Ui, view: &View, share: &mut Measure) {
    let Some((whole, mut part)) = share.as_share() else { return };
    let Some(Ok(table)) = whole.rows().map(|(table, _)| view.snapshot.manifest.table(table)) else { return };
    word(ui, "on rows where");
    if filter_chips_ui(ui, view, table, &mut part, Conditions::Part, None) {
        *share = whole.clone().share(part);
    }
}

fn formula_ui(ui: &mut Ui, catalog: Catalog, measure: &mut Measure) {
    let button = Button::new(Look::Quiet, "Change the formula").only(Icon::Pencil);
    let typed = widgets::menu(ui, button, "formula", TYPING_WIDTH, |ui| {
        let printed = print_measure(measure, catalog);
        let typed = |ui: &mut Ui| {
            typed_ui(ui, "Formula", &printed, &Vocabulary::of_users(catalog), |text| {
                parse_measure(text, catalog).map(|measure| (print_measure(&measure, catalog), measure))
            })
        };
        Frame::new().inner_margin(6).show(ui, typed).inner
    });
    if let Some(typed) = typed.flatten() {
        *measure = typed;
    }
}

/// Text for something that chips may change too. It stays as it was typed, mistakes and all, until `printed`
/// changes by other means. `read` gives what a text means, and how that prints.
pub fn typed_ui<T>(
    ui: &mut Ui,
    label: &str,
    printed: &str,
    vocabulary: &Vocabulary,
    read: impl Fn(&str) -> Result<(String, T)>,
) -> Option<T> {
    type Typed = (String, String, Option<crate::model::Error>);
    let id = ui.make_persistent_id((label, "typed"));
    let kept = ui.data(|data| data.get_temp::<Typed>(id)).filter(|(known, ..)| known == printed);
    let (mut known, mut text, mut mistake) =
        kept.unwrap_or_else(|| (printed.to_owned(), printed.to_owned(), None));
    ui.spacing_mut().item_spacing.y = theme::GAP;
    let typed =
        FormulaBox { label, hint: "", rows: 4, vocabulary, mistake: mistake.as_ref() }.show(ui, &mut text);
    widgets::focus_at_first(ui, &typed);
    let mut meaning = None;
    if typed.changed() {
        mistake = read(&text).map(|(printed, read)| (known, meaning) = (printed, Some(read))).err();
    }
    if mistake.is_some() {
        widgets::note(ui, "Until this is mended, the last text that made sense holds.");
    }
    ui.data_mut(|data| data.insert_temp::<Typed>(id, (known, text, mistake)));
    meaning
}

/// Adds all of a measure's chips to a row that wraps, such as [`widgets::chips`]. Returns whether it changed.
pub fn measure_ui(ui: &mut Ui, view: &View, measure: &mut Measure) -> bool {
    let before = measure.clone();
    measure_name_ui(ui, view, measure, &before);
    rows_ui(ui, view, measure);
    *measure != before
}

/// Only the chip that chooses what is worked out. `whole` is the measure with its dates and rows.
pub fn measure_name_ui(ui: &mut Ui, view: &View, measure: &mut Measure, whole: &Measure) {
    let catalog = view.catalog();
    let name = measure_name(measure, catalog);
    widgets::menu(ui, Button::new(Look::Chip, &name).caret().named("Measure"), "measure", 300.0, |ui| {
        if rows(inner(measure, catalog)).is_some() {
            eframe::egui::Frame::new()
                .inner_margin(4)
                .show(ui, |ui| widgets::chips(ui, |ui| function_ui(ui, view, measure)));
            widgets::menu_separator(ui);
        }
        let options = ready_measures(catalog);
        let current = options
            .iter()
            .find(|(option, _)| measure_name(option, catalog) == name)
            .map(|(option, _)| option);
        if let Some(chosen) = widgets::option_list(ui, &options, current) {
            replace(measure, chosen, catalog);
        }
        widgets::menu_separator(ui);
        if measure.is_added_up() && widgets::menu_item(ui, Icon::ChartPie, "Share of…") {
            *measure = measure.clone().share(Filter::TRUE);
        }
        let change = change_from_before(whole, catalog, view.as_of);
        if let Some(change) =
            change.filter(|_| widgets::menu_item(ui, Icon::TrendingDown, "Change from the period before"))
        {
            *measure = change;
        }
        if let Measure::Named(_) = measure {
            if widgets::menu_item(ui, Icon::Pencil, "Show its parts") {
                *measure = catalog.library.expand(measure).unwrap_or_else(|_| measure.clone());
            }
        } else if widgets::menu_item(ui, Icon::Tag, "Name this measure…") {
            view.send(Command::Library(LibraryTask::NameMeasure(whole.clone())));
        }
    });
}

/// "[Sum] of [gmv]". Returns false, and shows nothing, for a measure that has no such parts.
pub fn function_ui(ui: &mut Ui, view: &View, measure: &mut Measure) -> bool {
    compound_function_ui(ui, view, measure) || aggregate_ui(ui, view, measure, None)
}
