//! Dates as people and programs write them. The day is the one written; an offset changes nothing.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::model::recipe::{DateOrder, DecimalMark};
use crate::model::{Day, composed, power_of_ten};

const DAY_MILLIS: i64 = 86_400_000;
/// Excel's number for 1 January 1970.
const EXCEL_EPOCH: i64 = 25_569;
/// The days by which a workbook that counts from 1904 is behind.
const DAYS_TO_1904: i64 = 1462;
/// Two-digit years below this are in this century.
const CENTURY_TURN: u32 = 50;

/// In English, German, French, Spanish, Portuguese, Italian and Dutch; three letters are enough.
const MONTHS: [&str; 12] = [
    "january januar janvier enero janeiro gennaio januari",
    "february februar février fevrier febrero fevereiro febbraio februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august août aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dezembro dicembre",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const FILLERS: [&str; 18] = [
    "t", "at", "of", "de", "à", "um", "uhr", "st", "nd", "rd", "th", "年", "月", "日", "号", "년", "월", "일",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub day: Day,
    /// Since midnight, where the cell has a time.
    pub millis: Option<u32>,
}

/// What the dates of a file count from, where they are numbers.
#[derive(Clone, Default)]
pub struct Epochs {
    pub serials_from_1904: bool,
    /// The zone that Unix times are read in, if not UTC.
    pub zone: Option<TimeZone>,
}

impl Epochs {
    /// Unix time as the zone's clocks show it.
    pub fn local(&self, millis: i64) -> i64 {
        let instant = self.zone.as_ref().zip(Timestamp::from_millisecond(millis).ok());
        millis + instant.map_or(0, |(zone, instant)| i64::from(zone.to_offset(instant).seconds()) * 1000)
    }
}

impl Moment {
    /// With its day for its month, and the other way round.
    pub fn swapped(self) -> Option<Self> {
        let date = self.day.date();
        Some(Self { day: Day::from_ymd(date.year(), date.day(), date.month())?, ..self })
    }

    /// A century earlier, if it lies ahead and `text` has only two digits of its year.
    pub fn in_the_past(self, text: &str) -> Self {
        let date = self.day.date();
        let is_ahead =
            date.year() > 2025 && !text.contains(&date.year().to_string()) && self.day > Day::today();
        let earlier = Day::from_ymd(date.year() - 100, date.month(), date.day()).filter(|_| is_ahead);
        Self { day: earlier.unwrap_or(self.day), ..self }
    }
}

/// A cell of a column that is known to hold dates.
#[inline]
pub fn date(text: &str, order: DateOrder) -> Option<Moment> {
    written_date(text, order).or_else(|| numeric_date(text, &Epochs::default()))
}

/// A date that no number could be taken for.
#[inline]
pub fn written_date(text: &str, order: DateOrder) -> Option<Moment> {
    iso(text.as_bytes()).or_else(|| spelled(text, order))
}

/// Whether a date is written year first, as a spreadsheet's own dates are.
pub fn is_iso(text: &str) -> bool {
    text.as_bytes().get(4) == Some(&b'-') && digits(&text.as_bytes()[..4]).is_some()
}

#[inline(always)]
fn digits(bytes: &[u8]) -> Option<u32> {
    bytes.iter().try_fold(0_u32, |number, byte| Some(number * 10 + char::from(*byte).to_digit(10)?))
}

#[inline(always)]
fn day_of(year: u32, month: u32, day: u32) -> Option<Day> {
    Day::from_ymd(
        year.try_into().ok().filter(|year| *year > 0)?,
        month.try_into().ok()?,
        day.try_into().ok()?,
    )
}

fn millis_of(hour: u32, minute: u32, second: u32) -> Option<u32> {
    (hour < 24 && minute < 60 && second <= 60).then(|| ((hour * 60 + minute) * 60 + second) * 1000)
}

#[inline(always)]
fn iso(bytes: &[u8]) -> Option<Moment> {
    let (&[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1], time) = bytes.split_first_chunk()? else {
        return None;
    };
    let millis = match *time {
        [] => None,
        [b' ' | b'T', h0, h1, b':', m0, m1, b':', s0, s1]
        | [b'T', h0, h1, b':', m0, m1, b':', s0, s1, b'Z'] => {
            Some(millis_of(digits(&[h0, h1])?, digits(&[m0, m1])?, digits(&[s0, s1])?)?)
        }
        _ => return None,
    };
    Some(Moment { day: day_of(digits(&[y0, y1, y2, y3])?, digits(&[m0, m1])?, digits(&[d0, d1])?)?, millis })
}

/// A timestamp as programs write it: ten bytes of a date in digits, the milliseconds of its clock, and any zone.
#[inline(always)]
pub fn around_clock(bytes: &[u8]) -> Option<(&[u8], u32, &[u8])> {
    let (date, rest) = bytes.split_first_chunk::<10>()?;
    let (&[b' ' | b'T', h0, h1, b':', m0, m1, b':', s0, s1], zone) = rest.split_first_chunk()? else {
        return None;
    };
    let is_date =
        matches!(date, [_, _, _, _, b'-', _, _, b'-', _, _] | [_, _, b'/' | b'.', _, _, b'/' | b'.', ..]);
    let is_zone = match zone {
        [] | b"Z" | b" UTC" => true,
        [b' ', b'+' | b'-', offset @ ..] | [b'+' | b'-', offset @ ..] => {
            offset.iter().all(|byte| matches!(byte, b'0'..=b':'))
        }
        _ => false,
    };
    let millis = millis_of(digits(&[h0, h1])?, digits(&[m0, m1])?, digits(&[s0, s1])?)?;
    (is_date && is_zone).then_some((date, millis, zone))
}

/// Splits off the leading characters of a kind.
fn run(text: &str, of_kind: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !of_kind(c)).unwrap_or(text.len()))
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

