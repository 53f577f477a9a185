//! Formulas and checks, on rows and on users alike.

use super::predicate::tree;
use super::{Dialect, Writer};
use crate::model::limits::{self, MAX_SCALE};
use crate::model::{Decimal, Logic, NumberFunction, Result, STEP_SCALE, Value, ValueType};
use crate::plan::{Arithmetic, Check, Formula, Step};

/// A part that a formula uses twice is written out twice.
const MAX_FORMULA_BYTES: usize = 1 << 20;

/// Gathers what an expression needs in its `FROM`.
pub trait Reader {
    type Input;

    /// A number has all the decimals that a column can have, since a warehouse may hold finer ones than the project.
    fn input(
        &mut self,
        writer: &mut Writer,
        node: &Formula<Self::Input>,
        input: &Self::Input,
    ) -> Result<String>;
    fn read_uid(&mut self, writer: &mut Writer) -> Result<()>;
    /// A test for the users of a step, which has each once.
    fn is_among(&mut self, dialect: Dialect, step: String) -> String;
}

/// An expression, and the decimals of its type in SQL.
type Scaled = (String, u8);

impl Writer<'_> {
    pub(super) fn formula<R: Reader>(
        &mut self,
        reader: &mut R,
        formula: &Formula<R::Input>,
    ) -> Result<String> {
        Ok(self.scaled(reader, formula)?.0)
    }

    /// Each leaf is true or false, and never NULL.
    pub(super) fn logic<R: Reader>(
        &mut self,
        reader: &mut R,
        logic: &Logic<Check<R::Input>>,
    ) -> Result<Logic<String>> {
        logic.try_map(&mut |check| self.check(reader, check))
    }

    pub(super) fn check<R: Reader>(
        &mut self,
        reader: &mut R,
        check: &Check<R::Input>,
    ) -> Result<Logic<String>> {
        let dialect = self.dialect;
        Ok(Logic::Leaf(match check {
            Check::Passes(formula, passing) => {
                dialect.test(&self.formula(reader, formula)?, formula.value_type, passing)
            }
            Check::Versus(left, comparison, right) => {
                let sides = [self.scaled(reader, left)?, self.scaled(reader, right)?];
                let (scale, types) = (sides[0].1.max(sides[1].1), [left.value_type, right.value_type]);
                let value_type =
                    if types.contains(&ValueType::TEXT) { ValueType::TEXT } else { left.value_type };
                let [left, right] =
                    sides.map(|side| dialect.comparable(&self.at_scale(side, scale), value_type));
                format!("COALESCE({left} {} {right}, FALSE)", comparison.sign())
            }
            Check::In(set) => {
                reader.read_uid(self)?;
                return self.membership(set, &mut |step| reader.is_among(dialect, step));
            }
        }))
    }

    fn at_scale(&self, (text, own): Scaled, scale: u8) -> String {
        if own == scale { text } else { self.dialect.rounded(&text, scale) }
    }

    fn scaled<R: Reader>(&mut self, reader: &mut R, formula: &Formula<R::Input>) -> Result<Scaled> {
        let (text, scale) = limits::with_stack(|| self.last_step(reader, formula))?;
        limits::check("the length of a formula in SQL", text.len(), MAX_FORMULA_BYTES)?;
        Ok((text, scale))
    }

    fn last_step<R: Reader>(&mut self, reader: &mut R, formula: &Formula<R::Input>) -> Result<Scaled> {
        let (dialect, value_type) = (self.dialect, formula.value_type);
        let usual = if value_type.is_number() { MAX_SCALE } else { 0 };
        Ok(match &formula.step {
            Step::Input(input) => (reader.input(self, formula, input)?, usual),
            Step::Constant(None) => (dialect.blank(value_type), usual),
            Step::Constant(Some(Value::Text(text))) => (dialect.literal(text), 0),
            Step::Constant(Some(Value::Day(day))) => (dialect.day_literal(*day), 0),
            Step::Constant(Some(Value::Number(number))) => {
                let scale = number.scale().min(STEP_SCALE);
                (dialect.rounded(&dialect.number_literal(*number), scale), scale)
            }
            Step::Apply(left, arithmetic, right) => {
                let sides = [self.scaled(reader, left)?, self.scaled(reader, right)?];
                match [left, right].map(|side| side.value_type == ValueType::Date) {
                    [false, false] => self.arithmetic(sides, *arithmetic),
                    [true, true] => {
                        (dialect.rounded(&dialect.days_between(&sides[1].0, &sides[0].0), usual), usual)
                    }
                    [is_first, _] => {
                        let (date, days) =
                            (&sides[usize::from(!is_first)].0, &sides[usize::from(is_first)].0);
                        let sign = if matches!(arithmetic, Arithmetic::Subtract { .. }) { "-" } else { "" };
                        (dialect.plus_days(date, &format!("{sign}{days}")), 0)
                    }
                }
            }
            Step::OrZero(inner) => {
                let (inner, scale) = self.scaled(reader, inner)?;
                (format!("COALESCE({inner}, {})", dialect.rounded("0", scale)), scale)
            }
            Step::Rounded(inner) => {
                self.scaled(reader, inner).map(|inner| (self.at_scale(inner, usual), usual))?
            }
            Step::Case(branches, rest) if branches.is_empty() => self.scaled(reader, rest)?,
            Step::Case(branches, rest) => {
                let results = branches.iter().map(|(_, result)| result).chain([rest]);
                let mut results =
                    results.map(|result| self.scaled(reader, result)).collect::<Result<Vec<_>>>()?;
                let scale = results.iter().map(|(_, scale)| *scale).max().unwrap_or(usual);
                let mut text = "CASE".to_owned();
                for ((condition, _), result) in branches.iter().zip(results.drain(..branches.len())) {
                    let condition = tree(&self.logic(reader, condition)?);
                    text += &format!(" WHEN {condition} THEN {}", self.at_scale(result, scale));
                }
                (format!("{text} ELSE {} END", self.at_scale(results.remove(0), scale)), scale)
            }
            Step::OfDate(function, as_of, date) => (
                dialect.rounded(&dialect.of_date(*function, &self.formula(reader, date)?, *as_of), usual),
                usual,
            ),
            Step::OfNumber(function, number) => {
                let number = self.formula(reader, number)?;
                (self.of_number(*function, &number), usual)
            }
        })
    }

    fn of_number(&self, function: NumberFunction, number: &str) -> String {
        let (dialect, far) = (self.dialect, NumberFunction::LARGEST_EXPONENT);
        let x = match dialect {
            Dialect::Clickhouse => format!("toFloat64({number})"),
            _ => format!("CAST({number} AS DOUBLE PRECISION)"),
        };
        // PostgreSQL refuses a power that is too small for a float, as well as one too large. ClickHouse works out
        // a branch where it is not taken too, and no decimal holds the infinity that it may give there.
        let result = match function {
            NumberFunction::Ln => format!("CASE WHEN {x} > 0 THEN ln(GREATEST({x}, 1e-30)) END"),
            NumberFunction::Exp => {
                format!("CASE WHEN {x} < -{far} THEN 0 WHEN {x} <= {far} THEN exp(LEAST({x}, {far})) END")
            }
            NumberFunction::Logistic => {
                format!("CASE WHEN {x} < -{far} THEN 0 WHEN {x} > {far} THEN 1 ELSE 1 / (1 + exp(-{x})) END")
            }
        };
        // ClickHouse cuts a float short where it becomes a decimal, so it does so in whole millionths.
        let millionths = dialect.rounded(&format!("round(({result}) * 1000000)"), 0);
        let millionth = dialect.rounded(&dialect.number_literal(Decimal::new(1, MAX_SCALE)), MAX_SCALE);
        format!("({millionths} * {millionth})")
    }

    fn arithmetic(&self, [(a, of_a), (b, of_b)]: [Scaled; 2], arithmetic: Arithmetic) -> Scaled {
        let dialect = self.dialect;
        match arithmetic {
            Arithmetic::Divide => (dialect.quotient((&a, of_a), (&b, of_b), STEP_SCALE), STEP_SCALE),
            Arithmetic::Multiply if of_a + of_b <= STEP_SCALE => (format!("({a} * {b})"), of_a + of_b),
            Arithmetic::Multiply => (dialect.rounded(&format!("{a} * {b}"), STEP_SCALE), STEP_SCALE),
            Arithmetic::Add { skips_blank } | Arithmetic::Subtract { skips_blank } => {
                // DuckDB would bring unlike terms to the one with fewer decimals.
                let scale = of_a.max(of_b);
                let (a, b) = (self.at_scale((a, of_a), scale), self.at_scale((b, of_b), scale));
                let b = if matches!(arithmetic, Arithmetic::Add { .. }) { b } else { format!("(-{b})") };
                (if skips_blank { dialect.sum_of_cells(&a, &b) } else { format!("({a} + {b})") }, scale)
            }
        }
    }
}
