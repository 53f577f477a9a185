//! What screens ask of the window. Each is carried out at the end of the pass.

use std::path::PathBuf;
use std::sync::Arc;

use super::work::{CrowdDraft, Workspace};
use crate::model::{ColumnId, CrowdId, Error, Item, Measure, MeasureId, Pin, Result, Rule, TableId};
use crate::project::{Draft, Project};

pub enum Command {
    /// Narrows the crowd to those who pass this.
    Keep(Rule),
    /// Adds an exclusion.
    LeaveOut(Rule),
    /// Starts a new, unsaved crowd. This and the next two keep the one on show as a draft.
    SetCrowd(Rule),
    OpenCrowd(CrowdId),
    OpenDraft(Box<CrowdDraft>),
    /// Makes this the measure of the bar above the tabs.
    Measure(Measure),
    /// See [`Command::change`].
    Change(Box<dyn FnOnce(&mut Workspace) + Send>),
    /// See [`Command::edit`].
    Edit(Edit),
    /// Empties undo and redo.
    ForgetHistory,
    /// Starts an import of these files and folders, or asks for some.
    Import(Vec<PathBuf>),
    /// Makes this the open project, unless it already is.
    Show(Arc<Project>),
    GoTo(Screen),
    /// Asks which board this card is to go on.
    Pin(Box<Pin>),
    /// Opens the export dialog with these columns beside the uid.
    Export(Vec<Measure>),
    /// Opens a dialog on saved crowds, lists or measures.
    Library(LibraryTask),
    /// A line of good news, which goes away by itself.
    Notify(String),
    /// An error, which stays until it is dismissed.
    Fail(Error),
}

impl Command {
    /// Any other change to the workspace.
    pub fn change(change: impl FnOnce(&mut Workspace) + Send + 'static) -> Self {
        Self::Change(Box::new(change))
    }

    /// A quick change to the project, saved off the window's thread. Undo covers what it does to saved crowds
    /// and named measures. It returns the commands that are to follow; an error is shown.
    pub fn edit(edit: impl FnMut(&mut Draft) -> Result<Vec<Self>> + Send + 'static) -> Self {
        Self::Edit(Box::new(edit))
    }
}

#[derive(Clone, Debug)]
pub enum LibraryTask {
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

/// What the dialog is opened for.
#[derive(Clone, Debug)]
pub enum Define {
    Label,
    /// With whether a rule on it is to be added to the crowd.
    MeasureByFormula(bool),
    ColumnByFormula(TableId),
    Groups(ColumnId),
    BandsOfColumn(ColumnId),
    BandsOfMeasure(Box<Measure>),
    ChangeColumn(ColumnId),
    ChangeMeasure(MeasureId),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Screen {
    #[default]
    Crowd,
    Data,
    Boards,
    Exports,
}

/// A change to the project. It runs again if another program saves first, and gives what is to follow it.
pub type Edit = Box<dyn FnMut(&mut Draft) -> Result<Vec<Command>> + Send>;
