//! How one column of a file is to be read.

use crate::model::ColumnId;
use crate::model::recipe::{DateOrder, DecimalMark};

/// A column of the files, and where its cells go.
pub struct Field {
    pub name: String,
    /// Which of the survey's columns it is read from.
    pub source: usize,
    /// `None` for the uid.
    pub column: Option<ColumnId>,
    pub parse: Parse,
    pub can_be_text: bool,
    /// While the guess rests on a sample: the currencies that it showed.
    pub foreseen: Option<Vec<&'static str>>,
    /// Whether a date may be a serial number or the like. A stray one among written dates is a fault.
    pub has_numeric_dates: bool,
    /// Its dates cannot lie ahead, so a year of two digits that would is a century earlier.
    pub is_birthday: bool,
    /// Whether its numbers other than zero are percentages. `None` where both kinds may stand together.
    pub is_percent: Option<bool>,
    /// The sample had no date that tells the day from the month.
    pub is_order_open: bool,
    /// A spreadsheet has taken the day for the month wherever it could, and left the other cells as text.
    pub is_half_swapped: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Parse {
    Text,
    Tags,
    Key,
    /// A key that the table can do without.
    Order,
    /// Spelled as a key, but nothing rests on it, so one that has been rounded stays as written.
    Id,
    Number(DecimalMark),
    /// The currency written beside a number.
    Currency(DecimalMark),
    Date {
        order: DateOrder,
        with_time: bool,
    },
}
