//! Boards: cards that are pinned together, to be looked at and sent again as the data moves on.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Composed, CrowdId, Day, Error, Item, Lens, Library, Period, Result, Rule, same_name};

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

    pub fn name(self) -> &'static str {
        match self {
            Self::Week => "a week before",
            Self::Month => "a month before",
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

impl Library {
    pub fn board_named(&self, name: &str) -> Option<&Board> {
        self.boards.iter().find(|board| same_name(&board.name, name.trim()))
    }

    /// The same, or else an error that suggests the nearest name.
    pub fn find_board(&self, name: &str) -> Result<&Board> {
        let known = self.boards.iter().map(|board| board.name.as_str());
        self.board_named(name).ok_or_else(|| super::text::no_such("board", name, known))
    }

    pub fn board_mut(&mut self, id: u32) -> Result<&mut Board> {
        let found = self.boards.iter_mut().find(|board| board.id == id);
        found.ok_or_else(|| Error::invalid("this board has been deleted"))
    }

    /// Puts a card last on the board of that name, which is made where there is none. Gives the board's id.
    pub fn pin(&mut self, board: &str, pin: Pin) -> Result<u32> {
        let id = self.board_named(board).map(|board| board.id).unwrap_or_else(|| {
            self.last_id += 1;
            self.boards.push(Board { id: self.last_id, name: board.trim().to_owned(), ..Board::default() });
            self.last_id
        });
        self.last_id += 1;
        let pin = Pin { id: self.last_id, ..pin };
        self.board_mut(id)?.pins.push(pin);
        Ok(id)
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
