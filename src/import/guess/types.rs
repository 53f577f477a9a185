//! A column's type and spelling, from its name and all that is known of its cells.

use super::evidence::{Evidence, MARKS, ORDERS};
use crate::import::terms::{Choices, Question, quoted};
use crate::import::{cell, names};
use crate::model::ValueType;
use crate::model::recipe::{DateOrder, DecimalMark, Recipe};
use crate::words;

pub fn value_type(name: &str, cells: &Evidence) -> ValueType {
    let most = |count: u64| count > 0 && count * 2 >= cells.filled;
    let is_amount = names::is_amount(name) || names::is_price(name) || names::quantity_rank(name).is_some();
    let is_id = names::is_id(name) || names::is_code(name);
    // Notes and sums that someone has typed beside the table.
    let is_margin = names::has(name, "column") && (cells.filled - cells.numbers) * 10 > cells.filled;
    let is_date = if names::is_date(name) && !is_amount {
        most(cells.dates) || cells.nearly_all(cells.dates + cells.numeric_dates)
    } else {
        cells.nearly_all(cells.dates + if is_id || is_amount { 0 } else { cells.compact_dates })
    };
    let is_number = if is_amount {
        most(cells.numbers) && !(cells.bands > 0 && names::is_price(name) && !cells.nearly_all(cells.numbers))
    } else {
        !is_id
            && !is_margin
            && cells.nearly_all(cells.numbers)
            && cells.alphanumerics == 0
            && (cells.long_fractions == 0 || names::as_uid(name).is_none())
            && cells.codes == 0
            && cells.long < cells.filled
            && cells.bands * 50 <= cells.filled
            && cells.currencies.len() < 2
    };
    match () {
        _ if is_date => ValueType::Date,
        _ if is_number => ValueType::COUNT,
        _ if names::is(name, "tags")
            || cells.nearly_all(cells.bracketed)
            || (cells.lists > 0 && names::has(name, "tag label interest 标签")) =>
        {
            ValueType::Tags
        }
        _ => ValueType::TEXT,
    }
}

/// What settles a column's spelling where its own cells do not: the analyst, the other columns, the recipe.
pub struct Spellings<'a> {
    pub choices: &'a Choices,
    pub recipe: &'a Recipe,
    pub numbers: Vec<&'a Evidence>,
    pub dates: Vec<&'a Evidence>,
    pub delimiter: Option<char>,
}

/// The mark that more of the cells fit.
fn proven_mark(cells: &Evidence) -> Option<DecimalMark> {
    let [point, comma] = cells.by_mark;
    (point != comma).then(|| MARKS[usize::from(comma > point)])
}

/// The orders that fit the most cells.
fn fitting_orders(cells: &Evidence) -> Vec<DateOrder> {
    let most = cells.by_order.iter().map(|(count, _)| *count).max().unwrap_or(0);
    let length = |at: usize| cells.by_order[at].1.map_or(0, |(first, last)| last.0 - first.0);
    let mut fitting: Vec<usize> = (0..3).filter(|at| cells.by_order[*at].0 == most).collect();
    // Most dates with short years can be read year first, which scatters them over decades if it is wrong.
    if fitting.iter().any(|at| *at != 2 && length(*at) <= length(2).max(366)) {
        fitting.retain(|at| *at != 2);
    }
    fitting.into_iter().map(|at| ORDERS[at]).collect()
}

fn only<T: PartialEq>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|first| all.all(|other| other == *first))
}

impl Spellings<'_> {
    /// Whether more of a column's cells could settle what these leave open.
    pub fn is_open(&self) -> bool {
        let mark = |cells: &&Evidence| cells.two_numbers.is_some() && proven_mark(cells).is_none();
        let order = |cells: &&Evidence| cells.two_dates.is_some() && fitting_orders(cells).len() > 1;
        (self.choices.answers.decimal_mark.is_none() && self.numbers.iter().any(mark))
            || (self.choices.answers.date_order.is_none() && self.dates.iter().any(order))
            || self.dates.iter().any(|cells| cells.may_be_half_swapped())
    }

    /// The mark that the columns agree on, for files to come.
    pub fn table_mark(&self) -> Option<DecimalMark> {
        let proven = only(self.numbers.iter().filter_map(|cells| proven_mark(cells)));
        let remembered =
            self.recipe.answers.decimal_mark.filter(|_| self.recipe.decimal_mark_with == self.delimiter);
        self.choices.answers.decimal_mark.or(proven).or(remembered)
    }

    pub fn table_order(&self) -> Option<DateOrder> {
        let proven = only(self.dates.iter().filter_map(|cells| only(fitting_orders(cells).into_iter())));
        self.choices.answers.date_order.or(proven).or(self.recipe.answers.date_order)
    }

    pub fn mark(&self, name: &str, cells: &Evidence) -> Result<DecimalMark, Question> {
        if let Some(mark) = proven_mark(cells).or(self.table_mark()) {
            return Ok(self.choices.answers.decimal_mark.unwrap_or(mark));
        }
        // Programs that write a decimal comma part their cells with something else.
        let is_plain = |cell: &&String| match self.delimiter {
            _ if self.recipe.answers.decimal_mark == Some(DecimalMark::Comma) => false,
            Some(';') => false,
            Some(',') => cells.currencies.iter().all(|currency| *currency != "EUR"),
            _ => cell.contains('.') && cells.currencies.is_empty(),
        };
        let Some(cell) = cells.two_numbers.as_ref().filter(|cell| !is_plain(cell)) else {
            return Ok(DecimalMark::Point);
        };
        let mut question = Question::new(format!(
            "In {name}, is the point or the comma the decimal mark? {} can be either.",
            quoted(cell)
        ));
        for (mark, word) in MARKS.into_iter().zip(["point", "comma"]) {
            let value = cell::number(cell, mark).map(|number| number.value.to_string());
            question = question
                .answer(format!("The {word}"), format!("--decimal {word}"), move |choices| {
                    choices.answers.decimal_mark = Some(mark)
                })
                .showing(value.unwrap_or_default());
        }
        Err(question)
    }

    pub fn order(&self, name: &str, cells: &Evidence) -> Result<DateOrder, Question> {
        let fitting = fitting_orders(cells);
        let known =
            self.choices.answers.date_order.or(self.table_order().filter(|order| fitting.contains(order)));
        let Some(cell) = cells.two_dates.as_ref().filter(|_| fitting.len() > 1 && known.is_none()) else {
            return Ok(known.unwrap_or(fitting[0]));
        };
        let mut question = Question::new(format!(
            "In {name}, does the day or the month come first? {} can be either.",
            quoted(cell)
        ));
        for (order, word) in
            ORDERS.into_iter().zip(["Day", "Month", "Year"]).filter(|(order, _)| fitting.contains(order))
        {
            let flag = format!("--date-order {}-first", word.to_lowercase());
            question = question
                .answer(format!("{word} first"), flag, move |choices| {
                    choices.answers.date_order = Some(order)
                })
                .showing(cell::date(cell, order).map(|moment| words::day(moment.day)).unwrap_or_default());
        }
        Err(question)
    }
}
