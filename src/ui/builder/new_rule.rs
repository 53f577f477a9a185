//! The menu behind "+ Rule": every kind of rule that this project can have.

use eframe::egui::Ui;

use super::behaviour::Did;
use super::offer::{Choice, Offer};
use super::worked_out::worked_out;
use crate::analysis::{Attributes, Field, NamedField, Starters};
use crate::model::{
    Aggregate, Condition, DateFunction, Deed, Definition, End, Expression, Filter, Function, Join, Logic,
    Measure, Rule, Size, Table, TableKind, fold_case,
};
use crate::ui::command::{Command, LibraryTask};
use crate::ui::fields;
use crate::ui::rules::{
    Made, Tested, UID, first_rule, first_test, first_value_ui, found_values, ready_measures,
};
use crate::ui::view::View;
use crate::ui::widgets::{self, MenuItem};
use crate::words::{self, Notation, told_apart};

/// More are found by searching.
const MOST_IN_SECTION: usize = 60;

/// `among` gives the users whose counts stand beside values. Inside a dialog, no other can be opened.
pub fn menu_ui(
    ui: &mut Ui,
    view: &View,
    among: &dyn Fn() -> Rule,
    offers_dialogs: bool,
) -> Option<Made<Rule>> {
    match widgets::two_steps(ui, |ui| choices_ui(ui, view, offers_dialogs))? {
        Choice::Rule(rule) => {
            ui.close();
            Some(Made::once(rule))
        }
        Choice::Text(NamedField { name, value_type, field, .. }) => {
            let subject = Tested {
                name: &name,
                value_type,
                notation: Notation::Plain,
                field: Some(field.clone()),
                among,
            };
            let Made { value, is_again } = first_value_ui(ui, view, &subject)?;
            Some(Made { value: field.rule(&view.snapshot.manifest, value).ok()?, is_again })
        }
        Choice::Uid => {
            let subject =
                Tested { name: "uid", value_type: UID, notation: Notation::Plain, field: None, among };
            Some(first_value_ui(ui, view, &subject)?.map(|test| Logic::Leaf(Condition::Uid(test))))
        }
        Choice::Dialog(request) => {
            view.send(Command::Library(request));
            ui.close();
            None
        }
    }
}

fn choices_ui(ui: &mut Ui, view: &View, offers_dialogs: bool) -> Option<Choice> {
    let search = fold_case(&widgets::menu_search(ui, "Search rules")).into_owned();
    widgets::scrolling(ui, 400.0, |ui| {
        let (mut chosen, mut is_empty) = (None, true);
        for (title, mut offers) in offers_for(view, &search).into_iter().chain(on_values(view, &search)) {
            offers.retain(|offer| offers_dialogs || !matches!(offer.choice, Choice::Dialog(_)));
            if !offers.is_empty() {
                widgets::menu_section(ui, &title);
                is_empty = false;
            }
            for offer in offers.into_iter().take(MOST_IN_SECTION) {
                if MenuItem::new(&offer.label).show(ui) {
                    chosen = Some(offer.choice);
                }
            }
        }
        if is_empty {
            widgets::menu_note(ui, "No rule or value has that in its name.");
        }
        chosen
    })
}

/// Those that match, under their headings, the closest first.
pub fn offers_for(view: &View, search: &str) -> Vec<(String, Vec<Offer>)> {
    let mut sections = offers(view);
    for (_, offers) in &mut sections {
        offers.retain(|offer| offer.matches(search));
        offers.sort_by_key(|offer| offer.distance(search));
    }
    sections.sort_by_key(|(_, offers)| offers.first().map(|offer| offer.distance(search)));
    sections
}

/// A rule for each value that holds `search`, such as a product's name.
fn on_values(view: &View, search: &str) -> Option<(String, Vec<Offer>)> {
    if search.is_empty() {
        return None;
    }
    let attributes = view.ask("attributes", Attributes);
    let sections = fields::sections(view, attributes.get()?);
    let found = found_values(view, sections.into_iter().flat_map(|(_, fields)| fields), search);
    let offers = found.into_iter().filter_map(|(named, test, label)| {
        Some(Offer::rule(label, named.field.rule(&view.snapshot.manifest, test).ok()?))
    });
    Some(("Values".to_owned(), offers.collect()))
}

