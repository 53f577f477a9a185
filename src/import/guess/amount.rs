//! Which column, or which product of columns, is what the customer paid.

use foldhash::HashSet;

use super::roles::Ranking;
use super::sums::{Sums, Verdict};
use super::{Candidate, Guesser};
use crate::import::names;
use crate::import::names::Money;
use crate::import::terms::Role;
use crate::model::TableKind;
use crate::model::text::quote_name;

/// How near to what was paid a name puts a column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    /// A figure of the customer's, on each of their rows.
    Lifetime,
    Cost,
    ListPrice,
    UnitPrice,
    /// Only one word of the name speaks of money.
    Vague,
    Product,
    Gross,
    Total,
    Paid,
    /// The only one in a single currency.
    Converted,
}

struct Contender {
    /// A column's name, or a formula.
    text: String,
    nearness: Nearness,
    /// On the first rows; none where it is looked up.
    values: Vec<Option<f64>>,
    /// Its place among the names that exports use.
    rank: usize,
    is_whole_orders: bool,
}

impl<'a> Guesser<'a> {
    /// Each is a column's name or a formula.
    pub fn amounts(&self, kind: TableKind, taken: &[&str], order: Option<&str>) -> Ranking<String> {
        let mut exported = self.export.into_iter().flat_map(|export| export.columns(Role::Amount));
        if let Some(amount) = exported.find(|text| self.can_compute(text)) {
            return vec![amount.clone()];
        }
        let order = order.and_then(|order| self.named(order));
        let numbers =
            Vec::from_iter(self.own().filter(|column| is_figures(column) && !taken.contains(&column.name)));
        let mut contenders =
            Vec::from_iter(numbers.iter().filter_map(|column| self.contender(column, kind, order)));
        if kind == TableKind::Activity {
            contenders.extend(self.product(&numbers));
            self.add_results(&mut contenders, &numbers, order);
        }
        let mut contenders = strike_out(contenders, &Sums::new(&numbers));
        contenders.sort_by_key(|own| (std::cmp::Reverse(own.nearness), own.is_whole_orders, own.rank));
        let Some(best) = contenders.first() else {
            return Vec::from_iter(self.last_resort(kind, &numbers).map(str::to_owned));
        };
        if best.nearness == Nearness::Product && self.named(&best.text).is_none() {
            return self.discounted(&best.text);
        }
        let mut ranking: Vec<&Contender> = vec![best];
        for other in
            contenders.iter().filter(|other| other.nearness == best.nearness && kind == TableKind::Activity)
        {
            if other.is_whole_orders == best.is_whole_orders
                && ranking.iter().all(|own| own.values != other.values)
            {
                ranking.push(other);
            }
        }
        ranking.into_iter().map(|contender| contender.text.clone()).collect()
    }

    /// A formula of an export has its columns in quotes.
    fn can_compute(&self, text: &str) -> bool {
        let has = |name: &str| {
            self.named(name).is_some_and(|column| column.evidence.numbers * 2 >= column.evidence.filled)
        };
        let has_numbers = |name: &str| self.named(name).is_some_and(|column| column.value_type.is_number());
        if text.contains('"') { text.split('"').skip(1).step_by(2).all(has_numbers) } else { has(text) }
    }

