//! What the cells of each column could be, from the start of the files or from all of them.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::import::cell;
use crate::import::question::Step;
use crate::import::read::{self, Body, File};
use crate::model::recipe::{DateOrder, DecimalMark};
use crate::model::{Day, Progress, TAG_SEPARATORS, fold_case, same_name};

pub const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];
pub const ORDERS: [DateOrder; 3] = [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst];
const FILES_SAMPLED: usize = 6;
const CELLS_KEPT: usize = 2000;

/// Counts of cells.
#[derive(Clone, Default)]
pub struct Evidence {
    /// Those that are neither empty nor a word for a blank.
    pub filled: u64,
    pub numbers: u64,
    /// Under each of [`MARKS`].
    pub by_mark: [u64; 2],
    /// Numbers other than zero: the plain ones, and the percentages.
    pub by_percent: [u64; 2],
    /// A cell that is another number under each mark.
    pub two_numbers: Option<String>,
    pub dates: u64,
    /// Under each of [`ORDERS`], with the first and last day.
    pub by_order: [(u64, Option<(Day, Day)>); 3],
    pub two_dates: Option<String>,
    /// Dates in digits, and those among them like `20261231`.
    pub numeric_dates: u64,
    pub compact_dates: u64,
    /// Digits with a leading zero, or like a phone number.
    pub codes: u64,
    /// More digits than a spreadsheet keeps.
    pub long: u64,
    /// As many, with a point among them, as in the ids of web visitors.
    pub long_fractions: u64,
    /// Like `65+` and `18-24`.
    pub bands: u64,
    pub lists: u64,
    pub emails: u64,
    pub currencies: BTreeSet<&'static str>,
}

pub struct Survey {
    /// The columns of all the files, in order of first appearance.
    pub names: Vec<String>,
    /// For each file, which of `names` each of its columns is.
    pub columns: Vec<Vec<usize>>,
    pub evidence: Vec<Evidence>,
    /// The first cells of each column.
    pub cells: Vec<Vec<String>>,
    /// Whether the evidence is of every cell.
    pub is_whole: bool,
}

impl Evidence {
    pub fn see(&mut self, cell: &str) {
        let text = cell::text(cell);
        if cell::is_null(text) {
            return;
        }
        self.filled += 1;
        self.lists += u64::from(text.contains(TAG_SEPARATORS));
        self.emails += u64::from(text.contains('@'));
        if text.len() > 64 || !text.contains(char::is_numeric) {
            return;
        }
        let numbers = MARKS.map(|mark| cell::number(cell, mark));
        if let Some(number) = numbers[0].or(numbers[1]) {
            self.numbers += 1;
            (0..2).for_each(|mark| self.by_mark[mark] += u64::from(numbers[mark].is_some()));
            if self.two_numbers.is_none() && numbers.iter().all(Option::is_some) && numbers[0] != numbers[1] {
                self.two_numbers = Some(text.to_owned());
            }
            self.currencies.extend(number.currency);
            number.is_percent().iter().for_each(|is| self.by_percent[usize::from(*is)] += 1);
            self.long_fractions += u64::from(text.len() > 18 && text.contains('.'));
            self.codes += u64::from(is_code(text));
            self.long += u64::from(text.len() > 15 && text.bytes().all(|byte| byte.is_ascii_digit()));
        } else {
            let is_band = text.ends_with('+')
                || text.starts_with(['<', '>', '≤', '≥'])
                || text.matches('-').count() == 1;
            self.bands += u64::from(is_band);
        }
        let dates =
            ORDERS.map(|order| numbers[0].is_none().then(|| cell::written_date(text, order)).flatten());
        if dates.iter().any(Option::is_some) {
            self.dates += 1;
            for ((count, span), moment) in self.by_order.iter_mut().zip(dates) {
                *count += u64::from(moment.is_some());
                *span = union(*span, moment.map(|moment| (moment.day, moment.day)));
            }
            let days = || dates.iter().flatten().map(|moment| moment.day);
            if self.two_dates.is_none() && days().min() != days().max() {
                self.two_dates = Some(text.to_owned());
            }
        } else if text.len() >= 5 && cell::numeric_date(text, &Default::default()).is_some() {
            self.numeric_dates += 1;
            self.compact_dates += u64::from(cell::compact_date(text).is_some());
        }
    }

