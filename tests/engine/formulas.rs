//! Random formulas, on rows and on users, against the reference and through their text.

use std::collections::BTreeMap;
use std::fmt::Debug;

use crowdlens::analysis::*;
use crowdlens::model::*;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use crate::config;
use crate::reference::*;
use crate::strategies::*;
use crate::world::*;

/// Formulas of each type.
struct Formulas<Term, Leaf> {
    numbers: BoxedStrategy<Expression<Term, Leaf>>,
    dates: BoxedStrategy<Expression<Term, Leaf>>,
    texts: BoxedStrategy<Expression<Term, Leaf>>,
}

/// How a language tests a formula, and compares two.
type Tests<Term, Leaf> = (
    fn(Expression<Term, Leaf>, Test) -> Logic<Leaf>,
    fn(Expression<Term, Leaf>, Comparison, Expression<Term, Leaf>) -> Leaf,
);

const LABELS_GIVEN: [&str; 4] = ["Zebra", "books", "Male", "apple"];

impl<Term: Clone + Debug + 'static, Leaf: Clone + Debug + 'static> Formulas<Term, Leaf> {
    /// A constant alone on one side would be read back as a test, so each side is a formula of some term.
    fn conditions(&self, (test, versus): Tests<Term, Leaf>) -> BoxedStrategy<Logic<Leaf>> {
        let tested = |formulas: &BoxedStrategy<_>, tests| {
            (formulas.clone(), tests).prop_map(move |(formula, own)| test(formula, own))
        };
        let compared = |formulas: &BoxedStrategy<_>| {
            let sides = (formulas.clone(), select(Comparison::ALL.to_vec()), formulas.clone());
            sides.prop_map(move |(left, comparison, right)| Logic::Leaf(versus(left, comparison, right)))
        };
        let on_text = prop_oneof![
            select(LABELS_GIVEN.to_vec()).prop_map(|label| Test::is(Some(Value::text(label)))),
            select(vec!["%o%", "3c"]).prop_map(|pattern| Test::Like(pattern.to_owned())),
            Just(Test::Blank),
        ];
        prop_oneof![
            4 => tested(&self.numbers, test_of(number())),
            3 => compared(&self.numbers),
            1 => tested(&self.dates, day_test()),
            1 => compared(&self.dates),
            1 => tested(&self.texts, on_text.boxed()),
            1 => compared(&self.texts),
        ]
        .boxed()
    }

    /// These, and one step more.
    fn grown(&self, tests: Tests<Term, Leaf>, others: BoxedStrategy<Logic<Leaf>>) -> Self {
        use Operator::*;
        let conditions = prop_oneof![self.conditions(tests), others].boxed();
        let case = |results: BoxedStrategy<Expression<Term, Leaf>>| {
            let parts = (vec((conditions.clone(), results.clone()), 1..4), option::of(results));
            parts.prop_map(|(branches, rest)| {
                Expression::Case(branches, rest.unwrap_or(Expression::Blank).into())
            })
        };
        let constants = select(vec!["0", "3", "-7", "0.5", "0.000001", "0.33333333", "1000000"]);
        let operand = prop_oneof![3 => self.numbers.clone(), 1 => constants.prop_map(|text| Expression::Number(text.parse().unwrap()))];
        let operator = select(vec![Add, Subtract, Multiply, Divide, Divide, Share, Change]);
        let labels = select(LABELS_GIVEN.to_vec()).prop_map(|label| Expression::Text(label.to_owned()));
        let days = prop_oneof![
            (-400..400).prop_map(|days: i32| Expression::Number(days.into())),
            self.dates.clone().prop_map(|date| Expression::OfDate(DateFunction::Day, date.into())),
        ];
        let functions = select(Vec::from_iter(
            DateFunction::ALL.into_iter().filter(|own| *own != DateFunction::DaysSince),
        ));
        Self {
            numbers: prop_oneof![
                2 => self.numbers.clone(),
                6 => (self.numbers.clone(), operator, operand.clone()).prop_map(|(a, operator, b)| a.apply(operator, b)),
                2 => case(operand.boxed()),
                1 => (select(NumberFunction::ALL.to_vec()), self.numbers.clone()).prop_map(|(function, number)| Expression::OfNumber(function, number.into())),
                2 => (functions, self.dates.clone()).prop_map(|(function, date)| Expression::OfDate(function, date.into())),
                1 => (self.dates.clone(), self.dates.clone()).prop_map(|(a, b)| a.apply(Subtract, b)),
            ]
            .boxed(),
            dates: prop_oneof![
                4 => self.dates.clone(),
                2 => (self.dates.clone(), select(vec![Add, Subtract]), days).prop_map(|(date, operator, days)| date.apply(operator, days)),
                1 => case(self.dates.clone()),
            ]
            .boxed(),
            texts: prop_oneof![self.texts.clone(), case(labels.clone().boxed()), case(prop_oneof![labels, self.texts.clone()].boxed())].boxed(),
        }
    }
}

const ON_ROWS: Tests<RowValue, RowTest> = (Filter::test, RowTest::Versus);
const ON_USERS: Tests<Measure, Condition> = (
    |formula, test| Rule::test(formula.into(), test),
    |left, comparison, right| Condition::Versus(left.into(), comparison, right.into()),
);

fn row_formulas() -> Formulas<RowValue, RowTest> {
    let columns = |columns: &[ColumnId]| select(columns.to_vec()).prop_map(Formula::column);
    let own = select(vec![RowValue::Hour(DAY), RowValue::NthOrder, RowValue::DaysSinceFirstOrder]);
    let terms = Formulas {
        numbers: prop_oneof![columns(&[GMV, QUANTITY, REVENUE]), own.prop_map(Formula::Term)].boxed(),
        dates: columns(&[DAY]).boxed(),
        texts: columns(&[CATEGORY, DEPARTMENT]).boxed(),
    };
    terms.grown(ON_ROWS, filter()).grown(ON_ROWS, filter())
}

