//! Texts that are ranges of a number, such as "Under 15K", "15-24K" and "250K+", have an order of their own.

use super::Group;
use crate::model::{Value, fold_case};

/// A list of more values than this is no set of bands.
pub const MOST_BANDS: usize = 30;

/// Where a band starts, and whether it says that it is a range. A plain number is a band of one.
fn read(text: &str) -> Option<(f64, bool)> {
    const BELOW: [&str; 8] = ["<", "≤", "under", "less than", "below", "up to", "以下", "or less"];
    const ABOVE: [&str; 8] = [">", "≥", "+", "over", "more than", "above", "以上", "or more"];
    let text = fold_case(text).replace(',', "");
    let runs = text.split(|c: char| !c.is_ascii_digit() && c != '.').filter(|run| !run.is_empty());
    let mut numbers = runs.filter_map(|run| {
        let (before, after) = text.split_at(run.as_ptr() as usize - text.as_ptr() as usize);
        let mut unit = after[run.len()..].chars();
        let times = match (unit.next(), unit.next().is_some_and(char::is_alphabetic)) {
            (Some('k'), false) => 1e3,
            (Some('m'), false) => 1e6,
            (Some('万'), _) => 1e4,
            _ => 1.0,
        };
        let is_negative =
            before.trim_start_matches(['<', '>', '≤', '≥', ' ']) == "-" || before.ends_with(" to -");
        Some((run.parse::<f64>().ok()? * if is_negative { -1.0 } else { 1.0 }, times))
    });
    let says = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    match (numbers.next()?, numbers.next(), numbers.next()) {
        ((low, own), Some((high, times)), None) => {
            // "15-24K" starts at 15K, and "500-1K" at 500.
            let low = low * if own == 1.0 && low <= high { times } else { own };
            (low <= high * times).then_some((low, true))
        }
        ((edge, times), None, _) if says(&BELOW) => Some(((edge * times).next_down(), true)),
        ((edge, times), None, _) if says(&ABOVE) => Some(((edge * times).next_up(), true)),
        ((edge, times), None, _) => Some((edge * times, false)),
        _ => None,
    }
}

/// A key for each text, where they are bands. One or two others, such as "Unknown", go last.
pub fn band_keys<'a>(texts: impl ExactSizeIterator<Item = &'a str>) -> Option<Vec<f64>> {
    let bands = Vec::from_iter(Some(texts).filter(|texts| texts.len() <= MOST_BANDS)?.map(read));
    let (known, ranges) =
        (bands.iter().flatten().count(), bands.iter().flatten().filter(|band| band.1).count());
    let are_bands = ranges > 0 && known > 1 && bands.len() - known <= 2 && known * 2 > bands.len();
    are_bands.then(|| bands.into_iter().map(|band| band.map_or(f64::MAX, |(start, _)| start)).collect())
}

/// Puts groups of text in their own order if they are bands, and says whether they are.
pub fn sort_bands<T>(items: &mut Vec<T>, group: impl Fn(&T) -> &Group) -> bool {
    let text = |item| if let Some(Value::Text(text)) = &group(item).value { text.as_str() } else { "" };
    let Some(keys) = band_keys(items.iter().map(text)) else { return false };
    let mut keyed = Vec::from_iter(keys.into_iter().zip(items.drain(..)));
    keyed.sort_by(|a, b| {
        a.0.total_cmp(&b.0).then(group(&a.1).value.is_none().cmp(&group(&b.1).value.is_none()))
    });
    items.extend(keyed.into_iter().map(|(_, item)| item));
    true
}

#[cfg(test)]
mod tests {
    use super::band_keys;

    #[test]
    fn bands_rise_and_other_texts_are_none() {
        for bands in [
            &["Under 15K", "15-24K", "100-124K", "250K+", "Unknown"][..],
            &["≤ -50", "-50 to 0", "0–500", "500–1k", "> 1k"],
            &["1", "2", "5+"],
            &["18岁以下", "18-24岁", "60岁以上"],
        ] {
            assert!(band_keys(bands.iter().copied()).unwrap().is_sorted_by(|a, b| a < b), "{bands:?}");
        }
        for others in [&["3C", "Books", "Toys"][..], &["2026-01", "2026-02"], &["Store 9", "Store 10"]] {
            assert_eq!(band_keys(others.iter().copied()), None);
        }
    }
}
