//! The window. Screens draw a [`view::View`] and queue commands; a worker answers their questions.

mod analysis;
mod app;
mod bins;
mod boards;
mod builder;
mod command;
mod data;
mod database;
mod define;
mod definitions;
mod export;
mod fields;
pub mod format;
mod import;
pub mod job;
mod library;
mod logins;
pub mod places;
mod rules;
mod shell;
mod theme;
mod view;
pub mod widgets;
pub mod work;

pub use app::App;
pub use command::{Command, LibraryTask, Screen};

use std::path::PathBuf;

use eframe::egui::{Context, Vec2, ViewportBuilder, ViewportCommand, vec2};

use theme::ICON;

const FIRST_SIZE: Vec2 = vec2(1440.0, 900.0);
const LEAST_SIZE: Vec2 = vec2(1024.0, 600.0);
/// What a title bar and a task bar take of a screen.
const SYSTEM_BARS: Vec2 = vec2(0.0, 80.0);

/// Opens the window on a project, on data files, or with no paths on the start screen.
pub fn run(paths: Vec<PathBuf>) -> eframe::Result {
    let viewport = ViewportBuilder::default()
        .with_app_id("crowdlens")
        .with_icon(eframe::icon_data::from_png_bytes(ICON).unwrap_or_default())
        .with_inner_size(FIRST_SIZE)
        .with_min_inner_size(LEAST_SIZE);

    let start = |renderer| {
        let options = eframe::NativeOptions { viewport: viewport.clone(), renderer, ..Default::default() };
        let (places, paths) = (places::Places::of_user(), paths.clone());
        let open = |made: &eframe::CreationContext| {
            if let Some(screen) = made.winit_window().and_then(|window| window.current_monitor()) {
                let size = screen.size().to_logical::<f32>(screen.scale_factor());
                fit_to_screen(&made.egui_ctx, vec2(size.width, size.height) - SYSTEM_BARS);
            }
            Box::new(App::new(&made.egui_ctx, places, paths))
        };
        eframe::run_native("Crowdlens", options, Box::new(|made| Ok(open(made))))
    };
    // Without a usable GPU, Windows can draw in software only through Direct3D.
    #[cfg(windows)]
    if start(eframe::Renderer::Wgpu).is_ok() {
        return Ok(());
    }
    start(eframe::Renderer::Glow)
}

/// A laptop that scales its display has less room than the window asks for, and at times less than it needs.
fn fit_to_screen(ctx: &Context, room: Vec2) {
    let zoom = (room / LEAST_SIZE).min_elem().max(0.5);
    if zoom < 1.0 {
        ctx.set_zoom_factor(zoom);
        ctx.send_viewport_cmd(ViewportCommand::MinInnerSize(LEAST_SIZE * zoom));
    }
    if (room - FIRST_SIZE).min_elem() < 0.0 {
        ctx.send_viewport_cmd(ViewportCommand::Maximized(true));
    }
}
