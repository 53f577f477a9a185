//! The histogram. A click on a bar, or a drag over several, keeps exactly the users in them.

use eframe::egui::{Align2, CornerRadius, CursorIcon, Rect, Role, Sense, Ui, WidgetInfo, vec2};

use super::edges::edges_ui;
use crate::analysis::{Bin, Bins, Recalled, Report, ReportAnswer};
use crate::board::Topic;
use crate::model::{Measure, Rule, Value, ValueType};
use crate::ui::analysis::parts::baseline::{baseline_name, legend};
use crate::ui::analysis::parts::chart::Chart;
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::{Card, is_pictured};
use crate::ui::command::Command;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, paint_text};
use crate::ui::{bins, format};

const HEIGHT: f32 = 196.0;

pub fn distribution_ui(
    ui: &mut Ui,
    view: &View,
    measure: &Measure,
    value_type: ValueType,
    (crowd, is_exact): (&ReportAnswer, bool),
    edges: &mut Vec<Value>,
) {
    let (colors, own) = (palette(ui), &crowd.histogram[..]);
    let is_compared = baseline_name(view).is_some();
    let baseline = is_compared.then(|| {
        let bins = Some(Bins::Edges(bins::edges(own)));
        let report = Report {
            crowd: view.baseline.clone(),
            measure: Some(measure.clone()),
            bins,
            ..Report::default()
        };
        view.ask_exact("baseline_bins", Recalled(report))
    });
    let others = baseline.as_ref().and_then(|answer| answer.get()).map(|report| &report.histogram[..]);
    let others = others.filter(|others| bins::edges(others) == bins::edges(own));
    let is_exact = is_exact && baseline.as_ref().is_none_or(|baseline| baseline.is_exact);
    let card =
        Card::new(view, "Distribution").exact(is_exact).hint("click or drag to filter").about_measure();
    card.topic(Topic::Distribution { edges: edges.clone() }).legend(legend(ui, view)).show(ui, |ui, card| {
        card.title_ui(ui, |ui| edges_ui(ui, view, edges, own, value_type));
        let chart = Histogram { view, measure, value_type, own, others, is_compared };
        if users(own) == 0 {
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
            let text = if crowd.users == 0 {
                "Nobody is in this crowd."
            } else {
                "Nobody in this crowd has a value."
            };
            paint_text(ui, rect, Align2::CENTER_CENTER, text, theme::regular(theme::BODY), colors.muted);
            widgets::describe(ui, rect, text);
        } else {
            chart.ui(ui);
            footnote(
                ui,
                "A bar is a share of the users with a value. The number above it is how many they are.",
            );
        }
    });
}

fn users(bins: &[Bin]) -> u64 {
    bins.iter().map(|bin| bin.users).sum()
}

fn shares(bins: &[Bin]) -> Vec<f64> {
    let all = users(bins).max(1) as f64;
    bins.iter().map(|bin| 100.0 * bin.users as f64 / all).collect()
}

struct Histogram<'a> {
    view: &'a View<'a>,
    measure: &'a Measure,
    value_type: ValueType,
    own: &'a [Bin],
    /// The baseline, once it is known on the same bins.
    others: Option<&'a [Bin]>,
    is_compared: bool,
}

