//! Who entered and left a crowd between two dates.

use eframe::egui::Ui;

use crate::analysis::{Echo, Movement, MovementAnswer};
use crate::board::Topic;
use crate::model::{Definition, Rule};
use crate::ui::analysis::parts::controls::{chips_ui, footnote};
use crate::ui::analysis::parts::tiles::{Tile, tiles_ui};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::{CompareSettings, Compared};
use crate::ui::analysis::{Card, Mark};
use crate::ui::command::Command;
use crate::ui::format::{self, unused_name};
use crate::ui::theme::palette;
use crate::ui::view::View;
use crate::ui::widgets;

const USUAL_DAYS: i32 = 30;

pub fn ui(ui: &mut Ui, view: &View, settings: &mut CompareSettings) {
    let card = Card::new(view, "Entered and left").of_other_crowds().resting_out_of_view();
    let Some(as_of) = view.as_of else {
        card.show_empty(ui, "This needs dated rows, such as orders with a date column.");
        return;
    };
    let (name, crowd) = settings.moving.named(view).unwrap_or_else(|| {
        settings.moving = Compared::Current;
        (String::new(), view.crowd.clone())
    });
    let to = settings.to.unwrap_or(as_of);
    let from = settings.from.unwrap_or(to.plus(-USUAL_DAYS));
    let card = card.caption(format!("{name}: who entered and left")).about(format!(
        "From {} to {}",
        format::day(from),
        format::day(to)
    ));
    let card = if settings.moving == Compared::Current { card.about_this_crowd() } else { card };
    let topic =
        Topic::Movement { crowd: settings.moving, days: (to.0 - from.0).max(1), days_ago: as_of.0 - to.0 };
    card.topic(topic).show(ui, |ui, card| {
        card.title_ui(ui, |_| {});
        chips_ui(ui, |ui| {
            widgets::choice(ui, "Crowd to follow", &mut settings.moving, Compared::options(view));
            for (word, name, mut day, chosen) in
                [("from", "From", from, &mut settings.from), ("to", "To", to, &mut settings.to)]
            {
                widgets::lead(ui, word);
                if widgets::day_chip(ui, name, &mut day) {
                    *chosen = Some(day);
                }
            }
        });
        if from >= to {
            return footnote(ui, "Choose a first date that is before the second.");
        }
        let answer = view.ask("movement", Echo(Movement { crowd, from, to }));
        answer.show(ui, |ui, (question, moved)| moved_ui(ui, view, question, *moved));
        if view.has_timeless() {
            footnote(ui, "Users tables and lists have no history: on both dates they read as they are now.");
        }
    });
}

fn moved_ui(
    ui: &mut Ui,
    view: &View,
    question: &Movement,
    MovementAnswer { entered, stayed, left }: MovementAnswer,
) {
    let (colors, before, after) = (palette(ui), stayed + left, stayed + entered);
    let moved = |at: usize, name: &str, users: u64, color, of: u64| {
        let line = format!("{} of {}", words::share(users, of), format::count(of));
        let mark = Mark::acting(name, users, move |command| Ok(command_on(question.clone(), at, command)));
        Tile::new(name, format::count(users)).key(color).line(Some(line)).mark(mark.among_everyone())
    };
    let tiles = [
        Tile::new(format!("On {}", format::day(question.from)), format::count(before))
            .line(Some("users".to_owned())),
        moved(2, "Left", left, colors.warning, before),
        moved(1, "Stayed", stayed, colors.accent, before),
        moved(0, "Entered", entered, colors.good, after),
        Tile::new(format!("On {}", format::day(question.to)), format::count(after))
            .line(Some("users".to_owned())),
    ];
    ui.add_space(2.0);
    tiles_ui(ui, view, &tiles);
}

/// Only a saved crowd can be named as of a date, so one that is not saved yet is saved first.
fn command_on(question: Movement, part: usize, command: fn(Rule) -> Command) -> Command {
    Command::edit(move |draft| {
        let library = &mut draft.library;
        let definition = Definition::Rule(question.crowd.clone());
        let is_it = |saved: &&crate::model::SavedCrowd| {
            Rule::saved(saved.id) == question.crowd || saved.definition == definition
        };
        let mut then = Vec::new();
        let id = library.crowds.iter().find(is_it).map(|saved| saved.id).unwrap_or_else(|| {
            let name = unused_name(library, "Followed crowd");
            then.push(Command::Notify(format!(
                "Saved the crowd as “{name}”, so that rules can look at it on other dates"
            )));
            library.save_crowd(&name, definition)
        });
        then.push(command(question.rules(id)[part].clone()));
        Ok(then)
    })
}
