//! Learnt scores on the Value tab: the list of them above RFM, and a page for each with its proof.

mod dialog;
mod gains;
mod score;
mod tables;

pub use dialog::Learning;
pub use tables::own_reasons_ui;

use eframe::egui::{Label, RichText, Ui};

use super::parts::controls::footnote;
use crate::model::{Item, Learnt, MeasureId};
use crate::ui::command::{Command, LibraryTask};
use crate::ui::format;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, Tone};
use crate::ui::work::Work;
use crate::words::scores;
use score::Score;

/// The open score's page. Returns false, having drawn nothing, where none is open.
pub fn page_ui(ui: &mut Ui, view: &View, work: &mut Work, learning: &mut Option<Learning>) -> bool {
    let Some(score) = Score::all(view).find(|score| Some(score.id) == work.analysis.score) else {
        return false;
    };
    widgets::card(ui, |ui| {
        let title = |ui: &mut Ui| {
            if widgets::icon_button(ui, Icon::ArrowLeft, "Back to all scores and RFM").clicked() {
                work.analysis.score = None;
            }
            ui.add(Label::new(RichText::new(score.name).font(theme::bold(17.0))).truncate());
        };
        widgets::sides(ui, title, |ui| {
            if widgets::icon_button(ui, Icon::Trash, "Delete the score…").clicked() {
                view.send(Command::Library(LibraryTask::Delete(Item::Measure(score.id))));
            }
            if ui.add(Button::new(Look::Plain, "Change…").small()).clicked() {
                *learning = Some(Learning::change(score));
            }
            if ui.add(Button::new(Look::Plain, "Learn again").icon(Icon::RefreshCw).small()).clicked() {
                *learning = Some(Learning::again(ui, view, score));
            }
        });
        about_ui(ui, view, score.learnt);
    });
    gains::ui(ui, view, score, &mut work.sheet);
    tables::tenths_ui(ui, view, score);
    tables::reasons_ui(ui, view, score);
    true
}

fn about_ui(ui: &mut Ui, view: &View, learnt: &Learnt) {
    let goal = scores::goal_label(&learnt.goal, view.catalog());
    ui.add(Label::new(format!("{goal}. {}.", scores::learnt_label(learnt))).wrap());
    if let Some((learnt, as_of)) = learnt.up_to.zip(view.as_of).filter(|(learnt, as_of)| as_of < learnt) {
        let [learnt, as_of] = [learnt, as_of].map(format::day);
        let warning = format!(
            "It has seen rows up to {learnt}. To score users as you could have on {as_of}, learn it again."
        );
        widgets::notice(ui, Tone::Warning, warning);
    }
    scores::remarks(learnt, view.catalog()).into_iter().for_each(|remark| footnote(ui, remark));
}

pub fn list_ui(ui: &mut Ui, view: &View, open: &mut Option<MeasureId>, learning: &mut Option<Learning>) {
    widgets::card(ui, |ui| {
        let buttons = |ui: &mut Ui| {
            if ui.add(Button::new(Look::Plain, "Find look-alikes…").small()).clicked() {
                *learning = Some(Learning::likeness(view));
            }
            let prediction = Learning::prediction(view);
            let button = ui.add_enabled(prediction.is_some(), Button::new(Look::Plain, "Predict…").small());
            if button.on_disabled_hover_text("Predictions need dated orders").clicked() {
                *learning = prediction;
            }
        };
        widgets::sides(ui, |ui| widgets::strong(ui, "Predictions"), buttons);
        if Score::all(view).next().is_none() {
            footnote(ui, "Who will order next, how much they will spend, and who is like a crowd of yours.");
        }
        for score in Score::all(view) {
            ui.scope(|ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                if widgets::link(ui, score.name).clicked() {
                    *open = Some(score.id);
                }
                let proof = scores::proof_sentence(score.learnt, view.catalog(), 10);
                ui.add(Label::new(RichText::new(proof).color(palette(ui).muted)).wrap());
            });
        }
    });
}
