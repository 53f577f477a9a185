//! Who a crowd's people are and what they buy, beside a baseline.

use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::facet::{Counter, Counts, largest};
use super::{Attributes, Field, Group, MOST_BANDS, NamedField, Question, Scope, percent, sort_bands};
use crate::bits::Slot;
use crate::model::{ColumnId, Decimal, Filter, Join, Part, Result, Rule, TableKind, ValueType};

/// What sets a crowd apart is this many standard errors from the baseline, or more.
const CONFIDENCE: f64 = 2.5;
const FEWEST_USERS: u64 = 5;
const MOST_TRAITS: usize = 12;
const MOST_TRAITS_PER_FIELD: usize = 3;
/// A column with more values than this, and one for every other user, names people and groups none.
const MANY_VALUES: u32 = 50;

/// The fields that a profile shows unless others are chosen: attributes, then what is bought.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ProfileFields;

impl Question for ProfileFields {
    type Answer = Vec<NamedField>;

    fn answer(&self, scope: &Scope) -> Result<Vec<NamedField>> {
        let manifest = &scope.snapshot.manifest;
        let mut fields = scope.ask(&Attributes)?;
        fields.retain(|named| {
            let values = named.values(&scope.snapshot);
            matches!(named.field, Field::OnRows(..)) || values <= MANY_VALUES.max(manifest.uids.len / 2)
        });
        for table in
            manifest.tables_of(TableKind::Activity).filter(|table| table.roles.tag_and_value.is_none())
        {
            let bought = table.product_columns().into_iter().take(3);
            fields.extend(bought.map(|column| NamedField::new(column, Field::of_rows(table, column))));
        }
        Ok(fields)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    pub crowd: Rule,
    pub baseline: Rule,
    pub fields: Vec<NamedField>,
    /// How many of each field's values to list: the commonest in the crowd.
    pub most_values: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProfileAnswer {
    pub users: u64,
    pub baseline_users: u64,
    pub fields: Vec<FieldProfile>,
    /// What sets the crowd apart, strongest first, each with its place in `fields`. Tiny groups,
    /// differences within chance, and what the crowd's own rules name are left out.
    pub traits: Vec<(usize, ValueShare)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldProfile {
    pub field: NamedField,
    /// Text with the most users first; bands, and numbers and dates in bins, in order.
    pub values: Vec<ValueShare>,
    pub values_left_out: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ValueShare {
    pub group: Group,
    pub users: u64,
    pub baseline_users: u64,
    /// In percent, as is the baseline's.
    pub share: Option<Decimal>,
    pub baseline_share: Option<Decimal>,
    /// The share over the baseline's share, times 100.
    pub index: Option<Decimal>,
    pub rule: Rule,
}

impl Question for Profile {
    type Answer = ProfileAnswer;

    fn answer(&self, scope: &Scope) -> Result<ProfileAnswer> {
        let sizes = (scope.members(&self.crowd)?.len(), scope.members(&self.baseline)?.len());
        let own_parts = scope.snapshot.library.active_parts_behind(&self.crowd);
        let own_columns = HashSet::from_iter(own_parts.iter().copied().filter_map(Part::column));
        let profile = |named: &NamedField| {
            let columns = match (&named.field, named.column) {
                (Field::PerUser(measure), None) => scope
                    .snapshot
                    .library
                    .active_parts_behind(measure)
                    .into_iter()
                    .filter_map(Part::column)
                    .collect(),
                (_, column) => Vec::from_iter(column),
            };
            let own = match &named.field {
                _ if !columns.iter().any(|column| own_columns.contains(column)) => Own::Nothing,
                Field::OnRows(column, _) => own_values(scope, *column, &own_parts)?,
                Field::PerUser(_) => Own::Everything,
            };
            self.field(scope, named, sizes, &own)
        };
        // A thread that waits on one field takes up another on top of its stack, so only a few go side by side.
        let batches =
            self.fields.chunks(16).map(|fields| fields.par_iter().map(profile).collect::<Result<Vec<_>>>());
        let (fields, traits): (Vec<_>, Vec<_>) =
            batches.collect::<Result<Vec<_>>>()?.into_iter().flatten().unzip();
        let placed = |(place, traits): (usize, Traits)| {
            traits.into_iter().map(move |(strength, share)| (strength, (place, share)))
        };
        let traits = strongest(traits.into_iter().enumerate().flat_map(placed).collect(), MOST_TRAITS);
        let traits = traits.into_iter().map(|(_, found)| found).collect();
        Ok(ProfileAnswer { users: sizes.0, baseline_users: sizes.1, fields, traits })
    }
}

/// How much of a field the crowd's own rules go by. That sets it apart by definition, and is passed over.
enum Own {
    Nothing,
    /// The users of the values that the rules name, in each slot.
    Values(Arc<Counts>),
    Everything,
}

/// A user has many rows, so the other values of a column that the rules only test are still news.
fn own_values(scope: &Scope, column: ColumnId, parts: &[Part]) -> Result<Own> {
    let tested = |part: &Part| match part {
        Part::CellTest(id, test) if *id == column => Some(Filter::cell(column, (*test).clone())),
        _ => None,
    };
    let tests = Vec::from_iter(parts.iter().filter_map(tested));
    if tests.len() < parts.iter().filter(|part| part.column() == Some(column)).count() {
        return Ok(Own::Everything);
    }
    let named = Counter::new(scope, &Field::OnRows(column, Filter::join(Join::Any, tests)), None)?;
    named.count(scope, &Rule::TRUE).map(Own::Values)
}

impl Own {
    fn has(&self, slot: Slot) -> bool {
        match self {
            Self::Nothing => false,
            Self::Values(users) => users.0[slot] > 0,
            Self::Everything => true,
        }
    }
}

/// Values, each with its [`strength`].
type Traits = Vec<(f64, ValueShare)>;

impl Profile {
    fn field(
        &self,
        scope: &Scope,
        named: &NamedField,
        sizes: (u64, u64),
        own: &Own,
    ) -> Result<(FieldProfile, Traits)> {
        let edges = match &named.field {
            Field::PerUser(measure) => scope.readable_edges(&scope.resolve(measure)?)?,
            Field::OnRows(..) => None,
        };
        let counter = Counter::new(scope, &named.field, edges.as_ref().map(|edges| edges.0.as_slice()))?;
        let (ours, theirs) = (counter.count(scope, &self.crowd)?, counter.count(scope, &self.baseline)?);
        let shares = |slots: &[Slot]| -> Result<Vec<ValueShare>> {
            let share = |(group, slot): (Group, &Slot)| {
                let rule = named.field.rule(&scope.snapshot.manifest, group.test.clone())?;
                Ok(ValueShare::new(group, rule, (ours.0[*slot], theirs.0[*slot]), sizes))
            };
            counter.axis().groups(scope, slots)?.into_iter().zip(slots).map(share).collect()
        };
        let present = || Slot::all(ours.0.len()).filter(|slot| ours.0[*slot] + theirs.0[*slot] > 0);
        let may_be_bands = named.value_type.is_text() && present().count() <= MOST_BANDS;
        let most = Some(self.most_values).filter(|_| edges.is_none() && !may_be_bands);
        let mut values = shares(&largest(present(), |slot| ours.0[slot], most))?;
        values.sort_by_cached_key(|value| {
            value.group.key_by_size(named.value_type.is_text().then_some(value.users))
        });
        if may_be_bands && !sort_bands(&mut values, |value| &value.group) {
            values.truncate(self.most_values);
        }
        let values_left_out = present().count() - values.len();

        // A crowd that is only better known than the baseline would otherwise stand out in every value.
        let is_attribute = matches!(named.field, Field::PerUser(_)) && named.value_type != ValueType::Tags;
        let has_choices = present().filter(|slot| *slot != Slot::BLANK).count() > 1;
        let known = if is_attribute && has_choices {
            (sizes.0 - ours.0[Slot::BLANK], sizes.1 - theirs.0[Slot::BLANK])
        } else {
            sizes
        };
        let scored = Slot::filled(ours.0.len()).filter(|slot| !own.has(*slot)).filter_map(|slot| {
            let counts = (ours.0[slot], theirs.0[slot]);
            let (shown, among_known) = (strength(counts, sizes)?, strength(counts, known)?);
            (shown * among_known > 0.0).then(|| (shown.abs().min(among_known.abs()), slot))
        });
        let (strengths, slots): (Vec<f64>, Vec<Slot>) =
            strongest(scored.collect(), MOST_TRAITS_PER_FIELD).into_iter().unzip();
        let traits = strengths.into_iter().zip(shares(&slots)?).collect();
        Ok((FieldProfile { field: named.clone(), values_left_out, values }, traits))
    }
}

fn strongest<T>(mut scored: Vec<(f64, T)>, most: usize) -> Vec<(f64, T)> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.truncate(most);
    scored
}

/// The difference in shares, in standard errors, where it is neither tiny nor likely chance.
/// This only ranks; no figure shown comes from it.
fn strength((ours, theirs): (u64, u64), (our_size, their_size): (u64, u64)) -> Option<f64> {
    let (share, usual) = (ours as f64 / our_size as f64, theirs as f64 / their_size as f64);
    let pooled = (ours + theirs) as f64 / (our_size + their_size) as f64;
    let errors = (share - usual).abs() / (pooled * (1.0 - pooled) / our_size as f64).sqrt();
    let is_sizeable =
        (ours as f64).max(usual * our_size as f64) >= FEWEST_USERS as f64 && share.max(usual) >= 0.01;
    let differs = share > usual * 1.1 || share < usual / 1.1;
    (is_sizeable && differs && errors >= CONFIDENCE).then_some(errors.copysign(share - usual))
}

impl ValueShare {
    fn new(
        group: Group,
        rule: Rule,
        (users, baseline_users): (u64, u64),
        (size, baseline_size): (u64, u64),
    ) -> Self {
        let (share, baseline_share) = (percent(users, size), percent(baseline_users, baseline_size));
        Self {
            group,
            users,
            baseline_users,
            share,
            baseline_share,
            index: index((users, size), (baseline_users, baseline_size)),
            rule,
        }
    }
}

/// One share over another, times 100. Each is given as a part and its whole.
pub fn index((part, whole): (u64, u64), (baseline_part, baseline_whole): (u64, u64)) -> Option<Decimal> {
    percent(part * baseline_whole, baseline_part * whole)
}
