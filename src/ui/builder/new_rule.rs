//! The menu behind "+ Rule": every kind of rule that this project can have.

use eframe::egui::Ui;

use super::behaviour::Did;
use crate::analysis::{Attributes, Field, NamedField};
use crate::model::{Condition, Definition, End, Filter, Logic, Measure, Rule, Size, TableKind, fold_case};
use crate::ui::library::Request;
use crate::ui::rules::{Subject, UID, first_rule, first_test, first_value_ui, ready_measures};
use crate::ui::view::{Command, View};
use crate::ui::widgets::{self, MenuItem};

/// More are found by searching.
const MOST_IN_SECTION: usize = 60;

#[derive(Clone)]
enum Choice {
    Rule(Rule),
    /// Its value is chosen in a second step, so that no rule is ever half made.
    Text(NamedField),
    Uid,
    NewList,
}

/// `among` gives the users whose counts stand beside values.
pub fn menu_ui(ui: &mut Ui, view: &View, among: &dyn Fn() -> Rule) -> Option<Rule> {
    let rule = match widgets::two_steps(ui, |ui| choices_ui(ui, view))? {
        Choice::Rule(rule) => Some(rule),
        Choice::Text(NamedField { name, value_type, field, .. }) => {
            let subject = Subject { name: &name, value_type, field: Some(field.clone()), among };
            field.rule(&view.snapshot.manifest, first_value_ui(ui, view, &subject)?).ok()
        }
        Choice::Uid => {
            let subject = Subject { name: "uid", value_type: UID, field: None, among };
            Some(Logic::Leaf(Condition::Uid(first_value_ui(ui, view, &subject)?)))
        }
        Choice::NewList => {
            view.send(Command::Library(Request::NewList));
            None
        }
    };
    ui.close();
    rule
}

fn choices_ui(ui: &mut Ui, view: &View) -> Option<Choice> {
    let search = fold_case(&widgets::menu_search(ui, "Search rules")).into_owned();
    widgets::scrolling(ui, 400.0, |ui| {
        let (mut chosen, mut is_empty) = (None, true);
        for (title, mut choices) in sections(view) {
            choices.retain(|(label, _)| fold_case(label).contains(&search));
            if !choices.is_empty() {
                widgets::menu_section(ui, &title);
                is_empty = false;
            }
            for (label, choice) in choices.into_iter().take(MOST_IN_SECTION) {
                if MenuItem::new(&label).show(ui) {
                    chosen = Some(choice);
                }
            }
        }
        if is_empty {
            widgets::menu_note(ui, "No rule has that in its name.");
        }
        chosen
    })
}

fn sections(view: &View) -> Vec<(String, Vec<(String, Choice)>)> {
    let catalog = view.catalog();
    let on_measure = |(measure, label)| (label, Choice::Rule(first_rule(view, measure)));
    let on_field =
        |named: &NamedField| match named.field.rule(catalog.manifest, first_test(view, named.value_type)) {
            Ok(rule) if !named.value_type.is_text() => (named.name.clone(), Choice::Rule(rule)),
            _ => (named.name.clone(), Choice::Text(named.clone())),
        };
    let attributes = view.ask("attributes", Attributes);
    let users = attributes.get().into_iter().flatten().map(on_field).chain([("uid".to_owned(), Choice::Uid)]);
    let measures =
        ready_measures(catalog).into_iter().filter(|(measure, _)| !matches!(measure, Measure::Attribute(_)));
    let mut sections = vec![
        ("Who they are".to_owned(), users.collect()),
        ("How much, how often".to_owned(), measures.map(on_measure).collect()),
    ];

    for table in catalog.manifest.tables_of(TableKind::Activity) {
        let did = |did: Did| did.rule(table.id, Filter::TRUE);
        let mut rules = vec![("Has a row in", did(Did::Any)), ("Has no row in", did(Did::Any).negated())];
        rules.extend(Did::sums_to_zero(table).map(|zero| ("Has rows that sum to zero in", did(zero))));
        let rules =
            rules.into_iter().map(|(words, rule)| (format!("{words} {}", table.name), Choice::Rule(rule)));
        let texts = table.columns.iter().filter(|column| column.value_type.is_text() && !column.hidden).map(
            |column| {
                let named = NamedField::new(column, Field::OnRows(column.id, Filter::TRUE));
                (format!("Has a row with {}…", column.name), Choice::Text(named))
            },
        );
        sections.push((table.name.clone(), rules.chain(texts).collect()));
    }

    let saved = catalog.library.crowds.iter().map(|saved| {
        let kind = if matches!(saved.definition, Definition::List(_)) { "list" } else { "crowd" };
        (format!("In {kind} {}", saved.name), Choice::Rule(Rule::saved(saved.id)))
    });
    sections.push((
        "Saved crowds and lists".to_owned(),
        saved.chain([("New list…".to_owned(), Choice::NewList)]).collect(),
    ));

    let (seed, among) = (|| "A".to_owned(), Box::<Rule>::default);
    let rank = |end, size| {
        view.measure.clone().map(|measure| Condition::Rank { end, size, measure, among: among() })
    };
    let others = [
        ("Top N by a measure", rank(End::Top, Size::Users(100))),
        ("Top N% by a measure", rank(End::Top, Size::Percent(10.into()))),
        ("Bottom N by a measure", rank(End::Bottom, Size::Users(100))),
        ("A random N", Some(Condition::Sample { seed: seed(), size: 100, among: among() })),
        ("A random N%", Some(Condition::Split { seed: seed(), from: 0.into(), to: 10.into() })),
        ("Contacted lately", Some(Condition::Contacted { days: 14 })),
    ];
    let others = others
        .into_iter()
        .filter_map(|(label, rule)| Some((label.to_owned(), Choice::Rule(Logic::Leaf(rule?)))));
    sections.push(("Ranks and samples".to_owned(), others.collect()));
    sections
}
