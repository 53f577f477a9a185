//! Puts texts in alphabetical order.

use std::sync::Arc;

use rayon::prelude::*;

use super::Scope;
use crate::model::{Dictionary, Result, ValueType, fold_case};
use crate::table::{Key, Weigh};

/// A column's spellings in alphabetical order.
pub struct TextOrder {
    pub places: Vec<u32>,
    pub ranks: Vec<u32>,
}

impl Weigh for TextOrder {
    fn bytes(&self) -> usize {
        8 * self.places.len()
    }
}

impl Scope {
    pub(crate) fn text_order(&self, value_type: ValueType, spellings: &Dictionary) -> Result<Arc<TextOrder>> {
        self.cached(Key::of((value_type, spellings)), || {
            let (texts, keep_case) =
                (self.snapshot.texts(spellings)?, value_type == ValueType::Text { keep_case: true });
            let forms = texts.par_iter().map(|text| if keep_case { text.into() } else { fold_case(text) });
            let mut sorted: Vec<_> = forms.zip(0..spellings.len).collect();
            sorted.par_sort_unstable();
            let places = Vec::from_iter(sorted.into_iter().map(|(_, place)| place));
            let mut ranks = vec![0; places.len()];
            places.iter().zip(0..).for_each(|(place, rank)| ranks[*place as usize] = rank);
            Ok(TextOrder { places, ranks })
        })
    }
}
