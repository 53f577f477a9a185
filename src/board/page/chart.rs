//! A page's upright bars and lines, as SVG.

use maud::{Markup, html};

use super::colours::{hex, series};
use crate::board::{BASELINE, Drawing, GRID_LINE, MUTED, Panel, Role, ticks};

const WIDTH: f64 = 940.0;
const HEIGHT: f64 = 240.0;
const LEFT: f64 = 44.0;
const RIGHT: f64 = 18.0;
const TOP: f64 = 18.0;
const BOTTOM: f64 = 24.0;
/// About what a character of a label takes.
const LETTER: f64 = 6.8;

struct Frame {
    width: f64,
    low: f64,
    high: f64,
}

/// A coordinate, kept short.
fn at(place: f64) -> String {
    format!("{place:.1}")
}

impl Frame {
    /// `share` runs from 0 at the left to 1 at the right.
    fn x(&self, share: f64) -> f64 {
        LEFT + share * (self.width - LEFT - RIGHT)
    }

    fn y(&self, figure: f64) -> f64 {
        TOP + (self.high - figure) / (self.high - self.low) * (HEIGHT - TOP - BOTTOM)
    }

    fn label(&self, share: f64, text: &str) -> Markup {
        html! { text x=(at(self.x(share))) y=(HEIGHT - 6.0) text-anchor="middle" { (text) } }
    }

    /// Between two shares of the width and two figures.
    fn bar(&self, (left, right): (f64, f64), (from, to): (f64, f64), color: u32, tip: &str) -> Markup {
        let (top, bottom) = (self.y(from.max(to)), self.y(from.min(to)));
        html! {
            rect x=(at(self.x(left))) y=(at(top)) width=(at(self.x(right) - self.x(left))) height=(at(bottom - top))
                fill=(hex(color)) { title { (tip) } }
        }
    }
}

pub fn chart(panel: &Panel, abreast: usize) -> Markup {
    let ((low, high), spell) = (panel.reach(), panel.axis_words());
    // Refunds lift a share a hair over 100%, which deserves no grid line of its own.
    let (step, lines) = ticks(low, if (100.0..104.0).contains(&high) { 100.0 } else { high });
    let lines = Vec::from_iter(lines.map(|line| line as f64 * step));
    let frame = Frame { width: WIDTH / abreast as f64, low: lines[0], high: lines[lines.len() - 1] };
    html! {
        svg viewBox={ "0 0 " (frame.width) " " (HEIGHT) } role="img" aria-label=(panel.title) {
            @for figure in lines {
                @let y = frame.y(figure);
                line x1=(LEFT) x2=(at(frame.x(1.0))) y1=(at(y)) y2=(at(y))
                    stroke=(hex(if figure == 0.0 { BASELINE } else { GRID_LINE })) {}
                text x=(LEFT - 7.0) y=(at(y + 4.0)) text-anchor="end" { (spell(figure)) }
            }
            @if panel.drawing == Drawing::Lines { (curves(panel, &frame)) } @else { (columns(panel, &frame)) }
        }
    }
}

fn columns(panel: &Panel, frame: &Frame) -> Markup {
    let (rows, series, spell) = (panel.rows(), series(panel), panel.axis_words());
    let (share, stacked) = (|place: f64| place / rows as f64, panel.with_role(&[Role::Drawn]).len());
    let room = frame.x(share(1.0)) - LEFT;
    let widest = |text: &dyn Fn(usize) -> String| {
        (0..rows).map(|row| text(row).chars().count()).max().unwrap_or(0) as f64 * LETTER
    };
    let every = ((widest(&|row| panel.text(row, 0)) + 8.0) / room).ceil() as usize;
    let figures_fit = widest(&|row| spell(panel.stack(row))) <= room;
    let end = if series.len() > stacked { 0.64 } else { 0.86 };
    let bars = |row: usize| {
        let (place, mut reached) = (row as f64, 0.0);
        let bars = series.iter().enumerate().map(|(at, (column, color))| {
            let size = panel.size(row, *column);
            let tip =
                format!("{}, {}: {}", panel.text(row, 0), panel.heading(*column), panel.text(row, *column));
            if at >= stacked {
                return frame.bar((share(place + 0.67), share(place + 0.86)), (0.0, size), *color, &tip);
            }
            reached += size;
            frame.bar((share(place + 0.14), share(place + end)), (reached - size, reached), *color, &tip)
        });
        Vec::from_iter(bars)
    };
    html! {
        @for row in 0..rows {
            g opacity=[panel.is_partial(row).then_some("0.45")] { @for bar in bars(row) { (bar) } }
            @if figures_fit {
                text x=(at(frame.x(share(row as f64 + (0.14 + end) / 2.0)))) y=(at(frame.y(panel.stack(row).max(0.0)) - 4.0))
                    text-anchor="middle" fill="#1c2230" { (spell(panel.stack(row))) }
            }
            // Counted from the last, which is the one that is read first.
            @if (rows - 1 - row) % every == 0 { (frame.label(share(row as f64 + 0.5), &panel.text(row, 0))) }
        }
    }
}

fn curves(panel: &Panel, frame: &Frame) -> Markup {
    let steps = panel.steps_across();
    let far = steps.last().map_or(1.0, |(far, _)| *far);
    let points = |column: usize| {
        let rows = (0..panel.rows()).filter(|row| panel.cell(*row, column).is_some());
        let point = |row| {
            format!("{},{}", at(frame.x(panel.size(row, 0) / far)), at(frame.y(panel.size(row, column))))
        };
        Vec::from_iter(rows.map(point)).join(" ")
    };
    html! {
        @for (step, label) in &steps { (frame.label(step / far, label)) }
        @for (column, color) in series(panel).into_iter().rev() {
            @let is_baseline = color == BASELINE;
            polyline points=(points(column)) fill="none" stroke=(hex(if is_baseline { MUTED } else { color }))
                stroke-width=(if is_baseline { 1.5 } else { 2.5 }) stroke-linejoin="round"
                stroke-dasharray=[is_baseline.then_some("4 3")] {}
        }
    }
}
