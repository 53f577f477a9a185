//! The way from a project to its databases.

use std::sync::{Arc, Mutex, PoisonError};

use crate::engine::Scope;
use crate::model::database::{DatabaseUrl, Protocol, ServerType, Upstream};
use crate::model::{ColumnId, Error, Progress, Result, Rule, Table};
use crate::sql;
use crate::warehouse::connection::Connection;
use crate::warehouse::{Origin, Server};

/// The first whose SQL has all that a plan is printed with.
const OLDEST_CLICKHOUSE: (u32, u32) = (24, 8);

/// Gives the password for an address, once the analyst has agreed to it.
pub type Login = dyn Fn(&DatabaseUrl) -> Result<Server> + Send + Sync;

/// A project's one way to its databases. It leads nowhere until a front end has given it a [`Login`].
#[derive(Default)]
pub struct Link(Mutex<Option<Arc<Login>>>);

impl Link {
    pub fn log_in_with(&self, login: Arc<Login>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(login);
    }

    pub fn server(&self, url: &DatabaseUrl) -> Result<Server> {
        let login = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        login.ok_or_else(|| Error::NeedsServer(format!("this needs a connection to {url}")))?(url)
    }

    /// Fails where a table is no longer as it was linked.
    pub(super) fn connect(&self, scope: &Scope) -> Result<Connection> {
        let linked = Vec::from_iter(scope.snapshot.manifest.tables.iter().filter_map(Table::linked));
        let first =
            linked.first().ok_or_else(|| Error::invalid("this project is not linked to a database"))?;
        let connection = self.server(&first.url)?.connect(first.zone.as_deref(), &scope.progress)?;
        for upstream in linked {
            check_unchanged(upstream, &connection.columns(&upstream.relation)?)?;
        }
        connection.expect_crowds().map(|()| connection)
    }

    /// A crowd's uids, barred or not.
    pub fn uids(&self, scope: &Scope, crowd: &Rule) -> Result<Vec<String>> {
        let connection = self.connect(scope)?;
        let mut uids = first_cells(&connection, &sql::linked::members(scope, crowd, connection.dialect())?)?;
        uids.sort_unstable();
        Ok(uids)
    }

    /// Each uid of a crowd with each of its cells in a column.
    pub fn cells(&self, scope: &Scope, crowd: &Rule, column: ColumnId) -> Result<Vec<(String, String)>> {
        let (connection, mut cells) = (self.connect(scope)?, Vec::new());
        connection.rows(&sql::linked::cells(scope, crowd, column, connection.dialect())?, |row| {
            cells.push((row.text(1).to_owned(), row.text(2).to_owned()));
            Ok(())
        })?;
        Ok(cells)
    }
}

pub(super) fn first_cells(connection: &Connection, select: &str) -> Result<Vec<String>> {
    let mut cells = Vec::new();
    connection.rows(select, |row| {
        cells.push(row.text(0).to_owned());
        Ok(())
    })?;
    Ok(cells)
}

fn check_unchanged(upstream: &Upstream, now: &[(String, ServerType)]) -> Result<()> {
    let Some((name, _)) = upstream.columns.iter().find(|column| !now.contains(column)) else { return Ok(()) };
    let change = if now.iter().any(|(own, _)| own == name) { "has another type" } else { "is gone" };
    Err(Error::invalid(format!(
        "{} has changed on the server: its column {name} {change}. Import it again to go on with it as it is now",
        upstream.relation.name()
    )))
}

impl Origin {
    pub fn check_can_be_linked(&self, progress: &Progress) -> Result<()> {
        if self.server.url.protocol == Protocol::Postgres {
            return Ok(());
        }
        let version = self.connect(progress)?.one("SELECT version() AS found")?.text(0).to_owned();
        let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
        if (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) >= OLDEST_CLICKHOUSE {
            return Ok(());
        }
        let (year, month) = OLDEST_CLICKHOUSE;
        Err(self.server.error(format!(
            "a link needs ClickHouse {year}.{month} or later, and this is {version}; it can be imported from"
        )))
    }
}
