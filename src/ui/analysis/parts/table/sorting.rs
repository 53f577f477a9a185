//! Sorts a table by whichever heading is clicked, where its card has no order of its own to ask for.

use std::sync::Arc;

use eframe::egui::{Id, Ui};

use super::row::Row;
use super::{Cell, Head};
use crate::analysis::band_keys;
use crate::model::fold_case;
use crate::ui::view::View;

/// A longer table stays in the order that it came in.
const MOST_SORTED: usize = 20_000;

pub struct Sorting {
    id: Id,
    /// The column, and whether the highest come first.
    by: Option<(usize, bool)>,
    is_offered: bool,
    order: Option<Arc<Vec<usize>>>,
}

/// Whether the table of this name in `ui` has been sorted by a click.
pub fn is_sorted(ui: &Ui, name: &str) -> bool {
    let id = ui.make_persistent_id((name, "sorted by"));
    ui.data(|data| data.get_temp::<(String, bool)>(id)).is_some()
}

fn label(head: &Head) -> String {
    head.title.clone() + head.name
}

impl Sorting {
    pub fn new<'a>(
        ui: &Ui,
        view: &View,
        name: &str,
        heads: &[Head],
        len: usize,
        row: &dyn Fn(usize) -> Row<'a>,
    ) -> Self {
        let id = ui.make_persistent_id((name, "sorted by"));
        let is_offered = (2..=MOST_SORTED).contains(&len) && heads.iter().all(|head| head.sorts.is_none());
        let chosen = ui.data(|data| data.get_temp::<(String, bool)>(id)).filter(|_| is_offered);
        let by =
            chosen.and_then(|(title, way)| Some((heads.iter().position(|head| label(head) == title)?, way)));
        let order = by.map(|by| {
            let of = (by, len, view.answers_so_far());
            let kept = ui.data(|data| data.get_temp::<(_, Arc<Vec<usize>>)>(id));
            let order = kept
                .filter(|(known, _): &(((usize, bool), usize, u64), _)| *known == of)
                .map(|(_, order)| order);
            let cell = |at: usize| row(at).cells.into_iter().nth(by.0).unwrap_or(Cell::Index(None));
            let order =
                order.unwrap_or_else(|| Arc::new(in_order(&Vec::from_iter((0..len).map(cell)), by.1)));
            ui.data_mut(|data| data.insert_temp(id, (of, order.clone())));
            order
        });
        Self { id, by, is_offered, order }
    }

    /// Which row stands at a place.
    pub fn row_at(&self, place: usize) -> usize {
        self.order.as_ref().map_or(place, |order| order[place])
    }

    pub fn heads(&self, heads: &[Head]) -> Vec<Head> {
        let head = |(at, head): (usize, &Head)| {
            let way = self.by.filter(|(column, _)| *column == at).map(|(_, way)| way);
            let sorts = (self.is_offered && !label(head).is_empty()).then_some(way).or(head.sorts);
            Head { sorts, ..head.clone() }
        };
        heads.iter().enumerate().map(head).collect()
    }

    /// Figures go from the highest and text from A; a second click turns that round, and a third gives it up.
    /// Returns a click that is for the card to act on.
    pub fn take(
        &self,
        ui: &Ui,
        heads: &[Head],
        first: Option<&Row>,
        clicked: Option<usize>,
    ) -> Option<usize> {
        let Some(at) = clicked.filter(|_| self.is_offered) else { return clicked };
        let is_figure = first.and_then(|row| row.cells.get(at)).is_some_and(Cell::is_figure);
        ui.data_mut(|data| match self.by.filter(|(column, _)| *column == at) {
            Some((_, way)) if way != is_figure => data.remove::<(String, bool)>(self.id),
            by => _ = data.insert_temp(self.id, (label(&heads[at]), by.map_or(is_figure, |(_, way)| !way))),
        });
        None
    }
}

/// Blanks come last either way.
fn in_order(cells: &[Cell], highest_first: bool) -> Vec<usize> {
    let texts = Vec::from_iter(cells.iter().map(|cell| fold_case(&cell.text(0)).into_owned()));
    let are_figures = cells.iter().any(Cell::is_figure);
    let bands = band_keys(texts.iter().map(String::as_str)).filter(|_| !are_figures);
    let key = |at: usize| bands.as_ref().map(|keys| keys[at]).or_else(|| cells[at].magnitude());
    let mut keyed = Vec::from_iter((0..cells.len()).map(|at| (key(at), at)));
    keyed.sort_by(|(a, at), (b, other)| {
        let by_value = a.unwrap_or(0.0).total_cmp(&b.unwrap_or(0.0));
        let order =
            if are_figures { by_value } else { by_value.then_with(|| texts[*at].cmp(&texts[*other])) };
        a.is_none().cmp(&b.is_none()).then(if highest_first { order.reverse() } else { order })
    });
    keyed.into_iter().map(|(_, at)| at).collect()
}
