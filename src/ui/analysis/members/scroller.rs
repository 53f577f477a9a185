//! Scrolling through millions of rows. egui keeps its offsets in `f32` points, which past a few hundred thousand
//! rows move in jumps, so the position here is a row number in `f64`.

use eframe::egui::{CursorIcon, Key, Modifiers, Rect, Role, Sense, Ui, WidgetInfo, vec2};

use crate::ui::theme::{self, palette};
use crate::ui::widgets;

pub const BAR_WIDTH: f32 = 12.0;
const SHORTEST_HANDLE: f32 = 28.0;

#[derive(Default)]
pub struct Scroller {
    /// The row at the top, and how far into it.
    pub top: f64,
}

impl Scroller {
    /// Follows the wheel over `area`, the paging keys, and a bar at its right edge.
    pub fn ui(&mut self, ui: &mut Ui, area: Rect, rows: u64) {
        let page = f64::from(area.height() / theme::ROW_HEIGHT);
        let end = (rows as f64 - page).max(0.0);
        if ui.rect_contains_pointer(area) {
            let wheel = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y));
            self.top -= f64::from(wheel / theme::ROW_HEIGHT);
        }
        if !ui.text_edit_focused()
            && !widgets::is_any_menu_open(ui)
            && ui.memory(|memory| memory.top_modal_layer().is_none())
        {
            let leap = page.floor() - 1.0;
            for (key, rows) in
                [(Key::PageDown, leap), (Key::PageUp, -leap), (Key::End, end), (Key::Home, -end)]
            {
                self.top +=
                    rows * ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as f64;
            }
        }
        self.top = self.top.clamp(0.0, end);
        if end > 0.0 {
            self.bar_ui(ui, area.with_min_x(area.right() - BAR_WIDTH), (page / rows as f64) as f32, end);
        }
    }

    fn bar_ui(&mut self, ui: &Ui, track: Rect, share_in_view: f32, end: f64) {
        let length = (track.height() * share_in_view).max(SHORTEST_HANDLE);
        let travel = f64::from(track.height() - length).max(1.0);
        let handle_top = |top: f64| track.top() + (top / end * travel) as f32;
        let response = ui.interact(track, ui.make_persistent_id("scroll bar"), Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, "Scroll the members"));
        if let Some(pointer) = response.interact_pointer_pos() {
            // Where on the handle it is held; a press beside it takes it by the middle.
            if response.drag_started() {
                let held =
                    Some(pointer.y - handle_top(self.top)).filter(|held| (0.0..=length).contains(held));
                ui.data_mut(|data| {
                    data.insert_temp(
                        response.id,
                        (held.unwrap_or(length / 2.0), held.is_some().then_some(pointer.y)),
                    )
                });
            }
            let (held, resting_at): (f32, Option<f32>) =
                ui.data(|data| data.get_temp(response.id)).unwrap_or_default();
            // A point of travel is thousands of rows, so merely taking hold must not move it.
            if resting_at != Some(pointer.y) {
                self.top = (f64::from(pointer.y - held - track.top()) / travel).clamp(0.0, 1.0) * end;
            }
        }
        let (colors, is_active) = (palette(ui), response.hovered() || response.dragged());
        let handle = Rect::from_min_size(
            track.left_top() + vec2(5.0, handle_top(self.top) - track.top()),
            vec2(7.0, length),
        );
        ui.painter().rect_filled(track.with_min_x(handle.left()), 4, colors.track);
        ui.painter().rect_filled(handle, 4, if is_active { colors.muted } else { colors.baseline });
        response.on_hover_cursor(CursorIcon::Default);
    }
}
