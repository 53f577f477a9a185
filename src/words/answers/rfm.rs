//! RFM's tables, and what each score stands for.

use crate::analysis::{Bin, RfmAnswer, RfmGroup, RfmScores, RfmSide, Shown};
use crate::model::{Decimal, Grid, Value, ValueType};
use crate::words::spelling;

impl RfmAnswer {
    pub fn cells_grid(&self) -> Grid {
        let scores = Grid::default()
            .counts("recency score", self.cells.iter().map(|cell| *cell.recency.start() as u64))
            .counts("other score", self.cells.iter().map(|cell| *cell.other.start() as u64));
        with_figures(scores, &self.cells)
    }

    pub fn segments_grid(&self) -> Grid {
        with_figures(Grid::default(), &self.segments)
    }
}

fn with_figures(grid: Grid, groups: &[RfmGroup]) -> Grid {
    grid.texts("segment", groups.iter().map(|group| group.segment))
        .counts("users", groups.iter().map(|group| group.figures.users))
        .numbers("spend", groups.iter().map(|group| group.figures.sum))
        .numbers("mean spend", groups.iter().map(|group| group.figures.mean))
}

/// The values that fall between two cut points: "3–5", or for money "100–300". `bin` counts from 0.
fn between(cuts: &[Decimal; 4], bin: usize, is_count: bool) -> String {
    let cut = |at: usize| cuts.get(at).copied().map(Value::Number);
    let bin = Bin { above: bin.checked_sub(1).and_then(cut), up_to: cut(bin), users: 0 };
    spelling::bin(&bin, ValueType::Number { scale: if is_count { 0 } else { 2 } })
}

impl RfmScores {
    /// The other side's name and its letter.
    pub fn side_names(&self) -> (&'static str, &'static str) {
        match self.against {
            RfmSide::Frequency => ("frequency", "F"),
            RfmSide::Money => ("money", "M"),
        }
    }

    pub fn explained(shown: Shown) -> String {
        let figure = match shown {
            Shown::Percent => "its share of those who have scores",
            Shown::Index => "its index against the baseline",
            Shown::Total => "its net spend",
            Shown::Mean => "its net spend per buyer",
            _ => "its users",
        };
        format!("Each cell shows {figure}.")
    }

    pub fn recency_values(&self, score: usize) -> String {
        match between(&self.ours.recency_cuts, 5 - score, true).as_str() {
            "≤ 0" => "0 days ago".to_owned(),
            "≤ 1" => "0–1 days ago".to_owned(),
            "1" => "1 day ago".to_owned(),
            values => format!("{values} days ago"),
        }
    }

    /// What earns a score on the other side.
    pub fn other_values(&self, score: usize) -> String {
        let is_count = self.against == RfmSide::Frequency;
        match between(&self.ours.other_cuts, score - 1, is_count).as_str() {
            "≤ 1" | "1" if is_count => format!("1 {}", self.deed.noun()),
            values if is_count => format!("{values} {}s", self.deed.noun()),
            values => format!("{values} spent"),
        }
    }
}
