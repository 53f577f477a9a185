//! Cards are pinned, follow the data, and leave as a page and a workbook.

use std::io::Read;
use std::path::{Path, PathBuf};

use calamine::{Data, Reader};
use crowdlens::model::{Day, Error, Progress};
use crowdlens::project::BoardRun;
use crowdlens::project::importing::{Choices, Source};
use crowdlens::ui::work::Tab;
use eframe::egui::{Key, Modifiers};

use crate::projects::{ORDERS, Opened, open, sample, tiny};

const BOARD: &str = "Weekly review";

fn pin(window: &mut Opened, card: &str) {
    window.clicks(&[&format!("Copy or save {card}"), "Pin to a board…", "Pin the card"]);
}

fn titles(window: &Opened) -> Vec<String> {
    window.project().snapshot().library.boards[0].pins.iter().map(|pin| pin.title.clone()).collect()
}

/// The page's text, and the workbook's path.
fn written(window: &Opened) -> (String, PathBuf) {
    let paths = window.project().write_board(BOARD, &BoardRun::default(), &Progress::default()).unwrap();
    (std::fs::read_to_string(&paths[0]).unwrap(), paths[1].clone())
}

fn sheets(path: &Path) -> Vec<(String, Vec<Vec<Data>>)> {
    let mut book: calamine::Xlsx<_> = calamine::open_workbook(path).unwrap();
    let sheets = book.worksheets().into_iter();
    sheets.map(|(name, cells)| (name, cells.rows().map(<[Data]>::to_vec).collect())).collect()
}

/// The XML of each of a workbook's parts whose name starts so.
fn parts(path: &Path, start: &str) -> Vec<String> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap();
    let mut texts = Vec::new();
    for at in 0..zip.len() {
        let (mut part, mut text) = (zip.by_index(at).unwrap(), String::new());
        part.read_to_string(&mut text).unwrap();
        texts.extend(text.contains(start).then_some(text));
    }
    texts
}

#[test]
fn a_board_follows_the_data_and_is_written_again_where_it_was() {
    let mut window = tiny();
    window.clicks(&["Pin the headline figures", "Pin the card", "Boards"]);
    window.expect("Total gmv 555.00; ↑ 8.8% from 510.00");
    window.clicks(&["Change since: *", "a month before"]);
    window.expect("Total gmv 555.00; ↑ 23.3% from 450.00");
    window.press(Modifiers::COMMAND, Key::Z);

    std::fs::create_dir(window.path("out")).unwrap();
    window.click("Save the board…");
    let folder = window.path("out");
    window.type_in("Folder", folder.to_str().unwrap());
    window.type_in("File name", "Monday {date}");
    window.click("Save");
    let page = folder.join(format!("Monday {}.html", Day::today()));
    assert!(std::fs::read_to_string(&page).unwrap().contains("555.00"));

    let next_week = format!("{ORDERS}A10,fay,2026-03-22,Food,1,45.00\n");
    let source = Source::from_bytes("orders.csv", next_week.as_bytes());
    window.project().import(&[source], &Choices::default(), &Progress::default()).unwrap();
    window.wait_for("Total gmv 600.00; ↑ 8.1% from 555.00");
    let (text, workbook) = written(&window);
    assert!(text.contains("As of 22 Mar 2026") && text.contains("↑ 8.1% from 555.00"));
    assert_eq!(workbook, page.with_extension("xlsx"));
    let total = sheets(&workbook).remove(1).1.into_iter().find(|row| row[0] == "Total gmv").unwrap();
    assert_eq!(total[1..4], [600.0, 555.0, 8.11 / 100.0].map(Data::Float));

    // What someone has added to it since is not lost.
    std::fs::write(&page, "with my remarks").unwrap();
    let again = window.project().write_board(BOARD, &BoardRun::default(), &Progress::default());
    assert_eq!(again, Err(Error::FileExists(page)));
}

#[test]
fn cards_are_ordered_worded_and_explored() {
    let mut window = tiny();
    window.set_crowd("gender = 'Female'");
    window.clicks(&["Dates: *", "Last 30 days", "Activity", "Trend: *", "by week"]);
    pin(&mut window, "Trend");
    let pinned = window.harness.state().workspace().unwrap().work.clone();
    window.clicks(&["Trend: *", "by month"]);
    window.set_crowd("TRUE");
    window.click("Overview");
    pin(&mut window, "Orders");

    window.clicks(&[
        "Boards",
        "More for Orders",
        "Move up",
        "More for Users (UV) by week",
        "Title and note…",
    ]);
    window.type_in("Title", "Women");
    window.type_in("Note", "Cat came back.");
    window.click("Done");
    assert_eq!(titles(&window), ["Orders", "Women"]);
    window.expect("Cat came back.");
    window.expect("Orders 8; ↑ 14.3% from 7");
    window.expect("2 Mar 2026\nReturning: 1\nNew: 0");
    window.clicks(&["More for Orders", "Take off the board"]);
    assert_eq!(titles(&window), ["Women"]);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(titles(&window), ["Orders", "Women"]);

    window.click("Explore Women");
    let now = window.harness.state().workspace().unwrap();
    assert_eq!((now.tab, now.work.sheet.rule()), (Tab::Activity, pinned.sheet.rule()));
    assert_eq!((now.work.lens.dates, &now.work.analysis), (pinned.lens.dates, &pinned.analysis));
    window.expect("Trend: by week");
}

