//! What the word at the cursor could become.

use std::ops::Range;

use super::spellings::{row_functions, user_functions};
use super::{quote_name, quote_text};
use crate::model::{Catalog, Table, TableKind, fold_case};

const KEYWORDS: [&str; 8] =
    ["CASE WHEN ", "WHEN ", "THEN ", "ELSE ", "END", "BETWEEN ", "DISTINCT ", "IS NULL"];

/// All that can be written, the likeliest first.
pub struct Vocabulary(Vec<String>);

fn calls(functions: Vec<&str>) -> impl Iterator<Item = String> {
    let takes_nothing = |name| ["nth_order", "days_since_first_order", "is_return"].contains(&name);
    functions.into_iter().map(move |name| format!("{name}({}", if takes_nothing(name) { ")" } else { "" }))
}

fn columns(table: &Table) -> impl Iterator<Item = String> {
    table.columns.iter().filter(|column| !column.hidden).map(|column| quote_name(&column.name))
}

impl Vocabulary {
    pub fn of_rows(table: &Table) -> Self {
        Self(columns(table).chain(calls(row_functions())).chain(KEYWORDS.map(str::to_owned)).collect())
    }

    pub fn of_users(Catalog { manifest, library }: Catalog) -> Self {
        let mut words = Vec::from_iter(manifest.tables_of(TableKind::Users).flat_map(columns));
        for table in manifest.tables_of(TableKind::Activity) {
            let owner = quote_name(&table.name);
            words.extend(columns(table).chain(["*".to_owned()]).map(|column| format!("{owner}.{column}")));
        }
        words.extend(library.measures.iter().map(|named| format!("measure({})", quote_text(&named.name))));
        words.extend(library.crowds.iter().map(|saved| format!("crowd({})", quote_text(&saved.name))));
        let on_rows = row_functions().into_iter().filter(|name| !user_functions().contains(name));
        words.extend(calls(
            user_functions().into_iter().filter(|name| *name != "FAVORITE").chain(on_rows).collect(),
        ));
        words.extend(["FILTER (WHERE "].into_iter().chain(KEYWORDS).map(str::to_owned));
        Self(words)
    }

    /// The bytes of the word that ends at `cursor`, and what could stand in their place.
    pub fn complete(&self, text: &str, cursor: usize) -> (Range<usize>, Vec<&str>) {
        let (before, after) = text.split_at(text.floor_char_boundary(cursor));
        let is_in_word = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
        let is_open = |quote: char| before.matches(quote).count() % 2 == 1;
        let unquoted = before.rfind('"').filter(|_| is_open('"')).map_or(before, |quote| &before[..quote]);
        let word = unquoted.trim_end_matches(is_in_word).len()..before.len();
        let plain = |text: &str| fold_case(&text.replace('"', "")).into_owned();
        let typed = plain(&text[word.clone()]);
        if typed.is_empty() || is_open('\'') || after.starts_with(is_in_word) {
            return (word, Vec::new());
        }
        let rank = |option: &str| {
            let option = plain(option);
            let starts_after = |signs: [char; 2]| {
                option.match_indices(signs).any(|(at, _)| option[at + 1..].starts_with(&typed))
            };
            [option.starts_with(&typed) || starts_after(['.', '\'']), starts_after(['_', ' '])]
                .iter()
                .position(|is| *is)
        };
        let unfinished = self.0.iter().filter(|option| **option != text[word.clone()]);
        let mut options =
            Vec::from_iter(unfinished.filter_map(|option| Some((rank(option)?, option.as_str()))));
        options.sort_by_key(|(rank, _)| *rank);
        (word, options.into_iter().map(|(_, option)| option).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_completed_from_its_start_or_from_that_of_a_part() {
        let vocabulary =
            Vocabulary(["orders.gmv", "gender", "orders.\"Unit price\"", "SUM("].map(str::to_owned).to_vec());
        let at_end = |text: &str| vocabulary.complete(text, text.len());
        assert_eq!(at_end("1 + G"), (4..5, vec!["orders.gmv", "gender"]));
        assert_eq!(at_end("SUM(orders.\"unit p"), (4..18, vec!["orders.\"Unit price\""]));
        for finished in ["gender", "gender = 'g", "1 + "] {
            assert_eq!(at_end(finished).1, [""; 0]);
        }
    }
}
