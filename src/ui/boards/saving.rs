//! The dialog that saves a board, and remembers where.

use std::path::PathBuf;

use eframe::egui::Ui;

use crate::model::{Board, BoardOutput, Error};
use crate::project::BoardRun;
use crate::ui::command::Command;
use crate::ui::job::Job;
use crate::ui::view::View;
use crate::ui::widgets::{self, PathBox, Pick, Tone};
use crate::words;

pub struct Saving {
    board: (u32, String),
    output: BoardOutput,
    folder: PathBox,
    job: Option<Job<Vec<PathBuf>>>,
    /// With the output that it was about.
    failure: Option<(BoardOutput, Error)>,
}

impl Saving {
    pub fn new(view: &View, board: &Board) -> Self {
        let output = view.project.board_output(board);
        let folder = PathBox::new("Folder", Pick::Folder).with_path(&output.folder);
        Self { board: (board.id, board.name.clone()), output, folder, job: None, failure: None }
    }

    /// Returns false once it is closed.
    pub fn ui(&mut self, ui: &Ui, view: &View) -> bool {
        match Job::finished(&mut self.job) {
            Some(Ok(paths)) => {
                view.send(Command::Notify(format!(
                    "Saved {} in {}",
                    names(&paths),
                    self.output.folder.display()
                )));
                return false;
            }
            Some(Err(error)) => self.failure = Some((self.output.clone(), error)),
            None => {}
        }
        widgets::modal(ui, "Save the board", 560.0, |ui| {
            widgets::checkbox(ui, &mut self.output.page, "A page, to read in a browser or print");
            widgets::checkbox(ui, &mut self.output.workbook, "An Excel workbook, with a sheet for each card");
            widgets::muted(ui, "In the folder");
            self.folder.ui(ui);
            self.output.folder = self.folder.path().unwrap_or_default();
            widgets::muted(ui, "Named");
            let typed = widgets::text_box(ui, &mut self.output.name, "File name", ui.available_width());
            let paths = self.output.paths();
            let is_sound =
                !paths.is_empty() && !self.output.name.trim().is_empty() && self.folder.path().is_some();
            widgets::note(
                ui,
                if is_sound {
                    names(&paths)
                } else {
                    "Choose a kind of file, a folder and a name.".to_owned()
                },
            );
            widgets::note(ui, "{date} stands for today’s date. The board remembers all this for next time.");
            let failure =
                self.failure.as_ref().filter(|(output, _)| *output == self.output).map(|(_, error)| error);
            let force = matches!(failure, Some(Error::FileExists(_)));
            failure.map(|error| widgets::notice(ui, if force { Tone::Warning } else { Tone::Error }, error));
            if let Some(job) = &self.job {
                return widgets::progress_bar(ui, job.progress());
            }
            let mut is_chosen = widgets::take_enter(&typed);
            widgets::dialog_buttons(ui, |ui| {
                let verb = if force { "Replace it" } else { "Save" };
                is_chosen |=
                    ui.add_enabled_ui(is_sound, |ui| widgets::primary_button(ui, verb)).inner.clicked();
                if widgets::button(ui, "Cancel").clicked() {
                    ui.close();
                }
            });
            if is_chosen && is_sound {
                let (project, (id, name), output) =
                    (view.project.clone(), self.board.clone(), self.output.clone());
                let run = BoardRun { to: paths, as_of: view.as_of, force };
                self.job = Some(Job::spawn(ui, move |progress| {
                    let paths = project.write_board(&name, &run, progress)?;
                    project.edit(|draft| {
                        draft.library.board_mut(id).map(|board| board.output = Some(output.clone()))
                    })?;
                    Ok(paths)
                }));
            }
        })
    }
}

fn names(paths: &[PathBuf]) -> String {
    let names = paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy().into_owned());
    words::listed(&Vec::from_iter(names), "and")
}
