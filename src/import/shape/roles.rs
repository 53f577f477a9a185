//! Who plays each role: by the analyst's choice, else as in the known table, else by a guess.

use super::{KEY, Shaper};
use crate::import::guess::{Candidate, Guesser, names};
use crate::import::question::{Question, Step, flag, refuse};
use crate::import::{Role, lookups};
use crate::model::recipe::LookedUpRole;
use crate::model::text::no_such;
use crate::model::{
    Column, ColumnId, Manifest, Origin, Result, Table, TableId, TableKind, ValueType, same_name,
};

const COLUMNS_OFFERED: usize = 8;

/// A column that a lookup table adds by one of the files' own.
pub struct Offer {
    pub name: String,
    pub value_type: ValueType,
    key: usize,
    column: ColumnId,
}

#[derive(Clone, Copy, PartialEq)]
enum Player {
    /// One of the survey's columns.
    Own(usize),
    /// One of the offers.
    LookedUp(usize),
}

pub struct Cast {
    pub kind: TableKind,
    pub offers: Vec<Offer>,
    players: Vec<(Role, Player)>,
    /// Columns of the files that take the place of the table's, under another name.
    stand_ins: Vec<(usize, ColumnId)>,
    uid_name: Option<String>,
    /// The amount may be a computed column, so it goes by name. Empty for none, and `None` where open.
    pub amount: Option<String>,
    tag_and_value: Option<(usize, usize)>,
    /// Whether the table has rows, which fix its roles.
    is_fixed: bool,
    pub question: Option<Question>,
}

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
        let linked = lookups.filter_map(|lookup| {
            Some((lookup, self.survey.find(&lookup.column(lookup.roles.key?).ok()?.name)?))
        });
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
                (None, _) if is_needed => question = question.or(Some(self.ask_for(role, known, types))),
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
        drop(guesser);
        Ok(Cast { kind, offers, players, stand_ins, uid_name, amount, tag_and_value, is_fixed, question })
    }

    fn computes_the_amount(&self) -> bool {
        let is_amount = |text: &String| {
            text.split('=').next().is_some_and(|name| names::rank(Role::Amount, name).is_some())
        };
        self.choices.compute.iter().any(is_amount)
    }

    fn ask_for(&self, role: Role, known: Option<&str>, types: &[ValueType]) -> Question {
        let file = &self.files[0].source.name;
        let text = match (known, role) {
            (Some(known), _) => format!(
                "{file} has no column {known}, which is the table's {}. Which column is it here?",
                role.name()
            ),
            (None, Role::Uid) => {
                format!("Which column of {file} is the uid, which tells one customer from another?")
            }
            (None, _) => format!("Which column of {file} is the {}?", role.name()),
        };
        let suits = |(_, value_type): &(&String, &ValueType)| {
            (**value_type == ValueType::Date) == (role == Role::Date)
        };
        let offer = |question: Question, (name, _): (&String, _)| {
            let chosen = name.clone();
            question.answer(name, flag(role.name().trim_end_matches(" id"), name), move |choices| {
                choices.set_role(role, &chosen)
            })
        };
        let question = self
            .survey
            .names
            .iter()
            .zip(types)
            .filter(suits)
            .take(COLUMNS_OFFERED)
            .fold(Question::new(text), offer);
        if known.is_some() || role != Role::Uid {
            return question;
        }
        question.answer("None: it lists products, stores or the like", "--kind lookup", |choices| {
            choices.kind = Some(TableKind::Lookup)
        })
    }
}

impl Cast {
    fn player(&self, role: Role) -> Option<Player> {
        self.players.iter().find(|(held, _)| *held == role).map(|(_, player)| *player)
    }

    /// Which of the survey's columns has a role.
    pub fn own(&self, role: Role) -> Option<usize> {
        if let Player::Own(at) = self.player(role)? { Some(at) } else { None }
    }

    pub fn stands_for(&self, at: usize) -> Option<ColumnId> {
        self.stand_ins.iter().find(|(own, _)| *own == at).map(|(_, column)| *column)
    }

    /// The type that a column's role calls for.
    pub fn type_for(&self, at: usize) -> Option<ValueType> {
        let role = self.players.iter().find(|(_, player)| *player == Player::Own(at)).map(|(role, _)| *role);
        match role {
            Some(Role::Date) => Some(ValueType::Date),
            Some(Role::Amount) => Some(ValueType::COUNT),
            Some(_) => Some(KEY),
            None => self
                .tag_and_value
                .filter(|(tag, value)| [*tag, *value].contains(&at))
                .map(|_| ValueType::TEXT),
        }
    }

    /// Writes all but the amount into the table. `columns` has the column for each of the survey's.
    pub fn apply(&self, manifest: &mut Manifest, id: TableId, columns: &[Option<ColumnId>]) -> Result<()> {
        if self.is_fixed {
            return Ok(());
        }
        let copied = |role| match self.player(role)? {
            Player::LookedUp(at) => Some((
                &self.offers[at],
                LookedUpRole { key: columns[self.offers[at].key]?, column: self.offers[at].column },
            )),
            Player::Own(_) => None,
        };
        let own = |role| columns[self.own(role)?];
        let spare_id = copied(Role::Date).map(|_| manifest.new_column_id());
        let table = manifest.table_mut(id)?;
        let mut date = own(Role::Date);
        if let Some(((offer, role), spare_id)) = copied(Role::Date).zip(spare_id) {
            date = table.roles.date.filter(|_| table.recipe.date_from == Some(role));
            if date.is_none() {
                table.columns.retain(|column| {
                    column.origin != Origin::LookedUp { key: role.key, column: role.column }
                });
                table.columns.push(Column::new(
                    spare_id,
                    lookups::free_name(table, offer.name.clone()),
                    ValueType::Date,
                    Origin::Stored,
                ));
                date = Some(spare_id);
            }
            if offer.value_type != ValueType::Date {
                return Err(crate::model::Error::invalid(format!("{} does not hold dates", offer.name)));
            }
        }
        table.kind = self.kind;
        table.roles.uid = self.uid_name.clone().unwrap_or_default();
        // Where the uid has changed, its old self as a column goes.
        table.columns.retain(|column| !same_name(&column.name, &table.roles.uid));
        table.recipe.columns.retain(|(name, _)| !same_name(name, &table.roles.uid));
        (table.roles.date, table.roles.order, table.roles.key) = (date, own(Role::Order), own(Role::Key));
        table.roles.tag_and_value =
            self.tag_and_value.and_then(|(tag, value)| columns[tag].zip(columns[value]));
        [table.recipe.uid_from, table.recipe.date_from] =
            [Role::Uid, Role::Date].map(|role| copied(role).map(|(_, role)| role));
        Ok(())
    }
}
