//! Plans rules: everyone, and the checks and sets that choose among them.

use super::formula::versus;
use super::{Check, Everyone, Node, OfUser, Passing, Planner, Set, SetKind, Step, UserChoice, Users, Values};
use crate::model::{
    Condition, CrowdId, Day, Definition, End, Error, Filter, List, Logic, Result, Rule, Size, TableKind,
    Test, Value, ValueType, draw_at, limits,
};

impl Planner<'_> {
    /// The users of everyone who pass a rule.
    pub fn users(&mut self, rule: &Rule) -> Result<Users> {
        self.once(rule, |planner| {
            limits::check("the number of rules", rule.conditions().len(), limits::MAX_RULES)?;
            let checks = |planner: &mut Self| {
                rule.try_map(&mut |condition| planner.condition(condition).map(Logic::Leaf))
            };
            Ok(Node::new(UserChoice {
                everyone: planner.everyone()?,
                rule: planner.nested(rule.depth() + 2, checks)?,
            }))
        })
    }

    pub fn everyone(&mut self) -> Result<Everyone> {
        let manifest = &self.snapshot.manifest;
        self.once((), |planner| {
            let tables = manifest.tables_of(TableKind::Users).chain(manifest.tables_of(TableKind::Activity));
            tables.map(|table| planner.rows(table, &Filter::TRUE)).collect::<Result<_>>().map(Node::new)
        })
    }

    pub fn condition(&mut self, condition: &Condition) -> Result<Check<OfUser>> {
        let set = |kind| Ok(Check::In(Node::new(kind)));
        match condition {
            Condition::Measure(measure, test) => {
                let values = self.measure(measure)?.under(test);
                self.passes(values, test)
            }
            Condition::Versus(left, comparison, right) => {
                versus(self.measure(left)?.compared, *comparison, self.measure(right)?.compared)
            }
            Condition::Uid(test) => self.uids(test).map(Check::In),
            Condition::Saved { id, as_of } => {
                self.on_day(*as_of, |planner| planner.saved(*id)).map(Check::In)
            }
            Condition::Rank { end, size, measure, among } => {
                let values = self.measure(measure)?.shown;
                if values.value_type.is_text() {
                    return Err(Error::invalid("users are ranked by a number or a date, and this is text"));
                }
                set(SetKind::Rank { end: *end, size: *size, values, among: self.users(among)? })
            }
            Condition::Sample { seed, size, among } => {
                let (size, values) = (Size::Users(*size), self.draws(seed));
                set(SetKind::Rank { end: End::Bottom, size, values, among: self.users(among)? })
            }
            Condition::NotFollowed(sequence) => {
                let marks = self.not_followed(sequence)?;
                self.passes(marks, &Test::is(Some(Value::number(1))))
            }
            Condition::Split { seed, from, to } => {
                let [from, last] = [draw_at(*from) as i64, draw_at(*to) as i64 - 1].map(Value::number);
                self.passes(self.draws(seed), &Test::Between(from, last))
            }
            Condition::Exported { campaign, held_out, group } => {
                let groups =
                    self.snapshot.library.campaigns.groups_of(campaign, *held_out, group.as_deref())?;
                let groups = groups.into_iter().map(|group| group.members.clone()).collect();
                set(SetKind::Exported { groups, uids: self.snapshot.uids_revision() })
            }
            Condition::Contacted { days } => {
                let since = Day(Day::today().0.saturating_sub_unsigned(*days)).plus(1);
                let groups = self.snapshot.library.campaigns.contacted_since(since).cloned().collect();
                set(SetKind::Exported { groups, uids: self.snapshot.uids_revision() })
            }
        }
    }

    pub(super) fn uids(&self, test: &Test) -> Result<Set> {
        Ok(Node::new(SetKind::Uids { passing: Passing::of_uids(test)?, uids: self.snapshot.uids_revision() }))
    }

    fn saved(&mut self, id: CrowdId) -> Result<Set> {
        let saved = self.snapshot.library.crowd(id)?;
        self.once(id, |planner| match &saved.definition {
            Definition::List(list) => planner.list(list),
            Definition::Rule(rule) => {
                let users = planner.users(rule).map_err(|error| error.within(&saved.name))?;
                Ok(Node::new(SetKind::Crowd(saved.name.clone(), users)))
            }
        })
    }

    pub fn list(&mut self, list: &List) -> Result<Set> {
        let snapshot = self.snapshot;
        // Any row will do, counted or not: an address that was theirs once is still theirs.
        let holders = list.values.as_ref().map(|(column, _)| {
            let (table, _) = snapshot.manifest.column(*column)?;
            Ok::<_, Error>((self.column(*column)?, self.any_rows(table, &Filter::TRUE)?))
        });
        let (uids, salt) = (snapshot.uids_revision(), snapshot.library.campaigns.forgotten.salt().to_owned());
        Ok(Node::new(SetKind::List { list: list.clone(), uids, holders: holders.transpose()?, salt }))
    }

    fn draws(&self, seed: &str) -> Values {
        Step::Input(OfUser::Draw { seed: seed.to_owned(), uids: self.snapshot.uids_revision() })
            .typed(ValueType::COUNT)
    }
}
