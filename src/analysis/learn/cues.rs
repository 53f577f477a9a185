//! What a score can go by, found from the project's tables. Each cue comes as one or more signals, which are formulas.

use crate::analysis::{Field, NamedField, Profile, Scope};
use crate::model::{
    Aggregate, Column, ColumnId, Comparison, Cue, DateRange, Decimal, Expression, Filter, Function, Logic,
    Measure, NumberFunction, Operator, Result, RowTest, Rule, Scored, Table, TableKind, Test, UserFormula,
    Value, fold_case,
};

/// The commonest values of a column that become cues.
const MOST_ATTRIBUTE_VALUES: usize = 40;
const MOST_PRODUCTS: usize = 10;
const MOST_KINDS: usize = 6;
const FEWEST_HOLDERS: u64 = 10;

pub struct Candidate {
    pub cue: Cue,
    /// The first grows with the cue.
    pub signals: Vec<UserFormula>,
    /// The column that it is one value of.
    pub column: Option<ColumnId>,
}

impl Candidate {
    fn new(cue: Cue, signals: impl IntoIterator<Item = UserFormula>) -> Self {
        Self { cue, signals: Vec::from_iter(signals), column: None }
    }
}

fn number(number: i32) -> UserFormula {
    Expression::Number(number.into())
}

fn either(rule: Rule, then: UserFormula) -> UserFormula {
    Expression::Case(vec![(rule, then)], Box::new(number(0)))
}

fn ln_of_one_plus(formula: UserFormula) -> UserFormula {
    Expression::OfNumber(NumberFunction::Ln, Box::new(number(1).apply(Operator::Add, formula)))
}

/// A size counts by its logarithm: the second order tells more than the twentieth. A blank or a loss is 0.
fn size(measure: Measure) -> UserFormula {
    either(Rule::has_rows(measure.clone()), ln_of_one_plus(measure.into()))
}

/// The rows of one table, in all and over a few ranges of days.
pub struct History<'a> {
    table: &'a Table,
    date: Option<ColumnId>,
    /// An undated row may be from any time, so what looks ahead cannot count it.
    known: Filter,
    windows: [u32; 3],
}

impl<'a> History<'a> {
    /// Its ranges are a third of `days`, as many, and three times as many.
    pub fn new(table: &'a Table, days: u32, looks_ahead: bool) -> Self {
        let date = table.roles.date;
        let so_far = |date| RowTest::DaysSince(date, Test::Compare(Comparison::AtLeast, Value::number(0)));
        let known = date.filter(|_| looks_ahead).map_or(Filter::TRUE, |date| Logic::Leaf(so_far(date)));
        Self { table, date, known, windows: [days.div_ceil(3), days, days.saturating_mul(3)] }
    }

    /// Over all time, and then over each range.
    fn sizes(&self, measure: &Measure) -> Vec<UserFormula> {
        let ranges = self
            .date
            .into_iter()
            .flat_map(|date| self.windows.map(|days| DateRange::LastDays(days).filter(date)));
        std::iter::once(self.known.clone())
            .chain(ranges)
            .map(|rows| size(measure.clone().filtered(rows)))
            .collect()
    }

    fn of_orders(&self, function: Function, date: ColumnId) -> Measure {
        Measure::of(self.table.id, function, date).filtered(self.table.purchases())
    }

    /// Orders are counted by the day, which reads alike whether a row is an order or one of its lines.
    pub fn order_days(&self) -> Result<Measure> {
        Ok(self.of_orders(Function::Distinct, self.table.needed_date()?))
    }

    /// Recency, tenure, frequency and spend.
    pub fn buying(&self) -> Result<Vec<Candidate>> {
        let orders = Scored::Frequency.measure(self.table)?;
        let (mut counts, mut cues) = (vec![size(orders.clone().filtered(self.known.clone()))], Vec::new());
        if let Some(date) = self.date {
            let [recency, tenure] = [Function::Max, Function::Min]
                .map(|end| Measure::DaysSince(Box::new(self.of_orders(end, date))));
            let (waited, known_for) = (UserFormula::from(recency.clone()), UserFormula::from(tenure.clone()));
            // The wait as a multiple of one's own usual gap, with no division to round.
            let days = self.order_days()?.filtered(self.known.clone());
            let overdue =
                known_for.clone().apply(Operator::Add, waited.apply(Operator::Multiply, days.into()));
            let lateness = ln_of_one_plus(overdue).apply(Operator::Subtract, ln_of_one_plus(known_for));
            let lateness = either(Rule::has_rows(recency.clone()), lateness);
            // Orders of late say much what recency does, and apart the two would seem to pull against each other.
            let mut lately = self.sizes(&self.order_days()?);
            counts.extend(lately.pop().into_iter().chain(lately.drain(..1)));
            let waiting = [size(recency.clone()), lateness].into_iter().chain(lately);
            cues.push(Candidate::new(Cue::Recency(recency), waiting));
            cues.push(Candidate::new(Cue::Tenure(tenure.clone()), [size(tenure)]));
        }
        if self.known.is_true() {
            let has_ordered = Rule::has_rows(orders.clone());
            cues.push(Candidate::new(Cue::Fact(has_ordered.clone()), [either(has_ordered, number(1))]));
        }
        cues.push(Candidate::new(Cue::Orders(orders), counts));
        cues.extend(
            self.table.spend().map(|spend| Candidate::new(Cue::Spend(spend.clone()), self.sizes(&spend))),
        );
        Ok(cues)
    }

