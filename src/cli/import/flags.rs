//! The flags that say how files are read.

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};

use crate::model::recipe::{
    self, Absent, DateOrder, DecimalMark, Duplicates, FarDates, Mode, OrderTotal, Reading,
};
use crate::model::{Decimal, TableKind, ValueType};
use crate::project::importing::{Choices, Join, NewestBy};

/// Takes one of some words, each standing for the variant that is saved under that name.
fn one_of<T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static>(
    words: &[&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.replace('-', "_").into()))
}

#[derive(clap::Args)]
pub struct Layout {
    /// The table to make or update [default: a known one with these columns, else the file's name]
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// One row per uid, any number of rows per uid, one row per key, or rows of uid, tag and value
    #[arg(long, value_parser = ["users", "activity", "lookup", "tags"])]
    kind: Option<String>,
    /// The column that tells one user from another; it may be a looked-up one
    #[arg(long, value_name = "COL")]
    uid: Option<String>,
    /// The date of each row; it may be a looked-up column, or '' for none
    #[arg(long, value_name = "COL")]
    date: Option<String>,
    /// What was paid on each row, or '' for none
    #[arg(long, value_name = "COL")]
    amount: Option<String>,
    /// Take the amount as it stands: with no refunds off, on every row, and in no smaller unit
    #[arg(long)]
    plain_amount: bool,
    /// The order id, or '' for none
    #[arg(long, value_name = "COL")]
    order: Option<String>,
    /// A lookup table's key; it attaches to the tables with a column of this name
    #[arg(long, value_name = "COL")]
    key: Option<String>,
    /// In a table of tags, the column of their names
    #[arg(long, value_name = "COL")]
    tag: Option<String>,
    /// In a table of tags, the column of their values
    #[arg(long, value_name = "COL")]
    value: Option<String>,
    /// The column by which a table finds a lookup's rows, as in orders.item=products; orders.=products for none
    #[arg(long, value_name = "TABLE.COL=LOOKUP", value_parser = join)]
    join: Vec<Join>,
    /// The time zone for Unix times, such as Asia/Shanghai or +08:00 [default: UTC]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    zone: Option<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// What parts the cells: one character, tab, or spaces for aligned columns
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<char>,
    /// The line that the header is on, or 0 for none
    #[arg(long, value_name = "N")]
    header_line: Option<u64>,
    /// Add a column, such as 'gmv = Quantity * UnitPrice'
    #[arg(long, value_name = "FORMULA")]
    compute: Vec<String>,
    /// The rows that count, such as "status <> 'cancelled'"; TRUE for all [default: all but cancelled, failed, test and refunded ones]
    #[arg(long, value_name = "FILTER")]
    count_only: Option<String>,
    /// The rows that are sales, such as "event = 'purchase'"; TRUE for all
    #[arg(long, value_name = "FILTER")]
    sales: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Answers to what an import may ask")]
pub struct Answers {
    /// How rows join a table that has some
    #[arg(long, value_parser = one_of::<Mode>(&["append", "update", "replace", "replace-dates"]))]
    mode: Option<Mode>,
    /// Which file is newer, where their dates, ages and order disagree
    #[arg(long, value_name = "SIGN", value_parser = one_of::<NewestBy>(&["dates", "age", "order", "reverse-order"]))]
    newest_by: Vec<NewestBy>,
    /// An order that comes again with other products keeps its old lines too
    #[arg(long)]
    join_orders: bool,
    /// What becomes of the users whom a whole export lacks
    #[arg(long, value_name = "WHAT", value_parser = one_of::<Absent>(&["remove", "keep"]))]
    absent: Option<Absent>,
    /// Files with the columns of another table, but not its name, make their own
    #[arg(long)]
    separate: bool,
    /// For text that is not UTF-8, such as windows-1252 or gbk
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// For the names in a zip file that are not UTF-8
    #[arg(long, value_name = "NAME")]
    name_encoding: Option<String>,
    /// Swap back the days and months that a spreadsheet has mistaken
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    swap_dates: Option<bool>,
    /// Whether a table that ends long after the orders moves the as-of date [default: no]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    moves_as_of: Option<bool>,
    /// A column's type: text, number, date, tags, or exact-text to keep letter case apart
    #[arg(long = "type", value_name = "COL=TYPE", value_parser = typed_column)]
    types: Vec<(String, ValueType)>,
    /// A new heading is a column that the table has; with nothing after the sign, it is none
    #[arg(long, value_name = "HEADING=COL", value_parser = pair)]
    same_column: Vec<(String, String)>,
    /// Read the cells that break this column of numbers or dates as blank, and say which
    #[arg(long, value_name = "COL")]
    blank_bad_cells: Vec<String>,
    /// Read 15% as 0.15 in this column, though it has plain numbers too
    #[arg(long, value_name = "COL")]
    mixed_percentages: Vec<String>,
    /// How to read a date like 03/04/2026
    #[arg(long, value_name = "ORDER", value_parser = one_of::<DateOrder>(&["day-first", "month-first", "year-first"]))]
    date_order: Option<DateOrder>,
    /// The decimal mark in a number like 1.234
    #[arg(long, value_name = "MARK", value_parser = one_of::<DecimalMark>(&["point", "comma"]))]
    decimal: Option<DecimalMark>,
    /// Read the missing last cells of a row as blank
    #[arg(long)]
    pad_short_rows: bool,
    /// What becomes of a few dates over a year past the rest
    #[arg(long, value_name = "WHAT", value_parser = one_of::<FarDates>(&["blank", "keep"]))]
    far_dates: Option<FarDates>,
    /// How often an amount counts that stands on every line of its order
    #[arg(long, value_name = "HOW", value_parser = one_of::<OrderTotal>(&["once", "each-line"]))]
    order_total: Option<OrderTotal>,
    /// Which of a uid's or a key's rows a users or lookup table keeps; common keeps the cells that they agree on
    #[arg(long, value_name = "WHICH", value_parser = one_of::<Duplicates>(&["first", "last", "common"]))]
    duplicates: Option<Duplicates>,
    /// A placeholder that stands for no user, such as 0 or guest
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    no_uid: Vec<String>,
    /// A uid that only looks like a placeholder
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    real_uid: Vec<String>,
    /// The table's currency; without rates, amounts in others are left blank
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
    /// What one unit of another currency is worth, such as USD=0.92
    #[arg(long, value_name = "CODE=RATE", value_parser = rate)]
    rate: Vec<(String, Decimal)>,
}

fn delimiter(text: &str) -> Result<char, String> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        "space" | "spaces" => Ok(' '),
        _ => text.parse().map_err(|_| "give one character, tab or spaces".to_owned()),
    }
}

