//! The parts of an import from a database, and of a refresh of the tables that came from one.

use crate::import::names;
use crate::import::source::{Part, Source};
use crate::import::terms::{Choices, NewestBy};
use crate::model::database::{Relation, Sampled, ServerType, Upstream};
use crate::model::recipe::Mode;
use crate::model::text::find_column;
use crate::model::{
    ColumnId, Day, Decimal, Error, Manifest, Progress, Result, Table, TableKind, ValueType, same_name,
};
use crate::sql::{Along, Wanted};
use crate::warehouse::{Origin, Server};

/// Unless a share is chosen, the largest table's sample has at most about this many rows.
const SAMPLE_ROWS: f64 = 500_000.0;
const ADVICE: &str = "To take the table as it is now, import it again and replace it";

/// What to take from a database.
#[derive(Clone, Debug)]
pub struct Taking {
    pub server: Server,
    pub relations: Vec<Relation>,
    /// A project that is linked already links them too.
    pub links: bool,
    pub percent: Option<Decimal>,
    pub refresh_by: Option<String>,
}

impl Taking {
    pub fn parts(&self, manifest: &Manifest, choices: &Choices, progress: &Progress) -> Result<Vec<Part>> {
        let name_of = |relation: &Relation| {
            let namesakes = self.relations.iter().filter(|other| same_name(other.name(), relation.name()));
            let own = if namesakes.count() > 1 {
                relation.to_string().replace('.', "_")
            } else {
                relation.name().to_owned()
            };
            choices.table.clone().unwrap_or(own)
        };
        if choices.table.is_some() && self.relations.len() > 1 {
            return Err(Error::invalid("only one source at a time can be given a table"));
        }
        let describe = |relation: &Relation| {
            let known = manifest.tables.iter().find_map(Table::linked);
            let known = known.or_else(|| manifest.table_named(&name_of(relation))?.recipe.upstream.as_ref());
            let zone = choices.reading.zone.as_deref().or(known.and_then(|known| known.zone.as_deref()));
            Origin::describe(&self.server, relation.clone(), zone, progress)
        };
        let origins = self.relations.iter().map(describe).collect::<Result<Vec<_>>>()?;
        let links = self.links || manifest.sample().is_some();
        let percent = links.then(|| self.percent_for(manifest, &origins, progress)).transpose()?;
        let part = |mut origin: Origin| {
            origin.upstream.refresh_by = self.refresh_by.clone();
            let choices = Choices { table: Some(name_of(&origin.upstream.relation)), ..choices.clone() };
            match percent {
                Some(percent) => to_link(origin, percent, choices, progress),
                None => part(&origin, &Wanted::All, choices, progress),
            }
        };
        let mut parts = origins.into_iter().map(part).collect::<Result<Vec<_>>>()?;
        if parts.len() > 1 {
            crate::import::guess::share_out(&mut parts);
        }
        Ok(parts)
    }

    fn percent_for(&self, manifest: &Manifest, origins: &[Origin], progress: &Progress) -> Result<Decimal> {
        origins.iter().take(1).try_for_each(|origin| origin.check_can_be_linked(progress))?;
        if let Some(percent) = self.percent.or(manifest.sample()) {
            let is_share = (Decimal::new(1, 3)..=100.into()).contains(&percent);
            return is_share
                .then(|| percent.trimmed(0))
                .ok_or_else(|| Error::invalid("a sample is from 0.001% to 100%"));
        }
        let rows = origins.iter().map(|origin| origin.count(progress)).collect::<Result<Vec<_>>>()?;
        let most = SAMPLE_ROWS * 100.0 / rows.into_iter().max().unwrap_or(0) as f64;
        let mut round =
            (0..5).flat_map(|scale| [100, 50, 20].map(|units| Decimal::new(units, scale).trimmed(0)));
        Ok(round.find(|percent| percent.to_f64() <= most).unwrap_or(Decimal::new(1, 3)))
    }
}

fn part(origin: &Origin, wanted: &Wanted, mut choices: Choices, progress: &Progress) -> Result<Part> {
    // What a server holds now is its newest, whatever the dates in it.
    choices.newest_by.push(NewestBy::Order);
    Ok(Part { sources: vec![Source::from_database(origin.fetch(wanted, progress)?)], choices })
}

fn to_link(mut origin: Origin, percent: Decimal, choices: Choices, progress: &Progress) -> Result<Part> {
    origin.upstream.sampled = Some(Sampled { percent, rows: 0, last_day: None });
    part(&origin, &Wanted::First, Choices { mode: Some(Mode::Replace), ..choices }, progress)
}

