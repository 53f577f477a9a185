//! The four headline figures, and the notes that make them add up.

use eframe::egui::{Align2, Rect, Sense, Ui, vec2};

use crate::analysis::ReportAnswer;
use crate::board::Topic;
use crate::model::{Decimal, Measure, Value, ValueType};
use crate::ui::analysis::parts::baseline::{baseline_name, in_a_line};
use crate::ui::command::Command;
use crate::ui::format::{self, NOTHING};
use crate::ui::rules::table_ends_early;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, paint_text};
use crate::words::{Notation, ignoring, rows_that_count, total_name};

const HEIGHT: f32 = 82.0;
const PADDING: f32 = 13.0;

struct Tile {
    title: String,
    figure: Option<String>,
    exact: Option<Decimal>,
    beside: Option<String>,
}

pub fn figures_ui(
    ui: &mut Ui,
    view: &View,
    measured: Option<(&Measure, ValueType)>,
    crowd: &ReportAnswer,
    baseline: Option<&ReportAnswer>,
    [is_exact, is_baseline_exact]: [bool; 2],
) {
    let (others, is_alone) = (in_a_line(view), baseline_name(view).is_none());
    let share = baseline.or(is_alone.then_some(crowd)).map(|baseline| {
        format!("{} of {others}", format::percent(crowd.users as f64, baseline.users as f64))
    });
    let mut tiles = vec![Tile {
        title: "Users".to_owned(),
        exact: None,
        figure: Some(format::count(crowd.users)),
        beside: share,
    }];
    if let Some((measure, value_type)) = measured {
        let total = total_name(measure, view.catalog());
        let scale = value_type.scale();
        let sum = |report: &ReportAnswer| report.measure.as_ref()?.sum;
        let notation = view.notation();
        let mean = |report: &ReportAnswer| {
            let mean = report.measure.as_ref()?.mean?;
            Some(notation.figure(&Value::Number(mean)).unwrap_or_else(|| format::rounded(mean, scale)))
        };
        let median = |report: &ReportAnswer| match report.measure.as_ref()?.quantiles.first()? {
            noted if let Some(figure) = notation.figure(noted) => Some(figure),
            Value::Number(number) => Some(format::figure(number.trimmed(scale))),
            other => Some(format::value(other)),
        };
        // With nobody to stand beside, a figure says what it is.
        let or_alone =
            |beside: Option<String>, about: &str| if is_alone { Some(about.to_owned()) } else { beside };
        let pair = |title: &str, about, figure: &dyn Fn(&ReportAnswer) -> Option<String>| Tile {
            title: format!("{title} per user"),
            exact: None,
            figure: figure(crowd),
            beside: or_alone(baseline.and_then(figure).map(|figure| format!("{others} {figure}")), about),
        };
        if value_type.is_number() {
            let share = sum(crowd)
                .zip(baseline.and_then(sum))
                .map(|(part, whole)| format::percent(part.to_f64(), whole.to_f64()));
            let valued = format::users(crowd.measure.as_ref().map_or(0, |figures| figures.users));
            let beside =
                or_alone(share.map(|share| format!("{share} of {others}’s")), &format!("from {valued}"));
            // Shares and months do not add up.
            let total =
                Tile { title: total, exact: sum(crowd), figure: sum(crowd).map(format::figure), beside };
            tiles.extend((notation == Notation::Plain).then_some(total));
            tiles.push(pair("Mean", "the average", &mean));
        }
        let exact = crowd.measure.as_ref().and_then(|figures| figures.quantiles.first()?.as_number());
        tiles.push(Tile { exact, ..pair("Median", "the middle value", &median) });
    }
    for tile in &mut tiles {
        tile.figure = tile.figure.take().map(|figure| view.mark(is_exact, figure));
        if is_exact && !is_baseline_exact {
            tile.beside = tile.beside.take().map(|beside| beside + ", estimated");
        }
    }
    let corner = tiles_ui(ui, &tiles).right_top() + vec2(-16.0, 16.0);
    let pin = Button::new(Look::Quiet, "Pin the headline figures").only(Icon::Pin);
    if ui.place(Rect::from_center_size(corner, vec2(22.0, 22.0)), pin).clicked() {
        view.send(Command::Pin(Box::new(view.pin("Headline figures", &Topic::Figures))));
    }
    view.source_of(is_exact).map(|source| widgets::source_note(ui, &source, is_exact));
    let notes = notes(view, measured.map(|(measure, _)| measure), crowd, baseline);
    if !notes.is_empty() {
        widgets::note(ui, notes.join("  "));
    }
}

