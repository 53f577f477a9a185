//! `export`: a crowd's users to a file.

use std::path::PathBuf;

use serde_json::json;

use crate::cli::output::warn;
use crate::cli::session::ProjectPath;
use crate::cli::{Output, Session, question};
use crate::model::export::{
    Addresses, Change, Column, Country, Format, Request, SavedExport, Segments, UserField,
};
use crate::model::{Catalog, Day, Decimal, Error, Progress, Result, Size};
use crate::project::Project;
use crate::project::exporting::{self, Destination, Exported, Force};
use crate::words;

/// Write a crowd's users to a file, less those who are never contacted
///
/// The file appears whole or not at all. Each export is recorded as a campaign.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crowdlens-cli export shop.crowdlens --crowd 'SUM(orders.gmv) > 1000' -o big.csv
  crowdlens-cli export shop.crowdlens -o all.xlsx --column city --column 'SUM(orders.gmv)'
  crowdlens-cli export shop.crowdlens -o ads.csv --format meta --email email
  crowdlens-cli export shop.crowdlens --crowd 'NOT contacted(14)' -o spring.csv --groups 2 --hold-out 10%
  crowdlens-cli export shop.crowdlens -o 'weekly {date}.csv' --column 'uid AS id' --segments channel --save Weekly")]
pub struct Export {
    #[command(flatten)]
    path: ProjectPath,
    /// Who, in crowd text
    #[arg(long, value_name = "C", default_value = "TRUE")]
    crowd: String,
    /// The project's "today" [default: the latest date in the data]
    #[arg(long, value_name = "DATE")]
    as_of: Option<Day>,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// [default: by the file's ending, or else csv]
    #[arg(long)]
    format: Option<Format>,
    /// An attribute or a measure to put after the uid, or the uid in another place; may be repeated
    #[arg(long = "column", value_name = "M [AS HEADER]")]
    columns: Vec<String>,
    /// The column of e-mail addresses, for meta and google
    #[arg(long, value_name = "COL")]
    email: Option<String>,
    /// The column of phone numbers, for meta and google
    #[arg(long, value_name = "COL")]
    phone: Option<String>,
    /// The country of phone numbers that have no code, such as US
    #[arg(long, value_name = "XX", requires = "phone")]
    country: Option<Country>,
    /// Write files of at most this many users
    #[arg(long, value_name = "N")]
    part_rows: Option<u64>,
    /// Only this many, or this share, at random: 500 or 10%
    #[arg(long, value_name = "N|N%", value_parser = size)]
    sample: Option<Size>,
    /// A label, each value of which is a segment; whoever has none is left out
    #[arg(long, value_name = "M")]
    segments: Option<String>,
    /// The most users in a segment, drawn at random; may be repeated
    #[arg(long = "cap", value_name = "SEGMENT=N", value_parser = cap, requires = "segments")]
    caps: Vec<(String, u64)>,
    /// A file for each segment, in place of a column
    #[arg(long, requires = "segments")]
    file_each: bool,
    /// Split into files A, B…: that many equal groups, or sizes such as 70,30
    #[arg(long, value_name = "N|A,B…", value_delimiter = ',')]
    groups: Vec<u32>,
    /// The share that is recorded and not exported, for `lift` to compare against
    #[arg(long, value_name = "N%", value_parser = percent)]
    hold_out: Option<Decimal>,
    /// The name to record it under [default: the file's]
    #[arg(long, value_name = "NAME")]
    campaign: Option<String>,
    /// The same seed always puts a user in the same group [default: the campaign's name]
    #[arg(long, value_name = "NAME")]
    seed: Option<String>,
    /// Leave no record, so that nobody counts as contacted
    #[arg(long, conflicts_with_all = ["campaign", "hold_out"])]
    no_record: bool,
    /// Keep it for `run`. Today's date or {date} in the file's name becomes the day of each run
    #[arg(long, value_name = "NAME", conflicts_with = "campaign")]
    save: Option<String>,
    /// Only those who differ from the last run
    #[arg(long, requires = "save")]
    only: Option<Change>,
    /// Export though files wait in a table's folder, or a saved list of over 100 users halves or doubles
    #[arg(long)]
    force: bool,
}

fn cap(text: &str) -> Result<(String, u64)> {
    let cap = text
        .rsplit_once('=')
        .and_then(|(name, cap)| Some((name.trim().to_owned(), cap.trim().parse().ok()?)));
    cap.ok_or_else(|| Error::invalid("write a segment and a number of users, such as VIP=500"))
}

fn field(catalog: Catalog, written: &str) -> Result<UserField> {
    match catalog.names_uid(written.trim()) {
        true => Ok(UserField::Uid),
        false => question::measure(catalog, written).map(UserField::Measure),
    }
}

/// A name may hold " as " itself, so the whole is tried first.
fn column(catalog: Catalog, written: &str) -> Result<Column> {
    let read = |written: &str| {
        question::measure(catalog, written).map(UserField::Measure).or_else(|_| field(catalog, written))
    };
    let mut found = read(written).map(Column::from);
    for (at, keyword) in written.to_ascii_lowercase().rmatch_indices(" as ") {
        let header = written[at + keyword.len()..].trim();
        let unquoted = |quote| {
            let inner = header.strip_prefix(quote)?.strip_suffix(quote)?;
            Some(inner.replace(&format!("{quote}{quote}"), &format!("{quote}")))
        };
        let header = unquoted('"').or_else(|| unquoted('\'')).unwrap_or_else(|| header.to_owned());
        found = found.or_else(|_| read(&written[..at]).map(|field| Column { field, header: Some(header) }));
    }
    found
}

