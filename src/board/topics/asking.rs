//! What a topic is answered from: a crowd, a lens and a scope.

use crate::analysis::{Against, Scope};
use crate::model::{Catalog, Definition, Error, Focus, Measure, Pin, Reach, Result, Rule, Since, Table};
use crate::words::{self, Notation};

/// Of a pinned card's table.
const MOST_ROWS: usize = 1_000;

/// A pin, fitted to the project as it is now.
pub struct Asking<'a> {
    pub scope: &'a Scope,
    pub catalog: Catalog<'a>,
    pub focus: Focus<'a>,
    pub crowd: &'a Rule,
    pub crowd_name: &'a str,
    /// `None` where the crowd is the baseline itself.
    pub baseline: Option<Rule>,
    pub baseline_name: &'a str,
    /// `None` for a card that is copied or saved by itself, and then whole.
    pub since: Option<Since>,
}

impl<'a> Asking<'a> {
    pub fn new(scope: &'a Scope, pin: &'a Pin, since: Option<Since>) -> Result<Self> {
        let catalog = scope.snapshot.catalog();
        let (focus, (baseline, baseline_name)) = (pin.lens.focus(catalog), pin.lens.baseline(catalog));
        // The window does without a filter whose column has gone, in plain sight. A report must not.
        for column in pin.lens.filter.columns().into_iter().filter(|_| since.is_some()) {
            catalog.manifest.column(column)?;
        }
        let saved = catalog.library.crowds.iter().find(|saved| Rule::saved(saved.id) == pin.crowd);
        let unsaved_name = if pin.crowd.is_true() { "Everyone" } else { "This crowd" };
        let is_same = pin.crowd == baseline || pin.crowd.is_true() && baseline.is_true();
        Ok(Self {
            scope,
            catalog,
            focus,
            crowd: &pin.crowd,
            crowd_name: saved.map_or(unsaved_name, |saved| &saved.name),
            baseline: (!is_same).then_some(baseline),
            baseline_name,
            since,
        })
    }

    pub fn crowd_in_words(&self) -> String {
        let saved = self.catalog.library.crowds.iter().find(|saved| Rule::saved(saved.id) == *self.crowd);
        let rule = match saved.map(|saved| &saved.definition) {
            Some(Definition::Rule(rule)) => rule,
            Some(Definition::List(_)) => return self.crowd_name.to_owned(),
            None => self.crowd,
        };
        words::crowd_caption(saved.map(|saved| &*saved.name), rule, self.catalog, self.scope.as_of)
    }

    /// The baseline's name as it stands in a sentence.
    pub fn others(&self) -> &str {
        if self.baseline.as_ref().is_none_or(Rule::is_true) { "everyone" } else { self.baseline_name }
    }

    pub fn against<Q>(&self, question: Q) -> Against<Q> {
        Against { question, baseline: self.baseline.clone() }
    }

    pub fn most_rows(&self) -> usize {
        self.since.map_or(usize::MAX, |_| MOST_ROWS)
    }

    pub fn cut_at(&self, rows: usize) -> Option<String> {
        (rows >= self.most_rows())
            .then(|| format!("Only the first {} are kept", words::count(MOST_ROWS as u64)))
    }

    pub fn measure(&self) -> Result<Measure> {
        self.focus.measure().ok_or_else(|| Error::invalid("this needs a number to measure"))
    }

    pub fn notation(&self, measure: &Measure) -> Notation {
        Notation::of_measure(measure, self.catalog)
    }

    /// The lens's measure, where it can be added up.
    pub fn summed(&self) -> Option<Measure> {
        let is_number =
            |measure: &Measure| self.catalog.measure_type(measure).is_ok_and(|found| found.is_number());
        self.focus.measure().filter(|measure| is_number(measure) && self.notation(measure) == Notation::Plain)
    }

    pub fn about_measure(&self) -> Vec<String> {
        let caption = |measure| words::measure_caption(&measure, self.catalog, self.scope.as_of);
        self.focus.measure().map(caption).unwrap_or_default()
    }

    pub fn about_rows(&self, table: &Table, reach: Reach) -> Vec<String> {
        words::rows_caption(&self.focus, table, reach, self.scope.as_of)
    }
}
