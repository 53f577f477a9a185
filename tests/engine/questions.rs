//! Crowds, reports, card counts, facets and activity.

use std::collections::{BTreeMap, BTreeSet};

use crowdlens::analysis::*;
use crowdlens::model::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::config;
use crate::reference::*;
use crate::strategies::*;
use crate::world::*;

fn check_members(world: &'static World, rule: &Rule, as_of: Option<Day>) {
    let expected = Reference::new(world, as_of).members(rule);
    assert_eq!(
        Users::from_iter(world.scope(as_of).members(rule).unwrap().iter().map(|user| user.0)),
        expected
    );
}

fn check_report(world: &'static World, question: &Report, as_of: Option<Day>) {
    let (reference, measure) = (Reference::new(world, as_of), question.measure.as_ref().unwrap());
    let members = reference.members(&question.crowd);
    let ranking = reference.ranking(&members, measure, End::Top);
    let values = || ranking.iter().map(|(_, value)| value);
    // The first answer adds up rows; the second, with its quantiles, reads the slices.
    for quantiles in
        [Vec::new(), ["0", "0.25", "0.5", "0.999", "1"].map(|text| text.parse().unwrap()).to_vec()]
    {
        let answer =
            world.scope(as_of).ask(&Report { quantiles: quantiles.clone(), ..question.clone() }).unwrap();
        let figures = answer.measure.unwrap();
        assert_eq!((answer.users, figures.users), (members.len() as u64, ranking.len() as u64));
        assert_eq!(
            (figures.sum, figures.mean),
            (Some(total(values())), mean(total(values()), ranking.len()))
        );
        let sorted = Vec::from_iter(values().rev().map(|value| value.as_number().unwrap()));
        assert_eq!(
            figures.quantiles,
            Vec::from_iter(quantiles.iter().filter_map(|fraction| percentile(&sorted, *fraction)))
        );

        for bin in &answer.histogram {
            let inside = |value: &&Value| {
                bin.above.as_ref() < Some(value) && bin.up_to.iter().all(|up_to| *value <= up_to)
            };
            assert_eq!(bin.users, values().filter(inside).count() as u64, "{bin:?}");
        }
        assert_eq!(answer.histogram.iter().map(|bin| bin.users).sum::<u64>(), ranking.len() as u64);

        let (top, rest) = ranking.split_at(question.top.unwrap().min(ranking.len()));
        let listed = answer.top.into_iter().map(|user| (user.uid, user.value));
        assert_eq!(
            Vec::from_iter(listed),
            Vec::from_iter(top.iter().map(|(user, value)| (uid(*user), value.clone())))
        );
        let ties = rest.iter().filter(|(_, value)| top.last().is_some_and(|(_, last)| last == value));
        assert_eq!(answer.top_ties_left_out, ties.count() as u64);

        for (by, shares) in question.by.iter().zip(answer.by) {
            let (attributes, values) = (reference.values(by), BTreeMap::from_iter(ranking.iter().cloned()));
            let mut expected: BTreeMap<_, Vec<Option<&Value>>> = BTreeMap::new();
            for user in &members {
                for key in keys(attributes.get(user), *by == Measure::Attribute(TAGS)) {
                    expected.entry(key).or_default().push(values.get(user));
                }
            }
            let expected = expected
                .into_iter()
                .map(|(key, values)| (key, (values.len() as u64, Some(total(values.into_iter().flatten())))));
            assert!(shares.is_sorted_by(|a, b| a.users >= b.users));
            let found = shares
                .into_iter()
                .map(|share| (share.group.value.as_ref().map(plain), (share.users, share.sum)));
            assert_eq!(BTreeMap::from_iter(found), BTreeMap::from_iter(expected));
        }
    }
}

fn percentile(sorted: &[Decimal], fraction: Decimal) -> Option<Value> {
    let thousandths = fraction.floor_units(3) * sorted.len().checked_sub(1)? as i128;
    let (at, part) = ((thousandths / 1000) as usize, thousandths % 1000);
    let (low, high) = (sorted[at].floor_units(6), sorted.get(at + 1).unwrap_or(&sorted[at]).floor_units(6));
    mean(Decimal::new(low * (1000 - part) + high * part, 6), 1000).map(Value::Number)
}

fn report(crowd: BoxedStrategy<Rule>) -> impl Strategy<Value = Report> {
    let many = Just(Bins::Edges((-20..100).map(Value::number).collect()));
    let bins = prop_oneof![5 => vec(number(), 0..5).prop_map(Bins::Edges), 1 => many, 2 => (1_usize..30).prop_map(Bins::Automatic)];
    let by = prop_oneof![2 => Just(Vec::new()), 1 => vec(attribute(), 1..3)];
    (crowd, number_measure(), bins, select(vec![0, 1, 3, 10, 100, 20_000]), by).prop_map(
        |(crowd, measure, bins, top, by)| Report {
            crowd,
            measure: Some(measure),
            bins: Some(bins),
            top: Some(top),
            by,
            ..Report::default()
        },
    )
}

