//! The first step: files are dropped, browsed for or typed, or cells are pasted.

use std::path::PathBuf;

use eframe::egui::{
    Align, Context, Event, Frame, Id, Layout, Margin, Sense, Stroke, Ui, ViewportCommand, vec2,
};

use crate::model::recipe::Mode;
use crate::model::{Error, Progress, Result, TableId};
use crate::project::databases::Taking;
use crate::project::importing::{Choices, EXTENSIONS, Part, Source, parts_of};
use crate::project::{Project, Snapshot};
use crate::ui::database::DatabaseChooser;
use crate::ui::theme::{self, palette};
use crate::ui::view::Shell;
use crate::ui::widgets::{self, Button, Icon, Look, PathBox, Pick, Tone};

pub struct Chooser {
    /// The table that the files are for.
    pub table: Option<String>,
    pub error: Option<Error>,
    path: PathBox,
    database: Option<DatabaseChooser>,
}

impl Chooser {
    pub fn new(table: Option<String>) -> Self {
        let path =
            PathBox::new("Path of a file or folder", Pick::Files).filter("Data files", &EXTENSIONS).focused();
        Self { table, error: None, path, database: None }
    }

    /// `listing` is the work on what was last asked for.
    pub fn ui(&mut self, ui: &mut Ui, shell: &Shell, listing: Option<&Progress>) -> Option<ToImport> {
        if let Some(database) = &mut self.database {
            database.error = self.error.take().or(database.error.take());
            return database.ui(ui, shell, listing).map(|taking| ToImport::Database(taking.into()));
        }
        let cells = take_pasted_cells(ui);
        self.drop_zone_ui(ui);
        let mut paths = self.path.ui(ui);
        match (listing, &self.error) {
            (Some(progress), _) => {
                widgets::muted(ui, "Looking through the files…");
                widgets::progress_bar(ui, progress);
            }
            (None, Some(error)) => drop(widgets::notice(ui, Tone::Error, error)),
            (None, None) => {}
        }
        widgets::dialog_buttons(ui, |ui| {
            let typed = self.path.path().filter(|_| listing.is_none());
            if ui.add_enabled_ui(typed.is_some(), |ui| widgets::primary_button(ui, "Open")).inner.clicked() {
                paths = typed.map(|path| vec![path]);
            }
            if widgets::button(ui, "Cancel").clicked() {
                ui.close();
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                if self.table.is_none()
                    && ui.add(Button::new(Look::Plain, "From a database…").icon(Icon::Database)).clicked()
                {
                    (self.database, self.error) = (Some(DatabaseChooser::new(shell)), None);
                }
            });
        });
        let table = self.table.clone();
        match cells {
            Some(cells) => Some(ToImport::Cells(cells, table)),
            None => paths.filter(|paths| !paths.is_empty()).map(|paths| ToImport::Paths(paths, table)),
        }
    }

    fn drop_zone_ui(&self, ui: &mut Ui) {
        let colors = palette(ui);
        let frame = Frame::new().fill(colors.pane).stroke(Stroke::new(1.0, colors.border));
        frame.corner_radius(theme::CARD_RADIUS).inner_margin(Margin::symmetric(16, 22)).show(ui, |ui| {
            ui.vertical_centered(|ui| {
                let (icon, _) = ui.allocate_exact_size(vec2(28.0, 28.0), Sense::hover());
                widgets::paint_icon(ui, icon.center(), Icon::FileUp, 26.0, colors.accent);
                let (verb, place) = if widgets::takes_drops() { ("Drop", " here") } else { ("Choose", "") };
                match &self.table {
                    Some(table) => widgets::strong(ui, format!("{verb} newer files for {table}{place}")),
                    None => widgets::strong(
                        ui,
                        format!("{verb} customer and order files{place}, or a folder of them"),
                    ),
                };
                widgets::note(
                    ui,
                    "CSV and other text, Excel, OpenDocument, Parquet or JSON Lines; zipped ones too",
                );
                if widgets::link(ui, "Paste cells copied from a spreadsheet").clicked() {
                    ui.send_viewport_cmd(ViewportCommand::RequestPaste);
                }
            });
        });
    }
}

/// Pasted text of several lines is cells; one line is left for the path box.
fn take_pasted_cells(ui: &Ui) -> Option<String> {
    ui.input_mut(|input| {
        let is_cells =
            |event: &Event| matches!(event, Event::Paste(text) if text.trim().contains(['\n', '\r']));
        let at = input.events.iter().position(is_cells)?;
        if let Event::Paste(text) = input.events.remove(at) { Some(text) } else { None }
    })
}

/// What is to be imported.
#[derive(Clone)]
pub enum ToImport {
    /// With no paths, asks for some. A table's name sends them all there.
    Paths(Vec<PathBuf>, Option<String>),
    Cells(String, Option<String>),
    Database(Box<Taking>),
    /// What is new or changed in a table's folder or database. A mode reads all of it.
    Refresh(TableId, Option<Mode>),
}

impl ToImport {
    /// For screens that have no hold of the [`Importer`].
    pub fn send(self, ctx: &Context) {
        ctx.data_mut(|data| data.insert_temp(Id::NULL, Some(self)));
        ctx.request_repaint();
    }

    pub fn parts(self, project: Option<&Project>, progress: &Progress) -> Result<Vec<Part>> {
        let snapshot = project.map_or_else(|| Ok(Snapshot::empty()), Project::refresh)?;
        let manifest = &snapshot.manifest;
        let (sources, table) = match self {
            Self::Paths(paths, table) => (Source::list_unordered(&paths)?, table),
            Self::Cells(text, table) => (vec![Source::from_bytes("pasted", text.into_bytes())], table),
            Self::Database(taking) => return taking.parts(manifest, &Choices::default(), progress),
            Self::Refresh(id, mode) => {
                let (table, choices) = (manifest.table(id)?, Choices { mode, ..Choices::default() });
                let part = project.map(|project| project.news_of(&snapshot, table, &choices, progress));
                return Ok(Vec::from_iter(part.transpose()?.flatten()));
            }
        };
        parts_of(&snapshot, sources, &Choices { table, ..Choices::default() })
    }
}
