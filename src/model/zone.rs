//! The time zone of a table's times, which matters only where they meet another table's.

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::{Day, Error, MILLIS_PER_DAY, Result};

/// A warehouse goes on growing, so a zone's changes are listed this far past a table's last day.
const DAYS_AHEAD: i32 = 2 * 366;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Zone {
    /// Such as `Asia/Shanghai` or `+08:00`.
    Named(String),
    /// As the cells told.
    Written(Offsets),
}

/// Each written time, in milliseconds since 1970, from which clocks are so many seconds ahead of UTC. In
/// order; the first holds for all earlier times too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Offsets(pub Vec<(i64, i32)>);

pub fn time_zone(name: &str) -> Result<TimeZone> {
    DateTimeParser::new().parse_time_zone(name.trim()).map_err(|_| {
        Error::invalid(format!("\"{name}\" is no time zone; try one like Asia/Shanghai or +08:00"))
    })
}

impl Zone {
    /// Over a table's days.
    pub fn offsets(&self, (first, last): (Day, Day)) -> Result<Offsets> {
        let zone = match self {
            Self::Written(Offsets(points)) => {
                return Ok(Offsets(points.chunk_by(|a, b| a.1 == b.1).map(|run| run[0]).collect()));
            }
            Self::Named(name) => time_zone(name)?,
        };
        let [from, to] = [first.plus(-1), last.plus(DAYS_AHEAD)].map(|day| i64::from(day.0) * MILLIS_PER_DAY);
        let start = Timestamp::from_millisecond(from).unwrap_or_default();
        let mut offsets = vec![(from, zone.to_offset(start).seconds())];
        for change in zone.following(start).take_while(|change| change.timestamp().as_millisecond() < to) {
            // An hour that clocks skip, or show twice, goes by the offset before.
            let (before, after) = (offsets[offsets.len() - 1].1, change.offset().seconds());
            offsets.push((change.timestamp().as_millisecond() + i64::from(before.max(after)) * 1000, after));
        }
        Ok(Offsets(offsets))
    }
}

impl Offsets {
    /// A written time as UTC's clocks show it.
    pub fn instant(&self, written: i64) -> i64 {
        let since = self.0.partition_point(|(from, _)| *from <= written).saturating_sub(1);
        written - self.0.get(since).map_or(0, |(_, seconds)| i64::from(*seconds) * 1000)
    }
}
