//! Works out who is in a crowd.

use std::hash::Hash;
use std::sync::Arc;

use super::Scope;
use super::accept::Accept;
use super::groups::UserGroups;
use super::per_user::{PerUser, streamed};
use super::ranks::ranked;
use crate::bits::{BUCKET_WORDS, Bucket, UserSet, Words, words};
use crate::model::{Error, Join, Logic, Result, Size};
use crate::plan::{Check, Everyone, OfUser, Passed, Passing, Set, SetKind, Step, Users, Values};
use crate::table::Key;

/// About how many questions one screen asks. A dragged threshold is gone after that many.
const ONE_SCREEN: u64 = 16;

/// A test on this few digits takes less time than getting the memory to keep its result.
const FEW_DIGITS: usize = 8;

/// Enough for the questions of one screen to share their crowds.
const RECENT_CROWDS: usize = 12;

/// Marks the users who pass one check. They may include some who are not in everyone.
pub enum Marker {
    Set(Arc<UserSet>),
    /// A test that has not come up before, worked out as each bucket is wanted.
    Test(PerUser, Accept),
    /// The holders of the wanted codes.
    Holders(Arc<UserGroups>, Vec<bool>),
}

impl Marker {
    pub fn write(&self, bucket: Bucket, words: &mut Words) {
        match self {
            Self::Set(set) => *words = set.buckets()[bucket],
            Self::Test(values, accept) => {
                words.fill(0);
                values.mark(bucket, accept, words);
            }
            Self::Holders(groups, wanted) => {
                words.fill(0);
                groups.mark(bucket, |code| wanted[code], words);
            }
        }
    }
}

pub enum Crowd {
    Known(Arc<UserSet>),
    Planned(Logic<Marker>),
}

impl Crowd {
    pub fn write(&self, bucket: Bucket, words: &mut Words) {
        match self {
            Self::Known(set) => *words = set.buckets()[bucket],
            Self::Planned(plan) => evaluate(plan, bucket, words),
        }
    }
}

/// What a group of no parts holds for.
pub fn neutral(join: Join) -> u64 {
    if join == Join::All { u64::MAX } else { 0 }
}

fn evaluate(plan: &Logic<Marker>, bucket: Bucket, words: &mut Words) {
    match plan {
        Logic::Leaf(marker) => marker.write(bucket, words),
        Logic::Off(_) => words.fill(u64::MAX),
        Logic::Not(inner) => {
            evaluate(inner, bucket, words);
            words.iter_mut().for_each(|word| *word = !*word);
        }
        Logic::Group(join, parts) => {
            words.fill(neutral(*join));
            let mut part_words = Box::new([0; BUCKET_WORDS]);
            for part in parts {
                if let Logic::Leaf(Marker::Set(set)) = part {
                    words::combine(words, *join, &set.buckets()[bucket]);
                } else {
                    evaluate(part, bucket, &mut part_words);
                    words::combine(words, *join, &*part_words);
                }
            }
        }
    }
}

impl Scope {
    pub(crate) fn users(&self, users: &Users) -> Result<Arc<UserSet>> {
        match self.by_bucket(users)? {
            Crowd::Known(set) => Ok(set),
            crowd => self.briefly(users, || self.build_set(|bucket, words| crowd.write(bucket, words))),
        }
    }

    pub(super) fn by_bucket(&self, users: &Users) -> Result<Crowd> {
        let everyone = self.owners_of_any(&users.everyone)?;
        if users.rule.is_true() {
            return Ok(Crowd::Known(everyone));
        }
        if let Some(known) = self.snapshot.cache().get_recent(self.key(users)) {
            return Ok(Crowd::Known(known));
        }
        let markers = users.rule.try_map(&mut |check| self.marker(check).map(Logic::Leaf))?;
        Ok(Crowd::Planned(markers.and(Logic::Leaf(Marker::Set(everyone)))))
    }

    pub(super) fn owners_of_any(&self, tables: &Everyone) -> Result<Arc<UserSet>> {
        self.cached(tables, || {
            let mut everyone = UserSet::empty(self.snapshot.buckets());
            // Users tables come first: they often cover all, and then no other need be loaded.
            for rows in tables.iter() {
                if everyone.len() == u64::from(self.snapshot.manifest.uids.len) {
                    break;
                }
                everyone = everyone.joined(Join::Any, &self.owners(&self.row_picker(rows)?)?);
            }
            Ok(everyone)
        })
    }

