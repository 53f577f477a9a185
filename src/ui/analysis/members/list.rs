//! The table of members. Only the rows around those in view are ever asked for.

use eframe::egui::{Rect, Sense, Stroke, Ui, UiBuilder, vec2};

use super::row::{User, cells, user_row_ui};
use super::scroller::{BAR_WIDTH, Scroller};
use crate::analysis::{Echo, Means, Members, MembersPage, SortBy};
use crate::board::Topic;
use crate::model::{Decimal, End, Measure, Rule};
use crate::project::Key;
use crate::ui::analysis::parts::baseline::baseline_name;
use crate::ui::analysis::parts::controls::{footnote, measures_menu};
use crate::ui::analysis::parts::table::{Cell, Columns, Head, describe_row, sideways};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::{MembersSettings, Order};
use crate::ui::analysis::{Card, is_pictured};
use crate::ui::command::Command;
use crate::ui::format;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Tone};
use crate::words::measure_label;

/// Rows are asked for in three blocks of this many: the one in view, and one on each side.
const BLOCK: u64 = 128;
/// Under the rows: the card's margin and the pane's.
const BOTTOM_MARGIN: f32 = 25.0;

#[derive(Default)]
pub struct List {
    scroller: Scroller,
    /// Stands for the crowd and order that were scrolled through, and for the columns that were measured.
    showing: (Option<Key>, Option<Key>),
    widths: Columns,
}

impl List {
    /// Returns the user whose row was clicked.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        view: &View,
        columns: Vec<Measure>,
        settings: &mut MembersSettings,
    ) -> Option<User> {
        let (bottom, mut opened) = (ui.max_rect().bottom() - BOTTOM_MARGIN, None);
        let (sound, broken): (Vec<_>, Vec<_>) =
            columns.iter().cloned().partition(|column| view.catalog().measure_type(column).is_ok());
        let usual = view
            .focus
            .bare_measure
            .clone()
            .map(|measure| Order { column: Some(measure), highest_first: true });
        let is_shown = |order: &Order| order.column.as_ref().is_none_or(|column| sound.contains(column));
        let order = settings.order.clone().filter(is_shown).or(usual.filter(is_shown));
        let order = order.map(|order| {
            (
                order.column.map_or(SortBy::Uid, |column| SortBy::Measure(view.focus.narrow(&column).0)),
                if order.highest_first { End::Top } else { End::Bottom },
            )
        });
        if self.showing.0.replace(Key::of((&view.crowd, &order))) != self.showing.0 {
            self.scroller.top = 0.0;
        }
        let first = (self.scroller.top as u64 / BLOCK).saturating_sub(1) * BLOCK;
        let (narrowed, reaches): (Vec<_>, Vec<_>) =
            sound.iter().map(|column| view.focus.narrow(column)).unzip();
        let question =
            Members { crowd: view.crowd.clone(), columns: narrowed, order, rows: first..first + 3 * BLOCK };
        let page = view.ask("members", Echo(question.clone()));
        let means = means(view, &question.columns);
        let card = reaches.into_iter().fold(Card::new(view, "Members"), Card::obeying);
        let topic = Topic::Members { columns: question.columns.clone(), order: question.order.clone() };
        card.topic(topic).hint("means are among those with a value").show(ui, |ui, card| {
            card.title_ui(ui, |ui| {
                page.get().iter().for_each(|(_, page)| _ = widgets::muted(ui, format::count(page.total)));
                settings.columns = measures_menu(ui, view, "Columns", &columns).or(settings.columns.take());
                ui.add_space(4.0);
                if widgets::link(ui, "Export with these columns…").clicked() {
                    view.send(Command::Export(question.columns.clone()));
                }
            });
            if !broken.is_empty() {
                widgets::notice(
                    ui,
                    Tone::Warning,
                    "A column uses something that the project no longer has. Remove it under Columns.",
                );
            }
            page.show(ui, |ui, (asked, page)| {
                if page.total == 0 {
                    return footnote(ui, "Nobody is in this crowd.");
                }
                let means = means.iter().filter(|(_, means)| means.len() == asked.columns.len());
                let footer = Vec::from_iter(means.map(|(name, means)| footer_cells(name, means)));
                let mut clicked = None;
                opened = self.table_ui(ui, view, (asked, page), (&footer, bottom), &mut clicked);
                if let Some(Order { column, highest_first }) = clicked {
                    // The order outlasts a change of the bar.
                    let column =
                        column.and_then(|shown| sound.iter().find(|own| view.focus.narrow(own).0 == shown));
                    settings.order = Some(Order { column: column.cloned(), highest_first });
                }
            });
        });
        opened
    }

    fn table_ui(
        &mut self,
        ui: &mut Ui,
        view: &View,
        (asked, page): (&Members, &MembersPage),
        (footer, bottom): (&[Vec<Cell>], f32),
        order: &mut Option<Order>,
    ) -> Option<User> {
        let footer_height = footer.len() as f32 * theme::ROW_HEIGHT;
        let (start, width) = (ui.cursor().min, ui.available_width());
        let room = vec2(width - BAR_WIDTH - 4.0, ui.available_height());
        // The columns depend on the rows in view, so their heads' height is that of the last pass.
        let head_height = self.widths.clone().fitted(room.x).head_height();
        let height = (bottom - start.y - head_height - footer_height - 8.0).max(3.0 * theme::ROW_HEIGHT);
        let mut height = height.min(page.total as f32 * theme::ROW_HEIGHT);
        if is_pictured(ui) {
            height -= height % theme::ROW_HEIGHT;
        } else {
            self.scroller.ui(
                ui,
                Rect::from_min_size(start + vec2(0.0, head_height), vec2(width, height)),
                page.total,
            );
        }
        // Until the rows that were scrolled to arrive, the nearest that are here stay in view.
        let (in_view, held) = (f64::from(height / theme::ROW_HEIGHT), asked.rows.start as f64);
        let top = self.scroller.top.min(held + page.users.len() as f64 - in_view).max(held) - held;
        let top = if is_pictured(ui) { top.floor() } else { top };
        let shown = top as usize..((top + in_view).ceil() as usize).min(page.users.len());
        let rows = Vec::from_iter(shown.clone().map(|at| {
            let number = Cell::Muted(format::count(asked.rows.start + at as u64 + 1));
            Vec::from_iter(std::iter::once(number).chain(cells(
                view,
                &page.uids[at],
                &asked.columns,
                &page.columns,
                at,
            )))
        }));
        let heads = heads(view, asked);
        if self.showing.1.replace(Key::of(&asked.columns)) != self.showing.1 {
            self.widths = Columns::default();
        }
        let last_number = vec![Cell::Muted(format::count(page.total))];
        let measured = [&last_number].into_iter().chain(footer).chain(&rows);
        self.widths = Columns::of(ui, &heads, measured.map(Vec::as_slice)).at_least(&self.widths);
        let (columns, mut opened) = (self.widths.clone().fitted(room.x), None);
        if columns.head_height() != head_height {
            ui.request_repaint();
        }
        ui.allocate_ui(room, |ui| {
            sideways(ui, "members", columns.width(), |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                if let Some(clicked) = columns.heads_ui(ui, &heads) {
                    *order = Some(order_after_click(view, asked, clicked, heads[clicked].sorts.flatten()));
                }
                let (area, _) = ui.allocate_exact_size(vec2(columns.width(), height), Sense::hover());
                let mut inside = ui.new_child(UiBuilder::new().max_rect(area));
                inside.shrink_clip_rect(area.expand2(vec2(4.0, 0.0)));
                for (at, cells) in shown.zip(&rows) {
                    let down = (at as f64 - top) as f32 * theme::ROW_HEIGHT;
                    let line = Rect::from_min_size(
                        area.min + vec2(0.0, down.round()),
                        vec2(area.width(), theme::ROW_HEIGHT),
                    );
                    opened =
                        user_row_ui(&inside, &columns, line, &(page.users[at], page.uids[at].clone()), cells)
                            .or(opened.take());
                }
                for (at, cells) in footer.iter().enumerate() {
                    let (line, response) =
                        ui.allocate_exact_size(vec2(area.width(), theme::ROW_HEIGHT), Sense::hover());
                    if at == 0 {
                        ui.painter().hline(line.x_range(), line.top(), Stroke::new(1.0, palette(ui).border));
                    }
                    describe_row(&response, eframe::egui::Role::Label, cells);
                    columns.paint_row(ui, line, cells, false);
                }
            });
        });
        opened
    }
}

