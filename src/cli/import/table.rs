//! `table`: changes a table without a new import.

use std::path::PathBuf;

use super::flags::{pair, typed_column};
use crate::cli::session::ProjectPath;
use crate::cli::{Output, Session};
use crate::model::text::{find_column, find_table, parse_filter, point_at};
use crate::model::{Error, Result, ValueType, Zone, time_zone};
use crate::project::Draft;
use crate::project::importing::edit;

/// Rename, retype, hide or remove columns, choose the rows that count, or remove a table
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crowdlens-cli table shop.crowdlens orders --count-only \"status <> 'cancelled'\"
  crowdlens-cli table shop.crowdlens customers --rename-column zip=postcode --type postcode=text")]
pub struct Edit {
    #[command(flatten)]
    path: ProjectPath,
    #[arg(value_name = "TABLE")]
    table: String,
    /// The table's new name
    #[arg(long, value_name = "NAME")]
    rename: Option<String>,
    /// A column's new name; later files may keep the old one
    #[arg(long, value_name = "COL=NAME", value_parser = pair)]
    rename_column: Vec<(String, String)>,
    /// A column's new type: text, number, date, tags or exact-text
    #[arg(long = "type", value_name = "COL=TYPE", value_parser = typed_column)]
    types: Vec<(String, ValueType)>,
    /// Add a column, such as 'gmv = Quantity * UnitPrice'
    #[arg(long, value_name = "FORMULA")]
    compute: Vec<String>,
    /// The column that is the amount
    #[arg(long, value_name = "COL")]
    amount: Option<String>,
    /// The rows that count; TRUE for all
    #[arg(long, value_name = "FILTER")]
    count_only: Option<String>,
    /// The rows that are sales; TRUE for all
    #[arg(long, value_name = "FILTER")]
    sales: Option<String>,
    /// The time zone that its times are written in, for steps across tables: Asia/Shanghai, UTC, +08:00
    #[arg(long)]
    zone: Option<String>,
    /// Leave a column out of the window's lists
    #[arg(long, value_name = "COL")]
    hide: Vec<String>,
    /// Bring a hidden column back
    #[arg(long, value_name = "COL")]
    show: Vec<String>,
    /// Remove a column, from later files too
    #[arg(long, value_name = "COL")]
    remove_column: Vec<String>,
    /// The folder that `refresh` looks in
    #[arg(long)]
    folder: Option<PathBuf>,
    /// Remove the whole table
    #[arg(long)]
    remove: bool,
}

impl Edit {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        session.open(&self.path)?.edit(|draft| self.apply(draft))?;
        let (name, done) =
            (self.rename.unwrap_or(self.table), if self.remove { "removed" } else { "changed" });
        Ok(Output::new(serde_json::json!({ done: name }), move || format!("The table {name} is {done}.")))
    }

    fn apply(&self, draft: &mut Draft) -> Result<()> {
        let id = find_table(&self.table, &draft.manifest)?.id;
        let column = |draft: &Draft, name: &str| find_column(name, draft.manifest.table(id)?);
        for (old, new) in &self.rename_column {
            edit::rename_column(draft, column(draft, old)?, new)?;
        }
        for (name, value_type) in &self.types {
            edit::retype(draft, column(draft, name)?, *value_type)?;
        }
        for definition in &self.compute {
            edit::add_computed(&mut draft.manifest, id, definition)?;
        }
        if let Some(name) = &self.amount {
            edit::set_amount(draft, column(draft, name)?)?;
        }
        if let Some(filter) = &self.count_only {
            edit::set_counted(draft, id, filter)?;
        }
        if let Some(text) = &self.sales {
            let filter = parse_filter(text, draft.manifest.table(id)?);
            edit::set_sales(draft, id, filter.map_err(|error| Error::Invalid(point_at(&error, text)))?)?;
        }
        for (name, hidden) in
            self.hide.iter().map(|name| (name, true)).chain(self.show.iter().map(|name| (name, false)))
        {
            edit::hide_column(draft, column(draft, name)?, hidden)?;
        }
        for name in &self.remove_column {
            edit::remove_column(draft, column(draft, name)?)?;
        }
        if let Some(zone) = &self.zone {
            time_zone(zone)?;
            draft.manifest.table_mut(id)?.recipe.zone = Some(Zone::Named(zone.trim().to_owned()));
        }
        if let Some(folder) = &self.folder {
            edit::set_folder(draft, id, Some(folder))?;
        }
        if let Some(name) = &self.rename {
            edit::rename_table(draft, id, name)?;
        }
        if self.remove {
            edit::remove_table(draft, id)?;
        }
        Ok(())
    }
}
