//! Writes the users of a selection in each format.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::cells::Lines;
use super::sheet::{Sheet, clipboard_text};
use super::{Format, Request, Selection, Staged, bitmap};
use crate::model::text::words::measure_label;
use crate::model::{Error, Grid, Result, UserId, Value, limits};
use crate::query::{Scope, UserValues};
use crate::table::Texts;

/// Users whose cells are in memory together.
pub(super) const BATCH: usize = 1 << 18;
const UIDS_PER_TASK: usize = 1 << 15;
const MAX_FILES: usize = 10_000;

/// One file of an export.
pub struct Part {
    pub path: PathBuf,
    pub users: Vec<UserId>,
}

impl Part {
    /// `crowd.csv`, or `crowd-B-2-of-3.csv` where there are groups and parts. The count in the
    /// name tells a part from one that an earlier, longer export left.
    pub fn all(selection: &Selection, part_rows: Option<u64>, path: &Path) -> Result<Vec<Self>> {
        let mut parts = Vec::new();
        for group in selection.exported() {
            let size = group.users.len().max(1);
            let rows = part_rows.unwrap_or(size).min(size);
            let count = size.div_ceil(rows) as usize;
            limits::check("the number of files in an export", parts.len() + count, MAX_FILES)?;
            let mut users = group.users.iter();
            for number in 1..=count {
                let mut name = path.file_stem().unwrap_or_default().to_owned();
                if !group.name.is_empty() {
                    name.push(format!("-{}", group.name));
                }
                if count > 1 {
                    name.push(format!("-{number:0width$}-of-{count}", width = count.to_string().len()));
                }
                let path =
                    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default());
                let mut part = Self { path, users: Vec::with_capacity(rows as usize) };
                part.users.extend(users.by_ref().take(rows as usize));
                parts.push(part);
            }
        }
        Ok(parts)
    }
}

/// Gives the number of cells that got an apostrophe.
pub fn write_users(scope: &Scope, request: &Request, part: &Part, file: &mut Staged) -> Result<u64> {
    let failed = |error: io::Error| Error::file(&part.path, error);
    let uids = || scope.snapshot.texts(&scope.snapshot.manifest.uids);
    match request.format {
        Format::Roaring => {
            let uids = uids()?;
            let bytes = bitmap::encode(part.users.iter().map(|user| uids.get(user.0 as usize)))?;
            file.file().and_then(|file| file.write_all(&bytes)).map(|()| 0).map_err(failed)
        }
        Format::Txt => {
            let uids = uids()?;
            let is_broken = |uid: &&str| memchr::memchr2(b'\n', b'\r', uid.as_bytes()).is_some();
            if let Some(uid) =
                part.users.par_iter().map(|user| uids.get(user.0 as usize)).find_first(is_broken)
            {
                return Err(Error::invalid(format!(
                    "the uid {uid:?} holds a line break; export as CSV or xlsx"
                )));
            }
            let bare = |lines: &mut Lines, uid: &str| lines.bytes.extend_from_slice(uid.as_bytes());
            write_uids(scope, &uids, part, bare, |lines| file.file()?.write_all(&lines.bytes)).map(|()| 0)
        }
        format => {
            let first_rows = rows(scope, request, &part.users[..part.users.len().min(100)])?;
            let mut sheet = Sheet::new(format, &first_rows, file).map_err(failed)?;
            if let (Sheet::Csv(csv), Format::Csv, []) = (&mut sheet, format, &request.columns[..]) {
                write_uids(scope, &uids()?, part, Lines::text, |lines| csv.add(lines))?;
            } else {
                for batch in part.users.chunks((BATCH / (1 + request.columns.len() / 8)).max(1)) {
                    scope.progress.check()?;
                    sheet.add(&rows(scope, request, batch)?).map_err(failed)?;
                    scope.progress.advance(batch.len() as u64);
                }
            }
            sheet.finish().map_err(failed)
        }
    }
}

/// Straight from the dictionary, each batch spelled while the one before is written.
fn write_uids(
    scope: &Scope,
    uids: &Texts,
    part: &Part,
    spell: impl Fn(&mut Lines, &str) + Sync,
    mut write: impl FnMut(&Lines) -> io::Result<()> + Send,
) -> Result<()> {
    let spelled = |users: &[UserId]| {
        let mut lines = Lines { bytes: Vec::with_capacity(users.len() * 16), escaped: 0 };
        for user in users {
            spell(&mut lines, uids.get(user.0 as usize));
            lines.bytes.push(b'\n');
        }
        lines
    };
    let mut ready: Vec<Lines> = Vec::new();
    for batch in part.users.chunks(BATCH).chain([&[][..]]) {
        scope.progress.check()?;
        let (written, next) = rayon::join(
            || ready.iter().try_for_each(&mut write),
            || batch.par_chunks(UIDS_PER_TASK).map(spelled).collect(),
        );
        written.map_err(|error| Error::file(&part.path, error))?;
        ready = next;
        scope.progress.advance(batch.len() as u64);
    }
    Ok(())
}

fn rows(scope: &Scope, request: &Request, users: &[UserId]) -> Result<Grid> {
    if request.format.is_hashed() {
        return request.addresses.hashed(scope, request.format, users);
    }
    let grid =
        Grid::default().values("uid", scope.uids(users)?.into_iter().map(|uid| Some(Value::Text(uid))));
    let columns = scope.ask(&UserValues { users: users.to_vec(), measures: request.columns.clone() })?;
    let names = request.columns.iter().map(|measure| measure_label(measure, scope.snapshot.catalog()));
    Ok(names.zip(columns).fold(grid, |grid, (name, cells)| grid.values(name, cells)))
}

/// The first rows of the first file.
pub fn preview(scope: &Scope, request: &Request, selection: &Selection, count: usize) -> Result<Grid> {
    let users = selection.exported().take(1).flat_map(|group| group.users.iter());
    rows(scope, request, &Vec::from_iter(users.take(count)))
}

/// For the clipboard. Where there are groups, a last column names each user's.
pub fn users_text(scope: &Scope, request: &Request, selection: &Selection) -> Result<String> {
    let named = || selection.exported().flat_map(|group| group.users.iter().map(|user| (user, &group.name)));
    let mut grid = rows(scope, request, &Vec::from_iter(named().map(|(user, _)| user)))?;
    if selection.exported().count() > 1 {
        grid = grid.texts("group", named().map(|(_, name)| name));
    }
    Ok(clipboard_text(&grid))
}
