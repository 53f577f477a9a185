//! Sequences as rules, and what their tables must have.

use super::{
    ColumnId, Comparison, Condition, Error, Filter, Logic, Manifest, Measure, Result, RowTest, Rule,
    Sequence, SequenceStep, Table, TableKind, Test, TimeLimit, Value, ValueType, limits, same_name, text,
};

/// Whether each filter lists values of one column, and the two have none in common.
fn name_other_values(one: &Filter, other: &Filter, table: &Table) -> bool {
    let listed = |filter: &Filter| {
        let values = |part: Filter| match part {
            Logic::Leaf(RowTest::Cell(column, Test::In(values))) => Some((column, values)),
            Logic::Leaf(RowTest::Cell(column, Test::Compare(Comparison::Equal, value))) => {
                Some((column, vec![value]))
            }
            _ => None,
        };
        Vec::from_iter(filter.clone().into_conjuncts().into_iter().filter_map(values))
    };
    let (theirs, is_same) =
        (listed(other), |a: &Value, b: &Value| a == b || same_name(&a.to_string(), &b.to_string()));
    listed(one).into_iter().any(|(column, own)| {
        let is_apart = |(id, values): &(ColumnId, Vec<Value>)| {
            *id == column && !own.iter().any(|a| values.iter().any(|b| is_same(a, b)))
        };
        table.column(column).is_ok_and(|column| column.value_type != ValueType::Tags)
            && theirs.iter().any(is_apart)
    })
}

impl Table {
    /// "Bought", or where nothing is sold, any row.
    pub fn any_step(&self) -> SequenceStep {
        SequenceStep::new(self.id, self.purchases())
    }

    pub fn check_has_steps(&self) -> Result<()> {
        if self.kind == TableKind::Activity && self.roles.date.is_some() {
            return Ok(());
        }
        let lack =
            if self.kind == TableKind::Activity { "has no date column" } else { "is no activity table" };
        Err(Error::invalid(format!("a step needs rows with dates, and {} {lack}", self.name)))
    }

    /// Whether any of its rows has a time of day other than midnight.
    pub fn has_times(&self) -> bool {
        self.runs
            .iter()
            .flat_map(|run| &run.segments)
            .any(|segment| segment.times.is_some() && !segment.is_all_midnight)
    }
}

impl Condition {
    /// Its sequence, where it asks for all of the steps.
    pub fn as_all_steps(&self) -> Option<(TimeLimit, &Sequence)> {
        let Self::Measure(Measure::Steps(limit, sequence), Test::Compare(comparison, bound)) = self else {
            return None;
        };
        let is_all = *bound == Value::number(sequence.steps.len() as u64);
        (is_all && matches!(comparison, Comparison::Equal | Comparison::AtLeast))
            .then_some((*limit, sequence))
    }
}

impl Sequence {
    /// The number of steps that each user has done.
    pub fn within(&self, limit: TimeLimit) -> Measure {
        Measure::Steps(limit, Box::new(self.clone()))
    }

    /// Passes those who did so many of its steps, or more.
    pub fn done(&self, steps: usize, limit: TimeLimit) -> Rule {
        Rule::test(self.within(limit), Test::Compare(Comparison::AtLeast, Value::number(steps as u64)))
    }

    /// Passes those with a row of the first step that no row of the second follows.
    pub fn not_followed(self) -> Rule {
        Logic::Leaf(Condition::NotFollowed(Box::new(self)))
    }

    /// Makes a step `LATER` where one row, or one order, could fill both it and the step before.
    pub fn keep_apart(&mut self, step: usize, manifest: &Manifest) {
        let (before, Some(own)) =
            (step.checked_sub(1).and_then(|at| self.steps.get(at)), self.steps.get(step))
        else {
            return;
        };
        let could_share = |(before, table): (&SequenceStep, &Table)| {
            table.roles.order.is_some() || !name_other_values(&before.filter, &own.filter, table)
        };
        let before = before.filter(|before| before.table == own.table);
        self.steps[step].later = before.zip(manifest.table(own.table).ok()).is_some_and(could_share);
    }

    /// Each once, in the order of the steps.
    pub fn tables<'a>(&self, manifest: &'a Manifest) -> Result<Vec<&'a Table>> {
        let mut tables: Vec<&Table> = Vec::new();
        for step in &self.steps {
            if tables.iter().all(|known| known.id != step.table) {
                tables.push(manifest.table(step.table)?);
            }
        }
        Ok(tables)
    }

    /// The column of this name in each table.
    pub fn columns_named(&self, name: &str, manifest: &Manifest) -> Result<Vec<ColumnId>> {
        let column = |table: &Table| {
            let lacking =
                |error| Error::invalid(format!("SAME needs this column in every step, and {error}"));
            text::find_column(name, table).map_err(lacking)
        };
        self.tables(manifest)?.into_iter().map(column).collect()
    }

    /// Its column of `same`, if a chain is kept to one value.
    pub fn same_in(&self, table: &Table) -> Result<Option<ColumnId>> {
        match table.columns.iter().find(|column| self.same.contains(&column.id)) {
            None if self.same.is_empty() => Ok(None),
            None => Err(Error::invalid(format!(
                "SAME needs a column in every step, and has none of {}",
                table.name
            ))),
            Some(column) if column.value_type == ValueType::Tags => Err(Error::invalid(format!(
                "SAME needs one value on each row, and {} holds tags",
                column.name
            ))),
            Some(column) => Ok(Some(column.id)),
        }
    }

    /// Refuses what can make no chain.
    pub fn check(&self, manifest: &Manifest) -> Result<()> {
        limits::check("the number of steps", self.steps.len(), limits::MAX_STEPS)?;
        match self.steps.first() {
            None => return Err(Error::invalid("a sequence needs a step")),
            Some(first) if first.later => {
                return Err(Error::invalid("the first step has none to be LATER than"));
            }
            Some(_) => {}
        }
        for table in self.tables(manifest)? {
            table.check_has_steps()?;
            self.same_in(table)?;
        }
        Ok(())
    }
}