    fn add(&mut self, other: Self) {
        self.filled += other.filled;
        self.numbers += other.numbers;
        self.dates += other.dates;
        self.numeric_dates += other.numeric_dates;
        self.compact_dates += other.compact_dates;
        self.codes += other.codes;
        self.long += other.long;
        self.long_fractions += other.long_fractions;
        self.by_percent.iter_mut().zip(other.by_percent).for_each(|(count, more)| *count += more);
        self.bands += other.bands;
        self.lists += other.lists;
        self.emails += other.emails;
        self.by_mark.iter_mut().zip(other.by_mark).for_each(|(count, more)| *count += more);
        for ((count, span), (more, wider)) in self.by_order.iter_mut().zip(other.by_order) {
            (*count, *span) = (*count + more, union(*span, wider));
        }
        self.two_numbers = self.two_numbers.take().or(other.two_numbers);
        self.two_dates = self.two_dates.take().or(other.two_dates);
        self.currencies.extend(other.currencies);
    }

    /// Whether this many are nearly all the cells.
    pub fn nearly_all(&self, count: u64) -> bool {
        let others = self.filled - count;
        count > 0 && (others * 10 <= self.filled || (others == 1 && self.filled >= 4))
    }
}

pub fn is_code(text: &str) -> bool {
    let digits = text.strip_prefix('+').unwrap_or(text);
    digits.bytes().all(|byte| byte.is_ascii_digit())
        && ((digits.len() > 1 && digits.starts_with('0'))
            || digits.len() > 19
            || (digits.len() > 9 && text.starts_with('+')))
}

fn union(a: Option<(Day, Day)>, b: Option<(Day, Day)>) -> Option<(Day, Day)> {
    a.into_iter().chain(b).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

fn evidence_of(body: &Body) -> Vec<Evidence> {
    let column = |column| {
        let mut evidence = Evidence::default();
        body.cells(column).for_each(|cell| evidence.see(cell));
        evidence
    };
    (0..body.file.sheet.names.len()).into_par_iter().map(column).collect()
}

impl Survey {
    /// Looks at the start of a few of the files.
    pub fn sample(files: &[File]) -> Step<Self> {
        let (mut names, mut places) = (Vec::new(), HashMap::default());
        let mut place = |name: &String| {
            *places.entry(fold_case(name).into_owned()).or_insert_with(|| {
                names.push(name.clone());
                names.len() - 1
            })
        };
        let columns = files.iter().map(|file| file.sheet.names.iter().map(&mut place).collect()).collect();
        let (evidence, cells) = (vec![Evidence::default(); names.len()], vec![Vec::new(); names.len()]);
        let mut survey = Self { names, columns, evidence, cells, is_whole: files.len() <= FILES_SAMPLED };
        for (index, file) in files.iter().enumerate().step_by(files.len().div_ceil(FILES_SAMPLED).max(1)) {
            let (body, is_all) = file.head(index)?;
            survey.is_whole &= is_all;
            survey.add(index, evidence_of(&body));
            if survey.cells.iter().all(Vec::is_empty) {
                for (own, column) in survey.columns[index].iter().enumerate() {
                    survey.cells[*column] =
                        body.cells(own).take(CELLS_KEPT).map(|cell| cell::text(cell).to_owned()).collect();
                }
            }
        }
        Ok(survey)
    }

    pub fn widen_to_all(&mut self, files: &[File], progress: &Progress) -> Step<()> {
        self.evidence.fill(Evidence::default());
        read::scan(files, progress, |wave| {
            for (file, evidence) in read::each_body(files, wave, |body| Ok((body.index, evidence_of(body))))?
            {
                self.add(file, evidence);
            }
            Ok(())
        })?;
        self.is_whole = true;
        Ok(())
    }

    fn add(&mut self, file: usize, evidence: Vec<Evidence>) {
        self.columns[file].iter().zip(evidence).for_each(|(column, more)| self.evidence[*column].add(more));
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|own| same_name(own, name.trim()))
    }
}
