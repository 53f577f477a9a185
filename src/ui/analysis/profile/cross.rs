//! The crowd by two attributes at once.

use std::collections::HashMap;

use eframe::egui::{Ui, vec2};

use crate::analysis::{
    self, CellFigures, Count, CrossAnswer, CrossSide, CrossTable, Field, Group, ProfileFields, Scope,
};
use crate::model::{Aggregate, Decimal, Grid, Measure, Result, Rule};
use crate::ui::analysis::parts::controls::{chips_ui, footnote, measure_chip};
use crate::ui::analysis::parts::heat::{Heat, Shade, Square};
use crate::ui::analysis::parts::saving::Figures;
use crate::ui::analysis::parts::table::{more_ui, rows_wanted};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::{CrossSettings, Shown};
use crate::ui::analysis::{Card, Mark, baseline_name};
use crate::ui::view::View;
use crate::ui::{format, rules, theme, widgets};
use crate::words::measure_label;

const FIRST_GROUPS: usize = 14;
/// Groups on each side of a saved table, and of the baseline's.
const MOST_GROUPS: usize = 500;

struct Crossed {
    table: CrossAnswer,
    users: u64,
    /// Row by row, as the cells are.
    indexes: Vec<Vec<Option<Decimal>>>,
}

pub fn ui(ui: &mut Ui, view: &View, settings: &mut CrossSettings) {
    let fields = view.ask("cross fields", ProfileFields);
    let Some(fields) = fields.get().cloned() else { return fields.show(ui, |_, _| {}).unwrap_or_default() };
    let attributes = fields.into_iter().filter_map(|named| match named.field {
        Field::PerUser(measure) => Some(measure),
        Field::OnRows(..) => None,
    });
    let orders =
        view.snapshot.manifest.main_activity().map(|table| Measure::aggregate(table.id, Aggregate::Orders));
    let mut usual = attributes.chain(orders).chain(view.measure.clone());
    let (first, second) = (usual.next(), usual.next());
    let (rows, columns) = (settings.rows.clone().or(first), settings.columns.clone().or(second));
    let mut measure = settings.measure.clone().or(view.measure.clone());
    let adds_up = matches!(settings.shown, Shown::Total | Shown::Mean);
    let label = |side: &Option<Measure>| {
        side.as_ref().map(|side| measure_label(side, view.catalog())).unwrap_or_default()
    };
    let names = [label(&rows), label(&columns)];
    let figure = match settings.shown {
        Shown::Total => format!("Total ({})", label(&measure)),
        Shown::Mean => format!("Mean ({})", label(&measure)),
        Shown::Percent => "Percent of each row".to_owned(),
        Shown::Index => "Index".to_owned(),
        _ => "Users".to_owned(),
    };
    let card = Card::new(view, "Cross-table").caption(format!("{figure} by {} and {}", names[0], names[1]));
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
            let sums = [(Shown::Total, "the total of"), (Shown::Mean, "the mean of")]
                .into_iter()
                .filter(|_| measure.is_some());
            widgets::choice(ui, "Showing", &mut settings.shown, counts.into_iter().chain(sums));
            if let Some(measure) = measure.as_mut().filter(|_| adds_up) {
                let before = measure.clone();
                rules::measure_ui(ui, view, measure);
                settings.measure = (*measure != before).then(|| measure.clone()).or(settings.measure.take());
            }
        });
        let (Some(rows), Some(columns)) = (rows, columns) else {
            return footnote(ui, "Choose an attribute for the rows and another for the columns.");
        };
        let (measure, most) = (measure.filter(|_| adds_up), rows_wanted(ui, FIRST_GROUPS));
        let question = CrossTable { crowd: view.crowd.clone(), rows, columns, measure, most };
        let input = (question, view.baseline.clone());
        let whole = (CrossTable { most: MOST_GROUPS, ..input.0.clone() }, input.1.clone());
        view.ask_with("cross", input, answer).show(ui, |ui, crossed| {
            crossed.ui(ui, view, &names, settings.shown);
            let sides = [&crossed.table.rows, &crossed.table.columns];
            let longer =
                sides.map(|side| (side.groups.len() + side.left_out, side.groups.len())).into_iter().max();
            longer.into_iter().for_each(|(all, shown)| more_ui(ui, FIRST_GROUPS, shown, all));
        });
        let shown = settings.shown;
        card.all_figures(move |scope| {
            let crossed = answer(scope, &whole)?;
            let is_cut = crossed.table.rows.left_out + crossed.table.columns.left_out > 0;
            let grid = crossed.grid(&names[0], shown);
            Ok(match is_cut {
                true => Figures::Cut(grid, format!("It holds the {MOST_GROUPS} largest groups of each side")),
                false => Figures::Plain(grid),
            })
        });
    });
}

