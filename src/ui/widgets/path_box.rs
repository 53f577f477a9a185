//! Choosing files: a box that always takes a typed path, and the system's dialog where there is one.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::{Align, Context, Id, Layout, Ui, vec2};

use super::{button, focus_at_first, note, take_enter, text_box};
use crate::ui::job::Job;
use crate::ui::theme;

/// A dialog that is not there answers like Cancel, but sooner than any person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    File,
    Files,
    Folder,
    /// A file to write.
    Save,
}

#[derive(Clone)]
struct NoDialogs;

/// Makes the window behave as on a system with no file dialog.
pub fn disable_file_dialogs(ctx: &Context) {
    ctx.data_mut(|data| data.insert_temp(Id::NULL, NoDialogs));
}

/// Whether files can be dropped on the window. winit prefers Wayland where there is one, and reports no drops there.
pub fn takes_drops() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !(cfg!(target_os = "linux") && ["WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set))
}

pub struct PathBox {
    pub text: String,
    label: String,
    pick: Pick,
    /// Where a bare name goes, which would otherwise be wherever the program was started from.
    folder: PathBuf,
    filter: Option<(String, Vec<String>)>,
    /// Gives `None` where the system has no dialog.
    dialog: Option<Job<Option<Vec<PathBuf>>>>,
    dialog_is_missing: bool,
    is_focused: bool,
}

impl PathBox {
    pub fn new(label: &str, pick: Pick) -> Self {
        Self {
            text: String::new(),
            label: label.to_owned(),
            pick,
            folder: PathBuf::new(),
            filter: None,
            dialog: None,
            dialog_is_missing: false,
            is_focused: false,
        }
    }

    /// The kind of file that the dialog shows.
    pub fn filter(mut self, name: &str, extensions: &[&str]) -> Self {
        self.filter =
            Some((name.to_owned(), extensions.iter().map(|&extension| extension.to_owned()).collect()));
        self
    }

    /// It has the keyboard when its dialog opens.
    pub fn focused(self) -> Self {
        Self { is_focused: true, ..self }
    }

    pub fn with_path(mut self, path: &Path) -> Self {
        self.suggest(path);
        self
    }

    pub fn suggest(&mut self, path: &Path) {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        (self.text, self.folder) = (path.display().to_string(), path.with_file_name(""));
    }

    /// [`Self::path`], with this ending added unless it has it.
    pub fn path_ending_in(&self, extension: &str) -> Option<PathBuf> {
        self.path().map(|path| match path.extension() {
            Some(end) if end.eq_ignore_ascii_case(extension) => path,
            _ => path.with_added_extension(extension),
        })
    }

    /// What is typed, without the quotes that "Copy as path" adds, and with `~` as the home folder.
    pub fn path(&self) -> Option<PathBuf> {
        let text = self.text.trim().trim_matches('"');
        let in_home =
            Path::new(text).strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        (!text.is_empty()).then(|| in_home.unwrap_or_else(|| self.folder.join(text)))
    }

    /// Opens the system's dialog. Its answer comes from [`Self::ui`].
    pub fn browse(&mut self, ctx: &Context, pick: Pick) {
        let (start, filter) = (self.path(), self.filter.clone());
        let is_disabled = ctx.data(|data| data.get_temp::<NoDialogs>(Id::NULL)).is_some();
        self.dialog.get_or_insert_with(|| {
            Job::spawn(ctx, move |_| Ok(if is_disabled { None } else { ask_system(pick, start, filter) }))
        });
    }

    pub fn is_browsing(&self) -> bool {
        self.dialog.is_some()
    }

    /// Returns the paths once they are chosen in the dialog, or typed and confirmed with Enter.
    pub fn ui(&mut self, ui: &mut Ui) -> Option<Vec<PathBuf>> {
        let size = vec2(ui.available_width(), theme::BUTTON_HEIGHT);
        let typed = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            if self.pick == Pick::Files && button(ui, "Folder…").clicked() {
                self.browse(ui, Pick::Folder);
            }
            if button(ui, "Browse…").clicked() {
                self.browse(ui, self.pick);
            }
            let typed = text_box(ui, &mut self.text, &self.label, ui.available_width());
            if self.is_focused {
                focus_at_first(ui, &typed);
            }
            take_enter(&typed)
        });
        if self.dialog_is_missing {
            note(ui, "This system has no file dialog. Type or paste the path instead.");
        }
        if let Some(answer) = Job::finished(&mut self.dialog) {
            let paths = answer.ok().flatten();
            self.dialog_is_missing = paths.is_none();
            let paths = paths?;
            self.text = paths.first()?.display().to_string();
            return Some(paths);
        }
        self.path().filter(|_| typed.inner).map(|path| vec![path])
    }
}

fn ask_system(
    pick: Pick,
    start: Option<PathBuf>,
    filter: Option<(String, Vec<String>)>,
) -> Option<Vec<PathBuf>> {
    let mut dialog = rfd::FileDialog::new();
    if let Some((name, extensions)) = filter.filter(|_| pick != Pick::Folder) {
        dialog = dialog.add_filter(name, &extensions).add_filter("All files", &["*"]);
    }
    if let Some(folder) = start.iter().flat_map(|path| path.ancestors()).find(|path| path.is_dir()) {
        dialog = dialog.set_directory(folder);
    }
    if let Some(name) = start.as_deref().and_then(Path::file_name).filter(|_| pick == Pick::Save) {
        dialog = dialog.set_file_name(name.to_string_lossy());
    }
    let opened = Instant::now();
    let paths = match pick {
        Pick::File => Vec::from_iter(dialog.pick_file()),
        Pick::Files => dialog.pick_files().unwrap_or_default(),
        Pick::Folder => Vec::from_iter(dialog.pick_folder()),
        Pick::Save => Vec::from_iter(dialog.save_file()),
    };
    (!paths.is_empty() || opened.elapsed() > QUICKEST_CANCEL).then_some(paths)
}
