//! Prints rules, measures and filters as text that reads back as the same tree.

use super::names::{quote_name, quote_text};
use super::parser::JOINS;
use super::print_formula::Printer;
use super::spellings::{FUNCTIONS, SCORES, spelling};
use crate::model::{
    Aggregate, Catalog, ColumnId, Comparison, Condition, Decimal, Definition, End, Filter, Formula, Function,
    Join, Logic, Manifest, Measure, RowTest, RowValue, Rule, Score, Sequence, SequenceStep, Size, Table,
    TableId, TableKind, Test, TimeLimit, Value,
};

/// Stands for whatever an id no longer names, so that the text is refused and never misread.
pub const REMOVED: &str = "(removed)";

/// A leaf is a test on something, or a function of its own.
enum Printed<'a> {
    Test(String, &'a Test),
    /// The same, with its numbers in percent.
    Percentage(String, &'a Test),
    Versus(String, Comparison, String),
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
        RowTest::Formula(formula, test) => Printed::Test(print_formula(formula, table), test),
        RowTest::Versus(left, comparison, right) => {
            Printed::Versus(print_formula(left, table), *comparison, print_formula(right, table))
        }
        RowTest::Uid(test) => Printed::Test("uid".to_owned(), test),
        RowTest::Return => Printed::Call("is_return()".to_owned()),
    })
}

pub fn print_formula(formula: &Formula, table: &Table) -> String {
    formula_with(formula, table, &|column| column_name(column, table))
}

fn formula_with(formula: &Formula, table: &Table, name: &dyn Fn(ColumnId) -> String) -> String {
    let term = |term: &RowValue| match term {
        RowValue::Column(column) => name(*column),
        RowValue::Hour(column) => format!("hour({})", name(*column)),
        RowValue::NthOrder => "nth_order()".to_owned(),
        RowValue::DaysSinceFirstOrder => "days_since_first_order()".to_owned(),
    };
    Printer { term: &term, condition: &|filter| print_filter(filter, table) }.print(formula)
}

pub fn print_measure(measure: &Measure, catalog: Catalog) -> String {
    let table_name =
        |id: TableId| quote_name(catalog.manifest.table(id).map_or(REMOVED, |table| &table.name));
    let filtered =
        |id: TableId, filter: &Filter, call: &dyn Fn(&Table) -> String| match catalog.manifest.table(id) {
            Err(_) => quote_name(REMOVED),
            Ok(table) if *filter == Filter::TRUE => call(table),
            Ok(table) => format!("{} FILTER (WHERE {})", call(table), print_filter(filter, table)),
        };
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
            let name = catalog.library.measure(*id).map_or(REMOVED, |named| &named.name);
            format!("measure({})", quote_text(name))
        }
        Measure::Aggregate { table, aggregate, filter } => filtered(*table, filter, &|own| match aggregate {
            Aggregate::Rows => format!("COUNT({}.*)", table_name(*table)),
            Aggregate::Orders => format!("ORDERS({}.*)", table_name(*table)),
            Aggregate::Of(function, column) => print_aggregate(*function, &Formula::column(*column), own),
        }),
        Measure::OfRows { table, function, formula, filter } => {
            filtered(*table, filter, &|table| print_aggregate(*function, formula, table))
        }
        Measure::Formula(formula) => {
            let term = |term: &Measure| print_measure(term, catalog);
            Printer { term: &term, condition: &|rule| print_rule(rule, catalog) }.print(formula)
        }
        Measure::Score(Score { table, of, cuts }) => {
            let cuts = String::from_iter(cuts.iter().flatten().map(|cut| format!(", {cut}")));
            format!("{}({}.*{cuts})", spelling(&SCORES, *of), table_name(*table))
        }
        Measure::Steps(limit, sequence) => {
            format!("steps({}, {})", print_time_limit(*limit), print_sequence(sequence, catalog.manifest))
        }
        Measure::Segment(scores) => match &scores[0] {
            Measure::Score(Score { table, .. }) if *measure == Measure::segment(*table) => {
                format!("rfm_segment({}.*)", table_name(*table))
            }
            _ => format!(
                "rfm_segment({})",
                scores.each_ref().map(|score| print_measure(score, catalog)).join(", ")
            ),
        },
    }
}

