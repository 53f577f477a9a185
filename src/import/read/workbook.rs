//! Excel and OpenDocument workbooks. A sheet is small enough to be held whole.

use std::io::Cursor;

use calamine::{Ods, OdsError, Reader, SheetType, SheetVisible, Sheets};

use super::cells::{self, Extent, Workbook};
use super::header;
use super::hints::Hints;
use super::sheet::{Format, Sheet};
use crate::import::names::{self, Export};
use crate::import::source::Source;
use crate::import::terms::{Question, Step, flag};
use crate::model::recipe::Reading;
use crate::model::{Error, Result, fold_case, same_name};

pub fn open(source: &Source, reading: &Reading) -> Step<Sheet> {
    let bytes = source.bytes()?;
    let mut workbook = workbook(source, &bytes)?;
    let mut all = workbook.sheets_metadata().to_vec();
    all.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    all.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible);
    let visible = all.iter().filter(|sheet| sheet.visible == SheetVisible::Visible).count();
    let sheets: Vec<String> = all.into_iter().map(|sheet| sheet.name).collect();
    let hints =
        if matches!(workbook, Sheets::Xlsx(_)) { Hints::of(source, &bytes)? } else { Hints::default() };
    let serials_from_1904 = match &workbook {
        Sheets::Xlsx(workbook) => workbook.has_1904_epoch(),
        Sheets::Xlsb(workbook) => workbook.has_1904_epoch(),
        Sheets::Xls(workbook) => workbook.has_1904_epoch(),
        Sheets::Ods(_) => false,
    };

    let mut read = |name: &String, extent: Extent| {
        let (grids, uncalculated) = cells::read(source, &mut workbook, name, extent, hints)?;
        let head = grids[0].clone();
        let mut sheet = header::find(Format::Workbook(grids), &head, reading.header_line);
        sheet.epochs.serials_from_1904 = serials_from_1904;
        let in_column = |(name, position): (&String, &usize)| {
            let count = uncalculated.iter().filter(|(_, column)| *column as usize == *position).count();
            (count > 0).then(|| (name.clone(), count as u64))
        };
        sheet.uncalculated = sheet.names.iter().zip(&sheet.positions).filter_map(in_column).collect();
        Step::Ok(Sheet { sheet: Some(name.clone()), sheets: sheets.clone(), ..sheet })
    };
    if let Some(wanted) = &reading.sheet {
        let Some(name) = sheets.iter().find(|name| same_name(name.trim(), wanted.trim())) else {
            let question = Question::new(format!("{} has no sheet named \"{wanted}\".", source.name));
            let offer = |question: Question, name: &String| {
                let chosen = name.clone();
                question.answer(format!("Read {name}"), flag("sheet", name), move |c| {
                    c.reading.sheet = Some(chosen.clone())
                })
            };
            return Err(sheets.iter().fold(question, offer).into());
        };
        return read(name, Extent::Whole);
    }
    if let [only] = &sheets[..] {
        return read(only, Extent::Whole);
    }
    // A sheet that cannot be read matters only if no other has the customers.
    let heads: Vec<Step<Sheet>> = sheets.iter().map(|name| read(name, Extent::Head)).collect();
    let readable = || heads.iter().enumerate().filter_map(|(at, head)| Some((at, head.as_ref().ok()?)));
    let Some((first, head)) = readable().rev().max_by_key(|(at, head)| (promise(head), *at < visible)) else {
        return sheets.first().map_or(Ok(Sheet::named(Format::Workbook(Vec::new()), Vec::new())), |name| {
            read(name, Extent::Whole)
        });
    };
    let mut sheet = read(&sheets[first], Extent::Whole)?;
    for (at, _) in readable().filter(|(at, other)| *at != first && *at < visible && continues(head, other)) {
        sheet.continued.push(read(&sheets[at], Extent::Whole)?.into());
    }
    Ok(sheet)
}

/// A cover or a summary may come before the sheet with the customers, or their sales. Failing one, the widest is best.
fn promise(sheet: &Sheet) -> (u8, usize) {
    let has = |is: fn(&str) -> bool| sheet.names.iter().any(|name| is(name));
    let has_sales = has(|name| names::date_rank(name).is_some())
        && has(|name| names::is_amount(name) || names::is_price(name));
    let has_users = sheet.names.len() > 1 && sheet.names.iter().any(|name| names::names_a_user(name));
    let is_export = Export::of(sheet.names.iter().map(String::as_str)).is_some();
    if has_users || is_export { (1 + u8::from(has_sales), 0) } else { (0, sheet.names.len()) }
}

/// Whether a sheet goes on with the table of another, as one for each month does.
fn continues(first: &Sheet, other: &Sheet) -> bool {
    let headings = |sheet: &Sheet| {
        std::collections::BTreeSet::from_iter(sheet.names.iter().map(|name| fold_case(name).into_owned()))
    };
    let (own, others) = (headings(first), headings(other));
    let is_alike = own.intersection(&others).count() * 5 >= own.len().max(others.len()) * 4;
    let [first, other] = [first, other].map(|sheet| sheet.sheet.as_deref().unwrap_or_default());
    let is_a_version =
        |name| names::has(name, "raw clean cleaned copy backup working original sample filtered");
    is_alike
        && !is_a_version(first)
        && !is_a_version(other)
        && names::kinship(first, other) > names::Kinship::Apart
}

fn workbook<'a>(source: &Source, bytes: &'a [u8]) -> Result<Workbook<'a>> {
    let unreadable =
        || source.error("this is no workbook that can be read; it may be damaged or have a password");
    if bytes.starts_with(b"PK") && source.archive(Cursor::new(bytes))?.index_for_name("content.xml").is_some()
    {
        return Ods::new(Cursor::new(bytes)).map(Sheets::Ods).map_err(|error| match error {
            OdsError::CellLimitExceeded { max, .. } => Error::Limit {
                what: format!("the number of cells in a sheet of {}", source.name),
                limit: max as u64,
            },
            _ => unreadable(),
        });
    }
    calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| unreadable())
}
