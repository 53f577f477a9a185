//! Takes forgotten uids and addresses out of anything that is saved as JSON: rules, notes, the workspace.

use foldhash::HashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::model::{Error, Result, fold_case, is_distinctive, normalize_key};

/// Matches nobody, so a rule means what it did for everyone else.
const FORGOTTEN: &str = "(forgotten)";

#[derive(Clone, Debug, Default)]
pub struct Scrubber {
    pub(super) uids: HashSet<String>,
    /// Addresses and names that only the forgotten had, with their case folded.
    pub(super) personal: HashSet<String>,
}

impl Scrubber {
    pub fn scrub<T: Serialize + DeserializeOwned>(&self, saved: &mut T) -> Result<()> {
        let failed =
            |error: serde_json::Error| Error::invalid(format!("cannot rewrite a saved rule: {error}"));
        let mut json = serde_json::to_value(&*saved).map_err(failed)?;
        self.visit(&mut json, "", false);
        *saved = serde_json::from_value(json).map_err(failed)?;
        Ok(())
    }

    /// `key` is the nearest above `json`, and `tests_uid` says whether it lies in a test on the uid.
    fn visit(&self, json: &mut Json, key: &str, tests_uid: bool) {
        match json {
            Json::Array(items) => items.iter_mut().for_each(|item| self.visit(item, key, tests_uid)),
            Json::Object(fields) => {
                fields.iter_mut().for_each(|(key, field)| self.visit(field, key, tests_uid || key == "uid"));
            }
            Json::String(text) if ["text", "like"].contains(&key) => {
                let plain = text.trim_matches('%').replace("\\_", "_");
                let is_uid =
                    self.uids.contains(&*normalize_key(&plain)) && (tests_uid || is_distinctive(&plain));
                if is_uid || (!tests_uid && self.personal.contains(&*fold_case(plain.trim()))) {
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
                || self.uids.contains(&*normalize_key(word)) || self.personal.contains(&*fold_case(word));
            if is_distinctive(word) && is_known() {
                piece.replacen(word, FORGOTTEN, 1)
            } else {
                piece.to_owned()
            }
        });
        pieces.collect()
    }
}
