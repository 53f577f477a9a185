//! The crowd as the builder lays it out: rules, then exclusions.

use serde::{Deserialize, Serialize};

use crate::model::{Condition, Definition, Join, Logic, Rule, SavedCrowd, Test, Value};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sheet {
    /// Always a group, or the negation of one.
    pub rules: Rule,
    /// Users who match any of these are left out.
    pub exclusions: Vec<Rule>,
}

impl Sheet {
    /// Lays a crowd out. Negations at its end become exclusions, unless they read well as "is not".
    pub fn of(rule: Rule) -> Self {
        let mut parts = rule.into_conjuncts();
        let kept = parts.iter().rposition(|part| !reads_as_exclusion(part)).map_or(0, |last| last + 1);
        let exclusions = parts.split_off(kept).into_iter().map(Rule::negated).collect();
        let rules = match Rule::join(Join::All, parts) {
            Logic::Group(join, parts) if !parts.is_empty() => Logic::Group(join, parts),
            other => Logic::Group(Join::All, other.into_conjuncts()),
        };
        Self { rules, exclusions }
    }

    /// The crowd, in its plainest form.
    pub fn rule(&self) -> Rule {
        let Logic::Group(_, parts) = self.tree() else { return Rule::TRUE };
        let mut parts = parts.into_iter().map(plain);
        Rule::join(Join::All, parts.next().unwrap_or_default().into_conjuncts().into_iter().chain(parts))
    }

    /// The crowd with a node for each card: the rules are its first part, and each exclusion a further one.
    pub fn tree(&self) -> Rule {
        let rules = if self.has_rules() { self.rules.clone() } else { Rule::TRUE };
        let exclusions = self.exclusions.iter().map(|rule| Logic::Not(Box::new(rule.clone())));
        Logic::Group(Join::All, std::iter::once(rules).chain(exclusions).collect())
    }

    /// Whether it has no card at all.
    pub fn is_empty(&self) -> bool {
        !self.has_rules() && self.exclusions.is_empty()
    }

    /// Whether `saved` has just these rules.
    pub fn is(&self, saved: &SavedCrowd) -> bool {
        let (Definition::Rule(rule), own) = (&saved.definition, self.rule()) else { return false };
        *rule == own || Self::of(rule.clone()).rule() == own
    }

    pub fn has_rules(&self) -> bool {
        let group = if let Logic::Not(group) = &self.rules { group } else { &self.rules };
        !matches!(group, Logic::Group(_, parts) if parts.is_empty())
    }

    /// The rules that every member must pass. Rules joined in another way first become one group among them.
    pub fn required(&mut self) -> &mut Vec<Rule> {
        if !matches!(self.rules, Logic::Group(Join::All, _)) {
            let group = self.has_rules().then(|| std::mem::take(&mut self.rules));
            self.rules = Logic::Group(Join::All, Vec::from_iter(group));
        }
        match &mut self.rules {
            Logic::Group(_, parts) => parts,
            _ => unreachable!("the rules were just made a group"),
        }
    }

    /// Narrows the crowd to those who also pass `rule`.
    pub fn keep(&mut self, rule: Rule) {
        let required = self.required();
        for part in rule.into_conjuncts() {
            if !required.contains(&part) {
                required.push(part);
            }
        }
    }
}

fn plain(rule: Rule) -> Rule {
    match rule {
        Logic::Group(join, parts) => Rule::join(join, parts.into_iter().map(plain)),
        Logic::Not(inner) => plain(*inner).negated(),
        other => other,
    }
}

fn reads_as_exclusion(rule: &Rule) -> bool {
    let Logic::Not(inner) = rule else { return false };
    !matches!(
        **inner,
        Logic::Leaf(Condition::Measure(
            _,
            Test::Blank | Test::In(_) | Test::Like(_) | Test::Compare(_, Value::Text(_))
        ))
    )
}
