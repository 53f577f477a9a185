//! Cards about several crowds, or one on two dates.

use serde::{Deserialize, Serialize};

use super::asking::Asking;
use crate::analysis::{
    CrowdRows, CrowdTable, MeasureFigures, Movement, OrderFigures, Overlaps, Shown, SideBySide, percent,
};
use crate::board::{Drawing, Exhibit, Look, Role};
use crate::model::{CrowdId, Decimal, Library, Measure, Result, Rule, Value};
use crate::words;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Compared {
    /// The crowd being built, or a pin's.
    #[default]
    Current,
    Everyone,
    Saved(CrowdId),
}

impl Compared {
    pub fn resolve(self, (name, current): (&str, &Rule), library: &Library) -> Result<(String, Rule)> {
        Ok(match self {
            Self::Current => (name.to_owned(), current.clone()),
            Self::Everyone => ("Everyone".to_owned(), Rule::TRUE),
            Self::Saved(id) => (library.crowd(id)?.name.clone(), Rule::saved(id)),
        })
    }
}

impl Asking<'_> {
    fn named(&self, crowds: &[Compared]) -> Result<Vec<(String, Rule)>> {
        crowds
            .iter()
            .map(|crowd| crowd.resolve((self.crowd_name, self.crowd), self.catalog.library))
            .collect()
    }

    /// A row for each crowd, with these figures of each measure.
    fn crowd_table(&self, rows: &CrowdRows, measures: &[Measure], shown: &[Shown]) -> Exhibit {
        let figures = || rows.0.iter().map(|row| row.figures.as_ref().ok());
        let mut exhibit = Exhibit::new(Drawing::Bars)
            .listing(30)
            .texts("Crowd", rows.0.iter().map(|row| &row.name))
            .numbers("Users", Look::Plain, figures().map(|of| Some(of?.0.into())))
            .role(Role::Drawn);
        for (at, measure) in measures.iter().enumerate() {
            for shown in shown {
                let (name, look, figure): (_, _, fn(&MeasureFigures) -> Option<Value>) = match shown {
                    Shown::Mean => ("mean", Look::Mean, |of| of.mean.map(Value::Number)),
                    Shown::Median => ("median", Look::Plain, |of| of.quantiles.first().cloned()),
                    _ => ("total", Look::Plain, |of| of.sum.map(Value::Number)),
                };
                let heading = match measures.len() {
                    1 => name.to_owned(),
                    _ => format!("{}: {name}", words::measure_label(measure, self.catalog)),
                };
                exhibit = exhibit.noted(
                    heading,
                    (look, self.notation(measure)),
                    figures().map(|of| figure(&of?.1[at])),
                );
            }
        }
        if let [only] = measures {
            exhibit = exhibit.about(words::measure_caption(only, self.catalog, self.scope.as_of));
        }
        let broken = rows.0.iter().filter_map(|row| Some((&row.name, row.figures.as_ref().err()?)));
        broken.fold(exhibit, |exhibit, (name, error)| {
            exhibit.note(format!("“{name}” cannot be worked out: {error}."))
        })
    }

    pub(super) fn side_by_side(&self, crowds: &[Compared], spend: Option<&Measure>) -> Result<Exhibit> {
        let measure = self.focus.measure();
        let sides = self.scope.ask(&SideBySide {
            crowds: self.named(crowds)?,
            measure: measure.clone(),
            spend: spend.cloned(),
        })?;
        let of = |figure: fn(&OrderFigures) -> Option<Decimal>| {
            sides.orders.iter().map(move |of| figure(of.as_ref()?))
        };
        Ok(self
            .crowd_table(&sides.rows, measure.as_slice(), &[Shown::Total, Shown::Mean, Shown::Median])
            .numbers("Buyers", Look::Plain, of(|of| Some(of.buyers.into())))
            .numbers("Orders", Look::Plain, of(|of| Some(of.orders.into())))
            .numbers("Average order", Look::Mean, of(|of| of.order_value))
            .numbers("Repeat rate", Look::Percent, of(|of| of.repeat_rate))
            .of_others(!crowds.contains(&Compared::Current)))
    }

    pub(super) fn saved_crowds(&self, measures: &[Measure], shown: Shown) -> Result<Exhibit> {
        let baseline = self.baseline.as_ref().unwrap_or(self.crowd);
        let question = CrowdTable::of_saved(self.catalog.library, measures.to_vec())
            .led_by(self.baseline_name, baseline);
        let shown = self.since.map_or(vec![Shown::Total, Shown::Mean, Shown::Median], |_| vec![shown]);
        Ok(self.crowd_table(&self.scope.ask(&question)?, measures, &shown).of_others(true))
    }

    pub(super) fn overlaps(&self, crowds: &[Compared]) -> Result<Exhibit> {
        let (names, rules): (Vec<_>, _) = self.named(crowds)?.into_iter().unzip();
        let mut regions = self.scope.ask(&Overlaps(rules))?.0;
        regions.sort_by_key(|region| std::cmp::Reverse(region.users));
        let all: u64 = regions.iter().map(|region| region.users).sum();
        Ok(Exhibit::new(Drawing::Bars)
            .listing(usize::MAX)
            .texts("In", regions.iter().map(|region| region.name(&names)))
            .counts("Users", regions.iter().map(|region| region.users))
            .role(Role::Drawn)
            .numbers("Share", Look::Percent, regions.iter().map(|region| percent(region.users, all)))
            .about([words::listed(&names, "and")])
            .note(format!("{} in at least one.", words::counted(all, "user")))
            .of_others(!crowds.contains(&Compared::Current)))
    }

    pub(super) fn movement(&self, followed: Compared, days: i32, days_ago: i32) -> Result<Exhibit> {
        let (name, crowd) = followed.resolve((self.crowd_name, self.crowd), self.catalog.library)?;
        let to = self.scope.needed_as_of()?.plus(-days_ago);
        let from = to.plus(-days);
        let moved = self.scope.ask(&Movement { crowd, from, to })?;
        Ok(Exhibit::new(Drawing::Tiles { earlier: false, baseline: None })
            .texts("Crowd", [&name])
            .counts(format!("On {}", words::day(from)), [moved.stayed + moved.left])
            .counts("Left", [moved.left])
            .counts("Stayed", [moved.stayed])
            .counts("Entered", [moved.entered])
            .counts(format!("On {}", words::day(to)), [moved.stayed + moved.entered])
            .about((followed != Compared::Current).then_some(name))
            .of_others(followed != Compared::Current))
    }
}
