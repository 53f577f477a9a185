//! The dialogs that save, rename and delete crowds, lists and named measures.

mod delete;
mod list;
mod naming;

use eframe::egui::Ui;

use super::define::{Define, Definer};
use super::view::View;
use super::work::Work;
use crate::model::{Definition, Item, Library, Measure};

#[derive(Clone, Debug)]
pub enum Request {
    /// Over the saved crowd that is open, or else under a name.
    Save,
    SaveAs,
    Freeze,
    NewList,
    NameMeasure(Measure),
    Define(Define),
    Edit(Item),
    Delete(Item),
}

/// `stem` and the first number that no saved crowd has after it.
pub fn unused_name(library: &Library, stem: &str) -> String {
    let mut names = (1..).map(|number| format!("{stem} {number}"));
    names.find(|name| library.crowd_named(name).is_none()).unwrap_or_default()
}

pub enum Dialog {
    Naming(Box<naming::Naming>),
    List(Box<list::NewList>),
    Define(Box<Definer>),
    Delete(Item),
}

impl Dialog {
    /// `None` where there is nothing to ask.
    pub fn open(request: Request, view: &View, work: &Work) -> Option<Self> {
        use naming::{Naming, Subject};
        let library = &view.snapshot.library;
        let saved = work.saved_as.and_then(|id| library.crowd(id).ok());
        let subject = match (request, saved.filter(|saved| matches!(saved.definition, Definition::Rule(_)))) {
            (Request::Save, Some(saved)) => {
                view.send(naming::save(Subject::Crowd, &saved.name, &saved.notes, view));
                return None;
            }
            (Request::Save | Request::SaveAs, _) => Subject::Crowd,
            (Request::Freeze, _) => Subject::Frozen,
            (Request::NameMeasure(measure), _) => Subject::Measure(None, measure),
            (Request::Edit(Item::Crowd(id)), _) => Subject::Saved(id),
            (Request::Edit(Item::Measure(id)) | Request::Define(Define::ChangeMeasure(id)), _) => {
                if let Some(definer) = Definer::open(Define::ChangeMeasure(id), view) {
                    return Some(Self::Define(definer.into()));
                }
                Subject::Measure(Some(id), library.measure(id).ok()?.measure.clone())
            }
            (Request::Define(define), _) => return Some(Self::Define(Definer::open(define, view)?.into())),
            (Request::NewList, _) => return Some(Self::List(Box::default())),
            (Request::Delete(item), _) => return Some(Self::Delete(item)),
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