    /// How much there has been of a count or a sum.
    pub fn amount_of(&self, measure: Measure) -> Candidate {
        Candidate::new(Cue::Other(measure.clone()), self.sizes(&measure))
    }

    /// How many rows there are of each common kind, where a column tells kinds of event apart.
    pub fn kinds(&self, scope: &Scope) -> Result<Vec<Candidate>> {
        let is_kind = |column: &&Column| {
            let name = fold_case(&column.name);
            let is_named = ["event", "action", "behavio", "行为"].iter().any(|hint| name.contains(hint));
            let is_id = name.ends_with("id") || name.contains("time");
            column.value_type.is_text() && !column.hidden && !is_id && (is_named || name == "type")
        };
        let Some(column) = self.table.columns.iter().find(is_kind) else { return Ok(Vec::new()) };
        let field = NamedField::new(column, Field::OnRows(column.id, self.known.clone()));
        let of_kind = |test| Candidate {
            column: Some(column.id),
            ..self.amount_of(self.rows().filtered(Filter::cell(column.id, test)))
        };
        Ok(common_values(scope, &field, MOST_KINDS)?.into_iter().map(of_kind).collect())
    }

    pub fn rows(&self) -> Measure {
        Measure::aggregate(self.table.id, Aggregate::Rows)
    }

    /// Whether a user has bought each of a column's common values.
    pub fn bought(&self, scope: &Scope, column: &Column) -> Result<Vec<Candidate>> {
        let orders = Scored::Frequency.measure(self.table)?;
        let field = Field::OnRows(column.id, self.known.clone().and(self.table.purchases()));
        let fact = |test: Test| {
            // Rows are quicker to count than orders, and whoever has one has the other.
            let signal = either(field.rule(&scope.snapshot.manifest, test.clone())?, number(1));
            let said = Rule::has_rows(orders.clone().filtered(Filter::cell(column.id, test)));
            Ok(Candidate { column: Some(column.id), ..Candidate::new(Cue::Fact(said), [signal]) })
        };
        common_values(scope, &NamedField::new(column, field.clone()), MOST_PRODUCTS)?
            .into_iter()
            .map(fact)
            .collect()
    }
}

/// Each common value or bin of an attribute.
pub fn attribute(scope: &Scope, named: &NamedField) -> Result<Vec<Candidate>> {
    let fact = |test| {
        let rule = named.field.rule(&scope.snapshot.manifest, test)?;
        let signal = either(rule.clone(), number(1));
        Ok(Candidate { column: named.column, ..Candidate::new(Cue::Fact(rule), [signal]) })
    };
    common_values(scope, named, MOST_ATTRIBUTE_VALUES)?.into_iter().map(fact).collect()
}

/// The rows of every activity table but the main one: all of them, and each kind.
pub fn events(scope: &Scope, main: Option<&Table>, days: u32, looks_ahead: bool) -> Result<Vec<Candidate>> {
    let mut cues = Vec::new();
    for table in scope.snapshot.manifest.tables_of(TableKind::Activity) {
        if table.roles.tag_and_value.is_some() || (looks_ahead && table.roles.date.is_none()) {
            continue;
        }
        let history = History::new(table, days, looks_ahead);
        let kinds = history.kinds(scope)?;
        if kinds.is_empty() && main.is_none_or(|main| main.id != table.id) {
            cues.push(history.amount_of(history.rows()));
        }
        cues.extend(kinds);
    }
    Ok(cues)
}

fn common_values(scope: &Scope, field: &NamedField, most: usize) -> Result<Vec<Test>> {
    let fields = vec![field.clone()];
    let profile =
        scope.ask(&Profile { crowd: Rule::TRUE, baseline: Rule::TRUE, fields, most_values: most + 1 })?;
    let mut values = Vec::from_iter(profile.fields.into_iter().flat_map(|field| field.values));
    // Which of the values tied for last place were listed is a matter of chance, so they all go.
    let last = values.iter().map(|value| value.users).min().filter(|_| values.len() > most);
    let is_on_rows = matches!(field.field, Field::OnRows(..));
    values.retain(|value| {
        let is_common =
            value.users >= FEWEST_HOLDERS && Some(value.users) > last && value.share > Some(Decimal::ZERO);
        is_common && !(is_on_rows && value.group.test == Test::Blank)
    });
    Ok(values.into_iter().map(|value| value.group.test).collect())
}
