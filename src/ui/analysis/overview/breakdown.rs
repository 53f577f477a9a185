//! The crowd by any attribute, or its rows by any of their columns.

use eframe::egui::Ui;

use crate::analysis::{
    Activity, Attributes, Breakdown, Field, FirstThatVaries, GroupBy, NamedField, Ranking, Split,
    SplitAnswer, Statistic,
};
use crate::board::Topic;
use crate::model::{Aggregate, ColumnId, End, Filter, Function, Measure, Reach, Table, TableKind};
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::leaderboard::{MOST_LINES, Room, leaderboard_ui};
use crate::ui::analysis::parts::table::{Cell, Head, Row, long_table_ui};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::{Card, Drawn, Mark};
use crate::ui::view::View;
use crate::ui::work::OverviewSettings;
use crate::ui::{format, widgets};
use crate::words::told_apart;

const MOST_GROUPS: usize = 200;
/// So many of the likeliest fields are tried for one that varies.
const FIELDS_TRIED: usize = 5;

fn is_latest(named: &NamedField) -> bool {
    matches!(
        named.field,
        Field::PerUser(Measure::Aggregate { aggregate: Aggregate::Of(Function::Latest, _), .. })
    )
}

/// The table and the column, where a field is a column of activity.
fn of_rows<'a>(view: &View<'a>, named: &NamedField) -> Option<(&'a Table, ColumnId)> {
    let Field::OnRows(column, _) = named.field else { return None };
    let (table, _) = view.snapshot.manifest.column(column).ok()?;
    table.roles.tag_and_value.is_none().then_some((table, column))
}

/// Splitting users by their latest value is not a breakdown of rows, so it is named for what it is, and comes last.
fn options(view: &View, attributes: &[NamedField]) -> Vec<NamedField> {
    let (latest, mut options): (Vec<_>, Vec<_>) = attributes.iter().cloned().partition(is_latest);
    let manifest = &view.snapshot.manifest;
    for table in manifest.tables_of(TableKind::Activity).filter(|table| table.roles.tag_and_value.is_none()) {
        let columns = table.columns.iter().filter(|column| column.value_type.is_text() && !column.hidden);
        let columns = columns.filter(|column| table.roles.order != Some(column.id));
        options.extend(columns.map(|column| NamedField::new(column, Field::OnRows(column.id, Filter::TRUE))));
    }
    let labels =
        view.catalog().ready_labels().into_iter().filter(|label| !matches!(label, Measure::Named(_)));
    options.extend(labels.filter_map(|label| NamedField::of_measure(label, view.catalog())));
    options.extend(
        latest
            .into_iter()
            .map(|named| NamedField { name: format!("each user’s latest {}", named.name), ..named }),
    );
    told_apart(options, manifest)
}

/// At first, a field that varies, and comes near to filling the card without overflowing it.
fn likeliest<'a>(view: &View, options: &'a [NamedField]) -> Option<&'a NamedField> {
    let mut ranked = Vec::from_iter(options);
    ranked.sort_by_key(|named| {
        let (values, rows) = (named.values(view.snapshot), of_rows(view, named));
        let is_elsewhere = rows.is_some_and(|(table, _)| !view.focus.reach_on(table).filter);
        let is_worked_out = named.column.is_none() || is_latest(named);
        (is_worked_out, !(2..=100).contains(&values), is_elsewhere, rows.is_some(), values.abs_diff(6))
    });
    let tried = ranked.iter().take(FIELDS_TRIED).map(|named| named.field.clone());
    let varies = view.ask("by at first", FirstThatVaries(tried.collect()));
    let place = varies.get().copied().or(varies.error.as_ref().map(|_| None))?;
    ranked.get(place.unwrap_or(0)).copied()
}

