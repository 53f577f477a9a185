//! Opens, creates, reads and copies a project file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::ffi::{SQLITE_IOERR_SHORT_READ, SQLITE_READONLY_DBMOVED};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::failure::Failure;
use super::migrate::{FORMAT_VERSION, Record};
use super::places::{Placed, home_of};
use super::record::{self, upgrade_file};
use crate::model::recipe::Stamp;
use crate::model::{BlobId, Error, Library, Manifest, Result, check_file_name};
use crate::table::Blobs;

/// "CRWD".
pub(super) const APPLICATION_ID: i32 = 0x4352_5744;
/// Long enough for another program to write a large import.
const WAIT_FOR_LOCK: Duration = Duration::from_secs(120);

pub struct Store {
    path: PathBuf,
    absolute: PathBuf,
    pub(super) home: PathBuf,
    link: Mutex<Link>,
}

struct Link {
    db: Connection,
    /// The file at the path, when this was opened or last wrote.
    seen: Option<Identity>,
    /// How often the file has been opened anew.
    generation: u64,
}

/// Changes when a file is written to, or another takes its name.
#[derive(Clone, Copy, PartialEq)]
struct Identity {
    inode: u64,
    stamp: Stamp,
}

impl Identity {
    /// Without opening it: closing any handle of a file would drop SQLite's locks on it.
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&file);
        // Elsewhere an open file cannot lose its name.
        #[cfg(not(unix))]
        let inode = 0;
        Some(Self { inode, stamp: Stamp::of(&file) })
    }
}

/// Changes whenever another program commits, or replaces the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Version(u64, i64);

