//! Works out formulas a tile of users or rows at a time.
//!
//! A plan is laid out as a list of operations, each of which fills a register from earlier ones. What comes up
//! twice in the plan is worked out once. Conditions are registers too, of ones and zeros.

mod machine;
mod number;

use std::sync::Arc;

use foldhash::HashMap;
pub use machine::{Feed, TooLarge};
use number::Calculation;

use super::Scope;
use super::accept::Accept;
use super::spellings::{HasSpellings, joint_ranks, translations};
use crate::bits::UserSet;
use crate::model::{
    Comparison, DateFunction, Day, Join, Logic, NumberFunction, Result, Value, ValueType, limits,
};
use crate::plan::{Check, Formula, Step};
use crate::table::Key;

#[derive(Clone, Copy)]
struct Register(usize);

enum Operation {
    /// From the feed at this place.
    Load {
        feed: usize,
        blank_is_zero: bool,
    },
    Constant(Option<i128>),
    OrZero(Register),
    Calculate(Register, Calculation, Register),
    Rescale {
        values: Register,
        from: u8,
        to: u8,
    },
    /// From places in one list of texts to places in another.
    Translate(Register, Vec<u32>),
    OfDate(DateFunction, Day, Register),
    /// With the decimals of its argument.
    OfNumber(NumberFunction, u8, Register),
    Passes(Register, Accept),
    Compare(Register, Comparison, Register),
    Join(Register, Join, Register),
    Not(Register),
    /// The condition, the value where it holds, and the value where not.
    Choose(Register, Register, Register),
}

/// What a feed is to hold.
pub enum Wanted<Input> {
    Values(Formula<Input>),
    /// With whether a row without a uid is in.
    Users(Arc<UserSet>, bool),
}

pub struct Program {
    operations: Vec<Operation>,
    result: Register,
}

impl Program {
    pub fn of<Input: HasSpellings>(
        scope: &Scope,
        formula: &Formula<Input>,
    ) -> Result<(Self, Vec<Wanted<Input>>)> {
        Layout::whole(scope, |layout| layout.formula(formula))
    }

    pub fn of_check<Input: HasSpellings>(
        scope: &Scope,
        check: &Check<Input>,
    ) -> Result<(Self, Vec<Wanted<Input>>)> {
        Layout::whole(scope, |layout| layout.check(check))
    }
}

struct Layout<'a, Input> {
    scope: &'a Scope,
    operations: Vec<Operation>,
    wanted: Vec<Wanted<Input>>,
    registers: HashMap<Key, Register>,
    feeds: HashMap<Key, usize>,
}

impl<'a, Input: HasSpellings> Layout<'a, Input> {
    fn whole(
        scope: &'a Scope,
        lay_out: impl FnOnce(&mut Self) -> Result<Register>,
    ) -> Result<(Program, Vec<Wanted<Input>>)> {
        let (registers, feeds) = Default::default();
        let mut layout = Self { scope, operations: Vec::new(), wanted: Vec::new(), registers, feeds };
        let result = lay_out(&mut layout)?;
        Ok((Program { operations: layout.operations, result }, layout.wanted))
    }

    fn push(&mut self, operation: Operation) -> Register {
        self.operations.push(operation);
        Register(self.operations.len() - 1)
    }

    fn load(&mut self, key: Key, wanted: Wanted<Input>, blank_is_zero: bool) -> Register {
        let feed = *self.feeds.entry(key).or_insert_with(|| {
            self.wanted.push(wanted);
            self.wanted.len() - 1
        });
        self.push(Operation::Load { feed, blank_is_zero })
    }

    fn formula(&mut self, formula: &Formula<Input>) -> Result<Register> {
        if let Some(register) = self.registers.get(&formula.key()) {
            return Ok(*register);
        }
        let register = limits::with_stack(|| self.step(formula))?;
        self.registers.insert(formula.key(), register);
        Ok(register)
    }

    fn step(&mut self, formula: &Formula<Input>) -> Result<Register> {
        let scale = formula.value_type.scale();
        let operation = match &formula.step {
            Step::Input(_) => return Ok(self.load(formula.key(), Wanted::Values(formula.clone()), false)),
            Step::OrZero(inner) if matches!(inner.step, Step::Input(_)) => {
                return Ok(self.load(inner.key(), Wanted::Values(inner.clone()), true));
            }
            Step::OrZero(inner) => Operation::OrZero(self.formula(inner)?),
            Step::Constant(value) => Operation::Constant(value.as_ref().map(|value| match value {
                Value::Number(number) => number.units(),
                Value::Day(day) => day.0.into(),
                // It is the only one of its spellings.
                Value::Text(_) => 0,
            })),
            Step::Apply(..) => return self.calculation(formula, scale),
            Step::Rounded(inner) if matches!(inner.step, Step::Apply(..)) => {
                return self.calculation(inner, scale);
            }
            Step::Rounded(inner) => return self.at_scale(inner, scale),
            Step::Case(branches, rest) => return self.case(formula, branches, rest),
            Step::OfDate(function, as_of, date) => {
                Operation::OfDate(*function, as_of.unwrap_or(Day(0)), self.formula(date)?)
            }
            Step::OfNumber(function, number) => {
                Operation::OfNumber(*function, number.value_type.scale(), self.formula(number)?)
            }
        };
        Ok(self.push(operation))
    }

