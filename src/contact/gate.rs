//! The one gate between a project's users and any file, clipboard or saved table.

use std::sync::Arc;

use foldhash::HashSet;

use super::book::is_phone;
use super::phone::phone_forms;
use super::{AddressBook, Departed, Phones, barred, cells_of, cells_passing};
use crate::analysis::Scope;
use crate::bits::UserSet;
use crate::model::{
    ColumnId, Error, Forgotten, Grid, Join, MOST_ACCOUNTS_OF_AN_ADDRESS, Measure, Result, Shut, UserId,
    Value, ValueType, emails_in,
};
use crate::table::{Key, Snapshot, Texts, Weigh};

#[derive(Clone)]
pub struct Gate {
    barred: UserSet,
    emails: Arc<Links>,
    phones: Option<Arc<Links>>,
}

/// A crowd after the gate.
pub struct Admitted {
    pub users: UserSet,
    /// Left out in their own right.
    pub barred: u64,
    /// Left out for sharing an address with someone barred.
    pub linked: u64,
}

/// A table that has passed the gate. The writers of files and of the clipboard take nothing else.
#[derive(Clone)]
pub struct Cleared {
    grid: Grid,
    pub rows_left_out: u64,
}

/// The addresses of those who are barred, some of which are known only by their hashes.
pub struct BarredAddresses {
    plain: HashSet<String>,
    hashes: HashSet<String>,
    forgotten: Forgotten,
}

/// What the barred addresses of one kind lead to. It goes one step: the linked bar nobody in turn.
struct Links {
    addresses: BarredAddresses,
    placeholders: HashSet<String>,
    accounts: UserSet,
}

type Holders = foldhash::HashMap<String, HashSet<UserId>>;

/// What a server has sent for the gate. Its users are numbered by their places in `uids`.
pub struct Sent<'a> {
    pub uids: &'a Texts,
    pub barred: UserSet,
    /// The cells of each of [`Gate::columns`].
    pub cells: &'a [(ColumnId, Vec<(UserId, String)>)],
}

impl Weigh for Links {
    fn bytes(&self) -> usize {
        const ADDRESS_BYTES: usize = 96;
        (self.addresses.plain.len() + self.addresses.hashes.len()) * ADDRESS_BYTES + self.accounts.bytes()
    }
}

impl BarredAddresses {
    /// Those that no row leads to: of removed and forgotten users, and on lists.
    pub fn without_rows(snapshot: &Snapshot, book: &AddressBook) -> Result<Self> {
        let campaigns = &snapshot.library.campaigns;
        let forgotten = campaigns.forgotten.clone();
        let mut hashes = HashSet::from_iter(forgotten.address_hashes(Shut::Contact).map(str::to_owned));
        let departed = Departed::all(snapshot)?.into_iter().filter(|_| campaigns.never_contact.is_some());
        let mut plain =
            HashSet::from_iter(departed.flat_map(|own| own.addresses).flat_map(|own| book.forms(&own)));
        for (_, list) in snapshot.library.barring_lists() {
            if let Some(entries) = book.addresses_on(list) {
                for entry in snapshot.texts(entries)?.iter() {
                    match Forgotten::hash_in(entry) {
                        Some(hash) => _ = hashes.insert(hash.to_owned()),
                        None => plain.extend(book.forms(entry)),
                    }
                }
            }
        }
        Ok(Self { plain, hashes, forgotten })
    }

    fn is_empty(&self) -> bool {
        self.plain.is_empty() && self.hashes.is_empty()
    }

    fn contains(&self, address: &str) -> bool {
        self.plain.contains(address)
            || (!self.hashes.is_empty()
                && self.forgotten.hashes_of(address).any(|hash| self.hashes.contains(&hash)))
    }

    /// Of them all, under the salt of [`Forgotten`], and sorted.
    pub fn hashes(&self) -> Vec<String> {
        let plain = self.plain.iter().flat_map(|address| self.forgotten.hashes_of(address));
        Vec::from_iter(std::collections::BTreeSet::from_iter(plain.chain(self.hashes.iter().cloned())))
    }
}

