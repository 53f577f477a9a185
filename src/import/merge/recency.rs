//! Which of two versions of a row is newer: by the order given, or else by the files' dates and then their age.
//! Names play no part. Where the signs disagree about rows that differ, it asks.

use std::cell::RefCell;
use std::cmp::Ordering::{self, Equal, Greater, Less};

use foldhash::HashMap;

use super::Merge;
use super::layer::Layer;
use crate::import::load::incoming::Incoming;
use crate::import::names;
use crate::import::read::File;
use crate::import::terms::{Choices, NewestBy, Question, Step};
use crate::model::recipe::{FileRecord, Mode};
use crate::model::{Column, ColumnId, Day, Origin, Table, TableKind, ValueType};
use crate::table::BLANK;

/// Files that were saved within this many nanoseconds may have been downloaded in any order.
const SAME_SITTING: u64 = 3_600_000_000_000;

/// What tells how recent a layer is.
#[derive(Clone, Default)]
struct Signs {
    /// The latest in each telling column.
    dates: Vec<Option<i64>>,
    modified: u64,
    rows: u64,
}

#[derive(Clone, Copy)]
struct Verdict {
    file_is_newer: bool,
    /// What would decide for the other layer, and what for the file.
    doubt: Option<[NewestBy; 2]>,
}

pub struct Recency<'a> {
    files: &'a [File],
    choices: &'a Choices,
    /// As it was before the merge.
    table: Table,
    telling: Vec<ColumnId>,
    of_files: Vec<Signs>,
    verdicts: RefCell<HashMap<(Layer, usize), Verdict>>,
}

impl<'a> Recency<'a> {
    pub fn new(merge: &Merge<'a>, incoming: &Incoming) -> Step<Self> {
        let table = merge.table()?.clone();
        let is_telling = |column: &&Column| {
            (column.value_type, &column.origin) == (ValueType::Date, &Origin::Stored)
                && (table.kind != TableKind::Activity
                    || table.roles.date == Some(column.id)
                    || names::is_time_of_change(&column.name))
        };
        let telling = Vec::from_iter(table.columns.iter().filter(is_telling).map(|column| column.id));
        let undated = |file: &File| Signs {
            dates: vec![None; telling.len()],
            modified: file.source.stamp.modified,
            rows: 0,
        };
        let mut of_files = Vec::from_iter(merge.files.iter().map(undated));
        for batch in &incoming.batches {
            let signs = &mut of_files[batch.file];
            signs.rows += batch.rows.len() as u64;
            for (latest, id) in signs.dates.iter_mut().zip(&telling) {
                *latest = (*latest).max(batch.rows.column(*id).and_then(|days| Some(days.span()?.1)));
            }
        }
        let (files, choices) = (merge.files, merge.choices);
        Ok(Self { files, choices, table, telling, of_files, verdicts: RefCell::default() })
    }

    /// For versions that do not differ, or where a mode has the last word.
    pub fn likely_newer(&self, file: usize, than: Layer) -> bool {
        self.verdict(than, file).file_is_newer
    }

    /// For versions that differ. `what` names the row in the question.
    pub fn is_newer(&self, file: usize, than: Layer, what: impl FnOnce() -> Step<String>) -> Step<bool> {
        let verdict = self.verdict(than, file);
        match verdict.doubt {
            Some(ways) => Err(self.ask(than, file, ways, &what()?).into()),
            None => Ok(verdict.file_is_newer),
        }
    }

    fn verdict(&self, held: Layer, file: usize) -> Verdict {
        *self.verdicts.borrow_mut().entry((held, file)).or_insert_with(|| self.weigh(held, file))
    }

    fn weigh(&self, held: Layer, file: usize) -> Verdict {
        let (own, source) = (&self.of_files[file], &self.files[file].source);
        let (other, order, is_ordered) = match held {
            Layer::Table { day } => (self.of_table(day), Greater, !source.is_unordered),
            Layer::File(held) => {
                (self.of_files[held].clone(), file.cmp(&held), self.files[held].source.turn != source.turn)
            }
        };
        let by = |sign: NewestBy| match sign {
            NewestBy::Dates => self.by_dates(own, &other),
            NewestBy::Age if own.modified == 0 || other.modified == 0 => Equal,
            NewestBy::Age => own.modified.cmp(&other.modified),
            NewestBy::Order => order,
            NewestBy::ReverseOrder => order.reverse(),
        };
        let sure = |ordering: Ordering| Verdict { file_is_newer: ordering == Greater, doubt: None };
        let second = if is_ordered { NewestBy::Order } else { NewestBy::Age };
        let is_table = matches!(held, Layer::Table { .. });
        let (likely, ways) = match (by(NewestBy::Dates), by(second)) {
            (Equal, Equal) if is_table => return sure(Greater),
            (Equal, Equal) => (order, [NewestBy::ReverseOrder, NewestBy::Order]),
            (Less, Greater) => (Less, [NewestBy::Dates, second]),
            // The table does not know which of its files a row came in.
            (Equal, Less) if is_table => (Less, [NewestBy::Age, NewestBy::Order]),
            (Equal, Greater)
                if is_table && own.modified > 0 && own.modified + SAME_SITTING < other.modified =>
            {
                (Greater, [NewestBy::Age, NewestBy::Order])
            }
            (Less, _) if self.has_older_file(held, own) => (Less, [NewestBy::Dates, NewestBy::Order]),
            (Greater, Less) => (Greater, [second, NewestBy::Dates]),
            (dates, second) => return sure(dates.then(second)),
        };
        let is_overruled = matches!(self.choices.mode, Some(Mode::Update | Mode::ReplaceDates));
        let of_mode = (is_overruled && (is_table || is_ordered)).then_some(order);
        let chosen = self.choices.newest_by.iter().map(|sign| by(*sign)).find(|ordering| ordering.is_ne());
        chosen.or(of_mode).map_or(Verdict { doubt: Some(ways), ..sure(likely) }, sure)
    }

