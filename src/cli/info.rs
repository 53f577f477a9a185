//! `info`: what a project holds.

use serde_json::{Value as Json, json};

use super::output::grid_text;
use super::question::Asked;
use super::{Output, Session};
use crate::analysis::{CrowdTable, Scope, Total, Totals};
use crate::model::text;
use crate::model::{Column, ColumnId, Definition, Grid, Origin, Result, Table};
use crate::words::{self, scores};

/// A project's tables, columns and totals, and its saved crowds and measures
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli info shop.crowdlens")]
pub struct Info {
    #[command(flatten)]
    asked: Asked,
}

impl Info {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope| {
            let users = scope.everyone()?.len();
            let tables = scope.snapshot.manifest.tables.iter().map(|table| describe(scope, table));
            let (json, mut parts): (Vec<Json>, Vec<String>) = tables.collect::<Result<_>>()?;
            parts.insert(0, format!("Users: {}", words::count(users)));
            let output = Output::new(json!({ "users": users, "tables": json }), move || parts.join("\n\n"));
            Ok(output
                .then(Output::grid("crowds", crowds(scope)?))
                .then(Output::grid("measures", measures(scope))))
        })
    }
}

fn describe(scope: &Scope, table: &Table) -> Result<(Json, String)> {
    let totals = scope.ask(&Totals(table.id))?;
    let name_of = |column: Option<ColumnId>| Some(table.column(column?).ok()?.name.as_str());
    let roles = &table.roles;
    let uid = Some(roles.uid.as_str()).filter(|uid| !uid.is_empty());
    let roles = [
        ("uid", uid),
        ("date", name_of(roles.date)),
        ("amount", name_of(roles.amount)),
        ("order", name_of(roles.order)),
        ("key", name_of(roles.key)),
    ];
    let origin = |column: &Column| match &column.origin {
        Origin::Stored => None,
        Origin::Computed(formula) => Some(format!("= {}", text::print_formula(formula, table))),
        Origin::LookedUp { column, .. } => {
            Some(format!("from {}", scope.snapshot.manifest.column(*column).ok()?.0.name))
        }
    };
    let columns = Grid::default()
        .texts("name", table.columns.iter().map(|column| &column.name))
        .texts("type", table.columns.iter().map(|column| column.value_type.name()))
        .values("origin", table.columns.iter().map(|column| origin(column).map(crate::model::Value::Text)));

    let total_json = |total: Total| json!({ "rows": total.rows, "sum": total.amount });
    let json = json!({
        "name": table.name, "kind": table.kind.name(), "rows": totals.all.rows, "users": totals.all.users, "sum": totals.all.amount,
        "first_date": table.days().map(|days| days.0), "last_date": table.days().map(|days| days.1),
        "counted": total_json(totals.counted), "without_uid": total_json(totals.without_uid),
        "roles": serde_json::Map::from_iter(roles.map(|(role, name)| (role.to_owned(), name.into()))),
        "columns": super::output::Rows(&columns),
    });

    let said = |total: Total| {
        let amount = total.amount.map(|amount| format!(", amount {}", words::number(amount)));
        words::counted(total.rows, "row") + &amount.unwrap_or_default()
    };
    let mut lines = vec![format!("Table {} ({}): {}", table.name, table.kind.name(), said(totals.all))];
    lines.extend(table.days().map(|(first, last)| format!("Dates: {}", words::days(first, last))));
    lines.extend((totals.counted != totals.all).then(|| format!("Counted: {}", said(totals.counted))));
    lines.extend(
        (uid.is_some() && totals.without_uid.rows > 0)
            .then(|| format!("Without a uid: {}", said(totals.without_uid))),
    );
    let roles = roles.iter().filter_map(|(role, name)| Some(format!("{role} {}", (*name)?)));
    lines.extend([format!("Roles: {}", Vec::from_iter(roles).join(", ")), grid_text(&columns)]);
    Ok((json, lines.join("\n")))
}

fn crowds(scope: &Scope) -> Result<Grid> {
    let library = &scope.snapshot.library;
    let definitions = library.crowds.iter().map(|saved| match &saved.definition {
        Definition::Rule(rule) => text::print_rule(rule, scope.snapshot.catalog()),
        Definition::List(_) => "a fixed list".to_owned(),
    });
    Ok(scope.ask(&CrowdTable::of_saved(library, Vec::new()))?.grid(&[]).texts("definition", definitions))
}

fn measures(scope: &Scope) -> Grid {
    let (named, catalog) = (|| scope.snapshot.library.measures.iter(), scope.snapshot.catalog());
    let definition = |named: &crate::model::NamedMeasure| match &named.learnt {
        Some(learnt) => {
            format!("{}. {}", scores::goal_label(&learnt.goal, catalog), scores::learnt_label(learnt))
        }
        None => text::print_measure(&named.measure, catalog),
    };
    Grid::default()
        .texts("measure", named().map(|named| &named.name))
        .texts("definition", named().map(definition))
}
