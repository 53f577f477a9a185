//! All that is known of one user, and why they are in a crowd or not.

use rayon::prelude::*;

use crate::analysis::{Question, Scope, UserValues};
use crate::bits::{Bucket, Place};
use crate::model::{
    Condition, Filter, Grid, Logic, Origin, Result, Rule, TableId, TableKind, UserId, Value, ValueType,
    composed, fold_case, normalize_key,
};

/// The uids that hold a text, in any letter case; an exact match first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FindUsers {
    pub search: String,
    pub limit: usize,
}

impl Question for FindUsers {
    type Answer = Vec<(UserId, String)>;

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let key = normalize_key(&self.search);
        let (exact, part) = (composed(&key), fold_case(self.search.trim()));
        let in_bucket = |bucket: Bucket| {
            let (uids, mut found) = (
                scope
                    .snapshot
                    .chunk_once(&scope.snapshot.manifest.uids, bucket.index())?
                    .in_form(ValueType::EXACT_TEXT),
                None,
            );
            uids.for_each_holding(&exact, |at| found = found.or((uids.get(at) == exact).then_some(at)));
            Ok(found.map(|at| bucket.user(Place::at(at))))
        };
        let found = Bucket::par_all(scope.snapshot.buckets()).map(in_bucket).find_map_any(Result::transpose);
        let mut users: Vec<UserId> = Vec::from_iter(found.transpose()?);
        if users.len() < self.limit {
            let similar =
                scope.uids_where(&|uid| composed(uid) != exact && fold_case(uid).contains(&*part))?;
            users.extend(similar.iter().take(self.limit - users.len()));
        }
        Ok(users.iter().copied().zip(scope.uids(&users)?).collect())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UserDetail {
    pub user: UserId,
    pub crowd: Rule,
    /// For each table; the latest are kept.
    pub most_rows: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct UserAnswer {
    /// Whether they have a row that counts.
    pub in_everyone: bool,
    pub in_crowd: bool,
    /// Each group and condition that is switched on, in reading order.
    pub verdicts: Vec<Verdict>,
    /// Users tables first; only those where they have rows.
    pub tables: Vec<UserRows>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// As in [`crate::analysis::Step::path`].
    pub path: Vec<usize>,
    /// With its own negation, if it has one.
    pub rule: Rule,
    pub passes: bool,
    /// Their value of the measure that the rule tests.
    pub value: Option<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct UserRows {
    pub table: TableId,
    pub total: usize,
    /// The latest first, with a column for each that is not hidden.
    pub rows: Grid,
    /// For each row, whether it counts.
    pub counted: Vec<bool>,
}

impl Question for UserDetail {
    type Answer = UserAnswer;

    fn answer(&self, scope: &Scope) -> Result<UserAnswer> {
        let manifest = &scope.snapshot.manifest;
        let tables = manifest.tables_of(TableKind::Users).chain(manifest.tables_of(TableKind::Activity));
        let near =
            Scope::new(scope.snapshot.around(Bucket::of(self.user)), scope.as_of, scope.progress.clone());
        let mut tables = tables.map(|table| self.rows(scope, &near, table.id)).collect::<Result<Vec<_>>>()?;
        tables.retain(|rows| rows.total > 0);
        let mut verdicts = Vec::new();
        self.judge(scope, &self.crowd, Vec::new(), &mut verdicts)?;
        let (in_everyone, in_crowd) =
            (scope.everyone()?.contains(self.user), scope.members(&self.crowd)?.contains(self.user));
        Ok(UserAnswer { in_everyone, in_crowd, verdicts, tables })
    }
}

impl UserDetail {
    fn judge(&self, scope: &Scope, rule: &Rule, path: Vec<usize>, verdicts: &mut Vec<Verdict>) -> Result<()> {
        if rule.is_off() {
            return Ok(());
        }
        let mut inner = rule;
        while let Logic::Not(negated) = inner {
            inner = negated;
        }
        let value = match inner {
            Logic::Leaf(Condition::Measure(measure, _) | Condition::Rank { measure, .. }) => scope
                .ask(&UserValues { users: vec![self.user], measures: vec![measure.clone()] })?
                .concat()
                .remove(0),
            _ => None,
        };
        verdicts.push(Verdict {
            path: path.clone(),
            rule: rule.clone(),
            passes: scope.members(rule)?.contains(self.user),
            value,
        });
        let Logic::Group(_, parts) = inner else { return Ok(()) };
        parts
            .iter()
            .enumerate()
            .try_for_each(|(place, part)| self.judge(scope, part, [&path[..], &[place]].concat(), verdicts))
    }

    /// `near` has the rows of the user's bucket, and saves loading all the others.
    fn rows(&self, scope: &Scope, near: &Scope, table: TableId) -> Result<UserRows> {
        let table = near.snapshot.manifest.table(table)?;
        let (bucket, place, users) =
            (Bucket::of(self.user), Place::of(self.user), near.snapshot.row_users(table)?);
        let own = users.bucket(bucket).places().iter().enumerate().filter(|(_, user)| **user == place);
        let mut rows = Vec::from_iter(own.map(|(row, _)| row).rev());
        let total = rows.len();
        rows.truncate(self.most_rows);
        let mut grid = Grid::default();
        for column in table.columns.iter().filter(|column| !column.hidden && total > 0) {
            // Which of its spellings a value is shown in goes by all the rows.
            let is_respelled = match column.origin {
                Origin::Computed(_) => column.value_type.is_text(),
                _ => {
                    column.value_type == ValueType::TEXT
                        && !scope.twins(&near.column(column.id)?.spellings)?.is_empty()
                }
            };
            let data = if is_respelled { scope } else { near }.column(column.id)?;
            let cells =
                Vec::from_iter(rows.iter().map(|row| data.cells.bucket(bucket).value(*row).map(i128::from)));
            grid =
                grid.values(&column.name, scope.snapshot.values(data.value_type, &data.spellings, &cells)?);
        }
        let plan = near.rows(table, &Filter::TRUE)?;
        let counted = plan.select(bucket);
        Ok(UserRows {
            table: table.id,
            total,
            rows: grid,
            counted: rows.iter().map(|row| counted.contains(*row)).collect(),
        })
    }
}
