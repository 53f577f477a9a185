//! Text whose columns are lined up with spaces.

use std::ops::Range;

use super::Grid;
use super::looks::is_figure;

/// How the cells of a line are told apart.
pub enum Alignment {
    /// Each word is a cell.
    Words,
    /// By the letters that each heading stands over.
    Under(Vec<Range<usize>>),
}

/// The runs of a line that are parted by `gap` spaces or more, with the letters that they stand on.
fn runs(line: &str, gap: usize) -> Vec<(Range<usize>, &str)> {
    let mut runs: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    for (letter, (byte, c)) in line.char_indices().enumerate().filter(|(_, (_, c))| *c != ' ') {
        match runs.last_mut() {
            Some((letters, bytes)) if letter - letters.end < gap => {
                (letters.end, bytes.end) = (letter + 1, byte + c.len_utf8());
            }
            _ => runs.push((letter..letter + 1, byte..byte + c.len_utf8())),
        }
    }
    runs.into_iter().map(|(letters, bytes)| (letters, &line[bytes])).collect()
}

fn filled_lines(head: &str) -> impl Iterator<Item = &str> {
    head.split(['\n', '\r']).filter(|line| line.contains(char::is_alphanumeric))
}

impl Alignment {
    pub fn of(head: &str) -> Self {
        let mut counts = filled_lines(head).map(|line| line.split_whitespace().count());
        let is_even = counts.next().is_some_and(|first| counts.all(|count| count == first));
        // As in "00001 20260302", where one space is all that parts two cells.
        let glues_figures = |(_, run): &(Range<usize>, &str)| {
            run.contains(' ') && !is_figure(run) && run.rsplit(' ').next().is_some_and(is_figure)
        };
        let is_glued = |line: &str| runs(line, 2).iter().any(glues_figures);
        if is_even && filled_lines(head).skip(1).all(is_glued) && filled_lines(head).count() > 1 {
            return Self::Words;
        }
        Self::Under(headings(head))
    }

    pub fn split(&self, text: &str, first_line: u64) -> Grid {
        let mut grid = Grid::default();
        for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(first_line..) {
            match self {
                Self::Words => runs(line, 1).iter().for_each(|(_, cell)| grid.push_cell(cell)),
                Self::Under(headings) => push_cells(&mut grid, line, headings),
            }
            grid.end_row(number);
        }
        grid
    }
}

/// Where the cells stand on the first line that has as many as any.
fn headings(head: &str) -> Vec<Range<usize>> {
    let lines = || filled_lines(head);
    let is_padded = lines().filter(|line| line.trim().contains("  ")).count() * 2 >= lines().count();
    let gap = if is_padded { 2 } else { 1 };
    let mut widths: Vec<usize> = lines().map(|line| runs(line, gap).len()).collect();
    widths.sort_unstable();
    let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
    let Some(header) = lines().find(|line| runs(line, gap).len() >= usual.clamp(1, 2)) else {
        return Vec::new();
    };
    // A single space parts two headings where no line under it has a letter there.
    let rows = lines().skip_while(|line| !std::ptr::eq(*line, header));
    let rows: Vec<Vec<char>> = rows.map(|line| line.chars().collect()).collect();
    let is_gutter = |at: usize| rows.iter().all(|row| row.get(at).is_none_or(|c| *c == ' '));
    let has_cells = |span: &Range<usize>| {
        rows[1..].iter().any(|row| span.clone().any(|at| row.get(at).is_some_and(|c| *c != ' ')))
    };
    let mut headings: Vec<Range<usize>> = Vec::new();
    for (word, _) in runs(header, 1) {
        match headings.last_mut() {
            Some(last)
                if word.start - last.end < gap
                    && !(is_gutter(last.end) && has_cells(&word) && has_cells(last)) =>
            {
                last.end = word.end;
            }
            _ => headings.push(word),
        }
    }
    headings
}

fn push_cells(grid: &mut Grid, line: &str, headings: &[Range<usize>]) {
    let (wide, words) = (runs(line, 2), runs(line, 1));
    if wide.len() == headings.len() {
        wide.iter().for_each(|(_, cell)| grid.push_cell(cell));
    } else if let Some(cells) = under_headings(&words, headings).filter(|_| line.contains("  ")) {
        cells.iter().for_each(|cell| grid.push_cell(cell));
    } else {
        let cells = if words.len() == headings.len() { words } else { wide };
        cells.iter().for_each(|(_, cell)| grid.push_cell(cell));
    }
}

/// Puts each word under the heading that it touches, or with the word just before it.
fn under_headings(words: &[(Range<usize>, &str)], headings: &[Range<usize>]) -> Option<Vec<String>> {
    let mut cells = vec![String::new(); headings.len()];
    let mut last: Option<(usize, usize)> = None;
    for (letters, word) in words {
        let touched =
            headings.iter().position(|heading| heading.start < letters.end && letters.start < heading.end);
        let beside = last.filter(|(_, end)| letters.start == end + 1).map(|(column, _)| column);
        let column = touched.or(beside)?;
        if !cells[column].is_empty() {
            beside.filter(|beside| *beside == column)?;
            cells[column].push(' ');
        }
        cells[column].push_str(word);
        last = Some((column, letters.end));
    }
    Some(cells)
}
