//! The roles that the files' columns have been given, and how they enter the table.

use super::lookups;
use crate::import::terms::{Question, Role};
use crate::model::recipe::LookedUpRole;
use crate::model::{
    Column, ColumnId, Error, Manifest, Origin, Result, TableId, TableKind, ValueType, same_name,
};

/// A column that a lookup table adds by one of the files' own.
pub struct Offer {
    pub name: String,
    pub value_type: ValueType,
    pub key: usize,
    pub column: ColumnId,
    /// The lookup is one of products, stores or the like.
    pub is_of_things: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Player {
    /// One of the survey's columns.
    Own(usize),
    /// One of the offers.
    LookedUp(usize),
}

pub struct Cast {
    pub kind: TableKind,
    pub offers: Vec<Offer>,
    pub players: Vec<(Role, Player)>,
    /// Columns of the files that take the place of the table's, under another name.
    pub stand_ins: Vec<(usize, ColumnId)>,
    pub uid_name: Option<String>,
    /// The amount may be a computed column, so it goes by name. Empty for none, and `None` where open.
    pub amount: Option<String>,
    /// The guess for an amount that is no column.
    pub formula: Option<String>,
    /// What a line comes to, and whether the amount is not that but its whole order's.
    pub line_amount: Option<(String, bool)>,
    /// The column of what was refunded of the amount.
    pub refunded: Option<String>,
    pub rivals: Vec<(Role, Vec<String>)>,
    pub tag_and_value: Option<(usize, usize)>,
    /// Whether the table has rows, which fix its roles.
    pub is_fixed: bool,
    pub question: Option<Question>,
    /// Where a guess may not be what the analyst wants.
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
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
                return Err(Error::invalid(format!("{} does not hold dates", offer.name)));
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

pub const KEY: ValueType = ValueType::Text { keep_case: true };
