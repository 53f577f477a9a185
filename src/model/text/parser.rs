//! The parser's cursor, and the grammar that rules and filters share.
//!
//! ```text
//! logic   = xor {"OR" xor}      xor = and {"XOR" and}      and = not {"AND" not}
//! not     = {"NOT"} primary
//! primary = "(" logic ")" | "TRUE" | "FALSE" | "off(" logic ")"
//!         | ("all(" | "any(" | "odd(") [logic {"," logic}] ")" | leaf
//! ```

use super::names::shortened;
use super::tokens::{Kind, Token, tokens};
use crate::model::limits::{self, MAX_DEPTH, MAX_RULES};
use crate::model::{Day, Decimal, Error, Join, Logic, Result};

/// Each join, its operator and its function, from the loosest binding to the tightest.
pub const JOINS: [(Join, &str, &str); 3] =
    [(Join::Any, "OR", "any"), (Join::Odd, "XOR", "odd"), (Join::All, "AND", "all")];

pub type LeafParser<'p, Leaf> = &'p dyn Fn(&mut Parser) -> Result<Logic<Leaf>>;

pub struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    depth: usize,
    rules: usize,
    /// The most steps that lead to any formula read since this was last reset.
    pub steps: usize,
}

/// A name as written, with its table's name if one came before it.
#[derive(Clone, Copy)]
pub struct Path<'a> {
    pub table: Option<Token<'a>>,
    pub name: Token<'a>,
}

impl<'a> Parser<'a> {
    /// Reads all of `text` with `read`.
    pub fn whole<T>(text: &'a str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut parser = Self { tokens: tokens(text)?, at: 0, depth: 0, rules: 0, steps: 0 };
        let result = read(&mut parser)?;
        let next = parser.peek();
        match next.kind {
            Kind::End => Ok(result),
            _ if next.is(")") => Err(next.error("this bracket was never opened")),
            _ if next.is(",") => {
                Err(next.error("a comma has no meaning here; write 1000 for 1,000, and IN (…) for a list"))
            }
            _ => Err(parser.expected("the end of the text, or an operator that joins the next part")),
        }
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, steps: usize) -> Token<'a> {
        self.tokens[(self.at + steps).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> Token<'a> {
        self.at += 1;
        self.tokens[(self.at - 1).min(self.tokens.len() - 1)]
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let found = self.peek().is(word);
        self.at += usize::from(found);
        found
    }