    fn briefly(&self, what: impl Hash, make: impl FnOnce() -> Result<UserSet>) -> Result<Arc<UserSet>> {
        self.snapshot.cache().get_or_make_briefly(self.key(what), RECENT_CROWDS, make)
    }

    pub(crate) fn set(&self, set: &Set) -> Result<Arc<UserSet>> {
        self.cached(set, || match &**set {
            SetKind::Uids { passing, .. } => self.uids_passing(passing),
            SetKind::Crowd(name, users) => {
                self.users(users).map(Arc::unwrap_or_clone).map_err(|error| error.within(name))
            }
            SetKind::List { list, .. } => self.list_members(list),
            SetKind::Rank { size: Size::Users(_), .. } if self.snapshot.manifest.sample().is_some() => {
                self.remote()?.ranked(self, set)
            }
            SetKind::Rank { end, size, values, among } => {
                let values = self.sliced(values)?;
                let among = values.with_value(&*self.users(among)?);
                ranked(&values, self, &among, *end, size.of(among.len()))
            }
            SetKind::Exported { groups, .. } => {
                groups.iter().try_fold(UserSet::empty(self.snapshot.buckets()), |all, group| {
                    Ok(all.joined(Join::Any, &self.frozen_members(group)?))
                })
            }
        })
    }

    pub(crate) fn marker(&self, check: &Check<OfUser>) -> Result<Marker> {
        let key = Key::of(check);
        if let Some(set) = self.snapshot.cache().get(self.key(key)) {
            return Ok(Marker::Set(set));
        }
        match check {
            Check::In(set) => self.set(set).map(Marker::Set),
            Check::Passes(values, passing) if values.value_type.is_text() => {
                self.text_marker(key, values, passing)
            }
            // A formula's values are kept only once they come up again, as under a dragged threshold.
            Check::Passes(values, passing) if is_kept_at_once(values) || self.age(values)? > 0 => {
                match self.range_marker(key, values, passing) {
                    // Values that are too long to keep can still be compared, as they were the first time.
                    Err(Error::TooLarge { .. }) => self.formula_marker(key, check),
                    marker => marker,
                }
            }
            Check::Passes(..) | Check::Versus(..) => self.formula_marker(key, check),
        }
    }

    fn formula_marker(&self, key: Key, check: &Check<OfUser>) -> Result<Marker> {
        let make = || self.snapshot.cache().get_recent(self.key(key)).map(Arc::unwrap_or_clone);
        let make = || make().map_or_else(|| self.work_out_check(check), Ok);
        if self.age(key)? < ONE_SCREEN { self.briefly(key, make) } else { self.cached(key, make) }
            .map(Marker::Set)
    }

    fn range_marker(&self, key: Key, values: &Values, passing: &Passing) -> Result<Marker> {
        let (accept, values, age) = (self.accept(passing, values)?, self.per_user(values)?, self.age(key)?);
        if age == 0 {
            return Ok(Marker::Test(values, accept));
        }
        let make = || self.build_set(|bucket, words| values.mark(bucket, &accept, words));
        let is_quick = matches!(&values, PerUser::Sliced(sliced) if sliced.depth() <= FEW_DIGITS);
        if age < ONE_SCREEN || is_quick { self.briefly(key, make) } else { self.cached(key, make) }
            .map(Marker::Set)
    }

    fn text_marker(&self, key: Key, values: &Values, passing: &Passing) -> Result<Marker> {
        let Passed::Text(test) = &passing.values else { return self.range_marker(key, values, passing) };
        let marks = self.spellings_passing(test, values.value_type, &self.spellings(values)?)?;
        let is_wanted =
            |code: usize| code.checked_sub(1).map_or(passing.blank, |at| words::contains(&marks, at));
        let groups = self.user_groups(values, None)?;
        if groups.has_bitmaps() {
            let wanted = (0..groups.axis.codes()).map(is_wanted).collect();
            return Ok(Marker::Holders(groups, wanted));
        }
        self.cached(key, || self.build_set(|bucket, words| groups.mark(bucket, is_wanted, words)))
            .map(Marker::Set)
    }
}

/// It needs no working out, or else is a score, which takes too long to work out twice.
fn is_kept_at_once(values: &Values) -> bool {
    matches!(values.step, Step::Input(_)) || streamed(values).is_some() || ends_in_a_curve(values)
}

fn ends_in_a_curve(values: &Values) -> bool {
    match &values.step {
        Step::Rounded(inner) => ends_in_a_curve(inner),
        Step::Case(branches, _) => branches.first().is_some_and(|(_, result)| ends_in_a_curve(result)),
        step => matches!(step, Step::OfNumber(..)),
    }
}