fn user_formulas() -> Formulas<Measure, Condition> {
    use Function::*;
    let rows = row_formulas();
    let filters = prop_oneof![2 => filter(), 1 => rows.conditions(ON_ROWS)].boxed();
    let of = |functions: &[Function], formulas: BoxedStrategy<Formula>| {
        let parts = (select(functions.to_vec()), formulas, filters.clone());
        parts.prop_map(|(function, formula, filter)| {
            Measure::of_rows(ORDERS, function, formula).filtered(filter)
        })
    };
    let cuts = option::of(Just([1, 2, 30, 60].map(Decimal::from)));
    let scores = (select(vec![Scored::Recency, Scored::Frequency, Scored::Money]), cuts);
    let numbers = prop_oneof![
        4 => number_measure(),
        4 => of(&[Sum, Sum, Mean, Max, Latest, Count, Favourite], rows.numbers),
        1 => scores.prop_map(|(of, cuts)| Measure::Score(Score { table: ORDERS, of, cuts })),
    ];
    let dates = prop_oneof![Just(Measure::Attribute(BORN)), of(&PICKS, rows.dates)];
    let texts = prop_oneof![
        1 => select(vec![Measure::Attribute(GENDER), Measure::segment(ORDERS)]),
        3 => of(&[Favourite, Favourite, Min, Latest], rows.texts),
        1 => aggregates(&[Favourite], &[LABELS]),
    ];
    let terms = Formulas {
        numbers: numbers.prop_map_into().boxed(),
        dates: dates.prop_map_into().boxed(),
        texts: texts.prop_map_into().boxed(),
    };
    let others = tree(prop_oneof![plain_condition(), saved()], 2);
    terms.grown(ON_USERS, others.clone()).grown(ON_USERS, others)
}

/// `None` where a number has too many digits for either.
fn both<T, U>(found: Result<T>, reference: &Reference, expected: impl FnOnce() -> U) -> Option<(T, U)> {
    if matches!(found, Err(Error::TooLarge { .. })) {
        return None;
    }
    Some((found.unwrap(), expected())).filter(|_| !reference.calculator.has_given_up.get())
}

fn any_measure() -> impl Strategy<Value = Measure> {
    let formulas = user_formulas();
    prop_oneof![4 => formulas.numbers, 1 => formulas.dates, 2 => formulas.texts].prop_map_into()
}

proptest! {
    #![proptest_config(ProptestConfig { max_global_rejects: 30, ..config(100) })]

    #[test]
    fn a_formula_gives_each_user_the_value_of_the_reference(measure in any_measure(), as_of in as_of()) {
        let reference = Reference::new(&SPARSE, as_of);
        let question = Members { crowd: Rule::TRUE, columns: vec![measure.clone()], order: None, rows: 0..1000 };
        let answers = both(SPARSE.scope(as_of).ask(&question), &reference, || reference.values(&measure));
        prop_assume!(answers.is_some());
        let (page, expected) = answers.unwrap();
        let found = page.users.iter().zip(&page.columns[0]).filter_map(|(user, value)| Some((user.0, plain(value.as_ref()?))));
        prop_assert_eq!(BTreeMap::from_iter(found), expected.iter().map(|(user, value)| (*user, plain(value))).collect());
    }

    #[test]
    fn a_rule_on_formulas_has_the_members_of_the_reference(rule in user_formulas().conditions(ON_USERS), as_of in as_of()) {
        let reference = Reference::new(&SPARSE, as_of);
        let answers = both(SPARSE.scope(as_of).members(&rule), &reference, || reference.members(&rule));
        prop_assume!(answers.is_some());
        let (members, expected) = answers.unwrap();
        prop_assert_eq!(&Users::from_iter(members.iter().map(|user| user.0)), &expected);
        // With its values kept, as under a dragged threshold.
        let again = SPARSE.scope(as_of).members(&rule.clone().negated()).map(|others| others.len());
        prop_assert_eq!(again, Ok((reference.everyone.len() - expected.len()) as u64));
    }

    #[test]
    fn a_formula_reads_back_from_its_text(measure in any_measure()) {
        let catalog = SPARSE.snapshot.catalog();
        let printed = text::print_measure(&measure, catalog);
        let read = text::parse_measure(&printed, catalog).map_err(|error| text::point_at(&error, &printed));
        prop_assert_eq!(read.map(|read| text::print_measure(&read, catalog)), Ok(printed));
    }

    #[test]
    fn activity_by_a_formula_counts_the_rows_of_the_reference(
        formula in prop_oneof![row_formulas().numbers, row_formulas().texts],
        as_of in as_of(),
    ) {
        let reference = Reference::new(&SPARSE, as_of);
        let by = vec![GroupBy::Formula(formula.clone())];
        let question = Activity { table: ORDERS, crowd: Rule::TRUE, filter: Filter::TRUE, by, sums: Vec::new() };
        let answers = both(SPARSE.scope(as_of).ask(&question), &reference, || {
            let mut rows = BTreeMap::new();
            for row in reference.rows(ORDERS, &Filter::TRUE).into_iter().filter(|row| row.user.is_some()) {
                *rows.entry(reference.cell(row, &formula).as_ref().map(plain)).or_insert(0) += 1;
            }
            rows
        });
        prop_assume!(answers.is_some());
        let (groups, expected) = answers.unwrap();
        let found = groups.iter().map(|group| (group.key[0].value.as_ref().map(plain), group.rows));
        prop_assert_eq!(BTreeMap::from_iter(found), expected);
    }
}
