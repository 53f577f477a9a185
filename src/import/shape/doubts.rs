//! What is asked or said where a table or a role cannot be guessed for sure.

use super::Shaper;
use crate::import::Role;
use crate::import::guess::{Candidate, Guesser, names};
use crate::import::question::{Question, flag, quoted};
use crate::model::{TableKind, ValueType};

const COLUMNS_OFFERED: usize = 8;

impl Shaper<'_> {
    pub(super) fn ask_which_table(&self) -> Option<Question> {
        let like = self.choices.like.clone().filter(|_| !self.choices.separate)?;
        let text =
            format!("{} has the columns of {like}. Does it belong to that table?", self.files[0].source.name);
        let question = Question::new(text)
            .answer(format!("Yes, add it to {like}"), flag("table", &like), move |choices| {
                (choices.table, choices.like) = (Some(like.clone()), None)
            })
            .answer("No, make it a table of its own", "--separate", |choices| choices.separate = true);
        Some(question)
    }

    /// `known` is what the table's files have called the role so far.
    pub(super) fn ask_for(&self, role: Role, known: Option<&str>, guesser: &Guesser) -> Question {
        let file = &self.files[0].source.name;
        let text = match (known, role) {
            (Some(known), _) => format!(
                "{file} has no column {known}, which is the table's {}. Which column is it here?",
                role.name()
            ),
            (None, Role::Uid) => {
                format!("Which column of {file} is the uid, which tells one customer from another?")
            }
            (None, _) => format!("Which column of {file} is the {}?", role.name()),
        };
        let suits = |column: &&Candidate| {
            !column.is_looked_up && (column.value_type == ValueType::Date) == (role == Role::Date)
        };
        let mut columns = Vec::from_iter(guesser.columns.iter().filter(suits));
        columns.sort_by_key(|column| (names::rank(role, column.name).is_none(), column.has_decimals()));
        let mut question = Question::new(text);
        for column in columns.into_iter().take(COLUMNS_OFFERED) {
            let (name, flag) =
                (column.name.to_owned(), flag(role.name().trim_end_matches(" id"), column.name));
            question = question.answer(column.name, flag, move |choices| choices.set_role(role, &name));
        }
        if known.is_some() || role != Role::Uid {
            return question;
        }
        question.answer("None: it lists products, stores or the like", "--kind lookup", |choices| {
            choices.kind = Some(TableKind::Lookup)
        })
    }

    /// On the guesses for a new table.
    pub(super) fn warnings(&self, guesser: &Guesser, uid: Option<&str>, is_undated: bool) -> Vec<String> {
        let fuller = uid.filter(|_| self.choices.uid.is_none()).and_then(|uid| {
            let other = guesser.fuller_uid(uid)?;
            Some(format!(
                "{uid} is blank on many rows where {other} is filled. To count those people too, make {other} the uid."
            ))
        });
        let mut columns = guesser.columns.iter().filter(|_| is_undated && self.choices.date.is_none());
        let undated = columns.find_map(|Candidate { name, value_type, cells, .. }| {
            let is_named_so = value_type.is_text() && names::rank(Role::Date, name).is_some();
            let cell = cells.iter().find(|cell| is_named_so && !cell.is_empty())?;
            Some(format!(
                "The table has no dates, since {name} holds the likes of {}, which is no date.",
                quoted(cell)
            ))
        });
        fuller.into_iter().chain(undated).collect()
    }
}
