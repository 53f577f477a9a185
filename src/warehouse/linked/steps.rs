//! The counts on a crowd's cards. The server counts the users of each way to pass and fail the conditions, in
//! one query, and every card's counts follow from those.

use super::Link;
use crate::analysis::{Scope, Steps, StepsAnswer};
use crate::model::{Condition, Join, Logic, Result, Rule};
use crate::sql;

pub fn answer(link: &Link, sample: &Scope, asked: &Steps) -> Result<StepsAnswer> {
    // The sample tells which cards have counts, and which need mending.
    let (mut answer, mut conditions) = (sample.ask(asked)?, Vec::new());
    let root = card(&asked.0, &mut Vec::new(), &answer, &mut conditions);
    let connection = link.connect(sample)?;
    let (mut everyone, mut counts) = (0, vec![(0, 0); answer.steps.len()]);
    let paths = Vec::from_iter(answer.steps.iter().map(|step| &step.path[..]));
    connection.rows(&sql::linked::patterns(sample, &conditions, connection.dialect())?, |row| {
        let (passes, users) = (row.text(0).trim_start_matches('x').as_bytes(), row.count(1)?);
        let holds = |is_off: &dyn Fn(&[usize]) -> bool| {
            root.as_ref().and_then(|root| root.holds(passes, is_off)) != Some(false)
        };
        for (own, (left, without)) in paths.iter().zip(&mut counts) {
            *left += users * u64::from(holds(&|path| path > *own && !path.starts_with(own)));
            *without += users * u64::from(holds(&|path| path == *own));
        }
        everyone += users;
        Ok(())
    })?;
    answer.steps.iter_mut().zip(counts).for_each(|(step, counts)| (step.left, step.without) = counts);
    Ok(StepsAnswer { everyone, ..answer })
}

struct Card {
    path: Vec<usize>,
    is_negated: bool,
    body: Body,
}

enum Body {
    /// Its place among those that the server is asked.
    Condition(usize),
    Group(Join, Vec<Card>),
}

fn card<'a>(
    rule: &'a Rule,
    path: &mut Vec<usize>,
    counted: &StepsAnswer,
    conditions: &mut Vec<&'a Condition>,
) -> Option<Card> {
    counted.at(path)?;
    let body = match rule {
        Logic::Off(_) => return None,
        Logic::Not(inner) => {
            return card(inner, path, counted, conditions)
                .map(|card| Card { is_negated: !card.is_negated, ..card });
        }
        Logic::Leaf(condition) => {
            conditions.push(condition);
            Body::Condition(conditions.len() - 1)
        }
        Logic::Group(join, parts) => {
            let mut cards = Vec::new();
            for (place, part) in parts.iter().enumerate() {
                path.push(place);
                cards.extend(card(part, path, counted, conditions));
                path.pop();
            }
            Body::Group(*join, cards)
        }
    };
    Some(Card { path: path.clone(), is_negated: false, body })
}

impl Card {
    /// `None` where it is switched off, or all its parts are.
    fn holds(&self, passes: &[u8], is_off: &dyn Fn(&[usize]) -> bool) -> Option<bool> {
        let holds = match &self.body {
            _ if is_off(&self.path) => return None,
            Body::Condition(place) => passes.get(*place) == Some(&b'1'),
            Body::Group(join, cards) if cards.is_empty() => *join == Join::All,
            Body::Group(join, cards) => {
                cards.iter().filter_map(|card| card.holds(passes, is_off)).reduce(|a, b| match join {
                    Join::All => a && b,
                    Join::Any => a || b,
                    Join::Odd => a != b,
                })?
            }
        };
        Some(holds != self.is_negated)
    }
}