fn begins_one_of(words: &str, start: &str) -> bool {
    start.chars().count() >= 3 && words.split(' ').any(|word| word.starts_with(start))
}

fn spelled(text: &str, order: DateOrder) -> Option<Moment> {
    if text.len() > 64 || !text.contains(is_digit) {
        return None;
    }
    // Each number with its count of digits.
    let (mut numbers, mut count) = ([(0, 0); 3], 0);
    let (mut month, mut millis, mut afternoon, mut year_leads) = (None, None, None, false);
    let text = &*composed(text);
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        if is_digit(next) {
            let (number, after) = run(rest, is_digit);
            if after.starts_with(':') && millis.is_none() {
                let (time, after) = time_of_day(rest)?;
                (millis, rest) = (Some(time), after);
                continue;
            }
            if let Some((time, after)) = time_in_words(rest).filter(|_| count >= 2 && millis.is_none()) {
                (millis, rest) = (Some(time), after);
                continue;
            }
            let is_hour = count == 3 && millis.is_none() && number.len() <= 2;
            if is_hour && text[..text.len() - rest.len()].ends_with([' ', 'T']) {
                (millis, rest) = (Some(millis_of(digits(number.as_bytes())?, 0, 0)?), after);
                continue;
            }
            if number.len() > 4 || count == 3 {
                return None;
            }
            (numbers[count], count, rest) = ((digits(number.as_bytes())?, number.len()), count + 1, after);
        } else if next.is_alphabetic() {
            let (word, after) = run(rest, char::is_alphabetic);
            let (is_zone, word) =
                (word.len() <= 5 && word.bytes().all(|b| b.is_ascii_uppercase()), word.to_lowercase());
            rest = after;
            let after_m = after.trim_start_matches(['.', ' ', '\u{a0}', '\u{202f}']).strip_prefix(['m', 'M']);
            match word.as_str() {
                "a" | "p" if millis.is_some() => (afternoon, rest) = (Some(word == "p"), after_m?),
                "am" | "上午" | "午前" | "오전" => afternoon = Some(false),
                "pm" | "下午" | "午後" | "오후" => afternoon = Some(true),
                word if FILLERS.contains(&word) => year_leads |= matches!(word, "年" | "년"),
                word if begins_one_of(WEEKDAYS, word) => {}
                _ if is_zone && millis.is_some() => rest = without_offset(rest),
                word if month.is_none() => {
                    month = Some(MONTHS.iter().position(|names| begins_one_of(names, word))? as u32 + 1);
                }
                _ => return None,
            }
        } else if millis.is_some() && matches!(next, '+' | '-') && without_offset(rest).len() < rest.len() {
            rest = without_offset(rest);
        } else if let Some(inside) = rest.strip_prefix(['(', '（']).filter(|_| count >= 2) {
            // A weekday or a zone.
            rest = run(inside, char::is_alphabetic).1.strip_prefix([')', '）'])?;
        } else if next.is_whitespace() || (matches!(next, '/' | '-' | '.' | ',') && rest.len() < text.len()) {
            rest = &rest[next.len_utf8()..];
        } else {
            return None;
        }
    }
    let (year, month, day) = match (month, &numbers[..count]) {
        (Some(month), &[year @ (_, 4), (day, _)] | &[(day, _), year]) => (year, month, day),
        (None, &[year, (month, ..=2), (day, ..=2)]) if year.1 == 4 || year_leads => (year, month, day),
        (None, &[first @ (_, ..=2), (second, ..=2), last]) => match order {
            DateOrder::DayFirst => (last, second, first.0),
            DateOrder::MonthFirst => (last, first.0, second),
            DateOrder::YearFirst if last.1 <= 2 => (first, second, last.0),
            DateOrder::YearFirst => return None,
        },
        _ => return None,
    };
    let year = match year {
        (year, 4) => year,
        (year, 2) => year + if year < CENTURY_TURN { 2000 } else { 1900 },
        _ => return None,
    };
    const HALF_DAY: u32 = DAY_MILLIS as u32 / 2;
    let on_the_clock =
        |millis: u32| afternoon.map_or(millis, |pm| millis % HALF_DAY + u32::from(pm) * HALF_DAY);
    Some(Moment { day: day_of(year, month, day)?, millis: millis.map(on_the_clock) })
}

