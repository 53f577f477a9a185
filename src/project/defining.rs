//! Computed columns and named measures: saving one, and trying it out first.

use crate::analysis::{Count, Members, Question, Scope};
use crate::bits::Bucket;
use crate::import::edit;
use crate::model::text::{print_formula, quote_name};
use crate::model::{
    Catalog, ColumnId, Error, Formula, Grid, Measure, MeasureId, Origin, Result, Rule, TableId, Test,
    UserFormula, same_name,
};
use crate::table::Draft;
use crate::words::measure_label;

const EXAMPLES: usize = 5;
const INPUTS_SHOWN: usize = 3;
/// Rows that are searched for examples with different results.
const ROWS_SEARCHED: usize = 20_000;

/// A formula, and what it is for. With an id, it takes the place of an earlier one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Derived {
    Column(TableId, Option<ColumnId>, Formula),
    Measure(Option<MeasureId>, Measure),
}

impl Derived {
    /// Refuses an empty name, and that of anything but what it takes the place of.
    pub fn check_name(&self, name: &str, catalog: Catalog) -> Result<()> {
        let name = name.trim();
        let is_taken = match self {
            Self::Column(table, id, _) => {
                let table = catalog.manifest.table(*table)?;
                same_name(&table.roles.uid, name)
                    || table.column_named(name).is_some_and(|other| Some(other.id) != *id)
            }
            Self::Measure(id, _) => {
                catalog.library.measure_named(name).is_some_and(|other| Some(other.id) != *id)
            }
        };
        match name {
            "" => Err(Error::invalid("a name cannot be empty")),
            _ if is_taken => Err(Error::invalid(format!("the name {name} is in use"))),
            _ => Ok(()),
        }
    }

    /// Returns itself with its id.
    pub fn save(&self, draft: &mut Draft, name: &str) -> Result<Self> {
        self.check_name(name, Catalog { manifest: &draft.manifest, library: &draft.library })?;
        match self {
            Self::Column(table, id, formula) => {
                id.map(|id| edit::rename_column(draft, id, name)).transpose()?;
                let printed = print_formula(formula, draft.manifest.table(*table)?);
                let id = edit::add_computed(
                    &mut draft.manifest,
                    *table,
                    &format!("{} = {printed}", quote_name(name.trim())),
                )?;
                Ok(Self::Column(*table, Some(id), formula.clone()))
            }
            Self::Measure(id, measure) => {
                if let Some(named) = draft.library.measures.iter_mut().find(|named| Some(named.id) == *id) {
                    name.trim().clone_into(&mut named.name);
                }
                let id = draft.library.save_measure(name, measure.clone());
                draft.library.validate().map(|()| Self::Measure(Some(id), measure.clone()))
            }
        }
    }

    fn current_name(&self, catalog: Catalog) -> Option<String> {
        match self {
            Self::Column(_, id, _) => {
                catalog.manifest.column((*id)?).ok().map(|(_, column)| column.name.clone())
            }
            Self::Measure(id, _) => catalog.library.measure((*id)?).ok().map(|named| named.name.clone()),
        }
    }
}

/// What saving it would give, with nothing saved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Preview(pub Derived);

#[derive(Clone, Debug, PartialEq)]
pub struct PreviewAnswer {
    /// What went in, and last the result.
    pub examples: Grid,
    /// For a measure: the users who have a value, and everyone.
    pub users: Option<(u64, u64)>,
}

impl Question for Preview {
    type Answer = PreviewAnswer;

    fn answer(&self, scope: &Scope) -> Result<PreviewAnswer> {
        let (mut draft, catalog) = (Draft::new(scope.snapshot.clone()), scope.snapshot.catalog());
        if let Derived::Column(table, ..) = self.0 {
            catalog.manifest.table(table)?;
        }
        let stand_ins =
            ["the result".to_owned()].into_iter().chain((2..).map(|number| format!("result {number}")));
        let mut names = self.0.current_name(catalog).into_iter().chain(stand_ins);
        let name = names.find(|name| self.0.check_name(name, catalog).is_ok()).unwrap_or_default();
        let saved = self.0.save(&mut draft, &name)?;
        let scope = Scope::new(draft.snapshot(), scope.as_of, scope.progress.clone());
        match saved {
            Derived::Column(_, id, _) => example_rows(&scope, id.ok_or(Error::Outdated)?),
            Derived::Measure(_, measure) => example_users(&scope, measure),
        }
    }
}

fn example_users(scope: &Scope, measure: Measure) -> Result<PreviewAnswer> {
    let (formula, catalog) = (UserFormula::from(measure.clone()), scope.snapshot.catalog());
    let mut columns: Vec<Measure> = Vec::new();
    for term in formula.terms() {
        columns.extend(
            (*term != measure && !columns.contains(term) && columns.len() < INPUTS_SHOWN)
                .then(|| term.clone()),
        );
    }
    let names =
        Vec::from_iter(columns.iter().map(|term| measure_label(term, catalog)).chain(["Result".to_owned()]));
    let crowd = Rule::test(measure.clone(), Test::Blank).negated();
    columns.push(measure);
    let page = scope.ask(&Members { crowd, columns, order: None, rows: 0..EXAMPLES as u64 })?;
    Ok(PreviewAnswer {
        examples: page.grid(&names),
        users: Some((page.total, scope.ask(&Count(Rule::TRUE))?)),
    })
}

fn example_rows(scope: &Scope, id: ColumnId) -> Result<PreviewAnswer> {
    let ((table, column), results) = (scope.snapshot.manifest.column(id)?, scope.column(id)?);
    let buckets = Bucket::all(scope.snapshot.buckets()).chain([Bucket::NO_UID]);
    let rows =
        buckets.flat_map(|bucket| (0..results.cells.bucket(bucket).len()).map(move |row| (bucket, row)));
    let mut shown: Vec<(Bucket, usize)> = Vec::new();
    let result = |(bucket, row): (Bucket, usize)| results.cells.bucket(bucket).value(row);
    for row in rows.take(ROWS_SEARCHED) {
        shown.extend(
            (shown.len() < EXAMPLES && shown.iter().all(|other| result(*other) != result(row)))
                .then_some(row),
        );
    }
    let mut inputs =
        if let Origin::Computed(formula) = &column.origin { formula.columns() } else { Vec::new() };
    let mut seen = foldhash::HashSet::default();
    inputs.retain(|input| seen.insert(*input));
    let mut examples = Grid::default();
    for input in inputs.into_iter().take(INPUTS_SHOWN).chain([id]) {
        let data = scope.column(input)?;
        let cells = Vec::from_iter(
            shown.iter().map(|(bucket, row)| data.cells.bucket(*bucket).value(*row).map(i128::from)),
        );
        let name = if input == id { "Result" } else { &table.column(input)?.name };
        examples = examples.values(name, scope.snapshot.values(data.value_type, &data.spellings, &cells)?);
    }
    Ok(PreviewAnswer { examples, users: None })
}
