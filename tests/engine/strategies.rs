//! Random rules, measures and filters over the generated projects.

use crowdlens::model::*;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use crate::world::*;

pub fn as_of() -> impl Strategy<Value = Option<Day>> {
    option::weighted(0.4, select(vec![-3, 20, 47, 90, 112, 130]).prop_map(|day| FIRST_DAY.plus(day)))
}

/// Finer than, larger than, and equal to what the columns hold.
pub fn number() -> BoxedStrategy<Value> {
    let units_and_scale = prop_oneof![
        4 => (-2_i128..8, Just(0)),
        2 => ((0_i128..12).prop_map(|tens| tens * 10), Just(0)),
        3 => (-40_000_i128..300_000, Just(3)),
        1 => (select(vec![i64::MIN.into(), i64::MAX.into(), -i128::from(i64::MAX), 10_i128.pow(30), 1 << 23]), Just(0)),
    ];
    units_and_scale.prop_map(|(units, scale)| Value::Number(Decimal::new(units, scale))).boxed()
}

pub fn day() -> BoxedStrategy<Value> {
    (-5..DAYS + 5).prop_map(|day| Value::Day(FIRST_DAY.plus(day))).boxed()
}

pub fn period() -> impl Strategy<Value = Period> {
    select(Period::ALL.to_vec())
}

pub fn test_of(value: BoxedStrategy<Value>) -> BoxedStrategy<Test> {
    use Comparison::*;
    prop_oneof![
        6 => (select(vec![Equal, Less, AtMost, Greater, AtLeast]), value.clone()).prop_map(|(how, value)| Test::Compare(how, value)),
        2 => (value.clone(), value.clone()).prop_map(|(a, b)| Test::Between(a.clone().min(b.clone()), a.max(b))),
        2 => vec(value.clone(), 1..12).prop_map(Test::In),
        1 => (option::of(value.clone()), option::of(value)).prop_map(|(above, up_to)| Test::InBin { above, up_to }),
        1 => Just(Test::Blank),
    ]
    .boxed()
}

pub fn day_test() -> BoxedStrategy<Test> {
    prop_oneof![3 => test_of(day()), 1 => (period(), -2..1).prop_map(|(period, offset)| Test::InPeriod(period, offset))].boxed()
}

fn without_bins(tests: BoxedStrategy<Test>) -> impl Strategy<Value = Test> {
    tests.prop_map(|test| if matches!(test, Test::InBin { .. }) { Test::Blank } else { test })
}

pub fn text_test(texts: impl IntoIterator<Item = impl ToString>) -> BoxedStrategy<Test> {
    let texts = select(Vec::from_iter(texts.into_iter().map(|text| Value::text(text.to_string())))).boxed();
    let patterns = select(vec!["%a%", "b%", "_C", "%1_", "%E", "v_p", "%"])
        .prop_map(|pattern| Test::Like(pattern.to_owned()));
    prop_oneof![4 => without_bins(test_of(texts)), 1 => patterns].boxed()
}

fn tag_test() -> BoxedStrategy<Test> {
    text_test(["vip", "News", "b2b", "none"])
}

fn uid_test() -> BoxedStrategy<Test> {
    let uids =
        select(vec![2, 3, 17, 65_535, 65_536, 65_590, 131_072]).prop_map(|user| Value::Text(uid(user)));
    prop_oneof![5 => without_bins(test_of(uids.boxed())), 1 => select(vec!["U%", "u2%4"]).prop_map(|pattern| Test::Like(pattern.to_owned()))].boxed()
}

pub fn tree<Leaf: Clone + std::fmt::Debug + 'static>(
    leaf: impl Strategy<Value = Leaf> + 'static,
    size: u32,
) -> BoxedStrategy<Logic<Leaf>> {
    let grow = |part: BoxedStrategy<Logic<Leaf>>| {
        prop_oneof![
            6 => (select(vec![Join::All, Join::Any, Join::Odd]), vec(part.clone(), 0..4)).prop_map(|(join, parts)| Logic::Group(join, parts)),
            3 => part.clone().prop_map(|part| Logic::Not(part.into())),
            1 => part.prop_map(|part| Logic::Off(part.into())),
        ]
    };
    leaf.prop_map(Logic::Leaf).prop_recursive(3, size, 3, grow).boxed()
}

pub fn filter() -> BoxedStrategy<Filter> {
    let cell = |column, test: BoxedStrategy<Test>| test.prop_map(move |test| RowTest::Cell(column, test));
    let leaf = prop_oneof![
        4 => cell(DAY, day_test()),
        3 => test_of(number()).prop_map(|test| RowTest::DaysSince(DAY, test)),
        3 => cell(CATEGORY, text_test(CATEGORIES)),
        2 => cell(GMV, test_of(number())),
        1 => cell(DEPARTMENT, text_test(DEPARTMENTS)),
        1 => cell(LABELS, tag_test()),
        1 => Just(RowTest::Return),
        1 => uid_test().prop_map(RowTest::Uid),
    ];
    prop_oneof![1 => Just(Filter::TRUE), 3 => tree(leaf, 4)].boxed()
}

