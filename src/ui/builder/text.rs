//! The crowd as text. Typing changes the cards, and the cards rewrite the text.

use eframe::egui::text::LayoutJob;
use eframe::egui::{Margin, Stroke, TextBuffer, TextEdit, TextFormat, TextStyle, Ui};

use crate::model::text::{parse_rule, print_rule};
use crate::model::{Error, Rule};
use crate::ui::theme::palette;
use crate::ui::view::View;
use crate::ui::widgets::{self, Tone};
use crate::ui::work::Sheet;

#[derive(Default)]
pub struct TextView {
    text: String,
    /// The crowd, as it printed when the text last agreed with it.
    printed: String,
    error: Option<Error>,
}

impl TextView {
    pub fn ui(&mut self, ui: &mut Ui, view: &View, sheet: &mut Sheet) {
        let printed = print_rule(&sheet.rule(), view.catalog());
        if printed != self.printed {
            *self = Self { text: printed.clone(), printed, error: None };
        }
        let mistake = if let Some(Error::Text { span, .. }) = &self.error { span.clone() } else { 0..0 };
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
            let (colors, text) = (palette(ui), text.as_str());
            let plain = TextFormat::simple(TextStyle::Monospace.resolve(ui.style()), colors.text);
            let marked = TextFormat {
                color: colors.error,
                underline: Stroke::new(1.5, colors.error),
                ..plain.clone()
            };
            let (start, end) =
                (text.floor_char_boundary(mistake.start), text.floor_char_boundary(mistake.end));
            let mut job = LayoutJob::default();
            job.wrap.max_width = width;
            for (part, format) in
                [(&text[..start], &plain), (&text[start..end], &marked), (&text[end..], &plain)]
            {
                job.append(part, 0.0, format.clone());
            }
            ui.painter().layout_job(job)
        };
        let edit = TextEdit::multiline(&mut self.text).id_salt("crowd_text").font(TextStyle::Monospace);
        let edit = edit
            .desired_rows(4)
            .desired_width(f32::INFINITY)
            .margin(Margin::same(10))
            .layouter(&mut layouter);
        let typed = widgets::scrolling(ui, 240.0, |ui| ui.add(edit)).accessible_name("Crowd text");
        widgets::focus_at_first(ui, &typed);
        if typed.changed() {
            let parsed = if self.text.trim().is_empty() {
                Ok(Rule::TRUE)
            } else {
                parse_rule(&self.text, view.catalog())
            };
            self.error = parsed.map(|rule| *sheet = Sheet::of(rule)).err();
            self.printed = print_rule(&sheet.rule(), view.catalog());
        }
        if let Some(error) = &self.error {
            widgets::notice(ui, Tone::Error, error);
            widgets::note(ui, "The cards below show the last text that made sense.");
        }
    }
}
