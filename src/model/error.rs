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
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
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
