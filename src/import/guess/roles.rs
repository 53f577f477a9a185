//! A new table's uid, date and order id: each candidate is weighed by its name and by its values.

use foldhash::HashSet;

use super::Candidate;
use crate::import::names;
use crate::import::names::{Export, UidName};
use crate::import::terms::Role;
use crate::model::{ValueType, same_name};

pub struct Guesser<'a> {
    pub table: &'a str,
    pub columns: Vec<Candidate<'a>>,
    pub has_header: bool,
    pub export: Option<&'static Export>,
    pub elsewhere: &'a Elsewhere,
}

/// What the project's other tables, and those that come with this one, know their users by.
#[derive(Default)]
pub struct Elsewhere {
    pub names: Vec<String>,
    /// Some of the uids.
    pub uids: HashSet<String>,
}

/// The likeliest first. More than one are rivals, which the analyst is asked about.
pub type Ranking<T> = Vec<T>;

/// What speaks for a uid, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct UidWeight {
    is_usable: bool,
    is_shared: bool,
    name: UidName,
    is_own: bool,
}

/// How surely a date is that of the row's own event.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum DateWeight {
    /// Of shipping, cancelling and the like.
    Aftermath,
    UnixTime,
    Unnamed,
    Named,
    OfAnEvent,
}

impl<'a> Guesser<'a> {
    pub fn named(&self, name: &str) -> Option<&Candidate<'a>> {
        self.columns.iter().find(|column| same_name(column.name, name))
    }

    pub fn own(&self) -> impl Iterator<Item = &Candidate<'a>> + Clone {
        self.columns.iter().filter(|column| !column.is_looked_up)
    }

    /// The heaviest, and of equals the first.
    pub(super) fn best<W: Ord>(&self, weigh: impl Fn(&Candidate<'a>) -> Option<W>) -> Option<&Candidate<'a>> {
        let weighed = self.columns.iter().rev().filter_map(|column| Some((weigh(column)?, column)));
        weighed.max_by(|a, b| a.0.cmp(&b.0)).map(|(_, column)| column)
    }

    /// The columns that a known export has for a role.
    pub(super) fn exported(&self, role: Role) -> impl Iterator<Item = &Candidate<'a>> + Clone {
        self.export
            .into_iter()
            .flat_map(move |export| export.columns(role))
            .filter_map(|name| self.named(name))
    }

    /// What a column's name, or failing that its cells, make it as a uid.
    pub fn uid_name(&self, column: &Candidate) -> Option<UidName> {
        let bare_id = match () {
            _ if !names::is(column.name, "id") => None,
            _ if names::file_of_users(self.table) => Some(UidName::Id),
            _ if names::file_of_things(self.table) => None,
            _ if names::file_of_activity(self.table) && column.repeats() == 0.0 => None,
            _ => Some(UidName::BareId),
        };
        let name =
            names::as_uid(column.name).or(bare_id).or(column.is_emails().then_some(UidName::Contact))?;
        let is_staffs = names::file_of_things(self.table) && name <= UidName::Email;
        let is_a_figure =
            column.value_type == ValueType::Date || (name < UidName::Email && column.has_decimals());
        (!is_staffs && !is_a_figure).then_some(name)
    }

    fn weigh_uid(&self, column: &Candidate) -> Option<UidWeight> {
        let known = column.values().iter().filter(|value| self.elsewhere.uids.contains(*value)).count();
        // Small whole numbers are in any column.
        let has_known_uids = known * 2 > column.values().len() && known > 1 && !column.is_whole_numbers();
        let name = self.uid_name(column).or(has_known_uids.then_some(UidName::BareId))?;
        let is_named_elsewhere =
            name >= UidName::Email && self.elsewhere.names.iter().any(|other| same_name(other, column.name));
        let is_the_shops_own = column.cells.len() > 20 && column.values().len() == 1;
        Some(UidWeight {
            is_usable: column.fullness() > 0.0 && !column.is_masked() && !is_the_shops_own,
            is_shared: has_known_uids || is_named_elsewhere,
            name,
            is_own: !column.is_looked_up,
        })
    }

    pub fn uids(&self) -> Ranking<&Candidate<'a>> {
        let mut exported = self.exported(Role::Uid);
        let fullest = exported.clone().max_by(|a, b| a.fullness().total_cmp(&b.fullness()));
        if let Some(uid) = exported.find(|column| column.fullness() >= 0.5).or(fullest) {
            return vec![uid];
        }
        let weight = |column: &Candidate| self.weigh_uid(column);
        let by_rank = |column: &Candidate| std::cmp::Reverse(names::uid_rank(column.name));
        let Some(best) = self.best(|column| Some((weight(column)?, by_rank(column)))) else {
            let is_plain =
                |column: &&Candidate| column.value_type != ValueType::Date && !column.has_decimals();
            let first = self.own().find(is_plain).filter(|_| !self.has_header || self.columns.len() == 1);
            return Vec::from_iter(first);
        };
        // Some shops give all guests the customer id 0, but have everyone's address.
        let has_guests = !names::is(best.name, "uid userid")
            && weight(best).is_some_and(|weight| !weight.is_shared)
            && best.cells.iter().any(|cell| cell == "0")
            && self.order(None).is_some();
        let is_fuller = |email: &&Candidate| {
            names::is_email(email.name) && email.real_cells().count() > best.real_cells().count()
        };
        if let Some(email) = self.own().find(is_fuller).filter(|_| has_guests) {
            return vec![email];
        }
        let is_rival = |other: &&Candidate| {
            weight(other) == weight(best)
                && self.uid_name(other) == Some(UidName::Id)
                && other.fullness() >= 0.5
                && other.values().len() != best.values().len()
        };
        std::iter::once(best).chain(self.own().filter(is_rival)).collect()
    }

    pub fn uid(&self) -> Option<&Candidate<'a>> {
        self.uids().first().copied()
    }

    /// A column that could be the uid, and tells the user on many rows where `uid` is blank.
    pub fn fuller_uid(&self, uid: &str) -> Option<&'a str> {
        let uid = self.named(uid)?;
        let weigh = |column: &Candidate| {
            let rows = uid.cells.iter().zip(column.cells);
            let gained = rows.filter(|(own, other)| own.is_empty() && !other.is_empty()).count();
            names::as_uid(column.name).filter(|name| *name >= UidName::Email && gained * 10 > uid.cells.len())
        };
        self.best(weigh).map(|column| column.name)
    }

    pub fn date(&self) -> Option<&Candidate<'a>> {
        let weigh = |column: &Candidate| {
            let weight = match column.name {
                _ if column.value_type != ValueType::Date => {
                    let is_unix_time = column.value_type.is_number() && column.evidence.is_unix_times();
                    (is_unix_time && names::money(column.name).is_none()).then_some(DateWeight::UnixTime)?
                }
                name if names::date_rank(name).is_some() => DateWeight::OfAnEvent,
                name if names::is_profile_date(name) => return None,
                name if names::is_aftermath(name) => DateWeight::Aftermath,
                name if names::is_of_an_event(name) => DateWeight::OfAnEvent,
                name if names::is_date(name) => DateWeight::Named,
                _ => DateWeight::Unnamed,
            };
            let rank = std::cmp::Reverse(names::date_rank(column.name).unwrap_or(usize::MAX));
            let is_own_event =
                !column.is_looked_up && weight >= DateWeight::Named && column.fullness() >= 0.9;
            Some((column.fullness() >= 0.5, is_own_event, weight, column.fullness() >= 0.9, rank))
        };
        self.exported(Role::Date).find(|column| column.fullness() > 0.0).or_else(|| self.best(weigh))
    }

    /// Its values are whole, and none is shared by several users as the "2" of second orders is.
    pub fn order(&self, uid: Option<&Candidate>) -> Option<&Candidate<'a>> {
        let is_whole = |column: &&Candidate| column.evidence.rounded == 0;
        if self.export.is_some_and(|export| !export.columns(Role::Order).is_empty()) {
            return self.exported(Role::Order).find(is_whole);
        }
        let weigh = |column: &Candidate| {
            let is_id =
                names::is(column.name, "id") && names::file_of_orders(self.table) && column.repeats() == 0.0;
            let rank = names::order_rank(column.name).or(is_id.then_some(names::LOOSE))?;
            let (again, with_another_user) = uid.map_or((0, 0), |uid| uid.changes_within(column));
            let is_one_users = with_another_user < 3 || with_another_user * 2 < again;
            let fits = !column.is_looked_up && is_whole(&column) && is_one_users && !column.has_decimals();
            fits.then_some((column.fullness() >= 0.5, std::cmp::Reverse(rank)))
        };
        self.best(weigh)
    }
}
