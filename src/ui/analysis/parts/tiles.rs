//! A row of headline figures inside a card.

use eframe::egui::{Align2, Color32, Rect, Role, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::legend::paint_key;
use super::mark::Mark;
use crate::model::Decimal;
use crate::ui::format;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, paint_text, small_to_fit};

const LINE_HEIGHT: f32 = 17.0;
const FIGURE_HEIGHT: f32 = 29.0;
const PAIR_HEIGHT: f32 = 21.0;
const GAP: f32 = 22.0;

pub struct Tile<'a> {
    title: String,
    figure: String,
    /// Where the figure is rounded.
    exact: Option<String>,
    /// From the period before.
    change: Option<(String, Color32)>,
    /// The baseline's name and figure.
    usual: Option<(String, String)>,
    line: Option<String>,
    /// Named figures, under the lines.
    pairs: Vec<(String, String)>,
    key: Option<Color32>,
    mark: Option<Mark<'a>>,
}

impl<'a> Tile<'a> {
    pub fn new(title: impl Into<String>, figure: String) -> Self {
        Self {
            title: title.into(),
            figure,
            exact: None,
            usual: None,
            change: None,
            line: None,
            pairs: Vec::new(),
            key: None,
            mark: None,
        }
    }

    /// Pointing at it shows all the decimals of this.
    pub fn exactly(self, figure: Option<Decimal>) -> Self {
        Self { exact: figure.map(format::exact).filter(|exact| *exact != self.figure), ..self }
    }

    /// A small line under the figure, where there is one.
    pub fn line(self, line: Option<String>) -> Self {
        Self { line, ..self }
    }

    pub fn usual(self, usual: Option<(&str, String)>) -> Self {
        Self { usual: usual.map(|(name, figure)| (name.to_owned(), figure)), ..self }
    }

    pub fn change(self, change: Option<(String, Color32)>) -> Self {
        Self { change, ..self }
    }

    pub fn pairs(self, pairs: Vec<(String, String)>) -> Self {
        Self { pairs, ..self }
    }

    /// The colour of its series.
    pub fn key(self, color: Color32) -> Self {
        Self { key: Some(color), ..self }
    }

    pub fn mark(self, mark: Mark<'a>) -> Self {
        Self { mark: Some(mark), ..self }
    }
}

pub fn tiles_ui(ui: &mut Ui, view: &View, tiles: &[Tile]) {
    let colors = palette(ui);
    let lines = tiles.iter().map(|tile| tile.lines(ui, 0.0).len()).max().unwrap_or(0);
    let pairs = tiles.iter().map(|tile| tile.pairs.len()).max().unwrap_or(0);
    let height = (1 + lines) as f32 * LINE_HEIGHT + FIGURE_HEIGHT + pairs as f32 * PAIR_HEIGHT;
    let (all, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let width = (all.width() + GAP) / tiles.len() as f32 - GAP;
    // A long figure makes them all smaller, and is never cut short.
    let needed = |tile: &Tile| widgets::text_width(ui, &tile.figure, theme::bold(theme::FIGURE));
    let size = (theme::FIGURE * (width - 2.0) / tiles.iter().map(needed).fold(1.0, f32::max))
        .min(theme::FIGURE)
        .floor();
    for (at, tile) in tiles.iter().enumerate() {
        let place = Rect::from_min_size(all.min + vec2(at as f32 * (width + GAP), 0.0), vec2(width, height));
        if at > 0 {
            ui.painter().vline(place.left() - GAP / 2.0, place.y_range(), Stroke::new(1.0, colors.border));
        }
        let (id, around) = (ui.make_persistent_id(("tile", at)), place.expand2(vec2(6.0, 3.0)));
        let lines = tile.lines(ui, f32::INFINITY);
        let response = ui.interact(place, id, Sense::hover());
        tile.exact.as_ref().map(|exact| response.clone().on_hover_text_at_pointer(exact));
        response.widget_info(|| {
            let pair = |(name, figure): &(String, String)| format!("; {name} {figure}");
            let lines = lines.iter().map(|(text, _)| format!("; {text}"));
            let lines = String::from_iter(lines.chain(tile.pairs.iter().map(pair)));
            WidgetInfo::labeled(Role::Label, true, format!("{} {}{lines}", tile.title, tile.figure))
        });
        if let Some(mark) = &tile.mark
            && mark.attach(ui, view, &ui.interact(around, id.with("mark"), Sense::click()))
        {
            ui.painter().rect_filled(around, theme::CONTROL_RADIUS, colors.hover);
        }
        tile.paint(ui, place, size);
    }
}

impl Tile<'_> {
    /// The small lines under the figure. The baseline's name gives way before its figure does.
    fn lines(&self, ui: &Ui, width: f32) -> Vec<(String, Color32)> {
        let fits = |text: &String| widgets::text_width(ui, text, theme::regular(theme::SMALL)) <= width;
        let usual = self.usual.as_ref().map(|(name, figure)| {
            Some(format!("{name} {figure}")).filter(fits).unwrap_or_else(|| format!("vs {figure}"))
        });
        let muted = usual.into_iter().chain(self.line.clone()).map(|text| (text, palette(ui).muted));
        self.change.clone().into_iter().chain(muted).collect()
    }

    fn paint(&self, ui: &Ui, place: Rect, figure_size: f32) {
        let (colors, small, left) = (palette(ui), theme::regular(theme::SMALL), Align2::LEFT_CENTER);
        let mut top = place.top();
        let mut next_line = |height: f32| {
            top += height;
            Rect::from_x_y_ranges(place.x_range(), top - height..=top)
        };
        let mut title = next_line(LINE_HEIGHT);
        if let Some(color) = self.key {
            title.min.x += paint_key(ui, title, color);
        }
        let ink = if self.key.is_some() { colors.text } else { colors.muted };
        paint_text(ui, title, left, &self.title, small_to_fit(ui, &self.title, title.width()), ink);
        paint_text(ui, next_line(FIGURE_HEIGHT), left, &self.figure, theme::bold(figure_size), colors.text);
        for (text, color) in self.lines(ui, place.width()) {
            paint_text(
                ui,
                next_line(LINE_HEIGHT),
                left,
                &text,
                small_to_fit(ui, &text, place.width()),
                color,
            );
        }
        for (name, figure) in &self.pairs {
            let line = next_line(PAIR_HEIGHT).translate(vec2(0.0, 3.0));
            let figure =
                paint_text(ui, line, Align2::RIGHT_CENTER, figure, theme::regular(12.5), colors.text);
            paint_text(ui, line.with_max_x(figure.left() - 4.0), left, name, small.clone(), colors.muted);
        }
    }
}
