//! Learns what buyers do next, from what they did next before.
//!
//! An example is a user as of a past date, with what they did in the days after it. The trial's model learns only
//! from outcomes that were known when the last such stretch began. The saved one then learns from that stretch too.

use super::candidates::{Candidates, FEWEST_USERS, LearntScore};
use super::cues::{self, History};
use super::examples::{Drawn, Examples, Lots};
use super::regression::Model;
use super::trial::Trial;
use crate::analysis::{Field, NamedField, Scope};
use crate::model::{
    Comparison, Cue, DateRange, Day, Error, Expression, Forecast, Function, Goal, Learnt, Measure,
    NumberFunction, Outcome, Result, Rule, Score, Scored, Table, Test, Value,
};

/// How long before the last day the examples are taken, in halves of the days looked ahead.
const LATEST: u32 = 2;
const BEFORE_THE_TRIAL: u32 = 4;
/// Where users are few, each is an example at more dates.
const FURTHER: [u32; 3] = [3, 5, 6];
/// The history that it takes, in the same halves.
const NEEDED: u32 = 5;

struct Learner<'a> {
    scope: &'a Scope,
    forecast: &'a Forecast,
    /// Who gets a score.
    among: Rule,
    /// Their orders, or spend, in the days before the as-of date.
    happened: Measure,
    lots: Lots,
}

pub fn learn(scope: &Scope, forecast: &Forecast) -> Result<LearntScore> {
    let table = scope.snapshot.manifest.table(forecast.table)?;
    let (first, last) = span(scope, table, forecast.days)?;
    let date = |halves: u32| last.plus(-((forecast.days * halves / 2) as i32));
    let learner = Learner::new(scope, table, forecast)?;
    let (tried, earlier) = (learner.draw(date(LATEST))?, learner.draw(date(BEFORE_THE_TRIAL))?);
    learner.check_enough(&tried, date(LATEST))?;
    learner.check_enough(&earlier, date(BEFORE_THE_TRIAL))?;

    let candidates = candidates(&scope.at(date(LATEST)), table, forecast)?;
    let (signals, essential) = (candidates.signals(), candidates.essential());
    let has_history = |halves: &u32| earlier.sample().is_none() && date(halves + 1) >= first;
    let further = Vec::from_iter(FURTHER.into_iter().filter(has_history));
    let steps_of_a_fit = signals.len() as u64 / 2;
    scope.progress.start((signals.len() * (2 + further.len())) as u64 + 2 * steps_of_a_fit);
    let read = |halves: u32, drawn: &Drawn| Ok((halves, drawn.examples(&scope.at(date(halves)), &signals)?));
    let mut dated = vec![read(LATEST, &tried)?, read(BEFORE_THE_TRIAL, &earlier)?];
    for halves in further {
        dated.push(read(halves, &learner.draw(date(halves))?)?);
    }

    let link =
        if forecast.outcome == Outcome::Spend { NumberFunction::Exp } else { NumberFunction::Logistic };
    let fit = |newest: u32| {
        let usable = dated.iter().filter(|(halves, _)| (newest..=newest + 2).contains(halves));
        let model =
            Model::fit(&Examples::joined(usable.map(|(_, own)| own)), &essential, link, &scope.progress);
        scope.progress.advance(steps_of_a_fit);
        model
    };
    let examples = &dated[0].1;
    let (scores, rivals) = (fit(BEFORE_THE_TRIAL)?.scores(examples), rivals(&candidates, examples, forecast));
    let proof = Trial { drawn: &tried, examples, scores, predicts: true, rivals }.proof()?;
    let mut written = candidates.write(&fit(LATEST)?, examples);
    written.columns.retain(|column| forecast.with.contains(column));
    Ok(LearntScore {
        formula: Expression::Case(vec![(learner.among, written.formula)], Box::new(Expression::Blank)).into(),
        learnt: Learnt {
            goal: Goal::Next(forecast.clone()),
            up_to: Some(last),
            reasons: written.reasons,
            attributes: written.columns,
            left_out: Vec::new(),
            proof,
        },
    })
}

/// The first and last day with a user's row, if they are far enough apart.
fn span(scope: &Scope, table: &Table, ahead: u32) -> Result<(Day, Day)> {
    if ahead == 0 {
        return Err(Error::invalid("a prediction looks at least 1 day ahead"));
    }
    let spans = |end| {
        let dates =
            scope.unsliced(&scope.resolve(&Measure::of(table.id, end, table.needed_date()?))?.plan)?;
        Ok::<_, Error>(scope.map_buckets(|bucket| dates.lanes(bucket).span())?.into_iter().flatten())
    };
    let first = spans(Function::Min)?.map(|(first, _)| first).min();
    let ends = first.zip(spans(Function::Max)?.map(|(_, last)| last).max());
    let days = |days: u64| format!("{days} day{}", if days == 1 { "" } else { "s" });
    let covered = ends.map_or(0, |(first, last)| (last - first + 1) as u64);
    let needed = (u64::from(ahead) * u64::from(NEEDED)).div_ceil(2);
    ends.filter(|_| covered >= needed).map(|(first, last)| (Day(first as i32), Day(last as i32))).ok_or_else(
        || {
            let furthest = covered * 2 / u64::from(NEEDED);
let advice = if furthest > 0 { format!("; look ahead {} at most", days(furthest)) } else { String::new() };

Error::invalid(format!(
"there is too little history: to look {} ahead and try that out takes {}, and {} covers {covered}{advice}",
days(ahead.into()), days(needed), table.name))
        },
    )
}

