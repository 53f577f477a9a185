//! Sequences against brute force, on logs that are full of equal times.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crowdlens::model::*;
use crowdlens::table::{BLANK, Draft, Snapshot};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::config;
use crate::reference::*;
use crate::strategies::*;
use crate::world::*;

/// Items are text in the first and numbers in the second. The third has no times of day.
const LOGS: [TableId; 3] = [TableId(4), TableId(5), TableId(6)];
const KINDS: [&str; 3] = ["view", "cart", "buy"];
/// The last days of the orders.
const FIRST_LOGGED: Day = Day(FIRST_DAY.0 + DAYS - 4);
/// When the first log's clocks go forward by two hours.
const CLOCKS_CHANGE: i64 = (FIRST_LOGGED.0 as i64 + 2) * MILLIS_PER_DAY + HOUR;

pub static LOGGED: LazyLock<World> = LazyLock::new(|| with_logs(false));
pub static ZONED: LazyLock<World> = LazyLock::new(|| with_logs(true));

/// Its date, kind and item.
fn columns(log: TableId) -> [ColumnId; 3] {
    [0, 1, 2].map(|at| ColumnId(log.0 * 10 + at))
}

fn with_logs(has_zones: bool) -> World {
    let (random, mut rows) = (&mut StdRng::seed_from_u64(3), SPARSE.rows.clone());
    let mut draft = Draft::new(SPARSE.snapshot.clone());
    for log in LOGS {
        let [date, kind, item] = columns(log);
        let item_type = if log == LOGS[1] { ValueType::COUNT } else { ValueType::TEXT };
        let mut table = Table::new(log, format!("log{}", log.0), TableKind::Activity);
        table.roles.date = Some(date);
        for (id, name, of) in
            [(date, "at", ValueType::Date), (kind, "kind", ValueType::TEXT), (item, "item", item_type)]
        {
            table.columns.push(Column::new(id, name, of, Origin::Stored));
        }
        draft.manifest.tables.push(table);
        let mut row = || {
            let number = random.random_range(0..3);
            let cells = vec![
                (date, Value::Day(FIRST_LOGGED.plus(random.random_range(0..4)))),
                (kind, Value::text(KINDS[random.random_range(0..3)])),
                (
                    item,
                    if log == LOGS[1] {
                        Value::number(number)
                    } else {
                        Value::text(["0", "1", "x", "X"][number as usize + random.random_range(0..2)])
                    },
                ),
            ];
            let time = [BLANK, 0, HOUR / 2, HOUR, 19 * HOUR][random.random_range(0..5)];
            let user = USERS_LOGGED
                [random.random_range(0..USERS_LOGGED.len()).min(random.random_range(0..USERS_LOGGED.len()))];
            Row {
                user: Some(user),
                time: if log == LOGS[2] { BLANK } else { time },
                cells: with_blanks(random, cells),
            }
        };
        rows.insert(log, Vec::from_iter((0..500).map(|_| row())));
        add(&mut draft, log, &rows[&log], &mut BTreeMap::new());
    }
    for table in draft.manifest.tables.iter_mut().filter(|_| has_zones) {
        table.recipe.zone = Some(match table.id == LOGS[0] {
            true => Zone::Written(Offsets(vec![(0, -5 * 3600), (CLOCKS_CHANGE, -3 * 3600)])),
            false => Zone::Named(if table.id == ORDERS { "+00:30" } else { "UTC" }.to_owned()),
        });
    }
    World { rows, snapshot: draft.snapshot() }
}

/// Of those in the users table.
static USERS_LOGGED: LazyLock<Vec<u32>> =
    LazyLock::new(|| (0..30).chain(65_510..65_560).filter(|user| user % 9 != 0).collect());

/// A row of a step: its user, time and shared value.
pub type Deed = (u32, i64, Option<String>);

impl Reference {
    fn deeds(&self, sequence: &Sequence) -> Vec<Vec<Deed>> {
        let manifest = &self.world.snapshot.manifest;
        let by_day = sequence.steps.iter().any(|step| step.table == LOGS[2]);
        let is_across = sequence.steps.iter().any(|step| step.table != sequence.steps[0].table);
        let of_step = |step: &SequenceStep| {
            let table = manifest.table(step.table).unwrap();
            let deed = |row: &Row| {
                let day = row.cells.get(&table.roles.date?)?.as_day().filter(|day| *day <= self.as_of)?;
                let written = i64::from(day.0) * MILLIS_PER_DAY + if by_day { 0 } else { row.time.max(0) };
                let ahead = match table.id {
                    _ if by_day || !is_across || table.recipe.zone.is_none() => 0,
                    ORDERS => HOUR / 2,
                    log if log == LOGS[0] => HOUR * if written < CLOCKS_CHANGE { -5 } else { -3 },
                    _ => 0,
                };
                let value = sequence.same.iter().find_map(|column| row.cells.get(column));
                let value = value
                    .map(|value| plain(value).to_string())
                    .or(sequence.same.is_empty().then(String::new));
                Some((row.user?, written - ahead, value))
            };
            Vec::from_iter(self.rows(step.table, &step.filter).into_iter().filter_map(deed))
        };
        sequence.steps.iter().map(of_step).collect()
    }

