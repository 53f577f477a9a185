//! Who plays each role: by the analyst's choice, else as in the known table, else by a guess.

use super::Shaper;
use super::cast::{Cast, Offer, Player};
use crate::import::guess::{Candidate, Guesser, names};
use crate::import::question::{Step, refuse};
use crate::import::{Role, lookups};
use crate::model::text::no_such;
use crate::model::{ColumnId, Manifest, Table, TableId, TableKind, ValueType, same_name};

fn column_of(table: &Table, role: Role) -> Option<ColumnId> {
    match role {
        Role::Uid => None,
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
    fn offers(&self, manifest: &Manifest, id: TableId) -> Vec<Offer> {
        let lookups = manifest.tables_of(TableKind::Lookup).filter(|lookup| lookup.id != id);
        let linked = lookups
            .filter_map(|lookup| Some((lookup, lookups::key_among(self.survey.names.iter(), lookup)?)));
        let offers = linked.flat_map(|(lookup, key)| {
            let columns = lookup.columns.iter().filter(|column| self.survey.find(&column.name).is_none());
            columns.map(move |column| Offer {
                name: column.name.clone(),
                value_type: column.value_type,
                key,
                column: column.id,
            })
        });
        offers.collect()
    }

    fn guesser<'a>(&'a self, table: &'a Table, types: &[ValueType], offers: &'a [Offer]) -> Guesser<'a> {
        let own = self.survey.names.iter().enumerate().map(|(at, name)| Candidate {
            name,
            value_type: types[at],
            cells: &self.survey.cells[at],
            is_looked_up: false,
            is_emails: self.survey.evidence[at].nearly_all(self.survey.evidence[at].emails),
        });
        let looked_up = offers.iter().map(|offer| Candidate {
            name: &offer.name,
            value_type: offer.value_type,
            cells: &[],
            is_looked_up: true,
            is_emails: false,
        });
        Guesser {
            table: &table.name,
            columns: own.chain(looked_up).collect(),
            has_header: self.files[0].sheet.header_line > 0,
            names_elsewhere: self.names_elsewhere,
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
        let kind = self
            .choices
            .kind
            .or(is_known.then_some(table.kind))
            .unwrap_or_else(|| guesser.kind(self.choices));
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
        let (mut players, mut stand_ins, mut question, mut uid_name) = (Vec::new(), Vec::new(), None, None);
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
            let guess = || match role {
                Role::Uid => guesser.uid(),
                Role::Key => guesser.key(true),
                Role::Date => guesser.date(),
                _ => guesser.order(),
            };
            let player = match (chosen, known) {
                (Some(""), _) => None,
                (Some(name), _) => Some(find(name).ok_or_else(|| missing(name))?),
                (None, Some(name)) if is_fixed || find(name).is_some() => find(name),
                (None, None) if is_known && kind == table.kind => None,
                (None, _) => {
                    guess().and_then(find).filter(|player| players.iter().all(|(_, other)| other != player))
                }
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
        let guessed = is_guessing
            .then(|| guesser.amount(kind, uid_name.as_deref()))
            .flatten()
            .filter(|_| !self.computes_the_amount());
        let amount = self.choices.amount.clone().or(guessed.map(str::to_owned));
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
        let tag_and_value = guesser
            .tag_and_value()
            .filter(|_| kind == TableKind::Activity && !is_fixed && own_amount.is_none());
        let tag_and_value =
            tag_and_value.and_then(|(tag, value)| self.survey.find(tag).zip(self.survey.find(value)));
        let is_undated = kind == TableKind::Activity && players.iter().all(|(role, _)| *role != Role::Date);
        let warnings =
            if is_guessing { self.warnings(&guesser, uid_name.as_deref(), is_undated) } else { Vec::new() };
        drop(guesser);
        Ok(Cast {
            kind,
            offers,
            players,
            stand_ins,
            uid_name,
            amount,
            tag_and_value,
            is_fixed,
            question,
            warnings,
        })
    }

    fn computes_the_amount(&self) -> bool {
        let is_amount = |text: &String| {
            text.split('=').next().is_some_and(|name| names::rank(Role::Amount, name).is_some())
        };
        self.choices.compute.iter().any(is_amount)
    }
}
