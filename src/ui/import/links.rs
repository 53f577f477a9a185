//! How the tables hang together: a line for each link, with the share of rows that it matches.

use eframe::egui::{Grid, Rect, Sense, Stroke, Ui, vec2};

use super::page::Page;
use crate::model::{Manifest, TableKind};
use crate::project::importing::{Join, Link, Role};
use crate::ui::theme::palette;
use crate::ui::widgets;
use crate::words;

/// Below this share of matches, a link is more likely wrong than its files incomplete.
const GOOD_SHARE: f32 = 0.8;

enum Change {
    Join(Join),
    /// A table, and its column.
    Uid(String, String),
}

pub fn ui(ui: &mut Ui, pages: &mut [Page], shown: usize, manifest: Option<&Manifest>) {
    let mut links: Vec<&Link> = Vec::new();
    for link in pages.iter().filter_map(|page| page.last_summary.as_ref()).flat_map(|summary| &summary.links)
    {
        links.retain(|other| (&other.table, &other.to) != (&link.table, &link.to));
        links.push(link);
    }
    let own = pages[shown].preview.as_ref();
    let coming = pages
        .iter()
        .filter_map(|page| page.preview.as_ref())
        .filter(|preview| preview.role(Role::Key).is_some());
    let there =
        manifest.iter().flat_map(|manifest| manifest.tables_of(TableKind::Lookup)).map(|table| &table.name);
    let is_open = |lookup: &&String| {
        own.is_some_and(|own| {
            own.table != **lookup
                && !links.iter().any(|link| (&link.table, &link.to) == (&own.table, *lookup))
        })
    };
    let mut open = Vec::from_iter(coming.map(|preview| &preview.table).chain(there).filter(is_open));
    open.sort();
    open.dedup();
    if links.is_empty() && open.is_empty() {
        return;
    }
    let columns_of = |table: &str| -> Vec<String> {
        let coming =
            pages.iter().filter_map(|page| page.preview.as_ref()).find(|preview| preview.table == table);
        let there = || {
            manifest?
                .table_named(table)
                .map(|table| table.own_columns().map(|column| column.name.clone()).collect())
        };
        coming
            .map(|preview| preview.columns.iter().map(|column| column.name.clone()).collect())
            .or_else(there)
            .unwrap_or_default()
    };
    let mut change = None;
    widgets::card(ui, |ui| {
        Grid::new("links").spacing([8.0, 2.0]).show(ui, |ui| {
            for link in &links {
                change = change.take().or(link_ui(ui, link, columns_of(&link.table)));
                ui.end_row();
            }
        });
        let Some(own) = own.filter(|_| !open.is_empty()) else { return };
        ui.horizontal_wrapped(|ui| {
            widgets::muted(ui, format!("Link {} to", own.table));
            for lookup in &open {
                let options = Vec::from_iter(
                    columns_of(&own.table).into_iter().map(|name| (name.clone(), format!("by {name}"))),
                );
                let picked =
                    widgets::chip_menu(ui, "Link to", lookup, |ui| widgets::option_list(ui, &options, None))
                        .flatten();
                let join = |column| {
                    Change::Join(Join { table: own.table.clone(), column, lookup: (*lookup).clone() })
                };
                change = change.take().or(picked.map(join));
            }
        });
    });
    match change {
        Some(Change::Join(join)) => {
            pages
                .iter_mut()
                .for_each(|page| page.part.choices.joins.retain(|other| !other.has_the_ends_of(&join)));
            let holder = pages.iter().position(|page| page.name() == join.table);
            pages[holder.unwrap_or(shown)].part.choices.joins.push(join);
        }
        Some(Change::Uid(table, column)) => {
            for page in pages.iter_mut().filter(|page| page.name() == table) {
                page.change(|choices| choices.set_role(Role::Uid, &column));
            }
        }
        None => {}
    }
}

fn link_ui(ui: &mut Ui, link: &Link, mut columns: Vec<String>) -> Option<Change> {
    let (colors, mut column) = (palette(ui), link.column.clone());
    columns.extend((!columns.contains(&column)).then(|| column.clone()));
    widgets::strong(ui, &link.table);
    let none = (!link.is_by_uid).then(|| (String::new(), "no link".to_owned()));
    let options = columns.into_iter().map(|name| (name.clone(), name)).chain(none);
    let is_changed =
        widgets::choice(ui, &format!("Link from {} to {}", link.table, link.to), &mut column, options);
    let (arrow, _) = ui.allocate_exact_size(vec2(30.0, 16.0), Sense::hover());
    let (stroke, tip) = (Stroke::new(1.2, colors.muted), arrow.right_center());
    for from in [arrow.left_center(), tip + vec2(-5.0, -4.0), tip + vec2(-5.0, 4.0)] {
        ui.painter().line_segment([from, tip], stroke);
    }
    widgets::strong(ui, &link.to);
    widgets::muted(ui, &link.key);
    let matched = link.rows - link.unmatched;
    let share = matched as f32 / link.rows.max(1) as f32;
    let (room, _) = ui.allocate_exact_size(vec2(90.0, 16.0), Sense::hover());
    let bar = Rect::from_center_size(room.center(), vec2(room.width(), 6.0));
    widgets::paint_bar(ui, bar, 1.0, colors.track);
    widgets::paint_bar(ui, bar, share, if share < GOOD_SHARE { colors.warning } else { colors.good });
    let percent = matched * 100 / link.rows.max(1);
    widgets::muted(
        ui,
        format!("{percent}% match: {} of {}", words::count(matched), words::counted(link.rows, "row")),
    );
    is_changed.then(|| match link.is_by_uid {
        true => Change::Uid(link.table.clone(), column),
        false => Change::Join(Join { table: link.table.clone(), column, lookup: link.to.clone() }),
    })
}
