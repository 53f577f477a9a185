//! Plans the part of a formula that rows and users share.

use std::hash::Hash;

use super::{Arithmetic, Check, Formula, Passing, Planner, Step};
use crate::model::{
    Comparison, DateFunction, Decimal, Expression, Logic, Operator, Result, Test, Value, ValueType,
    stray_blank,
};

/// What a formula is over: one table's rows, or users.
pub(super) trait Terms: Copy {
    type Term;
    type Leaf;
    type Input: Hash;

    /// As in a spreadsheet, so that an empty discount loses no sale.
    const ADDING_SKIPS_BLANKS: bool;

    fn term(self, planner: &mut Planner, term: &Self::Term) -> Result<Formula<Self::Input>>;
    fn leaf(self, planner: &mut Planner, leaf: &Self::Leaf) -> Result<Logic<Check<Self::Input>>>;
}

impl Planner<'_> {
    /// With its result rounded.
    pub(super) fn formula<T: Terms>(
        &mut self,
        terms: T,
        formula: &Expression<T::Term, T::Leaf>,
    ) -> Result<Formula<T::Input>> {
        formula.check_size()?;
        let steps = self.steps(terms, formula)?;
        let is_rounded = matches!(formula, Expression::Term(_)) || !steps.value_type.is_number();
        Ok(if is_rounded { steps } else { Step::Rounded(steps.clone()).typed(steps.value_type.rounded()) })
    }

    fn steps<T: Terms>(
        &mut self,
        terms: T,
        formula: &Expression<T::Term, T::Leaf>,
    ) -> Result<Formula<T::Input>> {
        match formula {
            Expression::Number(number) => Ok(constant(*number)),
            Expression::Text(text) => Ok(label(text)),
            Expression::Day(day) => Ok(Step::Constant(Some(Value::Day(*day))).typed(ValueType::Date)),
            Expression::Blank => Err(stray_blank()),
            Expression::Apply(left, operator, right) => self.nested(1, |planner| {
                let (left, right) = (planner.steps(terms, left)?, planner.steps(terms, right)?);
                apply(left, *operator, right, T::ADDING_SKIPS_BLANKS)
            }),
            Expression::Case(branches, rest) => self.nested(1, |planner| planner.case(terms, branches, rest)),
            Expression::OfDate(function, date) => {
                let date = self.nested(1, |planner| planner.steps(terms, date))?;
                self.of_date(*function, date)
            }
            Expression::OfNumber(function, number) => {
                let number = self.nested(1, |planner| planner.steps(terms, number))?;
                let value_type = function.result(number.value_type)?;
                Ok(Step::OfNumber(*function, number).typed(value_type))
            }
            Expression::Term(term) => terms.term(self, term),
        }
    }

    fn case<T: Terms>(
        &mut self,
        terms: T,
        branches: &[Branch<T>],
        rest: &Expression<T::Term, T::Leaf>,
    ) -> Result<Formula<T::Input>> {
        let mut result = |result: &Expression<T::Term, T::Leaf>| {
            (!matches!(result, Expression::Blank)).then(|| self.steps(terms, result)).transpose()
        };
        let results = branches.iter().map(|(_, formula)| result(formula)).collect::<Result<Vec<_>>>()?;
        let rest = result(rest)?;
        let value_type =
            ValueType::common(results.iter().chain([&rest]).flatten().map(|result| result.value_type))?;
        let mut planned = Vec::new();
        // A switched-off condition is read as if its branch were not there.
        for ((condition, _), result) in
            branches.iter().zip(results).filter(|((condition, _), _)| !condition.is_off())
        {
            let checks = |planner: &mut Self| condition.try_map(&mut |leaf| terms.leaf(planner, leaf));
            planned
                .push((self.nested(condition.depth(), checks)?, result.unwrap_or_else(|| blank(value_type))));
        }
        Ok(Step::Case(planned, rest.unwrap_or_else(|| blank(value_type))).typed(value_type))
    }

    pub(super) fn of_date<Input: Hash>(
        &self,
        function: DateFunction,
        date: Formula<Input>,
    ) -> Result<Formula<Input>> {
        let value_type = function.result(date.value_type)?;
        let as_of = function.reads_as_of().then(|| self.needed_as_of()).transpose()?;
        Ok(Step::OfDate(function, as_of, date).typed(value_type))
    }

    pub(super) fn passes<Input: Hash>(&self, formula: Formula<Input>, test: &Test) -> Result<Check<Input>> {
        let passing = Passing::new(test, formula.value_type, self.as_of)?;
        Ok(match &formula.step {
            Step::OrZero(values) => Check::Passes(values.clone(), passing.with_blank_as_zero()),
            _ => Check::Passes(formula, passing),
        })
    }
}

type Branch<T> = (Logic<<T as Terms>::Leaf>, Expression<<T as Terms>::Term, <T as Terms>::Leaf>);

pub(super) fn versus<Input>(
    left: Formula<Input>,
    comparison: Comparison,
    right: Formula<Input>,
) -> Result<Check<Input>> {
    left.value_type.check_comparable(right.value_type)?;
    Ok(Check::Versus(left, comparison, right))
}

pub(super) fn constant<Input: Hash>(number: Decimal) -> Formula<Input> {
    Step::Constant(Some(Value::Number(number))).typed(ValueType::Number { scale: number.scale() })
}

/// Trimmed, as every cell is; so an empty one is a blank.
pub(super) fn label<Input: Hash>(text: &str) -> Formula<Input> {
    Step::Constant(Some(text.trim()).filter(|text| !text.is_empty()).map(Value::text)).typed(ValueType::TEXT)
}

pub(super) fn blank<Input: Hash>(value_type: ValueType) -> Formula<Input> {
    Step::Constant(None).typed(value_type)
}

pub(super) fn or_zero<Input: Hash>(formula: Formula<Input>) -> Formula<Input> {
    Step::OrZero(formula.clone()).typed(formula.value_type)
}

pub(super) fn apply<Input: Hash>(
    left: Formula<Input>,
    operator: Operator,
    right: Formula<Input>,
    skips_blank: bool,
) -> Result<Formula<Input>> {
    let value_type = operator.result(left.value_type, right.value_type)?;
    // No days can be counted from a blank date, though a date may be moved by a blank number of them.
    let of_numbers = left.value_type.is_number() && right.value_type.is_number();
    let [left, right] = [left, right].map(|side| {
        if skips_blank && !of_numbers && side.value_type.is_number() { or_zero(side) } else { side }
    });
    let skips_blank = skips_blank && of_numbers;
    let step = match operator {
        Operator::Add => Step::Apply(left, Arithmetic::Add { skips_blank }, right),
        Operator::Subtract => Step::Apply(left, Arithmetic::Subtract { skips_blank }, right),
        Operator::Multiply => Step::Apply(left, Arithmetic::Multiply, right),
        Operator::Divide | Operator::Share => Step::Apply(left, Arithmetic::Divide, right),
        Operator::Change => {
            let is_negative =
                Logic::Leaf(Check::Versus(right.clone(), Comparison::Less, constant(Decimal::ZERO)));
            let negated = apply(constant(Decimal::ZERO), Operator::Subtract, right.clone(), false)?;
            let size = Step::Case(vec![(is_negative, negated)], right.clone()).typed(right.value_type);
            Step::Apply(apply(left, Operator::Subtract, right, false)?, Arithmetic::Divide, size)
        }
    };
    Ok(step.typed(value_type))
}
