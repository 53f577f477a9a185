//! What a project can say about its users, found from its tables and their cells.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Facet, FacetValue, Field, Question, Scope};
use crate::bits::{BUCKET_SIZE, Bucket};
use crate::model::{
    Column, ColumnId, Filter, Manifest, Measure, Result, Rule, Table, TableKind, Test, ValueType, fold_case,
};
use crate::table::{BLANK, Snapshot, Weigh};

/// The most tags of a long table that become attributes.
const MOST_TAGS: usize = 2000;

/// Every column of a users table; an activity table's columns that describe the customer rather
/// than the row, by their latest value; and each tag of a long (uid, tag, value) table.
/// Then the labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attributes;

#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct NamedField {
    pub name: String,
    /// `None` for a label or another measure that is worked out.
    pub column: Option<ColumnId>,
    pub value_type: ValueType,
    pub field: Field,
}

impl NamedField {
    pub fn new(column: &Column, field: Field) -> Self {
        Self { name: column.name.clone(), column: Some(column.id), value_type: column.value_type, field }
    }

    /// The table whose rows it goes by, where it is no attribute.
    pub fn table_of_rows<'a>(&self, manifest: &'a Manifest) -> Option<&'a Table> {
        let (table, _) = manifest.column(self.column?).ok()?;
        (matches!(self.field, Field::OnRows(..)) && table.roles.tag_and_value.is_none()).then_some(table)
    }

    /// Each once.
    pub fn tables_of_rows<'a>(fields: &[Self], manifest: &'a Manifest) -> Vec<&'a Table> {
        let mut tables = Vec::from_iter(fields.iter().filter_map(|field| field.table_of_rows(manifest)));
        tables.sort_by_key(|table| table.id);
        tables.dedup_by_key(|table| table.id);
        tables
    }

    /// About how many values a text field has, known without loading anything.
    pub fn values(&self, snapshot: &Snapshot) -> u32 {
        const USUAL_LABELS: u32 = 10;
        self.column.map_or(USUAL_LABELS, |column| snapshot.values_in(column))
    }
}

impl Question for Attributes {
    type Answer = Vec<NamedField>;

    fn answer(&self, scope: &Scope) -> Result<Vec<NamedField>> {
        let manifest = &scope.snapshot.manifest;
        let mut fields = Vec::new();
        for table in manifest.tables_of(TableKind::Users).chain(manifest.tables_of(TableKind::Activity)) {
            if let Some((tag, value)) = table.roles.tag_and_value {
                let wide = manifest.tables.iter().find(|wide| wide.recipe.made_from == Some(table.id));
                let is_long =
                    |tag: &NamedField| wide.is_none_or(|wide| wide.column_named(&tag.name).is_none());
                fields.extend(tags(scope, tag, table.column(value)?)?.into_iter().filter(is_long));
                continue;
            }
            let has_users_table = manifest.tables_of(TableKind::Users).next().is_some();
            for column in table.columns.iter().filter(|column| !column.hidden) {
                if table.kind == TableKind::Users
                    || !has_users_table && describes_customer(scope, table, column)?.0
                {
                    fields.push(NamedField::new(column, Field::PerUser(table.attribute(column.id))));
                }
            }
        }
        for named in &scope.snapshot.library.measures {
            let (name, measure) = (scope.snapshot.library.title_of(named), Measure::Named(named.id));
            let value_type = scope.planner().measure(&measure).map(|planned| planned.shown.value_type);
            let value_type = value_type.ok().filter(|value_type| value_type.is_text());
            fields.extend(value_type.map(|value_type| NamedField {
                name,
                column: None,
                value_type,
                field: Field::PerUser(measure),
            }));
        }
        Ok(fields)
    }
}

fn tags(scope: &Scope, tag: ColumnId, value: &Column) -> Result<Vec<NamedField>> {
    let field = Field::OnRows(tag, Filter::TRUE);
    let found = scope.ask(&Facet { crowd: Rule::TRUE, field, search: String::new(), limit: MOST_TAGS })?;
    let named = found.values.into_iter().filter_map(|found| found.group.value).map(|name| NamedField {
        name: name.to_string(),
        ..NamedField::new(value, Field::OnRows(value.id, Filter::cell(tag, Test::is(Some(name)))))
    });
    Ok(named.collect())
}

