//! Prints rules, measures and filters as text that reads back as the same tree.

use super::names::{quote_name, quote_text};
use super::parse::FUNCTIONS;
use super::parser::JOINS;
use super::predicate::COMPARISONS;
use crate::model::{
    Aggregate, Catalog, ColumnId, Comparison, Condition, Definition, End, Filter, Function, Join, Logic,
    Measure, RowTest, Rule, Size, Table, TableKind, Test, Value,
};

/// Stands for whatever an id no longer names, so that the text is refused and never misread.
pub const REMOVED: &str = "(removed)";

/// A leaf is a test on something, or a function of its own.
enum Printed<'a> {
    Test(String, &'a Test),
    Call(String),
}

type LeafPrinter<'p, Leaf> = &'p dyn Fn(&Leaf) -> Printed<'_>;

pub fn print_rule(rule: &Rule, catalog: Catalog) -> String {
    logic(rule, &|condition| print_condition(condition, catalog))
}

pub fn print_filter(filter: &Filter, table: &Table) -> String {
    logic(filter, &|leaf| match leaf {
        RowTest::Cell(column, test) => Printed::Test(column_name(*column, table), test),
        RowTest::DaysSince(column, test) => {
            Printed::Test(format!("days_since({})", column_name(*column, table)), test)
        }
        RowTest::Uid(test) => Printed::Test("uid".to_owned(), test),
        RowTest::Return => Printed::Call("is_return()".to_owned()),
    })
}

pub fn print_measure(measure: &Measure, catalog: Catalog) -> String {
    match measure {
        Measure::Attribute(column) => {
            let Ok((table, column)) = catalog.manifest.column(*column) else { return quote_name(REMOVED) };
            let users = catalog.manifest.tables_of(TableKind::Users);
            if users.filter(|table| table.column_named(&column.name).is_some()).count() > 1 {
                return format!("{}.{}", quote_name(&table.name), quote_name(&column.name));
            }
            quote_name(&column.name)
        }
        Measure::DaysSince(date) => format!("days_since({})", print_measure(date, catalog)),
        Measure::Named(id) => {
            format!(
                "measure({})",
                quote_text(catalog.library.measure(*id).map_or(REMOVED, |named| &named.name))
            )
        }
        Measure::Aggregate { table, aggregate, filter } => {
            let Ok(table) = catalog.manifest.table(*table) else { return quote_name(REMOVED) };
            let call = print_aggregate(*aggregate, table);
            if *filter == Filter::TRUE {
                return call;
            }
            format!("{call} FILTER (WHERE {})", print_filter(filter, table))
        }
    }
}

fn print_aggregate(aggregate: Aggregate, table: &Table) -> String {
    let name = quote_name(&table.name);
    match aggregate {
        Aggregate::Rows => format!("COUNT({name}.*)"),
        Aggregate::Orders => format!("ORDERS({name}.*)"),
        Aggregate::Of(Function::Distinct, column) => {
            format!("COUNT(DISTINCT {name}.{})", column_name(column, table))
        }
        Aggregate::Of(function, column) => {
            format!("{}({name}.{})", spelling(&FUNCTIONS, function), column_name(column, table))
        }
    }
}

pub fn column_name(column: ColumnId, table: &Table) -> String {
    quote_name(table.column(column).map_or(REMOVED, |column| &column.name))
}

