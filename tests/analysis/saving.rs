//! Tables and pictures leave the window whole, and users' text stays text.

use std::path::Path;

use calamine::Reader;

use crate::projects::{ORDERS, Opened, open, sample, tiny};

fn save(window: &mut Opened, card: &str, how: &str, path: &Path) {
    window.clicks(&[&format!("Copy or save {card}"), how]);
    window.type_in("Path to save to", path.to_str().unwrap());
    window.click("Save the file");
}

fn lines(path: &Path) -> Vec<String> {
    std::fs::read_to_string(path).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn a_table_is_saved_with_no_formula_in_it() {
    let mut window = tiny();
    let (csv, xlsx) = (window.path("cities.csv"), window.path("cities.xlsx"));
    window.click("Profile");
    save(&mut window, "city", "Save as CSV…", &csv);
    assert_eq!(lines(&csv)[1], "Leeds,3,50.00");
    assert!(lines(&csv).iter().any(|line| line.starts_with("'=York,1,")));
    window.expect("An apostrophe keeps 1 cell from running as a formula");

    save(&mut window, "city", "Save as Excel…", &xlsx.with_extension(""));
    let mut book: calamine::Xlsx<_> = calamine::open_workbook(&xlsx).unwrap();
    let sheet = book.worksheet_range_at(0).unwrap().unwrap();
    assert!(sheet.rows().any(|row| row[0] == "=York" && row[1] == 1.0));
}

#[test]
fn a_file_is_replaced_only_when_asked_and_a_bad_path_is_explained() {
    let mut window = tiny();
    let (path, astray) = (window.path("orders.csv"), window.path("no such folder/orders.csv"));
    std::fs::write(&path, "precious").unwrap();
    save(&mut window, "Orders", "Save as CSV…", &path);
    window.expect("There is already a file of that name");
    assert_eq!(lines(&path), ["precious"]);
    window.click("Replace it");
    assert!(lines(&path)[1].starts_with("15 Mar 2026,5,8,555.00,111.0"));

    save(&mut window, "Orders", "Save as CSV…", &astray);
    assert!(!astray.exists() && window.shows("Save the file"));
    assert!(window.labels().iter().any(|label| label.contains("no such folder") && !label.ends_with(".csv")));
}

#[test]
fn segments_add_up_to_all_spend_with_those_who_only_returned() {
    let orders = format!("{ORDERS}A10,gus,2026-03-15,Books,1,-7.50\n");
    let mut window = open(&[("orders.csv", &orders)], &[]);
    let path = window.path("segments.csv");
    window.click("Value");
    save(&mut window, "Segments", "Save as CSV…", &path);
    let spend = |line: &String| line.split(',').nth(2).unwrap().parse::<f64>().unwrap();
    assert_eq!(lines(&path)[1..].iter().map(spend).sum::<f64>(), 547.5);
}

#[test]
fn figures_are_copied_with_tabs() {
    let mut window = tiny();
    window.clicks(&["Activity", "Copy or save Breakdown"]);
    let copied = window.copied_by("Copy the figures");
    let expected =
        ["category\tUsers (UV)\tRows (PV)\tSum of gmv", "Food\t4\t4\t320.00", "Books\t3\t6\t235.00"];
    assert_eq!(Vec::from_iter(copied.lines()), expected);
}

#[test]
fn a_saved_table_has_the_rows_that_the_card_leaves_out() {
    let mut window = sample();
    let path = window.path("provinces.csv");
    window.click("Profile");
    window.expect("8 of 12");
    save(&mut window, "province", "Save as CSV…", &path);
    assert_eq!(lines(&path).len(), 1 + 12);
}

#[test]
fn saved_members_keep_their_order_and_leave_out_those_never_contacted() {
    let mut window = tiny();
    let (project, path) = (window.project(), window.path("members.csv"));
    let readers = project.snapshot().library.crowd_named("Readers").unwrap().id;
    project
        .edit(|draft| {
            draft.library.campaigns.never_contact = Some(readers);
            Ok(())
        })
        .unwrap();
    window.click("Members");
    save(&mut window, "Members", "Save as CSV…", &path);
    let uids = Vec::from_iter(lines(&path).iter().map(|line| line[..3].to_owned()));
    assert_eq!(uids, ["uid", "dan", "eve", "fay"]);
    window.expect("Never contact leaves out 3 rows");
}

#[test]
fn a_picture_holds_the_whole_card_in_a_short_window() {
    let mut window = tiny();
    window.click("Value");
    let mut picture = |height: f32| {
        let path = window.path(&format!("{height}.png"));
        window.harness.set_size([1280.0, height].into());
        window.settle();
        save(&mut window, "Scores", "Save as a picture…", &path);
        image::open(path).unwrap().into_rgb8()
    };
    let (whole, scrolled) = (picture(1000.0), picture(330.0));
    assert!(whole.width() > 1300 && whole.height() > 660);
    let colors = std::collections::HashSet::<_>::from_iter(whole.pixels());
    assert!(colors.len() > 100, "text and shaded cells give many colours");
    assert!(whole == scrolled);
}

#[test]
fn a_picture_is_titled_with_its_crowd_and_dates() {
    let mut window = tiny();
    window.click("Activity");
    // The same users and rows each time, so only the title can differ.
    let mut picture = |name: &str, crowd: &str, clicks: &[&str]| {
        let path = window.path(name);
        window.set_crowd(crowd);
        window.clicks(clicks);
        save(&mut window, "Totals", "Save as a picture…", &path);
        image::open(path).unwrap().into_rgb8()
    };
    let first = picture("first.png", "age > 1", &[]);
    let renamed = picture("renamed.png", "age > 2", &[]);
    let redated = picture("redated.png", "age > 2", &["Dates: *", "Last 90 days"]);
    for (before, after) in [(&first, &renamed), (&renamed, &redated)] {
        let changed = before.enumerate_pixels().filter(|(x, y, pixel)| after.get_pixel(*x, *y) != *pixel);
        assert!(changed.map(|(_, y, _)| y).max().is_some_and(|lowest| lowest < 170));
    }
}
