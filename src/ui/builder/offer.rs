//! One entry of the menu behind "+ Rule".

use crate::analysis::NamedField;
use crate::model::{Rule, fold_case};
use crate::ui::command::LibraryTask;

#[derive(Clone)]
pub enum Choice {
    Rule(Rule),
    /// Its value is chosen in a second step, so that no rule is ever half made.
    Text(NamedField),
    Uid,
    Dialog(LibraryTask),
}

pub struct Offer {
    pub label: String,
    /// Other words that someone may look for it by.
    aliases: String,
    pub choice: Choice,
}

impl Offer {
    pub(super) fn new(label: impl Into<String>, choice: Choice) -> Self {
        Self { label: label.into(), aliases: String::new(), choice }
    }

    pub(super) fn rule(label: impl Into<String>, rule: Rule) -> Self {
        Self::new(label, Choice::Rule(rule))
    }

    pub(super) fn also(self, aliases: &str) -> Self {
        Self { aliases: format!("{} {aliases}", self.aliases), ..self }
    }

    /// Lowest for what is named as `search` is, which Enter then takes.
    pub fn distance(&self, search: &str) -> impl Ord + use<> {
        let label = fold_case(&self.label);
        (label != search, !label.starts_with(search))
    }

    /// `search` has its case folded.
    pub fn matches(&self, search: &str) -> bool {
        let text = format!("{} {}", self.label, self.aliases);
        let text = fold_case(&text);
        search.split_whitespace().all(|word| text.contains(word))
    }
}
