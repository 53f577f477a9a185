//! Compares the groups of a campaign with its hold-out.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Question, Scope, UserValues};
use crate::bits::UserSet;
use crate::model::{Aggregate, DateRange, Day, Decimal, Error, Join, Measure, Result};

/// Standard deviations on each side of a 95% interval.
const Z: f64 = 1.959_964;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lift {
    /// The export's number.
    pub campaign: u32,
    /// By default the campaign's first new day.
    pub from: Option<Day>,
    /// Only the campaign's segment at this place.
    pub segment: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LiftAnswer {
    pub from: Day,
    pub to: Day,
    /// The day of the export, where orders up to it are counted.
    pub exported_later: Option<Day>,
    /// In the campaign's order.
    pub groups: Vec<Outcome>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// As in the campaign.
    pub name: String,
    pub held_out: bool,
    pub users: u64,
    pub buyers: u64,
    pub spend: Decimal,
    /// The share who bought, less the hold-out's.
    pub extra_buyers: Option<Estimate>,
    /// Spend per user, less the hold-out's.
    pub extra_spend: Option<Estimate>,
    /// That, as a share of the hold-out's.
    pub lift: Option<Estimate>,
    /// The variance of the mean spend.
    variance: f64,
}

/// A figure and its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    fn around(value: f64, margin: f64) -> Self {
        Self { value, low: value - margin, high: value + margin }
    }

    /// Whether chance alone is an unlikely cause.
    pub fn is_clear(self) -> bool {
        self.low > 0.0 || self.high < 0.0
    }
}

impl Question for Lift {
    type Answer = LiftAnswer;

    fn answer(&self, scope: &Scope) -> Result<LiftAnswer> {
        let campaign = scope.snapshot.library.campaigns.export(self.campaign)?;
        let table = scope.snapshot.manifest.main_activity();
        let Some((table, spend, date)) =
            table.and_then(|table| Some((table, table.spend()?, table.roles.date?)))
        else {
            return Err(Error::invalid("results need a table of orders with a date and an amount"));
        };
        let from = self.from.unwrap_or_else(|| campaign.first_new_day());
        let to = table.days().map(|(_, last)| last).min(scope.as_of).filter(|to| *to >= from).ok_or_else(
            || {
                let (day, has_come) = (format!("{from:#}"), from <= Day::today());
                Error::invalid(match table.days().is_some_and(|(_, last)| last >= from) {
                    true => format!("results count from {day}, which is after the as-of date"),
                    false if has_come => {
                        format!("there are no orders from {day} on yet; import newer ones to see results")
                    }
                    false => format!("there are no orders from {day} on yet, since that day has not come"),
                })
            },
        )?;
        let measures = [spend, Measure::aggregate(table.id, Aggregate::Orders)]
            .map(|measure| measure.filtered(DateRange::Between(from, to).filter(date)));
        let segment = self.segment.and_then(|at| campaign.segments.get(at));
        let segment = segment.map(|(_, members)| scope.frozen_members(members)).transpose()?;
        let mut groups = Vec::new();
        for group in &campaign.groups {
            let members = UserSet::clone(&scope.frozen_members(&group.members)?);
            let members = segment.iter().fold(members, |members, own| members.joined(Join::All, own));
            let outcome = Outcome::of(scope, &members, &measures)?;
            groups.push(Outcome { name: group.name.clone(), held_out: group.held_out, ..outcome });
        }
        if let Some(control) = groups.iter().find(|group| group.held_out && group.users > 1).cloned() {
            let treated = groups.iter_mut().filter(|group| !group.held_out && group.users > 1);
            treated.for_each(|group| group.compare(&control));
        }
        Ok(LiftAnswer { from, to, exported_later: Some(campaign.day).filter(|day| from <= *day), groups })
    }
}

