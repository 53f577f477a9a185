//! A score's gains curve. Dragging along it makes the crowd of the top users.

use eframe::egui::{CursorIcon, Label, Pos2, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2};

use super::score::Score;
use crate::analysis::{TopScored, TopScoredAnswer};
use crate::board::Topic;
use crate::model::{Condition, End, Goal, Logic, Measure, Outcome, Ranking, Rule, Size};
use crate::ui::analysis::Card;
use crate::ui::analysis::parts::chart::{Chart, area_under};
use crate::ui::analysis::parts::controls::{chips_ui, footnote};
use crate::ui::analysis::parts::words;
use crate::ui::command::Command;
use crate::ui::format;
use crate::ui::theme::palette;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look};
use crate::ui::work::Sheet;
use crate::words::scores;

const USUAL_PERCENT: u32 = 10;

impl Score<'_> {
    /// A look-alike finds more users, so its own crowd is no part of the top.
    fn among(self) -> Rule {
        if let Goal::Like { seed, .. } = &self.learnt.goal { seed.clone().negated() } else { Rule::TRUE }
    }

    fn top_rule(self, size: Size) -> Rule {
        Logic::Leaf(Condition::Rank {
            end: End::Top,
            size,
            measure: Measure::Named(self.id),
            among: self.among().into(),
        })
    }

    /// The size in the crowd's own rule on the top by this score.
    fn size_in(self, sheet: &mut Sheet) -> Option<&mut Size> {
        let Logic::Group(_, rules) = &mut sheet.rules else { return None };
        rules.iter_mut().find_map(|rule| match rule {
            Logic::Leaf(Condition::Rank { end: End::Top, size, measure: Measure::Named(id), .. })
                if *id == self.id =>
            {
                Some(size)
            }
            _ => None,
        })
    }

    fn choose(self, view: &View, sheet: &mut Sheet, size: Size) {
        match (self.size_in(sheet), &self.learnt.goal) {
            (Some(own), _) => *own = size,
            (None, Goal::Next(_)) => sheet.keep(self.top_rule(size)),
            // The crowd on show is most often the one that they are to be like.
            (None, Goal::Like { .. }) => view.send(Command::SetCrowd(self.top_rule(size))),
        }
    }
}

pub fn ui(ui: &mut Ui, view: &View, score: Score, sheet: &mut Sheet) {
    let (proof, colors) = (&score.learnt.proof, palette(ui));
    let simple =
        proof.simple.as_ref().map(|(cue, _)| format!("By {}", scores::ranking_label(cue, view.catalog())));
    let legend =
        [("This score".to_owned(), colors.accent)].into_iter().chain(simple.map(|name| (name, colors.muted)));
    let card = Card::new(view, "The proof").caption(format!("{}: the proof", score.name)).of_other_crowds();
    card.topic(Topic::Gains { score: score.id }).hint("drag to make a crowd").legend(legend).show(
        ui,
        |ui, card| {
            card.title_ui(ui, |_| {});
            let kept = score.size_in(sheet).copied();
            let size = kept.unwrap_or(Size::Percent(USUAL_PERCENT.into()));
            let answer = view.ask(
                ("top", score.id),
                TopScored {
                    score: Measure::Named(score.id),
                    among: score.among(),
                    top: score.top_rule(size),
                },
            );
            let percent = match (size, answer.get()) {
                (Size::Percent(percent), _) => percent.to_f64(),
                (Size::Users(users), Some(top)) => 100.0 * users as f64 / top.among.max(1) as f64,
                (Size::Users(_), None) => USUAL_PERCENT.into(),
            };
            let percent = (percent.round() as usize).clamp(1, 100);
            // Two lines are kept for it, so that the curve stays under the pointer.
            ui.scope(|ui| {
                ui.set_min_height(34.0);
                ui.add(Label::new(scores::proof_sentence(score.learnt, view.catalog(), percent)).wrap());
            });
            let mut chosen = curve_ui(ui, score, percent).map(|percent| Size::Percent(percent.into()));
            footnote(
                ui,
                format!(
                    "Share of {}, by share of users from the highest score down.",
                    scores::held_label(&score.learnt.goal)
                ),
            );
            chips_ui(ui, |ui| {
                chosen = size_ui(ui, score, (size, percent), answer.get(), kept.is_some()).or(chosen)
            });
            answer.error.iter().for_each(|error| _ = widgets::notice(ui, widgets::Tone::Error, error));
            chosen.into_iter().for_each(|size| score.choose(view, sheet, size));
        },
    );
}

