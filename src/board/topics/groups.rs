//! Cards that list groups, each with a bar.

use super::asking::Asking;
use crate::analysis::{
    Activity, Breakdown, Field, GroupBy, NamedField, Profile, Ranking, Rfm, RfmAgainst, RfmCuts, RfmScores,
    RfmSide, Share, Split, Statistic, percent,
};
use crate::board::{Drawing, Exhibit, Look, Role};
use crate::model::{Deed, Reach, Result, Rule, Table};
use crate::words::{self, spelling};

impl Asking<'_> {
    pub(super) fn split(&self, name: &str, field: &Field) -> Result<Exhibit> {
        let (crowd, baseline, measure) = (self.crowd.clone(), self.baseline.clone(), self.summed());
        let total =
            measure.as_ref().map(|measure| words::total_name(measure, self.catalog)).unwrap_or_default();
        let answer = self.scope.ask(&Split {
            crowd,
            baseline,
            field: field.clone(),
            measure,
            most: self.most_rows(),
        })?;
        let shares = || answer.groups.iter().map(|(share, _)| share);
        let has_total = shares().any(|share| share.sum.is_some());
        Ok(Exhibit::new(Drawing::Bars)
            .texts(name, shares().map(|share| spelling::group(&share.group)))
            .counts("Users", shares().map(|share| share.users))
            .role(Role::Drawn)
            .numbers("Share", Look::Percent, shares().map(|share| percent(share.users, answer.users)))
            .numbers(total, Look::Plain, shares().map(|share| share.sum))
            .numbers("With a value", Look::Plain, shares().map(|share| share.with_value.map(Into::into)))
            .numbers("Mean", Look::Mean, shares().map(Share::mean))
            .numbers("Index", Look::Index, answer.groups.iter().map(|(_, index)| *index))
            .about(self.about_measure().into_iter().filter(|_| has_total))
            .cut(self.cut_at(answer.groups.len())))
    }

    pub(super) fn breakdown(
        &self,
        table: &Table,
        by: &[GroupBy],
        statistics: &[(Statistic, String)],
        order: Ranking,
    ) -> Result<Exhibit> {
        let (crowd, filter) = (self.crowd.clone(), self.focus.rows_of(table));
        let answer = self.scope.ask(&Breakdown {
            activity: Activity { table: table.id, crowd, filter, by: by.to_vec(), sums: Vec::new() },
            baseline: self.baseline.clone(),
            statistics: statistics.to_vec(),
            order,
            most: self.most_rows(),
        })?;
        let mut exhibit = Exhibit::new(Drawing::Bars);
        for (at, name) in by.iter().map(|by| by.label(table)).enumerate() {
            exhibit =
                exhibit.texts(name, answer.lines.iter().map(|line| spelling::key(&by[at], &line.key[at])));
        }
        let drawn = statistics.iter().position(|(own, _)| matches!(order, Ranking::By(by, _) if by == *own));
        for (at, (statistic, name)) in statistics.iter().enumerate() {
            let look = match statistic {
                Statistic::Users | Statistic::Total(_) => Look::Plain,
                Statistic::PerUser(_) => Look::Mean,
                Statistic::Index => Look::Index,
            };
            let role = if at == drawn.unwrap_or(0) { Role::Drawn } else { Role::Listed };
            exhibit =
                exhibit.numbers(name, look, answer.lines.iter().map(|line| line.figures[at])).role(role);
        }
        // A list in the order of its keys, such as hours or months, says little by its first few.
        let exhibit = if drawn.is_none() { exhibit.listing(31) } else { exhibit };
        Ok(exhibit.about(self.about_rows(table, Reach::ALL)).cut(self.cut_at(answer.lines.len())))
    }

    /// Every value of the fields, or only those that set the crowd apart.
    pub(super) fn profile(&self, fields: &[NamedField], traits_only: bool) -> Result<Exhibit> {
        let (crowd, baseline) = (self.crowd.clone(), self.baseline.as_ref().unwrap_or(self.crowd));
        let baseline: Rule = baseline.clone();
        let answer = self.scope.ask(&Profile {
            crowd,
            baseline,
            fields: fields.to_vec(),
            most_values: self.most_rows(),
        })?;
        let rows = match traits_only {
            true => {
                Vec::from_iter(answer.traits.iter().map(|(at, value)| (&answer.fields[*at].field, value)))
            }
            false => answer
                .fields
                .iter()
                .flat_map(|own| own.values.iter().map(|value| (&own.field, value)))
                .collect(),
        };
        let values = || rows.iter().map(|(_, value)| value);
        let compared = || values().filter(|_| self.baseline.is_some());
        let names = values().map(|value| spelling::group(&value.group));
        let exhibit = match fields {
            [only] => Exhibit::new(Drawing::Bars).texts(&only.name, names),
            _ => Exhibit::new(Drawing::Bars)
                .listing(30)
                .texts("Attribute", rows.iter().map(|(field, _)| &field.name))
                .texts("Value", names),
        };
        let tables = NamedField::tables_of_rows(fields, self.catalog.manifest);
        Ok(exhibit
            .counts("Users", values().map(|value| value.users))
            .numbers("Share", Look::Percent, values().map(|value| value.share))
            .role(Role::Drawn)
            .numbers(self.baseline_name, Look::Percent, compared().map(|value| value.baseline_share))
            .role(Role::Baseline)
            .numbers("Index", Look::Index, compared().map(|value| value.index))
            .about(tables.into_iter().flat_map(|table| self.about_rows(table, Reach::ALL)))
            .cut(answer.fields.iter().find_map(|own| self.cut_at(own.values.len())).filter(|_| !traits_only)))
    }

    pub(super) fn rfm(&self, table: &Table, against: RfmSide, cuts: RfmCuts) -> Result<RfmScores> {
        let question = Rfm { table: table.id, crowd: self.crowd.clone(), against, cuts };
        self.scope.ask(&RfmAgainst(question, self.baseline.as_ref().unwrap_or(self.crowd).clone()))
    }

    pub(super) fn segments(&self, table: &Table, against: RfmSide, cuts: RfmCuts) -> Result<Exhibit> {
        let (scores, deed) = (self.rfm(table, against, cuts)?, Deed::of(table));
        let (ours, theirs) = (&scores.ours, &scores.theirs);
        // The last row, if any, is of those with no scores.
        let pairs = || {
            ours.segments.iter().zip(&theirs.segments).map(Some).chain((ours.unscored > 0).then_some(None))
        };
        let compared = || pairs().filter(|_| self.baseline.is_some());
        Ok(Exhibit::new(Drawing::Bars)
            .listing(usize::MAX)
            .texts(
                "Segment",
                pairs().map(|pair| {
                    pair.map_or(format!("No {}", deed.noun()), |(own, _)| own.segment.to_owned())
                }),
            )
            .counts("Users", pairs().map(|pair| pair.map_or(ours.unscored, |(own, _)| own.figures.users)))
            .numbers(
                "Spend",
                Look::Plain,
                pairs().map(|pair| pair.map_or(scores.unscored_spend, |(own, _)| own.figures.sum)),
            )
            .numbers("Per buyer", Look::Mean, pairs().map(|pair| pair?.0.figures.mean))
            .numbers(
                format!("Share of {}s", deed.doer()),
                Look::Percent,
                pairs().map(|pair| percent(pair?.0.figures.users, scores.buyers.0)),
            )
            .role(Role::Drawn)
            .numbers(
                self.baseline_name,
                Look::Percent,
                compared().map(|pair| percent(pair?.1.figures.users, scores.buyers.1)),
            )
            .role(Role::Baseline)
            .numbers("Index", Look::Index, compared().map(|pair| scores.index(pair?)))
            .about(self.about_rows(table, Reach::default())))
    }
}
