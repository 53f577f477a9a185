//! Calendar days and periods, free of zone, locale and clock.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use jiff::SignedDuration;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::Error;

const EPOCH: Date = Date::constant(1970, 1, 1);
const SECONDS_PER_DAY: i64 = 86_400;
/// 1 January of the year 1, to 31 December 9999.
pub const CALENDAR: RangeInclusive<Day> = Day(-719_162)..=Day(2_932_896);

/// Days since 1 January 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "Date", from = "Date")]
pub struct Day(pub i32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Day,
    /// From Monday.
    Week,
    Month,
    Quarter,
    Year,
}

impl Day {
    pub fn from_ymd(year: i16, month: i8, day: i8) -> Option<Self> {
        Date::new(year, month, day).ok().map(Self::from)
    }

    /// Saturates at the ends of the calendar.
    pub fn date(self) -> Date {
        EPOCH.saturating_add(SignedDuration::from_secs(i64::from(self.0) * SECONDS_PER_DAY))
    }

    /// By the machine's clock. Figures never go by this; only contact history and reminders do.
    pub fn today() -> Self {
        jiff::tz::TimeZone::system().to_datetime(jiff::Timestamp::now()).date().into()
    }

    pub fn plus(self, days: i32) -> Self {
        Self(self.0.saturating_add(days))
    }
}

impl Period {
    pub const ALL: [Self; 5] = [Self::Day, Self::Week, Self::Month, Self::Quarter, Self::Year];

    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
            Self::Quarter => "quarter",
            Self::Year => "year",
        }
    }

    fn months(self) -> Option<i32> {
        match self {
            Self::Day | Self::Week => None,
            Self::Month => Some(1),
            Self::Quarter => Some(3),
            Self::Year => Some(12),
        }
    }

    /// Numbers the periods of this length consecutively.
    pub fn number(self, day: Day) -> i32 {
        match (self, self.months()) {
            (_, Some(months)) => {
                let date = day.date();
                (i32::from(date.year()) * 12 + i32::from(date.month()) - 1).div_euclid(months)
            }
            // Day 0 is a Thursday.
            (Self::Week, _) => day.plus(3).0.div_euclid(7),
            _ => day.0,
        }
    }

    pub fn first_day(self, number: i32) -> Day {
        match (self, self.months()) {
            (_, Some(months)) => {
                let month = number.saturating_mul(months);
                let outside = if month < 0 { Day::from(Date::MIN) } else { Day::from(Date::MAX).plus(1) };
                i16::try_from(month.div_euclid(12))
                    .ok()
                    .and_then(|year| Day::from_ymd(year, month.rem_euclid(12) as i8 + 1, 1))
                    .unwrap_or(outside)
            }
            (Self::Week, _) => Day(number.saturating_mul(7)).plus(-3),
            _ => Day(number),
        }
    }

    pub fn days(self, number: i32) -> RangeInclusive<Day> {
        self.first_day(number)..=self.first_day(number.saturating_add(1)).plus(-1)
    }

    /// Offset 0 holds `as_of`, and -1 is the last complete period: the same one on its last day.
    pub fn relative(self, as_of: Day, offset: i32) -> RangeInclusive<Day> {
        let counted_from = if offset < 0 { as_of.plus(1) } else { as_of };
        self.days(self.number(counted_from).saturating_add(offset))
    }
}

impl From<Date> for Day {
    fn from(date: Date) -> Self {
        Self((date.duration_since(EPOCH).as_secs() / SECONDS_PER_DAY) as i32)
    }
}

impl From<Day> for Date {
    fn from(day: Day) -> Self {
        day.date()
    }
}

/// "2026-12-31", and in the alternate form "31 Dec 2026".
impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() { write!(f, "{}", self.date().strftime("%-d %b %Y")) } else { self.date().fmt(f) }
    }
}

impl FromStr for Day {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // 31-12-26 would otherwise be read as a day in the year 31.
        let date = Date::strptime("%Y-%m-%d", text.trim()).ok().filter(|_| text.trim().find('-') == Some(4));
        date.map(Self::from)
            .ok_or_else(|| Error::invalid(format!("\"{text}\" is not a date; write it like 2026-12-31")))
    }
}

pub const MILLIS_PER_DAY: i64 = 86_400_000;

#[cfg(test)]
mod tests {
    use super::*;

    fn relative(period: Period, as_of: &str, offset: i32) -> String {
        let days = period.relative(as_of.parse().unwrap(), offset);
        format!("{} {}", days.start(), days.end())
    }

    #[test]
    fn a_period_is_complete_on_its_last_day() {
        assert_eq!(relative(Period::Month, "2026-12-31", 0), "2026-12-01 2026-12-31");
        assert_eq!(relative(Period::Month, "2026-12-31", -1), "2026-12-01 2026-12-31");
        assert_eq!(relative(Period::Month, "2026-12-30", -1), "2026-11-01 2026-11-30");
        assert_eq!(relative(Period::Quarter, "2026-02-10", -2), "2025-07-01 2025-09-30");
    }

    #[test]
    fn weeks_start_on_monday() {
        assert_eq!(relative(Period::Week, "2026-12-31", 0), "2026-12-28 2027-01-03");
        assert_eq!(relative(Period::Week, "1969-12-28", -1), "1969-12-22 1969-12-28");
    }

    #[test]
    fn far_offsets_hold_no_day() {
        assert!(Period::Year.relative(Day(0), i32::MAX).is_empty());
        assert!(Period::Month.relative(Day(0), i32::MIN).is_empty());
    }
}
