//! What a screen is given to draw from, and the commands that it queues in return.

use std::cell::RefCell;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use eframe::egui::{AsIdSalt, Id};

use super::command::Command;
use super::logins::Logins;
use super::places::Places;
use super::work::{Answer, Answers, ServerAnswers, Work};
use crate::analysis::{Against, Question, ScaleUp, Scope};
use crate::board::Topic;
use crate::model::{
    Catalog, ColumnId, CrowdId, Day, Decimal, Definition, Error, Focus, Measure, Pin, Progress, Result, Rule,
    SavedCrowd, TableKind,
};
use crate::project::{Key, Project, Snapshot};
use crate::words::{self, Notation};

/// What is there with or without an open project.
pub struct Shell {
    pub places: Places,
    pub project: Option<Arc<Project>>,
    pub logins: Logins,
    commands: RefCell<Vec<Command>>,
}

impl Shell {
    pub(super) fn new(places: Places) -> Self {
        Self { logins: Logins::new(&places), places, project: None, commands: RefCell::default() }
    }

    /// Carried out at the end of this pass.
    pub fn send(&self, command: Command) {
        self.commands.borrow_mut().push(command);
    }

    pub(super) fn take_commands(&self) -> Vec<Command> {
        self.commands.take()
    }
}

/// The open project, as it stands for one pass.
pub struct View<'a> {
    pub shell: &'a Shell,
    pub project: &'a Arc<Project>,
    pub snapshot: &'a Arc<Snapshot>,
    /// The chosen date, or else the latest in the data; `None` without dated rows.
    pub as_of: Option<Day>,
    pub crowd: Rule,
    pub crowd_name: String,
    /// The dates and rows of the bar above the tabs.
    pub focus: Focus<'a>,
    /// What the figures are about, within those; `None` where the project has no number to measure.
    pub measure: Option<Measure>,
    /// Whom the crowd is compared against.
    pub baseline: Rule,
    pub baseline_name: String,
    pub(super) baseline_id: Option<CrowdId>,
    pub(super) answers: &'a Answers,
    pub(super) server: &'a ServerAnswers,
    pub(super) revision: u64,
}

impl<'a> View<'a> {
    pub(super) fn new(
        shell: &'a Shell,
        project: &'a Arc<Project>,
        snapshot: &'a Arc<Snapshot>,
        work: &Work,
        answers: &'a Answers,
        server: &'a ServerAnswers,
        revision: u64,
    ) -> Self {
        let (baseline, baseline_name) = work.lens.baseline(snapshot.catalog());
        let crowd = work.sheet.rule();
        let unsaved_name = if crowd.is_true() { "Everyone" } else { "New crowd" };
        let saved = work.saved_as.and_then(|id| snapshot.library.crowd(id).ok());
        let focus = work.lens.focus(snapshot.catalog());
        Self {
            shell,
            project,
            snapshot,
            as_of: snapshot.manifest.default_as_of().map(|latest| work.as_of.unwrap_or(latest)),
            crowd,
            crowd_name: saved.map_or(unsaved_name, |saved| &saved.name).to_owned(),
            measure: focus.measure(),
            focus,
            baseline,
            baseline_name: baseline_name.to_owned(),
            baseline_id: work.lens.baseline,
            answers,
            server,
            revision,
        }
    }

