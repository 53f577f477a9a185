//! A lens, fitted to the project as it is now.

use super::{
    Aggregate, Catalog, ColumnId, Condition, CrowdId, DateRange, Expression, Filter, Function, Lens, Logic,
    Manifest, Measure, Rule, Table, TableKind, UserFormula,
};

/// A lens, fitted to the project as it is now.
#[derive(Clone)]
pub struct Focus<'a> {
    catalog: Catalog<'a>,
    /// Without the dates and the filter; `None` where the project has no number to measure.
    pub bare_measure: Option<Measure>,
    /// The activity table that the filter is on.
    pub table: Option<&'a Table>,
    pub dates: DateRange,
    pub filter: Filter,
}

/// Which parts of a focus a figure goes by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    pub dates: bool,
    pub filter: bool,
}

impl Reach {
    pub const ALL: Self = Self { dates: true, filter: true };

    /// Of a card that shows both.
    pub fn or(self, other: Self) -> Self {
        Self { dates: self.dates || other.dates, filter: self.filter || other.filter }
    }
}

impl Manifest {
    /// Spend where there is an amount, else rows of activity, else the first number that users have.
    pub fn main_measure(&self) -> Option<Measure> {
        let (activity, users) = (self.main_activity(), || self.tables_of(TableKind::Users));
        let columns = users().flat_map(|table| &table.columns);
        let mut numbers = columns.filter(|column| column.value_type.is_number() && !column.hidden);
        (activity.and_then(Table::spend))
            .or_else(|| users().find_map(|table| table.roles.amount).map(Measure::Attribute))
            .or_else(|| activity.map(Table::main_measure))
            .or_else(|| numbers.next().map(|column| Measure::Attribute(column.id)))
    }

    /// The table whose amount a measure is the sum of, over any of its rows.
    pub fn spent_in(&self, measure: &Measure) -> Option<&Table> {
        let Measure::Aggregate { table, aggregate: Aggregate::Of(Function::Sum, column), .. } = measure
        else {
            return None;
        };
        self.table(*table)
            .ok()
            .filter(|own| own.kind == TableKind::Activity && own.roles.amount == Some(*column))
    }
}

impl Table {
    pub fn main_measure(&self) -> Measure {
        self.spend().unwrap_or(Measure::aggregate(self.id, Aggregate::Rows))
    }
}

impl Lens {
    pub fn focus<'a>(&self, catalog: Catalog<'a>) -> Focus<'a> {
        let manifest = catalog.manifest;
        let mut bare_measure = self.measure.clone().or_else(|| manifest.main_measure());
        let (mut table, mut dates, mut filter) = (manifest.main_activity(), self.dates, self.filter.clone());
        if let Some((mut plain, own)) =
            bare_measure.as_ref().and_then(|measure| on_activity(measure, catalog))
        {
            let (own_dates, own_filter) = plain.dates(manifest).unwrap_or_default();
            if own_dates != DateRange::AllTime || !own_filter.is_true() {
                (dates, filter) = (own_dates, own_filter);
            }
            plain.filter_mut().map(std::mem::take);
            (bare_measure, table) = (Some(plain), Some(own));
        }
        let is_on_table = |table: &&Table| filter.columns().into_iter().all(|id| table.column(id).is_ok());
        let filter = table.filter(is_on_table).map_or(Filter::TRUE, |_| filter.clone());
        let dates = table.and_then(|table| table.roles.date).map_or(DateRange::AllTime, |_| dates);
        Focus { catalog, bare_measure, table, dates, filter }
    }

    /// With the same dates, and the same filter where the table is the same, unless the measure has its own.
    pub fn with_measure(&self, measure: Measure, catalog: Catalog) -> Self {
        let lens = Self { measure: Some(measure), ..self.focus(catalog).lens(self.baseline) };
        lens.focus(catalog).lens(self.baseline)
    }

    /// Whom the crowd is compared against, and their name.
    pub fn baseline<'a>(&self, catalog: Catalog<'a>) -> (Rule, &'a str) {
        let saved = self.baseline.and_then(|id| catalog.library.crowd(id).ok());
        saved.map_or((Rule::TRUE, "Everyone"), |saved| (Rule::saved(saved.id), &saved.name))
    }
}

/// The aggregate that a measure stands for, with its table, where that is an activity table.
fn on_activity<'a>(measure: &Measure, catalog: Catalog<'a>) -> Option<(Measure, &'a Table)> {
    let plain = catalog.library.expand(measure).ok()?;
    let table = catalog.manifest.table(plain.rows()?.0).ok()?;
    (table.kind == TableKind::Activity).then_some((plain, table))
}