impl Links {
    fn new(snapshot: &Snapshot, book: &AddressBook, barred: &UserSet) -> Result<Self> {
        let mut addresses = BarredAddresses::without_rows(snapshot, book)?;
        addresses.plain.extend(book.entries_of(barred)?.into_iter().map(|(_, address)| address));
        let holders = if addresses.is_empty() {
            Default::default()
        } else {
            book.holders(|address| addresses.contains(address))?
        };
        Ok(Self::of_holders(addresses, holders, snapshot.buckets()))
    }

    /// `written` has each text that may be an address, with its user.
    fn of_sent<'a>(
        snapshot: &Snapshot,
        book: &AddressBook,
        barred: &UserSet,
        written: impl Iterator<Item = (UserId, &'a str)> + Clone,
    ) -> Result<Self> {
        let mut addresses = BarredAddresses::without_rows(snapshot, book)?;
        let theirs = written.clone().filter(|(user, _)| barred.contains(*user));
        addresses.plain.extend(theirs.flat_map(|(_, text)| book.forms(text)));
        let mut holders = Holders::default();
        for (user, text) in written {
            for address in book.forms(text).into_iter().filter(|address| addresses.contains(address)) {
                holders.entry(address).or_default().insert(user);
            }
        }
        Ok(Self::of_holders(addresses, holders, barred.buckets().len()))
    }

    fn of_holders(addresses: BarredAddresses, holders: Holders, buckets: usize) -> Self {
        let (shared, placeholders): (Vec<_>, Vec<_>) =
            holders.into_iter().partition(|(_, accounts)| accounts.len() <= MOST_ACCOUNTS_OF_AN_ADDRESS);
        Self {
            addresses,
            placeholders: placeholders.into_iter().map(|(address, _)| address).collect(),
            accounts: UserSet::of(buckets, shared.into_iter().flat_map(|(_, accounts)| accounts)),
        }
    }
}

impl Gate {
    /// `phones` is given where what goes out holds phone numbers.
    pub fn new(scope: &Scope, phones: Option<&Phones>) -> Result<Self> {
        if scope.snapshot.manifest.sample().is_some() {
            return Err(Error::invalid(
                "in a linked project, users and their addresses go out only through Export, which asks the server",
            ));
        }
        Self::of_own_rows(scope, phones)
    }

    /// The columns whose cells the gate of a linked project needs from the server.
    pub fn columns(sample: &Arc<Snapshot>, phones: Option<&Phones>) -> Result<Vec<ColumnId>> {
        let has_shut_accounts =
            sample.library.campaigns.forgotten.address_hashes(Shut::Accounts).next().is_some();
        if is_open(sample) && !has_shut_accounts {
            return Ok(Vec::new());
        }
        let phones = phones.map(|phones| AddressBook::of_phones(sample, phones).columns);
        Ok([AddressBook::of_emails(sample)?.columns, phones.unwrap_or_default()].concat())
    }

    /// For users that the server of a linked project has sent.
    pub fn of_sent(sample: &Arc<Snapshot>, phones: Option<&Phones>, sent: Sent) -> Result<Self> {
        let Sent { uids, barred, cells } = sent;
        let written = |book: &AddressBook| {
            let own = Vec::from_iter(cells.iter().filter(|(column, _)| book.columns.contains(column)));
            let uids = (0..if book.has_uids { uids.len() } else { 0 })
                .map(|user| (UserId(user as u32), uids.get(user)));
            own.into_iter()
                .flat_map(|(_, cells)| cells)
                .map(|(user, cell)| (*user, cell.as_str()))
                .chain(uids)
        };
        // An import would have kept these accounts out.
        let (emails, catalog) = (AddressBook::of_emails(sample)?, sample.catalog());
        let forgotten = &catalog.library.campaigns.forgotten;
        let is_kept_out = |(_, text): &(UserId, &str)| {
            catalog.keeps_out(text)
                || emails_in(text).any(|address| forgotten.is_shut(Shut::Accounts, &address))
        };
        let kept_out = written(&emails).take_while(|_| !forgotten.is_empty()).filter(is_kept_out);
        let kept_out = UserSet::of(barred.buckets().len(), kept_out.map(|(user, _)| user));
        let links = |book: &AddressBook| {
            Links::of_sent(sample, book, &barred, written(book).take_while(|_| !is_open(sample)))
                .map(Arc::new)
        };
        Ok(Self {
            emails: links(&emails)?,
            phones: phones.map(|phones| links(&AddressBook::of_phones(sample, phones))).transpose()?,
            barred: barred.joined(Join::Any, &kept_out),
        })
    }

