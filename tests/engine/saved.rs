//! Saved crowds, lists, named measures, samples and splits.

use crowdlens::analysis::*;
use crowdlens::model::*;
use crowdlens::project::{ListSource, add_list};
use crowdlens::table::Draft;

use crate::reference::*;
use crate::world::*;

fn members(draft: &Draft, crowd: &str) -> Result<Users> {
    let scope = Scope::new(draft.snapshot(), None, Progress::default());
    let rule = text::parse_rule(crowd, scope.snapshot.catalog())?;
    Ok(scope.members(&rule)?.iter().map(|user| user.0).collect())
}

fn save(draft: &mut Draft, name: &str, crowd: &str) -> Rule {
    let rule = text::parse_rule(crowd, draft.snapshot().catalog()).unwrap();
    draft.library.save_crowd(name, Definition::Rule(rule.clone()));
    rule
}

fn save_list(draft: &mut Draft, name: &str, entries: &[&str], column: Option<ColumnId>) -> ListMatchAnswer {
    let list =
        add_list(draft, &ListSource::Texts(&Vec::from_iter(entries.iter().map(ToString::to_string)), column))
            .unwrap();
    draft.library.save_crowd(name, Definition::List(list.clone()));
    Scope::new(draft.snapshot(), None, Progress::default()).ask(&ListMatch { list, examples: 5 }).unwrap()
}

#[test]
fn a_saved_crowd_follows_its_definition_and_its_date() {
    let mut draft = Draft::new(SPARSE.snapshot.clone());
    let rule = save(&mut draft, "VIP", "SUM(orders.gmv) > 200");
    let day = FIRST_DAY.plus(30);
    let (now, then) =
        (Reference::new(&SPARSE, None).members(&rule), Reference::new(&SPARSE, Some(day)).members(&rule));
    assert_eq!(members(&draft, &format!("crowd('VIP') XOR crowd('vip', '{day}')")).unwrap(), &now ^ &then);
    save(&mut draft, "VIP", "age > 60");
    assert_eq!(members(&draft, "crowd('VIP')"), members(&draft, "age > 60"));
}

#[test]
fn a_cycle_is_refused() {
    let mut draft = Draft::new(SPARSE.snapshot.clone());
    save(&mut draft, "A", "TRUE");
    save(&mut draft, "B", "top(3, age, crowd('A'))");
    assert_eq!(draft.library.validate(), Ok(()));
    save(&mut draft, "A", "NOT crowd('B')");
    assert!(draft.library.validate().unwrap_err().to_string().contains("made from itself"));
    assert!(members(&draft, "crowd('A')").is_err());
}

#[test]
fn a_rule_whose_column_is_gone_is_an_error_on_its_card() {
    let mut draft = Draft::new(SPARSE.snapshot.clone());
    let rule = save(&mut draft, "Young men", "gender = 'Male' AND age < 30");
    draft.manifest.table_mut(USERS).unwrap().columns.retain(|column| column.id != AGE);
    let steps = Scope::new(draft.snapshot(), None, Progress::default()).ask(&Steps(rule)).unwrap();
    assert_eq!((steps.steps.len(), steps.errors.len(), &steps.errors[0].0), (2, 1, &vec![1]));
    assert!(members(&draft, "NOT crowd('Young men')").unwrap_err().to_string().contains("Young men"));
}

#[test]
fn a_list_keeps_what_matches_nobody_yet() {
    let mut draft = Draft::new(SPARSE.snapshot.clone());
    let matched = save_list(
        &mut draft,
        "L",
        &["uid", &format!(" {} ", uid(1)), &uid(65_536), &uid(1), "", "later"],
        None,
    );
    assert_eq!((matched.entries, matched.users, matched.examples), (3, 2, vec!["later".to_owned()]));

    let newcomer = draft.manifest.uids.len;
    draft.manifest.uids = draft.add_texts(&draft.manifest.uids, 1, |_| "later").unwrap();
    let row = crowdlens::table::Rows { users: vec![UserId(newcomer)], ..Default::default() };
    draft.add_rows(USERS, vec![row], &Progress::default()).unwrap();
    assert_eq!(members(&draft, "list('L')").unwrap(), [1, 65_536, newcomer].into());
}

#[test]
fn a_list_matches_on_a_users_column() {
    let mut draft = Draft::new(SPARSE.snapshot.clone());
    let matched = save_list(&mut draft, "L", &["Gender", "FEMALE", "unknown"], Some(GENDER));
    assert_eq!((matched.entries, matched.examples), (2, vec!["unknown".to_owned()]));
    assert_eq!(members(&draft, "list('L')"), members(&draft, "gender = 'female'"));
}

#[test]
fn a_list_on_a_column_of_rows_matches_any_row_counted_or_not() {
    let mut draft = Draft::new(SPARSE.snapshot.clone());
    save_list(&mut draft, "L", &["cancelled"], Some(CATEGORY));
    let rows =
        SPARSE.rows[&ORDERS].iter().filter(|row| row.cells.get(&CATEGORY) == Some(&Value::text("cancelled")));
    let holders = Users::from_iter(rows.filter_map(|row| row.user));
    assert_eq!(members(&draft, "list('L')").unwrap(), &holders & &Reference::new(&SPARSE, None).everyone);
}

#[test]
fn samples_and_splits_go_by_each_users_draw() {
    let (scope, everyone) = (SPARSE.scope(None), Reference::new(&SPARSE, None).everyone);
    let users = |condition| {
        Users::from_iter(scope.members(&Logic::Leaf(condition)).unwrap().iter().map(|user| user.0))
    };
    let mut by_draw = Vec::from_iter(everyone);
    by_draw.sort_by_key(|user| draw("spring", &uid(*user)));
    let sample =
        users(Condition::Sample { seed: "spring".to_owned(), size: 25, among: Box::new(Rule::TRUE) });
    assert_eq!(sample, by_draw[..25].iter().copied().collect());
    let half = users(Condition::Split { seed: "spring".to_owned(), from: 50.into(), to: 100.into() });
    assert_eq!(half, by_draw.into_iter().filter(|user| draw("spring", &uid(*user)) >= 1 << 31).collect());
}

#[test]
fn top_lists_and_saved_crowds_cannot_multiply_their_depth() {
    let mut draft = Draft::new(SPARSE.snapshot.clone());
    save(&mut draft, "0", "TRUE");
    for level in 1..10 {
        let crowd = format!("{}crowd('{}'){}", "top(9, age, ".repeat(60), level - 1, ")".repeat(60));
        save(&mut draft, &level.to_string(), &crowd);
    }
    assert!(matches!(members(&draft, "crowd('9')"), Err(Error::Limit { .. })));
    assert_eq!(members(&draft, "crowd('1')").unwrap().len(), 9);
}