impl Focus<'_> {
    /// The lens that says just this.
    pub fn lens(&self, baseline: Option<CrowdId>) -> Lens {
        Lens { measure: self.bare_measure.clone(), dates: self.dates, filter: self.filter.clone(), baseline }
    }

    pub fn measure(&self) -> Option<Measure> {
        self.bare_measure.as_ref().map(|bare| self.apply(bare).map_or(bare.clone(), |(measure, _)| measure))
    }

    pub fn reach_of_measure(&self) -> Reach {
        self.bare_measure
            .as_ref()
            .and_then(|bare| self.apply(bare))
            .map(|(_, reach)| reach)
            .unwrap_or_default()
    }

    pub fn reach_on(&self, table: &Table) -> Reach {
        let is_activity = table.kind == TableKind::Activity;
        Reach {
            dates: table.roles.date.is_some(),
            filter: is_activity && self.table.is_some_and(|own| own.id == table.id),
        }
    }

    /// The column that a table's totals add up: the measure's where it is such a sum, and else the amount.
    /// `None` where they count rows.
    pub fn summed(&self, table: &Table) -> Option<ColumnId> {
        match self.bare_measure {
            Some(Measure::Aggregate {
                table: own, aggregate: Aggregate::Of(Function::Sum, column), ..
            }) if own == table.id => Some(column),
            _ => table.roles.amount,
        }
    }

    /// The filter, as far as it is about this table.
    pub fn filter_on(&self, table: &Table) -> Filter {
        if self.reach_on(table).filter { self.filter.clone() } else { Filter::TRUE }
    }

    /// The dates and the filter together.
    pub fn rows_of(&self, table: &Table) -> Filter {
        table.roles.date.map_or(Filter::TRUE, |date| self.dates.filter(date)).and(self.filter_on(table))
    }

    /// Any other measure, within the dates and the filter. One with dates of its own stays as it is, and so does
    /// a user's latest text, which describes them and not their rows.
    pub fn narrow(&self, measure: &Measure) -> (Measure, Reach) {
        let is_latest_text =
            matches!(measure, Measure::Aggregate { aggregate: Aggregate::Of(Function::Latest, _), .. })
                && self.catalog.measure_type(measure).is_ok_and(|found| found.is_text());
        self.apply(measure).filter(|_| !is_latest_text).unwrap_or((measure.clone(), Reach::default()))
    }

    fn apply(&self, measure: &Measure) -> Option<(Measure, Reach)> {
        let (narrowed, reach) = match on_activity(measure, self.catalog) {
            Some((plain, _)) if plain.dates(self.catalog.manifest)?.0 != DateRange::AllTime => return None,
            Some((plain, table)) => (plain.filtered(self.rows_of(table)), self.reach_on(table)),
            None => {
                // Only a measure with a type is known not to be made from itself.
                self.catalog.measure_type(measure).ok()?;
                let Measure::Formula(formula) = self.catalog.library.expand(measure).ok()? else {
                    return None;
                };
                let mut reach = None;
                (self.apply_to_terms(*formula, &mut reach)?.into(), reach?)
            }
        };
        let is_narrow =
            reach.dates && self.dates != DateRange::AllTime || reach.filter && !self.filter.is_true();
        Some((if is_narrow { narrowed } else { measure.clone() }, reach))
    }

    /// Arithmetic goes by a part of the focus only where all its aggregates do.
    fn apply_to_terms(&self, formula: UserFormula, reach: &mut Option<Reach>) -> Option<UserFormula> {
        Some(match formula {
            Expression::Apply(left, operator, right) => {
                self.apply_to_terms(*left, reach)?.apply(operator, self.apply_to_terms(*right, reach)?)
            }
            Expression::Term(Measure::Attribute(_)) | Expression::Number(_) => formula,
            Expression::Term(term) => {
                let (term, own) = self.apply(&term)?;
                let all = reach.unwrap_or(Reach::ALL);
                *reach = Some(Reach { dates: all.dates && own.dates, filter: all.filter && own.filter });
                Expression::Term(term)
            }
            _ => return None,
        })
    }

    /// The measure over the rows that each of a crowd's rules asks for, where it asks for only some.
    pub fn as_in_rules(&self, crowd: &Rule) -> Vec<Measure> {
        let on_its_rows = |rule: Rule| {
            let Logic::Leaf(Condition::Measure(measure, _) | Condition::Rank { measure, .. }) = rule else {
                return None;
            };
            let (bare, table) =
                self.bare_measure.as_ref().filter(|bare| bare.rows().is_some()).zip(self.table)?;
            let (_, filter) = measure.rows().filter(|(own, _)| *own == table.id)?;
            // Spend is net of returns, though "bought" passes over them.
            let (_, filter) = table.without_purchases(filter);
            (!filter.is_true()).then(|| bare.clone().filtered(filter))
        };
        crowd.clone().into_conjuncts().into_iter().filter_map(on_its_rows).collect()
    }

    /// Whether a measure goes by just these dates and rows.
    pub fn has_rows_of(&self, measure: &Measure) -> bool {
        let rows = |measure: &Measure| measure.dates(self.catalog.manifest);
        self.measure().and_then(|shown| rows(&shown)) == rows(measure)
    }

    /// What a figure of this reach leaves out of account.
    pub fn ignored_by(&self, reach: Reach) -> Reach {
        Reach {
            dates: !reach.dates && self.dates != DateRange::AllTime,
            filter: !reach.filter && !self.filter.is_true(),
        }
    }
}
