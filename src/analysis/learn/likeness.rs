//! Learns what tells a crowd from everyone else, other than what it was chosen by.

use foldhash::{HashMap, HashSet};

use super::candidates::{Candidates, FEWEST_USERS, LearntScore};
use super::cues::{self, Candidate, History};
use super::examples::{Drawn, Examples, Lots};
use super::regression::Model;
use super::trial::{Trial, area, places};
use crate::analysis::{Field, NamedField, ProfileFields, Scope};
use crate::model::{
    Catalog, ColumnId, Composed, Condition, Cue, Error, Goal, Learnt, Measure, NumberFunction, Origin, Part,
    Result, Rule, TableKind,
};

/// What by itself tells the crowd from the rest this well only says again who is in it.
const RESTATING_AREA: f64 = 0.95;
/// The bins in which a number is judged so.
const BINS: f64 = 32.0;
/// The users are cut into this many parts, and each is scored by a model of the others.
const PARTS: usize = 4;
const USUAL_DAYS: u32 = 90;
/// The signals that are looked at, of a table with very many columns.
const MOST_SIGNALS: usize = 600;

pub fn learn(scope: &Scope, seed: &Rule, without: &[ColumnId]) -> Result<LearntScore> {
    let drawn = Lots::of(scope)?.draw(scope, &*scope.everyone()?, &*scope.members(seed)?)?;
    if drawn.with_outcome.min(drawn.without_outcome) < FEWEST_USERS {
        return Err(Error::invalid(format!(
            "there are too few users to learn from: {} are in this crowd and {} outside it, and it takes \
             {FEWEST_USERS} of each",
            drawn.with_outcome, drawn.without_outcome
        )));
    }
    let mut sieve = Sieve::new(scope, seed, &drawn);
    let (candidates, attributes) = sieve.candidates(without)?;
    let (signals, essential) = (candidates.signals(), candidates.essential());
    // Among many users, one part is trial enough.
    let parts = if drawn.with_outcome.min(drawn.without_outcome) > 4_000 { 1 } else { PARTS };
    let steps_of_a_fit = signals.len() as u64 / 2;
    scope.progress.start(signals.len() as u64 + (parts as u64 + 1) * steps_of_a_fit);
    let examples = drawn.examples(scope, &signals)?;
    let fit = |examples: &Examples| {
        scope.progress.advance(steps_of_a_fit);
        Model::fit(examples, &essential, NumberFunction::Logistic, &scope.progress)
    };

    // Dealt out by outcome, so that each part has its share of the crowd.
    let mut order = Vec::from_iter(0..examples.len());
    order.sort_by_key(|row| examples.outcomes[*row] > 0.0);
    let (mut tried, mut scores) = (Vec::new(), Vec::new());
    for part in 0..parts {
        let rows = |is_held: bool| {
            let dealt = order.iter().enumerate().filter(|(at, _)| (at % PARTS == part) == is_held);
            examples.only(&Vec::from_iter(dealt.map(|(_, row)| *row)))
        };
        let held = rows(true);
        scores.extend(fit(&rows(false).balanced())?.scores(&held));
        tried.push(Examples { signals: Vec::new(), ..held });
    }
    let tried = Examples::joined(&tried);
    let mut proof =
        Trial { drawn: &drawn, examples: &tried, scores, predicts: false, rivals: Vec::new() }.proof()?;
    proof.sample = Some(tried.len() as u64).filter(|tried| *tried < proof.users);
    let mut written = candidates.write(&fit(&examples.clone().balanced())?, &examples);
    written.columns.retain(|column| attributes.contains(column));
    Ok(LearntScore {
        formula: written.formula.into(),
        learnt: Learnt {
            goal: Goal::Like { seed: seed.clone(), without: without.to_vec() },
            up_to: scope.as_of,
            reasons: written.reasons,
            attributes: written.columns,
            left_out: sieve.left_out,
            proof,
        },
    })
}

/// The columns that something reads, with those that they are computed or looked up from.
fn sources(catalog: Catalog, whole: &impl Composed) -> HashSet<ColumnId> {
    let parts = catalog.library.active_parts_behind(whole);
    let (mut pending, mut found) =
        (Vec::from_iter(parts.into_iter().filter_map(Part::column)), HashSet::default());
    while let Some(id) = pending.pop() {
        match catalog.manifest.column(id).ok().filter(|_| found.insert(id)).map(|(_, column)| &column.origin)
        {
            Some(Origin::Computed(formula)) => pending.extend(formula.columns()),
            Some(Origin::LookedUp { key, column }) => pending.extend([*key, *column]),
            Some(Origin::Stored) | None => {}
        }
    }
    found
}

/// Keeps out what would give the crowd away.
struct Sieve<'a> {
    scope: &'a Scope,
    drawn: &'a Drawn,
    defining: HashSet<ColumnId>,
    /// Whether it goes by a plain count of orders, or by RFM, which name no column.
    goes_by_buying: bool,
    left_out: Vec<Cue>,
}

impl<'a> Sieve<'a> {
    fn new(scope: &'a Scope, seed: &Rule, drawn: &'a Drawn) -> Self {
        let catalog = scope.snapshot.catalog();
        let names_no_column = |part: Part| match part.condition() {
            Some(Condition::Measure(measure, _) | Condition::Rank { measure, .. }) => {
                catalog.library.active_parts_behind(measure).contains(&Part::Orders)
                    && sources(catalog, measure).is_empty()
            }
            _ => false,
        };
        let goes_by_buying = catalog.library.active_parts_behind(seed).into_iter().any(names_no_column);
        Self { scope, drawn, defining: sources(catalog, seed), goes_by_buying, left_out: Vec::new() }
    }

