//! A month to pick a date from, under a box to type it in.

use eframe::egui::{Align2, Color32, Rect, Role, Sense, Ui, WidgetInfo, vec2};

use super::{Button, Icon, Look, icon_button, menu, paint_focus, paint_text, value_box};
use crate::model::{Day, Period};
use crate::ui::format;
use crate::ui::theme::{self, palette};

pub const CALENDAR_WIDTH: f32 = 238.0;
const CELL_HEIGHT: f32 = 26.0;

/// A chip that shows a date and opens a [`calendar`]. Returns whether the date changed.
pub fn day_chip(ui: &mut Ui, name: &str, day: &mut Day) -> bool {
    let text = format::day(*day);
    let button = Button::new(Look::Chip, &text).caret().named(name);
    menu(ui, button, name, CALENDAR_WIDTH, |ui| calendar(ui, day)).unwrap_or(false)
}

/// Returns whether the date changed. A click on a day closes the menu that it is in.
pub fn calendar(ui: &mut Ui, day: &mut Day) -> bool {
    let (before, id) = (*day, ui.make_persistent_id("month"));
    let kept = ui.data(|data| data.get_temp::<(Day, i32)>(id)).filter(|(chosen, _)| chosen == day);
    let mut month = kept.map_or(Period::Month.number(*day), |(_, month)| month);
    ui.horizontal(|ui| {
        let mut step = |ui: &mut Ui, icon, label, months| {
            let title = Period::Month.first_day(month).date().strftime("%B %Y").to_string();
            month += if icon_button(ui, icon, label).clicked() { months } else { 0 };
            title
        };
        ui.spacing_mut().item_spacing.x = 0.0;
        step(ui, Icon::ChevronsLeft, "Previous year", -12);
        let title = step(ui, Icon::ChevronLeft, "Previous month", -1);
        let (_, rect) =
            ui.allocate_space(vec2(CALENDAR_WIDTH - 4.0 * theme::CHIP_HEIGHT, theme::CHIP_HEIGHT));
        paint_text(ui, rect, Align2::CENTER_CENTER, &title, theme::bold(theme::BODY), palette(ui).text);
        step(ui, Icon::ChevronRight, "Next month", 1);
        step(ui, Icon::ChevronsRight, "Next year", 12);
    });
    if let Some(clicked) = month_ui(ui, month, *day) {
        *day = clicked;
        ui.close();
    }
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        ui.add_space(6.0);
        super::note(ui, "Or type it");
        *day = value_box(ui, "Date", &day.to_string(), format::parse_day).unwrap_or(*day);
    });
    ui.data_mut(|data| data.insert_temp(id, (before, month)));
    *day != before
}

fn month_ui(ui: &mut Ui, month: i32, chosen: Day) -> Option<Day> {
    let (colors, size) = (palette(ui), vec2(CALENDAR_WIDTH / 7.0, CELL_HEIGHT));
    let (id, area) = ui.allocate_space(7.0 * size);
    let cell = |at: i32| Rect::from_min_size(area.min + size * vec2((at % 7) as f32, (at / 7) as f32), size);
    for (at, name) in (0..).zip(["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"]) {
        paint_text(ui, cell(at), Align2::CENTER_CENTER, name, theme::regular(theme::SMALL), colors.muted);
    }
    let days = Period::Month.days(month);
    let monday = Period::Week.first_day(Period::Week.number(*days.start()));
    let mut clicked = None;
    for day in (days.start().0..=days.end().0).map(Day) {
        let rect = cell(7 + day.0 - monday.0).shrink(1.0);
        let response = ui.interact(rect, id.with(day.0 - days.start().0), Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, day == chosen, format::day(day)));
        let (fill, ink) = match (day == chosen, response.hovered()) {
            (true, _) => (colors.accent, colors.on_accent),
            (false, true) => (colors.chip, colors.chip_text),
            (false, false) => (Color32::TRANSPARENT, colors.text),
        };
        ui.painter().rect_filled(rect, theme::CONTROL_RADIUS, fill);
        paint_text(
            ui,
            rect,
            Align2::CENTER_CENTER,
            &day.date().day().to_string(),
            theme::regular(theme::BODY),
            ink,
        );
        paint_focus(ui, &response, rect);
        clicked = clicked.or(response.clicked().then_some(day));
    }
    clicked
}
