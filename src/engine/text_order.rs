//! Puts texts in alphabetical order.

use std::sync::Arc;

use rayon::prelude::*;

use super::Scope;
use crate::model::{Result, ValueType};
use crate::table::{Spellings, Weigh};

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
    pub(crate) fn text_order(&self, value_type: ValueType, spellings: &Spellings) -> Result<Arc<TextOrder>> {
        self.cached((value_type, spellings), || {
            let texts = self.snapshot.texts(spellings)?;
            let forms = texts.par_iter().map(|text| value_type.form_of(text));
            let mut sorted: Vec<_> = forms.zip(0..spellings.len).collect();
            sorted.par_sort_unstable();
            let places = Vec::from_iter(sorted.into_iter().map(|(_, place)| place));
            let mut ranks = vec![0; places.len()];
            places.iter().zip(0..).for_each(|(place, rank)| ranks[*place as usize] = rank);
            Ok(TextOrder { places, ranks })
        })
    }
}