    fn contender(&self, column: &Candidate, kind: TableKind, order: Option<&Candidate>) -> Option<Contender> {
        let is_activity = kind == TableKind::Activity;
        let nearness = match names::money(column.name)? {
            Money::Lifetime if is_activity => return None,
            Money::Lifetime => Nearness::Total,
            Money::Paid => Nearness::Paid,
            Money::Total => Nearness::Total,
            Money::Gross => Nearness::Gross,
            Money::Vague => Nearness::Vague,
            Money::Price | Money::ListPrice if is_activity && self.is_the_lines(column) => Nearness::Gross,
            Money::Price | Money::ListPrice if is_activity && self.quantity().is_none() => {
                Nearness::UnitPrice
            }
            Money::Cost if is_activity && names::has(column.name, "cost") => Nearness::Cost,
            _ => return None,
        };
        let is_steady =
            |group: &Candidate, least| matches!(column.changes_within(group), (again, 0) if again >= least);
        let is_whole_orders = order.is_some_and(|order| is_steady(order, 1));
        let is_the_users = self.uid().is_some_and(|uid| {
            is_steady(uid, 10) && order.is_none_or(|order| order.values().len() > uid.values().len())
        });
        let nearness = match nearness {
            _ if is_activity && is_the_users => Nearness::Lifetime,
            _ if nearness >= Nearness::Gross
                && names::names_its_currency(column.name)
                && self.has_currencies() =>
            {
                Nearness::Converted
            }
            nearness => nearness,
        };
        let rank = names::amount_rank(column.name);
        let nearness = if names::money(column.name) == Some(Money::ListPrice) {
            nearness.min(Nearness::ListPrice)
        } else {
            nearness
        };
        Some(Contender {
            text: column.name.to_owned(),
            nearness,
            values: column.numbers().to_vec(),
            rank,
            is_whole_orders,
        })
    }

    fn has_currencies(&self) -> bool {
        self.own().any(|column| names::is_currency(column.name) && column.values().len() > 1)
    }

