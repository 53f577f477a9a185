//! The nodes of a plan that give each user a value. Each step here has a `uid` and a `v`.

use super::formula::Reader;
use super::rows::RowReader;
use super::{Dialect, Writer};
use crate::model::limits::MAX_SCALE;
use crate::model::{Decimal, End, Function, Result, TableKind, ValueType};
use crate::plan::{Cells, OfUser, Rows, Summary, Users, Values};

/// Joins the steps that a formula reads to the users that it is worked out for.
#[derive(Default)]
pub struct UserReader {
    /// Each step, and what is read of it.
    joined: Vec<(String, &'static str)>,
}

impl UserReader {
    fn read(&mut self, step: String, what: &'static str) -> String {
        let wanted = (step, what);
        let at = self.joined.iter().position(|known| *known == wanted).unwrap_or(self.joined.len());
        self.joined.extend((at == self.joined.len()).then_some(wanted));
        format!("v_{at}")
    }

    pub fn reads_only_uids(&self) -> bool {
        self.joined.is_empty()
    }

    /// `FROM …`, with all that has been read.
    pub fn finish(self, dialect: Dialect, users: &str) -> String {
        let join = |(at, (step, what)): (usize, &(String, &str))| {
            let select = format!("SELECT uid AS uid_{at}, {} AS v_{at} FROM {step}", dialect.nullable(what));
            format!("\n  {} ({select}) AS part_{at} ON uid = uid_{at}", dialect.left_join())
        };
        format!("FROM {users} AS users{}", String::from_iter(self.joined.iter().enumerate().map(join)))
    }
}

impl Reader for UserReader {
    type Input = OfUser;

    fn input(&mut self, writer: &mut Writer, values: &Values, input: &OfUser) -> Result<String> {
        let step = match input {
            OfUser::Aggregate(rows, summary) => writer.aggregate(rows, summary)?,
            OfUser::Longest(chain, window) => {
                writer.once(values.key(), |writer| writer.longest_chain(chain, *window))?
            }
            OfUser::NotFollowed(chain) => writer.once(values.key(), |writer| writer.not_followed(chain))?,
            OfUser::Draw { seed, .. } => return Ok(writer.dialect.draw(seed)),
            OfUser::Score { values: scored, buyers, cuts, best } => {
                writer.once(values.key(), |writer| writer.scores(scored, buyers, *cuts, *best))?
            }
        };
        Ok(self.read(step, "v"))
    }

    fn read_uid(&mut self, _: &mut Writer) -> Result<()> {
        Ok(())
    }

    fn is_among(&mut self, _: Dialect, step: String) -> String {
        format!("({} IS NOT NULL)", self.read(step, "uid"))
    }
}

impl Writer<'_> {
    /// A row for each of `users`, blank or not.
    pub(super) fn values_of(&mut self, values: &Values, users: &Users) -> Result<String> {
        let (mut reader, users) = (UserReader::default(), self.members(users)?);
        let value = self.formula(&mut reader, values)?;
        Ok(self.step("values", format!("SELECT uid, {value} AS v {}", reader.finish(self.dialect, &users))))
    }

    /// A row for each user who has a value.
    pub(super) fn aggregate(&mut self, rows: &Rows, summary: &Summary) -> Result<String> {
        let (dialect, mut reader) = (self.dialect, RowReader::of(rows.stored.table));
        let (value, from) = match summary {
            Summary::Rows => (dialect.rounded("COUNT(*)", MAX_SCALE), reader.finish(self, rows, None)?),
            Summary::Orders(ids) => {
                let id = reader.column(self, ids)?;
                let orders = format!("COUNT(DISTINCT {id}) + COUNT(*) - COUNT({id})");
                (dialect.rounded(&orders, MAX_SCALE), reader.finish(self, rows, None)?)
            }
            Summary::Of(function, cells) => self.of_cells(rows, *function, cells)?,
            Summary::Favourite { cells, amount } => return self.favourite(rows, cells, amount.as_ref()),
        };
        Ok(self.step("values", format!("SELECT uid, {value} AS v {from}\n  GROUP BY uid")))
    }

    /// The aggregate, and its `FROM`.
    fn of_cells(&mut self, rows: &Rows, function: Function, cells: &Cells) -> Result<(String, String)> {
        let (dialect, mut reader) = (self.dialect, RowReader::of(rows.stored.table));
        let cell = reader.column(self, cells)?;
        let (comparable, has_value) =
            (dialect.comparable(&cell, cells.value_type), Some(format!("{cell} IS NOT NULL")));
        let has_one_row = self.scope.snapshot.manifest.table(rows.stored.table)?.kind == TableKind::Users;
        let value = match function {
            Function::Sum => format!("SUM({cell})"),
            Function::Count => dialect.rounded("COUNT(*)", MAX_SCALE),
            Function::Distinct if cells.value_type == ValueType::Tags => {
                let (each, from) =
                    (dialect.each_tag(&dialect.folded(&cell)), reader.finish(self, rows, has_value)?);
                let from = format!("FROM (SELECT uid, {each} AS tag {from}) AS tags WHERE tag <> ''");
                return Ok((dialect.rounded("COUNT(DISTINCT tag)", MAX_SCALE), from));
            }
            Function::Distinct => dialect.rounded(&format!("COUNT(DISTINCT {comparable})"), MAX_SCALE),
            Function::Mean => {
                dialect.quotient((&format!("SUM({cell})"), MAX_SCALE), ("COUNT(*)", 0), MAX_SCALE)
            }
            Function::Min => format!("MIN({comparable})"),
            Function::Max => format!("MAX({comparable})"),
            Function::First | Function::Latest if has_one_row => format!("MAX({cell})"),
            Function::First | Function::Latest => {
                dialect.at_end(&cell, reader.order_rows(self)?, function == Function::Latest)
            }
            Function::Favourite => unreachable!("a favourite is a summary of its own"),
        };
        Ok((value, reader.finish(self, rows, has_value)?))
    }

