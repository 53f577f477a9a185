//! Times the window on the benchmark workload, from an input to the frame that holds every new figure.
//!
//! `cargo bench --bench window -- PROJECT`. It replaces the crowd on show in that project. Layout and
//! tessellation are timed; the graphics card's share is not.

#![allow(clippy::unwrap_used)]

#[path = "../tests/window/support.rs"]
mod support;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crowdlens::model::text::parse_rule;
use crowdlens::ui::view::Command;
use eframe::egui::vec2;
use support::Window;

const ROUNDS: usize = 21;

fn crowd(days: usize) -> String {
    format!(
        "gender = 'Male' AND province IN ('Guangdong', 'Beijing') \
         AND SUM(orders.gmv) FILTER (WHERE days_since(ds) < {days} AND category = '3C') > 20 AND age > 20"
    )
}

fn time(window: &mut Window, name: &str, mut input: impl FnMut(&mut Window, usize)) {
    let (mut totals, mut frames) = (Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        let before = window.crowd();
        input(window, round);
        let start = Instant::now();
        while window.crowd() == before {
            window.harness.step();
            assert!(start.elapsed() < Duration::from_secs(5), "{name} changed nothing");
        }
        loop {
            while window.harness.state().is_answering() {
                std::thread::sleep(Duration::from_micros(100));
            }
            let frame = Instant::now();
            window.harness.step();
            frames.push(frame.elapsed());
            if !window.harness.state().is_answering() {
                break;
            }
        }
        let shapes = window.harness.output().shapes.clone();
        std::hint::black_box(window.harness.ctx.tessellate(shapes, 1.0));
        totals.push(start.elapsed());
    }
    totals.sort();
    frames.sort();
    let (median, slowest, frame) = (totals[ROUNDS / 2], totals[ROUNDS - 1], frames[frames.len() / 2]);
    println!("{name:<20} median {median:>8.1?}   slowest {slowest:>8.1?}   one frame {frame:>8.1?}");
}

fn main() {
    let Some(project) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        return println!("Give the workload's project: cargo bench --bench window -- PROJECT");
    };
    let home = tempfile::tempdir().unwrap();
    let window = &mut Window::open(home.path(), &[PathBuf::from(project)]);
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

    time(window, "new range of dates", |window, round| {
        let rule = parse_rule(&crowd(31 + round), window.project().snapshot().catalog()).unwrap();
        window.harness.state().send(Command::SetCrowd(rule));
    });
}
