//! The chip that chooses a range of dates.

use eframe::egui::Ui;

use crate::model::{DateRange, Day, Period};
use crate::ui::format;
use crate::ui::widgets::{self, Button, Look, MenuItem, word};
use crate::words::range_label;
use crate::words::spelling::period_tick;

const PERIODS: [Period; 4] = [Period::Week, Period::Month, Period::Quarter, Period::Year];
const NAMED_PERIODS: [(Period, &str, i32); 3] =
    [(Period::Month, "Month", 60), (Period::Quarter, "Quarter", 20), (Period::Year, "Year", 15)];
const MOST_DAYS: u32 = 36_500;

pub fn range_ui(ui: &mut Ui, range: &mut DateRange, as_of: Day) {
    range_menu_ui(ui, "Dates", range, as_of, None);
}

/// `usual` is the period before the one that this is set against, if it is.
pub fn range_menu_ui(ui: &mut Ui, name: &str, range: &mut DateRange, as_of: Day, usual: Option<DateRange>) {
    let text = if usual == Some(*range) { "the period before".to_owned() } else { range_label(*range) };
    widgets::menu(ui, Button::new(Look::Chip, &text).caret().named(name), name, 330.0, |ui| {
        if usual.is_some() {
            before_ui(ui, range, as_of, usual);
            widgets::menu_separator(ui);
        }

        for option in [DateRange::AllTime].into_iter().chain([1, 7, 30, 90, 365].map(DateRange::LastDays)) {
            let days = option.days(as_of).map(|days| format::days(*days.start(), *days.end()));
            let label = widgets::sentence(range_label(option));
            if MenuItem::new(&label).detail(&days.unwrap_or_default()).ticked(option == *range).show(ui) {
                *range = option;
            }
        }
        widgets::menu_separator(ui);
        let period =
            if let DateRange::Period(period, offset) = *range { Some((period, offset)) } else { None };
        if let Some((period, offset)) = period_ui(ui, period) {
            *range = DateRange::Period(period, offset);
        }
        widgets::menu_separator(ui);
        let (mut first, mut last) =
            range.days(as_of).map_or((as_of.plus(-29), as_of), |days| days.into_inner());
        line(ui, "All of", |ui| {
            NAMED_PERIODS.into_iter().for_each(|named| named_period_ui(ui, range, as_of, named))
        });
        line(ui, "The last", |ui| {
            let mut days =
                if let DateRange::LastDays(days) = *range { days } else { first.0.abs_diff(last.0) + 1 };
            if widgets::count_box(ui, "Number of days", &mut days, 1..=MOST_DAYS) {
                *range = DateRange::LastDays(days);
            }
            word(ui, "days");
        });
        line(ui, "Days ago", |ui| {
            let ago = |day: Day| as_of.0.saturating_sub(day.0).clamp(0, MOST_DAYS as i32) as u32;
            let (mut nearest, mut farthest) = (ago(last), ago(first));
            if widgets::count_box(ui, "Fewest days ago", &mut nearest, 0..=MOST_DAYS) {
                *range = DateRange::DaysAgo(nearest, farthest.max(nearest));
            }
            word(ui, "to");
            if widgets::count_box(ui, "Most days ago", &mut farthest, nearest..=MOST_DAYS) {
                *range = DateRange::DaysAgo(nearest, farthest);
            }
        });
        line(ui, "From", |ui| {
            if widgets::day_chip(ui, "First day", &mut first) {
                *range = DateRange::Between(first, last.max(first));
            }
            word(ui, "to");
            if widgets::day_chip(ui, "Last day", &mut last) {
                *range = DateRange::Between(first.min(last), last);
            }
        });
        // Last, since it comes and goes with the range, and would move what is under it.
        if usual.is_none() {
            before_ui(ui, range, as_of, None);
        }
    });
}

fn before_ui(ui: &mut Ui, range: &mut DateRange, as_of: Day, usual: Option<DateRange>) {
    if let Some((before, days)) =
        usual.or(range.before(as_of)).and_then(|before| Some((before, before.days(as_of)?)))
    {
        let label = match before {
            _ if usual.is_some() => "The period before".to_owned(),
            DateRange::Period(period, _) => format!("The {} before that", period.name()),
            _ => format!(
                "The {} before that",
                format::counted(days.start().0.abs_diff(days.end().0) as u64 + 1, "day")
            ),
        };
        if MenuItem::new(&label)
            .detail(&format::days(*days.start(), *days.end()))
            .ticked(before == *range)
            .show(ui)
        {
            *range = before;
        }
    }
}

/// Offers the latest `most` months, quarters or years by name.
fn named_period_ui(
    ui: &mut Ui,
    range: &mut DateRange,
    as_of: Day,
    (period, name, most): (Period, &str, i32),
) {
    let whole = |number: i32| DateRange::Between(*period.days(number).start(), *period.days(number).end());
    let options = (0..most)
        .map(|back| period.number(as_of) - back)
        .map(|number| (whole(number), period_tick(period, period.first_day(number))));
    let options = Vec::from_iter(options);
    let text = options
        .iter()
        .find(|(own, _)| own == range)
        .map_or(format!("a {}…", period.name()), |(_, text)| text.clone());
    let before = *range;
    widgets::chip_menu(ui, name, &text, |ui| {
        widgets::scrolling(ui, 300.0, |ui| {
            for (option, text) in &options {
                if MenuItem::new(text).ticked(option == range).show(ui) {
                    *range = *option;
                }
            }
        })
    });
    if *range != before {
        ui.close();
    }
}

/// Returns the period and offset that were chosen.
pub fn period_ui(ui: &mut Ui, current: Option<(Period, i32)>) -> Option<(Period, i32)> {
    let mut chosen = None;
    for (name, offset) in [("This", 0), ("Last complete", -1)] {
        line(ui, name, |ui| {
            for period in PERIODS {
                let look = if current == Some((period, offset)) { Look::Plain } else { Look::Chip };
                if ui.add(Button::new(look, period.name()).small().named(name)).clicked() {
                    chosen = Some((period, offset));
                    ui.close();
                }
            }
        });
    }
    if let Some((period, offset)) = current {
        line(ui, "Go back", |ui| {
            let parse = |text: &str| text.trim().parse::<i16>().ok().map(|back| (period, -i32::from(back)));
            chosen =
                chosen.or(widgets::value_box(ui, "Periods back", &(-i64::from(offset)).to_string(), parse));
            word(ui, &format!("{}s", period.name()));
        });
    }
    chosen
}

fn line(ui: &mut Ui, lead: &str, contents: impl FnOnce(&mut Ui)) {
    ui.add_space(3.0);
    widgets::chips(ui, |ui| {
        ui.add_space(6.0);
        word(ui, lead);
        contents(ui);
    });
    ui.add_space(3.0);
}