fn spelling<T: PartialEq>(spellings: &[(&'static str, T)], meaning: T) -> &'static str {
    spellings.iter().find(|(_, known)| *known == meaning).map_or("", |(spelling, _)| spelling)
}

fn print_condition<'a>(condition: &'a Condition, catalog: Catalog) -> Printed<'a> {
    let among = |rule: &Rule| {
        if *rule == Rule::TRUE { String::new() } else { format!(", {}", print_rule(rule, catalog)) }
    };
    Printed::Call(match condition {
        Condition::Measure(measure, test) => return Printed::Test(print_measure(measure, catalog), test),
        Condition::Uid(test) => return Printed::Test("uid".to_owned(), test),
        Condition::Saved { id, as_of } => {
            let saved = catalog.library.crowd(*id).ok();
            let is_list = saved.is_some_and(|saved| matches!(saved.definition, Definition::List(_)));
            let name = quote_text(saved.map_or(REMOVED, |saved| &saved.name));
            let as_of = as_of.map(|day| format!(", '{day}'")).unwrap_or_default();
            format!("{}({name}{as_of})", if is_list { "list" } else { "crowd" })
        }
        Condition::Rank { end, size, measure, among: rule } => {
            let function = if *end == End::Top { "top" } else { "bottom" };
            let size = match size {
                Size::Users(users) => users.to_string(),
                Size::Percent(percent) => format!("{percent}%"),
            };
            format!("{function}({size}, {}{})", print_measure(measure, catalog), among(rule))
        }
        Condition::Sample { seed, size, among: rule } => {
            format!("sample({size}, {}{})", quote_text(seed), among(rule))
        }
        Condition::Split { seed, from, to } => format!("split({}, {from}%, {to}%)", quote_text(seed)),
        Condition::Contacted { days } => format!("contacted({days})"),
    })
}

fn logic<Leaf>(tree: &Logic<Leaf>, leaf: LeafPrinter<Leaf>) -> String {
    match tree {
        Logic::Group(Join::All, parts) if parts.is_empty() => "TRUE".to_owned(),
        Logic::Group(Join::Any, parts) if parts.is_empty() => "FALSE".to_owned(),
        Logic::Group(join, parts) => {
            let (_, operator, function) =
                JOINS.into_iter().find(|known| known.0 == *join).unwrap_or(JOINS[0]);
            if parts.len() < 2 {
                return format!(
                    "{function}({})",
                    String::from_iter(parts.iter().map(|part| logic(part, leaf)))
                );
            }
            parts.iter().map(|part| operand(part, leaf)).collect::<Vec<_>>().join(&format!(" {operator} "))
        }
        Logic::Off(inner) => format!("off({})", logic(inner, leaf)),
        Logic::Leaf(inner) => print_leaf(leaf(inner), false),
        Logic::Not(inner) => match &**inner {
            Logic::Leaf(inner) => print_leaf(leaf(inner), true),
            Logic::Not(_) => format!("NOT ({})", logic(inner, leaf)),
            _ => format!("NOT {}", operand(inner, leaf)),
        },
    }
}

/// Brackets every chain, so that nobody needs to know which operator binds tighter.
fn operand<Leaf>(tree: &Logic<Leaf>, leaf: LeafPrinter<Leaf>) -> String {
    match tree {
        Logic::Group(_, parts) if parts.len() > 1 => format!("({})", logic(tree, leaf)),
        _ => logic(tree, leaf),
    }
}

fn print_leaf(leaf: Printed, negated: bool) -> String {
    let not = if negated { "NOT " } else { "" };
    let (subject, test) = match leaf {
        Printed::Call(call) => return format!("{not}{call}"),
        Printed::Test(subject, test) => (subject, test),
    };
    match test {
        Test::Compare(Comparison::Equal, value) if negated => format!("{subject} <> {}", constant(value)),
        Test::Compare(comparison, value) => {
            format!("{not}{subject} {} {}", spelling(&COMPARISONS, *comparison), constant(value))
        }
        Test::Between(from, to) => format!("{subject} {not}BETWEEN {} AND {}", constant(from), constant(to)),
        Test::In(values) => {
            format!("{subject} {not}IN ({})", values.iter().map(constant).collect::<Vec<_>>().join(", "))
        }
        Test::Like(pattern) => format!("{subject} {not}LIKE {}", quote_text(pattern)),
        Test::Blank => format!("{subject} IS {not}NULL"),
        Test::InPeriod(period, offset) => format!("{not}in_period({subject}, '{}', {offset})", period.name()),
        Test::InBin { above, up_to } => {
            let [above, up_to] = [above, up_to].map(|edge| edge.as_ref().map_or("NULL".to_owned(), constant));
            format!("{not}in_bin({subject}, {above}, {up_to})")
        }
    }
}

fn constant(value: &Value) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        other => quote_text(&other.to_string()),
    }
}
