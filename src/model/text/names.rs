//! Finds tables and columns by name, suggests the nearest, and quotes names and values.

use super::tokens::is_word;
use crate::model::{ColumnId, Error, Manifest, Result, Table, fold_case};

const KEYWORDS: [&str; 16] = [
    "and", "or", "xor", "not", "true", "false", "in", "is", "null", "like", "between", "where", "filter",
    "distinct", "uid", "case",
];
/// Characters of a name that are compared, or repeated in a message.
const LONGEST_NAME: usize = 80;
const NAMES_LISTED: usize = 12;

/// Bare where that reads back as the same name, and else in double quotes.
pub fn quote_name(name: &str) -> String {
    if is_word(name) && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(name)) {
        return name.to_owned();
    }
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub fn quote_text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// A column by its bare or double-quoted name, which may follow its table's.
pub fn find_column(name: &str, table: &Table) -> Result<ColumnId> {
    let qualified = || {
        let (owner, name) = name.split_once('.')?;
        table.column_named(&unquoted(name)).filter(|_| fold_case(&unquoted(owner)) == fold_case(&table.name))
    };
    let found = table.column_named(&unquoted(name)).or_else(|| table.column_named(name)).or_else(qualified);
    found.map(|column| column.id).ok_or_else(|| no_column(&unquoted(name), table))
}

/// A table by its bare or double-quoted name.
pub fn find_table<'a>(name: &str, manifest: &'a Manifest) -> Result<&'a Table> {
    let found = manifest.table_named(&unquoted(name)).or_else(|| manifest.table_named(name));
    found.ok_or_else(|| no_table(&unquoted(name), manifest))
}

pub fn unquoted(name: &str) -> String {
    let name = name.trim();
    let inner = name.strip_prefix('"').and_then(|name| name.strip_suffix('"'));
    inner.map_or_else(|| name.to_owned(), |inner| inner.replace("\"\"", "\""))
}

pub(super) fn no_table(name: &str, manifest: &Manifest) -> Error {
    no_such("table", name, manifest.tables.iter().map(|table| table.name.as_str()))
}

pub(super) fn no_column(name: &str, table: &Table) -> Error {
    let what = format!("column of {}", table.name);
    no_such(&what, name, table.columns.iter().map(|column| column.name.as_str()))
}

/// "There is no `what` named …", with the nearest of the `known` names, or else the first few.
pub fn no_such<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let known: Vec<&str> = known.into_iter().collect();
    let wanted = fold_case(&shortened(name)).into_owned();
    let likeness = |candidate: &str| {
        let candidate = fold_case(&shortened(candidate)).into_owned();
        let holds = !wanted.is_empty() && (candidate.contains(&wanted) || wanted.contains(&candidate));
        strsim::normalized_damerau_levenshtein(&wanted, &candidate) + if holds { 0.3 } else { 0.0 }
    };
    let nearest = known.iter().rev().map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = match nearest {
        None => String::new(),
        Some((likeness, nearest)) if likeness >= 0.45 => format!("; did you mean \"{nearest}\"?"),
        Some(_) if known.len() > NAMES_LISTED => format!("; try {}, …", known[..NAMES_LISTED].join(", ")),
        Some(_) => format!("; try {}", known.join(", ")),
    };
    Error::invalid(format!("there is no {what} named \"{}\"{hint}", shortened(name)))
}

pub(super) fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
