//! The library's boards, and the cards pinned to them.

use super::{Board, Error, Library, Pin, Result, limits, same_name};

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
        let pins = &mut self.board_mut(id)?.pins;
        limits::check("the number of cards on a board", pins.len() + 1, limits::MAX_PINS)?;
        pins.push(pin);
        Ok(id)
    }
}
