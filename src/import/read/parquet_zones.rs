//! The time zones of a Parquet file's columns, which only the Arrow schema in its footer has.

use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::HashMap;
use jiff::tz::TimeZone;
use parquet::file::metadata::FileMetaData;
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{FieldRef, MessageHeaderRef, MessageRef, TypeRef};

use crate::model::time_zone;

/// By the names of the columns. UTC is what writers put for want of a zone, so it is none.
pub fn zones(metadata: &FileMetaData) -> HashMap<String, TimeZone> {
    let read = || {
        let entry = metadata.key_value_metadata()?.iter().find(|entry| entry.key == "ARROW:schema")?;
        let bytes = BASE64_STANDARD.decode(entry.value.as_ref()?).ok()?;
        // A marker and a length may come before the message.
        let message = if bytes.starts_with(&[0xff; 4]) { bytes.get(8..)? } else { &bytes };
        let MessageHeaderRef::Schema(schema) = MessageRef::read_as_root(message).ok()?.header().ok()?? else {
            return None;
        };
        Some(schema.fields().ok()??.iter().flatten().filter_map(zone_of).collect())
    };
    read().unwrap_or_default()
}

fn zone_of(field: FieldRef) -> Option<(String, TimeZone)> {
    let TypeRef::Timestamp(timestamp) = field.type_().ok()?? else { return None };
    let name = timestamp.timezone().ok()?.filter(|name| !["UTC", "Etc/UTC", "+00:00"].contains(name))?;
    Some((field.name().ok()??.to_owned(), time_zone(name).ok()?))
}
