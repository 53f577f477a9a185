//! A label for each user: names in order of priority, each with its rules and the users that it takes.

use eframe::egui::Ui;

use super::lines::{line_ui, users_ui};
use crate::model::{Condition, Join, Logic, MeasureId, Rule, UserFormula};
use crate::project::Derived;
use crate::ui::builder::rule_lines_ui;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look};

const NAME_WIDTH: f32 = 220.0;
/// What the rest of the dialog takes of the window's height.
const AROUND: f32 = 340.0;

#[derive(Clone, Default)]
struct Tier {
    name: String,
    rules: Vec<Rule>,
}

pub struct LabelEditor {
    own: Option<MeasureId>,
    tiers: Vec<Tier>,
    /// Empty leaves the rest blank.
    rest: String,
}

impl Default for LabelEditor {
    fn default() -> Self {
        Self { own: None, tiers: vec![Tier::default()], rest: "Other".to_owned() }
    }
}

impl Tier {
    fn rule(&self) -> Rule {
        if self.rules.is_empty() { Rule::FALSE } else { Rule::join(Join::All, self.rules.clone()) }
    }
}

impl LabelEditor {
    pub fn of(own: MeasureId, formula: &UserFormula) -> Option<Self> {
        let (named, rest) = formula.as_labels()?;
        let tier = |(rule, name): (&Rule, &str)| Tier {
            name: name.to_owned(),
            rules: if rule.is_true() { vec![rule.clone()] } else { rule.clone().into_conjuncts() },
        };
        Some(Self {
            own: Some(own),
            tiers: named.into_iter().map(tier).collect(),
            rest: rest.unwrap_or_default().to_owned(),
        })
    }

    /// Those whom none of the first `tiers` has taken.
    fn left_after(&self, tiers: usize) -> Rule {
        let taken = self.tiers[..tiers].iter().map(Tier::rule).filter(|rule| !rule.is_off());
        Logic::Group(Join::Any, taken.collect()).negated()
    }

    pub fn ui(&mut self, ui: &mut Ui, view: &View) -> Option<Derived> {
        widgets::muted(
            ui,
            "Each user gets the first label whose rules they pass. Labels are listed in this order everywhere.",
        );
        widgets::scrolling(ui, (ui.content_rect().height() - AROUND).max(160.0), |ui| {
            let mut at = 0;
            while at < self.tiers.len() {
                ui.push_id(("tier", at), |ui| widgets::card(ui, |ui| self.tier_ui(ui, view, at)));
                at += 1;
            }
        });
        if widgets::link(ui, "+ Label").clicked() {
            self.tiers.push(Tier::default());
        }
        let rest = self.left_after(self.tiers.len());
        let name = |ui: &mut Ui| {
            widgets::word(ui, "Everyone else");
            widgets::text_box(ui, &mut self.rest, "No label", NAME_WIDTH);
        };
        line_ui(ui, name, |ui| users_ui(ui, view, "rest", rest));

        let begun = Vec::from_iter(
            self.tiers.iter().filter(|tier| !tier.rules.is_empty() || !tier.name.trim().is_empty()),
        );
        if begun.is_empty() || begun.iter().any(|tier| tier.rules.is_empty() || tier.name.trim().is_empty()) {
            widgets::note(ui, "Each label needs a name and a rule.");
            return None;
        }
        let rest = Some(self.rest.trim().to_owned()).filter(|rest| !rest.is_empty());
        let formula =
            UserFormula::labels(begun.iter().map(|tier| (tier.rule(), tier.name.trim().to_owned())), rest);
        Some(Derived::Measure(self.own, formula.into()))
    }

    fn tier_ui(&mut self, ui: &mut Ui, view: &View, at: usize) {
        let (left, count, number) = (self.left_after(at), self.tiers.len(), at + 1);
        let (tier, mut moved_to) = (&mut self.tiers[at], Some(at));
        let taken = left.clone().and(tier.rule());
        let tools = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let tools = [
                (Icon::X, "Remove label", count > 1, None),
                (Icon::ArrowDown, "Move down label", number < count, Some(at + 1)),
                (Icon::ArrowUp, "Move up label", at > 0, at.checked_sub(1)),
            ];
            for (icon, verb, is_enabled, to) in tools {
                if ui
                    .add_enabled(is_enabled, Button::new(Look::Quiet, &format!("{verb} {number}")).only(icon))
                    .clicked()
                {
                    moved_to = to;
                }
            }
            ui.add_space(8.0);
            users_ui(ui, view, ("tier", at), taken);
        };
        line_ui(
            ui,
            |ui| widgets::text_box(ui, &mut tier.name, &format!("Label {number}"), NAME_WIDTH),
            tools,
        );
        let had_none = tier.rules.is_empty();
        rule_lines_ui(ui, view, &mut tier.rules, &format!("Label {number}"), &|| left.clone());
        if let ([Logic::Leaf(Condition::Saved { id, .. })], true) =
            (&tier.rules[..], had_none && tier.name.is_empty())
        {
            tier.name = view.snapshot.library.crowd(*id).map(|saved| saved.name.clone()).unwrap_or_default();
        }
        match moved_to {
            Some(to) => self.tiers.swap(at, to),
            None => drop(self.tiers.remove(at)),
        }
    }
}