    /// A step of arithmetic and its rounding go together, so a last quotient need not be taken to 14 decimals.
    fn calculation(&mut self, applied: &Formula<Input>, kept: u8) -> Result<Register> {
        let Step::Apply(left, arithmetic, right) = &applied.step else { return self.at_scale(applied, kept) };
        let scales = [left, right].map(|side| side.value_type.scale());
        let calculation =
            Calculation { arithmetic: *arithmetic, scales, step: applied.value_type.scale(), kept };
        let operation = Operation::Calculate(self.formula(left)?, calculation, self.formula(right)?);
        Ok(self.push(operation))
    }

    fn at_scale(&mut self, formula: &Formula<Input>, to: u8) -> Result<Register> {
        let (values, from) = (self.formula(formula)?, formula.value_type.scale());
        Ok(if from == to { values } else { self.push(Operation::Rescale { values, from, to }) })
    }

    fn translated(&mut self, formula: &Formula<Input>, places: Vec<u32>) -> Result<Register> {
        let operation = match &formula.step {
            Step::Constant(_) => Operation::Constant(places.first().map(|place| (*place).into())),
            _ => Operation::Translate(self.formula(formula)?, places),
        };
        Ok(self.push(operation))
    }

    fn case(
        &mut self,
        whole: &Formula<Input>,
        branches: &[(Logic<Check<Input>>, Formula<Input>)],
        rest: &Formula<Input>,
    ) -> Result<Register> {
        let results = Vec::from_iter(branches.iter().map(|(_, result)| result).chain([rest]));
        let results: Vec<Register> = match whole.value_type.is_text() {
            true => {
                let places = translations(self.scope, &results, whole)?;
                results
                    .iter()
                    .zip(places)
                    .map(|(result, places)| self.translated(result, places))
                    .collect::<Result<_>>()?
            }
            false => results
                .iter()
                .map(|result| self.at_scale(result, whole.value_type.scale()))
                .collect::<Result<_>>()?,
        };
        let mut chosen = results[branches.len()];
        for ((condition, _), result) in branches.iter().zip(results).rev() {
            let holds = self.logic(condition)?;
            chosen = self.push(Operation::Choose(holds, result, chosen));
        }
        Ok(chosen)
    }

    fn logic(&mut self, logic: &Logic<Check<Input>>) -> Result<Register> {
        match logic {
            Logic::Leaf(check) => self.check(check),
            Logic::Not(inner) => self.logic(inner).map(|inner| self.push(Operation::Not(inner))),
            Logic::Off(_) => Ok(self.push(Operation::Constant(Some(1)))),
            Logic::Group(join, parts) => {
                let mut joined = self.push(Operation::Constant(Some((*join == Join::All).into())));
                for part in parts {
                    let part = self.logic(part)?;
                    joined = self.push(Operation::Join(joined, *join, part));
                }
                Ok(joined)
            }
        }
    }

    fn check(&mut self, check: &Check<Input>) -> Result<Register> {
        let operation = match check {
            Check::Passes(formula, passing) => {
                Operation::Passes(self.formula(formula)?, self.scope.accept(passing, formula)?)
            }
            Check::Versus(left, comparison, right) if left.value_type.is_text() => {
                let keeps_case = [left, right].iter().all(|side| side.value_type != ValueType::TEXT);
                let [of_left, of_right] = joint_ranks(self.scope, [left, right], keeps_case)?;
                Operation::Compare(
                    self.translated(left, of_left)?,
                    *comparison,
                    self.translated(right, of_right)?,
                )
            }
            Check::Versus(left, comparison, right) => {
                let scale = left.value_type.scale().max(right.value_type.scale());
                Operation::Compare(self.at_scale(left, scale)?, *comparison, self.at_scale(right, scale)?)
            }
            Check::In(set) => {
                let wanted = Wanted::Users(self.scope.set(set)?, set.holds_rows_without_uid());
                return Ok(self.load(set.key(), wanted, true));
            }
        };
        Ok(self.push(operation))
    }
}
