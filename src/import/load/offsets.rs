//! What the cells of a date column tell of their time zone.

use foldhash::HashMap;

use crate::import::cell::Moment;
use crate::model::{Day, MILLIS_PER_DAY, Offsets, Zone};

/// A zone's clocks change no more often than this in a year.
const CHANGES_A_YEAR: i64 = 4;

/// For each day and offset from UTC, the earliest time that was written with it.
#[derive(Default)]
pub struct SeenOffsets(HashMap<(Day, i32), u32>);

impl SeenOffsets {
    pub fn note(&mut self, moment: Moment, seconds: i32) {
        let millis = moment.millis.unwrap_or(0);
        self.0.entry((moment.day, seconds)).and_modify(|first| *first = millis.min(*first)).or_insert(millis);
    }

    pub fn add(&mut self, more: Self) {
        more.0
            .into_iter()
            .for_each(|((day, seconds), millis)| self.note(Moment { day, millis: Some(millis) }, seconds));
    }

    /// The table's zone with these rows in it. They overrule what older rows told of the same days, though not a
    /// zone that the analyst chose. Offsets that no one zone could have tell nothing.
    pub fn settle(self, known: Option<Zone>) -> Option<Zone> {
        let written = |((day, seconds), millis): ((Day, i32), u32)| {
            (i64::from(day.0) * MILLIS_PER_DAY + i64::from(millis), seconds)
        };
        let mut points = Vec::from_iter(self.0.into_iter().map(written));
        points.sort_unstable();
        let span = points.first().zip(points.last()).map(|(first, last)| first.0..=last.0);
        match (known, span) {
            (known, None) | (known @ Some(Zone::Named(_)), _) => return known,
            (Some(Zone::Written(older)), Some(span)) => {
                points.extend(older.0.into_iter().filter(|(at, _)| !span.contains(at)))
            }
            (None, Some(_)) => {}
        }
        points.sort_unstable();
        let runs = Vec::from_iter(points.chunk_by(|a, b| a.1 == b.1));
        let years = (points.last()?.0 - points.first()?.0) / (365 * MILLIS_PER_DAY) + 1;
        // A run keeps its last time too, so that a file of days in between cannot change it.
        let mut ends = Vec::from_iter(runs.iter().flat_map(|run| [run[0], run[run.len() - 1]]));
        ends.dedup();
        (runs.len() as i64 <= 1 + years * CHANGES_A_YEAR).then_some(Zone::Written(Offsets(ends)))
    }
}
