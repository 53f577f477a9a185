//! The figure that each cell of a grid shows.

use foldhash::HashMap;

use super::{Both, CrossSide, CrossTable, Group, index, percent};
use crate::model::Decimal;

/// The figure in each cell of a grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shown {
    #[default]
    Users,
    Percent,
    Index,
    Total,
    Mean,
    Median,
}

impl Both<CrossTable> {
    /// Row by row, with the margins last.
    pub fn figures(&self, shown: Shown) -> Vec<Vec<Option<Decimal>>> {
        let (ours, theirs) = (&self.ours, self.usual());
        let places = |ours: &CrossSide, theirs: &CrossSide| {
            let known: HashMap<&Group, usize> =
                theirs.groups.iter().map(|(group, ..)| group).zip(0..).collect();
            let places = ours.groups.iter().map(|(group, ..)| known.get(group).copied());
            Vec::from_iter(places.chain([Some(theirs.groups.len())]))
        };
        let (down, across) = (places(&ours.rows, &theirs.rows), places(&ours.columns, &theirs.columns));
        let figure = |row: usize, column: usize| {
            let cell = ours.cells[row][column];
            match shown {
                Shown::Percent => percent(cell.users, ours.cells[row][across.len() - 1].users),
                Shown::Index => {
                    let usual = theirs.cells[down[row]?][across[column]?].users;
                    index((cell.users, ours.users()), (usual, theirs.users()))
                }
                Shown::Total => cell.sum,
                Shown::Mean => cell.mean,
                Shown::Users | Shown::Median => Some(cell.users.into()),
            }
        };
        (0..down.len()).map(|row| (0..across.len()).map(|column| figure(row, column)).collect()).collect()
    }
}
