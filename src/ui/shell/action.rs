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
    TrySample,
    Open(PathBuf),
    /// Takes a project off the recent list.
    Forget(PathBuf),
    Appearance(Appearance),
}

const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// Shifted keys come first, since egui lets a plain shortcut take them.
const SHORTCUTS: [(Action, Modifiers, Key); 11] = [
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
];

impl Action {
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

    pub fn menu_item_ui(self, ui: &mut Ui, actions: &mut Vec<Self>) {
        let shortcut = SHORTCUTS.into_iter().find(|(action, ..)| *action == self);
        let keys =
            shortcut.map(|(_, modifiers, key)| ui.format_shortcut(&KeyboardShortcut::new(modifiers, key)));
        let (icon, label) = self.look();
        if MenuItem::new(label).icon(icon).detail(&keys.unwrap_or_default()).show(ui) {
            actions.push(self);
        }
    }
}
