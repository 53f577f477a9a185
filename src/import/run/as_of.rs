//! Keeps a table that ends long after the orders from making every customer look lapsed.

use crate::import::terms::{Need, Question};
use crate::model::{Manifest, Table};
use crate::words;

/// The days by which other tables may outlast the orders, as visits do when they are exported a little later.
const DAYS_ALLOWED: i32 = 31;

/// Marks the tables that end late, and says so of each that nobody has answered for.
pub fn settle(manifest: &mut Manifest) -> Vec<(String, Question)> {
    let holds_orders = |table: &&Table| table.roles.amount.or(table.roles.order).is_some();
    let orders = manifest
        .main_activity()
        .filter(holds_orders)
        .and_then(|table| Some((table.name.clone(), table.last_day()?)));
    let mut questions = Vec::new();
    for table in &mut manifest.tables {
        let ends =
            orders.as_ref().zip(table.last_day()).filter(|((_, end), last)| last.0 - end.0 > DAYS_ALLOWED);
        table.recipe.ends_late = ends.is_some() && table.recipe.answers.moves_as_of != Some(true);
        let Some(((orders, end), last)) = ends.filter(|_| table.recipe.answers.moves_as_of.is_none()) else {
            continue;
        };
        let (name, end, last) = (&table.name, words::day(*end), words::day(last));
        let text = format!(
            "{name} runs to {last}, long after {orders}. Its later rows count only if the as-of date, the project's \"today\", moves."
        );
        let question = Question::new(text)
            .with(Need::Optional)
            .answer(format!("Stay at {end}"), "--moves-as-of no", |choices| {
                choices.answers.moves_as_of = Some(false)
            })
            .answer(format!("Move to {last}"), "--moves-as-of yes", |choices| {
                choices.answers.moves_as_of = Some(true)
            });
        questions.push((name.clone(), question));
    }
    questions
}
