//! What the analyst says about an import. All that is left open is guessed.

use serde::Serialize;

use crate::model::recipe::{Answers, Mode, Reading};
use crate::model::{TableKind, ValueType, same_name};

/// Columns go by name. An empty name for a role says that the table has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    pub table: Option<String>,
    /// A table that the files have the columns of but not the name, until the analyst has said.
    pub like: Option<String>,
    /// Such files make a table of their own.
    pub separate: bool,
    pub kind: Option<TableKind>,
    pub uid: Option<String>,
    pub date: Option<String>,
    pub amount: Option<String>,
    pub order: Option<String>,
    pub key: Option<String>,
    /// Whether an activity table is one of uid, tag and value.
    pub is_long: Option<bool>,
    pub tag: Option<String>,
    pub value: Option<String>,
    /// They may be between any of the tables, whichever part has them.
    pub joins: Vec<Join>,
    pub reading: Reading,
    /// A number's decimals come from its cells. A later entry overrules an earlier one.
    pub types: Vec<(String, ValueType)>,
    /// New headings, each with the table's column that it is, or an empty name for none.
    pub same_columns: Vec<(String, String)>,
    /// Each like `gmv = Quantity * UnitPrice`.
    pub compute: Vec<String>,
    /// The rows that count, as crowd text.
    pub count_only: Option<String>,
    /// Whether the rows with a status count, whatever it reads like.
    pub statuses: Vec<(String, bool)>,
    /// The rows that are sales, as crowd text.
    pub sales: Option<String>,
    /// The amount is spend as it stands: no refunds come off it, and it is in no smaller unit.
    pub plain_amount: bool,
    /// Whether to swap back the days and months that a spreadsheet seems to have mistaken.
    pub swap_dates: Option<bool>,
    pub mode: Option<Mode>,
    pub answers: Answers,
    /// The columns whose bad cells are read as blank. No table remembers this.
    pub blank_bad_cells: Vec<String>,
    /// The currency of the table's amounts. Others are converted at their rates, or else left blank.
    pub currency: Option<String>,
    /// Which of two files is newer where the signs disagree. The first that tells them apart decides.
    pub newest_by: Vec<NewestBy>,
    /// An order that comes again with other products keeps its old lines too.
    pub join_orders: bool,
    /// No file is taken a second time, whatever has become of its rows.
    pub refresh: bool,
    /// Nobody is there to say whether absent users are gone, so that question waits.
    pub unattended: bool,
}

/// A table finds the rows of a lookup by one of its columns. An empty name says that it does not.
#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub table: String,
    pub column: String,
    pub lookup: String,
}

impl Join {
    pub fn has_the_ends_of(&self, other: &Self) -> bool {
        same_name(&self.table, &other.table) && same_name(&self.lookup, &other.lookup)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NewestBy {
    /// The latest dates in it.
    Dates,
    /// When it was last saved.
    Age,
    /// Given or listed last; any file comes after the table.
    Order,
    ReverseOrder,
}

impl Choices {
    pub fn role(&self, role: Role) -> Option<&str> {
        match role {
            Role::Uid => &self.uid,
            Role::Date => &self.date,
            Role::Amount => &self.amount,
            Role::Order => &self.order,
            Role::Key => &self.key,
            Role::Tag => &self.tag,
            Role::Value => &self.value,
        }
        .as_deref()
    }

    pub fn set_role(&mut self, role: Role, column: &str) {
        *self.role_mut(role) = Some(column.to_owned());
    }

    pub(in crate::import) fn role_mut(&mut self, role: Role) -> &mut Option<String> {
        match role {
            Role::Uid => &mut self.uid,
            Role::Date => &mut self.date,
            Role::Amount => &mut self.amount,
            Role::Order => &mut self.order,
            Role::Key => &mut self.key,
            Role::Tag => &mut self.tag,
            Role::Value => &mut self.value,
        }
    }

    pub(in crate::import) fn type_of(&self, column: &str) -> Option<ValueType> {
        self.types.iter().rfind(|(name, _)| same_name(name, column)).map(|(_, value_type)| *value_type)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Uid,
    Date,
    Amount,
    Order,
    Key,
    Tag,
    Value,
}

impl Role {
    pub const ALL: [Self; 7] =
        [Self::Uid, Self::Date, Self::Amount, Self::Order, Self::Key, Self::Tag, Self::Value];

    pub fn name(self) -> &'static str {
        match self {
            Self::Uid => "uid",
            Self::Date => "date",
            Self::Amount => "amount",
            Self::Order => "order id",
            Self::Key => "key",
            Self::Tag => "tag",
            Self::Value => "value",
        }
    }

    /// The roles that a kind of table has.
    pub fn of(kind: TableKind) -> &'static [Self] {
        match kind {
            TableKind::Users => &[Self::Uid, Self::Amount],
            TableKind::Activity => &[Self::Uid, Self::Date, Self::Amount, Self::Order],
            TableKind::Lookup => &[Self::Key],
        }
    }
}
