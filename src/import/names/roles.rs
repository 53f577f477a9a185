//! Names that suit a role.

use super::vocabulary::*;
use super::{among, has, has_only, is, place, squashed, words};

/// The rank of a name of which only some words suit. Lower is better.
pub const LOOSE: usize = 1000;

const PEOPLE: &str = "user customer cust client member buyer shopper consumer purchaser donor patient guest rider \
    passenger cliente kunde kunden klant klient pelanggan müşteri musteri usuario 用户 客户 会员 买家 顾客 顧客 会員 \
    고객 회원 клиент покупател пользовател";
const DEALS: &str = "order invoice transaction txn trans tran trx receipt basket booking reservation bill sale \
    purchase pedido commande ordine 订单 주문 заказ чек";

/// How surely a name is that of a uid, the surest last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UidName {
    BareId,
    /// A phone number, or addresses under any heading.
    Contact,
    Name,
    Email,
    /// The id of something that a person has, such as an account or a browser.
    Handle,
    Id,
    Unique,
}

pub fn as_uid(name: &str) -> Option<UidName> {
    let is_persons_id = || {
        let joined = squashed(name);
        let thing = ["id", "no", "nr", "num", "number", "code", "key"]
            .iter()
            .find_map(|end| joined.strip_suffix(end));
        thing.is_some_and(|thing| is(thing, PEOPLE))
            || (has(name, PEOPLE) && has(name, ID_WORDS) && has_only(name, &[PEOPLE, ID_WORDS, ANY_ID]))
            || (has(name, PEOPLE) && has(name, "index") && has_only(name, &[PEOPLE, "index name"]))
    };
    let is_address =
        || has(name, "email mail") && has_only(name, &[PEOPLE, "email mail e address billing contact"]);
    let is_name = || has(name, PEOPLE) && has_only(name, &[PEOPLE, "name full nombre username login"]);
    Some(match () {
        _ if is(name, "uid") || (is_persons_id() && has(name, "unique")) => UidName::Unique,
        _ if is(name, UIDS) || is_persons_id() => UidName::Id,
        _ if is(name, HANDLES) => UidName::Handle,
        _ if is(name, EMAILS) || is_address() => UidName::Email,
        _ if has(name, PEOPLE) && is_id(name) && !has(name, NO_PERSON) && !is_code(name) => UidName::Handle,
        _ if is(name, PHONES) => UidName::Contact,
        _ if is(name, PERSONS) || (is_name() && words(name).len() > 1) => UidName::Name,
        _ => return None,
    })
}

/// What may stand beside "customer id" and leave it that.
const ANY_ID: &str = "unique master of dim fk pk hashed hash";
const NO_PERSON: &str = "type group level order segment status category tier class address country city region \
    manager rep agent role session zip reference source";

/// Its place among the names of its kind.
pub fn uid_rank(name: &str) -> usize {
    [UIDS, HANDLES, EMAILS, PERSONS].iter().find_map(|list| place(list, name)).unwrap_or(LOOSE)
}

pub fn order_rank(name: &str) -> Option<usize> {
    let is_deals_id = has(name, DEALS) && has(name, ID_WORDS) && has_only(name, &[DEALS, ID_WORDS, ANY_ID]);
    place(ORDERS, name).or(is_deals_id.then_some(LOOSE / 2))
}

pub fn date_rank(name: &str) -> Option<usize> {
    place(DATES, name)
}

pub fn quantity_rank(name: &str) -> Option<usize> {
    const COUNTS: &str = "quantity qty units quantidade cantidad quantità jumlah количество 수량";
    let is_sold = has(name, COUNTS)
        && has_only(name, &[COUNTS, DEALS, "sold ordered purchased item product line total of"]);
    const THINGS: &str = "item piece pcs unit ticket product";
    let is_counted = has(name, THINGS)
        && has_only(name, &[THINGS, "num number count n of sold purchased"])
        && (has(name, "count of pcs sold purchased") || among(&words(name)[..1], "num number n"));
    place(QUANTITIES, name).or(is_sold.then_some(LOOSE)).or(is_counted.then_some(LOOSE + 1))
}

pub fn is_email(name: &str) -> bool {
    as_uid(name) == Some(UidName::Email)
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

/// `store_id` and `Order No`, but not `number_of_items`.
pub fn is_id(name: &str) -> bool {
    let words = words(name);
    let (first, last) = (&words[..words.len().min(1)], &words[words.len().saturating_sub(1)..]);
    let is_joined = |word: &String| word.len() > 4 && word.ends_with("id") && !word.ends_with("aid");
    let counts = || among(last, "number num") && has(name, "total item visit purchase");
    ((among(last, ID_WORDS) && !among(last, "num") && !counts())
        || among(first, "id")
        || last.iter().any(is_joined))
        && !has(name, "of per")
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
            "date datetime timestamp birthday dob datum fecha tanggal tarih дата 일자 날짜 joined registered signup birthdate 日期 时间 生日 日時 日付 年月日",
        )
        || words(name).last().is_some_and(|last| ["at", "time", "ts", "dt"].contains(&last.as_str()))
}

/// A date in a person's life, not that of an event in a row.
pub fn is_profile_date(name: &str) -> bool {
    let list = "birth birthday birthdate dob signup sign joined join registered registration since first last latest \
        updated acquisition recency expiry expires subscribed 生日 生年月日 出生 注册 入会 最近 最后 首次";
    has(name, list)
}

/// A date that comes after a row's own: of shipping, cancelling and the like.
pub fn is_aftermath(name: &str) -> bool {
    let list = "ship shipped shipping shipment deliver delivered delivery due required estimated expected cancel \
        cancelled canceled refund refunded return returned modified approved fulfilled end churn 发货 收货 完成 确认";
    has(name, list)
}

pub fn is_of_an_event(name: &str) -> bool {
    has(name, DEALS) || has(name, "ordered purchased placed sold event visit payment 下单 交易 购买 销售")
}

pub fn names_a_user(name: &str) -> bool {
    as_uid(name).is_some() || is(name, "id uids ids emails")
}

/// Whether exports are known to have a column of this name with a role.
pub fn is_known(name: &str) -> bool {
    name.len() < 60
        && [UIDS, HANDLES, EMAILS, ORDERS, DATES, AMOUNTS, QUANTITIES, PRICES]
            .iter()
            .any(|list| is(name, list))
}

/// Whether a cell reads like a heading rather than a value or a label such as `Date:`.
pub fn is_heading(name: &str) -> bool {
    !name.ends_with([':', '：'])
        && (is_known(name)
            || [PERSONS, PHONES, STATUSES, TAGS, VALUES, PROFILE, OTHERS].iter().any(|list| is(name, list)))
}

/// Whether it may say who has agreed to marketing, or has asked for none.
pub fn is_consent(name: &str) -> bool {
    has(
        name,
        "accepts consent marketing newsletter subscribed subscription unsubscribe unsubscribed opt optin optout opted 同意 退订",
    )
}

/// Of a column of dates: whether they say when each row was last written.
pub fn is_time_of_change(name: &str) -> bool {
    has(name, "update updated modified changed 更新 修改")
}
