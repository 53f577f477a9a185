//! Times the window on either benchmark workload, from an input to the frame that holds every new figure.
//!
//! `cargo bench --bench window -- PROJECT`. It replaces the crowd on show in that project. Layout and
//! tessellation are timed; the graphics card's share is not.

#![allow(clippy::unwrap_used)]

#[path = "../tests/window/support.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crowdlens::model::Progress;
use crowdlens::model::text::parse_rule;
use crowdlens::project::Project;
use crowdlens::project::importing::{Choices, Source};
use crowdlens::ui::Command;
use crowdlens::ui::work::Tab;
use eframe::egui::vec2;
use support::Window;

const ROUNDS: usize = 21;
const IDLE: Duration = Duration::from_secs(2);

fn crowd(days: usize) -> String {
    format!(
        "gender = 'Male' AND province IN ('Guangdong', 'Beijing') \
         AND SUM(orders.gmv) FILTER (WHERE days_since(ds) < {days} AND category = '3C') > 20 AND age > 20"
    )
}

/// From now until the frame that holds every answer. Also gives how long that frame took.
fn until_complete(window: &mut Window, has_begun: impl Fn(&Window) -> bool) -> (Duration, Duration) {
    let start = Instant::now();
    window.harness.step();
    while !has_begun(window) {
        window.harness.step();
        assert!(start.elapsed() < Duration::from_secs(5), "the input changed nothing");
    }
    loop {
        while window.harness.state().is_answering() {
            std::thread::sleep(Duration::from_micros(100));
        }
        let frame = Instant::now();
        window.harness.step();
        if !window.harness.state().is_answering() {
            let shapes = window.harness.output().shapes.clone();
            std::hint::black_box(window.harness.ctx.tessellate(shapes, 1.0));
            return (start.elapsed(), frame.elapsed());
        }
    }
}

fn time(window: &mut Window, name: &str, mut input: impl FnMut(&mut Window, usize)) {
    let round = |round| {
        let before = window.crowd();
        input(window, round);
        let times = until_complete(window, |window| window.crowd() != before);
        // A hand rests between clicks, though not during a drag.
        if window.harness.ctx.dragged_id().is_none() {
            window.settle();
        }
        times
    };
    let (mut totals, mut frames): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
    totals.sort();
    frames.sort();
    let (median, slowest, frame) = (totals[ROUNDS / 2], totals[ROUNDS - 1], frames[ROUNDS / 2]);
    println!("{name:<36} median {median:>8.1?}   slowest {slowest:>8.1?}   one frame {frame:>8.1?}");
}

fn set_crowd(window: &mut Window, crowd: &str) {
    let rule = parse_rule(crowd, window.project().snapshot().catalog()).unwrap();
    window.harness.state().send(Command::SetCrowd(rule));
}

/// A crowd that is new for each tab's place and each round.
type NewCrowd = (&'static str, fn(usize, usize) -> String);

const OF_WORKLOAD: [NewCrowd; 2] = [
    ("a new million", |place, round| {
        let provinces = "('Guangdong', 'Beijing', 'Shanghai', 'Zhejiang', 'Jiangsu')";
        format!(
            "gender = 'Male' AND province IN {provinces} AND age BETWEEN {} AND {}",
            18 + place,
            40 + round
        )
    }),
    ("a new 4 million", |place, round| {
        format!("age BETWEEN {} AND {} AND SUM(orders.gmv) <> {round}.01", 18 + place, 30 + place + round % 7)
    }),
];
const OF_EXPORTS: [NewCrowd; 1] =
    [("half of the buyers", |place, round| format!("SUM(lines.gmv) > {}.{place}", 150 + round))];

/// Each tab as it is first opened after a pause, and then for new crowds.
fn time_tabs(window: &mut Window, crowds: &[NewCrowd]) {
    for (place, &tab) in Tab::ALL.iter().enumerate() {
        std::thread::sleep(IDLE);
        window.harness.state().send(Command::change(move |workspace| workspace.tab = tab));
        let (first, _) = until_complete(window, |_| true);
        println!("{:<36} {first:>15.1?}", format!("{}, first opened", tab.name()));
        for (name, crowd) in crowds {
            time(window, &format!("{}, {name}", tab.name()), |window, round| {
                set_crowd(window, &crowd(place, round))
            });
        }
    }
}

/// Until every figure is on screen.
fn time_starting(name: &str, home: &Path, project: PathBuf) -> Window {
    let start = Instant::now();
    let window = Window::open(home, &[project]);
    println!("{name:<36} {:>15.1?}", start.elapsed());
    window
}

fn main() {
    let Some(project) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        return println!("Give the workload's project: cargo bench --bench window -- PROJECT");
    };
    let home = tempfile::tempdir().unwrap();
    let small = home.path().join("sample.crowdlens");
    let sources = crowdlens::sample::FILES.map(|(name, bytes)| Source::from_bytes(name, bytes));
    Project::import_at(&small, &sources, &Choices::default(), &Progress::default()).unwrap();
    time_starting("starting on the sample", home.path(), small);
    let window = &mut time_starting("starting on the workload", home.path(), project.into());
    window.send(Command::change(|workspace| workspace.tab = Tab::Overview));
    if window.project().snapshot().manifest.tables.iter().any(|table| table.name == "lines") {
        return time_tabs(window, &OF_EXPORTS);
    }
    window.set_crowd(&crowd(30).replace(" AND age > 20", ""));

    let handle = window.find("Threshold").rect().center();
    window.harness.drag_at(handle);
    window.settle();
    time(window, "drag a threshold", |window, round| {
        window.harness.hover_at(handle + vec2(8.0 * (round + 1) as f32, 0.0))
    });
    window.harness.drop_at(handle);
    window.set_crowd(&crowd(30));

    // Each round ticks or unticks one of five, in an order that never gives the same set twice.
    let labels = window.labels();
    let provinces = &labels[labels.iter().position(|label| label == "Guangdong").unwrap()..][1..6];
    let provinces = Vec::from_iter(provinces.iter().filter(|label| !label.ends_with('…')));
    time(window, "tick a value", |window, round| {
        let province = provinces[(round + 1).trailing_zeros() as usize % provinces.len()];
        use egui_kittest::kittest::Queryable;
        window.harness.get_by_role_and_label(eframe::egui::Role::CheckBox, province).click_accesskit();
    });

    time(window, "new range of dates", |window, round| set_crowd(window, &crowd(31 + round)));
    time_tabs(window, &OF_WORKLOAD);
}
