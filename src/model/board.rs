//! Boards: cards that are pinned together, to be looked at and sent again as the data moves on.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Composed, CrowdId, Day, Item, Lens, Period, Rule};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Board {
    pub id: u32,
    pub name: String,
    pub since: Since,
    pub pins: Vec<Pin>,
    /// Where it was last saved.
    pub output: Option<BoardOutput>,
}

/// What headline figures are set against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Since {
    #[default]
    Week,
    Month,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Pin {
    pub id: u32,
    pub title: String,
    pub note: String,
    pub crowd: Rule,
    pub lens: Lens,
    /// A `board::Topic`. One from a later release spoils only its own card.
    pub topic: Json,
    /// The tab that it came from and what was chosen there, which only the window reads.
    pub origin: Json,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BoardOutput {
    pub folder: PathBuf,
    /// Without an ending. `{date}` stands for the day on which it is written.
    pub name: String,
    pub page: bool,
    pub workbook: bool,
}

impl Since {
    pub fn day_before(self, day: Day) -> Day {
        let month = Period::Month.days(Period::Month.number(day));
        let (first, last) = Period::Month.days(Period::Month.number(day) - 1).into_inner();
        match self {
            Self::Week => day.plus(-7),
            // A whole month is set against a whole month.
            Self::Month if day == *month.end() => last,
            Self::Month => first.plus(day.0 - month.start().0).min(last),
        }
    }
}

impl BoardOutput {
    pub fn paths(&self) -> Vec<PathBuf> {
        let name = self.name.replace("{date}", &Day::today().to_string());
        let endings = [(self.page, "html"), (self.workbook, "xlsx")].into_iter().filter(|(is, _)| *is);
        endings.map(|(_, ending)| self.folder.join(format!("{name}.{ending}"))).collect()
    }
}

impl Board {
    pub fn names(&self, crowd: CrowdId) -> bool {
        self.pins.iter().any(|pin| pin.lens.baseline == Some(crowd) || pin.crowd.names(Item::Crowd(crowd)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_month_before_keeps_the_day_or_the_end_of_the_month() {
        for (day, before) in [
            ("2026-03-15", "2026-02-15"),
            ("2026-03-30", "2026-02-28"),
            ("2026-02-28", "2026-01-31"),
            ("2026-01-01", "2025-12-01"),
        ] {
            assert_eq!(Since::Month.day_before(day.parse().unwrap()).to_string(), before);
        }
    }
}
