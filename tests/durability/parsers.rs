//! Feeds any bytes to the parsers that we wrote. The fuzzer calls these too.

use std::sync::{Arc, LazyLock};

use crowdlens::analysis::{Count, Report, Scope, Totals};
use crowdlens::bits::Bucket;
use crowdlens::model::recipe::{DateOrder, DecimalMark};
use crowdlens::model::{BlobId, Decimal, Origin, Progress, Result, Rule, limits, text};
use crowdlens::project::definitions::{Definitions, StandIns};
use crowdlens::project::importing::{self, Choices, Source, cell};
use crowdlens::table::{Blobs, Draft, Snapshot};

const CUSTOMERS: &str = "uid,gender,age\nann,Female,34\nbob,Male,28\ncy,male,\n";
const ORDERS: &str =
    "uid,order_id,ds,category,gmv\nann,o1,2026-10-05,Books,100.00\nbob,o2,2026-11-30,3C,-9.50\n";

static SHOP: LazyLock<Arc<Snapshot>> = LazyLock::new(|| {
    let sources = [("customers.csv", CUSTOMERS), ("orders.csv", ORDERS)];
    imported(sources.map(|(name, text)| Source::from_bytes(name, text.as_bytes().to_vec())).to_vec()).unwrap()
});

fn imported(sources: Vec<Source>) -> Result<Arc<Snapshot>> {
    let base = Snapshot::empty();
    let parts = importing::group(&base.manifest, sources, &Choices::default());
    Ok(importing::prepare(base, &parts, &Progress::default(), |_, _| {})?.draft.snapshot())
}

fn scope(snapshot: &Arc<Snapshot>) -> Scope {
    Scope::new(snapshot.clone(), None, Progress::default())
}

/// What parses must print as text that means the same, and be answered or refused.
pub fn crowd_text(bytes: &[u8]) {
    let (written, catalog) = (String::from_utf8_lossy(bytes), SHOP.catalog());
    match text::parse_rule(&written, catalog) {
        Ok(rule) => {
            assert_eq!(text::parse_rule(&text::print_rule(&rule, catalog), catalog).as_ref(), Ok(&rule));
            assert!(!crowdlens::words::sentence(&rule, catalog, SHOP.manifest.latest_day()).is_empty());
            assert!(scope(&SHOP).ask(&Count(rule)).ok() <= Some(3));
        }
        Err(error) => assert!(!text::point_at(&error, &written).is_empty()),
    }
    if let Ok(measure) = text::parse_measure(&written, catalog) {
        assert_eq!(
            text::parse_measure(&text::print_measure(&measure, catalog), catalog).as_ref(),
            Ok(&measure)
        );
        let report = scope(&SHOP).ask(&Report { by: vec![measure], ..Report::default() });
        assert!(report.ok().is_none_or(|report| report.by.concat().len() <= 3));
    }
}

/// What loads must leave crowds that can be counted or refused.
pub fn definitions(bytes: &[u8]) {
    let Ok(file) = Definitions::parse(&String::from_utf8_lossy(bytes), "file.toml".as_ref()) else { return };
    let mut draft = Draft::new(SHOP.clone());
    if file.load(&mut draft, &StandIns::new()).is_ok() {
        for saved in &draft.library.crowds {
            assert!(scope(&draft.snapshot()).ask(&Count(Rule::saved(saved.id))).ok() <= Some(3));
        }
    }
}

/// What imports must read back with the rows that it says it has.
pub fn files(bytes: &[u8]) {
    let Ok(snapshot) = imported(vec![Source::from_bytes("file.csv", bytes.to_vec())]) else { return };
    for table in &snapshot.manifest.tables {
        assert_eq!(scope(&snapshot).ask(&Totals(table.id)).unwrap().all.rows, table.rows());
    }
}

/// Each way of reading a cell must take or refuse it, and the quick ways must agree with the full ones.
pub fn cells(bytes: &[u8]) {
    let written = String::from_utf8_lossy(bytes);
    let short = cell::Short::at(&[written.as_bytes(), &[b'9'; 16]].concat(), written.len());
    for (mark, byte) in [(DecimalMark::Point, b'.'), (DecimalMark::Comma, b',')] {
        let (plain, full) = (cell::plain_number(written.as_bytes(), byte), cell::number(&written, mark));
        assert!(short.number(byte).is_none_or(|number| Some(number) == plain));
        if let Some((units, decimals)) = plain.filter(|(_, decimals)| *decimals <= limits::MAX_SCALE) {
            assert_eq!(full.map(|number| number.value), Some(Decimal::new(units.into(), decimals)));
        }
    }
    let text = cell::text(&written);
    for order in [DateOrder::DayFirst, DateOrder::MonthFirst] {
        if let Some(moment) = cell::date(text, order) {
            assert_eq!(moment.day.to_string().parse(), Ok(moment.day));
            assert!(moment.in_the_past(text).day <= moment.day);
        }
    }
    let key = cell::key(&written);
    if short.fits() && short.is_plain_key() && cell::is_bare(written.as_bytes()) {
        assert_eq!(key.as_deref(), Some(&*written));
    }
    assert!(cell::tags(&written).len() <= 2 * written.len());
}

/// Answers every request for a blob with the same bytes, as if their checksum had matched.
struct Everywhere(Arc<Vec<u8>>);

impl Blobs for Everywhere {
    fn read(&self, _: BlobId) -> Result<Arc<Vec<u8>>> {
        Ok(self.0.clone())
    }
}

/// What decodes must have the length that the manifest gives it.
pub fn segments(bytes: &[u8]) {
    let blobs = Arc::new(Everywhere(Arc::new(bytes.to_vec())));
    let snapshot = Snapshot::new(SHOP.manifest.clone(), SHOP.library.clone(), blobs, Arc::default());
    assert!(snapshot.texts(&snapshot.manifest.uids).ok().is_none_or(|uids| uids.iter().count() == 3));
    for table in &snapshot.manifest.tables {
        assert!(
            snapshot
                .row_users(table)
                .ok()
                .is_none_or(|users| users.bucket(Bucket(0)).places().len() as u64 == table.rows())
        );
        for column in table.columns.iter().filter(|column| column.origin == Origin::Stored) {
            let cells =
                snapshot.written_column(column.id).map(|data| data.cells.bucket(Bucket(0)).to_values());
            assert!(cells.ok().is_none_or(|cells| cells.len() as u64 == table.rows()));
        }
    }
}
