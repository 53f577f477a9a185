//! Cards that are shaded grids: the cross-table, RFM scores and retention.

use super::asking::Asking;
use crate::analysis::{
    CrossSide, CrossTable, Retention, RetentionGrid, RfmCuts, RfmScores, RfmSide, Shown, index, percent,
};
use crate::board::{Drawing, Exhibit, Look, Role};
use crate::contact::Gate;
use crate::model::{Decimal, Grid, Measure, Period, Reach, Result, Table, Value};
use crate::words::{measure_label, spelling};

/// As many as fit across a page: a year of months, and the month in hand.
pub(super) const PINNED_COHORTS: usize = 13;
pub(super) const PINNED_GROUPS: usize = 12;

fn look(shown: Shown) -> Look {
    match shown {
        Shown::Users | Shown::Total => Look::Plain,
        Shown::Percent => Look::Percent,
        Shown::Index => Look::Index,
        Shown::Mean | Shown::Median => Look::Mean,
    }
}

impl Exhibit {
    pub(super) fn shaded(
        self,
        heading: String,
        shown: Shown,
        cells: impl Iterator<Item = Option<Decimal>>,
    ) -> Self {
        self.values(heading, look(shown), cells.map(|cell| cell.map(Value::Number))).role(Role::Drawn)
    }
}

impl Asking<'_> {
    pub(super) fn cross(&self, rows: &Measure, columns: &Measure, shown: Shown) -> Result<Exhibit> {
        let measure = self.summed().filter(|_| matches!(shown, Shown::Total | Shown::Mean));
        let about = self.about_measure().into_iter().filter(|_| measure.is_some());
        let most = self.since.map_or(CrossTable::MOST_GROUPS, |_| PINNED_GROUPS);
        let (crowd, names) =
            (self.crowd.clone(), [rows, columns].map(|side| measure_label(side, self.catalog)));
        let question = CrossTable {
            crowd,
            rows: rows.clone(),
            columns: columns.clone(),
            measure: measure.clone(),
            most,
        };
        let both = self.scope.ask(&self.against(question))?;
        let labels =
            |side: &CrossSide| Vec::from_iter(side.groups.iter().map(|(group, ..)| spelling::group(group)));
        let (figures, down, across) =
            (both.figures(shown), labels(&both.ours.rows), labels(&both.ours.columns));
        let mut exhibit = Exhibit::new(Drawing::Heat { has_total_row: true })
            .texts(&names[0], down.iter().map(String::as_str).chain(["All"]));
        // The gate looks at cells, and these become headings.
        let headings = Grid::default().texts(&names[1], &across).counts("place", 0..across.len() as u64);
        for mut heading in Gate::clear(self.scope, headings)?.grid().rows().map(Iterator::flatten) {
            if let (Some(name), Some(Value::Number(at))) = (heading.next(), heading.next()) {
                exhibit = exhibit.shaded(
                    name.to_string(),
                    shown,
                    figures.iter().map(|row| row[at.units() as usize]),
                );
            }
        }
        let is_cut = both.ours.rows.left_out + both.ours.columns.left_out > 0;
        Ok(exhibit
            .shaded("All".to_owned(), shown, figures.iter().map(|row| row[across.len()]))
            .role(Role::Listed)
            .about([format!("{} across", names[1])].into_iter().chain(about))
            .cut(is_cut.then(|| format!("It holds the {most} largest groups of each side"))))
    }

    pub(super) fn scores(
        &self,
        table: &Table,
        against: RfmSide,
        cuts: RfmCuts,
        shown: Shown,
    ) -> Result<Exhibit> {
        let scores = self.rfm(table, against, cuts)?;
        let (name, letter) = scores.side_names();
        let down = (1..=5).rev().map(|other| format!("{letter}{other}: {}", scores.other_values(other)));
        let mut exhibit = Exhibit::new(Drawing::Heat { has_total_row: false }).texts(name, down);
        for recency in 1..=5 {
            let cells = (0..5).rev().map(|other| scores.figure((recency - 1) * 5 + other, shown));
            exhibit = exhibit.shaded(format!("R{recency}: {}", scores.recency_values(recency)), shown, cells);
        }
        Ok(exhibit.about(self.about_rows(table, Reach::default())).note(RfmScores::explained(shown)))
    }

    pub(super) fn retention(&self, table: &Table, period: Period, shown: Shown) -> Result<Exhibit> {
        let question = Retention {
            table: table.id,
            crowd: self.crowd.clone(),
            filter: self.focus.filter_on(table),
            period,
        };
        let (both, spend) = self
            .scope
            .ask(&RetentionGrid { counts: self.against(question), with_spend: shown == Shown::Total })?;

        let (spans, cohorts) = (&both.ours.spans, &both.ours.cohorts);
        let from = self.since.map_or(0, |_| cohorts.len().saturating_sub(PINNED_COHORTS));
        let firsts = Vec::from_iter((from..cohorts.len()).filter(|first| cohorts[*first][0] > 0));
        let name = period.name();
        let mut exhibit = Exhibit::new(Drawing::Heat { has_total_row: false })
            .texts(
                format!("First {name}"),
                firsts.iter().map(|first| spelling::period_tick(period, spans[*first].period_start)),
            )
            .counts("Users", firsts.iter().map(|first| cohorts[*first][0]));
        for later in 1..firsts.first().map_or(0, |first| cohorts[*first].len()) {
            let figure = |first: &usize| {
                let counts = |cohort: &[u64]| Some((*cohort.get(later)?, cohort[0]));
                let (users, size) = counts(&cohorts[*first])?;
                match shown {
                    Shown::Users => Some(users.into()),
                    Shown::Total => spend.as_ref()?[*first].get(later).copied(),
                    Shown::Index => index((users, size), counts(&both.usual().cohorts[*first])?),
                    _ => percent(users, size),
                }
            };
            exhibit = exhibit.shaded(format!("+{later}"), shown, firsts.iter().map(figure));
        }
        let figure = if spend.is_some() { "what they spent" } else { "those active" };
        let partial = spans.last().filter(|span| span.incomplete).map(|_| {
            format!("The last figure of each row is of a {name} that the data covers only in part.")
        });
        Ok(exhibit
            .about(self.about_rows(table, Reach { dates: false, filter: true }))
            .note(format!("Of the users who began in each {name}, {figure} 1, 2, … {name}s later."))
            .note(partial))
    }
}
