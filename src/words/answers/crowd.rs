//! One crowd's members, orders and profile as tables.

use crate::analysis::{CrossAnswer, Curve, MembersPage, NamedField, OrdersAnswer, ProfileAnswer, ValueShare};
use crate::model::{Grid, Value};

impl MembersPage {
    pub fn grid(&self, column_names: &[String]) -> Grid {
        let columns = column_names.iter().zip(&self.columns);
        columns.fold(Grid::default().texts("uid", &self.uids), |grid, (name, cells)| {
            grid.values(name, cells.iter().cloned())
        })
    }
}

impl OrdersAnswer {
    pub fn grid(&self) -> Grid {
        let rows = || std::iter::once(&self.now).chain(&self.before);
        Grid::default()
            .values("from", rows().map(|row| row.days.map(|days| Value::Day(days.0))))
            .values("to", rows().map(|row| row.days.map(|days| Value::Day(days.1))))
            .counts("buyers", rows().map(|row| row.buyers))
            .counts("orders", rows().map(|row| row.orders))
            .counts("repeat buyers", rows().map(|row| row.repeat_buyers))
            .numbers("spend", rows().map(|row| row.spend))
            .numbers("order value", rows().map(|row| row.order_value))
            .numbers("orders per buyer", rows().map(|row| row.orders_per_buyer))
            .numbers("repeat percent", rows().map(|row| row.repeat_rate))
            .numbers("spend per buyer", rows().map(|row| row.spend_per_buyer))
    }
}

impl Curve {
    pub fn grid(&self) -> Grid {
        Grid::default()
            .counts("top percent", self.0.iter().map(|point| u64::from(point.top_percent)))
            .counts("users", self.0.iter().map(|point| point.users))
            .numbers("sum", self.0.iter().map(|point| point.sum))
            .numbers("percent of total", self.0.iter().map(|point| point.share))
    }
}

impl ProfileAnswer {
    pub fn grid(&self) -> Grid {
        let rows =
            self.fields.iter().flat_map(|profile| profile.values.iter().map(|value| (&profile.field, value)));
        shares_grid(&Vec::from_iter(rows))
    }

    pub fn traits_grid(&self) -> Grid {
        shares_grid(&Vec::from_iter(
            self.traits.iter().map(|(place, value)| (&self.fields[*place].field, value)),
        ))
    }
}

pub fn shares_grid(rows: &[(&NamedField, &ValueShare)]) -> Grid {
    let values = || rows.iter().map(|(_, value)| value);
    Grid::default()
        .texts("field", rows.iter().map(|(field, _)| &field.name))
        .values("value", values().map(|value| value.group.label()))
        .counts("users", values().map(|value| value.users))
        .numbers("percent", values().map(|value| value.share))
        .counts("baseline users", values().map(|value| value.baseline_users))
        .numbers("baseline percent", values().map(|value| value.baseline_share))
        .numbers("index", values().map(|value| value.index))
}

impl CrossAnswer {
    /// A line for each cell that has users.
    pub fn grid(&self) -> Grid {
        let cells = self.cells.iter().zip(&self.rows.groups).flat_map(|(cells, row)| {
            cells.iter().zip(&self.columns.groups).map(move |(cell, column)| (&row.0, &column.0, cell))
        });
        let cells = Vec::from_iter(cells.filter(|(.., cell)| cell.users > 0));
        Grid::default()
            .values("row", cells.iter().map(|(row, ..)| row.label()))
            .values("column", cells.iter().map(|(_, column, _)| column.label()))
            .counts("users", cells.iter().map(|(.., cell)| cell.users))
            .numbers("sum", cells.iter().map(|(.., cell)| cell.sum))
            .numbers("mean", cells.iter().map(|(.., cell)| cell.mean))
    }
}