fn print_aggregate(function: Function, formula: &Formula, table: &Table) -> String {
    let (owner, is_named) = (quote_name(&table.name), std::cell::Cell::new(false));
    let name = |column| {
        is_named.set(true);
        format!("{owner}.{}", column_name(column, table))
    };
    let mut argument = formula_with(formula, table, &name);
    if !is_named.get() {
        argument = format!("{owner}.*, {argument}");
    }
    match function {
        Function::Distinct => format!("COUNT(DISTINCT {argument})"),
        _ => format!("{}({argument})", spelling(&FUNCTIONS, function)),
    }
}

fn column_name(column: ColumnId, table: &Table) -> String {
    quote_name(table.column(column).map_or(REMOVED, |column| &column.name))
}

fn print_condition<'a>(condition: &'a Condition, catalog: Catalog) -> Printed<'a> {
    let among = |rule: &Rule| {
        if *rule == Rule::TRUE { String::new() } else { format!(", {}", print_rule(rule, catalog)) }
    };
    Printed::Call(match condition {
        Condition::Measure(measure, test) if catalog.is_percentage(measure) => {
            return Printed::Percentage(print_measure(measure, catalog), test);
        }
        Condition::Versus(left, comparison, right) => {
            return Printed::Versus(print_measure(left, catalog), *comparison, print_measure(right, catalog));
        }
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
        Condition::NotFollowed(sequence) => {
            format!("not_followed({})", print_sequence(sequence, catalog.manifest))
        }
        Condition::Split { seed, from, to } => format!("split({}, {from}%, {to}%)", quote_text(seed)),
        Condition::Exported { campaign, held_out, group } => {
            let names = Vec::from_iter([campaign].into_iter().chain(group).map(|name| quote_text(name)));
            format!("{}({})", if *held_out { "held_out" } else { "exported" }, names.join(", "))
        }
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
    let compared = |left: &str, comparison: Comparison, right: &str| match comparison {
        Comparison::Equal if negated => format!("{left} <> {right}"),
        _ => format!("{not}{left} {} {right}", comparison.sign()),
    };
    let (subject, test, constant): (_, _, fn(&Value) -> String) = match leaf {
        Printed::Call(call) => return format!("{not}{call}"),
        Printed::Versus(left, comparison, right) => return compared(&left, comparison, &right),
        Printed::Test(subject, test) => (subject, test, constant),
        Printed::Percentage(subject, test) => (subject, test, percentage),
    };
    match test {
        Test::Compare(comparison, value) => compared(&subject, *comparison, &constant(value)),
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

fn percentage(value: &Value) -> String {
    value
        .as_number()
        .and_then(Decimal::to_percent)
        .map_or_else(|| constant(value), |percent| format!("{percent}%"))
}

pub fn print_time_limit(TimeLimit { length, unit }: TimeLimit) -> String {
    format!("{length} {}{}", unit.name().to_uppercase(), if length == 1 { "" } else { "S" })
}

pub fn print_sequence(sequence: &Sequence, manifest: &Manifest) -> String {
    let rows = |table: &Table, filter: &Filter| match *filter == Filter::TRUE {
        true => quote_name(&table.name),
        false => format!("{} WHERE {}", quote_name(&table.name), print_filter(filter, table)),
    };
    let step = |step: &SequenceStep| {
        let rows = manifest.table(step.table).map_or(quote_name(REMOVED), |table| rows(table, &step.filter));
        if step.later { format!("LATER {rows}") } else { rows }
    };
    let same = sequence.same.first().map(|first| match manifest.column(*first) {
        Ok((_, column))
            if sequence.columns_named(&quote_name(&column.name), manifest).as_ref() == Ok(&sequence.same) =>
        {
            format!("SAME {}", quote_name(&column.name))
        }
        _ => {
            let path = |id: &ColumnId| match manifest.column(*id) {
                Ok((table, column)) => format!("{}.{}", quote_name(&table.name), quote_name(&column.name)),
                Err(_) => quote_name(REMOVED),
            };
            format!("SAME {}", Vec::from_iter(sequence.same.iter().map(path)).join(" = "))
        }
    });
    Vec::from_iter(sequence.steps.iter().map(step).chain(same)).join(", ")
}
