//! A titled card whose figures and picture can be copied and saved.

mod heading;
mod rest;

use std::cell::Cell;
use std::sync::Arc;

use self::rest::Rest;
use eframe::egui::layers::ShapeIdx;
use eframe::egui::{
    Align, Color32, Frame, Id, Layout, Rect, RichText, Shape, Ui, UiBuilder, UiStackInfo, vec2,
};

use super::controls::footnote;
use super::legend::legend_ui;
use super::picture::{PICTURED, Picture, is_pictured};
use super::saving::{Content, Delivery, Figures, Target, Wish};
use crate::analysis::Scope;
use crate::board::Topic;
use crate::model::{Error, Grid, Reach, Result};
use crate::ui::command::Command;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look};

pub struct Card<'a> {
    view: &'a View<'a>,
    title: String,
    caption: Option<String>,
    hint: &'a str,
    legend: Vec<(String, Color32)>,
    shows_legend: bool,
    has_picture: bool,
    rests_out_of_view: bool,
    /// What its picture says under the title, besides the crowd.
    about: Vec<String>,
    /// Which parts of the bar above the tabs its figures go by.
    reach: Reach,
    /// Whether it is about the crowd and its baseline, and whether its picture spells the crowd out.
    is_of_crowd: bool,
    names_crowd: bool,
    topic: Option<Topic>,
    /// In a linked project: where its figures come from, and whether that makes them exact.
    source: Option<(String, bool)>,
    id: Id,
    /// What is to be handed over in this pass.
    wish: Option<Wish>,
    content: Cell<Option<Content>>,
}

/// Where a card was drawn.
pub struct Drawn {
    frame: ShapeIdx,
    contents: Rect,
}

/// Draws cards side by side, all as tall as the tallest.
pub fn abreast<const N: usize>(ui: &mut Ui, cards: impl FnOnce(&mut [Ui; N]) -> Vec<Drawn>) {
    let drawn = ui.columns_const(cards);
    let bottom = drawn.iter().map(|card| card.contents.bottom()).fold(f32::MIN, f32::max);
    for card in drawn {
        ui.painter().set(card.frame, widgets::card_frame(ui).paint(card.contents.with_max_y(bottom)));
    }
}

impl Drawn {
    /// A card's frame around other contents.
    pub fn framing(ui: &mut Ui, id: u32, contents: impl FnOnce(&mut Ui)) -> Self {
        let (look, frame) = (widgets::card_frame(ui), ui.painter().add(Shape::Noop));
        let builder =
            UiBuilder::new().scope_id(ui.make_persistent_id(id)).layout(Layout::top_down(Align::Min));
        let shown = Frame::new().inner_margin(look.total_margin()).show(ui, |ui| {
            let inside = ui.scope_builder(builder, |ui| {
                ui.set_width(ui.available_width());
                contents(ui);
            });
            inside.response.rect
        });
        ui.painter().set(frame, look.paint(shown.inner));
        Self { frame, contents: shown.inner }
    }
}

impl<'a> Card<'a> {
    /// `title` is unique in its `ui`.
    pub fn new(view: &'a View<'a>, title: impl Into<String>) -> Self {
        Self {
            view,
            title: title.into(),
            caption: None,
            hint: "",
            legend: Vec::new(),
            shows_legend: true,
            has_picture: true,
            rests_out_of_view: false,
            about: Vec::new(),
            reach: Reach::default(),
            is_of_crowd: true,
            names_crowd: true,
            topic: None,
            source: view.sample().map(|percent| (crate::words::sample_mark(percent), false)),
            id: Id::NULL,
            wish: None,
            content: Cell::default(),
        }
    }

