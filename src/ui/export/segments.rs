//! An export's segments: the label that makes them, and what each takes and loses.

use eframe::egui::{Grid, Ui};

use super::columns::column_choices;
use crate::model::export::Segments;
use crate::model::{Measure, ValueType, same_name};
use crate::project::exporting::Selection;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look};
use crate::words;

/// Named labels first, as they are made for this.
fn labels(view: &View) -> Vec<(Option<Measure>, String)> {
    let named = view.snapshot.library.measures.iter().map(|own| (Measure::Named(own.id), own.name.clone()));
    let others =
        column_choices(view).into_iter().filter(|(measure, _)| !matches!(measure, Measure::Named(_)));
    let is_label =
        |measure: &Measure| matches!(view.catalog().measure_type(measure), Ok(ValueType::Text { .. }));
    let labels = named.chain(others).filter(|(measure, _)| is_label(measure));
    [(None, "none".to_owned())]
        .into_iter()
        .chain(labels.map(|(measure, name)| (Some(measure), name)))
        .collect()
}

pub fn by(label: Measure) -> Segments {
    Segments { label, caps: Vec::new(), in_files: false }
}

/// Returns whether a new label is asked for.
pub fn choice_ui(ui: &mut Ui, view: &View, segments: &mut Option<Segments>, takes_columns: bool) -> bool {
    let mut label = segments.as_ref().map(|own| own.label.clone());
    if widgets::choice(ui, "Segments", &mut label, labels(view)) {
        *segments = label.map(by);
    }
    match segments {
        Some(own) if takes_columns => {
            let layouts = [(false, "named in a column"), (true, "in a file each")];
            widgets::choice(ui, "Segment files", &mut own.in_files, layouts);
        }
        Some(_) => drop(widgets::word(ui, "in a file each")),
        None => {}
    }
    if let Some(own) = segments.as_mut().filter(|own| !own.caps.is_empty())
        && widgets::link(ui, "Clear the caps").clicked()
    {
        own.caps.clear();
    }
    ui.add(Button::new(Look::Link, "New segments…")).clicked()
}

pub fn table_ui(ui: &mut Ui, selection: &Selection, caps: &mut Vec<(String, u64)>) {
    let has_hold_out = selection.held_out() > 0;
    Grid::new("segments").spacing([28.0, 4.0]).show(ui, |ui| {
        let heads = ["Segment", "Takes", "Loses to those above", "At most"];
        heads
            .into_iter()
            .chain(has_hold_out.then_some("Held out"))
            .for_each(|head| drop(widgets::note(ui, head)));
        ui.end_row();
        for segment in &selection.segments {
            let (name, users) = (&segment.name, selection.users_of(segment));
            ui.label(name);
            let takes = ui.label(words::count(users));
            let said = format!("{name} takes {users} and loses {}", segment.lost);
            widgets::describe(ui, takes.rect, &said);
            widgets::muted(ui, words::count(segment.lost));
            let cap = caps.iter().find(|(own, _)| same_name(own, name)).map(|(_, cap)| words::count(*cap));
            let read = |text: &str| match text.trim() {
                "" | "all" => Some(None),
                number => number.replace(',', "").parse().ok().map(Some),
            };
            if let Some(cap) =
                widgets::value_box(ui, &format!("Cap of {name}"), cap.as_deref().unwrap_or("all"), read)
            {
                caps.retain(|(own, _)| !same_name(own, name));
                caps.extend(cap.map(|cap| (name.clone(), cap)));
            }
            has_hold_out.then(|| widgets::muted(ui, words::count(segment.users.len() - users)));
            ui.end_row();
        }
    });
}
