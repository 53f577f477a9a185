//! The dialog that makes or changes a computed column or a named measure: by groups, bands, labels or a formula.

mod bands;
mod formula;
mod groups;
mod label;
mod lines;
mod offers;

pub use offers::{column_offers_ui, field_offer_ui, new_values_ui};

use eframe::egui::Ui;

use super::command::{Command, Define};
use super::rules::first_rule_on;
use super::view::View;
use super::widgets::{self, Button, Look, Tone};
use crate::model::{Bands, Grouping, Measure, Origin};
use crate::project::{Derived, Preview};
use crate::words::measure_name;
use bands::{Banded, BandsEditor};
use formula::{FormulaEditor, Language};
use groups::GroupsEditor;
use label::LabelEditor;
use lines::line_ui;

/// Room for the box and its preview, so that the dialog stays still as one types.
const TYPED_HEIGHT: f32 = 310.0;

enum Editor {
    Formula(FormulaEditor),
    Label(LabelEditor),
    Groups(GroupsEditor),
    Bands(Box<BandsEditor>),
}

pub struct Definer {
    name: String,
    editor: Editor,
    adds_rule: bool,
}

impl Definer {
    /// `None` for what is no longer there, and for a named measure that was learnt, or that its chips can change.
    pub fn open(define: Define, view: &View) -> Option<Self> {
        let catalog = view.catalog();
        let (column, adds_rule) =
            (|id| catalog.manifest.column(id).ok(), matches!(define, Define::MeasureByFormula(true)));
        let (name, editor) = match define {
            Define::Label => (String::new(), Editor::Label(LabelEditor::default())),
            Define::MeasureByFormula(_) => {
                (String::new(), Editor::Formula(FormulaEditor::new(Language::Users(None))))
            }
            Define::ColumnByFormula(table) => {
                (String::new(), Editor::Formula(FormulaEditor::new(Language::Rows(table, None))))
            }
            Define::Groups(id) => {
                let (table, column) = column(id)?;
                (format!("{} group", column.name), Editor::Groups(GroupsEditor::new(table, column)))
            }
            Define::BandsOfColumn(id) => {
                let (table, column) = column(id)?;
                let editor =
                    BandsEditor::new(Banded::Column { table: table.id, own: None, column: id }, None);
                (format!("{} band", column.name), Editor::Bands(editor.into()))
            }
            Define::BandsOfMeasure(measure) => {
                let name = format!("{} band", measure_name(&measure, catalog));
                (name, Editor::Bands(BandsEditor::new(Banded::Measure { own: None, measure }, None).into()))
            }
            Define::ChangeColumn(id) => {
                let (table, column) = column(id)?;
                let (Origin::Computed(formula), table, own) = (&column.origin, table.id, Some(id)) else {
                    return None;
                };
                let editor = match (Grouping::read(formula), Bands::read_of_column(formula)) {
                    (Some(grouping), _) => Editor::Groups(GroupsEditor::of(table, own, grouping)),
                    (_, Some((column, bands))) => Editor::Bands(
                        BandsEditor::new(Banded::Column { table, own, column }, Some(bands)).into(),
                    ),
                    _ => Editor::Formula(FormulaEditor::of(
                        &Derived::Column(table, own, formula.clone()),
                        catalog,
                    )),
                };
                (column.name.clone(), editor)
            }
            Define::ChangeMeasure(id) => {
                let (named, own) = (catalog.library.measure(id).ok()?, Some(id));
                let Measure::Formula(formula) = &named.measure else { return None };
                let editor = match (Bands::read_of_measure(formula), LabelEditor::of(id, formula)) {
                    _ if catalog.is_percentage(&named.measure) || named.learnt.is_some() => return None,
                    (Some((measure, bands)), _) => Editor::Bands(
                        BandsEditor::new(
                            Banded::Measure { own, measure: measure.clone().into() },
                            Some(bands),
                        )
                        .into(),
                    ),
                    (_, Some(label)) => Editor::Label(label),
                    _ => Editor::Formula(FormulaEditor::of(
                        &Derived::Measure(own, named.measure.clone()),
                        catalog,
                    )),
                };
                (named.name.clone(), editor)
            }
        };
        Some(Self { name, editor, adds_rule })
    }

