//! What a card has to show: one table, how each column reads, and how it is drawn.

use crate::analysis::Scope;
use crate::contact::{Cleared, Gate, Phones};
use crate::model::{Decimal, Grid, Result, UserId, Value};
use crate::words::{self, Notation, spelling};

/// How many of a long table's rows a card lists.
const USUALLY_LISTED: usize = 12;

pub struct Exhibit {
    /// The first column names the rows.
    pub(super) grid: Grid,
    pub(super) styles: Vec<(Look, Role)>,
    pub(super) drawing: Drawing,
    pub(super) listed: usize,
    /// What the figures go by: the measure, rows and dates.
    pub(super) about: Vec<String>,
    pub(super) notes: Vec<String>,
    /// For a table that stops short: what it holds.
    pub(super) cut: Option<String>,
    /// Whether it names crowds of its own, and says nothing of the pin's.
    pub(super) is_of_others: bool,
    users: Option<(Vec<UserId>, Option<Phones>)>,
    /// Whether the last column offered was taken.
    has_last: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Drawing {
    Table,
    /// A tile for each column. The first row is today's; then come these two, where there are such.
    Tiles {
        earlier: bool,
        baseline: Option<String>,
    },
    /// A table with a bar in each row.
    Bars,
    /// Upright bars, stacked where several columns are drawn.
    Columns,
    /// Along the first column, which holds numbers.
    Lines,
    /// The drawn columns are shaded.
    Heat {
        has_total_row: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// Text, dates, counts and sums.
    Plain,
    Mean,
    /// The cells are in percent already.
    Percent,
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Listed,
    Drawn,
    /// Drawn in grey beside the crowd's, and not listed.
    Baseline,
    /// In sheets only.
    Aside,
    /// Also only in sheets: "no" in a row of a period that is covered in part.
    Complete,
}

impl Look {
    pub fn spell(self, cell: Option<&Value>) -> String {
        let Some(Value::Number(number)) = cell else {
            return cell.map_or(words::NOTHING.to_owned(), words::value);
        };
        match self {
            Self::Plain => words::figure(*number),
            Self::Mean => spelling::mean(Some(*number)),
            Self::Percent => spelling::percent(Some(*number)),
            Self::Index => spelling::index(Some(*number)),
        }
    }
}

impl Exhibit {
    pub fn new(drawing: Drawing) -> Self {
        Self {
            grid: Grid::default(),
            styles: Vec::new(),
            listed: if matches!(drawing, Drawing::Table | Drawing::Bars) {
                USUALLY_LISTED
            } else {
                usize::MAX
            },
            drawing,
            about: Vec::new(),
            notes: Vec::new(),
            cut: None,
            is_of_others: false,
            users: None,
            has_last: false,
        }
    }

    pub fn values(
        mut self,
        heading: impl Into<String>,
        look: Look,
        cells: impl IntoIterator<Item = Option<Value>>,
    ) -> Self {
        self.styles.push((look, Role::Listed));
        Self { grid: self.grid.values(heading, cells), has_last: true, ..self }
    }

    pub fn texts<T: ToString>(self, heading: impl Into<String>, cells: impl IntoIterator<Item = T>) -> Self {
        self.values(heading, Look::Plain, cells.into_iter().map(|cell| Some(Value::Text(cell.to_string()))))
    }

    pub fn counts(self, heading: impl Into<String>, cells: impl IntoIterator<Item = u64>) -> Self {
        self.values(heading, Look::Plain, cells.into_iter().map(|cell| Some(Value::number(cell))))
    }

    /// A column with no figure in it, such as an index with no baseline, is left out.
    pub fn numbers(
        self,
        heading: impl Into<String>,
        look: Look,
        cells: impl IntoIterator<Item = Option<Decimal>>,
    ) -> Self {
        let cells = Vec::from_iter(cells.into_iter().map(|cell| cell.map(Value::Number)));
        match cells.iter().any(Option::is_some) {
            true => self.values(heading, look, cells),
            false => Self { has_last: false, ..self },
        }
    }

    /// Values of a measure, which may read as percentages or names.
    pub fn noted(
        self,
        heading: impl Into<String>,
        (look, notation): (Look, Notation),
        cells: impl IntoIterator<Item = Option<Value>>,
    ) -> Self {
        let read = |cell: Value| match notation {
            Notation::Plain => Some(cell),
            Notation::Percentage => cell.as_number()?.to_percent().map(Value::Number),
            Notation::Names(_) => Some(Value::Text(notation.value(&cell))),
        };
        let look = if notation == Notation::Percentage { Look::Percent } else { look };
        self.values(heading, look, cells.into_iter().map(|cell| read(cell?)))
    }

    /// Of the column just given.
    pub fn role(mut self, role: Role) -> Self {
        if let Some(style) = self.styles.last_mut().filter(|_| self.has_last) {
            style.1 = role;
        }
        self
    }

    pub fn listing(self, listed: usize) -> Self {
        Self { listed, ..self }
    }

    pub fn about(mut self, parts: impl IntoIterator<Item = String>) -> Self {
        self.about.extend(parts);
        self
    }

    pub fn note(mut self, note: impl Into<Option<String>>) -> Self {
        self.notes.extend(note.into());
        self
    }

    pub fn cut(self, cut: Option<String>) -> Self {
        Self { cut, ..self }
    }

    pub fn of_others(self, is_of_others: bool) -> Self {
        Self { is_of_others, ..self }
    }

    /// Each row is about one of these.
    pub fn of_users(self, users: Vec<UserId>, phones: Option<Phones>) -> Self {
        Self { users: Some((users, phones)), ..self }
    }

    /// Takes the table out, by way of the gate.
    pub(super) fn clear(&mut self, scope: &Scope) -> Result<Cleared> {
        let grid = std::mem::take(&mut self.grid);
        match &self.users {
            Some(_) if scope.is_on_server && Gate::is_open(&scope.snapshot) => Gate::clear(scope, grid),
            Some((users, phones)) => Ok(Gate::new(scope, phones.as_ref())?.clear_users(grid, users)),
            None => Gate::clear(scope, grid),
        }
    }
}
