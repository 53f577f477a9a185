//! A crowd's figures for one measure: sum, mean, quantiles, histogram, top list and breakdowns.

mod pass;
mod shares;

pub use shares::{Share, Shares};

use super::total::without_uid;
use super::{Question, Scope, Total};
use crate::engine::Resolved;
use crate::engine::axis::Axis;
use crate::engine::groups::Sum;
use crate::engine::{edges, ranks};
use crate::model::{
    Aggregate, ColumnId, Decimal, Error, Filter, Function, Measure, Result, Rule, Table, Test, UserId, Value,
    ValueType, limits,
};
use pass::{FEW_EDGES, Pass};

/// Only the parts asked for are worked out. All but `by` need a measure.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Report {
    pub crowd: Rule,
    /// A number or a date.
    pub measure: Option<Measure>,
    /// Fractions from 0 to 1; the median is 0.5.
    pub quantiles: Vec<Decimal>,
    pub bins: Option<Bins>,
    pub top: Option<usize>,
    /// Attributes, or any other measures, to break the crowd down by.
    pub by: Vec<Measure>,
    /// Keeps only the largest groups of each breakdown.
    pub most_groups: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Bins {
    /// At most this many, at round edges that suit the crowd's values.
    Automatic(usize),
    /// The same at edges that suit everyone's, and so hold still as the crowd changes.
    Steady(usize),
    /// In any order.
    Edges(Vec<Value>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReportAnswer {
    pub users: u64,
    pub measure: Option<MeasureFigures>,
    pub histogram: Vec<Bin>,
    pub top: Vec<TopUser>,
    pub top_ties_left_out: u64,
    /// For each of `by`, its groups with the most users first, or its labels in their own order.
    pub by: Vec<Vec<Share>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MeasureFigures {
    /// The members who have a value.
    pub users: u64,
    /// `None` for dates, as is the mean.
    pub sum: Option<Decimal>,
    pub mean: Option<Decimal>,
    /// Empty where nobody has a value.
    pub quantiles: Vec<Value>,
    /// For everyone: what the measure's rows without a uid add, where there are any.
    pub without_uid: Option<Total>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bin {
    pub above: Option<Value>,
    pub up_to: Option<Value>,
    pub users: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TopUser {
    pub user: UserId,
    pub uid: String,
    pub value: Value,
}

impl Bins {
    /// Of a histogram that nobody has typed edges for.
    pub const USUAL: usize = 10;

    /// The typed edges, where they are of the measure's kind.
    pub fn typed_or_steady(edges: &[Value], value_type: ValueType) -> Self {
        let fitting = edges.iter().filter(|edge| edge.as_day().is_some() == (value_type == ValueType::Date));
        let edges = Vec::from_iter(fitting.cloned());
        if edges.is_empty() { Self::Steady(Self::USUAL) } else { Self::Edges(edges) }
    }
}

impl Bin {
    /// Passes exactly the users that the bin counts.
    pub fn test(&self) -> Test {
        Test::InBin { above: self.above.clone(), up_to: self.up_to.clone() }
    }
}

impl Question for Report {
    type Answer = ReportAnswer;

    fn answer(&self, scope: &Scope) -> Result<ReportAnswer> {
        let (answer, breakdowns) = self.with_breakdowns(scope)?;
        let by = breakdowns.iter().map(|by| by.shares(scope, 0..by.rows())).collect::<Result<_>>()?;
        Ok(ReportAnswer { by, ..answer })
    }
}

impl Report {
    /// The answer less its `by`, whose groups are not spelled out yet.
    pub fn with_breakdowns(&self, scope: &Scope) -> Result<(ReportAnswer, Vec<Shares>)> {
        limits::check("the length of a top list", self.top.unwrap_or(0), limits::MAX_TOP)?;
        if self.measure.is_none() && (self.bins.is_some() || self.top.is_some() || !self.quantiles.is_empty())
        {
            return Err(Error::invalid("bins, quantiles and top lists need a measure"));
        }
        if scope.is_on_server {
            let mut answer: ReportAnswer = scope.on_server(self)?;
            let breakdowns = answer.by.drain(..).map(Shares::sent).collect();
            return Ok((answer, breakdowns));
        }
        let by = self
            .by
            .iter()
            .map(|by| scope.user_groups(&scope.resolve(by)?.plan, None))
            .collect::<Result<Vec<_>>>()?;
        let (mut answer, mut breakdowns) = (ReportAnswer::default(), Vec::new());
        let breakdown = |at: usize, sums, scale| {
            Shares::new(scope, &self.by[at], by[at].clone(), sums, scale, self.most_groups)
        };
        let Some(asked) = &self.measure else {
            let members = scope.members(&self.crowd)?;
            answer.users = members.len();
            for (at, groups) in by.iter().enumerate() {
                let sums =
                    groups.count(scope, &members)?.into_iter().map(|users| Sum { users, ..Sum::default() });
                breakdowns.push(breakdown(at, sums.collect(), None)?);
            }
            return Ok((answer, breakdowns));
        };

        let measure = scope.resolve(asked)?.ordered()?;
        let quantiles = self.quantiles(scope, &measure)?;
        let edges = self.edges(scope, &measure, &|bins| {
            Ok(edges::automatic(
                &*scope.sliced(&measure.plan)?,
                &*scope.members(&self.crowd)?,
                measure.value_type,
                bins,
            ))
        })?;
        let units: Vec<i128> = edges
            .iter()
            .map(|edge| Ok(edge.floor_and_ceiling(measure.value_type)?.0))
            .collect::<Result<_>>()?;
        let bins = (units.len() > FEW_EDGES).then(|| Axis::of_bins(measure.value_type, units.clone()));
        let pass = Pass {
            bins,
            crowd: scope.crowd(&self.crowd)?,
            values: scope.per_user(&measure.plan)?,
            edges: units,
            top: self.top,
            by: &by,
        };
        let figures = pass.run(scope)?;
        answer.users = figures.total.users;

        let scale = measure.value_type.is_number().then(|| measure.value_type.scale());
        let (users, sum) = (figures.total.valued, scale.map(|_| measure.number(figures.total.units)));
        let unowned = self.unowned(scope)?.filter(|(table, ..)| table.has_rows_without_uid());
        let unowned = unowned.map(|(table, filter, amount)| without_uid(scope, table, &filter, amount));
        let without_uid = unowned.transpose()?.filter(|total| total.rows > 0);
        answer.measure = Some(MeasureFigures {
            users,
            sum,
            mean: sum.and_then(|sum| sum.mean_of(users)),
            quantiles,
            without_uid,
        });
        let at_or_after = |bin: usize| {
            bin.checked_sub(1).map_or(users, |edge| figures.above.get(edge).copied().unwrap_or(0))
        };
        answer.histogram = self.histogram(&edges, |bin| at_or_after(bin) - at_or_after(bin + 1));
        let (top, ties) = figures.top.finish();
        let uids = scope.uids(&Vec::from_iter(top.iter().map(|(user, _)| *user)))?;
        answer.top.extend(top.into_iter().zip(uids).map(|((user, units), uid)| TopUser {
            user,
            uid,
            value: measure.value(units),
        }));
        answer.top_ties_left_out = ties;
        for (at, sums) in figures.by.into_iter().enumerate() {
            breakdowns.push(breakdown(at, by[at].by_slot(sums), scale)?);
        }
        Ok((answer, breakdowns))
    }

    pub(crate) fn histogram(&self, edges: &[Value], users_in: impl Fn(usize) -> u64) -> Vec<Bin> {
        let bin = |bin: usize| Bin {
            above: bin.checked_sub(1).map(|edge| edges[edge].clone()),
            up_to: edges.get(bin).cloned(),
            users: users_in(bin),
        };
        self.bins.iter().flat_map(|_| 0..=edges.len()).map(bin).collect()
    }

    /// For everyone: the rows that would add to the measure if they had a uid, and the column that it sums.
    pub(crate) fn unowned<'a>(
        &self,
        scope: &'a Scope,
    ) -> Result<Option<(&'a Table, Filter, Option<ColumnId>)>> {
        let measure = self.measure.as_ref().filter(|_| self.crowd.is_true());
        let measure = measure.map(|measure| scope.snapshot.library.expand(measure)).transpose()?;
        let Some(Measure::Aggregate { table, aggregate, filter }) = measure else { return Ok(None) };
        let amount = match aggregate {
            Aggregate::Of(Function::Sum, column) => Some(column),
            Aggregate::Rows => None,
            _ => return Ok(None),
        };
        Ok(Some((scope.snapshot.manifest.table(table)?, filter, amount)))
    }

    fn quantiles(&self, scope: &Scope, measure: &Resolved) -> Result<Vec<Value>> {
        if self.quantiles.is_empty() {
            return Ok(Vec::new());
        }
        let found = ranks::quantiles(
            &*scope.sliced(&measure.plan)?,
            &*scope.members(&self.crowd)?,
            &self.quantiles,
            measure.value_type.scale(),
        )?;
        let value = |quantile: Decimal| match measure.value_type {
            ValueType::Date => measure.value(quantile.floor_units(0)),
            _ => Value::Number(quantile),
        };
        Ok(found.into_iter().map(value).collect())
    }

    fn is_of_change(&self, scope: &Scope) -> bool {
        let measure = self.measure.as_ref().and_then(|measure| scope.snapshot.library.expand(measure).ok());
        measure.is_some_and(|measure| measure.as_change(&scope.snapshot.manifest).is_some())
    }

    /// `suiting` gives those of so many bins for the crowd's values.
    pub(crate) fn edges(
        &self,
        scope: &Scope,
        measure: &Resolved,
        suiting: &dyn Fn(usize) -> Result<Vec<i128>>,
    ) -> Result<Vec<Value>> {
        match &self.bins {
            None => Ok(Vec::new()),
            // A few who have grown a hundredfold would leave one bin for all the rest.
            Some(Bins::Automatic(bins @ 4..)) if self.is_of_change(scope) => {
                let step = [10, 25, 50, 100].into_iter().find(|step| 200 / step + 1 < *bins).unwrap_or(100);
                Ok((-100..=100)
                    .step_by(step)
                    .map(|percent| Value::Number(Decimal::new(percent, 2).trimmed(0)))
                    .collect())
            }
            Some(Bins::Automatic(bins)) => {
                limits::check("the number of bins", *bins, limits::MAX_BINS)?;
                let plain = |units| match measure.value(units) {
                    Value::Number(number) => Value::Number(number.trimmed(0)),
                    day => day,
                };
                Ok(suiting(*bins)?.into_iter().map(plain).collect())
            }
            Some(Bins::Steady(bins)) => {
                let (measure, bins) = (self.measure.clone(), Some(Bins::Automatic(*bins)));
                let everyone = scope.recall(&Self { measure, bins, ..Self::default() })?;
                Ok(everyone.histogram.into_iter().filter_map(|bin| bin.up_to).collect())
            }
            Some(Bins::Edges(edges)) => {
                limits::check("the number of bins", edges.len() + 1, limits::MAX_BINS)?;
                Ok(Vec::from_iter(std::collections::BTreeSet::from_iter(edges.iter().cloned())))
            }
        }
    }
}
