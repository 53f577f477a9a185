//! Drives the whole window by its labels, in a scratch folder, with no display.

// Each test program that includes this uses a part of it.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crowdlens::analysis::{Count, Scope};
use crowdlens::model::{Progress, Rule, text};
use crowdlens::project::Project;
use crowdlens::ui::App;
use crowdlens::ui::Command;
use crowdlens::ui::job::Busy;
use crowdlens::ui::places::Places;
use crowdlens::ui::widgets::disable_file_dialogs;
use eframe::egui::{Key, Modifiers, OutputCommand, Pos2, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};

/// Only a guard against a hang.
const GIVE_UP_AFTER: Duration = Duration::from_secs(120);

pub struct Window {
    pub harness: Harness<'static, App>,
    /// The pane that [`Self::find`] prefers, such as "Crowd pane".
    pub pane: &'static str,
}

impl Window {
    /// Starts on a project, on data files, or with no paths on the start screen. New projects go in
    /// `home/Crowdlens`. There is no file dialog, so paths are typed.
    pub fn open(home: &Path, paths: &[PathBuf]) -> Self {
        let places = Places { projects: home.join("Crowdlens"), settings: home.join("settings.json") };
        let builder =
            Harness::builder().with_size([1440.0, 1000.0]).with_step_dt(0.05).allow_missing_glyphs();
        let harness = builder.build_eframe(|made| {
            disable_file_dialogs(&made.egui_ctx);
            made.egui_ctx.all_styles_mut(|style| {
                style.scroll_animation = eframe::egui::style::ScrollAnimation::none()
            });
            App::new(&made.egui_ctx, places, paths.to_vec())
        });
        let mut window = Self { harness, pane: "" };
        window.settle();
        window
    }

    /// Draws until every job, question and save has ended.
    pub fn settle(&mut self) {
        let (start, mut quiet_passes) = (Instant::now(), 0);
        while quiet_passes < 4 {
            self.harness.step();
            quiet_passes = if Busy::any(&self.harness.ctx) { 0 } else { quiet_passes + 1 };
            let pause = Instant::now();
            while Busy::any(&self.harness.ctx) && pause.elapsed() < Duration::from_millis(300) {
                std::thread::sleep(Duration::from_millis(2));
            }
            assert!(start.elapsed() < GIVE_UP_AFTER, "the window is still busy: {:#?}", self.labels());
        }
    }

    /// Draws until `text` is on screen, for what happens by itself.
    pub fn wait_for(&mut self, text: &str) {
        let start = Instant::now();
        while !self.shows(text) {
            assert!(start.elapsed() < GIVE_UP_AFTER, "{text:?} never came: {:#?}", self.labels());
            std::thread::sleep(Duration::from_millis(50));
            self.settle();
        }
    }

    pub fn project(&self) -> Arc<Project> {
        self.harness.state().project().expect("a project is open").clone()
    }

    pub fn crowd(&self) -> Rule {
        self.harness.state().workspace().expect("a project is open").work.sheet.rule()
    }

    /// The size of the crowd on screen, as the engine gives it.
    pub fn crowd_size(&self) -> u64 {
        Scope::new(self.project().snapshot(), None, Progress::default()).ask(&Count(self.crowd())).unwrap()
    }

    pub fn send(&mut self, command: Command) {
        self.harness.state().send(command);
        self.settle();
    }

    /// Sets the crowd from crowd text, for tests that are not about building one.
    pub fn set_crowd(&mut self, crowd: &str) {
        let rule = text::parse_rule(crowd, self.project().snapshot().catalog()).unwrap();
        self.send(Command::SetCrowd(rule));
    }

    /// Every label and text on screen, in order.
    pub fn labels(&self) -> Vec<String> {
        let nodes = self.harness.query_all_by(|node| node.role() != Role::TextRun);
        nodes.filter_map(|node| label_of(&node)).collect()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.labels().iter().any(|label| label.contains(text))
    }

    #[track_caller]
    pub fn expect(&self, text: &str) {
        assert!(self.shows(text), "{text:?} is not among {:#?}", self.labels());
    }

    /// The last widget with this label, in the topmost menu or dialog that has one. A label that
    /// ends in `*` matches by its start. A chip's label is "what it chooses: what it shows".
    #[track_caller]
    pub fn find(&self, label: &str) -> Node<'_> {
        let matches =
            |found: &str| label.strip_suffix('*').map_or(found == label, |start| found.starts_with(start));
        let nodes = self.harness.query_all_by(|node| node.role() != Role::TextRun);
        let found = nodes.filter(|node| label_of(node).is_some_and(|found| matches(&found)));
        let control = found.max_by_key(|node| {
            let node = node.accesskit_node();
            let around = || std::iter::successors(node.parent(), |node| node.parent());
            let layers = around()
                .filter(|node| node.role() == Role::Dialog || node.label().as_deref() == Some("Menu"));
            let is_in_pane = around().any(|node| node.label().as_deref() == Some(self.pane));
            (eframe::egui::accessibility::is_input(node.role()), layers.count(), is_in_pane)
        });
        control.unwrap_or_else(|| panic!("{label:?} is not among {:#?}", self.labels()))
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.find(label).scroll_to_me();
        self.harness.run_steps(4);
        self.find(label).click();
        self.settle();
    }

    /// Clicks each in turn.
    #[track_caller]
    pub fn clicks(&mut self, labels: &[&str]) {
        for label in labels {
            self.click(label);
        }
    }

    /// Picks a kind of rule from the menu under `adder`, such as "+ Rule".
    #[track_caller]
    pub fn add_rule(&mut self, adder: &str, name: &str) {
        self.click(adder);
        self.type_in("Search rules", name);
        self.click(name);
    }

    /// Clicks, and gives the text that this puts on the clipboard.
    #[track_caller]
    pub fn copied_by(&mut self, label: &str) -> String {
        self.find(label).click();
        let start = Instant::now();
        while start.elapsed() < GIVE_UP_AFTER {
            self.harness.step();
            for command in &self.harness.output().platform_output.commands {
                if let OutputCommand::CopyText(text) = command {
                    return text.clone();
                }
            }
        }
        panic!("{label:?} copied nothing")
    }

    /// Types into whatever has the keyboard.
    pub fn type_on(&mut self, text: &str) {
        self.harness.event(eframe::egui::Event::Text(text.to_owned()));
        self.settle();
    }

    /// Replaces the text of a box.
    #[track_caller]
    pub fn type_in(&mut self, label: &str, text: &str) {
        self.find(label).focus();
        self.harness.run_steps(2);
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(eframe::egui::Event::Paste(text.to_owned()));
        self.settle();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn enter(&mut self) {
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn escape(&mut self) {
        self.press(Modifiers::NONE, Key::Escape);
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        (1..=4).for_each(|step| self.harness.hover_at(from.lerp(to, step as f32 / 4.0)));
        self.harness.drop_at(to);
        self.settle();
    }
}

fn label_of(node: &Node) -> Option<String> {
    let node = node.accesskit_node();
    node.label().or_else(|| node.value())
}