    pub fn catalog(&self) -> Catalog<'a> {
        self.snapshot.catalog()
    }

    /// Whether the project has users tables or lists, which read the same as of any date.
    pub fn has_timeless(&self) -> bool {
        let is_list = |saved: &SavedCrowd| matches!(saved.definition, Definition::List(_));
        self.snapshot.manifest.tables_of(TableKind::Users).next().is_some()
            || self.snapshot.library.crowds.iter().any(is_list)
    }

    /// How the measure on show reads.
    pub fn notation(&self) -> Notation {
        self.measure.as_ref().map(|measure| Notation::of_measure(measure, self.catalog())).unwrap_or_default()
    }

    /// How many spellings a text column has, also where it is looked up.
    pub fn values_in(&self, column: ColumnId) -> u32 {
        self.snapshot.values_in(column)
    }

    pub fn send(&self, command: Command) {
        self.shell.send(command);
    }

    /// Changes whenever an answer arrives.
    pub fn answers_so_far(&self) -> u64 {
        self.answers.so_far()
    }

    /// The baseline, unless the crowd is the baseline itself and there is nothing to compare.
    pub fn other_baseline(&self) -> Option<&Rule> {
        let is_same = self.crowd == self.baseline || self.crowd.is_true() && self.baseline.is_true();
        (!is_same).then_some(&self.baseline)
    }

    /// A card about the crowd on show, through the lens as it stands.
    pub fn pin(&self, title: &str, topic: &Topic) -> Pin {
        let (crowd, lens) = (self.crowd.clone(), self.focus.lens(self.baseline_id));
        Pin { title: title.to_owned(), crowd, lens, topic: topic.stored(), ..Pin::default() }
    }

    /// A question about the crowd, and the same about the baseline.
    pub fn against<Q>(&self, question: Q) -> Against<Q> {
        Against { question, baseline: self.other_baseline().cloned() }
    }

    /// Asks on the worker; call it in every pass that shows the answer. `place` names the spot on screen. The
    /// work is done again only when the question, the data or the as-of date changes.
    pub fn ask<Q>(&self, place: impl AsIdSalt, question: Q) -> Answer<Q::Answer>
    where
        Q: Question<Answer: Send + Sync + 'static> + Hash + Send + 'static,
    {
        self.ask_with(place, question, |scope, question| scope.ask(question))
    }

    /// Like [`Self::ask`], for questions that follow from one another's answers.
    pub fn ask_with<I: Hash + Send + 'static, T: Send + Sync + 'static>(
        &self,
        place: impl AsIdSalt,
        input: I,
        work: fn(&Scope, &I) -> Result<T>,
    ) -> Answer<T> {
        self.answer(Id::unique(place), input, work)
    }

    /// The percentage of the users that a linked project holds.
    pub fn sample(&self) -> Option<Decimal> {
        self.snapshot.manifest.sample()
    }

    /// In a linked project: where the figures of [`Self::ask_exact`] have come from.
    pub fn source_of(&self, is_exact: bool) -> Option<String> {
        self.sample().map(
            |percent| if is_exact { words::EXACT_MARK.to_owned() } else { words::estimate_mark(percent) },
        )
    }

    /// One such figure, with a sign where it is an estimate.
    pub fn mark(&self, is_exact: bool, figure: String) -> String {
        if self.sample().is_some() && !is_exact { format!("≈{figure}") } else { figure }
    }

    /// For counts and reports. In a linked project an estimate comes at once, and the server's answer follows.
    pub fn ask_exact<Q>(&self, place: impl AsIdSalt, question: Q) -> Answer<Q::Answer>
    where
        Q: Question<Answer: ScaleUp + Send + Sync + 'static> + Clone + Hash + Send + 'static,
    {
        let Some(percent) = self.sample() else { return self.ask(place, question) };
        let id = Id::unique(place);
        let estimate = self.answer(id, question.clone(), move |scope, question| {
            let mut answer = scope.ask(question)?;
            answer.scale_up(percent);
            Ok(answer)
        });
        let (key, is_sound) = (self.key(&question), estimate.is_current && estimate.error.is_none());
        let work = self.on_server(move |scope| scope.exact().ask(&question));
        let mut exact = self.server.ask(is_sound, Id::unique((id, "exact")), key, work);
        exact.is_exact = true;
        if exact.is_current { exact } else { estimate }
    }

    /// The clock is for `contacted`.
    fn key(&self, input: &impl Hash) -> Key {
        Key::of((input, self.revision, self.as_of, Day::today()))
    }

    fn on_server<T, W: FnOnce(&Scope) -> Result<T> + Send>(
        &self,
        work: W,
    ) -> impl FnOnce(Progress) -> Result<T> + Send + use<T, W> {
        let (project, snapshot, as_of) = (self.project.clone(), self.snapshot.clone(), self.as_of);
        move |progress| work(&project.scope(snapshot, as_of, progress))
    }

    /// The worker never waits for a server. What it finds to need one is done again beside it.
    fn answer<I: Hash + Send + 'static, T: Send + Sync + 'static>(
        &self,
        id: Id,
        input: I,
        work: impl Fn(&Scope, &I) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        let (key, snapshot, as_of) = (self.key(&input), self.snapshot.clone(), self.as_of);
        let shared = Arc::new(Mutex::new((input, work)));
        let work = move |scope: &Scope| {
            let (input, work) = &*shared.lock().unwrap_or_else(PoisonError::into_inner);
            work(scope, input)
        };
        let again = work.clone();
        let own = self.answers.ask(id, key, move |progress| work(&Scope::new(snapshot, as_of, progress)));
        if !matches!(own.error, Some(Error::NeedsServer(_))) {
            return own;
        }
        let settled = self.server.ask(own.is_current, id, key, self.on_server(again));
        if settled.is_current || self.server.may_ask() { settled } else { own }
    }
}