/// The row's number, the uid, and the chosen columns.
fn heads(view: &View, asked: &Members) -> Vec<Head> {
    let head = |title: String, by: SortBy| {
        let order = asked.order.as_ref().filter(|(sorted_by, _)| *sorted_by == by);
        Head::sorting(title, order.map(|(_, end)| *end == End::Top))
    };
    let chosen = asked
        .columns
        .iter()
        .map(|column| head(measure_label(column, view.catalog()), SortBy::Measure(column.clone())));
    [Head::default(), head("uid".to_owned(), SortBy::Uid).whole()].into_iter().chain(chosen).collect()
}

/// Figures go from the highest and text from A, unless the click turns the order round.
fn order_after_click(view: &View, asked: &Members, head: usize, was_highest_first: Option<bool>) -> Order {
    let column = head.checked_sub(2).map(|at| asked.columns[at].clone());
    let is_figure = column
        .as_ref()
        .is_some_and(|column| view.catalog().measure_type(column).is_ok_and(|found| !found.is_text()));
    Order { column, highest_first: was_highest_first.map_or(is_figure, |was| !was) }
}

/// The mean of each column of numbers, in the crowd and in the baseline.
fn means(view: &View, columns: &[Measure]) -> Vec<(String, Vec<Option<Decimal>>)> {
    let baseline = baseline_name(view).map(|_| (&*view.baseline_name, &view.baseline));
    let of = |(at, (name, crowd)): (usize, (&str, &Rule))| {
        let means =
            view.ask(("member means", at), Means { crowd: crowd.clone(), measures: columns.to_vec() });

        means
            .get()
            .filter(|means| means.iter().any(Option::is_some))
            .map(|means| (name.to_owned(), means.clone()))
    };
    std::iter::once(("Mean", &view.crowd)).chain(baseline).enumerate().filter_map(of).collect()
}

fn footer_cells(name: &str, means: &[Option<Decimal>]) -> Vec<Cell> {
    let mean = |mean: &Option<Decimal>| {
        Cell::MutedFigure(mean.map(|mean| words::mean(Some(mean))).unwrap_or_default())
    };
    [Cell::Muted(String::new()), Cell::Muted(name.to_owned())]
        .into_iter()
        .chain(means.iter().map(mean))
        .collect()
}
