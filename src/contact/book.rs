//! Who has which e-mail address or phone number. Any row will do, counted or not: what was theirs once is theirs.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Departed;
use super::phone::phone_forms;
use crate::bits::{Bucket, UserSet};
use crate::model::export::Country;
use crate::model::{
    Aggregate, Column, ColumnId, Decimal, Dictionary, Error, List, Measure, Result, Table, TableKind, UserId,
    emails_in, fold_case, normal_email,
};
use crate::table::Snapshot;

/// The first values of a column tell whether it holds addresses.
const VALUES_TRIED: usize = 2000;

/// Where an export's phone numbers come from, besides the columns that are named as such.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Phones {
    pub column: Option<ColumnId>,
    pub are_uids: bool,
    pub country: Option<Country>,
}

impl Phones {
    /// `None` unless the uids or one of these columns are phone numbers.
    pub fn among(snapshot: &Snapshot, columns: &[Measure]) -> Option<Self> {
        let tables = || snapshot.manifest.tables.iter();
        let mut shown = columns.iter().flat_map(|measure| snapshot.catalog().columns_shown_by(measure));
        let in_a_column = shown.any(|column| is_phone(&column.name));
        (in_a_column || tables().any(|table| is_phone(&table.roles.uid))).then(Self::default)
    }
}

/// The column whose cells a measure shows.
pub fn shown_column(snapshot: &Snapshot, measure: &Measure) -> Option<ColumnId> {
    match snapshot.library.expand(measure).ok()? {
        Measure::Attribute(column) | Measure::Aggregate { aggregate: Aggregate::Of(_, column), .. } => {
            Some(column)
        }
        _ => None,
    }
}

pub(super) fn is_phone(name: &str) -> bool {
    const WORDS: [&str; 4] = ["tel", "cell", "handy", "sms"];
    const PARTS: [&str; 9] =
        ["phone", "mobil", "telefon", "teléfono", "celular", "whatsapp", "手机", "电话", "電話"];
    let name = fold_case(name);
    PARTS.iter().any(|part| name.contains(part))
        || name.split(|c: char| !c.is_alphanumeric()).any(|word| WORDS.contains(&word))
}

pub struct AddressBook<'a> {
    snapshot: &'a Arc<Snapshot>,
    /// `None` for e-mail addresses.
    phones: Option<&'a Phones>,
    pub columns: Vec<ColumnId>,
    pub(super) has_uids: bool,
}

impl<'a> AddressBook<'a> {
    pub fn of_emails(snapshot: &'a Arc<Snapshot>) -> Result<Self> {
        let mut columns = Vec::new();
        for column in own_columns(snapshot).filter(|column| column.value_type.is_text()) {
            let spellings = snapshot.spellings(column.id)?;
            let first = (spellings.len > 0).then(|| snapshot.chunk(spellings, 0)).transpose()?;
            let mut values = first.iter().flat_map(|chunk| chunk.iter().take(VALUES_TRIED));
            let is_named_so = fold_case(&column.name).contains("mail");
            let holds_one = |text: &str| normal_email(text).is_some() || is_named_so && text.contains('@');
            // Of a linked table, most cells are not here at all.
            let has_untried = spellings.len as usize > VALUES_TRIED || snapshot.manifest.sample().is_some();
            if is_named_so && has_untried || values.any(holds_one) {
                columns.push(column.id);
            }
        }
        Ok(Self { snapshot, phones: None, columns, has_uids: true })
    }

    pub fn of_phones(snapshot: &'a Arc<Snapshot>, phones: &'a Phones) -> Self {
        let can_be = |column: &&Column| column.value_type.is_text() || column.value_type.is_number();
        let named = own_columns(snapshot).filter(can_be).filter(|column| is_phone(&column.name));
        let columns = named.map(|column| column.id).filter(|id| Some(*id) != phones.column);
        let has_uids =
            phones.are_uids || snapshot.manifest.tables.iter().any(|table| is_phone(&table.roles.uid));
        Self { snapshot, phones: Some(phones), columns: columns.chain(phones.column).collect(), has_uids }
    }

    pub fn empty(snapshot: &'a Arc<Snapshot>) -> Self {
        Self { snapshot, phones: None, columns: Vec::new(), has_uids: false }
    }

