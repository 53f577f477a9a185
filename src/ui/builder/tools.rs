//! The tools on a card's edge: drag, switch off, duplicate, move and remove.

use eframe::egui::{
    Align, CursorIcon, DragAndDrop, Frame, Layout, Rect, Role, Sense, Stroke, Ui, UiBuilder, Vec2,
    WidgetInfo, pos2, vec2,
};

use super::card::{Cards, measure_of};
use super::structure::{Change, Path};
use crate::model::{Measure, Rule};
use crate::ui::command::{Command, Define, LibraryTask};
use crate::ui::rules::tree::{Switches, core};
use crate::ui::theme::{self, palette};
use crate::ui::widgets::{self, Button, Icon, Look};

const TOOLS: f32 = 4.0;

struct Dragged(Path);

impl Cards<'_> {
    /// The strip on a card's top edge, seen while the card is pointed at or has the keyboard.
    pub(super) fn tools_ui(
        &mut self,
        ui: &mut Ui,
        card: Rect,
        rule: &Rule,
        path: &[usize],
        switches: &mut Switches,
        can_move: (bool, bool),
    ) {
        let size = vec2(TOOLS * theme::CHIP_HEIGHT + 2.0, theme::CHIP_HEIGHT + 2.0);
        let rect = Rect::from_min_size(pos2(card.right() - size.x - 8.0, card.top() - 14.0), size);
        let layout = Layout::left_to_right(Align::Center);
        let ui = &mut ui.new_child(UiBuilder::new().id_salt("tools").max_rect(rect).layout(layout));
        let focused = ui.memory(|memory| memory.focused()).and_then(|id| ui.read_response(id));
        let is_shown = ui.rect_contains_pointer(card) && !self.are_tools_shown
            || ui.rect_contains_pointer(rect)
            || focused.is_some_and(|focused| rect.contains_rect(focused.rect))
            || widgets::is_menu_open(ui, ui.make_persistent_id("more"));
        self.are_tools_shown |= is_shown;
        ui.multiply_opacity(if is_shown { 1.0 } else { 0.0 });
        ui.spacing_mut().item_spacing = Vec2::ZERO;
        let frame =
            Frame::new().fill(palette(ui).surface).stroke(Stroke::new(1.0, palette(ui).control_border));
        frame.corner_radius(theme::CONTROL_RADIUS).show(ui, |ui| {
            let number = Vec::from_iter(path.iter().skip(1).map(|place| (place + 1).to_string()));
            let name = match path[0] {
                0 => format!("rule {}", number.join(".")),
                place => format!("exclusion {}", [vec![place.to_string()], number].concat().join(".")),
            };
            let (grip, response) = ui.allocate_exact_size(Vec2::splat(theme::CHIP_HEIGHT), Sense::DRAG);
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Drag {name}")));
            widgets::paint_icon(ui, grip.center(), Icon::GripVertical, 14.0, palette(ui).muted);
            response.on_hover_cursor(CursorIcon::Grab).dnd_set_drag_payload(Dragged(path.to_vec()));
            let (icon, verb) =
                if switches.off { (Icon::Eye, "Switch on") } else { (Icon::EyeOff, "Switch off") };
            switches.off ^= widgets::icon_button(ui, icon, &format!("{verb} {name}")).clicked();
            let label = format!("More for {name}");
            let more = Button::new(Look::Quiet, &label).only(Icon::Ellipsis);
            widgets::menu(ui, more, "more", widgets::MENU_WIDTH, |ui| {
                self.menu_ui(ui, rule, path, switches, can_move)
            });
            if widgets::icon_button(ui, Icon::X, &format!("Remove {name}")).clicked() {
                self.change = Some(Change::Remove(path.to_vec()));
            }
        });
    }

    fn menu_ui(
        &mut self,
        ui: &mut Ui,
        rule: &Rule,
        path: &[usize],
        switches: &mut Switches,
        (up, down): (bool, bool),
    ) {
        let (parent, place) = (&path[..path.len() - 1], path[path.len() - 1]);
        let move_to = |to: Path| Change::Move(path.to_vec(), to);
        let is_rule = path[0] == 0;
        let items = [
            (true, Icon::Copy, "Duplicate", Change::Duplicate(path.to_vec())),
            (true, Icon::Group, "Put in a group", Change::Wrap(path.to_vec())),
            (up, Icon::ArrowUp, "Move up", move_to([parent, &[place.saturating_sub(1)]].concat())),
            (down, Icon::ArrowDown, "Move down", move_to([parent, &[place + 2]].concat())),
            (is_rule, Icon::UserMinus, "Make it an exclusion", move_to(vec![1])),
            (!is_rule, Icon::UserPlus, "Make it a rule", move_to(vec![0, 0])),
        ];
        for (is_offered, icon, label, change) in items {
            if is_offered && widgets::menu_item(ui, icon, label) {
                self.change = Some(change);
            }
        }
        switches.negated ^= widgets::menu_item(ui, Icon::ArrowLeftRight, "Turn into its opposite");
        if let Some(measure) = measure_of(core(rule))
            .filter(|own| self.view.catalog().measure_type(own).is_ok_and(|own| !own.is_text()))
            && widgets::menu_item(ui, Icon::ChartColumn, "Make bands of its measure…")
        {
            Define::BandsOfMeasure(measure.clone().into()).open(self.view);
        }
        let measure = measure_of(core(rule)).filter(|measure| !matches!(measure, Measure::Named(_)));
        if let Some(measure) = measure.filter(|_| widgets::menu_item(ui, Icon::Tag, "Name its measure…")) {
            self.view.send(Command::Library(LibraryTask::NameMeasure(measure.clone())));
        }
    }

    /// Takes a card that is let go over `rect`.
    pub(super) fn drop_ui(&mut self, ui: &Ui, rect: Rect, line: f32, to: Path) {
        let Some(dragged) = DragAndDrop::payload::<Dragged>(ui).filter(|_| ui.rect_contains_pointer(rect))
        else {
            return;
        };
        if !self.claim_pointer() {
            return;
        }
        ui.painter().hline(rect.x_range(), line, Stroke::new(2.5, palette(ui).accent));
        if ui.input(|input| input.pointer.any_released()) {
            self.change = Some(Change::Move(dragged.0.clone(), to));
        }
    }
}
