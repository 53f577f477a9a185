//! Activity from period to period, with new and returning users.

use crate::model::{
    Aggregate, ColumnId, DateRange, Day, Decimal, Filter, Function, Grid, Measure, Period, Result, Rule,
    Table, TableId, Test, Value, limits,
};
use crate::query::{Activity, ActivityGroup, Bins, GroupBy, Question, Report, Scope};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Trend {
    pub table: TableId,
    pub crowd: Rule,
    pub range: DateRange,
    /// Besides the range. A user is new in the period of their first row that passes it.
    pub filter: Filter,
    pub period: Period,
    pub sums: Vec<ColumnId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TrendAnswer {
    /// The whole range, where each user counts once. All time includes undated rows.
    pub total: Option<ActivityGroup>,
    /// Every period of the range that the table reaches, those without rows too.
    pub points: Vec<TrendPoint>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TrendPoint {
    pub span: Span,
    pub users: u64,
    /// The rest of `users` are returning.
    pub new_users: u64,
    pub rows: u64,
    pub sums: Vec<Decimal>,
}

/// A period, as far as the range and the data cover it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The first day of the whole period.
    pub period_start: Day,
    pub first: Day,
    pub last: Day,
    pub incomplete: bool,
}

/// The periods that a table has reached within a range, by the as-of date.
pub(super) fn spans(scope: &Scope, table: &Table, range: DateRange, period: Period) -> Result<Vec<Span>> {
    table.needed_date()?;
    let (Some((first, last)), Some(as_of)) = (table.days(), scope.as_of) else { return Ok(Vec::new()) };
    let wanted = range.days(as_of).unwrap_or(first..=last);
    let (first, last) = (first.max(*wanted.start()), last.min(as_of).min(*wanted.end()));
    let numbers = period.number(first)..if first <= last { period.number(last) + 1 } else { i32::MIN };
    limits::check("the number of periods", numbers.len(), limits::MAX_BINS - 2)?;
    let span = |number| {
        let (start, end) = period.days(number).into_inner();
        Span {
            period_start: start,
            first: start.max(first),
            last: end.min(last),
            incomplete: start < first || end > last,
        }
    };
    Ok(numbers.map(span).collect())
}

impl Span {
    /// Passes the users with a row in this span that passes `filter`.
    pub(super) fn active_rule(self, table: &Table, filter: &Filter) -> Result<Rule> {
        let within = DateRange::Between(self.first, self.last).filter(table.needed_date()?);
        Ok(Rule::has_rows(Measure::aggregate(table.id, Aggregate::Rows).filtered(within.and(filter.clone()))))
    }

    /// Passes the users whose first row that passes `filter` is in this span.
    pub(super) fn new_rule(self, table: &Table, filter: &Filter) -> Result<Rule> {
        Ok(Rule::test(
            first_day(table, filter)?,
            Test::Between(Value::Day(self.first), Value::Day(self.last)),
        ))
    }
}

fn first_day(table: &Table, filter: &Filter) -> Result<Measure> {
    Ok(Measure::of(table.id, Function::Min, table.needed_date()?).filtered(filter.clone()))
}

impl Question for Trend {
    type Answer = TrendAnswer;

    fn answer(&self, scope: &Scope) -> Result<TrendAnswer> {
        let table = scope.snapshot.manifest.table(self.table)?;
        let spans = spans(scope, table, self.range, self.period)?;
        let filter = self.range.filter(table.needed_date()?).and(self.filter.clone());
        let activity = |by| {
            scope.ask(&Activity {
                table: self.table,
                crowd: self.crowd.clone(),
                filter: filter.clone(),
                by,
                sums: self.sums.clone(),
            })
        };
        let total = activity(Vec::new())?.pop();
        let mut groups = activity(vec![GroupBy::Period(self.period)])?.into_iter().peekable();
        let edges = spans
            .first()
            .map(|span| span.first.plus(-1))
            .into_iter()
            .chain(spans.iter().map(|span| span.last));
        let bins = Some(Bins::Edges(edges.map(Value::Day).collect()));
        let firsts = scope.ask(&Report {
            crowd: self.crowd.clone(),
            measure: Some(first_day(table, &self.filter)?),
            bins,
            ..Report::default()
        })?;
        let point = |(span, firsts): (Span, &crate::query::Bin)| {
            let group = groups.next_if(|group| group.key[0].value == Some(Value::Day(span.period_start)));
            let (users, rows, sums) = group.map_or((0, 0, vec![Decimal::ZERO; self.sums.len()]), |group| {
                (group.users, group.rows, group.sums)
            });
            TrendPoint { span, users, new_users: firsts.users, rows, sums }
        };
        Ok(TrendAnswer { total, points: spans.into_iter().zip(&firsts.histogram[1..]).map(point).collect() })
    }
}

impl Trend {
    pub fn active_rule(&self, table: &Table, span: Span) -> Result<Rule> {
        span.active_rule(table, &self.filter)
    }

    pub fn new_rule(&self, table: &Table, span: Span) -> Result<Rule> {
        span.new_rule(table, &self.filter)
    }

    pub fn returning_rule(&self, table: &Table, span: Span) -> Result<Rule> {
        Ok(self.active_rule(table, span)?.and(self.new_rule(table, span)?.negated()))
    }
}

impl TrendAnswer {
    /// `sum_names` head the sums.
    pub fn grid(&self, sum_names: &[&str]) -> Grid {
        let points = || self.points.iter();
        let grid = Grid::default()
            .values("period", points().map(|point| Some(Value::Day(point.span.period_start))))
            .texts("complete", points().map(|point| if point.span.incomplete { "no" } else { "yes" }))
            .counts("users", points().map(|point| point.users))
            .counts("new", points().map(|point| point.new_users))
            .counts("returning", points().map(|point| point.users - point.new_users))
            .counts("rows", points().map(|point| point.rows));
        sum_names
            .iter()
            .enumerate()
            .fold(grid, |grid, (at, name)| grid.numbers(*name, points().map(|point| point.sums[at])))
    }
}