fn percent(text: &str) -> Result<Decimal> {
    let percent = text.trim_end_matches('%').parse()?;
    let is_share = (Decimal::ZERO..=100.into()).contains(&percent);
    is_share.then_some(percent).ok_or_else(|| Error::invalid("a share is from 0% to 100%"))
}

fn size(text: &str) -> Result<Size> {
    if text.ends_with('%') {
        return percent(text).map(Size::Percent);
    }
    text.parse()
        .map(Size::Users)
        .map_err(|_| Error::invalid("write a number of users, or a share such as 10%"))
}

impl Export {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let project = session.open(&self.path)?;
        let stem = || self.output.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name =
            self.save.as_ref().or(self.campaign.as_ref()).map_or_else(stem, |name| name.trim().to_owned());
        let request = self.request(project.refresh()?.catalog(), &name)?;
        let export = if self.save.is_some() {
            let saved = SavedExport::new(&name, request, &self.output, !self.no_record)?;
            let run = exporting::Export::run_of(&saved);
            let is_whole = self.only.is_none();
            exporting::Export {
                destination: if is_whole { Destination::File(saved.path()) } else { run.destination },
                ..run
            }
        } else {
            let export = exporting::Export::new(request, Destination::File(self.output.clone()));
            exporting::Export { campaign: (!self.no_record).then_some(name), ..export }
        };
        carry_out(&project, exporting::Export { as_of: self.as_of, ..export }, self.force)
    }

    fn request(&self, catalog: Catalog, name: &str) -> Result<Request> {
        let format = self.format.unwrap_or_else(|| Format::of_path(&self.output));
        if format.is_hashed() && self.email.is_none() && self.phone.is_none() {
            return Err(Error::invalid("name the addresses with --email COL, --phone COL or both"));
        }
        let field = |name: &Option<String>| name.as_deref().map(|name| field(catalog, name)).transpose();
        let label = self.segments.as_deref().map(|label| question::measure(catalog, label)).transpose()?;
        // Saved again, it must hold out the same people.
        let kept = self.save.as_ref().and_then(|name| catalog.library.campaigns.saved_named(name));
        Ok(Request {
            crowd: question::rule(catalog, &self.crowd)?,
            format,
            columns: self.columns.iter().map(|written| column(catalog, written)).collect::<Result<_>>()?,
            addresses: Addresses {
                email: field(&self.email)?,
                phone: field(&self.phone)?,
                country: self.country.clone(),
            },
            sample: self.sample,
            segments: label.map(|label| Segments {
                label,
                caps: self.caps.clone(),
                in_files: self.file_each,
            }),
            groups: match self.groups[..] {
                [0] => vec![0],
                // Enough to be refused where there are too many.
                [count] => vec![1; count.min(1_000) as usize],
                _ => self.groups.clone(),
            },
            hold_out: self.hold_out.unwrap_or_default(),
            seed: self.seed.as_deref().or(kept.map(|saved| &*saved.request.seed)).unwrap_or(name).to_owned(),
            part_rows: self.part_rows,
            since: self.only.map(|change| (change, name.to_owned())),
        })
    }
}

pub(super) fn carry_out(project: &Project, mut export: exporting::Export, force: bool) -> Result<Output> {
    export.force = if force { Force::All } else { Force::No };
    let exported = project.export(&export, &Progress::default()).map_err(|error| match error {
        Error::SizeJumps { .. } => Error::invalid(format!("{error}; if that is right, run it with --force")),
        Error::Unimported { .. } => Error::invalid(format!("{error}; run `refresh` first, or add --force")),
        other => other,
    })?;
    exported.selection.warnings(Day::today()).iter().for_each(warn);
    if let Some(warning) = exported.selection.consent_warning() {
        warn(format!("{warning} `never-contact --no-consent` leaves them out of every export."));
    }
    let Addresses { phone, country, .. } = &export.request.addresses;
    if phone.is_some() && country.is_none() && exported.selection.no_address > 0 {
        warn("phone numbers without a country code are left out; give their country with --country");
    }
    Ok(output(exported).unmarked())
}

fn output(exported: Exported) -> Output {
    let selection = &exported.selection;
    let segments = Some(selection.segments_grid()).filter(|_| !selection.segments.is_empty());
    let files =
        exported.files.iter().map(|(path, users)| json!({ "path": path.to_string_lossy(), "users": users }));
    let json = json!({
        "as_of": selection.as_of,
        "users": selection.users(),
        "crowd": selection.crowd,
        "never_contact": selection.never_contact,
        "shared_address": selection.shared_address,
        "not_agreed": selection.not_agreed.as_ref().map_or(0, |(_, users)| *users),
        "no_address": selection.no_address,
        "held_out": selection.held_out(),
        "escaped_cells": exported.escaped,
        "files": Vec::from_iter(files),
        "removed": Vec::from_iter(exported.removed.iter().map(|path| path.to_string_lossy())),
        "campaign": exported.campaign,
    });
    let output = Output::new(json, move || {
        let as_of = exported.selection.as_of.map(|day| format!("As of {}", words::day(day)));
        let files = exported
            .files
            .iter()
            .map(|(path, users)| format!("Wrote {} to {}", words::counted(*users, "user"), path.display()));
        let record = exported.campaign.map(|number| format!("Recorded as campaign {number}."));
        Vec::from_iter(as_of.into_iter().chain(files).chain(exported.remarks()).chain(record)).join("\n")
    });
    segments.into_iter().fold(output, |output, grid| output.then(Output::grid("segments", grid)))
}
