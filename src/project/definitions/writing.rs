//! Gathers crowds and measures with all that they depend on, and keeps customers' data out unless it is asked for.

use foldhash::HashSet;

use super::{CrowdEntry, Definitions, FORMAT, MeasureEntry, TableEntry};
use crate::analysis::Scope;
use crate::contact::Gate;
use crate::model::text::{print_formula, print_measure, print_rule, quote_name};
use crate::model::{
    Catalog, ColumnId, Comparison, Composed, Condition, Definition, Error, Forgotten, Formula, Item, Logic,
    Measure, Origin, Part, Result, Rule, SavedCrowd, Table, Test, emails_in,
};

/// A text column with more values than this, and one for every other user, names people.
const MANY_VALUES: u32 = 50;

/// Something that could go in the file.
pub struct Offer {
    pub item: Item,
    pub name: String,
    pub fitness: Fitness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fitness {
    Plain,
    /// A list, or a rule that names uids, addresses or people.
    Personal,
    /// It uses something that the project no longer has.
    Broken,
}

pub fn offers(catalog: Catalog) -> Vec<Offer> {
    let library = catalog.library;
    let crowds = library.crowds.iter().map(|saved| (Item::Crowd(saved.id), &saved.name));
    let all = crowds.chain(library.measures.iter().map(|named| (Item::Measure(named.id), &named.name)));
    all.map(|(item, name)| Offer { item, name: name.clone(), fitness: fitness(item, catalog) }).collect()
}

fn fitness(item: Item, catalog: Catalog) -> Fitness {
    let (library, reference) = (catalog.library, reference(item));
    let is_gone = |part: &Part| match *part {
        Part::Column(column) => catalog.manifest.column(column).is_err(),
        Part::Named(Item::Crowd(id)) => library.crowd(id).is_err(),
        Part::Named(Item::Measure(id)) => library.measure(id).is_err(),
        _ => false,
    };
    if library.parts_behind(&reference).iter().any(is_gone) {
        return Fitness::Broken;
    }
    let (text, notes) = (printed(item, catalog), crowd(item, catalog).map(|saved| &*saved.notes));
    let is_personal = text.is_none_or(|text| names_people(&own_parts(item, catalog), &text, catalog));
    if is_personal || notes.is_some_and(holds_address) { Fitness::Personal } else { Fitness::Plain }
}

/// A pattern such as `%@example.com` is nobody's.
fn holds_address(text: &str) -> bool {
    emails_in(&text.replace('%', " ")).next().is_some()
}

fn names_people(parts: &[Part], text: &str, catalog: Catalog) -> bool {
    let is_personal = |part: &Part| match part {
        Part::Uid(Test::Like(pattern)) => !pattern.contains('%'),
        Part::Uid(_) => true,
        Part::Condition(Condition::Measure(measure, Test::In(_) | Test::Compare(Comparison::Equal, _))) => {
            let most = MANY_VALUES.max(catalog.manifest.uids.len / 2);
            catalog.columns_shown_by(measure).iter().any(|column| column.spellings.len > most)
        }
        _ => false,
    };
    parts.iter().any(is_personal) || holds_address(text)
}

/// A rule that leads to the item.
fn reference(item: Item) -> Rule {
    match item {
        Item::Crowd(id) => Rule::saved(id),
        Item::Measure(id) => Logic::Leaf(Condition::Measure(Measure::Named(id), Test::Blank)),
    }
}

fn crowd(item: Item, catalog: Catalog<'_>) -> Option<&SavedCrowd> {
    if let Item::Crowd(id) = item { catalog.library.crowd(id).ok() } else { None }
}

fn own_parts(item: Item, catalog: Catalog<'_>) -> Vec<Part<'_>> {
    match (item, crowd(item, catalog).map(|saved| &saved.definition)) {
        (Item::Measure(id), _) => {
            catalog.library.measure(id).map(|named| named.measure.parts()).unwrap_or_default()
        }
        (_, Some(Definition::List(list))) => {
            Vec::from_iter(list.values.as_ref().map(|(id, _)| Part::Column(*id)))
        }
        (_, definition) => definition.map(Composed::parts).unwrap_or_default(),
    }
}

/// `None` for a list.
fn printed(item: Item, catalog: Catalog) -> Option<String> {
    match (item, crowd(item, catalog).map(|saved| &saved.definition)) {
        (Item::Measure(id), _) => Some(print_measure(&catalog.library.measure(id).ok()?.measure, catalog)),
        (_, Some(Definition::Rule(rule))) => Some(print_rule(rule, catalog)),
        _ => None,
    }
}

impl Definitions {
    /// Whatever the `wanted` depend on comes too; but what is personal only by name, unless it is wanted itself.
    pub fn of(scope: &Scope, wanted: &[Item]) -> Result<Self> {
        let snapshot = &scope.snapshot;
        let (catalog, library) = (snapshot.catalog(), &snapshot.library);
        if wanted.is_empty() {
            return Err(Error::invalid("there are no saved crowds or named measures to write"));
        }
        let (mut needed, mut held, mut waiting) = (HashSet::default(), Vec::new(), wanted.to_vec());
        while let Some(item) = waiting.pop() {
            let fitness = fitness(item, catalog);
            if fitness == Fitness::Broken
                && let Some(broken) = offers(catalog).iter().find(|offer| offer.item == item)
            {
                return Err(Error::invalid(format!(
                    "\"{}\" uses something that the project no longer has",
                    broken.name
                )));
            }
            if needed.insert(item) && (fitness == Fitness::Plain || wanted.contains(&item)) {
                held.push(item);
                waiting.extend(own_parts(item, catalog).into_iter().filter_map(Part::item));
            }
        }
        let text = |item: Item| printed(item, catalog).filter(|_| held.contains(&item));

        let mut measures =
            Vec::from_iter(library.measures.iter().filter(|named| needed.contains(&Item::Measure(named.id))));
        // One leads to more than any that it uses.
        measures.sort_by_cached_key(|named| {
            HashSet::from_iter(library.parts_behind(&named.measure).into_iter().filter_map(Part::item)).len()
        });
        let measures = measures
            .iter()
            .map(|named| MeasureEntry { name: named.name.clone(), formula: text(Item::Measure(named.id)) });

        let mut crowds = Vec::new();
        for saved in library.crowds.iter().filter(|saved| needed.contains(&Item::Crowd(saved.id))) {
            let named = CrowdEntry { name: saved.name.clone(), ..CrowdEntry::default() };
            crowds.push(match held.contains(&Item::Crowd(saved.id)) {
                true => CrowdEntry::of(scope, saved)?,
                false => named,
            });
        }
        let file =
            Self { format: FORMAT, measures: measures.collect(), crowds, tables: tables(&held, catalog) };
        file.check_count().map(|()| file)
    }
}

impl CrowdEntry {
    fn of(scope: &Scope, saved: &SavedCrowd) -> Result<Self> {
        let snapshot = &scope.snapshot;
        let entry = Self { name: saved.name.clone(), notes: saved.notes.clone(), ..Self::default() };
        let list = match &saved.definition {
            Definition::Rule(rule) => {
                return Ok(Self { rule: Some(print_rule(rule, snapshot.catalog())), ..entry });
            }
            Definition::List(list) => list,
        };
        let column = list.values.as_ref().map(|(id, _)| snapshot.manifest.column(*id)).transpose()?;
        let texts = snapshot.texts(list.values.as_ref().map_or(&list.uids, |(_, values)| values))?;
        let entries = texts.iter().filter(|entry| Forgotten::hash_in(entry).is_none()).map(str::to_owned);
        let matched_on = column.map(|(table, column)| (table.name.clone(), column.name.clone()));
        let mut entries = Vec::from_iter(entries);
        let whole = entries.len();
        // A list of who is never contacted is handed on to keep them out of the other project's exports too.
        if snapshot.library.barring_lists().iter().all(|(id, _)| *id != saved.id) {
            entries = Gate::clear_list(scope, column.map(|(_, column)| column.id), entries)?;
        }
        Ok(Self { matched_on, left_out: whole - entries.len(), entries: Some(entries), ..entry })
    }
}

/// The tables and columns that these use.
fn tables(held: &[Item], catalog: Catalog) -> Vec<TableEntry> {
    let columns =
        Vec::from_iter(held.iter().flat_map(|item| own_parts(*item, catalog)).filter_map(Part::column));
    let entry = |table: &Table| {
        // `COUNT(orders.*)` uses no column, so a table is also needed where its name is part of a text.
        let mut renamed = catalog.manifest.clone();
        renamed.table_mut(table.id).ok()?.name.push('?');
        let is_named = held
            .iter()
            .any(|item| printed(*item, catalog) != printed(*item, Catalog { manifest: &renamed, ..catalog }));
        let mut entry = TableEntry {
            name: table.name.clone(),
            kind: table.kind,
            computed: Vec::new(),
            columns: Default::default(),
        };
        columns.iter().for_each(|column| entry.take_in(table, *column, catalog));
        (is_named || !entry.columns.is_empty()).then_some(entry)
    };
    catalog.manifest.tables.iter().filter_map(entry).collect()
}

impl TableEntry {
    /// A computed column comes with its formula, after its inputs.
    fn take_in(&mut self, table: &Table, id: ColumnId, catalog: Catalog) {
        let Ok(column) = table.column(id) else { return };
        let is_new = self.columns.insert(column.name.clone(), column.value_type.into()).is_none();
        let formula: &Formula = match &column.origin {
            Origin::Computed(formula) if is_new => formula,
            _ => return,
        };
        let text = print_formula(formula, table);
        if !names_people(&formula.parts(), &text, catalog) {
            formula.columns().into_iter().for_each(|input| self.take_in(table, input, catalog));
            self.computed.push(format!("{} = {text}", quote_name(&column.name)));
        }
    }
}