fn past(table: &Table, forecast: &Forecast) -> Result<Measure> {
    let of = if forecast.outcome == Outcome::Spend { Scored::Money } else { Scored::Frequency };
    Ok(of.measure(table)?.filtered(forecast.filter.clone()))
}

fn candidates(scope: &Scope, table: &Table, forecast: &Forecast) -> Result<Candidates> {
    let history = History::new(table, forecast.days, true);
    let mut cues = history.buying()?;
    if !forecast.filter.is_true() {
        cues.push(history.amount_of(past(table, forecast)?));
    }
    if let Some(products) = table.product_columns().first() {
        cues.extend(history.bought(scope, products)?);
    }
    cues.extend(cues::events(scope, Some(table), forecast.days, true)?);
    for column in &forecast.with {
        let (table, column) = scope.snapshot.manifest.column(*column)?;
        cues.extend(cues::attribute(
            scope,
            &NamedField::new(column, Field::PerUser(table.attribute(column.id))),
        )?);
    }
    Ok(Candidates(cues))
}

/// What an analyst would rank by without a score.
fn rivals(candidates: &Candidates, examples: &Examples, forecast: &Forecast) -> Vec<(Cue, Vec<f64>)> {
    let is_goal = |measure: &Measure| measure.rows() == Some((forecast.table, &forecast.filter));
    let rival = |(candidate, places): (&cues::Candidate, std::ops::Range<usize>)| {
        let is_more_buying = match &candidate.cue {
            Cue::Recency(_) => false,
            Cue::Orders(_) | Cue::Spend(_) => true,
            Cue::Other(measure) if is_goal(measure) => true,
            _ => return None,
        };
        let sign = if is_more_buying == (forecast.outcome == Outcome::Lapse) { -1.0 } else { 1.0 };
        Some((candidate.cue.clone(), examples.points(&[(places.start, sign)])))
    };
    candidates.placed().filter_map(rival).collect()
}

impl<'a> Learner<'a> {
    fn new(scope: &'a Scope, table: &Table, forecast: &'a Forecast) -> Result<Self> {
        let among = match forecast.outcome {
            Outcome::Order | Outcome::Spend => Score::buyers(table)?,
            Outcome::Lapse => Rule::test(
                History::new(table, forecast.days, true).order_days()?.filtered(forecast.filter.clone()),
                Test::Compare(Comparison::AtLeast, Value::number(Outcome::REGULAR_DAYS)),
            ),
        };
        let happened =
            past(table, forecast)?.filtered(DateRange::LastDays(forecast.days).filter(table.needed_date()?));
        Ok(Self { scope, forecast, among, happened, lots: Lots::of(scope)? })
    }

    /// Those who had a score on a date, with what they did after it.
    fn draw(&self, date: Day) -> Result<Drawn> {
        let after = self.scope.at(date.plus(self.forecast.days as i32));
        let (among, bought) =
            (self.scope.at(date).members(&self.among)?, Rule::has_rows(self.happened.clone()));
        let outcome = if self.forecast.outcome == Outcome::Lapse { bought.negated() } else { bought };
        let mut drawn = self.lots.draw(self.scope, &among, &*after.members(&outcome)?)?;
        if self.forecast.outcome == Outcome::Spend {
            let spends = drawn.read(&after, std::slice::from_ref(&self.happened))?.concat();
            drawn.outcomes = spends.into_iter().map(|spend| spend.max(0.0)).collect();
        }
        Ok(drawn)
    }

    fn check_enough(&self, drawn: &Drawn, date: Day) -> Result<()> {
        let (who, ordered, did_not) = match self.forecast.outcome {
            Outcome::Lapse => ("regulars", drawn.without_outcome, drawn.with_outcome),
            _ => ("earlier buyers", drawn.with_outcome, drawn.without_outcome),
        };
        let (few, did) = match self.forecast.outcome {
            _ if ordered < FEWEST_USERS => (ordered, "ordered"),
            Outcome::Order | Outcome::Lapse if did_not < FEWEST_USERS => (did_not, "stayed away"),
            _ => return Ok(()),
        };
        Err(Error::invalid(format!(
            "there are too few buyers to learn from: of the {who} ({}), {few} {did} from {:#} to {:#}, and it takes {FEWEST_USERS}",
            drawn.among(),
            date.plus(1),
            date.plus(self.forecast.days as i32)
        )))
    }
}
