//! A database that the analyst has named, with its password, which goes nowhere but to it.

use std::fmt;
use std::time::Duration;

use crate::model::Error;
use crate::model::database::DatabaseUrl;

/// A warehouse may work for minutes before its first row.
const USUAL_TIMEOUT_SECONDS: u32 = 600;
const LOGIN_TIMEOUT: Duration = Duration::from_secs(15);
/// How often a wait looks whether it is still wanted.
pub(super) const TICK: Duration = Duration::from_millis(40);
const MOST_MESSAGE_BYTES: usize = 600;

#[derive(Clone)]
pub struct Server {
    pub url: DatabaseUrl,
    pub(super) password: String,
}

impl Server {
    pub fn new(url: DatabaseUrl, password: String) -> Self {
        Self { url, password }
    }

    /// For the keychain alone.
    pub fn password(&self) -> &str {
        &self.password
    }

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(self.url.timeout.unwrap_or(USUAL_TIMEOUT_SECONDS).into())
    }

    pub(super) fn login_timeout(&self) -> Duration {
        self.timeout().min(LOGIN_TIMEOUT)
    }

    pub(super) fn error(&self, cause: impl ToString) -> Error {
        Error::Database { server: self.url.host_and_port(), cause: one_line(&cause.to_string()) }
    }

    /// The server's own words are left out, since some repeat what was sent.
    pub(super) fn refused(&self) -> Error {
        let cause = if self.password.is_empty() {
            "it needs a password"
        } else {
            "the user name or the password is wrong"
        };
        Error::Login { account: self.url.account(), cause: cause.to_owned() }
    }

    pub(super) fn timed_out(&self, after: Duration) -> Error {
        let advice = if after == self.timeout() {
            "; to wait longer, add ?timeout=SECONDS to the address"
        } else {
            ""
        };
        self.error(format!("timed out after {} seconds without an answer{advice}", after.as_secs()))
    }

    pub(super) fn dropped(&self, cause: impl fmt::Display) -> Error {
        self.error(format!("the connection was lost before the answer was complete ({cause})"))
    }

    pub(super) fn unreachable(&self, cause: &str) -> Error {
        let advice = match cause {
            _ if cause.contains("certificate") => {
                ". If it has an authority of its own, add ?sslrootcert=FILE to the address"
            }
            _ if self.url.checks_certificate()
                && (cause.contains("TLS") || cause.contains("corrupt message")) =>
            {
                ". To send everything unencrypted, add ?sslmode=disable to the address"
            }
            _ => "",
        };
        self.error(format!("cannot connect: {cause}{advice}"))
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.url)
    }
}

/// A server may quote a whole query.
fn one_line(text: &str) -> String {
    let text = Vec::from_iter(
        text.split(|letter: char| letter.is_control() || letter == ' ').filter(|word| !word.is_empty()),
    )
    .join(" ");
    let kept = &text[..text.floor_char_boundary(MOST_MESSAGE_BYTES)];
    format!("{kept}{}", if kept.len() < text.len() { "…" } else { "" })
}
