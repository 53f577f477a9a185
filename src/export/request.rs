//! What an export is asked to hold.

use super::{AddressField, Addresses, Format};
use crate::contact::{Phones, shown_column};
use crate::model::{Decimal, Error, Measure, Result, Rule, Size, limits};
use crate::table::Snapshot;

/// Groups are named A to Z.
const MAX_GROUPS: usize = 26;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Request {
    pub crowd: Rule,
    pub format: Format,
    /// After the uid, in CSV and xlsx.
    pub columns: Vec<Measure>,
    /// For Meta and Google.
    pub addresses: Addresses,
    /// Only this many, at random.
    pub sample: Option<Size>,
    /// The relative size of each group that is exported. Empty is one group.
    pub groups: Vec<u32>,
    /// The percentage that is recorded and not exported.
    pub hold_out: Decimal,
    pub seed: String,
    /// The most users in one file.
    pub part_rows: Option<u64>,
}

impl Request {
    /// Where it holds phone numbers, where they come from.
    pub(super) fn phones(&self, snapshot: &Snapshot) -> Option<Phones> {
        if !self.format.is_hashed() {
            return Phones::among(snapshot, &self.columns);
        }
        let column = match self.addresses.phone.as_ref()? {
            AddressField::Uid => None,
            AddressField::Measure(measure) => shown_column(snapshot, measure),
        };
        let are_uids = self.addresses.phone == Some(AddressField::Uid);
        Some(Phones { column, are_uids, country: self.addresses.country.clone() })
    }

    pub(super) fn check(&self) -> Result<()> {
        limits::check("the number of groups", self.groups.len(), MAX_GROUPS)?;
        limits::check("the number of columns", self.columns.len() + 1, limits::MAX_COLUMNS)?;
        let has_addresses = self.addresses.email.is_some() || self.addresses.phone.is_some();
        let faults = [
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
