//! A new table's kind and roles.

use foldhash::HashSet;

use super::names::{self, LOOSE};
use crate::import::{Choices, Role};
use crate::model::{TableKind, ValueType, same_name};

/// A column that could take a role: the file's own, or one that a lookup table adds.
pub struct Candidate<'a> {
    pub name: &'a str,
    pub value_type: ValueType,
    /// The first cells; none for a looked-up column.
    pub cells: &'a [String],
    pub is_looked_up: bool,
    pub is_emails: bool,
}

pub struct Guesser<'a> {
    pub table: &'a str,
    pub columns: Vec<Candidate<'a>>,
    pub has_header: bool,
    /// The uids and columns of the project's other tables, and of those that come with this one.
    pub names_elsewhere: &'a [String],
}

impl Candidate<'_> {
    fn real_cells(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !names::is_placeholder(cell))
    }

    /// The share of its cells that repeat an earlier one.
    fn repeats(&self) -> f64 {
        let (all, distinct) = (self.real_cells().count(), HashSet::from_iter(self.real_cells()).len());
        (all - distinct) as f64 / all.max(1) as f64
    }

    fn is_mostly_blank(&self) -> bool {
        self.cells.iter().filter(|cell| cell.is_empty()).count() * 2 > self.cells.len()
    }

    pub fn has_decimals(&self) -> bool {
        self.value_type.is_number()
            && self.cells.iter().any(|cell| cell.trim_end_matches(".0").contains(['.', ',']))
    }
}

