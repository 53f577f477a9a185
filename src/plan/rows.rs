//! Plans a table's columns, formulas and filters, and says which of its rows are orders.

use super::formula::{Terms, apply, blank, constant, versus};
use super::{
    Cells, Check, Days, LaterRows, Node, OfRow, Passed, Passing, Planner, RowChoice, Rows, Step, Stored,
};
use crate::model::{
    ColumnId, Comparison, DateFunction, Error, Filter, Formula, Join, Logic, Operator, Origin, Part, Result,
    RowTest, RowValue, Table, Test, Value, ValueType,
};

impl Planner<'_> {
    /// A column as questions see it: where case is ignored, each value has just one spelling.
    pub fn column(&mut self, id: ColumnId) -> Result<Cells> {
        let written = self.written_column(id)?;
        let is_merged = matches!(written.step, Step::Input(OfRow::Computed { .. }));
        Ok(match written.value_type {
            ValueType::TEXT if !is_merged => Step::Input(OfRow::Merged(written)).typed(ValueType::TEXT),
            _ => written,
        })
    }

    /// A column with every text as it was written.
    pub fn written_column(&mut self, id: ColumnId) -> Result<Cells> {
        let manifest = &self.snapshot.manifest;
        self.once(id, |planner| {
            let (table, column) = manifest.column(id)?;
            let input = match &column.origin {
                Origin::Stored => OfRow::Column(planner.stored(table), id, column.spellings.clone()),
                Origin::LookedUp { key, column: found } => planner.nested(2, |planner| {
                    let (lookup, _) = manifest.column(*found)?;
                    let own_key = lookup
                        .roles
                        .key
                        .ok_or_else(|| Error::invalid(format!("{} has no key", lookup.name)))?;
                    let [key, own_key, found] = [*key, own_key, *found].map(|id| planner.written_column(id));
                    Ok(OfRow::LookedUp {
                        tables: [table.id, lookup.id],
                        key: key?,
                        own_key: own_key?,
                        found: found?,
                    })
                })?,
                Origin::Computed(formula) => {
                    let formula = planner.nested(2, |planner| planner.formula(table, formula));
                    let formula = formula.map_err(|error| error.within(&column.name))?;
                    if formula.value_type != column.value_type {
                        return Err(Error::invalid(format!(
                            "{} no longer gives what it did; edit its formula",
                            column.name
                        )));
                    }
                    OfRow::Computed { rows: planner.stored(table), name: Some(column.name.clone()), formula }
                }
            };
            Ok(Step::Input(input).typed(column.value_type))
        })
    }

    /// A formula's value on each of a table's rows.
    pub fn cells(&mut self, table: &Table, formula: &Formula) -> Result<Cells> {
        Ok(self.stored(table).computed(self.formula(table, formula)?))
    }

    /// The rows that count and pass `filter`.
    pub fn rows(&mut self, table: &Table, filter: &Filter) -> Result<Rows> {
        self.once((table.id, filter), |planner| {
            planner.rows_so_far(table, &table.counted.clone().and(filter.clone()))
        })
    }

    /// The rows that pass `filter`, whether they count or not.
    pub fn any_rows(&mut self, table: &Table, filter: &Filter) -> Result<Rows> {
        self.choose_rows(table, filter, None)
    }

    /// The rows of orders that count and pass `filter`.
    pub(super) fn purchases(&mut self, table: &Table, counted: Filter, filter: &Filter) -> Result<Rows> {
        self.rows_so_far(table, &counted.and(filter.clone()).and(table.purchases()))
    }

    fn returns(&mut self, table: &Table) -> Result<Logic<Check<OfRow>>> {
        let Some(amount) = table.roles.amount else { return Ok(Logic::FALSE) };
        let amount = self.column(amount)?;
        let Some(order) = table.roles.order else {
            return self.passes(amount, &Test::Compare(Comparison::Less, Value::number(0))).map(Logic::Leaf);
        };
        let (rows, order) = (self.rows_so_far(table, &rows_that_make_orders(table))?, self.column(order)?);
        let date = table.roles.date.map(|date| self.column(date)).transpose()?;
        let marks = Step::Input(OfRow::Return { rows, order, amount, date }).typed(ValueType::COUNT);
        self.passes(marks, &Test::is(Some(Value::number(1)))).map(Logic::Leaf)
    }

    pub(super) fn stored(&self, table: &Table) -> Stored {
        Stored { table: table.id, revision: self.snapshot.rows_revision(table) }
    }

    fn rows_so_far(&mut self, table: &Table, filter: &Filter) -> Result<Rows> {
        let cut_off = self.as_of.filter(|as_of| match self.later_rows {
            LaterRows::Known if table.linked().is_some() => true,
            LaterRows::Known => table.days().is_some_and(|(_, last)| last > *as_of),
            LaterRows::Unknown => true,
            LaterRows::Counted => false,
        });
        self.choose_rows(table, filter, cut_off.map(|day| day.0.into()))
    }

    fn choose_rows(&mut self, table: &Table, filter: &Filter, mut last: Option<i128>) -> Result<Rows> {
        let date = table.roles.date.map(|date| self.column(date)).transpose()?;
        let (mut first, mut rest) = (None, Vec::new());
        let mut pending = vec![filter.try_map(&mut |test| table.leaf(self, test))?];
        while let Some(part) = pending.pop() {
            match part {
                Logic::Group(Join::All, parts) => pending.extend(parts.into_iter().rev()),
                Logic::Leaf(Check::Passes(
                    cells,
                    Passing { blank: false, values: Passed::Ranges(ranges) },
                )) if Some(&cells) == date.as_ref() && ranges.len() == 1 => {
                    first = first.max(Some(*ranges[0].start()));
                    last = last.into_iter().chain([*ranges[0].end()]).min();
                }
                other => rest.push(other),
            }
        }
        let days = date.zip(last).map(|(date, last)| Days { date, first, last });
        Ok(Node::new(RowChoice { stored: self.stored(table), days, rest: Logic::join(Join::All, rest) }))
    }
}