pub fn pair(text: &str) -> Result<(String, String), String> {
    let (left, right) = text.rsplit_once('=').ok_or("an equals sign is missing")?;
    Ok((left.trim().to_owned(), right.trim().to_owned()))
}

pub fn typed_column(text: &str) -> Result<(String, ValueType), String> {
    let (column, name) = pair(text)?;
    let mut plain = [ValueType::TEXT, ValueType::COUNT, ValueType::Date, ValueType::Tags].into_iter();
    let exact = (name == "exact-text").then_some(ValueType::Text { keep_case: true });
    let value_type = plain.find(|value_type| name.eq_ignore_ascii_case(value_type.name())).or(exact);
    Ok((column, value_type.ok_or("the type is text, number, date, tags or exact-text")?))
}

fn join(text: &str) -> Result<Join, String> {
    let (from, lookup) = pair(text)?;
    let (table, column) =
        from.split_once('.').ok_or("a point is missing between the table and its column")?;
    Ok(Join { table: table.to_owned(), column: column.to_owned(), lookup })
}

fn rate(text: &str) -> Result<(String, Decimal), String> {
    let (currency, rate) = pair(text)?;
    Ok((
        currency,
        rate.parse().ok().filter(|rate| *rate > Decimal::ZERO).ok_or("a rate is a number above zero")?,
    ))
}

impl Answers {
    pub fn choices(self) -> Choices {
        Choices {
            mode: self.mode,
            newest_by: self.newest_by,
            join_orders: self.join_orders,
            separate: self.separate,
            reading: Reading {
                encoding: self.encoding,
                name_encoding: self.name_encoding,
                ..Reading::default()
            },
            types: self.types,
            same_columns: self.same_column,
            swap_dates: self.swap_dates,
            answers: recipe::Answers {
                date_order: self.date_order,
                decimal_mark: self.decimal,
                mixed_percentages: self.mixed_percentages,
                pad_short_rows: self.pad_short_rows,
                far_dates: self.far_dates,
                order_total: self.order_total,
                duplicates: self.duplicates,
                absent: self.absent,
                no_uid: self.no_uid,
                real_uids: self.real_uid,
                rates: self.rate,
                moves_as_of: self.moves_as_of,
            },
            blank_bad_cells: self.blank_bad_cells,
            currency: self.currency,
            ..Choices::default()
        }
    }
}

impl Layout {
    pub fn onto(self, choices: Choices) -> Choices {
        let Self { table, uid, date, amount, order, key, tag, value, compute, count_only, sales, .. } = self;
        let Self { sheet, delimiter, header_line, zone, plain_amount, join: joins, .. } = self;
        let kinds = [TableKind::Users, TableKind::Activity, TableKind::Lookup];
        let is_long = (self.kind.as_deref() == Some("tags")).then_some(true);
        let kind = self
            .kind
            .map(|word| kinds.into_iter().find(|kind| kind.name() == word).unwrap_or(TableKind::Activity));
        let reading = Reading { sheet, delimiter, header_line, zone, ..choices.reading.clone() };
        let roles = Choices { table, kind, uid, date, amount, order, key, is_long, tag, value, ..choices };
        Choices { reading, joins, compute, count_only, sales, plain_amount, ..roles }
    }
}
