//! A card's own histogram, with a handle for each bound of its test.

use eframe::egui::{
    CornerRadius, CursorIcon, EventFilter, Key, Rect, Sense, Stroke, Ui, Vec2, WidgetInfo, accesskit, pos2,
    vec2,
};

use super::slider::Scale;
use crate::analysis::Bin;
use crate::model::{Comparison, Day, Decimal, Measure, Rule, Test, Value, ValueType};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::{bins, format, widgets};
use crate::words::Notation;

const BARS: usize = 26;
const BARS_HEIGHT: f32 = 38.0;
const AXIS_HEIGHT: f32 = 13.0;
const AXIS_GAP: f32 = 22.0;
const HANDLE_RADIUS: f32 = 6.5;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Low,
    High,
    /// "Exactly".
    Both,
}

struct Handle<'a> {
    value: &'a mut Value,
    side: Side,
    /// Bars close on the right, so a bound that cuts just below its value stands that many units lower.
    shift: f64,
}

fn handles(test: &mut Test) -> Vec<Handle<'_>> {
    let handle = |value, side, shift| Handle { value, side, shift };
    match test {
        Test::Compare(Comparison::Greater, value) => vec![handle(value, Side::Low, 0.0)],
        Test::Compare(Comparison::AtLeast, value) => vec![handle(value, Side::Low, 1.0)],
        Test::Compare(Comparison::Less, value) => vec![handle(value, Side::High, 1.0)],
        Test::Compare(Comparison::AtMost, value) => vec![handle(value, Side::High, 0.0)],
        Test::Compare(Comparison::Equal, value) => vec![handle(value, Side::Both, 0.5)],
        Test::Between(from, to) => vec![handle(from, Side::Low, 1.0), handle(to, Side::High, 0.0)],
        Test::InBin { above, up_to } => {
            let ends = [(above, Side::Low), (up_to, Side::High)].into_iter();
            ends.filter_map(|(value, side)| Some(handle(value.as_mut()?, side, 0.0))).collect()
        }
        _ => Vec::new(),
    }
}

fn units(value: &Value, value_type: ValueType) -> i128 {
    match value {
        Value::Number(number) => number.floor_units(value_type.scale()),
        Value::Day(day) => day.0.into(),
        Value::Text(_) => 0,
    }
}

fn value(units: i128, value_type: ValueType) -> Value {
    match value_type {
        ValueType::Date => Value::Day(Day(units as i32)),
        _ => Value::Number(Decimal::new(units, value_type.scale()).trimmed(0)),
    }
}

pub fn threshold_ui(
    ui: &mut Ui,
    view: &View,
    measure: &Measure,
    test: &mut Test,
    negated: bool,
    among: &dyn Fn() -> Rule,
) {
    let mut handles = handles(test);
    let value_type = view.catalog().measure_type(measure).unwrap_or(ValueType::TEXT);
    if handles.is_empty() || value_type.is_text() {
        return;
    }
    let (_, all) = ui.allocate_space(vec2(ui.available_width(), BARS_HEIGHT + 21.0 + AXIS_HEIGHT));
    let (rect, axis) = all.split_top_bottom_at_y(all.bottom() - AXIS_HEIGHT);
    let id = ui.make_persistent_id("threshold");
    let answer =
        ui.is_rect_visible(rect).then(|| bins::steady_histogram(view, id, measure, BARS, |_| among()));
    let Some(bins) = answer.as_ref().and_then(|answer| answer.get()).map(|report| &report.histogram) else {
        return;
    };
    let edges =
        Vec::from_iter(bins.iter().filter_map(|bin| bin.up_to.as_ref()).map(|edge| units(edge, value_type)));
    let Some(scale) = Scale::new(&edges) else { return };

    let rail_y = rect.bottom() - HANDLE_RADIUS - 2.0;
    let x_of = |units: i128, shift: f64| rect.left() + rect.width() * scale.position(units as f64 - shift);
    let xs = |handles: &[Handle]| {
        Vec::from_iter(handles.iter().map(|handle| x_of(units(handle.value, value_type), handle.shift)))
    };
    let area = ui.interact(rect.expand2(vec2(HANDLE_RADIUS, 0.0)), id, Sense::CLICK | Sense::DRAG);
    let pointer = area.interact_pointer_pos().filter(|_| area.is_pointer_button_down_on() || area.clicked());
    let places = xs(&handles);
    // The handle nearest to the press is held until the release, even as it passes the other.
    let held = match (pointer, ui.data(|data| data.get_temp::<Option<usize>>(id)).flatten()) {
        (Some(pointer), held) => {
            held.or(Some(usize::from(places.len() > 1 && pointer.x > places[0].midpoint(places[1]))))
        }
        (None, _) => None,
    };
    ui.data_mut(|data| data.insert_temp(id, held));

    let bounds = Vec::from_iter(handles.iter().map(|handle| units(handle.value, value_type)));
    for (place, handle) in handles.iter_mut().enumerate() {
        let allowed = |stop: &i128| {
            bounds.len() < 2 || if place == 0 { *stop <= bounds[1] } else { *stop >= bounds[0] }
        };
        let mut stops = scale.stops().into_iter().filter(allowed);
        let knob = Rect::from_center_size(pos2(places[place], rail_y), Vec2::splat(2.0 * HANDLE_RADIUS));
        let moved = match (pointer.filter(|_| held == Some(place)), keys_ui(ui, knob, handle, bounds[place]))
        {
            (Some(pointer), _) => {
                stops.min_by_key(|stop| ((x_of(*stop, handle.shift) - pointer.x).abs() * 16.0) as i32)
            }
            (None, 1..) => stops.find(|stop| *stop > bounds[place]),
            (None, ..0) => stops.rfind(|stop| *stop < bounds[place]),
            (None, 0) => None,
        };
        if let Some(moved) = moved {
            *handle.value = value(moved, value_type);
        }
    }

    let places = xs(&handles);
    let mut kept = rect.x_range();
    for (handle, x) in handles.iter().zip(&places) {
        match handle.side {
            Side::Low => kept.min = *x,
            Side::High => kept.max = *x,
            Side::Both => kept = (x - 1.0..=x + 1.0).into(),
        }
    }
    paint(ui, rect, bins, kept, negated, rail_y);
    paint_axis(ui, axis, bins);
    for x in places {
        let colors = palette(ui);
        ui.painter().circle(
            pos2(x, rail_y),
            HANDLE_RADIUS - 1.0,
            colors.surface,
            Stroke::new(2.0, colors.accent),
        );
    }
    let area = area.on_hover_cursor(CursorIcon::ResizeHorizontal);
    if let Some(over) = area.hover_pos().filter(|_| pointer.is_none()) {
        let bin =
            &bins[(((over.x - rect.left()) / rect.width() * bins.len() as f32) as usize).min(bins.len() - 1)];
        area.on_hover_text_at_pointer(format!(
            "{}: {}",
            bins::noted_label(bin, value_type, Notation::of_measure(measure, view.catalog())),
            format::users(bin.users)
        ));
    }
}

