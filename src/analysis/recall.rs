//! Keeps whole answers to the questions that come up again and again, as those about a baseline do.

use std::hash::Hash;
use std::sync::Arc;

use super::{
    ActivityGroup, CohortValueAnswer, CrossAnswer, CrowdRows, Curve, FunnelAnswer, LadderAnswer,
    OrdersAnswer, Question, ReportAnswer, RetentionAnswer, RfmAnswer, Scope, TrendAnswer,
};
use crate::model::{Day, Result};
use crate::table::Weigh;

/// About what one line of an answer takes, with its texts and its rule.
const LINE_BYTES: usize = 512;

impl Scope {
    pub fn recall<Q>(&self, question: &Q) -> Result<Q::Answer>
    where
        Q: Question<Answer: Clone + Weigh + Send + Sync + 'static> + Hash,
    {
        // The clock is for `contacted`.
        let what = (question, self.snapshot.revision(), self.as_of, Day::today(), self.is_on_server);
        self.cached(what, || self.ask(question)).map(Arc::unwrap_or_clone)
    }
}

macro_rules! weigh_by_lines {
    ($($answer:ty => |$name:ident| $lines:expr,)*) => {$(
        impl Weigh for $answer {
            fn bytes(&self) -> usize {
                let $name = self;
                LINE_BYTES * $lines
            }
        }
    )*};
}

weigh_by_lines! {
    Vec<ActivityGroup> => |groups| groups.len(),
    CrossAnswer => |cross| (cross.rows.groups.len() + 1) * (cross.columns.groups.len() + 1),
    Curve => |curve| curve.0.len(),
    CohortValueAnswer => |value| value.cohorts.len() * (1 + value.spans.len() / 4),
    FunnelAnswer => |funnel| funnel.steps.len(),
    LadderAnswer => |ladder| ladder.rungs.len(),
    CrowdRows => |rows| rows.0.len(),
    OrdersAnswer => |orders| 4 * (1 + orders.before.iter().len()),
    ReportAnswer => |report| report.histogram.len() + report.top.len() + report.by.iter().map(Vec::len).sum::<usize>(),
    RetentionAnswer => |retention| retention.spans.len() * (1 + retention.spans.len() / 64),
    RfmAnswer => |rfm| rfm.cells.len() + rfm.segments.len(),
    TrendAnswer => |trend| trend.points.len(),
}
