//! What an import tells the analyst: how it reads the files, and what they add up to.

use serde::Serialize;

use super::choices::Role;
use super::{Need, Question};
use crate::model::{Day, Decimal, TableKind, ValueType};
use crate::words;

/// How one table's import went.
#[derive(Clone, Default)]
pub struct Outcome {
    /// `None` where the files cannot be read at all.
    pub preview: Option<Preview>,
    /// All that there is to ask, as far as that can be known.
    pub questions: Vec<Question>,
    /// What comes of the first answer to each. `None` where the rows cannot be read that way.
    pub summary: Option<Summary>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Preview {
    pub table: String,
    /// Whether the project has the table already.
    pub known: bool,
    pub kind: TableKind,
    /// The shop or tool whose export the files are.
    pub export: Option<String>,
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
    /// The column that the amount starts from, where it is a formula for spend.
    pub paid: Option<String>,
    /// Whether a time zone can change its dates.
    pub has_instants: bool,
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
    /// What the amount is, and how it comes from the source's own total.
    pub spend: Option<Spend>,
    /// Where not all the table's rows count.
    pub counted: Option<Counted>,
    pub links: Vec<Link>,
    /// What was left out or read in a particular way.
    pub notes: Vec<String>,
    /// What is likely to be a mistake.
    pub warnings: Vec<String>,
    /// The computed columns, on the rows of the preview.
    #[serde(skip)]
    pub computed: Vec<PreviewColumn>,
    /// Something that was done to the rows, and that a query would not repeat.
    #[serde(skip)]
    pub mended: Option<&'static str>,
    /// The address of the one that the rows came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub database: Option<String>,
    /// The percentage of the users that these figures are of, in a linked project.
    #[serde(skip)]
    pub sample: Option<Decimal>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Spend {
    pub words: String,
    /// The total as written, and what each step changes it by.
    pub steps: Vec<(String, Decimal)>,
}

/// Of the whole table, after the import.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Counted {
    pub words: String,
    pub rows: u64,
    pub amount: Option<Decimal>,
    pub amount_of_all: Option<Decimal>,
}

/// How the rows of a table find those of another.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Link {
    pub table: String,
    pub column: String,
    pub to: String,
    pub key: String,
    /// Two tables of users need no more than that.
    pub is_by_uid: bool,
    pub rows: u64,
    pub unmatched: u64,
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
    /// Whether it is taken for that of cancelled, failed, test or refunded orders.
    pub cancelled: bool,
}

impl Outcome {
    /// The questions that the command line stops at.
    pub fn needed(&self) -> impl Iterator<Item = &Question> {
        self.questions.iter().filter(|question| question.need > Need::Optional)
    }

    /// The summary, unless it rests on an answer that nothing speaks for.
    pub fn settled(&self) -> Option<&Summary> {
        self.summary.as_ref().filter(|_| self.questions.iter().all(|question| question.need <= Need::Likely))
    }
}

impl Spend {
    /// The steps on one line.
    pub fn reckoning(&self) -> String {
        let steps = self.steps.iter().map(|(label, sum)| format!("{label}: {}", words::number(*sum)));
        Vec::from_iter(steps).join("; ") + "."
    }
}

impl Link {
    pub fn said(&self) -> String {
        let Self { table, column, to, .. } = self;
        match words::counted(self.unmatched, "row") {
            rows if self.is_by_uid => format!("{table} has {rows} whose {column} is not in {to}."),
            _ if self.unmatched == 0 => {
                format!("{table} gets the columns of {to} by {column}; every row has a match.")
            }
            rows => format!(
                "{table} gets the columns of {to} by {column}; {rows} unmatched, and kept with blanks there."
            ),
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
