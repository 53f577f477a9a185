//! Random trees go to text and back unchanged, and no text makes the parser panic.

use crowdlens::model::text::*;
use crowdlens::model::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::{catalog, orders};

struct Maker(Xoshiro256PlusPlus);

impl Maker {
    fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    fn one_of<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    fn text(&mut self) -> String {
        let pieces = ["a", "'", "\"", "\\", "%", "_", " ", "\n", "--", "(", "北", "NULL", "1"];
        (0..self.below(5)).map(|_| *self.one_of(&pieces)).collect()
    }

    fn number(&mut self) -> Decimal {
        Decimal::new(self.0.random::<i128>() >> (1 + self.below(127)), self.below(39) as u8)
    }

    fn day(&mut self) -> Day {
        Day(self.0.random_range(-700_000..2_900_000))
    }

    fn value(&mut self, value_type: ValueType) -> Value {
        match value_type {
            ValueType::Number { .. } => Value::Number(self.number()),
            ValueType::Date => Value::Day(self.day()),
            _ => Value::Text(self.text()),
        }
    }

    fn test(&mut self, of: ValueType) -> Test {
        use Comparison::*;
        match self.below(8) {
            0 => Test::Between(self.value(of), self.value(of)),
            1 => Test::In((0..self.below(4)).map(|_| self.value(of)).collect()),
            2 => Test::Blank,
            3 | 4 if of.is_text() => Test::Like(self.text()),
            3 if of == ValueType::Date => Test::InPeriod(*self.one_of(&Period::ALL), self.0.random()),
            4 => {
                let mut edge = || (self.below(3) > 0).then(|| self.value(of));
                Test::InBin { above: edge(), up_to: edge() }
            }
            _ => Test::Compare(*self.one_of(&[Equal, Less, AtMost, Greater, AtLeast]), self.value(of)),
        }
    }

    fn logic<Leaf>(&mut self, depth: usize, leaf: &dyn Fn(&mut Self, usize) -> Leaf) -> Logic<Leaf> {
        match if depth == 0 { 9 } else { self.below(9) } {
            0..3 => {
                let join = *self.one_of(&[Join::All, Join::Any, Join::Odd]);
                Logic::Group(join, (0..self.below(4)).map(|_| self.logic(depth - 1, leaf)).collect())
            }
            3..5 => Logic::Not(Box::new(self.logic(depth - 1, leaf))),
            5 => Logic::Off(Box::new(self.logic(depth - 1, leaf))),
            _ => Logic::Leaf(leaf(self, depth.saturating_sub(1))),
        }
    }

    fn filter(&mut self, table: &Table) -> Filter {
        self.logic(2, &|maker, _| {
            let column = maker.one_of(&table.columns);
            match maker.below(6) {
                0 => RowTest::Return,
                1 => RowTest::Uid(maker.test(ValueType::TEXT)),
                2 if column.value_type == ValueType::Date => {
                    RowTest::DaysSince(column.id, maker.test(ValueType::COUNT))
                }
                _ => RowTest::Cell(column.id, maker.test(column.value_type)),
            }
        })
    }

    fn measure(&mut self) -> (Measure, ValueType) {
        use Function::*;
        let table = self.one_of(&catalog().manifest.tables);
        let column = self.one_of(&table.columns).id;
        let function = *self.one_of(&[Sum, Count, Distinct, Mean, Min, Max, First, Latest]);
        let aggregate = *self.one_of(&[Aggregate::Rows, Aggregate::Orders, Aggregate::Of(function, column)]);
        let measure = match self.below(8) {
            0 => Measure::Named(catalog().library.measures[0].id),
            1 => Measure::DaysSince(Box::new(self.measure().0)),
            2..5 => table.attribute(column),
            _ => Measure::Aggregate { table: table.id, aggregate, filter: self.filter(table) },
        };
        catalog().measure_type(&measure).map_or_else(|_| self.measure(), |of| (measure.clone(), of))
    }

    fn rule(&mut self, depth: usize) -> Rule {
        self.logic(depth, &Self::condition)
    }

    fn condition(&mut self, depth: usize) -> Condition {
        let (measure, of) = self.measure();
        let percent = Decimal::new(self.below(10_001) as i128, 2);
        match self.below(12) {
            0 => Condition::Uid(self.test(ValueType::TEXT)),
            1 => {
                let as_of = (self.below(2) > 0).then(|| self.day());
                Condition::Saved { id: self.one_of(&catalog().library.crowds).id, as_of }
            }
            2 if !of.is_text() => {
                let size = *self.one_of(&[Size::Users(u64::MAX), Size::Users(0), Size::Percent(percent)]);
                let end = *self.one_of(&[End::Top, End::Bottom]);
                Condition::Rank { end, size, measure, among: Box::new(self.rule(depth)) }
            }
            3 => Condition::Sample {
                seed: self.text(),
                size: self.0.random(),
                among: Box::new(self.rule(depth)),
            },
            4 => Condition::Split { seed: self.text(), from: percent, to: 100.into() },
            5 if self.0.random() => {
                let held_out: bool = self.0.random();
                let group = (!held_out && self.0.random()).then(|| self.text());
                Condition::Exported { campaign: self.text(), held_out, group }
            }
            5 => Condition::Contacted { days: self.0.random() },
            _ => Condition::Measure(measure, self.test(of)),
        }
    }

    fn formula(&mut self, depth: usize) -> Formula {
        use Operator::*;
        match self.below(if depth == 0 { 2 } else { 5 }) {
            0 => Formula::Number(self.number()),
            1 => Formula::column(self.one_of(&orders().columns[3..5]).id),
            _ => {
                let operator = *self.one_of(&[Add, Subtract, Multiply, Divide]);
                Formula::Apply(Box::new(self.formula(depth - 1)), operator, Box::new(self.formula(depth - 1)))
            }
        }
    }
}

fn makers() -> impl Iterator<Item = Maker> {
    (0..1_500).map(|seed| Maker(Xoshiro256PlusPlus::seed_from_u64(seed)))
}

#[test]
fn random_trees_come_back_unchanged() {
    for mut maker in makers() {
        let (rule, formula) = (maker.rule(4), maker.formula(4));
        let printed = print_rule(&rule, catalog());
        assert_eq!(crate::rule(&printed), rule, "{printed}");
        assert_eq!(parse_formula(&print_formula(&formula, orders()), orders()), Ok(formula));
        assert!(crowdlens::words::sentence(&rule, catalog(), Some(maker.day())).ends_with('.'));
    }
}

#[test]
fn mangled_text_is_read_or_refused_at_a_place() {
    for mut maker in makers() {
        let mut letters = Vec::from_iter(print_rule(&maker.rule(3), catalog()).chars());
        for _ in 0..=maker.below(3) {
            let at = maker.below(letters.len() + 1);
            let end = letters.len().min(at + maker.below(6));
            letters.splice(at..end, maker.text().chars());
        }
        let source = String::from_iter(letters);
        let errors = [
            parse_rule(&source, catalog()).err(),
            parse_measure(&source, catalog()).err(),
            parse_filter(&source, orders()).err(),
            parse_formula(&source, orders()).err(),
        ];
        for error in errors.into_iter().flatten() {
            assert!(
                matches!(&error, Error::Text { span, .. } if source.get(span.clone()).is_some()),
                "{source}"
            );
            assert!(point_at(&error, &source).ends_with('^'));
        }
    }
}
