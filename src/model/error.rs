//! The one error type. Each message is written for an analyst, and is shown as it is.

use std::ops::Range;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The request cannot be met as it stands; the message says what to change.
    #[error("{0}")]
    Invalid(String),
    /// A mistake in crowd text, at the bytes `span` of that text.
    #[error("{message}")]
    Text { message: String, span: Range<usize> },
    #[error("{what} is past the limit of {limit}")]
    Limit { what: String, limit: u64 },
    #[error("a value of {what} is too large: a number has at most {digits} digits")]
    TooLarge { what: String, digits: u8 },
    /// What is to be deleted is still needed.
    #[error("\"{name}\" is used by {}", by.join(", and by "))]
    InUse { name: String, by: Vec<String> },
    #[error("\"{name}\" would go from {before} users to {now}")]
    SizeJumps { name: String, before: u64, now: u64 },
    #[error("the folder of {table} has new or changed files, which have not been imported")]
    Unimported { table: String },
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("{}: there is already a file of this name", .0.display())]
    FileExists(PathBuf),
    #[error("{} is not a Crowdlens project", .0.display())]
    NotAProject(PathBuf),
    #[error("{} was saved by a newer Crowdlens; update the program to open it", .0.display())]
    TooNew(PathBuf),
    #[error("this project is damaged: {0}")]
    Damaged(String),
    /// Another program has replaced the data that this work began from.
    #[error("another program changed the project in the meantime; try again")]
    Outdated,
    /// The server, or the way to it, has failed.
    #[error("{server}: {cause}")]
    Database { server: String, cause: String },
    #[error("{account} was not let in: {cause}")]
    Login { account: String, cause: String },
    /// A linked project cannot tell this by itself, and has not heard from its server.
    #[error("{0}")]
    NeedsServer(String),
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// Whether the fault lies in a rule, a measure or a formula, so that other questions can still be answered.
    pub fn needs_mending(&self) -> bool {
        matches!(self, Self::Invalid(_) | Self::Text { .. } | Self::Limit { .. } | Self::TooLarge { .. })
    }

    pub fn needs_login(&self) -> bool {
        matches!(self, Self::Login { .. } | Self::NeedsServer(_))
    }

    /// Says which saved crowd a mistake lies in.
    pub fn within(self, crowd: &str) -> Self {
        match self {
            Self::Invalid(message) => Self::Invalid(format!("in \"{crowd}\": {message}")),
            other => other,
        }
    }

    pub fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}
