//! A value to tick, with its number of users and a small bar.

use eframe::egui::{Align2, Rect, Role, Ui, WidgetInfo, pos2, vec2};

use super::{is_taken_as_first, paint_bar, paint_text, paint_tick_box, row};
use crate::ui::format;
use crate::ui::theme::{self, palette};

pub struct ValueRow<'a> {
    pub label: &'a str,
    pub ticked: bool,
    pub users: Option<u64>,
    /// The users that fill the bar; with none, there is no bar.
    pub most: u64,
    pub indent: f32,
}

impl ValueRow<'_> {
    /// Whether it was clicked.
    pub fn show(self, ui: &mut Ui) -> bool {
        let (colors, count) = (palette(ui), self.users.map(format::count));
        let response = row(ui, || WidgetInfo {
            current_text_value: count.clone(),
            ..WidgetInfo::selected(Role::CheckBox, true, self.ticked, self.label)
        });
        let (rect, is_chosen) = (response.rect, response.clicked() || is_taken_as_first(ui));
        if !ui.is_rect_visible(rect) {
            return is_chosen;
        }
        paint_tick_box(ui, pos2(rect.left() + self.indent + 7.0, rect.center().y), self.ticked);
        let bar_width = match self.most {
            0 => 0.0,
            _ if rect.width() < 215.0 => 28.0,
            _ => 44.0,
        };
        let bar =
            Rect::from_min_size(pos2(rect.right() - bar_width, rect.center().y - 3.0), vec2(bar_width, 6.0));
        let mut room = rect.with_min_x(rect.left() + self.indent + 21.0);
        if let Some((users, count)) = self.users.zip(count) {
            if self.most > 0 {
                paint_bar(ui, bar, 1.0, colors.track);
                paint_bar(ui, bar, users as f32 / self.most as f32, colors.accent_soft);
            }
            let (left_of_bar, font) =
                (room.with_max_x(bar.left() - bar_width.min(7.0)), theme::regular(12.0));
            room.max.x =
                paint_text(ui, left_of_bar, Align2::RIGHT_CENTER, &count, font, colors.muted).left() - 5.0;
        }
        let ink = if self.users == Some(0) && !self.ticked { colors.muted } else { colors.text };
        let label = paint_text(ui, room, Align2::LEFT_CENTER, self.label, theme::regular(theme::BODY), ink);
        let may_be_cut = label.width() > room.width() - 14.0;
        if may_be_cut {
            response.on_hover_text(self.label);
        }
        is_chosen
    }
}
