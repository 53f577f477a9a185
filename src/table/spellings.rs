//! What text values are places in: a stored dictionary, or texts that a formula has put together.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Key, TextChunk, Texts, Weigh};
use crate::bits::BUCKET_SIZE;
use crate::model::{Dictionary, Error, Result};

#[derive(Clone, Default)]
pub struct Spellings {
    pub len: u32,
    stored: Dictionary,
    made: Option<Made>,
}

#[derive(Clone)]
struct Made {
    key: Key,
    texts: Texts,
    are_labels: bool,
}

impl Spellings {
    pub fn stored(dictionary: &Dictionary) -> Self {
        Self { len: dictionary.len, stored: dictionary.clone(), made: None }
    }

    pub fn made(texts: &[impl AsRef<str> + Hash], are_labels: bool) -> Result<Self> {
        let chunk = |texts: &[_]| TextChunk::new(texts.iter().map(AsRef::as_ref)).map(Arc::new);
        let chunks = texts.chunks(BUCKET_SIZE).map(chunk).collect::<Option<_>>();
        let chunks =
            chunks.ok_or_else(|| Error::invalid("the texts of this formula are too long together"))?;
        let made = Made { key: Key::of((texts, are_labels)), texts: Texts { chunks }, are_labels };
        Ok(Self { len: texts.len() as u32, stored: Dictionary::default(), made: Some(made) })
    }

    pub(super) fn as_stored(&self) -> &Dictionary {
        &self.stored
    }

    pub(super) fn as_made(&self) -> Option<&Texts> {
        self.made.as_ref().map(|made| &made.texts)
    }

    /// Labels sort as they are listed, and other texts by the alphabet.
    pub fn are_labels(&self) -> bool {
        self.made.as_ref().is_some_and(|made| made.are_labels)
    }
}

impl Hash for Spellings {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.stored, self.made.as_ref().map(|made| made.key)).hash(state);
    }
}

impl Weigh for Spellings {
    fn bytes(&self) -> usize {
        self.made.as_ref().map_or(0, |made| made.texts.bytes())
    }
}
