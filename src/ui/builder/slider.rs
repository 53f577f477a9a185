//! The scale of a slider that lies under a histogram: each bar is equally wide, whatever range it holds.

/// Round values that a handle can stop at inside one bar, at most.
const STOPS_PER_BAR: i128 = 10;

/// In the units of the measure.
pub struct Scale {
    /// The ends of all the bars, the two open ones closed by a guess.
    edges: Vec<i128>,
}

impl Scale {
    /// `None` without an edge.
    pub fn new(inner: &[i128]) -> Option<Self> {
        let (first, last) = (*inner.first()?, *inner.last()?);
        let mut widths = inner.windows(2).map(|pair| pair[1] - pair[0]);
        let first_width = widths.next().unwrap_or(1);
        let last_width = widths.next_back().unwrap_or(first_width);
        let start = if first > 0 { (first - first_width).max(0) } else { first - first_width };
        Some(Self { edges: [&[start], inner, &[last + last_width]].concat() })
    }

    /// From 0 to 1.
    pub fn position(&self, units: f64) -> f32 {
        let bars = self.edges.len() - 1;
        let bar = self.edges[1..bars].partition_point(|edge| (*edge as f64) < units);
        let (low, high) = (self.edges[bar] as f64, self.edges[bar + 1] as f64);
        ((bar as f64 + ((units - low) / (high - low).max(1.0)).clamp(0.0, 1.0)) / bars as f64) as f32
    }

    /// Every edge, and round values between them, rising.
    pub fn stops(&self) -> Vec<i128> {
        let mut stops = Vec::new();
        for pair in self.edges.windows(2) {
            let mut steps = (0..37).flat_map(|power| [1, 5].map(|digit| digit * 10_i128.pow(power)));
            let step = steps.find(|step| (pair[1] - pair[0]) / step <= STOPS_PER_BAR).unwrap_or(i128::MAX);
            stops.push(pair[0]);
            stops.extend(
                (pair[0].div_euclid(step) + 1..).map(|count| count * step).take_while(|stop| *stop < pair[1]),
            );
        }
        stops.extend(self.edges.last());
        stops
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_are_equally_wide_and_stops_are_round() {
        let scale = Scale::new(&[100, 200, 1_000]).unwrap();
        assert_eq!([-5.0, 100.0, 600.0, 9_999.0].map(|units| scale.position(units)), [0.0, 0.25, 0.625, 1.0]);
        let stops = scale.stops();
        assert!(stops.is_sorted() && stops.iter().all(|stop| stop % 10 == 0));
        assert!([0, 110, 300, 1_000, 1_800].iter().all(|stop| stops.contains(stop)));
    }
}
