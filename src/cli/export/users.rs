//! `export`: a crowd's users to a file.

use std::path::PathBuf;

use serde_json::json;

use crate::cli::{Output, ProjectPath, Session, question, warn};
use crate::contact::Country;
use crate::export::{AddressField, Addresses, Format, Request};
use crate::model::{Catalog, Day, Decimal, Error, Progress, Result, Size};
use crate::project::exporting::{self, Destination, Exported};
use crate::words;

/// Write a crowd's users to a file, less those who are never contacted
///
/// The file appears whole or not at all. Each export is recorded as a campaign.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crowdlens-cli export shop.crowdlens --crowd 'SUM(orders.gmv) > 1000' -o big.csv
  crowdlens-cli export shop.crowdlens -o all.xlsx --column city --column 'SUM(orders.gmv)'
  crowdlens-cli export shop.crowdlens -o ads.csv --format meta --email email
  crowdlens-cli export shop.crowdlens --crowd 'NOT contacted(14)' -o spring.csv --groups 2 --hold-out 10%")]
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
    /// An attribute or a measure to put after the uid; may be repeated
    #[arg(long = "column", value_name = "M")]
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
        let name = self.campaign.clone().unwrap_or_else(stem);
        let export = exporting::Export {
            request: self.request(project.refresh()?.catalog(), &name)?,
            as_of: self.as_of,
            destination: Destination::File(self.output.clone()),
            campaign: (!self.no_record).then_some(name),
        };
        let exported = project.export(&export, &Progress::default())?;
        exported.selection.warnings(Day::today()).iter().for_each(warn);
        if let Some(warning) = exported.selection.consent_warning() {
            warn(format!("{warning} `never-contact --no-consent` leaves them out of every export."));
        }
        if self.phone.is_some() && self.country.is_none() && exported.selection.no_address > 0 {
            warn("phone numbers without a country code are left out; give their country with --country");
        }
        Ok(output(exported))
    }

    fn request(&self, catalog: Catalog, name: &str) -> Result<Request> {
        let format = self.format.unwrap_or_else(|| Format::of_path(&self.output));
        if format.is_hashed() && self.email.is_none() && self.phone.is_none() {
            return Err(Error::invalid("name the addresses with --email COL, --phone COL or both"));
        }
        let field = |name: &Option<String>| {
            let field = |name: &str| match catalog.names_uid(name) {
                true => Ok(AddressField::Uid),
                false => question::measure(catalog, name).map(AddressField::Measure),
            };
            name.as_deref().map(field).transpose()
        };
        Ok(Request {
            crowd: question::rule(catalog, &self.crowd)?,
            format,
            columns: question::measures(catalog, &self.columns)?,
            addresses: Addresses {
                email: field(&self.email)?,
                phone: field(&self.phone)?,
                country: self.country.clone(),
            },
            sample: self.sample,
            groups: match self.groups[..] {
                [0] => vec![0],
                // Enough to be refused where there are too many.
                [count] => vec![1; count.min(1_000) as usize],
                _ => self.groups.clone(),
            },
            hold_out: self.hold_out.unwrap_or_default(),
            seed: self.seed.as_deref().unwrap_or(name).to_owned(),
            part_rows: self.part_rows,
        })
    }
}

fn output(exported: Exported) -> Output {
    let selection = &exported.selection;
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
        "campaign": exported.campaign,
    });
    Output::new(json, move || {
        let as_of = exported.selection.as_of.map(|day| format!("As of {}", words::day(day)));
        let files = exported
            .files
            .iter()
            .map(|(path, users)| format!("Wrote {} to {}", words::counted(*users, "user"), path.display()));
        let record = exported.campaign.map(|number| format!("Recorded as campaign {number}."));
        Vec::from_iter(as_of.into_iter().chain(files).chain(exported.remarks()).chain(record)).join("\n")
    })
}
