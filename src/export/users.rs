//! Writes the users of a selection in each format.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::cells::{Lines, are_plain};
use super::sheet::{Csv, Sheet, clipboard_text};
use super::{Format, Request, Selection, Staged, bitmap};
use crate::analysis::{Scope, UserValues};
use crate::bits::{BUCKET_SIZE, Bucket, Place, UserSet, words};
use crate::contact::Gate;
use crate::engine::Resolved;
use crate::engine::groups::UserGroups;
use crate::model::export::{Column, UserField};
use crate::model::{Catalog, Error, Grid, Join, Result, UserId, Value, file_name, fold_case, limits};
use crate::table::Texts;
use crate::words::measure_heading;

const BUCKETS_PER_THREAD: usize = 2;
/// With more, the lines of a few buckets would take too much memory.
const MOST_TEXT_COLUMNS: usize = 8;
const MAX_FILES: usize = 10_000;

/// One file of an export.
pub struct Part<'a> {
    pub path: PathBuf,
    pub size: u64,
    group: Arc<UserSet>,
    gate: &'a Gate,
    /// The stretch of ids that it takes from its group.
    ids: Range<usize>,
}

impl<'a> Part<'a> {
    /// `crowd.csv`, or `crowd-VIP-B-2-of-3.csv` where there are segments, groups and parts. The count in the
    /// name tells a part from one that an earlier, longer export left.
    pub fn all(selection: &'a Selection, request: &Request, path: &Path) -> Result<Vec<Self>> {
        let mut parts = Vec::new();
        for (suffix, group) in lists(selection, request) {
            let (size, group) = (group.len(), Arc::new(group));
            let rows = request.part_rows.unwrap_or(size).min(size).max(1);
            let count = size.div_ceil(rows).max(1) as usize;
            limits::check("the number of files in an export", parts.len() + count, MAX_FILES)?;
            let firsts = group.iter().step_by(rows as usize).take(count);
            let firsts = Vec::from_iter(firsts.map(|user| user.0 as usize));
            let first_of =
                |part: usize| firsts.get(part).copied().unwrap_or(group.buckets().len() * BUCKET_SIZE);
            for number in 1..=count {
                let mut name = path.file_stem().unwrap_or_default().to_owned();
                name.push(&suffix);
                if count > 1 {
                    name.push(format!("-{number:0width$}-of-{count}", width = count.to_string().len()));
                }
                let path =
                    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default());
                let size = rows.min(size - rows * (number as u64 - 1));
                parts.push(Self {
                    path,
                    size,
                    group: group.clone(),
                    gate: &selection.gate,
                    ids: first_of(number - 1)..first_of(number),
                });
            }
        }
        Ok(parts)
    }

    fn buckets(&self) -> impl Iterator<Item = Bucket> {
        Bucket::all(self.ids.end.div_ceil(BUCKET_SIZE)).skip(self.ids.start / BUCKET_SIZE)
    }

    fn places(&self, bucket: Bucket) -> Vec<Place> {
        let mut buffer = Vec::new();
        let all = words::places(&self.group.buckets()[bucket], &mut buffer);
        let before = |id: usize| all.partition_point(|place| (bucket.user(*place).0 as usize) < id);
        all[before(self.ids.start)..before(self.ids.end)].to_vec()
    }

    fn users(&self) -> Vec<UserId> {
        let of_bucket = |bucket| self.places(bucket).into_iter().map(move |place| bucket.user(place));
        self.buckets().flat_map(of_bucket).collect()
    }
}

