//! The frame of a rule card: its counts, its warnings, and the cards inside a group.

use eframe::egui::text::LayoutJob;
use eframe::egui::{Context, Frame, Id, Margin, Sides, Stroke, TextFormat, Ui, UiBuilder, vec2};

use super::structure::{Change, Path, RULES, inner_cards, others};
use super::{behaviour, conditions, fit, new_rule, same_row};
use crate::analysis::{Step, StepsAnswer};
use crate::model::{Condition, Join, Logic, Measure, Rule};
use crate::ui::format;
use crate::ui::rules::tree::{Switches, core, core_mut};
use crate::ui::rules::{join_ui, table_ends_early};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look, Tone};
use crate::ui::work::{Answer, Sheet};
use crate::words::rule_label;

/// Each group around a card takes some of its width.
const NARROWEST: f32 = 170.0;
/// A card with less room than that opens over the pane, this wide.
const DEEP_WIDTH: f32 = 420.0;

/// What all the cards of one pass share.
pub struct Cards<'a> {
    pub view: &'a View<'a>,
    /// The sheet as it was before this pass.
    pub sheet: &'a Sheet,
    pub steps: &'a Answer<StepsAnswer>,
    /// The card last touched.
    pub active: &'a mut Path,
    pub change: Option<Change>,
    pub is_pointer_claimed: bool,
    /// Only the innermost card under the pointer shows its tools.
    pub are_tools_shown: bool,
}

/// By its path, so that a card's widgets keep their ids whatever comes and goes above it.
fn card_id(path: &[usize]) -> Id {
    Id::unique(("card", path))
}

/// Adds a rule that every member must pass, ready for its threshold to be typed.
pub fn add_card(ui: &Context, sheet: &mut Sheet, rule: Rule) {
    let rules = sheet.required();
    widgets::focus_first_value_in(ui, card_id(&[RULES, &[rules.len()]].concat()));
    rules.push(rule);
}

