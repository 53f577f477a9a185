//! The dialogs that save, rename and delete crowds, lists and named measures.

mod confirm;
mod delete;
mod list;
mod naming;

use eframe::egui::Ui;

use super::command::{Define, LibraryTask};
use super::define::Definer;
use super::view::View;
use super::work::Work;
use crate::model::{Definition, Item};

pub enum Dialog {
    Naming(Box<naming::Naming>),
    List(Box<list::NewList>),
    Define(Box<Definer>),
    Delete(Item),
}

impl Dialog {
    /// `None` where there is nothing to ask.
    pub fn open(request: LibraryTask, view: &View, work: &Work) -> Option<Self> {
        use naming::{Nameable, Naming};
        let library = &view.snapshot.library;
        let saved = work.saved_as.and_then(|id| library.crowd(id).ok());
        let subject = match (request, saved.filter(|saved| matches!(saved.definition, Definition::Rule(_)))) {
            (LibraryTask::Save, Some(saved)) => {
                view.send(naming::save(Nameable::Crowd, &saved.name, &saved.notes, view));
                return None;
            }
            (LibraryTask::Save | LibraryTask::SaveAs, _) => Nameable::Crowd,
            (LibraryTask::Freeze, _) => Nameable::Frozen,
            (LibraryTask::NameMeasure(measure), _) => Nameable::Measure(None, measure),
            (LibraryTask::Edit(Item::Crowd(id)), _) => Nameable::Saved(id),
            (LibraryTask::Edit(Item::Measure(id)) | LibraryTask::Define(Define::ChangeMeasure(id)), _) => {
                if let Some(definer) = Definer::open(Define::ChangeMeasure(id), view) {
                    return Some(Self::Define(definer.into()));
                }
                Nameable::Measure(Some(id), library.measure(id).ok()?.measure.clone())
            }
            (LibraryTask::Define(define), _) => {
                return Some(Self::Define(Definer::open(define, view)?.into()));
            }
            (LibraryTask::NewList, _) => return Some(Self::List(Box::default())),
            (LibraryTask::Delete(item), _) => return Some(Self::Delete(item)),
        };
        Some(Self::Naming(Naming::new(subject, library).into()))
    }

    /// Returns false once it is closed.
    pub fn ui(&mut self, ui: &Ui, view: &View) -> bool {
        match self {
            Self::Naming(naming) => naming.ui(ui, view),
            Self::List(list) => list.ui(ui, view),
            Self::Define(definer) => definer.ui(ui, view),
            Self::Delete(item) => delete::delete_ui(ui, view, *item),
        }
    }
}
