//! What an export is asked to hold.

use serde::{Deserialize, Serialize};

use super::Format;
use crate::model::{Composed, Decimal, Error, Measure, Result, Rule, Size, Walk, limits};

/// Groups are named A to Z.
const MAX_GROUPS: usize = 26;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub crowd: Rule,
    pub format: Format,
    /// Of CSV and xlsx files; see [`Self::all_columns`].
    pub columns: Vec<Column>,
    /// For Meta and Google.
    pub addresses: Addresses,
    /// Only this many, at random.
    pub sample: Option<Size>,
    pub segments: Option<Segments>,
    /// The relative size of each group that is exported. Empty is one group.
    pub groups: Vec<u32>,
    /// The percentage that is recorded and not exported.
    pub hold_out: Decimal,
    pub seed: String,
    /// The most users in one file.
    pub part_rows: Option<u64>,
    /// Only those who differ from the last run of the saved export of this name.
    pub since: Option<(Change, String)>,
}

/// A value that each user has.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UserField {
    Uid,
    Measure(Measure),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Column {
    pub field: UserField,
    /// In place of the field's own name.
    pub header: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Addresses {
    pub email: Option<UserField>,
    pub phone: Option<UserField>,
    pub country: Option<Country>,
}

/// Where a phone number that has no country code is from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Country(pub(crate) String);

/// Each value of a label is a segment. Whoever has none is left out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Segments {
    pub label: Measure,
    /// The most users in a segment, its hold-out among them.
    pub caps: Vec<(String, u64)>,
    /// Otherwise a column names the segment, where the format has columns.
    pub in_files: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// Those who were not on the list at the last run
    New,
    /// Those who were, and are no longer
    Left,
}

impl From<UserField> for Column {
    fn from(field: UserField) -> Self {
        Self { field, header: None }
    }
}

impl From<Measure> for Column {
    fn from(measure: Measure) -> Self {
        UserField::Measure(measure).into()
    }
}

impl UserField {
    pub fn measure(&self) -> Option<&Measure> {
        if let Self::Measure(measure) = self { Some(measure) } else { None }
    }
}

impl Request {
    pub fn change(&self) -> Option<Change> {
        self.since.as_ref().map(|(change, _)| *change)
    }

    /// A hold-out is one.
    pub fn has_groups(&self) -> bool {
        self.groups.len() > 1 || self.hold_out != Decimal::ZERO
    }

    /// Those who have left are in no segment.
    fn shown_segments(&self) -> Option<&Segments> {
        self.segments.as_ref().filter(|_| self.change() != Some(Change::Left))
    }

    pub fn has_file_per_segment(&self) -> bool {
        self.shown_segments().is_some_and(|segments| segments.in_files || !self.format.takes_columns())
    }

    /// Its columns, with the uid first and the segment last unless they stand elsewhere.
    pub fn all_columns(&self) -> Vec<Column> {
        let label = self.shown_segments().filter(|_| !self.has_file_per_segment());
        let segment =
            label.map(|own| Column { header: Some("segment".to_owned()), ..own.label.clone().into() });
        let is_missing = |column: &Column| self.columns.iter().all(|own| own.field != column.field);
        let uid = Some(UserField::Uid.into()).filter(is_missing);
        uid.into_iter().chain(self.columns.iter().cloned()).chain(segment.filter(is_missing)).collect()
    }

    pub fn check(&self) -> Result<()> {
        limits::check("the number of groups", self.groups.len(), MAX_GROUPS)?;
        limits::check("the number of columns", self.columns.len() + 1, limits::MAX_COLUMNS)?;
        let has_addresses = self.addresses.email.is_some() || self.addresses.phone.is_some();
        let is_drawn = self.sample.is_some()
            || self.segments.iter().any(|segments| !segments.caps.is_empty())
            || !self.groups.is_empty()
            || self.hold_out != Decimal::ZERO;
        let faults = [
            (
                is_drawn && self.change() == Some(Change::Left),
                "a list of those who have left names them all, so it takes no sample, cap, groups or hold-out",
            ),
            (
                !self.columns.is_empty() && !self.format.takes_columns(),
                "only CSV and xlsx files take more columns",
            ),
            (
                self.format.is_hashed() && !has_addresses,
                "choose a column of e-mail addresses or of phone numbers",
            ),
            (
                !self.format.is_hashed() && has_addresses,
                "only lists for Meta and Google take hashed addresses",
            ),
            (self.groups.contains(&0), "a group needs a size above 0"),
            (!(Decimal::ZERO..100.into()).contains(&self.hold_out), "a hold-out is from 0% to under 100%"),
            (self.part_rows == Some(0), "a part needs at least one row"),
        ];
        faults.iter().find(|(found, _)| *found).map_or(Ok(()), |(_, fault)| Err(Error::invalid(*fault)))
    }
}

impl Composed for Request {
    fn walk<'a>(&'a self, walk: &mut Walk<'a>) {
        self.crowd.walk(walk);
        let fields = self.columns.iter().map(|column| &column.field);
        let fields = fields.chain(&self.addresses.email).chain(&self.addresses.phone);
        let label = self.segments.as_ref().map(|segments| &segments.label);
        fields.filter_map(UserField::measure).chain(label).for_each(|measure| measure.walk(walk));
    }
}
