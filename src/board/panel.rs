//! A pinned card as it is shown: past the gate, with its words. All that its three drawers share is worked out here.

use std::ops::Range;

use super::exhibit::{Drawing, Look, Role};
use super::topics::{Asking, Topic};
use crate::analysis::{Scope, change};
use crate::contact::{Cleared, Gate};
use crate::model::{Board, Day, Decimal, Error, Grid, GridColumn, Pin, Result, Since, Value};
use crate::words::{self, spelling};

pub struct Panel {
    pub title: String,
    pub note: String,
    /// Its name and rules; empty where the card names crowds of its own.
    pub crowd: String,
    pub about: String,
    pub drawing: Drawing,
    pub footnotes: Vec<String>,
    /// How many of the rows a page or the window lists. A sheet has them all.
    pub listed: usize,
    pub is_wide: bool,
    table: Cleared,
    styles: Vec<(Look, Role)>,
}

/// A whole board, answered.
pub struct Sheaf {
    pub name: String,
    pub as_of: Option<Day>,
    /// What holds for every card.
    pub notes: Vec<String>,
    pub panels: Vec<Panel>,
}

pub struct Headline {
    pub title: String,
    pub figure: String,
    /// In percent, or in points for a figure that is a percentage itself.
    pub change: Option<Decimal>,
    /// "↑ 3.2% from 1,204".
    pub change_line: Option<String>,
    /// The baseline's name and figure.
    pub usual: Option<(String, String)>,
}

/// The shade of a cell.
#[derive(Clone, Copy)]
pub enum Tint {
    /// From 0 to 1.
    Amount(f64),
    Index(f64),
}

impl Sheaf {
    /// A card that cannot be worked out stops it all, since a report with a hole in it would go unnoticed.
    pub fn of(scope: &Scope, board: &Board) -> Result<Self> {
        if board.pins.is_empty() {
            return Err(Error::invalid(format!("the board \"{}\" has no cards", board.name)));
        }
        let panel = |pin: &Pin| {
            Panel::of(scope, pin, board.since).map_err(|error| match error {
                Error::Cancelled | Error::Outdated => error,
                _ => Error::invalid(format!("the card \"{}\" cannot be worked out: {error}", pin.title)),
            })
        };
        Ok(Self {
            name: board.name.clone(),
            as_of: scope.as_of,
            notes: words::rows_that_count(&scope.snapshot.manifest),
            panels: board.pins.iter().map(panel).collect::<Result<_>>()?,
        })
    }
}

impl Panel {
    pub fn of(scope: &Scope, pin: &Pin, since: Since) -> Result<Self> {
        let topic = Topic::of(pin)?;
        let scope = &topic.scope(scope);
        let asking = Asking::new(scope, pin, Some(since))?;
        let mut exhibit = topic.exhibit(&asking)?;
        let table = exhibit.clear(scope)?;
        let mut footnotes = exhibit.notes;
        exhibit.about.splice(..0, scope.sample().map(words::sample_mark));
        if exhibit.styles.iter().any(|(look, role)| *look == Look::Index && *role != Role::Aside) {
            footnotes.push(format!("An index of 200 means twice as common as among {}.", asking.others()));
        }
        footnotes.extend(exhibit.cut.into_iter().chain(table.left_out()).map(|note| note + "."));
        // A rule may name someone who is barred.
        let crowd = Gate::clear(scope, Grid::default().texts("crowd", [asking.crowd_in_words()]))?;
        let crowd = crowd.grid().rows().flatten().flatten().next().map(Value::to_string);
        let listed = exhibit.listed.min(table.grid().rows().len());
        Ok(Self {
            title: pin.title.clone(),
            note: pin.note.clone(),
            crowd: crowd.filter(|_| !exhibit.is_of_others).unwrap_or_default(),
            about: words::capitalized(&exhibit.about.join(" · ")),
            drawing: exhibit.drawing,
            footnotes,
            listed,
            is_wide: topic.is_wide(),
            table,
            styles: exhibit.styles,
        })
    }

    pub fn rows(&self) -> usize {
        self.table.grid().rows().len()
    }

    /// "The first 12 of 40.", where not all are listed.
    pub fn listing(&self) -> Option<String> {
        (self.listed < self.rows())
            .then(|| format!("The first {} of {}.", self.listed, words::count(self.rows() as u64)))
    }

    pub fn columns(&self) -> &[GridColumn] {
        &self.table.grid().columns
    }

    /// The places of the columns that have one of these roles.
    pub fn with_role(&self, roles: &[Role]) -> Vec<usize> {
        (0..self.styles.len()).filter(|column| roles.contains(&self.styles[*column].1)).collect()
    }

    pub fn look(&self, column: usize) -> Look {
        self.styles[column].0
    }

    pub fn heading(&self, column: usize) -> String {
        words::capitalized(&self.columns()[column].name)
    }

    pub fn is_text(&self, column: usize) -> bool {
        matches!(self.columns()[column].cells.iter().flatten().next(), Some(Value::Text(_)))
    }

    pub fn cell(&self, row: usize, column: usize) -> Option<&Value> {
        self.columns()[column].cells.get(row)?.as_ref()
    }

    pub fn text(&self, row: usize, column: usize) -> String {
        self.look(column).spell(self.cell(row, column))
    }

