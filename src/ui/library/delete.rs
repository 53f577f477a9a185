//! Deleting a crowd, list or measure, after saying what depends on it.

use eframe::egui::Ui;

use super::confirm::confirm_ui;
use crate::model::{Composed, Item};
use crate::ui::command::Command;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look, Tone};
use crate::words::listed;

pub fn delete_ui(ui: &Ui, view: &View, item: Item) -> bool {
    let library = &view.snapshot.library;
    let name = match item {
        Item::Crowd(id) => library.crowd(id).map(|saved| saved.name.clone()),
        Item::Measure(id) => library.measure(id).map(|named| named.name.clone()),
    };
    let Ok(name) = name else { return false };
    widgets::modal(ui, &format!("Delete “{name}”?"), 440.0, |ui| {
        let users = library.crowds.iter().filter(|saved| saved.definition.names(item));
        let measures = library.measures.iter().filter(|named| named.measure.names(item));
        let mut dependents = Vec::from_iter(
            users
                .map(|saved| &saved.name)
                .chain(measures.map(|named| &named.name))
                .map(|name| format!("“{name}”")),
        );
        let exports = library.campaigns.saved.iter().filter(|saved| saved.request.names(item));
        dependents.extend(exports.map(|saved| format!("the export “{}”", saved.name)));
        let boards = library.boards.iter().filter(|board| matches!(item, Item::Crowd(id) if board.names(id)));
        dependents.extend(boards.map(|board| format!("the board “{}”", board.name)));
        dependents.extend(view.crowd.names(item).then(|| "the crowd on show".to_owned()));
        if dependents.is_empty() {
            widgets::muted(ui, "No rule depends on it. Undo brings it back.");
        } else {
            let warning = format!(
                "It is used by {}. Those rules will show an error until you change them.",
                listed(&dependents, "and")
            );
            widgets::notice(ui, Tone::Warning, warning);
        }
        if library.campaigns.never_contact.map(Item::Crowd) == Some(item) {
            widgets::notice(
                ui,
                Tone::Warning,
                "It holds the users never to contact. Exports will fail until you choose another.",
            );
        }
        if confirm_ui(ui, Button::new(Look::Danger, "Delete"), true) {
            let news = format!("Deleted “{name}”");
            view.send(Command::edit(move |draft| {
                draft.library.crowds.retain(|saved| Item::Crowd(saved.id) != item);
                draft.library.measures.retain(|named| Item::Measure(named.id) != item);
                Ok(vec![Command::Notify(news.clone())])
            }));
            ui.close();
        }
    })
}
