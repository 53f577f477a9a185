//! The rows that the Activity tab is about, and what it adds up.

use crate::analysis::{Activity, ActivityGroup, Statistic};
use crate::model::{Column, ColumnId, DateRange, Decimal, Filter, Reach, Rule, Table};
use crate::ui::analysis::Card;
use crate::ui::analysis::settings::{ActivitySettings, Tally};
use crate::ui::format;
use crate::ui::view::View;

/// The rows that the tab is about, and what it adds up.
pub struct ActivityRows<'a> {
    pub view: &'a View<'a>,
    pub table: &'a Table,
    pub range: DateRange,
    /// Besides the range.
    pub filter: Filter,
    pub tallies: Tallies,
}

/// The columns behind PV and the sum, each with its name.
#[derive(Clone, Hash)]
pub struct Tallies {
    pub count: Option<(ColumnId, String)>,
    pub sum: Option<(ColumnId, String)>,
}

impl Tallies {
    pub fn all(&self) -> impl Iterator<Item = Tally> + use<> {
        [Tally::Users, Tally::Views].into_iter().chain(self.sum.as_ref().map(|_| Tally::Sum))
    }

    pub fn columns(&self) -> Vec<ColumnId> {
        self.count.iter().chain(&self.sum).map(|(column, _)| *column).collect()
    }

    pub fn name(&self, tally: Tally) -> String {
        match (tally, &self.count, &self.sum) {
            (Tally::Users, ..) => "Users (UV)".to_owned(),
            (Tally::Views, None, _) => "Rows (PV)".to_owned(),
            (Tally::Views, Some((_, name)), _) => format!("{name} (PV)"),
            (Tally::Sum, _, sum) => sum.iter().map(|(_, name)| format!("Sum of {name}")).collect(),
        }
    }

    /// Picks from an answer that summed [`Self::columns`].
    pub fn pick(&self, tally: Tally, users: u64, rows: u64, sums: &[Decimal]) -> Decimal {
        match tally {
            Tally::Users => users.into(),
            Tally::Views if self.count.is_none() => rows.into(),
            Tally::Views => sums.first().copied().unwrap_or_default(),
            Tally::Sum => sums.last().copied().unwrap_or_default(),
        }
    }

    pub fn of(&self, tally: Tally, group: &ActivityGroup) -> Decimal {
        self.pick(tally, group.users, group.rows, &group.sums)
    }

    pub fn statistic(&self, tally: Tally) -> Statistic {
        let column = |named: &Option<(ColumnId, String)>| named.as_ref().map(|(column, _)| *column);
        match tally {
            Tally::Users => Statistic::Users,
            Tally::Views => Statistic::Total(column(&self.count)),
            Tally::Sum => Statistic::Total(column(&self.sum)),
        }
    }

    pub fn statistics(&self) -> Vec<(Statistic, String)> {
        self.all().map(|tally| (self.statistic(tally), self.name(tally))).collect()
    }

    /// PV and the sum, for a tooltip.
    pub fn details(&self, figure: impl Fn(Tally) -> Decimal) -> Vec<(String, String)> {
        self.all().skip(1).map(|tally| (self.name(tally), format::exact(figure(tally)))).collect()
    }
}

pub fn numbers(table: &Table) -> impl Iterator<Item = &Column> {
    table.columns.iter().filter(|column| column.value_type.is_number() && !column.hidden)
}

impl<'a> ActivityRows<'a> {
    pub fn new(view: &'a View<'a>, settings: &ActivitySettings) -> Option<Self> {
        let table = view.focus.table?;
        let named = |id: Option<ColumnId>| {
            numbers(table).find(|column| Some(column.id) == id).map(|column| (column.id, column.name.clone()))
        };
        Some(Self {
            view,
            table,
            range: view.focus.dates,
            filter: view.focus.filter.clone(),
            tallies: Tallies { count: named(settings.count), sum: named(view.focus.summed(table)) },
        })
    }

    pub fn question(&self, crowd: &Rule) -> Activity {
        Activity {
            table: self.table.id,
            crowd: crowd.clone(),
            filter: self.view.focus.rows_of(self.table),
            by: Vec::new(),
            sums: self.tallies.columns(),
        }
    }

    pub fn card(&self, title: &str, reach: Reach) -> Card<'a> {
        Card::new(self.view, title).about_rows(self.table, reach).resting_out_of_view()
    }
}
