//! The values of a field, each with its number of users: what the analyst ticks.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Group, Question, Scope};
use crate::bits::Slot;
use crate::engine::axis::Axis;
use crate::engine::groups::UserGroups;
use crate::engine::tally::RowTally;
use crate::model::{
    Aggregate, Column, ColumnId, Filter, Focus, Manifest, Measure, Reach, Result, Rule, Table, Test, Value,
    same_name,
};
use crate::plan::{Cells, Rows, Values};
use crate::table::{Key, Weigh};

/// What users are counted by.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    /// One value per user, as of an attribute.
    PerUser(Measure),
    /// A column of the rows that pass a filter. A user counts under each value on a row of theirs.
    OnRows(ColumnId, Filter),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Facet {
    /// Whose counts. To show what a tick would give, leave out the rule that ticking edits.
    pub crowd: Rule,
    pub field: Field,
    /// Keeps the values that hold this text.
    pub search: String,
    pub limit: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FacetAnswer {
    /// The commonest among everyone first, so that a tick does not reorder them, or bands in order; the blank last.
    pub values: Vec<FacetValue>,
    /// How many values, the blank aside, would be listed without the limit.
    pub matching: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FacetValue {
    pub group: Group,
    pub users: u64,
    pub everyone: u64,
}

impl Field {
    /// A column of activity, by any row that has each value; what was bought, by the purchases alone.
    pub fn of_rows(table: &Table, column: &Column) -> Self {
        Self::OnRows(column.id, if table.is_product(column.id) { table.purchases() } else { Filter::TRUE })
    }

    /// Within the dates and the filter of a focus, as far as it can be.
    pub fn narrowed(&self, focus: &Focus, manifest: &Manifest) -> (Self, Reach) {
        match self {
            Self::PerUser(measure) => {
                let (measure, reach) = focus.narrow(measure);
                (Self::PerUser(measure), reach)
            }
            Self::OnRows(column, filter) => match manifest.column(*column) {
                Ok((table, _)) => {
                    (Self::OnRows(*column, focus.rows_of(table).and(filter.clone())), focus.reach_on(table))
                }
                Err(_) => (self.clone(), Reach::default()),
            },
        }
    }

    /// The rule that a user passes by having a value that passes `test`.
    pub fn rule(&self, manifest: &Manifest, test: Test) -> Result<Rule> {
        Ok(match self {
            Self::PerUser(measure) => Rule::test(measure.clone(), test),
            Self::OnRows(column, filter) => {
                let rows = Measure::aggregate(manifest.column(*column)?.0.id, Aggregate::Rows);
                Rule::has_rows(rows.filtered(filter.clone().and(Filter::cell(*column, test))))
            }
        })
    }
}

impl Question for Facet {
    type Answer = FacetAnswer;

    fn answer(&self, scope: &Scope) -> Result<FacetAnswer> {
        let counter = Counter::new(scope, &self.field, None)?;
        let (everyone, crowd) = (counter.count(scope, &Rule::TRUE)?, counter.count(scope, &self.crowd)?);
        let found = (!self.search.trim().is_empty())
            .then(|| counter.axis().search(scope, &self.search))
            .transpose()?;
        let is_listed =
            |slot: &Slot| everyone.0[*slot] > 0 && found.as_ref().is_none_or(|found| found[*slot]);
        let named = || Slot::filled(everyone.0.len()).filter(is_listed);
        let mut slots = largest(named(), |slot| everyone.0[slot], Some(self.limit));
        slots.extend(Some(Slot::BLANK).filter(is_listed));
        let value = |(group, slot): (Group, &Slot)| FacetValue {
            group,
            users: crowd.0[*slot],
            everyone: everyone.0[*slot],
        };
        let mut values =
            Vec::from_iter(counter.axis().groups(scope, &slots)?.into_iter().zip(&slots).map(value));
        values.sort_by_cached_key(|value| {
            (value.group.value.is_none(), value.group.key_by_size(value.everyone))
        });
        super::sort_bands(&mut values, |value| &value.group);
        // Enter takes the first, which for "male" must not be Female.
        let is_sought = |value: &Value| same_name(&value.to_string(), self.search.trim());
        values.sort_by_cached_key(|value| !value.group.value.as_ref().is_some_and(is_sought));
        Ok(FacetAnswer { values, matching: named().count() })
    }
}

/// The `most` slots of the greatest size, in no set order.
pub(super) fn largest(
    slots: impl Iterator<Item = Slot>,
    size: impl Fn(Slot) -> u64,
    most: Option<usize>,
) -> Vec<Slot> {
    let mut slots = Vec::from_iter(slots);
    if let Some(most) = most.filter(|most| *most < slots.len()) {
        slots.select_nth_unstable_by_key(most, |slot| (Reverse(size(*slot)), *slot));
        slots.truncate(most);
    }
    slots
}

/// Counts crowds by one field.
pub(super) struct Counter {
    /// Of the field's plan, and the edges of its bins.
    key: Key,
    counted: Counted,
}

enum Counted {
    Users(Arc<UserGroups>),
    Rows(Rows, Cells, Arc<Axis>),
}

/// Users in each slot.
pub(super) struct Counts(pub Vec<u64>);

impl Weigh for Counts {
    fn bytes(&self) -> usize {
        size_of_val(self.0.as_slice())
    }
}

impl Counter {
    /// With `edges`, a field per user is counted in bins.
    pub fn new(scope: &Scope, field: &Field, edges: Option<&[i128]>) -> Result<Self> {
        let mut planner = scope.planner();
        Ok(match field {
            Field::PerUser(measure) => {
                let values: Values = planner.measure(measure)?.shown;
                Self {
                    key: Key::of((&values, edges)),
                    counted: Counted::Users(scope.user_groups(&values, edges)?),
                }
            }
            Field::OnRows(column, filter) => {
                let (table, _) = scope.snapshot.manifest.column(*column)?;
                let (rows, cells) = (planner.rows(table, filter)?, planner.column(*column)?);
                let (key, axis) = (Key::of((&rows, &cells)), scope.cells_axis(&cells)?);
                Self { key, counted: Counted::Rows(rows, cells, axis) }
            }
        })
    }

    pub fn axis(&self) -> &Axis {
        match &self.counted {
            Counted::Users(groups) => &groups.axis,
            Counted::Rows(.., axis) => axis,
        }
    }

    pub fn count(&self, scope: &Scope, crowd: &Rule) -> Result<Arc<Counts>> {
        let crowd = scope.planner().users(crowd)?;
        scope.cached((self.key, &crowd), || {
            let members = scope.users(&crowd)?;
            let (rows, cells, axis) = match &self.counted {
                Counted::Users(groups) => return groups.count(scope, &members).map(Counts),
                Counted::Rows(rows, cells, axis) => (rows, cells, axis),
            };
            if let Some(holders) = scope.row_holders(rows, cells)? {
                return holders.count(scope, &members).map(Counts);
            }
            let mut tally = RowTally::of_users(scope.rows_among(rows, &crowd)?);
            tally.by.push((scope.cells(cells)?, axis.clone()));
            let mut users = vec![0; axis.len()];
            let tallied = tally.run(scope)?;
            tallied.slots[0].iter().zip(tallied.users).for_each(|(slot, count)| users[*slot] = count);
            Ok(Counts(users))
        })
    }
}

/// The lowest and highest value of a number or date column, over all its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColumnSpan(pub ColumnId);

impl Question for ColumnSpan {
    type Answer = Option<(Value, Value)>;

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let data = scope.column(self.0)?;
        let Some((low, high)) = data.cells.span().filter(|_| !data.value_type.is_text()) else {
            return Ok(None);
        };
        let mut ends = scope.snapshot.values(
            data.value_type,
            &data.spellings,
            &[Some(low.into()), Some(high.into())],
        )?;
        Ok(ends.remove(0).zip(ends.remove(0)))
    }
}