    /// Takes a function's name and its bracket. Without a bracket, the word is free to name a column.
    pub fn eat_call(&mut self, function: &str) -> bool {
        let found = self.peek().is(function) && self.ahead(1).is("(");
        self.at += 2 * usize::from(found);
        found
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("\"{word}\""))) }
    }

    pub fn expected(&self, what: &str) -> Error {
        let next = self.peek();
        match next.kind {
            Kind::End => next.error(format!("expected {what}, but the text ends here")),
            _ => next.error(format!("expected {what}, but found {}", shortened(next.source))),
        }
    }

    pub fn take(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        if self.peek().kind == kind { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    pub fn name(&mut self, what: &str) -> Result<Token<'a>> {
        let next = self.peek();
        let is_operator = JOINS.iter().any(|(_, operator, _)| next.is(operator));
        if next.kind == Kind::Word && !is_operator { Ok(self.advance()) } else { self.take(Kind::Name, what) }
    }

    pub fn path(&mut self, what: &str) -> Result<Path<'a>> {
        let first = self.name(what)?;
        if self.eat(".") {
            return Ok(Path { table: Some(first), name: self.name("a column's name")? });
        }
        Ok(Path { table: None, name: first })
    }

    /// A number with its sign, as written, and its token.
    pub fn numeral(&mut self, what: &str) -> Result<(String, Token<'a>)> {
        let sign = ["-", "+"].into_iter().find(|sign| self.eat(sign)).unwrap_or_default();
        let digits = self.take(Kind::Number, what)?;
        Ok((format!("{sign}{}", digits.source), digits))
    }

    pub fn number(&mut self, what: &str) -> Result<Decimal> {
        let (numeral, token) = self.numeral(what)?;
        decimal(&numeral).map_err(|error| token.error(error))
    }

    /// A number, which may be given in percent.
    pub fn fraction(&mut self, what: &str) -> Result<Decimal> {
        let (token, number) = (self.peek(), self.number(what)?);
        if !self.eat("%") {
            return Ok(number);
        }
        Decimal::from_percent(number).ok_or_else(|| token.error("this number has too many digits"))
    }

    pub fn whole_number<T: std::str::FromStr>(&mut self, what: &str) -> Result<T> {
        let (numeral, token) = self.numeral(what)?;
        numeral.parse().map_err(|_| token.error(format!("{} cannot be {what}", shortened(&numeral))))
    }

    pub fn day(&mut self) -> Result<Day> {
        const DATE: &str = "a date in single quotes, like '2026-12-31'";
        self.eat("DATE");
        let token = self.take(Kind::Text, DATE)?;
        let day = token.content().parse().ok();
        day.ok_or_else(|| token.error(format!("expected {DATE}, but found {}", shortened(token.source))))
    }

    /// Reads items up to a closing bracket, with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected("a comma or \")\""));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Every recursion passes through here, so no text can exhaust the stack.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.check("the depth of nesting", self.depth, MAX_DEPTH)?;
        let result = limits::with_stack(|| read(self));
        self.depth -= 1;
        result
    }

    pub fn check(&self, what: &str, count: usize, limit: usize) -> Result<()> {
        limits::check(what, count, limit).map_err(|error| self.peek().error(error))
    }

    /// Returns how many have been read in all.
    pub fn count_rules(&mut self, more: usize) -> Result<usize> {
        self.rules += more;
        self.check("the number of rules", self.rules, MAX_RULES).map(|()| self.rules)
    }

    /// Where the next token is, for [`Self::reread`].
    pub fn position(&self) -> usize {
        self.at
    }

    /// Reads something that was passed over, and comes back.
    pub fn reread<T>(&mut self, position: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        let here = std::mem::replace(&mut self.at, position);
        let result = read(self);
        self.at = here;
        result
    }

    /// How far ahead the bracket closes that is open `from` tokens ahead; or else the text ends.
    pub fn closing(&self, from: usize) -> usize {
        let (mut open, mut steps) = (1, from);
        loop {
            let token = self.ahead(steps);
            open += i32::from(token.is("(")) - i32::from(token.is(")"));
            if open == 0 || token.kind == Kind::End {
                return steps;
            }
            steps += 1;
        }
    }

    /// Tells `(a + b) > 1` from `(a > 1)` by what follows the bracket.
    fn opens_formula(&self) -> bool {
        let goes_on = |next: Token| {
            (next.kind == Kind::Sign && !next.is(")") && !next.is(","))
                || ["IS", "NOT", "IN", "BETWEEN", "LIKE", "ILIKE"].iter().any(|word| next.is(word))
        };
        self.peek().is("(") && goes_on(self.ahead(self.closing(1) + 1))
    }

    pub fn logic<Leaf>(&mut self, leaf: LeafParser<Leaf>) -> Result<Logic<Leaf>> {
        self.chain(0, leaf)
    }

    fn chain<Leaf>(&mut self, level: usize, leaf: LeafParser<Leaf>) -> Result<Logic<Leaf>> {
        let Some(&(join, operator, _)) = JOINS.get(level) else {
            let mut negated = false;
            while self.eat("NOT") {
                negated = !negated;
            }
            return Ok(negate_if(negated, self.primary(leaf)?));
        };
        let mut parts = vec![self.chain(level + 1, leaf)?];
        while self.eat(operator) {
            parts.push(self.chain(level + 1, leaf)?);
        }
        Ok(Logic::join(join, parts))
    }

    fn primary<Leaf>(&mut self, leaf: LeafParser<Leaf>) -> Result<Logic<Leaf>> {
        let is_off = self.eat_call("off");
        if is_off || (!self.opens_formula() && self.eat("(")) {
            let inner = self.nested(|parser| parser.logic(leaf))?;
            self.expect(")")?;
            return Ok(if is_off { Logic::Off(Box::new(inner)) } else { inner });
        }
        if let Some(&(join, ..)) = JOINS.iter().find(|(.., function)| self.eat_call(function)) {
            return Ok(Logic::Group(join, self.nested(|parser| parser.list(|parser| parser.logic(leaf)))?));
        }
        self.count_rules(1)?;
        if self.eat("TRUE") {
            Ok(Logic::TRUE)
        } else if self.eat("FALSE") {
            Ok(Logic::FALSE)
        } else {
            leaf(self)
        }
    }
}

pub fn negate_if<Leaf>(negated: bool, logic: Logic<Leaf>) -> Logic<Leaf> {
    if negated { Logic::Not(Box::new(logic)) } else { logic }
}

/// A plain number, or one with an exponent.
pub fn decimal(numeral: &str) -> Result<Decimal> {
    let not_a_number = || Error::invalid(format!("\"{}\" is not a number", shortened(numeral)));
    let plain = |digits: &str| match digits.parse::<Decimal>() {
        Err(Error::Invalid(_)) => Err(not_a_number()),
        other => other,
    };
    let Some((digits, exponent)) = numeral.split_once(['e', 'E']) else { return plain(numeral) };
    let exponent: i8 = exponent.parse().map_err(|_| not_a_number())?;
    let zeros = "0".repeat(exponent.unsigned_abs().into());
    let factor = if exponent < 0 { format!("0.{}1", &zeros[1..]) } else { format!("1{zeros}") };
    let product = plain(digits)?.checked_mul(plain(&factor)?);
    product.ok_or_else(|| Error::invalid("this number has too many digits"))
}
