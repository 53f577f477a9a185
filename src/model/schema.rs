//! Tables, their columns and their roles.

use serde::{Deserialize, Serialize};

use super::database::Upstream;
use super::recipe::Recipe;
use super::{
    ColumnId, Day, Dictionary, Error, Filter, Formula, Function, Join, Measure, Result, RowTest, Run,
    TableId, ValueType, Zone, same_name,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TableKind {
    /// At most one row per uid.
    Users,
    /// Any number of rows per uid.
    Activity,
    /// One row per key, and no uid.
    Lookup,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub id: TableId,
    pub name: String,
    pub kind: TableKind,
    /// The uid is not among them.
    pub columns: Vec<Column>,
    pub roles: Roles,
    /// The rows that count.
    pub counted: Filter,
    /// Those of them that are sales. The others are activity, and no orders.
    #[serde(default)]
    pub sales: Filter,
    pub recipe: Recipe,
    /// The stored rows, oldest first.
    pub runs: Vec<Run>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Roles {
    /// What the files call the uid; empty in a lookup table.
    pub uid: String,
    /// Only in an activity table, and always a stored column: rows are kept in its order.
    pub date: Option<ColumnId>,
    pub amount: Option<ColumnId>,
    pub order: Option<ColumnId>,
    /// A lookup table's key.
    pub key: Option<ColumnId>,
    /// The tag and the value of a long (uid, tag, value) table.
    pub tag_and_value: Option<(ColumnId, ColumnId)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Column {
    pub id: ColumnId,
    pub name: String,
    pub value_type: ValueType,
    pub origin: Origin,
    /// Left out of the window's lists; rules on it still work.
    pub hidden: bool,
    /// Each spelling that a stored text column has held. Its cells are places in this.
    pub spellings: Dictionary,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Stored,
    Computed(Formula),
    /// A lookup table's `column`, on the row whose key equals this table's `key`.
    LookedUp {
        key: ColumnId,
        column: ColumnId,
    },
}

impl TableKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Users => "users",
            Self::Activity => "activity",
            Self::Lookup => "lookup",
        }
    }
}

impl Column {
    pub fn new(id: ColumnId, name: impl Into<String>, value_type: ValueType, origin: Origin) -> Self {
        Self { id, name: name.into(), value_type, origin, hidden: false, spellings: Dictionary::default() }
    }
}

impl Table {
    pub fn new(id: TableId, name: impl Into<String>, kind: TableKind) -> Self {
        Self {
            id,
            name: name.into(),
            kind,
            columns: Vec::new(),
            roles: Roles::default(),
            counted: Filter::TRUE,
            sales: Filter::TRUE,
            recipe: Recipe::default(),
            runs: Vec::new(),
        }
    }

    pub fn column(&self, id: ColumnId) -> Result<&Column> {
        let found = self.columns.iter().find(|column| column.id == id);
        found.ok_or_else(|| Error::invalid(format!("this uses a column that {} no longer has", self.name)))
    }

    /// An exact match comes before one that ignores letter case.
    pub fn column_named(&self, name: &str) -> Option<&Column> {
        let exact = self.columns.iter().find(|column| column.name == name);
        exact.or_else(|| self.columns.iter().find(|column| same_name(&column.name, name)))
    }

    pub fn rows(&self) -> u64 {
        self.runs.iter().map(Run::rows).sum()
    }

    /// The first and last date among its rows, counted or not.
    pub fn days(&self) -> Option<(Day, Day)> {
        let date = self.roles.date?;
        let spans = self.runs.iter().filter_map(|run| run.days(date));
        spans.reduce(|(first, last), (from, to)| (first.min(from), last.max(to)))
    }

    /// Where the rest of its rows are, if it holds only a sample.
    pub fn linked(&self) -> Option<&Upstream> {
        self.recipe.upstream.as_ref().filter(|upstream| upstream.sampled.is_some())
    }

    /// Its latest date, on the server where it is linked.
    pub fn last_day(&self) -> Option<Day> {
        let on_server = self.linked().and_then(|upstream| upstream.sampled.as_ref()?.last_day);
        self.days().map(|(_, last)| last).max(on_server)
    }

    pub fn has_rows_without_uid(&self) -> bool {
        let mut segments = self.runs.iter().flat_map(|run| &run.segments);
        segments.any(|segment| segment.buckets.iter().any(|(bucket, _)| bucket.is_none()))
    }

