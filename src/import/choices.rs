//! What the analyst says about an import. All that is left open is guessed.

use super::{Role, Source};
use crate::model::recipe::{Answers, Mode, Reading};
use crate::model::{TableKind, ValueType, same_name};

/// The files of one table.
#[derive(Clone, Debug)]
pub struct Part {
    pub sources: Vec<Source>,
    pub choices: Choices,
}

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
    pub reading: Reading,
    /// A number's decimals come from its cells. A later entry overrules an earlier one.
    pub types: Vec<(String, ValueType)>,
    /// Each like `gmv = Quantity * UnitPrice`.
    pub compute: Vec<String>,
    /// The rows that count, as crowd text.
    pub count_only: Option<String>,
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
        }
        .as_deref()
    }

    pub fn set_role(&mut self, role: Role, column: &str) {
        *match role {
            Role::Uid => &mut self.uid,
            Role::Date => &mut self.date,
            Role::Amount => &mut self.amount,
            Role::Order => &mut self.order,
            Role::Key => &mut self.key,
        } = Some(column.to_owned());
    }

    pub(super) fn type_of(&self, column: &str) -> Option<ValueType> {
        self.types.iter().rfind(|(name, _)| same_name(name, column)).map(|(_, value_type)| *value_type)
    }
}
