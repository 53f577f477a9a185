//! A box for crowd text. It underlines a mistake where it stands, and offers to finish the word at the cursor.

use std::ops::Range;

use eframe::egui::text::{CCursor, CCursorRange, LayoutJob};
use eframe::egui::{
    Galley, Id, Key, Margin, Modifiers, Stroke, TextBuffer, TextEdit, TextFormat, TextStyle, Ui,
};

use super::{Button, Look, Tone, note, notice, scrolling};
use crate::model::Error;
use crate::model::text::Vocabulary;
use crate::ui::theme::{self, palette};

const MOST_OFFERED: usize = 8;
const MOST_HEIGHT: f32 = 240.0;

pub struct FormulaBox<'a> {
    pub label: &'a str,
    /// An example, shown while it is empty.
    pub hint: &'a str,
    pub rows: usize,
    pub vocabulary: &'a Vocabulary,
    pub mistake: Option<&'a Error>,
}

impl FormulaBox<'_> {
    /// The response says whether the text changed.
    pub fn show(self, ui: &mut Ui, text: &mut String) -> eframe::egui::Response {
        let id = ui.make_persistent_id(self.label);
        let (word, offered) = self.offers(ui, id, text);
        let takes_tab = !offered.is_empty() && ui.memory(|memory| memory.has_focus(id));
        let mut chosen = (takes_tab && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Tab)))
            .then(|| offered[0]);
        let marked = if let Some(Error::Text { span, .. }) = self.mistake { span.clone() } else { 0..0 };
        let mut layouter =
            |ui: &Ui, text: &dyn TextBuffer, width: f32| underlined(ui, text.as_str(), &marked, width);
        let edit =
            TextEdit::multiline(text).id(id).font(TextStyle::Monospace).hint_text(self.hint.to_owned());
        let edit = edit.desired_rows(self.rows).desired_width(f32::INFINITY).margin(Margin::same(10));
        let edit = edit.lock_focus(takes_tab).layouter(&mut layouter);
        let mut response = scrolling(ui, MOST_HEIGHT, |ui| ui.add(edit)).accessible_name(self.label);
        if response.changed() {
            ui.request_repaint();
        } else if !offered.is_empty() {
            chosen = chosen.or(offers_ui(ui, &offered));
        }
        if let Some(chosen) = chosen.filter(|_| !response.changed()) {
            text.replace_range(word.clone(), chosen);
            let mut state = TextEdit::load_state(ui, id).unwrap_or_default();
            let after = CCursor::new(text[..word.start + chosen.len()].chars().count());
            state.cursor.set_char_range(Some(CCursorRange::one(after)));
            state.store(ui, id);
            response.request_focus();
            response.mark_changed();
        } else if let Some(mistake) = self.mistake.filter(|_| offered.is_empty()) {
            notice(ui, Tone::Error, mistake);
        }
        response
    }

    fn offers(&self, ui: &Ui, id: Id, text: &str) -> (Range<usize>, Vec<&str>) {
        let cursor = TextEdit::load_state(ui, id).and_then(|state| state.cursor.char_range()?.single());
        let Some(cursor) = cursor else { return (0..0, Vec::new()) };
        let at = text.char_indices().nth(cursor.index.into()).map_or(text.len(), |(at, _)| at);
        let (word, mut offered) = self.vocabulary.complete(text, at);
        offered.truncate(MOST_OFFERED);
        (word, offered)
    }
}

fn offers_ui<'a>(ui: &mut Ui, offered: &[&'a str]) -> Option<&'a str> {
    let shown = ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = [6.0, 4.0].into();
        ui.set_min_height(theme::CHIP_HEIGHT);
        note(ui, "Tab takes the first:");
        let clicked = offered
            .iter()
            .filter(|option| ui.add(Button::new(Look::Chip, option).small().named("Complete")).clicked());
        clicked.copied().last()
    });
    shown.inner
}

fn underlined(ui: &Ui, text: &str, marked: &Range<usize>, width: f32) -> std::sync::Arc<Galley> {
    let colors = palette(ui);
    let plain = TextFormat::simple(TextStyle::Monospace.resolve(ui.style()), colors.text);
    let wrong =
        TextFormat { color: colors.error, underline: Stroke::new(1.5, colors.error), ..plain.clone() };
    let (start, end) = (text.floor_char_boundary(marked.start), text.floor_char_boundary(marked.end));
    let mut job = LayoutJob::default();
    job.wrap.max_width = width;
    for (part, format) in [(&text[..start], &plain), (&text[start..end], &wrong), (&text[end..], &plain)] {
        job.append(part, 0.0, format.clone());
    }
    ui.painter().layout_job(job)
}
