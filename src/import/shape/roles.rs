//! Who plays each role: by the analyst's choice, else as in the known table, else by a guess.

use super::cast::{Cast, Offer, Player};
use super::{Shaper, lookups};
use crate::import::guess::{Candidate, Guesser};
use crate::import::names;
use crate::import::terms::{Choices, Join, Role, Step, refuse};
use crate::model::text::no_such;
use crate::model::{ColumnId, Manifest, Origin, Table, TableId, TableKind, ValueType, same_name};

/// Whether a column comes from a table of products or the like, through however many lookups.
fn is_of_things(manifest: &Manifest, column: ColumnId) -> bool {
    manifest.column(column).is_ok_and(|(table, column)| match column.origin {
        Origin::LookedUp { column, .. } => is_of_things(manifest, column),
        _ => names::file_of_things(&table.name),
    })
}

fn column_of(table: &Table, role: Role) -> Option<ColumnId> {
    match role {
        Role::Uid | Role::Tag | Role::Value => None,
        Role::Date => table.roles.date,
        Role::Amount => table.roles.amount,
        Role::Order => table.roles.order,
        Role::Key => table.roles.key,
    }
}

/// What the files have called a role so far.
fn known_name(table: &Table, role: Role) -> Option<&str> {
    match column_of(table, role) {
        Some(id) => table.recipe.name_of(id).or(table.column(id).ok().map(|column| column.name.as_str())),
        None => Some(table.roles.uid.as_str()).filter(|uid| role == Role::Uid && !uid.is_empty()),
    }
}

