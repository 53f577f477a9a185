//! Crowd text: the SQL-like spelling of rules, measures, filters and formulas.
//!
//! `docs/crowd-text.md` is the reference.

mod completion;
mod formula;
mod measures;
mod names;
mod parse;
mod parser;
mod predicate;
mod print;
mod print_formula;
mod resolve;
mod rows;
mod sequences;
mod spellings;
mod tokens;

pub use completion::Vocabulary;
pub use names::{find_column, find_table, no_such, quote_name, quote_text, unquoted};
pub use parse::{parse_measure, parse_rule};
pub use print::{REMOVED, print_filter, print_formula, print_measure, print_rule};
pub use rows::{parse_computed, parse_filter, parse_formula};
pub use sequences::{parse_same, parse_step, parse_time_limit};

use super::Error;

/// Characters of the line that are shown on each side of a mistake.
const CONTEXT: usize = 60;

/// The error's message and, for a mistake in `text`, its line with carets under the place.
pub fn point_at(error: &Error, text: &str) -> String {
    let Error::Text { message, span } = error else { return error.to_string() };
    let Some((before, after)) = text.split_at_checked(span.start) else { return message.clone() };
    let column = before.chars().rev().take_while(|c| *c != '\n').count();
    let shown = |c: char| if c.is_control() { ' ' } else { c };
    let mut lead: Vec<char> = before.chars().rev().take(column.min(CONTEXT)).map(shown).collect();
    lead.extend((column > CONTEXT).then_some('…'));
    let lead: String = lead.into_iter().rev().collect();
    let rest: Vec<_> = after.char_indices().take_while(|(_, c)| *c != '\n').take(CONTEXT).collect();
    let marked: usize = rest.iter().filter(|(at, _)| *at < span.len()).map(|(_, c)| cells(*c)).sum();
    let rest: String = rest.into_iter().map(|(_, c)| shown(c)).collect();
    format!(
        "{message} (line {}, column {})\n  {lead}{rest}\n  {}{}",
        before.matches('\n').count() + 1,
        column + 1,
        " ".repeat(lead.chars().map(cells).sum()),
        "^".repeat(marked.max(1)),
    )
}

/// Of two ways to read a text that both failed, the mistake of the one that got further.
fn further(first: Error, second: Error) -> Error {
    match (&first, &second) {
        (Error::Text { span: here, .. }, Error::Text { span: there, .. }) if there.start > here.start => {
            second
        }
        _ => first,
    }
}

/// East Asian characters take two cells of a terminal.
fn cells(c: char) -> usize {
    if c >= '\u{2e80}' { 2 } else { 1 }
}
