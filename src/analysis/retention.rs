//! Cohorts by first period, and how many of each are active in every later one.

use super::trend::{Span, active, spans, starts};
use super::{Question, Scope};
use crate::bits::{Bucket, Words, words};
use crate::engine::groups::add_each;
use crate::model::{DateRange, Filter, Join, Period, Result, Rule, Table, TableId, limits};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Retention {
    pub table: TableId,
    pub crowd: Rule,
    /// The rows that make a user active.
    pub filter: Filter,
    pub period: Period,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RetentionAnswer {
    pub spans: Vec<Span>,
    /// For the users who began in each span: how many are active in it, in the next, and so on.
    /// The first count is the cohort's size.
    pub cohorts: Vec<Vec<u64>>,
}

impl Question for Retention {
    type Answer = RetentionAnswer;

    fn answer(&self, scope: &Scope) -> Result<RetentionAnswer> {
        let (table, members) = (scope.snapshot.manifest.table(self.table)?, scope.members(&self.crowd)?);
        let spans = spans(scope, table, DateRange::AllTime, self.period)?;
        limits::check("the number of periods in a retention grid", spans.len(), limits::MAX_COHORTS)?;
        let (active, len) = (active(scope, table, &self.filter, starts(&spans))?, spans.len());
        let visit = |counts: &mut Vec<u64>, bucket: Bucket| {
            let (mut unseen, mut cohorts) = (members.buckets()[bucket], Vec::<(usize, Box<Words>)>::new());
            active.for_each(bucket, |now, active| {
                let mut new = Box::new(*active);
                words::combine(&mut *new, Join::All, &unseen);
                words::remove(&mut unseen, active);
                cohorts.extend((!words::is_empty(&*new)).then_some((now, new)));
                let is_quiet = words::is_empty(active);
                for (first, cohort) in cohorts.iter().filter(|_| !is_quiet) {
                    counts[first * len + now] += words::count_both(&**cohort, active);
                }
            });
        };
        let counts = scope.fold_buckets(|| vec![0; len * len], visit, |all, more| add_each(all, &more))?;
        Ok(RetentionAnswer {
            cohorts: (0..len).map(|first| counts[first * len..][first..len].to_vec()).collect(),
            spans,
        })
    }
}

impl Retention {
    /// Passes those who began in `cohort` and are active in `active`.
    pub fn rule(&self, table: &Table, cohort: Span, active: Span) -> Result<Rule> {
        let began = cohort.new_rule(table, &self.filter)?;
        Ok(if cohort == active { began } else { began.and(active.active_rule(table, &self.filter)?) })
    }
}
