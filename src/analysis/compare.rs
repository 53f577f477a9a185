//! Crowds beside one another: their overlaps, their change over time, and their figures.

use super::{MeasureFigures, OrderFigures, Orders, Question, Report, Scope};
use crate::bits::{Bucket, words};
use crate::engine::groups::add_each;
use crate::model::{Condition, CrowdId, Day, Decimal, Error, Join, Logic, Measure, Result, Rule};

pub const MOST_OVERLAPPED: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Overlaps(pub Vec<Rule>);

/// Each way of being in some of the crowds and not in the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Regions(pub Vec<Region>);

#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    /// For each crowd; at least one is true.
    pub inside: Vec<bool>,
    pub users: u64,
    pub rule: Rule,
}

impl Question for Overlaps {
    type Answer = Regions;

    fn answer(&self, scope: &Scope) -> Result<Regions> {
        if !(2..=MOST_OVERLAPPED).contains(&self.0.len()) {
            return Err(Error::invalid("choose two to four crowds to compare"));
        }
        let sets = self.0.iter().map(|crowd| scope.members(crowd)).collect::<Result<Vec<_>>>()?;
        let ways = Vec::from_iter(
            (1..1 << sets.len()).map(|way| Vec::from_iter((0..sets.len()).map(|at| way >> at & 1 == 1))),
        );
        let visit = |counts: &mut Vec<u64>, bucket: Bucket| {
            for (count, inside) in counts.iter_mut().zip(&ways) {
                let mut region = [u64::MAX; crate::bits::BUCKET_WORDS];
                for (set, inside) in sets.iter().zip(inside) {
                    match inside {
                        true => words::combine(&mut region, Join::All, &set.buckets()[bucket]),
                        false => words::remove(&mut region, &set.buckets()[bucket]),
                    }
                }
                *count += words::count(&region);
            }
        };
        let counts = scope.fold_buckets(|| vec![0; ways.len()], visit, |all, more| add_each(all, &more))?;
        let region = |(inside, users): (Vec<bool>, u64)| {
            // A crowd that is wholly switched off is everyone, and must stay so under `NOT`.
            let crowds = self.0.iter().map(|crowd| if crowd.is_off() { Rule::TRUE } else { crowd.clone() });
            let parts =
                crowds.zip(&inside).map(|(crowd, inside)| if *inside { crowd } else { crowd.negated() });
            Region { rule: Logic::join(Join::All, parts), inside, users }
        };
        Ok(Regions(ways.iter().cloned().zip(counts).map(region).collect()))
    }
}

impl Regions {
    /// How many are in both of two crowds, whatever else they are in.
    pub fn common(&self, a: usize, b: usize) -> u64 {
        self.0.iter().filter(|region| region.inside[a] && region.inside[b]).map(|region| region.users).sum()
    }
}

/// Who entered and left a crowd between two as-of dates, among everyone today.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Movement {
    pub crowd: Rule,
    pub from: Day,
    pub to: Day,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MovementAnswer {
    pub entered: u64,
    pub stayed: u64,
    pub left: u64,
}

impl Question for Movement {
    type Answer = MovementAnswer;

    fn answer(&self, scope: &Scope) -> Result<MovementAnswer> {
        let everyone = scope.everyone()?;
        let members =
            |day| Ok::<_, Error>((*scope.at(day).members(&self.crowd)?).clone().joined(Join::All, &everyone));
        let (before, after) = (members(self.from)?, members(self.to)?);
        let stayed = before.common(&after);
        Ok(MovementAnswer { entered: after.len() - stayed, stayed, left: before.len() - stayed })
    }
}

impl Movement {
    /// The rules for who entered, stayed and left. Only a saved crowd can be named as of a date.
    pub fn rules(&self, saved: CrowdId) -> [Rule; 3] {
        let [before, after] =
            [self.from, self.to].map(|day| Logic::Leaf(Condition::Saved { id: saved, as_of: Some(day) }));
        [
            after.clone().and(before.clone().negated()),
            after.clone().and(before.clone()),
            before.and(after.negated()),
        ]
    }
}

/// Some crowds, or all the saved ones, against some measures.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CrowdTable {
    pub crowds: Vec<(String, Rule)>,
    pub measures: Vec<Measure>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CrowdRows(pub Vec<CrowdRow>);

#[derive(Clone, Debug, PartialEq)]
pub struct CrowdRow {
    pub name: String,
    /// Its size and, for each measure, figures whose one quantile is the median. One crowd's
    /// mistake leaves the others standing.
    pub figures: Result<(u64, Vec<MeasureFigures>)>,
}

impl CrowdTable {
    /// With this crowd first, and once.
    pub fn led_by(mut self, name: &str, first: &Rule) -> Self {
        self.crowds.retain(|(_, rule)| rule != first);
        self.crowds.insert(0, (name.to_owned(), first.clone()));
        self
    }

    pub fn of_saved(library: &crate::model::Library, measures: Vec<Measure>) -> Self {
        Self {
            crowds: library.crowds.iter().map(|saved| (saved.name.clone(), Rule::saved(saved.id))).collect(),
            measures,
        }
    }
}

impl Question for CrowdTable {
    type Answer = CrowdRows;

    fn answer(&self, scope: &Scope) -> Result<CrowdRows> {
        let row = |(name, crowd): &(String, Rule)| {
            let users = match scope.members(crowd) {
                Err(error) if error.needs_mending() => {
                    return Ok(CrowdRow { name: name.clone(), figures: Err(error) });
                }
                members => members?.len(),
            };
            let report = |measure: &Measure| {
                let quantiles = vec![Decimal::new(5, 1)];
                scope.ask(&Report {
                    crowd: crowd.clone(),
                    measure: Some(measure.clone()),
                    quantiles,
                    ..Report::default()
                })
            };
            let reports = self.measures.iter().map(report).collect::<Result<Vec<_>>>()?;
            Ok(CrowdRow {
                name: name.clone(),
                figures: Ok((users, reports.into_iter().filter_map(|report| report.measure).collect())),
            })
        };
        self.crowds.iter().map(row).collect::<Result<_>>().map(CrowdRows)
    }
}

/// A few crowds, each with its figures for a measure and for its orders.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SideBySide {
    pub crowds: Vec<(String, Rule)>,
    pub measure: Option<Measure>,
    /// Says which orders.
    pub spend: Option<Measure>,
}

pub struct Sides {
    pub crowds: Vec<(String, Rule)>,
    pub rows: CrowdRows,
    /// For each crowd, where the project has orders.
    pub orders: Vec<Option<OrderFigures>>,
}

impl Question for SideBySide {
    type Answer = Sides;

    fn answer(&self, scope: &Scope) -> Result<Sides> {
        // One by one, since a click changes only one of them.
        let mut rows = CrowdRows(Vec::new());
        for crowd in &self.crowds {
            let question =
                CrowdTable { crowds: vec![crowd.clone()], measures: Vec::from_iter(self.measure.clone()) };
            rows.0.extend(scope.recall(&question)?.0);
        }
        let orders = |(_, crowd): &(String, Rule)| {
            let figures =
                scope.recall(&Orders { crowd: crowd.clone(), measure: self.spend.clone()? }).ok()?.now;
            figures.spend.is_some().then_some(figures)
        };
        Ok(Sides { orders: self.crowds.iter().map(orders).collect(), crowds: self.crowds.clone(), rows })
    }
}
