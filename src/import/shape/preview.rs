//! The table as the analyst gets to check it.

use super::cast::KEY;
use super::{Cast, Shaper};
use crate::import::terms::{Preview, PreviewColumn, Role, clipped};
use crate::model::text::print_formula;
use crate::model::{ColumnId, Origin, Table};

impl Shaper<'_> {
    pub(super) fn preview(
        &self,
        table: &Table,
        known: bool,
        cast: &Cast,
        columns: &[Option<ColumnId>],
    ) -> Preview {
        let sheet = &self.files[0].sheet;
        let column = |(at, name): (usize, &String)| PreviewColumn {
            name: name.clone(),
            value_type: columns[at]
                .and_then(|id| table.column(id).ok())
                .map_or(KEY, |column| column.value_type),
            cells: self.survey.cells[at].iter().take(Preview::ROWS).map(|cell| clipped(cell)).collect(),
        };
        let name = |id| name_in_files(table, id);
        let uid = cast
            .own(Role::Uid)
            .map(|at| self.survey.names[at].clone())
            .or(table.recipe.uid_from.map(|_| table.roles.uid.clone()));
        let roles = [
            uid,
            name(table.roles.date),
            name(table.roles.amount),
            name(table.roles.order),
            name(table.roles.key),
            name(table.roles.tag_and_value.map(|(tag, _)| tag)),
            name(table.roles.tag_and_value.map(|(_, value)| value)),
        ];
        Preview {
            table: table.name.clone(),
            known,
            kind: table.kind,
            sheet: sheet.sheet.clone(),
            sheets: sheet.sheets.clone(),
            delimiter: sheet.delimiter(),
            header_line: sheet.header_line,
            columns: self.survey.names.iter().enumerate().map(column).collect(),
            computed: computed(table),
            export: self.survey.export().map(|export| export.name.clone()),
            paid: None,
            has_instants: sheet.is_parquet()
                || cast.own(Role::Date).is_some_and(|at| self.survey.evidence[at].is_unix_times()),
            looked_up: cast.offers.iter().map(|offer| (offer.name.clone(), offer.value_type)).collect(),
            roles: Role::ALL.into_iter().zip(roles).filter_map(|(role, name)| Some((role, name?))).collect(),
        }
    }
}

fn name_in_files(table: &Table, id: Option<ColumnId>) -> Option<String> {
    Some(table.recipe.name_of(id?).unwrap_or(&table.column(id?).ok()?.name).to_owned())
}

fn computed(table: &Table) -> Vec<(String, String)> {
    let formulas = table.columns.iter().filter_map(|column| match &column.origin {
        Origin::Computed(formula) => Some((column.name.clone(), print_formula(formula, table))),
        _ => None,
    });
    formulas.collect()
}

/// Brings a preview up to date with the formula for spend, which is known only when the rows are read.
pub fn show_money(preview: &mut Preview, table: &Table) {
    if table.recipe.money.paid.is_some_and(|paid| table.roles.amount != Some(paid))
        && table.has_guessed_amount()
    {
        for (_, name) in preview.roles.iter_mut().filter(|(role, _)| *role == Role::Amount) {
            preview.paid =
                name_in_files(table, table.roles.amount).map(|spend| std::mem::replace(name, spend));
        }
    }
    preview.computed = computed(table);
}