    pub fn quantity(&self) -> Option<&Candidate<'a>> {
        let rank =
            |column: &Candidate| names::quantity_rank(column.name).filter(|_| column.value_type.is_number());
        self.best(|column| rank(column).filter(|_| !column.is_looked_up).map(std::cmp::Reverse))
    }

    pub fn price(&self) -> Option<&Candidate<'a>> {
        self.best(|column| {
            let money = names::money(column.name).filter(|_| column.value_type.is_number())?;
            let is_price = matches!(money, Money::Price | Money::ListPrice)
                && (column.is_looked_up || is_figures(column));
            let rank = std::cmp::Reverse(names::price_rank(column.name));
            is_price.then_some((!column.is_looked_up, money == Money::Price, rank))
        })
    }

    /// Whether a price is that of the whole line: the quantity divides it into whole cents, of far fewer values.
    fn is_the_lines(&self, price: &Candidate) -> bool {
        let Some(quantity) = self.quantity() else { return false };
        let rows = price.numbers().iter().zip(quantity.numbers());
        let cents =
            Vec::from_iter(rows.filter_map(|(price, quantity)| Some((*price)? * 100.0 / (*quantity)?)));
        let uneven = cents.iter().filter(|cents| (*cents - cents.round()).abs() > 0.01).count();
        let each: HashSet<i64> = cents.iter().map(|cents| cents.round() as i64).collect();
        cents.len() >= 30 && uneven * 10 <= cents.len() && each.len() * 3 < price.values().len() * 2
    }

    /// The quantity times the price. Some files call their quantity the amount.
    fn product(&self, numbers: &[&Candidate]) -> Option<Contender> {
        let price = self.price().filter(|price| !self.is_the_lines(price))?;
        let is_count = |column: &&Candidate| {
            names::is(column.name, "amount")
                && column.filled_numbers().all(|number| number.fract() == 0.0 && number.abs() <= 100.0)
                && column.filled_numbers().sum::<f64>() < price.filled_numbers().sum()
        };
        let named = self.quantity();
        let quantity = named.or(numbers.iter().copied().find(is_count))?;
        let product = format!("{} * {}", quote_name(quantity.name), quote_name(price.name));
        let rows = quantity.numbers().iter().zip(price.numbers());
        let values = Vec::from_iter(rows.map(|(quantity, price)| Some((*quantity)? * (*price)?)));
        let nearness = if named.is_some() { Nearness::Product } else { Nearness::Total };
        Some(Contender { text: product, nearness, values, rank: 0, is_whole_orders: false })
    }

    /// What each line comes to, by its quantity and price.
    pub fn line_amount(&self) -> Option<String> {
        self.discounted(&self.product(&[])?.text).into_iter().next()
    }

    /// The ways to take a discount off a product, where the amount is one. The likeliest comes first.
    fn discounted(&self, product: &str) -> Ranking<String> {
        // Where the price is called a line's, a discount that is not is the whole order's.
        let is_of_lines = |name: &str| {
            names::has(name, "lineitem")
                || self.price().is_none_or(|price| !names::has(price.name, "lineitem"))
        };
        let is_discount = |column: &&Candidate| {
            is_figures_or_rates(column)
                && names::money(column.name) == Some(Money::TakenOff)
                && is_of_lines(column.name)
        };
        let is_net = self.price().is_some_and(|price| names::is_after_discount(price.name));
        let Some(discount) = self.own().find(is_discount).filter(|_| !is_net) else {
            return vec![product.to_owned()];
        };
        let (name, most) =
            (quote_name(discount.name), discount.filled_numbers().map(f64::abs).fold(0.0, f64::max));
        let sign = if discount.filled_numbers().sum::<f64>() < 0.0 { '+' } else { '-' };
        let [share, percent, money] = [
            format!("{product} * (1 {sign} {name})"),
            format!("{product} * (1 {sign} {name} * 0.01)"),
            format!("{product} {sign} {name}"),
        ];
        match () {
            _ if names::has(discount.name, "amount amt value total lineitem 金额")
                || !discount.evidence.currencies.is_empty() =>
            {
                vec![money]
            }
            _ if most == 0.0 => vec![product.to_owned()],
            _ if most <= 1.0 => vec![share],
            _ if names::is_percentage(discount.name) => vec![percent],
            _ if most > 100.0 => vec![money],
            _ if discount.has_decimals() => vec![money, percent, product.to_owned()],
            _ => vec![percent, money, product.to_owned()],
        }
    }

    /// Adds the columns that no name marks as a total, but that are a product with tax or a discount.
    fn add_results(
        &self,
        contenders: &mut Vec<Contender>,
        numbers: &[&Candidate],
        order: Option<&Candidate>,
    ) {
        let sums = Sums::new(numbers);
        let Some(product) = contenders.iter().position(|own| self.named(&own.text).is_none()) else { return };
        let is_input =
            |name: &str| self.price().into_iter().chain(self.quantity()).any(|input| input.name == name);
        let is_open = |column: &&&Candidate| {
            !is_input(column.name)
                && matches!(names::money(column.name), None | Some(Money::Vague | Money::Price | Money::Cost))
        };
        for column in numbers.iter().filter(is_open).take(20) {
            if matches!(
                sums.compare(&contenders[product].values, column.numbers()),
                Some(Verdict::Same | Verdict::Later)
            ) {
                let is_whole_orders =
                    order.is_some_and(|order| matches!(column.changes_within(order), (1.., 0)));
                contenders.retain(|own| own.text != column.name);
                let (text, values) = (column.name.to_owned(), column.numbers().to_vec());
                contenders.push(Contender {
                    text,
                    nearness: Nearness::Gross,
                    values,
                    rank: 0,
                    is_whole_orders,
                });
                return;
            }
        }
    }

    fn last_resort(&self, kind: TableKind, numbers: &[&Candidate<'a>]) -> Option<&'a str> {
        let is_of_sales = names::file_of_sales(self.table) || self.order(None).is_some();
        let only = |is: &dyn Fn(&Candidate) -> bool| {
            let mut found = numbers.iter().filter(|column| is(column));
            found.next().filter(|_| found.next().is_none()).map(|column| column.name)
        };
        let in_a_currency =
            only(&|column| !column.evidence.currencies.is_empty() && names::money(column.name).is_none());
        let value = || only(&|column| is_of_sales && names::is(column.name, "value"));
        let unnamed = || only(&|column| !self.has_header && column.has_decimals());
        let looked_up = || Some(self.price()?.name).filter(|_| names::file_of_sales(self.table));
        in_a_currency
            .or_else(value)
            .or_else(unnamed)
            .or_else(looked_up)
            .filter(|_| kind == TableKind::Activity)
    }

    /// The columns that could say how many were bought, where a row is taken for one at its price.
    pub fn could_be_quantities(&self, amount: &str) -> Vec<String> {
        let is_unit_price =
            self.named(amount).is_some_and(|price| price.is_looked_up || names::has(price.name, "unit each"));
        let is_count = |column: &&Candidate| {
            is_figures(column)
                && column
                    .filled_numbers()
                    .all(|number| number.fract() == 0.0 && (0.0..=100.0).contains(&number))
                && column.filled_numbers().any(|number| number == 1.0)
                && names::money(column.name).is_none()
        };
        let is_open = is_unit_price && names::is_price(amount) && self.quantity().is_none();
        self.own().filter(|column| is_open && is_count(column)).map(|column| column.name.to_owned()).collect()
    }

    /// The columns that could be the amount of a table that has none.
    pub fn could_be_amounts(&self, taken: &[&str]) -> Vec<String> {
        let mut columns =
            Vec::from_iter(self.own().filter(|column| is_figures(column) && !taken.contains(&column.name)));
        columns.sort_by_key(|column| (names::money(column.name).is_none(), !column.has_decimals()));
        columns.into_iter().map(|column| column.name.to_owned()).collect()
    }

    /// The column of what was refunded of an amount, unless that has been taken off already.
    pub fn refunded(&self, amount: &str) -> Option<&Candidate<'a>> {
        let mut exported = self.export.into_iter().flat_map(|export| &export.refunded);
        let numbers = Vec::from_iter(self.own().filter(|column| is_figures(column)));
        let is_net = names::has(amount, "net refund refunds")
            || self.named(amount).is_some_and(|amount| Sums::new(&numbers).is_less_refunds(amount, &numbers));
        let is_each_orders = self.order(None).is_some_and(|order| order.repeats() == 0.0);
        let weigh = |column: &Candidate| {
            let is_flag = !column.is_looked_up
                && column.filled_numbers().any(|number| number == 1.0)
                && !is_figures(column);
            let is_refunded =
                names::money(column.name) == Some(Money::Refunded) && column.value_type.is_number();
            let fits =
                is_refunded && !is_flag && column.name != amount && (!column.is_looked_up || is_each_orders);
            fits.then(|| names::likeness(column.name, amount))
        };
        exported
            .find_map(|name| self.named(name))
            .filter(|column| column.value_type.is_number())
            .or_else(|| self.best(weigh).filter(|_| !is_net))
    }
}

