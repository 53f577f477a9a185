//! Saved crowds, lists and named measures, each with a menu of what can be done with it.

use eframe::egui::{Align2, Color32, Id, Response, Role, Ui, WidgetInfo};

use super::section::section_ui;
use crate::analysis::Count;
use crate::model::{Definition, Item, Measure, NamedMeasure, Rule, SavedCrowd, ValueType, fold_case};
use crate::ui::builder::add_card;
use crate::ui::command::{Command, Define, LibraryTask};
use crate::ui::format;
use crate::ui::rules::first_rule;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, menu_item, paint_text};
use crate::ui::work::{Tab, Work};
use crate::words::{measure_label, sentence};

/// `search` has its case folded.
pub fn saved_ui(ui: &mut Ui, view: &View, work: &mut Work, search: &str) {
    let library = &view.snapshot.library;
    let crowds =
        Vec::from_iter(library.crowds.iter().filter(|saved| fold_case(&saved.name).contains(search)));
    if search.is_empty() || !crowds.is_empty() {
        section_ui(ui, "Saved crowds");
        crowds.into_iter().for_each(|saved| crowd_ui(ui, view, work, saved));
        if ui
            .add(Button::new(Look::Link, "+ List…").small())
            .on_hover_text("Paste uids or e-mail addresses, or load a file")
            .clicked()
        {
            view.send(Command::Library(LibraryTask::NewList));
        }
    }
    let measures =
        Vec::from_iter(library.measures.iter().filter(|named| fold_case(&named.name).contains(search)));
    if search.is_empty() || !measures.is_empty() {
        section_ui(ui, "Measures and labels");
        measures.into_iter().for_each(|named| measure_ui(ui, view, work, named));
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 14.0;
            let offers = [
                ("+ Label…", "A tier or a segment for each user, from rules or saved crowds", Define::Label),
                ("+ Formula…", "A measure that is worked out from others", Define::MeasureByFormula(false)),
            ];
            for (label, about, define) in offers {
                if ui.add(Button::new(Look::Link, label).small()).on_hover_text(about).clicked() {
                    define.open(view);
                }
            }
        });
    }
}

fn line_ui(ui: &mut Ui, name: &str, ink: Color32, figure: impl FnOnce(&Ui) -> (String, Color32)) -> Response {
    let row = widgets::row(ui, || WidgetInfo::labeled(Role::Button, true, name));
    if ui.is_rect_visible(row.rect) {
        let (figure, color) = figure(ui);
        let figure = paint_text(ui, row.rect, Align2::RIGHT_CENTER, &figure, theme::regular(12.0), color);
        paint_text(
            ui,
            row.rect.with_max_x(figure.left() - 6.0),
            Align2::LEFT_CENTER,
            name,
            theme::regular(theme::BODY),
            ink,
        );
    }
    row
}

fn crowd_ui(ui: &mut Ui, view: &View, work: &mut Work, saved: &SavedCrowd) {
    let (colors, id) = (palette(ui), Id::unique(("saved", saved.id)));
    let rule = if let Definition::Rule(rule) = &saved.definition { Some(rule) } else { None };
    let name = format!("{}{}", saved.name, if rule.is_some() { "" } else { " (list)" });
    let ink = if work.saved_as == Some(saved.id) { colors.link } else { colors.text };
    let mut error = None;
    let row = line_ui(ui, &name, ink, |_| {
        let size = view.ask(id, Count(Rule::saved(saved.id)));
        error = size.error.clone();
        let figure = size.get().map(|users| format::count(*users)).unwrap_or_default();
        if error.is_some() { ("needs a fix".to_owned(), colors.error) } else { (figure, colors.muted) }
    });
    widgets::popup(ui, &row, id, 250.0, |ui| {
        if rule.is_some() && menu_item(ui, Icon::FolderOpen, "Open") {
            view.send(Command::OpenCrowd(saved.id));
        }
        if menu_item(ui, Icon::Funnel, "Keep only these") {
            view.send(Command::Keep(Rule::saved(saved.id)));
        }
        if menu_item(ui, Icon::CircleMinus, "Leave these out") {
            view.send(Command::LeaveOut(Rule::saved(saved.id)));
        }
        if menu_item(ui, Icon::Scale, "Compare against these") {
            work.lens.baseline = Some(saved.id);
        }
        manage_ui(
            ui,
            view,
            Item::Crowd(saved.id),
            if rule.is_some() { "Name and notes…" } else { "Name, notes and matches…" },
        );
    });
    if !widgets::is_any_menu_open(ui) && (rule.is_some() || !saved.notes.is_empty() || error.is_some()) {
        row.on_hover_ui(|ui| {
            let about = rule.map(|rule| sentence(rule, view.catalog(), view.as_of));
            let lines = [Some(saved.notes.clone()), about, error.map(widgets::sentence)];
            lines.into_iter().flatten().filter(|line| !line.is_empty()).for_each(|line| drop(ui.label(line)));
        });
    }
}

fn measure_ui(ui: &mut Ui, view: &View, work: &mut Work, named: &NamedMeasure) {
    let colors = palette(ui);
    let mark = if view.snapshot.library.is_predicted(&Measure::Named(named.id)) { "predicted" } else { "" };
    let row = line_ui(ui, &named.name, colors.text, |_| (mark.to_owned(), colors.muted));
    widgets::popup(ui, &row, Id::unique(("named", named.id)), 250.0, |ui| {
        let measure = Measure::Named(named.id);
        let value_type = view.catalog().measure_type(&measure).unwrap_or(ValueType::COUNT);
        if menu_item(ui, Icon::Funnel, "Add a rule on it") {
            add_card(ui, &mut work.sheet, first_rule(view, measure.clone()));
        }
        if !value_type.is_text() && menu_item(ui, Icon::ChartColumn, "Show its figures") {
            work.set_measure(measure, view.catalog());
        }
        if !value_type.is_text() && menu_item(ui, Icon::Group, "Make bands…") {
            Define::BandsOfMeasure(Measure::Named(named.id).into()).open(view);
        }
        manage_ui(ui, view, Item::Measure(named.id), "Rename or change…");
    });
    row.on_hover_text(match &named.learnt {
        Some(learnt) => crate::words::scores::goal_label(&learnt.goal, view.catalog()),
        None => measure_label(&named.measure, view.catalog()),
    });
}

fn manage_ui(ui: &mut Ui, view: &View, item: Item, edit: &str) {
    widgets::menu_separator(ui);
    if let Item::Measure(id) = item
        && view.snapshot.library.learnt(id).is_some()
    {
        if menu_item(ui, Icon::ChartLine, "See its proof") {
            view.send(Command::change(move |workspace| {
                (workspace.tab, workspace.work.analysis.score) = (Tab::Value, Some(id));
            }));
        }
    } else if menu_item(ui, Icon::Pencil, edit) {
        view.send(Command::Library(LibraryTask::Edit(item)));
    }
    if menu_item(ui, Icon::Trash, "Delete…") {
        view.send(Command::Library(LibraryTask::Delete(item)));
    }
}
