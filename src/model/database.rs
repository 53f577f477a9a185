//! Where in a database a table comes from. Nothing here can hold a password.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::{Day, Decimal, Error, Result, same_name};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');
const ESCAPED_IN_A_PATH: &AsciiSet = &ESCAPED.remove(b'/').remove(b':').remove(b'\\');

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Protocol {
    Postgres,
    Clickhouse,
}

/// A database and an account on it, written as `postgres://user@host:port/database`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct DatabaseUrl {
    pub protocol: Protocol,
    pub user: String,
    pub host: String,
    pub port: u16,
    pub database: String,
    /// `None` leaves it to the host: see [`Self::checks_certificate`].
    pub tls: Option<bool>,
    /// A file of the authorities to trust, in place of the system's.
    pub authorities: Option<String>,
    /// The seconds for which the server may be silent.
    pub timeout: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// Or a view. The schema is ClickHouse's database.
    Table {
        schema: String,
        name: String,
    },
    Query(String),
}

/// A column's type on the server, as far as it decides how the column is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ServerType {
    Whole,
    Decimal,
    Float,
    Money,
    /// With or without a time of day.
    Date,
    Boolean,
    Array,
    Text,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Upstream {
    pub url: DatabaseUrl,
    pub relation: Relation,
    pub columns: Vec<(String, ServerType)>,
    /// The zone in which PostgreSQL writes instants, kept so that a row's day never moves.
    pub zone: Option<String>,
    /// The column that tells a refresh what is new, where the analyst chose one. Empty reads every row.
    pub refresh_by: Option<String>,
    /// Set where the table holds only a sample.
    pub sampled: Option<Sampled>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampled {
    /// Of the users. A lookup table is whole all the same.
    pub percent: Decimal,
    /// On the server, when the sample was drawn.
    pub rows: u64,
    pub last_day: Option<Day>,
}

impl Protocol {
    pub const ALL: [Self; 2] = [Self::Postgres, Self::Clickhouse];

    pub fn scheme(self) -> &'static str {
        if self == Self::Postgres { "postgres" } else { "clickhouse" }
    }
}

impl ServerType {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Whole | Self::Decimal | Self::Float | Self::Money)
    }
}

impl DatabaseUrl {
    /// Whether an argument is meant as one, so that it is never echoed as the name of a file.
    pub fn is_meant(text: &str) -> bool {
        text.split_once("://").is_some_and(|(scheme, _)| scheme.len() > 1 && !scheme.contains(['/', '\\']))
    }

    /// As the analyst has just written it. Its file of authorities is then found from any folder.
    pub fn typed(text: &str) -> Result<Self> {
        let url: Self = text.parse()?;
        let whole = |path: String| std::path::absolute(&path).map_or(path, |path| path.display().to_string());
        Ok(Self { authorities: url.authorities.map(whole), ..url })
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    /// Whether the connection must be encrypted, to a server that proves its name.
    pub fn checks_certificate(&self) -> bool {
        self.tls.unwrap_or(self.authorities.is_some() || !self.is_loopback())
    }

    pub fn host_and_port(&self) -> String {
        let Self { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }

    /// The account alone, under which its password is kept.
    pub fn account(&self) -> String {
        let user = utf8_percent_encode(&self.user, ESCAPED);
        format!("{}://{user}@{}", self.protocol.scheme(), self.host_and_port())
    }

    fn set(&mut self, option: &str, value: &str) -> Result<()> {
        match (option, value) {
            ("password", _) => return Err(holds_a_password()),
            ("sslmode", "disable") | ("secure", "false" | "0") => self.tls = Some(false),
            ("sslmode", "require" | "verify-ca" | "verify-full") | ("secure", "true" | "1") => {
                self.tls = Some(true)
            }
            ("sslrootcert", path) if !path.is_empty() => self.authorities = Some(path.to_owned()),
            ("timeout", seconds) if let Ok(seconds @ 1..) = seconds.parse() => self.timeout = Some(seconds),
            _ => {
                return Err(Error::invalid(
                    "the options of an address are sslmode=verify-full, sslmode=disable, sslrootcert=FILE and timeout=SECONDS",
                ));
            }
        }
        Ok(())
    }
}

fn holds_a_password() -> Error {
    Error::invalid(
        "an address holds no password, since others can see it there; a script gives it in CROWDLENS_PASSWORD",
    )
}

impl FromStr for DatabaseUrl {
    type Err = Error;

    /// No message repeats any of the text, which may hold a password by mistake.
    fn from_str(text: &str) -> Result<Self> {
        let malformed = || {
            Error::invalid(
                "write the address as postgres://user@host:port/database or clickhouse://user@host:port/database",
            )
        };
        let decoded = |part: &str| {
            let part = percent_decode_str(part).decode_utf8().ok();
            part.filter(|part| !part.contains(char::is_control)).map(String::from).ok_or_else(malformed)
        };
        let (scheme, rest) = text.trim().split_once("://").ok_or_else(malformed)?;
        let protocol = match &*scheme.to_ascii_lowercase() {
            "postgres" | "postgresql" => Protocol::Postgres,
            "clickhouse" => Protocol::Clickhouse,
            _ => return Err(malformed()),
        };
        let (user, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
        if user.contains([':', '/', '?']) {
            return Err(holds_a_password());
        }
        let (rest, options) = rest.split_once('?').unwrap_or((rest, ""));
        let (place, database) = rest.split_once('/').unwrap_or((rest, ""));
        let (host, port) = match place.rsplit_once(':').filter(|_| !place.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok().filter(|port| *port > 0).ok_or_else(malformed)?),
            None => (place, 0),
        };
        let is_name =
            |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
        let host = match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
            Some(host) if host.parse::<IpAddr>().is_ok() => host,
            None if !host.is_empty() && is_name(host) => host,
            _ => return Err(malformed()),
        };
        let (user, database, host) = (decoded(user)?, decoded(database)?, host.to_ascii_lowercase());
        let mut url =
            Self { protocol, user, host, port, database, tls: None, authorities: None, timeout: None };
        for option in options.split('&').filter(|option| !option.is_empty()) {
            let (option, value) = option.split_once('=').unwrap_or((option, ""));
            url.set(option, &decoded(value)?)?;
        }
        let (usual_user, usual_port) = match protocol {
            Protocol::Postgres => ("postgres", 5432),
            Protocol::Clickhouse => ("default", if url.checks_certificate() { 8443 } else { 8123 }),
        };
        if url.user.is_empty() {
            url.user = usual_user.to_owned();
        }
        url.port = if port == 0 { usual_port } else { port };
        Ok(url)
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.account(), utf8_percent_encode(&self.database, ESCAPED))?;
        let options = [
            self.tls.map(|tls| format!("sslmode={}", if tls { "verify-full" } else { "disable" })),
            self.authorities
                .as_ref()
                .map(|path| format!("sslrootcert={}", utf8_percent_encode(path, ESCAPED_IN_A_PATH))),
            self.timeout.map(|seconds| format!("timeout={seconds}")),
        ];
        let mut options = options.into_iter().flatten().enumerate();
        options.try_for_each(|(at, option)| write!(f, "{}{option}", if at == 0 { '?' } else { '&' }))
    }
}

