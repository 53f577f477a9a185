//! Finds the header under any titles, and names the columns.

use foldhash::{HashMap, HashSet};

use super::Grid;
use super::looks::{is_figure, is_rule};
use super::sheet::{Format, Sheet};
use crate::import::{cell, names};
use crate::model::fold_case;

const ROWS_TRIED: usize = 200;
/// How many rows under a heading say what its column holds.
const ROWS_BELOW: usize = 12;

struct Line<'a> {
    number: u64,
    cells: Vec<&'a str>,
}

impl Line<'_> {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().copied().filter(|cell| !cell.is_empty())
    }

    fn known_names(&self) -> usize {
        self.filled().filter(|cell| names::is_heading(cell)).count()
    }
}

fn median(mut counts: Vec<usize>) -> usize {
    counts.sort_unstable();
    counts.get(counts.len() / 2).copied().unwrap_or(0)
}

pub fn find(format: Format, grid: &Grid, chosen_line: Option<u64>) -> Sheet {
    let lines = grid
        .rows
        .iter()
        .map(|row| Line { number: row.line, cells: grid.cells(*row).map(cell::text).collect() });
    let lines = lines.filter(|line| !line.cells.iter().all(|cell| is_rule(cell)));
    let lines = lines.filter(|line| line.number > 1 || !line.cells[0].starts_with("sep="));
    let from = chosen_line.unwrap_or(0);
    let lines: Vec<Line> = lines.filter(|line| line.number >= from).take(ROWS_TRIED).collect();
    let (start, has_header) = chosen_line.map_or_else(|| table_start(&lines), |line| (0, line > 0));
    let Some(first) = lines.get(start) else { return Sheet::named(format, Vec::new()) };

    let rows = &lines[start + usize::from(has_header)..];
    let is_text = matches!(format, Format::Text(..));
    let widest = if is_text { 0 } else { rows.iter().map(|row| row.cells.len()).max().unwrap_or(0) };
    let header: Vec<String> =
        first.cells.iter().filter(|_| has_header).map(|cell| (*cell).to_owned()).collect();
    let heading = |at: usize| header.get(at).cloned().unwrap_or_default();
    let is_used = |at: &usize| {
        let is_edge = *at == 0 || *at + 1 >= first.cells.len();
        (!has_header && !is_edge)
            || !heading(*at).is_empty()
            || grid
                .rows
                .iter()
                .any(|row| row.line >= first.number && !cell::text(grid.cell(*row, *at)).is_empty())
    };
    let positions: Vec<usize> = (0..first.cells.len().max(widest)).filter(is_used).collect();
    Sheet {
        width: if is_text { first.cells.len() } else { positions.last().map_or(0, |last| last + 1) },
        header_line: if has_header { first.number } else { 0 },
        first_line: first.number + u64::from(has_header),
        ..Sheet {
            positions: positions.clone(),
            header: header.clone(),
            ..Sheet::named(format, positions.into_iter().map(heading).collect())
        }
    }
}

/// The first line of the table, and whether it is a header.
fn table_start(lines: &[Line]) -> (usize, bool) {
    let several = lines.iter().map(|line| line.filled().count()).filter(|filled| *filled > 1);
    let usual = median(several.collect());
    let is_wide = |at: &usize| {
        lines[*at].filled().count() * 2 > usual && (usual < 2 || lines[*at].filled().count() > 1)
    };
    let wide: Vec<usize> = (0..lines.len()).filter(is_wide).collect();
    let Some(&first) = wide.first() else { return (0, true) };
    let is_labels = |at: usize| !lines[at].filled().any(|cell| is_figure(cell) || cell.contains('@'));
    // Lines such as "Shop:, Main street" above the header are as wide as a narrow table.
    let could_head = |at: usize| {
        let is_mostly_names = lines[at].known_names() * 2 > lines[at].filled().count();
        let has_role = || lines[at].filled().any(names::is_known);
        (at == first && (is_mostly_names || heads_figures(lines, at)))
            || (at > first
                && !is_like_below(lines, at)
                && (heads_figures(lines, at) || (is_mostly_names && has_role())))
    };
    let named = wide
        .iter()
        .take(ROWS_BELOW)
        .filter(|at| is_labels(**at) && lines[**at].known_names() > 0 && could_head(**at));
    if let Some(&at) = named.rev().max_by_key(|at| lines[**at].known_names()) {
        return (at, true);
    }
    if let Some(&at) = wide.iter().take(4).find(|at| is_labels(**at) && heads_figures(lines, **at)) {
        return (at, true);
    }
    let line = &lines[first];
    if !is_labels(first) {
        // Headings may be years or months, as in "uid, 2025, 2026".
        return (
            first,
            line.filled().next().is_some_and(names::is_known)
                || heads_figures(lines, first) && line.known_names() > 0,
        );
    }
    (first, !is_like_below(lines, first))
}

/// Whether a cell on this line comes again under it, perhaps with other digits.
fn is_like_below(lines: &[Line], at: usize) -> bool {
    let shape = |cell: &str| cell.replace(|c: char| c.is_ascii_digit(), "");
    let rows = || lines[at + 1..].iter().filter(|line| line.cells != lines[at].cells);
    lines[at].cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).any(|(position, cell)| {
        let (own, mut below) = (shape(cell), rows().filter_map(|line| line.cells.get(position)));
        below.any(|other| other == cell || (own != *cell && shape(other) == own))
    })
}

/// Whether a word on this line stands over a column of numbers or dates.
fn heads_figures(lines: &[Line], at: usize) -> bool {
    lines[at].cells.iter().enumerate().any(|(position, heading)| {
        let below = lines[at + 1..].iter().take(ROWS_BELOW).filter_map(|line| line.cells.get(position));
        let below: Vec<_> = below.filter(|cell| !cell::is_null(cell)).collect();
        let figures = below.iter().filter(|cell| is_figure(cell)).count();
        !cell::is_null(heading) && !is_figure(heading) && figures * 2 > below.len()
    })
}

/// Gives empty and repeated headings names of their own.
pub fn distinct(headings: Vec<String>) -> Vec<String> {
    let (mut taken, mut counts) = (HashSet::default(), HashMap::<String, usize>::default());
    let name = |(at, heading): (usize, String)| {
        let heading = heading.split_whitespace().collect::<Vec<_>>().join(" ");
        let stem = if heading.is_empty() { format!("column_{}", at + 1) } else { heading };
        let count = counts.entry(fold_case(&stem).into_owned()).or_default();
        let mut names = std::iter::repeat_with(|| {
            *count += 1;
            if *count == 1 { stem.clone() } else { format!("{stem}_{count}") }
        });
        names.find(|name| taken.insert(fold_case(name).into_owned())).unwrap_or_default()
    };
    headings.into_iter().enumerate().map(name).collect()
}
