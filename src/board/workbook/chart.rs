//! A sheet's own chart, which reads the cells under it.

use rust_xlsxwriter::{
    Chart, ChartAxis, ChartAxisLabelPosition, ChartFont, ChartFormat, ChartLegendPosition, ChartLine,
    ChartLineDashType, ChartPoint, ChartSolidFill, ChartType,
};

use crate::board::{BASELINE, Drawing, GRID_LINE, Look, MUTED, Panel, Role, SERIES};

/// In pixels.
const WIDTH: u32 = 780;
const ROW_HEIGHT: u32 = 20;
const MOST_BARS: usize = 25;

fn charted(panel: &Panel) -> usize {
    if panel.drawing == Drawing::Bars { panel.listed.min(MOST_BARS) } else { panel.rows() }
}

/// How many rows of the sheet it takes, with one to spare; none where there is no chart.
pub fn rows(panel: &Panel) -> u32 {
    match panel.drawing {
        _ if panel.rows() == 0 || panel.with_role(&[Role::Drawn]).is_empty() => 0,
        Drawing::Columns | Drawing::Lines => 17,
        Drawing::Bars => charted(panel) as u32 * 5 / 4 + 6,
        Drawing::Table | Drawing::Tiles { .. } | Drawing::Heat { .. } => 0,
    }
}

/// `head` is the row of the table's headings.
pub fn chart(panel: &Panel, sheet: &str, head: u32) -> Chart {
    let (drawn, usual) = (panel.with_role(&[Role::Drawn]), panel.with_role(&[Role::Baseline]));
    let mut chart = Chart::new(match panel.drawing {
        Drawing::Lines => ChartType::ScatterStraight,
        Drawing::Columns if drawn.len() > 1 => ChartType::ColumnStacked,
        Drawing::Columns => ChartType::Column,
        _ => ChartType::Bar,
    });
    let (first, last) = (head + 1, head + charted(panel) as u32);
    let keys = (1..panel.columns().len()).take_while(|column| panel.is_text(*column)).count();
    // Further keys are named only where the first does not tell the rows apart.
    let names = foldhash::HashSet::from_iter((0..charted(panel)).map(|row| panel.text(row, 0)));
    let last_key = if panel.drawing == Drawing::Bars && names.len() < charted(panel) { keys } else { 0 };
    let colors =
        drawn.iter().zip(SERIES.into_iter().cycle()).chain(usual.iter().map(|column| (column, BASELINE)));
    for (column, color) in colors {
        let (series, column) = (chart.add_series(), *column as u16);
        series.set_name((sheet, head, column));
        series
            .set_categories((sheet, first, 0, last, last_key as u16))
            .set_values((sheet, first, column, last, column));
        match panel.drawing {
            Drawing::Lines if color == BASELINE => series.set_format(
                ChartLine::new().set_color(MUTED).set_width(1.25).set_dash_type(ChartLineDashType::Dash),
            ),
            Drawing::Lines => series.set_format(ChartLine::new().set_color(color).set_width(2.25)),
            _ => {
                let point = |row| match panel.is_partial(row) {
                    true => ChartPoint::new()
                        .set_format(ChartSolidFill::new().set_color(color).set_transparency(55)),
                    false => ChartPoint::default(),
                };
                series.set_points(&Vec::from_iter((0..charted(panel)).map(point)));
                series.set_gap(45).set_format(ChartSolidFill::new().set_color(color))
            }
        };
    }
    chart.set_width(WIDTH).set_height((rows(panel) - 1) * ROW_HEIGHT).set_alt_text(&panel.title);
    chart.chart_area().set_format(ChartFormat::new().set_no_border());
    chart.title().set_hidden();
    chart.legend().set_position(ChartLegendPosition::Top);
    // Bars that lie have their figures along x.
    let lies = panel.drawing == Drawing::Bars;
    figures_axis(if lies { chart.x_axis() } else { chart.y_axis() }, panel, drawn[0]);
    let names = if lies { chart.y_axis().set_reverse() } else { chart.x_axis() };
    names.set_font(&small()).set_label_position(ChartAxisLabelPosition::Low).set_major_gridlines(false);
    names.set_format(ChartLine::new().set_color(BASELINE));
    if panel.drawing == Drawing::Lines {
        let far = panel.steps_across().last().map_or(1.0, |(far, _)| *far);
        let far = if panel.look(0) == Look::Percent { far / 100.0 } else { far };
        names.set_min(0).set_max(far).set_num_format(spelling(panel, 0));
        names.set_name((sheet, head, 0)).set_name_font(&small());
    }
    chart
}

fn small() -> ChartFont {
    ChartFont::new().set_color(MUTED).set_size(9).clone()
}

fn spelling(panel: &Panel, column: usize) -> &'static str {
    if panel.look(column) == Look::Percent { "0%" } else { "#,##0" }
}

fn figures_axis(axis: &mut ChartAxis, panel: &Panel, drawn: usize) {
    let (low, high) = panel.reach();
    axis.set_font(&small()).set_format(ChartFormat::new().set_no_line());
    axis.set_major_gridlines(true).set_major_gridlines_line(ChartLine::new().set_color(GRID_LINE));
    // Excel would cut bars of much the same length short.
    if low == 0.0 {
        axis.set_min(0);
    }
    if high >= 10.0 {
        axis.set_num_format(spelling(panel, drawn));
    }
    if panel.look(drawn) == Look::Percent && (90.0..104.0).contains(&high) {
        axis.set_max(1);
    }
}
