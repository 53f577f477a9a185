//! Ready-made measures: shares and changes, which are put together from one aggregate and taken apart again, and labels.

use super::{
    Catalog, DateRange, Expression, Filter, Function, Join, Manifest, Measure, Operator, Rule, SavedCrowd,
    TableId, UserFormula, ValueType,
};

impl Catalog<'_> {
    /// What sorts users into groups with no further choice: named labels, RFM's segment, favourites, and each saved crowd.
    pub fn ready_labels(self) -> Vec<Measure> {
        let named = self.library.measures.iter().map(|named| Measure::Named(named.id));
        let mut labels =
            Vec::from_iter(named.filter(|named| self.measure_type(named).is_ok_and(ValueType::is_text)));
        if let Some(table) = self.manifest.main_activity() {
            labels.extend(table.roles.date.map(|_| Measure::segment(table.id)));
            let bought = table.product_columns().into_iter().take(3);
            labels.extend(bought.map(|column| Measure::of(table.id, Function::Favourite, column.id)));
        }
        let is_in = |saved: &SavedCrowd| Measure::from(UserFormula::yes_or_no(Rule::saved(saved.id)));
        labels.extend(self.library.crowds.iter().map(is_in));
        labels
    }
}

impl Measure {
    /// The table and the filter of an aggregate, or of the days since one.
    pub fn rows(&self) -> Option<(TableId, &Filter)> {
        match self {
            Self::Aggregate { table, filter, .. } | Self::OfRows { table, filter, .. } => {
                Some((*table, filter))
            }
            Self::DaysSince(date) => date.rows(),
            Self::Attribute(_)
            | Self::Named(_)
            | Self::Formula(_)
            | Self::Score(_)
            | Self::Segment(_)
            | Self::Steps(..) => None,
        }
    }

    pub fn filter_mut(&mut self) -> Option<&mut Filter> {
        match self {
            Self::Aggregate { filter, .. } | Self::OfRows { filter, .. } => Some(filter),
            Self::DaysSince(date) => date.filter_mut(),
            Self::Attribute(_)
            | Self::Named(_)
            | Self::Formula(_)
            | Self::Score(_)
            | Self::Segment(_)
            | Self::Steps(..) => None,
        }
    }

    /// The range of dates of an aggregate, and the rest of its filter.
    pub fn dates(&self, manifest: &Manifest) -> Option<(DateRange, Filter)> {
        let (table, filter) = self.rows()?;
        let date = manifest.table(table).ok()?.roles.date;
        Some(date.map_or_else(|| (DateRange::AllTime, filter.clone()), |date| DateRange::split(filter, date)))
    }

    /// The same aggregate, over another range of dates.
    pub fn over(mut self, range: DateRange, manifest: &Manifest) -> Self {
        let date = self.rows().and_then(|(table, _)| manifest.table(table).ok()?.roles.date);
        if let (Some(date), Some((_, rest)), Some(filter)) = (date, self.dates(manifest), self.filter_mut()) {
            *filter = range.filter(date).and(rest);
        }
        self
    }

    /// Of this aggregate, the share that lies on the rows that pass `part`.
    pub fn share(self, part: Filter) -> Self {
        self.clone().filtered(part).apply(Operator::Share, self)
    }

    /// What [`Self::share`] was given, however the quotient is spelled.
    pub fn as_share(&self) -> Option<(&Self, Filter)> {
        let (part, Operator::Share | Operator::Divide, whole) = self.as_step()? else { return None };
        let (mut tests, shared) =
            (part.rows()?.1.clone().into_conjuncts(), whole.rows()?.1.clone().into_conjuncts());
        for test in &shared {
            tests.remove(tests.iter().position(|own| own == test)?);
        }
        (part.is_added_up() && part.has_function_of(whole)).then(|| (whole, Filter::join(Join::All, tests)))
    }

    /// The change in this aggregate since another range of dates.
    pub fn change(self, before: DateRange, manifest: &Manifest) -> Self {
        self.clone().apply(Operator::Change, self.over(before, manifest))
    }

    /// What [`Self::change`] was given.
    pub fn as_change(&self, manifest: &Manifest) -> Option<(&Self, DateRange)> {
        let (now, Operator::Change, before) = self.as_step()? else { return None };
        let ((_, rest), (range, rest_before)) = (now.dates(manifest)?, before.dates(manifest)?);
        (now.has_function_of(before) && rest == rest_before).then_some((now, range))
    }

    /// Whether it is a sum or a count, and so has shares.
    pub fn is_added_up(&self) -> bool {
        match self {
            Self::Aggregate { aggregate, .. } => aggregate.is_zero_of_nothing(),
            Self::OfRows { function, .. } => function.is_zero_of_nothing(),
            _ => false,
        }
    }

    /// Its parts, where it is one step of arithmetic on two measures.
    fn as_step(&self) -> Option<(&Self, Operator, &Self)> {
        let Self::Formula(formula) = self else { return None };
        let Expression::Apply(left, operator, right) = &**formula else { return None };
        let (Expression::Term(left), Expression::Term(right)) = (&**left, &**right) else { return None };
        Some((left, *operator, right))
    }

    /// Whether two aggregates differ only in their filters.
    fn has_function_of(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|measure| {
            let mut measure = measure.clone();
            measure.filter_mut().map(std::mem::take);
            measure
        });
        own == other
    }
}
