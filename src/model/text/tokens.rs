//! Cuts crowd text into words, names, constants and signs.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::model::{Error, Result};

/// Longer signs come before those that they start with.
const SIGNS: [&str; 17] =
    ["<=", ">=", "<>", "!=", "==", "=", "<", ">", "(", ")", ",", ".", "*", "/", "+", "-", "%"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, a function or a bare name.
    Word,
    /// In double quotes.
    Name,
    /// In single quotes.
    Text,
    /// Without its sign.
    Number,
    Sign,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// As written, quotes included.
    pub source: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.source.len()
    }

    /// Whether it is this keyword or sign.
    pub fn is(self, word: &str) -> bool {
        self.source.eq_ignore_ascii_case(word)
    }

    /// What it says, less any quotes.
    pub fn content(self) -> String {
        let inner = || &self.source[1..self.source.len() - 1];
        match self.kind {
            Kind::Name => inner().replace("\"\"", "\""),
            Kind::Text => inner().replace("''", "'"),
            _ => self.source.to_owned(),
        }
    }

    pub fn error(self, message: impl ToString) -> Error {
        Error::Text { message: message.to_string(), span: self.span() }
    }
}

/// The last token is always [`Kind::End`].
pub fn tokens(text: &str) -> Result<Vec<Token<'_>>> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if rest.starts_with("--") {
            rest = rest.trim_start_matches(|c| c != '\n' && c != '\r');
            continue;
        }
        let start = text.len() - rest.len();
        // In `orders.3C`, the point starts no number.
        let ends_name =
            |last: &Token| matches!(last.kind, Kind::Word | Kind::Name) && last.span().end == start;
        let is_path = rest.starts_with('.') && tokens.last().is_some_and(ends_name);
        let (kind, length) = first_token(if is_path { "." } else { rest }).map_err(|message| {
            let length = rest.chars().next().map_or(0, char::len_utf8);
            Error::Text { message, span: start..start + length }
        })?;
        tokens.push(Token { kind, source: &rest[..length], start });
        if kind == Kind::End {
            return Ok(tokens);
        }
        rest = &rest[length..];
    }
}

/// Whether all of it reads as one bare word.
pub fn is_word(text: &str) -> bool {
    first_token(text) == Ok((Kind::Word, text.len()))
}

fn first_token(text: &str) -> Result<(Kind, usize), String> {
    let Some(first) = text.chars().next() else { return Ok((Kind::End, 0)) };
    let (word, number) = (word_length(text), number_length(text));
    match first {
        '\'' => Ok((Kind::Text, quoted_length(text, first)?)),
        '"' => Ok((Kind::Name, quoted_length(text, first)?)),
        '‘' | '’' | '“' | '”' | '`' => {
            Err("use straight quotes: 'single' around a value, and \"double\" around a name".to_owned())
        }
        _ if number > 0 && number >= word => Ok((Kind::Number, number)),
        _ if word > 0 => Ok((Kind::Word, word)),
        _ => match SIGNS.iter().find(|sign| text.starts_with(**sign)) {
            Some(sign) => Ok((Kind::Sign, sign.len())),
            None => Err(format!("{first:?} has no meaning here; a name that holds it needs double quotes")),
        },
    }
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && !is_combining_mark(c) && c != '_').unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let digits_end = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits_end(0);
    if text[end..].starts_with('.') && digits_end(end + 1) > end + 1 {
        end = digits_end(end + 1);
    }
    if end > 0 && text[end..].starts_with(['e', 'E']) {
        let exponent = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        if digits_end(exponent) > exponent {
            end = digits_end(exponent);
        }
    }
    end
}

/// A quote is doubled to stand for itself.
fn quoted_length(text: &str, quote: char) -> Result<usize, String> {
    let mut end = 0;
    while text[end..].starts_with(quote) {
        end += 2 + text[end + 1..].find(quote).ok_or("this quote is never closed")?;
    }
    Ok(end)
}
