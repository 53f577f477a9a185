//! Generated projects, held both as plain rows and as a snapshot.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::{Arc, LazyLock};

use crowdlens::analysis::{Question, Scope};
use crowdlens::model::*;
use crowdlens::table::{BLANK, Cells, Draft, Rows, Snapshot};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

pub const USERS: TableId = TableId(1);
pub const ORDERS: TableId = TableId(2);
const PRODUCTS: TableId = TableId(3);
pub const GENDER: ColumnId = ColumnId(10);
pub const CITY: ColumnId = ColumnId(11);
pub const AGE: ColumnId = ColumnId(12);
pub const TAGS: ColumnId = ColumnId(13);
/// Spans all 64 bits.
pub const BALANCE: ColumnId = ColumnId(14);
pub const BORN: ColumnId = ColumnId(15);
pub const DAY: ColumnId = ColumnId(20);
pub const CATEGORY: ColumnId = ColumnId(21);
pub const GMV: ColumnId = ColumnId(22);
pub const QUANTITY: ColumnId = ColumnId(23);
pub const ORDER: ColumnId = ColumnId(24);
pub const PRODUCT: ColumnId = ColumnId(25);
pub const LABELS: ColumnId = ColumnId(26);
/// `gmv * quantity`.
pub const REVENUE: ColumnId = ColumnId(27);
/// Looked up by product.
pub const DEPARTMENT: ColumnId = ColumnId(28);
const PRODUCT_KEY: ColumnId = ColumnId(30);
const PRODUCT_DEPARTMENT: ColumnId = ColumnId(31);

pub const FIRST_DAY: Day = Day(20_400);
pub const DAYS: i32 = 100;
pub const HOUR: i64 = 3_600_000;
/// 29 February 2000.
const LEAP_DAY: Day = Day(11_016);
pub const SAVED: [CrowdId; 2] = [CrowdId(1), CrowdId(3)];
pub const NAMED: [MeasureId; 2] = [MeasureId(2), MeasureId(4)];
pub const GENDERS: [&str; 4] = ["Male", "MALE", "female", "Other"];
pub const CATEGORIES: [&str; 6] = ["3C", "3c", "Books", "Beauty", "Toys", "cancelled"];
pub const TAG_CELLS: [&str; 5] = ["vip", "VIP, news", "news;b2b", "b2b, vip, b2b", "sale"];
pub const DEPARTMENTS: [&str; 3] = ["Home", "Garden", "Office"];

/// A few hundred users on both sides of two bucket edges.
pub static SPARSE: LazyLock<World> = LazyLock::new(|| {
    World::new(1, Vec::from_iter((0..60).chain(65_480..65_600).chain(131_030..131_110)), 1200, true)
});
/// Enough users in a bucket for slices and dense bitmaps to be chosen.
pub static DENSE: LazyLock<World> =
    LazyLock::new(|| World::new(2, Vec::from_iter(53_000..66_000), 22_000, false));

#[derive(Clone)]
pub struct Row {
    pub user: Option<u32>,
    pub time: i64,
    /// Blanks are absent.
    pub cells: BTreeMap<ColumnId, Value>,
}

pub struct World {
    /// In source order.
    pub rows: BTreeMap<TableId, Vec<Row>>,
    pub snapshot: Arc<Snapshot>,
}

/// Neighbours differ only in letter case.
pub fn uid(user: u32) -> String {
    format!("{}{}", ["u", "U"][user as usize % 2], (user / 2) ^ 0x5555)
}

impl World {
    pub fn scope(&self, as_of: Option<Day>) -> Scope {
        Scope::new(self.snapshot.clone(), as_of, Progress::default())
    }

    /// The second time, the engine goes by what it keeps for questions that come up again.
    pub fn ask_twice<Q: Question<Answer: PartialEq + Debug>>(
        &self,
        question: &Q,
        as_of: Option<Day>,
    ) -> Q::Answer {
        let [first, second] = [(); 2].map(|()| self.scope(as_of).ask(question).unwrap());
        assert_eq!(first, second);
        first
    }

