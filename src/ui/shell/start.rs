//! The start screen.

use std::path::Path;

use eframe::egui::{
    Align, Align2, CentralPanel, ColorImage, CursorIcon, Frame, Id, Layout, Rect, RichText, Role, ScrollArea,
    Sense, Stroke, StrokeKind, TextureHandle, TextureOptions, Ui, Vec2, WidgetInfo, vec2,
};

use super::Action;
use crate::model::{Progress, Result};
use crate::project::importing::{Choices, Source};
use crate::project::{EXTENSION, Project};
use crate::sample;
use crate::ui::places::{Places, Settings, project_name};
use crate::ui::theme::{self, ICON, palette};
use crate::ui::widgets::{self, Button, Icon, Look, paint_icon, paint_text, takes_drops};

const WIDTH: f32 = 620.0;
const SAMPLE: &str = "Sample shop";

/// Opens the sample as it was left, or makes one: the first time, or `afresh` beside the old.
pub fn open_sample(places: &Places, afresh: bool, progress: &Progress) -> Result<Project> {
    if !afresh && let Ok(project) = Project::open(&places.projects.join(SAMPLE).with_extension(EXTENSION)) {
        return Ok(project);
    }
    let sources = Vec::from_iter(sample::all_files().map(|(name, bytes)| Source::from_bytes(name, bytes)));
    Ok(Project::import_at(&places.fresh_project(SAMPLE)?, &sources, &Choices::default(), progress)?.0)
}

pub fn start_ui(ui: &mut Ui, settings: &Settings, opening: Option<&Progress>, actions: &mut Vec<Action>) {
    CentralPanel::no_frame().frame(Frame::new().fill(palette(ui).canvas)).show(ui, |ui| {
        let height = 380.0 + theme::ROW_HEIGHT * settings.recent.len() as f32;
        let above = ((ui.available_height() - height) * 0.4).max(16.0);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.vertical_centered(|ui| {
                ui.add_space(above);
                ui.set_max_width(WIDTH);
                title_ui(ui);
                ui.add_space(24.0);
                ui.add_enabled_ui(opening.is_none(), |ui| choices_ui(ui, &settings.recent, actions));
                ui.add_space(14.0);
                match opening {
                    Some(progress) => widgets::progress_bar(ui, progress),
                    None => foot_ui(ui, settings, actions),
                }
            });
        });
    });
}

fn foot_ui(ui: &mut Ui, settings: &Settings, actions: &mut Vec<Action>) {
    let has_sample = settings.recent.iter().any(|path| project_name(path).starts_with(SAMPLE));
    let links = [Action::About, Action::Help].into_iter().chain(has_sample.then_some(Action::FreshSample));
    let promise = |ui: &mut Ui| widgets::note(ui, "Crowdlens connects only to a database that you name.");
    widgets::sides(ui, promise, |ui| {
        ui.spacing_mut().item_spacing.x = 16.0;
        actions.extend(
            links.filter(|action| ui.add(Button::new(Look::Link, action.look().1).small()).clicked()),
        );
    });
}

fn title_ui(ui: &mut Ui) {
    let id = Id::unique("logo");
    let logo = ui.data(|data| data.get_temp::<TextureHandle>(id)).unwrap_or_else(|| {
        let icon = eframe::icon_data::from_png_bytes(ICON).unwrap_or_default();
        let options = TextureOptions::LINEAR.with_mipmap_mode(Some(eframe::egui::TextureFilter::Linear));
        ui.load_texture("logo", ColorImage::from(icon), options)
    });
    ui.add(eframe::egui::Image::new((logo.id(), Vec2::splat(64.0))).alt_text("Crowdlens icon"));
    ui.data_mut(|data| data.insert_temp(id, logo));
    ui.add_space(4.0);
    ui.label(RichText::new("Crowdlens").font(theme::bold(28.0)));
    let about = "Open your customer and order files, click a crowd together, and export it.";
    ui.label(RichText::new(about).size(14.0).color(palette(ui).muted));
}

fn choices_ui(ui: &mut Ui, recent: &[std::path::PathBuf], actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing = Vec2::splat(12.0);
    ui.columns_const(|[left, right]| {
        let about = if takes_drops() {
            "Files or a database. Or drop files here."
        } else {
            "CSV, Excel and more, or a database."
        };
        if tile(left, Icon::FileUp, "Open data…", about, true) {
            actions.push(Action::Import);
        }
        if tile(right, Icon::Sparkles, "Try the sample", "A made-up shop, ready to explore.", false) {
            actions.push(Action::TrySample);
        }
    });
    widgets::card(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(theme::GAP, 3.0);
        let browse = |ui: &mut Ui| widgets::link(ui, Action::ChooseProject.look().1).clicked();
        if widgets::sides(ui, |ui| widgets::section(ui, "Recent projects"), browse).1 {
            actions.push(Action::ChooseProject);
        }
        if recent.is_empty() {
            widgets::muted(ui, "None yet. Your work is saved by itself, and will be listed here.");
        }
        recent.iter().for_each(|path| recent_ui(ui, path, actions));
    });
}

fn tile(ui: &mut Ui, icon: Icon, title: &str, about: &str, is_main: bool) -> bool {
    let colors = palette(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 104.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), title));
    let border = if response.hovered() { colors.accent } else { colors.border };
    ui.painter().rect(rect, theme::CARD_RADIUS, colors.surface, Stroke::new(1.0, border), StrokeKind::Inside);
    let inner = rect.shrink(16.0);
    let badge = Rect::from_min_size(inner.min, Vec2::splat(38.0));
    let (fill, ink) =
        if is_main { (colors.accent, colors.on_accent) } else { (colors.chip, colors.chip_text) };
    ui.painter().rect_filled(badge, theme::CARD_RADIUS, fill);
    paint_icon(ui, badge.center(), icon, 19.0, ink);
    let beside = inner.with_min_x(badge.right() + 12.0).with_max_y(badge.bottom());
    paint_text(ui, beside, Align2::LEFT_CENTER, title, theme::bold(theme::HEADING), colors.text);
    paint_text(ui, inner, Align2::LEFT_BOTTOM, about, theme::regular(theme::BODY), colors.muted);
    widgets::paint_focus(ui, &response, rect);
    response.on_hover_cursor(CursorIcon::PointingHand).clicked()
}

fn recent_ui(ui: &mut Ui, path: &Path, actions: &mut Vec<Action>) {
    let (colors, name) = (palette(ui), project_name(path));
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), theme::ROW_HEIGHT),
        Layout::right_to_left(Align::Center),
        |ui| {
            if widgets::icon_button(ui, Icon::X, &format!("Remove {name} from this list")).clicked() {
                actions.push(Action::Forget(path.to_owned()));
            }
            let row = widgets::row(ui, || WidgetInfo::labeled(Role::Button, true, &name));
            let (left, right) = row.rect.split_left_right_at_fraction(0.4);
            paint_text(ui, left, Align2::LEFT_CENTER, &name, theme::regular(theme::BODY), colors.text);
            let folder = path.parent().unwrap_or(path).display().to_string();
            paint_text(ui, right, Align2::RIGHT_CENTER, &folder, theme::regular(theme::SMALL), colors.muted);
            if row.clicked() {
                actions.push(Action::Open(path.to_owned()));
            }
        },
    );
}
