//! A whole export of a users table: one file that restates over half of it. Those whom it lacks may be gone.

use roaring::RoaringBitmap;

use super::Merge;
use super::layer::Layer;
use super::recency::Recency;
use crate::import::load::incoming::Incoming;
use crate::import::terms::{Question, Step, quoted};
use crate::model::recipe::{Absent, Absentees, departed_user};
use crate::model::{Progress, Result, TableId, UserId};
use crate::table::{Draft, Rows};
use crate::words;

/// Which files are whole exports, and whom the newest of them lacks.
pub struct Coverage {
    pub is_whole: Vec<bool>,
    newest_whole: Option<usize>,
    /// The files that it restates too, so that a row of theirs is no sign of life.
    is_outdated: Vec<bool>,
    pub absent: RoaringBitmap,
}

fn users_of<'a>(batches: impl IntoIterator<Item = &'a Rows>) -> RoaringBitmap {
    let users = batches.into_iter().flat_map(|rows| &rows.users).filter(|user| **user != UserId::NONE);
    users.map(|user| user.0).collect()
}

fn restates(file: &RoaringBitmap, other: &RoaringBitmap) -> bool {
    file.intersection_len(other) * 2 > other.len()
}

impl Coverage {
    /// The rows of a lookup table have no users, so none of its files is whole.
    pub fn new(old: &[Rows], incoming: &Incoming, recency: &Recency, files: usize) -> Self {
        let mut of_files = vec![RoaringBitmap::new(); files];
        incoming.batches.iter().for_each(|batch| of_files[batch.file] |= users_of([&batch.rows]));
        let is_newer =
            |file: usize, than: usize| file != than && recency.likely_newer(file, Layer::File(than));
        let filled = || (0..files).filter(|file| !of_files[*file].is_empty());
        // In a first import, the oldest file stands for the table.
        let oldest = filled().reduce(|a, b| if is_newer(b, a) { a } else { b }).filter(|_| old.is_empty());
        let mut absent = oldest.map_or_else(|| users_of(old), |file| of_files[file].clone());
        let is_whole = Vec::from_iter(of_files.iter().map(|users| restates(users, &absent)));
        let newest_whole =
            filled().filter(|file| is_whole[*file]).reduce(|a, b| if is_newer(b, a) { b } else { a });
        let Some(whole) = newest_whole else {
            return Self { is_whole, newest_whole, is_outdated: Vec::new(), absent: RoaringBitmap::new() };
        };
        let is_outdated = Vec::from_iter(
            (0..files).map(|file| restates(&of_files[whole], &of_files[file]) && is_newer(whole, file)),
        );
        filled().filter(|file| is_outdated[*file]).for_each(|file| absent |= &of_files[file]);
        filled().filter(|file| !is_outdated[*file]).for_each(|file| absent -= &of_files[file]);
        Self { is_whole, newest_whole, is_outdated, absent }
    }

    /// Whether a row that only this layer has is absent; `None` is the table.
    pub fn outdates(&self, file: Option<usize>) -> bool {
        self.newest_whole.is_some() && file.is_none_or(|file| self.is_outdated[file])
    }
}

