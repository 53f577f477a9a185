//! The order ladder as a table.

use eframe::egui::Ui;

use crate::analysis::{Both, Ladder, Rung};
use crate::board::Topic;
use crate::model::{Reach, Table};
use crate::ui::analysis::parts::baseline::{baseline_name, legend};
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::table::{Cell, Head, Row, table_ui};
use crate::ui::analysis::parts::words::{self, RUNGS};
use crate::ui::analysis::settings::JourneysSettings;
use crate::ui::analysis::{Card, Mark};
use crate::ui::view::View;
use crate::ui::{format, widgets};

pub fn ui(ui: &mut Ui, view: &View, table: &Table, settings: &mut JourneysSettings) {
    let mut soon = settings.soon.unwrap_or(60);
    let card = Card::new(view, "Order ladder").about_rows(table, Reach::default()).legend(legend(ui, view));
    card.topic(Topic::Ladder { table: table.id, soon }).resting_out_of_view().show(ui, |ui, card| {
        card.title_ui(ui, |ui| {
            widgets::note(ui, "counting those back within");
            if widgets::count_box(ui, "Days to the next order", &mut soon, 0..=36_500) {
                settings.soon = Some(soon);
            }
            widgets::note(ui, "days");
        });
        let question = Ladder { table: table.id, crowd: view.crowd.clone(), rungs: RUNGS.len(), soon };
        view.ask("ladder", view.against(question)).show(ui, |ui, both| rungs_ui(ui, view, table, both));
    });
}

fn rungs_ui(ui: &mut Ui, view: &View, table: &Table, both: &Both<Ladder>) {
    let (ladder, rungs) = (&both.question, &both.ours.rungs);
    if rungs.is_empty() {
        return footnote(ui, "The crowd has no orders.");
    }
    let within = format!("within {}", format::counted(ladder.soon.into(), "day"));
    let baseline = baseline_name(view).zip(both.theirs.as_ref());
    let mut heads = vec![Head::from("Order"), Head::default(), "Users".into(), "Of the one before".into()];
    heads.extend(baseline.map(|(name, _)| Head::from(name)));
    heads.extend(["Median days".into(), format!("Back {within}").into(), "Order value".into()]);
    let length = |rung: &Rung| rung.of_first.map_or(0.0, |share| share.to_f64() as f32 / 100.0);
    let of_previous = |rungs: &[Rung], at: usize| match at.checked_sub(1).zip(rungs.get(at)) {
        Some((before, rung)) => words::share(rung.users, rungs[before].users),
        None => format::NOTHING.to_owned(),
    };
    let row = |(at, rung): (usize, &Rung)| {
        let usual = baseline.map(|(_, theirs)| theirs.rungs.get(at));
        let stopped = rungs.get(at + 1).map_or(0, |next| rung.users - next.users);
        let mark = Mark::new(format!("{} order", RUNGS[at]), rung.users, move || ladder.reached_rule(at))
            .detail("Of all buyers", words::share(rung.users, rungs[0].users))
            .details(
                rung.median_days.map(|days| ("Median days since the order before", format::figure(days))),
            )
            .details((at > 0).then(|| (format!("Back {within}"), format::count(rung.soon))))
            .or_keep(rung.soon, &format!("who were back {within}"), move || ladder.soon_rule(table, at))
            .or_keep(stopped, "who have not ordered since", move || Ok(ladder.stopped_rule(at)));
        let mut cells = vec![
            Cell::Text(RUNGS[at].to_owned()),
            Cell::Bars(length(rung), usual.map(|usual| usual.map_or(0.0, length))),
            Cell::count(rung.users),
            Cell::Figure(of_previous(rungs, at)),
        ];
        cells.extend(baseline.map(|(_, theirs)| Cell::MutedFigure(of_previous(&theirs.rungs, at))));
        let soon = if at == 0 { Cell::number(None) } else { Cell::count(rung.soon) };
        cells.extend([
            Cell::Figure(words::number(rung.median_days)),
            soon,
            Cell::Figure(words::mean(rung.order_value)),
        ]);
        Row { cells, mark: Some(mark) }
    };
    table_ui(ui, view, "rungs", &heads, &Vec::from_iter(rungs.iter().enumerate().map(row)));
    footnote(ui, "Days are counted from the order before. A return is no order.");
}