fn answer(scope: &Scope, (question, baseline): &(CrossTable, Rule)) -> Result<Crossed> {
    let table = scope.ask(question)?;
    let usual = scope.recall(&CrossTable {
        crowd: baseline.clone(),
        measure: None,
        most: MOST_GROUPS,
        ..question.clone()
    })?;
    let (users, baseline_users) =
        (scope.ask(&Count(question.crowd.clone()))?, scope.ask(&Count(baseline.clone()))?);
    let places = |ours: &CrossSide, theirs: &CrossSide| {
        let known: HashMap<&Group, usize> = theirs.groups.iter().map(|(group, ..)| group).zip(0..).collect();
        Vec::from_iter(ours.groups.iter().map(|(group, ..)| known.get(group).copied()))
    };
    let (down, across) = (places(&table.rows, &usual.rows), places(&table.columns, &usual.columns));
    let index = |cell: &CellFigures, row: Option<usize>, column: Option<usize>| {
        analysis::index((cell.users, users), (usual.cells[row?][column?].users, baseline_users))
    };
    let row_of = |(cells, row): (&Vec<CellFigures>, &Option<usize>)| {
        cells.iter().zip(&across).map(|(cell, column)| index(cell, *row, *column)).collect()
    };
    Ok(Crossed { indexes: table.cells.iter().zip(&down).map(row_of).collect(), table, users })
}

impl Crossed {
    fn figure(&self, row: usize, column: usize, shown: Shown) -> Option<Decimal> {
        let cell = &self.table.cells[row][column];
        match shown {
            Shown::Percent => analysis::percent(cell.users, self.table.rows.groups[row].1),
            Shown::Index => self.indexes[row][column],
            Shown::Total => cell.sum,
            Shown::Mean => cell.mean,
            _ => Some(cell.users.into()),
        }
    }

    fn ui(&self, ui: &mut Ui, view: &View, names: &[String; 2], shown: Shown) {
        let (down, across) = (&self.table.rows.groups, &self.table.columns.groups);
        if down.is_empty() {
            return footnote(ui, "Nobody is in this crowd.");
        }
        let spell = |figure| words::shown(shown, figure);
        let all = (0..down.len())
            .flat_map(|row| (0..across.len()).filter_map(move |at| self.figure(row, at, shown)));
        let largest = all.max_by(|a, b| a.to_f64().abs().total_cmp(&b.to_f64().abs()));
        let width = |text: &str| widgets::text_width(ui, text, theme::bold(theme::BODY)).min(96.0);
        let heads = across.iter().map(|(group, ..)| width(&words::group(group)));
        let cell = vec2(heads.fold(spell(largest).len() as f32 * 7.2, f32::max).max(36.0) + 14.0, 30.0);
        let name = |side: usize, group| format!("{} {}", names[side], words::group(group));
        let heat = Heat {
            rows: down.len() + 1,
            columns: across.len() + 2,
            cell: vec2(cell.x.max(format::count(self.users).len() as f32 * 7.2 + 10.0), cell.y),
            head_height: 38.0,
        };
        heat.ui(ui, view, |row, column| {
            let head = |side, (group, users, rule): &'_ (Group, u64, Rule)| {
                let rule = rule.clone();
                let mark = Mark::new(format!("{} {}", names[side], words::group(group)), *users, move || {
                    rule.clone()
                });
                Square {
                    mark: Some(mark.detail("Share", words::share(*users, self.users))),
                    ..Square::head(words::group(group))
                }
            };
            let (row, column) = match (row.checked_sub(1), column.checked_sub(1)) {
                (None, None) => return None,
                (None, Some(at)) if at == across.len() => {
                    return Some(Square { under: format::count(self.users), ..Square::head("All") });
                }
                (None, Some(at)) => {
                    return Some(Square { under: format::count(across[at].1), ..head(1, &across[at]) });
                }
                (Some(row), None) => return Some(head(0, &down[row])),
                (Some(row), Some(at)) if at == across.len() => {
                    return Some(Square { text: format::count(down[row].1), ..head(0, &down[row]) });
                }
                (Some(row), Some(at)) => (row, at),
            };
            let (cell, figure) = (&self.table.cells[row][column], self.figure(row, column, shown));
            if cell.users == 0 {
                return Some(Square::head(format::NOTHING));
            }
            let label = format!("{}, {}", name(0, &down[row].0), name(1, &across[column].0));
            let mark = Mark::new(label, cell.users, move || self.table.rule(row, column))
                .detail("Share of the row", words::share(cell.users, down[row].1))
                .details(cell.sum.map(|sum| ("Total", format::figure(sum))))
                .details(cell.mean.map(|mean| ("Mean", words::mean(Some(mean)))))
                .details(baseline_name(view).map(|_| ("Index", words::index(self.indexes[row][column]))));
            let shade = figure.zip(largest).map_or(Shade::None, |(figure, largest)| match shown {
                Shown::Index => Shade::Index(figure.to_f64()),
                _ => Shade::Amount((figure.to_f64() / largest.to_f64().abs().max(f64::EPSILON)) as f32),
            });
            Some(Square { shade, mark: Some(mark), ..Square::head(spell(figure)) })
        });
    }

    /// Laid out as on screen.
    fn grid(&self, rows_name: &str, shown: Shown) -> Grid {
        let (down, across) = (&self.table.rows.groups, &self.table.columns.groups);
        let name = |group: &Group| group.label().map_or(format::BLANK.to_owned(), |label| label.to_string());
        let mut grid = Grid::default().texts(rows_name, down.iter().map(|(group, ..)| name(group)));
        for (column, (group, ..)) in across.iter().enumerate() {
            grid = grid.numbers(name(group), (0..down.len()).map(|row| self.figure(row, column, shown)));
        }
        grid.counts("all users", down.iter().map(|(_, users, _)| *users))
    }
}
