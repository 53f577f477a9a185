//! Where a chart's grid lines go.

const GRID_LINES: f64 = 4.0;

/// A round step, and the multiples of it that span the figures.
pub fn ticks(low: f64, high: f64) -> (f64, std::ops::RangeInclusive<i64>) {
    let rough = if high > low { (high - low) / GRID_LINES } else { 1.0 };
    // Counts have no halves.
    let rough = if low.fract() == 0.0 && high.fract() == 0.0 { rough.max(1.0) } else { rough };
    let power = 10_f64.powf(rough.log10().floor());
    let steps = [1.0, 2.0, if power >= 10.0 { 2.5 } else { 5.0 }, 5.0].map(|digit| digit * power);
    let step = steps.into_iter().find(|step| *step >= rough * 0.8).unwrap_or(10.0 * power);
    let first = (low / step).floor() as i64;
    (step, first..=((high / step).ceil() as i64).max(first + 1))
}

#[cfg(test)]
mod tests {
    use super::ticks;

    #[test]
    fn grid_lines_are_round_and_span_the_figures() {
        assert_eq!(ticks(0.0, 1_711.0), (500.0, 0..=4));
        assert_eq!(ticks(-30.5, 100.0), (50.0, -1..=2));
        assert_eq!(ticks(0.0, 2.0), (1.0, 0..=2));
        assert_eq!(ticks(0.0, 0.0), (1.0, 0..=1));
    }
}
