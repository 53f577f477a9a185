//! The crowd by two attributes at once.

use eframe::egui::{Ui, vec2};

use crate::analysis::{Both, CrossTable, Field, Group, ProfileFields};
use crate::board::Topic;
use crate::model::{Aggregate, Decimal, Measure, Rule};
use crate::ui::analysis::parts::baseline::baseline_name;
use crate::ui::analysis::parts::controls::{chips_ui, footnote, measure_chip};
use crate::ui::analysis::parts::heat::{Heat, Shade, Square};
use crate::ui::analysis::parts::table::{more_ui, rows_wanted};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::{CrossSettings, Shown};
use crate::ui::analysis::{Card, Mark};
use crate::ui::view::View;
use crate::ui::{format, theme, widgets};
use crate::words::measure_label;

const FIRST_GROUPS: usize = 14;

pub fn ui(ui: &mut Ui, view: &View, settings: &mut CrossSettings) {
    let fields = view.ask("cross fields", ProfileFields);
    let Some(fields) = fields.get().cloned() else { return fields.show(ui, |_, _| {}).unwrap_or_default() };
    let attributes = fields.into_iter().filter_map(|named| match named.field {
        Field::PerUser(measure) => Some(measure),
        Field::OnRows(..) => None,
    });
    let orders =
        view.snapshot.manifest.main_activity().map(|table| Measure::aggregate(table.id, Aggregate::Orders));
    let mut usual = attributes.chain(orders).chain(view.focus.bare_measure.clone());
    let (first, second) = (usual.next(), usual.next());
    let (rows, columns) = (settings.rows.clone().or(first), settings.columns.clone().or(second));
    let measure = view
        .measure
        .clone()
        .filter(|own| view.catalog().measure_type(own).is_ok_and(|found| found.is_number()));
    let adds_up = matches!(settings.shown, Shown::Total | Shown::Mean);
    let sides = [&rows, &columns].map(|side| side.as_ref().map(|side| view.focus.narrow(side)).unzip());
    let [(down, row_reach), (across, column_reach)] = sides;
    let label = |side: &Option<Measure>| {
        side.as_ref().map(|side| measure_label(side, view.catalog())).unwrap_or_default()
    };
    let names = [label(&down), label(&across)];
    let figure = match settings.shown {
        Shown::Total => format!("Total ({})", label(&measure)),
        Shown::Mean => format!("Mean ({})", label(&measure)),
        Shown::Percent => "Percent of each row".to_owned(),
        Shown::Index => "Index".to_owned(),
        _ => "Users".to_owned(),
    };
    let card = Card::new(view, "Cross-table").caption(format!("{figure} by {} and {}", names[0], names[1]));
    let card = if adds_up { card.about_measure() } else { card };
    let card = card.obeying(row_reach.unwrap_or_default()).obeying(column_reach.unwrap_or_default());
    let sides = down.clone().zip(across.clone());
    let card = card.topic(sides.map(|(rows, columns)| Topic::Cross { rows, columns, shown: settings.shown }));
    card.hint("click a cell or a heading to filter").show(ui, |ui, card| {
        card.title_ui(ui, |_| {});
        chips_ui(ui, |ui| {
            widgets::lead(ui, "Rows");
            settings.rows = measure_chip(ui, view, "Rows", rows.as_ref()).or(settings.rows.take());
            widgets::lead(ui, "columns");
            settings.columns =
                measure_chip(ui, view, "Columns", columns.as_ref()).or(settings.columns.take());
            widgets::lead(ui, "showing");
            let counts =
                [(Shown::Users, "users"), (Shown::Percent, "percent of the row"), (Shown::Index, "index")];
            let sums = [(Shown::Total, "the measure’s total"), (Shown::Mean, "the measure’s mean")]
                .into_iter()
                .filter(|_| measure.is_some());
            widgets::choice(ui, "Showing", &mut settings.shown, counts.into_iter().chain(sums));
        });
        let (Some(rows), Some(columns)) = (down, across) else {
            return footnote(ui, "Choose an attribute for the rows and another for the columns.");
        };
        let (measure, most) = (measure.filter(|_| adds_up), rows_wanted(ui, FIRST_GROUPS));
        let question = CrossTable { crowd: view.crowd.clone(), rows, columns, measure, most };
        view.ask("cross", view.against(question)).show(ui, |ui, both| {
            heat_ui(ui, view, both, &names, settings.shown);
            let sides = [&both.ours.rows, &both.ours.columns];
            let longer =
                sides.map(|side| (side.groups.len() + side.left_out, side.groups.len())).into_iter().max();
            longer.into_iter().for_each(|(all, shown)| more_ui(ui, FIRST_GROUPS, shown, all));
        });
    });
}

