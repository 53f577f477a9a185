//! Activity from period to period, with new and returning users.

use crate::bits::words;
use crate::model::{
    Aggregate, ColumnId, DateRange, Day, Decimal, Filter, Function, Grid, Measure, Period, Result, Rule,
    Table, TableId, Test, Value, limits,
};
use crate::query::activity::summed_scale;
use crate::query::engine::groups::add_each;
use crate::query::engine::periods::{Active, Periods};
use crate::query::{Activity, ActivityGroup, Bin, Bins, Question, Report, Scope};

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

/// The first day of each span, and the day after the last.
pub(super) fn starts(spans: &[Span]) -> Vec<Day> {
    spans.iter().map(|span| span.first).chain(spans.last().map(|span| span.last.plus(1))).collect()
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
        let (crowd, sums) = (self.crowd.clone(), self.sums.clone());
        let total = scope
            .ask(&Activity { table: table.id, crowd, filter: filter.clone(), by: Vec::new(), sums })?
            .pop();
        let edges = starts(&spans).into_iter().map(|day| Value::Day(day.plus(-1)));
        let firsts = scope.ask(&Report {
            crowd: self.crowd.clone(),
            measure: Some(first_day(table, &self.filter)?),
            bins: Some(Bins::Edges(edges.collect())),
            ..Report::default()
        })?;
        let scales =
            self.sums.iter().map(|column| summed_scale(table, *column)).collect::<Result<Vec<_>>>()?;
        let totals = self.totals(scope, table, &filter, &spans)?;
        let point = |((span, firsts), totals): ((Span, &Bin), &[i128])| TrendPoint {
            span,
            users: totals[0] as u64,
            new_users: firsts.users,
            rows: totals[1] as u64,
            sums: totals[2..]
                .iter()
                .zip(&scales)
                .map(|(units, scale)| Decimal::new(*units, *scale))
                .collect(),
        };
        let points = spans.into_iter().zip(&firsts.histogram[1..]).zip(totals.chunks(2 + scales.len()));
        Ok(TrendAnswer { total, points: points.map(point).collect() })
    }
}

impl Trend {
    /// For each span in turn: its users, its rows and each sum.
    fn totals(&self, scope: &Scope, table: &Table, filter: &Filter, spans: &[Span]) -> Result<Vec<i128>> {
        let (rows, members) = (scope.rows_of(&self.crowd, table, filter)?, scope.members(&self.crowd)?);
        let periods = Periods::new(scope, table, starts(spans))?;
        let active = Active::new(scope, table, filter, starts(spans))?;
        let columns =
            self.sums.iter().map(|column| scope.snapshot.column(*column)).collect::<Result<Vec<_>>>()?;
        let width = 2 + columns.len();
        let visit = |totals: &mut Vec<i128>, bucket: usize| {
            active.for_each(bucket, |span, active| {
                totals[span * width] += i128::from(words::count_both(active, &members.buckets()[bucket]));
            });
            let selection = rows.select(bucket);
            for (totals, run) in totals.chunks_mut(width).zip(periods.runs(bucket, &selection)) {
                totals[1] += run.len() as i128;
                for (total, column) in totals[2..].iter_mut().zip(&columns) {
                    *total += selection.sum(column.cells.bucket(bucket), run.clone());
                }
            }
        };
        scope.fold_buckets(|| vec![0; spans.len() * width], visit, |all, more| add_each(all, &more))
    }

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
