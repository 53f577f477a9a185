//! Gives the table its columns and roles, and says how each column of the files is to be read.

mod cast;
pub mod columns;
mod computed;
pub mod derived;
mod doubts;
mod fields;
pub mod lookups;
mod preview;
mod roles;

pub use computed::{add_computed, amount_inputs};
pub use preview::show_money;

use super::guess::{self, Evidence, Setting, Survey};
use super::load::Field;
use super::names;
use super::read::File;
use super::terms::{Choices, Preview, Question, Role, Step, refuse};
use crate::model::recipe::{Mode, OrderTotal};
use crate::model::text::{find_column, no_such};
use crate::model::{Column, ColumnId, Origin, Table, TableId, TableKind, ValueType, fold_case, same_name};
use crate::table::Draft;
use cast::Cast;

pub struct Shaper<'a> {
    pub files: &'a [File],
    pub survey: &'a Survey,
    pub choices: &'a Choices,
    pub setting: &'a Setting,
}

pub struct Plan {
    pub table: TableId,
    pub preview: Preview,
    pub fields: Vec<Field>,
    /// What must be answered before the rows can be read.
    pub question: Option<Question>,
    /// Whether the rest of the cells may answer it, or change a guess.
    pub is_open: bool,
    /// The text columns that rest on a guess alone.
    pub guessed_text: Vec<ColumnId>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// The columns or formulas that could as well have a role.
    pub rivals: Vec<(Role, Vec<String>)>,
}