/// Makes a handle a slider for the keyboard and screen readers. Returns the direction that they ask for.
fn keys_ui(ui: &Ui, knob: Rect, handle: &Handle, units: i128) -> i32 {
    let label = if handle.side == Side::High { "Upper threshold" } else { "Threshold" };
    let response = ui.interact(knob, ui.make_persistent_id(label), Sense::focusable_noninteractive());
    let figure = handle.value.as_number().map_or(units as f64, Decimal::to_f64);
    response.widget_info(|| WidgetInfo::slider(true, figure, label));
    widgets::paint_focus(ui, &response, knob);
    let has_focus = response.has_focus();
    if has_focus {
        let arrows = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
    }
    let asks = |key, action| {
        ui.input(|input| {
            has_focus && input.key_pressed(key) || input.has_accesskit_action_request(response.id, action)
        })
    };
    i32::from(asks(Key::ArrowRight, accesskit::Action::Increment))
        - i32::from(asks(Key::ArrowLeft, accesskit::Action::Decrement))
}

fn paint(ui: &Ui, rect: Rect, bins: &[Bin], kept: eframe::egui::Rangef, negated: bool, rail_y: f32) {
    let colors = palette(ui);
    let (inside, outside) =
        if negated { (colors.baseline, colors.accent) } else { (colors.accent, colors.baseline) };
    let most = bins.iter().map(|bin| bin.users).max().unwrap_or(0).max(1) as f32;
    let (width, floor) = (rect.width() / bins.len() as f32, rect.top() + BARS_HEIGHT + 5.0);
    for (place, bin) in bins.iter().enumerate().filter(|(_, bin)| bin.users > 0) {
        let (left, height) =
            (rect.left() + width * place as f32, (BARS_HEIGHT * bin.users as f32 / most).max(1.5));
        let bar = Rect::from_min_max(pos2(left + 0.5, floor - height), pos2(left + width - 0.5, floor));
        // The outermost bars are open, so they reach past any handle.
        let is_open_end =
            place == 0 && kept.min <= rect.left() || place + 1 == bins.len() && kept.max >= rect.right();
        let is_exactly = bar.x_range().contains(kept.min) && kept.span() <= 2.0;
        let is_kept = kept.contains(bar.center().x) || is_open_end || is_exactly;
        ui.painter().rect_filled(
            bar,
            CornerRadius { nw: 2, ne: 2, sw: 0, se: 0 },
            if is_kept { inside } else { outside },
        );
    }
    ui.painter().hline(rect.x_range(), rail_y, Stroke::new(3.0, outside));
    if kept.span() > 0.0 {
        ui.painter().hline(kept, rail_y, Stroke::new(3.0, inside));
    }
}

/// Labels as many of the bars' edges as have room.
fn paint_axis(ui: &Ui, axis: Rect, bins: &[Bin]) {
    let (ink, mut free_from) = (palette(ui).muted, axis.left());
    for (place, edge) in (1..).zip(bins::edges(bins)) {
        let text = edge.as_number().map_or_else(|| format::value(&edge), format::compact);
        let galley = widgets::one_line(ui, &text, theme::regular(10.5), ink, axis.width());
        let x = axis.left() + axis.width() * place as f32 / bins.len() as f32;
        let (left, right) = (x - galley.size().x / 2.0, x + galley.size().x / 2.0);
        if left >= free_from && right <= axis.right() {
            free_from = right + AXIS_GAP;
            ui.painter().galley(pos2(left, axis.top()), galley, ink);
        }
    }
}
