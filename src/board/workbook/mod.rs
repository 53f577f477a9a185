//! A board as an Excel workbook: a list of contents, then a sheet for each card.

mod chart;

use rust_xlsxwriter::{
    ConditionalFormat2ColorScale, Format, FormatAlign, FormatBorder, Url, Workbook, Worksheet, XlsxError,
};

use super::{BAD, Drawing, GOOD, GRID_LINE, Look, MUTED, Panel, Role, SERIES, Sheaf};
use crate::export::write_cell;
use crate::model::{Decimal, Value};
use crate::words;

type Written<T = ()> = Result<T, XlsxError>;

const A4: u8 = 9;
/// In characters: of the lines of text above and below a table, and of an empty column.
const TEXT_WIDTH: usize = 110;
const EMPTY_WIDTH: usize = 9;
const LONGEST_SHEET_NAME: usize = 31;

/// A sheet that is filled from the top.
struct Sheet {
    sheet: Worksheet,
    row: u32,
    /// How many columns a line of text runs across, and their width.
    span: (u16, usize),
}

pub fn workbook(sheaf: &Sheaf) -> Written<Vec<u8>> {
    let names =
        Vec::from_iter(sheaf.panels.iter().zip(1..).map(|(panel, place)| sheet_name(place, &panel.title)));
    let as_of = sheaf.as_of.map(|as_of| format!("As of {}", words::day(as_of))).unwrap_or_default();
    let mut workbook = Workbook::new();
    workbook.push_worksheet(contents(sheaf, &names, &as_of)?);
    for (panel, name) in sheaf.panels.iter().zip(&names) {
        workbook.push_worksheet(card(panel, name, &as_of)?);
    }
    workbook.save_to_buffer()
}

/// Its number keeps it apart from the others.
fn sheet_name(place: usize, title: &str) -> String {
    let words =
        title.split(|c: char| c.is_control() || r" *?:[]\/'".contains(c)).filter(|word| !word.is_empty());
    let (whole, mut units) = (format!("{place} {}", Vec::from_iter(words).join(" ")), 0);
    let fitting = whole.chars().take_while(|c| {
        units += c.len_utf16();
        units <= LONGEST_SHEET_NAME
    });
    String::from_iter(fitting).trim_end().to_owned()
}

fn muted() -> Format {
    Format::new().set_font_color(MUTED)
}

fn ruled() -> Format {
    Format::new().set_border_bottom(FormatBorder::Thin).set_border_bottom_color(GRID_LINE)
}

fn figure_format(look: Look, decimals: u8) -> Format {
    ruled().set_num_format(match (look, decimals) {
        (Look::Percent, _) => "0.0%".to_owned(),
        (Look::Index, _) | (Look::Plain, 0) => "#,##0".to_owned(),
        (Look::Mean, _) => "#,##0.00".to_owned(),
        (Look::Plain, decimals) => format!("#,##0.{}", "0".repeat(decimals.into())),
    })
}

impl Sheet {
    fn new(name: &str, widths: &[usize]) -> Written<Self> {
        let mut sheet = Worksheet::new();
        sheet.set_name(name)?.set_screen_gridlines(false).set_paper_size(A4).set_print_fit_to_pages(1, 0);
        sheet.set_footer("&R&P / &N");
        for (column, width) in (0..).zip(widths) {
            sheet.set_column_width(column, *width as f64)?;
        }
        let (mut widths, mut span) = (widths.iter().copied(), (0, 0));
        while span.1 < TEXT_WIDTH || span.0 < 2 {
            span = (span.0 + 1, span.1 + widths.next().unwrap_or(EMPTY_WIDTH));
        }
        if widths.next().is_some() {
            sheet.set_landscape();
        }
        Ok(Self { sheet, row: 0, span })
    }

