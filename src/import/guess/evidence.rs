//! What the cells of each column could be.

use std::collections::BTreeSet;

use crate::import::cell;
use crate::import::cell::Moment;
use crate::model::recipe::{DateOrder, DecimalMark};
use crate::model::{Day, TAG_SEPARATORS};

pub const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];
pub const ORDERS: [DateOrder; 3] = [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst];
/// Unix times from 2001 to 2039, in seconds.
const UNIX_TIMES: std::ops::Range<u64> = 1_000_000_000..2_200_000_000;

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
    /// Like `B1003`, `12 bis` and `XL`.
    pub alphanumerics: u64,
    /// Like `1.23457E+17`.
    pub rounded: u64,
    unix_times: u64,
    /// Dates written year first, and the others.
    iso_dates: Dates,
    other_dates: Dates,
    /// Like `[vip, new]`.
    pub bracketed: u64,
    pub lists: u64,
    pub emails: u64,
    pub currencies: BTreeSet<&'static str>,
}

/// Dates, for telling whether a spreadsheet has mistaken their days for months.
#[derive(Clone, Copy, Default)]
struct Dates {
    /// Those that would be another date with day and month swapped, and those that would be none.
    swappable: u64,
    certain: u64,
    span: Option<(Day, Day)>,
    swapped_span: Option<(Day, Day)>,
}

impl Dates {
    fn see(&mut self, moment: Moment) {
        let (day, swapped) = (moment.day, moment.swapped().map(|swapped| swapped.day));
        self.add(Self {
            swappable: u64::from(swapped.is_some_and(|swapped| swapped != day)),
            certain: u64::from(swapped.is_none()),
            span: Some((day, day)),
            swapped_span: swapped.zip(swapped),
        });
    }

    fn add(&mut self, other: Self) {
        (self.swappable, self.certain) = (self.swappable + other.swappable, self.certain + other.certain);
        (self.span, self.swapped_span) =
            (union(self.span, other.span), union(self.swapped_span, other.swapped_span));
    }
}

impl Evidence {
    pub fn see(&mut self, cell: &str) {
        let text = cell::text(cell);
        if cell::is_null(text) {
            return;
        }
        self.filled += 1;
        self.lists += u64::from(text.contains(TAG_SEPARATORS));
        self.bracketed += u64::from(cell::bracketed(text).is_some());
        self.emails += u64::from(text.contains('@'));
        if text.len() > 64 || !text.contains(char::is_numeric) {
            self.alphanumerics +=
                u64::from(text.len() <= 3 && text.bytes().all(|byte| byte.is_ascii_uppercase()));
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
            self.rounded += u64::from(cell::is_rounded(text));
            let is_unix_time =
                |number: u64| [1, 1000].iter().any(|unit| UNIX_TIMES.contains(&(number / unit)));
            self.unix_times += u64::from(text.parse().is_ok_and(is_unix_time));
            self.long += u64::from(text.len() > 15 && text.bytes().all(|byte| byte.is_ascii_digit()));
        } else {
            let is_band = text.ends_with('+')
                || text.starts_with(['<', '>', '≤', '≥'])
                || text.matches('-').count() == 1;
            self.bands += u64::from(is_band);
            self.alphanumerics +=
                u64::from(text.starts_with(char::is_alphanumeric) && text.contains(char::is_alphabetic));
        }
        let dates =
            ORDERS.map(|order| numbers[0].is_none().then(|| cell::written_date(text, order)).flatten());
        if dates.iter().any(Option::is_some) {
            self.dates += 1;
            for ((count, span), moment) in self.by_order.iter_mut().zip(dates) {
                *count += u64::from(moment.is_some());
                *span = union(*span, moment.map(|moment| (moment.day, moment.day)));
            }
            let kind = if cell::is_iso(text) { &mut self.iso_dates } else { &mut self.other_dates };
            dates[0].or(dates[1]).into_iter().for_each(|moment| kind.see(moment));
            let days = || dates.iter().flatten().map(|moment| moment.day);
            if self.two_dates.is_none() && days().min() != days().max() {
                self.two_dates = Some(text.to_owned());
            }
        } else if text.len() >= 5 && cell::numeric_date(text, &Default::default()).is_some() {
            self.numeric_dates += 1;
            self.compact_dates += u64::from(cell::compact_date(text).is_some());
        }
    }

    pub(super) fn add(&mut self, other: Self) {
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
        self.alphanumerics += other.alphanumerics;
        self.rounded += other.rounded;
        self.unix_times += other.unix_times;
        self.iso_dates.add(other.iso_dates);
        self.other_dates.add(other.other_dates);
        self.bracketed += other.bracketed;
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

    pub fn is_unix_times(&self) -> bool {
        self.filled > 0 && self.unix_times == self.filled
    }

    /// Whether a spreadsheet may have made dates of `02/03/2026`, the wrong way round, and left `25/03/2026` as text.
    pub fn may_be_half_swapped(&self) -> bool {
        let (made, left) = (self.iso_dates, self.other_dates);
        made.swappable > 0 && made.certain == 0 && left.certain > 0 && left.swappable == 0
    }

    /// Whether it has: swapped back, its dates lie closer to those that it left.
    pub fn is_half_swapped(&self) -> bool {
        let length = |span| union(span, self.other_dates.span).map_or(0, |(first, last)| last.0 - first.0);
        let (now, swapped) = (length(self.iso_dates.span), length(self.iso_dates.swapped_span));
        // Over whole years the two are about as long.
        self.may_be_half_swapped()
            && (swapped < now || (self.iso_dates.swappable >= 10 && swapped <= now + 12 && now > 300))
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
