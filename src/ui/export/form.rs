//! The parts that these dialogs share: labelled lines, the crowd in words and the never-contact choice.

use eframe::egui::{Align, Align2, Layout, Sense, Ui, vec2};

use crate::model::{Day, Error, Rule};
use crate::project::exporting::choose_never_contact;
use crate::ui::command::Command;
use crate::ui::import::ToImport;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Tone};
use crate::words;

const LABEL_WIDTH: f32 = 96.0;

/// A label, and beside it controls that wrap.
pub fn line(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui)) {
    ui.horizontal_top(|ui| {
        let (rect, _) = ui.allocate_exact_size(vec2(LABEL_WIDTH, theme::CHIP_HEIGHT), Sense::hover());
        widgets::paint_text(
            ui,
            rect,
            Align2::LEFT_CENTER,
            label,
            theme::regular(theme::BODY),
            palette(ui).muted,
        );
        let layout = Layout::left_to_right(Align::Center).with_main_wrap(true);
        ui.allocate_ui_with_layout(vec2(ui.available_width(), theme::CHIP_HEIGHT), layout, |ui| {
            ui.spacing_mut().item_spacing = vec2(6.0, 6.0);
            ui.push_id(label, controls);
        });
    });
}

/// Whom a dialog is about, in words.
pub fn crowd_ui(ui: &mut Ui, view: &View, crowd: &Rule, as_of: Option<Day>) {
    let date = as_of.map(|day| format!(" As of {}.", words::day(day))).unwrap_or_default();
    ui.label(words::sentence(crowd, view.catalog(), as_of) + &date);
}

pub fn never_contact_ui(ui: &mut Ui, view: &View) {
    line(ui, "Never contact", |ui| {
        let library = &view.snapshot.library;
        let mut chosen = library.campaigns.never_contact;
        let deleted = chosen.filter(|id| library.crowd(*id).is_err()).map(|id| (Some(id), "(deleted)"));
        let saved = library.crowds.iter().map(|crowd| (Some(crowd.id), crowd.name.as_str()));
        if widgets::choice(
            ui,
            "Never contact",
            &mut chosen,
            [(None, "no list chosen")].into_iter().chain(deleted).chain(saved),
        ) {
            view.send(Command::edit(move |draft| {
                choose_never_contact(&mut draft.library, chosen);
                Ok(Vec::new())
            }));
        }
        let hint = if library.crowds.is_empty() {
            "Save a crowd or a list to choose it here."
        } else {
            "Its users are left out of every export from this project."
        };
        widgets::note(ui, hint);
    });
}

pub enum Decision {
    /// The import has been asked for.
    Refresh,
    GoOn,
}

/// For an export that has stopped at the files in a table's folder.
pub fn unimported_ui(ui: &mut Ui, view: &View, table: String) -> Option<Decision> {
    let id = view.snapshot.manifest.table_named(&table)?.id;
    widgets::notice(ui, Tone::Warning, Error::Unimported { table });
    let buttons = ui.horizontal(|ui| {
        let (refreshes, goes_on) =
            (widgets::button(ui, "Import them…"), widgets::button(ui, "Export without them"));
        if refreshes.clicked() {
            ToImport::Refresh(id, None).send(ui);
            return Some(Decision::Refresh);
        }
        goes_on.clicked().then_some(Decision::GoOn)
    });
    buttons.inner
}
