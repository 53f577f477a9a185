//! The one pass over the buckets that serves a report's sum, bins, top list and breakdowns.

use std::sync::Arc;

use crate::analysis::Scope;
use crate::bits::{BUCKET_SIZE, BUCKET_WORDS, Bucket, Lane, Top, Words, with_lanes, words};
use crate::engine::axis::Axis;
use crate::engine::crowd::Crowd;
use crate::engine::groups::{Sum, UserGroups, add_each, count_above, sum_by, sum_lanes};
use crate::engine::per_user::PerUser;
use crate::model::{Join, Result};
use crate::table::with_codes;

/// A pass over the slices for one edge costs about as much as visiting this many members.
const MEMBERS_PER_EDGE: u64 = 700;

/// Up to this many edges, a vector pass for each beats a search for each value.
pub const FEW_EDGES: usize = 64;

/// What one pass over the buckets works out.
pub struct Pass<'a> {
    pub crowd: Crowd,
    pub values: PerUser,
    pub edges: Vec<i128>,
    /// Where the edges are too many to take one at a time.
    pub bins: Option<Axis>,
    pub top: Option<usize>,
    pub by: &'a [Arc<UserGroups>],
}

pub struct Figures {
    pub total: Sum,
    /// For each edge, how many values are above it.
    pub above: Vec<u64>,
    /// Values that went by the bins' axis instead, in each of its slots.
    binned: Vec<u64>,
    pub top: Top,
    pub by: Vec<Vec<Sum>>,
    buffer: Vec<u16>,
}

impl Pass<'_> {
    pub fn run(&self, scope: &Scope) -> Result<Figures> {
        let start = || Figures {
            total: Sum::default(),
            above: vec![0; self.edges.len()],
            binned: vec![0; self.edges.len() + 2],
            top: Top::new(self.top.unwrap_or(0)),
            by: self.by.iter().map(|groups| vec![Sum::default(); groups.axis.codes()]).collect(),
            buffer: Vec::new(),
        };
        let merge = |all: &mut Figures, more: Figures| {
            all.total += more.total;
            add_each(&mut all.above, &more.above);
            add_each(&mut all.binned, &more.binned);
            all.top.merge(more.top);
            all.by.iter_mut().zip(&more.by).for_each(|(sums, more)| add_each(sums, more));
        };
        let visit = |figures: &mut Figures, bucket| {
            let mut members = [0; BUCKET_WORDS];
            self.crowd.write(bucket, &mut members);
            self.visit(figures, bucket, &members);
        };
        let mut figures = scope.fold_buckets(start, visit, merge)?;
        let mut beyond = 0;
        for (above, binned) in figures.above.iter_mut().rev().zip(figures.binned.iter().rev()) {
            beyond += binned;
            *above += beyond;
        }
        if self.total_comes_from_groups() {
            figures.by[0].iter().for_each(|sum| figures.total += *sum);
        }
        Ok(figures)
    }

    fn total_comes_from_groups(&self) -> bool {
        !self.by.is_empty() && self.edges.is_empty() && self.top.is_none()
    }

    fn visit(&self, figures: &mut Figures, bucket: Bucket, members: &Words) {
        let count = words::count(members);
        if count == 0 {
            return;
        }
        let lanes = self.values.lanes(bucket);
        if !self.by.is_empty() {
            let places = words::places(members, &mut figures.buffer);
            for (groups, sums) in self.by.iter().zip(&mut figures.by) {
                with_lanes!(&*lanes, |lanes| with_codes!(&groups.codes[bucket], |codes| sum_by(
                    places, lanes, codes, sums
                )));
            }
        }
        if self.total_comes_from_groups() {
            return;
        }
        figures.total.users += count;
        let PerUser::Sliced(sliced) = &self.values else {
            return with_lanes!(&*lanes, |lanes| self.walk(figures, bucket, members, lanes));
        };
        let (slices, mut valued) = (&sliced.buckets[bucket], *members);
        words::combine(&mut valued, Join::All, slices.has_value());
        if words::count(&valued) <= MEMBERS_PER_EDGE * (self.edges.len() as u64 + 1) {
            return with_lanes!(&*lanes, |lanes| self.walk(figures, bucket, &valued, lanes));
        }
        let (valued, units) = slices.survey(members, &self.edges, &mut figures.above);
        figures.total += Sum { users: 0, valued, units };
        if self.top.is_some() {
            slices.offer(bucket, members, &mut figures.top);
        }
    }

    /// Visits the members one by one: for few members, many edges, or values not sliced yet.
    fn walk<L: Lane>(
        &self,
        figures: &mut Figures,
        bucket: Bucket,
        members: &Words,
        lanes: &[L; BUCKET_SIZE],
    ) {
        let places = words::places(members, &mut figures.buffer);
        let values = Vec::from_iter(places.iter().map(|place| lanes[*place]));
        figures.total += sum_lanes(&values);
        if let Some(bins) = &self.bins {
            values
                .iter()
                .for_each(|lane| figures.binned[bins.code(lane.has_value().then(|| lane.value()))] += 1);
        } else {
            figures
                .above
                .iter_mut()
                .zip(&self.edges)
                .for_each(|(above, edge)| *above += count_above(&values, *edge));
        }
        if self.top.is_some() {
            let (floor, mut contenders) = (L::at_least(figures.top.floor()), [0; BUCKET_WORDS]);
            words::mark(&mut contenders, &values, move |lane: L| (lane >= floor) & lane.has_value());
            words::for_each(&contenders[..values.len().div_ceil(64)], |index| {
                figures.top.offer(bucket.user(places[index]), values[index].value());
            });
        }
    }
}