fn offers(view: &View) -> Vec<(String, Vec<Offer>)> {
    let catalog = view.catalog();
    let on_field =
        |named: NamedField| match named.field.rule(catalog.manifest, first_test(view, named.value_type)) {
            Ok(rule) if !named.value_type.is_text() => Offer::rule(named.name, rule),
            _ => Offer::new(named.name.clone(), Choice::Text(named)),
        };
    let attributes = view.ask("attributes", Attributes).get().cloned().unwrap_or_default();
    let users = told_apart(attributes, catalog.manifest).into_iter().map(on_field);
    let measures =
        ready_measures(catalog).into_iter().filter(|(measure, _)| !matches!(measure, Measure::Attribute(_)));
    let mut sections = vec![
        ("Who they are".to_owned(), users.chain([Offer::new("uid", Choice::Uid)]).collect()),
        ("How much, how often".to_owned(), measures.map(|named| on_measure(view, named)).collect()),
        ("Shares, changes and more".to_owned(), worked_out(view)),
    ];
    let tables = catalog.manifest.tables_of(TableKind::Activity);
    sections.extend(tables.map(|table| (table.name.clone(), on_rows(view, table))));

    let sequences = super::sequence::first_rules(view).into_iter();
    let sequences = sequences.map(|(label, aliases, rule)| Offer::rule(label, rule).also(aliases));
    sections.push(("One thing after another".to_owned(), sequences.collect()));
    let saved = catalog.library.crowds.iter().map(|saved| {
        let kind = if matches!(saved.definition, Definition::List(_)) { "list" } else { "crowd" };
        Offer::rule(format!("In {kind} {}", saved.name), Rule::saved(saved.id))
    });
    let new_list = Offer::new("New list…", Choice::Dialog(LibraryTask::NewList)).also("paste upload");
    sections.push(("Saved crowds and lists".to_owned(), saved.chain([new_list]).collect()));
    sections.push(("Ranks and samples".to_owned(), ranks_and_samples(view)));
    let starters = view.ask("starters", Starters).get().cloned().unwrap_or_default().into_iter();
    let starters = starters
        .map(|starter| Offer::rule(starter.name(), Rule::join(Join::All, starter.rule.into_conjuncts())));
    sections.push(("Ready-made".to_owned(), starters.collect()));
    sections
}

fn on_measure(view: &View, (measure, name): (Measure, String)) -> Offer {
    let rule = first_rule(view, measure.clone());
    if let Some(table) = view.snapshot.manifest.spent_in(&measure) {
        let label = format!("Spent{}", words::in_table(table, view.catalog()));
        return Offer::rule(label, rule).also(&name).also("spend revenue total money value gmv");
    }
    Offer::rule(name, rule).also(match &measure {
        Measure::Aggregate { aggregate: Aggregate::Orders, .. } => "ordered bought times frequency repeat",
        Measure::DaysSince(date) => match **date {
            Measure::Aggregate { aggregate: Aggregate::Of(Function::Max, _), .. } => {
                "lapsed inactive dormant churned recency"
            }
            _ => "new tenure first order date acquired",
        },
        Measure::Formula(formula) => match **formula {
            Expression::OfDate(DateFunction::DaysToAnniversary, _) => "birthday next soon",
            Expression::OfDate(DateFunction::YearsSince, _) => "age old tenure",
            _ => "",
        },
        Measure::Score(_) => "rfm",
        _ => "",
    })
}

fn on_rows(view: &View, table: &Table) -> Vec<Offer> {
    let (deed, place) = (Deed::of(table), words::in_table(table, view.catalog()));
    let place = if deed.names_its_table() { format!(" {}", table.name) } else { place };
    let did = |did: Did| did.rule(table.id, if did == Did::Any { table.purchases() } else { Filter::TRUE });
    let [yes, no] = [false, true].map(|negated| format!("{}{place}", deed.verb(negated)));
    let mut offers = vec![
        Offer::rule(&yes, did(Did::Any)).also("has a row did ordered purchased"),
        Offer::rule(no, did(Did::Any).negated()).also("has no row never bought visited"),
    ];
    let zero = Did::sums_to_zero(table).map(|zero| Offer::rule(zero.label(table, false), did(zero)));
    offers.extend(zero.map(|offer| offer.also("rows that sum to zero")));
    for column in table.columns.iter().filter(|column| column.value_type.is_text() && !column.hidden) {
        let field = Field::of_rows(table, column);
        let label = match &field {
            Field::OnRows(_, filter) if !filter.is_true() => format!("{yes}, by {}…", column.name),
            _ => format!("In {}, by {}…", table.name, column.name),
        };
        offers.push(Offer::new(label, Choice::Text(NamedField::new(column, field))).also(&yes));
    }
    offers
}

fn ranks_and_samples(view: &View) -> Vec<Offer> {
    let (seed, among) = (|| "A".to_owned(), Box::<Rule>::default);
    let rank = |end, size| {
        view.measure.clone().map(|measure| Condition::Rank { end, size, measure, among: among() })
    };
    let latest = view.snapshot.library.campaigns.exports.last();
    let exported = |held_out| {
        latest.map(|own| Condition::Exported { campaign: own.name.clone(), held_out, group: None })
    };
    let all = [
        ("Top N by a measure", rank(End::Top, Size::Users(100))),
        ("Top N% by a measure", rank(End::Top, Size::Percent(10.into()))),
        ("Bottom N by a measure", rank(End::Bottom, Size::Users(100))),
        ("A random N", Some(Condition::Sample { seed: seed(), size: 100, among: among() })),
        ("A random N%", Some(Condition::Split { seed: seed(), from: 0.into(), to: 10.into() })),
        ("Recipients of a campaign", exported(false)),
        ("Hold-out of a campaign", exported(true)),
        ("Contacted lately", Some(Condition::Contacted { days: 14 })),
    ];
    all.into_iter().filter_map(|(label, rule)| Some(Offer::rule(label, Logic::Leaf(rule?)))).collect()
}