    /// For drawing. A blank is 0.
    pub fn size(&self, row: usize, column: usize) -> f64 {
        self.cell(row, column).and_then(Value::as_number).map_or(0.0, Decimal::to_f64)
    }

    /// How high a row's drawn columns stack.
    pub fn stack(&self, row: usize) -> f64 {
        self.with_role(&[Role::Drawn]).into_iter().map(|column| self.size(row, column)).sum()
    }

    /// The lowest and highest that is drawn, with zero between them.
    pub fn reach(&self) -> (f64, f64) {
        let columns = self.with_role(&[Role::Drawn, Role::Baseline]);
        let sizes = (0..self.listed).flat_map(|row| {
            let stack = (self.drawing == Drawing::Columns).then(|| self.stack(row));
            columns.iter().map(move |column| self.size(row, *column)).chain(stack)
        });
        sizes.fold((0.0, 0.0), |(low, high), size| (size.min(low), size.max(high)))
    }

    /// How the drawn figures are spelled on an axis.
    pub fn axis_words(&self) -> fn(f64) -> String {
        match self.with_role(&[Role::Drawn]).first().map(|column| self.look(*column)) {
            Some(Look::Percent) => {
                |share| spelling::about(if share < 1.0 { share } else { (share * 10.0).round() / 10.0 }) + "%"
            }
            _ => spelling::about,
        }
    }

    /// For lines: the round steps of the first column, from zero, each with its label.
    pub fn steps_across(&self) -> Vec<(f64, String)> {
        let unit = if self.look(0) == Look::Percent { "%" } else { "" };
        let (step, ticks) =
            super::ticks(0.0, (0..self.rows()).map(|row| self.size(row, 0)).fold(0.0, f64::max));
        ticks.map(|tick| tick as f64 * step).map(|at| (at, spelling::about(at) + unit)).collect()
    }

    pub fn is_partial(&self, row: usize) -> bool {
        self.with_role(&[Role::Complete]).into_iter().any(|column| self.text(row, column) == "no")
    }

    /// The rows that are shaded.
    pub fn shaded_rows(&self) -> Range<usize> {
        match self.drawing {
            Drawing::Heat { has_total_row } => 0..self.rows().saturating_sub(has_total_row.into()),
            _ => 0..0,
        }
    }

    /// Gives the shade of a row and column.
    pub fn tints(&self) -> impl Fn(usize, usize) -> Option<Tint> {
        let (rows, columns) = (self.shaded_rows(), self.with_role(&[Role::Drawn]));
        let sizes = rows.clone().flat_map(|row| columns.iter().map(move |column| self.size(row, *column)));
        let largest = sizes.fold(f64::EPSILON, f64::max);
        move |row, column| {
            let size = self.size(row, column);
            let tint = if self.look(column) == Look::Index {
                Tint::Index(size)
            } else {
                Tint::Amount(size / largest)
            };
            (rows.contains(&row) && columns.contains(&column) && size > 0.0).then_some(tint)
        }
    }

    /// One for each column but the first, where it is drawn as tiles.
    pub fn headlines(&self) -> Vec<Headline> {
        let Drawing::Tiles { earlier, baseline } = &self.drawing else { return Vec::new() };
        let headline = |column: usize| {
            let number = |row| self.cell(row, column)?.as_number();
            let in_points = self.look(column) == Look::Percent;
            let change = number(0).zip(number(1)).filter(|_| *earlier).and_then(|(now, before)| {
                if in_points { now.checked_add(-before) } else { change(now, before) }
            });
            let change_line = (*earlier && self.cell(1, column).is_some()).then(|| {
                let before = self.text(1, column);
                match change {
                    _ if before == self.text(0, column) => "no change".to_owned(),
                    None => format!("was {before}"),
                    Some(change) => {
                        let (arrow, size) =
                            if change < Decimal::ZERO { ('↓', -change) } else { ('↑', change) };
                        let size = if size == Decimal::ZERO {
                            "<0.1%".to_owned()
                        } else {
                            spelling::percent(Some(size))
                        };
                        format!(
                            "{arrow} {} from {before}",
                            if in_points { size.replace('%', " points") } else { size }
                        )
                    }
                }
            });
            Headline {
                title: self.heading(column),
                figure: self.text(0, column),
                change,
                change_line,
                usual: baseline.clone().map(|name| (name, self.text(1 + usize::from(*earlier), column))),
            }
        };
        (1..self.columns().len()).map(headline).collect()
    }
}

impl Headline {
    /// Whether it has risen, where it has moved.
    pub fn is_up(&self) -> Option<bool> {
        let has_arrow = self.change_line.as_ref().is_some_and(|line| line.starts_with(['↑', '↓']));
        self.change.filter(|_| has_arrow).map(|change| change >= Decimal::ZERO)
    }
}

/// Cards line by line: two narrow ones that follow each other share theirs.
pub fn in_rows<T>(mut cards: &[T], is_wide: impl Fn(&T) -> bool) -> Vec<&[T]> {
    let mut rows = Vec::new();
    while !cards.is_empty() {
        let is_pair = cards.get(..2).is_some_and(|pair| !pair.iter().any(&is_wide));
        let (row, rest) = cards.split_at(1 + usize::from(is_pair));
        rows.push(row);
        cards = rest;
    }
    rows
}
