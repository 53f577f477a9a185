//! What stops an import: a question for the analyst, or an error.

use std::sync::Arc;

use super::Choices;
use crate::import::cell;
use crate::model::Error;

#[derive(Clone, Default)]
pub struct Question {
    pub text: String,
    /// None where only a change to the file, or a choice of its own, can help.
    pub answers: Vec<Answer>,
    /// The currencies that the analyst may give rates for.
    pub currencies: Vec<String>,
    /// The first of the cells that it is about.
    pub cells: Vec<BadCell>,
    pub need: Need,
}

/// How much an answer is needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The first answer stands unless another is given.
    Optional,
    /// The first answer is the likeliest, and is there to be confirmed.
    Likely,
    /// Nothing tells. The first answer is tried, but only to find what else there is to ask.
    #[default]
    Open,
    /// What else there is to ask depends on the answer.
    First,
}

#[derive(Clone)]
pub struct Answer {
    pub label: String,
    /// The same answer on the command line.
    pub flag: String,
    /// How the file reads with this answer.
    pub example: Option<String>,
    change: Arc<dyn Fn(&mut Choices) + Send + Sync>,
}

#[derive(Clone)]
pub struct BadCell {
    /// Its file, line, column and text, in words.
    pub place: String,
    /// Which of the import's files.
    pub file: usize,
    pub line: u64,
    pub column: String,
    pub text: String,
    /// The cells of its row, by their columns' names.
    pub row: Vec<(String, String)>,
}

impl Question {
    pub(in crate::import) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub(in crate::import) fn with(self, need: Need) -> Self {
        Self { need, ..self }
    }

    pub(in crate::import) fn answer(
        mut self,
        label: impl Into<String>,
        flag: impl Into<String>,
        change: impl Fn(&mut Choices) + Send + Sync + 'static,
    ) -> Self {
        let (label, flag) = (label.into(), flag.into());
        self.answers.push(Answer { label, flag, example: None, change: Arc::new(change) });
        self
    }

    /// Gives the last answer an example.
    pub(in crate::import) fn showing(mut self, example: String) -> Self {
        if let Some(answer) = self.answers.last_mut() {
            answer.example = Some(example);
        }
        self
    }

    /// The question as the command line's refusal.
    pub fn refusal(&self) -> Error {
        Error::Invalid(self.with_flags())
    }

    pub fn with_flags(&self) -> String {
        const WIDEST_ALIGNED: usize = 44;
        let mut text = self.text.clone();
        text.extend(self.cells.iter().skip(1).map(|cell| format!("\n  also {}", cell.place)));
        let widths = self.answers.iter().map(|answer| answer.flag.chars().count());
        let width = widths.filter(|width| *width <= WIDEST_ALIGNED).max().unwrap_or(0);
        for answer in &self.answers {
            text += &format!("\n  {:width$}  {}", answer.flag, answer.label);
            text.extend(answer.example.iter().map(|example| format!(": {example}")));
        }
        if let Some(currency) = self.currencies.last() {
            text += &format!(
                "\n  Add {} for each currency to convert.",
                flag("rate", &format!("{currency}=0.9"))
            );
        }
        text
    }
}

impl Answer {
    pub fn apply(&self, choices: &mut Choices) {
        (self.change)(choices);
    }
}

/// A flag and its value, as typed in a shell.
pub fn flag(name: &str, value: &str) -> String {
    let plain = !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "=_.-".contains(c));
    let quoted = shlex::try_quote(value).ok().filter(|_| !plain);
    format!("--{name} {}", quoted.as_deref().unwrap_or(value))
}

/// A cell in a message: in quotes, on one line, and not too long.
pub fn quoted(cell: &str) -> String {
    format!("\"{}\"", clipped(cell))
}

/// The start of a cell, on one line.
pub fn clipped(cell: &str) -> String {
    const SHOWN: usize = 80;
    let cell = cell.trim_start_matches(cell::NATIVE);
    let start: String = cell.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    start + if cell.chars().nth(SHOWN).is_some() { "…" } else { "" }
}

pub type Step<T> = Result<T, Stop>;

pub enum Stop {
    Ask(Question),
    /// A cell does not fit. Asked only if a survey of all the cells leads to the same guess.
    Doubt(Question),
    Fail(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Fail(error)
    }
}

impl From<Question> for Stop {
    fn from(question: Question) -> Self {
        Self::Ask(question)
    }
}

impl Stop {
    pub fn refusal(self) -> Error {
        match self {
            Stop::Ask(question) | Stop::Doubt(question) => question.refusal(),
            Stop::Fail(error) => error,
        }
    }
}

pub fn refuse<T>(message: impl Into<String>) -> Step<T> {
    Err(Stop::Fail(Error::invalid(message)))
}
