//! Takes forgotten uids and addresses out of anything that is saved as JSON: rules, notes, the workspace.

use foldhash::HashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::model::{ColumnId, Error, Result, fold_case, is_distinctive, normalize_key};

/// Matches nobody, so a rule means what it did for everyone else.
const FORGOTTEN: &str = "(forgotten)";

#[derive(Clone, Debug, Default)]
pub struct Scrubber {
    pub(super) uids: HashSet<String>,
    /// E-mail addresses that only the forgotten had, with their case folded.
    pub(super) addresses: HashSet<String>,
    /// Their names, streets and the like, each of which means them only in its own column.
    pub(super) personal: HashSet<(ColumnId, String)>,
}

/// What the test that a text lies in is about.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Uid,
    Column(ColumnId),
    Other,
}

impl Scrubber {
    pub fn scrub<T: Serialize + DeserializeOwned>(&self, saved: &mut T) -> Result<()> {
        let failed =
            |error: serde_json::Error| Error::invalid(format!("cannot rewrite a saved rule: {error}"));
        let mut json = serde_json::to_value(&*saved).map_err(failed)?;
        self.visit(&mut json, "", Subject::Other);
        *saved = serde_json::from_value(json).map_err(failed)?;
        Ok(())
    }

    /// `key` is the nearest above `json`.
    fn visit(&self, json: &mut Json, key: &str, subject: Subject) {
        match json {
            Json::Array(items) => {
                let first = items.first().filter(|_| ["cell", "measure"].contains(&key));
                let column = first
                    .and_then(|first| ColumnId::deserialize(first.get("attribute").unwrap_or(first)).ok());
                items
                    .iter_mut()
                    .for_each(|item| self.visit(item, key, column.map_or(subject, Subject::Column)));
            }
            Json::Object(fields) => {
                for (key, field) in fields {
                    self.visit(field, key, if key == "uid" { Subject::Uid } else { subject });
                }
            }
            Json::String(text) if ["text", "like"].contains(&key) => {
                let plain = text.trim_matches('%').replace("\\_", "_");
                let folded = fold_case(plain.trim()).into_owned();
                let is_uid = self.uids.contains(&*normalize_key(&plain));
                let is_theirs = match subject {
                    Subject::Uid => is_uid,
                    Subject::Column(column) if self.personal.contains(&(column, folded.clone())) => true,
                    _ => (is_uid && is_distinctive(&plain)) || self.addresses.contains(&folded),
                };
                if is_theirs {
                    FORGOTTEN.clone_into(text);
                }
            }
            Json::String(text) => *text = self.without_mentions(text),
            _ => {}
        }
    }

    /// Free text, such as a note, less the words that can be nothing but a forgotten user's.
    fn without_mentions(&self, text: &str) -> String {
        let ends_word = |c: char| c.is_whitespace() || ",;:'\"()[]/\\".contains(c);
        let pieces = text.split_inclusive(ends_word).map(|piece| {
            let word = piece.trim_end_matches(ends_word).trim_end_matches(['.', '!', '?']);
            let is_known =
                || self.uids.contains(&*normalize_key(word)) || self.addresses.contains(&*fold_case(word));
            if is_distinctive(word) && is_known() {
                piece.replacen(word, FORGOTTEN, 1)
            } else {
                piece.to_owned()
            }
        });
        pieces.collect()
    }
}
