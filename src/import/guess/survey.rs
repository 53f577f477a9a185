//! The columns of a table's files, with evidence from their start or from all of them.

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Candidate, Evidence, value_type};
use crate::import::names::Export;
use crate::import::read::{Body, File};
use crate::import::terms::{Choices, Step};
use crate::import::{cell, read};
use crate::model::{Progress, ValueType, fold_case, same_name};

const FILES_SAMPLED: usize = 6;
const CELLS_KEPT: usize = 5000;

pub struct Survey {
    /// The columns of all the files, in order of first appearance.
    pub names: Vec<String>,
    /// For each file, which of `names` each of its columns is.
    pub columns: Vec<Vec<usize>>,
    pub evidence: Vec<Evidence>,
    /// The first cells of each column.
    pub cells: Vec<Vec<String>>,
    /// How many of those are from each file that was looked at.
    file_rows: Vec<usize>,
    /// Whether the evidence is of every cell.
    pub is_whole: bool,
    /// Whether `cells` has every row.
    pub has_all_cells: bool,
}

fn evidence_of(body: &Body) -> Vec<Evidence> {
    let column = |column| {
        let mut evidence = Evidence::default();
        body.cells(column).for_each(|cell| evidence.see(cell));
        evidence
    };
    (0..body.file.sheet.names.len()).into_par_iter().map(column).collect()
}

impl Survey {
    /// Looks at the start of a few of the files.
    pub fn sample(files: &[File]) -> Step<Self> {
        let (mut names, mut places) = (Vec::new(), HashMap::default());
        let mut place = |name: &String| {
            *places.entry(fold_case(name).into_owned()).or_insert_with(|| {
                names.push(name.clone());
                names.len() - 1
            })
        };
        let columns = files.iter().map(|file| file.sheet.names.iter().map(&mut place).collect()).collect();
        let (evidence, cells) = (vec![Evidence::default(); names.len()], vec![Vec::new(); names.len()]);
        let is_whole = files.len() <= FILES_SAMPLED;
        let mut survey = Self {
            names,
            columns,
            evidence,
            cells,
            file_rows: Vec::new(),
            is_whole,
            has_all_cells: is_whole,
        };
        for (index, file) in files.iter().enumerate().step_by(files.len().div_ceil(FILES_SAMPLED).max(1)) {
            let (body, is_all) = file.head(index)?;
            survey.is_whole &= is_all;
            survey.add(index, evidence_of(&body));
            // Small files make one sample together, and a column that one lacks is blank on its rows.
            let kept = survey.cells.first().map_or(0, Vec::len);
            let rows = body.len().min(CELLS_KEPT - kept);
            for (own, column) in survey.columns[index].iter().enumerate() {
                survey.cells[*column]
                    .extend(body.cells(own).take(rows).map(|cell| cell::text(cell).to_owned()));
            }
            survey.cells.iter_mut().for_each(|cells| cells.resize(kept + rows, String::new()));
            survey.file_rows.push(rows);
            survey.has_all_cells &= is_all && rows == body.len();
        }
        Ok(survey)
    }

    pub fn widen_to_all(&mut self, files: &[File], progress: &Progress) -> Step<()> {
        self.evidence.fill(Evidence::default());
        read::scan(files, progress, |wave| {
            for (file, evidence) in read::each_body(files, wave, |body| Ok((body.index, evidence_of(body))))?
            {
                self.add(file, evidence);
            }
            Ok(())
        })?;
        self.is_whole = true;
        Ok(())
    }

    fn add(&mut self, file: usize, evidence: Vec<Evidence>) {
        self.columns[file].iter().zip(evidence).for_each(|(column, more)| self.evidence[*column].add(more));
    }

    pub fn export(&self) -> Option<&'static Export> {
        Export::of(self.names.iter().map(String::as_str))
    }

    /// Its columns, of these types.
    pub fn candidates(&self, types: &[ValueType]) -> Vec<Candidate<'_>> {
        let column = |at: usize| {
            let mut column = Candidate::own(&self.names[at], types[at], &self.cells[at], &self.evidence[at]);
            column.file_rows = &self.file_rows;
            column
        };
        (0..self.names.len()).map(column).collect()
    }

    /// The type that the analyst has chosen for each column, or else a guess.
    pub fn types(&self, choices: &Choices) -> Vec<ValueType> {
        let columns = self.names.iter().zip(&self.evidence);
        columns
            .map(|(name, cells)| choices.type_of(name).unwrap_or_else(|| value_type(name, cells)))
            .collect()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|own| same_name(own, name.trim()))
    }
}
