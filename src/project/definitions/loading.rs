//! Loads definitions into a draft. Their texts are read against the project's own tables and columns, under the
//! names that the file has for them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{CrowdEntry, Definitions, Holds, TableEntry};
use crate::analysis::Scope;
use crate::import::edit::add_computed;
use crate::model::text::{parse_computed, parse_measure, parse_rule, point_at, print_formula, quote_name};
use crate::model::{
    Catalog, Column, ColumnId, Composed, Definition, Error, Item, Library, List, Manifest, Measure,
    NamedMeasure, Origin, Part, Progress, Result, Rule, SavedCrowd, Table, TableKind, ValueType, same_name,
};
use crate::project::{ListSource, save_list};
use crate::table::Draft;

/// For each [`Missing::name`], one of its options. An empty one is an empty list.
pub type StandIns = BTreeMap<String, String>;

/// What loading does, or would do.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loading {
    pub changes: Vec<Change>,
    /// Those that have been given a stand-in too.
    pub missing: Vec<Missing>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// "crowd", "list", "measure" or "column".
    pub kind: &'static str,
    pub name: String,
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Added,
    Replaced,
    Same,
    /// The project's own differs, and stays: a column, or a part of who is never contacted.
    Kept,
}

/// Something that the file needs, and the project lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct Missing {
    /// "table", "column", "crowd" or "measure".
    pub kind: &'static str,
    /// A column's is `table.column`.
    pub name: String,
    pub options: Vec<String>,
    pub stand_in: Option<String>,
}

impl Fate {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Replaced => "replaced",
            Self::Same => "the same",
            Self::Kept => "kept as it is",
        }
    }
}

impl Loading {
    pub fn unanswered(&self) -> impl Iterator<Item = &Missing> {
        self.missing.iter().filter(|missing| missing.stand_in.is_none())
    }
}

struct Loader<'a> {
    draft: &'a mut Draft,
    stand_ins: &'a StandIns,
    loading: Loading,
    /// The project's tables as the file knows them. A column that is missing has an id that nothing else has.
    seen: Manifest,
    /// Those columns, and the ones that stand in. They are asked about only once something uses them.
    lacking: Vec<(ColumnId, Missing)>,
    /// Each withheld name, with what it has come to mean.
    aliases: Vec<(String, Item)>,
}

impl Definitions {
    /// What [`Self::load`] would do, and what it needs to be told.
    pub fn preview(&self, scope: &Scope, stand_ins: &StandIns) -> Result<Loading> {
        self.try_on(&mut Draft::new(scope.snapshot.clone()), stand_ins)
    }

    /// After an error, the draft is only fit to be dropped.
    pub fn load(&self, draft: &mut Draft, stand_ins: &StandIns) -> Result<Loading> {
        let loading = self.try_on(draft, stand_ins)?;
        let Some(Missing { kind, name, .. }) = loading.unanswered().next().cloned() else {
            return Ok(loading);
        };
        Err(Error::invalid(format!("these definitions need the {kind} {name}, which the project lacks")))
    }

    fn try_on(&self, draft: &mut Draft, stand_ins: &StandIns) -> Result<Loading> {
        let (seen, loading) = (Manifest::default(), Loading::default());
        let mut loader = Loader { draft, stand_ins, loading, seen, lacking: Vec::new(), aliases: Vec::new() };
        for entry in &self.tables {
            loader
                .see_table(entry, self.tables.iter().filter(|other| other.kind == entry.kind).count() == 1)?;
        }
        loader.find_withheld(self);
        // Without its tables and names, no text can be read.
        let is_blocking = |missing: &Missing| missing.kind != "column";
        if !loader.loading.unanswered().any(is_blocking) {
            loader.read(self)?;
        }
        if loader.loading.unanswered().next().is_none() {
            loader.check()?;
        }
        Ok(loader.loading)
    }
}

fn mistake_in(name: &str, text: &str) -> impl Fn(Error) -> Error {
    move |error| Error::invalid(format!("in \"{name}\": {}", point_at(&error, text)))
}