/// The users of each file before it is cut into parts, and what its name ends in.
fn lists<'a>(selection: &'a Selection, request: &Request) -> impl Iterator<Item = (String, UserSet)> + 'a {
    let suffix = |name: &str| if name.is_empty() { String::new() } else { format!("-{name}") };
    let mut segments = vec![(String::new(), None)];
    if request.has_file_per_segment() {
        let names = Vec::from_iter(selection.segments.iter().map(|segment| file_name(&segment.name)));
        // Names that differ only in what a file's name cannot hold are told apart by numbers.
        let distinct = foldhash::HashSet::from_iter(names.iter().map(|name| fold_case(name))).len();
        let are_numbered = distinct < names.len() || names.contains(&String::new());
        let named = |((number, name), segment): ((usize, &String), &'a super::Segment)| match are_numbered {
            true => (format!("-{number}{}", suffix(name)), Some(&segment.users)),
            false => (suffix(name), Some(&segment.users)),
        };
        segments = (1..).zip(&names).zip(&selection.segments).map(named).collect();
    }
    segments.into_iter().flat_map(move |(start, segment)| {
        selection.exported().map(move |group| {
            let users =
                segment.into_iter().fold(group.users.clone(), |users, own| users.joined(Join::All, own));
            (format!("{start}{}", suffix(&group.name)), users)
        })
    })
}

/// Gives the number of cells that got an apostrophe.
pub fn write_users(scope: &Scope, request: &Request, part: &Part, file: &mut Staged) -> Result<u64> {
    let failed = |error: io::Error| Error::file(&part.path, error);
    match request.format {
        Format::Roaring => {
            let uids = scope.snapshot.texts(&scope.snapshot.manifest.uids)?;
            let bytes = bitmap::encode(part.users().iter().map(|user| uids.get(user.0 as usize)))?;
            file.append(&bytes).map(|()| 0).map_err(failed)
        }
        Format::Txt => {
            let uids = |bucket| uid_lines(scope, part, Format::Txt, bucket);
            write_buckets(scope, part, uids, |lines| file.append(&lines.bytes)).map(|()| 0)
        }
        Format::Csv if let Some(columns) = text_columns(scope, request)? => {
            let mut csv = Csv::new(&rows(scope, request, &[])?, file).map_err(failed)?;
            let lines = |bucket| match columns.len() {
                1 => uid_lines(scope, part, Format::Csv, bucket),
                _ => text_lines(scope, part, &columns, bucket),
            };
            write_buckets(scope, part, lines, |lines| csv.add(lines))?;
            Ok(csv.escaped)
        }
        format => {
            let users = part.users();
            let first_rows = rows(scope, request, &users[..users.len().min(100)])?;
            let mut sheet = Sheet::new(format, &first_rows, file).map_err(failed)?;
            for batch in users.chunks(UserValues::BATCH / (1 + request.columns.len() / 8)) {
                scope.progress.check()?;
                sheet.add(&part.gate.clear_users(rows(scope, request, batch)?, batch)).map_err(failed)?;
                scope.progress.advance(batch.len() as u64);
            }
            sheet.finish().map_err(failed)
        }
    }
}

/// A column that is written straight from its dictionary.
enum TextColumn {
    Uid,
    Measure(Arc<UserGroups>, Texts),
}

/// `None` unless the columns are few, and all hold text.
fn text_columns(scope: &Scope, request: &Request) -> Result<Option<Vec<TextColumn>>> {
    let all = request.all_columns();
    let measures =
        all.iter().map(|column| column.field.measure().map(|measure| scope.resolve(measure)).transpose());
    let measures = measures.collect::<Result<Vec<_>>>()?;
    if all.len() > MOST_TEXT_COLUMNS || measures.iter().flatten().any(|measure| !measure.value_type.is_text())
    {
        return Ok(None);
    }
    let column = |measure: &Option<Resolved>| match measure {
        Some(measure) => Ok(TextColumn::Measure(
            scope.user_groups(&measure.plan, None)?,
            scope.snapshot.texts(&measure.spellings)?,
        )),
        None => Ok(TextColumn::Uid),
    };
    measures.iter().map(column).collect::<Result<_>>().map(Some)
}

fn text_lines(scope: &Scope, part: &Part, columns: &[TextColumn], bucket: Bucket) -> Result<Lines> {
    let uids = scope.snapshot.chunk_once(&scope.snapshot.manifest.uids, bucket.index())?;
    let (places, mut lines) = (part.places(bucket), Lines::default());
    scope.progress.advance(places.len() as u64);
    for place in places {
        let cells = columns.iter().map(|column| match column {
            TextColumn::Uid => Some(uids.get(place.into())),
            TextColumn::Measure(groups, texts) => {
                groups.code(bucket, place).checked_sub(1).map(|at| texts.get(at))
            }
        });
        if let Some(cells) = part.gate.clear_row(bucket.user(place), cells) {
            lines.row(cells, b',', Lines::text);
        }
    }
    Ok(lines)
}

