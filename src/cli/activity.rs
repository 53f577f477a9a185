//! `activity`: UV, PV and a sum for each key.

use serde_json::json;

use super::output::{cell_json, grid_text};
use super::question::{AskedOfCrowd, RowsOf, pointing};
use super::{Output, Session};
use crate::analysis::{Activity as Question, ActivityGroup, GroupBy};
use crate::model::{Grid, Period, Result, Value, text};

/// Users (UV), rows (PV) and a sum, by period and by any columns together
#[derive(clap::Args)]
#[command(after_help = "Example:
  crowdlens-cli activity shop.crowdlens --table orders --where 'days_since(order_date) < 30' --by week --by category --sum gmv")]
pub struct Activity {
    #[command(flatten)]
    asked: AskedOfCrowd,
    #[command(flatten)]
    rows: RowsOf,
    /// A column, a formula such as weekday(ds), or day, week, month, quarter or year; may be repeated. '"week"' is a column of that name
    #[arg(long, value_name = "COL|FORMULA|PERIOD")]
    by: Vec<String>,
    /// A column to add up
    #[arg(long, value_name = "COL")]
    sum: Option<String>,
}

pub fn period_named(name: &str) -> Result<Period, String> {
    let found = Period::ALL.into_iter().find(|period| period.name().eq_ignore_ascii_case(name));
    found.ok_or_else(|| "a period is day, week, month, quarter or year".to_owned())
}

impl Activity {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope, crowd| {
            let (table, filter) = self.rows.read(scope)?;
            let group_by = |name: &String| match period_named(name) {
                Ok(period) => Ok(GroupBy::Period(period)),
                Err(_) => match text::find_column(name, table) {
                    Ok(column) => Ok(GroupBy::Column(column)),
                    Err(_) => pointing(name, text::parse_formula(name, table)).map(GroupBy::Formula),
                },
            };
            let by = self.by.iter().map(group_by).collect::<Result<_>>()?;
            let sums = self.sum.iter().map(|name| text::find_column(name, table)).collect::<Result<_>>()?;
            let groups = scope.ask(&Question { table: table.id, crowd, filter, by, sums })?;
            let json = json!({ "groups": Vec::from_iter(groups.iter().map(group_json)) });
            let (names, sum) = (self.by.clone(), self.sum.clone());
            Ok(Output::new(json, move || grid_text(&grid(&groups, &names, sum))))
        })
    }
}

fn group_json(group: &ActivityGroup) -> serde_json::Value {
    let key = Vec::from_iter(group.key.iter().map(|part| cell_json(part.value.as_ref())));
    let mut json = json!({ "key": key, "users": group.users, "rows": group.rows });
    if let Some(sum) = group.sums.first() {
        json["sum"] = sum.to_string().into();
    }
    json
}

fn grid(groups: &[ActivityGroup], names: &[String], sum: Option<String>) -> Grid {
    let mut grid = Grid::default();
    for (at, name) in names.iter().enumerate() {
        grid = grid.values(
            name,
            groups.iter().map(|group| group.key[at].value.clone().or(Some(Value::text("(blank)")))),
        );
    }
    grid = grid
        .counts("users", groups.iter().map(|group| group.users))
        .counts("rows", groups.iter().map(|group| group.rows));
    sum.into_iter().fold(grid, |grid, name| grid.numbers(name, groups.iter().map(|group| group.sums[0])))
}