impl Histogram<'_> {
    fn ui(&self, ui: &mut Ui) {
        let colors = palette(ui);
        let (own, others) = (shares(self.own), self.others.map(shares).unwrap_or_default());
        // A bar's count stands above it.
        let reach = own.iter().map(|share| (share * 1.08).min(100.0)).chain(others.iter().copied());
        let chart = Chart::new(ui, HEIGHT, reach, |share| format!("{}%", (share * 100.0).round() / 100.0));
        let x = |place: f32| chart.x(place / own.len() as f32);
        let column = |place: usize| {
            Rect::from_x_y_ranges(
                x(place as f32)..=x(place as f32 + 1.0),
                chart.area.top()..=chart.area.bottom() + 20.0,
            )
        };
        self.pointer_ui(ui, &column, &own);
        chart.label(
            ui,
            own.len(),
            |place| x(place as f32 + 0.5),
            |place| bins::noted_label(&self.own[place], self.value_type, self.view.notation()),
        );

        let bar = |from: f32, to: f32, share: f64, color| {
            let top = if share > 0.0 { chart.y(share).min(chart.y(0.0) - 1.5) } else { chart.y(0.0) };
            let rect = Rect::from_x_y_ranges(x(from)..=x(to), top..=chart.y(0.0));
            if share > 0.0 {
                ui.painter().rect_filled(rect, CornerRadius { nw: 2, ne: 2, sw: 0, se: 0 }, color);
            }
            rect
        };
        let (end, font) = (if self.is_compared { 0.64 } else { 0.88 }, theme::regular(theme::SMALL));
        let counts = Vec::from_iter(self.own.iter().map(|bin| format::count(bin.users)));
        let room = x(end) - x(0.12) + 4.0;
        let counts_fit = counts.iter().all(|count| widgets::text_width(ui, count, font.clone()) <= room);
        for (place, (share, count)) in own.iter().zip(&counts).enumerate() {
            let left = place as f32;
            let ours = bar(left + 0.12, left + end, *share, colors.accent);
            bar(left + 0.67, left + 0.88, others.get(place).copied().unwrap_or(0.0), colors.baseline);
            if counts_fit {
                let above = ours.center_top() - vec2(0.0, 1.0);
                ui.painter().text(above, Align2::CENTER_BOTTOM, count, font.clone(), colors.text);
            }
        }
    }

    fn pointer_ui(&self, ui: &Ui, column: &dyn Fn(usize) -> Rect, shares: &[f64]) {
        if is_pictured(ui) {
            return;
        }
        let under = |x: f32| (0..self.own.len()).rfind(|place| column(*place).left() <= x).unwrap_or(0);
        for (place, bin) in self.own.iter().enumerate() {
            let response =
                ui.interact(column(place), ui.make_persistent_id(("bar", place)), Sense::click_and_drag());
            let name = bins::noted_label(bin, self.value_type, self.view.notation());
            response.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("{name}: {}", format::users(bin.users)))
            });
            widgets::paint_focus(ui, &response, response.rect);
            let reached = response
                .interact_pointer_pos()
                .filter(|_| response.dragged() || response.drag_stopped())
                .map_or(place, |at| under(at.x));
            let (first, last) = (place.min(reached), place.max(reached));
            let run = &self.own[first..=last];
            if response.hovered() || response.dragged() {
                ui.painter().rect_filled(
                    column(first).union(column(last)),
                    4,
                    palette(ui).accent.gamma_multiply(0.09),
                );
            }
            let test = || bins::band(run, self.measure, self.view.catalog());
            if response.clicked() || response.drag_stopped() {
                self.view.send(Command::Keep(Rule::test(self.measure.clone(), test())));
            }
            let tip = |ui: &mut Ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                let band = crate::words::noted_test_phrase(&test(), false, None, self.view.notation());
                widgets::strong(ui, widgets::sentence(band.trim_start_matches("is ")));
                ui.label(format!(
                    "{} ({})",
                    format::users(users(run)),
                    format::percent(shares[first..=last].iter().sum(), 100.0)
                ));
                if let Some(others) = self.others {
                    let (part, whole) = (users(&others[first..=last]), users(others));
                    widgets::muted(
                        ui,
                        format!(
                            "{}: {} ({})",
                            self.view.baseline_name,
                            format::count(part),
                            format::percent(part as f64, whole as f64)
                        ),
                    );
                }
            };
            if response.dragged() {
                response.show_tooltip_ui(tip);
            } else {
                response.on_hover_cursor(CursorIcon::PointingHand).on_hover_ui_at_pointer(tip);
            }
        }
    }
}
