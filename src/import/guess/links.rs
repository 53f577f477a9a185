//! How the tables of one drop, and those that the project has, hang together.

use super::{Candidate, Elsewhere, Guesser};
use crate::import::names;
use crate::import::names::{Money, UidName};
use crate::import::terms::{Choices, Join, Role};
use crate::model::{TableKind, ValueType, same_name};

/// One table, by its own columns alone.
pub struct Member<'a> {
    pub guesser: Guesser<'a>,
    /// For a table that the project has, its kind and roles.
    pub choices: &'a Choices,
    pub is_new: bool,
    /// Whether the guesser has all its cells.
    pub is_whole: bool,
    pub has_amount: bool,
}

/// What its links make of a new table. The analyst's choices come first, and what neither settles is guessed.
#[derive(Clone, Default)]
pub struct Place {
    pub kind: Option<TableKind>,
    pub uid: Option<String>,
    pub key: Option<String>,
    /// An activity table whose rows this one's belong to, and its column that they are found by.
    pub parent: Option<(String, String)>,
    /// It has no users, and nothing leads to it.
    pub is_stray: bool,
}

/// What the other tables mean for the import of one.
#[derive(Default)]
pub struct Setting {
    pub place: Place,
    pub elsewhere: Elsewhere,
    /// Those of all the tables.
    pub chosen_joins: Vec<Join>,
    pub guessed_joins: Vec<Join>,
}

/// A column of one table that holds the keys of another.
#[derive(Clone, Copy)]
struct Link<'a> {
    from: usize,
    column: &'a Candidate<'a>,
    to: usize,
    key: &'a Candidate<'a>,
}

struct Web<'a> {
    members: &'a [Member<'a>],
    links: Vec<Link<'a>>,
    places: Vec<Place>,
    joins: Vec<Join>,
}

/// A place for each member, and the links to lookups.
pub fn arrange<'a>(members: &'a [Member<'a>]) -> (Vec<Place>, Vec<Join>) {
    let pairs = (0..members.len()).flat_map(|from| (0..members.len()).map(move |to| (from, to)));
    let pairs = pairs.filter(|(from, to)| from != to && (members[*from].is_new || members[*to].is_new));
    let links = pairs.filter_map(|(from, to)| link(members, from, to)).collect();
    let mut web = Web { members, links, places: vec![Place::default(); members.len()], joins: Vec::new() };
    web.find_users();
    web.find_parents();
    web.find_lookups();
    web.keep_ids_apart();
    (web.places, web.joins)
}

impl<'a> Member<'a> {
    fn chosen(&self, role: Role) -> Option<&Candidate<'a>> {
        self.guesser.named(self.choices.role(role)?)
    }

    /// A guess counts only where its name is that of an id or an address.
    pub fn uid(&self) -> Option<&Candidate<'a>> {
        let is_sure = |uid: &&Candidate| {
            let least =
                if names::file_of_activity(self.guesser.table) { UidName::Contact } else { UidName::Name };
            self.guesser.export.is_some() || self.guesser.uid_name(uid) >= Some(least)
        };
        let guess =
            || self.guesser.uid().filter(is_sure).filter(|_| self.is_new && self.choices.uid.is_none());
        self.chosen(Role::Uid).or_else(guess)
    }

    fn order(&self) -> Option<&Candidate<'a>> {
        self.chosen(Role::Order).or_else(|| self.guesser.order(None).filter(|_| self.is_new))
    }

    fn has_date(&self) -> bool {
        self.choices.date.is_some() || self.guesser.date().is_some()
    }

    fn is_lookup(&self) -> bool {
        self.choices.kind.map_or(self.chosen(Role::Key).is_some(), |kind| kind == TableKind::Lookup)
    }

    fn is_open(&self) -> bool {
        self.is_new && self.choices.kind.is_none() && self.choices.key.is_none()
    }

    fn has_money(&self) -> bool {
        let is_money = |column: &Candidate| {
            column.value_type.is_number()
                && names::money(column.name).is_some_and(|money| money < Money::TakenOff)
        };
        self.has_amount || self.guesser.quantity().is_some() || self.guesser.own().any(is_money)
    }

    /// The columns that other tables can find its rows by.
    fn keys(&self) -> Vec<&Candidate<'a>> {
        if !self.is_new || self.chosen(Role::Key).is_some() {
            return [Role::Key, Role::Order].into_iter().filter_map(|role| self.chosen(role)).collect();
        }
        // A list of things that was cut from a table of sales has each many times over.
        let tells_the_rest = |key: &Candidate| {
            names::file_of_things(self.guesser.table)
                && self.guesser.own().all(|other| other.changes_within(key).1 == 0)
        };
        let is_key = |(at, column): &(usize, &Candidate)| {
            let is_id = names::is_id(column.name) || names::is_code(column.name);
            (is_id || *at == 0)
                && is_code_like(column)
                && column.fullness() > 0.9
                && (column.repeats() <= 0.02 || tells_the_rest(column))
        };
        self.guesser.own().enumerate().filter(is_key).map(|(_, column)| column).collect()
    }
}

