//! What the name of a column or file says about it, in English, Chinese and a few more languages.
//!
//! Lists are parted by spaces.

mod exports;
mod files;
mod languages;
mod money;
mod roles;
mod values;
mod vocabulary;

pub use exports::Export;
pub use files::*;
pub use money::*;
pub use roles::*;
pub use values::*;
use vocabulary::ID_WORDS;

use crate::model::composed;

/// No name is told by more of its letters than this.
const LETTERS_READ: usize = 120;

fn letters(name: &str) -> impl Iterator<Item = char> {
    let start = name.char_indices().nth(LETTERS_READ).map_or(name, |(end, _)| &name[..end]);
    Vec::from_iter(composed(start).chars()).into_iter()
}

/// The name in lower case, without spaces, punctuation or a unit in brackets.
fn squashed(name: &str) -> String {
    let letters = letters(name).enumerate();
    let unitless = letters.take_while(|(at, c)| *at == 0 || !['(', '（', '['].contains(c)).map(|(_, c)| c);
    unitless.filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// In English, where they are known to be another language's.
fn words(name: &str) -> Vec<String> {
    let written = written_words(name);
    if written.len() == 1 && written[0].len() < 4 {
        written
    } else {
        written.into_iter().filter_map(languages::in_english).collect()
    }
}

fn written_words(name: &str) -> Vec<String> {
    let is_latin = |c: char| c.is_alphabetic() && c < '\u{250}';
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for c in letters(name) {
        if c.is_alphanumeric() {
            let is_new = !last.is_alphanumeric()
                || (last.is_lowercase() && c.is_uppercase())
                || is_latin(last) != is_latin(c);
            match words.last_mut().filter(|_| !is_new) {
                Some(word) => word.extend(c.to_lowercase()),
                None => words.push(c.to_lowercase().collect()),
            }
        }
        last = c;
    }
    words
}

fn place_as_written(list: &str, squashed: &str) -> Option<usize> {
    list.contains(squashed).then(|| list.split(' ').position(|known| known == squashed))?
}

fn place(list: &str, name: &str) -> Option<usize> {
    let find = |name: String| place_as_written(list, &name);
    find(squashed(name)).or_else(|| {
        // Many languages put the main word first, as in "valor total".
        let mut english = Some(words(name)).filter(|english| *english != written_words(name))?;
        find(english.concat()).or_else(|| {
            english.reverse();
            find(english.concat())
        })
    })
}

/// Whether the name has one of these words. One beyond ASCII may be part of a word, as Chinese has no spaces.
pub fn has(name: &str, list: &str) -> bool {
    among(&words(name), list)
}

fn among(words: &[String], list: &str) -> bool {
    let is_in = |known: &str| match known.is_ascii() {
        true => words.iter().any(|word| word == known || word.strip_suffix('s') == Some(known)),
        false => words.iter().any(|word| word.contains(known)),
    };
    list.split(' ').any(is_in)
}

pub fn is(name: &str, list: &str) -> bool {
    place(list, name).is_some()
}

/// Whether the name has no words but these.
fn has_only(name: &str, lists: &[&str]) -> bool {
    words(name).iter().all(|word| lists.iter().any(|list| has(word, list)))
}

/// Whether two names differ only in case and punctuation.
pub fn is_same(a: &str, b: &str) -> bool {
    squashed(a) == squashed(b)
}

/// The words that two names share, less those that only the first has.
pub fn likeness(name: &str, other: &str) -> isize {
    let others = words(other);
    words(name).iter().map(|word| if others.contains(word) { 1 } else { -1 }).sum()
}

/// As `cust_no` and `customers` do.
pub fn share_a_stem(a: &str, b: &str) -> bool {
    let stems = |name| {
        let words = words(name).into_iter().filter(|word| !has(word, ID_WORDS));
        Vec::from_iter(
            words.filter(|word| word.len() >= 4).map(|word| String::from_iter(word.chars().take(4))),
        )
    };
    stems(a).iter().any(|stem| stems(b).contains(stem))
}
