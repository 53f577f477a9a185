//! Says a whole crowd in one sentence, with real dates.

use super::Notation;
use super::deeds::{deed_phrase, in_table};
use super::figures::{count, counted, day, number};
use super::filters::{filter_phrase, formula_label};
use super::formulas::FormulaWording;
use super::logic::Wording;
use super::tests::{noted_test_phrase, range_phrase, test_phrase, versus_phrase};
use crate::model::text::REMOVED;
use crate::model::{
    Aggregate, Catalog, ColumnId, Condition, DateRange, Day, Deed, End, Filter, Function, Join, Logic,
    Measure, Rule, Scored, SequenceStep, Size, Table, TableKind, ValueType,
};

#[derive(Clone, Copy)]
struct Speaker<'a> {
    catalog: Catalog<'a>,
    as_of: Option<Day>,
}

/// "Users whose gender is Male and who spent over 300 from 2 to 31 Dec 2026, except
/// those in Unsubscribed."
pub fn sentence(rule: &Rule, catalog: Catalog, as_of: Option<Day>) -> String {
    let speaker = Speaker { catalog, as_of };
    let (mut kept, mut left_out) = (Vec::new(), Vec::new());
    for part in rule.clone().into_conjuncts().into_iter().filter(|part| !part.is_true()) {
        match part {
            Logic::Not(inner) => match *inner {
                Logic::Group(Join::Any, parts) => {
                    left_out.extend(parts.into_iter().filter(|part| !part.is_off()))
                }
                Logic::Group(..) | Logic::Leaf(Condition::Saved { .. }) => left_out.push(*inner),
                other => kept.push(Logic::Not(Box::new(other))),
            },
            other => kept.push(other),
        }
    }
    let clauses = |join, parts| speaker.clause(&Logic::Group(join, parts));
    let users =
        if kept.is_empty() { "Everyone".to_owned() } else { format!("Users {}", clauses(Join::All, kept)) };
    if left_out.is_empty() {
        return format!("{users}.");
    }
    let left_out = clauses(Join::Any, left_out);
    format!("{users}, except those {}.", left_out.strip_prefix("who are ").unwrap_or(&left_out))
}

/// One rule in a few words: "gender is Male".
pub fn rule_label(rule: &Rule, catalog: Catalog, as_of: Option<Day>) -> String {
    if rule.is_true() {
        return "everyone".to_owned();
    }
    Speaker { catalog, as_of }.say(rule, ["", "", ""])
}

