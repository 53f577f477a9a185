//! RFM: the grid of scores, its cut points, and the named segments.

use eframe::egui::{Ui, vec2};

use super::parts::controls::{self, chosen_table, footnote, lead, needs_ui, table_chip};
use super::parts::heat::{Heat, Shade, Square};
use super::parts::table::{Cell, Head, Row, table_ui};
use super::parts::words;
use super::settings::{RfmSettings, Shown};
use super::{Card, Mark, baseline_name, legend};
use crate::model::{DateRange, Decimal, Result, Rule, Table, Value, ValueType};
use crate::query::{self, Bin, Report, Rfm, RfmAnswer, RfmGroup, RfmSide, Scope};
use crate::ui::view::View;
use crate::ui::widgets::{self, Tone};
use crate::ui::{bins, format};

const UNSCORED: &str = "No order";

struct Scored {
    against: RfmSide,
    ours: RfmAnswer,
    theirs: RfmAnswer,
    /// How many have scores, in the crowd and in the baseline.
    buyers: (u64, u64),
    /// Of the members with no scores, who may have returns or undated orders.
    unscored_spend: Option<Decimal>,
}

fn is_dated(table: &Table) -> bool {
    table.roles.date.is_some()
}

fn side(table: &Table, settings: &RfmSettings) -> RfmSide {
    table.roles.amount.map_or(RfmSide::Frequency, |_| settings.against)
}

pub fn chips_ui(ui: &mut Ui, view: &View, settings: &mut RfmSettings) {
    let Some(table) = chosen_table(view, settings.table, is_dated) else { return };
    lead(ui, "Score");
    if let Some(table) = table_chip(ui, view, table, is_dated) {
        *settings = RfmSettings { table: Some(table), ..RfmSettings::default() };
    }
    lead(ui, "by recency and");
    if table.roles.amount.is_some() {
        let sides = [(RfmSide::Frequency, "frequency"), (RfmSide::Money, "money")];
        widgets::choice(ui, "Second score", &mut settings.against, sides);
    } else {
        lead(ui, "frequency (money needs an amount column)");
    }
}

pub fn ui(ui: &mut Ui, view: &View, settings: &mut RfmSettings) {
    let Some(table) = chosen_table(view, settings.table, is_dated) else {
        let advice = "It scores each buyer by how recently, how often and how much they bought. Import a file of orders with a date column.";
        return needs_ui(ui, view, "RFM needs dated orders", advice);
    };
    let question = Rfm {
        table: table.id,
        crowd: view.crowd.clone(),
        against: side(table, settings),
        cuts: settings.cuts,
    };
    view.ask_with("rfm", (question, view.baseline.clone()), answer).show(ui, |ui, scored| {
        let card = |title| Card::new(view, title).about_dates(table, DateRange::AllTime);
        let caption = format!("Buyers by recency and {}", scored.side_names().0);
        card("Scores").caption(caption).hint("click a cell to filter").show(ui, |ui, card| {
            let counts =
                [(Shown::Users, "users"), (Shown::Percent, "percent of buyers"), (Shown::Index, "index")];
            let sums = [(Shown::Total, "spend"), (Shown::Mean, "spend per buyer")].into_iter();
            let options = counts.into_iter().chain(sums.filter(|_| table.roles.amount.is_some()));
            card.title_ui(ui, |ui| _ = widgets::choice(ui, "Showing", &mut settings.shown, options));
            scored.grid_ui(ui, view, settings.shown);
            scored.cuts_ui(ui, settings);
            card.figures(|| scored.ours.cells_grid());
        });
        card("Segments").caption("RFM segments").legend(legend(ui, view)).show(ui, |ui, card| {
            card.title_ui(ui, |_| {});
            scored.segments_ui(ui, view, table.roles.amount.is_some());
            card.figures(|| {
                let indexes =
                    scored.ours.segments.iter().zip(&scored.theirs.segments).map(|pair| scored.index(pair));
                let theirs = scored.theirs.segments.iter().map(|group| group.figures.users);
                let mut grid =
                    scored.ours.segments_grid().counts("baseline users", theirs).numbers("index", indexes);
                let unscored = [
                    Some(Value::text(UNSCORED)),
                    Some(Value::number(scored.ours.unscored)),
                    scored.unscored_spend.map(Value::Number),
                ];
                let mut cells = unscored.into_iter();
                for column in grid.columns.iter_mut().filter(|_| scored.ours.unscored > 0) {
                    column.cells.push(cells.next().flatten());
                }
                grid
            });
        });
    });
}

