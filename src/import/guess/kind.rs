//! Whether a new table's rows are users, their activity, their tags, or things that other tables look up.

use foldhash::HashMap;

use super::{Candidate, Guesser};
use crate::import::names;
use crate::import::names::UidName;
use crate::import::terms::{Choices, Role};
use crate::model::{TableKind, ValueType, same_name};

impl<'a> Guesser<'a> {
    /// A column with one row for each of its values, which another table holds too.
    pub fn key(&self, is_lookup: bool) -> Option<&Candidate<'a>> {
        let others = || self.elsewhere.names.iter();
        let weigh = |column: &Candidate| {
            let is_id = names::is_id(column.name) || names::is_code(column.name);
            // Many a table of things has an `id` of its own.
            let is_shared = match names::is(column.name, "id") && names::file_of_things(self.table) {
                true => others().any(|other| names::refers_to(other, self.table)),
                false => others().any(|other| same_name(other, column.name)),
            };
            let repeats = column.repeats();
            let fits = is_lookup || (is_shared && (is_id || repeats == 0.0) && repeats < 0.3);
            let weight = u8::from(repeats == 0.0) * 2 + u8::from(is_shared) * 3 + u8::from(is_id);
            (fits && !column.is_looked_up).then_some(weight)
        };
        self.best(weigh)
    }

    /// The tag and the value of a long table. One that `is_chosen` as such has them whatever its cells.
    pub fn tag_and_value(&self, uid: Option<&str>, is_chosen: bool) -> Option<(&'a str, &'a str)> {
        let is_free = |column: &&Candidate| Some(column.name) != uid && column.value_type != ValueType::Date;
        let free = Vec::from_iter(self.own().filter(is_free));
        let named =
            |is: fn(&str) -> bool| free.iter().find(|column| is(column.name)).map(|column| column.name);
        let named = named(names::is_tag).zip(named(names::is_value));
        match free[..] {
            _ if named.is_some() && (is_chosen || self.own().count() <= 4) => named,
            [tag, value] if is_chosen || holds_a_kind_for_each(value, tag) => Some((tag.name, value.name)),
            [tag, value, ..] if is_chosen => Some((tag.name, value.name)),
            _ => None,
        }
    }

    pub fn kind(&self, choices: &Choices, uid: Option<&str>) -> TableKind {
        let is_given = |role| choices.role(role).is_some_and(|name| !name.is_empty());
        let is_uid_known = uid.is_some_and(|uid| !uid.is_empty());
        let uid = uid.map_or_else(|| self.uid(), |name| self.named(name));
        let is_weak = |uid: &Candidate| uid.is_looked_up || self.uid_name(uid) < Some(UidName::Email);
        let is_of_things = !is_uid_known
            && uid.is_none_or(is_weak)
            && !names::file_of_users(self.table)
            && !names::file_of_activity(self.table)
            && self.export.is_none();
        let is_catalog = names::file_of_things(self.table) && uid.is_none() && self.named("id").is_some();
        let has_key = || self.key(false).is_some_and(|key| uid.is_none_or(|uid| uid.name != key.name));
        if is_given(Role::Key) || (is_of_things && (is_catalog || has_key())) {
            return TableKind::Lookup;
        }
        let is_long = self
            .tag_and_value(uid.map(|uid| uid.name), choices.is_long == Some(true) || is_given(Role::Tag))
            .is_some();
        if is_given(Role::Date) || is_given(Role::Order) || is_long {
            return TableKind::Activity;
        }
        let is_activity = || if self.is_activity(uid) { TableKind::Activity } else { TableKind::Users };
        self.export.and_then(|export| export.kind).unwrap_or_else(is_activity)
    }

    fn is_activity(&self, uid: Option<&Candidate>) -> bool {
        let repeats = uid.map_or(0.0, Candidate::repeats);
        let has_profile = self.own().any(|column| names::is_profile(column.name));
        let is_event = |date: &Candidate| {
            !has_profile
                || names::is_of_an_event(date.name)
                || names::is(date.name, "ds date datetime timestamp")
        };
        if self.order(uid).is_some()
            || names::file_of_activity(self.table)
            || uid.is_some_and(|uid| uid.is_looked_up)
        {
            return true;
        }
        if names::file_of_users(self.table) {
            return !has_profile && (repeats > 0.34 || (repeats > 0.0 && self.has_pairs()));
        }
        let has_amount =
            self.own().any(|column| column.value_type.is_number() && names::is_amount(column.name));
        let most_repeats = match () {
            _ if has_profile => 0.34,
            _ if has_amount => 0.0,
            _ => 0.02,
        };
        repeats > most_repeats
            || self.date().is_some_and(|date| is_event(date) && !names::is_aftermath(date.name))
    }

    /// Whether its rows pair each user with something, as a shop's customers do.
    fn has_pairs(&self) -> bool {
        self.own().any(|column| names::has(column.name, "shop store 店铺"))
            || self
                .date()
                .is_some_and(|date| names::is(date.name, "date ds day") || names::is_of_an_event(date.name))
    }
}

/// Whether the values of some tags are all numbers, and those of the others all words.
fn holds_a_kind_for_each(value: &Candidate, tag: &Candidate) -> bool {
    let mut kinds: HashMap<&str, [usize; 2]> = HashMap::default();
    for ((tag, cell), number) in tag.cells.iter().zip(value.cells).zip(value.numbers()) {
        kinds.entry(tag).or_default()[usize::from(number.is_some())] += usize::from(!cell.is_empty());
    }
    tag.repeats() > 0.5
        && kinds.values().all(|counts| counts.contains(&0))
        && (0..2).all(|kind| kinds.values().any(|counts| counts[kind] > 1))
}
