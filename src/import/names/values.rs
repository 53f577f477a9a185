//! What the values of a status or a type say about their rows.

use super::vocabulary::STATUSES;
use super::{has, has_only, is, place, place_as_written, squashed};

/// Why a row brought no money.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undoing {
    /// It was never paid, or was a test.
    Failed,
    Cancelled,
    Refunded,
}

/// What happened on a row of a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Sale,
    Refund,
    /// A view, a cart, a payout.
    Other,
}

const DEALS: &str = "order payment pay financial transaction txn trans invoice booking reservation sale purchase \
    charge item line trip ride current final code name description label paid";
const CARRIAGE: &str = "delivery shipping shipment fulfillment fulfilment courier";
const REFUNDS: &str = "refund refunded return returned chargeback reversed reversal erstattet retoure remboursé \
    remboursement retourné retour reembolsado reembolso devuelto devolvido estornado rimborsato 返金 返品 退款 退货 \
    возврат 환불 반품";
const CANCELLED: &str = "cancelled canceled cancel cancellation void voided deleted trash storniert annulé annulée annule \
    cancelado cancelada annullato geannuleerd dibatalkan batal iptal キャンセル 取消 关闭 отмен 취소";
const FAILED: &str = "failed failure fail test fraud declined rejected expired unpaid draft denied abandoned unavailable \
    échoué fehlgeschlagen fallido recusado gagal 失败 测试 未付款 未支付 待付款 待支付 等待买家付款";
const STATUS_WORDS: &str = "status state statut estado stato situação статус 상태";

/// Of a column that tells how an order ended. Lower is better.
pub fn status_rank(name: &str) -> Option<usize> {
    let is_of_orders =
        has(name, STATUS_WORDS) && has_only(name, &[STATUS_WORDS, DEALS, CARRIAGE, REFUNDS, "заказ 주문"]);
    let is_a_place = has(name, "state") && (has(name, CARRIAGE) || has_only(name, &["state code name"]));
    place(STATUSES, name).or((is_of_orders && !is_a_place).then_some(super::LOOSE))
}

/// `column` is the status's name: a failed delivery or a rejected return undoes nothing.
pub fn undoing(status: &str, column: &str) -> Option<Undoing> {
    let is_partly = has(status, "partially partial partly partiel part 部分") || status.contains(['¥', '￥']);
    let is_not_yet = has(
        status,
        "not no non never requested request pending initiated awaiting 未退 无退 没有 申请 退款中",
    );
    if is(status, "pendingpayment awaitingpayment paymentpending notpaid") && !has(column, REFUNDS) {
        return Some(Undoing::Failed);
    }
    let undoing = match () {
        _ if is_partly || is_not_yet => return None,
        _ if has(status, FAILED) => Undoing::Failed,
        _ if has(status, REFUNDS) => Undoing::Refunded,
        _ if has(status, CANCELLED) => Undoing::Cancelled,
        _ => return None,
    };
    match undoing {
        Undoing::Failed if has(column, CARRIAGE) => None,
        Undoing::Failed | Undoing::Cancelled if has(column, REFUNDS) => None,
        undoing => Some(undoing),
    }
}

/// What a column such as `is_test`, `chargeback` or `Cancelled at` says of the rows that it marks.
pub fn undoing_mark(name: &str) -> Option<Undoing> {
    let is_only =
        |list| has(name, list) && has_only(name, &[list, "is was has flag order at on date time 是否"]);
    match () {
        _ if is_only("test") && !has(name, "date time at on") => Some(Undoing::Failed),
        _ if is_only(CANCELLED) => Some(Undoing::Cancelled),
        // A date of refund says nothing of how much, and a mark named "refund" is that of its own row.
        _ if is_only("returned refunded chargeback 退款 退货") && !has(name, "date time at on 金额 时间") => {
            Some(Undoing::Refunded)
        }
        _ => None,
    }
}

/// Whether a column such as `is_successful` says no on the rows that were never paid.
pub fn is_success_mark(name: &str) -> bool {
    let list = "success successful succeeded paid captured";
    has(name, list)
        && has_only(name, &[list, "is was order payment transaction"])
        && !is(name, "paid payment")
}

/// Whether a status is of the order or its payment, and not of how far its parcel has come.
pub fn is_of_payment(status: &str) -> bool {
    !has(status, CARRIAGE)
}

pub fn is_no(cell: &str) -> bool {
    is(cell, "no n false f 0 nein non 否")
}

pub fn is_yes(cell: &str) -> bool {
    is(cell, "yes y true t 1 ja oui si sí sim 是 returned refunded cancelled canceled")
}

/// Whether a column can say what happened on each row.
pub fn is_event_type(name: &str) -> bool {
    const KINDS: &str = "type event action behavior behaviour activity kind operation interaction stage step";
    is(name, "收支 收支类型 交易类型 行为类型 行为 类型 业务类型 eventtype eventname")
        || (has(name, KINDS)
            && has_only(name, &[KINDS, "name transaction txn trans record entry order document user funnel"]))
}

pub fn event(value: &str) -> Option<Event> {
    const OTHERS: &str = "view viewed pageview pv cart basket click clicked fav favorite favourite wishlist visit browse \
        search login logout signup impression session scroll begin start started abandon abandoned install \
        payout withdrawal expense fee 浏览 点击 收藏 加购 购物车 支出 提现";
    const SALES: &str = "purchase purchased buy bought sale sold order ordered payment paid charge transaction invoice \
        renewal conversion income 购买 支付 下单 销售 收入 消费";
    match () {
        _ if has(value, OTHERS) || has(value, FAILED) || is(value, "addtocart addpaymentinfo") => {
            Some(Event::Other)
        }
        _ if has(value, REFUNDS) || is(value, "creditnote creditmemo") => Some(Event::Refund),
        _ if has(value, "add enter info page") => Some(Event::Other),
        _ if has(value, SALES) || is(value, "checkoutcompleted checkoutcomplete") => Some(Event::Sale),
        _ => None,
    }
}

/// Whether a uid reads like a stand-in for an unknown customer.
pub fn is_placeholder(uid: &str) -> bool {
    let list = "guest guestuser anonymous anon unknown none null nan na nil undefined walkin cash 匿名 匿名用户 游客 散客 未知 无";
    if uid.len() > 16 || (uid != "-1" && uid.bytes().any(|byte| matches!(byte, b'1'..=b'9'))) {
        return false;
    }
    place_as_written(list, &squashed(uid)).is_some()
        || uid == "-1"
        || uid.bytes().all(|byte| b"0-/?".contains(&byte))
}