/// Numbers, and more than a flag's 0 and 1, unless its name leaves no doubt.
fn is_figures(column: &Candidate) -> bool {
    let is_flag = || column.filled_numbers().all(|number| number == 0.0 || number == 1.0);
    let is_named = names::has(column.name, "amount gmv total price")
        && names::money(column.name) < Some(Money::TakenOff);
    let is_among_few = column.cells.len() <= 5 && names::is_amount(column.name);
    let is_share = column.evidence.by_percent[1] > 0 && names::is(column.name, "rate");
    column.value_type.is_number() && !is_share && (is_named || is_among_few || !is_flag())
}

fn is_figures_or_rates(column: &Candidate) -> bool {
    is_figures(column)
        || (column.value_type.is_number() && column.filled_numbers().all(|number| number == 0.0))
}

/// Takes out each contender that is a step on the way to another, or what the shop keeps of it.
fn strike_out(mut contenders: Vec<Contender>, sums: &Sums) -> Vec<Contender> {
    const MOST_COMPARED: usize = 8;
    contenders.sort_by_key(|own| std::cmp::Reverse(own.nearness));
    contenders.truncate(MOST_COMPARED);
    let mut is_out = vec![false; contenders.len()];
    let pairs = (0..is_out.len()).flat_map(|from| (0..is_out.len()).map(move |to| (from, to)));
    for (from, to) in Vec::from_iter(pairs.filter(|(from, to)| from != to)) {
        if is_out[to] || contenders[to].nearness == Nearness::Converted {
            continue;
        }
        let is_product = contenders[from].text.contains(" * ");
        let (winner, loser) = match sums.compare(&contenders[from].values, &contenders[to].values) {
            Some(Verdict::Later) if contenders[from].nearness != Nearness::Converted => (to, from),
            Some(Verdict::Same) if is_product => (to, from),
            Some(Verdict::Kept) if !is_out[from] => (from, to),
            _ => continue,
        };
        is_out[loser] = true;
        contenders[winner].nearness = contenders[winner].nearness.max(contenders[loser].nearness);
    }
    contenders.into_iter().zip(is_out).filter(|(_, is_out)| !is_out).map(|(contender, _)| contender).collect()
}
