//! The table as the analyst gets to check it.

use super::{Cast, KEY, Shaper};
use crate::import::question::clipped;
use crate::import::{Preview, PreviewColumn, Role};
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
        let computed = table.columns.iter().filter_map(|column| match &column.origin {
            Origin::Computed(formula) => Some((column.name.clone(), print_formula(formula, table))),
            _ => None,
        });
        let name = |id: Option<ColumnId>| {
            Some(table.recipe.name_of(id?).unwrap_or(&table.column(id?).ok()?.name).to_owned())
        };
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
            computed: computed.collect(),
            looked_up: cast.offers.iter().map(|offer| (offer.name.clone(), offer.value_type)).collect(),
            roles: Role::ALL.into_iter().zip(roles).filter_map(|(role, name)| Some((role, name?))).collect(),
        }
    }
}