impl Outcome {
    fn of(scope: &Scope, members: &UserSet, measures: &[Measure; 2]) -> Result<Self> {
        let mut outcome = Self { users: members.len(), ..Self::default() };
        let mut spends = Vec::new();
        for users in Vec::from_iter(members.iter()).chunks(UserValues::BATCH) {
            let columns = scope.ask(&UserValues { users: users.to_vec(), measures: measures.to_vec() })?;
            spends.extend(columns[0].iter().flatten().filter_map(|spend| spend.as_number()));
            outcome.buyers += columns[1].iter().flatten().count() as u64;
        }
        let total = spends.iter().try_fold(Decimal::ZERO, |total, spend| total.checked_add(*spend));
        outcome.spend = total.ok_or_else(|| Error::invalid("the spend has too many digits"))?;
        let (users, mean) = (outcome.users as f64, outcome.mean());
        let squares: f64 = spends.iter().map(|spend| (spend.to_f64() - mean).powi(2)).sum();
        let squares_of_none = (users - spends.len() as f64) * mean * mean;
        outcome.variance = (squares + squares_of_none) / (users - 1.0).max(1.0) / users.max(1.0);
        Ok(outcome)
    }

    /// Over all its users, buyers or not.
    pub fn spend_per_user(&self) -> Option<Decimal> {
        self.spend.mean_of(self.users)
    }

    fn buyer_share(&self) -> f64 {
        self.buyers as f64 / self.users.max(1) as f64
    }

    fn mean(&self) -> f64 {
        self.spend.to_f64() / self.users.max(1) as f64
    }

    fn compare(&mut self, control: &Self) {
        // Agresti and Caffo's interval, which holds up when few buy.
        let adjusted = |group: &Self| {
            let (share, users) =
                ((group.buyers + 1) as f64 / (group.users + 2) as f64, (group.users + 2) as f64);
            (share, share * (1.0 - share) / users)
        };
        let (ours, theirs) = (adjusted(self), adjusted(control));
        let interval = Estimate::around(ours.0 - theirs.0, Z * (ours.1 + theirs.1).sqrt());
        self.extra_buyers = Some(Estimate { value: self.buyer_share() - control.buyer_share(), ..interval });

        // Welch's interval.
        let variance = self.variance + control.variance;
        let share_of_error = |group: &Self| group.variance.powi(2) / (group.users - 1) as f64;
        let per_degree =
            (share_of_error(self) + share_of_error(control)) / variance.powi(2).max(f64::MIN_POSITIVE);
        let t = students_t(1.0 / per_degree);
        self.extra_spend = Some(Estimate::around(self.mean() - control.mean(), t * variance.sqrt()));

        // Fieller's interval for a ratio. It has no ends unless the hold-out clearly spent something.
        let (ours, theirs) = (self.mean(), control.mean());
        let scale = theirs * theirs - t * t * control.variance;
        let root = ((ours * theirs).powi(2) - scale * (ours * ours - t * t * self.variance)).max(0.0).sqrt();
        self.lift = (theirs > 0.0 && scale > 0.0).then(|| Estimate {
            value: ours / theirs - 1.0,
            ..Estimate::around(ours * theirs / scale - 1.0, root / scale)
        });
    }
}

/// Standard errors on each side of a 95% interval.
fn students_t(degrees: f64) -> f64 {
    /// From here on it equals [`Z`] to five decimals.
    const AS_GOOD_AS_NORMAL: f64 = 1e6;
    let distribution = StudentsT::new(0.0, 1.0, degrees).ok().filter(|_| degrees < AS_GOOD_AS_NORMAL);
    distribution.map_or(Z, |distribution| distribution.inverse_cdf(0.975))
}

#[cfg(test)]
mod tests {
    #[test]
    fn students_t_is_that_of_the_tables() {
        let found = [1.0, 2.0, 10.0, 1000.0, 999_999.0, f64::INFINITY]
            .map(|degrees| format!("{:.3}", super::students_t(degrees)));
        assert_eq!(found, ["12.706", "4.303", "2.228", "1.962", "1.960", "1.960"]);
    }
}
