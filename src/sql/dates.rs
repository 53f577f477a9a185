//! Date arithmetic in the three dialects. Each number here is a whole one.

use super::Dialect::{self, Clickhouse};
use crate::model::{DateFunction, Day, Offsets, Result, Zone};

/// A month and a day, as in 229.
const LEAP_DAY: i32 = 229;

impl Dialect {
    pub(super) fn days_between(self, from: &str, to: &str) -> String {
        if self == Clickhouse { format!("dateDiff('day', {from}, {to})") } else { format!("({to} - {from})") }
    }

    pub(super) fn plus_days(self, date: &str, days: &str) -> String {
        match self {
            Clickhouse => format!("addDays({date}, toInt32({days}))"),
            _ => format!("({date} + CAST({days} AS INTEGER))"),
        }
    }

    /// An instant as a zone's clocks show it, and not the connection's. A time without a zone stays as it is.
    pub(super) fn on_clocks_of(self, cell: &str, zone: &Zone) -> Result<String> {
        let instant =
            |zone: &str| format!("(CAST({cell} AS TIMESTAMPTZ) AT TIME ZONE {})", self.literal(zone));
        let shown = match zone {
            // There a column has a zone of its own, which no connection changes.
            _ if self == Clickhouse => return Ok(cell.to_owned()),
            Zone::Named(name) if !name.starts_with(['+', '-']) => instant(name),
            _ => {
                let (utc, Offsets(offsets)) = (instant("UTC"), zone.offsets((Day(0), Day(0)))?);
                let since = |(written, seconds): &(i64, i32)| {
                    format!(
                        "WHEN EXTRACT(EPOCH FROM {utc}) >= {} THEN {seconds} ",
                        written / 1000 - i64::from(*seconds)
                    )
                };
                let first = offsets.first().map_or(0, |(_, seconds)| *seconds);
                let changes = String::from_iter(offsets.iter().rev().map(since));
                format!("{utc} + (CASE {changes}ELSE {first} END) * INTERVAL '1 second'")
            }
        };
        let type_of = if self == Self::Postgres { "pg_typeof" } else { "typeof" };
        let is_instant = format!("lower(CAST({type_of}({cell}) AS TEXT)) = 'timestamp with time zone'");
        Ok(format!("CASE WHEN {is_instant} THEN {shown} ELSE CAST({cell} AS TIMESTAMP) END"))
    }

    /// Of a date or a time in any type. A date alone has none.
    pub(super) fn hour(self, moment: &str) -> String {
        let digits = format!("NULLIF(substr({}, 12, 2), '')", self.text(moment));
        if self == Clickhouse {
            format!("toInt32OrNull({digits})")
        } else {
            format!("CAST({digits} AS INTEGER)")
        }
    }

    /// Its time of day as nine digits, `HHMMSSmmm`, whatever zone follows. A date alone is at midnight.
    pub(super) fn clock_digits(self, moment: &str) -> String {
        let clock = self.replace_all(&format!("substr({}, 12)", self.text(moment)), "[:.]|[^0-9:.].*", "");
        format!("rpad({clock}, 9, '0')")
    }

    /// Wide enough for milliseconds.
    pub(super) fn whole(self, number: &str) -> String {
        if self == Clickhouse { format!("toInt64({number})") } else { format!("CAST({number} AS BIGINT)") }
    }

    /// As [`DateFunction::of`] does.
    pub(super) fn of_date(self, function: DateFunction, date: &str, as_of: Option<Day>) -> String {
        let part = |standard: &str, own: &str| match self {
            Clickhouse => format!("toInt32({own}({date}))"),
            _ => format!("CAST(EXTRACT({standard} FROM {date}) AS INTEGER)"),
        };
        let (year, month, day) =
            (part("YEAR", "toYear"), part("MONTH", "toMonth"), part("DAY", "toDayOfMonth"));
        let (as_of, month_and_day) = (as_of.unwrap_or(Day(0)), format!("({month} * 100 + {day})"));
        let (today, this_year) = (as_of.date(), as_of.date().year());
        let now = i32::from(today.month()) * 100 + i32::from(today.day());
        match function {
            DateFunction::Year => year,
            DateFunction::Month => month,
            DateFunction::Day => day,
            DateFunction::Weekday => part("ISODOW", "toDayOfWeek"),
            DateFunction::DaysSince => self.days_between(date, &self.day_literal(as_of)),
            DateFunction::YearsSince => {
                let reached = if now == LEAP_DAY - 1 && !today.in_leap_year() { LEAP_DAY } else { now };
                format!("({this_year} - {year} - CASE WHEN {month_and_day} > {reached} THEN 1 ELSE 0 END)")
            }
            DateFunction::DaysToAnniversary => {
                let make = if self == Clickhouse { "makeDate32" } else { "make_date" };
                let in_year = |year: i16| {
                    let last = if Day::from_ymd(year, 2, 29).is_some() { 29 } else { 28 };
                    format!(
                        "{make}({year}, {month}, CASE WHEN {month_and_day} = {LEAP_DAY} THEN {last} ELSE {day} END)"
                    )
                };
                let (this, next) = (in_year(this_year), in_year(this_year + 1));
                let coming = format!("CASE WHEN {month_and_day} < {now} THEN {next} ELSE {this} END");
                self.days_between(&self.day_literal(as_of), &coming)
            }
        }
    }
}