fn answer(scope: &Scope, (question, baseline): &(Rfm, Rule)) -> Result<Scored> {
    let ours = scope.ask(question)?;
    let theirs = match *baseline == question.crowd {
        true => ours.clone(),
        false => scope.ask(&Rfm { crowd: baseline.clone(), ..question.clone() })?,
    };
    let buyers = |answer: &RfmAnswer| answer.cells.iter().map(|cell| cell.figures.users).sum();
    let spend = scope.snapshot.manifest.table(question.table)?.spend();
    let crowd = question.crowd.clone().and(ours.unscored_rule.clone());
    let unscored = spend
        .filter(|_| ours.unscored > 0)
        .map(|spend| scope.ask(&Report { crowd, measure: Some(spend), ..Report::default() }));
    let unscored_spend = unscored.transpose()?.and_then(|report| report.measure?.sum);
    Ok(Scored {
        unscored_spend,
        against: question.against,
        buyers: (buyers(&ours), buyers(&theirs)),
        ours,
        theirs,
    })
}

/// The values that fall between two cut points: "3–5", or for money "100–300". `bin` counts from 0.
fn between(cuts: &[Decimal; 4], bin: usize, is_count: bool) -> String {
    let cut = |at: usize| cuts.get(at).copied().map(Value::Number);
    let bin = Bin { above: bin.checked_sub(1).and_then(cut), up_to: cut(bin), users: 0 };
    bins::label(&bin, ValueType::Number { scale: if is_count { 0 } else { 2 } })
}

impl Scored {
    /// The other side's name and its letter.
    fn side_names(&self) -> (&'static str, &'static str) {
        match self.against {
            RfmSide::Frequency => ("frequency", "F"),
            RfmSide::Money => ("money", "M"),
        }
    }

    fn recency_values(&self, score: usize) -> String {
        match between(&self.ours.recency_cuts, 5 - score, true).as_str() {
            "≤ 0" => "0 days ago".to_owned(),
            "≤ 1" => "0–1 days ago".to_owned(),
            "1" => "1 day ago".to_owned(),
            values => format!("{values} days ago"),
        }
    }

    /// What earns a score on the other side.
    fn other_values(&self, score: usize) -> String {
        let is_count = self.against == RfmSide::Frequency;
        match between(&self.ours.other_cuts, score - 1, is_count).as_str() {
            "≤ 1" | "1" if is_count => "1 order".to_owned(),
            values => format!("{values} {}", if is_count { "orders" } else { "spent" }),
        }
    }

    fn index(&self, (ours, theirs): (&RfmGroup, &RfmGroup)) -> Option<Decimal> {
        query::index((ours.figures.users, self.buyers.0), (theirs.figures.users, self.buyers.1))
    }

