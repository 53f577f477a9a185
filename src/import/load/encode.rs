//! One column of one piece, from text to cells.

use std::borrow::Cow;

use super::field::{Field, Parse};
use super::interner::{INLINE_BYTES, Interner, Misses, Print};
use super::misfits::{Fault, Misfits};
use super::offsets::SeenOffsets;
use crate::bits::kernel;
use crate::import::cell::{self, Moment, Short};
use crate::import::guess;
use crate::import::read::{Body, RawCells};
use crate::import::terms::{Step, Stop};
use crate::model::limits::MAX_SCALE;
use crate::model::recipe::{DateOrder, DecimalMark};
use crate::table::BLANK;

const KNOWN_DATE_BITS: u32 = 11;

#[derive(Default)]
pub struct Encoded {
    pub values: Vec<i64>,
    pub scale: u8,
    /// Texts that have no number yet.
    pub misses: Misses,
    pub times: Option<Vec<i64>>,
    pub offsets: SeenOffsets,
    /// Their values are blank.
    pub misfits: Misfits,
}

pub fn encode(body: &Body, column: usize, field: &Field, interner: &Interner) -> Step<Encoded> {
    match field.parse {
        Parse::Text => texts(body, column, interner, |_| true, |cell| Some(cell::text(cell).into())),
        Parse::Tags => texts(body, column, interner, |_| true, |cell| Some(cell::tags(cell))),
        Parse::Key => texts(body, column, interner, Short::is_plain_key, cell::key),
        Parse::Order => {
            texts(body, column, interner, Short::is_plain_key, cell::key).map_err(|stop| match stop {
                Stop::Ask(question) => {
                    Stop::Doubt(question.answer("Do without an order id", "--order ''", |choices| {
                        choices.order = Some(String::new())
                    }))
                }
                stop => stop,
            })
        }
        Parse::Id => texts(body, column, interner, Short::is_plain_key, |cell| {
            cell::key(cell).or(Some(cell::text(cell).into()))
        }),
        Parse::Currency(mark) => texts(
            body,
            column,
            interner,
            |_| false,
            |cell| {
                Some(cell::number(cell, mark).and_then(|number| number.currency).unwrap_or_default().into())
            },
        ),
        Parse::Number(mark) => numbers(body, column, field, mark),
        Parse::Date { order, with_time } => dates(body, column, field, order, with_time),
    }
}

/// `text` gives what a cell stands for, or `None` for a destroyed id. A bare cell that `is_plain` is itself.
#[inline(never)]
fn texts(
    body: &Body,
    column: usize,
    interner: &Interner,
    is_plain: impl Fn(Short) -> bool,
    text: impl Fn(&str) -> Option<Cow<'_, str>>,
) -> Step<Encoded> {
    let (mut prints, cells) = (vec![Print::BLANK; body.len()], body.raw_cells(column));
    // The lines of an order and the events of a visit repeat their ids.
    let mut last_long: (&[u8], _) = (&[], Print::BLANK);
    for (row, print) in prints.iter_mut().enumerate() {
        let (bytes, short) = cells.get(row);
        if (short.len() <= INLINE_BYTES) & cell::is_bare(bytes) & is_plain(short) {
            *print = Print::of_short(short);
        } else if bytes == last_long.0 {
            *print = last_long.1;
        } else if !bytes.is_empty() {
            *print = Print::of(&text(body.cell(row, column)).ok_or_else(|| body.destroyed_id(row, column))?);
            last_long = (bytes, *print);
        }
    }
    let (values, missing) = interner.find_all(&prints);
    let misses = Misses::new(&missing, &prints, |row, all| match cells.get(row) {
        (bytes, short) if short.fits() & cell::is_bare(bytes) & is_plain(short) => {
            all.push_str(&body.cell(row, column)[..bytes.len()])
        }
        _ => all.push_str(&text(body.cell(row, column)).unwrap_or_default()),
    });
    Ok(Encoded { values, misses, ..Encoded::default() })
}