impl Shaper<'_> {
    pub fn plan(&self, draft: &mut Draft) -> Step<Plan> {
        let name = self.choices.table.as_deref().unwrap_or_default().trim();
        if name.is_empty() {
            return refuse("the table needs a name");
        }
        let known = draft.manifest.table_named(name).cloned();
        let id = known.as_ref().map_or_else(|| draft.manifest.new_table_id(), |table| table.id);
        if known.is_none() {
            draft.manifest.tables.push(Table::new(id, name, TableKind::Activity));
        }
        if self.choices.mode == Some(Mode::Replace) {
            self.empty(draft.manifest.table_mut(id)?);
        }
        let Choices { types, blank_bad_cells, answers, .. } = self.choices;
        for name in
            types.iter().map(|(name, _)| name).chain(blank_bad_cells).chain(&answers.mixed_percentages)
        {
            if self.survey.find(name).is_none()
                && known.as_ref().is_none_or(|table| table.column_named(name).is_none())
            {
                return Err(no_such("column", name, self.survey.names.iter().map(String::as_str)).into());
            }
        }
        for (_, old) in self.choices.same_columns.iter().filter(|(_, old)| !old.is_empty()) {
            find_column(old, draft.manifest.table(id)?)?;
        }
        let mixed = &mut draft.manifest.table_mut(id)?.recipe.answers.mixed_percentages;
        mixed.retain(|name| !answers.mixed_percentages.contains(name));
        mixed.extend_from_slice(&answers.mixed_percentages);
        let types = self.survey.types(self.choices);
        let cast = self.cast(&draft.manifest, id, known.is_some(), &types)?;

        let renamed = known.as_ref().and_then(|table| self.ask_if_renamed(draft, table));
        let mut notes = cast.notes.clone();
        let columns = self.columns(draft, id, &cast, &types, known.is_some().then_some(&mut notes))?;
        cast.apply(&mut draft.manifest, id, &columns)?;
        lookups::record(&mut draft.manifest, &self.setting.chosen_joins, &self.setting.guessed_joins)?;
        computed::set_up(&mut draft.manifest, id, &cast, self.choices, known.is_some())?;
        if self.choices.mode == Some(Mode::Replace) && cast.question.is_none() {
            notes.extend(drop_absent_columns(draft, id, &columns)?);
        }
        let (fields, question, is_open) = self.fields(&mut draft.manifest, id, &cast, &columns)?;

        let table = draft.manifest.table_mut(id)?;
        table.recipe.reading = self.choices.reading.or(&table.recipe.reading);
        let (sheet, chosen) = (&self.files[0].sheet, table.recipe.reading.zone.as_deref().unwrap_or("UTC"));
        let read_in = |(name, own): &(String, Option<String>)| {
            (name.clone(), own.as_deref().unwrap_or(chosen).to_owned())
        };
        (table.recipe.nested, table.recipe.instants) =
            (sheet.nested.clone(), sheet.instants.iter().map(read_in).collect());
        table.recipe.answers.pad_short_rows |= self.choices.answers.pad_short_rows;
        if let Some(export) = self.survey.export().filter(|_| known.is_none()) {
            table.recipe.consent = export.consent.iter().find_map(|name| columns[self.survey.find(name)?]);
            table.recipe.answers.no_uid = export.no_uid.clone();
            table.recipe.answers.order_total = export.amount_is_the_orders.then_some(OrderTotal::Once);
        }
        let (unsolved, warnings) = self.uncalculated(&fields);
        let question = self.ask_which_table().or(question).or(cast.question.clone()).or(renamed).or(unsolved);
        if question.is_none() {
            self.check_files_have_roles(table, &fields)?;
        }
        let absent = table
            .recipe
            .columns
            .iter()
            .filter(|(_, id)| table.kind == TableKind::Activity && !columns.contains(&Some(*id)));
        notes.extend(
            absent.map(|(name, _)| {
                format!("There is no column {name} this time, so it is blank on these rows.")
            }),
        );
        let is_guessed_text = |at: &usize| {
            types[*at] == ValueType::TEXT && self.choices.type_of(&self.survey.names[*at]).is_none()
        };
        let guessed_text = (0..types.len()).filter(is_guessed_text).filter_map(|at| columns[at]);
        let guessed_text = guessed_text
            .filter(|id| {
                table.column(*id).is_ok_and(|column| {
                    let is_open = column.spellings.len == 0 || may_be_tags(&column.name);
                    column.value_type == ValueType::TEXT && is_open
                })
            })
            .collect();
        let preview = self.preview(table, known.is_some(), &cast, &columns);
        Ok(Plan {
            table: id,
            preview,
            fields,
            question,
            is_open,
            guessed_text,
            notes,
            warnings: [cast.warnings, warnings].concat(),
            rivals: cast.rivals,
        })
    }

    /// Lets go of a table's rows. Its columns stay, so that the crowds on them go on working.
    fn empty(&self, table: &mut Table) {
        table.runs.clear();
        table.columns.iter_mut().for_each(|column| column.spellings = Default::default());
        if self.choices.currency.is_some()
            || !table.recipe.only_rated && table.recipe.answers.rates.len() == 1
        {
            (table.recipe.answers.rates, table.recipe.only_rated) = (Vec::new(), false);
        }
    }

    /// The table's column for each of the files', made or retyped as needed. None for the uid.
    fn columns(
        &self,
        draft: &mut Draft,
        id: TableId,
        cast: &Cast,
        types: &[ValueType],
        mut notes: Option<&mut Vec<String>>,
    ) -> Step<Vec<Option<ColumnId>>> {
        let by_name = |(name, id): &(String, ColumnId)| (fold_case(name).into_owned(), *id);
        let recipe = draft.manifest.table(id)?.recipe.clone();
        let known: foldhash::HashMap<String, ColumnId> = recipe.columns.iter().map(by_name).collect();
        let mut columns = Vec::new();
        for (at, name) in self.survey.names.iter().enumerate() {
            if cast.own(Role::Uid) == Some(at)
                || recipe.left_out.iter().any(|left_out| same_name(left_out, name))
            {
                columns.push(None);
                continue;
            }
            let chosen = cast.type_for(at).or(self.choices.type_of(name));
            let table = draft.manifest.table(id)?;
            let renamed = || {
                table.column_named(name).filter(|column| {
                    column.origin == Origin::Stored
                        && recipe.name_of(column.id).is_none_or(|old| self.survey.find(old).is_none())
                })
            };
            let existing = cast
                .stands_for(at)
                .or_else(|| self.said_to_be(name, table))
                .or(known.get(&*fold_case(name)).copied())
                .or_else(|| notes.as_ref().and_then(|_| renamed()).map(|column| column.id));
            let column = match existing {
                Some(column) => {
                    // A column that has been blank so far has shown nothing of its type.
                    let is_untold = table.column(column)?.value_type == ValueType::TEXT
                        && table.column(column)?.spellings.len == 0
                        && self.choices.mode != Some(Mode::Replace);
                    let is_widened = !recipe.typed.contains(&column)
                        && needs_wider_type(
                            table.column(column)?.value_type,
                            types[at],
                            &self.survey.evidence[at],
                        )
                        && columns::why_type_is_fixed(draft, column)?.is_none();
                    if let Some(value_type) = chosen.or((is_untold || is_widened).then_some(types[at])) {
                        columns::convert(draft, id, column, value_type)?;
                    }
                    column
                }
                None => {
                    let column = draft.manifest.new_column_id();
                    let table = draft.manifest.table_mut(id)?;
                    let own_name =
                        if notes.is_some() { lookups::free_name(table, name.clone()) } else { name.clone() };
                    table.columns.push(Column::new(
                        column,
                        own_name,
                        chosen.unwrap_or(types[at]),
                        Origin::Stored,
                    ));
                    let cells = &self.survey.evidence[at];
                    let is_id = chosen.is_none()
                        && types[at] == ValueType::TEXT
                        && names::is_id(name)
                        && cells.nearly_all(cells.numbers);
                    table.recipe.ids.extend(is_id.then_some(column));
                    notes.iter_mut().for_each(|notes| notes.push(format!("{name} is a new column.")));
                    column
                }
            };
            if self.choices.type_of(name).is_some() && !recipe.typed.contains(&column) {
                draft.manifest.table_mut(id)?.recipe.typed.push(column);
            }
            if known.get(&*fold_case(name)) != Some(&column) {
                let names = &mut draft.manifest.table_mut(id)?.recipe.columns;
                names.retain(|(_, other)| *other != column);
                names.push((name.clone(), column));
            }
            columns.push(Some(column));
        }
        Ok(columns)
    }

    /// The table's column that the analyst has said a heading is.
    fn said_to_be(&self, heading: &str, table: &Table) -> Option<ColumnId> {
        let (_, old) = self.choices.same_columns.iter().rfind(|(new, _)| same_name(new, heading))?;
        table.column_named(old).filter(|column| column.origin == Origin::Stored).map(|column| column.id)
    }

    fn check_files_have_roles(&self, table: &Table, fields: &[Field]) -> Step<()> {
        let mut needed = vec![table.roles.date, table.roles.order, table.roles.key];
        if table.kind == TableKind::Activity {
            needed.extend(amount_inputs(table).into_iter().map(Some));
        }
        needed.extend([table.recipe.uid_from, table.recipe.date_from].map(|role| role.map(|role| role.key)));
        let uid = fields.iter().find(|field| field.column.is_none()).map(|field| field.name.as_str());
        for name in
            uid.into_iter().chain(needed.into_iter().flatten().filter_map(|id| table.recipe.name_of(id)))
        {
            let at = self.survey.find(name);
            if let Some(file) =
                self.survey.columns.iter().position(|columns| at.is_none_or(|at| !columns.contains(&at)))
            {
                let File { source, sheet, .. } = &self.files[file];
                let missing = no_such("column", name, sheet.names.iter().map(String::as_str));
                return refuse(format!("{} needs {name}, but in {} {missing}", table.name, source.name));
            }
        }
        Ok(())
    }
}

