//! Plans sequences: each step's rows, on a clock that all of them share.

use super::{Cells, Chain, ChainStep, Clock, Node, OfRow, OfUser, Planner, Step, Values};
use crate::model::{
    CALENDAR, DateRange, Error, Offsets, Result, Sequence, Table, TimeLimit, TimeUnit, ValueType,
};

impl Planner<'_> {
    pub(super) fn longest_chain(&mut self, sequence: &Sequence, limit: TimeLimit) -> Result<OfUser> {
        let (chain, window) = self.limited_chain(sequence, limit)?;
        Ok(OfUser::Longest(chain, window))
    }

    /// 1 for those who pass, and else blank.
    pub(super) fn not_followed(&mut self, sequence: &Sequence) -> Result<Values> {
        if sequence.steps.len() != 2 {
            return Err(Error::invalid("not_followed takes two steps"));
        }
        Ok(Step::Input(OfUser::NotFollowed(self.chain(sequence)?)).typed(ValueType::COUNT))
    }

    /// With the limit in ticks of its clock.
    pub fn limited_chain(&mut self, sequence: &Sequence, limit: TimeLimit) -> Result<(Node<Chain>, i64)> {
        let (chain, tables) = (self.chain(sequence)?, sequence.tables(&self.snapshot.manifest)?);
        match tables.iter().find(|table| !table.has_times()) {
            Some(table) if limit.unit != TimeUnit::Day => Err(Error::invalid(format!(
                "{} has no time of day, so its steps go by days and not by {}s",
                table.name,
                limit.unit.name()
            ))),
            _ => Ok((chain.clone(), limit.millis() / chain.clock.tick())),
        }
    }

    fn chain(&mut self, sequence: &Sequence) -> Result<Node<Chain>> {
        let manifest = &self.snapshot.manifest;
        sequence.check(manifest)?;
        let tables = sequence.tables(manifest)?;
        let clock = if tables.iter().all(|table| table.has_times()) { Clock::Millis } else { Clock::Days };
        let crosses_zones = clock == Clock::Millis && zones_differ(&tables)?;
        let keeps_case = sequence.same.iter().all(|column| {
            manifest.column(*column).is_ok_and(|(_, column)| column.value_type != ValueType::TEXT)
        });
        let mut steps = Vec::new();
        for step in &sequence.steps {
            let table = manifest.table(step.table)?;
            let dated = DateRange::Between(*CALENDAR.start(), *CALENDAR.end()).filter(table.needed_date()?);
            let zone = table.zone().zip(table.days()).filter(|_| crosses_zones);
            let offsets = zone.map(|(zone, days)| zone.offsets(days)).transpose()?.unwrap_or_default();
            let same = sequence.same_in(table)?.map(|column| self.column(column)).transpose()?;
            let spelled = |cells| {
                Step::Input(OfRow::Spelled { table: table.id, cells, keeps_case }).typed(ValueType::COUNT)
            };
            steps.push(ChainStep {
                rows: self.nested(1, |planner| planner.rows(table, &step.filter.clone().and(dated)))?,
                times: self.times(table, clock, offsets)?,
                same: if tables.len() > 1 { same.map(spelled) } else { same },
                later: step.later,
            });
        }
        Ok(Node::new(Chain { steps, clock, crosses_zones }))
    }

    /// Each row's time as a chain within this one table goes by it.
    pub fn own_times(&mut self, table: &Table) -> Result<(Cells, Clock)> {
        let clock = if table.has_times() { Clock::Millis } else { Clock::Days };
        Ok((self.times(table, clock, Offsets::default())?, clock))
    }

    fn times(&mut self, table: &Table, clock: Clock, offsets: Offsets) -> Result<Cells> {
        let (rows, date) = (self.stored(table), self.column(table.needed_date()?)?);
        Ok(Step::Input(OfRow::Time { rows, date, clock, offsets }).typed(ValueType::COUNT))
    }
}

/// Tables with no known zone share one. Where only some are known, nothing can be assumed.
fn zones_differ(tables: &[&Table]) -> Result<bool> {
    match Table::zone_to_ask(tables) {
        Some((unknown, known)) => Err(Error::invalid(format!(
            "{} says which time zone it is in, and {} does not. Choose one on the Journeys tab, \
             or with `table PROJECT {} --zone ZONE`",
            known.name,
            unknown.name,
            crate::model::text::quote_name(&unknown.name)
        ))),
        None => Ok(tables.iter().any(|table| table.zone() != tables[0].zone())),
    }
}
