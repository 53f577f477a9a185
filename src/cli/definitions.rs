//! `definitions`: crowds, measures and labels, to a text file and back.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::output::warn;
use super::session::ProjectPath;
use super::{Output, Session};
use crate::model::text::no_such;
use crate::model::{Error, Grid, Progress, Result, same_name};
use crate::project::Project;
use crate::project::definitions::{Definitions as File, Fitness, Missing, StandIns, offers};
use crate::words;

/// Write saved crowds, measures and labels to a text file, or load such a file
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("way").required(true).args(["output", "load"])))]
#[command(after_help = "Examples:
  crowdlens-cli definitions shop.crowdlens -o crowds.toml
  crowdlens-cli definitions other.crowdlens --load crowds.toml --use orders.gmv=amount")]
pub struct Definitions {
    #[command(flatten)]
    path: ProjectPath,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write only this crowd or measure, and what it depends on
    #[arg(long, value_name = "NAME", conflicts_with = "load")]
    only: Vec<String>,
    /// Also write this list, or this rule that names customers
    #[arg(long, value_name = "NAME", conflicts_with = "load")]
    include: Vec<String>,
    /// The file to load
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// What stands for a table, a column or a list that the project lacks; 'LIST=' makes an empty one
    #[arg(long = "use", value_name = "MISSING=OWN", conflicts_with = "output", value_parser = pair)]
    stand_ins: Vec<(String, String)>,
    /// Show what would be added or replaced, and change nothing
    #[arg(long, conflicts_with = "output")]
    dry_run: bool,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (missing, own) = text.split_once('=').ok_or("write it as MISSING=OWN, such as orders.gmv=amount")?;
    Ok((missing.trim().to_owned(), own.trim().to_owned()))
}

impl Definitions {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let project = session.open(&self.path)?;
        match (&self.output, &self.load) {
            (Some(path), _) => self.write(&project, path),
            (_, path) => self.load(&project, path.as_deref().unwrap_or(Path::new(""))),
        }
    }

    fn write(&self, project: &Project, path: &Path) -> Result<Output> {
        let snapshot = project.refresh()?;
        let offers = offers(snapshot.catalog());
        let among = |names: &[String], name: &str| names.iter().any(|own| same_name(own.trim(), name));
        let known = Vec::from_iter(offers.iter().map(|offer| offer.name.clone()));
        if let Some(name) = self.only.iter().chain(&self.include).find(|name| !among(&known, name.trim())) {
            return Err(no_such("saved crowd, list or measure", name, known.iter().map(String::as_str)));
        }
        let mut wanted = Vec::new();
        for offer in &offers {
            let (name, is_in_reach) = (&offer.name, self.only.is_empty() || among(&self.only, &offer.name));
            match offer.fitness {
                _ if among(&self.include, name) => wanted.push(offer.item),
                _ if !is_in_reach => {}
                Fitness::Plain => wanted.push(offer.item),
                Fitness::Personal => {
                    warn(format!("\"{name}\" holds customer data, and is left out; --include writes it"))
                }
                Fitness::Broken => {
                    warn(format!("\"{name}\" uses something that the project no longer has, and is left out"))
                }
            }
        }
        let file = project.ask(None, &Progress::default(), |scope| File::of(scope, &wanted))?;
        project.save_definitions(&file, path)?;
        file.left_out().iter().for_each(warn);
        let (held, withheld) = file.names();
        let text = format!("Wrote {} to {}", words::counted(held.len() as u64, "definition"), path.display());
        Ok(Output::new(
            json!({ "file": path.to_string_lossy(), "definitions": held, "withheld": withheld }),
            move || text,
        ))
    }

    fn load(&self, project: &Project, path: &Path) -> Result<Output> {
        let (file, stand_ins) = (File::read(path)?, StandIns::from_iter(self.stand_ins.clone()));
        let mut loading = project.ask(None, &Progress::default(), |scope| file.preview(scope, &stand_ins))?;
        let lacks = String::from_iter(loading.unanswered().map(advice));
        if !lacks.is_empty() {
            return Err(Error::invalid(format!("nothing was loaded, since the project lacks:{lacks}")));
        }
        if let Some(name) =
            stand_ins.keys().find(|name| !loading.missing.iter().any(|own| same_name(&own.name, name)))
        {
            return Err(Error::invalid(format!(
                "nothing was loaded: --use names {name}, which is not missing"
            )));
        }
        if !self.dry_run {
            loading = project.edit(|draft| file.load(draft, &stand_ins))?;
        }
        let (changes, missing) = (&loading.changes, &loading.missing);
        let changes = Grid::default()
            .texts("kind", changes.iter().map(|change| change.kind))
            .texts("name", changes.iter().map(|change| &change.name))
            .texts("change", changes.iter().map(|change| change.fate.name()));
        let stand_ins = Grid::default()
            .texts("missing", missing.iter().map(|missing| &missing.name))
            .texts("used", missing.iter().map(|missing| missing.stand_in.clone().unwrap_or_default()));
        let key = if self.dry_run { "would_load" } else { "loaded" };
        Ok(Output::grid(key, changes).then(Output::grid("stand_ins", stand_ins)))
    }
}

fn advice(Missing { kind, name, options, .. }: &Missing) -> String {
    let shown = |option: &String| {
        if option.is_empty() { "nothing, for an empty list".to_owned() } else { option.clone() }
    };
    let advice = match words::listed(&Vec::from_iter(options.iter().map(shown)), "or") {
        options if options.is_empty() => "and has none that could stand for it".to_owned(),
        options => format!("for which --use '{name}=…' takes {options}"),
    };
    format!("\n  {}", format!("the {kind} {name}, {advice}").replace(char::is_control, " "))
}
