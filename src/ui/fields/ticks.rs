//! Turns a field's ticked values into one rule of the crowd, and finds them in it again. Ticks on the columns of one
//! activity table share a rule, and so hold on the same row.

use crate::analysis::{Bin, Field};
use crate::model::{
    Catalog, ColumnId, Condition, Filter, Join, Logic, Measure, RowTest, Rule, TableId, Test, ValueType,
};
use crate::ui::bins::band;
use crate::ui::rules::{RowCard, folded, listed_values, test_of_values, ticks_in};
use crate::ui::work::Sheet;

pub struct Ticks<'a> {
    catalog: Catalog<'a>,
    field: &'a Field,
    value_type: ValueType,
    bins: &'a [Bin],
    /// The place of their rule among the sheet's.
    place: Option<usize>,
    /// That rule without these ticks, where they are on the rows of an activity table.
    card: Option<RowCard>,
    /// One test for each ticked value, bin or blank.
    pub ticked: Vec<Test>,
}

impl<'a> Ticks<'a> {
    /// `bins` is empty for a field whose values are listed one by one.
    pub fn read(
        sheet: &Sheet,
        catalog: Catalog<'a>,
        field: &'a Field,
        value_type: ValueType,
        bins: &'a [Bin],
    ) -> Self {
        let none = Self { catalog, field, value_type, bins, place: None, card: None, ticked: Vec::new() };
        let rules = if let Logic::Group(Join::All, rules) = &sheet.rules { &rules[..] } else { &[] };
        if let Field::OnRows(column, filter) = field
            && let Ok((table, _)) = catalog.manifest.column(*column)
            && table.roles.tag_and_value.is_none()
        {
            return none.on_rows(RowCard::all_on(table, rules), table.id, (*column, filter));
        }
        match rules.iter().enumerate().find_map(|(place, rule)| Some((place, none.ticks_in(rule)?))) {
            Some((place, ticked)) => Self { place: Some(place), ticked, ..none },
            None => none,
        }
    }

    /// They go in the card that has them, or else in the table's only card, or else in a new one.
    fn on_rows(
        self,
        mut cards: Vec<(usize, RowCard)>,
        table: TableId,
        (column, filter): (ColumnId, &Filter),
    ) -> Self {
        for (place, card) in &mut cards {
            let own =
                |(at, part)| ticks_in(part).filter(|(own, _)| *own == column).map(|(_, ticked)| (at, ticked));
            if let Some((at, ticked)) = card.parts.iter().enumerate().find_map(own) {
                card.parts.remove(at);
                return Self { place: Some(*place), card: Some(card.clone()), ticked, ..self };
            }
        }
        let (place, card) = cards.pop().filter(|_| cards.is_empty()).unzip();
        let mut card = card.unwrap_or(RowCard { table, parts: Vec::new() });
        let missing = filter.clone().into_conjuncts().into_iter().filter(|part| !card.parts.contains(part));
        card.parts.extend(Vec::from_iter(missing));
        Self { place, card: Some(card), ..self }
    }

    /// The field as its values are counted: on the rows that the other ticks of its table allow.
    pub fn counted(&self) -> Field {
        match (self.field, &self.card) {
            (Field::OnRows(column, _), Some(card)) => Field::OnRows(*column, card.filter()),
            (field, _) => field.clone(),
        }
    }

    fn rule_of(&self, tests: Vec<Test>) -> Option<Rule> {
        let (Field::OnRows(column, _), Some(mut card)) = (self.field, self.card.clone()) else {
            let is_any = !tests.is_empty();
            return is_any
                .then(|| Rule::join(Join::Any, tests.into_iter().filter_map(|test| self.rule(test))));
        };
        if !tests.is_empty() {
            card.parts
                .push(Filter::join(Join::Any, tests.into_iter().map(|test| Filter::cell(*column, test))));
        }
        let purchases = self.catalog.manifest.table(card.table).ok()?.purchases().into_conjuncts();
        card.parts.iter().any(|part| !purchases.contains(part)).then(|| card.rule())
    }

    fn ticks_in(&self, rule: &Rule) -> Option<Vec<Test>> {
        let (measure, test) = match rule {
            Logic::Group(Join::Any, parts) if !parts.is_empty() => {
                return Some(
                    parts.iter().map(|part| self.ticks_in(part)).collect::<Option<Vec<_>>>()?.concat(),
                );
            }
            Logic::Leaf(Condition::Measure(measure, test)) => (measure, test),
            _ => return None,
        };
        let test = match (self.field, measure) {
            (Field::PerUser(own), _) => Some(test).filter(|_| own == measure)?,
            (Field::OnRows(..), Measure::Aggregate { filter, .. }) => match filter.leaves().pop()? {
                RowTest::Cell(_, test) if self.rule(test.clone()).as_ref() == Some(rule) => test,
                _ => return None,
            },
            _ => return None,
        };
        if *test == Test::Blank {
            return Some(vec![Test::Blank]);
        }
        if self.bins.is_empty() {
            return Some(listed_values(test)?.iter().map(|value| Test::is(Some(value.clone()))).collect());
        }
        let mut runs = (1..=self.bins.len()).flat_map(|length| self.bins.windows(length));
        runs.find(|run| self.band(run).as_ref() == Some(test)).map(|run| run.iter().map(Bin::test).collect())
    }

    fn rule(&self, test: Test) -> Option<Rule> {
        self.field.rule(self.catalog.manifest, test).ok()
    }

    fn band(&self, run: &[Bin]) -> Option<Test> {
        if let Field::PerUser(measure) = self.field { Some(band(run, measure, self.catalog)) } else { None }
    }

    pub fn is_same(&self, a: &Test, b: &Test) -> bool {
        match (listed_values(a), listed_values(b)) {
            (Some([a]), Some([b])) => folded(a, self.value_type) == folded(b, self.value_type),
            _ => a == b,
        }
    }

    pub fn has(&self, test: &Test) -> bool {
        self.ticked.iter().any(|ticked| self.is_same(ticked, test))
    }

    /// The crowd without these ticks: counted among them, a value shows what ticking it would add.
    pub fn others(&self, sheet: &Sheet) -> Rule {
        let mut sheet = sheet.clone();
        self.place.map(|place| sheet.required().remove(place));
        sheet.rule()
    }

    pub fn toggle(mut self, test: &Test, sheet: &mut Sheet) {
        match self.ticked.iter().position(|ticked| self.is_same(ticked, test)) {
            Some(place) => drop(self.ticked.remove(place)),
            None => self.ticked.push(test.clone()),
        }
        let values = Vec::from_iter(self.ticked.iter().filter_map(listed_values).flatten().cloned());
        let mut tests = Vec::from_iter((!values.is_empty()).then(|| test_of_values(values)));
        let runs = self.bins.split(|bin| !self.has(&bin.test())).filter(|run| !run.is_empty());
        tests.extend(
            runs.filter_map(|run| self.band(run)).chain(self.has(&Test::Blank).then_some(Test::Blank)),
        );
        let (rule, rules) = (self.rule_of(tests), sheet.required());
        rules.splice(self.place.map_or(rules.len()..rules.len(), |place| place..place + 1), rule);
    }
}
