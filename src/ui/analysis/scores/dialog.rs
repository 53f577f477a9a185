//! The dialog in which a score's goal is chosen, and which waits while it is learnt.

use eframe::egui::{Context, Ui};

use super::score::Score;
use crate::analysis::{Field, Learn, LearntScore, ProfileFields, Scope};
use crate::model::{
    ColumnId, Definition, Error, Filter, Forecast, Goal, MeasureId, Outcome, Rule, Table, TableKind,
};
use crate::ui::analysis::parts::controls::{chosen_table, footnote};
use crate::ui::command::Command;
use crate::ui::job::Job;
use crate::ui::rules::filter_ui;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look, Tone};
use crate::words::{scores, sentence};

const WIDTH: f32 = 520.0;
/// The days first offered: the most of these that the history allows.
const USUAL_DAYS: [u32; 4] = [90, 30, 14, 7];

pub struct Learning {
    /// The score that is being changed.
    score: Option<MeasureId>,
    /// Where it is empty, the goal gives the name.
    name: String,
    goal: Goal,
    job: Option<Job<LearntScore>>,
    /// Why the goal beside it could not be learnt.
    refusal: Option<(Goal, Error)>,
}

fn is_dated(table: &Table) -> bool {
    table.roles.date.is_some()
}

impl Learning {
    fn new(goal: Goal) -> Self {
        Self { score: None, name: String::new(), goal, job: None, refusal: None }
    }

    /// `None` without dated rows.
    pub(super) fn prediction(view: &View) -> Option<Self> {
        let table = chosen_table(view, is_dated)?;
        let covered =
            table.days().map_or(0, |(first, last)| last.min(view.as_of.unwrap_or(last)).0 - first.0);
        let days = USUAL_DAYS.into_iter().find(|days| 3 * *days as i32 <= covered).unwrap_or(USUAL_DAYS[3]);
        let forecast = Forecast {
            outcome: Outcome::Order,
            days,
            table: table.id,
            filter: Filter::TRUE,
            with: Vec::new(),
        };
        Some(Self::new(Goal::Next(forecast)))
    }

    pub(super) fn likeness(view: &View) -> Self {
        let seed = seeds(view, None).into_iter().next().map(|(rule, _)| rule);
        Self::new(Goal::Like { seed: seed.unwrap_or_default(), without: Vec::new() })
    }

    pub(super) fn change(score: Score) -> Self {
        Self { score: Some(score.id), name: score.name.to_owned(), ..Self::new(score.learnt.goal.clone()) }
    }

    pub(super) fn again(ctx: &Context, view: &View, score: Score) -> Self {
        let mut learning = Self::change(score);
        learning.start(ctx, view);
        learning
    }

    fn start(&mut self, ctx: &Context, view: &View) {
        let (snapshot, as_of, question) = (view.snapshot.clone(), view.as_of, Learn(self.goal.clone()));
        self.job = Some(Job::spawn(ctx, move |progress| {
            Scope::new(snapshot, as_of, progress.clone()).ask(&question)
        }));
        self.refusal = None;
    }

    /// Returns false once it is closed, which cancels the work.
    pub fn ui(&mut self, ui: &Ui, view: &View) -> bool {
        let name =
            if self.name.trim().is_empty() { self.usual_name(view) } else { self.name.trim().to_owned() };
        match Job::finished(&mut self.job) {
            Some(Ok(learnt)) => {
                view.send(save(self.score, name, learnt));
                return false;
            }
            Some(Err(error)) => self.refusal = Some((self.goal.clone(), error)),
            None => {}
        }
        let title = if self.goal.outcome().is_some() { "Predict" } else { "Find look-alikes" };
        widgets::modal(ui, title, WIDTH, |ui| {
            ui.add_enabled_ui(self.job.is_none(), |ui| {
                match &mut self.goal {
                    Goal::Next(forecast) => forecast_ui(ui, view, forecast),
                    Goal::Like { seed, without } => likeness_ui(ui, view, seed, without),
                }
                let hint = format!("Name: {}", self.usual_name(view));
                widgets::text_box(ui, &mut self.name, &hint, ui.available_width());
            });
            let library = &view.snapshot.library;
            let taken = library.measure_named(&name).filter(|named| Some(named.id) != self.score);
            if let Some(named) = taken {
                widgets::notice(
                    ui,
                    Tone::Error,
                    format!("There is already a measure named “{}”.", named.name),
                );
            }
            if let Some((_, error)) = self.refusal.as_ref().filter(|(goal, _)| *goal == self.goal) {
                widgets::notice(ui, Tone::Warning, error);
            }
            self.job.iter().for_each(|job| widgets::progress_bar(ui, job.progress()));
            let has_goal = !matches!(&self.goal, Goal::Like { seed, .. } if seed.is_true());
            let is_ready = self.job.is_none() && taken.is_none() && has_goal;
            widgets::dialog_buttons(ui, |ui| {
                if ui.add_enabled(is_ready, Button::new(Look::Primary, "Learn")).clicked() {
                    self.start(ui, view);
                }
                if widgets::button(ui, "Cancel").clicked() {
                    ui.close();
                }
            });
        })
    }

    fn usual_name(&self, view: &View) -> String {
        let name = match &self.goal {
            Goal::Next(forecast) => {
                format!("{}, {} days", scores::outcome_label(forecast.outcome), forecast.days)
            }
            Goal::Like { seed, .. } => {
                let saved = view.snapshot.library.crowds.iter().find(|saved| Rule::saved(saved.id) == *seed);
                saved.map_or("Likeness".to_owned(), |saved| format!("Like {}", saved.name))
            }
        };
        let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name} ({number})")));
        let is_free = |name: &String| {
            view.snapshot.library.measure_named(name).is_none_or(|own| Some(own.id) == self.score)
        };
        names.find(is_free).unwrap_or_default()
    }
}