    /// The entries of a list that may be such addresses. Only an e-mail address shows what it is by itself.
    pub fn addresses_on<'l>(&self, list: &'l List) -> Option<&'l Dictionary> {
        let (are_here, entries) = match &list.values {
            Some((column, values)) => (self.columns.contains(column), values),
            None => (self.has_uids, &list.uids),
        };
        (are_here || self.phones.is_none()).then_some(entries)
    }

    /// The forms under which a text is the same address as another. A cell may hold several addresses.
    pub fn forms(&self, text: &str) -> Vec<String> {
        match self.phones {
            Some(phones) => phone_forms(text, phones.country.as_ref()),
            None => Vec::from_iter(emails_in(text)),
        }
    }

    /// Each address of each of these users.
    pub fn entries_of(&self, users: &UserSet) -> Result<Vec<(UserId, String)>> {
        let mut written = Vec::new();
        for column in &self.columns {
            written.append(&mut cells_of(self.snapshot, *column, users)?);
        }
        if self.has_uids {
            let places = Vec::from_iter(users.iter().map(|user| user.0));
            written.extend(users.iter().zip(self.snapshot.texts_at(&self.snapshot.manifest.uids, &places)?));
        }
        written.extend(self.of_departed()?.filter(|(user, _)| users.contains(*user)));
        let forms =
            |(user, text): (UserId, String)| self.forms(&text).into_iter().map(move |form| (user, form));
        Ok(written.into_par_iter().flat_map_iter(forms).collect())
    }

    /// The accounts that have each wanted address.
    pub fn holders(
        &self,
        is_wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<HashMap<String, HashSet<UserId>>> {
        let (snapshot, mut holders) = (self.snapshot, HashMap::<String, HashSet<UserId>>::default());
        let passes = |text: &str| self.forms(text).iter().any(|form| is_wanted(form));
        let mut written = Vec::from_iter(self.of_departed()?);
        for column in &self.columns {
            written.append(&mut cells_passing(snapshot, *column, &passes)?);
        }
        if self.has_uids {
            let uids = snapshot.texts(&snapshot.manifest.uids)?;
            let passing = uids.par_iter().enumerate().filter(|(_, uid)| passes(uid));
            written.par_extend(passing.map(|(user, uid)| (UserId(user as u32), uid.to_owned())));
        }
        for (user, text) in written {
            for form in self.forms(&text).into_iter().filter(|form| is_wanted(form)) {
                holders.entry(form).or_default().insert(user);
            }
        }
        Ok(holders)
    }

    fn of_departed(&self) -> Result<impl Iterator<Item = (UserId, String)>> {
        let each = |Departed { user, addresses }| addresses.into_iter().map(move |address| (user, address));
        Ok(Departed::all(self.snapshot)?.into_iter().flat_map(each))
    }
}

fn own_columns(snapshot: &Arc<Snapshot>) -> impl Iterator<Item = &Column> {
    snapshot
        .manifest
        .tables
        .iter()
        .filter(|table| table.kind != TableKind::Lookup)
        .flat_map(Table::own_columns)
}

/// The users who have a row in a table, whether it counts or not.
pub fn users_in(snapshot: &Arc<Snapshot>, table: &Table) -> Result<UserSet> {
    let users = snapshot.row_users(table)?;
    UserSet::build(snapshot.buckets(), |bucket, words| {
        users
            .bucket(bucket)
            .places()
            .iter()
            .for_each(|place| crate::bits::words::insert(words, usize::from(*place)));
        Ok::<_, Error>(())
    })
}

/// The different cells that each of these users has in a column, as text.
pub fn cells_of(
    snapshot: &Arc<Snapshot>,
    column: ColumnId,
    users: &UserSet,
) -> Result<Vec<(UserId, String)>> {
    if users.is_empty() {
        return Ok(Vec::new());
    }
    cells_where(snapshot, column, |user| users.contains(user), None)
}

/// Each user's different cells in a column that pass a test.
pub fn cells_passing(
    snapshot: &Arc<Snapshot>,
    column: ColumnId,
    passes: &(dyn Fn(&str) -> bool + Sync),
) -> Result<Vec<(UserId, String)>> {
    cells_where(snapshot, column, |_| true, Some(passes))
}

fn cells_where(
    snapshot: &Arc<Snapshot>,
    column: ColumnId,
    is_wanted: impl Fn(UserId) -> bool + Sync,
    passes: Option<&(dyn Fn(&str) -> bool + Sync)>,
) -> Result<Vec<(UserId, String)>> {
    let users = snapshot.row_users(snapshot.manifest.column(column)?.0)?;
    let data = snapshot.written_column(column)?;
    let texts = snapshot.texts(&data.spellings)?;
    // A text is tried once, however many rows have it.
    let passing: Vec<bool> = passes.map(|passes| texts.par_iter().map(passes).collect()).unwrap_or_default();
    let in_bucket = |bucket: Bucket| {
        let (places, cells) = (users.bucket(bucket).places(), data.cells.bucket(bucket));
        let rows = places.iter().enumerate().map(|(row, place)| (bucket.user(*place), row));
        let filled = rows
            .filter(|(user, _)| is_wanted(*user))
            .filter_map(|(user, row)| Some((user, cells.value(row)?)));
        let mut found =
            Vec::from_iter(filled.filter(|(_, cell)| passing.get(*cell as usize) != Some(&false)));
        found.sort_unstable();
        found.dedup();
        let spelled = found.into_iter().map(|(user, cell)| match data.value_type.is_text() {
            true => (user, texts.get(cell as usize).to_owned()),
            false => (user, Decimal::new(cell.into(), data.value_type.scale()).trimmed(0).to_string()),
        });
        Vec::from_iter(
            spelled.filter(|(_, text)| data.value_type.is_text() || passes.is_none_or(|passes| passes(text))),
        )
    };
    Ok(Bucket::par_all(snapshot.buckets()).flat_map_iter(in_bucket).collect())
}