impl Shaper<'_> {
    /// Which of the files' columns leads to a lookup.
    fn key_to(&self, table: &Table, lookup: &Table) -> Option<usize> {
        let named = |joins: &[Join]| {
            let is_it =
                |join: &&Join| same_name(&join.table, &table.name) && same_name(&join.lookup, &lookup.name);
            joins.iter().find(is_it).map(|join| self.survey.find(&join.column))
        };
        let recorded = table.recipe.links.iter().find(|(to, _)| *to == lookup.id);
        let recorded = recorded.map(|(_, key)| self.survey.find(table.recipe.name_of((*key)?)?));
        let said = named(&self.setting.chosen_joins).or(recorded).or(named(&self.setting.guessed_joins));
        said.unwrap_or_else(|| lookups::key_among(self.survey.names.iter(), lookup))
    }

    fn offers(&self, manifest: &Manifest, id: TableId) -> Vec<Offer> {
        let lookups = manifest.tables_of(TableKind::Lookup).filter(|lookup| lookup.id != id);
        let linked =
            lookups.filter_map(|lookup| Some((lookup, self.key_to(manifest.table(id).ok()?, lookup)?)));
        let offers = linked.flat_map(|(lookup, key)| {
            let columns = lookup.columns.iter().filter(|column| self.survey.find(&column.name).is_none());
            columns.map(move |column| Offer {
                name: column.name.clone(),
                value_type: column.value_type,
                key,
                column: column.id,
                is_of_things: is_of_things(manifest, column.id),
            })
        });
        offers.collect()
    }

    fn guesser<'a>(&'a self, table: &'a Table, types: &[ValueType], offers: &'a [Offer]) -> Guesser<'a> {
        let mut columns = self.survey.candidates(types);
        // The day on which a product was listed is not that of its sales.
        let offers =
            offers.iter().filter(|offer| !(offer.is_of_things && offer.value_type == ValueType::Date));
        columns.extend(offers.map(|offer| Candidate::looked_up(&offer.name, offer.value_type)));
        Guesser {
            table: &table.name,
            columns,
            has_header: self.files[0].sheet.header_line > 0,
            export: self.survey.export(),
            elsewhere: &self.setting.elsewhere,
        }
    }

    pub(super) fn cast(
        &self,
        manifest: &Manifest,
        id: TableId,
        is_known: bool,
        types: &[ValueType],
    ) -> Step<Cast> {
        let (table, offers) = (manifest.table(id)?, self.offers(manifest, id));
        let guesser = self.guesser(table, types, &offers);
        let is_fixed = table.rows() > 0;
        let place = &self.setting.place;
        let linked_uid = place.uid.as_deref().and_then(|uid| guesser.named(uid));
        let kind = self.choices.kind.or(is_known.then_some(table.kind)).or(place.kind).unwrap_or_else(|| {
            guesser.kind(self.choices, self.choices.uid.as_deref().or(linked_uid.map(|uid| uid.name)))
        });
        if is_fixed && kind != table.kind {
            return refuse(format!(
                "the kind of {} is {}; to change that, replace the table or name a new one",
                table.name,
                table.kind.name()
            ));
        }
        let find = |name: &str| {
            let offer =
                || offers.iter().position(|offer| same_name(&offer.name, name.trim())).map(Player::LookedUp);
            self.survey.find(name).map(Player::Own).or_else(offer)
        };
        let missing = |name: &str| no_such("column", name, guesser.columns.iter().map(|column| column.name));
        let (mut players, mut stand_ins, mut question, mut uid_name) =
            (Vec::new(), Vec::new(), None, None::<String>);
        let mut rivals = Vec::new();
        for role in [Role::Uid, Role::Key, Role::Date, Role::Order] {
            let chosen = self.choices.role(role);
            if !Role::of(kind).contains(&role) {
                // A lookup's date or uid reaches other tables as a column like any other.
                if chosen.is_some_and(|name| !name.is_empty()) && kind != TableKind::Lookup {
                    return refuse(format!(
                        "a {} table has no {}; choose another kind of table",
                        kind.name(),
                        role.name()
                    ));
                }
                continue;
            }
            let known = known_name(table, role).filter(|_| is_known && kind == table.kind);
            let mut guess = || match role {
                Role::Uid if linked_uid.is_some() => linked_uid,
                Role::Uid => {
                    let uids = guesser.uids();
                    rivals.push((role, uids.iter().map(|uid| uid.name.to_owned()).collect()));
                    uids.first().copied()
                }
                Role::Key => {
                    place.key.as_deref().and_then(|key| guesser.named(key)).or_else(|| guesser.key(true))
                }
                Role::Date => guesser.date(),
                _ => guesser.order(uid_name.as_deref().and_then(|uid| guesser.named(uid))),
            };
            let player = match (chosen, known) {
                (Some(""), _) => None,
                (Some(name), _) => Some(find(name).ok_or_else(|| missing(name))?),
                (None, Some(name)) if is_fixed || find(name).is_some() => find(name),
                (None, None) if is_known && kind == table.kind => None,
                (None, _) => guess()
                    .and_then(|column| find(column.name))
                    .filter(|player| players.iter().all(|(_, other)| other != player)),
            };
            let name = player.map(|player| match player {
                Player::Own(at) => self.survey.names[at].as_str(),
                Player::LookedUp(at) => offers[at].name.as_str(),
            });
            let is_needed = matches!(role, Role::Uid | Role::Key) || (is_fixed && known.is_some());
            match (player, known) {
                (None, _) if is_needed => question = question.or(Some(self.ask_for(role, known, &guesser))),
                (Some(Player::LookedUp(_)), _) if !matches!(role, Role::Uid | Role::Date) => {
                    return refuse(format!("the {} must be one of the file's own columns", role.name()));
                }
                (Some(player), known)
                    if is_fixed && known.zip(name).is_none_or(|(known, name)| !same_name(known, name)) =>
                {
                    match (player, known.filter(|known| find(known).is_none())) {
                        (Player::Own(at), Some(_)) => {
                            stand_ins.extend(column_of(table, role).map(|column| (at, column)))
                        }
                        _ => {
                            return refuse(format!(
                                "the {} of {} is {}; to change that, replace the table",
                                role.name(),
                                table.name,
                                known.unwrap_or("not set")
                            ));
                        }
                    }
                }
                _ => {}
            }
            if let Some((other, _)) = players.iter().find(|(_, other)| Some(*other) == player) {
                return refuse(format!(
                    "{} cannot be both the {} and the {}",
                    name.unwrap_or_default(),
                    Role::name(*other),
                    role.name()
                ));
            }
            uid_name = uid_name.or(name.filter(|_| role == Role::Uid).map(str::to_owned));
            players.extend(player.map(|player| (role, player)));
        }

        let is_guessing = !is_known && kind != TableKind::Lookup;
        let name_of = |(_, player): &(Role, Player)| match *player {
            Player::Own(at) => self.survey.names[at].as_str(),
            Player::LookedUp(at) => offers[at].name.as_str(),
        };
        let taken = Vec::from_iter(players.iter().map(name_of));
        let order = players.iter().find(|(role, _)| *role == Role::Order).map(name_of);
        let tag_and_value = match kind == TableKind::Activity && !is_fixed {
            true => self.tag_and_value(&guesser, uid_name.as_deref(), is_known.then_some(table))?,
            false => None,
        };
        let is_amount_open = is_guessing
            && self.choices.amount.is_none()
            && tag_and_value.is_none()
            && !self.computes_the_amount();
        let amounts = if is_amount_open { guesser.amounts(kind, &taken, order) } else { Vec::new() };
        let (guessed, formula) = match amounts.first() {
            Some(best) if guesser.named(best).is_none() => (None, Some(best.clone())),
            best => (best.cloned(), None),
        };
        let mut warnings =
            Vec::from_iter(self.warn_of_blank_uids(&guesser, uid_name.as_deref()).filter(|_| is_guessing));
        warnings.extend(guessed.as_ref().and_then(|amount| self.warn_of_no_quantity(&guesser, amount)));
        let mut notes = Vec::new();
        if is_guessing && kind == TableKind::Activity && tag_and_value.is_none() {
            // Beside a table of orders, visits with no amount are nothing to worry about.
            let has_orders = manifest.main_activity().is_some_and(|main| main.roles.amount.is_some());
            let said = if has_orders { &mut notes } else { &mut warnings };
            let is_undated = players.iter().all(|(role, _)| *role != Role::Date);
            said.extend(self.warn_of_no_date(&guesser).filter(|_| is_undated));
            said.extend(
                self.warn_of_no_amount(&guesser, &taken).filter(|_| is_amount_open && amounts.is_empty()),
            );
        }
        // The analyst's own formula comes before any guess at one.
        rivals.extend(
            (formula.is_none() || self.choices.compute.is_empty()).then_some((Role::Amount, amounts)),
        );
        rivals.retain(|(_, ranking): &(Role, Vec<String>)| ranking.len() > 1);
        let amount = self.choices.amount.clone().or(guessed);
        let is_of_items = |price: &Candidate| {
            names::has(price.name, "lineitem item") && amount.as_deref() != Some(price.name)
        };
        let line_amount = guesser.line_amount().filter(|_| !is_known && kind == TableKind::Activity);
        let line_amount = line_amount.map(|formula| (formula, guesser.price().is_some_and(is_of_items)));
        let paid = amount.as_deref().or(table.recipe.money.paid.and_then(|paid| table.recipe.name_of(paid)));
        let refunded = guesser.refunded(paid.unwrap_or_default()).map(|column| column.name.to_owned());
        let own_amount = amount.as_deref().and_then(|name| self.survey.find(name));
        if let Some(at) = own_amount {
            if players.iter().any(|(_, player)| *player == Player::Own(at)) {
                return refuse(format!(
                    "{} cannot be the amount and have another role too",
                    self.survey.names[at]
                ));
            }
            players.push((Role::Amount, Player::Own(at)));
            let is_renamed = |id: &ColumnId| {
                table.recipe.name_of(*id).is_some_and(|name| find(name).is_none())
                    && table.column_named(&self.survey.names[at]).is_none()
            };
            stand_ins.extend(table.roles.amount.filter(is_renamed).map(|column| (at, column)));
        }
        drop(guesser);
        Ok(Cast {
            kind,
            offers,
            players,
            stand_ins,
            uid_name,
            amount,
            formula,
            line_amount,
            refunded,
            rivals,
            tag_and_value,
            is_fixed,
            question,
            warnings,
            notes,
        })
    }

    /// Which of the survey's columns they are, in a long table.
    fn tag_and_value(
        &self,
        guesser: &Guesser,
        uid: Option<&str>,
        known: Option<&Table>,
    ) -> Step<Option<(usize, usize)>> {
        let Choices { tag, value, is_long, amount, .. } = self.choices;
        let was_long = known.is_some_and(|table| table.roles.tag_and_value.is_some());
        let is_chosen = is_long.unwrap_or(tag.is_some() || value.is_some() || was_long);
        if !is_chosen && (is_long.is_some() || amount.as_ref().is_some_and(|amount| !amount.is_empty())) {
            return Ok(None);
        }
        let guess = guesser.tag_and_value(uid, is_chosen).map(|(first, second)| {
            if tag.as_deref() == Some(second) || value.as_deref() == Some(first) {
                (second, first)
            } else {
                (first, second)
            }
        });
        let names = tag
            .as_deref()
            .or(guess.map(|(tag, _)| tag))
            .zip(value.as_deref().or(guess.map(|(_, value)| value)));
        let find = |name| {
            self.survey
                .find(name)
                .ok_or_else(|| no_such("column", name, self.survey.names.iter().map(String::as_str)))
        };
        match names {
            Some((tag, value)) if tag != value && ![Some(tag), Some(value)].contains(&uid) => {
                Ok(Some((find(tag)?, find(value)?)))
            }
            _ if is_chosen => {
                refuse("a table of tags needs a column each for the uid, the tag and the value")
            }
            _ => Ok(None),
        }
    }

    fn computes_the_amount(&self) -> bool {
        let is_amount =
            |text: &String| text.split('=').next().is_some_and(|name| names::is_amount(name.trim()));
        self.choices.compute.iter().any(is_amount)
    }
}
