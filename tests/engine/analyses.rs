//! The analyses: each against the reference, and each mark against the rule behind a click on it.

use std::collections::BTreeSet;

use crowdlens::analysis::*;
use crowdlens::model::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::config;
use crate::reference::*;
use crate::strategies::*;
use crate::world::*;

struct Setting {
    scope: Scope,
    reference: Reference,
    crowd: Rule,
    members: Users,
}

impl Setting {
    fn new(crowd: Rule, as_of: Option<Day>) -> Self {
        let reference = Reference::new(&SPARSE, as_of);
        Self { scope: SPARSE.scope(as_of), members: reference.members(&crowd), reference, crowd }
    }

    /// The reference's users for a click on a mark, who must be as many as it showed.
    fn click(&self, rule: &Rule, shown: u64) -> Users {
        let users = self.reference.members(&self.crowd.clone().and(rule.clone()));
        assert_eq!(users.len() as u64, shown, "{rule:?}");
        users
    }

    fn sum(&self, measure: &Measure, users: &Users) -> Option<Decimal> {
        Some(total(
            self.reference
                .values(measure)
                .iter()
                .filter(|(user, _)| users.contains(user))
                .map(|(_, value)| value),
        ))
    }

    fn orders(&self) -> &Table {
        self.scope.snapshot.manifest.table(ORDERS).unwrap()
    }
}

fn spend() -> Measure {
    Measure::of(ORDERS, Function::Sum, GMV)
}

