//! Draws a page of the manual, less its pictures.

use eframe::egui::text::LayoutJob;
use eframe::egui::{Align, CursorIcon, FontId, Frame, Label, RichText, Sense, Stroke, TextFormat, Ui};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::ui::theme::{self, palette};

const TEXT_SIZE: f32 = 13.5;

#[derive(Clone, Default)]
pub struct Span {
    text: String,
    is_bold: bool,
    is_italic: bool,
    is_code: bool,
    link: Option<String>,
}

pub enum Block {
    Heading(HeadingLevel, String),
    /// With its bullet or number, in a list.
    Text(Option<String>, Vec<Span>),
    Code(String),
    Table(Vec<Vec<Vec<Span>>>),
}

fn plain(spans: Vec<Span>) -> String {
    spans.into_iter().map(|span| span.text).collect()
}

/// What a link calls a heading.
pub fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -".contains(c), "").replace(' ', "-")
}

pub fn blocks(text: &str) -> Vec<Block> {
    let (mut blocks, mut spans, mut style) = (Vec::new(), Vec::new(), Span::default());
    let (mut rows, mut row, mut number, mut bullet) = (Vec::new(), Vec::new(), None, None);
    for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
        let take = std::mem::take;
        match event {
            Event::Text(text) => spans.push(Span { text: text.to_string(), ..style.clone() }),
            Event::Code(text) => spans.push(Span { text: text.to_string(), is_code: true, ..style.clone() }),
            Event::SoftBreak => spans.push(Span { text: " ".to_owned(), ..style.clone() }),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => style.is_bold ^= true,
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => style.is_italic ^= true,
            Event::Start(Tag::Link { dest_url, .. }) => style.link = Some(dest_url.to_string()),
            Event::End(TagEnd::Link) => style.link = None,
            Event::End(TagEnd::Image) => spans.clear(),
            Event::Start(Tag::List(first)) => number = first,
            Event::Start(Tag::Item) => {
                bullet = Some(number.map_or("•".to_owned(), |number| format!("{number}.")));
                number = number.map(|number| number + 1);
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item) if !spans.is_empty() => {
                blocks.push(Block::Text(bullet.take(), take(&mut spans)));
            }
            Event::End(TagEnd::Heading(level)) => blocks.push(Block::Heading(level, plain(take(&mut spans)))),
            Event::End(TagEnd::CodeBlock) => blocks.push(Block::Code(plain(take(&mut spans)))),
            Event::End(TagEnd::TableCell) => row.push(take(&mut spans)),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => rows.push(std::mem::take(&mut row)),
            Event::End(TagEnd::Table) => blocks.push(Block::Table(std::mem::take(&mut rows))),
            _ => {}
        }
    }
    blocks
}

/// Scrolls to the heading that is `wanted`. Returns a link that was clicked.
pub fn page_ui(ui: &mut Ui, blocks: &[Block], wanted: Option<&str>) -> Option<String> {
    let mut clicked = None;
    ui.set_max_width(ui.available_width() - 14.0);
    for block in blocks {
        match block {
            Block::Heading(level, text) => {
                let is_title = *level == HeadingLevel::H1;
                ui.add_space(if is_title { 0.0 } else { 10.0 });
                let size = if is_title { theme::FIGURE } else { theme::HEADING };
                let shown = ui.label(RichText::new(text).font(theme::bold(size)));
                if wanted.is_some_and(|wanted| wanted == anchor(text) || wanted.is_empty() && is_title) {
                    shown.scroll_to_me(Some(Align::Min));
                }
            }
            Block::Text(bullet, spans) => drop(ui.horizontal_top(|ui| {
                bullet.iter().for_each(|bullet| _ = ui.add_sized([18.0, 19.0], Label::new(bullet)));
                text_ui(ui, spans, false, &mut clicked);
            })),
            Block::Code(code) => {
                Frame::new()
                    .fill(palette(ui).canvas)
                    .corner_radius(theme::CONTROL_RADIUS)
                    .inner_margin(8)
                    .show(ui, |ui| {
                        ui.set_width(ui.available_width());
                        ui.add(Label::new(RichText::new(code.trim_end()).monospace()).selectable(true));
                    });
            }
            Block::Table(rows) => table_ui(ui, rows, &mut clicked),
        }
    }
    clicked
}

/// Columns share the width by the square root of their longest texts.
fn table_ui(ui: &mut Ui, rows: &[Vec<Vec<Span>>], clicked: &mut Option<String>) {
    let length = |cell: &Vec<Span>| cell.iter().map(|span| span.text.len()).sum::<usize>();
    let longest =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(length).max().unwrap_or(0);
    let weights =
        Vec::from_iter((0..rows[0].len()).map(|column| (longest(column).clamp(4, 160) as f32).sqrt()));
    let room = ui.available_width() - theme::GAP * weights.len() as f32;
    for (place, row) in rows.iter().enumerate() {
        let line = ui.horizontal_top(|ui| {
            for (cell, weight) in row.iter().zip(&weights) {
                ui.vertical(|ui| {
                    ui.set_width(room * weight / weights.iter().sum::<f32>());
                    text_ui(ui, cell, place == 0, clicked);
                });
            }
        });
        let (rect, rule) = (line.response.rect, Stroke::new(1.0, palette(ui).border));
        ui.painter().hline(rect.x_range(), rect.bottom() + theme::GAP / 2.0, rule);
    }
}

fn text_ui(ui: &mut Ui, spans: &[Span], is_head: bool, clicked: &mut Option<String>) {
    let (colors, mut job) = (palette(ui), LayoutJob::default());
    for span in spans {
        let font = match span.is_code {
            true => FontId::monospace(TEXT_SIZE - 1.5),
            false if span.is_bold || is_head => theme::bold(TEXT_SIZE),
            false => theme::regular(TEXT_SIZE),
        };
        let plain = TextFormat::simple(font, if span.link.is_some() { colors.link } else { colors.text });
        job.append(&span.text, 0.0, TextFormat { italics: span.is_italic, line_height: Some(19.0), ..plain });
    }
    job.wrap.max_width = ui.available_width();
    let galley = ui.painter().layout_job(job);
    let response = ui.add(Label::new(galley.clone()).sense(Sense::CLICK));
    let Some(pointer) = response.hover_pos() else { return };
    let (letter, mut end) = (galley.cursor_from_pos(pointer - response.rect.min).index, 0);
    let under = spans.iter().find(|span| {
        end += span.text.chars().count();
        usize::from(letter) < end
    });
    if let Some(link) = under.and_then(|span| span.link.clone()) {
        *clicked =
            response.on_hover_cursor(CursorIcon::PointingHand).clicked().then_some(link).or(clicked.take());
    }
}