#[test]
fn a_saved_crowd_is_followed_and_cannot_be_deleted_from_under_its_board() {
    let mut window = tiny();
    let project = window.project();
    let women = project.snapshot().library.crowd_named("Women").unwrap().id;
    window.send(crowdlens::ui::Command::OpenCrowd(women));
    window.clicks(&["Pin the headline figures", "Pin the card", "Boards"]);
    window.expect("Users 4;");
    window.set_crowd("gender = 'Female' AND age < 30");
    project.save_crowd("Women", &window.crowd()).unwrap();
    window.wait_for("Users 1;");
    let refusal = project.edit(|draft| draft.library.delete_unused(women)).unwrap_err();
    assert!(refusal.to_string().contains("the board \"Weekly review\""), "{refusal}");
}

#[test]
fn every_card_of_every_tab_can_be_pinned_and_saved() {
    let mut window = sample();
    window.set_crowd("SUM(orders.gmv) > 1000");
    window.harness.set_size([1440.0, 3000.0].into());
    window.clicks(&["Pin the headline figures", "Pin the card"]);
    for place in Tab::ALL
        .iter()
        .flat_map(|tab| [tab.name()].into_iter().chain((*tab == Tab::Profile).then_some("Cross-table")))
    {
        window.click(place);
        let cards = window
            .labels()
            .into_iter()
            .filter_map(|label| Some(label.strip_prefix("Copy or save ")?.to_owned()));
        // One attribute's card is like the next.
        for card in
            Vec::from_iter(cards.filter(|card| card == "age" || !card.starts_with(char::is_lowercase)))
        {
            pin(&mut window, &card);
        }
    }
    let (titles, (page, workbook)) = (titles(&window), written(&window));
    assert!(titles.len() >= 20, "{titles:?}");
    assert_eq!(page.matches("<section>").count(), titles.len());
    assert!(!page.contains("nothing to show") && !page.contains("NaN") && !page.contains("http:"));
    assert_eq!(sheets(&workbook).len(), 1 + titles.len());
    assert!(parts(&workbook, "<c:barChart>").len() >= 8 && !parts(&workbook, "<c:scatterChart>").is_empty());
    window.click("Boards");
    titles.iter().for_each(|title| window.expect(&format!("Explore {title}")));
}

#[test]
fn a_score_is_pinned_with_its_proof_and_reasons() {
    let mut window = sample();
    window.clicks(&["Value", "Predict…", "Learn"]);
    window.wait_for("Tried on the 90 days");
    ["The proof", "By tenths", "What moves the score"].into_iter().for_each(|card| pin(&mut window, card));
    let (page, workbook) = written(&window);
    assert!(page.contains("the top 10% by this score held") && page.contains("Top 10%"));
    assert_eq!([parts(&workbook, "<c:scatterChart>").len(), parts(&workbook, "<c:barChart>").len()], [1, 2]);
}

#[test]
fn text_stays_text_and_the_barred_stay_out() {
    const HOSTILE: &str = "=1+1 <script>alert('x')</script> & [a]/b";
    let customers = format!(
        "uid,email,city\nann,ann@example.com,{HOSTILE}\nbob,bob@example.com,York\ndan,dan@example.com,York\n"
    );
    let mut window =
        open(&[("customers.csv", &customers), ("orders.csv", ORDERS)], &[("Barred", "uid = 'dan'")]);
    window.clicks(&["Copy or save Top", "Pin to a board…"]);
    window.type_in("Title", HOSTILE);
    window.type_in("Note", HOSTILE);
    window.clicks(&["Pin the card", "Profile"]);
    pin(&mut window, "city");
    pin(&mut window, "email");
    window.clicks(&["Cross-table", "Rows: *", "city", "Columns: *", "email"]);
    pin(&mut window, "Cross-table");
    window.click("Members");
    pin(&mut window, "Members");
    assert!(written(&window).0.contains("dan@example.com"));

    let project = window.project();
    let barred = project.snapshot().library.crowd_named("Barred").unwrap().id;
    project.edit(|draft| Ok(draft.library.campaigns.never_contact.replace(barred))).unwrap();
    let (page, workbook) = written(&window);
    assert!(!page.contains("<script") && page.contains("=1+1 &lt;script&gt;"));
    assert!(
        !page.contains(">dan") && page.contains(">bob<") && page.contains("Never contact leaves out 1 row")
    );
    let cells = Vec::from_iter(sheets(&workbook).into_iter().flat_map(|(_, rows)| rows).flatten());
    assert!(cells.iter().any(|cell| cell == HOSTILE) && cells.iter().any(|cell| cell == "bob"));
    assert!(parts(&workbook, "<f>").is_empty() && parts(&workbook, ">dan").is_empty());
}

#[test]
fn a_card_that_cannot_be_worked_out_stops_the_saving_and_is_named() {
    let mut window = tiny();
    pin(&mut window, "Orders");
    pin(&mut window, "Distribution");
    let project = window.project();
    let to_come = serde_json::json!({ "kind": "of_a_later_release" });
    project
        .edit(|draft| Ok(std::mem::replace(&mut draft.library.boards[0].pins[1].topic, to_come.clone())))
        .unwrap();
    let run = BoardRun { to: vec![window.path("board.html")], ..BoardRun::default() };
    let refusal = project.write_board(BOARD, &run, &Progress::default()).unwrap_err().to_string();
    assert!(refusal.contains("\"Distribution\" cannot be worked out") && !run.to[0].exists(), "{refusal}");
    window.click("Boards");
    window.wait_for("This card needs a newer Crowdlens");
    window.expect("Orders 8;");
}