fn save(changed: Option<MeasureId>, name: String, LearntScore { formula, learnt }: LearntScore) -> Command {
    Command::edit(move |draft| {
        if let Some(named) = draft.library.measures.iter_mut().find(|named| Some(named.id) == changed) {
            named.name.clone_from(&name);
        }
        draft.library.check_score_name(&name)?;
        let id = draft.library.save_score(&name, formula.clone(), learnt.clone());
        let open = Command::change(move |workspace| workspace.work.analysis.score = Some(id));
        Ok(vec![open, Command::Notify(format!("Learnt “{name}”"))])
    })
}

fn forecast_ui(ui: &mut Ui, view: &View, forecast: &mut Forecast) {
    let manifest = &view.snapshot.manifest;
    let Ok(table) = manifest.table(forecast.table) else { return };
    let outcomes =
        [Outcome::Order, Outcome::Lapse].into_iter().chain(table.roles.amount.map(|_| Outcome::Spend));
    outcomes.for_each(|own| _ = widgets::radio(ui, &mut forecast.outcome, own, scores::outcome_label(own)));
    widgets::chips(ui, |ui| {
        widgets::word(ui, "in the next");
        widgets::count_box(ui, "Days ahead", &mut forecast.days, 1..=3_650);
        widgets::word(ui, "days, in");
        let tables = manifest.tables_of(TableKind::Activity).filter(|table| is_dated(table));
        let tables = Vec::from_iter(tables.map(|table| (table.id, table.name.as_str())));
        if tables.len() == 1 {
            widgets::word(ui, &table.name);
        } else if widgets::choice(ui, "Table of orders", &mut forecast.table, tables) {
            (forecast.filter, forecast.outcome) = (Filter::TRUE, Outcome::Order);
            return;
        }
        filter_ui(ui, view, table, &mut forecast.filter);
    });
    let who = match forecast.outcome {
        Outcome::Lapse => format!("those who have ordered on {} days or more", Outcome::REGULAR_DAYS),
        Outcome::Order | Outcome::Spend => "everyone who has ordered".to_owned(),
    };
    footnote(
        ui,
        format!("For {who}. It goes by what they have bought and done, and is first tried on the past."),
    );
    let advice = "These have no history. Tick one only if it cannot hold the future, as a tier or a lifetime total does.";
    columns_ui(ui, view, ("Also go by", advice), &mut forecast.with, true);
}

/// The crowd on show, and each saved one. `current` is among them too.
fn seeds(view: &View, current: Option<&Rule>) -> Vec<(Rule, String)> {
    let saved = &view.snapshot.library.crowds;
    let is_on_show =
        |definition: &Definition| matches!(definition, Definition::Rule(rule) if *rule == view.crowd);
    let mut seeds = Vec::from_iter(saved.iter().map(|saved| (Rule::saved(saved.id), saved.name.clone())));
    match saved.iter().position(|saved| is_on_show(&saved.definition)) {
        Some(at) => seeds[..=at].rotate_right(1),
        None if !view.crowd.is_true() => {
            seeds.insert(0, (view.crowd.clone(), "the crowd on show".to_owned()))
        }
        None => {}
    }
    let unlisted = current.filter(|rule| !rule.is_true() && seeds.iter().all(|(own, _)| own != *rule));
    seeds.extend(unlisted.map(|rule| (rule.clone(), "the crowd as before".to_owned())));
    seeds
}

fn likeness_ui(ui: &mut Ui, view: &View, seed: &mut Rule, without: &mut Vec<ColumnId>) {
    let seeds = seeds(view, Some(seed));
    if seeds.is_empty() {
        widgets::notice(
            ui,
            Tone::Info,
            "First build the crowd that you want more of, such as your best customers.",
        );
        return;
    }
    widgets::chips(ui, |ui| {
        widgets::word(ui, "Users like");
        widgets::choice(ui, "Crowd to be like", seed, seeds);
    });
    widgets::muted(ui, sentence(seed, view.catalog(), view.as_of));
    footnote(
        ui,
        "It goes by what users have bought and done, less whatever defines this crowd or restates it.",
    );
    columns_ui(
        ui,
        view,
        ("Also go by", "Untick any that should play no part, such as gender or age."),
        without,
        false,
    );
}

/// A tick for each column about people. `listed` holds those whose tick is `is_ticked_if_listed`.
fn columns_ui(
    ui: &mut Ui,
    view: &View,
    (title, advice): (&str, &str),
    listed: &mut Vec<ColumnId>,
    is_ticked_if_listed: bool,
) {
    let fields = view.ask("columns about people", ProfileFields);
    let own = fields.get().into_iter().flatten().filter(|named| matches!(named.field, Field::PerUser(_)));
    let columns = Vec::from_iter(own.filter_map(|named| Some((named.column?, &named.name))));
    if columns.is_empty() {
        return;
    }
    widgets::strong(ui, title);
    widgets::scrolling(ui, 120.0, |ui| {
        for line in columns.chunks(3) {
            ui.columns_const(|places: &mut [Ui; 3]| {
                for ((column, name), ui) in line.iter().zip(places) {
                    let mut is_ticked = listed.contains(column) == is_ticked_if_listed;
                    if widgets::checkbox(ui, &mut is_ticked, name).changed() {
                        listed.retain(|own| own != column);
                        listed.extend((is_ticked == is_ticked_if_listed).then_some(*column));
                    }
                }
            });
        }
    });
    footnote(ui, advice);
}
