//! Sorts files into tables: those that the project knows, and new ones of like files.

use std::path::Path;

use foldhash::HashSet;
use rayon::prelude::*;

use super::names;
use crate::import::{Choices, Part, Source};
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

/// How well a file suits a table when read by its recipe, if it does at all.
pub fn fits(table: &Table, source: &Source, choices: &Choices) -> Option<f64> {
    let recipe = &table.recipe;
    let sheet = source.open(&choices.reading.or(&recipe.reading)).ok()?;
    let uid = Some(&table.roles.uid).filter(|uid| !uid.is_empty() && recipe.uid_from.is_none());
    let known = headings(recipe.columns.iter().map(|(name, _)| name).chain(&recipe.left_out).chain(uid));
    let own = headings(&sheet.names);
    let stem = table_name(&source.name);
    let is_namesake = same_name(&stem, &table.name)
        || recipe.files().rev().take(3).any(|file| table_name(&file.name) == stem);
    let is_named = is_namesake
        && !stem.is_empty()
        && (choices.reading.sheet.is_none() || choices.reading.sheet == recipe.reading.sheet);
    // Orders that lack their amount are more likely to be something else, such as visits.
    let roles = [table.roles.date, table.roles.amount, table.roles.key].into_iter().flatten();
    let mut needed = roles.filter_map(|id| recipe.name_of(id)).chain(uid.map(String::as_str));
    let is_complete = needed.all(|name| own.contains(&*fold_case(name)));
    let likeness = likeness(&own, &known);
    let is_alike = likeness >= ALIKE || (own.len() > 2 && own.is_superset(&known));
    ((is_named && likeness > 0.0) || (is_complete && is_alike))
        .then_some(likeness + f64::from(u8::from(is_named)))
}

/// Each part names its table. Files that cannot be read yet stay together, to be asked about once.
pub fn group(manifest: &Manifest, sources: Vec<Source>, choices: &Choices) -> Vec<Part> {
    if choices.table.is_some() {
        return vec![Part { sources, choices: choices.clone() }];
    }
    let place = |source: &Source| {
        let tables =
            manifest.tables.iter().filter(|table| choices.kind.is_none_or(|kind| kind == table.kind));
        let fitting = tables.filter_map(|table| Some((fits(table, source, choices)?, table)));
        match fitting.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, table)) => (Some(table.name.clone()), None),
            None => (None, source.open(&choices.reading).ok().map(|sheet| headings(&sheet.names))),
        }
    };
    let places: Vec<_> = sources.par_iter().map(place).collect();
    let mut groups: Vec<(Option<String>, Option<Headings>, Vec<Source>)> = Vec::new();
    for (source, (table, own)) in sources.into_iter().zip(places) {
        let stem = table_name(&source.name);
        let belongs =
            |(other_table, others, members): &&mut (Option<String>, Option<Headings>, Vec<Source>)| {
                let is_namesake = stem == table_name(&members[0].name);
                match (&own, others.as_ref()) {
                    _ if table.is_some() || other_table.is_some() => table == *other_table,
                    (Some(own), Some(others)) => {
                        own == others || likeness(own, others) >= if is_namesake { 0.5 } else { 0.8 }
                    }
                    _ => is_namesake,
                }
            };
        match groups.iter_mut().find(belongs) {
            Some((_, others, members)) => {
                *others = others.take().or(own);
                members.push(source);
            }
            None => groups.push((table, own, vec![source])),
        }
    }
    let mut taken: Vec<String> = manifest.tables.iter().map(|table| table.name.clone()).collect();
    let part = |(table, _, sources): (Option<String>, _, Vec<Source>)| {
        let table = table.unwrap_or_else(|| {
            let stem = group_name(&sources);
            let mut names = std::iter::once(stem.clone()).chain((2..).map(|count| format!("{stem}_{count}")));
            names.find(|name| !taken.iter().any(|other| same_name(other, name))).unwrap_or_default()
        });
        taken.push(table.clone());
        Part { sources, choices: Choices { table: Some(table), ..choices.clone() } }
    };
    groups.into_iter().map(part).collect()
}

/// A file's name without extensions, dates and counters, as a word that crowd text needs no quotes for.
fn table_name(file: &str) -> String {
    let mut stem = Path::new(file);
    while stem.extension().is_some_and(|extension| {
        crate::import::EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    }) {
        stem = Path::new(stem.file_stem().unwrap_or_default());
    }
    let stem = stem.to_string_lossy();
    let words = stem
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit()));
    words.collect::<Vec<_>>().join("_").trim_matches(|c: char| c.is_ascii_digit() || c == '_').to_owned()
}

fn group_name(sources: &[Source]) -> String {
    let first = &sources[0];
    let own = table_name(&first.name);
    let is_telling = own.len() > 2
        && !names::is(&own, "part data day week file")
        && sources.iter().all(|other| table_name(&other.name) == own);
    let container = first
        .path
        .as_deref()
        .and_then(|path| if path.ends_with(&first.name) { path.parent() } else { Some(path) });
    let container = container.and_then(Path::file_name).map(|name| table_name(&name.to_string_lossy()));
    let container = container.filter(|_| first.folder.is_some() || own.is_empty());
    let shared: Vec<&str> = own
        .split('_')
        .filter(|word| sources.iter().all(|other| table_name(&other.name).split('_').any(|own| own == *word)))
        .collect();
    let names = [is_telling.then(|| own.clone()), container, Some(shared.join("_")), Some(own.clone())];
    names.into_iter().flatten().find(|name| !name.is_empty()).unwrap_or_else(|| "rows".to_owned())
}
