//! The histogram. A click on a bar, or a drag over several, keeps exactly the users in them.

use eframe::egui::{
    Align2, Color32, CornerRadius, CursorIcon, Frame, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2,
};
use egui_plot::{AxisHints, GridMark, Plot, PlotPoint, PlotTransform};

use crate::model::{Grid, Measure, Rule, Value, ValueType, limits};
use crate::query::{Bin, Bins, Report, ReportAnswer};
use crate::ui::analysis::{Card, is_pictured};
use crate::ui::theme::{self, palette};
use crate::ui::view::{Command, View};
use crate::ui::widgets::{self, Button, Look, MenuItem, Tone, paint_text};
use crate::ui::{bins, format};

const PLOT_HEIGHT: f32 = 172.0;
const LABELS_HEIGHT: f32 = 16.0;

pub fn distribution_ui(
    ui: &mut Ui,
    view: &View,
    measure: &Measure,
    value_type: ValueType,
    crowd: &ReportAnswer,
    edges: &mut Vec<Value>,
) {
    let (colors, own) = (palette(ui), &crowd.histogram[..]);
    let is_compared = view.crowd != view.baseline && !(view.crowd.is_true() && view.baseline.is_true());
    let baseline = is_compared.then(|| {
        let bins = Some(Bins::Edges(bins::edges(own)));
        view.ask(
            "baseline_bins",
            Report {
                crowd: view.baseline.clone(),
                measure: Some(measure.clone()),
                bins,
                ..Report::default()
            },
        )
    });
    let others = baseline.as_ref().and_then(|answer| answer.get()).map(|report| &report.histogram[..]);
    let others = others.filter(|others| bins::edges(others) == bins::edges(own));
    let legend = [("This crowd", colors.accent), (&*view.baseline_name, colors.baseline)];
    let card = Card::new(view, "Distribution").hint("click or drag to filter").about_measure();
    card.legend(legend.into_iter().filter(|_| is_compared)).show(ui, |ui, card| {
        card.title_ui(ui, |ui| edges_ui(ui, edges, own, value_type));
        let chart =
            Chart { view, measure, value_type, own, others, is_compared, shows_counts: !edges.is_empty() };
        if users(own) == 0 {
            let (_, rect) =
                ui.allocate_space(vec2(ui.available_width(), PLOT_HEIGHT + LABELS_HEIGHT + theme::GAP));
            let text = if crowd.users == 0 {
                "Nobody is in this crowd."
            } else {
                "Nobody in this crowd has a value."
            };
            paint_text(ui, rect, Align2::CENTER_CENTER, text, theme::regular(theme::BODY), colors.muted);
            widgets::describe(ui, rect, text);
        } else {
            chart.ui(ui);
        }
        card.figures(|| {
            let grid = Grid::default().values("over", own.iter().map(|bin| bin.above.clone()));
            let grid = grid
                .values("up to", own.iter().map(|bin| bin.up_to.clone()))
                .counts("users", own.iter().map(|bin| bin.users));
            others.into_iter().fold(grid, |grid, others| {
                grid.counts(&view.baseline_name, others.iter().map(|bin| bin.users))
            })
        });
    });
}

fn users(bins: &[Bin]) -> u64 {
    bins.iter().map(|bin| bin.users).sum()
}

fn shares(bins: &[Bin]) -> Vec<f64> {
    let all = users(bins).max(1) as f64;
    bins.iter().map(|bin| 100.0 * bin.users as f64 / all).collect()
}

struct Chart<'a> {
    view: &'a View<'a>,
    measure: &'a Measure,
    value_type: ValueType,
    own: &'a [Bin],
    /// The baseline, once it is known on the same bins.
    others: Option<&'a [Bin]>,
    is_compared: bool,
    /// Whoever types edges wants the numbers in them.
    shows_counts: bool,
}

