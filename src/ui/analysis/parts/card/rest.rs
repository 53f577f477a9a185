//! Whether a card is far enough out of view to leave its questions unasked.

use eframe::egui::{Id, Rangef, Ui};

use crate::ui::analysis::parts::saving::Wish;
use crate::ui::job::Busy;

/// What a card's frame adds to the height of its contents.
const MARGINS: f32 = 26.0;

#[derive(Clone, Copy, Default)]
struct Last {
    /// Known once the card has had its answers.
    height: Option<f32>,
    rested: bool,
}

pub struct Rest {
    id: Id,
    last: Last,
    rests: bool,
}

impl Rest {
    /// For the card that is about to be drawn at `ui`'s cursor.
    pub fn begin(ui: &Ui, card: Id) -> Self {
        let (id, top) = (card.with("rest"), ui.cursor().top());
        let last: Last = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        let is_hidden =
            |height: f32| !ui.clip_rect().y_range().intersects(Rangef::new(top, top + height + MARGINS));
        Self { id, last, rests: last.height.is_some_and(is_hidden) && !Wish::is_waiting(ui, card) }
    }

    /// The room to keep in place of its contents, while it rests.
    pub fn height(&self) -> Option<f32> {
        self.last.height.filter(|_| self.rests)
    }

    pub fn was_resting(&self) -> bool {
        self.last.rested
    }

    pub fn end(self, ui: &Ui, height: f32) {
        let height = if self.rests || Busy::any(ui) { self.last.height } else { Some(height) };
        ui.data_mut(|data| data.insert_temp(self.id, Last { height, rested: self.rests }));
    }
}
