//! Feeds any bytes to the parsers that we wrote. The fuzzer calls these too.

use std::sync::{Arc, LazyLock};

use crowdlens::import::{self, Choices, Source};
use crowdlens::model::{BlobId, Origin, Progress, Result, text};
use crowdlens::query::{Count, Scope, Totals};
use crowdlens::table::{Blobs, Snapshot};

const CUSTOMERS: &str = "uid,gender,age\nann,Female,34\nbob,Male,28\ncy,male,\n";
const ORDERS: &str =
    "uid,order_id,ds,category,gmv\nann,o1,2026-10-05,Books,100.00\nbob,o2,2026-11-30,3C,-9.50\n";

static SHOP: LazyLock<Arc<Snapshot>> = LazyLock::new(|| {
    let sources = [("customers.csv", CUSTOMERS), ("orders.csv", ORDERS)];
    imported(sources.map(|(name, text)| Source::from_bytes(name, text.as_bytes().to_vec())).to_vec()).unwrap()
});

fn imported(sources: Vec<Source>) -> Result<Arc<Snapshot>> {
    let base = Snapshot::empty();
    let parts = import::group(&base.manifest, sources, &Choices::default());
    Ok(import::prepare(base, &parts, &Progress::default(), |_, _| {})?.draft.snapshot())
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
            assert!(!text::words::sentence(&rule, catalog, SHOP.manifest.latest_day()).is_empty());
            assert!(scope(&SHOP).ask(&Count(rule)).ok() <= Some(3));
        }
        Err(error) => assert!(!text::point_at(&error, &written).is_empty()),
    }
}

/// What imports must read back with the rows that it says it has.
pub fn files(bytes: &[u8]) {
    let Ok(snapshot) = imported(vec![Source::from_bytes("file.csv", bytes.to_vec())]) else { return };
    for table in &snapshot.manifest.tables {
        assert_eq!(scope(&snapshot).ask(&Totals(table.id)).unwrap().all.rows, table.rows());
    }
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
                .is_none_or(|users| users.bucket(0).places().len() as u64 == table.rows())
        );
        for column in table.columns.iter().filter(|column| column.origin == Origin::Stored) {
            let cells = snapshot.column(column.id).map(|data| data.cells.bucket(0).to_values());
            assert!(cells.ok().is_none_or(|cells| cells.len() as u64 == table.rows()));
        }
    }
}