impl Chart<'_> {
    fn ui(&self, ui: &mut Ui) {
        let colors = palette(ui);
        let (own, others) = (shares(self.own), self.others.map(shares).unwrap_or_default());
        let plot = axes_ui(
            ui,
            self.own.len(),
            own.iter().chain(&others).copied().fold(0.0, f64::max)
                * if self.shows_counts { 1.08 } else { 1.0 },
        );
        let (_, labels) = ui.allocate_space(vec2(ui.available_width(), LABELS_HEIGHT));
        let between = |from: f64, to: f64, share: f64| {
            plot.rect_from_values(&PlotPoint::new(from, 0.0), &PlotPoint::new(to, share))
        };
        let column = |place: usize| {
            Rect::from_x_y_ranges(
                between(place as f64, place as f64 + 1.0, 0.0).x_range(),
                plot.frame().top()..=labels.bottom(),
            )
        };
        self.pointer_ui(ui, &column, &own);

        let names = Vec::from_iter(self.own.iter().map(|bin| bins::label(bin, self.value_type)));
        let font = theme::regular(if self.own.len() > 9 { 10.5 } else { theme::SMALL });
        let widest = names
            .iter()
            .map(|name| widgets::one_line(ui, name, font.clone(), colors.muted, 200.0).size().x)
            .fold(0.0, f32::max);
        let every = ((widest + 2.0) / column(0).width()).ceil().max(1.0) as usize;
        let bar = |place: usize, from: f64, to: f64, share: f64, color: Color32| {
            let rect = between(place as f64 + from, place as f64 + to, share);
            if share > 0.0 {
                let rect = rect.with_min_y(rect.top().min(rect.bottom() - 1.5));
                ui.painter().rect_filled(rect, CornerRadius { nw: 2, ne: 2, sw: 0, se: 0 }, color);
            }
        };
        for (place, share) in own.iter().enumerate() {
            let end = if self.is_compared { 0.64 } else { 0.88 };
            bar(place, 0.12, end, *share, colors.accent);
            let above = between(place as f64 + 0.12, place as f64 + end, *share);
            let count = widgets::one_line(
                ui,
                &format::count(self.own[place].users),
                font.clone(),
                colors.text,
                200.0,
            );
            if self.shows_counts && count.size().x < above.width() + 4.0 {
                ui.painter().galley(
                    above.center_top() - vec2(count.size().x / 2.0, count.size().y + 1.0),
                    count,
                    colors.text,
                );
            }
            bar(place, 0.67, 0.88, others.get(place).copied().unwrap_or(0.0), colors.baseline);
            if place % every == 0 {
                let room = Rect::from_center_size(
                    pos2(column(place).center().x, labels.center().y - 4.0),
                    vec2(widest + 2.0, LABELS_HEIGHT),
                );
                paint_text(ui, room, Align2::CENTER_CENTER, &names[place], font.clone(), colors.muted);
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
            let name = bins::label(bin, self.value_type);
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
                let band = crate::model::text::words::test_label(&test(), false);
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

/// Draws the grid and the axis of shares. The bars are painted on it, since the plot's own cannot be
/// rounded, focused or read out.
fn axes_ui(ui: &mut Ui, bins: usize, highest: f64) -> PlotTransform {
    let colors = palette(ui);
    let step = [1.0, 2.0, 5.0, 10.0, 20.0].into_iter().find(|step| highest <= step * 4.0).unwrap_or(25.0);
    let lines = (highest / step).ceil().max(1.0);
    let top = lines * step;
    let axis = AxisHints::new_y()
        .formatter(|mark, _| format!("{}%", mark.value))
        .min_thickness(32.0)
        .label_spacing(1.0..=2.0);
    let plot = Plot::new("shares")
        .height(PLOT_HEIGHT)
        .sense(Sense::hover())
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_axis_zoom_drag(false)
        .show_x(false)
        .show_y(false)
        .show_background(false)
        .show_axes([false, true])
        .show_grid([false, true])
        .grid_color(colors.track)
        .grid_fade(0.0)
        .custom_y_axes(vec![
            axis.tick_label_color(colors.muted).tick_label_font(theme::regular(theme::SMALL)),
        ])
        .y_grid_spacer(move |_| {
            (0..=lines as u32)
                .map(|line| GridMark { value: f64::from(line) * step, step_size: step })
                .collect()
        });
    let shown = plot.show(ui, move |plot| {
        plot.set_plot_bounds_x(0.0..=bins as f64);
        plot.set_plot_bounds_y(-top * 0.005..=top * 1.04);
    });
    shown.transform
}

fn edges_ui(ui: &mut Ui, edges: &mut Vec<Value>, shown: &[Bin], value_type: ValueType) {
    let text = if edges.is_empty() { "Bins" } else { "Your bins" };
    widgets::menu(ui, Button::new(Look::Chip, text).caret(), "bins", 320.0, |ui| {
        if MenuItem::new("Automatic").ticked(edges.is_empty()).show(ui) {
            edges.clear();
        }
        widgets::menu_separator(ui);
        Frame::new().inner_margin(6).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 6.0;
            let id = ui.make_persistent_id("typed");
            let kept = ui.data(|data| data.get_temp::<String>(id)).filter(|_| !ui.is_sizing_pass());
            let mut text = kept.unwrap_or_else(|| {
                Vec::from_iter(bins::edges(shown).iter().map(Value::to_string)).join(", ")
            });
            let typed = widgets::text_box(ui, &mut text, "Edges", ui.available_width());
            match parse_edges(&text, value_type) {
                Ok(parsed) if typed.changed() => *edges = parsed,
                Ok(_) if widgets::entered(&typed) => ui.close(),
                Ok(_) => {}
                Err(error) => drop(widgets::notice(ui, Tone::Error, error)),
            }
            widgets::note(ui, "Type the edges, such as 100, 300, 500. Each bar includes its upper edge.");
            ui.data_mut(|data| data.insert_temp(id, text));
        });
    });
}

/// A comma parts two edges, unless spaces already do and it marks thousands: `500, 1,000`.
fn parse_edges(text: &str, value_type: ValueType) -> Result<Vec<Value>, String> {
    let is_spaced = text.trim().contains([' ', ';']);
    let parse = |edge: &str| {
        format::parse_value(edge, value_type)
            .ok_or_else(|| format!("“{edge}” is not a {}.", value_type.name()))
    };
    let mut edges = Vec::new();
    for word in text.split([' ', ';']).map(|word| word.trim_matches(',')).filter(|word| !word.is_empty()) {
        match parse(word) {
            Ok(edge) if is_spaced || word.contains(",0") => edges.push(edge),
            _ => edges.extend(word.split(',').map(parse).collect::<Result<Vec<_>, _>>()?),
        }
    }
    limits::check("the number of bins", edges.len() + 1, limits::MAX_BINS)
        .map_err(|error| error.to_string())?;
    Ok(edges)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_are_read_with_or_without_thousands_marks() {
        let read = |text| parse_edges(text, ValueType::COUNT);
        assert_eq!(read("100,300,500"), Ok([100, 300, 500].map(Value::number).to_vec()));
        assert_eq!(read("500, 1,500; 2k"), Ok([500, 1_500, 2_000].map(Value::number).to_vec()));
        assert_eq!(read("1,000"), Ok(vec![Value::number(1_000)]));
        assert_eq!(read("100, many"), Err("“many” is not a number.".to_owned()));
    }
}
