//! Takes forgotten uids and addresses out of anything that is saved as JSON: rules, notes, the workspace.

use foldhash::HashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::model::{
    Aggregate, ColumnId, Comparison, Condition, Error, Forgotten, Measure, Result, RowTest, Test, Value,
    composed, could_name_a_user, fold_case, is_distinctive, normalize_key,
};

/// Matches nobody, so a rule means what it did for everyone else.
const FORGOTTEN: &str = "(forgotten)";
/// A uid or an address is looked for in a word with up to this many parts, as `request_C-42.csv` has.
const MOST_PARTS: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Scrubber {
    /// Composed.
    pub(super) uids: HashSet<String>,
    /// E-mail addresses that only the forgotten had, with their case folded.
    pub(super) addresses: HashSet<String>,
    /// Their names, streets and the like, each of which means them only in its own column.
    pub(super) personal: HashSet<(ColumnId, String)>,
    /// Columns of products, orders and keys, whose codes may happen to be spelled like a uid.
    pub(super) impersonal: HashSet<ColumnId>,
}

/// What a test is about.
#[derive(Clone, Copy, PartialEq)]
enum About {
    Uid,
    Column(ColumnId),
    Other,
}

impl About {
    /// `None` unless `json` is a condition or a test on rows.
    fn of(json: &Json) -> Option<Self> {
        let of_condition = |condition| match condition {
            Condition::Uid(_) => Self::Uid,
            Condition::Measure(
                Measure::Attribute(column) | Measure::Aggregate { aggregate: Aggregate::Of(_, column), .. },
                _,
            ) => Self::Column(column),
            _ => Self::Other,
        };
        match RowTest::deserialize(json) {
            Ok(RowTest::Uid(_)) => Some(Self::Uid),
            Ok(RowTest::Cell(column, _)) => Some(Self::Column(column)),
            _ => Condition::deserialize(json).ok().map(of_condition),
        }
    }
}

/// Whether `saved` holds a forgotten uid, the mark that scrubbing leaves, or an address, which may be theirs.
pub fn mentions_forgotten(saved: &impl Serialize, forgotten: &Forgotten) -> bool {
    fn mentions(json: &Json, forgotten: &Forgotten) -> bool {
        match json {
            Json::Array(items) => items.iter().any(|item| mentions(item, forgotten)),
            Json::Object(fields) => fields.values().any(|field| mentions(field, forgotten)),
            Json::String(text) => {
                text == FORGOTTEN || text.contains('@') || forgotten.contains(&normalize_key(text))
            }
            _ => false,
        }
    }
    serde_json::to_value(saved).is_ok_and(|json| mentions(&json, forgotten))
}

impl Scrubber {
    pub(super) fn has_uid(&self, uid: &str) -> bool {
        self.uids.contains(&*composed(uid))
    }

    pub fn scrub<T: Serialize + DeserializeOwned>(&self, saved: &mut T) -> Result<()> {
        let rewritten = serde_json::to_value(&*saved).and_then(|mut json| {
            self.visit(&mut json, About::Other)?;
            serde_json::from_value(json)
        });
        *saved =
            rewritten.map_err(|error| Error::invalid(format!("cannot rewrite a saved rule: {error}")))?;
        Ok(())
    }

    fn visit(&self, json: &mut Json, subject: About) -> serde_json::Result<()> {
        if let Ok(mut test) = Test::deserialize(&*json) {
            self.scrub_test(&mut test, subject);
            *json = serde_json::to_value(test)?;
            return Ok(());
        }
        let subject = About::of(json).unwrap_or(subject);
        match json {
            Json::Array(items) => items.iter_mut().try_for_each(|item| self.visit(item, subject))?,
            Json::Object(fields) => fields.values_mut().try_for_each(|field| self.visit(field, subject))?,
            Json::String(text) => *text = self.without_mentions(text),
            _ => {}
        }
        Ok(())
    }

    /// A bound or a pattern such as `test%` also decides for other users, and so must stay.
    fn scrub_test(&self, test: &mut Test, subject: About) {
        let values = match test {
            Test::Compare(Comparison::Equal, value) => std::slice::from_mut(value),
            Test::In(values) => values,
            Test::Like(pattern) => {
                let plain = pattern.trim_matches('%').replace("\\_", "_");
                let is_exact = !pattern.replace("\\_", "").contains(['%', '_']);
                if (is_exact || plain.contains('@')) && self.is_theirs(&plain, subject) {
                    FORGOTTEN.clone_into(pattern);
                }
                return;
            }
            _ => return,
        };
        for value in values {
            if matches!(value, Value::Text(text) if self.is_theirs(text, subject)) {
                *value = Value::text(FORGOTTEN);
            }
        }
    }

    fn is_theirs(&self, text: &str, subject: About) -> bool {
        match subject {
            About::Uid => self.has_uid(&normalize_key(text)),
            About::Column(column) if self.personal.contains(&(column, fold_case(text.trim()).into())) => true,
            About::Column(column) if !could_name_a_user(text, self.impersonal.contains(&column)) => false,
            _ => self.can_only_be_theirs(text.trim()),
        }
    }

    fn can_only_be_theirs(&self, text: &str) -> bool {
        is_distinctive(text)
            && (self.has_uid(&normalize_key(text)) || self.addresses.contains(&*fold_case(text)))
    }

    /// Free text, such as a note or a file's name, less the words that can be nothing but a forgotten user's.
    fn without_mentions(&self, text: &str) -> String {
        let ends_word = |c: char| c.is_whitespace() || ",;:'\"()[]/\\".contains(c);
        let without_mention = |word: &str| {
            let breaks = word.match_indices(|c| ends_word(c) || "_-.!?".contains(c)).take(MOST_PARTS);
            let breaks = Vec::from_iter(breaks.map(|(at, mark)| (at, at + mark.len())));
            let starts = std::iter::once(0).chain(breaks.iter().map(|(_, after)| *after));
            let ends = || breaks.iter().map(|(before, _)| *before).chain([word.len()]).rev();
            let mut runs = starts.flat_map(|start| ends().filter_map(move |end| word.get(start..end)));
            let mention = runs.find(|run| run.trim() == *run && self.can_only_be_theirs(run));
            mention.map_or_else(|| word.to_owned(), |mention| word.replace(mention, FORGOTTEN))
        };
        text.split_inclusive(ends_word).map(without_mention).collect()
    }
}
