//! The [gate](crate::contact::Gate) as the last steps of a query. The warehouse may hold rows and users that the
//! project lacks or has forgotten, so the rule and the addresses are worked out there.

use super::Writer;
use super::predicate::one_of;
use super::rows::RowReader;
use crate::contact::{AddressBook, BarredAddresses, Departed, on_all_rows, undecidable};
use crate::model::{
    Filter, GMAIL_DOMAINS, MASKS, MOST_ACCOUNTS_OF_AN_ADDRESS, Result, Rule, Shut, TableKind,
};
use crate::plan::LaterRows;

impl Writer<'_> {
    /// The `SELECT` of those of a step's users who may be contacted.
    pub(super) fn admitted(&mut self, members: &str) -> Result<String> {
        let (snapshot, dialect) = (&self.scope.snapshot, self.dialect);
        let forgotten = &snapshot.library.campaigns.forgotten;
        let mut select = format!("SELECT uid FROM {members}");
        select += &self.unless_forgotten();
        let barred = self.barred().map_err(undecidable)?;
        select.extend(barred.iter().map(|barred| format!("\nEXCEPT SELECT uid FROM {barred}")));
        if barred.is_none() && forgotten.is_empty() {
            return Ok(select);
        }
        let book = AddressBook::of_emails(snapshot)?;
        let Some(addresses) = self.addresses(&book)? else { return Ok(select) };
        let hashes = BarredAddresses::without_rows(snapshot, &book)?.hashes();
        let mut hashes = hashes.iter().map(String::as_str).chain(forgotten.address_hashes(Shut::Accounts));
        let mut shut =
            vec![format!("SELECT address FROM {addresses} WHERE {}", self.has_hash("address", &mut hashes))];
        shut.extend(barred.map(|barred| {
            format!(
                "SELECT address FROM {addresses} WHERE {}",
                dialect.is_in("uid", &format!("SELECT uid FROM {barred}"))
            )
        }));
        let shut = self.step("barred_addresses", shut.join("\n  UNION ALL "));
        let is_among = |step: &str| dialect.is_in("address", &format!("SELECT address FROM {step}"));
        let is_shut = is_among(&shut);
        let shared = format!(
            "SELECT address FROM {addresses} WHERE {is_shut}\n  \
             GROUP BY address HAVING COUNT(DISTINCT uid) <= {MOST_ACCOUNTS_OF_AN_ADDRESS}"
        );
        let shared = self.step("shared_addresses", shared);
        Ok(format!("{select}\nEXCEPT SELECT uid FROM {addresses} WHERE {}", is_among(&shared)))
    }

    fn has_hash(&self, text: &str, hashes: &mut dyn Iterator<Item = &str>) -> String {
        let salt = self.scope.snapshot.library.campaigns.forgotten.salt();
        one_of(&self.dialect.hash(salt, text), hashes.map(|hash| self.dialect.literal(hash)))
    }

    /// A `WHERE` on `uid`, or nothing.
    pub(super) fn unless_forgotten(&self) -> String {
        match &self.scope.snapshot.library.campaigns.forgotten {
            forgotten if forgotten.is_empty() => String::new(),
            forgotten => format!(" WHERE NOT ({})", self.has_hash("uid", &mut forgotten.uid_hashes())),
        }
    }

    /// A step with the users of [`crate::contact::barred`].
    pub(super) fn barred(&mut self) -> Result<Option<String>> {
        let snapshot = &self.scope.snapshot;
        let Some(id) = snapshot.library.campaigns.never_contact else { return Ok(None) };
        let latest =
            snapshot.manifest.latest_day().map_or_else(|| self.scope.clone(), |day| self.scope.at(day));
        let (all_rows, mut parts) = (on_all_rows(&latest), Vec::new());
        for scope in [&latest].into_iter().chain(&all_rows) {
            let members =
                self.members(&scope.planner().expecting(LaterRows::Counted).users(&Rule::saved(id))?)?;
            parts.push(format!("SELECT uid FROM {members}"));
        }
        let departed = Vec::from_iter(Departed::all(snapshot)?.iter().map(|departed| departed.user));
        if !departed.is_empty() {
            let everyone = self
                .everyone(&all_rows.unwrap_or(latest).planner().expecting(LaterRows::Counted).everyone()?)?;
            let is_departed = self.has_uid(self.scope.uids(&departed)?.iter().map(String::as_str))?;
            parts.push(format!("SELECT uid FROM {everyone} WHERE {is_departed}"));
        }
        Ok(Some(self.step("barred", parts.join("\n  UNION ALL "))))
    }

    /// A step with each uid and its e-mail addresses in normal form; `None` where the project has no addresses.
    fn addresses(&mut self, book: &AddressBook) -> Result<Option<String>> {
        let (snapshot, dialect) = (&self.scope.snapshot, self.dialect);
        let (mut planner, mut cells) = (self.scope.planner(), Vec::new());
        for column in &book.columns {
            cells.push((snapshot.manifest.column(*column)?.0, Some(planner.written_column(*column)?)));
        }
        if snapshot.texts(&snapshot.manifest.uids)?.iter().any(|uid| uid.contains('@')) {
            let tables = snapshot.manifest.tables.iter().filter(|table| table.kind != TableKind::Lookup);
            cells.extend(tables.map(|table| (table, None)));
        }
        let mut parts = Vec::new();
        for (table, cells) in cells {
            let mut reader = RowReader::of(table.id);
            let cell = cells.map_or_else(|| Ok("uid".to_owned()), |cells| reader.column(self, &cells))?;
            let from = reader.finish(self, &planner.any_rows(table, &Filter::TRUE)?, None)?;
            parts.push(format!("SELECT DISTINCT uid, {} AS written {from}", dialect.lower(&cell)));
        }
        if parts.is_empty() {
            return Ok(None);
        }
        let written = self.step("written", parts.join("\n  UNION ALL "));
        let is_gmail = GMAIL_DOMAINS.map(|domain| format!("written LIKE '%@{domain}'")).join(" OR ");
        let mailbox = dialect.replace_all("written", "[+@].*$|[.]", "");
        let unmasked =
            dialect.replace_all("written", &format!("[{}[:space:],;<>]", String::from_iter(MASKS)), "");
        let select = format!(
            "SELECT uid, CASE WHEN {is_gmail} THEN {mailbox} || '@{}' ELSE written END AS address\n  \
             FROM {written} WHERE written LIKE '_%@_%._%' AND written = {unmasked}",
            GMAIL_DOMAINS[0]
        );
        Ok(Some(self.step("addresses", select)))
    }
}
