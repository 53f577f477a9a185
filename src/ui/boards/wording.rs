//! The dialog that pins a card, gives one a title and a note, or renames a board.

use eframe::egui::Ui;

use crate::model::{Board, Pin};
use crate::ui::command::Command;
use crate::ui::view::View;
use crate::ui::widgets::{self, Tone};

pub struct Wording {
    deed: Deed,
    board_name: String,
    pin: Pin,
}

/// With the board's id.
#[derive(Clone, Copy, PartialEq)]
enum Deed {
    Pin,
    Reword(u32),
    Rename(u32),
}

impl Wording {
    pub fn of_new(pin: Pin, board: Option<&Board>) -> Self {
        Self {
            deed: Deed::Pin,
            board_name: board.map_or("Weekly review", |board| &board.name).to_owned(),
            pin,
        }
    }

    pub fn of_pin(board: &Board, pin: &Pin) -> Self {
        Self { deed: Deed::Reword(board.id), board_name: board.name.clone(), pin: pin.clone() }
    }

    pub fn of_board(board: &Board) -> Self {
        Self { deed: Deed::Rename(board.id), board_name: board.name.clone(), pin: Pin::default() }
    }

    /// Returns false once it is closed. `chosen` becomes the name of the board that it was about.
    pub fn ui(&mut self, ui: &Ui, view: &View, chosen: &mut String) -> bool {
        let (title, verb) = match self.deed {
            Deed::Pin => ("Pin to a board", "Pin the card"),
            Deed::Reword(_) => ("Title and note", "Done"),
            Deed::Rename(_) => ("Rename the board", "Rename"),
        };
        widgets::modal(ui, title, 460.0, |ui| {
            let mut is_done = !matches!(self.deed, Deed::Reword(_)) && self.board_ui(ui, view);
            let has_card = !matches!(self.deed, Deed::Rename(_));
            if has_card {
                widgets::muted(ui, "The card’s title");
                let typed = widgets::text_box(ui, &mut self.pin.title, "Title", ui.available_width());
                widgets::focus_at_first(ui, &typed);
                is_done |= widgets::take_enter(&typed);
                widgets::muted(ui, "A note for its readers, if you like");
                widgets::text_area(ui, &mut self.pin.note, "Note", 3);
            }
            let namesake = view.snapshot.library.board_named(&self.board_name);
            let is_taken = !has_card && namesake.is_some_and(|other| self.deed != Deed::Rename(other.id));
            if is_taken {
                widgets::notice(ui, Tone::Warning, "Another board has that name.");
            }
            let is_sound = !(is_taken
                || self.board_name.trim().is_empty()
                || has_card && self.pin.title.trim().is_empty());
            widgets::dialog_buttons(ui, |ui| {
                is_done |=
                    ui.add_enabled_ui(is_sound, |ui| widgets::primary_button(ui, verb)).inner.clicked();
                if widgets::button(ui, "Cancel").clicked() {
                    ui.close();
                }
            });
            if is_done && is_sound {
                self.board_name.trim().clone_into(chosen);
                self.carry_out(view);
                ui.close();
            }
        })
    }

    /// Returns whether Enter was pressed.
    fn board_ui(&mut self, ui: &mut Ui, view: &View) -> bool {
        let library = &view.snapshot.library;
        let is_new = self.deed == Deed::Pin && library.board_named(&self.board_name).is_none();
        widgets::muted(ui, if is_new { "A new board" } else { "The board" });
        let typed = widgets::text_box(ui, &mut self.board_name, "Name of the board", ui.available_width());
        if self.deed != Deed::Pin {
            widgets::focus_at_first(ui, &typed);
        } else if !library.boards.is_empty() {
            widgets::chips(ui, |ui| {
                widgets::note(ui, "Type a new name, or choose");
                for board in &library.boards {
                    if widgets::chip(ui, &board.name).clicked() {
                        self.board_name.clone_from(&board.name);
                    }
                }
            });
        }
        widgets::take_enter(&typed)
    }

    fn carry_out(&self, view: &View) {
        let name = self.board_name.trim().to_owned();
        let pin = Pin {
            title: self.pin.title.trim().to_owned(),
            note: self.pin.note.trim().to_owned(),
            ..self.pin.clone()
        };
        match self.deed {
            Deed::Pin => view.send(Command::edit(move |draft| {
                draft.library.pin(&name, pin.clone())?;
                Ok(vec![Command::Notify(format!("Pinned to “{name}”, under Boards"))])
            })),
            Deed::Reword(board) => edit(view, board, move |board| {
                for own in board.pins.iter_mut().filter(|own| own.id == pin.id) {
                    (own.title, own.note) = (pin.title.clone(), pin.note.clone());
                }
            }),
            Deed::Rename(board) => edit(view, board, move |board| board.name.clone_from(&name)),
        }
    }
}

/// A change to one board, which undo takes back.
pub fn edit(view: &View, board: u32, change: impl Fn(&mut Board) + Send + 'static) {
    view.send(Command::edit(move |draft| draft.library.board_mut(board).map(&change).map(|()| Vec::new())));
}
