//! What is asked of either kind of server.

use std::borrow::Cow;

use super::Server;
use super::clickhouse::Clickhouse;
use super::postgres::Postgres;
use super::tsv::{self, Sink};
use crate::model::database::{Protocol, Relation, ServerType};
use crate::model::text::no_such;
use crate::model::{Error, Progress, Result, fold_case, limits, same_name};
use crate::sql::Dialect;

pub struct Connection {
    pub server: Server,
    client: Client,
    progress: Progress,
}

enum Client {
    Postgres(Box<Postgres>),
    Clickhouse(Box<Clickhouse>),
}

impl Server {
    /// `zone` is the one in which PostgreSQL is to write instants. Cancelling `progress` cancels the query.
    pub(super) fn connect(&self, zone: Option<&str>, progress: &Progress) -> Result<Connection> {
        let client = match self.url.protocol {
            Protocol::Postgres => Client::Postgres(Postgres::connect(self, zone, progress)?.into()),
            Protocol::Clickhouse => Client::Clickhouse(Clickhouse::connect(self, progress)?.into()),
        };
        Ok(Connection { server: self.clone(), client, progress: progress.clone() })
    }

    pub fn check_login(&self, progress: &Progress) -> Result<()> {
        self.connect(None, progress).map(drop)
    }

    /// The tables and views that the account can read, those of its own schema first.
    pub fn tables(&self, progress: &Progress) -> Result<Vec<Relation>> {
        let rows = self.connect(None, progress)?.all(Dialect::from(self.url.protocol).listing())?;
        Ok(rows
            .into_iter()
            .map(|row| Relation::Table { schema: row.text(0).to_owned(), name: row.text(1).to_owned() })
            .collect())
    }

    /// The tables that these names stand for, each with or without its schema.
    pub fn find(&self, names: &[String], progress: &Progress) -> Result<Vec<Relation>> {
        let tables = self.tables(progress)?;
        let find = |name: &String| {
            let named = |is_it: &dyn Fn(&str) -> bool| {
                tables.iter().find(|table| is_it(table.name()) || is_it(&table.to_string())).cloned()
            };
            let found = named(&|own| own == name).or_else(|| named(&|own| same_name(own, name)));
            found.ok_or_else(|| no_such("table or view", name, tables.iter().map(Relation::name)))
        };
        names.iter().map(find).collect()
    }
}

impl Connection {
    pub fn dialect(&self) -> Dialect {
        self.server.url.protocol.into()
    }

    pub fn columns(&self, relation: &Relation) -> Result<Vec<(String, ServerType)>> {
        let named = self.dialect().relation(relation);
        let columns = match (&self.client, relation) {
            (Client::Postgres(client), Relation::Query(query)) => client.columns(query, &self.progress),
            (Client::Postgres(client), _) => {
                client.columns(&format!("SELECT * FROM {named}"), &self.progress)
            }
            (Client::Clickhouse(client), _) => client.columns(&named, &self.progress),
        }?;
        let mut seen = foldhash::HashSet::default();
        if let Some((name, _)) = columns.iter().find(|(name, _)| !seen.insert(fold_case(name.trim()))) {
            return Err(Error::invalid(format!(
                "two columns are called {name}; in a query, give one another name with AS"
            )));
        }
        if columns.is_empty() {
            return Err(Error::invalid("this gives no columns; a query starts with SELECT or WITH"));
        }
        limits::check("the number of columns", columns.len(), limits::MAX_COLUMNS)?;
        Ok(columns)
    }

    /// PostgreSQL takes a crowd to have a user or two, and would then scan a table for each of its millions.
    pub fn expect_crowds(&self) -> Result<()> {
        match self.client {
            Client::Postgres(_) => self
                .one("SELECT set_config(name, 'off', true) FROM pg_settings WHERE name = 'enable_nestloop'")
                .map(drop),
            Client::Clickhouse(_) => Ok(()),
        }
    }

    pub fn stream(&self, select: &str, sink: Sink) -> Result<()> {
        match &self.client {
            Client::Postgres(client) => client.stream(select, &self.progress, sink),
            Client::Clickhouse(client) => client.stream(select, &self.progress, sink),
        }
    }

    /// Hands `take` each row's cells. A NULL is empty, and so is any cell that is asked for past the last.
    pub fn rows(&self, select: &str, mut take: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        self.stream(select, &mut |rows| {
            let rows = str::from_utf8(rows).map_err(|_| not_text())?;
            rows.split_terminator('\n').try_for_each(|row| take(&Row(tsv::cells(row).collect())))
        })
    }

    pub fn all(&self, select: &str) -> Result<Vec<Row<'static>>> {
        let mut all = Vec::new();
        self.rows(select, |row| {
            all.push(Row(row.0.iter().map(|cell| cell.to_string().into()).collect()));
            Ok(())
        })?;
        Ok(all)
    }

    /// The first row, or an empty one.
    pub fn one(&self, select: &str) -> Result<Row<'static>> {
        Ok(self.all(select)?.into_iter().next().unwrap_or_default())
    }
}

#[derive(Default)]
pub struct Row<'a>(Vec<Cow<'a, str>>);

impl Row<'_> {
    pub fn text(&self, at: usize) -> &str {
        self.0.get(at).map_or("", |cell| cell)
    }

    /// `None` for a NULL.
    pub fn parsed<T: std::str::FromStr>(&self, at: usize) -> Result<Option<T>> {
        let cell = Some(self.text(at)).filter(|cell| !cell.is_empty());
        let unreadable = |cell: &str| {
            Error::invalid(format!("the server sent {cell:?}, which is out of range or no such value"))
        };
        cell.map(|cell| cell.parse().map_err(|_| unreadable(cell))).transpose()
    }

    pub fn count(&self, at: usize) -> Result<u64> {
        Ok(self.parsed(at)?.unwrap_or(0))
    }
}

pub fn not_text() -> Error {
    Error::invalid(
        "a column holds bytes that are not UTF-8 text; read it through a query that leaves it out or takes its hex()",
    )
}
