//! The members with the highest values.

use std::sync::Arc;

use eframe::egui::{Align2, Frame, ScrollArea, Sense, Ui, vec2};

use crate::export;
use crate::model::text::words::measure_name;
use crate::model::{Condition, End, Grid, Logic, Measure, Result, Size, TableKind, Test, Value, limits};
use crate::query::{Attributes, Field, Report, ReportAnswer, Scope, TopUser, UserValues};
use crate::ui::analysis::{Card, Drawn, Mark, is_pictured};
use crate::ui::format;
use crate::ui::theme::{self, palette};
use crate::ui::view::{Command, View};
use crate::ui::widgets::{self, MenuItem, paint_text};

pub const ROW_HEIGHT: f32 = 25.0;
pub const ROWS_SHOWN: usize = 10;
/// Users that a picture lists, and that get an attribute beside them.
const MOST_DETAILED: usize = 100;

/// A report, and an attribute's value for each user at the head of its top list.
pub type Detailed = (ReportAnswer, Vec<Option<Value>>);

pub fn report_with_details(
    scope: &Scope,
    (report, attribute): &(Report, Option<Measure>),
) -> Result<Detailed> {
    let answer = scope.ask(report)?;
    let users = answer.top.iter().take(MOST_DETAILED).map(|found| found.user).collect();
    let details = scope.ask(&UserValues { users, measures: Vec::from_iter(attribute.clone()) })?;
    Ok((answer, details.concat()))
}

pub fn top_ui(
    ui: &mut Ui,
    view: &View,
    measure: &Measure,
    report: &Arc<Detailed>,
    wanted: &mut u32,
) -> Drawn {
    let (crowd, details) = &**report;
    let top = &crowd.top;
    let caption = format!("Top {}", format::count((*wanted).into()));
    Card::new(view, "Top").caption(caption).about_measure().show(ui, |ui, card| {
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
        ui.spacing_mut().item_spacing.y = 0.0;
        let rows = |ui: &mut Ui, places: std::ops::Range<usize>| {
            places.for_each(|place| row_ui(ui, view, place, top, details.get(place).and_then(Option::as_ref)))
        };
        if is_pictured(ui) || top.len() <= ROWS_SHOWN {
            rows(ui, 0..top.len().min(MOST_DETAILED));
        } else {
            let height = ROW_HEIGHT * ROWS_SHOWN as f32;
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show_rows(
                ui,
                ROW_HEIGHT,
                top.len(),
                rows,
            );
        }
        if top.is_empty() {
            widgets::muted(ui, "Nobody to list.");
        }
        if crowd.top_ties_left_out > 0 {
            ui.add_space(4.0);
            widgets::note(
                ui,
                format!("Left out, though tied with the last: {}.", format::users(crowd.top_ties_left_out)),
            );
        }
        let (report, name) = (report.clone(), measure_name(measure, view.catalog()));
        card.all_figures(move |scope| without_never_contact(scope, &report.0.top, &name));
    })
}

/// A copied or saved top list is an export of users like any other.
fn without_never_contact(scope: &Scope, top: &[TopUser], name: &str) -> Result<(Grid, Option<String>)> {
    let contactable = export::contactable(scope, &Logic::TRUE)?;
    let kept = Vec::from_iter(top.iter().filter(|found| contactable.contains(found.user)));
    let grid = Grid::default().texts("uid", kept.iter().map(|found| &found.uid));
    let grid = grid.values(name, kept.iter().map(|found| Some(found.value.clone())));
    let left_out = Some((top.len() - kept.len()) as u64).filter(|users| *users > 0);
    Ok((grid, left_out.map(|users| format!("Never contact leaves out {}", format::users(users)))))
}

/// What stands beside a uid: the attribute with the most values, short of one for each user. That is usually a place.
pub fn place_attribute(view: &View) -> Option<Measure> {
    let (attributes, manifest) = (view.ask("attributes", Attributes), &view.snapshot.manifest);
    let most = (manifest.uids.len / 5).min(1_000);
    let candidates = attributes.get()?.iter().filter_map(|named| {
        let (table, column) = manifest.column(named.column).ok()?;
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

fn row_ui(ui: &mut Ui, view: &View, place: usize, top: &[TopUser], detail: Option<&Value>) {
    let (colors, font, found) = (palette(ui), theme::regular(theme::BODY), &top[place]);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    let value = format::value(&found.value);
    let rule = || Logic::Leaf(Condition::Uid(Test::is(Some(Value::text(&found.uid)))));
    if Mark::new(format!("{}. {}: {value}", place + 1, found.uid), 1, rule).attach(ui, view, &response) {
        ui.painter().rect_filled(rect, 5, colors.hover);
    }
    let rank_width = 8.5 * top.len().to_string().len() as f32 + 6.0;
    paint_text(ui, rect, Align2::LEFT_CENTER, &(place + 1).to_string(), font.clone(), colors.muted);
    let figure = paint_text(ui, rect, Align2::RIGHT_CENTER, &value, font.clone(), colors.text);
    let widest =
        widgets::one_line(ui, &format::value(&top[0].value), font.clone(), colors.text, rect.width())
            .size()
            .x;
    let room =
        rect.with_min_x(rect.left() + rank_width).with_max_x(figure.left().min(rect.right() - widest) - 16.0);
    let uid = paint_text(ui, room, Align2::LEFT_CENTER, &found.uid, font.clone(), colors.text);
    if let Some(detail) = detail.filter(|_| room.right() - uid.right() > 50.0) {
        paint_text(
            ui,
            room.with_min_x(uid.right() + 10.0),
            Align2::RIGHT_CENTER,
            &format::value(detail),
            font,
            colors.muted,
        );
    }
}
