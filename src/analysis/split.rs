//! A crowd split by one value of each user, with each group's index against the baseline.

use foldhash::HashMap;

use super::{Count, Facet, Field, Group, Question, Report, Scope, Share, index, sort_bands};
use crate::model::{Decimal, Error, Measure, Result, Rule};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Split {
    pub crowd: Rule,
    pub baseline: Option<Rule>,
    pub field: Field,
    /// A number to add up in each group.
    pub measure: Option<Measure>,
    /// How many of the largest groups to keep.
    pub most: usize,
}

#[derive(Clone, Debug)]
pub struct SplitAnswer {
    pub field: Field,
    pub users: u64,
    /// Each with its index. The largest first, unless they have an order of their own.
    pub groups: Vec<(Share, Option<Decimal>)>,
}

impl Question for Split {
    type Answer = SplitAnswer;

    fn answer(&self, scope: &Scope) -> Result<SplitAnswer> {
        let shares = |crowd: &Rule, measure: Option<Measure>, most_groups: Option<usize>| match &self.field {
            Field::PerUser(by) => {
                let report = Report {
                    crowd: crowd.clone(),
                    measure,
                    by: vec![by.clone()],
                    most_groups,
                    ..Report::default()
                };
                let answer =
                    if most_groups.is_some() { scope.ask(&report)? } else { scope.recall(&report)? };
                Ok::<_, Error>((answer.by.concat(), answer.users))
            }
            Field::OnRows(..) => {
                let facet = Facet {
                    crowd: crowd.clone(),
                    field: self.field.clone(),
                    search: String::new(),
                    limit: usize::MAX,
                };
                let held = scope.ask(&facet)?.values.into_iter().filter(|found| found.users > 0);
                let mut all = Vec::from_iter(held.map(|found| Share {
                    group: found.group,
                    users: found.users,
                    sum: None,
                    with_value: None,
                }));
                all.sort_by_cached_key(|share| share.group.key_by_size(share.users));
                all.truncate(most_groups.unwrap_or(usize::MAX));
                Ok((all, scope.ask(&Count(crowd.clone()))?))
            }
        };
        let (mut ours, users) = shares(&self.crowd, self.measure.clone(), Some(self.most))?;
        sort_bands(&mut ours, |share| &share.group);
        let (mut theirs, mut baseline_users) = (HashMap::<Group, u64>::default(), 0);
        // A field with a value for each user has no index worth its cost.
        if let Some(baseline) = self.baseline.as_ref().filter(|_| ours.len() < self.most || ours[0].users > 1)
        {
            let usual;
            (usual, baseline_users) = shares(baseline, None, None)?;
            theirs.extend(usual.into_iter().map(|share| (share.group, share.users)));
        }
        let with_index = |share: Share| {
            let index = theirs
                .get(&share.group)
                .and_then(|usual| index((share.users, users), (*usual, baseline_users)));
            (share, index)
        };
        Ok(SplitAnswer {
            field: self.field.clone(),
            users,
            groups: ours.into_iter().map(with_index).collect(),
        })
    }
}
