//! Reads rules and measures, turning their names into ids.

use super::formula::{Language, Typed};
use super::names::unquoted;
use super::parser::{Parser, Path};
use super::resolve::{attribute, names_uid};
use super::tokens::{Kind, Token};
use crate::model::{
    Catalog, Comparison, Condition, Decimal, End, Logic, Measure, Result, Rule, Size, TableKind, Test,
    UserFormula,
};

pub fn parse_rule(text: &str, catalog: Catalog) -> Result<Rule> {
    Parser::whole(text, |parser| parser.rule(catalog))
}

/// A text that is only a name needs no quotes, whatever it holds. A rule gives "yes" or "no".
pub fn parse_measure(text: &str, catalog: Catalog) -> Result<Measure> {
    let parsed = Parser::whole(text, |parser| Ok(Measure::from(parser.formula(catalog)?.formula)));
    if !matches!(parsed, Ok(Measure::Formula(_)) | Err(_)) {
        return parsed;
    }
    let name = Token { kind: Kind::Word, source: text.trim(), start: 0 };
    let as_rule = |error| match parse_rule(text, catalog) {
        Ok(rule) => Ok(UserFormula::yes_or_no(rule).into()),
        Err(other) => Err(super::further(error, other)),
    };
    attribute(Path { table: None, name }, catalog).or(parsed).or_else(as_rule)
}

impl Catalog<'_> {
    /// Whether a name that was given for a column means the uid, and no attribute.
    pub fn names_uid(self, name: &str) -> bool {
        let is_uid = self.manifest.tables.iter().any(|table| names_uid(&unquoted(name), table));
        is_uid && parse_measure(name, self).is_err()
    }
}

impl Language for Catalog<'_> {
    type Term = Measure;
    type Leaf = Condition;

    fn term(self, parser: &mut Parser) -> Result<Typed<Self>> {
        let (first, measure) = (parser.peek(), parser.measure(self)?);
        let value_type = self.measure_type(&measure).map_err(|error| first.error(error))?;
        Ok(Typed { formula: measure.into(), value_type })
    }

    fn logic(self, parser: &mut Parser) -> Result<Rule> {
        parser.rule(self)
    }

    fn eat_uid(self, parser: &mut Parser) -> bool {
        parser.eat_uid(self.manifest.tables.iter(), self.manifest.tables_of(TableKind::Users))
    }

    fn plainest(formula: UserFormula) -> UserFormula {
        Measure::from(formula).into()
    }

    fn test(formula: Option<UserFormula>, test: Test) -> Rule {
        match formula {
            Some(formula) => Rule::test(formula.into(), test),
            None => Logic::Leaf(Condition::Uid(test)),
        }
    }

    fn versus(left: UserFormula, comparison: Comparison, right: UserFormula) -> Rule {
        Logic::Leaf(Condition::Versus(left.into(), comparison, right.into()))
    }
}

impl Parser<'_> {
    fn rule(&mut self, catalog: Catalog) -> Result<Rule> {
        self.logic(&|parser| parser.condition(catalog))
    }

    fn condition(&mut self, catalog: Catalog) -> Result<Rule> {
        let rule = if self.eat_call("crowd") || self.eat_call("list") {
            self.saved(catalog)?
        } else if self.eat_call("top") {
            self.rank(End::Top, catalog)?
        } else if self.eat_call("bottom") {
            self.rank(End::Bottom, catalog)?
        } else if self.eat_call("sample") {
            self.sample(catalog)?
        } else if self.eat_call("not_followed") {
            self.not_followed(catalog.manifest)?
        } else if self.eat_call("split") {
            self.split()?
        } else if self.eat_call("exported") {
            self.exported(false)?
        } else if self.eat_call("held_out") {
            self.exported(true)?
        } else if self.eat_call("contacted") {
            Logic::Leaf(Condition::Contacted { days: self.whole_number("a number of days")? })
        } else {
            return self.predicate(catalog);
        };
        self.expect(")")?;
        Ok(rule)
    }

    fn saved(&mut self, catalog: Catalog) -> Result<Rule> {
        let name = self.take(Kind::Text, "a name in single quotes")?;
        let crowd = catalog.library.find_crowd(&name.content()).map_err(|error| name.error(error))?;
        let as_of = if self.eat(",") { Some(self.day()?) } else { None };
        Ok(Logic::Leaf(Condition::Saved { id: crowd.id, as_of }))
    }

    fn exported(&mut self, held_out: bool) -> Result<Rule> {
        let campaign = self.take(Kind::Text, "a campaign's name in single quotes")?.content();
        let group = (!held_out && self.eat(",")).then(|| self.take(Kind::Text, "a group, such as 'A'"));
        let group = group.transpose()?.map(|group| group.content());
        Ok(Logic::Leaf(Condition::Exported { campaign, held_out, group }))
    }

    fn rank(&mut self, end: End, catalog: Catalog) -> Result<Rule> {
        let size = self.size()?;
        self.expect(",")?;
        let first = self.peek();
        let Typed { formula, value_type } = self.formula(catalog)?;
        if value_type.is_text() {
            return Err(first.error("users are ranked by a number or a date, and this is text"));
        }
        Ok(Logic::Leaf(Condition::Rank {
            end,
            size,
            measure: formula.into(),
            among: Box::new(self.among(catalog)?),
        }))
    }

    fn sample(&mut self, catalog: Catalog) -> Result<Rule> {
        let size = self.size()?;
        self.expect(",")?;
        let (seed, among) = (self.seed()?, self.among(catalog)?);
        Ok(match size {
            Size::Users(size) => Logic::Leaf(Condition::Sample { seed, size, among: Box::new(among) }),
            Size::Percent(to) => among.and(Logic::Leaf(Condition::Split { seed, from: Decimal::ZERO, to })),
        })
    }

    fn split(&mut self) -> Result<Rule> {
        let seed = self.seed()?;
        let mut bound = || self.expect(",").and_then(|()| self.percent());
        Ok(Logic::Leaf(Condition::Split { seed, from: bound()?, to: bound()? }))
    }

    fn seed(&mut self) -> Result<String> {
        Ok(self.take(Kind::Text, "a seed, which is any name in single quotes")?.content())
    }

    fn among(&mut self, catalog: Catalog) -> Result<Rule> {
        if self.eat(",") { self.nested(|parser| parser.rule(catalog)) } else { Ok(Rule::TRUE) }
    }

    fn size(&mut self) -> Result<Size> {
        if self.ahead(1).is("%") {
            return self.percent().map(Size::Percent);
        }
        self.whole_number("a number of users").map(Size::Users)
    }

    fn percent(&mut self) -> Result<Decimal> {
        let token = self.peek();
        let percent = self.number("a percentage")?;
        self.expect("%")?;
        if !(Decimal::ZERO..=100.into()).contains(&percent) {
            return Err(token.error("a percentage is from 0% to 100%"));
        }
        Ok(percent)
    }
}
