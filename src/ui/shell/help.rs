//! The manual, which is built into the program, and its version.

use eframe::egui::{ScrollArea, Ui, vec2};

use super::markdown::{self, Block};
use crate::model::fold_case;
use crate::ui::widgets::{self, MenuItem};

macro_rules! pages {
    ($($name:literal),* $(,)?) => {
        &[$((concat!($name, ".md"), include_str!(concat!("../../../docs/", $name, ".md")))),*]
    };
}

/// Each page's file name and text, in reading order.
const PAGES: &[(&str, &str)] = pages![
    "tour",
    "recipes",
    "importing",
    "file-formats",
    "spend",
    "updating",
    "databases",
    "crowds",
    "formulas",
    "analyses",
    "journeys",
    "products",
    "predictions",
    "figures",
    "boards",
    "exports",
    "saved-exports",
    "never-contact",
    "definitions",
    "crowd-text",
    "command-line",
    "limits",
    "installing",
];
const CONTENTS_WIDTH: f32 = 220.0;

pub enum Help {
    Manual(Manual),
    About,
}

#[derive(Default)]
pub struct Manual {
    page: usize,
    blocks: Vec<Block>,
    search: String,
    /// The heading to scroll to in the next pass; empty for the top.
    wanted: Option<String>,
}

impl Help {
    pub fn manual() -> Self {
        let mut manual = Manual::default();
        manual.turn_to(0, "");
        Self::Manual(manual)
    }

    /// Returns false once it is closed.
    pub fn ui(&mut self, ui: &Ui) -> bool {
        match self {
            Self::Manual(manual) => widgets::modal(ui, "Help", 1040.0, |ui| manual.ui(ui)),
            Self::About => widgets::modal(ui, "About Crowdlens", 420.0, |ui| {
                widgets::strong(ui, concat!("Version ", env!("CARGO_PKG_VERSION")));
                ui.label(concat!(env!("CARGO_PKG_DESCRIPTION"), "."));
                widgets::note(ui, concat!("Free to use, under the ", env!("CARGO_PKG_LICENSE"), " licence."));
                if widgets::dialog_buttons(ui, |ui| widgets::primary_button(ui, "Done")).clicked() {
                    ui.close();
                }
            }),
        }
    }
}

impl Manual {
    fn turn_to(&mut self, page: usize, heading: &str) {
        (self.page, self.blocks, self.wanted) =
            (page, markdown::blocks(PAGES[page].1), Some(heading.to_owned()));
    }

    fn ui(&mut self, ui: &mut Ui) {
        let height = ui.content_rect().height() - 130.0;
        ui.horizontal_top(|ui| {
            ui.allocate_ui(vec2(CONTENTS_WIDTH, height), |ui| ui.vertical(|ui| self.contents_ui(ui)));
            ui.add_space(12.0);
            let area =
                ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false);
            let wanted = self.wanted.take_if(|_| !ui.is_sizing_pass());
            let page = |ui: &mut Ui| markdown::page_ui(ui, &self.blocks, wanted.as_deref());
            let link = ui.vertical(|ui| area.id_salt(self.page).show(ui, page).inner).inner;
            link.into_iter().for_each(|link| self.follow(&link));
        });
    }

    fn contents_ui(&mut self, ui: &mut Ui) {
        let typed = widgets::text_box(ui, &mut self.search, "Search the manual", CONTENTS_WIDTH);
        widgets::focus_at_first(ui, &typed);
        widgets::take_first_on_enter(ui, &typed, &self.search);
        let search = fold_case(self.search.trim()).into_owned();
        // An item closes what it is in, which must not be the dialog.
        ui.scope_builder(eframe::egui::UiBuilder::new().closable(), |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (page, (_, text)) in
                PAGES.iter().enumerate().filter(|(_, page)| fold_case(page.1).contains(&search))
            {
                let title = text.lines().next().unwrap_or_default().trim_start_matches("# ");
                if MenuItem::new(title).ticked(page == self.page).show(ui) {
                    self.turn_to(page, &heading_over(text, &search));
                }
            }
        });
    }

    fn follow(&mut self, link: &str) {
        let (file, heading) = link.split_once('#').unwrap_or((link, ""));
        let page = PAGES.iter().position(|(name, _)| *name == file).or(file.is_empty().then_some(self.page));
        page.into_iter().for_each(|page| self.turn_to(page, heading));
    }
}

/// The anchor of the section in which a page first says `search`.
fn heading_over(text: &str, search: &str) -> String {
    let found = text.lines().position(|line| fold_case(line).contains(search)).unwrap_or(0);
    let headings = text.lines().take(found + 1).filter(|line| line.starts_with("##"));
    headings.last().map(|line| markdown::anchor(line.trim_start_matches(['#', ' ']))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_for_users_is_built_in() {
        let for_maintainers = ["architecture.md", "format.md", "performance.md", "images"];
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            assert!(for_maintainers.contains(&&*name) || PAGES.iter().any(|(own, _)| *own == name), "{name}");
        }
    }
}
