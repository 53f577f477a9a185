//! Sorts files into tables: those that the project knows, and new ones of like files.

use std::path::Path;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::import::names;
use crate::import::names::{Export, Kinship, kinship};
use crate::import::source::{EXTENSIONS, Part, Source};
use crate::import::terms::Choices;
use crate::model::recipe::Reading;
use crate::model::{Manifest, Table, fold_case, same_name};

type Headings = HashSet<String>;

/// The share of their columns that two files of one table have in common, at least.
const ALIKE: f64 = 0.7;

fn headings<'a>(names: impl IntoIterator<Item = &'a String>) -> Headings {
    names.into_iter().map(|name| fold_case(name).into_owned()).collect()
}

fn likeness(a: &Headings, b: &Headings) -> f64 {
    a.intersection(b).count() as f64 / a.len().max(b.len()).max(1) as f64
}

/// How well a file suits a table when read by its recipe, if it does at all. Higher is better.
pub fn fits(table: &Table, source: &Source, choices: &Choices) -> Option<(Kinship, u32)> {
    let recipe = Some(&table.recipe).filter(|recipe| recipe.made_from.is_none())?;
    let mut reading = choices.reading.or(&recipe.reading);
    // Such a file raises a question, which garbled headings would keep from being asked of this table.
    if choices.reading.encoding.is_none() && source.is_utf8_despite(&reading) {
        reading.encoding = None;
    }
    let sheet = source.open(&reading).ok()?;
    let uid = Some(&table.roles.uid).filter(|uid| !uid.is_empty() && recipe.uid_from.is_none());
    let known = headings(recipe.columns.iter().map(|(name, _)| name).chain(&recipe.left_out).chain(uid));
    let own = headings(&sheet.names);
    let stem = stem_of(source);
    let earlier = recipe.files().rev().take(3).map(|file| table_name(&file.name));
    let telling = earlier.filter(|name| *name == stem || !names::telling_words(name).is_empty());
    let mut kinship = telling.chain([table.name.clone()]).map(|name| kinship(&stem, &name)).max()?;
    if choices.reading.sheet.is_some() && choices.reading.sheet != recipe.reading.sheet {
        kinship = kinship.min(Kinship::Unclear);
    }
    if kinship != Kinship::Apart && !own.is_superset(&known) && source.want_all_columns() {
        return fits(table, source, choices);
    }
    // Orders that lack their amount are more likely to be something else, such as visits.
    let roles = [table.roles.date, table.roles.amount, table.roles.key].into_iter().flatten();
    let mut needed = roles.filter_map(|id| recipe.name_of(id)).chain(uid.map(String::as_str));
    let is_complete = needed.all(|name| own.contains(&*fold_case(name)));
    let likeness = likeness(&own, &known);
    let is_fit = match kinship {
        Kinship::Apart => false,
        Kinship::Unclear => is_complete && likeness >= ALIKE,
        Kinship::Silent => is_complete && (likeness >= ALIKE || (known.len() > 2 && own.is_superset(&known))),
        Kinship::Namesakes => likeness > 0.0,
    };
    is_fit.then_some((kinship, (likeness * 1000.0) as u32))
}

#[derive(Default)]
struct Group {
    /// The known table that it updates.
    table: Option<String>,
    /// A known table, or else an earlier group, that it may or may not belong to.
    like_table: Option<String>,
    like_group: Option<usize>,
    /// `None` while its files cannot be read.
    headings: Option<Headings>,
    sources: Vec<Source>,
}

impl Group {
    /// `None` where the columns of two new groups differ.
    fn kinship(&self, other: &Self) -> Option<Kinship> {
        if self.table.is_some() || other.table.is_some() {
            return (self.table == other.table).then_some(Kinship::Namesakes);
        }
        let (own, first) = (&self.sources[0], &other.sources[0]);
        let (stem, other_stem) = (stem_of(own), stem_of(first));
        let is_alike = match (&self.headings, &other.headings) {
            (Some(own), Some(others)) => likeness(own, others) >= if stem == other_stem { 0.5 } else { 0.8 },
            _ => stem == other_stem,
        };
        let are_together = (own.folder.is_some() && own.folder == first.folder) || own.path == first.path;
        is_alike.then(|| match kinship(&stem, &other_stem) {
            Kinship::Unclear if are_together => Kinship::Silent,
            kinship => kinship,
        })
    }
}