    /// By what the project itself holds. In a linked one that is too little, and good only for a preview.
    pub fn of_own_rows(scope: &Scope, phones: Option<&Phones>) -> Result<Self> {
        let (snapshot, barred) = (&scope.snapshot, barred(scope)?);
        let (campaigns, is_open) = (&snapshot.library.campaigns, is_open(snapshot));
        let tables = snapshot
            .manifest
            .tables
            .iter()
            .map(|table| (snapshot.rows_revision(table), &table.columns, &table.recipe.departed));
        let lists = snapshot.library.barring_lists();
        let sources = Key::of((
            barred.buckets(),
            snapshot.uids_revision(),
            Vec::from_iter(tables),
            lists,
            campaigns.never_contact,
            &campaigns.forgotten,
        ));
        let links = |phones: Option<&Phones>| {
            snapshot.cache().get_or_make(Key::of((sources, phones)), || {
                let book = match phones {
                    _ if is_open => AddressBook::empty(snapshot),
                    Some(phones) => AddressBook::of_phones(snapshot, phones),
                    None => AddressBook::of_emails(snapshot)?,
                };
                Links::new(snapshot, &book, &barred)
            })
        };
        Ok(Self {
            emails: links(None)?,
            phones: phones.map(|phones| links(Some(phones))).transpose()?,
            barred,
        })
    }

    /// Whether everyone may go out, so that there is nothing to know about them.
    pub fn is_open(snapshot: &Snapshot) -> bool {
        is_open(snapshot) && snapshot.library.campaigns.forgotten.is_empty()
    }

    /// Whether nobody is barred in their own right.
    pub fn bars_nobody(&self) -> bool {
        self.barred.is_empty()
    }

    fn shut_out(&self) -> impl Iterator<Item = &UserSet> {
        self.phones.iter().chain([&self.emails]).map(|links| &links.accounts).chain([&self.barred])
    }

    pub fn admits(&self, user: UserId) -> bool {
        !self.shut_out().any(|users| users.contains(user))
    }

    pub fn admit(&self, crowd: &UserSet) -> Admitted {
        let (users, barred) =
            (self.shut_out().fold(crowd.clone(), UserSet::without), crowd.common(&self.barred));
        Admitted { linked: crowd.len() - users.len() - barred, barred, users }
    }

    /// Whether a text holds a barred e-mail address, wherever it stands.
    pub fn bars(&self, text: &str) -> bool {
        let Links { addresses, placeholders, .. } = &*self.emails;
        !addresses.is_empty()
            && emails_in(text).any(|address| addresses.contains(&address) && !placeholders.contains(&address))
    }

    /// A list's entries, less those that stand only for barred users. They are uids, or values of the column.
    pub fn clear_list(
        scope: &Scope,
        column: Option<ColumnId>,
        mut entries: Vec<String>,
    ) -> Result<Vec<String>> {
        if is_open(&scope.snapshot) {
            return Ok(entries);
        }
        let (snapshot, shown) = (&scope.snapshot, Vec::from_iter(column.map(Measure::Attribute)));
        let gate = Self::new(scope, Phones::among(snapshot, &shown).as_ref())?;
        let folded = |text: &str| ValueType::Text { keep_case: column.is_none() }.form_of(text).into_owned();
        let shut_out = gate.shut_out().fold(gate.barred.clone(), |all, more| all.joined(Join::Any, more));
        let mut theirs = HashSet::default();
        if let Some(column) = column {
            theirs.extend(cells_of(snapshot, column, &shut_out)?.iter().map(|(_, cell)| folded(cell)));
            let holders = cells_passing(snapshot, column, &|cell| theirs.contains(&folded(cell)))?;
            for (_, cell) in holders.iter().filter(|(user, _)| gate.admits(*user)) {
                theirs.remove(&folded(cell));
            }
        } else {
            theirs.extend(scope.uids(&Vec::from_iter(shut_out.iter()))?.iter().map(|uid| folded(uid)));
        }
        entries.retain(|entry| {
            !theirs.contains(&folded(entry)) && !gate.bars(entry) && !gate.bars_phone(&Value::text(entry))
        });
        Ok(entries)
    }

