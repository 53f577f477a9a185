//! Plans measures. Here, and nowhere else, a sum or count of no rows becomes 0.

use super::formula::{Terms, blank, label, or_zero};
use super::{Check, OfUser, Planner, Step, Summary, Values};
use crate::model::{
    Aggregate, Condition, DateFunction, End, Error, Expression, Filter, Formula, Function, Join, Logic,
    Measure, Result, SEGMENTS, Score, Scored, Table, TableId, TableKind, Test, UserFormula, Value, ValueType,
};

#[derive(Clone)]
pub struct Measured {
    /// Blank for users who have no value. Means, bins, top lists, `IS NULL` and exported cells go by this.
    pub shown: Values,
    /// What comparisons and formulas read.
    pub compared: Values,
}

impl Measured {
    fn plain(values: Values) -> Self {
        Self { shown: values.clone(), compared: values }
    }

    /// What a test reads.
    pub fn under(&self, test: &Test) -> Values {
        if matches!(test, Test::Blank | Test::InBin { .. }) {
            self.shown.clone()
        } else {
            self.compared.clone()
        }
    }
}

impl Planner<'_> {
    pub fn measure(&mut self, measure: &Measure) -> Result<Measured> {
        self.once(measure, |planner| planner.lower(measure))
    }

    fn lower(&mut self, measure: &Measure) -> Result<Measured> {
        let catalog = self.snapshot.catalog();
        match measure {
            Measure::Attribute(column) => {
                let table = catalog.manifest.column(*column)?.0.id;
                self.aggregate(measure, table, Function::Latest, &Formula::column(*column), &Filter::TRUE)
            }
            Measure::Aggregate { table, aggregate: Aggregate::Of(function, column), filter } => {
                self.aggregate(measure, *table, *function, &Formula::column(*column), filter)
            }
            Measure::OfRows { table, function, formula, filter } => {
                self.aggregate(measure, *table, *function, formula, filter)
            }
            Measure::Aggregate { table, aggregate: Aggregate::Rows, filter } => {
                let rows = self.rows(with_users(catalog.manifest.table(*table)?)?, filter)?;
                Ok(added_up(OfUser::Aggregate(rows, Summary::Rows), ValueType::COUNT))
            }
            Measure::Aggregate { table, aggregate: Aggregate::Orders, filter } => {
                let table = with_users(catalog.manifest.table(*table)?)?;
                let rows = self.purchases(table, table.counted.clone(), filter)?;
                let ids = table.roles.order.map(|order| self.column(order)).transpose()?;
                Ok(added_up(
                    OfUser::Aggregate(rows, ids.map_or(Summary::Rows, Summary::Orders)),
                    ValueType::COUNT,
                ))
            }
            Measure::DaysSince(date) => {
                let Measured { shown, compared } = self.nested(1, |planner| planner.measure(date))?;
                let days_since = |date| self.of_date(DateFunction::DaysSince, date);
                Ok(Measured { shown: days_since(shown)?, compared: days_since(compared)? })
            }
            Measure::Named(id) => {
                self.nested(1, |planner| planner.measure(&catalog.library.measure(*id)?.measure))
            }
            Measure::Steps(limit, sequence) => {
                Ok(added_up(self.longest_chain(sequence, *limit)?, ValueType::COUNT))
            }
            Measure::Formula(formula) => self.of_measures(formula),
            Measure::Score(score) => self.nested(2, |planner| planner.score(*score)).map(Measured::plain),
            Measure::Segment(scores) => {
                self.nested(2, |planner| planner.segment(scores)).map(Measured::plain)
            }
        }
    }

    fn aggregate(
        &mut self,
        measure: &Measure,
        table: TableId,
        function: Function,
        formula: &Formula,
        filter: &Filter,
    ) -> Result<Measured> {
        let catalog = self.snapshot.catalog();
        let (value_type, table) =
            (catalog.measure_type(measure)?, with_users(catalog.manifest.table(table)?)?);
        let cells = self.cells(table, formula)?;
        let summary = match function {
            Function::Favourite => Summary::Favourite {
                cells,
                amount: table.roles.amount.map(|amount| self.column(amount)).transpose()?,
            },
            _ => Summary::Of(function, cells),
        };
        let input = OfUser::Aggregate(self.rows(table, filter)?, summary);
        Ok(match function.is_zero_of_nothing() {
            true => added_up(input, value_type),
            false => Measured::plain(Step::Input(input).typed(value_type)),
        })
    }

    fn of_measures(&mut self, formula: &UserFormula) -> Result<Measured> {
        let compared = self.formula(PerUser, formula)?;
        let mut stand_ins = Vec::new();
        if !self.can_lack_all(formula, &mut stand_ins)? || stand_ins.is_empty() {
            return Ok(Measured::plain(compared));
        }
        let has_any = Logic::join(Join::Any, stand_ins.iter().map(Check::has_value));
        let shown = Step::Case(vec![(has_any, compared.clone())], blank(compared.value_type));
        Ok(Measured { shown: shown.typed(compared.value_type), compared })
    }

    /// Whether a formula can give a result although none of its measures has a value. It collects those.
    fn can_lack_all(&mut self, formula: &UserFormula, measures: &mut Vec<Values>) -> Result<bool> {
        Ok(match formula {
            Expression::Number(_) | Expression::Text(_) | Expression::Day(_) | Expression::Blank => true,
            Expression::Apply(left, _, right) => {
                self.can_lack_all(left, measures)? && self.can_lack_all(right, measures)?
            }
            Expression::Case(..) => false,
            Expression::OfDate(_, inner) | Expression::OfNumber(_, inner) => {
                self.can_lack_all(inner, measures)?
            }
            Expression::Term(measure) => {
                let Measured { shown, compared } = self.measure(measure)?;
                measures.push(shown.clone());
                shown != compared
            }
        })
    }

    fn score(&mut self, score: Score) -> Result<Values> {
        score.check_cuts()?;
        let table = self.snapshot.manifest.table(score.table)?;
        let (values, buyers) =
            (self.measure(&score.of.measure(table)?)?.shown, self.users(&Score::buyers(table)?)?);
        let cuts = score.cuts.map(|cuts| cuts.map(|cut| cut.floor_units(values.value_type.scale())));
        let best = if score.of == Scored::Recency { End::Bottom } else { End::Top };
        Ok(Step::Input(OfUser::Score { values, buyers, cuts, best }).typed(ValueType::COUNT))
    }

    fn segment(&mut self, [recency, other]: &[Measure; 2]) -> Result<Values> {
        let scores = [self.measure(recency)?.compared, self.measure(other)?.compared];
        let mut branches = Vec::new();
        for (name, down, across) in SEGMENTS {
            let checks = scores.iter().zip([down, across]).map(|(score, within)| {
                let [from, to] = [within.start(), within.end()].map(|score| Value::number(*score as u64));
                self.passes(score.clone(), &Test::Between(from, to)).map(Logic::Leaf)
            });
            branches.push((Logic::Group(Join::All, checks.collect::<Result<_>>()?), label(name)));
        }
        Ok(Step::Case(branches, blank(ValueType::TEXT)).typed(ValueType::TEXT))
    }
}

fn added_up(input: OfUser, value_type: ValueType) -> Measured {
    let shown = Step::Input(input).typed(value_type);
    Measured { compared: or_zero(shown.clone()), shown }
}

fn with_users(table: &Table) -> Result<&Table> {
    if table.kind != TableKind::Lookup {
        return Ok(table);
    }
    let name = &table.name;
    Err(Error::invalid(format!(
        "{name} is a lookup table and has no users; use its columns through another table"
    )))
}

#[derive(Clone, Copy)]
struct PerUser;

impl Terms for PerUser {
    type Term = Measure;
    type Leaf = Condition;
    type Input = OfUser;

    const ADDING_SKIPS_BLANKS: bool = false;

    fn term(self, planner: &mut Planner, measure: &Measure) -> Result<Values> {
        Ok(planner.measure(measure)?.compared)
    }

    fn leaf(self, planner: &mut Planner, condition: &Condition) -> Result<Logic<Check<OfUser>>> {
        planner.condition(condition).map(Logic::Leaf)
    }
}
