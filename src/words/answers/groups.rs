//! Groups, keys and fields by name.

use foldhash::HashMap;

use crate::analysis::{Field, Group, GroupBy, NamedField};
use crate::model::{Catalog, Manifest, Measure, Table, Value, fold_case};
use crate::words::{formula_label, measure_name};

impl Group {
    /// What a table shows for it; `None` for the blanks.
    pub fn label(&self) -> Option<Value> {
        let crate::model::Test::InBin { above, up_to } = &self.test else { return self.value.clone() };
        let short = |value: &Value| {
            value.as_number().map_or_else(|| value.to_string(), |number| number.trimmed(0).to_string())
        };
        Some(Value::Text(match (above.as_ref().map(short), up_to.as_ref().map(short)) {
            (Some(above), Some(up_to)) => format!("over {above}, up to {up_to}"),
            (Some(above), None) => format!("over {above}"),
            (None, Some(up_to)) => format!("up to {up_to}"),
            (None, None) => "any".to_owned(),
        }))
    }
}

impl GroupBy {
    pub fn label(&self, table: &Table) -> String {
        match self {
            Self::Period(period) => period.name().to_owned(),
            other => other.formula(table).map(|formula| formula_label(&formula, table)).unwrap_or_default(),
        }
    }
}

/// Gives fields of one name their tables' too.
pub fn told_apart(mut fields: Vec<NamedField>, manifest: &Manifest) -> Vec<NamedField> {
    let mut uses: HashMap<String, u32> = HashMap::default();
    fields.iter().for_each(|named| *uses.entry(fold_case(&named.name).into_owned()).or_default() += 1);
    for named in fields.iter_mut().filter(|named| uses[&*fold_case(&named.name)] > 1) {
        named.name.extend(
            named
                .column
                .and_then(|id| manifest.column(id).ok())
                .map(|(table, _)| format!(" in {}", table.name)),
        );
    }
    fields
}

impl NamedField {
    /// `None` for a measure that needs mending.
    pub fn of_measure(measure: Measure, catalog: Catalog) -> Option<Self> {
        let (name, value_type) = (measure_name(&measure, catalog), catalog.measure_type(&measure).ok()?);
        Some(Self { name, column: None, value_type, field: Field::PerUser(measure) })
    }
}