fn range() -> impl Strategy<Value = DateRange> {
    prop_oneof![
        Just(DateRange::AllTime),
        (1_u32..60).prop_map(DateRange::LastDays),
        (period(), -1..1).prop_map(|(period, offset)| DateRange::Period(period, offset)),
    ]
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn order_figures(crowd in large_crowd(), as_of in as_of(), range in range()) {
        let setting = Setting::new(crowd.clone(), as_of);
        let answer = setting.scope.ask(&Orders { crowd, measure: spend().filtered(range.filter(DAY)) }).unwrap();
        prop_assert_eq!(answer.before.is_some(), range != DateRange::AllTime);
        if let (DateRange::LastDays(days), Some(before)) = (range, &answer.before) {
            let as_of = setting.reference.as_of;
            prop_assert_eq!(before.days, Some((as_of.plus(1 - 2 * days as i32), as_of.plus(-(days as i32)))));
        }
        for figures in std::iter::once(answer.now).chain(answer.before) {
            let filter = figures.days.map_or(DateRange::AllTime, |(first, last)| DateRange::Between(first, last)).filter(DAY);
            let orders = setting.sum(&Measure::aggregate(ORDERS, Aggregate::Orders).filtered(filter.clone()), &setting.members);
            prop_assert_eq!(Some(figures.orders.into()), orders);
            prop_assert_eq!(figures.spend, setting.sum(&spend().filtered(filter), &setting.members));
            prop_assert_eq!(figures.order_value, mean(figures.spend.unwrap(), figures.orders as usize));
            setting.click(&figures.buyers_rule, figures.buyers);
            setting.click(&figures.repeat_buyers_rule, figures.repeat_buyers);
        }
    }

    #[test]
    fn concentration(crowd in large_crowd(), measure in number_measure()) {
        let setting = Setting::new(crowd.clone(), None);
        for point in SPARSE.ask_twice(&Concentration { crowd, measure: measure.clone() }, None).0 {
            prop_assert_eq!(Some(point.sum), setting.sum(&measure, &setting.click(&point.rule, point.users)));
        }
    }

    #[test]
    fn profile(crowd in large_crowd(), baseline in large_crowd()) {
        let (ours, theirs) = (Setting::new(crowd.clone(), None), Setting::new(baseline.clone(), None));
        let fields = ours.scope.ask(&ProfileFields).unwrap();
        let names = Vec::from_iter(fields.iter().map(|field| field.name.as_str()));
        prop_assert_eq!(names, ["gender", "city", "age", "tags", "balance", "born", "category", "department"]);
        let answer = ours.scope.ask(&Profile { crowd, baseline, fields, most_values: 3 }).unwrap();
        for value in answer.fields.iter().flat_map(|field| &field.values) {
            ours.click(&value.rule, value.users);
            theirs.click(&value.rule, value.baseline_users);
            let index = value.users as f64 / ours.members.len() as f64 / (value.baseline_users as f64 / theirs.members.len() as f64);
            prop_assert!(value.index.map_or(!index.is_finite(), |shown| (shown.to_f64() - index * 100.0).abs() <= 0.00501));
        }
    }

    #[test]
    fn cross_table(crowd in large_crowd(), rows in attribute(), columns in attribute()) {
        let setting = Setting::new(crowd.clone(), None);
        let answer = setting.scope.ask(&CrossTable { crowd, rows, columns, measure: Some(spend()), most: 3 }).unwrap();
        for (_, users, rule) in &answer.rows.groups {
            setting.click(rule, *users);
        }
        for (row, cells) in answer.cells.iter().enumerate() {
            for (column, cell) in cells.iter().enumerate() {
                prop_assert_eq!(cell.sum, setting.sum(&spend(), &setting.click(&answer.rule(row, column), cell.users)));
            }
        }
    }

    #[test]
    fn trend(crowd in large_crowd(), as_of in as_of(), range in range(), filter in filter(), period in select(vec![Period::Week, Period::Month])) {
        let setting = Setting::new(crowd.clone(), as_of);
        let question = Trend { table: ORDERS, crowd, range, filter: filter.clone(), period, sums: vec![GMV] };
        let answer = SPARSE.ask_twice(&question, as_of);
        let mut active = Users::new();
        for point in answer.points {
            let users = setting.click(&question.active_rule(setting.orders(), point.span).unwrap(), point.users);
            setting.click(&question.new_rule(setting.orders(), point.span).unwrap(), point.new_users);
            setting.click(&question.returning_rule(setting.orders(), point.span).unwrap(), point.users - point.new_users);
            let within = DateRange::Between(point.span.first, point.span.last).filter(DAY).and(filter.clone());
            prop_assert_eq!(Some(point.sums[0]), setting.sum(&spend().filtered(within.clone()), &users));
            let rows = Measure::aggregate(ORDERS, Aggregate::Rows).filtered(within);
            prop_assert_eq!(Some(point.rows.into()), setting.sum(&rows, &users));
            prop_assert_eq!(point.span.incomplete, period.relative(point.span.first, 0) != (point.span.first..=point.span.last));
            active.extend(users);
        }
        if range != DateRange::AllTime {
            prop_assert_eq!(answer.total.map_or(0, |total| total.users), active.len() as u64);
        }
    }

    #[test]
    fn retention(crowd in large_crowd(), as_of in as_of(), filter in filter()) {
        let setting = Setting::new(crowd.clone(), as_of);
        let question = Retention { table: ORDERS, crowd, filter, period: Period::Month };
        let answer = SPARSE.ask_twice(&question, as_of);
        for (first, counts) in answer.cohorts.iter().enumerate() {
            for (span, count) in answer.spans[first..].iter().zip(counts) {
                setting.click(&question.rule(setting.orders(), answer.spans[first], *span).unwrap(), *count);
            }
        }
    }

    #[test]
    fn rfm(crowd in large_crowd(), as_of in as_of(), against in select(vec![RfmSide::Frequency, RfmSide::Money])) {
        let setting = Setting::new(crowd.clone(), as_of);
        let answer = setting.scope.ask(&Rfm { table: ORDERS, crowd, against, cuts: RfmCuts::default() }).unwrap();
        let purchases = setting.reference.rows(ORDERS, &Filter::TRUE).into_iter();
        let dated = purchases.filter(|row| setting.reference.is_purchase(row) && row.cells.contains_key(&DAY));
        let buyers = Users::from_iter(dated.filter_map(|row| row.user).filter(|user| setting.members.contains(user)));
        prop_assert_eq!(answer.unscored, (setting.members.len() - buyers.len()) as u64);
        setting.click(&answer.unscored_rule, answer.unscored);
        for groups in [answer.cells, answer.segments] {
            let mut scored = Vec::new();
            for group in groups {
                let users = setting.click(&group.rule, group.figures.users);
                prop_assert_eq!(group.figures.sum, setting.sum(&spend(), &users));
                scored.extend(users);
            }
            scored.sort_unstable();
            prop_assert_eq!(scored, Vec::from_iter(buyers.iter().copied()));
        }
    }

    #[test]
    fn overlaps_and_movement(crowds in vec(rule(), 2..5)) {
        let setting = Setting::new(Rule::TRUE, None);
        let sets = Vec::from_iter(crowds.iter().map(|crowd| setting.reference.members(crowd)));
        for region in setting.scope.ask(&Overlaps(crowds.clone())).unwrap().0 {
            let is_inside = |user: &u32| sets.iter().zip(&region.inside).all(|(set, inside)| set.contains(user) == *inside);
            prop_assert_eq!(setting.click(&region.rule, region.users), setting.members.iter().copied().filter(is_inside).collect::<Users>());
        }
        let (from, to) = (FIRST_DAY.plus(20), setting.reference.as_of);
        let (before, after) = (Reference::new(&SPARSE, Some(from)).members(&crowds[0]), &sets[0]);
        let moved = setting.scope.ask(&Movement { crowd: crowds[0].clone(), from, to }).unwrap();
        let expected = [after - &before, after & &before, &before - after].map(|users| users.len() as u64);
        prop_assert_eq!([moved.entered, moved.stayed, moved.left], expected);
    }

    #[test]
    fn members_come_in_order(crowd in large_crowd(), by in prop_oneof![number_measure(), attribute()], end in end(), first in 0_u64..220) {
        let setting = Setting::new(crowd.clone(), None);
        let mut sorted = Vec::from_iter(setting.reference.ranking(&setting.members, &by, end).into_iter().map(|(user, value)| (uid(user), Some(value))));
        let valued = BTreeSet::from_iter(setting.reference.values(&by).into_keys());
        sorted.extend(setting.members.difference(&valued).map(|user| (uid(*user), None)));
        let question = Members { crowd, columns: vec![by.clone()], order: Some((SortBy::Measure(by), end)), rows: first..first + 60 };
        let page = setting.scope.ask(&question).unwrap();
        let found = page.uids.into_iter().zip(page.columns[0].iter().map(|value| value.as_ref().map(plain)));
        prop_assert_eq!(Vec::from_iter(found), Vec::from_iter(sorted.into_iter().skip(first as usize).take(60)));
    }

    #[test]
    fn a_user_is_explained(crowd in rule(), user in select(vec![1, 9, 65_535, 65_536])) {
        let setting = Setting::new(crowd.clone(), None);
        let found = setting.scope.ask(&FindUsers { search: uid(user), limit: 3 }).unwrap();
        prop_assert_eq!(&found[0], &(UserId(user), uid(user)));
        let answer = setting.scope.ask(&UserDetail { user: UserId(user), crowd, most_rows: 1000 }).unwrap();
        prop_assert_eq!(answer.in_crowd, setting.members.contains(&user));
        for verdict in answer.verdicts {
            prop_assert_eq!(verdict.passes, setting.reference.members(&verdict.rule).contains(&user));
        }
        let counted = answer.tables.iter().filter(|rows| rows.table == ORDERS).flat_map(|rows| &rows.counted).filter(|counts| **counts);
        prop_assert_eq!(counted.count(), setting.reference.rows(ORDERS, &Filter::TRUE).iter().filter(|row| row.user == Some(user)).count());
    }
}