impl Cards<'_> {
    /// `first` is the place of the first card: exclusions start at 1.
    pub fn list_ui(&mut self, ui: &mut Ui, rules: &mut [Rule], parent: &[usize], first: usize) {
        let end = first + rules.len();
        for (place, rule) in (first..).zip(rules) {
            let path = [parent, &[place]].concat();
            let scope = UiBuilder::new().scope_id(card_id(&path));
            ui.scope_builder(scope, |ui| self.card_ui(ui, rule, &path, (place > first, place + 1 < end)));
        }
    }

    /// "+ Rule" and "+ Group", which also take a dropped card at the end of their list.
    pub fn add_ui(&mut self, ui: &mut Ui, parent: &[usize], end: usize, labels: &[&str]) {
        let row = ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 18.0;
            for (place, label) in labels.iter().enumerate() {
                let among = || {
                    if parent.is_empty() {
                        self.view.crowd.clone()
                    } else {
                        others(self.sheet, &[parent, &[end]].concat())
                    }
                };
                let menu = |ui: &mut Ui| new_rule::menu_ui(ui, self.view, &among, true);
                if let Some(rule) =
                    widgets::menu(ui, Button::new(Look::Link, label), label, 300.0, menu).flatten()
                {
                    let rule =
                        if place == 0 { rule } else { rule.map(|rule| Logic::Group(Join::Any, vec![rule])) };
                    if !rule.is_again {
                        *self.active = [parent, &[end]].concat();
                        widgets::focus_first_value_in(ui, card_id(self.active));
                    }
                    self.change = Some(Change::Add(parent.to_vec(), Box::new(rule)));
                }
            }
        });
        let rect = row.response.rect.with_max_x(ui.max_rect().right());
        self.drop_ui(ui, rect, rect.top() - 3.0, [parent, &[end]].concat());
    }

    fn card_ui(&mut self, ui: &mut Ui, rule: &mut Rule, path: &[usize], can_move: (bool, bool)) {
        let colors = palette(ui);
        let mut switches = Switches::of(rule);
        let is_group = matches!(core(rule), Logic::Group(..)) && !behaviour::is_one_card(core(rule));
        let errors = self.steps.get().into_iter().flat_map(|steps| &steps.errors);
        let error = errors.filter(|_| !is_group).find(|(at, _)| at.starts_with(path)).map(|(_, error)| error);
        let empties = self.emptier().is_some_and(|step| step.path.starts_with(path)) && !is_group;
        let border = match () {
            () if error.is_some() => colors.error,
            () if empties => colors.warning,
            () if self.active == path && !is_group => colors.accent,
            () => colors.border,
        };
        let frame = widgets::card_frame(ui).stroke(Stroke::new(1.0, border));
        let frame = frame.fill(if is_group { colors.canvas } else { colors.surface });
        let side = if path.len() > 2 || is_group { 8 } else { 12 };
        let shown =
            frame.inner_margin(Margin { left: side, right: side, top: 9, bottom: 6 }).show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.spacing_mut().item_spacing.y = if is_group { theme::GAP } else { 3.0 };
                ui.scope(|ui| {
                    ui.multiply_opacity(if switches.off { 0.45 } else { 1.0 });
                    self.body_ui(ui, core_mut(rule), path, &mut switches.negated, is_group);
                });
                if let Some(error) = error {
                    widgets::notice(ui, Tone::Error, error);
                } else if let Some(warning) =
                    measure_of(core(rule)).and_then(|measure| table_ends_early(self.view, measure))
                {
                    widgets::notice(ui, Tone::Warning, warning);
                }
                if empties {
                    widgets::notice(ui, Tone::Warning, "Nobody is left after this rule.");
                }
                if let Some(rules) = same_row::switch_ui(ui, self.view, self.sheet, path) {
                    self.change = Some(Change::Require(rules));
                }
                self.counts_ui(ui, rule, path, &mut switches);
            });
        let rect = shown.response.rect;
        if ui.rect_contains_pointer(rect)
            && ui.input(|input| input.pointer.any_pressed())
            && self.claim_pointer()
        {
            *self.active = path.to_vec();
        }
        self.tools_ui(ui, rect, rule, path, &mut switches, can_move);
        switches.apply(rule);

        let (upper, lower) = rect.expand2(vec2(0.0, theme::GAP / 2.0)).split_top_bottom_at_fraction(0.5);
        let mut next = path.to_vec();
        next[path.len() - 1] += 1;
        self.drop_ui(ui, upper, upper.top(), path.to_vec());
        self.drop_ui(ui, lower, lower.bottom(), next);
    }

    fn body_ui(&mut self, ui: &mut Ui, core: &mut Rule, path: &[usize], negated: &mut bool, is_group: bool) {
        if ui.available_width() < NARROWEST {
            let rule = if *negated { core.clone().negated() } else { core.clone() };
            ui.label(rule_label(&rule, self.view.catalog(), self.view.as_of));
            let open = Button::new(Look::Link, "Change…").small();
            widgets::menu(ui, open, "deep", DEEP_WIDTH, |ui| {
                widgets::scrolling(ui, ui.content_rect().height() * 0.6, |ui| {
                    Frame::new()
                        .inner_margin(6)
                        .show(ui, |ui| self.body_ui(ui, core, path, negated, is_group));
                });
            });
            return;
        }
        let labels: &[&str] = match core {
            Logic::Group(join, parts) if is_group => {
                widgets::chips(ui, |ui| {
                    widgets::word(ui, "Match");
                    join_ui(ui, join, negated, parts.len());
                    widgets::word(ui, "of these");
                });
                &["+ Rule", "+ Group"]
            }
            _ => {
                conditions::body_ui(ui, self.view, core, negated, &|| others(self.sheet, path));
                if !matches!(core, Logic::Leaf(Condition::Rank { .. } | Condition::Sample { .. })) {
                    return;
                }
                let is_everyone = inner_cards(core).is_empty();
                widgets::muted(
                    ui,
                    if is_everyone { "among everyone" } else { "among users who match all of these" },
                );
                &["+ Among"]
            }
        };
        ui.spacing_mut().item_spacing.y = 6.0;
        ui.add_space(if is_group { 2.0 } else { 7.0 });
        let inner = inner_cards(core);
        self.list_ui(ui, inner, path, 0);
        self.add_ui(ui, path, inner.len(), labels);
    }

    /// True for the first card to ask in a pass. Inner cards end first, so the innermost wins.
    pub(super) fn claim_pointer(&mut self) -> bool {
        !std::mem::replace(&mut self.is_pointer_claimed, true)
    }

    /// The rule after which an empty crowd first has nobody, and never has anybody again.
    fn emptier(&self) -> Option<&Step> {
        let steps = &self.steps.get().filter(|steps| steps.everyone > 0)?.steps;
        let is_leaf =
            |at: &usize| steps.get(at + 1).is_none_or(|next| !next.path.starts_with(&steps[*at].path));
        let leaves = (0..steps.len()).filter(is_leaf).map(|at| &steps[at]);
        leaves.rev().take_while(|step| step.left == 0).last().filter(|_| steps[0].left == 0)
    }

    fn counts_ui(&mut self, ui: &mut Ui, rule: &mut Rule, path: &[usize], switches: &mut Switches) {
        let (colors, steps) = (palette(ui), self.steps.get());
        let step = steps.and_then(|steps| Some((steps.at(path)?, steps.at(&[])?.left)));
        if switches.off {
            let switch_on = |ui: &mut Ui| ui.add(Button::new(Look::Link, "Switch on").small()).clicked();
            switches.off &= !widgets::sides(ui, |ui| widgets::note(ui, "Switched off"), switch_on).1;
            return;
        }
        let left = |ui: &mut Ui| {
            let Some((step, _)) = step else { return };
            self.steps.dim(ui);
            let mut text = LayoutJob::default();
            text.append(
                &self.view.mark(self.steps.is_exact, format::count(step.left)),
                0.0,
                TextFormat::simple(theme::bold(theme::SMALL), colors.text),
            );
            text.append(" left", 0.0, TextFormat::simple(theme::regular(theme::SMALL), colors.muted));
            ui.label(text).on_hover_text("The users left after this rule and those above it");
        };
        let right = |ui: &mut Ui| {
            if let Some((step, users)) = step {
                let gap = format::count(step.without.abs_diff(users));
                let text = match step.without >= users {
                    true if path[0] > 0 => format!("removes {gap}"),
                    true => format!("without it +{gap}"),
                    false => format!("without it −{gap}"),
                };
                let about =
                    format!("With only this switched off, the crowd has {}", format::users(step.without));
                widgets::note(ui, text).on_hover_text(about);
            }
            fit::fit_ui(ui, self.view, self.sheet, path, rule);
        };
        Sides::new().height(theme::CHIP_HEIGHT).show(ui, left, right);
    }
}

pub fn measure_of(core: &Rule) -> Option<&Measure> {
    match core {
        Logic::Leaf(Condition::Measure(measure, _) | Condition::Rank { measure, .. }) => Some(measure),
        Logic::Group(_, parts) if behaviour::is_one_card(core) => measure_of(parts.last()?),
        _ => None,
    }
}
