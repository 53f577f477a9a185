//! What an export of a linked project is made from. The server sends the crowd's users and their cells, and those
//! become a small project in memory, which is exported as any other is.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Link;
use super::report::{known_groups, value};
use crate::analysis::{Group, Scope};
use crate::bits::UserSet;
use crate::contact::{Consent, Gate, Phones, Sent};
use crate::model::export::{Change, Request, UserField};
use crate::model::{
    Column, ColumnId, Condition, Decimal, Dictionary, Error, Expression, Join, Logic, Manifest, Measure,
    Origin, Part, Result, Rule, Table, TableId, TableKind, Test, UserId, Value, ValueType, fold_case, limits,
};
use crate::sql::linked::{extract, part};
use crate::table::{BLANK, Cells, Draft, Rows};
use crate::warehouse::connection::Row;
use crate::words;

/// The id of the extract's one table. Its columns have those that follow.
const TABLE: TableId = TableId(1);

pub struct Extract {
    pub scope: Scope,
    /// The same export, in terms of the extract's columns.
    pub request: Request,
    pub gate: Gate,
    pub consent: Option<Consent>,
}

/// The measures that the server works out, each of which becomes a column.
#[derive(Default)]
struct Asked(Vec<Measure>);

impl Asked {
    fn measure(&mut self, measure: &Measure) -> Measure {
        let at = self.0.iter().position(|known| known == measure).unwrap_or(self.0.len());
        self.0.extend((at == self.0.len()).then(|| measure.clone()));
        Measure::Attribute(column_id(at))
    }

    fn rule(&mut self, rule: &Rule) -> Rule {
        let mark =
            Expression::Case(vec![(rule.clone(), Expression::Number(1.into()))], Expression::Blank.into());
        Rule::test(self.measure(&Measure::Formula(mark.into())), Test::Blank).negated()
    }

    /// A label keeps its branches, since segments are listed in their order and say whom they have lost.
    fn label(&mut self, sample: &Scope, label: &Measure) -> Result<Measure> {
        let is_name = |result: &_| matches!(result, Expression::Text(_) | Expression::Blank);
        if let Measure::Formula(formula) = sample.snapshot.library.expand(label)?
            && let Expression::Case(branches, rest) = &*formula
            && branches.iter().map(|(_, result)| result).chain([&**rest]).all(is_name)
        {
            let branches = branches.iter().map(|(rule, name)| (self.rule(rule), name.clone())).collect();
            return Ok(Measure::Formula(Expression::Case(branches, rest.clone()).into()));
        }
        Ok(self.measure(label))
    }

    /// All of it but the crowd.
    fn request(&mut self, sample: &Scope, request: &Request) -> Result<Request> {
        let (mut own, catalog) = (request.clone(), sample.snapshot.catalog());
        let label = request.segments.as_ref().map(|segments| &segments.label);
        if let Some(segments) = &mut own.segments {
            segments.label = self.label(sample, &segments.label)?;
        }
        for column in &mut own.columns {
            let heading = column.field.measure().map(|measure| words::measure_heading(measure, catalog));
            column.header = column.header.take().or(heading);
        }
        let fields = own.columns.iter_mut().map(|column| &mut column.field);
        for field in fields.chain(&mut own.addresses.email).chain(&mut own.addresses.phone) {
            if let UserField::Measure(measure) = field {
                *measure =
                    if label == Some(measure) { self.label(sample, measure)? } else { self.measure(measure) };
            }
        }
        // An export looks among its rules for the seeds that are taken.
        let is_draw =
            |condition: &&Condition| matches!(condition, Condition::Sample { .. } | Condition::Split { .. });
        let draws =
            catalog.library.parts_behind(request).into_iter().filter_map(Part::condition).filter(is_draw);
        let draws = Logic::Group(Join::All, draws.map(|draw| Logic::Leaf(draw.clone())).collect());
        own.crowd = Logic::Group(Join::All, vec![Rule::TRUE, Logic::Off(draws.into())]);
        Ok(own)
    }
}

