//! The flags of an import from a database, and the commands `connect` and `bring`.

use std::path::PathBuf;

use serde_json::json;

use super::login::{agree, log_in};
use super::session::ProjectPath;
use super::{Output, Session, question};
use crate::model::database::{DatabaseUrl, Relation};
use crate::model::{Day, Decimal, Error, Progress, Result, Table};
use crate::project::databases::{Agreed, Taking};
use crate::words;

#[derive(clap::Args)]
#[command(next_help_heading = "From a database, with its password in CROWDLENS_PASSWORD")]
pub struct FromDatabase {
    /// A table or view, which the new table is named after; may be repeated
    #[arg(long = "source", value_name = "TABLE", conflicts_with = "query")]
    sources: Vec<String>,
    /// A SELECT whose rows are the table; name that with --table
    #[arg(long, value_name = "SQL", allow_hyphen_values = true)]
    query: Option<String>,
    /// Keep only a sample of the users; `report` and `export` then ask the server
    #[arg(long)]
    link: bool,
    /// The share of the users to keep [default: what gives at most about 500,000 rows]
    #[arg(long, value_name = "N%", requires = "link", value_parser = percent)]
    sample: Option<Decimal>,
    /// The date by which `refresh` tells what is new, or '' to read all rows [default: an "updated at", else the date]
    #[arg(long, value_name = "COL")]
    refresh_by: Option<String>,
}

fn percent(text: &str) -> Result<Decimal> {
    text.strip_suffix('%').ok_or_else(|| Error::invalid("write a share such as 2%"))?.trim().parse()
}

impl FromDatabase {
    /// `None` where what is to be imported is files.
    pub fn taking(self, given: &[PathBuf], progress: &Progress) -> Result<Option<Taking>> {
        let url = match Vec::from_iter(
            given.iter().filter_map(|given| given.to_str()).filter(|given| DatabaseUrl::is_meant(given)),
        )[..]
        {
            [] if self.sources.is_empty()
                && self.query.is_none()
                && !self.link
                && self.refresh_by.is_none() =>
            {
                return Ok(None);
            }
            [] => {
                return Err(Error::invalid(
                    "these flags are for a database; give its address, such as postgres://user@host/shop",
                ));
            }
            [url] if given.len() == 1 => DatabaseUrl::typed(url)?,
            _ => return Err(Error::invalid("import from one database at a time, and from files apart")),
        };
        let server = log_in(&url)?;
        let relations = match self.query {
            Some(query) => vec![Relation::query(&query)],
            None if self.sources.is_empty() => {
                let tables = Vec::from_iter(
                    server
                        .tables(progress)?
                        .iter()
                        .map(|table| table.to_string().replace(char::is_control, " ")),
                );
                return Err(Error::invalid(format!(
                    "give --source TABLE or --query SQL. The database has:\n  {}",
                    tables.join("\n  ")
                )));
            }
            None => server.find(&self.sources, progress)?,
        };
        Ok(Some(Taking {
            server,
            relations,
            links: self.link,
            percent: self.sample,
            refresh_by: self.refresh_by,
        }))
    }
}

/// Agree that a project from elsewhere connects to its database; with no address, show what it would read
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli connect shop.crowdlens")]
pub struct Connect {
    #[command(flatten)]
    path: ProjectPath,
    /// The address as the project has it
    url: Option<String>,
}

impl Connect {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let project = session.open(&self.path)?;
        let snapshot = project.refresh()?;
        if let Some(url) = self.url.map(|url| url.parse::<DatabaseUrl>()).transpose()? {
            if !project.databases().contains(&url) {
                return Err(Error::invalid(
                    "the project has no table from that address; `connect PROJECT` lists its own",
                ));
            }
            agree(project.path(), &url)?;
        }
        let (mut tables, mut lines) = (Vec::new(), Vec::new());
        for (table, upstream) in
            snapshot.manifest.tables.iter().filter_map(|table| Some((table, table.recipe.upstream.as_ref()?)))
        {
            let (url, source) = (&upstream.url, upstream.relation.to_string());
            let is_agreed = Agreed::of_user().has(project.path(), url);
            tables.push(json!({ "table": table.name, "url": url, "source": source, "linked": table.linked().is_some(), "agreed": is_agreed }));
            let line = format!(
                "{}: {source} at {url} ({})",
                table.name,
                if is_agreed { "agreed" } else { "not agreed" }
            );
            lines.push(line.replace(char::is_control, " "));
        }
        let text =
            if lines.is_empty() { "No table comes from a database.".to_owned() } else { lines.join("\n") };
        Ok(Output::new(json!({ "tables": tables }), move || text).unmarked())
    }
}

/// Copy all the rows of a linked crowd's users into a new, ordinary project
#[derive(clap::Args)]
pub struct Bring {
    #[command(flatten)]
    path: ProjectPath,
    /// Who, in crowd text
    #[arg(long, value_name = "C", default_value = "TRUE")]
    crowd: String,
    /// The crowd's "today" [default: the latest date in the data]
    #[arg(long, value_name = "DATE")]
    as_of: Option<Day>,
    /// The project to make
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Bring {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let project = session.open(&self.path)?;
        let crowd = question::rule(project.refresh()?.catalog(), &self.crowd)?;
        let brought = project.bring(&crowd, self.as_of, &self.output, &Progress::default())?.snapshot();
        let (users, rows) =
            (u64::from(brought.manifest.uids.len), brought.manifest.tables.iter().map(Table::rows).sum());
        let text = format!(
            "Brought {} and {} to {}",
            words::counted(users, "user"),
            words::counted(rows, "row"),
            self.output.display()
        );
        Ok(Output::new(json!({ "users": users, "rows": rows }), move || text).unmarked())
    }
}
