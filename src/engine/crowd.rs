//! Works out who is in a crowd.

use std::sync::Arc;

use super::Scope;
use super::accept::Accept;
use super::groups::UserGroups;
use super::per_user::PerUser;
use super::ranks::ranked;
use crate::bits::Bsi;
use crate::bits::{BUCKET_WORDS, Lanes, UserSet, Words, words};
use crate::model::{
    Campaigns, Condition, Day, Definition, End, Join, Logic, Measure, Result, Rule, Test, draw, draw_at,
    limits,
};
use crate::table::Key;

/// About how many questions one screen asks. A dragged threshold is gone after that many.
const ONE_SCREEN: u64 = 16;

/// A test on this few digits takes less time than getting the memory to keep its result.
const FEW_DIGITS: usize = 8;

/// Enough for the questions of one screen to share their crowds.
const RECENT_CROWDS: usize = 12;

/// Where a condition's users come from. They may include some who are not in everyone.
pub enum Source {
    Set(Arc<UserSet>),
    /// A test that has not come up before, worked out as each bucket is wanted.
    Test(PerUser, Accept),
    /// The holders of the wanted codes.
    Holders(Arc<UserGroups>, Vec<bool>),
}

impl Source {
    pub fn write(&self, bucket: usize, words: &mut Words) {
        match self {
            Self::Set(set) => *words = set.buckets()[bucket],
            Self::Test(values, accept) => {
                words.fill(0);
                values.mark(bucket, accept, words);
            }
            Self::Holders(groups, wanted) => {
                words.fill(0);
                groups.mark(bucket, wanted, words);
            }
        }
    }
}

pub enum Crowd {
    Known(Arc<UserSet>),
    Planned(Logic<Source>),
}

