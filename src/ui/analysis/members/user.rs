//! One user: whether they are in the crowd and why, their attributes, and their rows.

use eframe::egui::{Align, Label, Layout, RichText, Sense, Ui, vec2};

use super::row::User;
use crate::analysis::{KnownUser, UserAnswer, UserDetail, UserRows, Verdict};
use crate::model::{Condition, Grid, Join, Logic, Rule, TableKind, Test, Value};
use crate::project::exporting::{Gate, Phones};
use crate::ui::analysis::Card;
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::saving::Figures;
use crate::ui::analysis::parts::table::{Cell, Head, Row, first_rows_ui, more_ui, rows_wanted, table_ui};
use crate::ui::command::Command;
use crate::ui::format;
use crate::ui::theme::palette;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, Tone};
use crate::words::rule_label;

const FIRST_ROWS: usize = 12;
const FIRST_ATTRIBUTES: usize = 40;
/// As many as "Show more" ever reaches.
const MOST_ROWS: usize = 500;
const GREY_ROWS: &str =
    "Grey rows do not count: they are after the as-of date, or not among the table’s rows that count.";

/// Returns false once the analyst goes back.
pub fn ui(ui: &mut Ui, view: &View, (user, uid): &User) -> bool {
    let question = UserDetail { user: *user, crowd: view.crowd.clone(), most_rows: MOST_ROWS };
    let answer = view.ask(("user", uid), KnownUser(question.clone(), uid.clone()));

    let only = || Rule::Leaf(Condition::Uid(Test::is(Some(Value::text(uid)))));
    let mut stays = true;
    widgets::card(ui, |ui| {
        let title = |ui: &mut Ui| {
            stays = !widgets::icon_button(ui, Icon::ArrowLeft, "Back to the list").clicked();
            widgets::heading(ui, uid);
            let may_go_out = view
                .ask_with(("admitted", uid), *user, |scope, user| Ok(Gate::new(scope, None)?.admits(*user)));
            match may_go_out.get() {
                Some(true) if widgets::icon_button(ui, Icon::Copy, "Copy the uid").clicked() => {
                    ui.copy_text(uid.clone())
                }
                Some(false) => drop(widgets::muted(ui, "Never contacted")),
                _ => {}
            }
        };
        widgets::sides(ui, title, |ui| {
            let is_member = answer.get().is_some_and(|answer| answer.in_crowd);
            if is_member && ui.add(Button::new(Look::Plain, "Leave out this user").small()).clicked() {
                view.send(Command::LeaveOut(only()));
            }
            if ui.add(Button::new(Look::Plain, "Keep only this user").small()).clicked() {
                view.send(if is_member { Command::Keep(only()) } else { Command::SetCrowd(only()) });
            }
        });
        answer.show(ui, |ui, answer| verdicts_ui(ui, view, answer));
    });
    if answer.get().is_some() {
        crate::ui::analysis::scores::own_reasons_ui(ui, view, *user);
    }
    for rows in answer.get().iter().flat_map(|answer| &answer.tables) {
        rows_ui(ui, view, (&question, uid), rows);
    }
    stays
}

fn verdicts_ui(ui: &mut Ui, view: &View, answer: &UserAnswer) {
    match (answer.in_crowd, answer.in_everyone) {
        (true, _) => widgets::notice(ui, Tone::Good, "In this crowd."),
        (false, true) => widgets::notice(ui, Tone::Warning, "Not in this crowd."),
        (false, false) => {
            widgets::notice(ui, Tone::Warning, "In no crowd: none of their rows counts by the as-of date.")
        }
    };
    // The notice stands for the outermost "all of these".
    let is_plain_list =
        matches!(answer.verdicts.first(), Some(Verdict { rule: Logic::Group(Join::All, _), .. }));
    for verdict in &answer.verdicts[usize::from(is_plain_list)..] {
        verdict_ui(ui, view, verdict, verdict.path.len() - usize::from(is_plain_list));
    }
}