/// A few buckets at a time, while those before them are written.
fn write_buckets(
    scope: &Scope,
    part: &Part,
    lines: impl Fn(Bucket) -> Result<Lines> + Sync,
    mut write: impl FnMut(&Lines) -> io::Result<()> + Send,
) -> Result<()> {
    let buckets = part.buckets().filter(|bucket| !words::is_empty(&part.group.buckets()[*bucket]));
    let mut ready: Vec<Lines> = Vec::new();
    for batch in
        Vec::from_iter(buckets).chunks(BUCKETS_PER_THREAD * rayon::current_num_threads()).chain([&[][..]])
    {
        scope.progress.check()?;
        let (written, next) = rayon::join(
            || ready.iter().try_for_each(&mut write),
            || batch.par_iter().map(|bucket| lines(*bucket)).collect::<Result<_>>(),
        );
        written.map_err(|error| Error::file(&part.path, error))?;
        ready = next?;
    }
    Ok(())
}

fn uid_lines(scope: &Scope, part: &Part, format: Format, bucket: Bucket) -> Result<Lines> {
    let uids = scope.snapshot.chunk_once(&scope.snapshot.manifest.uids, bucket.index())?;
    let places = part.places(bucket);
    scope.progress.advance(places.len() as u64);
    let mut lines = Lines { bytes: uids.lines(&places), escaped: 0 };
    if format == Format::Txt && memchr::memchr_iter(b'\n', &lines.bytes).count() > places.len() {
        return Err(Error::invalid(
            "a uid holds a line break, so it cannot stand bare; export as CSV or xlsx",
        ));
    }
    if format == Format::Csv && !are_plain(&lines.bytes, places.len()) {
        lines.bytes.clear();
        for place in places {
            lines.text(uids.get(place.into()));
            lines.bytes.push(b'\n');
        }
    }
    Ok(lines)
}

fn rows(scope: &Scope, request: &Request, users: &[UserId]) -> Result<Grid> {
    if request.format.is_hashed() {
        return request.addresses.hashed(scope, request.format, users);
    }
    let measured = scope.ask(&UserValues { users: users.to_vec(), measures: request.measures() })?;
    let (mut measured, mut grid) = (measured.into_iter(), Grid::default());
    for column in request.all_columns() {
        let cells = match column.field {
            UserField::Uid => scope.uids(users)?.into_iter().map(|uid| Some(Value::Text(uid))).collect(),
            UserField::Measure(_) => measured.next().unwrap_or_default(),
        };
        grid = grid.values(header(&column, scope.snapshot.catalog()), cells);
    }
    Ok(grid)
}

pub fn header(column: &Column, catalog: Catalog) -> String {
    let own = || column.field.measure().map_or("uid".to_owned(), |measure| measure_heading(measure, catalog));
    column.header.clone().unwrap_or_else(own)
}

/// The first rows of the first file.
pub fn preview(scope: &Scope, request: &Request, selection: &Selection, count: usize) -> Result<Grid> {
    let users = selection.exported().take(1).flat_map(|group| group.users.iter());
    let users = Vec::from_iter(users.take(count));
    Ok(selection.gate.clear_users(rows(scope, request, &users)?, &users).grid().clone())
}

/// For the clipboard. Where there are groups, a last column names each user's.
pub fn users_text(scope: &Scope, request: &Request, selection: &Selection) -> Result<String> {
    if request.has_file_per_segment() {
        return Err(Error::invalid("segments that go to a file each cannot be copied together"));
    }
    let named = || selection.exported().flat_map(|group| group.users.iter().map(|user| (user, &group.name)));
    let users = Vec::from_iter(named().map(|(user, _)| user));
    let mut grid = rows(scope, request, &users)?;
    if selection.exported().count() > 1 {
        grid = grid.texts("group", named().map(|(_, name)| name));
    }
    Ok(clipboard_text(&selection.gate.clear_users(grid, &users)))
}
