//! Small projects, opened in the window.

use std::ops::{Deref, DerefMut};
use std::path::PathBuf;

use crowdlens::model::{Progress, text};
use crowdlens::project::Project;
use crowdlens::project::importing::{Choices, Source};

use tempfile::TempDir;

use crate::support::Window;

pub const CUSTOMERS: &str = "\
customer_id,gender,city,age
ann,Female,Leeds,31
bob,Male,Leeds,45
cat,Female,York,28
dan,Male,=York,52
eve,Female,Leeds,39
fay,Female,,60
";

/// Fay never orders, and Bob's last order is a return. The data covers January to 15 March.
pub const ORDERS: &str = "\
order_id,customer_id,order_date,category,quantity,gmv
A1,ann,2026-01-01,Books,1,10.00
A1,ann,2026-01-01,Food,2,20.00
A2,bob,2026-01-10,Books,1,100.00
A3,cat,2026-01-20,Food,3,30.00
A4,ann,2026-02-05,Books,1,40.00
A5,ann,2026-02-06,Books,4,50.00
A6,dan,2026-02-14,Food,1,200.00
A7,cat,2026-03-02,Books,2,60.00
A8,eve,2026-03-10,Food,1,70.00
A9,bob,2026-03-15,Books,1,-25.00
";

pub struct Opened {
    // Before the folder, so that the project is closed before it is deleted.
    window: Window,
    home: TempDir,
}

/// `crowds` are saved under their names.
pub fn open(files: &[(&str, &str)], crowds: &[(&str, &str)]) -> Opened {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("shop.crowdlens");
    let sources = Vec::from_iter(files.iter().map(|(name, text)| Source::from_bytes(name, text.as_bytes())));
    let (project, _) =
        Project::import_at(&path, &sources, &Choices::default(), &Progress::default()).unwrap();
    for (name, crowd) in crowds {
        project.save_crowd(name, &text::parse_rule(crowd, project.snapshot().catalog()).unwrap()).unwrap();
    }
    drop(project);
    let mut window = Window::open(home.path(), &[path]);
    // Tall enough for every card, since one that is out of view has no figures.
    window.harness.set_size([1440.0, 1760.0].into());
    window.settle();
    Opened { window, home }
}

pub fn tiny() -> Opened {
    let crowds = [
        ("Women", "gender = 'Female'"),
        ("Readers", "COUNT(orders.*) FILTER (WHERE category = 'Books') > 0"),
    ];
    open(&[("customers.csv", CUSTOMERS), ("orders.csv", ORDERS)], &crowds)
}

pub fn sample() -> Opened {
    let [customers, orders] = crowdlens::sample::shop();
    let crowds = [
        ("Big spenders", "SUM(orders.gmv) > 2000"),
        ("Lately", "COUNT(orders.*) FILTER (WHERE days_since(order_date) < 60) > 0"),
        ("South", "province IN ('Guangdong', 'Fujian')"),
    ];
    open(&[("customers.csv", &customers), ("orders.csv", &orders)], &crowds)
}

impl Opened {
    /// Much of a tab is out of view, and takes a few passes to scroll to.
    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.find(label).scroll_to_me();
        self.harness.run_steps(2);
        self.window.click(label);
    }

    #[track_caller]
    pub fn clicks(&mut self, labels: &[&str]) {
        for label in labels {
            self.click(label);
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }
}

impl Deref for Opened {
    type Target = Window;

    fn deref(&self) -> &Window {
        &self.window
    }
}

impl DerefMut for Opened {
    fn deref_mut(&mut self) -> &mut Window {
        &mut self.window
    }
}