#[test]
fn what_sets_a_crowd_apart_leaves_out_its_own_rules() {
    let scope = DENSE.scope(None);
    let books = Filter::cell(CATEGORY, Test::is(Some(Value::text("Books"))));
    let crowd = Rule::has_rows(Measure::aggregate(ORDERS, Aggregate::Rows).filtered(books));
    let answer = scope
        .ask(&Profile {
            crowd,
            baseline: Rule::TRUE,
            fields: scope.ask(&ProfileFields).unwrap(),
            most_values: 5,
        })
        .unwrap();
    let fields =
        BTreeSet::from_iter(answer.traits.iter().map(|(field, _)| answer.fields[*field].field.name.as_str()));
    // Whoever bought books has rows, and so is likelier to have bought from each department.
    assert!(fields.contains("department") && !fields.contains("city"), "{fields:?}");
    let categories = answer.traits.iter().filter(|(field, _)| answer.fields[*field].field.name == "category");
    let categories =
        Vec::from_iter(categories.map(|(_, share)| format!("{:?}", share.group.value).to_lowercase()));
    assert!(!categories.is_empty() && !categories.iter().any(|own| own.contains("books")), "{categories:?}");
}

#[test]
fn being_better_known_sets_nobody_apart() {
    let scope = DENSE.scope(None);
    let rule = |written| text::parse_rule(written, scope.snapshot.catalog()).unwrap();
    let (crowd, baseline) = (rule("age < 30"), rule("age < 30 OR gender IS NULL"));
    let mut fields = scope.ask(&ProfileFields).unwrap();
    fields.retain(|field| field.name == "gender");
    let answer = scope.ask(&Profile { crowd, baseline, fields, most_values: 5 }).unwrap();
    let mut genders = answer.fields[0].values.iter().filter(|value| value.group.value.is_some());
    assert!(genders.all(|value| value.index > Some(150.into())) && answer.traits.is_empty(), "{answer:?}");
}

#[test]
fn a_cell_for_zero_holds_nobody_without_rows() {
    let setting = Setting::new(Rule::TRUE, None);
    let rows = spend().filtered(Filter::cell(GMV, Test::is(Some(Value::number(0)))));
    let question =
        CrossTable { crowd: Rule::TRUE, rows, columns: Measure::Attribute(GENDER), measure: None, most: 3 };
    let groups = setting.scope.ask(&question).unwrap().rows.groups;
    assert_eq!(groups.len(), 2);
    groups.iter().for_each(|(_, users, rule)| drop(setting.click(rule, *users)));
}