    /// Every chain of every length: its user, and the time of each of its rows.
    pub fn chains(&self, sequence: &Sequence, limit: TimeLimit) -> Vec<(u32, Vec<i64>)> {
        let deeds = self.deeds(sequence);
        let mut open = Vec::from_iter(deeds[0].iter().map(|first| (first, vec![first.1])));
        let mut chains = Vec::new();
        while let Some((first, times)) = open.pop() {
            let (step, last) = (times.len(), times[times.len() - 1]);
            for next in deeds.get(step).into_iter().flatten() {
                if follows(next, first, last, sequence.steps[step].later)
                    && next.1 - first.1 <= limit.millis()
                {
                    open.push((first, [&times[..], &[next.1]].concat()));
                }
            }
            chains.push((first.0, times));
        }
        chains
    }

    pub fn longest_chains(&self, sequence: &Sequence, limit: TimeLimit) -> BTreeMap<u32, Value> {
        let mut chains = self.chains(sequence, limit);
        chains.sort_by_key(|(_, times)| times.len());
        chains.into_iter().map(|(user, times)| (user, Value::number(times.len() as u64))).collect()
    }

    pub fn not_followed(&self, sequence: &Sequence) -> Users {
        let deeds = self.deeds(sequence);
        let is_followed =
            |done: &&Deed| deeds[1].iter().any(|next| follows(next, done, done.1, sequence.steps[1].later));
        deeds[0].iter().filter(|done| !is_followed(done)).map(|done| done.0).collect()
    }
}

fn follows(next: &Deed, first: &Deed, last: i64, later: bool) -> bool {
    next.0 == first.0
        && next.2.is_some()
        && next.2 == first.2
        && (next.1 > last || (next.1 == last && !later))
}

fn step() -> impl Strategy<Value = SequenceStep> {
    let logged = (select(vec![LOGS[0], LOGS[0], LOGS[0], LOGS[1], LOGS[1], LOGS[2]]), 0..5_usize).prop_map(
        |(log, which)| {
            let [date, kind, _] = columns(log);
            let filter = match KINDS.get(which) {
                Some(name) => Filter::cell(kind, Test::is(Some(Value::text(*name)))),
                None if which == 3 => DateRange::LastDays(2).filter(date),
                None => Filter::TRUE,
            };
            (log, filter)
        },
    );
    (prop_oneof![7 => logged, 1 => (Just(ORDERS), filter())], any::<bool>())
        .prop_map(|((table, filter), later)| SequenceStep { table, filter, later })
}

pub fn sequence(steps: std::ops::Range<usize>) -> impl Strategy<Value = Sequence> {
    (vec(step(), steps), 0..3).prop_map(|(steps, same)| {
        let mut sequence = Sequence::new(steps);
        sequence.steps[0].later = false;
        let item = |table: &Table| if table.id == ORDERS { PRODUCT } else { columns(table.id)[2] };
        let tables = sequence.tables(&LOGGED.snapshot.manifest).unwrap();
        sequence.same = tables.into_iter().filter(|_| same == 0).map(item).collect();
        sequence
    })
}

pub fn limited_sequence() -> impl Strategy<Value = (Sequence, TimeLimit)> {
    use TimeUnit::{Day, Hour, Minute};
    let limits = select(vec![
        (0, Minute),
        (30, Minute),
        (1, Hour),
        (5, Hour),
        (29, Hour),
        (0, Day),
        (1, Day),
        (2, Day),
        (30, Day),
    ]);
    (sequence(1..5), limits).prop_map(|(sequence, (length, unit))| {
        let by_day = sequence.steps.iter().any(|step| step.table == LOGS[2]);
        (sequence, if by_day { TimeLimit::days(length % 3) } else { TimeLimit { length, unit } })
    })
}

pub fn logged_setting() -> impl Strategy<Value = (bool, Option<Day>)> {
    (any::<bool>(), proptest::option::weighted(0.3, Just(FIRST_LOGGED.plus(2))))
}

pub fn logged(has_zones: bool) -> &'static World {
    if has_zones { &ZONED } else { &LOGGED }
}

