//! What the name of a column or file says about it, in English, Chinese and a few more languages.
//!
//! Lists are parted by spaces.

use super::vocabulary::*;
use crate::import::Role;
use crate::model::same_name;

/// No name is told by more of its letters than this.
const LETTERS_READ: usize = 120;

/// The name in lower case, without spaces, punctuation or a unit in brackets.
fn squashed(name: &str) -> String {
    let letters = name.chars().take(LETTERS_READ).enumerate();
    let unitless = letters.take_while(|(at, c)| *at == 0 || !['(', '（', '['].contains(c)).map(|(_, c)| c);
    unitless.filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn words(name: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for c in name.chars().take(LETTERS_READ) {
        if c.is_alphanumeric() {
            let is_new = !last.is_alphanumeric()
                || (last.is_lowercase() && c.is_uppercase())
                || last.is_ascii_alphabetic() != c.is_ascii_alphabetic();
            match words.last_mut().filter(|_| !is_new) {
                Some(word) => word.extend(c.to_lowercase()),
                None => words.push(c.to_lowercase().collect()),
            }
        }
        last = c;
    }
    words
}

fn place(list: &str, name: &str) -> Option<usize> {
    let name = squashed(name);
    list.contains(&name).then(|| list.split(' ').position(|known| known == name))?
}

/// Whether the name has one of these words. One beyond ASCII may be part of a word, as Chinese has no spaces.
pub fn has(name: &str, list: &str) -> bool {
    let words = words(name);
    let is_in = |known: &str| match known.is_ascii() {
        true => words.iter().any(|word| word == known || word.strip_suffix('s') == Some(known)),
        false => words.iter().any(|word| word.contains(known)),
    };
    list.split(' ').any(is_in)
}

/// How well a name suits a role: lower is better, and from [`LOOSE`] on only a word of it does.
pub fn rank(role: Role, name: &str) -> Option<usize> {
    let loose = |fits: bool| fits.then_some(LOOSE);
    match role {
        Role::Uid => {
            let is_of_person =
                has(name, "user customer cust client member buyer shopper 用户 客户 会员 买家");
            place(UIDS, name)
                .or_else(|| {
                    (is_of_person && is_id(name) && !has(name, "type group level order")).then_some(100)
                })
                .or_else(|| place(EMAILS, name).map(|place| place + 200))
                .or_else(|| place(PERSONS, name).map(|place| place + 300))
        }
        Role::Order => place(ORDERS, name),
        Role::Date => place(DATES, name).or_else(|| loose(is_date(name) && !is_profile_date(name))),
        Role::Amount => place(AMOUNTS, name).or_else(|| {
            let is_other = has(
                name,
                "tax discount refund refunded shipping fee count orders quantity qty id 退款 优惠 邮费",
            );
            loose(has(name, "gmv amount revenue sales spend spent 金额") && !is_other)
        }),
        Role::Key => loose(is_id(name) || is_code(name)),
    }
}

pub const LOOSE: usize = 1000;

pub fn quantity_rank(name: &str) -> Option<usize> {
    place(QUANTITIES, name)
}

pub fn price_rank(name: &str) -> Option<usize> {
    place(PRICES, name)
}

pub fn status_rank(name: &str) -> Option<usize> {
    place(STATUSES, name)
}

pub fn is(name: &str, list: &str) -> bool {
    place(list, name).is_some()
}

pub fn is_email(name: &str) -> bool {
    is(name, EMAILS)
}

pub fn is_tag(name: &str) -> bool {
    is(name, TAGS)
}

pub fn is_value(name: &str) -> bool {
    is(name, VALUES)
}

pub fn is_profile(name: &str) -> bool {
    is(name, PROFILE)
}

pub fn is_currency(name: &str) -> bool {
    is(name, "currency currencycode ordercurrency curr ccy 币种 货币 währung devise moneda")
}

pub fn is_id(name: &str) -> bool {
    has(name, "id no nr num number key code ref 编号 单号 番号")
        || (name.len() > 4 && name.ends_with("id") && !name.ends_with("aid"))
}

/// Digits that are no quantity, such as postcodes and phone numbers.
pub fn is_code(name: &str) -> bool {
    let list = "郵便番号 電話 zip zipcode postcode postalcode postal plz phone telephone tel mobile fax sku code barcode ean upc isbn \
        邮编 电话 手机 编码 身份证";
    has(name, list) && !has(name, "count amount total spend sales visits orders price")
}

pub fn is_date(name: &str) -> bool {
    is(name, DATES)
        || has(
            name,
            "date datetime timestamp birthday dob datum fecha joined registered signup birthdate 日期 时间 生日 日時 日付 年月日",
        )
        || words(name).last().is_some_and(|last| ["at", "time", "ts", "dt"].contains(&last.as_str()))
}

/// A date in a person's life, not that of an event in a row.
pub fn is_profile_date(name: &str) -> bool {
    let list = "birth birthday birthdate dob signup sign joined join registered registration since first last latest \
        updated expiry expires subscribed 生日 生年月日 出生 注册 入会 最近 最后 首次";
    has(name, list)
}

pub fn is_money(name: &str) -> bool {
    let list = "price cost total subtotal amount tax taxes shipping fee profit 金额 价 邮费 运费";
    is(name, AMOUNTS)
        || is(name, PRICES)
        || is(name, "lineitemdiscount")
        || (has(name, list) && !has(name, "rate count orders quantity weight"))
}

pub fn names_a_user(name: &str) -> bool {
    rank(Role::Uid, name).is_some() || is(name, "id uids ids emails")
}

/// Whether exports are known to have a column of this name with a role.
pub fn is_known(name: &str) -> bool {
    name.len() < 60
        && [UIDS, EMAILS, ORDERS, DATES, AMOUNTS, QUANTITIES, PRICES].iter().any(|list| is(name, list))
}

/// Whether a cell reads like a heading rather than a value or a label such as `Date:`.
pub fn is_heading(name: &str) -> bool {
    !name.ends_with([':', '：'])
        && (is_known(name)
            || [PERSONS, STATUSES, TAGS, VALUES, PROFILE, OTHERS].iter().any(|list| is(name, list)))
}

/// The words of a file's name that say what it holds, rather than which part or version it is.
pub fn telling_words(name: &str) -> Vec<String> {
    let silent = "data file export exported download sheet table report rows copy part batch chunk pasted all full \
        day daily week weekly month monthly year today yesterday new newer old older next last latest later earlier \
        first second third one two three more rest extra again update updated delta change final fixed overlap \
        jan january feb february mar march apr april may jun june jul july aug august sep sept september oct \
        october nov november dec december mon monday tue tuesday wed wednesday thu thursday fri friday";
    let is_telling =
        |word: &String| word.len() > 2 && !word.contains(|c: char| c.is_ascii_digit()) && !has(word, silent);
    words(name).into_iter().filter(is_telling).collect()
}

pub fn file_of_users(name: &str) -> bool {
    has(
        name,
        "customer user member demographic profile contact people household subscriber client crm kunden 用户 客户 会员 顧客 会員",
    )
}

pub fn file_of_activity(name: &str) -> bool {
    let list = "order transaction sale purchase visit event payment invoice refund return click view activity log \
        item bestellungen commandes pedido 订单 交易 销售 流水 退款 退货 注文 受注";
    has(name, list)
}

/// Whether each row of such a file is a whole order.
pub fn file_of_orders(name: &str) -> bool {
    has(name, "order payment transaction invoice") && !has(name, "item line detail product")
}

pub fn file_of_things(name: &str) -> bool {
    has(name, "product variant category categories catalog catalogue store artikel produit 商品")
        && !file_of_users(name)
        && !file_of_activity(name)
}

/// Whether `column` is what other tables call the `id` of `table`, as `product_id` is for `products`.
pub fn refers_to(column: &str, table: &str) -> bool {
    let is_the_table = |thing: &str| {
        has(table, thing) || thing.strip_suffix('y').is_some_and(|stem| has(table, &format!("{stem}ies")))
    };
    squashed(column).strip_suffix("id").is_some_and(|thing| !thing.is_empty() && is_the_table(thing))
}

/// Whether a status says that the order brought no money.
pub fn is_cancelled(status: &str) -> bool {
    let list = "cancelled canceled cancel void voided refunded failed test fraud declined rejected expired unpaid \
        trash draft denied reversed storniert erstattet annulé remboursé cancelado reembolsado annullato \
        キャンセル 返金 取消 关闭 退款 失败 测试 未付款 待付款 等待买家付款";
    has(status, list) && !has(status, "partially partial 部分")
}

/// Whether a uid reads like a stand-in for an unknown customer.
pub fn is_placeholder(uid: &str) -> bool {
    let list = "guest guestuser anonymous anon unknown none null nan na nil undefined walkin cash 匿名 匿名用户 游客 散客 未知 无";
    if uid.len() > 16 || (uid != "-1" && uid.bytes().any(|byte| matches!(byte, b'1'..=b'9'))) {
        return false;
    }
    is(uid, list) || uid == "-1" || uid.bytes().all(|byte| b"0-/?".contains(&byte))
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
        _ if own.is_empty() || others.is_empty() => Kinship::Silent,
        _ if own.iter().all(is_shared) || others.iter().all(|other| own.contains(other)) => Kinship::Silent,
        _ if !own.iter().any(is_shared) && are_both_known && activity.contains(&true) => Kinship::Apart,
        _ => Kinship::Unclear,
    }
}
