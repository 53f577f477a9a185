//! Why one user has the score that they have.

use crate::analysis::{Question, Scope};
use crate::engine::chosen::Chosen;
use crate::model::{Cue, Decimal, Error, Measure, MeasureId, Result, UserId, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UserReasons {
    pub score: MeasureId,
    pub user: UserId,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OwnReason {
    /// A fact is put as it holds for this user.
    pub cue: Cue,
    /// Their value of a cue that is no fact.
    pub value: Option<Value>,
    /// Their points for it, less the usual.
    pub effect: Decimal,
}

impl Question for UserReasons {
    /// Their score, and its reasons with the strongest first. `None` for a user who has no score.
    type Answer = Option<(Decimal, Vec<OwnReason>)>;

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let learnt = scope.snapshot.library.learnt(self.score);
        let learnt = learnt.ok_or_else(|| Error::invalid("this measure is no learnt score"))?;
        if self.user.0 >= scope.snapshot.manifest.uids.len {
            return Ok(None);
        }
        let users = [self.user];
        let mut chosen = Chosen::new(scope, &users);
        let mut value_of = |measure: &Measure| {
            let measure = scope.resolve(measure)?;
            let units = chosen.cells(&measure.plan)?.value(0).map(i128::from);
            Ok::<_, Error>(measure.values(scope, &[units])?.remove(0))
        };
        let Some(Value::Number(score)) = value_of(&Measure::Named(self.score))? else { return Ok(None) };
        let mut reasons = Vec::new();
        for reason in &learnt.reasons {
            let points = value_of(&reason.points)?.and_then(|points| points.as_number()).unwrap_or_default();
            let effect = points.checked_add(-reason.usual).unwrap_or_default();
            let (cue, value) = match &reason.cue {
                Cue::Fact(rule) if points == Decimal::ZERO => (Cue::Fact(rule.clone().negated()), None),
                Cue::Fact(_) => (reason.cue.clone(), None),
                cue => (cue.clone(), value_of(&cue.measure())?),
            };
            reasons.push(OwnReason { cue, value, effect });
        }
        reasons.sort_by_key(|reason| reason.effect.min(-reason.effect));
        Ok(Some((score, reasons)))
    }
}
