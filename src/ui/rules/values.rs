//! Choosing values: a searchable list with counts, and a box to paste many into.

use std::collections::HashSet;

use eframe::egui::{Id, Ui};

use super::Tested;
use super::listed::{folded, listed_values, test_of_values};
use super::operator::Operator;
use crate::analysis::Facet;
use crate::analysis::{FindValues, NamedField};
use crate::model::{Rule, Test, Value, ValueType, fold_case};
use crate::ui::format;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, ValueRow};
use crate::words::Notation;

const WIDTH: f32 = 290.0;
/// More are found by searching.
const MOST_LISTED: usize = 100;
const MOST_CHIPS: usize = 5;
/// A rule is read in every pass, while a list of any length is matched once.
const MOST_PASTED: usize = 10_000;

/// A chip for each value; any of them opens the list.
pub fn values_ui(ui: &mut Ui, view: &View, subject: &Tested, test: &mut Test) {
    let values = listed_values(test).unwrap_or_default();
    let mut labels =
        Vec::from_iter(values.iter().take(MOST_CHIPS).map(|value| subject.notation.value(value)));
    labels.extend(
        (values.len() > MOST_CHIPS)
            .then(|| format!("+{}", format::count((values.len() - MOST_CHIPS) as u64))),
    );
    labels.extend(values.is_empty().then(|| "choose…".to_owned()));
    let name = format!("{} values", subject.name);
    let chips =
        Vec::from_iter(labels.iter().map(|label| ui.add(Button::new(Look::Chip, label).named(&name))));
    // The list stays where the first chip is, while ticking adds more.
    let first_place = chips[0].rect;
    let Some(anchor) = chips.into_iter().reduce(|all, chip| all | chip) else { return };
    let anchor = anchor.with_new_rect(first_place);
    let id = ui.make_persistent_id(&name);
    if let Some(changed) =
        widgets::popup(ui, &anchor, id, WIDTH, |ui| list_ui(ui, view, subject, values)).flatten()
    {
        *test = changed;
    }
}

/// What a menu that makes a new rule or condition has made.
pub struct Made<T> {
    pub value: T,
    /// It takes the place of what the same menu made before.
    pub is_again: bool,
}

