//! What the rows of an activity table are, as a marketer would say: "bought 3C", "spent over 300", "visited".

use super::figures::value;
use super::filters::filter_phrase;
use super::logic::listed;
use super::tests::{range_phrase, test_phrase};
use crate::model::{
    Aggregate, Catalog, Comparison, DateRange, Day, Decimal, Deed, Filter, Function, Join, Logic, Measure,
    RowTest, Table, TableKind, Test, Value,
};

const PRODUCTS_SHOWN: usize = 4;

impl Deed {
    /// Starts a card.
    pub fn verb(self, negated: bool) -> &'static str {
        let (yes, no) = match self {
            Self::Bought => ("Bought", "Did not buy"),
            Self::Visited => ("Visited", "Did not visit"),
            Self::Active => ("Active in", "Not active in"),
            Self::Listed => ("Listed in", "Not listed in"),
        };
        if negated { no } else { yes }
    }

    /// Whether the table's name must follow the verb.
    pub fn names_its_table(self) -> bool {
        matches!(self, Self::Active | Self::Listed)
    }

    /// One of them. Its plural adds an s, as does that of [`Self::doer`].
    pub fn noun(self) -> &'static str {
        match self {
            Self::Bought => "order",
            Self::Visited => "visit",
            Self::Active => "event",
            Self::Listed => "row",
        }
    }

    pub fn doer(self) -> &'static str {
        match self {
            Self::Bought => "buyer",
            Self::Visited => "visitor",
            Self::Active | Self::Listed => "user",
        }
    }
}

/// " in refunds", where another table's rows go by the same words.
pub fn in_table(table: &Table, catalog: Catalog) -> String {
    // The main table goes without saying beside one that only lists the lines of its orders.
    let is_main = catalog.manifest.main_activity().is_some_and(|main| main.id == table.id);
    let is_detail = |other: &Table| is_main && other.roles.order.and(table.roles.order).is_some();
    let is_alike =
        |other: &Table| other.id != table.id && Deed::of(other) == Deed::of(table) && !is_detail(other);
    let has_twin = catalog.manifest.tables_of(TableKind::Activity).any(is_alike);
    if has_twin { format!(" in {}", table.name) } else { String::new() }
}

/// "3C or Books", where a condition only lists what was bought.
pub fn products_label(part: &Filter, table: &Table) -> Option<String> {
    let Logic::Leaf(RowTest::Cell(column, test)) = part else { return None };
    let values = match test {
        Test::Compare(Comparison::Equal, only) => std::slice::from_ref(only),
        Test::In(values) if (1..=PRODUCTS_SHOWN).contains(&values.len()) => values,
        _ => return None,
    };
    table.is_product(*column).then(|| listed(&Vec::from_iter(values.iter().map(value)), "or"))
}