fn verdict_ui(ui: &mut Ui, view: &View, verdict: &Verdict, depth: usize) {
    let colors = palette(ui);
    let (is_negated, inner) = match &verdict.rule {
        Logic::Not(inner) => (true, &**inner),
        rule => (false, rule),
    };
    let label = match (inner, is_negated) {
        (Logic::Group(Join::All, _), false) => "all of these".to_owned(),
        (Logic::Group(Join::All, _), true) => "not all of these".to_owned(),
        (Logic::Group(Join::Any, _), false) => "any of these".to_owned(),
        (Logic::Group(Join::Any, _), true) => "none of these".to_owned(),
        (Logic::Group(Join::Odd, parts), _) if parts.len() == 2 => {
            if is_negated { "both or neither of these" } else { "exactly one of these" }.to_owned()
        }
        (Logic::Group(Join::Odd, _), _) => {
            format!("an {} number of these", if is_negated { "even" } else { "odd" })
        }
        _ => rule_label(&verdict.rule, view.catalog(), view.as_of),
    };
    let tests_value = matches!(inner, Logic::Leaf(Condition::Measure(..) | Condition::Rank { .. }));
    let value = tests_value.then(|| verdict.value.as_ref().map_or("none".to_owned(), format::value));
    let (icon, color, word) = if verdict.passes {
        (Icon::CircleCheck, colors.good, "Passes")
    } else {
        (Icon::CircleX, colors.error, "Fails")
    };
    let line = ui.horizontal_top(|ui| {
        ui.add_space(9.0 + 20.0 * depth.min(12) as f32);
        let (spot, _) = ui.allocate_exact_size(vec2(14.0, 16.0), Sense::hover());
        widgets::paint_icon(ui, spot.center(), icon, 14.0, color);
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            if let Some(value) = &value {
                ui.add_sized(
                    vec2(0.0, 16.0),
                    Label::new(
                        RichText::new(format!("their value: {}", value.chars().take(40).collect::<String>()))
                            .color(colors.muted),
                    )
                    .extend(),
                );
            }
            ui.vertical(|ui| ui.add(Label::new(&label).wrap()));
        });
    });
    widgets::describe(ui, line.response.rect, &format!("{word}: {label}"));
}

fn rows_ui(ui: &mut Ui, view: &View, (question, uid): (&UserDetail, &str), rows: &UserRows) {
    let Ok(table) = view.snapshot.manifest.table(rows.table) else { return };
    let card = Card::new(view, &table.name).caption(format!("{uid} in {}", table.name)).of_other_crowds();
    card.show(ui, |ui, card| {
        if table.kind == TableKind::Users {
            card.title_ui(ui, |_| {});
            card.figures(|| rows.rows.clone());
            return attributes_ui(ui, view, &rows.rows);
        }
        let order = if table.roles.date.is_some() { ", the latest first" } else { "" };
        card.title_ui(ui, |ui| {
            _ = widgets::note(ui, format!("{}{order}", format::counted(rows.total as u64, "row")))
        });
        let is_text = Vec::from_iter(
            rows.rows
                .headers()
                .map(|name| table.column_named(name).is_some_and(|column| column.value_type.is_text())),
        );
        let shown = rows.counted.len().min(rows_wanted(ui, FIRST_ROWS));
        let heads = Vec::from_iter(rows.rows.headers().map(Head::from));
        first_rows_ui(ui, view, &heads, (shown, rows.counted.len()), |at| {
            let cells = rows
                .rows
                .columns
                .iter()
                .zip(&is_text)
                .map(|(column, is_text)| Cell::value(column.cells[at].as_ref(), *is_text));
            Row {
                cells: cells.map(|cell| if rows.counted[at] { cell } else { cell.muted() }).collect(),
                mark: None,
            }
        });
        if rows.counted.contains(&false) {
            footnote(ui, GREY_ROWS);
        }
        more_ui(ui, FIRST_ROWS, shown, rows.total);
        let (all, table) = (UserDetail { most_rows: usize::MAX, ..question.clone() }, table.id);
        card.all_figures(move |scope| {
            let rows = scope.ask(&all)?.tables.into_iter().find(|rows| rows.table == table);
            let grid = |rows: UserRows| {
                rows.rows
                    .texts("row counts", rows.counted.iter().map(|counts| if *counts { "yes" } else { "no" }))
            };
            let grid = rows.map(grid).unwrap_or_default();
            let users = vec![all.user; grid.rows().len()];
            Ok(Figures::OfUsers(grid, users, Some(Phones::default())))
        });
    });
}

/// A users table's one row, as names and values in two columns.
fn attributes_ui(ui: &mut Ui, view: &View, row: &Grid) {
    let shown = &row.columns[..row.columns.len().min(rows_wanted(ui, FIRST_ATTRIBUTES))];
    let lines = Vec::from_iter(shown.chunks(2).map(|pair| {
        let cells = pair.iter().flat_map(|column| {
            [Cell::Muted(column.name.clone()), Cell::value(column.cells[0].as_ref(), true)]
        });
        Row { cells: cells.collect(), mark: None }
    }));
    table_ui(ui, view, "attributes", &["", "", "", ""].map(Head::from), &lines);
    more_ui(ui, FIRST_ATTRIBUTES, shown.len(), row.columns.len());
}
