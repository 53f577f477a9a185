//! The server of a linked project: it is asked what a sample cannot answer.

mod extract;
mod link;
mod report;
mod steps;

pub use extract::Extract;
pub use link::{Link, Login};

use std::any::Any;

use crate::analysis::{Count, Report, Steps};
use crate::bits::UserSet;
use crate::engine::{Remote, Scope};
use crate::model::{Error, Result};
use crate::plan::Set;
use crate::sql;
use link::first_cells;

impl Remote for Link {
    fn ranked(&self, scope: &Scope, set: &Set) -> Result<UserSet> {
        let connection = self.connect(scope)?;
        let uids = first_cells(&connection, &sql::linked::ranked(scope, set, connection.dialect())?)?;
        let uids = foldhash::HashSet::from_iter(uids);
        scope.uids_where(&|uid| uids.contains(uid))
    }

    fn answer(&self, sample: &Scope, question: &dyn Any) -> Result<Box<dyn Any>> {
        if let Some(Count(crowd)) = question.downcast_ref() {
            let asked = Report { crowd: crowd.clone(), ..Report::default() };
            Ok(Box::new(report::answer(self, sample, &asked)?.users))
        } else if let Some(asked) = question.downcast_ref::<Steps>() {
            Ok(Box::new(steps::answer(self, sample, asked)?))
        } else {
            let asked =
                question.downcast_ref().ok_or_else(|| Error::invalid("the server cannot be asked this"))?;
            Ok(Box::new(report::answer(self, sample, asked)?))
        }
    }
}
