//! The command box: one search over actions, tabs, crowds, rules, fields and values.

use eframe::egui::Ui;

use super::Action;
use crate::analysis::{Attributes, FindValues, NamedField};
use crate::model::fold_case;
use crate::ui::builder::{Choice, add_card, draft_name, offers_for};
use crate::ui::command::Command;
use crate::ui::fields::{self, Fields};
use crate::ui::format;
use crate::ui::view::View;
use crate::ui::widgets::{self, Icon, MenuItem};
use crate::ui::work::{Tab, Workspace};

/// Of each kind. More are found by typing on.
const MOST_SHOWN: usize = 6;

#[derive(Default)]
pub struct Finder {
    search: String,
}

/// What a result can act on.
pub struct Found<'a> {
    pub view: &'a View<'a>,
    pub workspace: &'a mut Workspace,
    pub fields: &'a mut Fields,
    pub actions: &'a mut Vec<Action>,
    /// The result that was chosen shows on the crowd's screen.
    pub is_about_crowd: bool,
}

impl Finder {
    /// Returns false once it is closed.
    pub fn ui(&mut self, ui: &Ui, found: &mut Found) -> bool {
        widgets::modal(ui, "Find anything", 560.0, |ui| {
            let hint = "A field, value, rule, crowd or action";
            let typed = widgets::text_box(ui, &mut self.search, hint, ui.available_width());
            widgets::focus_at_first(ui, &typed);
            widgets::take_first_on_enter(ui, &typed, &self.search);
            let height = (ui.content_rect().height() - 220.0).min(420.0);
            widgets::scrolling(ui, height, |ui| {
                // The box would jump about if the dialog shrank with each letter.
                ui.set_min_height(height);
                ui.spacing_mut().item_spacing.y = 0.0;
                if found.results_ui(ui, &fold_case(self.search.trim())) == 0 {
                    widgets::menu_note(ui, "Nothing has that in its name.");
                }
            });
        })
    }
}

/// So that looking for the value "Fresh" does not start the sample afresh.
fn starts_words(name: &str, search: &str) -> bool {
    let name = fold_case(name);
    search.split_whitespace().all(|start| name.split_whitespace().any(|word| word.starts_with(start)))
}

/// Lists the first few items under a title, and gives the one chosen.
fn section_ui<T>(
    ui: &mut Ui,
    (title, icon): (&str, Icon),
    items: impl Iterator<Item = (String, String, T)>,
    shown: &mut usize,
) -> Option<T> {
    let mut chosen = None;
    for (place, (label, detail, item)) in items.take(MOST_SHOWN).enumerate() {
        (place == 0).then(|| widgets::menu_section(ui, title));
        *shown += 1;
        chosen = MenuItem::new(&label).icon(icon).detail(&detail).show(ui).then_some(item).or(chosen);
    }
    chosen
}

impl Found<'_> {
    /// Returns how many results there are.
    fn results_ui(&mut self, ui: &mut Ui, search: &str) -> usize {
        let (view, shown) = (self.view, &mut 0);
        let is_sought = |name: &str| search.split_whitespace().all(|word| fold_case(name).contains(word));

        let saved = view
            .snapshot
            .library
            .crowds
            .iter()
            .map(|saved| (saved.name.clone(), "", Command::OpenCrowd(saved.id)));
        let drafts = self.workspace.work.drafts.iter().rev();
        let drafts =
            drafts.map(|draft| (draft_name(view, draft), "draft", Command::OpenDraft(draft.clone().into())));
        let crowds = saved.chain(drafts).filter(|(name, ..)| is_sought(name));
        let crowds = crowds.map(|(name, kind, open)| (name, kind.to_owned(), open));
        let crowd = section_ui(ui, ("Open a crowd", Icon::Users), crowds, shown);
        self.is_about_crowd |= crowd.map(|open| view.send(open)).is_some();

        let actions = Action::FOUND.into_iter().filter(|action| starts_words(action.look().1, search));
        let actions = actions.map(|action| (action.look().1.to_owned(), action.keys(ui), action));
        let actions = Vec::from_iter(actions).into_iter();
        self.actions.extend(section_ui(ui, ("Do", Icon::ChevronRight), actions, shown));
        if search.is_empty() {
            return *shown;
        }
        let tabs = Tab::ALL.iter().filter(|tab| starts_words(tab.name(), search));
        let tabs = tabs.map(|tab| (tab.name().to_owned(), String::new(), *tab));
        if let Some(tab) = section_ui(ui, ("Go to", Icon::PanelTop), tabs, shown) {
            (self.workspace.tab, self.is_about_crowd) = (tab, true);
        }
        self.rules_ui(ui, search, shown);
        self.fields_ui(ui, search, shown);
        *shown
    }

    fn rules_ui(&mut self, ui: &mut Ui, search: &str, shown: &mut usize) {
        let offers = offers_for(self.view, search).into_iter().flat_map(|(_, offers)| offers);
        let rules = offers.filter_map(|offer| match offer.choice {
            Choice::Rule(rule) => Some((offer.label, String::new(), rule)),
            Choice::Text(_) | Choice::Uid | Choice::Dialog(_) => None,
        });
        if let Some(rule) = section_ui(ui, ("Add a rule", Icon::Funnel), rules, shown) {
            add_card(ui, &mut self.workspace.work.sheet, rule);
            self.is_about_crowd = true;
        }
    }

    fn fields_ui(&mut self, ui: &mut Ui, search: &str, shown: &mut usize) {
        let view = self.view;
        let attributes = view.ask("attributes", Attributes);
        let sections = fields::sections(view, attributes.get().map_or(&[], Vec::as_slice));
        let all = || sections.iter().flat_map(|(title, fields)| fields.iter().map(|named| (*title, named)));
        let named = all().filter(|(_, named)| fold_case(&named.name).contains(search));
        let named = named.map(|(title, named)| (named.name.clone(), title.to_owned(), named));
        if let Some(named) = section_ui(ui, ("Show a field", Icon::List), named, shown) {
            self.fields.reveal(named, self.workspace);
            self.is_about_crowd = true;
        }

        let fields: Vec<NamedField> =
            all().map(|(_, named)| named).filter(|named| named.value_type.is_text()).cloned().collect();
        let question =
            FindValues { fields, search: search.to_owned(), most_fields: MOST_SHOWN, most_values: 3 };
        let hits = view.ask("found values", question);
        let values = hits.get().into_iter().flatten().flat_map(|(named, values)| {
            values.iter().map(move |found| {
                let label = format!("{}: {}", named.name, format::value_or_blank(found.group.value.as_ref()));
                (label, format::users(found.everyone), (named, &found.group.test))
            })
        });
        if let Some((named, test)) = section_ui(ui, ("Tick a value", Icon::SquareCheck), values, shown) {
            fields::tick(&mut self.workspace.work.sheet, view, named, test);
            self.is_about_crowd = true;
        }
    }
}
