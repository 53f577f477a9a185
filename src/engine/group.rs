//! One group of an answer, and the order that groups are listed in.

use std::cmp::Reverse;

use crate::model::{Test, Value, fold_case};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    /// The value, the first day of a period, or a bin's upper edge. `None` for blanks and for the last bin.
    pub value: Option<Value>,
    /// Passes exactly what the group holds: the rule behind a click on it.
    pub test: Test,
    /// Where it stands among labels, which have an order of their own.
    label_place: Option<usize>,
}

impl Group {
    pub fn new(value: Option<Value>, test: Test) -> Self {
        Self { value, test, label_place: None }
    }

    pub(super) fn listed_at(self, place: usize) -> Self {
        Self { label_place: Some(place), ..self }
    }

    /// Labels in their own order, other values in theirs whatever their letter case, and blanks last.
    pub fn sort_key(&self) -> impl Ord + use<> {
        let folded = match &self.value {
            Some(Value::Text(text)) => fold_case(text).into_owned(),
            _ => String::new(),
        };
        (self.label_place, self.test == Test::Blank, self.value.is_none(), folded, self.value.clone())
    }

    /// The largest first, except that labels keep their own order.
    pub fn key_by_size<Size: Ord>(&self, size: Size) -> impl Ord + use<Size> {
        (self.label_place, Reverse(size), self.sort_key())
    }
}
