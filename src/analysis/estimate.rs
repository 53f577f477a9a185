//! Scales a sample's answer up to all users, to stand in until the server's comes.

use super::{ReportAnswer, Share, SplitAnswer, StepsAnswer};
use crate::model::Decimal;

pub trait ScaleUp {
    /// `percent` of the users gave this answer. Means, quantiles and the top list stay as they are.
    fn scale_up(&mut self, percent: Decimal);
}

impl ScaleUp for u64 {
    fn scale_up(&mut self, percent: Decimal) {
        *self = (*self as f64 * 100.0 / percent.to_f64()).round() as u64;
    }
}

impl ScaleUp for Option<Decimal> {
    fn scale_up(&mut self, percent: Decimal) {
        *self = self.and_then(|sum| sum.checked_mul(100.into())?.checked_div(percent, 0));
    }
}

impl ScaleUp for Share {
    fn scale_up(&mut self, percent: Decimal) {
        self.users.scale_up(percent);
        self.sum.scale_up(percent);
        self.with_value = None;
    }
}

impl ScaleUp for ReportAnswer {
    fn scale_up(&mut self, percent: Decimal) {
        self.users.scale_up(percent);
        if let Some(figures) = &mut self.measure {
            figures.users.scale_up(percent);
            figures.sum.scale_up(percent);
        }
        self.histogram.iter_mut().for_each(|bin| bin.users.scale_up(percent));
        self.by.iter_mut().flatten().for_each(|share| share.scale_up(percent));
    }
}

/// With what is shown beside it.
impl<T> ScaleUp for (ReportAnswer, T) {
    fn scale_up(&mut self, percent: Decimal) {
        self.0.scale_up(percent);
    }
}

impl ScaleUp for StepsAnswer {
    fn scale_up(&mut self, percent: Decimal) {
        let counts = self.steps.iter_mut().flat_map(|step| [&mut step.left, &mut step.without]);
        counts.chain([&mut self.everyone]).for_each(|count| count.scale_up(percent));
    }
}

impl ScaleUp for SplitAnswer {
    fn scale_up(&mut self, percent: Decimal) {
        self.users.scale_up(percent);
        self.groups.iter_mut().for_each(|(share, _)| share.scale_up(percent));
    }
}
