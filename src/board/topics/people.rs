//! Cards that list users.

use super::asking::Asking;
use crate::analysis::{Members, Report, SortBy, UserValues};
use crate::board::{Drawing, Exhibit, Look, Role};
use crate::contact::Phones;
use crate::export::SHEET_ROWS;
use crate::model::{End, Error, Measure, Result};
use crate::words;

impl Asking<'_> {
    pub(super) fn top(&self, size: u32, beside: Option<&Measure>) -> Result<Exhibit> {
        let (crowd, measure) = (self.crowd.clone(), self.measure()?);
        let report =
            Report { crowd, measure: Some(measure.clone()), top: Some(size as usize), ..Report::default() };
        let answer = self.scope.ask(&report)?;
        let (users, measures) = (
            Vec::from_iter(answer.top.iter().map(|found| found.user)),
            Vec::from_iter(beside.filter(|_| !self.scope.is_on_server).cloned()),
        );
        let mut exhibit =
            Exhibit::new(Drawing::Bars).listing(100).texts("uid", answer.top.iter().map(|found| &found.uid));
        let details = self.scope.ask(&UserValues { users: users.clone(), measures: measures.clone() })?;
        for (attribute, cells) in measures.iter().zip(details) {
            exhibit = exhibit.values(words::measure_name(attribute, self.catalog), Look::Plain, cells);
        }
        let values = answer.top.iter().map(|found| Some(found.value.clone()));
        let is_number = self.catalog.measure_type(&measure)?.is_number();
        let tied = (answer.top_ties_left_out > 0).then(|| {
            format!(
                "Left out, though tied with the last: {}.",
                words::counted(answer.top_ties_left_out, "user")
            )
        });
        Ok(exhibit
            .noted(
                words::measure_name(&measure, self.catalog),
                (Look::Plain, self.notation(&measure)),
                values,
            )
            .role(if is_number { Role::Drawn } else { Role::Listed })
            .of_users(users, Phones::among(&self.scope.snapshot, &measures))
            .about(self.about_measure())
            .note(tied))
    }

    pub(super) fn members(&self, columns: &[Measure], order: &Option<(SortBy, End)>) -> Result<Exhibit> {
        let rows = self.scope.members(self.crowd)?.len().min(self.most_rows() as u64);
        if rows >= SHEET_ROWS.into() {
            return Err(Error::invalid(
                "these are more users than a sheet holds; “Export with these columns…” takes any number",
            ));
        }
        let question = Members {
            crowd: self.crowd.clone(),
            columns: columns.to_vec(),
            order: order.clone(),
            rows: 0..rows,
        };
        let page = self.scope.ask(&question)?;
        let mut exhibit = Exhibit::new(Drawing::Table).listing(25).texts("uid", &page.uids);
        for (column, cells) in columns.iter().zip(page.columns) {
            exhibit = exhibit.noted(
                words::measure_label(column, self.catalog),
                (Look::Plain, self.notation(column)),
                cells,
            );
        }
        Ok(exhibit
            .of_users(page.users, Phones::among(&self.scope.snapshot, columns))
            .about([words::counted(page.total, "user")])
            .cut(self.cut_at(rows as usize).filter(|_| rows < page.total)))
    }
}
