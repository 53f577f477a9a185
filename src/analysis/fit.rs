//! Finds the threshold that gives a crowd of a wanted size.

use super::{Count, Question, Scope};
use crate::model::{Comparison, End, Measure, Result, Rule, Test};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FitSize {
    /// The crowd without the rule that is being fitted.
    pub among: Rule,
    pub measure: Measure,
    /// `Top` keeps the high values.
    pub end: End,
    pub size: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// "At least" or "at most" a value.
    pub test: Test,
    /// The size that it gives: the nearest to the wanted one, since ties stay together.
    pub users: u64,
}

impl Question for FitSize {
    /// `None` where nobody has a value.
    type Answer = Option<Fit>;

    fn answer(&self, scope: &Scope) -> Result<Option<Fit>> {
        let measure = scope.resolve(&self.measure)?.ordered()?;
        let values = scope.sliced(&measure.plan)?;
        let among = values.with_value(&*scope.members(&self.among)?);
        let Some(last) = among.len().checked_sub(1) else { return Ok(None) };
        let place = self.size.saturating_sub(1).min(last);
        let (rank, comparison, inward) = match self.end {
            End::Top => (last - place, Comparison::AtLeast, 1),
            End::Bottom => (place, Comparison::AtMost, -1),
        };
        let edge = values.select(&among, &[rank])[0];
        let fit = |units| {
            let test = Test::Compare(comparison, measure.value(units));
            let users =
                scope.ask(&Count(self.among.clone().and(Rule::test(self.measure.clone(), test.clone()))))?;
            Ok::<_, crate::model::Error>(Fit { test, users })
        };
        // With the users who tie at the edge, or without them.
        let fits = [fit(edge)?, fit(edge + inward)?];
        Ok(fits.into_iter().min_by_key(|fit| (fit.users == 0, fit.users.abs_diff(self.size))))
    }
}