    /// With the columns about people among them.
    fn candidates(&mut self, without: &[ColumnId]) -> Result<(Candidates, Vec<ColumnId>)> {
        let (scope, manifest) = (self.scope, &self.scope.snapshot.manifest);
        let (main, mut kept, mut attributes) = (manifest.main_activity(), Vec::new(), Vec::new());
        let buying = main.map(|table| History::new(table, USUAL_DAYS, false).buying()).transpose()?;
        let events = cues::events(scope, main, USUAL_DAYS, false)?;
        let is_wanted = |measure: &Measure| {
            !sources(scope.snapshot.catalog(), measure).iter().any(|column| without.contains(column))
        };
        for mut candidate in buying.into_iter().flatten().chain(events) {
            candidate.signals.retain(|signal| is_wanted(&signal.clone().into()));
            kept.extend(self.sift(candidate)?);
        }
        if self.left_out.iter().any(|cue| matches!(cue, Cue::Orders(_))) {
            // The other signals of recency count orders too.
            let recency = kept.iter_mut().filter(|candidate| matches!(candidate.cue, Cue::Recency(_)));
            recency.for_each(|candidate| candidate.signals.truncate(1));
        }
        for named in scope.ask(&ProfileFields)? {
            let Some(id) = named.column.filter(|column| is_wanted(&Measure::Attribute(*column))) else {
                continue;
            };
            if kept.iter().map(|candidate| candidate.signals.len()).sum::<usize>() >= MOST_SIGNALS {
                break;
            }
            let (table, column) = manifest.column(id)?;
            let values = match &named.field {
                Field::OnRows(..)
                    if table.kind == TableKind::Activity && table.roles.tag_and_value.is_none() =>
                {
                    History::new(table, USUAL_DAYS, false).bought(scope, column)?
                }
                _ => {
                    attributes.push(id);
                    cues::attribute(scope, &named)?
                }
            };
            kept.extend(self.sift_values(&named, id, values)?);
        }
        if kept.is_empty() {
            return Err(Error::invalid(
                "there is nothing to go by: all that is known of these users defines the crowd, or restates it",
            ));
        }
        Ok((Candidates(kept), attributes))
    }

    fn defines(&self, whole: &impl Composed) -> bool {
        !sources(self.scope.snapshot.catalog(), whole).is_disjoint(&self.defining)
    }

    fn leave_out(&mut self, cue: Cue) {
        if !self.left_out.contains(&cue) {
            self.left_out.push(cue);
        }
    }

    /// A cue goes whole where one of its signals restates the crowd, as the others say much the same.
    fn sift(&mut self, mut candidate: Candidate) -> Result<Option<Candidate>> {
        if candidate.signals.is_empty() {
            return Ok(None);
        }
        let is_defining = self.goes_by_buying && !matches!(candidate.cue, Cue::Other(_));
        candidate.signals.retain(|signal| !is_defining && !self.defines(signal));
        let signals = Vec::from_iter(candidate.signals.iter().cloned().map(Measure::from));
        if signals.is_empty()
            || self.drawn.read(self.scope, &signals)?.iter().any(|own| self.restates(own, true))
        {
            self.leave_out(candidate.cue);
            return Ok(None);
        }
        Ok(Some(candidate))
    }

    /// The values of a column stay or go together.
    fn sift_values(
        &mut self,
        named: &NamedField,
        column: ColumnId,
        values: Vec<Candidate>,
    ) -> Result<Vec<Candidate>> {
        let mut whole = Vec::new();
        if let Field::PerUser(measure) = &named.field {
            whole.push(measure.clone());
        }
        if whole.is_empty() || named.value_type == crate::model::ValueType::Tags {
            whole.extend(values.iter().flat_map(|value| value.signals.clone()).map(Measure::from));
        }
        let restates = |own: &Vec<f64>| self.restates(own, !named.value_type.is_text());
        if self.defines(&Measure::Attribute(column))
            || self.drawn.read(self.scope, &whole)?.iter().any(restates)
        {
            self.leave_out(Cue::Other(Measure::Attribute(column)));
            return Ok(Vec::new());
        }
        Ok(values)
    }

    /// Whether the crowd's share of each value, among one half of the users, picks it out of the other half.
    fn restates(&self, values: &[f64], is_ordered: bool) -> bool {
        let alike = vec![1.0; values.len()];
        let groups: Vec<u64> = match is_ordered {
            true => places(values, &alike).into_iter().map(|place| (place * BINS) as u64).collect(),
            false => values.iter().map(|value| value.to_bits()).collect(),
        };
        let (half, outcomes) = (values.len() / 2, &self.drawn.outcomes);
        let rows = || groups.iter().zip(outcomes);
        let mut seen: HashMap<u64, (f64, f64)> = HashMap::default();
        for (group, outcome) in rows().step_by(2) {
            let (members, users) = seen.entry(*group).or_default();
            (*members, *users) = (*members + outcome, *users + 1.0);
        }
        let usual = outcomes.iter().sum::<f64>() / values.len() as f64;
        let share = |group| seen.get(group).map_or(usual, |(members, users)| members / users);
        let (shares, outcomes): (Vec<f64>, Vec<f64>) =
            rows().skip(1).step_by(2).map(|(group, outcome)| (share(group), *outcome)).unzip();
        area(&shares, &Examples { signals: Vec::new(), outcomes, weights: vec![1.0; half] }) >= RESTATING_AREA
    }
}
