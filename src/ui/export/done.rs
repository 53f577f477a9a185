//! The last step of the export dialog: what was written, and the way to it.

use std::path::Path;

use eframe::egui::Ui;

use crate::model::{Error, Result};
use crate::project::exporting::Exported;
use crate::ui::format;
use crate::ui::widgets::{self, Tone};
use crate::words;

const FILES_LISTED: usize = 8;

/// Returns whether "Open the folder" was clicked.
pub fn done_ui(ui: &mut Ui, exported: &Exported, has_no_folders: bool) -> bool {
    let users = format::users(exported.selection.users());
    let news = if exported.files.is_empty() {
        format!("Copied {users} to the clipboard.")
    } else {
        format!("Exported {users}.")
    };
    widgets::notice(ui, Tone::Good, news);
    for (path, users) in exported.files.iter().take(FILES_LISTED) {
        widgets::sides(
            ui,
            |ui| ui.label(path.display().to_string()),
            |ui| widgets::muted(ui, format::users(*users)),
        );
    }
    let more = exported.files.len().saturating_sub(FILES_LISTED) as u64;
    let more = (more > 0).then(|| format!("And {}.", words::counted(more, "more file")));
    let record =
        exported.campaign.map(|_| "It is recorded under Campaigns, in the project's menu.".to_owned());
    more.into_iter()
        .chain(exported.remarks())
        .chain(record)
        .for_each(|remark| drop(widgets::muted(ui, remark)));
    if has_no_folders {
        widgets::notice(
            ui,
            Tone::Warning,
            "This system has no program that shows folders. Copy the path instead.",
        );
    }
    widgets::dialog_buttons(ui, |ui| {
        if widgets::primary_button(ui, "Done").clicked() {
            ui.close();
        }
        let Some((path, _)) = exported.files.first() else { return false };
        let opens_folder = widgets::button(ui, "Open the folder").clicked();
        if widgets::button(ui, "Copy the path").clicked() {
            ui.copy_text(path.display().to_string());
        }
        opens_folder
    })
}

pub fn open_folder(folder: &Path) -> Result<()> {
    let program = match std::env::consts::OS {
        "windows" => "explorer",
        "macos" => "open",
        _ => "xdg-open",
    };
    // Explorer takes no forward slashes, and reports a failure even when it succeeds.
    let whole = std::path::absolute(folder).map_err(|error| Error::file(folder, error))?;
    match std::process::Command::new(program).arg(whole).status() {
        Ok(status) if status.success() || cfg!(windows) => Ok(()),
        _ => Err(Error::file(folder, "this system has no program that shows folders")),
    }
}
