//! What an import tells the analyst: how it reads the files, and what they add up to.

use serde::Serialize;

use super::Question;
use crate::model::{Day, Decimal, TableKind, ValueType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Uid,
    Date,
    Amount,
    Order,
    Key,
}

/// How one table's import went.
#[derive(Clone)]
pub struct Outcome {
    /// `None` where the files cannot be read at all.
    pub preview: Option<Preview>,
    pub result: Result<Summary, Question>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Preview {
    pub table: String,
    /// Whether the project has the table already.
    pub known: bool,
    pub kind: TableKind,
    /// The sheet that is read, and all that the workbook has.
    pub sheet: Option<String>,
    pub sheets: Vec<String>,
    /// `None` for a file that is not plain text.
    pub delimiter: Option<char>,
    /// 0 where there is no header.
    pub header_line: u64,
    pub columns: Vec<PreviewColumn>,
    /// Each computed column's name and formula.
    pub computed: Vec<(String, String)>,
    /// Columns that lookup tables add.
    pub looked_up: Vec<(String, ValueType)>,
    pub roles: Vec<(Role, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PreviewColumn {
    pub name: String,
    pub value_type: ValueType,
    /// The first few, as written.
    pub cells: Vec<String>,
}

/// The rows read are those added, changed, unchanged and skipped.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    pub files: usize,
    /// Files whose contents are in already.
    pub skipped_files: Vec<String>,
    pub rows: u64,
    pub rows_without_uid: u64,
    pub users: u64,
    /// Users whom the project did not know.
    pub new_users: u64,
    /// Different order ids, those of returns too.
    pub orders: Option<u64>,
    pub amount: Option<Decimal>,
    pub amount_without_uid: Option<Decimal>,
    pub days: Option<(Day, Day)>,
    pub added: u64,
    pub changed: u64,
    pub unchanged: u64,
    /// Rows that another row of the same import stands in for.
    pub skipped: u64,
    /// Rows of the table that nothing takes the place of.
    pub removed: u64,
    pub table_rows: u64,
    pub status: Option<Status>,
    /// What was left out or read in a particular way.
    pub notes: Vec<String>,
    /// What is likely to be a mistake.
    pub warnings: Vec<String>,
    /// The computed columns, on the rows of the preview.
    #[serde(skip)]
    pub computed: Vec<PreviewColumn>,
}

/// The rows read, by the values of a status column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Status {
    pub column: String,
    pub values: Vec<StatusValue>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StatusValue {
    pub value: Option<String>,
    pub rows: u64,
    pub sum: Option<Decimal>,
    /// Whether it reads like a cancelled or test order.
    pub cancelled: bool,
}

impl Role {
    pub const ALL: [Self; 5] = [Self::Uid, Self::Date, Self::Amount, Self::Order, Self::Key];

    pub fn name(self) -> &'static str {
        match self {
            Self::Uid => "uid",
            Self::Date => "date",
            Self::Amount => "amount",
            Self::Order => "order id",
            Self::Key => "key",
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

impl Preview {
    /// How many of the first rows it has.
    pub const ROWS: usize = 6;

    pub fn role(&self, role: Role) -> Option<&str> {
        self.roles.iter().find(|(held, _)| *held == role).map(|(_, name)| name.as_str())
    }
}

impl Summary {
    pub fn amount_with_uid(&self) -> Option<Decimal> {
        self.amount?.checked_add(-self.amount_without_uid?)
    }

    /// What becomes of the rows, leaving out what does not happen.
    pub fn changes(&self) -> Vec<(&'static str, u64)> {
        let all = [
            ("added", self.added),
            ("changed", self.changed),
            ("unchanged", self.unchanged),
            ("skipped", self.skipped),
            ("removed", self.removed),
        ];
        all.into_iter().filter(|(_, rows)| *rows > 0).collect()
    }
}