/// Reads `8:26`, `08:26:00` or `08:26:00.123456` off the front.
fn time_of_day(text: &str) -> Option<(u32, &str)> {
    let (clock, rest) = run(text, |c| is_digit(c) || c == ':');
    let mut parts =
        clock.split(':').map(|part| digits(Some(part.as_bytes()).filter(|b| matches!(b.len(), 1 | 2))?));
    let millis = millis_of(parts.next()??, parts.next()??, parts.next().unwrap_or(Some(0))?)?;
    let (fraction, rest) = rest.strip_prefix(['.', ',']).map_or(("", rest), |rest| run(rest, is_digit));
    let fraction = &fraction.as_bytes()[..fraction.len().min(3)];
    Some((millis + digits(fraction)? * 10_u32.pow(3 - fraction.len() as u32), rest))
}

/// Reads `8h26` or `8時26分00秒` off the front.
fn time_in_words(text: &str) -> Option<(u32, &str)> {
    let part = |text| Some(run(text, is_digit)).filter(|(number, _)| matches!(number.len(), 1 | 2));
    let (hour, rest) = part(text)?;
    let (minute, rest) = part(rest.strip_prefix(['h', '時', '时'])?)?;
    let rest = rest.strip_prefix('分').unwrap_or(rest);
    let second = part(rest).and_then(|(second, rest)| Some((second, rest.strip_prefix('秒')?)));
    let (second, rest) = second.unwrap_or(("0", rest));
    let [hour, minute, second] = [hour, minute, second].map(|number| digits(number.as_bytes()));
    Some((millis_of(hour?, minute?, second?)?, rest))
}

fn without_offset(text: &str) -> &str {
    let offset = text.strip_prefix(['+', '-']).filter(|rest| rest.starts_with(is_digit));
    offset.map_or(text, |offset| run(offset, |c| is_digit(c) || c == ':').1)
}

/// The seconds by which the clocks of a cell that was read as `moment` are ahead of UTC, where it says.
#[inline]
pub fn utc_offset(text: &str, moment: Moment) -> Option<i32> {
    let Some(colon) = text.find(':') else {
        let whole = text
            .split(['.', ','])
            .next()
            .filter(|whole| whole.len() >= 9 && whole.bytes().all(|byte| byte.is_ascii_digit()));
        whole.filter(|_| compact_date(text).is_none())?;
        let utc = numeric_date(text, &Epochs::default())?;
        let millis =
            |moment: Moment| i64::from(moment.day.0) * DAY_MILLIS + i64::from(moment.millis.unwrap_or(0));
        return Some(((millis(moment) - millis(utc)) / 1000) as i32);
    };
    let after = run(&text[colon..], |c| is_digit(c) || matches!(c, ':' | '.' | ',')).1;
    let Some((sign, offset)) = after.find(['+', '-']).map(|at| after[at..].split_at(1)) else {
        return after.split_whitespace().any(|word| ["Z", "UTC", "GMT"].contains(&word)).then_some(0);
    };
    let offset = run(offset, |c| is_digit(c) || c == ':').0;
    let (hours, minutes) = offset.split_once(':').unwrap_or(offset.split_at(if offset.len() > 2 {
        offset.len() - 2
    } else {
        offset.len()
    }));
    let [hours, minutes] =
        [hours, minutes].map(|part| digits(Some(part.as_bytes()).filter(|part| part.len() <= 2)?));
    let seconds = Some(hours? * 3600 + minutes? * 60)
        .filter(|seconds| !offset.is_empty() && *seconds <= 18 * 3600)? as i32;
    Some(if sign == "-" { -seconds } else { seconds })
}

/// `20261231`, perhaps with the time after it.
pub fn compact_date(text: &str) -> Option<Moment> {
    let (date, time) = text.as_bytes().split_at_checked(8)?;
    let year = digits(&date[..4]).filter(|year| matches!(year, 1900..2200 | 9999))?;
    let millis = match time {
        [] | b".0" => None,
        [b'T' | b' ', clock @ ..] if clock.contains(&b':') => Some(time_of_day(text.get(9..)?)?.0),
        [b'T' | b' ', clock @ .., b'Z'] | [b'T' | b' ', clock @ ..] | clock => {
            let clock: &[u8; 6] = clock.try_into().ok()?;
            Some(millis_of(digits(&clock[..2])?, digits(&clock[2..4])?, digits(&clock[4..])?)?)
        }
    };
    Some(Moment { day: day_of(year, digits(&date[4..6])?, digits(&date[6..])?)?, millis })
}

