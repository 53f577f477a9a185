//! Sequences. Each step stacks its rows on the chains so far, and a running maximum finds the latest start.

use super::Writer;
use super::layers::Cell;
use super::rows::RowReader;
use crate::model::limits::MAX_SCALE;
use crate::model::{Day, MILLIS_PER_DAY, Offsets, Result, TableId};
use crate::plan::{Cells, Chain, ChainStep, Clock, OfRow, Step};

impl Writer<'_> {
    pub(super) fn longest_chain(&mut self, chain: &Chain, window: i64) -> Result<String> {
        let first = self.step_rows(&chain.steps[0])?;
        let mut links = self.step("links", format!("SELECT uid, shared, tick, tick AS began FROM {first}"));
        let mut reached = vec![format!("SELECT uid, 1 AS reached FROM {links}")];
        for step in &chain.steps[1..] {
            // At equal times, the chains so far come before the step's rows unless those must be later.
            let (rows, part) = (self.step_rows(step)?, if step.later { 2 } else { 0 });
            links = self.step(
                "links",
                format!(
                    "SELECT uid, shared, tick, latest AS began FROM (\n    \
                     SELECT uid, shared, tick, part,\n      \
                     MAX(began) OVER (PARTITION BY uid, shared ORDER BY tick, part ROWS UNBOUNDED PRECEDING) AS latest\n    \
                     FROM (\n      SELECT uid, shared, tick, began, {part} AS part FROM {links}\n      \
                     UNION ALL SELECT uid, shared, tick, NULL, 1 FROM {rows} WHERE shared IS NOT NULL\n    ) AS stacked\n  \
                     ) AS running WHERE part = 1 AND tick - latest <= {window}"
                ),
            );
            reached.push(format!("SELECT uid, {} FROM {links}", reached.len() + 1));
        }
        let (longest, reached) =
            (self.dialect.rounded("MAX(reached)", MAX_SCALE), reached.join("\n    UNION ALL "));
        Ok(self.step(
            "values",
            format!("SELECT uid, {longest} AS v FROM (\n    {reached}\n  ) AS chains GROUP BY uid"),
        ))
    }

    pub(super) fn not_followed(&mut self, chain: &Chain) -> Result<String> {
        let (done, since) = (self.step_rows(&chain.steps[0])?, self.step_rows(&chain.steps[1])?);
        let (one, sign) =
            (self.dialect.rounded("1", MAX_SCALE), if chain.steps[1].later { ">=" } else { ">" });
        let last = |part: u8| format!("MAX(CASE WHEN part = {part} THEN tick END)");
        let select = format!(
            "SELECT DISTINCT uid, {one} AS v FROM (\n    SELECT uid, shared, tick, 0 AS part FROM {done}\n    \
             UNION ALL SELECT uid, shared, tick, 1 FROM {since} WHERE shared IS NOT NULL\n  \
             ) AS stacked GROUP BY uid, shared\n  HAVING MAX(part) = 0 OR {} {sign} {}",
            last(0),
            last(1)
        );
        Ok(self.step("values", select))
    }

    fn step_rows(&mut self, step: &ChainStep) -> Result<String> {
        let mut reader = RowReader::of(step.rows.stored.table);
        let shared = match &step.same {
            None => "0".to_owned(),
            Some(same) if matches!(same.step, Step::Input(OfRow::Spelled { .. })) => {
                reader.column(self, same)?
            }
            Some(same) => self.dialect.comparable(&reader.column(self, same)?, same.value_type),
        };
        let tick = reader.column(self, &step.times)?;
        let from = reader.finish(self, &step.rows, None)?;
        Ok(self.step("rows", format!("SELECT uid, {shared} AS shared, {tick} AS tick {from}")))
    }

    /// A whole number.
    pub(super) fn time(
        &mut self,
        table: TableId,
        date: &Cells,
        clock: Clock,
        offsets: &Offsets,
    ) -> Result<Cell> {
        let (dialect, mut reader) = (self.dialect, RowReader::of(table));
        let days =
            dialect.whole(&dialect.days_between(&dialect.day_literal(Day(0)), &reader.column(self, date)?));
        if clock == Clock::Days {
            return Ok(reader.output(self, "day", days));
        }
        self.moment(table)?.map(|moment| reader.read(moment));
        let digits = reader.output(self, "clock", dialect.clock_digits("moment")).text;
        let parts = [(1, 2, 3_600_000), (3, 2, 60_000), (5, 5, 1)].map(|(from, count, millis)| {
            format!("{} * {millis}", dialect.whole(&format!("substr({digits}, {from}, {count})")))
        });
        let written =
            reader.output(self, "written", format!("{days} * {MILLIS_PER_DAY} + {}", parts.join(" + ")));
        let Some(((_, first), changes)) = offsets.0.split_first() else { return Ok(written) };
        let since = |(from, seconds): &(i64, i32)| format!("WHEN {} >= {from} THEN {seconds} ", written.text);
        let seconds = match changes {
            [] => format!("({first})"),
            _ => format!("CASE {}ELSE {first} END", String::from_iter(changes.iter().rev().map(since))),
        };
        Ok(reader.output(self, "instant", format!("{} - 1000 * {seconds}", written.text)))
    }
}
