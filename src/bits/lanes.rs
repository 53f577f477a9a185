//! One whole number, or none, for each user of a bucket, as a plain array.

use std::ops::RangeInclusive;

use super::{BUCKET_SIZE, Place, Words, kernel, words};

/// Twice the value plus one, or zero for no value. So a single add both sums a row and marks its
/// user, and the sum of nothing reads as zero.
pub trait Lane: Copy + Ord + Send + Sync + bytemuck::Pod {
    const NONE: Self;
    const VALUES: RangeInclusive<i128>;

    /// The value must be within [`Self::VALUES`], here and in `plus`.
    fn of(value: i128) -> Self;
    /// The lane that those of `value` or more reach. Past the range, its nearer end.
    fn at_least(value: i128) -> Self {
        Self::of(value.clamp(*Self::VALUES.start(), *Self::VALUES.end()))
    }
    fn has_value(self) -> bool;
    fn value(self) -> i128;
    /// The lane itself, cut to 64 bits.
    fn bits(self) -> i64;
    /// The sum, and whether it overflowed.
    fn plus(self, value: i64) -> (Self, bool);
    fn into_lanes(lanes: Box<[Self; BUCKET_SIZE]>) -> Lanes;
}

macro_rules! lane {
    ($lane:ty, $variant:ident) => {
        impl Lane for $lane {
            const NONE: Self = 0;
            const VALUES: RangeInclusive<i128> = (Self::MIN as i128 >> 1)..=(Self::MAX as i128 >> 1);

            #[inline(always)]
            fn of(value: i128) -> Self {
                (value as Self) << 1 | 1
            }

            #[inline(always)]
            fn has_value(self) -> bool {
                self != 0
            }

            #[inline(always)]
            fn value(self) -> i128 {
                (self >> 1).into()
            }

            #[inline(always)]
            fn bits(self) -> i64 {
                self as i64
            }

            #[inline(always)]
            fn plus(self, value: i64) -> (Self, bool) {
                (self | 1).overflowing_add((value as Self) << 1)
            }

            fn into_lanes(lanes: Box<[Self; BUCKET_SIZE]>) -> Lanes {
                Lanes::$variant(lanes)
            }
        }
    };
}

lane!(i32, Narrow);
lane!(i64, Wide);
lane!(i128, Huge);

/// Each bucket has its own width, so one whale slows only its neighbours.
#[derive(Clone)]
pub enum Lanes {
    Narrow(Box<[i32; BUCKET_SIZE]>),
    Wide(Box<[i64; BUCKET_SIZE]>),
    Huge(Box<[i128; BUCKET_SIZE]>),
}

/// Compiles `$body` for each width.
macro_rules! with_lanes {
    ($lanes:expr, |$array:ident| $body:expr) => {
        match $lanes {
            $crate::bits::Lanes::Narrow($array) => $body,
            $crate::bits::Lanes::Wide($array) => $body,
            $crate::bits::Lanes::Huge($array) => $body,
        }
    };
}
pub(crate) use with_lanes;

impl Lanes {
    pub fn blank<L: Lane>() -> Box<[L; BUCKET_SIZE]> {
        bytemuck::zeroed_box()
    }

    /// From each place's value, in the narrowest lanes that hold them.
    pub fn from_fn(value_at: impl Fn(Place) -> Option<i128>) -> Self {
        fn fill<L: Lane>(value_at: &impl Fn(Place) -> Option<i128>) -> Option<Lanes> {
            let mut lanes = Lanes::blank::<L>();
            for (place, lane) in Place::all().zip(lanes.iter_mut()) {
                match value_at(place) {
                    Some(value) if !L::VALUES.contains(&value) => return None,
                    value => *lane = value.map_or(L::NONE, L::of),
                }
            }
            Some(L::into_lanes(lanes))
        }
        let lanes =
            fill::<i32>(&value_at).or_else(|| fill::<i64>(&value_at)).or_else(|| fill::<i128>(&value_at));
        lanes.expect("2^32 rows of 64 bits, at six more decimals, stay below 2^126")
    }

    #[inline(always)]
    pub fn get(&self, place: Place) -> Option<i128> {
        with_lanes!(self, |lanes| lanes[place].has_value().then(|| lanes[place].value()))
    }

    /// Adds the users who have a value in the range.
    pub fn mark(&self, range: &RangeInclusive<i128>, words: &mut Words) {
        with_lanes!(self, |lanes| mark_lanes(&lanes[..], range, words));
    }

    pub fn has_value(&self) -> Words {
        let mut has_value = [0; super::BUCKET_WORDS];
        with_lanes!(self, |lanes| words::mark(&mut has_value, &lanes[..], Lane::has_value));
        has_value
    }

    /// For days, which leave even narrow lanes room to spare.
    pub fn subtracted_from(mut self, minuend: i32) -> Self {
        with_lanes!(&mut self, |lanes| {
            for lane in lanes.iter_mut() {
                *lane = if lane.has_value() { Lane::of(i128::from(minuend) - lane.value()) } else { 0 };
            }
        });
        self
    }

    /// The lowest and highest value.
    pub fn span(&self) -> Option<(i128, i128)> {
        with_lanes!(self, |lanes| span(&lanes[..]))
    }

    pub fn bytes(&self) -> usize {
        with_lanes!(self, |lanes| size_of_val(&**lanes))
    }
}

/// Sets the bit of each lane that has a value in the range.
pub(super) fn mark_lanes<L: Lane>(lanes: &[L], range: &RangeInclusive<i128>, words: &mut [u64]) {
    let (low, high) = (*range.start().max(L::VALUES.start()), *range.end().min(L::VALUES.end()));
    if low <= high {
        let (low, high) = (L::of(low), L::of(high));
        words::mark(words, lanes, move |lane: L| lane.has_value() & (low <= lane) & (lane <= high));
    }
}

kernel! {
    fn span<L: Lane>(lanes: &[L]) -> Option<(i128, i128)> {
        let first = *lanes.iter().find(|lane| lane.has_value())?;
        let (mut low, mut high) = (first, first);
        for &lane in lanes {
            let lane = if lane.has_value() { lane } else { first };
            (low, high) = (low.min(lane), high.max(lane));
        }
        Some((low.value(), high.value()))
    }
}