fn column_id(at: usize) -> ColumnId {
    ColumnId(TABLE.0 + 1 + at as u32)
}

/// Texts, numbered as they come. An export may have millions, so they lie in one piece.
#[derive(Default)]
struct Numbered {
    texts: String,
    ends: Vec<u32>,
}

impl Numbered {
    /// The same text may get several numbers.
    fn number(&mut self, text: &str) -> Result<u32> {
        self.texts.push_str(text);
        limits::check("the size in bytes of an exported column", self.texts.len(), u32::MAX as usize)?;
        self.ends.push(self.texts.len() as u32);
        Ok(self.ends.len() as u32 - 1)
    }

    fn get(&self, number: u32) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.texts[start as usize..self.ends[number as usize] as usize]
    }

    /// The different ones in order, since a server sends them in none; and each number's place among those.
    fn store(self, draft: &Draft) -> Result<(Dictionary, Vec<u32>)> {
        let mut order = Vec::from_iter(0..self.ends.len() as u32);
        order.par_sort_unstable_by_key(|number| self.get(*number));
        let mut places = vec![0; order.len()];
        for (alike, place) in order.chunk_by(|a, b| self.get(*a) == self.get(*b)).zip(0..) {
            alike.iter().for_each(|number| places[*number as usize] = place);
        }
        order.dedup_by_key(|number| places[*number as usize]);
        Ok((draft.add_texts(&Dictionary::default(), order.len(), |place| self.get(order[place]))?, places))
    }
}

/// One measure's cells, as they come.
struct Incoming {
    value_type: ValueType,
    known: HashMap<String, Group>,
    texts: Numbered,
    units: Vec<i64>,
}

impl Incoming {
    fn new(sample: &Scope, measure: &Measure) -> Result<Self> {
        let value_type = sample.resolve(measure)?.value_type;
        let known =
            if value_type == ValueType::TEXT { known_groups(sample, measure)? } else { HashMap::default() };
        Ok(Self { value_type, known, texts: Numbered::default(), units: Vec::new() })
    }

    fn add(&mut self, row: &Row, at: usize) -> Result<()> {
        let units = match value(row, at, self.value_type)? {
            None => BLANK,
            Some(Value::Day(day)) => day.0.into(),
            Some(Value::Number(number)) => self.widen_for(number).ok_or_else(too_large)?,
            Some(Value::Text(text)) => {
                match self.known.get(&*fold_case(&text)).and_then(|group| group.value.as_ref()) {
                    Some(Value::Text(usual)) => self.texts.number(usual)?.into(),
                    _ => self.texts.number(&text)?.into(),
                }
            }
        };
        self.units.push(units);
        Ok(())
    }

    /// Gives the number's units.
    fn widen_for(&mut self, number: Decimal) -> Option<i64> {
        if let more @ 1.. = number.scale().saturating_sub(self.value_type.scale()) {
            for units in self.units.iter_mut().filter(|units| **units != BLANK) {
                *units = units.checked_mul(10_i64.checked_pow(more.into())?)?;
            }
            self.value_type = ValueType::Number { scale: number.scale() };
        }
        number.units().try_into().ok()
    }

    fn finish(mut self, draft: &Draft, at: usize) -> Result<(Column, Cells)> {
        let mut column = Column::new(column_id(at), format!("cell {at}"), self.value_type, Origin::Stored);
        if self.value_type.is_text() {
            let (spellings, places) = self.texts.store(draft)?;
            self.units
                .iter_mut()
                .filter(|units| **units != BLANK)
                .for_each(|units| *units = places[*units as usize].into());
            column.spellings = spellings;
        }
        Ok((column, Cells::from_values(&self.units)))
    }
}

fn too_large() -> Error {
    Error::TooLarge { what: "an exported column".to_owned(), digits: 18 }
}

