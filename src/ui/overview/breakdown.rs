//! The crowd by any attribute, with each group's index against the baseline.

use eframe::egui::{Align2, Rect, Sense, Ui, vec2};

use super::top::{ROW_HEIGHT, ROWS_SHOWN};
use crate::model::{ColumnId, Decimal, Filter, Grid, Measure, Result, Rule, TableKind};
use crate::query::{Attributes, Count, Facet, Field, NamedField, Report, Scope, Share};
use crate::ui::analysis::{Card, Drawn, Mark, is_pictured};
use crate::ui::format;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, paint_bar, paint_text};

const MOST_GROUPS: usize = 200;
/// Groups of the baseline in which a group of the crowd is looked for.
const MOST_BASELINE_GROUPS: usize = 5_000;
/// An index this far from 100 is coloured.
const NOTABLE: f64 = 20.0;

const INDEX_WIDTH: f32 = 46.0;

struct Groups {
    field: Field,
    users: u64,
    shares: Vec<Share>,
}

fn groups(
    scope: &Scope,
    (crowd, field, measure, most): &(Rule, Field, Option<Measure>, usize),
) -> Result<Groups> {
    let shares = match field {
        Field::PerUser(by) => {
            let report = Report {
                crowd: crowd.clone(),
                measure: measure.clone(),
                by: vec![by.clone()],
                most_groups: Some(*most),
                ..Report::default()
            };
            scope.ask(&report)?.by.concat()
        }
        Field::OnRows(..) => {
            let facet = scope.ask(&Facet {
                crowd: crowd.clone(),
                field: field.clone(),
                search: String::new(),
                limit: MOST_BASELINE_GROUPS,
            })?;
            let held = facet.values.into_iter().filter(|found| found.users > 0);
            let mut shares =
                Vec::from_iter(held.map(|found| Share { group: found.group, users: found.users, sum: None }));
            shares.sort_by_key(|share| std::cmp::Reverse(share.users));
            shares.truncate(*most);
            shares
        }
    };
    Ok(Groups { field: field.clone(), users: scope.ask(&Count(crowd.clone()))?, shares })
}

fn options(view: &View) -> Vec<NamedField> {
    let mut options = view.ask("attributes", Attributes).get().cloned().unwrap_or_default();
    for table in view
        .snapshot
        .manifest
        .tables_of(TableKind::Activity)
        .filter(|table| table.roles.tag_and_value.is_none())
    {
        let columns = table.columns.iter().filter(|column| {
            column.value_type.is_text() && !column.hidden && table.roles.order != Some(column.id)
        });
        options.extend(columns.map(|column| NamedField {
            name: format!("{} (any row)", column.name),
            ..NamedField::new(table, column, Field::OnRows(column.id, Filter::TRUE))
        }));
    }
    options
}

/// At first, the attribute that comes nearest to filling the card without overflowing it.
fn likeliest<'a>(view: &View, options: &'a [NamedField]) -> Option<&'a NamedField> {
    let values = |named: &NamedField| {
        view.snapshot.manifest.column(named.column).map_or(0, |(_, column)| column.spellings.len as usize)
    };
    options.iter().min_by_key(|named| {
        (
            !matches!(named.field, Field::PerUser(_)),
            !(2..=100).contains(&values(named)),
            values(named).abs_diff(6),
        )
    })
}

pub fn breakdown_ui(
    ui: &mut Ui,
    view: &View,
    measure: Option<&Measure>,
    by: &mut Option<(ColumnId, String)>,
) -> Drawn {
    let options = options(view);
    let on_column =
        || options.iter().filter(|named| by.as_ref().is_some_and(|(column, _)| *column == named.column));
    let chosen = on_column()
        .min_by_key(|named| by.as_ref().is_none_or(|(_, name)| *name != named.name))
        .or(likeliest(view, &options));
    let caption = format!("By {}", chosen.map_or("", |named| &named.name));
    Card::new(view, "By").caption(caption).about_measure().show(ui, |ui, card| {
        let Some(named) = chosen else {
            card.title_ui(ui, |_| {});
            widgets::muted(ui, "Import a file of customers to break the crowd down by their attributes.");
            return;
        };
        card.title_ui(ui, |ui| {
            let key = |named: &NamedField| (named.column, named.name.clone());
            let mut current = key(named);
            if widgets::choice(ui, "By", &mut current, options.iter().map(|named| (key(named), &named.name)))
            {
                *by = Some(current);
            }
        });
        let crowd = view.ask_with(
            "breakdown",
            (view.crowd.clone(), named.field.clone(), measure.cloned(), MOST_GROUPS),
            groups,
        );
        let baseline = view.ask_with(
            "breakdown_baseline",
            (view.baseline.clone(), named.field.clone(), None, MOST_BASELINE_GROUPS),
            groups,
        );
        crowd.show(ui, |ui, crowd| {
            let index = |share: &Share| {
                let baseline = baseline.get().filter(|baseline| baseline.field == crowd.field)?;
                let theirs =
                    baseline.shares.iter().find(|other| other.group.value == share.group.value)?.users;
                Some(
                    100.0 * (share.users as f64 / crowd.users as f64)
                        / (theirs as f64 / baseline.users as f64),
                )
            };
            rows_ui(ui, view, crowd, &index);
            card.figures(|| {
                let shares = || crowd.shares.iter();
                let grid =
                    Grid::default().values(&named.name, shares().map(|share| share.group.value.clone()));
                let grid = grid
                    .counts("users", shares().map(|share| share.users))
                    .numbers("total", shares().map(|share| share.sum));
                grid.numbers(
                    "index",
                    shares().map(|share| index(share).map(|index| Decimal::from(index.round() as i64))),
                )
            });
        });
    })
}

