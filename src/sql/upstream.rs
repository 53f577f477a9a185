//! The queries that bring a database's rows here, and what a linked table is called on its server.

use super::Dialect::{self, Clickhouse};
use crate::model::database::{Protocol, Relation, ServerType, Upstream};
use crate::model::{ColumnId, Day, Decimal, Error, Result, Table, TableKind, ValueType};

/// Enough to guess a table's roles from.
const FIRST_ROWS: u32 = 5000;
/// A user's place in a sample is this many hexadecimal digits of a hash.
const DRAW_DIGITS: usize = 6;
const ISO_DATE: &str = "^[12][0-9]{3}-[0-9]{2}-[0-9]{2}";
const COMPACT_DATE: &str = "^([12][0-9]{3})([0-9]{2})([0-9]{2})$";
const PLAIN_NUMBER: &str = "^[-+]?[0-9]*[.]?[0-9]+$";

/// Which rows to read. Columns go by their headings.
#[derive(Clone, Debug, PartialEq)]
pub enum Wanted {
    All,
    First,
    /// Those of a share of the users, which is the same in every table and at every time.
    Sample {
        uid: String,
        percent: Decimal,
    },
    /// Those of the users that a query selects.
    OfUsers {
        uid: String,
        members: String,
    },
    /// Those that `by` does not put before a day, with all the rows that an update would replace along with them.
    Since {
        by: String,
        day: Day,
        along: Option<Along>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Along {
    Order(String),
    /// Of a column that is a date on the server.
    Day(String),
}

impl From<Protocol> for Dialect {
    fn from(protocol: Protocol) -> Self {
        if protocol == Protocol::Postgres { Self::Postgres } else { Clickhouse }
    }
}

impl Wanted {
    /// Of all rows, where that can be foreseen.
    pub fn share(&self) -> Option<f64> {
        match self {
            Self::All => Some(1.0),
            Self::Sample { percent, .. } => Some(percent.to_f64() / 100.0),
            _ => None,
        }
    }

    pub fn select(&self, upstream: &Upstream) -> Result<String> {
        let (dialect, all) = (Dialect::from(upstream.url.protocol), whole(upstream));
        let uid = |heading: &str| column(upstream, heading).map(|(cell, of)| dialect.uid(&cell, Some(of)));
        let test = match self {
            Self::All => return Ok(all),
            Self::First => return Ok(format!("{all} LIMIT {FIRST_ROWS}")),
            Self::Sample { percent, .. } if *percent >= 100.into() => return Ok(all),
            Self::Sample { uid: heading, percent } => {
                let end = (percent.to_f64() / 100.0 * 16_f64.powi(DRAW_DIGITS as i32)) as u32;
                let hash = match dialect {
                    Clickhouse => format!("lower(hex(MD5({})))", uid(heading)?),
                    _ => format!("md5({})", uid(heading)?),
                };
                format!("{} < '{end:0DRAW_DIGITS$x}'", dialect.bytewise(&hash))
            }
            Self::OfUsers { uid: heading, members } => dialect.is_in(&uid(heading)?, members),
            Self::Since { by, day, along } => {
                let (is_new, changed) = since(upstream, by, *day, along.as_ref())?;
                let Some(key) = changed else {
                    return Ok(format!("SELECT * FROM ({all}) AS source WHERE {is_new}"));
                };
                // `IN` under `OR` can cost a scan for each row.
                let is_changed =
                    dialect.is_in(&key, &format!("SELECT {key} FROM ({all}) AS source WHERE {is_new}"));
                format!(
                    "{is_changed}\nUNION ALL SELECT * FROM ({all}) AS source WHERE {key} IS NULL AND {is_new}"
                )
            }
        };
        Ok(format!("SELECT * FROM ({all}) AS source WHERE {test}"))
    }
}

/// The test for new rows, and the key of those that go with them.
fn since(upstream: &Upstream, by: &str, day: Day, along: Option<&Along>) -> Result<(String, Option<String>)> {
    let (dialect, (by, server_type)) = (Dialect::from(upstream.url.protocol), column(upstream, by)?);
    let day_of =
        |cell: &str| if dialect == Clickhouse { format!("toDate({cell})") } else { dialect.day(cell) };
    let is_new = match (server_type, dialect) {
        // Left bare, so that an index or the partitions can serve.
        (ServerType::Date, Clickhouse) => format!("{} >= toDate('{day}')", day_of(&by)),
        (ServerType::Date, _) => format!("{by} >= {}", dialect.day_literal(day)),
        // Dates that are written otherwise cannot be told apart there, and so are all read.
        _ => {
            let text = dialect.as_text(&by);
            let before = |pattern, day: String| {
                format!("({} AND {} < '{day}')", dialect.matches(&text, pattern), dialect.bytewise(&text))
            };
            let (iso, compact) = (day.to_string(), day.to_string().replace('-', ""));
            format!("NOT ({} OR {})", before(ISO_DATE, iso), before(COMPACT_DATE, compact))
        }
    };
    let key = match along {
        Some(Along::Order(order)) => Some(column(upstream, order)?.0),
        Some(Along::Day(date)) => Some(day_of(&column(upstream, date)?.0)),
        None => None,
    };
    Ok((format!("({by} IS NULL OR {is_new})"), key))
}

/// All its rows, with each cell written as a file would have it.
pub(super) fn whole(upstream: &Upstream) -> String {
    let dialect = Dialect::from(upstream.url.protocol);
    let cell = |(name, server_type): &(String, ServerType)| {
        let name = dialect.identifier(name);
        match server_type {
            _ if dialect == Clickhouse => name,
            ServerType::Boolean => format!("CAST({name} AS TEXT) AS {name}"),
            ServerType::Money => format!("CAST({name} AS NUMERIC) AS {name}"),
            ServerType::Array => format!("'[' || array_to_string({name}, ', ') || ']' AS {name}"),
            _ => name,
        }
    };
    let cells = Vec::from_iter(upstream.columns.iter().map(cell)).join(", ");
    format!("SELECT {cells} FROM {} AS own", dialect.relation(&upstream.relation))
}

/// A column's quoted name, and its type.
fn column(upstream: &Upstream, heading: &str) -> Result<(String, ServerType)> {
    let missing =
        || Error::invalid(format!("the server's {} has no column {heading}", upstream.relation.name()));
    let (name, server_type) = upstream.column(heading).ok_or_else(missing)?;
    Ok((Dialect::from(upstream.url.protocol).identifier(name), server_type))
}

/// What a warehouse calls a stored column, or with `None` the uid; and its type there, if the table is linked.
pub(super) fn named(
    table: &Table,
    id: Option<ColumnId>,
    dialect: Dialect,
) -> Result<(String, Option<ServerType>)> {
    let own = id.map_or(Ok(&table.roles.uid), |id| table.column(id).map(|column| &column.name))?;
    match linked_in(table, dialect) {
        Some(upstream) => {
            let (name, server_type) =
                column(upstream, id.and_then(|id| table.recipe.name_of(id)).unwrap_or(own))?;
            Ok((name, Some(server_type)))
        }
        // ClickHouse reads a name with points in it as such a field.
        None if dialect == Dialect::Duckdb && table.recipe.nested.contains(own) => {
            Ok((Vec::from_iter(own.split('.').map(|part| dialect.identifier(part))).join("."), None))
        }
        None => Ok((dialect.identifier(own), None)),
    }
}

/// In another dialect than its server's, a linked table is one like any other.
pub(super) fn linked_in(table: &Table, dialect: Dialect) -> Option<&Upstream> {
    table.linked().filter(|upstream| dialect == upstream.url.protocol.into())
}

/// One row about all of a linked table: its rows, its latest date, and how many repeat a uid or a key where none may.
/// Then, for each of the returned columns, a cell that the server cannot read as the project does.
pub fn census(table: &Table, upstream: &Upstream) -> Result<(String, Vec<ColumnId>)> {
    let dialect = Dialect::from(upstream.url.protocol);
    let typed = |id: ColumnId| column(upstream, table.recipe.name_of(id).unwrap_or_default());
    let last_day =
        match table.roles.date.filter(|_| table.recipe.date_from.is_none()).map(typed).transpose()? {
            Some((date, ServerType::Date)) => {
                format!("substr({}, 1, 10)", dialect.as_text(&format!("MAX({date})")))
            }
            Some((date, _)) => {
                format!("MAX({})", dialect.bytewise(&format!("substr({}, 1, 10)", dialect.iso_moment(&date))))
            }
            None => "''".to_owned(),
        };
    let key = match table.kind {
        TableKind::Users => Some(dialect.own_uid(
            table,
            column(upstream, &table.roles.uid).map(|(cell, of)| dialect.uid(&cell, Some(of)))?,
        )),
        TableKind::Lookup => {
            table.roles.key.map(typed).transpose()?.map(|(cell, of)| dialect.uid(&cell, Some(of)))
        }
        TableKind::Activity => None,
    };
    let repeats = key.map_or("0".to_owned(), |key| format!("COUNT({key}) - COUNT(DISTINCT {key})"));
    let (mut cells, mut checked) = (vec!["COUNT(*)".to_owned(), last_day, repeats], Vec::new());
    for (_, id) in &table.recipe.columns {
        let Ok((cell, server_type)) = typed(*id) else { continue };
        let pattern = match (table.column(*id)?.value_type, server_type) {
            (ValueType::Date, ServerType::Date) => continue,
            (ValueType::Date, _) => format!("{ISO_DATE}|{COMPACT_DATE}"),
            (ValueType::Number { .. }, ServerType::Text | ServerType::Array) => PLAIN_NUMBER.to_owned(),
            _ => continue,
        };
        let text = dialect.text(&cell);
        cells.push(format!("MAX(CASE WHEN NOT {} THEN {text} END)", dialect.matches(&text, &pattern)));
        checked.push(*id);
    }
    let cells = Vec::from_iter(cells.iter().enumerate().map(|(at, cell)| format!("{cell} AS census_{at}")));
    Ok((format!("SELECT {} FROM ({}) AS source", cells.join(", "), whole(upstream)), checked))
}

impl Dialect {
    /// A query may end in a comment.
    pub fn relation(self, relation: &Relation) -> String {
        match relation {
            Relation::Table { schema, name } => {
                format!("{}.{}", self.identifier(schema), self.identifier(name))
            }
            Relation::Query(query) => format!("({query}\n)"),
        }
    }

    /// The schema and name of each table and view.
    pub fn listing(self) -> &'static str {
        match self {
            Clickhouse => {
                "SELECT database, name FROM system.tables \
                 WHERE lower(database) NOT IN ('system', 'information_schema', '') AND name NOT LIKE '.inner%' \
                 ORDER BY database != currentDatabase(), database, name"
            }
            _ => {
                "SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace \
                 WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$|hologres)' \
                 AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') \
                 ORDER BY NOT pg_table_is_visible(c.oid), n.nspname, c.relname"
            }
        }
    }

    /// About how many rows a table has, where the server can tell without reading them; else 0 or no row.
    pub fn rows_to_hand(self, relation: &Relation) -> Option<String> {
        let Relation::Table { schema, name } = relation else { return None };
        Some(match self {
            Clickhouse => format!(
                "SELECT sum(rows) AS found FROM system.parts WHERE active AND database = {} AND table = {}",
                self.literal(schema),
                self.literal(name)
            ),
            _ => format!(
                "SELECT CAST(GREATEST(reltuples, 0) AS BIGINT) FROM pg_class WHERE oid = CAST({} AS regclass)",
                self.literal(&self.relation(relation))
            ),
        })
    }

    /// A date that the server holds as text or digits, spelled as ISO does. Any other spelling is made one that
    /// no server takes, since it might read it otherwise than an import.
    pub(super) fn iso_moment(self, cell: &str) -> String {
        let text = self.text(cell);
        format!(
            "CASE WHEN {} THEN {text} WHEN {} THEN {} ELSE 'not ISO ' || {text} END",
            self.matches(&text, ISO_DATE),
            self.matches(&text, COMPACT_DATE),
            self.replace_all(&text, COMPACT_DATE, r"\1-\2-\3")
        )
    }

    fn matches(self, text: &str, pattern: &str) -> String {
        let pattern = self.literal(pattern);
        if self == Clickhouse { format!("match({text}, {pattern})") } else { format!("({text} ~ {pattern})") }
    }
}