impl<T> Made<T> {
    pub fn once(value: T) -> Self {
        Self { value, is_again: false }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Made<U> {
        Made { value: change(self.value), is_again: self.is_again }
    }

    pub fn add_to(self, all: &mut Vec<T>) {
        all.truncate(all.len().saturating_sub(self.is_again.into()));
        all.push(self.value);
    }
}

/// A few values of these fields that hold `search`, such as a product's name. Each has its test and its label.
pub fn found_values(
    view: &View,
    fields: impl Iterator<Item = NamedField>,
    search: &str,
) -> Vec<(NamedField, Test, String)> {
    let fields = fields.filter(|named| named.value_type.is_text()).collect();
    let question = FindValues { fields, search: search.to_owned(), most_fields: 4, most_values: 4 };
    let hits = view.ask("values for rules", question);
    let found = hits.get().filter(|_| hits.is_current).into_iter().flatten().flat_map(|(named, values)| {
        values.iter().filter_map(move |found| {
            let label = format!("{}: {}", named.name, found.group.value.as_ref()?);
            Some((named.clone(), found.group.test.clone(), label))
        })
    });
    found.collect()
}

/// The list in a menu that makes a new rule. It stays open for further ticks, and its counts stay as they were.
pub fn first_value_ui(ui: &mut Ui, view: &View, subject: &Tested) -> Option<Made<Test>> {
    let (id, pass) = (ui.make_persistent_id(("ticked", subject.name)), ui.cumulative_pass_nr());
    let kept = ui.data(|data| data.get_temp::<(u64, Rule, Option<Test>)>(id));
    let kept = kept.filter(|(drawn, ..)| drawn + 1 >= pass);
    let (_, among, before) = kept.unwrap_or_else(|| (pass, (subject.among)(), None));
    let subject = Tested { among: &|| among.clone(), field: subject.field.clone(), ..*subject };
    let changed = list_ui(ui, view, &subject, before.as_ref().and_then(listed_values).unwrap_or_default());
    let is_again = before.is_some();
    ui.data_mut(|data| data.insert_temp(id, (pass, among.clone(), changed.clone().or(before))));
    changed.map(|value| Made { value, is_again })
}

fn list_ui(ui: &mut Ui, view: &View, subject: &Tested, chosen: &[Value]) -> Option<Test> {
    if let Notation::Names(names) = subject.notation {
        return names_ui(ui, names, chosen);
    }
    let pasting = ui.make_persistent_id("pasting");
    if ui.is_sizing_pass() {
        ui.data_mut(|data| data.remove::<String>(pasting));
    }
    if let Some(text) = ui.data(|data| data.get_temp::<String>(pasting)) {
        return paste_ui(ui, pasting, text, subject.value_type, chosen);
    }
    widgets::menu_section(ui, subject.name);
    let search = widgets::menu_search(ui, "Search values");
    let mut changed = widgets::scrolling(ui, 280.0, |ui| ticks_ui(ui, view, subject, chosen, &search));
    widgets::menu_separator(ui);
    if let Some(typed) = format::parse_value(&search, subject.value_type) {
        if widgets::menu_item(ui, Icon::Plus, &format!("Exactly “{search}”")) {
            changed = Some(with_added(chosen, [typed], subject.value_type));
        }
        let is_offered = subject.value_type.is_text() && chosen.is_empty();
        if is_offered && widgets::menu_item(ui, Icon::TextSearch, &format!("Anything containing “{search}”"))
        {
            changed = Some(Operator::Contains.like(&search));
        }
    }
    let paste = |ui: &mut Ui| {
        ui.add(Button::new(Look::Quiet, "Paste many values…").icon(Icon::ClipboardPaste)).clicked()
    };
    let clear = |ui: &mut Ui| !chosen.is_empty() && ui.add(Button::new(Look::Quiet, "Clear")).clicked();
    match widgets::sides(ui, paste, clear) {
        (true, _) => _ = ui.data_mut(|data| data.insert_temp(pasting, String::new())),
        (_, true) => changed = Some(Test::In(Vec::new())),
        _ => {}
    }
    changed
}

/// Weekdays or months.
fn names_ui(ui: &mut Ui, names: &[&str], chosen: &[Value]) -> Option<Test> {
    let all = || (1..=names.len() as u64).map(Value::number);
    let is_clicked = |(value, label): &(Value, &&str)| {
        ValueRow { label, ticked: chosen.contains(value), users: None, most: 0, indent: 6.0 }.show(ui)
    };
    let (clicked, _) = all().zip(names).filter(is_clicked).last()?;
    Some(Test::In(all().filter(|value| chosen.contains(value) != (*value == clicked)).collect()))
}

fn ticks_ui(ui: &mut Ui, view: &View, subject: &Tested, chosen: &[Value], search: &str) -> Option<Test> {
    let key = |value: &Value| folded(value, subject.value_type);
    let answer = subject.field.clone().map(|field| {
        let place = ("values", field.clone());
        view.ask(
            place,
            Facet { crowd: (subject.among)(), field, search: search.to_owned(), limit: MOST_LISTED },
        )
    });
    let facet = answer.as_ref().and_then(|answer| answer.show(ui, |_, _| ()).and(answer.get()));
    let found = facet.iter().flat_map(|facet| &facet.values);
    let mut found =
        Vec::from_iter(found.filter_map(|found| Some((found.group.value.as_ref()?, Some(found.users)))));
    found.sort_by_key(|(_, users)| *users == Some(0));
    let (listed, ticked): (HashSet<_>, HashSet<_>) =
        (found.iter().map(|(value, _)| key(value)).collect(), chosen.iter().map(key).collect());
    let is_sought = |value: &Value| fold_case(&value.to_string()).contains(&*fold_case(search));
    let unlisted =
        chosen.iter().filter(|value| !listed.contains(&key(value)) && is_sought(value)).take(MOST_LISTED);
    let most = found.iter().filter_map(|(_, users)| *users).max().unwrap_or(0);

    let mut changed = None;
    for (value, users) in found.iter().copied().chain(unlisted.map(|value| (value, None))) {
        let ticked = ticked.contains(&key(value));
        if (ValueRow { label: &format::value(value), ticked, users, most, indent: 6.0 }).show(ui) {
            let others = chosen.iter().filter(|other| key(other) != key(value)).cloned();
            changed = Some(test_of_values(others.chain((!ticked).then(|| value.clone())).collect()));
        }
    }
    if most > 0 && (subject.among)().is_true() {
        widgets::menu_note(ui, "The counts are users among everyone.");
    }
    match facet.map(|facet| facet.matching.saturating_sub(MOST_LISTED)) {
        Some(0) if found.is_empty() => widgets::menu_note(ui, "No value holds that text."),
        Some(more @ 1..) => {
            widgets::menu_note(ui, format!("{} more: search to find them.", format::count(more as u64)))
        }
        _ => {}
    }
    changed
}

fn paste_ui(ui: &mut Ui, id: Id, mut text: String, value_type: ValueType, chosen: &[Value]) -> Option<Test> {
    ui.spacing_mut().item_spacing.y = 6.0;
    let typed = widgets::text_area(ui, &mut text, "One value a line", 9);
    widgets::focus_at_first(ui, &typed);
    let entries =
        Vec::from_iter(text.split(['\n', '\r', '\t']).map(str::trim).filter(|entry| !entry.is_empty()));
    let values: Result<Vec<_>, _> =
        entries.iter().map(|entry| format::parse_value(entry, value_type).ok_or(entry)).collect();
    if let Err(entry) = values {
        widgets::notice(ui, widgets::Tone::Error, format!("“{entry}” is not a {}.", value_type.name()));
    }
    if entries.len() > MOST_PASTED {
        let advice = format!(
            "A rule takes up to {} pasted values. For more, choose “+ List…” on the left.",
            format::count(MOST_PASTED as u64)
        );
        widgets::notice(ui, widgets::Tone::Error, advice);
    }
    let label = format!("Add {}", format::counted(entries.len() as u64, "value"));
    let (add, back) = widgets::dialog_buttons(ui, |ui| {
        let can_add = values.is_ok() && (1..=MOST_PASTED).contains(&entries.len());
        (
            ui.add_enabled(can_add, Button::new(Look::Primary, &label)).clicked(),
            widgets::button(ui, "Back").clicked(),
        )
    });
    let changed = values.ok().filter(|_| add).map(|values| with_added(chosen, values, value_type));
    ui.data_mut(|data| {
        if add || back {
            data.remove::<String>(id);
        } else {
            data.insert_temp(id, text);
        }
    });
    changed
}

fn with_added(chosen: &[Value], more: impl IntoIterator<Item = Value>, value_type: ValueType) -> Test {
    let mut seen = HashSet::new();
    test_of_values(
        chosen.iter().cloned().chain(more).filter(|value| seen.insert(folded(value, value_type))).collect(),
    )
}
