//! Looks at the tables of a drop and of the project together, before any is read.

use super::links::{Member, Place};
use super::{Candidate, Elsewhere, Guesser, Setting, Survey, links};
use crate::import::read::File;
use crate::import::source::Part;
use crate::import::terms::{Choices, Join};
use crate::model::{Column, Dictionary, Origin, Result, Table, TableKind, same_name};
use crate::table::Snapshot;

/// Of each column that the project has.
const VALUES_COMPARED: u32 = 5000;

/// A table that the project has, in the terms of one that is coming.
struct Stored<'a> {
    table: &'a Table,
    choices: Choices,
    columns: Vec<(&'a str, Vec<String>)>,
    is_whole: bool,
}

fn first_values(snapshot: &Snapshot, texts: &Dictionary) -> Result<Vec<String>> {
    snapshot.texts_at(texts, &Vec::from_iter(0..texts.len.min(VALUES_COMPARED)))
}

impl<'a> Stored<'a> {
    fn new(snapshot: &Snapshot, table: &'a Table, uids: &[String]) -> Result<Self> {
        let name = |id| Some(table.column(id?).ok()?.name.clone());
        let (roles, mut columns) = (&table.roles, Vec::new());
        let uid = Some(roles.uid.clone()).filter(|uid| !uid.is_empty());
        columns.extend(uid.is_some().then(|| (roles.uid.as_str(), uids.to_vec())));
        let is_text = |column: &&Column| column.origin == Origin::Stored && column.value_type.is_text();
        for column in table.columns.iter().filter(is_text) {
            columns.push((&column.name, first_values(snapshot, &column.spellings)?));
        }
        let (kind, key, order, date) =
            (Some(table.kind), name(roles.key), name(roles.order), name(roles.date));
        let choices = Choices { kind, uid, key, order, date, ..Choices::default() };
        Ok(Self { table, choices, columns, is_whole: table.rows() <= VALUES_COMPARED.into() })
    }
}

/// A setting for each part. `opened` has those whose files can be read.
pub fn settings(
    snapshot: &Snapshot,
    parts: &[Part],
    opened: &[Option<(&[File], &Survey)>],
) -> Result<Vec<Setting>> {
    let manifest = &snapshot.manifest;
    let name = |at: usize| parts[at].choices.table.as_deref().unwrap_or_default().trim();
    let new = opened.iter().enumerate().filter(|(at, _)| manifest.table_named(name(*at)).is_none());
    let new = Vec::from_iter(new.filter_map(|(at, opened)| Some((at, (*opened)?))));
    let (mut stored, mut uids) = (Vec::new(), Vec::new());
    if !new.is_empty() {
        uids = first_values(snapshot, &manifest.uids)?;
        for table in manifest.tables.iter().filter(|table| table.recipe.made_from.is_none()) {
            stored.push(Stored::new(snapshot, table, &uids)?);
        }
    }
    let nowhere = Elsewhere::default();
    let coming = new.iter().map(|&(at, (files, survey))| {
        let (choices, has_header) = (&parts[at].choices, files[0].sheet.header_line > 0);
        let columns = survey.candidates(&survey.types(choices));
        let guesser =
            Guesser { table: name(at), columns, has_header, export: survey.export(), elsewhere: &nowhere };
        let has_amount = choices.amount.as_ref().is_some_and(|amount| !amount.is_empty());
        Member { guesser, choices, is_new: true, is_whole: survey.has_all_cells, has_amount }
    });
    let there = stored.iter().map(|Stored { table, choices, columns, is_whole }| {
        let columns = columns.iter().map(|(name, values)| Candidate::stored(name, values)).collect();
        let guesser =
            Guesser { table: &table.name, columns, has_header: true, export: None, elsewhere: &nowhere };
        Member {
            guesser,
            choices,
            is_new: false,
            is_whole: *is_whole,
            has_amount: table.roles.amount.is_some(),
        }
    });
    let members = Vec::from_iter(coming.chain(there));
    let (places, mut guessed_joins) = links::arrange(&members);
    let chosen_joins: Vec<Join> = parts.iter().flat_map(|part| part.choices.joins.clone()).collect();
    guessed_joins.retain(|guess| !chosen_joins.iter().any(|chosen| chosen.has_the_ends_of(guess)));

    let setting = |at: usize| {
        let known = manifest.tables.iter().filter(|table| !same_name(&table.name, name(at)));
        let known =
            known.flat_map(|table| table.columns.iter().map(|column| &column.name).chain([&table.roles.uid]));
        let others =
            opened.iter().enumerate().filter(|(other, _)| *other != at).filter_map(|(_, opened)| *opened);
        let names = known.chain(others.flat_map(|(_, survey)| &survey.names)).cloned().collect();
        let own = new.iter().position(|(own, _)| *own == at);
        let mut elsewhere = Elsewhere { names, uids: uids.iter().cloned().collect() };
        for (member, place) in
            members.iter().zip(&places).take(new.len()).filter(|(member, _)| member.guesser.table != name(at))
        {
            let uid = member.uid().filter(|_| place.kind != Some(TableKind::Lookup));
            elsewhere.uids.extend(uid.into_iter().flat_map(|uid| uid.values().iter().cloned()));
        }
        let place = own.map_or_else(Place::default, |own| places[own].clone());
        Setting { place, elsewhere, chosen_joins: chosen_joins.clone(), guessed_joins: guessed_joins.clone() }
    };
    Ok((0..parts.len()).map(setting).collect())
}
