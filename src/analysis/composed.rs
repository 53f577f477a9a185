//! Questions whose parts follow from one another's answers.

use std::hash::Hash;

use super::{
    Against, Attributes, Both, Count, Field, FindUsers, Overlaps, Question, Regions, Report, ReportAnswer,
    RetainedSpend, Retention, Scope, UserAnswer, UserDetail, UserValues,
};
use crate::model::{Aggregate, Decimal, Error, Function, Measure, Result, Rule, Test, UserId, Value};
use crate::table::Weigh;

const USUAL_ATTRIBUTES: usize = 3;

/// A question that comes up again and again, whose whole answer is kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recalled<Q>(pub Q);

impl<Q: Question<Answer: Clone + Weigh + Send + Sync + 'static> + Hash> Question for Recalled<Q> {
    type Answer = Q::Answer;

    fn answer(&self, scope: &Scope) -> Result<Q::Answer> {
        scope.recall(&self.0)
    }
}

/// A report, and an attribute of the first users of its top list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DetailedReport {
    pub report: Report,
    pub attribute: Option<Measure>,
    pub most_details: usize,
}

impl Question for DetailedReport {
    type Answer = (ReportAnswer, Vec<Option<Value>>);

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let answer = scope.ask(&self.report)?;
        let users = answer.top.iter().take(self.most_details).map(|found| found.user).collect();
        let details = scope.ask(&UserValues { users, measures: Vec::from_iter(self.attribute.clone()) })?;
        Ok((answer, details.concat()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RetentionGrid {
    pub counts: Against<Retention>,
    pub with_spend: bool,
}

impl Question for RetentionGrid {
    type Answer = (Both<Retention>, Option<Vec<Vec<Decimal>>>);

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let spend = self.with_spend.then(|| scope.ask(&RetainedSpend(self.counts.question.clone())));
        Ok((scope.ask(&self.counts)?, spend.transpose()?))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamedOverlaps(pub Vec<(String, Rule)>);

impl Question for NamedOverlaps {
    type Answer = (Vec<String>, Regions);

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let (names, rules) = self.0.iter().cloned().unzip();
        Ok((names, scope.ask(&Overlaps(rules))?))
    }
}

/// A crowd's mean of each measure that is a number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Means {
    pub crowd: Rule,
    pub measures: Vec<Measure>,
}

impl Question for Means {
    type Answer = Vec<Option<Decimal>>;

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let mean = |measure: &Measure| {
            if !scope.snapshot.catalog().measure_type(measure)?.is_number() {
                return Ok(None);
            }
            let report =
                Report { crowd: self.crowd.clone(), measure: Some(measure.clone()), ..Report::default() };
            Ok(scope.ask(&report)?.measure.and_then(|figures| figures.mean))
        };
        self.measures.iter().map(mean).collect()
    }
}

/// The users that a search finds, with a column for each measure.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FoundUsers {
    pub search: FindUsers,
    pub measures: Vec<Measure>,
}

impl Question for FoundUsers {
    type Answer = (Vec<(UserId, String)>, Vec<Vec<Option<Value>>>, Vec<Measure>);

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let (found, measures) = (scope.ask(&self.search)?, self.measures.clone());
        let users = found.iter().map(|(user, _)| *user).collect();
        Ok((found, scope.ask(&UserValues { users, measures: measures.clone() })?, measures))
    }
}

/// A user who had this uid. Undoing an import, or forgetting them, can take it away.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KnownUser(pub UserDetail, pub String);

impl Question for KnownUser {
    type Answer = UserAnswer;

    fn answer(&self, scope: &Scope) -> Result<UserAnswer> {
        let Self(detail, uid) = self;
        if detail.user.0 >= scope.snapshot.manifest.uids.len || scope.uids(&[detail.user])?[0] != *uid {
            return Err(Error::invalid("this uid is no longer in the project"));
        }
        scope.ask(detail)
    }
}

/// What a list of members shows unless others are chosen: a few attributes, this measure, and their orders.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UsualColumns(pub Option<Measure>);

impl Question for UsualColumns {
    type Answer = Vec<Measure>;

    fn answer(&self, scope: &Scope) -> Result<Vec<Measure>> {
        let uids = scope.snapshot.manifest.uids.len;
        let attributes = scope.ask(&Attributes)?.into_iter().filter_map(|named| match &named.field {
            Field::PerUser(attribute)
                if !named.value_type.is_text() || named.values(&scope.snapshot) <= uids / 2 =>
            {
                Some(attribute.clone())
            }
            _ => None,
        });
        let mut columns = Vec::from_iter(attributes.take(USUAL_ATTRIBUTES));
        let orders = scope.snapshot.manifest.main_activity().into_iter().flat_map(|table| {
            let count = table.roles.amount.map(|_| Measure::aggregate(table.id, Aggregate::Orders));
            count.into_iter().chain(table.roles.date.map(|date| Measure::of(table.id, Function::Max, date)))
        });
        for column in self.0.iter().cloned().chain(orders) {
            if !columns.contains(&column) {
                columns.push(column);
            }
        }
        Ok(columns)
    }
}

/// Those of the top by a score, as of now.
pub struct TopScoredAnswer {
    /// How many there are to choose from.
    pub among: u64,
    pub users: u64,
    pub sum: Option<Decimal>,
}

/// The highest by a score, among those whom it can be given to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TopScored {
    pub score: Measure,
    pub among: Rule,
    pub top: Rule,
}

impl Question for TopScored {
    type Answer = TopScoredAnswer;

    fn answer(&self, scope: &Scope) -> Result<TopScoredAnswer> {
        let scored = self.among.clone().and(Rule::test(self.score.clone(), Test::Blank).negated());
        let report = scope.ask(&Report {
            crowd: self.top.clone(),
            measure: Some(self.score.clone()),
            ..Report::default()
        })?;
        let sum = report.measure.and_then(|figures| figures.sum);
        Ok(TopScoredAnswer { among: scope.ask(&Count(scored))?, users: report.users, sum })
    }
}
