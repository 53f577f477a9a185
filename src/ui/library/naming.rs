//! Giving a name and notes to a crowd, a frozen list or a measure.

use eframe::egui::Ui;

use super::confirm::{confirm_ui, replacing_ui, saving_button};
use super::list::matches_ui;
use crate::analysis::ListMatch;
use crate::model::{CrowdId, Day, Definition, Library, List, Measure, MeasureId, Result, Rule};
use crate::project::{ListSource, add_list};
use crate::ui::command::Command;
use crate::ui::job::Job;
use crate::ui::rules::measure_ui;
use crate::ui::view::View;
use crate::ui::widgets::{self, Tone};
use crate::words::sentence;

const WIDTH: f32 = 480.0;

#[derive(Clone)]
pub enum Nameable {
    /// The crowd on show, as rules.
    Crowd,
    /// The crowd on show, as its members now.
    Frozen,
    Saved(CrowdId),
    /// A new named measure, or a change to this one.
    Measure(Option<MeasureId>, Measure),
}

pub struct Naming {
    subject: Nameable,
    name: String,
    notes: String,
    /// The uids to freeze, from the server of a linked project.
    asking: Option<Job<Option<Vec<String>>>>,
}

/// Makes the change. `definition` is what a crowd that is being saved stands for.
fn apply(
    library: &mut Library,
    subject: &Nameable,
    name: &str,
    notes: &str,
    definition: Definition,
) -> Result<Option<CrowdId>> {
    let id = match subject {
        Nameable::Crowd | Nameable::Frozen => Some(library.save_crowd(name, definition)),
        Nameable::Saved(id) => Some(library.crowd(*id)?.id),
        Nameable::Measure(id, measure) => {
            match library.measures.iter_mut().find(|named| Some(named.id) == *id) {
                Some(named) => {
                    name.trim().clone_into(&mut named.name);
                    named.redefine(measure.clone());
                }
                None => drop(library.save_measure(name, measure.clone())),
            }
            None
        }
    };
    if let Some(saved) = library.crowds.iter_mut().find(|saved| Some(saved.id) == id) {
        saved.name = name.trim().to_owned();
        if matches!(subject, Nameable::Saved(_)) || !notes.trim().is_empty() {
            saved.notes = notes.trim().to_owned();
        }
    }
    library.validate().map(|()| id)
}

pub fn save(subject: Nameable, name: &str, notes: &str, view: &View) -> Command {
    save_with(subject, name, notes, view, None)
}

fn save_with(subject: Nameable, name: &str, notes: &str, view: &View, sent: Option<Vec<String>>) -> Command {
    let (name, notes) = (name.trim().to_owned(), notes.to_owned());
    let (crowd, as_of): (Rule, Option<Day>) = (view.crowd.clone(), view.as_of);
    Command::edit(move |draft| {
        let definition = match subject {
            Nameable::Frozen => Definition::List(add_list(
                draft,
                &sent.as_deref().map_or(ListSource::Frozen(&crowd, as_of), ListSource::Uids),
            )?),
            _ => Definition::Rule(crowd.clone()),
        };
        let id = apply(&mut draft.library, &subject, &name, &notes, definition)?;
        let mut then = vec![Command::Notify(format!("Saved “{name}”"))];
        if matches!(subject, Nameable::Crowd) {
            then.push(Command::change(move |workspace| workspace.work.saved_as = id));
        }
        Ok(then)
    })
}

impl Naming {
    pub fn new(subject: Nameable, library: &Library) -> Self {
        let (name, notes) = match &subject {
            Nameable::Saved(id) => {
                library.crowd(*id).ok().map(|saved| (saved.name.clone(), saved.notes.clone()))
            }
            Nameable::Measure(Some(id), _) => {
                library.measure(*id).ok().map(|named| (named.name.clone(), String::new()))
            }
            _ => None,
        }
        .unwrap_or_default();
        Self { subject, name, notes, asking: None }
    }

    pub fn ui(&mut self, ui: &Ui, view: &View) -> bool {
        if let Some(sent) = Job::finished(&mut self.asking) {
            let save = |sent| save_with(Nameable::Frozen, &self.name, &self.notes, view, sent);
            view.send(sent.map_or_else(Command::Fail, save));
            return false;
        }
        let title = match self.subject {
            Nameable::Crowd => "Save the crowd",
            Nameable::Frozen => "Freeze as a list",
            Nameable::Saved(_) => "Name and notes",
            Nameable::Measure(..) => "Named measure",
        };
        widgets::modal(ui, title, WIDTH, |ui| {
            self.about_ui(ui, view);
            let name = widgets::text_box(ui, &mut self.name, "Name", ui.available_width());
            widgets::focus_at_first(ui, &name);
            if !matches!(self.subject, Nameable::Measure(..)) {
                widgets::text_area(ui, &mut self.notes, "Notes, if you like", 3);
            }
            let mut library = view.snapshot.library.clone();
            let replaces = match self.subject {
                Nameable::Crowd | Nameable::Frozen => library.crowd_named(&self.name).is_some(),
                Nameable::Measure(None, _) => library.measure_named(&self.name).is_some(),
                _ => false,
            };
            let stand_in = if matches!(self.subject, Nameable::Crowd) {
                Definition::Rule(view.crowd.clone())
            } else {
                Definition::List(List::default())
            };
            let tried = apply(&mut library, &self.subject, &self.name, &self.notes, stand_in);
            match &tried {
                Err(error) if !self.name.trim().is_empty() => drop(widgets::notice(ui, Tone::Error, error)),
                Ok(_) if replaces => replacing_ui(ui, &self.name),
                _ => {}
            }
            self.asking.iter().for_each(|asking| widgets::progress_bar(ui, asking.progress()));
            if confirm_ui(ui, saving_button(replaces, "Save"), tried.is_ok() && self.asking.is_none()) {
                if matches!(self.subject, Nameable::Frozen) && view.sample().is_some() {
                    let (project, crowd, as_of) = (view.project.clone(), view.crowd.clone(), view.as_of);
                    self.asking =
                        Some(Job::spawn(ui, move |progress| project.uids_on_server(&crowd, as_of, progress)));
                    return;
                }
                view.send(save(self.subject.clone(), &self.name, &self.notes, view));
                ui.close();
            }
        })
    }

    fn about_ui(&mut self, ui: &mut Ui, view: &View) {
        match &mut self.subject {
            Nameable::Crowd => drop(widgets::muted(
                ui,
                "A saved crowd follows the data: users enter and leave it with each import.",
            )),
            Nameable::Frozen => drop(widgets::muted(
                ui,
                "A list keeps exactly the users that the crowd has now, whatever is imported later.",
            )),
            Nameable::Measure(_, measure) => drop(widgets::chips(ui, |ui| measure_ui(ui, view, measure))),
            Nameable::Saved(id) => match view.snapshot.library.crowd(*id).map(|saved| &saved.definition) {
                Ok(Definition::Rule(rule)) => {
                    drop(widgets::muted(ui, sentence(rule, view.catalog(), view.as_of)))
                }
                Ok(Definition::List(list)) => {
                    view.ask(
                        ("list_match", *id),
                        ListMatch { list: list.clone(), examples: super::list::EXAMPLES },
                    )
                    .show(ui, matches_ui);
                }
                Err(_) => {}
            },
        }
    }
}
