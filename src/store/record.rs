//! The named JSON records of a project file, each with its checksum.

use std::collections::BTreeSet;

use rusqlite::Connection;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::failure::Failure;
use super::migrate::{self, FORMAT_VERSION, Record, version};
use super::record;
use crate::model::{BlobId, Error, Library, Manifest, limits};

/// Well past what the deepest allowed rule needs, and well within the stack.
const MAX_NESTING: usize = 1024;

pub fn read<T: DeserializeOwned>(db: &Connection, record: Record) -> Result<T, Failure> {
    let select = "SELECT json, checksum FROM records WHERE name = ?1";
    let (json, checksum): (Vec<u8>, [u8; 16]) =
        db.query_row(select, [record.name()], |row| row.try_into())?;
    let damaged = |cause: &str| Error::Damaged(format!("its {} {cause}", record.name()));
    if checksum != record.checksum(&json) {
        return Err(damaged("has changed").into());
    }
    if limits::json_nesting(&json) > MAX_NESTING {
        return Err(damaged("is nested too deeply").into());
    }
    let mut reader = serde_json::Deserializer::from_slice(&json);
    // The default limit is below the depth that rules may have.
    reader.disable_recursion_limit();
    // The checksum holds, so what cannot be read was written by a program that knew more.
    match migrate::version(db)? {
        FORMAT_VERSION => T::deserialize(&mut reader).map_err(|_| Failure::TooNew),
        version @ 1..FORMAT_VERSION => {
            let mut json = Json::deserialize(&mut reader).map_err(|_| Failure::TooNew)?;
            migrate::bring_up_to_date(record, &mut json, version);
            T::deserialize(json).map_err(|_| Failure::TooNew)
        }
        _ => Err(Failure::TooNew),
    }
}

pub fn write(db: &Connection, record: Record, value: &impl Serialize) -> Result<(), Failure> {
    let json = serde_json::to_vec(value).map_err(|error| Error::invalid(error.to_string()))?;
    limits::check("the nesting of rules", limits::json_nesting(&json), MAX_NESTING)?;
    let insert = "INSERT OR REPLACE INTO records (name, json, checksum) VALUES (?1, ?2, ?3)";
    db.execute(insert, (record.name(), &json, record.checksum(&json)))?;
    Ok(())
}

pub fn blobs_in_use(db: &Connection) -> Result<BTreeSet<BlobId>, Failure> {
    let manifests = [Some(read::<Manifest>(db, Record::Manifest)?), read(db, Record::Previous)?];
    let library: Library = read(db, Record::Library)?;
    Ok(manifests.iter().flatten().flat_map(Manifest::blobs).chain(library.blobs()).collect())
}

/// Comes first in each transaction that writes.
pub fn upgrade_file(db: &Connection) -> Result<(), Failure> {
    if version(db)? >= FORMAT_VERSION {
        return Ok(());
    }
    for record in [Record::Manifest, Record::Previous, Record::Library] {
        record::write(db, record, &record::read::<Json>(db, record)?)?;
    }
    // The window does without a workspace that it cannot read, and so must this.
    if let Ok(workspace) = record::read::<Json>(db, Record::Workspace) {
        record::write(db, Record::Workspace, &workspace)?;
    }
    Ok(db.pragma_update(None, "user_version", FORMAT_VERSION)?)
}
