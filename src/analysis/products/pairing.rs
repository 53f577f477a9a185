//! Goes through the lines of one product's buyers, and tells which other products go with it, and how.

use std::ops::Range;
use std::sync::Arc;

use crate::bits::{Bucket, Place, Slot, Words};
use crate::engine::lines::{Line, Lines};
use crate::table::{BLANK, Cells, Code, with_codes};

/// How many buyers ahead their lines are fetched.
const AHEAD: usize = 12;
/// Of a long history only the start is fetched. The processor then follows by itself.
const FETCHED_LINES: usize = 64;

#[derive(Clone, Copy)]
pub enum Bond {
    SamePeople,
    SameOrder,
    Next,
}

impl Bond {
    pub const COUNT: usize = 3;

    /// One for each product and bond.
    pub fn slot(self, product: Slot) -> Slot {
        Slot(product.0 * Self::COUNT as u32 + self as u32)
    }
}

pub struct Pairing {
    pub lines: Arc<Vec<Lines>>,
    /// Beside the lines, where the table has them.
    pub orders: Option<Arc<Vec<Cells>>>,
    pub times: Option<Arc<Vec<Cells>>>,
    pub own_slots: Vec<Slot>,
    pub products: usize,
    /// How many ticks after the product count as next.
    pub window: i64,
}

impl Pairing {
    /// Each of the bonds' slots that a buyer is in, once, and beside it the buyer.
    pub fn bonds(&self, bucket: Bucket, buyers: &Words) -> (Vec<Slot>, Vec<Place>) {
        with_codes!(&self.lines[bucket].codes, |codes| self.bonds_among(bucket, codes, buyers))
    }

    fn bonds_among<C: Code>(&self, bucket: Bucket, codes: &[C], buyers: &Words) -> (Vec<Slot>, Vec<Place>) {
        let [orders, times] =
            [&self.orders, &self.times].map(|cells| cells.as_ref().map(|cells| &cells[bucket]));
        let spans = self.lines[bucket].spans(buyers);
        let room = spans.iter().map(|(_, lines)| lines.len()).sum::<usize>() * Bond::COUNT + 1;
        let (mut slots, mut users, mut len) = (vec![Slot::BLANK; room], vec![Place::default(); room], 0);
        let mut is_own = vec![false; self.products];
        self.own_slots.iter().for_each(|slot| is_own[*slot] = true);
        let (mut last_user, mut own, mut own_orders) =
            (vec![0_u32; self.products * Bond::COUNT], Vec::new(), Vec::new());
        let product = |line: usize| Line(codes[line].index()).slot();
        for (at, (user, lines)) in spans.iter().cloned().enumerate() {
            if let Some((_, ahead)) = spans.get(at + AHEAD) {
                let ahead = ahead.start..ahead.end.min(ahead.start + FETCHED_LINES) + 8;
                self.lines[bucket].codes.prefetch(ahead.clone());
                orders.iter().chain(&times).for_each(|cells| cells.prefetch(ahead.clone()));
            }
            own.clear();
            // Each bond is written, kept or not, since a branch here could not be foreseen.
            for (line, code) in lines.clone().zip(&codes[lines.clone()]) {
                let code = Line(code.index());
                (slots[len], users[len]) = (Bond::SamePeople.slot(code.slot()), user);
                len += usize::from(code.is_first());
                if is_own[code.slot()] {
                    own.push(line);
                }
            }
            let mut add = |bond: Bond, line: usize| {
                let (slot, number) = (bond.slot(product(line)), u32::from(user.0) + 1);
                (slots[len], users[len]) = (slot, user);
                len += usize::from(std::mem::replace(&mut last_user[slot], number) != number);
            };
            if let Some(orders) = orders {
                in_same_order(orders, lines.clone(), &own, &mut own_orders, |line| {
                    add(Bond::SameOrder, line)
                });
            }
            if let Some(times) = times {
                coming_next(times, lines, &own, self.window, |line| add(Bond::Next, line));
            }
        }
        slots.truncate(len);
        users.truncate(len);
        (slots, users)
    }
}

/// Visits those of a user's lines that share an order with one of `own`.
#[inline(always)]
fn in_same_order(
    orders: &Cells,
    lines: Range<usize>,
    own: &[usize],
    wanted: &mut Vec<u64>,
    mut visit: impl FnMut(usize),
) {
    with_codes!(orders.codes(), |codes| {
        wanted.clear();
        wanted.extend(own.iter().map(|line| codes[*line].index() as u64).filter(|code| *code != 0));
        wanted.sort_unstable();
        let Some((low, high)) = wanted.first().zip(wanted.last()) else { return };
        for (line, code) in lines.clone().zip(codes[lines].iter().map(|code| code.index() as u64)) {
            if code.wrapping_sub(*low) <= high - low && wanted.binary_search(&code).is_ok() {
                visit(line);
            }
        }
    })
}

/// Visits those that come after one of `own`, by at most `window`.
#[inline(always)]
fn coming_next(
    times: &Cells,
    mut lines: Range<usize>,
    own: &[usize],
    window: i64,
    mut visit: impl FnMut(usize),
) {
    for (line, time) in own.iter().map(|line| (*line, times.get(*line))).filter(|(_, time)| *time != BLANK) {
        lines.start = lines.start.max(line + 1);
        while let Some(wait) =
            (!lines.is_empty()).then(|| times.get(lines.start) - time).filter(|wait| *wait <= window)
        {
            if wait > 0 {
                visit(lines.start);
            }
            lines.start += 1;
        }
    }
}
