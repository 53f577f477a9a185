//! Shares an export's users out by a label.

use super::draws::sample;
use crate::analysis::{Report, Scope};
use crate::bits::UserSet;
use crate::contact::Gate;
use crate::model::export::{Request, Segments};
use crate::model::{
    Error, Expression, Join, Logic, Measure, Result, Rule, Size, Test, Value, ValueType, limits, same_name,
    text,
};

const MAX_SEGMENTS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    pub name: String,
    /// Its hold-out among them.
    pub users: UserSet,
    /// Those who pass its rules, and whom a segment above it has.
    pub lost: u64,
    pub over_cap: u64,
}

/// A label's value, and who would have it were it the first.
type Named = (Value, Option<Rule>);

/// A `CASE` has all its names, though nobody bear one. Any other measure has the crowd's values.
fn names(scope: &Scope, crowd: &Rule, label: &Measure) -> Result<Vec<Named>> {
    if let Measure::Formula(formula) = scope.snapshot.library.expand(label)?
        && let Expression::Case(branches, _) = &*formula
        && formula.results().iter().all(|result| matches!(result, Expression::Text(_) | Expression::Blank))
    {
        let mut names: Vec<Named> = Vec::new();
        for result in formula.results() {
            let Expression::Text(name) = result else { continue };
            let rules = branches.iter().filter(|(_, own)| own == result).map(|(rule, _)| rule.clone());
            if !names.iter().any(|(own, _)| same_name(&own.to_string(), name)) {
                names.push((Value::Text(name.clone()), Some(Logic::Group(Join::Any, rules.collect()))));
            }
        }
        return Ok(names);
    }
    let (crowd, by) = (crowd.clone(), vec![label.clone()]);
    let report =
        scope.ask(&Report { crowd, by, most_groups: Some(MAX_SEGMENTS + 2), ..Report::default() })?;
    Ok(report.by.concat().into_iter().filter_map(|share| Some((share.group.value?, None))).collect())
}

/// In the label's order.
pub(super) fn share_out(
    scope: &Scope,
    request: &Request,
    gate: &Gate,
    users: &UserSet,
) -> Result<Vec<Segment>> {
    let Some(Segments { label, caps, .. }) = &request.segments else { return Ok(Vec::new()) };
    if scope.snapshot.catalog().measure_type(label)? == ValueType::Tags {
        return Err(Error::invalid(
            "a user can have several tags, so they make no segments; make a label of them",
        ));
    }
    let mut names = names(scope, &request.crowd, label)?;
    limits::check("the number of segments", names.len(), MAX_SEGMENTS)?;
    // A name may go into a file's.
    names.retain(|(name, _)| !gate.bars(&name.to_string()));
    let known = Vec::from_iter(names.iter().map(|(name, _)| name.to_string()));
    // A cap that has lost its segment would let everyone through.
    for (name, _) in caps.iter().filter(|(name, _)| !known.iter().any(|own| same_name(own, name))) {
        let holders = Rule::test(label.clone(), Test::is(Some(Value::Text(name.clone()))));
        if scope.members(&holders).is_ok_and(|holders| !holders.is_empty()) {
            continue;
        }
        return Err(text::no_such("segment", name, known.iter().map(String::as_str)));
    }
    let (mut rest, mut segments) = (users.clone(), Vec::new());
    for ((value, rules), name) in names.into_iter().zip(known) {
        let holders = scope.members(&Rule::test(label.clone(), Test::is(Some(value))))?;
        let taken = rest.clone().joined(Join::All, &holders);
        rest = rest.without(&taken);
        let passing = rules.map(|rule| scope.members(&rule)).transpose()?;
        let lost = passing.map_or(0, |passing| passing.common(users) - passing.common(&taken));
        let users = match caps.iter().find(|(own, _)| same_name(own, &name)) {
            Some((_, cap)) => sample(scope, &taken, Size::Users(*cap), &request.seed)?,
            None => taken.clone(),
        };
        segments.push(Segment { name, lost, over_cap: taken.len() - users.len(), users });
    }
    Ok(segments)
}
