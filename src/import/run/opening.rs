//! Opens a table's files, and looks at their first rows.

use crate::import::guess::Survey;
use crate::import::read;
use crate::import::read::File;
use crate::import::source::Source;
use crate::import::terms::{Choices, Step, refuse};
use crate::model::Manifest;
use rayon::prelude::*;

pub struct Opened {
    pub files: Vec<File>,
    pub survey: Survey,
    pub warning: Option<String>,
}

pub fn open(manifest: &Manifest, sources: &[Source], choices: &Choices) -> Step<Opened> {
    if sources.is_empty() {
        return refuse("there are no files to import");
    }
    let table = choices.table.as_ref().and_then(|name| manifest.table_named(name.trim()));
    if let Some((table, source)) =
        table.and_then(|table| Some((table, manifest.table(table.recipe.made_from?).ok()?)))
    {
        return refuse(format!("{} is made from {}; import into that table", table.name, source.name));
    }
    let recipe = table.map(|table| &table.recipe);
    let reading = recipe.map_or(choices.reading.clone(), |recipe| choices.reading.or(&recipe.reading));
    let warning = read::check_encoding(sources, &reading, choices.reading.encoding.is_some())?;
    let pad_short_rows =
        choices.answers.pad_short_rows || recipe.is_some_and(|recipe| recipe.answers.pad_short_rows);
    let files: Vec<Step<_>> =
        sources.par_iter().map(|source| File::all_in(source, &reading, pad_short_rows)).collect();
    let files = files.into_iter().collect::<Step<Vec<_>>>()?.concat();
    let survey = Survey::sample(&files)?;
    Ok(Opened { files, survey, warning })
}