    /// The title of its picture and files, where chips complete the one on screen.
    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: Some(caption.into()), ..self }
    }

    /// What it is about, away from the window. That gives the table to copy or save, and lets it be pinned.
    pub fn topic(self, topic: impl Into<Option<Topic>>) -> Self {
        Self { topic: topic.into(), ..self }
    }

    /// For a card whose figures are asked of the server of a linked project.
    pub fn exact(self, is_exact: bool) -> Self {
        Self { source: self.view.source_of(is_exact).map(|source| (source, is_exact)), ..self }
    }

    pub fn hint(self, hint: &'a str) -> Self {
        Self { hint, ..self }
    }

    pub fn legend(self, entries: impl IntoIterator<Item = (impl Into<String>, Color32)>) -> Self {
        Self { legend: entries.into_iter().map(|(name, color)| (name.into(), color)).collect(), ..self }
    }

    /// A legend for its picture alone, where the screen has one nearby.
    pub fn picture_legend(self, entries: impl IntoIterator<Item = (impl Into<String>, Color32)>) -> Self {
        Self { shows_legend: false, ..self.legend(entries) }
    }

    /// For a card with questions of its own: out of view it keeps its height and asks none, so that a click
    /// waits only for figures that can be seen.
    pub fn resting_out_of_view(self) -> Self {
        Self { rests_out_of_view: true, ..self }
    }

    pub fn without_picture(self) -> Self {
        Self { has_picture: false, ..self }
    }

    /// For a card that names its own crowds.
    pub fn of_other_crowds(self) -> Self {
        Self { is_of_crowd: false, names_crowd: false, ..self }
    }

    /// For such a card where "This crowd" is among them.
    pub fn about_this_crowd(self) -> Self {
        Self { names_crowd: true, ..self }
    }

    /// `contents` begins with [`Self::title_ui`].
    pub fn show(mut self, ui: &mut Ui, contents: impl FnOnce(&mut Ui, &Self)) -> Drawn {
        self.id = ui.make_persistent_id(&self.title);
        let rest = self.rests_out_of_view.then(|| Rest::begin(ui, self.id));
        let resting_height = rest.as_ref().and_then(Rest::height);
        self.wish = Wish::due(ui, self.id, rest.as_ref().is_some_and(Rest::was_resting));
        let pictured = self.wish.filter(|wish| wish.is_picture());
        let (look, frame) = (widgets::card_frame(ui), ui.painter().add(Shape::Noop));
        let tags = pictured.iter().fold(UiStackInfo::default(), |info, _| info.with_tag(PICTURED));
        let builder = UiBuilder::new().scope_id(self.id).layout(Layout::top_down(Align::Min));
        let shown = Frame::new().inner_margin(look.total_margin()).show(ui, |ui| {
            let inside = ui.scope_builder(builder.ui_stack_info(tags), |ui| {
                ui.set_width(ui.available_width());
                ui.spacing_mut().item_spacing = vec2(6.0, theme::GAP);
                if pictured.is_some() {
                    // All of the card is drawn, with nothing pointed at.
                    ui.set_clip_rect(Rect::EVERYTHING);
                    ui.disable();
                    ui.set_opacity(1.0);
                }
                match resting_height {
                    Some(height) => {
                        ui.set_min_height(height);
                        self.title_ui(ui, |_| {});
                    }
                    None => contents(ui, &self),
                }
            });
            inside.response.rect
        });
        rest.into_iter().filter(|_| pictured.is_none()).for_each(|rest| rest.end(ui, shown.inner.height()));
        match pictured {
            // Labels are not painted once a pass is to be discarded, so such a pass is no use.
            Some(wish) if ui.will_discard() => wish.make(ui, self.id),
            Some(_) => {
                self.content.set(Some(Content::Picture(Arc::new(Picture::take(ui, frame, shown.inner)))));
                self.deliver(ui);
                ui.request_discard("a card was drawn for its picture, not for the screen");
            }
            None => self.deliver(ui),
        }
        ui.painter().set(frame, look.paint(shown.inner));
        Drawn { frame, contents: shown.inner }
    }

    /// In place of [`Self::show`], for a card that has only a sentence on why it has no figures.
    pub fn show_empty(self, ui: &mut Ui, why: &str) -> Drawn {
        self.show(ui, |ui, card| {
            widgets::sides(ui, |ui| widgets::strong(ui, &card.title), |_| {});
            footnote(ui, why);
        })
    }

    /// The title, then `controls`; at the right, the legend and the menu that copies and saves.
    pub fn title_ui(&self, ui: &mut Ui, controls: impl FnOnce(&mut Ui)) {
        if is_pictured(ui) {
            return self.picture_title_ui(ui);
        }
        let left = |ui: &mut Ui| {
            widgets::strong(ui, &self.title);
            controls(ui);
            let hint = widgets::text_width(ui, self.hint, theme::regular(theme::SMALL));
            if !self.hint.is_empty() && hint < ui.available_width() {
                widgets::note(ui, self.hint);
            }
        };
        widgets::sides(ui, left, |ui| {
            self.menu_ui(ui);
            if self.shows_legend {
                legend_ui(ui, &self.legend);
            }
        });
        if let Some((source, is_exact)) = &self.source {
            ui.add_space(-theme::GAP);
            widgets::source_note(ui, source, *is_exact);
        }
        if let Some(remark) = self.remark() {
            ui.add_space(-theme::GAP);
            ui.label(RichText::new(widgets::sentence(remark)).size(theme::SMALL).color(palette(ui).warning));
        }
    }

    /// Offers the table of a card that has no topic. It is laid out only when it is asked for.
    pub fn figures(&self, grid: impl FnOnce() -> Grid) {
        if self.wish.is_some_and(|wish| !wish.is_picture()) {
            let grid = grid();
            self.all_figures(move |_| Ok(Figures::Plain(grid.clone())));
        }
    }

    /// The same where the card shows only a part, or its rows are users.
    pub fn all_figures(&self, work: impl Fn(&Scope) -> Result<Figures> + Send + Sync + 'static) {
        if self.wish.is_some_and(|wish| !wish.is_picture()) {
            self.content.set(Some(Content::figures(self.view, work)));
        }
    }

    fn deliver(&self, ui: &Ui) {
        let Some(wish) = self.wish else { return };
        let caption = self.caption.as_ref().unwrap_or(&self.title);
        let whole =
            self.topic.as_ref().map(|topic| Content::of_pin(self.view, self.view.pin(caption, topic)));
        let Some(content) = self.content.take().or(whole) else {
            return self
                .view
                .send(Command::Fail(Error::invalid("This card has no figures to copy or save.")));
        };
        let name =
            if self.is_of_crowd { format!("{caption} - {}", self.view.crowd_name) } else { caption.clone() };
        Delivery { wish, name, content }.post(ui);
    }

    fn menu_ui(&self, ui: &mut Ui) {
        let label = format!("Copy or save {}", self.title);
        widgets::menu(
            ui,
            Button::new(Look::Quiet, &label).only(Icon::Download),
            "copy or save",
            190.0,
            |ui| {
                if let Some(topic) = &self.topic {
                    if widgets::menu_item(ui, Icon::Pin, "Pin to a board…") {
                        let title = self.caption.as_ref().unwrap_or(&self.title);
                        self.view.send(Command::Pin(Box::new(self.view.pin(title, topic))));
                    }
                    widgets::menu_separator(ui);
                }
                for (wish, icon, text) in [
                    (Wish::Copy, Icon::Copy, "Copy the figures"),
                    (Wish::Save(Target::Csv), Icon::FileText, "Save as CSV…"),
                    (Wish::Save(Target::Xlsx), Icon::Sheet, "Save as Excel…"),
                    (Wish::CopyPicture, Icon::Images, "Copy the picture"),
                    (Wish::Save(Target::Png), Icon::Image, "Save as a picture…"),
                ] {
                    if wish.is_picture() && !self.has_picture {
                        break;
                    }
                    if wish == Wish::CopyPicture {
                        widgets::menu_separator(ui);
                    }
                    if widgets::menu_item(ui, icon, text) {
                        wish.make(ui, self.id);
                    }
                }
            },
        );
    }
}
