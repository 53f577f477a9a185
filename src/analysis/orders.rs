//! Orders, their average value and the repeat rate, beside those of the period before.

use super::{Bins, Question, Report, Scope, percent};
use crate::model::{
    Aggregate, DateRange, Day, Decimal, Error, Filter, Measure, Result, Rule, Table, Test, Value,
};

/// Goes by the table, date range and row filter of `measure`; for an attribute, by the main table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Orders {
    pub crowd: Rule,
    pub measure: Measure,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OrdersAnswer {
    pub now: OrderFigures,
    /// `None` for all time.
    pub before: Option<OrderFigures>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OrderFigures {
    /// `None` for all time.
    pub days: Option<(Day, Day)>,
    /// Whether the table's rows begin after the first of those days.
    pub incomplete: bool,
    /// Users with an order. A return is none.
    pub buyers: u64,
    pub orders: u64,
    pub repeat_buyers: u64,
    /// Net of returns.
    pub spend: Option<Decimal>,
    pub order_value: Option<Decimal>,
    pub spend_per_buyer: Option<Decimal>,
    pub orders_per_buyer: Option<Decimal>,
    /// In percent.
    pub repeat_rate: Option<Decimal>,
    pub buyers_rule: Rule,
    pub repeat_buyers_rule: Rule,
}

impl Question for Orders {
    type Answer = OrdersAnswer;

    fn answer(&self, scope: &Scope) -> Result<OrdersAnswer> {
        let manifest = &scope.snapshot.manifest;
        let (table, filter) = match scope.snapshot.library.expand(&self.measure)? {
            Measure::Aggregate { table, filter, .. } => (manifest.table(table)?, filter),
            _ => (
                manifest.main_activity().ok_or_else(|| Error::invalid("this needs a table of orders"))?,
                Filter::TRUE,
            ),
        };
        let ranged = table.roles.date.zip(scope.as_of).and_then(|(date, as_of)| {
            let (range, rest) = DateRange::split_as_of(&filter, date, Some(as_of));
            let days = range.days(as_of)?;
            let (first, last) = (*days.start(), as_of.min(*days.end()));
            Some((date, rest, (first, last), period_before(range, first, last, as_of)))
        });
        let now = self.figures(scope, table, filter, ranged.as_ref().map(|(_, _, days, _)| *days))?;
        let before = ranged.map(|(date, rest, _, (first, last))| {
            self.figures(
                scope,
                table,
                DateRange::Between(first, last).filter(date).and(rest),
                Some((first, last)),
            )
        });
        Ok(OrdersAnswer { now, before: before.transpose()? })
    }
}

/// As many days again before; for a calendar period the one before, or as much of it as has passed of this.
fn period_before(range: DateRange, first: Day, last: Day, as_of: Day) -> (Day, Day) {
    let more_days = last.0.saturating_sub(first.0);
    let DateRange::Period(period, _) = range else {
        return (first.plus(-1).plus(-more_days), first.plus(-1));
    };
    let (start, end) = period.days(period.number(first) - 1).into_inner();
    let is_running = *period.days(period.number(first)).end() > as_of;
    (start, if is_running { end.min(start.plus(more_days)) } else { end })
}

impl Orders {
    fn figures(
        &self,
        scope: &Scope,
        table: &Table,
        filter: Filter,
        days: Option<(Day, Day)>,
    ) -> Result<OrderFigures> {
        let count = Measure::aggregate(table.id, Aggregate::Orders).filtered(filter.clone());
        let report = |measure, bins| {
            scope.ask(&Report {
                crowd: self.crowd.clone(),
                measure: Some(measure),
                bins,
                ..Report::default()
            })
        };
        let counted = report(count.clone(), Some(Bins::Edges(vec![Value::number(1)])))?;
        let (buyers, orders) = counted
            .measure
            .map_or((0, 0), |figures| (figures.users, figures.sum.unwrap_or_default().units() as u64));
        let repeat_buyers = counted.histogram[1].users;
        let spend = table.spend().map(|spend| report(spend.filtered(filter), None)).transpose()?;
        let spend = spend.and_then(|report| report.measure?.sum);
        let more_than = |orders: u32| {
            Rule::test(count.clone(), Test::Compare(crate::model::Comparison::Greater, Value::number(orders)))
        };
        Ok(OrderFigures {
            days,
            incomplete: days.zip(table.days()).is_some_and(|(wanted, held)| wanted.0 < held.0),
            buyers,
            orders,
            repeat_buyers,
            spend,
            order_value: spend.and_then(|spend| spend.mean_of(orders)),
            spend_per_buyer: spend.and_then(|spend| spend.mean_of(buyers)),
            orders_per_buyer: Decimal::from(orders).mean_of(buyers),
            repeat_rate: percent(repeat_buyers, buyers),
            buyers_rule: more_than(0),
            repeat_buyers_rule: more_than(1),
        })
    }
}

impl OrdersAnswer {
    /// How much a figure has grown since the period before, in percent.
    pub fn change(&self, figure: impl Fn(&OrderFigures) -> Option<Decimal>) -> Option<Decimal> {
        super::change(figure(&self.now)?, figure(self.before.as_ref()?)?)
    }
}