    fn favourite(&mut self, rows: &Rows, cells: &Cells, amount: Option<&Cells>) -> Result<String> {
        let (dialect, mut reader) = (self.dialect, RowReader::of(rows.stored.table));
        let cell = reader.column(self, cells)?;
        let weight =
            amount.map(|amount| reader.column(self, amount)).transpose()?.unwrap_or_else(|| "1".to_owned());
        let has_value = Some(format!("{cell} IS NOT NULL"));
        let choices = if cells.value_type == ValueType::Tags {
            reader.order_rows(self)?;
            let (each, from) =
                (dialect.each_tag(&dialect.folded(&cell)), reader.finish(self, rows, has_value)?);
            let tags = format!("SELECT uid, place, {each} AS tag, {weight} AS weight {from}");
            format!(
                "SELECT DISTINCT uid, place, {0} AS choice, {0} AS written, weight FROM ({tags}) AS tags WHERE tag <> ''",
                dialect.bytewise("tag")
            )
        } else {
            let choice = dialect.comparable(&cell, cells.value_type);
            let written = if cells.value_type.is_text() { dialect.bytewise(&cell) } else { cell };
            format!(
                "SELECT uid, {choice} AS choice, {written} AS written, {weight} AS weight {}",
                reader.finish(self, rows, has_value)?
            )
        };
        let choices = self.step("choices", choices);
        let totals = format!(
            "SELECT uid, choice, MIN(written) AS spelled, COALESCE(SUM(weight), 0) AS total FROM {choices} GROUP BY uid, choice"
        );
        let ranked = format!(
            "SELECT uid, spelled, row_number() OVER (PARTITION BY uid ORDER BY total DESC, choice) AS nth\n    FROM ({totals}) AS totals"
        );
        // In the collation that sorts by bytes, only ASCII has a case.
        let is_collated = dialect == Dialect::Postgres && cells.value_type.is_text();
        let spelled = if is_collated { "spelled COLLATE \"default\"" } else { "spelled" };
        Ok(self.step(
            "values",
            format!("SELECT uid, {spelled} AS v FROM (\n    {ranked}\n  ) AS ranked WHERE nth = 1"),
        ))
    }

    fn scores(
        &mut self,
        values: &Values,
        buyers: &Users,
        cuts: Option<[i128; 4]>,
        best: End,
    ) -> Result<String> {
        let (dialect, mut from) = (self.dialect, self.values_of(values, buyers)?);
        let number = |units: i128| dialect.number_literal(Decimal::new(units, values.value_type.scale()));
        let zero = dialect.rounded("0", MAX_SCALE);
        let passed: [String; 4] = match cuts {
            Some(cuts) => cuts.map(|cut| format!("COALESCE(v, {zero}) > {}", number(cut))),
            None => {
                let fifth = |k| {
                    format!("COALESCE(MIN(CASE WHEN nth * 5 >= total * {k} THEN v END), {zero}) AS fifth_{k}")
                };
                let ranked = format!(
                    "SELECT v, row_number() OVER (ORDER BY v) AS nth, COUNT(*) OVER () AS total FROM {from} WHERE v IS NOT NULL"
                );
                let fifths = format!(
                    "SELECT {}\n  FROM ({ranked}) AS ranked",
                    [1, 2, 3, 4].map(fifth).join(",\n    ")
                );
                from = format!("{from} AS scored CROSS JOIN {} AS fifths", self.step("fifths", fifths));
                // Each cut lies at least one unit above the one before.
                [1, 2, 3, 4].map(|k| {
                    let above = (1..=k)
                        .map(|lower| format!("COALESCE(v, {zero}) > fifth_{lower} + {}", number(k - lower)));
                    Vec::from_iter(above).join(" AND ")
                })
            }
        };
        let below = passed.map(|passed| format!("CASE WHEN {passed} THEN 1 ELSE 0 END")).join("\n    + ");
        let score = dialect
            .rounded(&format!("{} ({below})", if best == End::Top { "1 +" } else { "5 -" }), MAX_SCALE);
        Ok(self.step("scores", format!("SELECT uid, {score} AS v\n  FROM {from}")))
    }
}