pub(super) fn has_no_tables(db: &Connection) -> Result<bool, Failure> {
    Ok(db.query_row("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get(0))?)
}

fn explain(path: &Path, error: &rusqlite::Error) -> Error {
    let exactly = error.sqlite_error().map(|error| error.extended_code.get());
    let cause = match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => return Error::NotAProject(path.to_owned()),
        Some(ErrorCode::DiskFull) => "the disk is full",
        _ if exactly == Some(SQLITE_IOERR_SHORT_READ) => {
            return Error::Damaged("its end is missing".to_owned());
        }
        _ if exactly == Some(SQLITE_READONLY_DBMOVED) => {
            "the project was moved, renamed or deleted while it was open"
        }
        Some(ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => "the project or its folder is read-only",
        Some(ErrorCode::CannotOpen) => "cannot open it; check that its folder exists and can be written to",
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => "another program is holding the project",
        Some(ErrorCode::SystemIoFailure) => {
            "the disk failed to read or write; it may be full or disconnected"
        }
        Some(ErrorCode::OutOfMemory | ErrorCode::TooBig) => "a block of data is too large to read or write",
        _ => return Error::Damaged(error.to_string()),
    };
    Error::file(path, cause)
}

impl Store {
    /// `None` where there is no file, or the empty one that an interrupted first import leaves.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        if path.is_dir() {
            return Err(Error::NotAProject(path.to_owned()));
        }
        if !path.try_exists().map_err(|error| Error::file(path, error))? {
            return Ok(None);
        }
        let store = Self::connect(path, OpenFlags::empty())?;
        let number =
            |name| store.with(|db| Ok(db.pragma_query_value(None, name, |row| row.get::<_, i32>(0))?));
        let (application, version) = (number("application_id")?, number("user_version")?);
        match application {
            0 if store.is_blank()? => Ok(None),
            APPLICATION_ID if (1..=FORMAT_VERSION).contains(&version) => Ok(Some(store)),
            APPLICATION_ID if version > FORMAT_VERSION => Err(Error::TooNew(path.to_owned())),
            APPLICATION_ID => Err(Error::Damaged("it has no format version".to_owned())),
            _ => Err(Error::NotAProject(path.to_owned())),
        }
    }

    pub(super) fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        // An absolute path is never taken for `:memory:` or a URI.
        let absolute = std::path::absolute(path).map_err(|error| Error::file(path, error))?;
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let seen = Identity::of(&absolute);
        let connection =
            Connection::open_with_flags(&absolute, flags).map_err(|error| explain(path, &error))?;
        let link = Mutex::new(Link { db: connection, seen, generation: 0 });
        let store = Self { path: path.to_owned(), home: home_of(&absolute), absolute, link };
        store.with(|db| {
            db.busy_timeout(WAIT_FOR_LOCK)?;
            // The file may come from anywhere, so nothing in it gets to run.
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
            Ok(db.execute_batch(
                "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; PRAGMA synchronous = EXTRA;
                 PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;",
            )?)
        })?;
        Ok(store)
    }

    /// Whether the file has no bytes, or is a database with nothing in it.
    pub(super) fn is_blank(&self) -> Result<bool> {
        // SQLite reads a file of one byte as an empty one.
        Ok(self.with(|db| has_no_tables(db))? && self.path.metadata().is_ok_and(|file| file.len() != 1))
    }

    fn link(&self) -> MutexGuard<'_, Link> {
        self.link.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T, Failure>) -> Result<T> {
        work(&mut self.link().db).map_err(|failure| match failure {
            Failure::Sqlite(error) => explain(&self.path, &error),
            Failure::Ours(error) => error,
            Failure::TooNew => Error::TooNew(self.path.clone()),
        })
    }

    /// One transaction, on the file that has the project's name now, and in the current format.
    pub(super) fn write(&self, work: impl FnOnce(&Connection) -> Result<(), Failure>) -> Result<()> {
        self.reopen_if_replaced()?;
        self.with(|db| {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            upgrade_file(&transaction)?;
            work(&transaction)?;
            Ok(transaction.commit()?)
        })?;
        let (mut link, now) = (self.link(), Identity::of(&self.absolute));
        if link.seen.zip(now).is_some_and(|(seen, now)| seen.inode == now.inode) {
            link.seen = now;
        }
        Ok(())
    }

    /// A sync or a restore puts other bytes under the name, of which SQLite may notice nothing.
    fn reopen_if_replaced(&self) -> Result<()> {
        if Identity::of(&self.absolute).is_none_or(|now| Some(now) == self.link().seen) {
            return Ok(());
        }
        let fresh = Self::open(&self.absolute)?.ok_or_else(|| Error::NotAProject(self.path.clone()))?;
        let (fresh, mut link) =
            (fresh.link.into_inner().unwrap_or_else(PoisonError::into_inner), self.link());
        *link = Link { generation: link.generation + 1, ..fresh };
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn version(&self) -> Result<Version> {
        self.reopen_if_replaced()?;
        let generation = self.link().generation;
        self.with(|db| {
            Ok(Version(generation, db.pragma_query_value(None, "data_version", |row| row.get(0))?))
        })
    }

    pub(super) fn read_placed<T: Placed>(&self, db: &Connection, record: Record) -> Result<T, Failure> {
        let mut placed: T = record::read(db, record)?;
        placed.move_to(&self.home);
        Ok(placed)
    }

    /// Read in one transaction, so that they belong together.
    pub fn state(&self) -> Result<(Manifest, Library)> {
        self.with(|db| {
            let db = db.transaction()?;
            Ok((self.read_placed(&db, Record::Manifest)?, self.read_placed(&db, Record::Library)?))
        })
    }

    /// The data as it was before the last import.
    pub fn previous(&self) -> Result<Option<Manifest>> {
        let mut previous: Option<Manifest> = self.with(|db| record::read(db, Record::Previous))?;
        previous.iter_mut().for_each(|manifest| manifest.move_to(&self.home));
        Ok(previous)
    }

    pub fn workspace<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.with(|db| record::read(db, Record::Workspace))
    }

    pub fn save_workspace(&self, workspace: &impl Serialize) -> Result<()> {
        self.write(|db| record::write(db, Record::Workspace, workspace))
    }

    /// Fails with [`Error::Outdated`] unless the file holds `old`. One that cannot be read counts as none.
    pub fn replace_workspace<T>(&self, old: Option<&T>, new: &T) -> Result<()>
    where
        T: PartialEq + Serialize + DeserializeOwned,
    {
        self.write(|db| {
            if record::read::<Option<T>>(db, Record::Workspace).ok().flatten().as_ref() != old {
                return Err(Error::Outdated.into());
            }
            record::write(db, Record::Workspace, new)
        })
    }

    /// Writes a copy, which appears whole or not at all. It goes through the open connection, so it
    /// also saves a project that has been moved or deleted.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        let failed = |error: std::io::Error| Error::file(path, error);
        if path.canonicalize().is_ok_and(|target| self.path.canonicalize().is_ok_and(|own| own == target)) {
            return Err(Error::file(path, "that is the open project itself; choose another name"));
        }
        check_file_name(path).map_err(failed)?;
        let absolute = std::path::absolute(path).map_err(failed)?;
        // SQLite needs a path to write to. Should the program be killed, the name says what was left.
        let mut name = tempfile::Builder::new();
        let name = name.prefix("unfinished copy ").suffix(".partial");
        let copy = name.tempfile_in(absolute.parent().unwrap_or(&absolute)).map_err(failed)?;
        self.with(|db| {
            let copied = db.execute("VACUUM INTO ?1", [copy.path().to_string_lossy()]);
            Ok(copied.map_err(|error| explain(path, &error))?)
        })?;
        copy.as_file().sync_all().map_err(failed)?;
        copy.persist(path).map(drop).map_err(|error| failed(error.error))
    }

    /// Reads every page, record and blob against its checksum.
    pub fn check(&self) -> Result<()> {
        let verdict: String =
            self.with(|db| Ok(db.pragma_query_value(None, "integrity_check", |row| row.get(0))?))?;
        if verdict != "ok" {
            return Err(Error::Damaged(verdict));
        }
        self.workspace::<serde::de::IgnoredAny>()?;
        self.with(|db| record::blobs_in_use(db))?.into_iter().try_for_each(|id| self.read(id).map(drop))
    }
}

impl Blobs for Store {
    fn read(&self, id: BlobId) -> Result<Arc<Vec<u8>>> {
        let bytes: Vec<u8> = self.with(|db| {
            let mut select = db.prepare_cached("SELECT bytes FROM blobs WHERE id = ?1")?;
            match select.query_row([id.0.to_be_bytes()], |row| row.get(0)).optional()? {
                Some(bytes) => Ok(bytes),
                None if record::blobs_in_use(db)?.contains(&id) => Ok(Vec::new()),
                None => Err(Error::Outdated.into()),
            }
        })?;
        if BlobId::of(&bytes) != id {
            return Err(Error::Damaged("a block of data is missing or has changed".to_owned()));
        }
        Ok(Arc::new(bytes))
    }
}
