//! What is asked or said where a table or a role cannot be guessed for sure.

use super::Shaper;
use crate::import::guess::{Candidate, Guesser};
use crate::import::load::Field;
use crate::import::names;
use crate::import::terms::{Choices, Need, Question, Role, flag, quoted};
use crate::model::recipe::Mode;
use crate::model::text::{print_rule, quote_name};
use crate::model::{Catalog, Definition, Table, TableKind, ValueType, same_name};
use crate::table::Draft;
use crate::words;

const COLUMNS_OFFERED: usize = 8;

impl Shaper<'_> {
    pub(super) fn ask_which_table(&self) -> Option<Question> {
        let like = self.choices.like.clone().filter(|_| !self.choices.separate)?;
        let text =
            format!("{} has the columns of {like}. Does it belong to that table?", self.files[0].source.name);
        let question = Question::new(text)
            .with(Need::First)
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
        columns.sort_by_key(|column| {
            let is_no_id = !names::is_id(column.name) && names::as_uid(column.name).is_none();
            (column.has_decimals(), is_no_id, role == Role::Uid && names::order_rank(column.name).is_some())
        });
        let mut question = Question::new(text).with(Need::First);
        for column in columns.into_iter().take(COLUMNS_OFFERED) {
            let (name, flag) =
                (column.name.to_owned(), flag(role.name().trim_end_matches(" id"), column.name));
            question = question.answer(column.name, flag, move |choices| choices.set_role(role, &name));
        }
        if known.is_some() {
            let sheet =
                self.files[0].sheet.sheet.clone().filter(|sheet| Some(sheet) != self.choices.table.as_ref());
            let name =
                sheet.unwrap_or_else(|| format!("{}_2", self.choices.table.as_deref().unwrap_or("table")));
            return question.answer("None: it is a table of its own", flag("table", &name), move |choices| {
                *choices = Choices {
                    table: Some(name.clone()),
                    reading: choices.reading.clone(),
                    ..Choices::default()
                };
            });
        }

        if role != Role::Uid {
            return question;
        }

        question.answer("None: it lists products, stores or the like", "--kind lookup", |choices| {
            choices.kind = Some(TableKind::Lookup)
        })
    }

    /// A column that a users table's file lacks keeps its values. If it has only been renamed, those go stale, and
    /// someone who has unsubscribed would still be taken to agree.
    pub(super) fn ask_if_renamed(&self, draft: &Draft, table: &Table) -> Option<Question> {
        if table.kind != TableKind::Users || table.rows() == 0 || self.choices.mode == Some(Mode::Replace) {
            return None;
        }
        let said = &self.choices.same_columns;
        let is_new = |name: &&String| {
            let mut known = table
                .recipe
                .columns
                .iter()
                .map(|(name, _)| name)
                .chain(&table.recipe.left_out)
                .chain([&table.roles.uid]);
            let has_a_role =
                Role::ALL.iter().any(|role| self.choices.role(*role).is_some_and(|own| same_name(own, name)));
            !known.any(|known| same_name(known, name))
                && table.column_named(name).is_none()
                && !has_a_role
                && !said.iter().any(|(new, _)| same_name(new, name))
        };
        let catalog = Catalog { manifest: &draft.manifest, library: &draft.library };
        let rules = draft.library.crowds.iter().filter(|_| draft.library.campaigns.never_contact.is_some());
        let rules = String::from_iter(rules.filter_map(|crowd| match &crowd.definition {
            Definition::Rule(rule) => Some(print_rule(rule, catalog) + " "),
            _ => None,
        }));
        let absent = table.recipe.columns.iter().filter(|(name, _)| self.survey.find(name).is_none());
        let mut absent = absent.filter_map(|(_, id)| Some(&table.column(*id).ok()?.name));
        let (new, old) = absent.find_map(|old| {
            let is_read = rules.contains(&format!("{} ", quote_name(old)));
            let could_be_it = |new: &&String| is_read || (names::is_consent(old) && names::is_consent(new));
            let news = self.survey.names.iter().filter(is_new).filter(could_be_it);
            let new = news.max_by_key(|new| (names::is_consent(new), names::likeness(new, old)))?;
            (!said.iter().any(|(_, own)| same_name(own, old))).then(|| (new.clone(), old.clone()))
        })?;
        let text = format!(
            "{} lacks the column {old}, and has a new one, {new}. Are they the same?",
            self.files[0].source.name
        );
        let answers = [
            (format!("Yes, {new} is {old}"), old.clone()),
            (format!("No, {old} keeps its values"), String::new()),
        ];
        Some(answers.into_iter().fold(Question::new(text), |question, (label, old)| {
            let (flag, pair) = (flag("same-column", &format!("{new}={old}")), (new.clone(), old));
            question.answer(label, flag, move |choices| choices.same_columns.push(pair.clone()))
        }))
    }

    /// That another column would tell more of the users.
    pub(super) fn warn_of_blank_uids(&self, guesser: &Guesser, uid: Option<&str>) -> Option<String> {
        let uid = uid.filter(|_| self.choices.uid.is_none())?;
        let other = guesser.fuller_uid(uid)?;
        Some(format!(
            "{uid} is blank on many rows where {other} is filled. To count those people too, make {other} the uid."
        ))
    }

    pub(super) fn warn_of_no_date(&self, guesser: &Guesser) -> Option<String> {
        let unread = guesser.own().find_map(|Candidate { name, value_type, cells, .. }| {
            let is_named_so = value_type.is_text() && names::date_rank(name).is_some();
            let cell = cells.iter().find(|cell| is_named_so && !cell.is_empty())?;
            Some(format!(", since {name} holds the likes of {}, which is no date.", quoted(cell)))
        });
        let could_be =
            |column: &&Candidate| column.value_type == ValueType::Date || names::is_date(column.name);
        let candidates =
            Vec::from_iter(guesser.columns.iter().filter(could_be).map(|column| column.name.to_owned()));
        let why = unread.unwrap_or_else(|| or_choose(candidates));
        self.choices.date.is_none().then(|| format!("{} has no dates{why}", guesser.table))
    }

    pub(super) fn warn_of_no_amount(&self, guesser: &Guesser, taken: &[&str]) -> Option<String> {
        let why = or_choose(guesser.could_be_amounts(taken));
        self.choices
            .compute
            .is_empty()
            .then(|| format!("{} has no amount, so it shows no spend{why}", guesser.table))
    }

    pub(super) fn warn_of_no_quantity(&self, guesser: &Guesser, price: &str) -> Option<String> {
        let counts = Some(guesser.could_be_quantities(price)).filter(|counts| !counts.is_empty())?;
        Some(format!(
            "Each row of {} counts as one at its {price}. If {} says how many, compute gmv = {} * {}.",
            guesser.table,
            words::listed(&counts, "or"),
            quote_name(&counts[0]),
            quote_name(price)
        ))
    }

    /// Formulas without a stored result are blank. That is asked about where it would change a figure.
    pub(super) fn uncalculated(&self, fields: &[Field]) -> (Option<Question>, Vec<String>) {
        let (mut question, mut warnings) = (None, Vec::new());
        for file in self.files {
            for (name, count) in &file.sheet.uncalculated {
                let text = format!(
                    "In {}, {name} has {} with no stored result. Open the workbook in Excel and save it, to have them worked out.",
                    file.source.name,
                    words::counted(*count, "formula")
                );
                let has_a_role = fields.iter().any(|field| field.name == *name && !field.can_be_text);
                if !has_a_role || self.choices.blank_bad_cells.iter().any(|chosen| same_name(chosen, name)) {
                    warnings.push(text);
                    continue;
                }
                let (name, flag) = (name.clone(), flag("blank-bad-cells", name));
                let blank = move |choices: &mut Choices| choices.blank_bad_cells.push(name.clone());
                question.get_or_insert(Question::new(text).answer("Read them as blank", flag, blank));
            }
        }
        (question, warnings)
    }
}

/// The end of a sentence on a role that no column has.
fn or_choose(mut candidates: Vec<String>) -> String {
    candidates.truncate(COLUMNS_OFFERED);
    match candidates.is_empty() {
        true => ".".to_owned(),
        false => format!(". If that is {}, choose it.", words::listed(&candidates, "or")),
    }
}

pub(super) fn ask_about_swapped(name: &str) -> Question {
    let text = format!(
        "In {name}, a spreadsheet seems to have taken the day for the month wherever it could, and left the other dates as text."
    );
    Question::new(text)
        .with(Need::Likely)
        .answer("Swap them back", "--swap-dates yes", |choices| choices.swap_dates = Some(true))
        .answer("The dates are right", "--swap-dates no", |choices| choices.swap_dates = Some(false))
}