/// Tiles share the width equally, except that a long figure takes what it needs: none is ever cut.
fn tiles_ui(ui: &mut Ui, tiles: &[Tile]) -> Rect {
    let colors = palette(ui);
    let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    let text_width = |tile: &Tile| {
        let figure = tile.figure.as_deref().unwrap_or(NOTHING);
        widgets::text_width(ui, figure, theme::bold(theme::FIGURE)) + 3.0
    };
    let count = tiles.len() as f32;
    let room = row.width() - theme::GAP * (count - 1.0) - 2.0 * PADDING * count;
    let needs = Vec::from_iter(tiles.iter().map(|tile| text_width(tile).max(room / count * 0.85)));
    let is_even = needs.iter().all(|need| *need <= room / count);
    let (needed, mut left) = (needs.iter().sum::<f32>(), row.left());
    for (tile, need) in tiles.iter().zip(&needs) {
        let width = if is_even { room / count } else { need * room / needed };
        let rect =
            Rect::from_x_y_ranges(left.round()..=(left + width + 2.0 * PADDING).round(), row.y_range());
        left += width + 2.0 * PADDING + theme::GAP;
        ui.painter().add(widgets::card_frame(ui).inner_margin(0).paint(rect.shrink(1.0)));
        let inner = rect.shrink2(vec2(PADDING, 11.0)).with_max_x(rect.right() - 4.0);
        let small = |text: &str| widgets::small_to_fit(ui, text, inner.width() - 3.0);
        let (figure, beside) =
            (tile.figure.as_deref().unwrap_or(NOTHING), tile.beside.as_deref().unwrap_or_default());
        let size = (theme::FIGURE * width / text_width(tile)).floor().clamp(8.0, theme::FIGURE);
        paint_text(ui, inner, Align2::LEFT_TOP, &tile.title, small(&tile.title), colors.muted);
        paint_text(ui, inner, Align2::LEFT_CENTER, figure, theme::bold(size), colors.text);
        paint_text(ui, inner, Align2::LEFT_BOTTOM, beside, small(beside), colors.muted);
        widgets::describe(ui, rect, &format!("{}: {figure} ({beside})", tile.title));
        if let Some(exact) = tile.exact.filter(|exact| format::shown(*exact) != *exact) {
            ui.interact(rect, ui.make_persistent_id(&tile.title), Sense::hover())
                .on_hover_text_at_pointer(format::exact(exact));
        }
    }
    row
}

fn notes(
    view: &View,
    measure: Option<&Measure>,
    crowd: &ReportAnswer,
    baseline: Option<&ReportAnswer>,
) -> Vec<String> {
    let ignored = measure.and(ignoring(view.focus.ignored_by(view.focus.reach_of_measure())));
    let mut notes = Vec::from_iter(ignored.map(|ignored| format!("This measure {ignored}.")));
    let without = crowd.measure.as_ref().map_or(0, |figures| crowd.users - figures.users);
    if without > 0 {
        let verb = if without == 1 { "has" } else { "have" };
        let rows = match measure {
            Some(Measure::Aggregate { table, filter, .. }) => {
                view.snapshot.manifest.table(*table).ok().zip(Some(filter))
            }
            _ => None,
        };
        let lacks = rows.map_or("no value".to_owned(), |(table, filter)| {
            format!("nothing in {}{}", table.name, if filter.is_true() { "" } else { " for this measure" })
        });
        notes.push(format!(
            "{} {verb} {lacks}: not in the mean, the median or the bars.",
            format::users(without)
        ));
    }
    if let Some(unowned) =
        [Some(crowd), baseline].into_iter().find_map(|report| report?.measure.as_ref()?.without_uid)
    {
        let amount = unowned
            .amount
            .map(|amount| format!(", holding {} more", format::figure(amount)))
            .unwrap_or_default();
        notes.push(format!("In no crowd: {} without a uid{amount}.", format::counted(unowned.rows, "row")));
    }
    notes.extend(rows_that_count(&view.snapshot.manifest));
    notes.extend(measure.and_then(|measure| table_ends_early(view, measure)));
    notes
}
