//! How a table's files are read, and which files it has taken in.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{BlobId, ColumnId, Day, Decimal, Dictionary, Filter, Formula, TableId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    pub reading: Reading,
    /// What the files call each stored column, so that renaming one breaks no update.
    pub columns: Vec<(String, ColumnId)>,
    /// Columns of the files that the analyst has removed.
    pub left_out: Vec<String>,
    /// The looked-up columns that each row's uid and date are copied from.
    pub uid_from: Option<LookedUpRole>,
    pub date_from: Option<LookedUpRole>,
    #[serde(flatten)]
    pub answers: Answers,
    /// The delimiter of the files that had the decimal mark. Another one hints at another program.
    pub decimal_mark_with: Option<char>,
    /// Amounts in a currency without a rate are left blank.
    pub only_rated: bool,
    pub folder: Option<PathBuf>,
    pub auto_refresh: bool,
    /// The table or query that it is read from, in place of files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upstream: Option<super::database::Upstream>,
    /// That of the date column's times, where it is known.
    pub zone: Option<super::Zone>,
    /// The headings that are fields within a field of the files, such as `address.city`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nested: Vec<String>,
    /// The headings whose cells the files held as instants, each with the zone that they were read in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub instants: Vec<(String, String)>,
    /// Oldest first.
    pub imports: Vec<ImportRecord>,
    /// Files of the folder that held what had been taken in already, so that no refresh reads them again.
    pub copies: Vec<FileRecord>,
    /// The columns whose type the analyst chose, which no later file changes.
    pub typed: Vec<ColumnId>,
    pub waiting: Option<Absentees>,
    /// The barred users who lost their last row here: a user id each, then their addresses, with spaces between.
    pub departed: Dictionary,
    /// The hashes of the keys, or else of the uids, whose rows were kept out as those of someone forgotten.
    pub forgotten_keys: BTreeSet<String>,
    /// The columns of ids with no role, which lose their wrapping as uids do.
    pub ids: Vec<ColumnId>,
    pub money: GuessedMoney,
    /// The column that leads to each lookup, or none where none does. Other lookups attach by name.
    pub links: Vec<(TableId, Option<ColumnId>)>,
    /// The table that this one's rows are made from, in place of files.
    pub made_from: Option<TableId>,
    /// The column in which a known export says who has agreed to marketing.
    pub consent: Option<ColumnId>,
    /// Its dates run long past the orders', and leave the as-of date where it is.
    pub ends_late: bool,
}

/// What imports have worked out about a table's money. Later files may bring new statuses and kinds of row, so
/// each import works it out again, unless the analyst has since set it otherwise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GuessedMoney {
    /// The column that spend starts from. `None` where the amount is taken as it stands.
    pub paid: Option<ColumnId>,
    pub refunded: Option<ColumnId>,
    /// The column that was computed from those.
    pub spend: Option<(ColumnId, Formula)>,
    pub sales: Option<Filter>,
    pub counted: Option<Filter>,
    /// Statuses of which the analyst has said whether they count.
    pub statuses: Vec<(String, bool)>,
}

/// The users whom a whole export lacked, while nobody has said whether they are gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Absentees {
    pub file: String,
    pub count: u64,
    /// A Roaring bitmap of user ids.
    pub users: BlobId,
}

/// What an import may have to ask, and its table then remembers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answers {
    /// For files whose own cells cannot tell.
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<DecimalMark>,
    /// The columns of the files in which `15%` may stand among plain numbers.
    pub mixed_percentages: Vec<String>,
    pub pad_short_rows: bool,
    pub far_dates: Option<FarDates>,
    pub order_total: Option<OrderTotal>,
    pub duplicates: Option<Duplicates>,
    pub absent: Option<Absent>,
    /// Placeholders that stand for no user, and look-alikes that the analyst said are users.
    pub no_uid: Vec<String>,
    pub real_uids: Vec<String>,
    /// What one unit of each currency is worth in the table's amounts.
    pub rates: Vec<(String, Decimal)>,
    /// Whether dates long past the orders' move the as-of date.
    pub moves_as_of: Option<bool>,
}