    fn new(seed: u64, users: Vec<u32>, orders: usize, leaves_out_cancelled: bool) -> Self {
        let random = &mut StdRng::seed_from_u64(seed);
        let people =
            Vec::from_iter(users.iter().filter(|user| *user % 9 != 0).map(|user| person(random, *user)));
        let orders = Vec::from_iter((0..orders).map(|line| order_line(random, &users, line, orders)));
        let product = |number: usize| Row {
            user: None,
            time: 0,
            cells: [
                (PRODUCT_KEY, Value::text(number.to_string())),
                (PRODUCT_DEPARTMENT, Value::text(DEPARTMENTS[number % 3])),
            ]
            .into(),
        };
        let rows =
            BTreeMap::from([(USERS, people), (ORDERS, orders), (PRODUCTS, (0..40).map(product).collect())]);

        let mut draft = Draft::new(Snapshot::empty());
        draft.manifest.tables = tables(leaves_out_cancelled);
        let uids = Vec::from_iter((0..=*users.last().unwrap()).map(uid));
        draft.manifest.uids = draft.add_texts(&Dictionary::default(), uids.len(), |at| &uids[at]).unwrap();
        for (table, rows) in &rows {
            // Shrinking parts, so that some runs are merged and some are kept apart.
            let cuts = [0, 30, 80, 96, 100].map(|percent| rows.len() * percent / 100);
            let mut spellings = BTreeMap::new();
            cuts.windows(2).for_each(|cut| add(&mut draft, *table, &rows[cut[0]..cut[1]], &mut spellings));
        }
        // Each leads to the one before.
        for (name, text) in [
            ("Big", "SUM(orders.gmv) > 200"),
            ("Lately", "SUM(orders.gmv) FILTER (WHERE days_since(ds) < 30)"),
            ("Big or busy", "crowd('Big') XOR measure('Lately') > 50"),
            ("Weighed", "CASE WHEN crowd('Big or busy') THEN measure('Lately') / 3 ELSE age END"),
        ] {
            let before = draft.snapshot();
            match text::parse_rule(text, before.catalog()) {
                Ok(rule) => _ = draft.library.save_crowd(name, Definition::Rule(rule)),
                Err(_) => {
                    _ = draft.library.save_measure(name, text::parse_measure(text, before.catalog()).unwrap())
                }
            }
        }
        Self { rows, snapshot: draft.snapshot() }
    }
}

pub fn with_blanks(random: &mut StdRng, cells: Vec<(ColumnId, Value)>) -> BTreeMap<ColumnId, Value> {
    cells.into_iter().filter(|_| !random.random_bool(0.07)).collect()
}

fn one_of(random: &mut StdRng, texts: &[&str]) -> Value {
    Value::text(texts[random.random_range(0..texts.len())])
}

fn person(random: &mut StdRng, user: u32) -> Row {
    let balance =
        [i64::MAX, -i64::MAX, 0, random.random_range(-i64::MAX..i64::MAX), random.random_range(-5..5)];
    let cells = vec![
        (GENDER, one_of(random, &GENDERS)),
        (CITY, Value::text(format!("City {}", random.random_range(0..400)))),
        (AGE, Value::number(random.random_range(18..73))),
        (TAGS, one_of(random, &TAG_CELLS)),
        (BORN, Value::Day(LEAP_DAY.plus(random.random_range(-2..3) * random.random_range(0..900)))),
        (BALANCE, Value::number(balance[random.random_range(0..5)])),
    ];
    Row { user: Some(user), time: 0, cells: with_blanks(random, cells) }
}

fn order_line(random: &mut StdRng, users: &[u32], line: usize, lines: usize) -> Row {
    let user = users[random.random_range(0..users.len()).min(random.random_range(0..users.len()))];
    let cents: i128 = match random.random_range(0..100) {
        0..10 => 0,
        10..25 => random.random_range(-3000..0),
        25..55 => random.random_range(1..5) * 1000,
        // Only one bucket has amounts that overflow narrow lanes.
        55 if user >= 65_536 => random.random_range(0..1 << 40),
        56 if user >= 65_536 => (1 << 30) - 4000,
        _ => random.random_range(1..20_000),
    };
    // The first lines come in any order, and the last ones after all the rest.
    let is_late = line * 100 >= lines * 80;
    let day = if is_late { (line * DAYS as usize / lines) as i32 } else { random.random_range(0..80) };
    let cells = vec![
        (DAY, Value::Day(FIRST_DAY.plus(day))),
        (CATEGORY, one_of(random, &CATEGORIES)),
        (GMV, Value::Number(Decimal::new(cents, 2))),
        (QUANTITY, Value::number(random.random_range(1..5))),
        (ORDER, Value::text(format!("o{user}-{}", random.random_range(0..4)))),
        (PRODUCT, Value::number(random.random_range(0..45))),
        (LABELS, one_of(random, &TAG_CELLS)),
    ];
    let mut cells = with_blanks(random, cells);
    if is_late {
        cells.insert(DAY, Value::Day(FIRST_DAY.plus(day)));
    }
    let number = |column| cells.get(&column).and_then(Value::as_number);
    let revenue = number(GMV)
        .zip(number(QUANTITY))
        .map(|(gmv, quantity)| Decimal::new(gmv.units() * quantity.units(), 2));
    let department = number(PRODUCT)
        .filter(|product| product.units() < 40)
        .map(|product| DEPARTMENTS[product.units() as usize % 3]);
    cells.extend(revenue.map(|revenue| (REVENUE, Value::Number(revenue))));
    cells.extend(department.map(|department| (DEPARTMENT, Value::text(department))));
    Row {
        user: Some(user).filter(|_| !random.random_bool(0.05)),
        time: [BLANK, 0, 9 * HOUR, 24 * HOUR - 1][random.random_range(0..4)],
        cells,
    }
}