fn check(world: &'static World, rule: &Rule, as_of: Option<Day>) {
    let found = Users::from_iter(world.scope(as_of).members(rule).unwrap().iter().map(|user| user.0));
    assert_eq!(found, Reference::new(world, as_of).members(rule));
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn the_longest_chain_is_found((sequence, limit) in limited_sequence(), (zoned, as_of) in logged_setting()) {
        let (world, steps) = (logged(zoned), sequence.within(limit));
        let expected = Reference::new(world, as_of).longest_chains(&sequence, limit);
        for length in 1..=sequence.steps.len() as u64 {
            let rule = Rule::test(steps.clone(), Test::is(Some(Value::number(length))));
            let found = Vec::from_iter(world.scope(as_of).members(&rule).unwrap().iter().map(|user| user.0));
            let wanted = expected.iter().filter(|(_, longest)| **longest == Value::number(length));
            prop_assert_eq!(found, Vec::from_iter(wanted.map(|(user, _)| *user)));
        }
        check(world, &Rule::test(steps, Test::is(Some(Value::number(0)))), as_of);
    }

    #[test]
    fn what_nothing_followed_is_found(sequence in sequence(2..3), (zoned, as_of) in logged_setting()) {
        check(logged(zoned), &sequence.not_followed(), as_of);
    }

    #[test]
    fn sequences_read_back_from_their_text((sequence, limit) in limited_sequence()) {
        let catalog = LOGGED.snapshot.catalog();
        let read = |rule: &Rule| text::parse_rule(&text::print_rule(rule, catalog), catalog).unwrap();
        let mut rules = vec![sequence.done(sequence.steps.len(), limit)];
        rules.extend((sequence.steps.len() == 2).then(|| sequence.clone().not_followed()));
        for rule in rules.iter().filter(|_| sequence.steps.iter().all(|step| step.table != ORDERS)) {
            prop_assert_eq!(&read(rule), rule);
        }
    }
}

#[test]
fn a_named_zone_follows_summer_time() {
    let day = |text: &str| text.parse::<Day>().unwrap();
    let offsets =
        Zone::Named("America/New_York".to_owned()).offsets((day("2026-01-01"), day("2026-12-31"))).unwrap();
    let behind = |date, hours: i64| {
        let written = i64::from(day(date).0) * MILLIS_PER_DAY + hours * HOUR;
        (offsets.instant(written) - written) / HOUR
    };
    let found =
        [behind("2026-03-08", 1), behind("2026-03-08", 3), behind("2026-11-01", 1), behind("2026-11-01", 2)];
    assert_eq!(found, [5, 4, 4, 5]);
}

#[test]
fn what_can_make_no_chain_says_why() {
    let mut draft = Draft::new(ZONED.snapshot.clone());
    draft.manifest.table_mut(LOGS[1]).unwrap().recipe.zone = None;
    draft.manifest.table_mut(ORDERS).unwrap().roles.date = None;
    let scope = crowdlens::analysis::Scope::new(draft.snapshot(), None, Progress::default());
    let many = format!("steps(1 DAY{}) > 1", ", log4".repeat(17));
    for (written, why) in [
        ("steps(1 DAY, log4, orders) > 1", "orders has no date column"),
        ("steps(1 DAY, users) > 1", "users is no activity table"),
        ("steps(1 DAY, log4, log6, SAME colour) > 1", "no column of log4 named \"colour\""),
        ("steps(1 DAY, log4, log6, SAME log4.item) > 1", "has none of log6"),
        ("steps(1 HOUR, log4, log6) > 1", "log6 has no time of day"),
        ("steps(1 WEEK, log4) > 1", "MINUTES, HOURS or DAYS"),
        ("steps(1 DAY, LATER log4) > 1", "none to be LATER than"),
        ("not_followed(log4)", "takes two steps"),
        ("not_followed(log4, log5)", "log4 says which time zone it is in, and log5 does not"),
        (&many, "limit of 16"),
    ] {
        let members =
            text::parse_rule(written, scope.snapshot.catalog()).and_then(|rule| scope.members(&rule));
        let message = members.unwrap_err().to_string();
        assert!(message.contains(why), "{written}: {message}");
    }
}

#[test]
fn links_that_are_kept_serve_any_range_of_dates() {
    let [date, kind, item] = columns(LOGS[0]);
    let is = |column, text| Filter::cell(column, Test::is(Some(Value::text(text))));
    let rare = |name| SequenceStep::new(LOGS[0], is(kind, name).and(is(item, "0")));
    let ranges = (0..4).flat_map(|first| (first..4).map(move |last| (first, last)));
    for (days, (first, last)) in (0..3).flat_map(|days| ranges.clone().map(move |range| (days, range))) {
        let range = DateRange::Between(FIRST_LOGGED.plus(first), FIRST_LOGGED.plus(last)).filter(date);
        let sequence = Sequence::new([SequenceStep::new(LOGS[0], range), rare("cart").later(), rare("buy")]);
        let funnel =
            crowdlens::analysis::Funnel { crowd: Rule::TRUE, sequence, limit: TimeLimit::days(days) };
        let fresh = Draft::new(LOGGED.snapshot.clone());
        let fresh = Snapshot::new(fresh.manifest, fresh.library, fresh.blobs, Default::default());
        let afresh = crowdlens::analysis::Scope::new(fresh, None, Progress::default()).ask(&funnel).unwrap();
        assert_eq!(LOGGED.scope(None).ask(&funnel).unwrap(), afresh);
        check(&LOGGED, &funnel.reached_rule(2), None);
    }
}
