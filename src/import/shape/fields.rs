//! How the cells of each column are to be read.

use super::{Cast, Shaper, amount_inputs, doubts, lookups};
use crate::import::guess::Spellings;
use crate::import::load::{Field, Parse};
use crate::import::names;
use crate::import::terms::{Question, Role};
use crate::model::recipe::{DateOrder, DecimalMark};
use crate::model::{Column, ColumnId, Manifest, Origin, Result, TableId, ValueType, same_name};

impl Shaper<'_> {
    /// With what the cells leave to ask, and whether more of them could tell.
    pub(super) fn fields(
        &self,
        manifest: &mut Manifest,
        id: TableId,
        cast: &Cast,
        columns: &[Option<ColumnId>],
    ) -> Result<(Vec<Field>, Option<Question>, bool)> {
        let (table, survey) = (manifest.table(id)?, self.survey);
        let types: Vec<_> =
            columns.iter().map(|column| Some(table.column((*column)?).ok()?.value_type)).collect();
        let of_type = |is: fn(ValueType) -> bool| {
            types
                .iter()
                .zip(&survey.evidence)
                .filter(|(own, _)| own.is_some_and(is))
                .map(|(_, cells)| cells)
                .collect()
        };
        let spellings = Spellings {
            choices: self.choices,
            recipe: &table.recipe,
            numbers: of_type(ValueType::is_number),
            dates: of_type(|value_type| value_type == ValueType::Date),
            delimiter: self.files[0].sheet.delimiter(),
        };
        let inputs = amount_inputs(table);
        let (mut fields, mut question) = (Vec::new(), None);
        for (at, (name, cells)) in survey.names.iter().zip(&survey.evidence).enumerate() {
            let mut ask = |asked| question = question.take().or(Some(asked));
            let parse = match types[at] {
                None if cast.own(Role::Uid) == Some(at) => Parse::Key,
                None => continue,
                Some(_) if table.roles.order == columns[at] && !cast.is_fixed => Parse::Order,
                Some(_) if [table.roles.order, table.roles.key].contains(&columns[at]) => Parse::Key,
                Some(ValueType::Text { .. })
                    if columns[at].is_some_and(|id| table.recipe.ids.contains(&id)) =>
                {
                    Parse::Id
                }
                Some(ValueType::Text { .. }) => Parse::Text,
                Some(ValueType::Tags) => Parse::Tags,
                Some(ValueType::Number { .. }) if self.files[0].source.holds_numbers_in(name) => {
                    Parse::Number(DecimalMark::Point)
                }
                Some(ValueType::Number { .. }) => {
                    Parse::Number(spellings.mark(name, cells).map_err(&mut ask).unwrap_or(DecimalMark::Point))
                }
                Some(ValueType::Date) => Parse::Date {
                    order: spellings.order(name, cells).map_err(&mut ask).unwrap_or(DateOrder::DayFirst),
                    with_time: table.roles.date == columns[at],
                },
            };
            let is_half_swapped = types[at] == Some(ValueType::Date)
                && self.files[0].sheet.is_workbook()
                && cells.is_half_swapped();
            if is_half_swapped && self.choices.swap_dates.is_none() {
                ask(doubts::ask_about_swapped(name));
            }
            let [day_first, month_first, _] = cells.by_order.map(|(count, _)| count);
            let is_mixed = table.recipe.answers.mixed_percentages.iter().any(|own| same_name(own, name));
            fields.push(Field {
                name: name.clone(),
                source: at,
                column: columns[at],
                parse,
                can_be_text: cast.type_for(at).is_none()
                    && columns[at].is_some_and(|id| !inputs.contains(&id)),
                foreseen: (!survey.is_whole).then(|| cells.currencies.iter().copied().collect()),
                has_numeric_dates: cells.numeric_dates > cells.dates
                    || (cells.numeric_dates > 1 && cells.numeric_dates * 4 > cells.dates),
                is_birthday: names::has(name, "birth birthday birthdate dob born 生日 出生"),
                is_percent: (!is_mixed).then_some(cells.by_percent[1] > cells.by_percent[0]),
                is_half_swapped: is_half_swapped && self.choices.swap_dates == Some(true),
                is_order_open: !survey.is_whole
                    && day_first == month_first
                    && self.choices.answers.date_order.is_none(),
            });
        }
        let (mark, order, is_open) = (spellings.table_mark(), spellings.table_order(), spellings.is_open());
        let recipe = &mut manifest.table_mut(id)?.recipe;
        recipe.answers.date_order = order;
        if mark.is_some() {
            (recipe.answers.decimal_mark, recipe.decimal_mark_with) = (mark, self.files[0].sheet.delimiter());
        }
        let signs = self.currency_signs(manifest, id, &fields, &inputs)?;
        fields.extend(signs);
        Ok((fields, question, is_open))
    }

    /// Where amounts are written with different currencies beside them, a column of those.
    fn currency_signs(
        &self,
        manifest: &mut Manifest,
        id: TableId,
        fields: &[Field],
        inputs: &[ColumnId],
    ) -> Result<Option<Field>> {
        let signs = |field: &Field| &self.survey.evidence[field.source].currencies;
        let money = fields
            .iter()
            .find(|field| field.column.is_some_and(|id| inputs.contains(&id)) && !signs(field).is_empty());
        let Some(money @ Field { parse: Parse::Number(mark), .. }) = money else { return Ok(None) };
        if self.survey.names.iter().any(|name| names::is_currency(name)) {
            return Ok(None);
        }
        let table = manifest.table_mut(id)?;
        let own = signs(money).first().map(|sign| sign.to_uppercase()).unwrap_or_default();
        if signs(money).len() == 1
            && self.choices.answers.rates.is_empty()
            && table.recipe.answers.rates.iter().all(|(known, rate)| *known == own && *rate == 1.into())
        {
            table.recipe.answers.rates = vec![(own, 1.into())];
            return Ok(None);
        }
        let known = table
            .columns
            .iter()
            .find(|column| names::is_currency(&column.name) && column.origin == Origin::Stored)
            .map(|column| column.id);
        let column = known.unwrap_or_else(|| manifest.new_column_id());
        let table = manifest.table_mut(id)?;
        if known.is_none() {
            table.columns.push(Column::new(
                column,
                lookups::free_name(table, "currency".to_owned()),
                ValueType::TEXT,
                Origin::Stored,
            ));
        }
        Ok(Some(Field {
            name: money.name.clone(),
            column: Some(column),
            parse: Parse::Currency(*mark),
            foreseen: None,
            ..*money
        }))
    }
}
