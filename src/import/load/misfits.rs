//! Cells that break a column of numbers or dates: all are counted, and the analyst says what becomes of them.

use super::field::Field;
use crate::import::read::{Body, File};
use crate::import::terms::{BadCell, Choices, Question, Step, Stop, clipped, flag, quoted};
use crate::model::recipe::{DateOrder, DecimalMark};
use crate::model::{ValueType, same_name};
use crate::words;

const CELLS_KEPT: usize = 3;
const COLUMNS_NAMED: usize = 5;
/// How much of a bad cell's row is kept to be shown.
const NEIGHBOURS_KEPT: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    NoNumber(DecimalMark),
    TooLarge,
    Percentage,
    NoPercentage,
    NoDate,
    OtherOrder(DateOrder),
    /// It would have changed a guess that rests on a sample.
    Unforeseen,
}

/// The bad cells of one column in one file, or in a piece of it.
#[derive(Default)]
pub struct Misfits {
    count: u64,
    first: Vec<BadCell>,
    /// That of the very first.
    fault: Option<Fault>,
}

impl Fault {
    fn said(self) -> &'static str {
        match self {
            Self::NoNumber(DecimalMark::Point) => "is not a number like 1234.50",
            Self::NoNumber(DecimalMark::Comma) => "is not a number like 1234,50",
            Self::TooLarge => {
                "does not fit: the limit for a number is 18 digits, its column's decimals included"
            }
            Self::Percentage => "is a percentage among plain numbers",
            Self::NoPercentage => "is a plain number among percentages",
            Self::NoDate => "is not a date",
            Self::OtherOrder(DateOrder::DayFirst) => {
                "has the day first, while the column's other dates do not"
            }
            Self::OtherOrder(_) => "has the month first, while the column's other dates do not",
            Self::Unforeseen => "is unlike the cells before it",
        }
    }

    /// Ends the reading at this cell.
    #[cold]
    pub fn stop(self, body: &Body, row: usize, column: usize, field: &Field) -> Stop {
        let text = format!("{} {}. Correct it in the file.", body.place(row, column), self.said());
        Stop::Doubt(offer_text(Question::new(text), field))
    }
}

impl Misfits {
    /// Fails while the field's reading rests on a sample, which may be what is wrong.
    #[cold]
    pub fn add(&mut self, fault: Fault, body: &Body, row: usize, column: usize, field: &Field) -> Step<()> {
        if field.foreseen.is_some() {
            return Err(fault.stop(body, row, column, field));
        }
        (self.count, self.fault) = (self.count + 1, self.fault.or(Some(fault)));
        if self.first.len() < CELLS_KEPT {
            let text = |column| clipped(body.cell(row, column).trim());
            let names = body.file.sheet.names.iter().take(NEIGHBOURS_KEPT).enumerate();
            self.first.push(BadCell {
                place: body.place(row, column),
                file: body.index,
                line: body.line_number(row),
                column: field.name.clone(),
                text: text(column),
                row: names.map(|(column, name)| (name.clone(), text(column))).collect(),
            });
        }
        Ok(())
    }

    /// `None` where there are no bad cells.
    pub fn file(&self) -> Option<usize> {
        self.first.first().map(|cell| cell.file)
    }
}

/// Asks about the bad cells that are not to be read as blank. Returns a note on each column of the others.
pub fn settle(found: Vec<Misfits>, files: &[File], fields: &[Field], choices: &Choices) -> Step<Vec<String>> {
    let mut by_column: foldhash::HashMap<String, Misfits> = foldhash::HashMap::default();
    for misfits in found {
        let all = by_column.entry(misfits.first[0].column.clone()).or_default();
        (all.count, all.fault) = (all.count + misfits.count, all.fault.or(misfits.fault));
        all.first.extend(misfits.first.into_iter().take(CELLS_KEPT - all.first.len()));
    }
    let columns = fields.iter().filter_map(|field| Some((field, by_column.remove(&field.name)?)));
    let (blanked, open): (Vec<_>, Vec<_>) = columns
        .partition(|(field, _)| choices.blank_bad_cells.iter().any(|name| same_name(name, &field.name)));
    if !open.is_empty() {
        return Err(ask(&open).into());
    }
    let said = |cell: &BadCell| match files {
        [_] => format!("{} on line {}", quoted(&cell.text), cell.line),
        _ => format!("{} on line {} of {}", quoted(&cell.text), cell.line, files[cell.file].source.name),
    };
    let note = |(field, Misfits { count, first, .. }): (&Field, Misfits)| {
        let mut cells = Vec::from_iter(first.iter().map(said));
        let more = count - first.len() as u64;
        cells.extend((more > 0).then(|| format!("{} more", words::count(more))));
        format!(
            "Read {} of {} as blank: {}.",
            words::counted(count, "bad cell"),
            field.name,
            words::listed(&cells, "and")
        )
    };
    Ok(blanked.into_iter().map(note).collect())
}

fn ask(columns: &[(&Field, Misfits)]) -> Question {
    let (field, Misfits { count, first, fault }) = &columns[0];
    let (cell, name) = (&first[0], field.name.clone());
    let total: u64 = columns.iter().map(|(_, misfits)| misfits.count).sum();
    let named = || columns.iter().take(COLUMNS_NAMED);
    let mut counts = Vec::from_iter(
        named().map(|(field, misfits)| format!("{} in {}", words::count(misfits.count), field.name)),
    );
    let unnamed = columns.len() - counts.len();
    counts.extend(
        (unnamed > 0).then(|| format!("the rest in {}", words::counted(unnamed as u64, "more column"))),
    );
    let advice = match (total, columns.len()) {
        (1, _) => "It is the only bad cell. Correct it in the file, or choose how to read it.".to_owned(),
        (_, 1) => format!(
            "{name} has {} bad cells. Correct them in the file, or choose how to read them.",
            words::count(total)
        ),
        _ => format!(
            "There are {} bad cells: {}. Correct them in the file, or choose how to read them.",
            words::count(total),
            words::listed(&counts, "and")
        ),
    };
    let mut question = Question {
        cells: named().flat_map(|(_, misfits)| misfits.first.clone()).collect(),
        ..Question::new(format!("{} {}. {advice}", cell.place, fault.map_or("", Fault::said)))
    };
    let blank = |question: Question, label: String, names: Vec<String>| {
        let flags = Vec::from_iter(names.iter().map(|name| flag("blank-bad-cells", name))).join(" ");
        question.answer(label, flags, move |choices| choices.blank_bad_cells.extend(names.clone()))
    };
    if (2..=COLUMNS_NAMED).contains(&columns.len()) {
        let names = named().map(|(field, _)| field.name.clone()).collect();
        let all = if total == 2 { "both".to_owned() } else { format!("all {}", words::count(total)) };
        question = blank(question, format!("Read {all} as blank"), names);
    }
    let label = format!("Read {} of {name} as blank", words::counted(*count, "cell"));
    question = offer_text(blank(question, label, vec![name.clone()]), field);
    if matches!(fault, Some(Fault::Percentage | Fault::NoPercentage)) {
        question = question.answer(
            "Keep both, with 15% as 0.15",
            flag("mixed-percentages", &name),
            move |choices| choices.answers.mixed_percentages.push(name.clone()),
        );
    }
    question
}

fn offer_text(question: Question, field: &Field) -> Question {
    let name = field.name.clone();
    if !field.can_be_text {
        return question;
    }
    question.answer(format!("Read {name} as text"), flag("type", &format!("{name}=text")), move |choices| {
        choices.types.push((name.clone(), ValueType::TEXT))
    })
}