    fn mark<'a>(&self, view: &View, label: String, (ours, theirs): (&'a RfmGroup, &RfmGroup)) -> Mark<'a> {
        let baseline = baseline_name(view);
        Mark::new(label, ours.figures.users, || ours.rule.clone())
            .detail("Share of buyers", words::share(ours.figures.users, self.buyers.0))
            .details(baseline.map(|name| (name, words::share(theirs.figures.users, self.buyers.1))))
            .details(baseline.map(|_| ("Index", words::index(self.index((ours, theirs))))))
            .details(ours.figures.sum.map(|sum| ("Spend", format::number(sum))))
            .details(ours.figures.mean.map(|mean| ("Per buyer", words::mean(Some(mean)))))
    }

    fn grid_ui(&self, ui: &mut Ui, view: &View, shown: Shown) {
        let letter = self.side_names().1;
        let pair = |at: usize| (&self.ours.cells[at], &self.theirs.cells[at]);
        let figure = |at: usize| match (shown, self.ours.cells[at].figures) {
            (Shown::Percent, cell) => query::percent(cell.users, self.buyers.0),
            (Shown::Index, _) => self.index(pair(at)),
            (Shown::Total, cell) => cell.sum,
            (Shown::Mean, cell) => cell.mean,
            (_, cell) => Some(cell.users.into()),
        };
        let largest = (0..25).filter_map(figure).map(Decimal::to_f64).fold(f64::EPSILON, f64::max);
        Heat { rows: 6, columns: 6, cell: vec2(102.0, 46.0), head_height: 38.0 }.ui(
            ui,
            view,
            |row, recency| {
                let other = 6 - row;
                let head = |text, under| Some(Square { under, ..Square::head(text) });
                match (row, recency) {
                    (0, 0) => return None,
                    (0, _) => {
                        return head(format!("R{recency}"), self.recency_values(recency));
                    }
                    (_, 0) => {
                        return head(format!("{letter}{other}"), self.other_values(other));
                    }
                    _ => {}
                }
                let at = (recency - 1) * 5 + other - 1;
                let (cell, figure) = (&self.ours.cells[at], figure(at));
                let shade = match figure.filter(|_| cell.figures.users > 0).map(Decimal::to_f64) {
                    None => Shade::None,
                    Some(index) if shown == Shown::Index => Shade::Index(index),
                    Some(figure) => Shade::Amount((figure / largest) as f32),
                };
                let mark = self.mark(view, format!("R{recency} {letter}{other}, {}", cell.segment), pair(at));
                Some(Square {
                    under: cell.segment.to_owned(),
                    shade,
                    mark: Some(mark),
                    ..Square::head(words::shown(shown, figure))
                })
            },
        );
    }

    fn cuts_ui(&self, ui: &mut Ui, settings: &mut RfmSettings) {
        if super::is_pictured(ui) {
            return footnote(
                ui,
                format!(
                    "Each cell shows {}.",
                    match settings.shown {
                        Shown::Percent => "its share of the buyers",
                        Shown::Index => "its index against the baseline",
                        Shown::Total => "its net spend",
                        Shown::Mean => "its net spend per buyer",
                        _ => "its users",
                    }
                ),
            );
        }
        let cuts = &mut settings.cuts;
        let (name, other) = match self.against {
            RfmSide::Frequency => ("Orders", &mut cuts.frequency),
            RfmSide::Money => ("Spend", &mut cuts.money),
        };
        let mut is_rising = true;
        controls::chips_ui(ui, |ui| {
            lead(ui, "Cut points");
            ui.add_space(6.0);
            is_rising &= cut_boxes_ui(ui, "Days", &mut cuts.recency, self.ours.recency_cuts);
            ui.add_space(10.0);
            is_rising &= cut_boxes_ui(ui, name, other, self.ours.other_cuts);
        });
        if !is_rising {
            widgets::notice(
                ui,
                Tone::Warning,
                "Each cut point must be above the one before. Until then, the last ones hold.",
            );
        }
    }

    fn segments_ui(&self, ui: &mut Ui, view: &View, has_spend: bool) {
        let has_baseline = baseline_name(view).is_some();
        let pairs = || self.ours.segments.iter().zip(&self.theirs.segments);
        let shares = |(ours, theirs): (&RfmGroup, &RfmGroup)| {
            [(ours, self.buyers.0), (theirs, self.buyers.1)]
                .map(|(group, all)| group.figures.users as f32 / all.max(1) as f32)
        };
        let longest = pairs().flat_map(shares).fold(f32::EPSILON, f32::max);
        let mut rows = Vec::from_iter(pairs().map(|pair @ (group, _)| {
            let [share, usual] = shares(pair).map(|share| share / longest);
            let mut cells = vec![
                Cell::Text(group.segment.to_owned()),
                Cell::Bars(share, has_baseline.then_some(usual)),
                Cell::count(group.figures.users),
                Cell::Figure(words::share(group.figures.users, self.buyers.0)),
            ];
            cells.extend(has_baseline.then(|| Cell::Index(self.index(pair))));
            cells.extend([Cell::number(group.figures.sum), Cell::Figure(words::mean(group.figures.mean))]);
            Row { cells, mark: Some(self.mark(view, group.segment.to_owned(), pair)) }
        }));
        if self.ours.unscored > 0 {
            let name = UNSCORED;
            let mut cells = vec![
                Cell::Muted(name.to_owned()),
                Cell::Bars(0.0, None),
                Cell::MutedFigure(format::count(self.ours.unscored)),
            ];
            cells.resize(4 + usize::from(has_baseline), Cell::MutedFigure(String::new()));
            cells.push(Cell::number(self.unscored_spend).muted());
            rows.push(Row {
                cells,
                mark: Some(Mark::new(name, self.ours.unscored, || self.ours.unscored_rule.clone())),
            });
        }
        let heads = ["", "", "users", "share"].into_iter().chain(has_baseline.then_some("index"));
        let heads = heads.chain(["spend", "per buyer"].into_iter().filter(|_| has_spend));
        table_ui(ui, view, "segments", &Vec::from_iter(heads.map(Head::from)), &rows);
    }
}

/// Four boxes. While what is typed in them does not rise it is kept aside, and false is returned.
fn cut_boxes_ui(ui: &mut Ui, name: &str, chosen: &mut Option<[Decimal; 4]>, in_use: [Decimal; 4]) -> bool {
    let id = ui.make_persistent_id(name);
    let aside = ui.data(|data| data.get_temp::<Option<[Decimal; 4]>>(id)).flatten();
    let mut cuts = aside.or(*chosen).unwrap_or(in_use);
    let before = cuts;
    widgets::note(ui, name.to_lowercase());
    for (at, cut) in cuts.iter_mut().enumerate() {
        let label = format!("{name} cut point {}", at + 1);
        *cut = widgets::value_box(ui, &label, &format::number(*cut), format::parse_number).unwrap_or(*cut);
    }
    let mut is_rising = cuts.is_sorted_by(|a, b| a < b);
    if cuts != before && is_rising {
        *chosen = Some(cuts);
    }
    let reset = format!("Cut {} at the fifths of all buyers", name.to_lowercase());
    if (chosen.is_some() || !is_rising)
        && widgets::icon_button(ui, widgets::Icon::RotateCcw, &reset).clicked()
    {
        (*chosen, is_rising) = (None, true);
    }
    ui.data_mut(|data| data.insert_temp(id, (!is_rising).then_some(cuts)));
    is_rising
}
