//! The links that lead from a field or a column to the dialog.

use eframe::egui::Ui;

use crate::analysis::NewValues;
use crate::model::{Column, Grouping, Measure, Origin, ValueType};
use crate::ui::command::{Command, Define, LibraryTask};
use crate::ui::format;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look};

impl Define {
    pub fn open(self, view: &View) {
        view.send(Command::Library(LibraryTask::Define(self)));
    }
}

/// Menu items for all that can be made of a column.
pub fn column_offers_ui(ui: &mut Ui, view: &View, column: &Column) {
    let offers = [
        (
            matches!(column.origin, Origin::Computed(_)),
            Icon::Pencil,
            "Change…",
            Define::ChangeColumn(column.id),
        ),
        (column.value_type != ValueType::Date, Icon::Group, "Group these values…", Define::Groups(column.id)),
        (!column.value_type.is_text(), Icon::ChartColumn, "Make bands…", Define::BandsOfColumn(column.id)),
    ];
    for (is_offered, icon, label, define) in offers {
        if is_offered && widgets::menu_item(ui, icon, label) {
            define.open(view);
        }
    }
}

/// The one link that suits a field: of a column's own values, or else of a measure.
pub fn field_offer_ui(
    ui: &mut Ui,
    view: &View,
    name: &str,
    column: Option<&Column>,
    measure: Option<&Measure>,
) {
    let (label, define) = match (column, measure) {
        (None, Some(Measure::Named(id))) => ("Change…", Define::ChangeMeasure(*id)),
        (Some(column), _) if column.value_type.is_text() => match column.origin {
            Origin::Computed(_) => ("Change…", Define::ChangeColumn(column.id)),
            Origin::Stored | Origin::LookedUp { .. } => ("Group these values…", Define::Groups(column.id)),
        },
        (_, Some(Measure::Attribute(column))) => ("Make bands…", Define::BandsOfColumn(*column)),
        (_, Some(measure)) => ("Make bands…", Define::BandsOfMeasure(measure.clone().into())),
        (_, None) => return,
    };
    if ui.add(Button::new(Look::Link, label).small().named(name)).clicked() {
        define.open(view);
    }
}

/// For a column of groups: a link to the values that have come since they were made. `wrap` gives it its place.
pub fn new_values_ui(
    ui: &mut Ui,
    view: &View,
    column: &Column,
    wrap: impl FnOnce(&mut Ui, &mut dyn FnMut(&mut Ui)),
) {
    let Origin::Computed(formula) = &column.origin else { return };
    let answer = Grouping::read(formula).map(|_| view.ask(("new values", column.id), NewValues(column.id)));
    let Some(count) = answer.and_then(|answer| answer.get().copied()).filter(|count| *count > 0) else {
        return;
    };
    wrap(ui, &mut |ui| {
        let label = format!("{} in no group…", format::counted(count as u64, "new value"));
        if ui
            .add(Button::new(Look::Link, &label).icon(Icon::TriangleAlert).small().named(&column.name))
            .clicked()
        {
            Define::ChangeColumn(column.id).open(view);
        }
    });
}
