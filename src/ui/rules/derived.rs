//! Measures that are made from another: a change, or a part of a date.

use crate::model::{Catalog, DateFunction, DateRange, Day, Measure, UserFormula};

/// What a change is over, where its measure had no range of dates.
const USUAL_RANGE: DateRange = DateRange::LastDays(90);

/// `None` for what has no dates.
pub fn change_from_before(measure: &Measure, catalog: Catalog, as_of: Option<Day>) -> Option<Measure> {
    let ((table, _), (range, _)) = (measure.rows()?, measure.dates(catalog.manifest)?);
    catalog.manifest.table(table).ok()?.roles.date?;
    let range = if range == DateRange::AllTime { USUAL_RANGE } else { range };
    let is_amount =
        catalog.measure_type(measure).ok()?.is_number() && !matches!(measure, Measure::DaysSince(_));
    let before = range.before(as_of?).filter(|_| is_amount)?;
    Some(measure.clone().over(range, catalog.manifest).change(before, catalog.manifest))
}

pub fn date_part(function: DateFunction, date: Measure) -> Measure {
    UserFormula::OfDate(function, Box::new(date.into())).into()
}

/// Days since an aggregate are left to the aggregate's own chips.
pub fn as_date_part(measure: &Measure) -> Option<(DateFunction, &Measure)> {
    match measure {
        Measure::DaysSince(date) if date.rows().is_none() => Some((DateFunction::DaysSince, date)),
        Measure::Formula(formula) => match &**formula {
            UserFormula::OfDate(function, date) => Some((*function, date.as_term()?)),
            _ => None,
        },
        _ => None,
    }
}
