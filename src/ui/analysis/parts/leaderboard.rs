//! A breakdown of rows as a table that sorts by any of its columns.

use eframe::egui::Ui;

use super::controls::footnote;
use super::mark::Mark;
use super::table::{Cell, Head, Row, long_table_ui, more_ui, rows_wanted, table_ui};
use super::words;
use crate::analysis::{Breakdown, BreakdownAnswer, BreakdownLine, Ranking, Statistic};
use crate::model::{Decimal, End, Table};
use crate::ui::format;
use crate::ui::view::View;

const FIRST_ROWS: usize = 10;
/// As many as can be scrolled to. A saved table has them all.
pub const MOST_LINES: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum Room {
    /// Half the pane: it scrolls, and does without what it can.
    Narrow,
    Wide,
}

/// Returns the order that a click on a heading asks for.
pub fn leaderboard_ui(ui: &mut Ui, view: &View, question: Breakdown, room: Room) -> Option<Ranking> {
    let answer = view.ask(("leaderboard", room == Room::Wide), question);
    answer.show(ui, |ui, answer| lines_ui(ui, view, answer, room)).flatten()
}

fn lines_ui(ui: &mut Ui, view: &View, answer: &BreakdownAnswer, room: Room) -> Option<Ranking> {
    let (question, table) =
        (&answer.question, view.snapshot.manifest.table(answer.question.activity.table).ok()?);
    if answer.lines.is_empty() {
        footnote(ui, "The crowd has no such rows.");
        return None;
    }
    let key_names = Vec::from_iter(question.activity.by.iter().map(|by| by.label(table)));
    let keys = (0..key_names.len()).map(|at| Some(Ranking::Key(at, End::Bottom)));
    let statistics = question.statistics.iter().map(|(statistic, _)| Some(Ranking::By(*statistic, End::Top)));
    let orders = Vec::from_iter(keys.chain([None]).chain(statistics));
    let titles =
        key_names.iter().map(String::as_str).chain([""]).chain(question.statistics.iter().map(|own| &*own.1));
    let head = |(title, order): (&str, &Option<Ranking>)| {
        let Some(order) = *order else { return Head::default() };
        let way =
            [order, turned(order)].contains(&question.order).then_some(end_of(question.order) == End::Top);
        let is_spare = way.is_none() && matches!(order, Ranking::By(Statistic::Index, _));
        Head { is_spare, ..Head::sorting(title, way) }
    };
    let heads = Vec::from_iter(titles.zip(&orders).map(head));
    let bars = Bars::of(answer);
    let row = |at: usize| row(view, table, answer, &answer.lines[at], &bars);
    let clicked = if room == Room::Narrow {
        let clicked = long_table_ui(ui, view, &heads, answer.lines.len(), row);
        if answer.groups > answer.lines.len() {
            footnote(ui, format!("The first {MOST_LINES} of {}.", format::count(answer.groups as u64)));
        }
        clicked
    } else {
        let shown = answer.lines.len().min(rows_wanted(ui, FIRST_ROWS));
        let clicked = table_ui(ui, view, "groups", &heads, &Vec::from_iter((0..shown).map(row)));
        more_ui(ui, FIRST_ROWS, shown, answer.groups);
        clicked
    };
    orders[clicked?].map(|order| if order == question.order { turned(order) } else { order })
}

fn end_of(order: Ranking) -> End {
    let (Ranking::Key(_, end) | Ranking::By(_, end)) = order;
    end
}

fn turned(mut order: Ranking) -> Ranking {
    let (Ranking::Key(_, end) | Ranking::By(_, end)) = &mut order;
    *end = if *end == End::Top { End::Bottom } else { End::Top };
    order
}

/// The bars show what the table is sorted by, and else its users.
struct Bars {
    place: usize,
    /// Puts the baseline's users on the crowd's scale, where they are drawn.
    baseline_scale: Option<f64>,
    longest: f64,
}

impl Bars {
    fn of(answer: &BreakdownAnswer) -> Self {
        let Breakdown { statistics, order, baseline, .. } = &answer.question;
        let is_drawn = |(own, _): &(Statistic, _)| matches!(order, Ranking::By(by, _) if by == own);
        let place = statistics.iter().position(is_drawn).unwrap_or(0);
        let scale = answer.active.0 as f64 / answer.active.1.max(1) as f64;
        let baseline_scale = (baseline.is_some() && statistics[place].0 == Statistic::Users).then_some(scale);
        let bars = Self { place, baseline_scale, longest: 1.0 };
        let lengths = answer
            .lines
            .iter()
            .map(|line| bars.lengths(line))
            .map(|(ours, theirs)| ours.max(theirs.unwrap_or(0.0)));
        Self { longest: lengths.fold(f32::EPSILON, f32::max).into(), ..bars }
    }

    fn lengths(&self, line: &BreakdownLine) -> (f32, Option<f32>) {
        let theirs =
            self.baseline_scale.map(|scale| (line.baseline_users as f64 * scale / self.longest) as f32);
        ((line.figures[self.place].map_or(0.0, Decimal::to_f64) / self.longest) as f32, theirs)
    }
}

fn row<'a>(
    view: &View,
    table: &'a Table,
    answer: &'a BreakdownAnswer,
    line: &'a BreakdownLine,
    bars: &Bars,
) -> Row<'a> {
    let key = Vec::from_iter(
        answer.question.activity.by.iter().zip(&line.key).map(|(by, part)| words::key(by, part)),
    );
    let figures = || answer.question.statistics.iter().zip(line.figures.iter().copied());
    let details = figures().filter_map(|((statistic, name), figure)| match statistic {
        Statistic::Users => None,
        Statistic::Total(_) => Some((name, format::exact(figure?))),
        Statistic::PerUser(_) => Some((name, words::mean(figure))),
        Statistic::Index => Some((name, words::index(figure))),
    });
    let usual = format!(
        "{} ({})",
        words::share(line.baseline_users, answer.active.1),
        format::count(line.baseline_users)
    );
    let mark = Mark::trying(key.join(", "), line.users, || answer.rule(table, line))
        .details(details)
        .detail("Share of the active users", words::share(line.users, answer.active.0))
        .details(answer.question.baseline.as_ref().map(|_| (&view.baseline_name, usual)));
    let (ours, theirs) = bars.lengths(line);
    let figures = figures().map(|((statistic, _), figure)| match statistic {
        Statistic::Index => Cell::Index(figure),
        Statistic::PerUser(_) => Cell::Figure(words::mean(figure)),
        Statistic::Users | Statistic::Total(_) => Cell::number(figure),
    });
    let cells = key.into_iter().map(Cell::Text).chain([Cell::Bars(ours, theirs)]).chain(figures);
    Row { cells: cells.collect(), mark: Some(mark) }
}
