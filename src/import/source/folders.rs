//! Which of the files in a folder or an archive are data, and what the folders' names say about their rows.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use crate::model::{Error, Result};

/// Hidden files, Excel's lock files, and what macOS and Windows add to a folder.
fn is_hidden(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with('.')
        || name.starts_with("~$")
        || ["__MACOSX", "desktop.ini", "Thumbs.db"].contains(&&*name)
}

/// Hive and Spark mark what is unfinished, or about the data, that way.
fn is_marked(name: &OsStr) -> bool {
    name.to_string_lossy().starts_with('_') && partition(name).is_none()
}

/// Hive and Spark give their parts, such as `000000_0` and `part-00000`, no ending.
fn is_part(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.extension().is_none()
        && (name.starts_with("part-") || name.starts_with(|c: char| c.is_ascii_digit()))
}

pub fn has_unsure_ending(path: &Path) -> bool {
    path.extension().is_none_or(|ending| ending.eq_ignore_ascii_case("json"))
}

/// Leaves the data among the files of `whole`, and returns the names of the others that may be missed.
pub fn keep_data<T>(whole: &Path, files: &mut Vec<T>, inner: impl Fn(&T) -> &Path) -> Result<Vec<String>> {
    if files.iter().any(|file| inner(file).iter().any(|name| name == "_delta_log")) {
        let cause = "this holds a Delta table, whose files keep rows that have been deleted or changed since; \
            write the table out as plain Parquet or CSV first";
        return Err(Error::file(whole, cause));
    }
    let mut passed_over = Vec::new();
    files.retain(|file| {
        let path = inner(file);
        let is_about = |stem: &OsStr| {
            ["readme", "license", "_success"].iter().any(|name| stem.eq_ignore_ascii_case(name))
        };
        if path.iter().any(is_hidden) || path.file_stem().is_some_and(is_about) {
            return false;
        }
        let has_ending = path
            .extension()
            .is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)));
        let is_data = (has_ending || is_part(path)) && !path.iter().any(is_marked);
        passed_over.extend((!is_data).then(|| path.to_string_lossy().into_owned()));
        is_data
    });
    Ok(passed_over)
}

/// The data files in a folder, and the names of the others.
pub fn files_in(folder: &Path) -> Result<(Vec<PathBuf>, Vec<String>)> {
    let mut files = Vec::new();
    let walk = walkdir::WalkDir::new(folder).into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name())) {
        let path = entry.map_err(|error| Error::file(folder, error))?.into_path();
        files.extend(path.is_file().then_some(path));
    }
    files.sort();
    let passed_over = keep_data(folder, &mut files, |path| path.strip_prefix(folder).unwrap_or(path))?;
    Ok((files, passed_over))
}

/// The column and the value in a folder's name such as `dt=2026-01-31`.
pub fn partition(folder: &OsStr) -> Option<(String, String)> {
    let (column, value) = folder.to_str()?.split_once('=').filter(|(column, _)| !column.is_empty())?;
    let value = if value == "__HIVE_DEFAULT_PARTITION__" { "" } else { value };
    let plain = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    Some((plain(column), plain(value)))
}

/// The files that are taken from a folder or an archive.
pub const EXTENSIONS: [&str; 17] = [
    "csv", "tsv", "txt", "tab", "psv", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet", "pq", "jsonl",
    "ndjson", "json", "gz", "zip",
];

pub fn unreadable(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::file(path, "there is no such file or folder"),
        _ => Error::file(path, error),
    }
}
