//! Works out many measures for a few chosen users. Their formulas run on those users alone.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Scope;
use super::columns::too_large;
use super::formula::{Feed, Program, TooLarge, Wanted};
use crate::bits::{Bucket, Place};
use crate::model::{Result, UserId};
use crate::plan::Values;
use crate::table::{BLANK, Cells, Key};

const MOST_DIGITS: u8 = 18;

pub struct Chosen<'a> {
    scope: &'a Scope,
    users: &'a [UserId],
    /// Places in `users`, bucket by bucket.
    order: Vec<usize>,
    /// What the formulas so far have read.
    inputs: HashMap<Key, Cells>,
}

impl<'a> Chosen<'a> {
    /// `users` are the snapshot's, in any order.
    pub fn new(scope: &'a Scope, users: &'a [UserId]) -> Self {
        let mut order = Vec::from_iter(0..users.len());
        order.sort_unstable_by_key(|index| users[*index]);
        Self { scope, users, order, inputs: HashMap::default() }
    }

    /// A cell for each user.
    pub fn cells(&mut self, values: &Values) -> Result<Cells> {
        let (program, wanted) = Program::of(self.scope, values)?;
        let keys = wanted.into_iter().map(|wanted| self.load(wanted)).collect::<Result<Vec<_>>>()?;
        let feeds = Vec::from_iter(keys.iter().map(|key| Feed::Cells(&self.inputs[key])));
        let cells = program.cells(&feeds, self.users.len(), &(i128::MIN..=i128::MAX));
        cells.map_err(|TooLarge| too_large("a formula", values.value_type, MOST_DIGITS))
    }

    fn load(&mut self, wanted: Wanted<crate::plan::OfUser>) -> Result<Key> {
        self.scope.progress.check()?;
        let (key, cells) = match wanted {
            Wanted::Values(values) if self.inputs.contains_key(&values.key()) => return Ok(values.key()),
            Wanted::Values(values) => (values.key(), self.gather(&values)?),
            Wanted::Users(set, _) => {
                let marks = Vec::from_iter(self.users.iter().map(|user| i64::from(set.contains(*user))));
                (Key::of(&marks), marks)
            }
        };
        self.inputs.insert(key, Cells::from_values(&cells));
        Ok(key)
    }

    fn gather(&self, input: &Values) -> Result<Vec<i64>> {
        let (per_user, bucket_of) =
            (self.scope.unsliced(input)?, |index: &usize| Bucket::of(self.users[*index]));
        let of_bucket = |indexes: &[usize]| {
            let lanes = per_user.lanes(bucket_of(&indexes[0]));
            let cell =
                |index: &usize| lanes.get(Place::of(self.users[*index])).map_or(Ok(BLANK), i64::try_from);
            let cells: Result<Vec<i64>, _> = indexes.iter().map(cell).collect();
            cells.map_err(|_| too_large("a measure", input.value_type, MOST_DIGITS))
        };
        let by_bucket = self.order.par_chunk_by(|a, b| bucket_of(a) == bucket_of(b));
        let found: Vec<Vec<i64>> = by_bucket.map(of_bucket).collect::<Result<_>>()?;
        let mut cells = vec![BLANK; self.users.len()];
        self.order.iter().zip(found.into_iter().flatten()).for_each(|(index, cell)| cells[*index] = cell);
        Ok(cells)
    }
}
