//! ClickHouse's HTTP interface.

use std::io::Read;
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use ureq::Agent;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::server::{Server, TICK};
use super::tls;
use super::tsv::{self, Sink};
use crate::model::database::ServerType;
use crate::model::{Error, Progress, Result, limits};

const CHUNK_BYTES: usize = 256 << 10;
const KILL_TIMEOUT: Duration = Duration::from_secs(3);
/// The longest query that a server takes unless it is told otherwise.
const USUAL_QUERY_BYTES: usize = 256 << 10;
/// An error can come after any number of rows, as text in their place. Each row is given an empty last cell, so
/// that what does not end like this is known to be none.
const ROW_END: &[u8] = b"\t\n";
/// The codes of an unknown user, a wrong password, a missing one, and all three together.
const LOGIN_CODES: [&str; 4] = ["Code: 192", "Code: 193", "Code: 194", "Code: 516"];
const SETTINGS: &str = "SELECT name, value FROM system.settings \
    WHERE name IN ('readonly', 'cancel_http_readonly_queries_on_client_close')";

#[derive(Clone)]
pub struct Clickhouse {
    server: Server,
    agent: Agent,
    settings: Vec<(String, String)>,
    may_change_settings: bool,
}

impl Clickhouse {
    pub fn connect(server: &Server, progress: &Progress) -> Result<Self> {
        let authorities = tls::authorities(&server.url)?;
        let authorities = Vec::from_iter(authorities.iter().map(|der| Certificate::from_der(der).to_owned()));
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&authorities))
            .unversioned_rustls_crypto_provider(tls::provider());
        // Nothing goes to any host but the one that was named.
        let config = Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
        let config = config
            .tls_config(tls.build())
            .max_idle_connections(0)
            .timeout_connect(Some(server.login_timeout()));
        let agent = config.timeout_per_read(Some(server.timeout() + KILL_TIMEOUT)).build().new_agent();
        let mut connected =
            Self { server: server.clone(), agent, settings: Vec::new(), may_change_settings: false };

        // An account that is read-only already may be refused any change.
        let mut known = Vec::new();
        connected.select(SETTINGS, server.login_timeout(), progress, &mut |rows| {
            known.extend_from_slice(rows);
            Ok(())
        })?;
        let known = String::from_utf8_lossy(&known);
        connected.may_change_settings = !known.contains("readonly\t1");
        let unset = known
            .lines()
            .filter_map(|row| row.strip_suffix("\t0\t"))
            .filter(|_| connected.may_change_settings);
        connected.settings = unset.map(|name| (name.to_owned(), "1".to_owned())).collect();
        Ok(connected)
    }

    /// `described` is a table, or a query in brackets. States of aggregates are no data, and are left out.
    pub fn columns(&self, described: &str, progress: &Progress) -> Result<Vec<(String, ServerType)>> {
        let mut answer = Vec::new();
        let statement = format!("DESCRIBE TABLE {described} FORMAT TabSeparated");
        self.run(statement, self.server.timeout(), progress, &mut |chunk| {
            answer.extend_from_slice(chunk);
            Ok(())
        })?;
        let column = |row: &str| match &Vec::from_iter(tsv::cells(row))[..] {
            [_, of, ..] if of.starts_with("AggregateFunction") => None,
            [_, _, default, ..] if default == "EPHEMERAL" => None,
            [name, of, ..] => Some((name.to_string(), server_type(of))),
            _ => None,
        };
        Ok(String::from_utf8_lossy(&answer).lines().filter_map(column).collect())
    }

    pub fn stream(&self, select: &str, progress: &Progress, sink: Sink) -> Result<()> {
        self.select(select, self.server.timeout(), progress, sink)
    }

    fn select(&self, select: &str, patience: Duration, progress: &Progress, sink: Sink) -> Result<()> {
        let (statement, mut rest) = (format!("SELECT *, '' FROM ({select}) FORMAT TabSeparated"), Vec::new());
        let outcome = self.run(statement, patience, progress, &mut |chunk| {
            rest.extend_from_slice(chunk);
            if let Some(end) = memchr::memmem::rfind(&rest, ROW_END).map(|at| at + ROW_END.len()) {
                sink(&rest[..end])?;
                rest.drain(..end);
            }
            limits::check_row(rest.len())
        });
        let rest = String::from_utf8_lossy(&rest);
        match rest.find("Code: ") {
            Some(start) if outcome != Err(Error::Cancelled) => Err(self.exception(&rest[start..])),
            _ if outcome.is_ok() && !rest.is_empty() => Err(self.server.dropped("it ends within a row")),
            _ => outcome,
        }
    }

    /// The request has a thread of its own, so that it can be given up at any moment.
    fn run(&self, statement: String, patience: Duration, progress: &Progress, sink: Sink) -> Result<()> {
        let id = format!("crowdlens-{:032x}", rand::random::<u128>());
        let mut settings = [self.settings.clone(), vec![("query_id".to_owned(), id.clone())]].concat();
        if self.may_change_settings && statement.len() >= USUAL_QUERY_BYTES {
            let limits = ["max_query_size", "max_ast_elements", "max_expanded_ast_elements"];
            settings.extend(limits.map(|name| (name.to_owned(), (statement.len() * 8).to_string())));
        }
        let ((sender, chunks), own) = (sync_channel(4), self.clone());
        let request = std::thread::spawn(move || own.request(&statement, &settings, None, &sender));
        let mut last_heard = Instant::now();
        let given_up = loop {
            let taken = match chunks.recv_timeout(TICK) {
                Ok(chunk) => sink(&chunk).map(|()| last_heard = Instant::now()),
                Err(RecvTimeoutError::Timeout) if last_heard.elapsed() < patience => Ok(()),
                Err(RecvTimeoutError::Timeout) => Err(self.server.timed_out(patience)),
                Err(RecvTimeoutError::Disconnected) => {
                    return request.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                }
            };
            if let Err(error) = progress.check().and(taken) {
                break error;
            }
        };
        // The server goes on with a query whose client has left. One that does not take this has gone anyway.
        let kill = format!("KILL QUERY WHERE query_id = '{id}' ASYNC");
        let (unheard, _) = sync_channel(0);
        let _ = self.request(&kill, &[], Some(KILL_TIMEOUT), &unheard);
        Err(given_up)
    }

    fn request(
        &self,
        statement: &str,
        settings: &[(String, String)],
        timeout: Option<Duration>,
        chunks: &SyncSender<Vec<u8>>,
    ) -> Result<()> {
        let (server, url) = (&self.server, &self.server.url);
        let scheme = if url.checks_certificate() { "https" } else { "http" };
        let login = BASE64_STANDARD.encode(format!("{}:{}", url.user, server.password));
        let request = self.agent.post(format!("{scheme}://{}/", url.host_and_port()));
        let request = request
            .query_pairs(settings.iter().map(|(name, value)| (name.as_str(), value.as_str())))
            .query_pairs((!url.database.is_empty()).then_some(("database", url.database.as_str())))
            .header("Authorization", format!("Basic {login}"));
        let response = request.config().timeout_global(timeout).build().send(statement);
        let response = response.map_err(|error| match error {
            ureq::Error::Timeout(_) => server.timed_out(server.login_timeout()),
            ureq::Error::Io(error) if is_loss(&error) => server.dropped(error),
            ureq::Error::Io(error) => server.unreachable(&error.to_string()),
            error => server.unreachable(&error.to_string()),
        })?;
        let (status, mut body) = (response.status(), response.into_body().into_reader());
        if !status.is_success() {
            let mut said = Vec::new();
            // As much as arrives will do.
            let _ = body.take(limits::MAX_ROW_BYTES as u64).read_to_end(&mut said);
            let said = String::from_utf8_lossy(&said);
            return Err(match said.find("Code: ") {
                Some(start) => self.exception(&said[start..]),
                None if matches!(status.as_u16(), 401 | 403) => server.refused(),
                None => server
                    .error(format!("it answers {status}; is this the port of ClickHouse's HTTP interface?")),
            });
        }
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            let read = body.read(&mut chunk).map_err(|error| server.dropped(error))?;
            if read == 0 || chunks.send(chunk[..read].to_vec()).is_err() {
                return Ok(());
            }
        }
    }

    fn exception(&self, text: &str) -> Error {
        if LOGIN_CODES.iter().any(|code| text.starts_with(code)) {
            return self.server.refused();
        }
        let said = text.split_once("Exception: ").map_or(text, |(_, said)| said);
        let ends = [", e.what()", " (version ", ": while executing", " In scope ", "\n"];
        self.server.error(&said[..ends.iter().filter_map(|end| said.find(end)).min().unwrap_or(said.len())])
    }
}

fn is_loss(error: &std::io::Error) -> bool {
    use std::io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
    matches!(error.kind(), BrokenPipe | ConnectionReset | UnexpectedEof)
}

fn server_type(name: &str) -> ServerType {
    let name = name.trim_start_matches("LowCardinality(").trim_start_matches("Nullable(");
    let starts = [
        ("Interval", ServerType::Text),
        ("Int", ServerType::Whole),
        ("UInt", ServerType::Whole),
        ("Decimal", ServerType::Decimal),
        ("Float", ServerType::Float),
        ("Date", ServerType::Date),
        ("Bool", ServerType::Boolean),
        ("Array", ServerType::Array),
    ];
    starts.into_iter().find(|(start, _)| name.starts_with(start)).map_or(ServerType::Text, |(_, found)| found)
}
