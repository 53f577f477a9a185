//! A board as one web page that loads nothing and runs nothing. The template escapes every text.

mod chart;
mod colours;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{BAD, Drawing, GOOD, Panel, Role, SERIES, Sheaf, Tint, in_rows};
use crate::words;
use colours::{hex, series};

pub fn page(sheaf: &Sheaf) -> String {
    let as_of = sheaf.as_of.map(|as_of| format!("As of {}", words::day(as_of)));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (sheaf.name) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                main {
                    header {
                        h1 { (sheaf.name) }
                        @if let Some(as_of) = as_of { p { (as_of) } }
                    }
                    @for row in in_rows(&sheaf.panels, |panel| panel.is_wide) {
                        div.line { @for panel in row { (card(panel, row.len())) } }
                    }
                    footer { @for note in &sheaf.notes { (note) " " } "Made with Crowdlens." }
                }
            }
        }
    };
    page.into_string()
}

fn card(panel: &Panel, abreast: usize) -> Markup {
    let footnotes = Vec::from_iter(panel.listing().into_iter().chain(panel.footnotes.iter().cloned()));
    html! {
        section {
            h2 { (panel.title) }
            @if !panel.crowd.is_empty() { p { (panel.crowd) } }
            @if !panel.about.is_empty() { p.small { (panel.about) } }
            @if !panel.note.is_empty() { p.note { (panel.note) } }
            div.body {
                @match panel.drawing {
                    _ if panel.rows() == 0 => p.small { "There is nothing to show." },
                    Drawing::Tiles { .. } => (tiles(panel)),
                    Drawing::Columns | Drawing::Lines => { (legend(panel)) (chart::chart(panel, abreast)) },
                    Drawing::Bars => { (legend(panel)) (table(panel)) },
                    Drawing::Table | Drawing::Heat { .. } => (table(panel)),
                }
            }
            @if !footnotes.is_empty() { p.small { (footnotes.join(" ")) } }
        }
    }
}

fn legend(panel: &Panel) -> Markup {
    let series = series(panel);
    html! {
        @if series.len() > 1 {
            p.small.legend {
                @for (column, color) in series { i style={ "background:" (hex(color)) } {} (panel.heading(column)) }
            }
        }
    }
}

fn tiles(panel: &Panel) -> Markup {
    let headlines = panel.headlines();
    let across = if headlines.len() > 5 { 4 } else { headlines.len() };
    html! {
        div.tiles style={ "grid-template-columns:repeat(" (across) ",1fr)" } {
            @for headline in &headlines {
                div {
                    p.small { (headline.title) }
                    b { (headline.figure) }
                    @if let Some(line) = &headline.change_line {
                        p.small.up[headline.is_up() == Some(true)].down[headline.is_up() == Some(false)] { (line) }
                    }
                    @if let Some((name, figure)) = &headline.usual { p.small { (name) " " (figure) } }
                }
            }
        }
    }
}

fn table(panel: &Panel) -> Markup {
    let (columns, tint) = (panel.with_role(&[Role::Listed, Role::Drawn]), panel.tints());
    let is_heat = matches!(panel.drawing, Drawing::Heat { .. });
    let (bars, longest) = (series(panel), panel.reach().1.max(f64::EPSILON));
    let bars_before = columns.iter().find(|column| !panel.is_text(**column));
    let bars_before = bars_before.filter(|_| panel.drawing == Drawing::Bars && !bars.is_empty());
    let shade = |row, column| {
        let (color, strength) = match tint(row, column)? {
            Tint::Amount(amount) => (SERIES[0], 0.07 + 0.55 * amount),
            Tint::Index(index) => {
                (if index >= 100.0 { GOOD } else { BAD }, 0.04 + 0.3 * (index / 100.0).log2().abs().min(1.5))
            }
        };
        Some(format!("background:{}{:02x}", hex(color), (strength * 255.0) as u8))
    };
    html! {
        table.heat[is_heat] {
            thead { tr {
                @for column in &columns {
                    @if bars_before == Some(column) { th {} }
                    th.text[panel.is_text(*column)] { (panel.heading(*column)) }
                }
            } }
            tbody { @for row in 0..panel.listed { tr {
                @for column in &columns {
                    @if bars_before == Some(column) {
                        td.bars { @for (drawn, _) in &bars {
                            i style=(format!("width:{:.1}%", 100.0 * panel.size(row, *drawn).max(0.0) / longest)) {}
                        } }
                    }
                    td.text[panel.is_text(*column)] style=[shade(row, *column)] {
                        @if !is_heat || panel.cell(row, *column).is_some() { (panel.text(row, *column)) }
                    }
                }
            } } }
        }
    }
}
