//! `activity`: UV, PV and a sum for each key.

use std::ops::Range;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::long_table::LongTable;
use super::output::cell_json;
use super::question::{AskedOfCrowd, RowsOf, pointing};
use super::{Output, Session};
use crate::analysis::{Activity as Question, ActivityGroup, Group, GroupBy};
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
            let question = Question { table: table.id, crowd, filter, by, sums };
            let (rows, groups): (usize, Groups) = if question.by.is_empty() {
                let total = scope.ask(&question)?;
                (total.len(), Arc::new(move |rows| Ok(total[rows].to_vec())))
            } else {
                let (table, scope) = (question.table(scope)?, scope.clone());
                (table.len(), Arc::new(move |rows| table.groups(&scope, rows)))
            };
            let (names, sum, again) = (self.by.clone(), self.sum.clone(), groups.clone());
            Ok(Output::long(LongTable {
                key: "groups".to_owned(),
                rows,
                json: Box::new(move |rows| {
                    Ok(serde_json::to_string(&Vec::from_iter(again(rows)?.iter().map(GroupJson::of))))
                }),
                grid: Box::new(move |rows| Ok(grid(&groups(rows)?, &names, sum.clone()))),
            }))
        })
    }
}

type Groups = Arc<dyn Fn(Range<usize>) -> Result<Vec<ActivityGroup>> + Send + Sync>;

#[derive(Serialize)]
struct GroupJson<'a> {
    #[serde(serialize_with = "key_json")]
    key: &'a [Group],
    users: u64,
    rows: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    sum: Option<String>,
}

impl<'a> GroupJson<'a> {
    fn of(group: &'a ActivityGroup) -> Self {
        let sum = group.sums.first().map(ToString::to_string);
        Self { key: &group.key, users: group.users, rows: group.rows, sum }
    }
}

fn key_json<S: Serializer>(key: &[Group], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(key.iter().map(|part| cell_json(part.value.as_ref())))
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