fn heat_ui(ui: &mut Ui, view: &View, both: &Both<CrossTable>, names: &[String; 2], shown: Shown) {
    let (table, figures) = (&both.ours, both.figures(shown));
    let (down, across) = (&table.rows.groups, &table.columns.groups);
    if down.is_empty() {
        return footnote(ui, "Nobody is in this crowd.");
    }
    let indexes = baseline_name(view).map(|_| both.figures(Shown::Index));
    let spell = |figure| words::shown(shown, figure);
    let size = |figure: &Decimal| figure.to_f64().abs();
    let inner = figures[..down.len()].iter().flat_map(|row| row[..across.len()].iter().flatten());
    let largest = inner.map(size).fold(f64::EPSILON, f64::max);
    let widest = figures.iter().flatten().flatten().max_by(|a, b| size(a).total_cmp(&size(b))).copied();
    let width = |text: &str| widgets::text_width(ui, text, theme::bold(theme::BODY)).min(96.0);
    let heads = across.iter().map(|(group, ..)| width(&words::group(group)));
    let cell = vec2(heads.fold(spell(widest).len() as f32 * 7.2, f32::max).max(36.0) + 14.0, 30.0);
    let name = |side: usize, group: &Group| format!("{} {}", names[side], words::group(group));
    let head_mark = |side, (group, users, rule): (Group, u64, Rule)| {
        Mark::new(name(side, &group), users, move || rule.clone())
            .detail("Share of the crowd", words::share(users, table.users()))
    };
    let head = |side, group: Option<&(Group, u64, Rule)>| match group {
        Some(group) => {
            Square { mark: Some(head_mark(side, group.clone())), ..Square::head(words::group(&group.0)) }
        }
        None => Square::head("All"),
    };
    Heat { rows: down.len() + 2, columns: across.len() + 2, cell, head_height: 24.0 }.ui(
        ui,
        view,
        |row, column| {
            let (row, column) = match (row.checked_sub(1), column.checked_sub(1)) {
                (None, None) => return None,
                (None, Some(at)) => return Some(head(1, across.get(at))),
                (Some(at), None) => return Some(head(0, down.get(at))),
                (Some(row), Some(column)) => (row, column),
            };
            let (cell, figure) = (&table.cells[row][column], figures[row][column]);
            let (mark, is_margin) = match (down.get(row), across.get(column)) {
                _ if cell.users == 0 => return Some(Square::head(format::NOTHING)),
                (Some(down), Some(across)) => {
                    let label = format!("{}, {}", name(0, &down.0), name(1, &across.0));
                    let mark = Mark::new(label, cell.users, move || table.rule(row, column));
                    (mark.detail("Share of the row", words::share(cell.users, down.1)), false)
                }
                (Some(group), None) => (head_mark(0, group.clone()), true),
                (None, Some(group)) => (head_mark(1, group.clone()), true),
                (None, None) => (Mark::new("All", cell.users, Rule::default), true),
            };
            let mark = mark
                .details(cell.sum.map(|sum| ("Total", format::exact(sum))))
                .details(cell.mean.map(|mean| ("Mean", words::mean(Some(mean)))))
                .details(indexes.as_ref().map(|indexes| ("Index", words::index(indexes[row][column]))));
            let shade = figure.filter(|_| !is_margin).map_or(Shade::None, |figure| match shown {
                Shown::Index => Shade::Index(figure.to_f64()),
                _ => Shade::Amount((figure.to_f64() / largest) as f32),
            });
            Some(Square { shade, mark: Some(mark), ..Square::head(spell(figure)) })
        },
    );
}