fn rows_ui(ui: &mut Ui, view: &View, crowd: &Groups, index: &dyn Fn(&Share) -> Option<f64>) {
    if crowd.shares.is_empty() {
        widgets::muted(ui, "Nobody to break down.");
        return;
    }
    let (colors, font) = (palette(ui), theme::regular(theme::BODY));
    let widest = |ui: &Ui, text: &dyn Fn(&Share) -> String| {
        let widths = crowd
            .shares
            .iter()
            .take(2 * ROWS_SHOWN)
            .map(|share| widgets::one_line(ui, &text(share), font.clone(), colors.text, 300.0).size().x);
        widths.fold(0.0, f32::max)
    };
    let name = |share: &Share| format::value_or_blank(share.group.value.as_ref());
    let total = |share: &Share| share.sum.map(format::number).unwrap_or_default();
    let width = ui.available_width();
    let users_width = widest(ui, &|share| format::count(share.users)).max(32.0) + 12.0;
    let total_width =
        Some(widest(ui, &total) + 12.0).filter(|total| *total > 12.0 && width - total - users_width > 180.0);
    let left_width = width - users_width - total_width.unwrap_or(0.0) - INDEX_WIDTH;
    let name_width = (widest(ui, &name) + 10.0).min(left_width - 26.0);
    let cells = |rect: Rect| {
        let mut left = rect.left();
        [name_width, left_width - name_width, users_width, total_width.unwrap_or(0.0), INDEX_WIDTH].map(
            |width| {
                left += width;
                Rect::from_x_y_ranges(left - width..=left, rect.y_range())
            },
        )
    };

    ui.spacing_mut().item_spacing.y = 0.0;
    let (header, about) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT - 8.0), Sense::hover());
    about.on_hover_text(format!(
        "Index 100 means as common in this crowd as in {}; 200 means twice as common.",
        view.baseline_name
    ));
    for (cell, title) in
        cells(header)[2..].iter().zip(["users", "total", "index"]).filter(|(cell, _)| cell.width() > 0.0)
    {
        paint_text(ui, *cell, Align2::RIGHT_TOP, title, theme::regular(theme::SMALL), colors.muted);
    }
    let rows = |ui: &mut Ui| {
        for share in &crowd.shares {
            let (rect, response) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT), Sense::click());
            if !ui.is_rect_visible(rect) {
                continue;
            }
            let index = index(share);
            let index_text =
                index.map_or(format::NOTHING.to_owned(), |index| format::count(index.round() as u64));
            let rule = || crowd.field.rule(&view.snapshot.manifest, share.group.test.clone());
            let mark = Mark::trying(name(share), share.users, rule)
                .details(share.sum.map(|_| ("Total", total(share))));
            if mark.detail("Index", &index_text).attach(ui, view, &response) {
                ui.painter().rect_filled(rect, 5, colors.hover);
            }
            let [name_cell, bar, users_cell, total_cell, index_cell] = cells(rect);
            paint_text(
                ui,
                name_cell.with_max_x(name_cell.right() - 6.0),
                Align2::LEFT_CENTER,
                &name(share),
                font.clone(),
                colors.text,
            );
            paint_bar(
                ui,
                bar.shrink2(vec2(0.0, 6.5)),
                share.users as f32 / crowd.shares[0].users as f32,
                colors.accent,
            );
            paint_text(
                ui,
                users_cell,
                Align2::RIGHT_CENTER,
                &format::count(share.users),
                font.clone(),
                colors.text,
            );
            total_width.map(|_| {
                paint_text(ui, total_cell, Align2::RIGHT_CENTER, &total(share), font.clone(), colors.muted)
            });
            let ink = match index.map(|index| index - 100.0) {
                Some(NOTABLE..) => colors.good,
                Some(gap) if gap <= -NOTABLE => colors.warning,
                _ => colors.muted,
            };
            paint_text(ui, index_cell, Align2::RIGHT_CENTER, &index_text, font.clone(), ink);
        }
        if crowd.shares.len() == MOST_GROUPS {
            widgets::note(ui, format!("These are the {MOST_GROUPS} largest groups."));
        }
    };
    if is_pictured(ui) {
        rows(ui)
    } else {
        widgets::scrolling(ui, ROW_HEIGHT * ROWS_SHOWN as f32 - header.height(), rows)
    }
}