/// A test on a measure as what users did or are, where there are such words. True for what they are.
pub(super) fn deed_phrase(
    (measure, test, negated): (&Measure, &Test, bool),
    catalog: Catalog,
    as_of: Option<Day>,
) -> Option<(String, bool)> {
    let (is_days_since, plain) = match measure {
        Measure::DaysSince(date) => (true, &**date),
        plain => (false, plain),
    };
    let Measure::Aggregate { table, aggregate, .. } = plain else { return None };
    let table = catalog.manifest.table(*table).ok().filter(|table| table.kind == TableKind::Activity)?;
    let ((range, filter), deed) = (plain.dates(catalog.manifest)?, Deed::of(table));
    let (is_bought, rest) = table.without_purchases(&filter);
    let rows = Rows { table, place: in_table(table, catalog), range, as_of };
    let (past, base) = match deed {
        Deed::Visited => ("visited", "visit"),
        _ => ("ordered", "order"),
    };
    let said = |past: &str, base: &str, negated: bool| {
        if negated { format!("did not {base}") } else { past.to_owned() }
    };
    let phrase = match (aggregate, presence(test).map(|any| any == negated)) {
        (Aggregate::Of(end @ (Function::Min | Function::Max), date), _)
            if is_days_since && !deed.names_its_table() && table.roles.date == Some(*date) && !negated =>
        {
            let end = if *end == Function::Min { "first" } else { "last" };
            format!("{end} {past}{} {} days ago", rows.phrase(&rest, "", ""), bound(test)?)
        }
        _ if is_days_since => return None,
        (Aggregate::Rows, Some(none)) if is_bought => {
            format!("{}{}", said("bought", "buy", none), rows.phrase(&rest, "", "anything"))
        }
        (Aggregate::Rows, Some(none)) if deed == Deed::Visited => {
            said(past, base, none) + &rows.phrase(&filter, "", "")
        }
        (Aggregate::Rows, Some(none)) => {
            let state = if deed == Deed::Active { deed } else { Deed::Listed }.verb(none).to_lowercase();
            let rows = Rows { place: format!(" {}", table.name), ..rows };
            return Some((state + &rows.without_products(&filter), true));
        }
        (Aggregate::Orders, _) if deed.names_its_table() => return None,
        (Aggregate::Orders, Some(none)) => said(past, base, none) + &rows.phrase(&filter, "", ""),
        (Aggregate::Orders, None) => {
            let times =
                format!("{} times", bound(test)?).replace(" 1 times", " once").replace(" 2 times", " twice");
            format!("{} {times}{}", said(past, base, negated), rows.without_products(&filter))
        }
        (Aggregate::Of(..), _) if catalog.manifest.spent_in(plain).is_some() => {
            format!("{} {}{}", said("spent", "spend", negated), bound(test)?, rows.phrase(&filter, "on ", ""))
        }
        _ => return None,
    };
    Some((phrase, false))
}

/// Whether a test on a count asks for any, or for none.
fn presence(test: &Test) -> Option<bool> {
    match test {
        Test::Compare(Comparison::Equal, Value::Number(bound)) if *bound == Decimal::ZERO => Some(false),
        Test::Compare(Comparison::Greater, Value::Number(bound)) if *bound == Decimal::ZERO => Some(true),
        Test::Compare(Comparison::AtLeast, Value::Number(bound)) if *bound == 1.into() => Some(true),
        Test::Blank => Some(false),
        _ => None,
    }
}

/// "over 300", "exactly 2".
fn bound(test: &Test) -> Option<String> {
    let phrase = test_phrase(test, false, None);
    match test {
        Test::Compare(Comparison::Equal, exact) => Some(format!("exactly {}", value(exact))),
        Test::Compare(..) | Test::Between(..) => Some(phrase.trim_start_matches("is ").to_owned()),
        Test::InBin { above, up_to } if above.is_some() || up_to.is_some() => {
            Some(phrase.trim_start_matches("is ").to_owned())
        }
        _ => None,
    }
}

struct Rows<'a> {
    table: &'a Table,
    place: String,
    range: DateRange,
    as_of: Option<Day>,
}

impl Rows<'_> {
    /// " on 3C in the last 90 days". `or_else` stands where no products are named.
    fn phrase(&self, filter: &Filter, before_products: &str, or_else: &str) -> String {
        let mut parts = filter.clone().into_conjuncts();
        let found =
            parts.iter().enumerate().find_map(|(at, part)| Some((at, products_label(part, self.table)?)));
        let object = found.map_or(or_else.to_owned(), |(at, products)| {
            parts.remove(at);
            format!("{before_products}{products}")
        });
        let object = if object.is_empty() { object } else { format!(" {object}") };
        object + &self.without_products(&Filter::join(Join::All, parts))
    }

    fn without_products(&self, filter: &Filter) -> String {
        let mut phrase = self.place.clone();
        phrase.extend(
            (self.range != DateRange::AllTime).then(|| format!(" {}", range_phrase(self.range, self.as_of))),
        );
        phrase.extend(
            (!filter.is_true())
                .then(|| format!(" (where {})", filter_phrase(filter, self.table, self.as_of))),
        );
        phrase
    }
}