/// Whether a later file's cells would lose something in the type that earlier files gave their column.
fn needs_wider_type(held: ValueType, guessed: ValueType, cells: &Evidence) -> bool {
    match (held, guessed) {
        (ValueType::TEXT | ValueType::Number { .. }, ValueType::Tags) => true,
        (ValueType::Number { .. }, ValueType::TEXT) => {
            cells.codes + cells.alphanumerics + cells.long + cells.long_fractions > 0
        }
        _ => false,
    }
}

fn may_be_tags(name: &str) -> bool {
    let mut with_a_list = Evidence::default();
    with_a_list.see("one, another");
    guess::value_type(name, &with_a_list) == ValueType::Tags
}

/// A rule on a column that has gone shows an error, where one on a blank column would find nobody.
fn drop_absent_columns(draft: &mut Draft, id: TableId, columns: &[Option<ColumnId>]) -> Step<Vec<String>> {
    let recipe = draft.manifest.table(id)?.recipe.clone();
    let mut notes = Vec::new();
    for (name, column) in recipe.columns.iter().filter(|(_, column)| !columns.contains(&Some(*column))) {
        if let Err(error) = columns::remove_column(draft, *column) {
            return refuse(format!("the files have no column {name}, and {error}"));
        }
        notes.push(format!("The files have no column {name}, so the table loses it."));
    }
    draft.manifest.table_mut(id)?.recipe.left_out = recipe.left_out;
    Ok(notes)
}
