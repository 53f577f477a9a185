//! The whole numbers that a formula can take from a date.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Day, Error, Result, ValueType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateFunction {
    Year,
    Month,
    Day,
    /// Monday is 1.
    Weekday,
    DaysSince,
    /// Whole years, which are full on each anniversary.
    YearsSince,
    /// 0 on the day.
    DaysToAnniversary,
}

impl DateFunction {
    pub const ALL: [Self; 7] = [
        Self::Year,
        Self::Month,
        Self::Day,
        Self::Weekday,
        Self::DaysSince,
        Self::YearsSince,
        Self::DaysToAnniversary,
    ];

    /// As crowd text spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Year => "year",
            Self::Month => "month",
            Self::Day => "day",
            Self::Weekday => "weekday",
            Self::DaysSince => "days_since",
            Self::YearsSince => "years_since",
            Self::DaysToAnniversary => "days_to_anniversary",
        }
    }

    pub fn reads_as_of(self) -> bool {
        matches!(self, Self::DaysSince | Self::YearsSince | Self::DaysToAnniversary)
    }

    pub fn result(self, argument: ValueType) -> Result<ValueType> {
        match (self, argument) {
            (_, ValueType::Date) => Ok(ValueType::COUNT),
            (Self::DaysSince, _) => Err(Error::invalid("days can only be counted since a date")),
            _ => Err(Error::invalid(format!(
                "{}(…) needs a date, and this is {}",
                self.name(),
                argument.name()
            ))),
        }
    }

    pub fn of(self, day: Day, as_of: Day) -> i32 {
        let this_year = || as_of.date().year();
        match self {
            Self::Year => day.date().year().into(),
            Self::Month => day.date().month().into(),
            Self::Day => day.date().day().into(),
            Self::Weekday => day.date().weekday().to_monday_one_offset().into(),
            Self::DaysSince => as_of.0.saturating_sub(day.0),
            Self::YearsSince => {
                let (date, year) = (day.date(), this_year());
                i32::from(year - date.year()) - i32::from(anniversary(date, year) > as_of)
            }
            Self::DaysToAnniversary => {
                let (date, year) = (day.date(), this_year());
                let next = Some(anniversary(date, year)).filter(|next| *next >= as_of);
                next.unwrap_or_else(|| anniversary(date, year + 1)).0 - as_of.0
            }
        }
    }
}

/// 29 February falls on the 28th in other years.
fn anniversary(date: Date, year: i16) -> Day {
    let on = |day| Day::from_ymd(year, date.month(), day);
    on(date.day()).or_else(|| on(28)).unwrap_or(Date::MAX.into())
}

#[cfg(test)]
mod tests {
    use super::DateFunction::*;

    #[test]
    fn a_leap_day_comes_round_on_the_28th() {
        let born = "2004-02-29".parse().unwrap();
        let on =
            |as_of: &str| [YearsSince, DaysToAnniversary].map(|part| part.of(born, as_of.parse().unwrap()));
        assert_eq!(
            ["2022-02-27", "2022-02-28", "2023-03-01", "2024-02-28", "2024-02-29"].map(on),
            [[17, 1], [18, 0], [19, 365], [19, 1], [20, 0]]
        );
    }
}
