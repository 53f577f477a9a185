//! A dictionary in memory: uids, or the spellings of a column.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::Weigh;
use crate::bits::{BUCKET_SIZE, Place};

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
