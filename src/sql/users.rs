//! The nodes of a plan that choose users.

use std::collections::BTreeSet;

use super::Writer;
use super::predicate::tree;
use super::rows::RowReader;
use super::values::UserReader;
use crate::model::{End, Error, Join, Logic, Result, Size, ValueType, composed};
use crate::plan::{Check, Everyone, OfUser, Passing, Set, SetKind, Step, Users};
use crate::table::Texts;

/// The sets that a rule stacks. The first is everyone.
struct Stack(Vec<String>);

impl Stack {
    /// A test for the users of a step.
    fn holds(&mut self, step: String) -> String {
        self.0.push(step);
        format!("(MAX(CASE WHEN part = {} THEN 1 ELSE 0 END) = 1)", self.0.len() - 1)
    }
}

impl Writer<'_> {
    /// A step with each member's uid, once.
    pub(super) fn members(&mut self, users: &Users) -> Result<String> {
        self.once(users.key(), |writer| {
            let (tests, each) = writer.each_user(&users.everyone, std::slice::from_ref(&users.rule))?;
            Ok(writer.step("members", format!("SELECT uid {each} AND {}", tree(&tests[0]))))
        })
    }

    /// A test for each rule, and the `FROM … HAVING …` that has a group for each user to try them on.
    pub(super) fn each_user(
        &mut self,
        everyone: &Everyone,
        rules: &[Logic<Check<OfUser>>],
    ) -> Result<(Vec<Logic<String>>, String)> {
        let mut stack = Stack(vec![self.everyone(everyone)?]);
        let tests = rules.iter().map(|rule| rule.try_map(&mut |check| self.stacked(check, &mut stack)));
        let tests = tests.collect::<Result<_>>()?;
        let parts =
            stack.0.iter().enumerate().map(|(part, step)| format!("SELECT uid, {part} AS part FROM {step}"));
        let parts = Vec::from_iter(parts).join("\n    UNION ALL ");
        Ok((tests, format!("FROM (\n    {parts}\n  ) AS parts GROUP BY uid\n  HAVING MIN(part) = 0")))
    }

    /// A uid may come more than once.
    pub(super) fn everyone(&mut self, everyone: &Everyone) -> Result<String> {
        let of_table = |rows: &crate::plan::Rows| {
            Ok(format!("SELECT DISTINCT uid {}", RowReader::of(rows.stored.table).finish(self, rows, None)?))
        };
        let parts: Vec<String> = everyone.iter().map(of_table).collect::<Result<_>>()?;
        if parts.is_empty() {
            return Err(Error::invalid("the project has no table with uids"));
        }
        let everyone = self.step("everyone", parts.join("\n  UNION ALL "));
        Ok(match self.unless_forgotten() {
            test if test.is_empty() || !self.lacks_forgotten => everyone,
            test => self.step("everyone", format!("SELECT uid FROM {everyone}{test}")),
        })
    }

    fn stacked(&mut self, check: &Check<OfUser>, stack: &mut Stack) -> Result<Logic<String>> {
        match check {
            Check::In(set) => return self.membership(set, &mut |step| stack.holds(step)),
            // One aggregate needs no join. Users without a value have no row, so where they pass, the set is of those who fail.
            Check::Passes(values, passing)
                if let Step::Input(OfUser::Aggregate(rows, summary)) = &values.step =>
            {
                let (step, not) = (self.aggregate(rows, summary)?, if passing.blank { "NOT " } else { "" });
                let test =
                    self.dialect.test("v", values.value_type, &Passing { blank: false, ..passing.clone() });
                let holds = Logic::Leaf(
                    stack.holds(self.step("users", format!("SELECT uid FROM {step} WHERE {not}{test}"))),
                );
                return Ok(if passing.blank { holds.negated() } else { holds });
            }
            Check::Passes(..) | Check::Versus(..) => {}
        }
        let mut reader = UserReader::default();
        let test = self.check(&mut reader, check)?;
        if reader.reads_only_uids() {
            return Ok(test);
        }
        let from = reader.finish(self.dialect, &format!("(SELECT DISTINCT uid FROM {})", stack.0[0]));
        Ok(Logic::Leaf(
            stack.holds(self.step("users", format!("SELECT uid {from}\n  WHERE {}", tree(&test)))),
        ))
    }

    /// A test on `uid`. `is_among` gives one for the users of a step, which has each once.
    pub(super) fn membership(
        &mut self,
        set: &Set,
        is_among: &mut dyn FnMut(String) -> String,
    ) -> Result<Logic<String>> {
        let (dialect, scope) = (self.dialect, self.scope);
        Ok(Logic::Leaf(match &**set {
            SetKind::Uids { passing, .. } => {
                dialect.test("uid", ValueType::Text { keep_case: true }, passing)
            }
            SetKind::Crowd(name, users) => is_among(self.members(users).map_err(|error| error.within(name))?),
            SetKind::List { list, holders, .. } => {
                let mut tests = vec![self.has_uid(scope.snapshot.texts(&list.uids)?.iter())?];
                if let Some(((column, entries), (cells, rows))) = list.values.as_ref().zip(holders.as_ref()) {
                    let passing = Passing::new(&scope.listed(*column, entries)?, cells.value_type, None)?;
                    let mut reader = RowReader::of(rows.stored.table);
                    let test = dialect.test(&reader.column(self, cells)?, cells.value_type, &passing);
                    let select = format!("SELECT DISTINCT uid {}", reader.finish(self, rows, Some(test))?);
                    tests.push(is_among(self.step("listed", select)));
                }
                return Ok(Logic::join(Join::Any, tests.into_iter().map(Logic::Leaf)));
            }
            SetKind::Rank { end, size, values, among } => is_among(self.once(set.key(), |writer| {
                let values = writer.values_of(values, among)?;
                Ok(writer.first(&values, *end, *size))
            })?),
            SetKind::Exported { groups, .. } => {
                let uids = groups.iter().map(|group| scope.frozen_uids(group)).collect::<Result<Vec<_>>>()?;
                self.has_uid(BTreeSet::from_iter(uids.iter().flatten().map(String::as_str)).into_iter())?
            }
        }))
    }

    /// A warehouse may not compose accents, so each is also named as the project has it from there.
    pub(super) fn has_uid<'a>(&self, uids: impl Iterator<Item = &'a str>) -> Result<String> {
        let (uids, snapshot) = (Vec::from_iter(uids), &self.scope.snapshot);
        let accented =
            BTreeSet::from_iter(uids.iter().filter(|uid| !uid.is_ascii()).map(|uid| composed(uid)));
        let known = (!accented.is_empty()).then(|| snapshot.texts(&snapshot.manifest.uids)).transpose()?;
        let known = known.iter().flat_map(Texts::iter);
        let others = known.filter(|uid| !accented.contains(*uid) && accented.contains(&composed(uid)));
        Ok(format!("({})", self.dialect.is_one_of("uid", uids.iter().copied().chain(others))))
    }

    /// A warehouse does not know which uid came first, so ties go to the lowest.
    fn first(&mut self, values: &str, end: End, size: Size) -> String {
        const BILLION: u64 = 1_000_000_000;
        let rows = format!("FROM {values} WHERE v IS NOT NULL");
        let order = format!(
            "ORDER BY v{}, {}",
            if end == End::Top { " DESC" } else { "" },
            self.dialect.bytewise("uid")
        );
        let select = match size {
            Size::Users(count) => format!("SELECT uid {rows}\n  {order} LIMIT {}", count.min(1 << 60)),
            Size::Percent(_) => format!(
                "SELECT uid FROM (\n    SELECT uid, row_number() OVER ({order}) AS nth, COUNT(*) OVER () AS total\n    \
                 {rows}\n  ) AS ranked WHERE (nth - 1) * {BILLION} < total * {}",
                size.of(BILLION)
            ),
        };
        self.step("first", select)
    }
}
