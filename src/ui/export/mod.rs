//! The dialogs that put a crowd to work: export, SQL, campaigns and forgetting.

mod campaigns;
mod columns;
mod dialog;
mod done;
mod forget;
mod form;
mod options;
mod screen;
mod segments;
mod sql;

use eframe::egui::Ui;

use super::view::View;
use super::widgets;
use crate::model::Measure;

#[derive(Default)]
pub struct Exporter {
    open: Option<Dialog>,
    screen: screen::ExportsScreen,
}

enum Dialog {
    /// The export dialog, with these columns, once there is a view to start it from.
    Asked(Option<Vec<Measure>>),
    Export(Box<dialog::ExportDialog>),
    Sql(sql::SqlDialog),
    Campaigns(campaigns::CampaignsDialog),
    Forget(Box<forget::ForgetDialog>),
}

impl Exporter {
    /// "Export N users…" was clicked.
    pub fn open(&mut self) {
        self.open_with(None);
    }

    /// The same, with the columns of Members after the uid.
    pub fn open_with(&mut self, columns: Option<Vec<Measure>>) {
        // A shortcut must not replace a dialog whose work is under way.
        self.open.get_or_insert(Dialog::Asked(columns));
    }

    pub fn open_campaigns(&mut self) {
        self.open = Some(Dialog::Campaigns(Default::default()));
    }

    pub fn open_forgetting(&mut self) {
        self.open = Some(Dialog::Forget(Default::default()));
    }

    pub fn open_sql(&mut self) {
        self.open = Some(Dialog::Sql(Default::default()));
    }

    /// The Exports screen.
    pub fn screen_ui(&mut self, ui: &mut Ui, view: &View) {
        match self.screen.ui(ui, view) {
            Some(screen::Wish::Change(saved)) => {
                self.open = Some(Dialog::Export(dialog::ExportDialog::changing(ui, view, saved).into()));
            }
            Some(screen::Wish::Campaigns) => self.open_campaigns(),
            None => {}
        }
    }

    /// Called in every pass while a project is open.
    pub fn ui(&mut self, ui: &mut Ui, view: &View) {
        self.screen.work(ui, view);
        if let Some(Dialog::Asked(columns)) = &mut self.open {
            self.open =
                Some(Dialog::Export(dialog::ExportDialog::new(ui, view, std::mem::take(columns)).into()));
        }
        self.open.take_if(|open| match open {
            Dialog::Asked(_) => false,
            Dialog::Export(dialog) => !widgets::modal(ui, "Export users", 660.0, |ui| dialog.ui(ui, view)),
            Dialog::Sql(dialog) => !widgets::modal(ui, "Copy as SQL", 760.0, |ui| dialog.ui(ui, view)),
            Dialog::Campaigns(dialog) => !widgets::modal(ui, "Campaigns", 760.0, |ui| dialog.ui(ui, view)),
            // Once begun, forgetting is seen through.
            Dialog::Forget(dialog) => {
                !widgets::modal(ui, "Forget users", 520.0, |ui| dialog.ui(ui, view)) && !dialog.is_busy()
            }
        });
    }
}