/// Returns the size that was asked for.
fn size_ui(
    ui: &mut Ui,
    score: Score,
    (size, percent): (Size, usize),
    top: Option<&TopScoredAnswer>,
    is_kept: bool,
) -> Option<Size> {
    let shown = if let Size::Percent(own) = size { own } else { (percent as u64).into() };
    let (mut typed, mut users) = (shown, top.map_or(0, |top| top.users));
    widgets::word(ui, "Now, the top");
    widgets::percent_box(ui, "Top percent", &mut typed, "%");
    widgets::word(ui, "are");
    let mut chosen =
        widgets::count_box(ui, "Top users", &mut users, 1..=u64::MAX).then_some(Size::Users(users));
    let sum = top.and_then(|top| top.sum).map(|sum| words::about(sum.to_f64()));
    let rest = match (score.learnt.goal.outcome(), sum) {
        (None, _) => "users outside the crowd.".to_owned(),
        (_, None) => "users.".to_owned(),
        (Some(Outcome::Order), Some(sum)) => format!("users; {sum} are predicted to order."),
        (Some(Outcome::Lapse), Some(sum)) => format!("users; {sum} are predicted to stay away."),
        (Some(Outcome::Spend), Some(sum)) => format!("users, predicted to spend {sum}."),
    };
    widgets::word(ui, &rest);
    if !is_kept && ui.add(Button::new(Look::Plain, "Make this the crowd").small()).clicked() {
        chosen = Some(size);
    }
    chosen.or((typed != shown).then_some(Size::Percent(typed)))
}

/// Returns the percentage that is being dragged to.
fn curve_ui(ui: &mut Ui, score: Score, percent: usize) -> Option<u32> {
    let (proof, colors) = (&score.learnt.proof, palette(ui));
    let chart = Chart::new(ui, 200.0, [100.0].into_iter(), |share| format!("{share}%"));
    chart.label(ui, 6, |at| chart.x(at as f32 / 5.0), |at| format!("{}%", at * 20));
    let line = |ranking: &Ranking| {
        let point =
            |at: usize| pos2(chart.x(at as f32 / 100.0), chart.y(100.0 * ranking.held_by_top(at).to_f64()));
        Vec::from_iter((0..=100).map(point))
    };
    let (points, floor, painter) = (line(&proof.ranking), chart.y(0.0), ui.painter());
    painter.add(area_under(&points[..=percent], floor, colors.accent.gamma_multiply(0.15)));
    painter.line_segment([points[0], points[100]], Stroke::new(1.0, colors.baseline));
    for (_, simple) in proof.simple.iter() {
        painter.extend(Shape::dashed_line(&line(simple), Stroke::new(1.5, colors.muted), 4.0, 3.0));
    }
    let handle = points[percent];
    painter.add(Shape::line(points, Stroke::new(2.0, colors.accent)));
    painter.vline(handle.x, handle.y..=floor, Stroke::new(1.0, colors.accent));
    painter.circle(handle, 5.5, colors.surface, Stroke::new(2.0, colors.accent));

    let area =
        ui.interact(chart.area.expand(6.0), ui.make_persistent_id("gains"), Sense::CLICK | Sense::DRAG);
    area.widget_info(|| {
        let held = format::percent(proof.ranking.held_by_top(percent).to_f64(), 1.0);
        WidgetInfo::labeled(Role::Image, true, format!("Gains curve: the top {percent}% held {held}"))
    });
    let area = area.on_hover_cursor(CursorIcon::ResizeHorizontal);
    let at = |pointer: Pos2| (100.0 * (pointer.x - chart.x(0.0)) / (chart.x(1.0) - chart.x(0.0))).round();
    let pointer = area.interact_pointer_pos().filter(|_| area.is_pointer_button_down_on() || area.clicked());
    pointer.map(|pointer| at(pointer).clamp(1.0, 100.0) as u32)
}