impl Crowd {
    pub fn write(&self, bucket: usize, words: &mut Words) {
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

fn evaluate(plan: &Logic<Source>, bucket: usize, words: &mut Words) {
    match plan {
        Logic::Leaf(source) => source.write(bucket, words),
        Logic::Off(_) => words.fill(u64::MAX),
        Logic::Not(inner) => {
            evaluate(inner, bucket, words);
            words.iter_mut().for_each(|word| *word = !*word);
        }
        Logic::Group(join, parts) => {
            words.fill(neutral(*join));
            let mut part_words = Box::new([0; BUCKET_WORDS]);
            for part in parts {
                if let Logic::Leaf(Source::Set(set)) = part {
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
    /// The users of everyone who pass a rule.
    pub fn members(&self, rule: &Rule) -> Result<Arc<UserSet>> {
        match self.crowd(rule)? {
            Crowd::Known(set) => Ok(set),
            crowd => {
                let make = || self.build_set(|bucket, words| crowd.write(bucket, words));
                self.snapshot.cache().get_or_make_briefly(self.rule_key(rule), RECENT_CROWDS, make)
            }
        }
    }

    /// The same for a single pass, which is quicker if it works out each bucket as it gets there.
    pub(crate) fn crowd(&self, rule: &Rule) -> Result<Crowd> {
        let everyone = self.everyone()?;
        if rule.is_true() {
            return Ok(Crowd::Known(everyone));
        }
        if let Some(known) = self.snapshot.cache().get_recent(self.rule_key(rule)) {
            return Ok(Crowd::Known(known));
        }
        limits::check("the number of rules", rule.conditions().len(), limits::MAX_RULES)?;
        let inner = Self { depth: rule.nested_in(self.depth)?, ..self.clone() };
        let plan = rule.try_map(&mut |condition| inner.source(condition).map(Logic::Leaf))?;
        Ok(Crowd::Planned(plan.and(Logic::Leaf(Source::Set(everyone)))))
    }

    /// A key for something that may also depend on saved crowds and named measures.
    pub(crate) fn rule_key(&self, what: impl std::hash::Hash) -> Key {
        let clock = (self.snapshot.library.campaigns != Campaigns::default()).then(Day::today);
        self.data_key((self.snapshot.library_revision(), clock, what))
    }

    pub(crate) fn source(&self, condition: &Condition) -> Result<Source> {
        let set =
            |make: &dyn Fn() -> Result<UserSet>| self.cached(self.rule_key(condition), make).map(Source::Set);
        match condition {
            Condition::Measure(measure, test) => self.measure_source(measure, test),
            Condition::Uid(test) => set(&|| self.uids_passing(test)),
            Condition::Saved { id, as_of } => {
                let inner = Self { as_of: as_of.or(self.as_of), ..self.clone() };
                let saved = self.snapshot.library.crowd(*id)?;
                match &saved.definition {
                    Definition::List(list) => set(&|| self.list_members(list)),
                    Definition::Rule(rule) => set(&|| {
                        inner
                            .members(rule)
                            .map(Arc::unwrap_or_clone)
                            .map_err(|error| error.within(&saved.name))
                    }),
                }
            }
            Condition::Rank { end, size, measure, among } => set(&|| {
                let values = self.sliced(&self.resolve(measure)?.ordered()?)?;
                let among = values.with_value(&*self.members(among)?);
                ranked(&values, self, &among, *end, size.of(among.len()))
            }),
            Condition::Sample { seed, size, among } => {
                set(&|| ranked(&*self.draws(seed)?, self, &*self.members(among)?, End::Bottom, *size))
            }
            Condition::Split { seed, from, to } => set(&|| {
                let (draws, range) =
                    (self.draws(seed)?, draw_at(*from).into()..=i128::from(draw_at(*to)) - 1);
                self.build_set(|bucket, words| draws.buckets[bucket].mark(&range, words))
            }),
            Condition::Contacted { days } => set(&|| self.contacted(*days)),
        }
    }

    fn measure_source(&self, measure: &Measure, test: &Test) -> Result<Source> {
        let measure = self.resolve(measure)?;
        let key = Key::of((measure.key, self.as_of, test));
        if let Some(set) = self.snapshot.cache().get(key) {
            return Ok(Source::Set(set));
        }
        let mut accept = self.accept(test, measure.value_type, &measure.spellings)?;
        accept.blank |= measure.zero_of_nothing && !matches!(test, Test::InBin { .. }) && accept.contains(0);
        if !measure.value_type.is_text() {
            let values = self.per_user(&measure)?;
            let age = self.age(key)?;
            if age == 0 {
                return Ok(Source::Test(values, accept));
            }
            let make = || self.build_set(|bucket, words| values.mark(bucket, &accept, words));
            let is_quick = matches!(&values, PerUser::Sliced(sliced) if sliced.depth() <= FEW_DIGITS);
            let set = if age < ONE_SCREEN || is_quick {
                self.snapshot.cache().get_or_make_briefly(key, RECENT_CROWDS, make)
            } else {
                self.cached(key, make)
            };
            return set.map(Source::Set);
        }
        let groups = self.user_groups(&measure, None)?;
        let wanted = std::iter::once(accept.blank)
            .chain((0..measure.spellings.len).map(|place| accept.contains(place.into())));
        let wanted = Vec::from_iter(wanted);
        if groups.has_bitmaps() {
            return Ok(Source::Holders(groups, wanted));
        }
        self.cached(key, || self.build_set(|bucket, words| groups.mark(bucket, &wanted, words)))
            .map(Source::Set)
    }

    /// Each user's random number under a seed.
    fn draws(&self, seed: &str) -> Result<Arc<Bsi>> {
        let dictionary = &self.snapshot.manifest.uids;
        self.cached(Key::of((seed, dictionary)), || {
            let uids = self.snapshot.texts(dictionary)?;
            Ok(Bsi::new(self.map_buckets(|bucket| {
                let draws = Vec::from_iter(uids.chunks[bucket].iter().map(|uid| draw(seed, uid)));
                Lanes::from_fn(|place| draws.get(place).map(|draw| (*draw).into()))
            })?))
        })
    }
}
