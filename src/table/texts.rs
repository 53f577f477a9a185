//! A dictionary in memory: uids, or the spellings of a column.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::Weigh;
use crate::bits::{BUCKET_SIZE, Place};
use crate::model::ValueType;

/// Up to 65,536 texts; for uids, those of one bucket.
pub struct TextChunk {
    pub(super) text: String,
    /// One more than there are texts.
    pub(super) starts: Vec<u32>,
}

impl TextChunk {
    /// `None` where the texts are longer than 4 GB together.
    pub(super) fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut chunk = Self { text: String::new(), starts: vec![0] };
        for text in texts {
            chunk.text.push_str(text);
            chunk.starts.push(chunk.text.len().try_into().ok()?);
        }
        Some(chunk)
    }

    /// Empty for a place that has no text.
    #[inline]
    pub fn get(&self, place: usize) -> &str {
        &self.text[self.span(place)]
    }

    #[inline]
    fn span(&self, place: usize) -> Range<usize> {
        match self.starts.get(place..place + 2) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    /// The texts at `places`, each with a line end after it.
    pub fn lines(&self, places: &[Place]) -> Vec<u8> {
        const STEP: usize = 16;
        let (text, mut len) = (self.text.as_bytes(), 0);
        let mut lines = vec![0; text.len() + places.len() + STEP];
        for place in places.iter().map(|place| usize::from(*place)) {
            let Range { start, end } = self.span(place);
            // A copy of a fixed size is two instructions, and the next line overwrites what was too much.
            match text[start..].first_chunk::<STEP>().filter(|_| end - start <= STEP) {
                Some(step) => lines[len..len + STEP].copy_from_slice(step),
                None => lines[len..len + end - start].copy_from_slice(&text[start..end]),
            }
            len += end - start + 1;
            lines[len - 1] = b'\n';
        }
        lines.truncate(len);
        lines
    }

    /// Each text as [`ValueType::form_of`] gives it; `None` where that changes none.
    pub fn forms(&self, value_type: ValueType) -> Option<Self> {
        if self.text.is_ascii() {
            let Cow::Owned(text) = value_type.form_of(&self.text) else { return None };
            return Some(Self { text, starts: self.starts.clone() });
        }
        // Each by itself, or an accent that starts one would join the letter that ends another.
        let mut forms = Self { text: String::with_capacity(self.text.len()), starts: vec![0] };
        let mut plain_from = 0;
        for (text, start) in self.iter().zip(self.starts.iter().map(|start| *start as usize)) {
            if !text.is_ascii() {
                forms.text.push_str(&value_type.form_of(&self.text[plain_from..start]));
                forms.text.push_str(&value_type.form_of(text));
                plain_from = start + text.len();
            }
            forms.starts.push((forms.text.len() + start + text.len() - plain_from) as u32);
        }
        forms.text.push_str(&value_type.form_of(&self.text[plain_from..]));
        (forms.text != self.text).then_some(forms)
    }

    /// The same, in place of itself.
    pub fn in_form(self: Arc<Self>, value_type: ValueType) -> Arc<Self> {
        self.forms(value_type).map_or(self, Arc::new)
    }

    /// Visits the place of each text that holds `part`, with one search through them all.
    pub fn for_each_holding(&self, part: &str, mut visit: impl FnMut(usize)) {
        const STRIDE: usize = 16;
        if part.is_empty() {
            return (0..self.starts.len() - 1).for_each(visit);
        }
        let (finder, mut from, mut place) = (memchr::memmem::Finder::new(part), 0, 0);
        while let Some(at) = finder.find(&self.text.as_bytes()[from..]).map(|at| from + at) {
            let has_begun = |start: &u32| *start as usize <= at;
            while self.starts.get(place + STRIDE).is_some_and(has_begun) {
                place += STRIDE;
            }
            place += self.starts[place + 1..].iter().take(STRIDE).filter(|start| has_begun(start)).count();
            from = self.starts[place + 1] as usize;
            if at + part.len() <= from {
                visit(place);
            }
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.starts.windows(2).map(|ends| &self.text[ends[0] as usize..ends[1] as usize])
    }
}

impl Weigh for TextChunk {
    fn bytes(&self) -> usize {
        self.text.len() + size_of_val(self.starts.as_slice())
    }
}

#[derive(Clone, Default)]
pub struct Texts {
    pub chunks: Vec<Arc<TextChunk>>,
}

impl Weigh for Texts {
    fn bytes(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.bytes()).sum()
    }
}

impl Texts {
    pub fn len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.iter().len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    #[inline]
    pub fn get(&self, place: usize) -> &str {
        self.chunks.get(place / BUCKET_SIZE).map_or("", |chunk| chunk.get(place % BUCKET_SIZE))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.chunks.iter().flat_map(|chunk| chunk.iter())
    }

    pub fn par_iter(&self) -> impl IndexedParallelIterator<Item = &str> {
        (0..self.len()).into_par_iter().with_min_len(4096).map(|place| self.get(place))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fold_case;

    #[test]
    fn a_part_is_found_within_each_folded_text_and_never_across_two() {
        let texts = Vec::from_iter(
            ["İab", "a", "b", "", "ΟΔΌΣ ABab", "Ⱥa", "\u{301}E\u{301}", "bAB"].into_iter().cycle().take(70),
        );
        let folded = TextChunk::new(texts.iter().copied()).unwrap().forms(ValueType::TEXT).unwrap();
        assert!(folded.iter().eq(texts.iter().map(|text| fold_case(text))));
        for part in ["ab", "", "όσ", "x"] {
            let mut found = Vec::new();
            folded.for_each_holding(part, |place| found.push(place));
            assert_eq!(found, Vec::from_iter((0..70).filter(|place| folded.get(*place).contains(part))));
        }
    }
}
