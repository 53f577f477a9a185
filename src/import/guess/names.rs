//! What the name of a column or file says about it, in English, Chinese and a few more languages.
//!
//! Lists are parted by spaces, and the best name comes first.

use crate::import::Role;

const UIDS: &str = "uid customeruniqueid userid customerid custid clientid memberid buyerid householdid \
    householdkey customerkey customerno customernumber customercode membernumber memberno accountid contactid \
    subscriberid shopperid visitorid playerid studentid personid distinctid userpseudoid customeruser openid \
    用户id 会员id 客户id 买家id 顾客id 用户编号 会员编号 客户编号 会员卡号 会员号 买家会员名 买家昵称 买家账号 买家旺旺 \
    kundennummer kundennr kundenid idclient idcliente clienteid";
const EMAILS: &str = "email customeremail buyeremail billingemail emailbilling billingemailaddress emailaddress \
    useremail contactemail mail 邮箱 电子邮箱";
const PERSONS: &str = "customer user buyer client member username login 用户 客户 会员 买家 顾客 用户名 会员名 交易对方 \
    kunde cliente customername buyername clientname 客户名称 客户姓名 phone mobile 手机号 手机";
const ORDERS: &str = "orderid orderno ordernumber ordernum ordernr invoiceno invoiceid invoicenumber invoice \
    basketid transactionid transactionno amazonorderid orderref orderreference ordername order receiptid \
    订单编号 订单号 主订单编号 订单id 交易订单号 交易单号 交易号 bestellnummer rechnungsnummer";
const DATES: &str = "orderdate invoicedate purchasedate transactiondate orderpurchasetimestamp ordertime \
    transactiontimestamp transactiontime orderedat purchasedat saledate ds date datetime timestamp day dt \
    createdat datecreated created eventdate eventtime visitdate paidat paiddate paymentdate time ts \
    订单创建时间 下单时间 下单日期 订单日期 订单时间 交易时间 交易日期 付款日期 付款时间 订单付款时间 支付时间 创建时间 日期 时间 \
    bestelldatum datum fecha data";
const AMOUNTS: &str = "gmv 买家实际支付金额 买家实付金额 实付金额 实际支付金额 实付款 支付金额 付款金额 成交金额 linetotal \
    lineamount amount sales salesvalue salesamount revenue ordertotal ordertotalamount total totalamount \
    orderamount ordervalue grandtotal totalprice totalsales netsales netamount nrevenue paymentvalue amountpaid paid \
    paidamount payamount purchaseamount transactionamount spend spent totalspent totalspend lifetimespend \
    lifetimevalue ltv subtotal amt 订单金额 销售额 销售金额 消费金额 交易金额 总金额 金额 累计消费 betrag umsatz gesamtbetrag \
    montant importe valor";
const QUANTITIES: &str = "quantity qty lineitemquantity itemquantity quantityordered units 数量 购买数量 商品数量 \
    宝贝总数量 menge anzahl quantité cantidad";
const PRICES: &str = "unitprice lineitemprice price itemprice priceeach itemcost productprice 单价 商品单价 价格 商品价格 \
    einzelpreis preis prix precio";
const STATUSES: &str = "orderstatus financialstatus status paymentstatus transactionstatus 订单状态 交易状态 当前状态 \
    支付状态 状态 bestellstatus statut estado";
const TAGS: &str =
    "tag tagname tagkey tagid attribute attr property key label trait 标签 标签名 标签名称 属性";
const VALUES: &str = "value tagvalue val attributevalue 值 标签值 属性值";
const PROFILE: &str =
    "gender sex age birthday birthdate dob income maritalstatus firstname lastname 性别 年龄 生日";
const OTHERS: &str = "id name city country province state region category product sku shop store channel type \
    description currency segment tags 省份 城市 商品 类目 店铺 姓名";

/// The name in lower case, without spaces, punctuation or a unit in brackets.
fn squashed(name: &str) -> String {
    let unitless = name.split(['(', '（', '[']).next().filter(|start| !start.is_empty()).unwrap_or(name);
    unitless.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn words(name: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for c in name.chars() {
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
    list.split(' ').position(|known| known == name)
}

/// Whether the name has one of these words. Chinese has no spaces, so there any part counts.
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
    has(name, "id no nr num number key code ref 编号 单号")
        || (name.len() > 4 && name.ends_with("id") && !name.ends_with("aid"))
}

/// Digits that are no quantity, such as postcodes and phone numbers.
pub fn is_code(name: &str) -> bool {
    let list = "zip zipcode postcode postalcode postal plz phone telephone tel mobile fax sku code barcode ean upc isbn \
        邮编 电话 手机 编码 身份证";
    has(name, list) && !has(name, "count amount total spend sales visits orders price")
}

pub fn is_date(name: &str) -> bool {
    is(name, DATES)
        || has(
            name,
            "date datetime timestamp birthday dob datum fecha joined registered signup birthdate 日期 时间 生日",
        )
        || words(name).last().is_some_and(|last| ["at", "time", "ts", "dt"].contains(&last.as_str()))
}

/// A date in a person's life, not that of an event in a row.
pub fn is_profile_date(name: &str) -> bool {
    let list = "birth birthday birthdate dob signup sign joined join registered registration since first last latest \
        updated expiry expires subscribed 生日 出生 注册 入会 最近 最后 首次";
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
        "customer user member demographic profile contact people household subscriber client crm kunden 用户 客户 会员",
    )
}

pub fn file_of_activity(name: &str) -> bool {
    let list = "order transaction sale purchase visit event payment invoice refund return click view activity log item 订单 交易 销售 流水";
    has(name, list)
}

/// Whether a status says that the order brought no money.
pub fn is_cancelled(status: &str) -> bool {
    let list = "cancelled canceled cancel void voided refunded failed test fraud declined rejected expired unpaid \
        trash draft storniert annulé cancelado 取消 关闭 退款 失败 测试 未付款 待付款 等待买家付款";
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
