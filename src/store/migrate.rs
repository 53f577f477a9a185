//! Brings the records of older format versions up to date: in memory as they are read, and in the file with the
//! first change that is saved. Until then the program that made a project can still open it.

use rusqlite::Connection;
use serde_json::{Value as Json, json};

use super::failure::Failure;
use crate::model::{BlobId, Filter};

/// The first turns a record of version 1 into one of version 2, and so on.
const STEPS: [fn(Record, &mut Json); 1] = [from_version_1];
pub const FORMAT_VERSION: i32 = STEPS.len() as i32 + 1;

pub fn version(db: &Connection) -> Result<i32, Failure> {
    Ok(db.pragma_query_value(None, "user_version", |row| row.get(0))?)
}

pub fn bring_up_to_date(record: Record, json: &mut Json, version: i32) {
    STEPS.iter().skip(version as usize - 1).for_each(|step| step(record, json));
}

fn from_version_1(record: Record, json: &mut Json) {
    match record {
        Record::Library => note_exported_files(json),
        Record::Workspace => gather_the_lens(json),
        Record::Manifest | Record::Previous => {}
    }
}

/// The Activity tab had dates and a filter of its own. They become everyone's if it was on show.
fn gather_the_lens(workspace: &mut Json) {
    let is_on_activity = workspace["tab"] == "activity";
    let Some(Json::Object(work)) = workspace.get_mut("work") else { return };
    let mut lens = json!({ "measure": work.remove("measure"), "baseline": work.remove("baseline") });
    let activity = work.get("analysis").map(|analysis| &analysis["activity"]).filter(|_| is_on_activity);
    if let Some(activity) = activity.filter(|own| !own["range"].is_null() && !own["filter"].is_null()) {
        let rows = json!({ "aggregate": { "table": activity["table"], "aggregate": "rows", "filter": Filter::TRUE } });
        lens["measure"] = if activity["table"].is_null() { Json::Null } else { rows };
        (lens["dates"], lens["filter"]) = (activity["range"].clone(), activity["filter"].clone());
    }
    work.insert("lens".to_owned(), lens);
}

/// Version 1 kept no list of its files. It named a campaign after its file, which by default lay beside the project.
fn note_exported_files(library: &mut Json) {
    let Some(Json::Object(campaigns)) = library.get_mut("campaigns") else { return };
    let mut written = Vec::new();
    for campaign in campaigns.get("exports").and_then(Json::as_array).into_iter().flatten() {
        let name = campaign["name"].as_str().unwrap_or_default();
        for group in
            campaign["groups"].as_array().into_iter().flatten().filter(|group| group["held_out"] == false)
        {
            let group = group["name"].as_str().filter(|group| !group.is_empty());
            let stem = group.map_or(name.to_owned(), |group| format!("{name}-{group}"));
            written.extend(["csv", "xlsx"].map(|ending| json!({ "path": format!("{stem}.{ending}") })));
        }
    }
    campaigns.insert("written".to_owned(), written.into());
}

/// Every project has all four, so one that is missing means damage.
#[derive(Clone, Copy)]
pub enum Record {
    Manifest,
    Previous,
    Library,
    Workspace,
}

impl Record {
    pub fn name(self) -> &'static str {
        match self {
            Self::Manifest => "manifest",
            Self::Previous => "previous",
            Self::Library => "library",
            Self::Workspace => "workspace",
        }
    }

    pub fn checksum(self, json: &[u8]) -> [u8; 16] {
        BlobId::of(&[self.name().as_bytes(), json].concat()).0.to_be_bytes()
    }
}
