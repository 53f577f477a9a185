//! Bands of a number or a date, each with its name and its users.

use eframe::egui::Ui;

use super::lines::{line_ui, users_ui};
use crate::analysis::{Bins, Report, on_users_rows};
use crate::model::{
    Aggregate, Bands, ColumnId, Comparison, Decimal, Filter, Join, Measure, MeasureId, Rule, TableId, Test,
    Value, ValueType,
};
use crate::project::Derived;
use crate::ui::rules::{measure_ui, value_ui};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, Tone};
use crate::ui::{bins, format};
use crate::words::Notation;

const PROPOSED: usize = 6;
const NAME_WIDTH: f32 = 200.0;

/// What is put in bands, and the column or label that they are changed in.
pub enum Banded {
    Column { table: TableId, own: Option<ColumnId>, column: ColumnId },
    Measure { own: Option<MeasureId>, measure: Box<Measure> },
}

pub struct BandsEditor {
    banded: Banded,
    /// A band whose name is empty is named after its range. `None` until some have been proposed.
    bands: Option<Bands>,
}

impl Banded {
    /// One value for each user, to propose bands by.
    fn measure(&self, view: &View) -> Option<Measure> {
        match self {
            Self::Measure { measure, .. } => Some(Measure::clone(measure)),
            Self::Column { column, .. } => {
                let (manifest, column) =
                    (&view.snapshot.manifest, on_users_rows(&view.snapshot.manifest, *column));
                manifest.column(column).ok().map(|(table, _)| table.attribute(column))
            }
        }
    }

    /// The users who have a value that passes all the tests.
    fn holders(&self, view: &View, tests: Vec<Test>) -> Rule {
        match self {
            Self::Measure { measure, .. } => {
                Rule::join(Join::All, tests.into_iter().map(|test| Rule::test(Measure::clone(measure), test)))
            }
            Self::Column { table, column, .. } => {
                let column = on_users_rows(&view.snapshot.manifest, *column);
                let table = view.snapshot.manifest.column(column).map_or(*table, |(table, _)| table.id);
                let rows = Filter::join(Join::All, tests.into_iter().map(|test| Filter::cell(column, test)));
                Rule::has_rows(Measure::aggregate(table, Aggregate::Rows).filtered(rows))
            }
        }
    }
}

impl BandsEditor {
    pub fn new(banded: Banded, bands: Option<Bands>) -> Self {
        Self { banded, bands }
    }

    pub fn ui(&mut self, ui: &mut Ui, view: &View) -> Option<Derived> {
        let catalog = view.catalog();
        if let Banded::Measure { measure, .. } = &mut self.banded {
            let kind = catalog.measure_type(measure).map(ValueType::name);
            if widgets::chips(ui, |ui| measure_ui(ui, view, measure))
                && catalog.measure_type(measure).map(ValueType::name) != kind
            {
                self.bands = None;
            }
        }
        let measure = self.banded.measure(view)?;
        let value_type = catalog.measure_type(&measure).ok().filter(|value_type| !value_type.is_text())?;
        let speller = Speller { value_type, notation: Notation::of_measure(&measure, catalog) };
        if self.bands.is_none() {
            self.bands = proposal(ui, view, measure, value_type);
        }
        let bands = self.bands.as_mut()?;
        widgets::muted(
            ui,
            "A band runs up to, and not including, the start of the next. They sort in this order everywhere.",
        );
        let before = bands.starts.clone();
        widgets::scrolling(ui, 360.0, |ui| {
            let removed = (0..bands.names.len()).filter(|at| {
                ui.push_id(*at, |ui| band_ui(ui, view, &self.banded, bands, *at, speller)).inner
            });
            if let Some(at) = removed.last() {
                bands.starts.remove(at.saturating_sub(1));
                bands.names.remove(at);
            }
        });
        if widgets::link(ui, "+ Band").clicked() {
            bands.starts.push(next_start(&bands.starts));
            bands.names.push(String::new());
        }
        // A name that only spelled out its range follows the range.
        for (at, name) in bands.names.iter_mut().enumerate() {
            if *name == speller.range(&before, at) {
                name.clear();
            }
        }
        if !bands.starts.is_sorted_by(|a, b| a < b) {
            widgets::notice(ui, Tone::Error, "Each band must start above the one before.");
            return None;
        }
        let name = |(at, name): (usize, &String)| {
            if name.trim().is_empty() { speller.range(&bands.starts, at) } else { name.trim().to_owned() }
        };
        let named =
            Bands { starts: bands.starts.clone(), names: bands.names.iter().enumerate().map(name).collect() };
        Some(match &self.banded {
            Banded::Column { table, own, column } => Derived::Column(*table, *own, named.of_column(*column)),
            Banded::Measure { own, measure } => Derived::Measure(*own, named.of_measure(measure).into()),
        })
    }
}

