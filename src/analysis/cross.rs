//! A crowd by two attributes at once.

use foldhash::HashMap;

use super::facet::largest;
use super::{Group, Question, Scope, sort_bands};
use crate::bits::{BUCKET_SIZE, Bucket, Lanes, Place, Slot, UserSet, kernel, with_lanes, words};
use crate::engine::Resolved;
use crate::engine::groups::{Sum, UserGroups, add_each, sum_by};
use crate::model::{Decimal, Error, Measure, Result, Rule, Test, limits};
use crate::table::{Code, Codes, with_codes};

/// As many as a byte tells apart.
const FEW_CODES: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CrossTable {
    pub crowd: Rule,
    /// Numbers and dates are put in bins.
    pub rows: Measure,
    pub columns: Measure,
    /// A number to add up in each cell.
    pub measure: Option<Measure>,
    /// How many of the largest groups each side keeps.
    pub most: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CrossAnswer {
    pub rows: CrossSide,
    pub columns: CrossSide,
    /// Row by row. A cell's rule is its row's and its column's together. One more row and column are the
    /// margins, which take in the groups that are left out too.
    pub cells: Vec<Vec<CellFigures>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CrossSide {
    /// Each with all its users in the crowd, and its rule.
    pub groups: Vec<(Group, u64, Rule)>,
    pub left_out: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CellFigures {
    pub users: u64,
    pub sum: Option<Decimal>,
    /// Over the users who have a value.
    pub mean: Option<Decimal>,
}

impl CellFigures {
    pub(super) fn new(total: Sum, measure: Option<&Resolved>) -> Self {
        let sum = measure.map(|measure| measure.number(total.units));
        Self { users: total.users, sum, mean: sum.and_then(|sum| sum.mean_of(total.valued)) }
    }
}

impl Question for CrossTable {
    type Answer = CrossAnswer;

    fn answer(&self, scope: &Scope) -> Result<CrossAnswer> {
        let members = scope.members(&self.crowd)?;
        let grouped = |attribute: &Measure| {
            let resolved = scope.resolve(attribute)?;
            let edges = scope.readable_edges(&resolved)?;
            Ok::<_, Error>((
                scope.user_groups(&resolved.plan, edges.as_ref().map(|edges| edges.0.as_slice()))?,
                resolved,
            ))
        };
        let ((down, of_rows), (across, of_columns)) = (grouped(&self.rows)?, grouped(&self.columns)?);
        let measure = self.measure.as_ref().map(|measure| scope.resolve(measure)?.numeric()).transpose()?;
        // With few groups all are crossed, and the margins spare a count of each side.
        let likely = |groups: &UserGroups| {
            if groups.axis.len().max(groups.axis.codes()) <= FEW_CODES {
                return Ok((Vec::from_iter(Slot::all(groups.axis.len())), None));
            }
            let counts = groups.count(scope, &members)?;
            let present = Vec::from_iter(Slot::all(counts.len()).filter(|slot| counts[*slot] > 0));
            Ok::<_, Error>((
                largest(present.iter().copied(), |slot| counts[slot], Some(self.most)),
                Some(present.len()),
            ))
        };
        let (row_slots, column_slots) = (likely(&down)?, likely(&across)?);
        let sums =
            cross(scope, &members, (&down, &row_slots.0), (&across, &column_slots.0), measure.as_ref())?;
        // Also gives the places in `sums` of the groups that are shown, and of the margin.
        let side = |attribute: &Measure,
                    resolved: &Resolved,
                    groups: &UserGroups,
                    (crossed, present): &(Vec<Slot>, Option<usize>),
                    margin: &dyn Fn(usize) -> u64| {
            let places: HashMap<Slot, usize> = crossed.iter().copied().zip(0..).collect();
            let users = |slot: Slot| margin(places[&slot]);
            let filled = || crossed.iter().copied().filter(|slot| users(*slot) > 0);
            let slots = largest(filled(), users, Some(self.most));
            let mut named = Vec::from_iter(groups.axis.groups(scope, &slots)?.into_iter().zip(slots));
            named.sort_by_cached_key(|(group, slot)| {
                group.key_by_size(resolved.value_type.is_text().then_some(users(*slot)))
            });
            sort_bands(&mut named, |(group, _)| group);
            let shown = Vec::from_iter(named.iter().map(|(_, slot)| places[slot]).chain([crossed.len()]));
            let with_rule = |(group, slot): (Group, Slot)| {
                let mut rule = Rule::test(attribute.clone(), group.test.clone());
                // "= 0" alone would take in those who have no rows.
                if resolved.takes_in_blanks(&group.test) {
                    rule = rule.and(Rule::test(attribute.clone(), Test::Blank).negated());
                }
                (group, users(slot), rule)
            };
            let side = CrossSide {
                left_out: present.unwrap_or_else(|| filled().count()) - named.len(),
                groups: named.into_iter().map(with_rule).collect(),
            };
            Ok::<_, Error>((side, shown))
        };
        let (last_row, last_column) = (row_slots.0.len(), column_slots.0.len());
        let (rows, shown_rows) =
            side(&self.rows, &of_rows, &down, &row_slots, &|row| sums[row][last_column].users)?;
        let (columns, shown_columns) =
            side(&self.columns, &of_columns, &across, &column_slots, &|column| sums[last_row][column].users)?;
        let cell = |row: usize, column: usize| CellFigures::new(sums[row][column], measure.as_ref());
        let cells =
            shown_rows.iter().map(|row| shown_columns.iter().map(|column| cell(*row, *column)).collect());
        Ok(CrossAnswer { rows, columns, cells: cells.collect() })
    }
}

/// One side's codes, sorted into classes by the chosen slots that they count in, and the margin after them.
/// Only tags count in several slots.
struct Classes {
    of_code: Vec<u32>,
    places: Vec<Vec<usize>>,
}

impl Classes {
    fn new((groups, slots): (&UserGroups, &[Slot])) -> Self {
        let place_of: HashMap<Slot, usize> = slots.iter().copied().zip(0..).collect();
        let (mut known, mut places) = (HashMap::default(), Vec::new());
        let mut class = |code| {
            let chosen =
                Vec::from_iter(groups.axis.slots(code).filter_map(|slot| place_of.get(&slot).copied()));
            // Codes of one byte are each their own class, and need no looking up.
            let own = (groups.axis.codes() <= FEW_CODES).then_some(code);
            *known.entry((own, chosen)).or_insert_with_key(|(_, chosen)| {
                places.push(chosen.iter().copied().chain([slots.len()]).collect());
                places.len() as u32 - 1
            })
        };
        Self { of_code: (0..groups.axis.codes()).map(&mut class).collect(), places }
    }
}

/// The members and their sums for each pair of the chosen slots, and then for the margins.
pub(super) fn cross(
    scope: &Scope,
    members: &UserSet,
    rows: (&UserGroups, &[Slot]),
    columns: (&UserGroups, &[Slot]),
    measure: Option<&Resolved>,
) -> Result<Vec<Vec<Sum>>> {
    let (down, across) = (Classes::new(rows), Classes::new(columns));
    let width = across.places.len();
    limits::check("the number of cells", down.places.len() * width, limits::MAX_GROUPS)?;
    let values = measure.map(|measure| scope.per_user(&measure.plan)).transpose()?;
    let visit = |(sums, buffer): &mut (Vec<Sum>, Vec<u16>), bucket: Bucket| {
        let places = words::places(&members.buckets()[bucket], buffer);
        let lanes = values.as_ref().map(|values| values.lanes(bucket));
        let (row_codes, column_codes) = (&rows.0.codes[bucket], &columns.0.codes[bucket]);
        if let (Codes::U8(row_codes), Codes::U8(column_codes)) = (row_codes, column_codes) {
            return add_members(
                places,
                &pair_codes(row_codes, column_codes, width as u16),
                lanes.as_deref(),
                sums,
            );
        }
        let mut cells = vec![0_u32; BUCKET_SIZE];
        for (codes, classes, step) in [(row_codes, &down, width as u32), (column_codes, &across, 1)] {
            let places = places.iter().copied();
            with_codes!(codes, |codes| places
                .for_each(|place| cells[place] += classes.of_code[codes[place].index()] * step));
        }
        add_members(places, &cells, lanes.as_deref(), sums);
    };
    let start = || (vec![Sum::default(); down.places.len() * width], Vec::new());
    let (by_class, _) = scope.fold_buckets(start, visit, |all, more| add_each(&mut all.0, &more.0))?;
    let mut cells = vec![vec![Sum::default(); columns.1.len() + 1]; rows.1.len() + 1];
    for (class, sum) in by_class.into_iter().enumerate() {
        for row in &down.places[class / width] {
            across.places[class % width].iter().for_each(|column| cells[*row][*column] += sum);
        }
    }
    Ok(cells)
}

kernel! {
    fn pair_codes(rows: &[u8], columns: &[u8], width: u16) -> Vec<u16> {
        let mut cells = vec![0; rows.len()];
        for ((cell, row), column) in cells.iter_mut().zip(rows).zip(columns) {
            *cell = u16::from(*row) * width + u16::from(*column);
        }
        cells
    }
}

fn add_members<C: Code>(places: &[Place], cells: &[C], lanes: Option<&Lanes>, sums: &mut [Sum]) {
    match lanes {
        Some(lanes) => with_lanes!(lanes, |lanes| sum_by(places, lanes, cells, sums)),
        None => places.iter().for_each(|place| sums[cells[*place].index()].users += 1),
    }
}

impl CrossTable {
    /// On each side of a saved table, and of a baseline's.
    pub const MOST_GROUPS: usize = 500;
}

impl CrossAnswer {
    pub fn users(&self) -> u64 {
        self.cells[self.rows.groups.len()][self.columns.groups.len()].users
    }

    pub fn rule(&self, row: usize, column: usize) -> Rule {
        let groups = [self.rows.groups.get(row), self.columns.groups.get(column)];
        groups.into_iter().flatten().fold(Rule::TRUE, |all, (.., rule)| all.and(rule.clone()))
    }
}
