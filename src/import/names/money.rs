//! What a column's name says about the money in it.

use super::vocabulary::{AMOUNTS, PRICES};
use super::{LOOSE, among, has, has_only, is, is_id, place, squashed, words};
use crate::import::cell::is_currency_code;

/// Those before `TakenOff` can make an amount. The others are parts of one, in the order that they apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Money {
    Paid,
    Total,
    /// Before discounts or tax.
    Gross,
    /// One word speaks of money, and the others may make it anything.
    Vague,
    Lifetime,
    Price,
    ListPrice,
    TakenOff,
    /// Tax, shipping and tips.
    Added,
    /// Fees and costs, and the profit that they leave.
    Cost,
    Refunded,
}

const NO_MONEY: &str = "count cnt qty quantity score rank point day weight avg average mean median min max target \
    forecast predicted budget limit balance outstanding income salary method type installment sequential number num \
    time minute hour year flag code status share growth segment 数量 件数 次数 积分 余额 平均";
const SUMS: &str = "amount amt revenue sales spend spent spending gmv turnover monetary umsatz betrag importe montant \
    monto importo receita faturamento ventas tutar 金额 金額 销售额 сумма выручка стоимость 금액";
/// Money only among other words of money.
const LOOSE_SUMS: &str = "total totale value valor sum sale charge fare net bill dollar rev 总价 总额 小计";
const PAID: &str = "paid payment pay payable final grand collected charged received billed actual 实付 实收 实际支付 支付金额 \
    付款金额";
const PRICE_WORDS: &str =
    "price preis prix precio preço preco prezzo harga fiyat 单价 价格 売価 単価 цена 가격 단가";
const WHOLES: &str = "total totale line extended order invoice ticket basket transaction purchase 总";
const CONTEXT: &str = "item items product in of the de da do tran trans txn trx booking donation gift cart checkout \
    customer converted base local cent cents ttc venda pedido 订单 交易 商品 销售 消费";
const BEFORE: &str = "before pre excl ex excluding without wo ht";
const AFTER: &str = "after post incl inc including with discounted 折后";

pub fn money(name: &str) -> Option<Money> {
    let words = words(name);
    let has = |list| among(&words, list);
    let joined = squashed(name);
    let is_sum = has(SUMS) || ["amount", "amt", "revenue"].iter().any(|end| joined.ends_with(end));
    let is_price = (has(PRICE_WORDS) || is(name, PRICES) || is(name, "rate mrp msrp")) && !has("total");
    let is_money = is_sum || is_price || has(LOOSE_SUMS) || has(PRICE_WORDS);
    let is_plain = || {
        let known = [SUMS, LOOSE_SUMS, PAID, PRICE_WORDS, WHOLES, CONTEXT];
        words.iter().all(|word| is_currency_code(word) || has_only(word, &known))
    };
    Some(match () {
        _ if is_id(name) || (has(NO_MONEY) && !is(name, AMOUNTS) && !is(name, PRICES)) => return None,
        _ if is_money && has(AFTER) => {
            if is_price && !has(WHOLES) {
                Money::Price
            } else {
                Money::Paid
            }
        }
        _ if is_money && has(BEFORE) => {
            if is_price && !has(WHOLES) {
                Money::ListPrice
            } else {
                Money::Gross
            }
        }
        _ if has("refund refunded 退款") || (has("return returned") && is_money) => Money::Refunded,
        _ if has(
            "discount disc coupon promo promotion voucher rebate desconto descuento rabatt remise diskon 优惠 折扣 скидка",
        ) =>
        {
            Money::TakenOff
        }
        _ if has(
            "tax taxes vat gst shipping freight delivery tip gratuity duty duties surcharge 运费 邮费 税",
        ) =>
        {
            Money::Added
        }
        _ if has("fee cost cogs commission profit margin 成本 利润 手续费") && !is(name, PRICES) => {
            Money::Cost
        }
        _ if has("lifetime ltv clv cltv cumulative 累计") => Money::Lifetime,
        _ if has("percent percentage pct ratio rate") && !is_price => return None,
        _ if is_price
            && has("list original retail base regular compare standard wholesale mrp msrp 原价") =>
        {
            Money::ListPrice
        }
        _ if is_price && (!has(WHOLES) || has("unit each per")) => Money::Price,
        _ if is_money && has("unit each per") => Money::Price,
        _ if has("subtotal sub") && has("subtotal total")
            || (has("gross original goods brutto") && (is_money || words.len() == 1)) =>
        {
            Money::Gross
        }
        _ if is(name, "gmv grandtotal amountpaid paidamount payamount 成交金额")
            || (has(PAID) && is_plain()) =>
        {
            Money::Paid
        }
        _ if is(name, "value valor sum rev net bill") && !is(name, AMOUNTS) => return None,
        _ if is(name, AMOUNTS) || (is_money && is_plain()) => Money::Total,
        _ if is_sum || has(PRICE_WORDS) || has("charge") => Money::Vague,
        _ => return None,
    })
}

/// Whether it can be a row's amount as it stands.
pub fn is_amount(name: &str) -> bool {
    money(name).is_some_and(|money| money <= Money::Lifetime)
}

pub fn is_price(name: &str) -> bool {
    matches!(money(name), Some(Money::Price | Money::ListPrice))
}

/// Whether it is in a currency, and so changes with an exchange rate.
pub fn is_money(name: &str) -> bool {
    match money(name) {
        Some(Money::TakenOff) => has(name, "amount amt lineitem total 金额"),
        money => money.is_some() && !is_percentage(name),
    }
}

/// Among equals, lower is better.
pub fn amount_rank(name: &str) -> usize {
    place(AMOUNTS, name).unwrap_or(LOOSE)
}

pub fn price_rank(name: &str) -> usize {
    if is_after_discount(name) { 0 } else { place(PRICES, name).unwrap_or(LOOSE) + 1 }
}

pub fn is_after_discount(price: &str) -> bool {
    has(price, "after discounted final net paid 折后")
}

pub fn is_percentage(name: &str) -> bool {
    name.contains('%') || (has(name, "percent percentage pct perc rate 率") && words(name).len() > 1)
}

pub fn is_in_cents(name: &str) -> bool {
    has(name, "cent pence paise minor") && !has(name, "per")
        || name.ends_with("(分)")
        || name.ends_with("（分）")
}

pub fn is_currency(name: &str) -> bool {
    is(name, "currency currencycode ordercurrency curr ccy 币种 货币 货币种类 währung devise moneda moeda")
}

/// As `amount_usd` and `Converted Amount` do, which a column `currency` says nothing about.
pub fn names_its_currency(name: &str) -> bool {
    has(name, "converted") || words(name).iter().any(|word| is_currency_code(word) && word != "try")
}

/// Whether a column holds the currencies of an amount.
pub fn is_currency_of(column: &str, amount: &str) -> bool {
    match names_its_currency(amount) {
        true => has(column, "currency") && has(column, "converted") && has(amount, "converted"),
        false => is_currency(column),
    }
}
