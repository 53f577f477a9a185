//! The window. Screens draw a [`view::View`] and queue commands; a worker answers their questions.

mod analysis;
mod app;
mod bins;
mod boards;
mod builder;
mod command;
mod data;
mod define;
mod definitions;
mod export;
mod fields;
pub mod format;
mod import;
pub mod job;
mod library;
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

use eframe::egui::ViewportBuilder;

use theme::ICON;

/// Opens the window on a project, on data files, or with no paths on the start screen.
pub fn run(paths: Vec<PathBuf>) -> eframe::Result {
    let viewport = ViewportBuilder::default()
        .with_app_id("crowdlens")
        .with_icon(eframe::icon_data::from_png_bytes(ICON).unwrap_or_default())
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([1024.0, 600.0]);

    let start = |renderer| {
        let options = eframe::NativeOptions { viewport: viewport.clone(), renderer, ..Default::default() };
        let (places, paths) = (places::Places::of_user(), paths.clone());
        eframe::run_native(
            "Crowdlens",
            options,
            Box::new(|made| Ok(Box::new(App::new(&made.egui_ctx, places, paths)))),
        )
    };
    // Without a usable GPU, Windows can draw in software only through Direct3D.
    #[cfg(windows)]
    if start(eframe::Renderer::Wgpu).is_ok() {
        return Ok(());
    }
    start(eframe::Renderer::Glow)
}
