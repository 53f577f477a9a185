//! All that a name or an id in a rule can refer to, and the types that follow from it.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{
    Aggregate, Column, ColumnId, DateFunction, Error, Expression, Formula, Function, Library, Manifest,
    Measure, MeasureId, Operator, Origin, Part, Result, Table, TableKind, ValueType, limits,
};

#[derive(Clone, Copy)]
pub struct Catalog<'a> {
    pub manifest: &'a Manifest,
    pub library: &'a Library,
}

/// The types of the named measures met so far. One that is still being worked out has none.
type Known = HashMap<MeasureId, Option<ValueType>>;

impl<'a> Catalog<'a> {
    /// The type of a measure's values, or why it has none.
    pub fn measure_type(&self, measure: &Measure) -> Result<ValueType> {
        self.type_within(measure, &mut Known::default(), 0)
    }

    fn type_within(&self, measure: &Measure, known: &mut Known, names: usize) -> Result<ValueType> {
        match measure {
            Measure::Attribute(column) => Ok(self.manifest.column(*column)?.1.value_type),
            Measure::Aggregate { aggregate: Aggregate::Rows | Aggregate::Orders, .. } => Ok(ValueType::COUNT),
            Measure::Aggregate { table, aggregate: Aggregate::Of(function, column), .. } => {
                self.manifest.table(*table)?.aggregate_type(*function, &Formula::column(*column))
            }
            Measure::OfRows { table, function, formula, .. } => {
                self.manifest.table(*table)?.aggregate_type(*function, formula)
            }
            Measure::DaysSince(date) => DateFunction::DaysSince.result(self.type_within(date, known, names)?),
            Measure::Named(id) => {
                if let Some(value_type) = known.get(id) {
                    return value_type
                        .ok_or_else(|| Error::invalid("a named measure cannot be made from itself"));
                }
                limits::check("a chain of named measures", names, limits::MAX_DEPTH)?;
                known.insert(*id, None);
                let value_type = self.type_within(&self.library.measure(*id)?.measure, known, names + 1)?;
                known.insert(*id, Some(value_type));
                Ok(value_type)
            }
            Measure::Formula(formula) => formula.value_type(&mut |term| self.type_within(term, known, names)),
            Measure::Score(_) => Ok(ValueType::COUNT),
            Measure::Steps(_, sequence) => sequence.check(self.manifest).map(|()| ValueType::COUNT),
            Measure::Segment(scores) => {
                for score in scores.iter() {
                    if !self.type_within(score, known, names)?.is_number() {
                        return Err(Error::invalid("a segment goes by two scores from 1 to 5"));
                    }
                }
                Ok(ValueType::TEXT)
            }
        }
    }

    /// The columns whose cells can come out of a measure as they are, through any formulas and lookups.
    pub fn columns_shown_by(&self, measure: &Measure) -> Vec<&'a Column> {
        let (mut measures, mut named, mut ids) = (vec![measure], Vec::new(), Vec::new());
        let results =
            |formula: &Formula| Vec::from_iter(formula.results().into_iter().filter_map(Formula::as_column));
        while let Some(measure) = measures.pop() {
            match measure {
                Measure::Attribute(id) | Measure::Aggregate { aggregate: Aggregate::Of(_, id), .. } => {
                    ids.push(*id)
                }
                Measure::OfRows { formula, .. } => ids.extend(results(formula)),
                Measure::Named(id) if !named.contains(id) => {
                    named.push(*id);
                    measures.extend(self.library.measure(*id).map(|named| &named.measure));
                }
                Measure::Formula(formula) => {
                    measures.extend(formula.results().into_iter().filter_map(Expression::as_term))
                }
                Measure::Aggregate { .. } | Measure::Named(_) | Measure::DaysSince(_) => {}
                Measure::Score(_) | Measure::Segment(_) | Measure::Steps(..) => {}
            }
        }
        let mut shown: Vec<&Column> = Vec::new();
        while let Some(id) = ids.pop() {
            let Some((_, column)) =
                self.manifest.column(id).ok().filter(|_| shown.iter().all(|known| known.id != id))
            else {
                continue;
            };
            match &column.origin {
                Origin::Stored => {}
                Origin::LookedUp { column, .. } => ids.push(*column),
                Origin::Computed(formula) => ids.extend(results(formula)),
            }
            shown.push(column);
        }
        shown
    }

    /// Whether its values read as percentages: it is a share, a change or a chance.
    pub fn is_percentage(&self, measure: &Measure) -> bool {
        if let Measure::Named(id) = measure
            && let Some(learnt) = self.library.learnt(*id)
        {
            return !learnt.goal.is_amount();
        }
        let Ok(measure) = self.library.expand(measure) else { return false };
        measure.as_share().is_some()
            || matches!(&measure, Measure::Formula(formula)
                if matches!(**formula, Expression::Apply(_, Operator::Share | Operator::Change, _)))
    }
}

impl Table {
    /// The type of a formula's values on its rows, or why it has none.
    pub fn formula_type(&self, formula: &Formula) -> Result<ValueType> {
        formula.type_given(&|column| Ok(self.column(column)?.value_type))
    }

    fn aggregate_type(&self, function: Function, formula: &Formula) -> Result<ValueType> {
        let argument = self.formula_type(formula)?;
        function.result(argument).ok_or_else(|| {
            let what = match formula.as_column().and_then(|column| self.column(column).ok()) {
                Some(column) => format!("{} is a {} column", column.name, argument.name()),
                None => format!("this formula gives {}", argument.name()),
            };
            Error::invalid(format!("{what}, and only numbers have a sum or a mean"))
        })
    }

    pub fn check_amount(&self, column: ColumnId) -> Result<()> {
        let Column { name, value_type, .. } = self.column(column)?;
        if !value_type.is_number() {
            return Err(Error::invalid(format!("{name} does not hold numbers, so it cannot be the amount")));
        }
        if self.parts_behind(&Formula::column(column)).contains(&Part::Orders) {
            return Err(Error::invalid(format!(
                "{name} goes by orders and returns, which go by the amount, so it cannot be the amount"
            )));
        }
        Ok(())
    }

    /// Its date, if any row has a time of day.
    pub fn timed_date(&self) -> Option<ColumnId> {
        let mut segments = self.runs.iter().flat_map(|run| &run.segments);
        self.roles.date.filter(|_| segments.any(|segment| segment.times.is_some()))
    }

    /// Refuses any column but the table's own date, which alone keeps its time of day.
    pub fn check_has_times(&self, column: ColumnId) -> Result<()> {
        if self.roles.date == Some(column) {
            return Ok(());
        }
        let name = &self.column(column)?.name;
        Err(Error::invalid(format!(
            "{name} has no hours: only the date of an activity table keeps its time of day"
        )))
    }
}

impl Catalog<'_> {
    /// The hashes of the uids that came in later files with the address of someone forgotten.
    pub fn later_accounts(&self) -> impl Iterator<Item = &BTreeSet<String>> {
        let tables = self.manifest.tables.iter().filter(|table| table.kind != TableKind::Lookup);
        tables.map(|table| &table.recipe.forgotten_keys).filter(|hashes| !hashes.is_empty())
    }

    /// Whether a uid is that of someone forgotten, or of a later account of theirs.
    pub fn keeps_out(&self, uid: &str) -> bool {
        let forgotten = &self.library.campaigns.forgotten;
        forgotten.hashes_of(uid).any(|hash| {
            forgotten.hashes.contains(&hash) || self.later_accounts().any(|hashes| hashes.contains(&hash))
        })
    }
}
