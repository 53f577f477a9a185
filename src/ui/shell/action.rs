//! What menus and shortcuts ask of the window, each with its label, icon and keys.

use std::path::PathBuf;

use eframe::egui::{Context, Key, KeyboardShortcut, Modifiers, Ui};

use crate::ui::places::Appearance;
use crate::ui::widgets::{self, Icon, MenuItem};

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    ChooseProject,
    Import,
    SaveElsewhere,
    SaveCopy,
    Close,
    Undo,
    Redo,
    NewCrowd,
    SaveCrowd,
    Export,
    Search,
    Find,
    ShowData,
    ShowBoards,
    ShowExports,
    NewList,
    SaveDefinitions,
    LoadDefinitions,
    CopySql,
    Campaigns,
    ForgetUsers,
    Help,
    About,
    /// As it was left.
    TrySample,
    FreshSample,
    Open(PathBuf),
    /// Takes a project off the recent list.
    Forget(PathBuf),
    Appearance(Appearance),
}

const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// Shifted keys come first, since egui lets a plain shortcut take them.
const SHORTCUTS: [(Action, Modifiers, Key); 13] = [
    (Action::Redo, SHIFTED, Key::Z),
    (Action::SaveElsewhere, SHIFTED, Key::S),
    (Action::Redo, Modifiers::COMMAND, Key::Y),
    (Action::Undo, Modifiers::COMMAND, Key::Z),
    (Action::ChooseProject, Modifiers::COMMAND, Key::O),
    (Action::Import, Modifiers::COMMAND, Key::I),
    (Action::Close, Modifiers::COMMAND, Key::W),
    (Action::NewCrowd, Modifiers::COMMAND, Key::N),
    (Action::SaveCrowd, Modifiers::COMMAND, Key::S),
    (Action::Export, Modifiers::COMMAND, Key::E),
    (Action::Search, Modifiers::COMMAND, Key::F),
    (Action::Find, Modifiers::COMMAND, Key::K),
    (Action::Help, Modifiers::NONE, Key::F1),
];

impl Action {
    /// What the command box offers.
    pub const FOUND: [Self; 24] = [
        Self::Export,
        Self::NewCrowd,
        Self::SaveCrowd,
        Self::NewList,
        Self::Import,
        Self::ShowData,
        Self::ShowBoards,
        Self::ShowExports,
        Self::Campaigns,
        Self::SaveDefinitions,
        Self::LoadDefinitions,
        Self::CopySql,
        Self::ForgetUsers,
        Self::Undo,
        Self::Redo,
        Self::ChooseProject,
        Self::SaveCopy,
        Self::SaveElsewhere,
        Self::Close,
        Self::Appearance(Appearance::Light),
        Self::Appearance(Appearance::Dark),
        Self::FreshSample,
        Self::Help,
        Self::About,
    ];

    pub fn look(&self) -> (Icon, &'static str) {
        match self {
            Self::ChooseProject | Self::Open(_) => (Icon::FolderOpen, "Open a project…"),
            Self::Import => (Icon::FileUp, "Import data…"),
            Self::SaveElsewhere => (Icon::Save, "Save elsewhere…"),
            Self::SaveCopy => (Icon::Copy, "Save a copy…"),
            Self::Close => (Icon::X, "Close the project"),
            Self::Undo => (Icon::Undo2, "Undo"),
            Self::Redo => (Icon::Redo2, "Redo"),
            Self::NewCrowd => (Icon::Plus, "New crowd"),
            Self::SaveCrowd => (Icon::Save, "Save the crowd"),
            Self::Export => (Icon::Download, "Export…"),
            Self::Search => (Icon::Search, "Search fields"),
            Self::Find => (Icon::Command, "Find anything…"),
            Self::ShowData => (Icon::Table, "Data"),
            Self::ShowExports => (Icon::Repeat, "Saved exports"),
            Self::ShowBoards => (Icon::LayoutDashboard, "Boards"),
            Self::NewList => (Icon::ClipboardPaste, "New list…"),
            Self::SaveDefinitions => (Icon::FileUp, "Save definitions…"),
            Self::LoadDefinitions => (Icon::FileDown, "Load definitions…"),
            Self::CopySql => (Icon::Database, "Copy as SQL…"),
            Self::Campaigns => (Icon::Megaphone, "Campaigns…"),
            Self::ForgetUsers => (Icon::UserX, "Forget users…"),
            Self::Help => (Icon::BookOpen, "Help"),
            Self::About => (Icon::Info, "About Crowdlens"),
            Self::FreshSample => (Icon::Sparkles, "Start the sample afresh"),
            Self::TrySample => (Icon::Sparkles, "Try the sample"),
            Self::Forget(_) => (Icon::X, "Remove from this list"),
            Self::Appearance(Appearance::System) => (Icon::Monitor, "Like the system"),
            Self::Appearance(Appearance::Light) => (Icon::Sun, "Light"),
            Self::Appearance(Appearance::Dark) => (Icon::Moon, "Dark"),
        }
    }

    /// The actions whose keys were pressed. A dialog has the keyboard to itself, and a text box its own undo.
    pub fn pressed(ctx: &Context) -> Vec<Self> {
        if ctx.memory(|memory| memory.top_modal_layer().is_some()) {
            return Vec::new();
        }
        let is_typing = ctx.text_edit_focused() && !widgets::is_value_box_focused(ctx);
        let pressed = SHORTCUTS.into_iter().filter(|(action, modifiers, key)| {
            !(is_typing && matches!(action, Self::Undo | Self::Redo))
                && ctx.input_mut(|input| input.consume_key(*modifiers, *key))
        });
        pressed.map(|(action, ..)| action).collect()
    }

    /// Its shortcut as the system spells it, or nothing.
    pub fn keys(&self, ctx: &Context) -> String {
        let shortcut = SHORTCUTS.into_iter().find(|(action, ..)| action == self);
        let spelled = |(_, modifiers, key)| ctx.format_shortcut(&KeyboardShortcut::new(modifiers, key));
        shortcut.map(spelled).unwrap_or_default()
    }

    pub fn menu_item_ui(self, ui: &mut Ui, actions: &mut Vec<Self>) {
        let (icon, label) = self.look();
        if MenuItem::new(label).icon(icon).detail(&self.keys(ui)).show(ui) {
            actions.push(self);
        }
    }
}
