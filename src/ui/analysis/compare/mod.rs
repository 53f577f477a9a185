//! Compare: crowds side by side, their overlaps, their change over time, and all the saved ones.

mod movement;
mod named;
mod overlaps;
mod saved;

use eframe::egui::Ui;

use super::parts::controls::{chips_ui, chosen_table, footnote};
use super::parts::tiles::{Tile, tiles_ui};
use super::parts::words;
use super::settings::{CompareSettings, Compared};
use super::{Card, Mark};
use crate::analysis::{MOST_OVERLAPPED, SideBySide, Sides};
use crate::board::Topic;
use crate::model::{Definition, Rule};
use crate::ui::format;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, Tone};
use named::{Named, median, series};

impl Compared {
    /// `None` for a saved crowd that has been deleted.
    fn named(self, view: &View) -> Option<Named> {
        self.resolve(("This crowd", &view.crowd), &view.snapshot.library).ok()
    }

    fn options(view: &View) -> Vec<(Self, String)> {
        let saved = view.snapshot.library.crowds.iter().map(|saved| Self::Saved(saved.id));
        let all = [Self::Current, Self::Everyone].into_iter().chain(saved);
        all.filter_map(|option| Some((option, option.named(view)?.0))).collect()
    }
}

pub fn ui(ui: &mut Ui, view: &View, settings: &mut CompareSettings) {
    let chosen = chosen(view, settings);
    let crowds = Vec::from_iter(chosen.iter().filter_map(|crowd| crowd.named(view)));
    let card = |title| {
        let card = Card::new(view, title).of_other_crowds().resting_out_of_view();
        if chosen.contains(&Compared::Current) { card.about_this_crowd() } else { card }
    };
    let sold = chosen_table(view, |table| table.roles.amount.is_some());
    let spend = sold.and_then(|table| Some(table.spend()?.filtered(view.focus.rows_of(table))));
    let topic = Topic::SideBySide { crowds: chosen.clone(), spend: spend.clone() };
    card("Side by side").about_measure().topic(topic).show(ui, |ui, card| {
        card.title_ui(ui, |_| {});
        chips_ui(ui, |ui| settings.crowds = crowd_chips_ui(ui, view, &chosen).or(settings.crowds.take()));
        let question = SideBySide { crowds: crowds.clone(), measure: view.measure.clone(), spend };
        view.ask("side by side", question).show(ui, |ui, sides| sides.ui(ui, view));
    });
    // Every crowd lies within everyone, which makes no diagram.
    if crowds.iter().filter(|(_, rule)| !rule.is_true()).count() < 2 {
        let why = "Choose two crowds other than everyone to see how they overlap. Any saved crowd will do.";
        card("Overlaps").show_empty(ui, why);
    } else {
        overlaps::ui(ui, view, card("Overlaps").topic(Topic::Overlaps { crowds: chosen.clone() }), &crowds);
    }
    movement::ui(ui, view, settings);
    saved::ui(ui, view, settings);
}

/// Until some are chosen: this crowd, the baseline where it is a saved crowd, and other saved ones.
fn chosen(view: &View, settings: &CompareSettings) -> Vec<Compared> {
    let library = &view.snapshot.library;
    let mut chosen = settings.crowds.clone().unwrap_or_else(|| {
        let mut saved = Vec::from_iter(&library.crowds);
        saved.retain(|saved| !matches!(&saved.definition, Definition::Rule(rule) if *rule == view.crowd));
        saved.sort_by_key(|saved| Rule::saved(saved.id) != view.baseline);
        let current = (!view.crowd.is_true()).then_some(Compared::Current);
        current.into_iter().chain(saved.iter().map(|saved| Compared::Saved(saved.id))).take(3).collect()
    });
    chosen.retain(|crowd| crowd.named(view).is_some());
    chosen.truncate(MOST_OVERLAPPED);
    let first = if view.crowd.is_true() { Compared::Everyone } else { Compared::Current };
    for filler in [first, Compared::Everyone, Compared::Current] {
        if chosen.len() < 2 && !chosen.contains(&filler) {
            chosen.push(filler);
        }
    }
    chosen
}

/// Returns the new crowds where they changed.
fn crowd_chips_ui(ui: &mut Ui, view: &View, chosen: &[Compared]) -> Option<Vec<Compared>> {
    let (mut edited, options) = (Vec::new(), Compared::options(view));
    let unused = |own| {
        options.iter().filter(move |(crowd, _)| Some(*crowd) == own || !chosen.contains(crowd)).cloned()
    };
    for (number, mut crowd) in (1..).zip(chosen.iter().copied()) {
        let options = unused(Some(crowd));
        widgets::choice(ui, &format!("Crowd {number}"), &mut crowd, options);
        let is_removed = chosen.len() > 2
            && widgets::icon_button(ui, Icon::X, &format!("Remove crowd {number}")).clicked();
        edited.extend((!is_removed).then_some(crowd));
    }
    if chosen.len() < MOST_OVERLAPPED.min(options.len()) {
        let add = Button::new(Look::Quiet, "Add a crowd").icon(Icon::Plus);
        let pick = |ui: &mut Ui| widgets::option_list(ui, &Vec::from_iter(unused(None)), None);
        edited.extend(widgets::menu(ui, add, "another crowd", widgets::MENU_WIDTH, pick).flatten());
    }
    (edited != chosen).then_some(edited)
}

impl Sides {
    fn ui(&self, ui: &mut Ui, view: &View) {
        let mut tiles = Vec::new();
        let mut sound = self.rows.0.iter().filter_map(|row| row.figures.as_ref().ok());
        let are_some_blank = sound.any(|(users, measures)| measures.iter().any(|of| of.users < *users));
        for (at, (row, (name, rule))) in self.rows.0.iter().zip(&self.crowds).enumerate() {
            let (users, measures) = match &row.figures {
                Ok(figures) => figures,
                Err(error) => {
                    widgets::notice(ui, Tone::Error, error);
                    continue;
                }
            };
            let measured = measures.iter().flat_map(|of| {
                let valued = are_some_blank.then(|| ("With a value", format::count(of.users)));
                let figures = [
                    ("Total", words::number(of.sum)),
                    ("Mean", words::mean(of.mean)),
                    ("Median", median(of)),
                ];
                valued.into_iter().chain(figures)
            });
            let ordered = self.orders[at].iter().flat_map(|of| {
                [
                    ("Buyers", format::count(of.buyers)),
                    ("Orders", format::count(of.orders)),
                    ("Average order", words::mean(of.order_value)),
                    ("Repeat rate", words::percent(of.repeat_rate)),
                ]
            });
            let pairs = measured.chain(ordered).map(|(name, figure)| (name.to_owned(), figure)).collect();
            let tile = Tile::new(name, format::users(*users)).key(series(ui, view, &self.crowds)[at]);
            tiles.push(tile.pairs(pairs).mark(Mark::new(name, *users, || rule.clone()).among_everyone()));
        }
        ui.add_space(2.0);
        tiles_ui(ui, view, &tiles);
        if are_some_blank {
            footnote(ui, "The mean and median are among the users with a value.");
        }
    }
}
