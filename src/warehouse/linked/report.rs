//! A report on all the data.

use foldhash::HashMap;

use super::Link;
use crate::analysis::{Group, MeasureFigures, Report, ReportAnswer, Scope, Share, TopUser, Total};
use crate::bits::Slot;
use crate::engine::{Resolved, edges, ranks};
use crate::model::limits::{self, MAX_SCALE};
use crate::model::{Day, Decimal, Measure, Result, Rule, Test, UserId, Value, ValueType, fold_case};
use crate::sql::linked::{Tally, part, tally};
use crate::warehouse::connection::Row;

/// A tally's rows, by their part.
#[derive(Default)]
struct Tallied(HashMap<u64, Vec<Row<'static>>>);

impl Tallied {
    fn of(link: &Link, sample: &Scope, crowd: &Rule, wanted: &Tally) -> Result<Self> {
        let (connection, mut parts) = (link.connect(sample)?, Self::default());
        for row in connection.all(&tally(sample, crowd, wanted, connection.dialect())?)? {
            parts.0.entry(row.count(0)?).or_default().push(row);
        }
        Ok(parts)
    }

    fn rows(&self, part: u64) -> &[Row<'static>] {
        self.0.get(&part).map_or(&[], Vec::as_slice)
    }

    /// The members, and those of them with a value.
    fn users(&self) -> Result<(u64, u64)> {
        self.rows(part::TOTAL).first().map_or(Ok((0, 0)), |row| Ok((row.count(1)?, row.count(2)?)))
    }

    /// The values that were sent with their ranks, which here start from 0, in the units of `scale`.
    fn ranked(&self, value_type: ValueType, scale: u8) -> Result<HashMap<u64, i128>> {
        let entry = |row: &Row| {
            let units = match value(row, 2, value_type)? {
                Some(Value::Day(day)) => day.0.into(),
                number => number.and_then(|number| number.as_number()).unwrap_or_default().floor_units(scale),
            };
            Ok((row.count(1)?.saturating_sub(1), units))
        };
        self.rows(part::RANK).iter().map(entry).collect()
    }
}

/// A number has at least the decimals of its type, and more where the server holds finer ones than the sample.
pub(super) fn value(row: &Row, at: usize, value_type: ValueType) -> Result<Option<Value>> {
    Ok(match value_type {
        ValueType::Number { scale } => row.parsed(at)?.map(|number| Value::Number(with_scale(number, scale))),
        ValueType::Date => row.parsed(at)?.map(Value::Day),
        _ => row.parsed(at)?.map(Value::Text),
    })
}

fn with_scale(number: Decimal, scale: u8) -> Decimal {
    number.rounded(number.scale().max(scale)).unwrap_or(number).trimmed(scale)
}

fn sum(row: &Row, at: usize, value_type: ValueType) -> Result<Option<Decimal>> {
    let sum = || Ok(with_scale(row.parsed(at)?.unwrap_or_default(), value_type.scale()));
    value_type.is_number().then(sum).transpose()
}

pub fn answer(link: &Link, sample: &Scope, asked: &Report) -> Result<ReportAnswer> {
    let measure = asked.measure.as_ref().map(|measure| sample.resolve(measure)?.ordered()).transpose()?;
    let value_type = measure.as_ref().map_or(ValueType::TEXT, |measure| measure.value_type);
    let edges = measure
        .as_ref()
        .map(|measure| edges_for(link, sample, asked, measure))
        .transpose()?
        .unwrap_or_default();
    let finest = if value_type.is_number() { ValueType::Number { scale: MAX_SCALE } } else { value_type };
    let unowned = asked.unowned(sample)?;
    let wanted = Tally {
        measure: asked.measure.as_ref(),
        fractions: asked.quantiles.iter().map(|fraction| fraction.to_f64()).collect(),
        edges: edges.iter().map(|edge| Ok(edge.floor_and_ceiling(finest)?.0)).collect::<Result<_>>()?,
        top: asked.top.unwrap_or(0),
        by: &asked.by,
        most_groups: asked.most_groups.unwrap_or(usize::MAX).min(limits::MAX_GROUPS + 1),
        unowned: unowned.clone(),
    };
    let tallied = Tallied::of(link, sample, &asked.crowd, &wanted)?;
    let (users, valued) = tallied.users()?;
    let mut answer = ReportAnswer { users, ..ReportAnswer::default() };
    for (at, by) in asked.by.iter().enumerate() {
        answer.by.push(shares(sample, by, tallied.rows(part::BY + at as u64), value_type)?);
    }
    if measure.is_none() {
        return Ok(answer);
    }

    let total = tallied.rows(part::TOTAL).first().map(|row| sum(row, 3, value_type)).transpose()?.flatten();
    let ranked = tallied.ranked(value_type, finest.scale())?;
    let at = |ranks: &[u64]| ranks.iter().map(|rank| ranked.get(rank).copied().unwrap_or(0)).collect();
    let quantile = |found: Decimal| match value_type {
        ValueType::Date => Value::Day(Day(found.floor_units(0) as i32)),
        _ => Value::Number(found.trimmed(value_type.scale())),
    };
    let quantiles = ranks::quantiles_of(valued, &asked.quantiles, finest.scale(), at)?;
    let without_uid = unowned.zip(tallied.rows(part::UNOWNED).first()).map(|((.., amount), row)| {
        sum(row, 2, value_type)
            .and_then(|sum| Ok(Total { rows: row.count(1)?, users: 0, amount: amount.and(sum) }))
    });
    answer.measure = Some(MeasureFigures {
        users: valued,
        sum: total,
        mean: total.and_then(|sum| sum.mean_of(valued)),
        quantiles: quantiles.into_iter().map(quantile).collect(),
        without_uid: without_uid.transpose()?.filter(|total| total.rows > 0),
    });
    let bins = tallied.rows(part::BIN).iter().map(|row| Ok((row.count(1)?, row.count(2)?)));
    let bins: HashMap<u64, u64> = bins.collect::<Result<_>>()?;
    answer.histogram = asked.histogram(&edges, |bin| match edges.len() {
        0 => valued,
        _ => bins.get(&(bin as u64)).copied().unwrap_or(0),
    });
    (answer.top, answer.top_ties_left_out) = top(&tallied, value_type)?;
    Ok(answer)
}

/// Steady edges are the sample's, so that the bars stay where they are when the server's figures come.
fn edges_for(link: &Link, sample: &Scope, asked: &Report, measure: &Resolved) -> Result<Vec<Value>> {
    asked.edges(sample, measure, &|bins| {
        let wanted =
            Tally { measure: asked.measure.as_ref(), fractions: vec![0.02, 0.5, 0.99], ..Tally::default() };
        let (tallied, value_type) = (Tallied::of(link, sample, &asked.crowd, &wanted)?, measure.value_type);
        let ranked = tallied.ranked(value_type, value_type.scale())?;
        Ok(edges::suiting(
            tallied.users()?.1,
            |rank| ranked.get(&rank).copied().unwrap_or(0),
            value_type,
            bins,
        ))
    })
}

/// With how many are left out who tie with the last.
fn top(tallied: &Tallied, value_type: ValueType) -> Result<(Vec<TopUser>, u64)> {
    let mut top = Vec::new();
    for row in tallied.rows(part::TOP) {
        let user = |value| TopUser { user: UserId::NONE, uid: row.text(1).to_owned(), value };
        top.extend(value(row, 2, value_type)?.map(user));
    }
    top.sort_by(|a, b| b.value.cmp(&a.value).then_with(|| a.uid.cmp(&b.uid)));
    let mut reaching = 0;
    for row in tallied.rows(part::TIES) {
        if value(row, 1, value_type)?.as_ref() >= top.last().map(|last| &last.value) {
            reaching += row.count(2)?;
        }
    }
    let left_out = reaching.saturating_sub(top.len() as u64);
    Ok((top, left_out))
}

/// The groups that the sample knows of a text measure, by their folded spelling. The server's may be spelled otherwise.
pub(super) fn known_groups(sample: &Scope, measure: &Measure) -> Result<HashMap<String, Group>> {
    let resolved = sample.resolve(measure)?;
    if !matches!(resolved.value_type, ValueType::TEXT | ValueType::Tags) {
        return Ok(HashMap::default());
    }
    let groups = sample.user_groups(&resolved.plan, None)?;
    let (users, are_labels) = (groups.count(sample, &*sample.everyone()?)?, resolved.spellings.are_labels());
    let slots = Vec::from_iter(Slot::all(users.len()).filter(|slot| users[*slot] > 0 || are_labels));
    let folded = |group: &Group| group.value.as_ref().map(|value| fold_case(&value.to_string()).into_owned());
    Ok(groups
        .axis
        .groups(sample, &slots)?
        .into_iter()
        .map(|group| (folded(&group).unwrap_or_default(), group))
        .collect())
}

fn shares(sample: &Scope, by: &Measure, rows: &[Row], summed: ValueType) -> Result<Vec<Share>> {
    limits::check("the number of groups", rows.len(), limits::MAX_GROUPS)?;
    let (value_type, mut known) = (sample.resolve(by)?.value_type, known_groups(sample, by)?);
    let mut shares = HashMap::<Group, (u64, Option<Decimal>)>::default();
    for row in rows {
        let own = value(row, 1, value_type)?;
        let mut group = Group::new(own.clone(), Test::is(own));
        if matches!(value_type, ValueType::TEXT | ValueType::Tags) {
            group = known.entry(fold_case(row.text(1)).into_owned()).or_insert(group).clone();
        }
        let (users, total) = shares.entry(group).or_default();
        *users += row.count(2)?;
        *total = sum(row, 3, summed)?.and_then(|more| more.checked_add(total.unwrap_or_default()));
    }
    let mut shares = Vec::from_iter(shares.into_iter().map(|(group, (users, sum))| Share {
        group,
        users,
        sum,
        with_value: None,
    }));
    shares.sort_by_cached_key(|share| share.group.key_by_size(share.users));
    Ok(shares)
}
