//! Writes a draft into the project file, in one transaction.

use std::collections::BTreeSet;
use std::path::Path;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::failure::Failure;
use super::file::{APPLICATION_ID, Store, has_no_tables};
use super::migrate::{FORMAT_VERSION, Record};
use super::places::Placed;
use super::record;
use crate::model::{BlobId, Error, Library, Manifest, Progress, Result, check_file_name};
use crate::table::Draft;

/// What becomes of the state that "undo the last import" returns to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum History {
    /// The data before this change takes its place.
    Push,
    Keep,
    /// There is none any more, and its bytes leave the file.
    Clear,
}

impl Store {
    /// Makes a project of a draft. A failure leaves no file.
    pub fn create(path: &Path, draft: &Draft, progress: &Progress) -> Result<Self> {
        check_file_name(path).map_err(|error| Error::file(path, error))?;
        create_private(path);
        let store = Self::connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
        let created = store.with(|db| {
            db.execute_batch("PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL;")?;
            let transaction = db.transaction_with_behavior(TransactionBehavior::Exclusive)?;
            if !has_no_tables(&transaction)? {
                return Err(Error::Outdated.into());
            }
            transaction.execute_batch(&format!(
                "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};
                 CREATE TABLE records (name TEXT PRIMARY KEY, json BLOB NOT NULL, checksum BLOB NOT NULL) STRICT;
                 CREATE TABLE blobs (id BLOB PRIMARY KEY, bytes BLOB NOT NULL) STRICT;"
            ))?;
            store.write_placed(&transaction, Record::Manifest, &draft.manifest)?;
            record::write(&transaction, Record::Previous, &Manifest::default())?;
            store.write_placed(&transaction, Record::Library, &draft.library)?;
            record::write(&transaction, Record::Workspace, &())?;
            settle_blobs(&transaction, draft, progress)?;
            Ok(transaction.commit()?)
        });
        if let Err(error) = created {
            if store.is_blank() == Ok(true) {
                drop(store);
                // The error that matters is the first one.
                let _ = std::fs::remove_file(path);
            }
            return Err(error);
        }
        Ok(store)
    }

    /// Fails with [`Error::Outdated`] where another program has changed the project since the draft began.
    /// `rewrite` gets to change the workspace in the same transaction.
    pub fn commit(
        &self,
        draft: &Draft,
        history: History,
        rewrite: Option<Rewrite>,
        progress: &Progress,
    ) -> Result<()> {
        self.write(|db| {
            if self.read_placed::<Manifest>(db, Record::Manifest)? != draft.base.manifest
                || self.read_placed::<Library>(db, Record::Library)? != draft.base.library
            {
                return Err(Error::Outdated.into());
            }
            if draft.manifest != draft.base.manifest {
                self.write_placed(db, Record::Manifest, &draft.manifest)?;
                if history == History::Push {
                    self.write_placed(db, Record::Previous, &draft.base.manifest)?;
                }
            }
            if history == History::Clear {
                record::write(db, Record::Previous, &())?;
            }
            if draft.library != draft.base.library {
                self.write_placed(db, Record::Library, &draft.library)?;
            }
            if let Some(rewrite) = rewrite {
                // One that cannot be read cannot be searched either, and goes.
                let mut workspace = record::read(db, Record::Workspace).unwrap_or_default();
                rewrite(&mut workspace)?;
                record::write(db, Record::Workspace, &workspace)?;
            }
            settle_blobs(db, draft, progress)
        })
    }

    fn write_placed(&self, db: &Connection, record: Record, placed: &impl Placed) -> Result<(), Failure> {
        let mut placed = placed.clone();
        *placed.home() = Some(self.home.to_string_lossy().into_owned().into());
        record::write(db, record, &placed)
    }
}

pub type Rewrite<'a> = &'a dyn Fn(&mut serde_json::Value) -> Result<()>;

/// Readable by its owner alone. SQLite gives its journal the same permissions, and reports any failure here.
fn create_private(path: &Path) {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let _ = options.write(true).create_new(true).open(path);
}

/// Leaves in the file exactly the blobs that its records name.
fn settle_blobs(db: &Connection, draft: &Draft, progress: &Progress) -> Result<(), Failure> {
    let needed = record::blobs_in_use(db)?;
    let mut select = db.prepare("SELECT id FROM blobs")?;
    let present = select.query_map([], |row| Ok(BlobId(u128::from_be_bytes(row.get(0)?))))?;
    let present: BTreeSet<BlobId> = present.collect::<Result<_, _>>()?;
    for id in present.difference(&needed) {
        db.prepare_cached("DELETE FROM blobs WHERE id = ?1")?.execute([id.0.to_be_bytes()])?;
    }
    for id in needed.difference(&present) {
        progress.check()?;
        let bytes = draft.blobs.get(*id).ok_or(Error::Outdated)?;
        db.prepare_cached("INSERT INTO blobs (id, bytes) VALUES (?1, ?2)")?
            .execute((id.0.to_be_bytes(), &**bytes))?;
    }
    Ok(())
}