    /// Text across the sheet, in a row as high as it needs: a spreadsheet does not fit merged cells by itself.
    fn line(&mut self, text: &str, format: Format, size: f64) -> Written {
        if text.is_empty() {
            return Ok(());
        }
        let across = (self.span.1 as f64 * 11.0 / size) as usize;
        let lines: usize = text.lines().map(|line| line.chars().count().div_ceil(across).max(1)).sum();
        let format = format.set_font_size(size).set_text_wrap().set_align(FormatAlign::Top);
        self.sheet.merge_range(self.row, 0, self.row, self.span.0 - 1, text, &format)?;
        self.sheet.set_row_height(self.row, (lines as f64 * size * 1.4 + 2.0).min(409.0))?;
        self.row += 1;
        Ok(())
    }

    /// Each with whether its column holds text.
    fn headings(&mut self, headings: impl IntoIterator<Item = (String, bool)>) -> Written {
        let format =
            Format::new().set_bold().set_font_color(0xffffff).set_background_color(SERIES[0]).set_text_wrap();
        for (column, (heading, is_text)) in (0..).zip(headings) {
            let format =
                format.clone().set_align(if is_text { FormatAlign::Left } else { FormatAlign::Right });
            let format = format.set_indent((is_text && column > 0).into());
            self.sheet.write_string_with_format(self.row, column, heading, &format)?;
        }
        self.row += 1;
        Ok(())
    }

    fn cell(&mut self, column: usize, cell: Option<&Value>, look: Look, format: &Format) -> Written {
        let column = column as u16;
        match cell {
            None => self.sheet.write_blank(self.row, column, format).map(drop),
            Some(Value::Number(percent)) if look == Look::Percent => self
                .sheet
                .write_number_with_format(self.row, column, percent.to_f64() / 100.0, format)
                .map(drop),
            Some(cell) => write_cell(&mut self.sheet, (self.row, column), cell, format),
        }
    }
}

fn contents(sheaf: &Sheaf, names: &[String], as_of: &str) -> Written<Worksheet> {
    let mut sheet = Sheet::new("Contents", &[36, 40, 40])?;
    sheet.line(&sheaf.name, Format::new().set_bold(), 20.0)?;
    sheet.line(as_of, muted(), 12.0)?;
    sheet.row += 1;
    sheet.headings(["Card", "Crowd", "Note"].map(|heading| (heading.to_owned(), true)))?;
    let text = ruled().set_text_wrap().set_align(FormatAlign::Top);
    for (panel, name) in sheaf.panels.iter().zip(names) {
        sheet.sheet.write_url(sheet.row, 0, Url::new(format!("internal:'{name}'!A1")))?;
        sheet.sheet.write_string_with_format(
            sheet.row,
            0,
            &panel.title,
            &text.clone().set_font_color(SERIES[0]),
        )?;
        sheet.sheet.write_string_with_format(sheet.row, 1, &panel.crowd, &text.clone().set_indent(1))?;
        sheet.sheet.write_string_with_format(sheet.row, 2, &panel.note, &text.clone().set_indent(1))?;
        sheet.row += 1;
    }
    sheet.row += 1;
    sheet.line(&sheaf.notes.join(" "), muted(), 10.0)?;
    Ok(sheet.sheet)
}

fn card(panel: &Panel, name: &str, as_of: &str) -> Written<Worksheet> {
    let is_tiles = matches!(panel.drawing, Drawing::Tiles { .. });
    let narrowest = (TEXT_WIDTH * 2 / 3 / panel.columns().len()).clamp(5, 18);
    let width = |column: usize| {
        let cells = (0..panel.rows().min(100)).map(|row| panel.text(row, column).chars().count());
        cells.fold(panel.heading(column).chars().count().min(22), usize::max).clamp(narrowest, 50) + 3
    };
    let widths =
        if is_tiles { vec![28, 18, 18, 14, 18] } else { (0..panel.columns().len()).map(width).collect() };
    let mut sheet = Sheet::new(name, &widths)?;
    sheet.line(&panel.title, Format::new().set_bold(), 16.0)?;
    sheet.line(&panel.crowd, Format::new(), 11.0)?;
    let about = Vec::from_iter([&panel.about, as_of].into_iter().filter(|part| !part.is_empty()));
    sheet.line(&about.join(" · "), muted(), 10.0)?;
    sheet.line(&panel.note, Format::new().set_italic(), 11.0)?;
    sheet.row += 1;
    if is_tiles { tiles(&mut sheet, panel) } else { table(&mut sheet, panel, name) }?;
    sheet.row += 1;
    sheet.line(&panel.footnotes.join(" "), muted(), 10.0)?;
    Ok(sheet.sheet)
}

