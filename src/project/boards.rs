//! Saves a board as a page, a workbook or both.

use std::path::PathBuf;

use super::Project;
use super::exporting::files::{is_as_written, target, written};
use crate::board::{Sheaf, page, workbook};
use crate::export::Staged;
use crate::model::{Board, BoardOutput, Day, Error, Progress, Result, file_name};

#[derive(Clone, Debug, Default)]
pub struct BoardRun {
    /// Files that end in `.html` or `.xlsx`. With none, the board goes where it went last, or else beside the project.
    pub to: Vec<PathBuf>,
    pub as_of: Option<Day>,
    /// Also replaces a file that someone else has written or changed.
    pub force: bool,
}

impl Project {
    pub fn board_output(&self, board: &Board) -> BoardOutput {
        let folder = std::path::absolute(self.path()).unwrap_or_default().with_file_name("");
        let name = format!("{} {{date}}", file_name(&board.name)).trim().to_owned();
        board.output.clone().unwrap_or(BoardOutput { folder, name, page: true, workbook: true })
    }

    /// Writes all its files or none, from the newest data, and gives their paths.
    pub fn write_board(&self, name: &str, run: &BoardRun, progress: &Progress) -> Result<Vec<PathBuf>> {
        let (sheaf, output) = self.ask(run.as_of, progress, |scope| {
            let board = scope.snapshot.library.find_board(name)?;
            Ok((Sheaf::of(scope, board)?, self.board_output(board)))
        })?;
        let paths = if run.to.is_empty() { output.paths() } else { run.to.clone() };
        let (snapshot, mut files, mut records) = (self.refresh()?, Vec::new(), Vec::new());
        for path in &paths {
            let bytes = match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
                "html" | "htm" => page(&sheaf).into_bytes(),
                "xlsx" => workbook(&sheaf).map_err(|error| Error::file(path, error))?,
                _ => return Err(Error::file(path, "a board is saved as .html or .xlsx")),
            };
            let target = target(path, snapshot.catalog())?;
            if !run.force && target.exists() && !is_as_written(&target, &snapshot.library) {
                return Err(Error::FileExists(path.clone()));
            }
            let mut staged = Staged::beside(&target).map_err(|error| Error::file(path, error))?;
            staged.append(&bytes).map_err(|error| Error::file(path, error))?;
            records.push(written(&mut staged, path)?);
            files.push((staged, target));
        }
        progress.check()?;
        self.note_written(&records)?;
        Staged::place_all(files, &[]).map(|()| paths)
    }
}