/// What is new or changed in a table's source; of a linked one, a fresh sample.
pub fn changed_rows(
    table: &Table,
    upstream: &Upstream,
    server: &Server,
    choices: &Choices,
    progress: &Progress,
) -> Result<Part> {
    let origin = Origin::describe(server, upstream.relation.clone(), upstream.zone.as_deref(), progress)?;
    let choices = Choices { table: Some(table.name.clone()), ..choices.clone() };
    let headings = table.recipe.columns.iter().map(|(heading, _)| heading).chain([&table.roles.uid]);
    let mut lost = headings
        .filter(|heading| upstream.column(heading).is_some() && origin.upstream.column(heading).is_none());
    if let Some(heading) = lost.next().filter(|_| choices.mode != Some(Mode::Replace)) {
        return Err(Error::invalid(format!(
            "{} has changed on the server: its column {heading} is gone. {ADVICE}",
            upstream.relation.name()
        )));
    }
    if let Some(sampled) = &upstream.sampled {
        return to_link(origin, sampled.percent, choices, progress);
    }
    let whole = (table.kind == TableKind::Activity).then_some(Mode::Replace);
    let (wanted, mode) = match choices.mode {
        None => since(table, &origin.upstream).unwrap_or((Wanted::All, whole)),
        chosen => (Wanted::All, chosen),
    };
    part(&origin, &wanted, Choices { mode, ..choices }, progress)
}

/// The rows of a linked table that are those of some users, for a project of their own.
pub fn rows_of(
    table: &Table,
    upstream: &Upstream,
    server: &Server,
    members: &str,
    progress: &Progress,
) -> Result<Part> {
    let origin = Origin::describe(server, upstream.relation.clone(), upstream.zone.as_deref(), progress)?;
    let wanted = match table.kind {
        TableKind::Lookup => Wanted::All,
        _ => Wanted::OfUsers { uid: table.roles.uid.clone(), members: members.to_owned() },
    };
    let choices =
        Choices { table: Some(table.name.clone()), mode: Some(Mode::Replace), ..Choices::default() };
    part(&origin, &wanted, choices, progress)
}

pub(super) fn date_column(table: &Table, name: &str) -> Result<ColumnId> {
    let by_heading =
        table.recipe.columns.iter().find(|(heading, _)| same_name(heading, name)).map(|(_, id)| *id);
    let id = by_heading.map_or_else(|| find_column(name, table), Ok)?;
    match table.column(id)?.value_type == ValueType::Date && table.recipe.name_of(id).is_some() {
        true => Ok(id),
        false => Err(Error::invalid(format!(
            "a refresh goes by a date that the database holds, and {name} is none"
        ))),
    }
}

/// The column that tells a refresh what is new: the one that was chosen, or else an "updated at", or else the date.
pub fn refresh_column(table: &Table) -> Option<ColumnId> {
    if let Some(chosen) = &table.recipe.upstream.as_ref()?.refresh_by {
        return date_column(table, chosen).ok();
    }
    let headings = table.recipe.columns.iter().filter(|(heading, _)| names::is_time_of_change(heading));
    let mut changed = headings.filter_map(|(heading, _)| date_column(table, heading).ok());
    changed.next().or(table.roles.date.filter(|date| table.recipe.name_of(*date).is_some()))
}

/// `None` where only all the rows will do.
fn since(table: &Table, now: &Upstream) -> Option<(Wanted, Option<Mode>)> {
    let by = refresh_column(table)?;
    let heading = |id: ColumnId| table.recipe.name_of(id).map(str::to_owned);
    let blocks = table.runs.iter().filter_map(|run| run.days(by));
    let taken = table.recipe.imports.last().map(|import| Day((import.at / 86_400) as i32));
    // A date ahead hides no rows, and the day before has those that were still being written.
    let day = blocks.map(|(_, last)| last).max().min(taken)?.plus(-1);
    let is_a_date = |name: &String| now.column(name).is_some_and(|(_, own)| own == ServerType::Date);
    let (along, mode) = match (table.kind, table.roles.order.and_then(heading)) {
        (TableKind::Users | TableKind::Lookup, _) => (None, Mode::Update),
        (_, Some(order)) => (Some(Along::Order(order)), Mode::Update),
        _ if table.roles.date == Some(by) => (None, Mode::ReplaceDates),
        _ => (Some(Along::Day(table.roles.date.and_then(heading).filter(is_a_date)?)), Mode::ReplaceDates),
    };
    Some((Wanted::Since { by: heading(by)?, day, along }, Some(mode)))
}
