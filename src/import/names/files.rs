//! What the name of a file or sheet says about its rows.

use super::{has, squashed, written_words};
use crate::model::same_name;

/// The words of a file's name that say what it holds, rather than which part or version it is.
pub fn telling_words(name: &str) -> Vec<String> {
    let silent = "data file export exported download sheet table report rows copy part snappy batch chunk pasted all full \
        day daily week weekly month monthly year today yesterday new newer old older next last latest later earlier \
        first second third one two three more rest extra again update updated delta change final fixed overlap \
        jan january feb february mar march apr april may jun june jul july aug august sep sept september oct \
        october nov november dec december mon monday tue tuesday wed wednesday thu thursday fri friday";
    let is_telling =
        |word: &String| word.len() > 2 && !word.contains(|c: char| c.is_ascii_digit()) && !has(word, silent);
    written_words(name).into_iter().filter(is_telling).collect()
}

pub fn file_of_users(name: &str) -> bool {
    has(
        name,
        "customer user member demographic profile contact people household subscriber client cliente account buyer donor crm kunden 用户 客户 会员 顧客 会員",
    )
}

pub fn file_of_activity(name: &str) -> bool {
    let list = "order transaction sale purchase visit event payment invoice refund return click view activity log \
        item booking session bestellungen commandes pedido 订单 交易 销售 流水 退款 退货 注文 受注";
    has(name, list)
}

/// Whether each row of such a file is a whole order.
pub fn file_of_orders(name: &str) -> bool {
    has(name, "order payment transaction invoice") && !has(name, "item line detail product")
}

const THINGS: &str = "product variant category categories catalog catalogue store artikel produit 商品 menu sku \
    employee staff salesrep supplier seller vendor shipper warehouse branch region territory territories \
    restaurant driver courier calendar";

pub fn file_of_things(name: &str) -> bool {
    has(name, THINGS) && !file_of_users(name) && !file_of_activity(name)
}

/// Whether `column` is what other tables call the `id` of `table`, as `product_id` is for `products`.
pub fn refers_to(column: &str, table: &str) -> bool {
    let is_the_table = |thing: &str| {
        let in_english = super::words(thing).concat();
        has(table, thing)
            || has(table, &in_english)
            || thing.strip_suffix('y').is_some_and(|stem| has(table, &format!("{stem}ies")))
    };
    let column = squashed(column);
    let thing = ["id", "key", "ref", "code", "no"].iter().find_map(|end| column.strip_suffix(end));
    // The `order_id` is that of `orders`, and not of `order_items`.
    let is_of_parts = |thing: &&str| {
        has(table, "item line detail payment review") && !has(thing, "item line detail payment review")
    };
    let thing = thing.or(column.strip_prefix("id")).filter(|thing| !thing.is_empty() && !is_of_parts(thing));
    thing.is_some_and(is_the_table)
}

/// What two names say about their files being of one table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kinship {
    /// Such as orders and refunds.
    Apart,
    /// Such as north and south, which are one table, or watched and handed_in, which are two.
    Unclear,
    /// One of them, such as week_2, says nothing.
    Silent,
    Namesakes,
}

pub fn kinship(a: &str, b: &str) -> Kinship {
    let (own, others) = (telling_words(a), telling_words(b));
    let is_shared = |word: &String| others.iter().any(|other| other.contains(word) || word.contains(other));
    let [users, activity] = [file_of_users, file_of_activity].map(|is| [a, b].map(is));
    let are_both_known = (0..2).all(|at| users[at] || activity[at]);
    match () {
        _ if same_name(a, b) && !a.is_empty() => Kinship::Namesakes,
        _ if (0..2).any(|at| file_of_things([a, b][at]) && (users[1 - at] || activity[1 - at]))
            && !own.iter().any(is_shared) =>
        {
            Kinship::Apart
        }
        _ if own.is_empty() || others.is_empty() => Kinship::Silent,
        _ if own.iter().all(is_shared) || others.iter().all(|other| own.contains(other)) => Kinship::Silent,
        _ if !own.iter().any(is_shared) && are_both_known && activity.contains(&true) => Kinship::Apart,
        _ => Kinship::Unclear,
    }
}

/// Whether its rows are purchases, or parts of them.
pub fn file_of_sales(name: &str) -> bool {
    has(name, "order payment transaction invoice sale purchase item 订单 销售")
}

pub fn file_of_refunds(name: &str) -> bool {
    has(name, "refund return chargeback cancellation 退款 退货")
}

/// Its amounts are what was paid, where those of items are what was asked for.
pub fn file_of_payments(name: &str) -> bool {
    has(name, "payment paid 支付 付款")
}