pub fn aggregates(functions: &[Function], columns: &[ColumnId]) -> BoxedStrategy<Measure> {
    let parts = (select(functions.to_vec()), select(columns.to_vec()), filter());
    parts
        .prop_map(|(function, column, filter)| Measure::of(ORDERS, function, column).filtered(filter))
        .boxed()
}

pub const PICKS: [Function; 4] = [Function::Min, Function::Max, Function::First, Function::Latest];

pub fn number_measure() -> BoxedStrategy<Measure> {
    let counts = (select(vec![Aggregate::Rows, Aggregate::Orders]), filter());
    prop_oneof![
        2 => select(vec![AGE, BALANCE]).prop_map(Measure::Attribute),
        1 => select(NAMED.to_vec()).prop_map(Measure::Named),
        1 => select(vec![Function::Sum, Function::Mean]).prop_map(|function| Measure::of(USERS, function, BALANCE)),
        5 => aggregates(&[Function::Sum, Function::Sum, Function::Mean], &[GMV, QUANTITY, REVENUE]),
        2 => aggregates(&PICKS, &[GMV, QUANTITY]),
        2 => aggregates(&[Function::Count, Function::Distinct, Function::Distinct], &[CATEGORY, ORDER, GMV, DAY, LABELS]),
        2 => counts.prop_map(|(aggregate, filter)| Measure::aggregate(ORDERS, aggregate).filtered(filter)),
        1 => aggregates(&PICKS, &[DAY]).prop_map(|day| Measure::DaysSince(day.into())),
    ]
    .boxed()
}

pub fn attribute() -> BoxedStrategy<Measure> {
    let latest = Measure::of(ORDERS, Function::Latest, DEPARTMENT);
    select(Vec::from_iter(
        [GENDER, CITY, AGE, TAGS, BALANCE].map(Measure::Attribute).into_iter().chain([latest]),
    ))
    .boxed()
}

pub fn end() -> impl Strategy<Value = End> {
    select(vec![End::Top, End::Bottom])
}

pub fn plain_condition() -> BoxedStrategy<Condition> {
    let on = |column| Just(Measure::Attribute(column));
    let measure_and_test = prop_oneof![
        3 => (on(GENDER), text_test(GENDERS)),
        1 => (on(CITY), text_test((0..400).step_by(7).map(|city| format!("city {city}")))),
        1 => (on(TAGS), tag_test()),
        8 => (number_measure(), test_of(number())),
        1 => (aggregates(&PICKS, &[DAY]), day_test()),
        1 => (aggregates(&PICKS, &[CATEGORY, DEPARTMENT]), text_test(CATEGORIES.into_iter().chain(DEPARTMENTS))),
    ];
    prop_oneof![15 => measure_and_test.prop_map(|(measure, test)| Condition::Measure(measure, test)), 1 => uid_test().prop_map(Condition::Uid)].boxed()
}

pub fn rule() -> BoxedStrategy<Rule> {
    let size = prop_oneof![
        (0_u64..150).prop_map(Size::Users),
        (0..=100).prop_map(|percent: i32| Size::Percent(percent.into()))
    ];
    let rank = (end(), size, number_measure(), tree(plain_condition(), 2));
    let rank = rank.prop_map(|(end, size, measure, among)| Condition::Rank {
        end,
        size,
        measure,
        among: among.into(),
    });
    let seed = || select(vec!["a", "A"]).prop_map(str::to_owned);
    let sample = (seed(), 0_u64..150, large_crowd()).prop_map(|(seed, size, among)| Condition::Sample {
        seed,
        size,
        among: among.into(),
    });
    let split = (seed(), 0..50, 40..=100).prop_map(|(seed, from, to): (_, i32, i32)| Condition::Split {
        seed,
        from: from.into(),
        to: to.into(),
    });
    tree(prop_oneof![18 => plain_condition(), 3 => rank, 2 => saved(), 1 => sample, 1 => split], 8)
}

pub fn saved() -> impl Strategy<Value = Condition> {
    (select(SAVED.to_vec()), as_of()).prop_map(|(id, as_of)| Condition::Saved { id, as_of })
}

/// Cheap, and seldom empty: for questions where the crowd is not the point.
pub fn large_crowd() -> BoxedStrategy<Rule> {
    let older = (18..50).prop_map(|age: i32| {
        Rule::test(Measure::Attribute(AGE), Test::Compare(Comparison::Greater, Value::number(age)))
    });
    let not_of = select(GENDERS.to_vec()).prop_map(|gender| {
        Rule::test(Measure::Attribute(GENDER), Test::is(Some(Value::text(gender)))).negated()
    });
    prop_oneof![Just(Rule::TRUE), older, not_of].boxed()
}