/// What leads into a value, a state and a deed.
type Openings = [&'static str; 3];

impl Speaker<'_> {
    /// Follows "users".
    fn clause(self, rule: &Rule) -> String {
        self.say(rule, ["whose ", "who are ", "who "])
    }

    fn say(self, rule: &Rule, openings: Openings) -> String {
        let leaf = |condition: &Condition, negated| self.condition(condition, negated, openings);
        let odd = if openings[0].is_empty() { "" } else { "who match " };
        Wording { leaf: &leaf, always: "of any kind", never: "of no kind", odd }.phrase(rule, false)
    }

    fn condition(self, condition: &Condition, negated: bool, [whose, who_are, who]: Openings) -> String {
        let have_done = |what: String| {
            format!("{who}{} {what}", if negated { "did not go through" } else { "went through" })
        };
        let state = match condition {
            _ if let Some((limit, sequence)) = condition.as_all_steps() => {
                return have_done(format!(
                    "“{}”",
                    super::sequence_label(sequence, limit, self.catalog, self.as_of)
                ));
            }
            _ if let Some((table, filters)) = condition.as_in_one_order(self.catalog.manifest) => {
                let label = |filter| {
                    super::step_label(&SequenceStep::new(table.id, filter), self.catalog, self.as_of)
                };
                let ([one, other], had) = (filters.map(label), if negated { "never had" } else { "had" });
                return format!("{who}{had} “{one}” and “{other}” in one order");
            }
            Condition::NotFollowed(sequence) => {
                return format!(
                    "{who}{}",
                    super::sequences::not_followed_label(sequence, negated, self.catalog, self.as_of)
                );
            }
            Condition::Measure(measure, test) => {
                if let Some((phrase, is_state)) =
                    deed_phrase((measure, test, negated), self.catalog, self.as_of)
                {
                    return format!("{}{phrase}", if is_state { who_are } else { who });
                }
                let test =
                    noted_test_phrase(test, negated, self.as_of, Notation::of_measure(measure, self.catalog));
                return format!("{whose}{} {test}", self.measure(measure));
            }
            Condition::Versus(left, comparison, right) => {
                let is_number = self.catalog.measure_type(left).is_ok_and(ValueType::is_number);
                let (left, right) = (self.measure(left), self.measure(right));
                return format!("{whose}{}", versus_phrase(&left, (*comparison, negated, is_number), &right));
            }
            Condition::Uid(test) => return format!("{whose}uid {}", test_phrase(test, negated, self.as_of)),
            Condition::Saved { id, as_of } => {
                let name = self.catalog.library.crowd(*id).map_or(REMOVED, |crowd| &crowd.name);
                format!("in {name}{}", as_of.map(|date| format!(" as of {}", day(date))).unwrap_or_default())
            }
            Condition::Rank { end, size, measure, among } => {
                let end = if *end == End::Top { "top" } else { "bottom" };
                let size = match size {
                    Size::Users(users) => count(*users),
                    Size::Percent(percent) => format!("{}%", number(*percent)),
                };
                format!("in the {end} {size} by {}{}", self.measure(measure), self.among(among))
            }
            Condition::Sample { size, among, .. } => {
                format!("in a random {}{}", count(*size), self.among(among))
            }
            Condition::Split { from, to, .. } => {
                format!("in a random {}%", number(to.checked_add(-*from).unwrap_or_default()))
            }
            Condition::Exported { campaign, held_out: true, .. } => {
                format!("held out of campaign “{campaign}”")
            }
            Condition::Exported { campaign, group, .. } => {
                let group = group.as_ref().map(|group| format!("group {group} of ")).unwrap_or_default();
                format!("exported in {group}campaign “{campaign}”")
            }
            Condition::Contacted { days: 1 } => "among those contacted today".to_owned(),
            Condition::Contacted { days } => {
                format!("among those contacted in the last {}", counted((*days).into(), "day"))
            }
        };
        format!("{who_are}{}{state}", if negated { "not " } else { "" })
    }

    fn among(self, rule: &Rule) -> String {
        if rule.is_true() { String::new() } else { format!(" (of those {})", self.clause(rule)) }
    }

    fn measure(self, measure: &Measure) -> String {
        measure_phrase(measure, self.catalog, self.as_of)
    }
}

pub fn home_of(id: ColumnId, catalog: Catalog) -> String {
    let Ok((table, column)) = catalog.manifest.column(id) else { return String::new() };
    let mut others = catalog
        .manifest
        .tables
        .iter()
        .filter(|other| other.id != table.id && other.kind != TableKind::Lookup);
    let has_namesake = others.any(|other| other.column_named(&column.name).is_some_and(|own| !own.hidden));
    if has_namesake { format!(" in {}", table.name) } else { String::new() }
}

pub fn told_apart(measure: &Measure, catalog: Catalog, as_of: Option<Day>) -> String {
    match measure {
        Measure::DaysSince(date) => format!("days since {}", told_apart(date, catalog, as_of)),
        Measure::Aggregate { aggregate: Aggregate::Orders, table, .. }
            if let Ok(table) = catalog.manifest.table(*table) =>
        {
            format!("number of {}s{}", Deed::of(table).noun(), in_table(table, catalog))
        }
        Measure::Attribute(id) | Measure::Aggregate { aggregate: Aggregate::Of(_, id), .. } => {
            bare_measure(measure, catalog, as_of) + &home_of(*id, catalog)
        }
        _ => bare_measure(measure, catalog, as_of),
    }
}

/// "sum of gmv from 2 to 31 Dec 2026 (where category is 3C)".
pub(super) fn measure_phrase(measure: &Measure, catalog: Catalog, as_of: Option<Day>) -> String {
    let before = measure
        .as_change(catalog.manifest)
        .map(|(_, before)| format!(" (against that {})", range_phrase(before, as_of)));
    told_apart(measure, catalog, as_of) + &rows_phrase(measure, catalog, as_of) + &before.unwrap_or_default()
}