impl<'a> Guesser<'a> {
    fn named(&self, name: &str) -> Option<&Candidate<'a>> {
        self.columns.iter().find(|column| same_name(column.name, name))
    }

    fn is_elsewhere(&self, name: &str) -> bool {
        self.names_elsewhere.iter().any(|other| same_name(other, name))
    }

    /// The best by `rank`, and the file's own before any that is looked up.
    fn best(&self, rank: impl Fn(&Candidate) -> Option<usize>) -> Option<&Candidate<'a>> {
        let ranked =
            self.columns.iter().filter_map(|column| Some(((column.is_looked_up, rank(column)?), column)));
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, column)| column)
    }

    fn is_shopify(&self) -> bool {
        ["Name", "Lineitem quantity"].iter().all(|name| self.named(name).is_some())
    }

    /// Amazon's `item-price` is that of the whole line, whatever the quantity.
    fn amazons_amount(&self) -> Option<&'a str> {
        let is_amazon =
            ["amazon-order-id", "order-item-id", "asin"].iter().any(|name| self.named(name).is_some());
        self.named("item-price")
            .filter(|price| is_amazon && price.value_type.is_number())
            .map(|price| price.name)
    }

    /// A column that could be the uid, and tells the user on many rows where `uid` is blank.
    pub fn fuller_uid(&self, uid: &str) -> Option<&'a str> {
        let uid = self.named(uid)?;
        let rank = |column: &Candidate| {
            let rank = names::rank(Role::Uid, column.name).filter(|rank| *rank < 300)?;
            let gained =
                uid.cells.iter().zip(column.cells).filter(|(own, other)| own.is_empty() && !other.is_empty());
            (gained.count() * 10 > uid.cells.len()).then_some(rank)
        };
        self.best(rank).map(|column| column.name)
    }

    pub fn uid(&self) -> Option<&'a str> {
        let rank = |column: &Candidate| {
            let is_id = names::is(column.name, "id")
                && !(names::file_of_activity(self.table)
                    || names::file_of_things(self.table)
                    || self.is_shopify());
            let rank = names::rank(Role::Uid, column.name)
                .or(is_id.then(|| if names::file_of_users(self.table) { 150 } else { 500 }))
                .or(column.is_emails.then_some(400))?;
            let is_empty = !column.is_looked_up && column.cells.iter().all(String::is_empty);
            Some(
                rank + if self.is_elsewhere(column.name) && rank < 300 { 0 } else { LOOSE }
                    + usize::from(is_empty) * 2 * LOOSE,
            )
        };
        let Some(best) = self.best(rank) else {
            let is_plain =
                |column: &&Candidate| column.value_type != ValueType::Date && !column.has_decimals();
            let first = self.columns.iter().find(is_plain);
            return first.filter(|_| !self.has_header || self.columns.len() == 1).map(|column| column.name);
        };
        // WooCommerce gives all guests the customer id 0, but has everyone's address.
        let has_guests = self.order().is_some()
            && !names::is(best.name, "uid userid")
            && best.cells.iter().any(|cell| cell == "0");
        let email = self.best(|column| names::is_email(column.name).then_some(0));
        let is_fuller = |email: &&Candidate| email.real_cells().count() > best.real_cells().count();
        Some(
            email
                .filter(is_fuller)
                .filter(|_| has_guests && !self.is_elsewhere(best.name))
                .unwrap_or(best)
                .name,
        )
    }

    pub fn date(&self) -> Option<&'a str> {
        let rank = |column: &Candidate| {
            let unnamed = (!names::is_profile_date(column.name)).then_some(2 * LOOSE);
            names::rank(Role::Date, column.name).or(unnamed).filter(|_| column.value_type == ValueType::Date)
        };
        self.best(rank).map(|column| column.name)
    }

    pub fn order(&self) -> Option<&'a str> {
        let rank = |column: &Candidate| {
            let is_shopify = column.name.eq_ignore_ascii_case("name") && self.is_shopify();
            let is_id =
                names::is(column.name, "id") && names::file_of_orders(self.table) && column.repeats() == 0.0;
            let rank =
                is_shopify.then_some(0).or(names::rank(Role::Order, column.name)).or(is_id.then_some(500))?;
            (!column.is_looked_up).then(|| rank + usize::from(column.is_mostly_blank()) * LOOSE)
        };
        self.best(rank).map(|column| column.name)
    }

    /// `None` too where the amount is better made by [`product`].
    pub fn amount(&self, kind: TableKind, uid: Option<&str>) -> Option<&'a str> {
        let numbers = |rank: &dyn Fn(&Candidate) -> Option<usize>| {
            let is_free = |column: &Candidate| {
                column.value_type.is_number() && !column.is_looked_up && Some(column.name) != uid
            };
            self.best(|column| rank(column).filter(|_| is_free(column))).map(|column| column.name)
        };
        let has_product =
            product(self.columns.iter().map(|column| (column.name, column.value_type))).is_some();
        let named = numbers(&|column| {
            names::rank(Role::Amount, column.name).filter(|rank| *rank < LOOSE || !has_product)
        });
        let named = named.or(self.amazons_amount());
        if named.is_some() || has_product || kind != TableKind::Activity {
            return named;
        }
        let is_of_orders = names::file_of_orders(self.table) && self.tag_and_value().is_none();
        numbers(&|column| names::price_rank(column.name))
            .or_else(|| numbers(&|column| (is_of_orders && names::is(column.name, "value")).then_some(0)))
            .or_else(|| numbers(&|column| (!self.has_header).then(|| usize::from(!column.has_decimals()))))
    }

    /// A column with one row for each of its values, which another table holds too.
    pub fn key(&self, is_lookup: bool) -> Option<&'a str> {
        let rank = |column: &Candidate| {
            let is_id = names::rank(Role::Key, column.name).is_some();
            // Many a table of things has an `id` of its own.
            let is_shared = match names::is(column.name, "id") && names::file_of_things(self.table) {
                true => self.names_elsewhere.iter().any(|other| names::refers_to(other, self.table)),
                false => self.is_elsewhere(column.name),
            };
            let fits = !column.is_looked_up
                && (is_lookup || (is_shared && (is_id || column.repeats() == 0.0) && column.repeats() < 0.3));
            fits.then_some(
                usize::from(column.repeats() > 0.0) * 2 + usize::from(!is_shared) * 3 + usize::from(!is_id),
            )
        };
        self.best(rank).map(|column| column.name)
    }

    /// The tag and the value of a long table.
    pub fn tag_and_value(&self) -> Option<(&'a str, &'a str)> {
        let own = || self.columns.iter().filter(|column| !column.is_looked_up);
        let find = |is: fn(&str) -> bool| own().find(|column| is(column.name)).map(|column| column.name);
        find(names::is_tag).zip(find(names::is_value)).filter(|_| own().count() <= 4)
    }

    pub fn kind(&self, choices: &Choices) -> TableKind {
        let is_given = |role| choices.role(role).is_some_and(|name| !name.is_empty());
        let uid = choices.uid.as_deref().or(self.uid()).and_then(|name| self.named(name));
        let is_weak = |uid: &Candidate| {
            uid.is_looked_up || names::rank(Role::Uid, uid.name).is_none_or(|rank| rank >= 300)
        };
        let is_of_things = !is_given(Role::Uid)
            && uid.is_none_or(is_weak)
            && !names::file_of_users(self.table)
            && !names::file_of_activity(self.table);
        let is_catalog = names::file_of_things(self.table) && uid.is_none() && self.named("id").is_some();
        if is_given(Role::Key)
            || (is_of_things && is_catalog)
            || (is_of_things && self.key(false).is_some_and(|key| uid.is_none_or(|uid| uid.name != key)))
        {
            return TableKind::Lookup;
        }
        let repeats = uid.map_or(0.0, Candidate::repeats);
        let has_profile = self.columns.iter().any(|column| names::is_profile(column.name));
        let is_event =
            |date: &str| !has_profile || names::rank(Role::Date, date).is_some_and(|rank| rank < 15);
        let has_amount = self.amount(TableKind::Users, None).is_some();
        let is_activity = match () {
            _ if is_given(Role::Date) || is_given(Role::Order) || self.tag_and_value().is_some() => true,
            _ if self.order().is_some()
                || names::file_of_activity(self.table)
                || uid.is_some_and(|uid| uid.is_looked_up) =>
            {
                true
            }
            _ if names::file_of_users(self.table) => {
                !has_profile && (repeats > 0.34 || (repeats > 0.0 && self.has_pairs()))
            }
            _ if self.date().is_some_and(is_event) => true,
            _ => {
                repeats
                    > if has_profile {
                        0.34
                    } else if has_amount {
                        0.0
                    } else {
                        0.02
                    }
            }
        };
        if is_activity { TableKind::Activity } else { TableKind::Users }
    }

    /// Whether its rows pair each user with something, as a shop's customers do.
    fn has_pairs(&self) -> bool {
        self.columns.iter().any(|column| names::has(column.name, "shop store 店铺"))
            || self.date().is_some_and(|date| names::is(date, "date ds day"))
    }
}

/// The quantity and the price among these columns.
pub fn product<'a>(
    columns: impl Iterator<Item = (&'a str, ValueType)> + Clone,
) -> Option<(&'a str, &'a str)> {
    let numbers = columns.filter(|(_, value_type)| value_type.is_number()).map(|(name, _)| name);
    let best = |rank: fn(&str) -> Option<usize>| {
        numbers.clone().filter(|name| rank(name).is_some()).min_by_key(|name| rank(name))
    };
    best(names::quantity_rank).zip(best(names::price_rank))
}
