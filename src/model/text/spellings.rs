//! The names of crowd text's functions and signs, for reading, printing and completing.

use crate::model::{DateFunction, Function, NumberFunction, Operator, Scored};

/// From the loosest binding to the tightest.
pub const OPERATORS: [[(&str, Operator); 2]; 2] =
    [[("+", Operator::Add), ("-", Operator::Subtract)], [("*", Operator::Multiply), ("/", Operator::Divide)]];

pub const RATIOS: [(&str, Operator); 2] = [("share", Operator::Share), ("change", Operator::Change)];

/// `COUNT(DISTINCT …)` is read as a form of `COUNT`.
pub const FUNCTIONS: [(&str, Function); 9] = [
    ("SUM", Function::Sum),
    ("COUNT", Function::Count),
    ("AVG", Function::Mean),
    ("MIN", Function::Min),
    ("MAX", Function::Max),
    ("FIRST", Function::First),
    ("LATEST", Function::Latest),
    ("FAVOURITE", Function::Favourite),
    ("FAVORITE", Function::Favourite),
];

pub const SCORES: [(&str, Scored); 3] = [
    ("recency_score", Scored::Recency),
    ("frequency_score", Scored::Frequency),
    ("money_score", Scored::Money),
];

pub fn spelling<T: PartialEq>(spellings: &[(&'static str, T)], meaning: T) -> &'static str {
    spellings.iter().find(|(_, known)| *known == meaning).map_or("", |(spelling, _)| spelling)
}

fn shared_functions() -> impl Iterator<Item = &'static str> {
    let ratios = RATIOS.map(|(name, _)| name);
    DateFunction::ALL
        .map(DateFunction::name)
        .into_iter()
        .chain(NumberFunction::ALL.map(NumberFunction::name))
        .chain(ratios)
        .chain("in_period in_bin off all any odd".split(' '))
}

/// Every function that a rule or a measure can use.
pub fn user_functions() -> Vec<&'static str> {
    let own = "ORDERS measure rfm_segment steps not_followed \
        crowd list top bottom sample split contacted exported held_out"
        .split(' ');
    let aggregates = FUNCTIONS.map(|(name, _)| name).into_iter();
    aggregates.chain(own).chain(SCORES.map(|(name, _)| name)).chain(shared_functions()).collect()
}

/// Every function that a filter or a formula on rows can use.
pub fn row_functions() -> Vec<&'static str> {
    shared_functions().chain("hour nth_order days_since_first_order is_return".split(' ')).collect()
}