impl Loader<'_> {
    /// Only one of its options can stand in.
    fn missing(&self, kind: &'static str, name: String, options: Vec<String>) -> Missing {
        let given = self.stand_ins.iter().find(|(own, _)| same_name(own, &name)).map(|(_, given)| given);
        let stand_in =
            options.iter().find(|option| given.is_some_and(|given| same_name(given, option))).cloned();
        Missing { kind, name, options, stand_in }
    }

    fn see_table(&mut self, entry: &TableEntry, is_alone: bool) -> Result<()> {
        let manifest = self.draft.manifest.clone();
        let mut own = manifest.table_named(&entry.name).filter(|table| table.kind == entry.kind);
        if own.is_none() {
            let options = Vec::from_iter(manifest.tables_of(entry.kind).map(|table| table.name.clone()));
            let mut missing = self.missing("table", entry.name.clone(), options);
            // Attributes are found in any users table, so which one it is hardly matters.
            let is_plain = entry.kind == TableKind::Users || is_alone && missing.options.len() == 1;
            missing.stand_in = missing.stand_in.or(missing.options.first().filter(|_| is_plain).cloned());
            own = missing.stand_in.as_ref().and_then(|name| manifest.table_named(name));
            self.loading.missing.push(missing);
        }
        let Some(own) = own else { return Ok(()) };
        let others =
            manifest.tables_of(TableKind::Users).filter(|other| own.kind == other.kind && other.id != own.id);
        let columns = Vec::from_iter([own].into_iter().chain(others).flat_map(|table| &table.columns));
        let mut table =
            Table { name: entry.name.clone(), columns: Vec::new(), runs: Vec::new(), ..own.clone() };
        for (name, holds) in &entry.columns {
            let fitting = || columns.iter().filter(|column| Holds::from(column.value_type) == *holds);
            let named = |name: &str| {
                fitting().find(|column| same_name(&column.name, name)).map(|column| (*column).clone())
            };
            let column = named(name).unwrap_or_else(|| {
                let options = fitting().map(|column| column.name.clone()).collect();
                let missing = self.missing("column", format!("{}.{name}", entry.name), options);
                let value_type = match holds {
                    Holds::Text => ValueType::TEXT,
                    Holds::Number => ValueType::COUNT,
                    Holds::Date => ValueType::Date,
                };
                let blank = Column::new(
                    ColumnId(u32::MAX - self.lacking.len() as u32),
                    name,
                    value_type,
                    Origin::Stored,
                );
                let column = missing.stand_in.as_deref().and_then(named).unwrap_or(blank);
                self.lacking.push((column.id, missing));
                column
            });
            table.columns.push(Column { name: name.clone(), ..column });
        }
        // A rule may go by the table's date or amount without naming it.
        table
            .columns
            .extend(own.columns.iter().map(|column| Column { name: String::new(), ..column.clone() }));
        for definition in &entry.computed {
            self.compute(&mut table, own, definition)?;
        }
        self.seen.tables.push(table);
        Ok(())
    }

    /// Adds a computed column, unless the project has one to take its place.
    fn compute(&mut self, seen: &mut Table, own: &Table, definition: &str) -> Result<()> {
        let (name, formula) = parse_computed(definition, seen).map_err(mistake_in(&seen.name, definition))?;
        let Some(place) = seen.columns.iter().position(|column| same_name(&column.name, &name)) else {
            return Ok(());
        };
        let (column, whole_name) = (seen.columns[place].clone(), format!("{}.{name}", own.name));
        if self.draft.manifest.column(column.id).is_ok() {
            let fate = if column.origin == Origin::Computed(formula) { Fate::Same } else { Fate::Kept };
            self.loading.changes.push(Change { kind: "column", name: whole_name, fate });
            return Ok(());
        }
        // One of that name and another type is in the way, so a stand-in is asked for.
        if own.column_named(&name).is_some() {
            return Ok(());
        }
        self.lacking.retain(|(id, _)| *id != column.id);
        self.note_use(&formula);
        if formula.columns().into_iter().all(|input| self.draft.manifest.column(input).is_ok()) {
            let text = format!(
                "{} = {}",
                quote_name(&name),
                print_formula(&formula, self.draft.manifest.table(own.id)?)
            );
            let id = add_computed(&mut self.draft.manifest, own.id, &text)?;
            seen.columns[place] = self.draft.manifest.column(id)?.1.clone();
        }
        self.loading.changes.push(Change { kind: "column", name: whole_name, fate: Fate::Added });
        Ok(())
    }

    /// Asks about the missing columns that this uses.
    fn note_use(&mut self, whole: &impl Composed) {
        let used = Vec::from_iter(whole.parts().into_iter().filter_map(Part::column));
        for (_, missing) in self.lacking.iter().filter(|(id, _)| used.contains(id)) {
            if !self.loading.missing.contains(missing) {
                self.loading.missing.push(missing.clone());
            }
        }
    }

    fn find_withheld(&mut self, file: &Definitions) {
        let library = self.draft.library.clone();
        let withheld = file.measures.iter().filter(|entry| entry.formula.is_none()).map(|entry| &entry.name);
        for name in withheld.filter(|name| library.measure_named(name).is_none()) {
            let missing = self.missing(
                "measure",
                name.clone(),
                library.measures.iter().map(|own| own.name.clone()).collect(),
            );
            let own = missing.stand_in.as_ref().and_then(|own| library.measure_named(own));
            self.aliases.extend(own.map(|own| (name.clone(), Item::Measure(own.id))));
            self.loading.missing.push(missing);
        }
        let withheld = file.crowds.iter().filter(|entry| entry.rule.is_none() && entry.entries.is_none());
        for name in withheld.map(|entry| &entry.name).filter(|name| library.crowd_named(name).is_none()) {
            let options = library.crowds.iter().map(|own| own.name.clone()).chain([String::new()]);
            let missing = self.missing("crowd", name.clone(), options.collect());
            match missing.stand_in.as_ref().map(|own| library.crowd_named(own)) {
                Some(Some(own)) => self.aliases.push((name.clone(), Item::Crowd(own.id))),
                Some(None) => {
                    self.draft.library.save_crowd(name, Definition::List(List::default()));
                    self.loading.changes.push(Change { kind: "list", name: name.clone(), fate: Fate::Added });
                }
                None => {}
            }
            self.loading.missing.push(missing);
        }
    }

    /// The draft's library, where the withheld names are known too.
    fn seen_library(&self) -> Result<Cow<'_, Library>> {
        let mut seen = Cow::Borrowed(&self.draft.library);
        for (name, item) in self.aliases.iter().cloned() {
            let library = seen.to_mut();
            match item {
                Item::Crowd(id) => library.crowds.push(SavedCrowd { name, ..library.crowd(id)?.clone() }),
                Item::Measure(id) => {
                    library.measures.push(NamedMeasure { name, ..library.measure(id)?.clone() })
                }
            }
        }
        Ok(seen)
    }

    /// Whether who is never contacted depends on it.
    fn is_guarded(&self, item: Item) -> bool {
        let library = &self.draft.base.library;
        let barred = library.campaigns.never_contact.map(Rule::saved);
        barred.is_some_and(|barred| library.parts_behind(&barred).contains(&Part::Named(item)))
    }

    fn fate<T: PartialEq>(&self, old: Option<(Item, &T)>, new: &T) -> Fate {
        match old {
            None => Fate::Added,
            Some((_, old)) if old == new => Fate::Same,
            Some((item, _)) if self.is_guarded(item) => Fate::Kept,
            Some(_) => Fate::Replaced,
        }
    }

    fn read(&mut self, file: &Definitions) -> Result<()> {
        let base = self.draft.base.clone();
        let crowds = || file.crowds.iter().filter(|entry| entry.rule.is_some() || entry.entries.is_some());
        // Crowds and labels may name each other in any order, so each crowd first gets its id.
        for entry in crowds().filter(|entry| base.library.crowd_named(&entry.name).is_none()) {
            self.draft.library.save_crowd(&entry.name, Definition::Rule(Rule::TRUE));
        }
        for (name, text) in
            file.measures.iter().filter_map(|entry| Some((&entry.name, entry.formula.as_ref()?)))
        {
            let catalog = Catalog { manifest: &self.seen, library: &*self.seen_library()? };
            let measure = parse_measure(text, catalog).map_err(mistake_in(name, text))?;
            let old = base.library.measure_named(name).map(|old| (Item::Measure(old.id), &old.measure));
            let fate = self.fate(old, &measure);
            self.note_use(&measure);
            if fate != Fate::Kept {
                self.draft.library.save_measure(name, measure);
            }
            self.loading.changes.push(Change { kind: "measure", name: name.clone(), fate });
        }
        let library = self.seen_library()?.into_owned();
        crowds().try_for_each(|entry| self.read_crowd(entry, &library))
    }

    fn read_crowd(&mut self, entry: &CrowdEntry, library: &Library) -> Result<()> {
        let (name, base) = (&entry.name, self.draft.base.clone());
        let old = base.library.crowd_named(name);
        let (kind, fate) = if let Some(text) = &entry.rule {
            let rule = parse_rule(text, Catalog { manifest: &self.seen, library })
                .map_err(mistake_in(name, text))?;
            self.note_use(&rule);
            // The same rule can be laid out in several ways, which all print alike.
            let print = |rule: &Rule| {
                Some(crate::model::text::print_rule(
                    rule,
                    Catalog { manifest: &self.draft.manifest, library: &self.draft.library },
                ))
            };
            let old_text = old
                .and_then(|old| if let Definition::Rule(old) = &old.definition { print(old) } else { None });
            let fate = self.fate(old.map(|old| (Item::Crowd(old.id), &old_text)), &print(&rule));
            if matches!(fate, Fate::Added | Fate::Replaced) {
                self.draft.library.save_crowd(name, Definition::Rule(rule));
            }
            ("crowd", fate)
        } else {
            ("list", self.read_list(entry, old)?)
        };
        let saved = self.draft.library.crowds.iter_mut().find(|saved| same_name(&saved.name, name.trim()));
        if let Some(saved) = saved.filter(|_| fate != Fate::Kept && !entry.notes.is_empty()) {
            saved.notes.clone_from(&entry.notes);
        }
        self.loading.changes.push(Change { kind, name: name.clone(), fate });
        Ok(())
    }

    fn read_list(&mut self, entry: &CrowdEntry, old: Option<&SavedCrowd>) -> Result<Fate> {
        let column = entry.matched_on.as_ref().map(|(table, column)| {
            let found = self.seen.table_named(table).and_then(|table| table.column_named(column));
            found.map(|column| column.id).ok_or_else(|| {
                Error::invalid(format!("in \"{}\": the file's tables lack {table}.{column}", entry.name))
            })
        });
        let (column, entries) = (column.transpose()?, entry.entries.as_deref().unwrap_or_default());
        column.into_iter().for_each(|column| self.note_use(&Measure::Attribute(column)));
        let old_entries = match old.map(|old| &old.definition) {
            Some(Definition::List(list)) if list.values.as_ref().map(|(own, _)| *own) == column => {
                let texts =
                    self.draft.base.texts(list.values.as_ref().map_or(&list.uids, |(_, values)| values))?;
                Some(Vec::from_iter(texts.iter().map(str::to_owned)))
            }
            _ => None,
        };
        let fate = self.fate(old.map(|old| (Item::Crowd(old.id), &old_entries)), &entry.entries);
        if matches!(fate, Fate::Added | Fate::Replaced) && self.loading.unanswered().next().is_none() {
            save_list(self.draft, &entry.name, &ListSource::Texts(entries, column), None)?;
        }
        Ok(fate)
    }

    /// All that is new must work, and all that worked must still.
    fn check(&self) -> Result<()> {
        let library = &self.draft.library;
        library.validate()?;
        let [before, after] = [self.draft.base.clone(), self.draft.snapshot()]
            .map(|snapshot| Scope::new(snapshot, None, Progress::default()));
        let plan = |scope: &Scope, item| match item {
            Item::Crowd(id) => scope.planner().users(&Rule::saved(id)).map(drop),
            Item::Measure(id) => scope.planner().measure(&Measure::Named(id)).map(drop),
        };
        let measures = library.measures.iter().map(|named| (Item::Measure(named.id), &named.name));
        for (item, name) in
            measures.chain(library.crowds.iter().map(|saved| (Item::Crowd(saved.id), &saved.name)))
        {
            let is_loaded =
                self.loading.changes.iter().any(|own| same_name(&own.name, name) && own.fate != Fate::Same);
            if let Err(error) = plan(&after, item)
                && (is_loaded || plan(&before, item).is_ok())
            {
                return Err(Error::invalid(format!("\"{name}\" would not work here: {error}")));
            }
        }
        Ok(())
    }
}