fn tables(leaves_out_cancelled: bool) -> Vec<Table> {
    let (money, key) = (ValueType::Number { scale: 2 }, ValueType::Text { keep_case: true });
    let table = |id, name, kind, columns: &[(ColumnId, &str, ValueType)]| {
        let columns =
            columns.iter().map(|(id, name, value_type)| Column::new(*id, *name, *value_type, Origin::Stored));
        Table { columns: columns.collect(), ..Table::new(id, name, kind) }
    };
    let users = [
        (GENDER, "gender", ValueType::TEXT),
        (CITY, "city", ValueType::TEXT),
        (AGE, "age", ValueType::COUNT),
        (TAGS, "tags", ValueType::Tags),
        (BALANCE, "balance", ValueType::COUNT),
        (BORN, "born", ValueType::Date),
    ];
    let orders = [
        (DAY, "ds", ValueType::Date),
        (CATEGORY, "category", ValueType::TEXT),
        (GMV, "gmv", money),
        (QUANTITY, "quantity", ValueType::COUNT),
        (ORDER, "order_id", key),
        (PRODUCT, "product", ValueType::COUNT),
        (LABELS, "labels", ValueType::Tags),
    ];
    let mut orders = table(ORDERS, "orders", TableKind::Activity, &orders);
    let product = Formula::column(GMV).apply(Operator::Multiply, Formula::column(QUANTITY));
    orders.columns.push(Column::new(REVENUE, "revenue", money, Origin::Computed(product)));
    let looked_up = Origin::LookedUp { key: PRODUCT, column: PRODUCT_DEPARTMENT };
    orders.columns.push(Column::new(DEPARTMENT, "department", ValueType::TEXT, looked_up));
    orders.roles = Roles { date: Some(DAY), amount: Some(GMV), order: Some(ORDER), ..Roles::default() };
    if leaves_out_cancelled {
        orders.sales = Filter::cell(QUANTITY, Test::is(Some(Value::number(2)))).negated();
        orders.counted = Filter::cell(CATEGORY, Test::is(Some(Value::text("cancelled")))).negated();
    }
    let products = [(PRODUCT_KEY, "product", key), (PRODUCT_DEPARTMENT, "department", ValueType::TEXT)];
    let mut products = table(PRODUCTS, "products", TableKind::Lookup, &products);
    products.roles.key = Some(PRODUCT_KEY);
    vec![table(USERS, "users", TableKind::Users, &users), orders, products]
}

pub fn add(
    draft: &mut Draft,
    id: TableId,
    rows: &[Row],
    spellings: &mut BTreeMap<ColumnId, BTreeMap<String, i64>>,
) {
    let mut table = draft.manifest.table(id).unwrap().clone();
    let mut batch = Rows {
        users: rows.iter().map(|row| row.user.map_or(UserId::NONE, UserId)).collect(),
        times: Some(Cells::from_values(&Vec::from_iter(rows.iter().map(|row| row.time)))),
        columns: Vec::new(),
    };
    for column in table.columns.iter_mut().filter(|column| column.origin == Origin::Stored) {
        let (known, mut new) = (spellings.entry(column.id).or_default(), Vec::new());
        let cells = Vec::from_iter(rows.iter().map(|row| match row.cells.get(&column.id) {
            None => BLANK,
            Some(Value::Number(number)) => number.units() as i64,
            Some(Value::Day(day)) => day.0.into(),
            Some(Value::Text(text)) => {
                let next = known.len() as i64;
                *known.entry(text.clone()).or_insert_with(|| {
                    new.push(text.as_str());
                    next
                })
            }
        }));
        column.spellings = draft.add_texts(&column.spellings, new.len(), |at| new[at]).unwrap();
        batch.columns.push((column.id, Cells::from_values(&cells)));
    }
    *draft.manifest.table_mut(id).unwrap() = table;
    draft.add_rows(id, vec![batch], &Progress::default()).unwrap();
}
