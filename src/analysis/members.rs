//! One page of a crowd's members, in any order. The crowd as a whole is never sorted.

use std::ops::Range;
use std::sync::Arc;

use super::{Question, Scope, UserValues};
use crate::bits::{Bsi, Bucket, Lanes, Place, UserSet};
use crate::engine::ranks::ranked;
use crate::model::{End, Measure, Result, Rule, UserId, Value, ValueType, limits};
use crate::table::{Spellings, Weigh};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Members {
    pub crowd: Rule,
    pub columns: Vec<Measure>,
    /// `None` is the order of entering the project, which also settles ties. Blanks come last.
    pub order: Option<(SortBy, End)>,
    pub rows: Range<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SortBy {
    Uid,
    Measure(Measure),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MembersPage {
    /// The size of the whole crowd.
    pub total: u64,
    pub users: Vec<UserId>,
    pub uids: Vec<String>,
    /// For each column, a value for each user.
    pub columns: Vec<Vec<Option<Value>>>,
}

impl Question for Members {
    type Answer = MembersPage;

    fn answer(&self, scope: &Scope) -> Result<MembersPage> {
        let members = scope.members(&self.crowd)?;
        let rows = self.rows.start..self.rows.end.min(members.len()).max(self.rows.start);
        limits::check(
            "the number of members on a page",
            (rows.end - rows.start) as usize,
            limits::MAX_GROUPS,
        )?;
        let users = match &self.order {
            None => members.slice(rows),
            Some((by, end)) => {
                let values = sort_values(scope, by, &members, *end, rows.end)?;
                sorted_page(scope, &values, &members, *end, rows)?
            }
        };
        let columns = scope.ask(&UserValues { users: users.clone(), measures: self.columns.clone() })?;
        Ok(MembersPage { total: members.len(), uids: scope.uids(&users)?, users, columns })
    }
}

fn sorted_page(
    scope: &Scope,
    values: &Bsi,
    members: &UserSet,
    end: End,
    rows: Range<u64>,
) -> Result<Vec<UserId>> {
    let among = values.with_value(members);
    let first = |count| ranked(values, scope, &among, end, count);
    let (through, before) = rayon::join(|| first(rows.end), || first(rows.start));
    let page = through?.without(&before?);
    let mut users = Vec::from_iter(page.iter());
    users.sort_by_cached_key(|user| {
        values.buckets[Bucket::of(*user)]
            .lanes()
            .get(Place::of(*user))
            .map(|value| if end == End::Top { -value } else { value })
    });
    let valued = among.len();
    users.extend(
        members
            .clone()
            .without(&among)
            .slice(rows.start.saturating_sub(valued)..rows.end.saturating_sub(valued)),
    );
    Ok(users)
}

/// Each user's place in the order of some texts.
struct Ranks(Arc<Bsi>);

impl Weigh for Ranks {
    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

/// Numbers by which the first `count` members sort as by their values: for text but labels, its place in the alphabet.
fn sort_values(scope: &Scope, by: &SortBy, members: &UserSet, end: End, count: u64) -> Result<Arc<Bsi>> {
    let (value_type, spellings, plan) = match by {
        SortBy::Uid => (ValueType::EXACT_TEXT, Spellings::stored(&scope.snapshot.manifest.uids), None),
        SortBy::Measure(measure) => {
            let measure = scope.resolve(measure)?;
            if !measure.value_type.is_text() || measure.spellings.are_labels() {
                return scope.sliced(&measure.plan);
            }
            (measure.value_type, measure.spellings.clone(), Some(measure.plan))
        }
    };
    // Each user's place among the spellings.
    let places = || {
        let values = plan.as_ref().map(|plan| scope.unsliced(plan)).transpose()?;
        scope.map_buckets(|bucket| match &values {
            Some(values) => values.lanes(bucket).into_owned(),
            None => Lanes::from_fn(|place| {
                Some(bucket.user(place).0).filter(|id| *id < spellings.len).map(i128::from)
            }),
        })
    };
    let sliced = |places: Vec<Lanes>, ranks: &[u32]| {
        let rank = |bucket: Bucket| {
            Lanes::from_fn(|place| places[bucket].get(place).map(|at| ranks[at as usize].into()))
        };
        scope.map_buckets(rank).map(|lanes| Arc::new(Bsi::new(lanes)))
    };
    // The whole order pays only for a column that is sorted by again.
    let key = ("sorted", &spellings, &plan);
    if scope.age(key)? > 0 {
        let make = || sliced(places()?, &scope.text_order(value_type, &spellings)?.ranks).map(Ranks);
        return Ok(scope.cached(key, make)?.0.clone());
    }
    let (places, mut held) = (places()?, vec![false; spellings.len as usize]);
    for place in members.iter().filter_map(|user| places[Bucket::of(user)].get(Place::of(user))) {
        held[place as usize] = true;
    }
    sliced(places, &scope.ranks_at_end(value_type, &spellings, &held, end, count as usize)?)
}