fn proposal(ui: &mut Ui, view: &View, measure: Measure, value_type: ValueType) -> Option<Bands> {
    let report =
        Report { measure: Some(measure), bins: Some(Bins::Automatic(PROPOSED)), ..Report::default() };
    let answer = view.ask("proposed bands", report);
    answer.show(ui, |_, _| ());
    let edges = answer
        .get()
        .map(|report| bins::edges(&report.histogram))
        .or(answer.error.as_ref().map(|_| Vec::new()));
    // Bins close on the last day of a period, and bands open on the first.
    let opening = |edge: Value| edge.as_day().map_or(edge, |last| Value::Day(last.plus(1)));
    let mut starts = Vec::from_iter(edges.filter(|_| answer.is_current)?.into_iter().map(opening));
    if starts.is_empty() {
        starts
            .push(view.as_of.filter(|_| value_type == ValueType::Date).map_or(Value::number(1), Value::Day));
    }
    Some(Bands { names: vec![String::new(); starts.len() + 1], starts })
}

/// As far above the last start as that is above the one before.
fn next_start(starts: &[Value]) -> Value {
    match starts {
        [.., Value::Number(before), Value::Number(last)] => Value::Number(
            last.checked_add(*last).and_then(|twice| twice.checked_add(-*before)).unwrap_or(*last),
        ),
        [Value::Number(only)] => Value::Number(only.checked_add((*only).max(1.into())).unwrap_or(*only)),
        [.., Value::Day(last)] => Value::Day(last.plus(365)),
        _ => Value::number(1),
    }
}

/// Returns whether it is to be removed.
fn band_ui(
    ui: &mut Ui,
    view: &View,
    banded: &Banded,
    bands: &mut Bands,
    at: usize,
    speller: Speller,
) -> bool {
    let (number, range, can_go) = (at + 1, speller.range(&bands.starts, at), bands.starts.len() > 1);
    let from =
        at.checked_sub(1).map(|before| Test::Compare(Comparison::AtLeast, bands.starts[before].clone()));
    let below = bands.starts.get(at).map(|next| Test::Compare(Comparison::Less, next.clone()));
    let holders = banded.holders(view, from.into_iter().chain(below).collect());
    let fields = |ui: &mut Ui| {
        widgets::hinted_box(ui, &mut bands.names[at], &format!("Name of band {number}"), &range, NAME_WIDTH);
        let Some(start) = at.checked_sub(1).map(|before| &mut bands.starts[before]) else { return };
        widgets::lead(ui, "from");
        value_ui(ui, &format!("Start of band {number}"), start, speller.value_type, speller.notation);
    };
    let tools = |ui: &mut Ui| {
        let is_removed = ui
            .add_enabled(can_go, Button::new(Look::Quiet, &format!("Remove band {number}")).only(Icon::X))
            .clicked();
        users_ui(ui, view, ("band", at), holders);
        is_removed
    };
    line_ui(ui, fields, tools).1
}

#[derive(Clone, Copy)]
struct Speller {
    value_type: ValueType,
    notation: Notation,
}

impl Speller {
    /// "25–34", "100 to under 500".
    fn range(self, starts: &[Value], at: usize) -> String {
        let shown = |value: &Value| self.notation.value(value);
        let last_before = |next: &Decimal| {
            next.checked_add((-1).into())
                .filter(|_| self.value_type.scale() == 0 && next.trimmed(0).scale() == 0)
        };
        match (at.checked_sub(1).and_then(|before| starts.get(before)), starts.get(at)) {
            (None, Some(Value::Day(next))) => format!("before {}", format::day(*next)),
            (Some(Value::Day(start)), None) => format!("from {}", format::day(*start)),
            (Some(Value::Day(start)), Some(Value::Day(next))) => format::days(*start, next.plus(-1)),
            (None, Some(next)) => format!("under {}", shown(next)),
            (Some(start), None) => format!("{} and over", shown(start)),
            (Some(start), Some(next)) => {
                match next.as_number().as_ref().and_then(last_before).map(Value::Number) {
                    Some(last) if last == *start => shown(start),
                    Some(last) if *start >= Value::number(0) => format!("{}–{}", shown(start), shown(&last)),
                    _ => format!("{} to under {}", shown(start), shown(next)),
                }
            }
            (None, None) => String::new(),
        }
    }
}
