//! Two programs on one project.

use std::io::{BufRead, BufReader, Write};

use crowdlens::analysis::{Count, Totals};
use crowdlens::model::{Definition, Error, Progress, Rule};
use crowdlens::project::{History, ListSource, Project};
use crowdlens::table::Draft;
use serde_json::Value;

use crate::january;
use crate::program::{PROJECT, Shop};

#[test]
fn saves_at_the_same_time_are_all_kept() {
    let shop = Shop::imported();
    shop.write("day.csv", january(1, 500));
    let saves = (0..8).map(|number| format!("save c{number} --crowd 'age > {number}' --freeze"));
    let lines = saves.chain(["import day.csv --table orders".to_owned()]);
    for child in Vec::from_iter(lines.map(|line| shop.command(&line).spawn().unwrap())) {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    let info = shop.json("info");
    assert_eq!((info["crowds"].as_array().unwrap().len(), &info["users"]), (8, &Value::from(505)));
}

#[test]
fn a_reader_sees_each_import_whole() {
    let shop = Shop::imported();
    let question = "report --measure 'COUNT(orders.*)' --top 1";
    let mut reader = shop.command("batch").spawn().unwrap();
    let (mut commands, mut replies) =
        (reader.stdin.take().unwrap(), BufReader::new(reader.stdout.take().unwrap()).lines());
    let mut ask = || {
        writeln!(commands, "{question}").unwrap();
        serde_json::from_str::<Value>(&replies.next().unwrap().unwrap()).unwrap()
    };
    for day in 1..=6 {
        shop.write("day.csv", january(day, 200 * day));
        let (before, mut seen) = (ask(), Vec::new());
        let mut import = shop.command("import day.csv --table orders").spawn().unwrap();
        while import.try_wait().unwrap().is_none() {
            seen.push(ask());
        }
        let after = shop.json(question);
        assert_eq!(ask(), after);
        assert!(before != after && seen.iter().all(|reply| *reply == before || *reply == after));
    }
    drop(commands);
    assert!(reader.wait().unwrap().success());
}

#[test]
fn a_question_starts_again_when_its_data_is_replaced_under_it() {
    let shop = Shop::imported();
    let (project, replaced) = (Project::open(&shop.path(PROJECT)).unwrap(), std::sync::Once::new());
    let totals = project.ask(None, &Progress::default(), |scope| {
        // The second import pushes the first state out of the undo history too.
        replaced.call_once(|| {
            for day in [1, 2] {
                shop.write("day.csv", january(day, 3));
                shop.json("import day.csv --table orders --mode replace");
            }
        });
        scope.ask(&Totals(scope.snapshot.manifest.table_named("orders").unwrap().id))
    });
    assert_eq!(totals.unwrap().all.rows, 3);
}

#[test]
fn a_draft_of_an_old_state_overwrites_nothing() {
    let shop = Shop::imported();
    let project = Project::open(&shop.path(PROJECT)).unwrap();
    let mut draft = Draft::new(project.snapshot());
    draft.library.save_crowd("Ours", Definition::Rule(Rule::TRUE));
    shop.json("save Theirs --crowd TRUE");
    assert_eq!(project.publish(draft, History::Keep, &Progress::default()), Err(Error::Outdated));
    assert_eq!(shop.json("crowds")["crowds"][0]["crowd"], "Theirs");
}

#[test]
fn undo_can_bring_back_a_deleted_list() {
    let shop = Shop::imported();
    let project = Project::open(&shop.path(PROJECT)).unwrap();
    let list = project
        .save_list("L", &ListSource::Texts(&["ann".to_owned(), "bob".to_owned()], None), None)
        .unwrap();
    let deleted = project.edit(|draft| Ok(std::mem::take(&mut draft.library.crowds))).unwrap();
    project.edit(|draft| Ok(std::mem::replace(&mut draft.library.crowds, deleted.clone()))).unwrap();
    let reopened = Project::open(&shop.path(PROJECT)).unwrap();
    assert_eq!(reopened.ask(None, &Progress::default(), |scope| scope.ask(&Count(Rule::saved(list)))), Ok(2));
}

#[cfg(unix)]
#[test]
fn a_file_that_is_replaced_under_a_running_program_is_noticed() {
    let shop = Shop::imported();
    let project = Project::open(&shop.path(PROJECT)).unwrap();
    let users = || project.ask(None, &Progress::default(), |scope| scope.ask(&Count(Rule::TRUE)));
    assert_eq!(users(), Ok(5));
    shop.write("synced", shop.read(PROJECT));
    std::fs::rename(shop.path("synced"), shop.path(PROJECT)).unwrap();
    shop.json("forget --uid ann");
    assert_eq!(users(), Ok(4));
}