/// " from 2 to 31 Dec 2026 (where category is 3C)".
fn rows_phrase(measure: &Measure, catalog: Catalog, as_of: Option<Day>) -> String {
    let Some((table, range, rest)) = rows_of(measure, catalog) else { return String::new() };
    let range = (range != DateRange::AllTime).then(|| format!(" {}", range_phrase(range, as_of)));
    let rest = (!rest.is_true()).then(|| format!(" (where {})", filter_phrase(&rest, table, as_of)));
    let part = measure
        .as_share()
        .map(|(_, part)| format!(" (on rows where {})", filter_phrase(&part, table, as_of)));
    range.into_iter().chain(rest).chain(part).collect()
}

pub fn bare_measure(measure: &Measure, catalog: Catalog, as_of: Option<Day>) -> String {
    let column = |id| catalog.manifest.column(id).map_or(REMOVED, |(_, column)| &column.name);
    let function_of =
        |function| function_label(function, catalog.measure_type(measure) == Ok(ValueType::Date));
    if let Some((whole, _)) = measure.as_share() {
        let whole = bare_measure(whole, catalog, as_of);
        let whole =
            ["sum of ", "number of "].iter().find_map(|lead| whole.strip_prefix(lead)).unwrap_or(&whole);
        return format!("share of {whole}");
    }
    if let Some((now, _)) = measure.as_change(catalog.manifest) {
        return format!("change in {}", bare_measure(now, catalog, as_of));
    }
    match measure {
        Measure::Attribute(id) => column(*id).to_owned(),
        Measure::Named(id) => {
            catalog.library.measure(*id).map_or(REMOVED.to_owned(), |named| catalog.library.title_of(named))
        }
        Measure::DaysSince(date) => format!("days since {}", bare_measure(date, catalog, as_of)),
        Measure::Aggregate { aggregate: Aggregate::Orders, .. } => "number of orders".to_owned(),
        Measure::Aggregate { aggregate: Aggregate::Rows, table, .. } => {
            format!(
                "number of rows in {}",
                catalog.manifest.table(*table).map_or(REMOVED, |table| &table.name)
            )
        }
        Measure::Aggregate { aggregate: Aggregate::Of(function, id), .. } => {
            format!("{} {}", function_of(*function), column(*id))
        }
        Measure::OfRows { table, function, formula, .. } => {
            let formula = catalog
                .manifest
                .table(*table)
                .map_or(REMOVED.to_owned(), |table| formula_label(formula, table));
            format!("{} {formula}", function_of(*function))
        }
        Measure::Formula(formula) => {
            let term = |term: &Measure| measure_phrase(term, catalog, as_of);
            FormulaWording { term: &term, condition: &|rule| rule_label(rule, catalog, as_of) }
                .phrase(formula)
        }
        Measure::Score(score) => match score.of {
            Scored::Recency => "recency score".to_owned(),
            Scored::Frequency => "frequency score".to_owned(),
            Scored::Money => "money score".to_owned(),
        },
        Measure::Steps(limit, sequence) => {
            format!("number of steps done of “{}”", super::sequence_label(sequence, *limit, catalog, as_of))
        }
        Measure::Segment(_) => "RFM segment".to_owned(),
    }
}

fn function_label(function: Function, is_date: bool) -> &'static str {
    match function {
        Function::Sum => "sum of",
        Function::Count => "count of",
        Function::Distinct => "number of different",
        Function::Mean => "mean",
        Function::Min if is_date => "earliest",
        Function::Max if is_date => "last",
        Function::Min => "lowest",
        Function::Max => "highest",
        Function::First => "first",
        Function::Latest => "latest",
        Function::Favourite => "favourite",
    }
}

/// The table of an aggregate, or of a share or change of one, with its date range and the rest of its filter.
pub fn rows_of<'a>(measure: &Measure, catalog: Catalog<'a>) -> Option<(&'a Table, DateRange, Filter)> {
    let inner = measure
        .as_share()
        .map(|(whole, _)| whole)
        .or(measure.as_change(catalog.manifest).map(|(now, _)| now));
    let aggregate = inner.unwrap_or(measure);
    let (range, rest) = aggregate.dates(catalog.manifest)?;
    Some((catalog.manifest.table(aggregate.rows()?.0).ok()?, range, rest))
}
