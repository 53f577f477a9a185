//! A saved score, as its cards read it.

use crate::model::{Learnt, MeasureId, NamedMeasure};
use crate::ui::format;
use crate::ui::view::View;

/// A named measure that was learnt.
#[derive(Clone, Copy)]
pub struct Score<'a> {
    pub id: MeasureId,
    pub name: &'a str,
    pub learnt: &'a Learnt,
}

impl<'a> Score<'a> {
    fn of(named: &'a NamedMeasure) -> Option<Self> {
        Some(Self { id: named.id, name: &named.name, learnt: named.learnt.as_ref()? })
    }

    pub fn all(view: &View<'a>) -> impl Iterator<Item = Self> {
        view.catalog().library.measures.iter().filter_map(Self::of)
    }

    /// A chance or a likeness as a percentage, or an amount.
    pub fn figure(self, figure: crate::model::Decimal) -> String {
        if self.learnt.goal.is_amount() {
            format::rounded(figure, 2)
        } else {
            format::percent(figure.to_f64(), 1.0)
        }
    }
}
