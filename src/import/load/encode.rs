//! One column of one piece, from text to cells.

use super::interner::{Interner, Misses, Print};
use super::{Field, Parse};
use crate::import::question::{Question, Step, Stop, flag};
use crate::import::read::Body;
use crate::import::{cell, guess};
use crate::model::ValueType;
use crate::model::recipe::{DateOrder, DecimalMark};
use crate::table::BLANK;

#[derive(Default)]
pub struct Encoded {
    pub values: Vec<i64>,
    pub scale: u8,
    /// Texts that have no number yet.
    pub misses: Misses,
    pub times: Option<Vec<i64>>,
}

pub fn encode(body: &Body, column: usize, field: &Field, interner: &Interner) -> Step<Encoded> {
    match field.parse {
        Parse::Text => Ok(texts(
            body,
            column,
            interner,
            |cell| Print::of(cell::text(cell)),
            |cell| cell::text(cell).into(),
        )),
        Parse::Key => {
            let mut is_sound = true;
            let print = |cell: &str| {
                cell::key(cell).map(|key| Print::of(&key)).unwrap_or_else(|| {
                    is_sound = false;
                    Print::BLANK
                })
            };
            let encoded = texts(body, column, interner, print, |cell| cell::key(cell).unwrap_or_default());
            match (!is_sound).then(|| body.cells(column).position(|cell| cell::key(cell).is_none())).flatten()
            {
                Some(row) => Err(body.destroyed_id(row, column)),
                None => Ok(encoded),
            }
        }
        Parse::Currency(mark) => {
            let currency =
                |cell: &str| cell::number(cell, mark).and_then(|number| number.currency).unwrap_or_default();
            Ok(texts(body, column, interner, |cell| Print::of(currency(cell)), |cell| currency(cell).into()))
        }
        Parse::Number(mark) => numbers(body, column, field, mark),
        Parse::Date { order, with_time } => dates(body, column, field, order, with_time),
    }
}

#[inline(always)]
fn texts(
    body: &Body,
    column: usize,
    interner: &Interner,
    print: impl FnMut(&str) -> Print,
    text: impl Fn(&str) -> std::borrow::Cow<'_, str>,
) -> Encoded {
    let prints: Vec<Print> = body.cells(column).map(print).collect();
    let mut misses = Misses::default();
    let values =
        interner.find_all(&prints, |row| misses.push(row, prints[row], &text(body.cell(row, column))));
    Encoded { values, misses, ..Encoded::default() }
}

fn misfit(body: &Body, row: usize, column: usize, field: &Field, fault: &str) -> Stop {
    let name = field.name.clone();
    let question = Question::new(format!("{} {fault}. Correct it in the file.", body.place(row, column)));
    Stop::Doubt(match field.can_be_text {
        true => question.answer(
            format!("Read {name} as text"),
            flag("type", &format!("{name}=text")),
            move |choices| {
                choices.types.push((name.clone(), ValueType::TEXT));
            },
        ),
        false => question,
    })
}

fn numbers(body: &Body, column: usize, field: &Field, mark: DecimalMark) -> Step<Encoded> {
    let mark_byte = if mark == DecimalMark::Point { b'.' } else { b',' };
    let (mut values, mut scale) = (Vec::with_capacity(body.len()), 0);
    for (row, cell) in body.cells(column).enumerate() {
        let too_large = || {
            misfit(
                body,
                row,
                column,
                field,
                "does not fit: a number has at most 18 digits, its column's decimals included",
            )
        };
        let plain = cell::plain_number(cell.as_bytes().trim_ascii_end(), mark_byte);
        let (units, decimals) = match plain {
            Some(plain) => plain,
            None => {
                let Some(number) = cell::number(cell, mark) else {
                    if !cell::is_null(cell::text(cell)) {
                        let like = if mark == DecimalMark::Point { "1234.50" } else { "1234,50" };
                        return Err(misfit(
                            body,
                            row,
                            column,
                            field,
                            &format!("is not a number like {like}"),
                        ));
                    }
                    values.push(BLANK);
                    continue;
                };
                let is_unforeseen = |currencies: &Vec<&str>| {
                    number.currency.is_some_and(|currency| !currencies.contains(&currency))
                        || guess::is_code(cell::text(cell))
                };
                if field.foreseen.as_ref().is_some_and(is_unforeseen) {
                    return Err(misfit(body, row, column, field, "is unlike the numbers before it"));
                }
                let units = i64::try_from(number.value.units()).ok().filter(|units| *units != BLANK);
                (units.ok_or_else(too_large)?, number.value.scale())
            }
        };
        if decimals > scale {
            let factor = 10_i64.pow((decimals - scale).into());
            for value in values.iter_mut().filter(|value| **value != BLANK) {
                *value = value.checked_mul(factor).ok_or_else(too_large)?;
            }
            scale = decimals;
        }
        const FACTORS: [i64; 7] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000];
        values.push(units.checked_mul(FACTORS[usize::from(scale - decimals)]).ok_or_else(too_large)?);
    }
    Ok(Encoded { values, scale, ..Encoded::default() })
}

fn dates(body: &Body, column: usize, field: &Field, order: DateOrder, with_time: bool) -> Step<Encoded> {
    let (mut values, mut times) = (Vec::with_capacity(body.len()), Vec::new());
    let mut last = ("", None);
    for (row, cell) in body.cells(column).enumerate() {
        if cell != last.0 {
            let text = cell::text(cell);
            let moment = cell::date(text, order);
            if moment.is_none() && !cell::is_null(text) && text != "0" {
                let fault =
                    match [DateOrder::DayFirst, DateOrder::MonthFirst].map(|other| cell::date(text, other)) {
                        [Some(_), _] => "has the day first, while the column's other dates do not",
                        [_, Some(_)] => "has the month first, while the column's other dates do not",
                        _ => "is not a date",
                    };
                return Err(misfit(body, row, column, field, fault));
            }
            // A sample of ISO dates says nothing of the order in another spelling.
            if field.is_order_open
                && text.as_bytes().get(4) != Some(&b'-')
                && moment != cell::date(text, DateOrder::MonthFirst)
            {
                return Err(misfit(body, row, column, field, "is unlike the dates before it"));
            }
            last = (cell, moment);
        }
        values.push(last.1.map_or(BLANK, |moment| moment.day.0.into()));
        if let Some(millis) = last.1.and_then(|moment| moment.millis).filter(|_| with_time) {
            times.resize(body.len(), BLANK);
            times[row] = millis.into();
        }
    }
    Ok(Encoded { values, times: Some(times).filter(|times| !times.is_empty()), ..Encoded::default() })
}