fn column_format(panel: &Panel, column: usize) -> Format {
    let cells = || panel.columns()[column].cells.iter().flatten();
    let decimals = cells().filter_map(Value::as_number).map(|number| words::shown(number).scale()).max();
    match cells().next() {
        Some(Value::Day(_)) => ruled().set_num_format("d mmm yyyy"),
        Some(Value::Text(_)) => ruled().set_indent((column > 0).into()),
        _ => figure_format(panel.look(column), decimals.unwrap_or(0)),
    }
}

/// A row for each figure.
fn tiles(sheet: &mut Sheet, panel: &Panel) -> Written {
    let has_change = matches!(panel.drawing, Drawing::Tiles { earlier: true, .. });
    // `None` is the change.
    let mut across = Vec::from_iter((0..panel.rows()).map(Some));
    if has_change {
        across.insert(across.len().min(2), None);
    }
    let headings =
        across.iter().map(|row| (row.map_or("Change".to_owned(), |row| panel.text(row, 0)), false));
    sheet.headings([("Figure".to_owned(), true)].into_iter().chain(headings))?;
    for (column, headline) in (1..).zip(panel.headlines()) {
        sheet.cell(0, Some(&Value::text(&headline.title)), Look::Plain, &ruled())?;
        let (look, format) = (panel.look(column), column_format(panel, column));
        for (at, row) in (1..).zip(&across) {
            match row {
                Some(0) => sheet.cell(at, panel.cell(0, column), look, &format.clone().set_bold())?,
                Some(row) => sheet.cell(at, panel.cell(*row, column), look, &format)?,
                None => {
                    let ink = headline.change.filter(|change| *change != Decimal::ZERO);
                    let ink = ink.map_or(MUTED, |change| if change > Decimal::ZERO { GOOD } else { BAD });
                    let (look, spelling) = match look {
                        Look::Percent => (Look::Plain, r#"+0.0" points";-0.0" points";0" points""#),
                        _ => (Look::Percent, "+0.0%;-0.0%;0%"),
                    };
                    let format = ruled().set_num_format(spelling).set_font_color(ink);
                    sheet.cell(at, headline.change.map(Value::Number).as_ref(), look, &format)?;
                }
            }
        }
        sheet.row += 1;
    }
    Ok(())
}

/// Under its chart, where it has one.
fn table(sheet: &mut Sheet, panel: &Panel, name: &str) -> Written {
    let (chart_row, columns) = (sheet.row, 0..panel.columns().len());
    sheet.row += chart::rows(panel);
    let head = sheet.row;
    sheet.headings(columns.clone().map(|column| (panel.heading(column), panel.is_text(column))))?;
    let formats = Vec::from_iter(columns.clone().map(|column| column_format(panel, column)));
    for row in 0..panel.rows() {
        for column in columns.clone() {
            sheet.cell(column, panel.cell(row, column), panel.look(column), &formats[column])?;
        }
        sheet.row += 1;
    }
    if head > chart_row {
        sheet.sheet.insert_chart(chart_row, 0, &chart::chart(panel, name, head))?;
    }
    let (shaded, drawn) = (panel.shaded_rows().len() as u32, panel.with_role(&[Role::Drawn]));
    if let Some((first, last)) = drawn.first().zip(drawn.last()).filter(|_| shaded > 0) {
        let scale =
            ConditionalFormat2ColorScale::new().set_minimum_color(0xf4f6fd).set_maximum_color(0x8fa4e8);
        sheet.sheet.add_conditional_format(head + 1, *first as u16, head + shaded, *last as u16, &scale)?;
    }
    Ok(())
}
