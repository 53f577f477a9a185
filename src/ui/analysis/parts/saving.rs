//! Copying and saving what a card holds: from the wish in its menu to the clipboard or a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{ColorImage, Context, Frame, Id, Image, TextureHandle, TextureOptions, Ui, vec2};

use super::picture::Picture;
use crate::analysis::Scope;
use crate::board::whole_table;
use crate::model::{Error, Grid, Pin, Progress, Result, UserId};
use crate::project::Project;
use crate::project::exporting::{self, Cleared, Gate, Phones};
use crate::ui::command::Command;
use crate::ui::job::{Busy, Job};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, PathBox, Pick, Tone};
use crate::ui::{format, places};

const PREVIEW_HEIGHT: f32 = 280.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Csv,
    Xlsx,
    Png,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    Copy,
    CopyPicture,
    Save(Target),
}

/// Gives a table, and what the analyst should be told about it.
type LayOut = dyn Fn(&Progress) -> Result<(Cleared, Option<String>)> + Send + Sync;

/// A table on its way out.
pub enum Figures {
    Plain(Grid),
    /// With the user whom each row is about.
    OfUsers(Grid, Vec<UserId>, Option<Phones>),
}

#[derive(Clone)]
pub enum Content {
    Figures(Arc<LayOut>),
    Picture(Arc<Picture>),
}

/// A card's answer to a wish.
#[derive(Clone)]
pub struct Delivery {
    pub wish: Wish,
    pub name: String,
    pub content: Content,
}

impl Target {
    /// What people call it, and its extension.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Csv => ("CSV", "csv"),
            Self::Xlsx => ("Excel", "xlsx"),
            Self::Png => ("a picture", "png"),
        }
    }
}

impl Wish {
    pub fn is_picture(self) -> bool {
        matches!(self, Self::CopyPicture | Self::Save(Target::Png))
    }

    pub fn make(self, ctx: &Context, card: Id) {
        let pass = ctx.cumulative_pass_nr();
        ctx.data_mut(|data| data.insert_temp(card, Some((self, pass))));
        ctx.request_repaint();
    }

    pub fn is_waiting(ctx: &Context, card: Id) -> bool {
        ctx.data(|data| data.get_temp::<Option<(Self, u64)>>(card)).is_some()
    }

    /// A wish waits until every question is answered, so that old figures never go out under a new title.
    /// It lapses when its card leaves the screen.
    pub fn due(ctx: &Context, card: Id, has_yet_to_ask: bool) -> Option<Self> {
        let (wish, pass) = ctx.data_mut(|data| data.remove_temp::<Option<(Self, u64)>>(card))??;
        let wish = Some(wish).filter(|_| pass + 1 >= ctx.cumulative_pass_nr())?;
        if has_yet_to_ask || Busy::any(ctx) {
            wish.make(ctx, card);
            return None;
        }
        Some(wish)
    }
}

impl Delivery {
    pub fn post(self, ctx: &Context) {
        ctx.data_mut(|data| data.insert_temp(Id::NULL, Some(self)));
    }
}

#[derive(Default)]
pub struct Saver {
    dialog: Option<Dialog>,
    /// Gives the news.
    job: Option<Job<String>>,
    /// Where the last file went.
    folder: Option<PathBuf>,
}

struct Dialog {
    target: Target,
    content: Content,
    path: PathBox,
    /// A file that the analyst has been told is there already.
    replaces: Option<PathBuf>,
    job: Option<Job<Outcome>>,
    error: Option<Error>,
    /// A picture is shown before it is saved.
    drawing: Option<Job<ColorImage>>,
    preview: Option<TextureHandle>,
}

enum Outcome {
    Saved(PathBuf, String),
    IsTaken(PathBuf),
}

impl Saver {
    pub fn ui(&mut self, ui: &Ui, view: &View) {
        if let Some(delivery) = ui.data_mut(|data| data.remove_temp::<Option<Delivery>>(Id::NULL)).flatten() {
            self.begin(ui, view, delivery);
        }
        if let Some(news) = Job::finished(&mut self.job) {
            view.send(news.map_or_else(Command::Fail, Command::Notify));
        }
        let Some(dialog) = &mut self.dialog else { return };
        match Job::finished(&mut dialog.job) {
            Some(Ok(Outcome::Saved(path, news))) => {
                (self.folder, self.dialog) = (path.parent().map(Path::to_owned), None);
                return view.send(Command::Notify(news));
            }
            Some(Ok(Outcome::IsTaken(path))) => dialog.replaces = Some(path),
            Some(Err(error)) => dialog.error = Some(error),
            None => {}
        }
        self.dialog.take_if(|dialog| !dialog.ui(ui, view));
    }

    fn begin(&mut self, ctx: &Context, view: &View, Delivery { wish, name, content }: Delivery) {
        let Wish::Save(target) = wish else {
            let clipboard = ctx.clone();
            self.job = Some(Job::spawn(ctx, move |progress| content.copy(&clipboard, progress)));
            return;
        };
        let (kind, extension) = target.names();
        let name = format!("{}.{extension}", places::file_name(&name));
        let path =
            self.folder.as_ref().map_or(view.project.path().with_file_name(&name), |last| last.join(&name));
        let path =
            PathBox::new("Path to save to", Pick::Save).filter(kind, &[extension]).with_path(&path).focused();
        let drawing = match content.clone() {
            Content::Picture(picture) => Some(Job::spawn(ctx, move |_| picture.draw())),
            Content::Figures(_) => None,
        };
        self.dialog = Some(Dialog {
            target,
            content,
            path,
            replaces: None,
            job: None,
            error: None,
            drawing,
            preview: None,
        });
    }
}