    /// Later in some column and earlier in none. A few changed users say nothing by their dates.
    fn by_dates(&self, a: &Signs, b: &Signs) -> Ordering {
        let each = a.dates.iter().zip(&b.dates).filter_map(|(a, b)| Some(a.as_ref()?.cmp(b.as_ref()?)));
        let is_comparable = |earlier: &Signs, later: &Signs| {
            self.table.kind == TableKind::Activity || earlier.rows * 2 > later.rows
        };
        match (each.clone().any(Ordering::is_lt), each.clone().any(Ordering::is_gt)) {
            (true, false) if is_comparable(a, b) => Less,
            (false, true) if is_comparable(b, a) => Greater,
            _ => Equal,
        }
    }

    /// The files of the table that a row of this day may have come in.
    fn files_with(&self, day: i64) -> impl Iterator<Item = &FileRecord> {
        self.table.recipe.files().filter(move |file| {
            day == BLANK || file.days.is_some_and(|(first, last)| (first..=last).contains(&Day(day as i32)))
        })
    }

    fn has_older_file(&self, held: Layer, than: &Signs) -> bool {
        let Layer::Table { day } = held else { return false };
        let mut dates = self.telling.iter().zip(&than.dates);
        let last_day = dates.find(|(id, _)| self.table.roles.date == Some(**id)).and_then(|(_, last)| *last);
        self.files_with(day).any(|file| {
            file.stamp.modified < than.modified
                || file.days.is_some_and(|(_, last)| Some(last.0.into()) < last_day)
        })
    }

    fn of_table(&self, day: i64) -> Signs {
        let files = || self.files_with(day);
        let latest = |id: &ColumnId| {
            let of_files = files().filter_map(|file| file.days).map(|(_, last)| last).max();
            let of_rows =
                || self.table.runs.iter().filter_map(|run| run.days(*id)).map(|(_, last)| last).max();
            of_files.filter(|_| self.table.roles.date == Some(*id)).or_else(of_rows).map(|last| last.0.into())
        };
        Signs {
            dates: self.telling.iter().map(latest).collect(),
            modified: files().map(|file| file.stamp.modified).max().unwrap_or(0),
            rows: self.table.rows(),
        }
    }

    fn ask(&self, held: Layer, file: usize, mut ways: [NewestBy; 2], what: &str) -> Question {
        let name_of = |file: usize| {
            let source = &self.files[file].source;
            let has_namesake = self.files.iter().filter(|other| other.source.name == source.name).count() > 1;
            let path = source.path.as_ref().filter(|_| has_namesake);
            path.map_or(source.name.clone(), |path| path.display().to_string())
        };
        let names = match held {
            Layer::Table { .. } => [format!("the table {}", self.table.name), name_of(file)],
            Layer::File(held) => [name_of(held), name_of(file)],
        };
        if matches!(held, Layer::File(held) if held > file) && ways[0] == NewestBy::ReverseOrder {
            ways.reverse();
        }
        let reason = |way: NewestBy, name: &str| match way {
            NewestBy::Dates => format!("{name} has the later dates"),
            NewestBy::Age => format!("{name} comes from a file that was saved later"),
            NewestBy::Order | NewestBy::ReverseOrder => format!("{name} comes later"),
        };
        let why = match ways.contains(&NewestBy::ReverseOrder) {
            true => "their dates and ages are the same".to_owned(),
            false => format!("{}, but {}", reason(ways[0], &names[0]), reason(ways[1], &names[1])),
        };
        let text = format!("Which is newer, {} or {}? They differ on {what}, and {why}.", names[0], names[1]);
        ways.into_iter().zip(names).fold(Question::new(text), |question, (way, name)| {
            let flag = match way {
                NewestBy::Dates => "--newest-by dates",
                NewestBy::Age => "--newest-by age",
                NewestBy::Order => "--newest-by order",
                NewestBy::ReverseOrder => "--newest-by reverse-order",
            };
            question.answer(format!("Go by {name}"), flag, move |choices| choices.newest_by.push(way))
        })
    }
}