/// The rule with the part at `path` switched off, or with `later` all that follow it.
fn switch_off(rule: &Rule, path: &[usize], later: bool) -> Rule {
    match (rule, path) {
        (_, []) if later => rule.clone(),
        (_, []) => Logic::Off(rule.clone().into()),
        (Logic::Not(inner), _) => Logic::Not(switch_off(inner, path, later).into()),
        (Logic::Group(join, parts), [place, rest @ ..]) => {
            let part = |(at, part): (usize, &Rule)| match at.cmp(place) {
                std::cmp::Ordering::Equal => switch_off(part, rest, later),
                std::cmp::Ordering::Greater if later => Logic::Off(part.clone().into()),
                _ => part.clone(),
            };
            Logic::Group(*join, parts.iter().enumerate().map(part).collect())
        }
        _ => unreachable!("a path leads through groups"),
    }
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn crowds_match_the_reference(rule in rule(), as_of in as_of()) {
        check_members(&SPARSE, &rule, as_of);
    }
}

proptest! {
    #![proptest_config(config(50))]

    #[test]
    fn reports_match_the_reference(question in report(prop_oneof![large_crowd(), rule()].boxed()), as_of in as_of()) {
        check_report(&SPARSE, &question, as_of);
    }

    #[test]
    fn activity_matches_the_reference(
        crowd in large_crowd(),
        filter in filter(),
        by in vec(prop_oneof![
            select(vec![CATEGORY, QUANTITY, LABELS, ORDER, GMV, DEPARTMENT]).prop_map(GroupBy::Column),
            period().prop_map(GroupBy::Period),
        ], 0..4),
        as_of in as_of(),
    ) {
        check_activity(&SPARSE, &Activity { table: ORDERS, crowd, filter, by, sums: vec![GMV] }, as_of);
    }
}

#[test]
fn activity_by_each_single_column_matches_the_reference() {
    let crowd = Rule::test(Measure::Attribute(AGE), Test::Compare(Comparison::Less, Value::number(50)));
    for column in [CATEGORY, LABELS, ORDER, GMV] {
        let (crowd, by) = (crowd.clone(), vec![GroupBy::Column(column)]);
        check_activity(
            &DENSE,
            &Activity { table: ORDERS, crowd, filter: Filter::TRUE, by, sums: vec![GMV] },
            None,
        );
    }
}

fn check_activity(world: &'static World, question: &Activity, as_of: Option<Day>) {
    let reference = Reference::new(world, as_of);
    let members = reference.members(&question.crowd);
    let mut expected: BTreeMap<Vec<Option<Value>>, Vec<&Row>> = BTreeMap::new();
    for row in reference
        .rows(ORDERS, &question.filter)
        .into_iter()
        .filter(|row| row.user.is_some_and(|user| members.contains(&user)))
    {
        let mut combinations = vec![Vec::new()];
        for by in &question.by {
            let parts = match by {
                GroupBy::Formula(_) => unreachable!("formulas have tests of their own"),
                GroupBy::Column(column) => keys(row.cells.get(column), *column == LABELS),
                GroupBy::Period(period) => [row
                    .cells
                    .get(&DAY)
                    .map(|day| Value::Day(*period.relative(day.as_day().unwrap(), 0).start()))]
                .into(),
            };
            combinations = combinations
                .iter()
                .flat_map(|key| parts.iter().map(|part| [&key[..], std::slice::from_ref(part)].concat()))
                .collect();
        }
        combinations.into_iter().for_each(|key| expected.entry(key).or_default().push(row));
    }
    let figures = |rows: Vec<&Row>| {
        let users = BTreeSet::from_iter(rows.iter().map(|row| row.user)).len() as u64;
        (users, rows.len() as u64, total(rows.iter().filter_map(|row| row.cells.get(&GMV))))
    };
    let found = world.ask_twice(question, as_of).into_iter().map(|group| {
        (
            Vec::from_iter(group.key.iter().map(|part| part.value.as_ref().map(plain))),
            (group.users, group.rows, group.sums[0]),
        )
    });
    assert_eq!(
        BTreeMap::from_iter(found),
        BTreeMap::from_iter(expected.into_iter().map(|(key, rows)| (key, figures(rows))))
    );
}