/// How a file becomes rows of cells. What is not given is found from the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub encoding: Option<String>,
    pub sheet: Option<String>,
    /// A space stands for columns aligned with spaces.
    pub delimiter: Option<char>,
    /// From 1; 0 where there is no header.
    pub header_line: Option<u64>,
    /// The time zone that Unix times are read in.
    pub zone: Option<String>,
    /// That of the names in an archive, where they are not UTF-8.
    pub name_encoding: Option<String>,
}

/// A lookup table's `column`, on the row whose key equals this table's `key`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LookedUpRole {
    pub key: ColumnId,
    pub column: ColumnId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    /// Only years of two digits need this.
    YearFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    Point,
    Comma,
}

/// What becomes of a few dates that lie over a year past the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FarDates {
    Blank,
    Keep,
}

/// How often an amount counts that stands on every line of its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OrderTotal {
    Once,
    EachLine,
}

/// Which of a uid's or a key's rows a users or lookup table keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Duplicates {
    First,
    Last,
    /// One row, which is blank where they differ.
    Common,
}

/// What becomes of the rows of a users table that a whole export lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Absent {
    Remove,
    Keep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Append,
    /// By uid, key or order id.
    Update,
    Replace,
    ReplaceDates,
    /// Only on record, for a table that was replaced by a sample. A program that knows no linked projects
    /// stops at it, and so does not take the sample for the whole.
    Sample,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ImportRecord {
    /// Seconds since 1970, by the clock.
    pub at: i64,
    pub mode: Option<Mode>,
    pub files: Vec<FileRecord>,
    /// The rows that count, where the import itself chose them.
    pub counted: Option<Filter>,
    pub rows_read: u64,
    pub rows_after: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRecord {
    pub name: String,
    /// `None` for pasted cells.
    pub path: Option<PathBuf>,
    pub stamp: Stamp,
    /// The hash of its text, whatever it was packed or encoded in.
    pub contents: BlobId,
    pub days: Option<(Day, Day)>,
}

/// Tells that a file has changed, without reading it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub bytes: u64,
    /// Nanoseconds since 1970.
    pub modified: u64,
}

impl Recipe {
    /// The imports since the table was last replaced.
    pub fn standing_imports(&self) -> &[ImportRecord] {
        let since =
            self.imports.iter().rposition(|import| matches!(import.mode, Some(Mode::Replace | Mode::Sample)));
        &self.imports[since.unwrap_or(0)..]
    }

    /// The files of those imports.
    pub fn files(&self) -> impl DoubleEndedIterator<Item = &FileRecord> {
        self.standing_imports().iter().flat_map(|import| &import.files)
    }

    /// Every file that the table has ever taken in, and the copies of them that it has met.
    pub fn known_files(&self) -> impl DoubleEndedIterator<Item = &FileRecord> {
        self.imports.iter().flat_map(|import| &import.files).chain(&self.copies)
    }

    pub fn blobs(&self) -> impl Iterator<Item = BlobId> {
        self.departed.chunks.iter().copied().chain(self.waiting.as_ref().map(|absentees| absentees.users))
    }

    /// What the files call a column.
    pub fn name_of(&self, column: ColumnId) -> Option<&str> {
        self.columns.iter().rfind(|(_, id)| *id == column).map(|(name, _)| name.as_str())
    }
}

impl ImportRecord {
    /// Whether every row that it read joined the `rows_before`, and none of those changed.
    pub fn only_added(&self, rows_before: u64) -> bool {
        self.rows_after == rows_before + self.rows_read
    }
}

impl Stamp {
    pub fn of(file: &std::fs::Metadata) -> Self {
        let modified = file.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        Self { bytes: file.len(), modified: modified.unwrap_or_default().as_nanos() as u64 }
    }
}

impl Reading {
    /// This, with what it leaves open taken from `other`.
    pub fn or(&self, other: &Self) -> Self {
        Self {
            encoding: self.encoding.clone().or_else(|| other.encoding.clone()),
            sheet: self.sheet.clone().or_else(|| other.sheet.clone()),
            delimiter: self.delimiter.or(other.delimiter),
            header_line: self.header_line.or(other.header_line),
            zone: self.zone.clone().or_else(|| other.zone.clone()),
            name_encoding: self.name_encoding.clone().or_else(|| other.name_encoding.clone()),
        }
    }
}

/// Whom an entry of [`Recipe::departed`] is about.
pub fn departed_user(entry: &str) -> Option<super::UserId> {
    entry.split(' ').next()?.parse().ok().map(super::UserId)
}