    /// Returns false once it is closed.
    pub fn ui(&mut self, ui: &Ui, view: &View) -> bool {
        let (title, width) = match &self.editor {
            Editor::Formula(editor) => (editor.title(), 620.0),
            Editor::Label(_) => ("Label each user", 620.0),
            Editor::Groups(_) => ("Group these values", 720.0),
            Editor::Bands(_) => ("Make bands", 520.0),
        };
        widgets::modal(ui, title, width, |ui| {
            let (derived, is_sound) = ui.scope(|ui| self.editor.ui(ui, view)).inner;
            self.saving_ui(ui, view, derived, is_sound);
        })
    }

    /// Nothing is sent that has not been tried, so no mistake closes the dialog.
    fn saving_ui(&mut self, ui: &mut Ui, view: &View, derived: Option<Derived>, is_sound: bool) {
        ui.add_space(2.0);
        let name = line_ui(
            ui,
            |ui| {
                widgets::word(ui, "Save it as");
                widgets::text_box(ui, &mut self.name, "Name", ui.available_width())
            },
            |_| (),
        )
        .0;
        let named = derived.as_ref().map(|derived| derived.check_name(&self.name, view.catalog()));
        if let Some(Err(error)) = named.as_ref().filter(|_| !self.name.trim().is_empty()) {
            widgets::notice(ui, Tone::Error, error);
        }
        let is_sound = is_sound && named == Some(Ok(()));
        widgets::dialog_buttons(ui, |ui| {
            let is_confirmed = ui.add_enabled(is_sound, Button::new(Look::Primary, "Save")).clicked()
                || widgets::entered(&name);
            if let Some(derived) = derived.clone().filter(|_| is_sound && is_confirmed) {
                view.send(save(derived, self.name.trim().to_owned(), self.adds_rule, view));
                ui.close();
            }
            if widgets::button(ui, "Cancel").clicked() {
                ui.close();
            }
            if let Some(derived) = derived.filter(|_| !matches!(self.editor, Editor::Formula(_)))
                && ui.add(Button::new(Look::Quiet, "Change as a formula")).clicked()
            {
                self.editor = Editor::Formula(FormulaEditor::of(&derived, view.catalog()));
            }
        });
    }
}

impl Editor {
    /// What it would save, and whether that has been tried with no error.
    fn ui(&mut self, ui: &mut Ui, view: &View) -> (Option<Derived>, bool) {
        let is_typed = matches!(self, Self::Formula(_));
        if is_typed {
            ui.set_min_height(TYPED_HEIGHT);
        }
        let derived = match self {
            Self::Formula(editor) => editor.ui(ui, view),
            Self::Label(editor) => editor.ui(ui, view),
            Self::Groups(editor) => editor.ui(ui, view),
            Self::Bands(editor) => editor.ui(ui, view),
        };
        let Some(derived) = derived else { return (None, false) };
        let preview = view.ask(("preview", std::mem::discriminant(self)), Preview(derived.clone()));
        preview.show(ui, |ui, preview| is_typed.then(|| formula::preview_ui(ui, preview)));
        (Some(derived), preview.is_current && preview.error.is_none())
    }
}

fn save(derived: Derived, name: String, adds_rule: bool, view: &View) -> Command {
    let as_of = view.as_of;
    Command::edit(move |draft| {
        let mut then = vec![Command::Notify(format!("Saved “{name}”"))];
        if let (Derived::Measure(Some(id), _), true) = (derived.save(draft, &name)?, adds_rule) {
            then.push(Command::Keep(first_rule_on(Measure::Named(id), draft.snapshot().catalog(), as_of)));
        }
        Ok(then)
    })
}