    fn bars_cell(&self, cell: &Value) -> bool {
        matches!(cell, Value::Text(text) if self.bars(text))
    }

    /// A table with a row for each of `users`. A barred address in the row of another, such as their referrer's, is blanked.
    pub fn clear_users(&self, mut grid: Grid, users: &[UserId]) -> Cleared {
        let columns = grid.columns.iter_mut().filter(|_| !self.emails.addresses.is_empty());
        let cells = columns.flat_map(|column| &mut column.cells);
        cells.for_each(|cell| _ = cell.take_if(|cell| self.bars_cell(cell)));
        Cleared::of(grid, &Vec::from_iter(users.iter().map(|user| self.admits(*user))))
    }

    /// The same for one row of texts.
    pub fn clear_row<'a>(
        &self,
        user: UserId,
        cells: impl Iterator<Item = Option<&'a str>>,
    ) -> Option<impl Iterator<Item = Option<&'a str>>> {
        self.admits(user).then(|| cells.map(|cell| cell.filter(|text| !self.bars(text))))
    }

    fn bars_phone(&self, cell: &Value) -> bool {
        self.phones.as_deref().is_some_and(|Links { addresses, placeholders, .. }| {
            let forms = phone_forms(&cell.to_string(), None);
            forms.iter().any(|form| addresses.contains(form) && !placeholders.contains(form))
        })
    }

    /// Any other table. A row that names a barred address, as in a breakdown by e-mail or phone, is left out.
    pub fn clear(scope: &Scope, grid: Grid) -> Result<Cleared> {
        let is_address = |cell: &Value| matches!(cell, Value::Text(text) if emails_in(text).next().is_some());
        let are_phones = Vec::from_iter(grid.headers().map(is_phone));
        let phones = are_phones.contains(&true).then(Phones::default);
        // Plain figures go out even while the never-contact crowd needs mending.
        let names_people = phones.is_some() || grid.rows().flatten().flatten().any(is_address);
        let gate = (names_people && !is_open(&scope.snapshot))
            .then(|| Self::new(scope, phones.as_ref()))
            .transpose()?;
        let is_barred = |(cell, is_phone): (Option<&Value>, &bool)| {
            gate.as_ref()
                .zip(cell)
                .is_some_and(|(gate, cell)| gate.bars_cell(cell) || *is_phone && gate.bars_phone(cell))
        };
        let stays = Vec::from_iter(grid.rows().map(|row| !row.zip(&are_phones).any(is_barred)));
        Ok(Cleared::of(grid, &stays))
    }
}

fn is_open(snapshot: &Snapshot) -> bool {
    let campaigns = &snapshot.library.campaigns;
    campaigns.never_contact.is_none() && campaigns.forgotten.address_hashes(Shut::Contact).next().is_none()
}

impl Cleared {
    /// Where its figures are from a sample, a last column says so on every row.
    pub fn marked(mut self, scope: &Scope) -> Self {
        if let Some(percent) = scope.sample() {
            let marks = std::iter::repeat_n(crate::words::sample_mark(percent), self.grid.rows().len());
            self.grid = self.grid.texts("Sample", marks);
        }
        self
    }

    fn of(mut grid: Grid, stays: &[bool]) -> Self {
        let rows_left_out = stays.iter().filter(|stays| !**stays).count() as u64;
        for column in grid.columns.iter_mut().filter(|_| rows_left_out > 0) {
            let mut verdicts = stays.iter();
            column.cells.retain(|_| verdicts.next() == Some(&true));
        }
        Self { grid, rows_left_out }
    }

    /// A sentence on the rows that the gate has kept back, if any.
    pub fn left_out(&self) -> Option<String> {
        (self.rows_left_out > 0)
            .then(|| format!("Never contact leaves out {}", crate::words::counted(self.rows_left_out, "row")))
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }
}