impl Link {
    /// `phones` is given where what goes out holds phone numbers.
    pub fn extract(&self, sample: &Scope, request: &Request, phones: Option<&Phones>) -> Result<Extract> {
        let (snapshot, mut asked) = (&sample.snapshot, Asked::default());
        let (mut own, mut wanted) = (asked.request(sample, request)?, request.crowd.clone());
        let mut draft = Draft::new(snapshot.clone());
        draft.manifest = Manifest::default();
        draft
            .library
            .campaigns
            .members_mut()
            .for_each(|members| _ = members.uids.get_or_insert(snapshot.manifest.uids.clone()));
        let saved = request.since.as_ref().and_then(|(_, name)| snapshot.library.campaigns.saved_named(name));
        let last = saved.and_then(|saved| saved.last.as_ref()).map(|last| sample.frozen_uids(last));
        let last = last.transpose()?.unwrap_or_default();
        if request.change() == Some(Change::Left) && !last.is_empty() {
            own.crowd = own.crowd.and(asked.rule(&wanted));
            let were_listed = Condition::Uid(Test::In(last.iter().map(Value::text).collect()));
            wanted = Logic::Group(Join::Any, vec![wanted, Logic::Leaf(were_listed)]);
        }
        let consent = Consent::find(snapshot)?
            .map(|found| Consent { has_not_agreed: asked.rule(&found.has_not_agreed), ..found });

        let mut columns =
            asked.0.iter().map(|measure| Incoming::new(sample, measure)).collect::<Result<Vec<_>>>()?;
        let addresses = Gate::columns(snapshot, phones)?;
        let mut cells = Vec::from_iter(addresses.iter().map(|column| (*column, Vec::new())));
        let (mut uids, mut members, mut barred) = (Numbered::default(), Vec::new(), Vec::new());
        let connection = self.connect(sample)?;
        connection.rows(&extract(sample, &wanted, &asked.0, &addresses, connection.dialect())?, |row| {
            let user = UserId(uids.number(row.text(1))?);
            match row.count(0)? {
                part::MEMBER => {
                    members.push(user);
                    columns.iter_mut().zip(2..).try_for_each(|(column, at)| column.add(row, at))?;
                }
                part::BARRED => barred.push(user),
                column => {
                    let own = cells.get_mut((column - part::ADDRESS) as usize);
                    own.into_iter().for_each(|(_, cells)| cells.push((user, row.text(2).to_owned())));
                }
            }
            Ok(())
        })?;
        // Whoever the server no longer has, has left the list too.
        last.iter().try_for_each(|uid| uids.number(uid).map(drop))?;

        let (uids, places) = uids.store(&draft)?;
        let holders = cells.iter_mut().flat_map(|(_, cells)| cells).map(|(user, _)| user);
        members
            .iter_mut()
            .chain(&mut barred)
            .chain(holders)
            .for_each(|user| user.0 = places[user.0 as usize]);
        draft.manifest.uids = uids;
        drop(places);
        let (mut table, mut rows) =
            (Table::new(TABLE, "users", TableKind::Users), Rows { users: members, ..Rows::default() });
        for (at, column) in columns.into_iter().enumerate() {
            let (column, cells) = column.finish(&draft, at)?;
            rows.columns.push((column.id, cells));
            table.columns.push(column);
        }
        draft.manifest.tables.push(table);
        draft.add_rows(TABLE, vec![rows], &sample.progress)?;

        let scope = Scope::new(draft.snapshot(), sample.as_of, sample.progress.clone());
        let (uids, barred) =
            (scope.snapshot.texts(&draft.manifest.uids)?, UserSet::of(scope.snapshot.buckets(), barred));
        let gate = Gate::of_sent(snapshot, phones, Sent { uids: &uids, barred, cells: &cells })?;
        Ok(Extract { scope, request: own, gate, consent })
    }
}