    /// The rows of orders: sales that are no returns.
    pub fn purchases(&self) -> Filter {
        let kept = self.roles.amount.map_or(Filter::TRUE, |_| Filter::Leaf(RowTest::Return).negated());
        self.sales.clone().and(kept)
    }

    /// Whether the amount is still what the last import made it.
    pub fn has_guessed_amount(&self) -> bool {
        let money = &self.recipe.money;
        let is_as_made = |(id, formula): &(ColumnId, Formula)| {
            self.roles.amount == Some(*id)
                && self.column(*id).is_ok_and(|column| column.origin == Origin::Computed(formula.clone()))
        };
        money.paid.is_some() && money.spend.as_ref().map_or(self.roles.amount == money.paid, is_as_made)
    }

    pub fn needed_date(&self) -> Result<ColumnId> {
        self.roles
            .date
            .ok_or_else(|| Error::invalid(format!("this needs a date, and {} has no date column", self.name)))
    }

    /// Those of products, orders and keys. A code in one may happen to be spelled like a uid, and names nobody.
    pub fn impersonal_columns(&self) -> Vec<ColumnId> {
        let keys = self.columns.iter().filter_map(|column| match column.origin {
            Origin::LookedUp { key, .. } => Some(key),
            _ => None,
        });
        let products = self.product_columns().into_iter().map(|column| column.id);
        products.chain(keys).chain(self.roles.order).chain(self.roles.key).collect()
    }

    /// The text columns whose names suggest that they say what was bought, the broadest first.
    pub fn product_columns(&self) -> Vec<&Column> {
        const HINTS: [&str; 19] = [
            "category",
            "department",
            "类目",
            "品类",
            "分类",
            "brand",
            "品牌",
            "vendor",
            "product",
            "prod_",
            "item",
            "商品",
            "宝贝",
            "description",
            "sku",
            "stockcode",
            "stock code",
            "shop",
            "店铺",
        ];
        let hint =
            |column: &Column| HINTS.iter().position(|hint| super::fold_case(&column.name).contains(hint));
        let texts = self.columns.iter().filter(|column| column.value_type.is_text() && !column.hidden);
        let mut hinted = Vec::from_iter(
            texts.filter(|column| hint(column).is_some() && Some(column.id) != self.roles.order),
        );
        hinted.sort_by_key(|column| (hint(column), column.spellings.len));
        hinted
    }

    /// Whether a column says what was bought, and not where.
    pub fn is_product(&self, column: ColumnId) -> bool {
        let is_place = |name: &str| ["shop", "店铺"].iter().any(|hint| super::fold_case(name).contains(hint));
        self.product_columns().iter().any(|own| own.id == column && !is_place(&own.name))
    }

    /// Whether a filter takes only [`Self::purchases`], and what else it says.
    pub fn without_purchases(&self, filter: &Filter) -> (bool, Filter) {
        let (purchases, mut parts) = (self.purchases().into_conjuncts(), filter.clone().into_conjuncts());
        if purchases.is_empty() || !purchases.iter().all(|part| parts.contains(part)) {
            return (false, filter.clone());
        }
        parts.retain(|part| !purchases.contains(part));
        (true, Filter::join(Join::All, parts))
    }

    /// The sum of its amount column.
    pub fn spend(&self) -> Option<Measure> {
        self.roles.amount.map(|amount| Measure::of(self.id, Function::Sum, amount))
    }

    /// A column as one value per user: itself in a users table, and else its latest value.
    pub fn attribute(&self, column: ColumnId) -> Measure {
        match self.kind {
            TableKind::Users => Measure::Attribute(column),
            _ => Measure::of(self.id, Function::Latest, column),
        }
    }
}

impl Table {
    /// What its cells told or the analyst chose, here or on importing it.
    pub fn zone(&self) -> Option<Zone> {
        self.recipe.zone.clone().or_else(|| self.recipe.reading.zone.clone().map(Zone::Named))
    }

    /// Of tables whose times are to be compared: one whose zone is not known, beside one whose zone is.
    pub fn zone_to_ask<'a>(tables: &[&'a Self]) -> Option<(&'a Self, &'a Self)> {
        let find = |is_known: bool| tables.iter().copied().find(|table| table.zone().is_some() == is_known);
        find(false).zip(find(true)).filter(|_| tables.iter().all(|table| table.has_times()))
    }
}
