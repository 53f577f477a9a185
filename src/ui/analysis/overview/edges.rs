//! The menu in which the histogram's edges are typed.

use eframe::egui::{Frame, Ui};

use crate::analysis::{Bin, Bins, Report};
use crate::model::{Decimal, Value, ValueType, limits};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look, MenuItem, Tone};
use crate::ui::{bins, format};
use crate::words::Notation;

pub fn edges_ui(ui: &mut Ui, view: &View, edges: &mut Vec<Value>, shown: &[Bin], value_type: ValueType) {
    let text = if edges.is_empty() { "Bins" } else { "Your bins" };
    widgets::menu(ui, Button::new(Look::Chip, text).caret(), "bins", 320.0, |ui| {
        if MenuItem::new("Automatic").detail("to suit everyone").ticked(edges.is_empty()).show(ui) {
            edges.clear();
        }
        let (crowd, bins) = (view.crowd.clone(), Some(Bins::Automatic(Bins::USUAL)));
        let fitted = view
            .ask("fitted bins", Report { crowd, measure: view.measure.clone(), bins, ..Report::default() });
        if MenuItem::new("Fit them to this crowd").show(ui)
            && let Some(fitted) = fitted.get()
        {
            *edges = bins::edges(&fitted.histogram);
        }
        widgets::menu_separator(ui);
        Frame::new().inner_margin(6).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 6.0;
            let id = ui.make_persistent_id("typed");
            let kept = ui.data(|data| data.get_temp::<String>(id)).filter(|_| !ui.is_sizing_pass());
            let in_percent = view.notation() == Notation::Percentage;
            let spelled =
                |edge: &Value| if in_percent { Notation::Percentage.value(edge) } else { edge.to_string() };
            let read = |edge: Value| {
                edge.as_number()
                    .filter(|_| in_percent)
                    .and_then(Decimal::from_percent)
                    .map_or(edge, Value::Number)
            };
            let mut text =
                kept.unwrap_or_else(|| Vec::from_iter(bins::edges(shown).iter().map(spelled)).join(", "));
            let typed = widgets::text_box(ui, &mut text, "Edges", ui.available_width());
            widgets::focus_at_first(ui, &typed);
            match parse_edges(&text, value_type) {
                Ok(parsed) if typed.changed() => *edges = parsed.into_iter().map(read).collect(),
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
