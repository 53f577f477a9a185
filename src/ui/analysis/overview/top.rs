//! The members with the highest values.

use eframe::egui::{Frame, Ui};

use crate::analysis::{Attributes, Field, ReportAnswer, TopUser};
use crate::board::Topic;
use crate::model::{Condition, End, Logic, Measure, Size, TableKind, Test, Value, limits};
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::table::{Cell, Head, Row, long_table_ui};
use crate::ui::analysis::{Card, Drawn, Mark};
use crate::ui::command::Command;
use crate::ui::format;
use crate::ui::view::View;
use crate::ui::widgets::{self, MenuItem};
use crate::words::{Notation, measure_name};

/// A report, and an attribute's value for each user at the head of its top list.
pub type Detailed = (ReportAnswer, Vec<Option<Value>>);

pub fn top_ui(
    ui: &mut Ui,
    view: &View,
    (measure, attribute): (&Measure, Option<&Measure>),
    (report, is_exact): (&Detailed, bool),
    wanted: &mut u32,
) -> Drawn {
    let (crowd, details) = report;
    let top = &crowd.top;
    let caption = format!("Top {}", format::count((*wanted).into()));
    let topic = Topic::Top { size: *wanted, beside: attribute.cloned() };
    let card = Card::new(view, "Top");
    let card = if is_exact { card.exact(true) } else { card };
    card.caption(caption).topic(topic).about_measure().show(ui, |ui, card| {
        card.title_ui(ui, |ui| {
            size_ui(ui, wanted);
            if !top.is_empty() && widgets::link(ui, "Keep only these").clicked() {
                let (size, among) = (Size::Users((*wanted).into()), Box::new(view.crowd.clone()));
                let rule =
                    Logic::Leaf(Condition::Rank { end: End::Top, size, measure: measure.clone(), among });
                view.send(Command::change(|workspace| {
                    workspace.work.sheet = crate::ui::work::Sheet::of(rule)
                }));
            }
        });
        if top.is_empty() {
            return footnote(ui, "Nobody to list.");
        }
        let name = measure_name(measure, view.catalog());
        let beside = attribute.map(|attribute| Head::spare(measure_name(attribute, view.catalog())));
        let heads = Vec::from_iter(
            [Head::default(), Head::from("uid").whole()].into_iter().chain(beside).chain([Head::from(&name)]),
        );
        long_table_ui(ui, view, &heads, top.len(), |place| {
            let detail = details.get(place).and_then(Option::as_ref).map(format::value);
            row(place, &top[place], attribute.map(|_| detail.unwrap_or_default()), view.notation())
        });
        if crowd.top_ties_left_out > 0 {
            footnote(
                ui,
                format!("Left out, though tied with the last: {}.", format::users(crowd.top_ties_left_out)),
            );
        }
    })
}

fn row(place: usize, found: &TopUser, detail: Option<String>, notation: Notation) -> Row<'_> {
    let rule = || Logic::Leaf(Condition::Uid(Test::is(Some(Value::text(&found.uid)))));
    let value = found.value.as_number().map_or_else(|| format::value(&found.value), format::exact);
    let mut cells = vec![Cell::Muted(format::count(place as u64 + 1)), Cell::Text(found.uid.clone())];
    cells.extend(detail.map(Cell::Muted).into_iter().chain([Cell::noted(
        Some(&found.value),
        false,
        notation,
    )]));
    Row { cells, mark: Some(Mark::new(format!("{}. {}: {value}", place + 1, found.uid), 1, rule)) }
}

/// What stands beside a uid: the attribute with the most values, short of one for each user. That is usually a place.
pub fn place_attribute(view: &View) -> Option<Measure> {
    let (attributes, manifest) = (view.ask("attributes", Attributes), &view.snapshot.manifest);
    let most = (manifest.uids.len / 5).min(1_000);
    let candidates = attributes.get()?.iter().filter_map(|named| {
        let (table, column) = manifest.column(named.column?).ok()?;
        let Field::PerUser(measure) = &named.field else { return None };
        (1..=most).contains(&column.spellings.len).then_some((
            table.kind == TableKind::Users,
            column.spellings.len,
            measure,
        ))
    });
    candidates.max_by_key(|(is_own, values, _)| (*is_own, *values)).map(|(.., measure)| measure.clone())
}

fn size_ui(ui: &mut Ui, wanted: &mut u32) {
    widgets::chip_menu(ui, "Top", &format::count((*wanted).into()), |ui| {
        for size in [10, 25, 100, 1_000] {
            if MenuItem::new(&format::count(size.into())).ticked(size == *wanted).show(ui) {
                *wanted = size;
            }
        }
        Frame::new().inner_margin(6).show(ui, |ui| {
            widgets::chips(ui, |ui| {
                widgets::word(ui, "Or any number");
                widgets::count_box(ui, "Length of the top list", wanted, 1..=limits::MAX_TOP as u32);
            });
        });
    });
}
