//! What a stored rule, measure or formula is made of. Whatever asks what they depend on goes by this one walk.

use foldhash::HashSet;

use super::{
    Aggregate, ColumnId, Condition, CrowdId, Expression, Filter, Formula, Logic, Measure, MeasureId, RowTest,
    RowValue, Rule, Sequence, Table,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part<'a> {
    Condition(&'a Condition),
    Column(ColumnId),
    /// Follows the column, where that is only tested on rows.
    CellTest(ColumnId, &'a super::Test),
    Named(Item),
    /// A test on the uid, of a user or of a row.
    Uid(&'a super::Test),
    /// Something that goes by which rows make an order, and which a return.
    Orders,
}

/// An entry of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Crowd(CrowdId),
    Measure(MeasureId),
}

/// The parts found so far.
pub struct Walk<'a> {
    pub parts: Vec<Part<'a>>,
    pub takes_switched_off: bool,
}

pub trait Composed {
    fn walk<'a>(&'a self, walk: &mut Walk<'a>);

    /// At any depth, switched off or not. Names are not followed.
    fn parts(&self) -> Vec<Part<'_>> {
        let mut walk = Walk { parts: Vec::new(), takes_switched_off: true };
        self.walk(&mut walk);
        walk.parts
    }

    fn names(&self, named: Item) -> bool {
        self.parts().contains(&Part::Named(named))
    }
}

impl Table {
    /// The parts of something on its rows, and those of all the computed columns that it leads to.
    pub fn parts_behind<'a>(&'a self, whole: &'a impl Composed) -> Vec<Part<'a>> {
        let (mut parts, mut seen, mut next) = (whole.parts(), HashSet::default(), 0);
        while let Some(&part) = parts.get(next) {
            next += 1;
            if let Some(column) =
                part.column().filter(|id| seen.insert(*id)).and_then(|id| self.column(id).ok())
                && let super::Origin::Computed(formula) = &column.origin
            {
                parts.extend(formula.parts());
            }
        }
        parts
    }
}

impl<'a> Part<'a> {
    pub fn column(self) -> Option<ColumnId> {
        if let Self::Column(column) = self { Some(column) } else { None }
    }

    pub fn item(self) -> Option<Item> {
        if let Self::Named(item) = self { Some(item) } else { None }
    }

    pub fn condition(self) -> Option<&'a Condition> {
        if let Self::Condition(condition) = self { Some(condition) } else { None }
    }
}

impl Rule {
    /// Every condition, those inside `top(…)`, samples and `CASE` too.
    pub fn conditions(&self) -> Vec<&Condition> {
        self.parts().into_iter().filter_map(Part::condition).collect()
    }
}

impl Filter {
    pub fn columns(&self) -> Vec<ColumnId> {
        self.parts().into_iter().filter_map(Part::column).collect()
    }
}

impl Formula {
    pub fn columns(&self) -> Vec<ColumnId> {
        self.parts().into_iter().filter_map(Part::column).collect()
    }
}

impl<Leaf: Composed> Composed for Logic<Leaf> {
    fn walk<'a>(&'a self, walk: &mut Walk<'a>) {
        match self {
            Self::Group(_, parts) => parts.iter().for_each(|part| part.walk(walk)),
            Self::Off(_) if !walk.takes_switched_off => {}
            Self::Not(inner) | Self::Off(inner) => inner.walk(walk),
            Self::Leaf(leaf) => leaf.walk(walk),
        }
    }
}

impl<Term: Composed, Leaf: Composed> Composed for Expression<Term, Leaf> {
    fn walk<'a>(&'a self, walk: &mut Walk<'a>) {
        match self {
            Self::Number(_) | Self::Text(_) | Self::Day(_) | Self::Blank => {}
            Self::Apply(left, _, right) => [left, right].into_iter().for_each(|side| side.walk(walk)),
            Self::Case(branches, rest) => {
                for (condition, result) in branches {
                    condition.walk(walk);
                    result.walk(walk);
                }
                rest.walk(walk);
            }
            Self::OfDate(_, inner) | Self::OfNumber(_, inner) => inner.walk(walk),
            Self::Term(term) => term.walk(walk),
        }
    }
}

impl Composed for Condition {
    fn walk<'a>(&'a self, walk: &mut Walk<'a>) {
        walk.parts.push(Part::Condition(self));
        match self {
            Self::Measure(measure, _) => measure.walk(walk),
            Self::Versus(left, _, right) => [left, right].into_iter().for_each(|side| side.walk(walk)),
            Self::Saved { id, .. } => walk.parts.push(Part::Named(Item::Crowd(*id))),
            Self::Rank { measure, among, .. } => {
                measure.walk(walk);
                among.walk(walk);
            }
            Self::Sample { among, .. } => among.walk(walk),
            Self::NotFollowed(sequence) => sequence.walk(walk),
            Self::Uid(test) => walk.parts.push(Part::Uid(test)),
            Self::Split { .. } | Self::Contacted { .. } | Self::Exported { .. } => {}
        }
    }
}

impl Composed for Measure {
    fn walk<'a>(&'a self, walk: &mut Walk<'a>) {
        match self {
            Self::Attribute(column) => walk.parts.push(Part::Column(*column)),
            Self::Aggregate { aggregate, filter, .. } => {
                walk.parts.extend(match aggregate {
                    Aggregate::Rows => None,
                    Aggregate::Orders => Some(Part::Orders),
                    Aggregate::Of(_, column) => Some(Part::Column(*column)),
                });
                filter.walk(walk);
            }
            Self::OfRows { formula, filter, .. } => {
                formula.walk(walk);
                filter.walk(walk);
            }
            Self::DaysSince(date) => date.walk(walk),
            Self::Named(id) => walk.parts.push(Part::Named(Item::Measure(*id))),
            Self::Formula(formula) => formula.walk(walk),
            Self::Steps(_, sequence) => sequence.walk(walk),
            Self::Score(_) => walk.parts.push(Part::Orders),
            Self::Segment(scores) => scores.iter().for_each(|score| score.walk(walk)),
        }
    }
}

impl Composed for Sequence {
    fn walk<'a>(&'a self, walk: &mut Walk<'a>) {
        self.steps.iter().for_each(|step| step.filter.walk(walk));
        walk.parts.extend(self.same.iter().copied().map(Part::Column));
    }
}

impl Composed for RowTest {
    fn walk<'a>(&'a self, walk: &mut Walk<'a>) {
        match self {
            Self::Cell(column, test) => {
                walk.parts.extend([Part::Column(*column), Part::CellTest(*column, test)])
            }
            Self::DaysSince(column, _) => walk.parts.push(Part::Column(*column)),
            Self::Formula(formula, _) => formula.walk(walk),
            Self::Versus(left, _, right) => [left, right].into_iter().for_each(|side| side.walk(walk)),
            Self::Uid(test) => walk.parts.push(Part::Uid(test)),
            Self::Return => walk.parts.push(Part::Orders),
        }
    }
}

impl Composed for RowValue {
    fn walk<'a>(&'a self, walk: &mut Walk<'a>) {
        walk.parts.push(match self {
            Self::Column(column) | Self::Hour(column) => Part::Column(*column),
            Self::NthOrder | Self::DaysSinceFirstOrder => Part::Orders,
        });
    }
}