/// The text fields that have a value which holds `search`, each with the commonest such values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FindValues {
    pub fields: Vec<NamedField>,
    pub search: String,
    pub most_fields: usize,
    pub most_values: usize,
}

impl Question for FindValues {
    type Answer = Vec<(NamedField, Vec<FacetValue>)>;

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let (mut found, folded) = (Vec::new(), fold_case(&self.search));
        for named in &self.fields {
            scope.progress.check()?;
            // Its spellings rule most columns out, and cost far less to load than its cells.
            let spellings = named.column.map(|column| scope.snapshot.spellings(column)).transpose()?;
            if let Some(spellings) = spellings.filter(|spellings| spellings.len > 0)
                && !scope.snapshot.texts(spellings)?.par_iter().any(|text| fold_case(text).contains(&*folded))
            {
                continue;
            }
            let (field, search) = (named.field.clone(), self.search.clone());
            let facet = scope.ask(&Facet { crowd: Rule::TRUE, field, search, limit: self.most_values })?;
            found.extend((facet.matching > 0).then(|| (named.clone(), facet.values)));
            if found.len() == self.most_fields {
                break;
            }
        }
        Ok(found)
    }
}

/// The place of the first of these fields that tells users apart on the rows that count.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FirstThatVaries(pub Vec<Field>);

impl Question for FirstThatVaries {
    type Answer = Option<usize>;

    fn answer(&self, scope: &Scope) -> Result<Option<usize>> {
        for (place, field) in self.0.iter().enumerate() {
            let facet = Facet { crowd: Rule::TRUE, field: field.clone(), search: String::new(), limit: 0 };
            if scope.ask(&facet)?.matching > 1 {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }
}

struct Verdict(bool);

impl Weigh for Verdict {
    fn bytes(&self) -> usize {
        0
    }
}

/// Whether nine in ten of those who came back have one value throughout. The first bucket tells.
fn describes_customer(scope: &Scope, table: &Table, column: &Column) -> Result<Arc<Verdict>> {
    let is_product = table.product_columns().iter().any(|product| product.id == column.id);
    if !column.value_type.is_text() || table.roles.order == Some(column.id) || is_product {
        return Ok(Arc::new(Verdict(false)));
    }
    let mut planner = scope.planner();
    let visits = table.roles.order.or(table.roles.date).map(|visit| planner.column(visit)).transpose()?;
    let cells = planner.column(column.id)?;
    scope.cached((&cells, &visits), || {
        let (users, cells) = (scope.snapshot.row_users(table)?, scope.cells(&cells)?);
        let visits = visits.as_ref().map(|visits| scope.cells(visits)).transpose()?;
        // For each user: the first visit and value, and whether another of each followed.
        let mut seen = vec![(BLANK, BLANK, false, false); BUCKET_SIZE];
        for (row, user) in users.bucket(Bucket(0)).places().iter().enumerate() {
            let Some(value) = cells.bucket(Bucket(0)).value(row) else { continue };
            let visit = visits.as_ref().map_or(row as i64, |visits| visits.bucket(Bucket(0)).get(row));
            match &mut seen[*user] {
                first @ (_, BLANK, ..) => *first = (visit, value, false, false),
                (first_visit, first_value, came_back, changed) => {
                    *came_back |= visit != *first_visit;
                    *changed |= value != *first_value;
                }
            }
        }
        let returning = seen.iter().filter(|(_, _, came_back, changed)| *came_back || *changed).count();
        let changed = seen.iter().filter(|(.., changed)| *changed).count();
        let mut values = seen.iter().map(|(_, value, ..)| *value).filter(|value| *value != BLANK);
        let tells_users_apart = values.next().is_some_and(|first| values.any(|value| value != first));
        Ok(Verdict(tells_users_apart && changed * 10 <= returning))
    })
}