/// The rows that count, unless counting itself goes by orders.
fn rows_that_make_orders(table: &Table) -> Filter {
    if table.parts_behind(&table.counted).contains(&Part::Orders) {
        Filter::TRUE
    } else {
        table.counted.clone()
    }
}

impl Stored {
    fn computed(self, formula: Cells) -> Cells {
        match formula.step {
            Step::Input(_) => formula,
            _ => Step::Input(OfRow::Computed { rows: self, name: None, formula: formula.clone() })
                .typed(formula.value_type),
        }
    }

    /// 1 on the rows that pass, and else blank.
    pub fn marks(self, check: &Check<OfRow>) -> Cells {
        let marked = vec![(Logic::Leaf(check.clone()), constant(1.into()))];
        self.computed(Step::Case(marked, blank(ValueType::COUNT)).typed(ValueType::COUNT))
    }
}

impl Terms for &Table {
    type Term = RowValue;
    type Leaf = RowTest;
    type Input = OfRow;

    const ADDING_SKIPS_BLANKS: bool = true;

    fn term(self, planner: &mut Planner, term: &RowValue) -> Result<Cells> {
        let purchases = |planner: &mut Planner| {
            planner.nested(2, |planner| planner.purchases(self, rows_that_make_orders(self), &Filter::TRUE))
        };
        match term {
            RowValue::Column(id) => planner.column(self.column(*id)?.id),
            RowValue::Hour(date) => {
                self.check_has_times(*date)?;
                Ok(Step::Input(OfRow::Hour(planner.stored(self))).typed(ValueType::COUNT))
            }
            RowValue::NthOrder => {
                let order = self.roles.order.map(|order| planner.column(order)).transpose()?;
                Ok(Step::Input(OfRow::NthOrder { purchases: purchases(planner)?, order })
                    .typed(ValueType::COUNT))
            }
            RowValue::DaysSinceFirstOrder => {
                let date = planner.column(self.needed_date()?)?;
                let first = OfRow::FirstOrderDay { purchases: purchases(planner)?, date: date.clone() };
                apply(date, Operator::Subtract, Step::Input(first).typed(ValueType::Date), false)
            }
        }
    }

    fn leaf(self, planner: &mut Planner, leaf: &RowTest) -> Result<Logic<Check<OfRow>>> {
        Ok(Logic::Leaf(match leaf {
            RowTest::Cell(column, test) => {
                let cells = planner.column(self.column(*column)?.id)?;
                planner.passes(cells, test)?
            }
            RowTest::DaysSince(column, test) => {
                let dates = planner.column(self.column(*column)?.id)?;
                DateFunction::DaysSince.result(dates.value_type)?;
                Check::Passes(dates, Passing::of_days_since(test, planner.needed_as_of()?)?)
            }
            RowTest::Formula(formula, test) => {
                let cells = planner.cells(self, formula)?;
                planner.passes(cells, test)?
            }
            RowTest::Versus(left, comparison, right) => {
                versus(planner.formula(self, left)?, *comparison, planner.formula(self, right)?)?
            }
            RowTest::Uid(test) => Check::In(planner.uids(test)?),
            RowTest::Return => {
                return planner
                    .once((self.id, leaf), |planner| planner.nested(2, |planner| planner.returns(self)));
            }
        }))
    }
}