fn is_code_like(column: &Candidate) -> bool {
    let is_figure = names::money(column.name).is_some() || names::quantity_rank(column.name).is_some();
    column.value_type != ValueType::Date && !column.has_decimals() && !is_figure
}

/// The best link from one table to another.
fn link<'a>(members: &'a [Member<'a>], from: usize, to: usize) -> Option<Link<'a>> {
    let (source, target) = (&members[from], &members[to]);
    let columns = Vec::from_iter(source.guesser.own().filter(|column| is_code_like(column)));
    let pairs = target.keys().into_iter().flat_map(|key| columns.iter().map(move |column| (*column, key)));
    let weighed =
        pairs.filter_map(|(column, key)| Some((weigh(column, key, target)?, Link { from, column, to, key })));
    weighed.max_by_key(|(weight, _)| *weight).map(|(_, link)| link)
}

/// Whether it is named for the table, whether for the key, and how many values they share.
fn weigh(column: &Candidate, key: &Candidate, target: &Member) -> Option<(bool, bool, usize)> {
    let table = target.guesser.table;
    let is_bare = |column: &Candidate| names::is(column.name, "id");
    let is_for_table = names::refers_to(column.name, table)
        || (names::file_of_users(table) && names::as_uid(column.name) >= Some(UidName::Id));
    let is_own_key = is_bare(key) || names::refers_to(key.name, table);
    let is_namesake = names::is_same(column.name, key.name) && !is_bare(key);
    let shared = column.values().intersection(key.values()).count();
    let is_contained =
        if target.is_whole { shared * 5 >= column.values().len() * 3 && shared > 0 } else { shared >= 10 };
    let is_link = match () {
        _ if is_namesake && (names::is_id(key.name) || names::is_code(key.name)) => true,
        _ if is_for_table && is_own_key => is_bare(key) || shared > 0,
        _ if is_namesake => is_contained,
        // Any two columns of small whole numbers overlap.
        _ if key.is_whole_numbers() => {
            let is_kin =
                names::share_a_stem(column.name, table) || names::share_a_stem(column.name, key.name);
            let is_long = key.values().iter().all(|value| value.len() > 4) && column.repeats() > 0.0;
            is_contained && !is_bare(column) && (is_kin || is_long)
        }
        _ => is_contained && shared > 1,
    };
    is_link.then_some((is_for_table && is_own_key, is_namesake, shared))
}

impl<'a> Web<'a> {
    fn name(&self, at: usize) -> &'a str {
        self.members[at].guesser.table
    }

    fn uid(&self, at: usize) -> Option<String> {
        let member = &self.members[at];
        let chosen = member.choices.uid.clone().filter(|uid| !uid.is_empty());
        chosen.or(self.places[at].uid.clone()).or_else(|| Some(member.uid()?.name.to_owned()))
    }

    fn is_lookup(&self, at: usize) -> bool {
        self.members[at].is_lookup() || self.places[at].kind == Some(TableKind::Lookup)
    }

    fn make_lookup(&mut self, at: usize, key: &Candidate) {
        if self.members[at].is_open() {
            self.places[at].kind = Some(TableKind::Lookup);
        }
        self.places[at].key.get_or_insert_with(|| key.name.to_owned());
    }

    fn join(&mut self, from: usize, column: &Candidate, lookup: &str) {
        let (table, column, lookup) = (self.name(from).to_owned(), column.name.to_owned(), lookup.to_owned());
        self.joins.push(Join { table, column, lookup });
    }

    /// A link to a table of people either is the uid of both, or leads to it.
    fn find_users(&mut self) {
        for Link { from, column, to, key } in self.links.clone() {
            let (source, target) = (&self.members[from], &self.members[to]);
            let is_of_people = names::file_of_users(self.name(to)) && !names::file_of_activity(self.name(to));
            let is_free = source.is_new
                && source.uid().is_none_or(|uid| {
                    uid.name == column.name || source.guesser.uid_name(uid) < Some(UidName::Email)
                });
            if !is_of_people || !is_free || names::file_of_things(self.name(from)) || !target.is_new {
                continue;
            }
            let leads_nowhere = target.is_whole && column.values().is_disjoint(key.values());
            let behind = target.uid().filter(|uid| uid.name != key.name && !leads_nowhere).filter(|uid| {
                let name = target.guesser.uid_name(uid);
                name > Some(UidName::Email)
                    && (name > source.guesser.uid_name(column) || uid.repeats() > 0.02)
            });
            match behind.filter(|_| (target.is_open() && source.choices.uid.is_none()) || target.is_lookup())
            {
                Some(uid) => {
                    self.make_lookup(to, key);
                    self.places[from].uid = Some(uid.name.to_owned());
                }
                None if target.is_lookup() || target.choices.uid.is_some() => {}
                None => {
                    self.places[to].uid.get_or_insert_with(|| key.name.to_owned());
                    self.places[from].uid = Some(column.name.to_owned());
                }
            }
        }
    }

    /// A table with no uid, whose rows belong to those of a table with one: an order's items or payments.
    fn find_parents(&mut self) {
        let is_child = |link: &Link| {
            let (child, parent) = (&self.members[link.from], &self.members[link.to]);
            let is_by_order = parent.order().is_some_and(|order| order.name == link.key.name);
            let lacks_the_date = child.guesser.date().is_none() && parent.has_date() && is_by_order;
            let has_no_uid =
                lacks_the_date || (child.uid().is_none() && self.places[link.from].uid.is_none());
            let is_its_uid = self.uid(link.to).is_none_or(|uid| same_name(&uid, link.key.name));
            let is_of_people =
                names::file_of_users(self.name(link.to)) && !names::file_of_activity(self.name(link.to));
            child.is_new
                && has_no_uid
                && !child.is_lookup()
                && !is_its_uid
                && !is_of_people
                && !names::file_of_things(self.name(link.from))
                && (parent.is_new || parent.choices.kind == Some(TableKind::Activity))
                && (is_by_order
                    || names::refers_to(link.column.name, self.name(link.to))
                    || link.column.repeats() > 0.0)
        };
        let mut children = Vec::from_iter(self.links.iter().copied().filter(is_child));
        children.sort_by_key(|link| {
            (
                link.from,
                !names::refers_to(link.column.name, self.name(link.to)),
                !names::file_of_orders(self.name(link.to)),
            )
        });
        children.dedup_by_key(|link| link.from);
        for Link { from, column, to, key } in children.clone() {
            let (child, parent) = (&self.members[from], &self.members[to]);
            if child.is_open() && child.is_whole && column.repeats() == 0.0 && !child.has_money() {
                self.make_lookup(from, column);
                self.join(to, key, self.name(from));
                continue;
            }
            self.places[from].kind = Some(TableKind::Activity);
            self.places[from].uid = self.uid(from).or(self.uid(to));
            let is_paid_below =
                children.iter().any(|link| link.to == to && self.members[link.from].has_money());
            if parent.is_lookup() || (parent.is_open() && !parent.has_money() && is_paid_below) {
                self.make_lookup(to, key);
            } else {
                self.places[from].parent = Some((self.name(to).to_owned(), key.name.to_owned()));
                self.join(from, column, &index_name(self.name(to)));
            }
        }
    }

    /// Lookups attach by name unless told otherwise, but one table's own `id` is not another's.
    fn keep_ids_apart(&mut self) {
        for (from, to) in
            (0..self.members.len()).flat_map(|from| (0..self.members.len()).map(move |to| (from, to)))
        {
            let (source, target) = (&self.members[from], &self.members[to]);
            let key = target.choices.key.as_ref().or(self.places[to].key.as_ref());
            let is_own = source.guesser.named("id").is_some_and(|id| id.repeats() == 0.0);
            let none = Join {
                table: self.name(from).to_owned(),
                column: String::new(),
                lookup: self.name(to).to_owned(),
            };
            let is_open =
                from != to && source.is_new && !self.joins.iter().any(|join| join.has_the_ends_of(&none));
            if is_open
                && is_own
                && names::file_of_things(self.name(to))
                && key.is_some_and(|key| same_name(key, "id"))
            {
                self.joins.push(none);
            }
        }
    }

    /// What else has no users is a lookup, by the key that others hold or else by its own.
    fn find_lookups(&mut self) {
        let has_users = (0..self.members.len()).any(|at| self.members[at].is_new && self.uid(at).is_some());
        let with_users = Vec::from_iter((0..self.members.len()).filter(|at| self.uid(*at).is_some()));
        let has_sales = with_users.iter().any(|at| self.members[*at].has_money());
        for (at, member) in self.members.iter().enumerate().filter(|(_, member)| member.is_new) {
            let links = self.links.iter().filter(|link| link.to == at);
            let key = links
                .max_by_key(|link| names::refers_to(link.column.name, self.name(at)))
                .map(|link| link.key);
            let is_nobodys = self.uid(at).is_none() && self.places[at].kind.is_none() && member.is_open();
            let could_be_sales = member.guesser.date().is_some()
                && member.has_money()
                && !names::file_of_things(self.name(at));
            match key {
                Some(key) if member.is_lookup() => self.make_lookup(at, key),
                _ if !is_nobodys || names::file_of_users(self.name(at)) => {}
                _ if with_users.is_empty() && names::file_of_activity(self.name(at)) => {}
                Some(key) if !could_be_sales || !names::file_of_activity(self.name(at)) => {
                    self.make_lookup(at, key)
                }
                _ if !has_users || member.guesser.uid().is_some() => {}
                _ if could_be_sales && (!has_sales || names::file_of_activity(self.name(at))) => {}
                _ => match member.keys().first().filter(|_| names::file_of_things(self.name(at))) {
                    Some(key) => self.make_lookup(at, key),
                    None => self.places[at].is_stray = true,
                },
            }
        }
        for Link { from, column, to, key } in self.links.clone() {
            let own_key = self.members[to].choices.key.as_ref().or(self.places[to].key.as_ref());
            if self.is_lookup(to) && own_key.is_some_and(|own| same_name(own, key.name)) {
                self.join(from, column, self.name(to));
            }
        }
    }
}

/// The lookup that is kept of an activity table, for the tables whose rows belong to its rows.
pub fn index_name(table: &str) -> String {
    format!("{table}_by_id")
}