impl From<DatabaseUrl> for String {
    fn from(url: DatabaseUrl) -> Self {
        url.to_string()
    }
}

impl TryFrom<String> for DatabaseUrl {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl Relation {
    pub fn query(text: &str) -> Self {
        Self::Query(text.trim_end_matches(|letter: char| letter == ';' || letter.is_whitespace()).to_owned())
    }

    /// What a new table is called.
    pub fn name(&self) -> &str {
        if let Self::Table { name, .. } = self { name } else { "query" }
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table { schema, name } => write!(f, "{schema}.{name}"),
            Self::Query(query) => f.write_str(query),
        }
    }
}

impl Upstream {
    /// The server's column that an import knows by this heading.
    pub fn column(&self, heading: &str) -> Option<(&str, ServerType)> {
        let found = self.columns.iter().find(|(name, _)| same_name(name.trim(), heading.trim()));
        found.map(|(name, server_type)| (name.as_str(), *server_type))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> DatabaseUrl {
        text.parse().unwrap()
    }

    #[test]
    fn an_address_reads_back_as_it_is_written() {
        for (given, written) in [
            ("postgresql://ann@DB.example.com/shop", "postgres://ann@db.example.com:5432/shop"),
            ("postgres://a@b.c@[::1]/my shop", "postgres://a%40b.c@[::1]:5432/my%20shop"),
            ("clickhouse://localhost", "clickhouse://default@localhost:8123/"),
            (
                "clickhouse://h?timeout=5&sslrootcert=/a&secure=1",
                "clickhouse://default@h:8443/?sslmode=verify-full&sslrootcert=/a&timeout=5",
            ),
        ] {
            assert_eq!(url(given).to_string(), written);
            assert_eq!(url(written), url(given));
        }
    }

    #[test]
    fn only_the_loopback_address_goes_unchecked() {
        let checks = |host: &str| url(&format!("postgres://{host}")).checks_certificate();
        assert!(!["localhost", "127.0.0.2", "[::1]", "h?sslmode=disable"].into_iter().any(checks));
        assert!(
            ["10.0.0.1", "localhost.example.com", "127.0.0.1.example.com", "localhost?sslmode=require"]
                .into_iter()
                .all(checks)
        );
    }

    #[test]
    fn a_password_is_refused_and_not_repeated() {
        for text in [
            "postgres://u:hunter2@h/d",
            "postgres://u:hunter2/?@h",
            "postgres://h?password=hunter2",
            "mysql://u:hunter2@h",
            "postgres://u:hunter2",
        ] {
            assert!(!text.parse::<DatabaseUrl>().unwrap_err().to_string().contains("hunter2"), "{text}");
        }
    }
}