/// Each part names its table. Files that cannot be read yet stay together, to be asked about once.
pub fn group(manifest: &Manifest, mut sources: Vec<Source>, choices: &Choices) -> Vec<Part> {
    let name_encoding = manifest.tables.iter().find_map(|table| table.recipe.reading.name_encoding.clone());
    let naming = choices.reading.or(&Reading { name_encoding, ..Reading::default() });
    let is_unnamed = |source: &Source| source.raw_name.is_some();
    if choices.table.is_some()
        || naming.name_encoding.is_some()
        || naming.encoding.is_some()
        || sources.iter().filter(|source| is_unnamed(source)).count() < 2
    {
        sources.iter_mut().for_each(|source| source.settle_name(&naming));
    }
    if choices.table.is_some() {
        return vec![Part { sources, choices: choices.clone() }];
    }
    let (unnamed, sources): (Vec<_>, Vec<_>) = sources.into_iter().partition(is_unnamed);
    let alone = |source: Source| {
        let tables =
            manifest.tables.iter().filter(|table| choices.kind.is_none_or(|kind| kind == table.kind));
        let best = tables
            .filter_map(|table| Some((fits(table, &source, choices)?, table)))
            .max_by_key(|(fit, _)| *fit);
        let is_at_home = |table: &Table| source.folder.is_some() && source.folder == table.recipe.folder;
        match best {
            Some(((kinship, _), table)) if kinship > Kinship::Unclear || is_at_home(table) => {
                Group { table: Some(table.name.clone()), sources: vec![source], ..Group::default() }
            }
            _ => Group {
                like_table: best.map(|(_, table)| table.name.clone()),
                headings: source.open(&choices.reading).ok().map(|sheet| headings(&sheet.names)),
                sources: vec![source],
                ..Group::default()
            },
        }
    };
    let mut groups: Vec<Group> = Vec::new();
    for mut own in sources.into_par_iter().map(alone).collect::<Vec<_>>() {
        let kin =
            groups.iter().enumerate().rev().filter_map(|(index, other)| Some((own.kinship(other)?, index)));
        match kin.max_by_key(|(kinship, _)| *kinship) {
            Some((Kinship::Silent | Kinship::Namesakes, index)) => {
                let group = &mut groups[index];
                group.headings = group.headings.take().or(own.headings);
                group.sources.append(&mut own.sources);
            }
            Some((Kinship::Unclear, index)) => groups.push(Group { like_group: Some(index), ..own }),
            _ => groups.push(own),
        }
    }
    groups.extend((!unnamed.is_empty()).then(|| Group { sources: unnamed, ..Group::default() }));
    let mut parts: Vec<Part> = Vec::new();
    for Group { table, like_table, like_group, sources, .. } in groups {
        let is_free = |name: &String| {
            let mut coming = parts.iter().filter_map(|part| part.choices.table.as_ref());
            manifest.table_named(name).is_none() && !coming.any(|other| same_name(other, name))
        };
        let table = table.or_else(|| {
            let stem = group_name(&sources, &choices.reading);
            std::iter::once(stem.clone()).chain((2..).map(|count| format!("{stem}_{count}"))).find(is_free)
        });
        let like = like_table.or_else(|| parts[like_group?].choices.table.clone());
        parts.push(Part { sources, choices: Choices { table, like, ..choices.clone() } });
    }
    if parts.len() > 1 {
        super::shares::share_out(&mut parts);
    }
    parts
}

/// Looks again for the tables of files that had got a new one, since they or their names could not be read.
pub fn regroup(manifest: &Manifest, mut part: Part) -> Vec<Part> {
    let is_known =
        |choices: &Choices| choices.table.as_ref().is_some_and(|name| manifest.table_named(name).is_some());
    if is_known(&part.choices) {
        return vec![part];
    }
    let found = group(manifest, part.sources.clone(), &Choices { table: None, ..part.choices.clone() });
    match &found[..] {
        _ if part.sources.iter().any(|source| source.raw_name.is_some()) => return found,
        [found] if is_known(&found.choices) => part.choices = found.choices.clone(),
        [found] if found.choices.like.is_some() => part.choices.like = found.choices.like.clone(),
        _ => {}
    }
    vec![part]
}

/// What a file is called. One such as `refunds/part-0.parquet` goes by its folder within the drop.
fn stem_of(source: &Source) -> String {
    let own = table_name(&source.name);
    let is_nested = source.within.iter().count() > source.partitions().len();
    let around = source.container().filter(|_| is_nested && names::telling_words(&own).is_empty());
    around.map_or(own, |around| table_name(&around))
}

/// A file's name without extensions, dates and counters, as a word that crowd text needs no quotes for.
fn table_name(file: &str) -> String {
    let mut stem = Path::new(file);
    while stem
        .extension()
        .is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
    {
        stem = Path::new(stem.file_stem().unwrap_or_default());
    }
    let stem = stem.to_string_lossy();
    let words = stem
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit()));
    words.collect::<Vec<_>>().join("_").trim_matches(|c: char| c.is_ascii_digit() || c == '_').to_owned()
}

fn group_name(sources: &[Source], reading: &Reading) -> String {
    let first = &sources[0];
    let headings = first.open(reading).map(|sheet| sheet.names.clone()).unwrap_or_default();
    if let Some(name) = Export::of(headings.iter().map(String::as_str))
        .and_then(|export| export.table.clone())
        .filter(|_| sources.len() > 1)
    {
        return name;
    }
    let own = table_name(&first.name);
    let is_telling = own.len() > 2
        && !names::is(&own, "part data day week file")
        && sources.iter().all(|other| table_name(&other.name) == own);
    let container = first.container().map(|name| table_name(&name));
    let container = container.filter(|_| first.folder.is_some() || own.is_empty());
    let shared: Vec<&str> = own
        .split('_')
        .filter(|word| sources.iter().all(|other| table_name(&other.name).split('_').any(|own| own == *word)))
        .collect();
    let names = [is_telling.then(|| own.clone()), container, Some(shared.join("_")), Some(own.clone())];
    names.into_iter().flatten().find(|name| !name.is_empty()).unwrap_or_else(|| "rows".to_owned())
}
