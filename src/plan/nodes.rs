//! What plans are made of.

use std::hash::Hash;

use super::{Node, Passing};
use crate::model::{
    ColumnId, Comparison, DateFunction, Day, Dictionary, End, Frozen, Function, List, Logic, MILLIS_PER_DAY,
    NumberFunction, Offsets, Size, TableId, Value, ValueType,
};
use crate::table::Key;

/// A value, or a blank, for each row of one table.
pub type Cells = Formula<OfRow>;
/// A value, or a blank, for each user.
pub type Values = Formula<OfUser>;

pub type Formula<Input> = Node<Typed<Input>>;

#[derive(Hash)]
pub struct Typed<Input> {
    pub value_type: ValueType,
    pub step: Step<Input>,
}

#[derive(Hash)]
pub enum Step<Input> {
    Input(Input),
    Constant(Option<Value>),
    /// Blank where either side is, or for a division by zero.
    Apply(Formula<Input>, Arithmetic, Formula<Input>),
    /// A blank reads as 0.
    OrZero(Formula<Input>),
    /// To the decimals of its type.
    Rounded(Formula<Input>),
    /// The result beside the first condition that holds, and else the last.
    Case(Vec<(Logic<Check<Input>>, Formula<Input>)>, Formula<Input>),
    /// With the as-of date, where the function reads it.
    OfDate(DateFunction, Option<Day>, Formula<Input>),
    OfNumber(NumberFunction, Formula<Input>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    /// With `skips_blank`, the result is blank only where both sides are.
    Add {
        skips_blank: bool,
    },
    Subtract {
        skips_blank: bool,
    },
    Multiply,
    Divide,
}

/// True or false for each user, or for each row.
#[derive(Hash)]
pub enum Check<Input> {
    Passes(Formula<Input>, Passing),
    /// False where either is blank.
    Versus(Formula<Input>, Comparison, Formula<Input>),
    /// For a row, whether its user is.
    In(Set),
}

/// The rows that a table has stored.
#[derive(Clone, Copy, Hash)]
pub struct Stored {
    pub table: TableId,
    pub revision: Key,
}

#[derive(Hash)]
pub enum OfRow {
    /// With the spellings that a text column's cells are places in.
    Column(Stored, ColumnId, Dictionary),
    /// Of the spellings that differ only in letter case, each cell takes the commonest.
    Merged(Cells),
    /// `found`, on the row of the second table whose `own_key` equals the first one's `key`.
    LookedUp {
        tables: [TableId; 2],
        key: Cells,
        own_key: Cells,
        found: Cells,
    },
    /// A whole formula, whose cells are kept. It has a name if it is a column.
    Computed {
        rows: Stored,
        name: Option<String>,
        formula: Cells,
    },
    Hour(Stored),
    /// Ticks of the clock since 1970, less the offset. A row with no time of day is at midnight.
    Time {
        rows: Stored,
        date: Cells,
        clock: Clock,
        offsets: Offsets,
    },
    /// Something that is equal, across tables and types, where cells are spelled alike.
    Spelled {
        table: TableId,
        cells: Cells,
        keeps_case: bool,
    },
    /// 1 on the rows of orders whose `amount` on `rows` is negative.
    Return {
        rows: Rows,
        order: Cells,
        amount: Cells,
        date: Option<Cells>,
    },
    /// On each of `purchases`, the place of its order among its user's.
    NthOrder {
        purchases: Rows,
        order: Option<Cells>,
    },
    /// On every row, the first date among its user's `purchases`.
    FirstOrderDay {
        purchases: Rows,
        date: Cells,
    },
}

pub type Rows = Node<RowChoice>;

/// Some of a table's rows. The as-of date and the rows that count are already applied.
#[derive(Hash)]
pub struct RowChoice {
    pub stored: Stored,
    pub days: Option<Days>,
    pub rest: Logic<Check<OfRow>>,
}

/// A range of the table's own date, in which its rows are kept.
#[derive(Hash)]
pub struct Days {
    pub date: Cells,
    /// Without it, undated rows are in too.
    pub first: Option<i128>,
    pub last: i128,
}

#[derive(Hash)]
pub enum OfUser {
    /// Blank for a user with none of the rows, or only blank cells.
    Aggregate(Rows, Summary),
    /// The length of the longest chain that takes at most so many ticks.
    Longest(Node<Chain>, i64),
    /// 1 where a row of the first step has none of the second after it.
    NotFollowed(Node<Chain>),
    /// See [`crate::model::draw`].
    Draw { seed: String, uids: Key },
    /// From 1 to 5 for each of `buyers`, by where their value, or else 0, lies among four cut points.
    Score { values: Values, buyers: Users, cuts: Option<[i128; 4]>, best: End },
}

#[derive(Hash)]
pub enum Summary {
    Rows,
    /// Different order ids, and one more for each row without.
    Orders(Cells),
    /// Any function but the favourite.
    Of(Function, Cells),
    Favourite {
        cells: Cells,
        amount: Option<Cells>,
    },
}

#[derive(Hash)]
pub struct Chain {
    pub steps: Vec<ChainStep>,
    pub clock: Clock,
    /// Whether a row's time may lie on another day than its date.
    pub crosses_zones: bool,
}

#[derive(Hash)]
pub struct ChainStep {
    /// All are dated.
    pub rows: Rows,
    pub times: Cells,
    pub same: Option<Cells>,
    pub later: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Clock {
    Days,
    Millis,
}

impl Clock {
    /// In milliseconds.
    pub fn tick(self) -> i64 {
        if self == Self::Days { MILLIS_PER_DAY } else { 1 }
    }
}

pub type Users = Node<UserChoice>;

/// Those of everyone who pass.
#[derive(Hash)]
pub struct UserChoice {
    pub everyone: Everyone,
    pub rule: Logic<Check<OfUser>>,
}

/// Whoever has one of these rows: those that count, of each users table and then of each activity table.
pub type Everyone = Node<Vec<Rows>>;

pub type Set = Node<SetKind>;

/// Users, who need not all be in everyone.
#[derive(Hash)]
pub enum SetKind {
    /// A row without a uid passes as a blank.
    Uids { passing: Passing, uids: Key },
    /// A saved crowd, with its name for the messages.
    Crowd(String, Users),
    /// `holders` is the column that the list's values are looked for in, and the rows that are searched.
    List { list: List, uids: Key, holders: Option<(Cells, Rows)>, salt: String },
    /// Of those of `among` who have a value. Ties go to the earlier uid.
    Rank { end: End, size: Size, values: Values, among: Users },
    /// The members of past exports.
    Exported { groups: Vec<Frozen>, uids: Key },
}

impl SetKind {
    pub fn holds_rows_without_uid(&self) -> bool {
        matches!(self, Self::Uids { passing, .. } if passing.blank)
    }
}

impl<Input: Hash> Step<Input> {
    pub fn typed(self, value_type: ValueType) -> Formula<Input> {
        Node::new(Typed { value_type, step: self })
    }
}

impl<Input: Hash> Check<Input> {
    pub fn has_value(formula: &Formula<Input>) -> Logic<Self> {
        Logic::Leaf(Self::Passes(formula.clone(), Passing::blank(formula.value_type))).negated()
    }
}

impl<Input> Clone for Check<Input> {
    fn clone(&self) -> Self {
        match self {
            Self::Passes(formula, passing) => Self::Passes(formula.clone(), passing.clone()),
            Self::Versus(left, comparison, right) => Self::Versus(left.clone(), *comparison, right.clone()),
            Self::In(set) => Self::In(set.clone()),
        }
    }
}