#[inline(never)]
fn numbers(body: &Body, column: usize, field: &Field, mark: DecimalMark) -> Step<Encoded> {
    let mark_byte = if mark == DecimalMark::Point { b'.' } else { b',' };
    let (cells, mut misfits) = (body.raw_cells(column), Misfits::default());
    let (mut values, mut decimals) = (vec![BLANK; body.len()], vec![UNREAD; body.len()]);
    // No plain cell is right in a column of percentages.
    let takes_plain = field.is_percent != Some(true);
    if takes_plain {
        short_numbers(cells, mark_byte, &mut values, &mut decimals);
    }
    for (row, decimals) in decimals.iter_mut().enumerate().filter(|(_, decimals)| **decimals > MAX_SCALE) {
        let bytes = cells.get(row).0;
        let plain = match bytes {
            [first, native @ ..] if char::from(*first) == cell::NATIVE => cell::plain_number(native, b'.'),
            _ => cell::plain_number(bytes, mark_byte),
        };
        let number = match plain.filter(|(_, decimals)| takes_plain && *decimals <= MAX_SCALE) {
            None if !bytes.is_empty() => unusual_number(body.cell(row, column), field, mark)
                .or_else(|fault| misfits.add(fault, body, row, column, field).map(|()| None))?,
            plain => plain,
        };
        (values[row], *decimals) = number.unwrap_or((BLANK, 0));
    }
    const FACTORS: [i64; 7] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000];
    let (fewest, scale) =
        decimals.iter().fold((MAX_SCALE, 0), |(low, high), own| (low.min(*own), high.max(*own)));
    if fewest < scale {
        for (row, (value, own)) in
            values.iter_mut().zip(decimals).enumerate().filter(|(_, (value, _))| **value != BLANK)
        {
            let widened = value.checked_mul(FACTORS[usize::from(scale - own)]);
            *value = widened.ok_or_else(|| Fault::TooLarge.stop(body, row, column, field))?;
        }
    }
    Ok(Encoded { values, scale, misfits, ..Encoded::default() })
}

/// Stands for the decimals of a cell that needs a closer look.
const UNREAD: u8 = u8::MAX;

kernel! {
    /// Reads the usual cells in a loop that does nothing else, and so has registers enough.
    fn short_numbers(cells: RawCells<'_>, mark: u8, values: &mut [i64], decimals: &mut [u8]) {
        for (row, (value, decimals)) in values.iter_mut().zip(decimals).enumerate() {
            if let Some(number) = cells.get(row).1.number(mark) {
                (*value, *decimals) = number;
            }
        }
    }
}

/// The units and decimals of a cell in any spelling, or `None` for a blank.
fn unusual_number(cell: &str, field: &Field, mark: DecimalMark) -> Result<Option<(i64, u8)>, Fault> {
    if cell.starts_with(cell::MERGED) {
        return Ok(None);
    }
    let Some(number) = cell::number(cell, mark) else {
        return if cell::is_null(cell::text(cell)) { Ok(None) } else { Err(Fault::NoNumber(mark)) };
    };
    let is_unforeseen = |currencies: &Vec<&str>| {
        number.currency.is_some_and(|currency| !currencies.contains(&currency))
            || guess::is_code(cell::text(cell))
    };
    match (field.is_percent, number.is_percent()) {
        _ if field.foreseen.as_ref().is_some_and(is_unforeseen) => Err(Fault::Unforeseen),
        (Some(false), Some(true)) => Err(Fault::Percentage),
        (Some(true), Some(false)) => Err(Fault::NoPercentage),
        _ => {
            let units = i64::try_from(number.value.units()).ok().filter(|units| *units != BLANK);
            Ok(Some((units.ok_or(Fault::TooLarge)?, number.value.scale())))
        }
    }
}

#[inline(always)]
fn place_among_known(date: Short) -> usize {
    ((date.0 ^ date.1.rotate_left(20)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - KNOWN_DATE_BITS)) as usize
}

