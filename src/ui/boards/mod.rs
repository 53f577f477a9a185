//! The Boards screen: pinned cards, on the newest data.

mod drawing;
mod origin;
mod saving;
mod wording;

use eframe::egui::{Frame, Label, RichText, Ui, vec2};

use super::analysis::parts::card::{Drawn, abreast};
use super::analysis::parts::controls::{footnote, scrolled};
use super::command::Command;
use super::shell::Screen;
use super::theme::{self, palette};
use super::view::View;
use super::widgets::{self, Button, Icon, Look};
use super::work::Workspace;
use crate::board::{Panel, Topic, in_rows};
use crate::model::{Board, Pin, Since};
use saving::Saving;
use wording::{Wording, edit};

/// As on the page.
const WIDEST: f32 = 1040.0;

#[derive(Default)]
pub struct Boards {
    /// A card on its way to a board. It becomes a dialog in the next pass.
    pub pinned: Option<Box<Pin>>,
    /// The name of the board that was last shown or pinned to.
    chosen: String,
    wording: Option<Wording>,
    saving: Option<Saving>,
}

impl Boards {
    fn current<'a>(&self, view: &View<'a>) -> Option<&'a Board> {
        let library = &view.snapshot.library;
        library.board_named(&self.chosen).or(library.boards.first())
    }

    pub fn ui(&mut self, ui: &mut Ui, view: &View) {
        let margin = ((ui.available_width() - WIDEST) / 2.0).max(0.0);
        let room = ui.available_rect_before_wrap().shrink2(vec2(margin, 0.0));
        let ui = &mut ui.new_child(eframe::egui::UiBuilder::new().max_rect(room));
        let Some(board) = self.current(view) else { return empty_ui(ui, "No boards yet") };
        self.bar_ui(ui, view, board);
        ui.add_space(theme::GAP);
        if board.pins.is_empty() {
            return empty_ui(ui, "This board has no cards");
        }
        let is_wide = |pin: &Pin| Topic::of(pin).is_ok_and(|topic| topic.is_wide());
        ui.push_id(board.id, |ui| {
            scrolled(ui, |ui| {
                for row in in_rows(&board.pins, is_wide) {
                    match row {
                        [first, second] => abreast(ui, |[left, right]| {
                            vec![
                                self.card_ui(left, view, board, first),
                                self.card_ui(right, view, board, second),
                            ]
                        }),
                        _ => row.iter().for_each(|pin| _ = self.card_ui(ui, view, board, pin)),
                    }
                }
            });
        });
    }

    fn bar_ui(&mut self, ui: &mut Ui, view: &View, board: &Board) {
        let (id, mut since, mut chosen) = (board.id, board.since, board.name.clone());
        let left = |ui: &mut Ui| {
            let names = view.snapshot.library.boards.iter().map(|board| (board.name.clone(), &board.name));
            widgets::heading(ui, "Board");
            widgets::choice(ui, "Board", &mut chosen, names);
            widgets::muted(ui, "with the change since");
            if widgets::choice(
                ui,
                "Change since",
                &mut since,
                [Since::Week, Since::Month].map(|since| (since, since.name())),
            ) {
                edit(view, id, move |board| board.since = since);
            }
        };
        widgets::sides(ui, left, |ui| {
            let save = Button::new(Look::Plain, "Save the board…").icon(Icon::Download);
            if ui.add_enabled(!board.pins.is_empty(), save).clicked() {
                self.saving = Some(Saving::new(view, board));
            }
            widgets::menu(
                ui,
                Button::new(Look::Plain, "More for this board").only(Icon::Ellipsis),
                "board",
                200.0,
                |ui| {
                    if widgets::menu_item(ui, Icon::Pencil, "Rename the board…") {
                        self.wording = Some(Wording::of_board(board));
                    }
                    if widgets::menu_item(ui, Icon::Trash2, "Delete the board") {
                        let news = format!("Deleted the board “{}”. Undo brings it back.", board.name);
                        view.send(Command::edit(move |draft| {
                            draft.library.boards.retain(|board| board.id != id);
                            Ok(vec![Command::Notify(news.clone())])
                        }));
                    }
                },
            );
        });
        if chosen != board.name {
            self.chosen = chosen;
        }
    }

    fn card_ui(&mut self, ui: &mut Ui, view: &View, board: &Board, pin: &Pin) -> Drawn {
        // Its words are drawn from the pin, so a new title asks nothing again.
        let asked = Pin { title: String::new(), note: String::new(), ..pin.clone() };
        let panel = view.ask_with(("pin", pin.id), (asked, board.since), |scope, (pin, since)| {
            Panel::of(scope, pin, *since)
        });
        Drawn::framing(ui, pin.id, |ui| {
            widgets::sides(
                ui,
                |ui| widgets::heading(ui, &pin.title),
                |ui| self.tools_ui(ui, view, board, pin),
            );
            panel.show(ui, |ui, panel| {
                ui.scope(|ui| {
                    ui.spacing_mut().item_spacing.y = 3.0;
                    if !panel.crowd.is_empty() {
                        ui.add(Label::new(&panel.crowd).wrap());
                    }
                    if !panel.about.is_empty() {
                        footnote(ui, &panel.about);
                    }
                });
                if !pin.note.is_empty() {
                    let frame = Frame::new().fill(palette(ui).chip).corner_radius(theme::CONTROL_RADIUS);
                    frame.inner_margin(vec2(9.0, 6.0)).show(ui, |ui| ui.add(Label::new(&pin.note).wrap()));
                }
                drawing::panel_ui(ui, view, panel);
            });
        })
    }

    /// Laid out from the right.
    fn tools_ui(&mut self, ui: &mut Ui, view: &View, board: &Board, pin: &Pin) {
        let (id, label) = (pin.id, format!("More for {}", pin.title));
        let place = move |board: &Board| board.pins.iter().position(|pin| pin.id == id);
        widgets::menu(ui, Button::new(Look::Quiet, &label).only(Icon::Ellipsis), "card", 200.0, |ui| {
            if widgets::menu_item(ui, Icon::Pencil, "Title and note…") {
                self.wording = Some(Wording::of_pin(board, pin));
            }
            let (is_first, is_last) = (place(board) == Some(0), place(board) == Some(board.pins.len() - 1));
            for (icon, text, steps, is_offered) in [
                (Icon::ArrowUpToLine, "Move to the top", isize::MIN, !is_first),
                (Icon::ArrowUp, "Move up", -1, !is_first),
                (Icon::ArrowDown, "Move down", 1, !is_last),
            ] {
                if is_offered && widgets::menu_item(ui, icon, text) {
                    edit(view, board.id, move |board| {
                        let Some(from) = place(board) else { return };
                        let pin = board.pins.remove(from);
                        board.pins.insert(from.saturating_add_signed(steps).min(board.pins.len()), pin);
                    });
                }
            }
            widgets::menu_separator(ui);
            if widgets::menu_item(ui, Icon::PinOff, "Take off the board") {
                edit(view, board.id, move |board| board.pins.retain(|pin| pin.id != id));
            }
        });
        let name = format!("Explore {}", pin.title);
        if ui.add(Button::new(Look::Link, "Explore").spoken(&name)).clicked() {
            let (pin, snapshot) = (pin.clone(), view.snapshot.clone());
            view.send(Command::change(move |workspace| origin::go_back(workspace, &pin, snapshot.catalog())));
            view.send(Command::GoTo(Screen::Crowd));
        }
    }

    /// Called in every pass while a project is open.
    pub fn dialogs_ui(&mut self, ui: &Ui, view: &View, workspace: &Workspace) {
        if let Some(pin) = self.pinned.take() {
            let pin = origin::noted(*pin, workspace, view.catalog());
            self.wording = Some(Wording::of_new(pin, self.current(view)));
        }
        self.wording.take_if(|wording| !wording.ui(ui, view, &mut self.chosen));
        self.saving.take_if(|saving| !saving.ui(ui, view));
    }
}

fn empty_ui(ui: &mut Ui, title: &str) {
    let advice = "A board keeps the cards that you look at every week. It follows the data, and saves as a page or \
        an Excel workbook. To pin a card, open the menu at its top right and choose “Pin to a board…”.";
    widgets::card(ui, |ui| {
        widgets::heading(ui, title);
        ui.add(Label::new(RichText::new(advice).color(palette(ui).muted)).wrap());
    });
}
