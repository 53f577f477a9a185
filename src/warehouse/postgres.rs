//! The PostgreSQL protocol. A connection is one read-only transaction.

use std::cell::Cell;
use std::error::Error as _;
use std::pin::pin;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::{Either, select};
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{Kind, Type};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::server::{Server, TICK};
use super::tls;
use super::tsv::Sink;
use crate::model::database::ServerType;
use crate::model::{Error, Progress, Result};
use crate::sql::Dialect;

const CANCEL_TIMEOUT: Duration = Duration::from_secs(3);
const LEAVE_TIMEOUT: Duration = Duration::from_millis(500);
const KEEPALIVE: Duration = Duration::from_secs(30);

pub struct Postgres {
    server: Server,
    client: Client,
    tls: MakeRustlsConnect,
    /// Dropped after the client, which is its sign to take leave.
    driver: Driver,
}

/// What does the reading and writing for a client.
struct Driver {
    runtime: Runtime,
    connection: JoinHandle<Result<(), tokio_postgres::Error>>,
}

// A server logs a complaint about each client that goes without a word.
impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = self
            .driver
            .runtime
            .block_on(async { timeout(LEAVE_TIMEOUT, self.client.batch_execute("ROLLBACK")).await });
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(async { timeout(LEAVE_TIMEOUT, &mut self.connection).await });
    }
}

impl Postgres {
    pub fn connect(server: &Server, zone: Option<&str>, progress: &Progress) -> Result<Self> {
        let (url, mut config) = (&server.url, Config::new());
        config.host(&url.host).port(url.port).user(&url.user).password(&server.password);
        config.application_name("Crowdlens").keepalives_idle(KEEPALIVE).ssl_mode(match url.tls {
            _ if url.checks_certificate() => SslMode::Require,
            None => SslMode::Prefer,
            Some(_) => SslMode::Disable,
        });
        if !url.database.is_empty() {
            config.dbname(&url.database);
        }
        let tls = MakeRustlsConnect::new(tls::client(url)?);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| server.error(error))?;
        let refusal = |error: tokio_postgres::Error| match error.as_db_error() {
            Some(error) if *error.code() == SqlState::INVALID_PASSWORD => server.refused(),
            Some(error) => server.error(error.message()),
            None => server.unreachable(&causes(&error)),
        };
        let connecting = async { config.connect(tls.clone()).await.map_err(refusal) };
        let (client, connection) = runtime.block_on(watched(
            connecting,
            server,
            server.login_timeout(),
            &Cell::default(),
            progress,
        ))??;
        let driver = Driver { connection: runtime.spawn(connection), runtime };

        let connected = Self { server: server.clone(), client, tls, driver };
        let zone = zone.map(|zone| format!("SET LOCAL TIME ZONE {};", zone_literal(zone)));
        // Compiling a long query takes longer than running it. Not every server has that setting.
        let begin = format!(
            "BEGIN READ ONLY; SET LOCAL DateStyle = 'ISO'; SET LOCAL extra_float_digits = 1; {}
             SELECT set_config(name, 'off', true) FROM pg_settings WHERE name IN ('jit', 'synchronize_seqscans')",
            zone.unwrap_or_default()
        );
        let beginning =
            async { connected.client.batch_execute(&begin).await.map_err(|error| connected.failure(error)) };
        connected.run(beginning, &Cell::default(), progress)?;
        Ok(connected)
    }

    /// The server takes only one whole statement here, so one that passes is safe to put in brackets.
    pub fn columns(&self, select: &str, progress: &Progress) -> Result<Vec<(String, ServerType)>> {
        let preparing = async { self.client.prepare(select).await.map_err(|error| self.failure(error)) };
        let statement = self.run(preparing, &Cell::default(), progress)?;
        Ok(statement
            .columns()
            .iter()
            .map(|column| (column.name().to_owned(), server_type(column.type_())))
            .collect())
    }

    pub fn stream(&self, select: &str, progress: &Progress, sink: Sink) -> Result<()> {
        let (copy, has_heard) = (format!("COPY ({select}) TO STDOUT"), Cell::default());
        let copying = async {
            let mut rows = pin!(self.client.copy_out(&copy).await.map_err(|error| self.failure(error))?);
            while let Some(row) = rows.next().await {
                sink(&row.map_err(|error| self.failure(error))?)?;
                has_heard.set(true);
            }
            Ok(())
        };
        self.run(copying, &has_heard, progress)
    }

    /// Whatever is given up here is cancelled on the server.
    fn run<T>(
        &self,
        work: impl Future<Output = Result<T>>,
        has_heard: &Cell<bool>,
        progress: &Progress,
    ) -> Result<T> {
        self.driver.runtime.block_on(async {
            let outcome = watched(work, &self.server, self.server.timeout(), has_heard, progress).await;
            if outcome.is_err() {
                let token = self.client.cancel_token();
                // A server that does not take this has gone anyway.
                let _ = timeout(CANCEL_TIMEOUT, token.cancel_query(self.tls.clone())).await;
            }
            outcome?
        })
    }

    fn failure(&self, error: tokio_postgres::Error) -> Error {
        match error.as_db_error() {
            Some(error) if error.severity() == "ERROR" => self.server.error(error.message()),
            Some(error) => self.server.dropped(error.message()),
            None => self.server.dropped(causes(&error)),
        }
    }
}

/// The result of `work`, unless it is cancelled first or the server stays silent for too long.
async fn watched<T>(
    work: impl Future<Output = T>,
    server: &Server,
    patience: Duration,
    has_heard: &Cell<bool>,
    progress: &Progress,
) -> Result<T> {
    let giving_up = async {
        let mut silence = Duration::ZERO;
        while silence < patience {
            progress.check()?;
            tokio::time::sleep(TICK).await;
            silence = if has_heard.take() { Duration::ZERO } else { silence + TICK };
        }
        Err(server.timed_out(patience))
    };
    match select(pin!(work), pin!(giving_up)).await {
        Either::Left((result, _)) => Ok(result),
        Either::Right((failure, _)) => failure,
    }
}

/// PostgreSQL takes a bare `+08:00` to lie west of Greenwich.
fn zone_literal(zone: &str) -> String {
    let literal = Dialect::Postgres.literal(zone);
    if zone.starts_with(['+', '-']) { format!("INTERVAL {literal} HOUR TO MINUTE") } else { literal }
}

fn causes(error: &tokio_postgres::Error) -> String {
    error.source().map_or_else(|| error.to_string(), ToString::to_string)
}

fn server_type(of: &Type) -> ServerType {
    match *of {
        Type::INT2 | Type::INT4 | Type::INT8 => ServerType::Whole,
        Type::NUMERIC => ServerType::Decimal,
        Type::FLOAT4 | Type::FLOAT8 => ServerType::Float,
        Type::MONEY => ServerType::Money,
        Type::DATE | Type::TIMESTAMP | Type::TIMESTAMPTZ => ServerType::Date,
        Type::BOOL => ServerType::Boolean,
        _ if matches!(of.kind(), Kind::Array(_)) => ServerType::Array,
        _ => ServerType::Text,
    }
}