/// As cells, which stay in registers.
#[inline(always)]
fn day_and_time(moment: Option<Moment>) -> (i64, i64) {
    moment.map_or((BLANK, BLANK), |moment| (moment.day.0.into(), moment.millis.map_or(BLANK, i64::from)))
}

#[inline(never)]
fn dates(body: &Body, column: usize, field: &Field, order: DateOrder, with_time: bool) -> Step<Encoded> {
    let (mut values, mut times, mut offsets) =
        (Vec::with_capacity(body.len()), Vec::new(), SeenOffsets::default());
    // Days repeat, so each short spelling is read once. An empty place is right for the empty cell.
    let mut known = vec![(Short::default(), day_and_time(None)); 1 << KNOWN_DATE_BITS];
    // Likewise each date of a timestamp, with the zone that it last had and that zone's offset.
    let mut stamped: Vec<Option<(Short, _, &[u8], _)>> = vec![None; 1 << KNOWN_DATE_BITS];
    let (mut last, epochs): ((&[u8], _), _) = ((&[], day_and_time(None)), &body.file.sheet.epochs);
    let (cells, mut misfits) = (body.raw_cells(column), Misfits::default());
    for row in 0..body.len() {
        let (bytes, short) = cells.get(row);
        let place = place_among_known(short);
        let stamp = cell::around_clock(bytes)
            .map(|(date, millis, zone)| (Short::at(bytes, date.len()), millis, zone));
        if known[place].0.is(short) {
            last = (bytes, known[place].1);
        } else if let Some((date, millis, zone)) = stamp
            && let Some((known_date, day, known_zone, offset)) = stamped[place_among_known(date)]
            && known_date.is(date)
            && zone.iter().eq(known_zone)
        {
            let moment = Moment { day, millis: Some(millis) };
            last = (bytes, day_and_time(Some(moment)));
            if let Some(seconds) = offset {
                offsets.note(moment, seconds);
            }
        } else if bytes != last.0 {
            let text = cell::text(body.cell(row, column));
            let moment = match field.has_numeric_dates {
                true => cell::written_date(text, order).or_else(|| cell::numeric_date(text, epochs)),
                false => cell::written_date(text, order).or_else(|| cell::compact_date(text)),
            };
            if moment.is_none() && !cell::is_null(text) && text != "0" {
                let mut orders = [DateOrder::DayFirst, DateOrder::MonthFirst].into_iter();
                let other = orders.find(|other| cell::written_date(text, *other).is_some());
                misfits.add(other.map_or(Fault::NoDate, Fault::OtherOrder), body, row, column, field)?;
                values.push(BLANK);
                continue;
            }
            // A sample of ISO dates says nothing of the order in another spelling.
            if field.is_order_open && !cell::is_iso(text) && moment != cell::date(text, DateOrder::MonthFirst)
            {
                return Err(Fault::Unforeseen.stop(body, row, column, field));
            }
            let is_swapped = field.is_half_swapped && cell::is_iso(text);
            let moment =
                moment.map(|moment| if is_swapped { moment.swapped().unwrap_or(moment) } else { moment });
            let moment =
                moment.map(|moment| if field.is_birthday { moment.in_the_past(text) } else { moment });
            let offset = moment.filter(|_| with_time).and_then(|moment| cell::utc_offset(text, moment));
            if let Some((moment, seconds)) = moment.zip(offset) {
                offsets.note(moment, seconds);
            }
            if let Some(((date, _, zone), moment)) = stamp.zip(moment) {
                stamped[place_among_known(date)] = Some((date, moment.day, zone, offset));
            }
            last = (bytes, day_and_time(moment));
            if short.fits() {
                known[place] = (short, last.1);
            }
        }
        let (day, millis) = last.1;
        values.push(day);
        if with_time && millis != BLANK {
            times.resize(body.len(), BLANK);
            times[row] = millis;
        }
    }
    let times = Some(times).filter(|times| !times.is_empty());
    Ok(Encoded { values, times, offsets, misfits, ..Encoded::default() })
}