impl Dialog {
    fn preview_ui(&mut self, ui: &mut Ui) {
        let largest = ui.input(|input| input.max_texture_side);
        match Job::finished(&mut self.drawing) {
            Some(Ok(image)) if image.width().max(image.height()) <= largest => {
                let smooth =
                    TextureOptions::LINEAR.with_mipmap_mode(Some(eframe::egui::TextureFilter::Linear));
                self.preview = Some(ui.load_texture("picture", image, smooth));
            }
            Some(Err(error)) => self.error = Some(error),
            _ => {}
        }
        if self.drawing.is_none() && self.preview.is_none() {
            return;
        }
        Frame::new().fill(palette(ui).canvas).corner_radius(theme::CONTROL_RADIUS).inner_margin(10).show(
            ui,
            |ui| {
                let (_, room) = ui.allocate_space(vec2(
                    ui.available_width(),
                    PREVIEW_HEIGHT.min(ui.content_rect().height() * 0.4),
                ));
                if let Some(preview) = &self.preview {
                    let size =
                        preview.resolution_vec2() * (room.size() / preview.resolution_vec2()).min_elem();
                    Image::new(preview)
                        .paint_at(ui, eframe::egui::Rect::from_center_size(room.center(), size));
                }
            },
        );
    }

    /// Returns false once it is closed.
    fn ui(&mut self, ui: &Ui, view: &View) -> bool {
        let (kind, extension) = self.target.names();
        widgets::modal(ui, &format!("Save as {kind}"), 560.0, |ui| {
            self.preview_ui(ui);
            let mut is_chosen = self.path.ui(ui).is_some();
            let path = self.path.path_ending_in(extension);
            let replaces = path.is_some() && path == self.replaces;
            if let Some(error) = &self.error {
                widgets::notice(ui, Tone::Error, error);
            } else if replaces {
                widgets::notice(ui, Tone::Warning, "There is already a file of that name.");
            }
            if let Some(job) = &self.job {
                return widgets::progress_bar(ui, job.progress());
            }
            widgets::dialog_buttons(ui, |ui| {
                is_chosen |=
                    widgets::primary_button(ui, if replaces { "Replace it" } else { "Save the file" })
                        .clicked();
                if widgets::button(ui, "Cancel").clicked() {
                    ui.close();
                }
            });
            if let Some(path) = path.filter(|_| is_chosen) {
                let (project, content) = (view.project.clone(), self.content.clone());
                self.error = None;
                self.job = Some(Job::spawn(ui, move |progress| match !replaces && path.exists() {
                    true => Ok(Outcome::IsTaken(path)),
                    false => content.save(&project, &path, progress).map(|news| Outcome::Saved(path, news)),
                }));
            }
        })
    }
}

impl Content {
    /// The table is worked out beside the window, and then passes the gate.
    pub fn figures(view: &View, work: impl Fn(&Scope) -> Result<Figures> + Send + Sync + 'static) -> Self {
        Self::cleared(view, move |scope| match work(scope)? {
            Figures::Plain(grid) => Ok((Gate::clear(scope, grid)?.marked(scope), None)),
            Figures::OfUsers(grid, users, phones) => {
                Ok((Gate::new(scope, phones.as_ref())?.clear_users(grid, &users), None))
            }
        })
    }

    pub fn of_pin(view: &View, pin: Pin) -> Self {
        Self::cleared(view, move |scope| whole_table(scope, &pin))
    }

    fn cleared(
        view: &View,
        work: impl Fn(&Scope) -> Result<(Cleared, Option<String>)> + Send + Sync + 'static,
    ) -> Self {
        let (project, as_of) = (view.project.clone(), view.as_of);
        Self::Figures(Arc::new(move |progress| {
            let (table, note) = project.ask(as_of, progress, &work)?;
            let note = note.map(|note| news(note, table.left_out())).or_else(|| table.left_out());
            Ok((table, note))
        }))
    }

    fn copy(&self, ctx: &Context, progress: &Progress) -> Result<String> {
        match self {
            Self::Figures(lay_out) => {
                let (table, note) = lay_out(progress)?;
                ctx.copy_text(exporting::clipboard_text(&table));
                let rows = format::counted(table.grid().rows().len() as u64, "row");
                Ok(news(format!("Copied {rows}, to paste into a spreadsheet"), note))
            }
            Self::Picture(picture) => {
                ctx.copy_image(picture.draw()?);
                Ok("Copied the picture".to_owned())
            }
        }
    }

    fn save(&self, project: &Project, path: &Path, progress: &Progress) -> Result<String> {
        let saved = format!("Saved {}", path.display());
        match self {
            Self::Figures(lay_out) => {
                let (table, note) = lay_out(progress)?;
                let guarded =
                    Some(project.save_grid(&table, path)?).filter(|cells| *cells > 0).map(|cells| {
                        format!(
                            "An apostrophe keeps {} from running as a formula",
                            format::counted(cells, "cell")
                        )
                    });
                Ok(news(news(saved, note), guarded))
            }
            Self::Picture(picture) => project.save_bytes(path, &picture.png()?).map(|()| saved),
        }
    }
}

fn news(first: String, more: Option<String>) -> String {
    more.into_iter().fold(first, |first, more| format!("{first}. {more}"))
}
