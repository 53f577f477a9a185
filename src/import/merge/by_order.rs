//! Orders that come again: the last version of each stands, unless it looks like another order.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::Merge;
use crate::import::derived;
use crate::import::incoming::{Incoming, cell_of};
use crate::import::question::{Step, quoted};
use crate::model::recipe::Mode;
use crate::model::{ColumnId, UserId};
use crate::table::{BLANK, Rows};

/// An order's lines in the table or in one file.
struct Version {
    /// `None` in the table.
    file: Option<usize>,
    lines: u32,
    user: UserId,
    day: i64,
    amount: i128,
}

impl Merge<'_> {
    /// Drops the new rows that a later file overrules, and returns the orders that come more than once.
    pub(super) fn orders_again(
        &self,
        order: ColumnId,
        old: &[Rows],
        incoming: &mut Incoming,
    ) -> Step<HashSet<i64>> {
        if old.is_empty() && self.files.len() == 1 {
            return Ok(HashSet::default());
        }
        let table = self.table()?;
        let new = incoming.batches.iter().map(|batch| (Some(batch.file), &batch.rows));
        let layers: Vec<(Option<usize>, &Rows)> = old.iter().map(|rows| (None, rows)).chain(new).collect();
        let spellings = &table.column(order)?.spellings;
        // The last layer of each order, from 1.
        let (mut last, mut again) = (vec![0_u32; spellings.len as usize], HashSet::default());
        let layer_of = |file: Option<usize>| file.map_or(1, |file| file as u32 + 2);
        for (file, rows) in &layers {
            for id in
                rows.column(order).into_iter().flat_map(|cells| cells.to_values()).filter(|id| *id != BLANK)
            {
                let earlier = std::mem::replace(&mut last[id as usize], layer_of(*file));
                if earlier != 0 && earlier != layer_of(*file) {
                    again.insert(id);
                }
            }
        }
        if !again.is_empty() && self.choices.mode != Some(Mode::Update) {
            self.check_versions(order, &layers, &again)?;
        }
        if !again.is_empty() {
            incoming.retain(|batch, row| {
                last.get(cell_of(batch.rows.column(order), row) as usize)
                    .is_none_or(|last| *last == layer_of(Some(batch.file)))
            });
        }
        Ok(again)
    }

    fn check_versions(
        &self,
        order: ColumnId,
        layers: &[(Option<usize>, &Rows)],
        again: &HashSet<i64>,
    ) -> Step<()> {
        let table = self.table()?;
        let touched: Vec<Rows> = layers
            .iter()
            .map(|(_, rows)| rows.filtered(|row| again.contains(&cell_of(rows.column(order), row))))
            .collect();
        let amounts = derived::amounts(self.draft, self.id, &Vec::from_iter(&touched))?;
        let mut orders: BTreeMap<i64, Vec<Version>> = BTreeMap::new();
        for (index, (rows, &(file, _))) in touched.iter().zip(layers).enumerate() {
            let days = table.roles.date.and_then(|date| rows.column(date));
            for row in 0..rows.len() {
                let versions = orders.entry(cell_of(rows.column(order), row)).or_default();
                if versions.last().is_none_or(|version| version.file != file) {
                    versions.push(Version { file, lines: 0, user: UserId::NONE, day: i64::MAX, amount: 0 });
                }
                let Some(version) = versions.last_mut() else { continue };
                version.lines += 1;
                version.user = version.user.min(rows.users[row]);
                version.day = version.day.min(cell_of(days, row));
                version.amount +=
                    i128::from(amounts.get(index).and_then(|cells| cells.value(row)).unwrap_or(0));
            }
        }
        let has_lines = orders.values().flatten().any(|version| version.lines > 1);
        for (id, versions) in &orders {
            for (was, is) in versions.iter().zip(&versions[1..]) {
                let difference = match () {
                    _ if was.user != is.user => "another uid",
                    _ if was.day != is.day => "another date",
                    _ if (was.amount < 0) != (is.amount < 0) => "the opposite sign",
                    _ if is.lines < was.lines => "fewer lines",
                    // An export in parts may have cut the order in two.
                    _ if was.file.is_some()
                        && has_lines
                        && (was.lines, was.amount) != (is.lines, is.amount) =>
                    {
                        "other lines"
                    }
                    _ => continue,
                };
                let name = |version: &Version| {
                    version.file.map_or(&table.name, |file| &self.files[file].source.name)
                };
                let text =
                    self.draft.snapshot().texts_at(&table.column(order)?.spellings, &[*id as u32])?.concat();
                return self.ask_mode(format!(
                    "The order {} is in {} already, and comes in {} with {difference}.",
                    quoted(&text),
                    name(was),
                    name(is)
                ));
            }
        }
        Ok(())
    }
}
