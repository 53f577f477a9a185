//! The named segments, with their users and spend.

use eframe::egui::Ui;

use super::Scored;
use crate::analysis::RfmGroup;
use crate::ui::analysis::Mark;
use crate::ui::analysis::parts::baseline::baseline_name;
use crate::ui::analysis::parts::table::{Cell, Head, Row, table_ui};
use crate::ui::analysis::parts::words;
use crate::ui::format;
use crate::ui::view::View;

impl Scored {
    fn unscored_name(&self) -> String {
        format!("No {}", self.deed.noun())
    }

    pub(super) fn segments_ui(&self, ui: &mut Ui, view: &View, has_spend: bool) {
        let has_baseline = baseline_name(view).is_some();
        let pairs = || self.ours.segments.iter().zip(&self.theirs.segments);
        let shares = |(ours, theirs): (&RfmGroup, &RfmGroup)| {
            [(ours, self.buyers.0), (theirs, self.buyers.1)]
                .map(|(group, all)| group.figures.users as f32 / all.max(1) as f32)
        };
        let longest = pairs().flat_map(shares).fold(f32::EPSILON, f32::max);
        let mut rows = Vec::from_iter(pairs().map(|pair @ (group, _)| {
            let [share, usual] = shares(pair).map(|share| share / longest);
            let mut cells = vec![
                Cell::Text(group.segment.to_owned()),
                Cell::Bars(share, has_baseline.then_some(usual)),
                Cell::count(group.figures.users),
                Cell::Figure(words::share(group.figures.users, self.buyers.0)),
            ];
            cells.extend(has_baseline.then(|| Cell::Index(self.index(pair))));
            cells.extend([Cell::number(group.figures.sum), Cell::Figure(words::mean(group.figures.mean))]);
            Row { cells, mark: Some(self.mark(view, group.segment.to_owned(), pair)) }
        }));
        if self.ours.unscored > 0 {
            let name = self.unscored_name();
            let mut cells = vec![
                Cell::Muted(name.clone()),
                Cell::Bars(0.0, None),
                Cell::MutedFigure(format::count(self.ours.unscored)),
            ];
            cells.resize(4 + usize::from(has_baseline), Cell::MutedFigure(String::new()));
            cells.push(Cell::number(self.unscored_spend).muted());
            rows.push(Row {
                cells,
                mark: Some(Mark::new(name, self.ours.unscored, || self.ours.unscored_rule.clone())),
            });
        }
        let share = format!("of {}s", self.deed.doer());
        let heads = ["segment", "", "users", &share].into_iter().chain(has_baseline.then_some("index"));
        let heads = heads.chain(["spend", "per buyer"].into_iter().filter(|_| has_spend));
        table_ui(ui, view, "segments", &Vec::from_iter(heads.map(Head::from)), &rows);
    }
}