proptest! {
    #![proptest_config(config(20))]

    #[test]
    fn dense_buckets_match_the_reference(question in report(large_crowd()), rule in rule(), filter in filter()) {
        check_report(&DENSE, &question, None);
        check_members(&DENSE, &rule, None);
        let by = vec![GroupBy::Column(CATEGORY)];
        check_activity(&DENSE, &Activity { table: ORDERS, crowd: question.crowd, filter, by, sums: vec![GMV] }, None);
    }

    #[test]
    fn card_counts_match_the_reference(parts in vec(rule(), 1..4), join in select(vec![Join::All, Join::Any, Join::Odd])) {
        let (rule, reference) = (Logic::Group(join, parts), Reference::new(&SPARSE, None));
        let answer = SPARSE.scope(None).ask(&Steps(rule.clone())).unwrap();
        prop_assert_eq!(answer.steps.is_empty(), rule.is_off());
        for step in answer.steps {
            let size = |later| reference.members(&switch_off(&rule, &step.path, later)).len() as u64;
            prop_assert_eq!((step.left, step.without), (size(true), size(false)), "at {:?}", step.path);
        }
    }

    #[test]
    fn ticking_a_value_gives_its_count(
        crowd in large_crowd(),
        field in prop_oneof![
            attribute().prop_map(Field::PerUser),
            (select(vec![CATEGORY, LABELS, QUANTITY, ORDER, GMV]), filter()).prop_map(|(column, filter)| Field::OnRows(column, filter)),
        ],
        world in select(vec![false, false, false, true]),
    ) {
        let world: &World = if world { &DENSE } else { &SPARSE };
        let (scope, reference) = (world.scope(None), Reference::new(world, None));
        let answer = scope.ask(&Facet { crowd: crowd.clone(), field: field.clone(), search: String::new(), limit: 2 }).unwrap();
        for value in answer.values {
            let tick = field.rule(&scope.snapshot.manifest, value.group.test).unwrap();
            prop_assert_eq!(value.everyone, reference.members(&tick).len() as u64);
            prop_assert_eq!(value.users, scope.ask(&Count(crowd.clone().and(tick))).unwrap());
        }
    }

    #[test]
    fn fitting_finds_the_nearest_size(among in large_crowd(), end in end(), size in 1_u64..200) {
        let (measure, reference) = (Measure::of(ORDERS, Function::Max, GMV), Reference::new(&SPARSE, None));
        let ranking = reference.ranking(&reference.members(&among), &measure, end);
        let possible = (1..=ranking.len()).filter(|count| ranking.get(*count).is_none_or(|next| next.1 != ranking[count - 1].1));
        let fit = SPARSE.scope(None).ask(&FitSize { among, measure, end, size }).unwrap().unwrap();
        prop_assert_eq!(Some(fit.users.abs_diff(size)), possible.map(|count| size.abs_diff(count as u64)).min());
    }
}

#[test]
fn totals_reconcile_with_the_rows() {
    let as_of = Some(FIRST_DAY.plus(47));
    let totals = SPARSE.scope(as_of).ask(&Totals(ORDERS)).unwrap();
    let counted = Reference::new(&SPARSE, as_of).rows(ORDERS, &Filter::TRUE);
    let figures =
        |rows: Vec<&Row>| (rows.len() as u64, Some(total(rows.iter().filter_map(|row| row.cells.get(&GMV)))));
    assert_eq!((totals.all.rows, totals.all.amount), figures(SPARSE.rows[&ORDERS].iter().collect()));
    assert_eq!((totals.counted.rows, totals.counted.amount), figures(counted.clone()));
    let unowned = counted.into_iter().filter(|row| row.user.is_none()).collect();
    assert_eq!((totals.without_uid.rows, totals.without_uid.amount), figures(unowned));
}

#[test]
fn a_value_shows_in_its_commonest_spelling() {
    let uses = |spelling| {
        SPARSE.rows[&USERS]
            .iter()
            .filter(|row| row.cells.get(&GENDER) == Some(&Value::text(spelling)))
            .count()
    };
    assert_ne!(uses("Male"), uses("MALE"));
    let facet = Facet {
        crowd: Rule::TRUE,
        field: Field::PerUser(Measure::Attribute(GENDER)),
        search: "mAl".to_owned(),
        limit: 9,
    };
    let shown = Vec::from_iter(
        SPARSE
            .scope(None)
            .ask(&facet)
            .unwrap()
            .values
            .into_iter()
            .map(|value| value.group.value.unwrap().to_string()),
    );
    assert_eq!(shown, [if uses("Male") > uses("MALE") { "Male" } else { "MALE" }, "female"]);
}

#[test]
fn a_cancelled_question_stops() {
    let scope = SPARSE.scope(None);
    scope.progress.cancel();
    assert_eq!(scope.ask(&Count(Rule::TRUE)), Err(Error::Cancelled));
}