pub fn breakdown_ui(
    ui: &mut Ui,
    view: &View,
    measure: Option<&Measure>,
    settings: &mut OverviewSettings,
) -> Drawn {
    let attributes = view.ask("attributes", Attributes);
    let options = attributes.get().map(|attributes| options(view, attributes)).unwrap_or_default();
    let key = |named: &NamedField| (named.column, named.name.clone());
    let on_column = options
        .iter()
        .filter(|named| settings.by.as_ref().is_some_and(|(column, _)| *column == named.column));
    let chosen =
        on_column.min_by_key(|named| settings.by != Some(key(named))).or_else(|| likeliest(view, &options));
    let Some(named) = chosen else {
        let why = "Import a file of customers to break the crowd down by their attributes.";
        return Card::new(view, "By")
            .show_empty(ui, if options.is_empty() && attributes.is_current { why } else { "" });
    };
    let (card, rows) = (Card::new(view, "By").caption(format!("By {}", named.name)), of_rows(view, named));
    let (field, reach) = named.field.narrowed(&view.focus, &view.snapshot.manifest);
    let card = match rows {
        Some((table, _)) => card.about_rows(table, Reach::ALL),
        None if measure.is_some() && matches!(field, Field::PerUser(_)) => {
            card.about_measure().obeying(reach)
        }
        None => card.obeying(reach),
    };
    let leaderboard = rows.map(|(table, column)| leaderboard(view, table, column, settings.order));
    let split = || Topic::Split { name: named.name.clone(), field: field.clone() };
    let (crowd, baseline) = (view.crowd.clone(), view.other_baseline().cloned());
    let question =
        Split { crowd, baseline, field: field.clone(), measure: measure.cloned(), most: MOST_GROUPS };
    let goes_to_server = view.sample().is_some() && matches!(field, Field::PerUser(_));
    let of_server = goes_to_server.then(|| view.ask_exact("split", question.clone()));
    let card = of_server.iter().fold(card, |card, answer| card.exact(answer.is_exact));
    card.topic(leaderboard.as_ref().map_or_else(split, Topic::from)).resting_out_of_view().show(
        ui,
        |ui, card| {
            card.title_ui(ui, |ui| {
                let mut current = key(named);
                if widgets::choice(
                    ui,
                    "By",
                    &mut current,
                    options.iter().map(|named| (key(named), &named.name)),
                ) {
                    settings.by = Some(current);
                }
            });
            match (leaderboard, of_server) {
                (Some(question), _) => {
                    settings.order = leaderboard_ui(ui, view, question, Room::Narrow).or(settings.order)
                }
                (None, answer) => {
                    let answer = answer.unwrap_or_else(|| view.ask("split", question));
                    answer.show(ui, |ui, answer| split_ui(ui, view, answer));
                }
            }
        },
    )
}

fn leaderboard(view: &View, table: &Table, column: ColumnId, order: Option<Ranking>) -> Breakdown {
    let counts_rows = view.focus.bare_measure == Some(Measure::aggregate(table.id, Aggregate::Rows));
    let summed = view.focus.summed(table).filter(|_| !counts_rows);
    let total = summed.and_then(|id| table.column(id).ok()).map_or("rows", |column| &column.name);
    let baseline = view.other_baseline().cloned();
    let statistics = [
        (Statistic::Users, "active users"),
        (Statistic::Total(summed), total),
        (Statistic::PerUser(summed), "per user"),
    ];
    let statistics = statistics.into_iter().chain(baseline.as_ref().map(|_| (Statistic::Index, "index")));
    let statistics = Vec::from_iter(statistics.map(|(statistic, name)| (statistic, name.to_owned())));
    let order = order
        .filter(|order| order.fits(1, &statistics))
        .unwrap_or(Ranking::By(Statistic::Total(summed), End::Top));
    let (crowd, filter, by) = (view.crowd.clone(), view.focus.rows_of(table), vec![GroupBy::Column(column)]);
    let activity = Activity { table: table.id, crowd, filter, by, sums: Vec::new() };
    Breakdown { activity, baseline, statistics, order, most: MOST_LINES }
}

fn split_ui(ui: &mut Ui, view: &View, answer: &SplitAnswer) {
    let Some(largest) = answer.groups.iter().map(|(share, _)| share.users).max() else {
        return footnote(ui, "Nobody to break down.");
    };
    let (is_compared, has_total) = (view.other_baseline().is_some(), answer.groups[0].0.sum.is_some());
    let mut heads = vec![Head::of_names(), Head::default(), Head::from("users")];
    heads.push(if is_compared { Head::from("index") } else { Head::spare("of crowd") });
    heads.extend(has_total.then(|| Head::from("total")));
    let has_mean = answer.groups[0].0.with_value.is_some();
    heads.extend(["mean", "with a value"].into_iter().filter(|_| has_mean).map(Head::spare));
    long_table_ui(ui, view, &heads, answer.groups.len(), |at| {
        let (share, index) = &answer.groups[at];
        let (name, part) =
            (format::value_or_blank(share.group.value.as_ref()), words::share(share.users, answer.users));
        let rule = || answer.field.rule(&view.snapshot.manifest, share.group.test.clone());
        let mark = Mark::trying(&name, share.users, rule)
            .detail("Share of the crowd", &part)
            .details(share.sum.map(|sum| ("Total", format::exact(sum))))
            .details(is_compared.then(|| ("Index", words::index(*index))))
            .details(share.with_value.map(|users| {
                (format!("Mean of the {} with a value", format::count(users)), words::mean(share.mean()))
            }));
        let bars = Cell::Bars(share.users as f32 / largest as f32, None);
        let mut cells = vec![Cell::Text(name), bars, Cell::count(share.users)];
        cells.push(if is_compared { Cell::Index(*index) } else { Cell::MutedFigure(part) });
        cells.extend(has_total.then(|| Cell::number(share.sum)));
        cells.extend(
            share
                .with_value
                .into_iter()
                .flat_map(|users| [Cell::Figure(words::mean(share.mean())), Cell::count(users)]),
        );
        Row { cells, mark: Some(mark) }
    });
    if answer.groups.len() == MOST_GROUPS {
        footnote(ui, format!("These are the {MOST_GROUPS} largest groups."));
    }
}
