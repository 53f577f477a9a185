//! A table's rows on their way in. They go to a file with no name as they arrive, and are read from there
//! while more come, so the server is asked once however often the import reads them.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::Server;
use super::connection::{Connection, not_text};
use super::server::TICK;
use crate::model::database::{Protocol, Relation, Upstream};
use crate::model::{Error, Progress, Result, limits};
use crate::sql::Wanted;

/// The first piece is smaller: it is read for the guesses.
const PIECE_BYTES: [usize; 2] = [192 << 10, 1 << 20];

/// A table or query, as the server has just described it.
#[derive(Clone, Debug)]
pub struct Origin {
    pub server: Server,
    pub upstream: Upstream,
    /// The server's guess, where it has one to hand.
    rows: Option<u64>,
}

/// Dropping it cancels the query.
pub struct Fetch {
    pub origin: Origin,
    /// About how many bytes will come; 0 where that is not known.
    pub size: u64,
    pub wanted: Wanted,
    spool: Arc<Spool>,
    cancel: Progress,
    /// The last query of [`Self::row_of`], and its answer.
    last_row: Mutex<Option<(String, Vec<String>)>>,
}

struct Spool {
    file: Mutex<File>,
    state: Mutex<State>,
    grown: Condvar,
}

#[derive(Default)]
struct State {
    /// Where each piece starts, and its length.
    pieces: Vec<(u64, usize)>,
    end: Option<Result<()>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn no_room(error: std::io::Error) -> Error {
    Error::file(
        &std::env::temp_dir(),
        format!("the rows cannot be held here while they are imported: {error}"),
    )
}

impl Origin {
    /// Without a `zone`, instants are read in the server's.
    pub fn describe(
        server: &Server,
        relation: Relation,
        zone: Option<&str>,
        progress: &Progress,
    ) -> Result<Self> {
        let connection = server.connect(zone, progress)?;
        let columns = connection.columns(&relation)?;
        let zone = match (server.url.protocol, zone) {
            (Protocol::Clickhouse, _) => None,
            (Protocol::Postgres, Some(zone)) => Some(zone.to_owned()),
            (Protocol::Postgres, None) => {
                Some(connection.one("SELECT current_setting('TimeZone')")?.text(0).to_owned())
            }
        };
        let guess =
            connection.dialect().rows_to_hand(&relation).map(|select| connection.one(&select)?.count(0));
        // An account that may not see this can still read the rows.
        let rows = guess.and_then(Result::ok).filter(|rows| *rows > 0);
        let upstream =
            Upstream { url: server.url.clone(), relation, columns, zone, refresh_by: None, sampled: None };
        Ok(Self { server: server.clone(), upstream, rows })
    }

    pub(super) fn connect(&self, progress: &Progress) -> Result<Connection> {
        self.server.connect(self.upstream.zone.as_deref(), progress)
    }

    /// About how many rows it has.
    pub fn count(&self, progress: &Progress) -> Result<u64> {
        if let Some(rows) = self.rows {
            return Ok(rows);
        }
        let connection = self.connect(progress)?;
        let relation = connection.dialect().relation(&self.upstream.relation);
        connection.one(&format!("SELECT COUNT(*) FROM {relation} AS source"))?.count(0)
    }

    /// Returns once the first rows are there.
    pub fn fetch(&self, wanted: &Wanted, progress: &Progress) -> Result<Fetch> {
        let (file, state, grown) =
            (tempfile::tempfile().map_err(no_room)?.into(), Mutex::default(), Condvar::new());
        let (spool, is_wanted) = (Arc::new(Spool { file, state, grown }), Progress::default());
        let (origin, select) = (self.clone(), wanted.select(&self.upstream)?);
        let (filled, cancel) = (spool.clone(), is_wanted.clone());
        let is_of_crowd = matches!(wanted, Wanted::OfUsers { .. });
        std::thread::spawn(move || {
            let end = origin.connect(&cancel).and_then(|connection| {
                is_of_crowd.then(|| connection.expect_crowds()).transpose()?;
                filled.fill(&connection, &select)
            });
            locked(&filled.state).end = Some(end);
            filled.grown.notify_all();
        });
        let mut fetch = Fetch {
            origin: self.clone(),
            size: 0,
            wanted: wanted.clone(),
            spool,
            cancel: is_wanted,
            last_row: Mutex::default(),
        };
        let (first, is_all) = fetch.piece(0, progress)?;
        let per_row = first.len() as f64 / first.matches('\n').count().max(1) as f64;
        let rows = self.rows.zip(wanted.share()).map_or(0.0, |(rows, share)| rows as f64 * share);
        fetch.size = if is_all { first.len() as u64 } else { (rows * per_row) as u64 };
        Ok(fetch)
    }
}

impl Spool {
    fn fill(&self, connection: &Connection, select: &str) -> Result<()> {
        let (mut piece, mut full) = (Vec::new(), PIECE_BYTES[0]);
        connection.stream(select, &mut |rows| {
            if piece.len() >= full {
                self.add(&piece)?;
                piece.clear();
                full = PIECE_BYTES[1];
            }
            piece.extend_from_slice(rows);
            limits::check_row(rows.len())
        })?;
        self.add(&piece)
    }

    fn add(&self, piece: &[u8]) -> Result<()> {
        let mut file = locked(&self.file);
        let start = file.seek(SeekFrom::End(0)).map_err(no_room)?;
        file.write_all(piece).map_err(no_room)?;
        drop(file);
        locked(&self.state).pieces.push((start, piece.len()));
        self.grown.notify_all();
        Ok(())
    }
}

impl Fetch {
    /// The cells of a query's first row. A preview asks the same again at every choice, and the server only once.
    pub fn row_of(&self, select: &str, cells: usize, progress: &Progress) -> Result<Vec<String>> {
        if let Some((_, row)) = locked(&self.last_row).as_ref().filter(|(last, _)| last == select) {
            return Ok(row.clone());
        }
        let row = self.origin.connect(progress)?.one(select)?;
        let row = Vec::from_iter((0..cells).map(|at| row.text(at).to_owned()));
        Ok(locked(&self.last_row).insert((select.to_owned(), row)).1.clone())
    }

    /// Waits for a piece of whole rows, and says whether it is the last. Once the query has failed, so does this.
    pub fn piece(&self, index: usize, progress: &Progress) -> Result<(String, bool)> {
        let mut state = locked(&self.spool.state);
        while state.end.is_none() && state.pieces.len() <= index + 1 {
            progress.check()?;
            state = self.spool.grown.wait_timeout(state, TICK).unwrap_or_else(PoisonError::into_inner).0;
        }
        state.end.clone().transpose()?;
        let ((start, len), is_last) = (state.pieces[index], state.pieces.len() == index + 1);
        drop(state);
        let (mut bytes, mut file) = (Vec::with_capacity(len), locked(&self.spool.file));
        file.seek(SeekFrom::Start(start))
            .and_then(|_| (&*file).take(len as u64).read_to_end(&mut bytes))
            .map_err(no_room)?;
        drop(file);
        Ok((String::from_utf8(bytes).map_err(|_| not_text())?, is_last))
    }
}

impl Drop for Fetch {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
