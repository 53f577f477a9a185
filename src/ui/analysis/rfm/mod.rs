//! RFM: the grid of scores, its cut points, and the named segments.

mod grid;
mod segments;

use eframe::egui::Ui;

use super::parts::baseline::{baseline_name, legend};
use super::parts::controls::{chosen_table, needs_ui, table_chip};
use super::parts::words;
use super::settings::{RfmSettings, Shown};
use super::{Card, Mark};
use crate::analysis::{Rfm, RfmAgainst, RfmGroup, RfmScores as Scored, RfmSide};
use crate::board::Topic;
use crate::model::{Reach, Table};
use crate::ui::view::View;
use crate::ui::{format, widgets};

fn is_dated(table: &Table) -> bool {
    table.roles.date.is_some()
}

fn side(table: &Table, settings: &RfmSettings) -> RfmSide {
    table.roles.amount.map_or(RfmSide::Frequency, |_| settings.against)
}

pub fn chips_ui(ui: &mut Ui, view: &View, settings: &mut RfmSettings) {
    let Some(table) = chosen_table(view, is_dated) else { return };
    widgets::lead(ui, "Score");
    table_chip(ui, view, table, is_dated);
    widgets::lead(ui, "by recency and");
    if table.roles.amount.is_some() {
        let sides = [(RfmSide::Frequency, "frequency"), (RfmSide::Money, "money")];
        widgets::choice(ui, "Second score", &mut settings.against, sides);
    } else {
        widgets::lead(ui, "frequency (money needs an amount column)");
    }
}

pub fn ui(ui: &mut Ui, view: &View, settings: &mut RfmSettings) {
    let Some(table) = chosen_table(view, is_dated) else {
        let advice = "It scores each buyer by how recently, how often and how much they bought. \
            Import a file of orders with a date column.";
        return needs_ui(ui, view, "RFM needs dated orders", advice);
    };
    let question = Rfm {
        table: table.id,
        crowd: view.crowd.clone(),
        against: side(table, settings),
        cuts: settings.cuts,
    };
    let (against, cuts) = (question.against, question.cuts);
    view.ask("rfm", RfmAgainst(question, view.baseline.clone())).show(ui, |ui, scored| {
        let card = |title| Card::new(view, title).about_rows(table, Reach::default());
        let caption =
            format!("{}s by recency and {}", widgets::sentence(scored.deed.doer()), scored.side_names().0);
        let topic = Topic::Scores { table: table.id, against, cuts, shown: settings.shown };
        card("Scores").caption(caption).topic(topic).hint("click a cell to filter").show(ui, |ui, card| {
            let percent = format!("percent of {}s", scored.deed.doer());
            let counts = [(Shown::Users, "users"), (Shown::Percent, &*percent), (Shown::Index, "index")];
            let sums = [(Shown::Total, "spend"), (Shown::Mean, "spend per buyer")].into_iter();
            let options = counts.into_iter().chain(sums.filter(|_| table.roles.amount.is_some()));
            card.title_ui(ui, |ui| _ = widgets::choice(ui, "Showing", &mut settings.shown, options));
            scored.grid_ui(ui, view, settings.shown);
            scored.cuts_ui(ui, settings);
        });
        let topic = Topic::Segments { table: table.id, against, cuts };
        card("Segments").caption("RFM segments").topic(topic).legend(legend(ui, view)).show(
            ui,
            |ui, card| {
                card.title_ui(ui, |_| {});
                scored.segments_ui(ui, view, table.roles.amount.is_some());
            },
        );
    });
}

impl Scored {
    fn mark<'a>(&self, view: &View, label: String, (ours, theirs): (&'a RfmGroup, &RfmGroup)) -> Mark<'a> {
        let baseline = baseline_name(view);
        Mark::new(label, ours.figures.users, || ours.rule.clone())
            .detail(
                format!("Share of {}s", self.deed.doer()),
                words::share(ours.figures.users, self.buyers.0),
            )
            .details(baseline.map(|name| (name, words::share(theirs.figures.users, self.buyers.1))))
            .details(baseline.map(|_| ("Index", words::index(self.index((ours, theirs))))))
            .details(ours.figures.sum.map(|sum| ("Spend", format::exact(sum))))
            .details(ours.figures.mean.map(|mean| ("Per buyer", words::mean(Some(mean)))))
    }
}
