//! Why work on the file failed, before the path is put to it.

use crate::model::Error;

/// Why work on the connection stopped.
pub(super) enum Failure {
    Sqlite(rusqlite::Error),
    Ours(Error),
    TooNew,
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Ours(error)
    }
}