/// A date in digits: compact, a month (`2026-12`), an Excel serial, or Unix time.
pub fn numeric_date(text: &str, epochs: &Epochs) -> Option<Moment> {
    if let &[y0, y1, y2, y3, b'-' | b'/', m0, m1] = text.as_bytes() {
        return Some(Moment {
            day: day_of(digits(&[y0, y1, y2, y3])?, digits(&[m0, m1])?, 1)?,
            millis: None,
        });
    }
    if let Some(moment) = compact_date(text) {
        return Some(moment);
    }
    let number =
        super::number(text, if text.contains(',') { DecimalMark::Comma } else { DecimalMark::Point })?;
    let (units, one) = (number.value.units(), power_of_ten(number.value.scale()));
    let unix = |millis: i128| epochs.local(millis as i64);
    let millis = match units / one {
        // Six decimals of a day are coarser than a millisecond, so this rounds to the second.
        10_000..=73_050 | 2_958_465 => {
            let epoch = EXCEL_EPOCH - i64::from(epochs.serials_from_1904) * DAYS_TO_1904;
            ((units * 86_400 + one / 2) / one * 1000) as i64 - epoch * DAY_MILLIS
        }
        100_000_000..10_000_000_000 => unix(units * 1000 / one),
        100_000_000_000..10_000_000_000_000 => unix(units / one),
        100_000_000_000_000..10_000_000_000_000_000 => unix(units / one / 1000),
        100_000_000_000_000_000..10_000_000_000_000_000_000 => unix(units / one / 1_000_000),
        _ => return None,
    };
    let time = Some(millis.rem_euclid(DAY_MILLIS) as u32).filter(|time| *time > 0);
    Some(Moment { day: Day(millis.div_euclid(DAY_MILLIS) as i32), millis: time })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_spelling_as_the_day_written() {
        let cells = [
            "2026-12-31",
            "2026-12-31T23:59:59-08:00",
            "2026-12-31 00:10:00 +0900",
            "2026-12-31T01:02:03.456Z",
            "2026/12/31 8:05",
            "2026-12-31 09",
            "20261231",
            "20261231235959",
            "31/12/2026",
            "31.12.26",
            "31-Dec-26",
            "December 31st, 2026",
            "Thu, 31 Dec 2026 10:00:00 GMT",
            "Thu Dec 31 10:00:00 UTC 2026",
            "31. Dezember 2026",
            "2026年12月31日",
            "2026年12月31日 下午3:00",
            "2026年12月31日(木) 15時04分05秒",
            "31/12/2026 à 15h04",
            "31.12.2026, 15:04 Uhr",
            "31/12/2026, 3:04 p. m.",
            "46387",
            "46387.75",
            "1798675200",
            "1798761599999",
        ];
        for cell in cells {
            let day = date(cell, DateOrder::DayFirst).map(|moment| moment.day.to_string());
            assert_eq!(day.as_deref(), Some("2026-12-31"), "{cell}");
        }
    }

    #[test]
    fn tells_the_offset_that_a_cell_is_written_in() {
        for (cell, minutes) in [
            ("2026-12-31 00:10:00 -0500", Some(-300)),
            ("2026-12-31T23:59:59.5+05:30", Some(330)),
            ("2026-12-31 10:00:00+08", Some(480)),
            ("Thu Dec 31 2026 10:00:00 GMT+0100", Some(60)),
            ("2026-12-31T01:02:03Z", Some(0)),
            ("2026-12-31 01:02:03 UTC", Some(0)),
            ("1798675200", Some(0)),
            ("2026-12-31 01:02:03", None),
            ("12/31/2026 1:02 PM", None),
            ("20261231235959", None),
            ("46387.75", None),
        ] {
            let moment = date(cell, DateOrder::MonthFirst).unwrap();
            assert_eq!(utc_offset(cell, moment), minutes.map(|minutes| minutes * 60), "{cell}");
        }
    }

    #[test]
    fn reads_the_twelve_hour_clock() {
        let hour = |cell| date(cell, DateOrder::MonthFirst).unwrap().millis.unwrap() / 3_600_000;
        assert_eq!(["1/2/26 12:30 AM", "1/2/26 12:30 PM", "1/2/26 1:30:00 pm"].map(hour), [0, 12, 13]);
    }

    #[test]
    fn refuses_what_is_no_date() {
        for cell in
            ["2026-02-30", "13/13/2026", "1.2.3", "May", "12:30", "555-123-4567", "2026-12-31 25:00", "12"]
        {
            assert_eq!(date(cell, DateOrder::DayFirst), None, "{cell}");
        }
    }
}