impl Merge<'_> {
    /// Whether the absent rows go. `guests` of them have no uid.
    pub(super) fn settle_coverage(
        &mut self,
        coverage: &Coverage,
        guests: u64,
        incoming: &Incoming,
        recency: &Recency,
    ) -> Step<bool> {
        let (given, mode) = (self.choices.answers.absent, self.choices.mode);
        let recipe = &self.table()?.recipe;
        let remembered = given.or(recipe.answers.absent);
        let mut waiting = match &recipe.waiting {
            Some(Absentees { file, users, .. }) => {
                (file.clone(), self.draft.snapshot().bitmap(*users)? - users_of(incoming.all()))
            }
            None => Default::default(),
        };
        let (count, mut removes) = (coverage.absent.len() + guests, false);
        if let Some(file) = coverage.newest_whole.filter(|_| count > 0 && (given.is_some() || mode.is_none()))
        {
            let (name, rows) = (self.name(Layer::File(file)).to_owned(), words::counted(count, "row"));
            let is_newer = self.known.is_none()
                || remembered == Some(Absent::Keep)
                || recency.is_newer(file, Layer::WHOLE_TABLE, || Ok("who is in them".to_owned()))?;
            match remembered {
                _ if !is_newer => {}
                Some(Absent::Keep) => self.summary.notes.push(format!("Kept {rows} that {name} lacks.")),
                Some(Absent::Remove) => {
                    self.summary.notes.push(format!("Removed {rows} that {name} lacks."));
                    (removes, waiting) = (true, Default::default());
                }
                None if self.choices.unattended => waiting = (name, coverage.absent.clone()),
                None => return Err(self.ask_if_gone(&name, count, coverage.absent.min())?.into()),
            }
        }
        let (file, users) = waiting;
        let waiting = (!users.is_empty() && remembered.is_none()).then(|| Absentees {
            file,
            count: users.len(),
            users: self.draft.add_bitmap(users),
        });
        let recipe = &mut self.draft.manifest.table_mut(self.id)?.recipe;
        (recipe.answers.absent, recipe.waiting) = (remembered, waiting);
        Ok(removes)
    }

    fn ask_if_gone(&self, file: &str, count: u64, example: Option<u32>) -> Step<Question> {
        let uid = self.draft.snapshot().texts_at(&self.draft.manifest.uids, example.as_slice())?;
        let example =
            uid.first().map_or(", with no uid".to_owned(), |uid| format!(", such as {}", quoted(uid)));
        let text = format!(
            "{file} has most of the users of {}, and lacks {}{example}. Are those whom a whole export lacks gone? \
            The table remembers the answer.",
            self.table()?.name,
            words::counted(count, "row"),
        );
        Ok(Question::new(text)
            .answer("Yes, remove them", "--absent remove", |c| c.answers.absent = Some(Absent::Remove))
            .answer("No, keep them", "--absent keep", |c| c.answers.absent = Some(Absent::Keep)))
    }

    /// A file that is older than the table brings back nobody whom a later export has removed: no barred user, and
    /// nobody at all if it is a whole export itself.
    pub(super) fn drop_the_long_gone(
        &self,
        incoming: &mut Incoming,
        old: &[Rows],
        coverage: &Coverage,
        recency: &Recency,
    ) -> Step<()> {
        let is_older =
            Vec::from_iter((0..self.files.len()).map(|file| !recency.likely_newer(file, Layer::WHOLE_TABLE)));
        if old.is_empty() || !is_older.contains(&true) {
            return Ok(());
        }
        let (present, recipe) = (users_of(old), &self.table()?.recipe);
        let departed = RoaringBitmap::from_iter(
            self.draft
                .snapshot()
                .texts(&recipe.departed)?
                .iter()
                .filter_map(|entry| Some(departed_user(entry)?.0)),
        );
        for batch in incoming.batches.iter_mut().filter(|batch| is_older[batch.file]) {
            let is_outdated = coverage.is_whole[batch.file] && recipe.answers.absent == Some(Absent::Remove);
            let is_gone =
                |user: UserId| !present.contains(user.0) && (is_outdated || departed.contains(user.0));
            batch.rows = batch
                .rows
                .filtered(|row| batch.rows.users[row] == UserId::NONE || !is_gone(batch.rows.users[row]));
        }
        Ok(())
    }
}

/// Answers the question that an unattended refresh has left waiting, for later exports too.
pub fn settle_absent(draft: &mut Draft, id: TableId, answer: Absent) -> Result<()> {
    let recipe = &mut draft.manifest.table_mut(id)?.recipe;
    recipe.answers.absent = Some(answer);
    let Some(waiting) = recipe.waiting.take().filter(|_| answer == Absent::Remove) else { return Ok(()) };
    let gone = draft.snapshot().bitmap(waiting.users)?;
    let old = draft.take_rows(id, None)?;
    let kept = old.iter().map(|rows| rows.filtered(|row| !gone.contains(rows.users[row].0)));
    draft.add_rows(id, kept.collect(), &Progress::default())?;
    draft.drop_unused_texts(id)
}
