//! Spend is what was paid, less what was refunded, and a refund lowers it once.

use crate::desk::{Desk, many};
use crate::roles::guessed;

#[track_caller]
fn spend(file: &str, flags: &str) -> String {
    let desk = Desk::with(file);
    desk.import(&format!("orders.csv {flags}"));
    desk.spend("orders")
}

const LOG: &str = "event_time,event_type,price,user_id\n\
    2026-03-01,view,10,u1\n2026-03-01,cart,10,u1\n2026-03-02,purchase,10,u1\n2026-03-09,view,99,u1\n2026-03-09,view,7,u2\n";

#[test]
fn views_and_carts_are_activity_but_no_orders() {
    let desk = Desk::with(LOG);
    let summary = desk.import("orders.csv");
    assert_eq!(summary["spend"]["words"], "spend is price where event_type is purchase.");
    assert_eq!(
        summary["spend"]["steps"],
        serde_json::json!([["price as written", "136"], ["rows that are no sales", "-126"]])
    );
    assert_eq!(
        [desk.spend("orders"), desk.sum("ORDERS(orders.*)"), desk.sum("COUNT(orders.*)")],
        ["10", "1", "5"]
    );
    assert_eq!(
        desk.users("COUNT(orders.*) FILTER (WHERE nth_order() = 1 AND event_type = 'purchase') = 1"),
        1
    );
    desk.run("table orders --sales \"event_type <> 'view'\"");
    assert_eq!([desk.spend("orders"), desk.sum("ORDERS(orders.*)")], ["20", "2"]);
    assert_eq!(spend(LOG, "--amount price"), "10");
    assert_eq!(spend(LOG, "--plain-amount"), "136");
    assert_eq!(spend(LOG, "--sales TRUE"), "136");
}

#[test]
fn a_purchase_may_come_long_after_the_first_rows() {
    let views = many(30_000, |row| format!("2026-03-01,view,5,u{row}"));
    assert_eq!(spend(&format!("date,event,price,uid\n{views}2026-03-02,purchase,7,u1\n"), ""), "7");
}

#[test]
fn a_refund_lowers_spend_once_however_it_is_written() {
    let cases = [
        ("uid,type,amount\nu1,Sale,100\nu1,Refund,30\nu2,Sale,5\n", "75"),
        ("uid,type,amount\nu1,Sale,100\nu1,Refund,-30\nu2,Sale,5\n", "75"),
        ("uid,status,amount\nu1,paid,100\nu1,refunded,-30\nu2,paid,5\n", "75"),
        ("uid,status,amount\nu1,refunded,100\nu2,paid,5\n", "5"),
        ("uid,status,amount\nu1,refunded,100\nu1,refunded,-100\nu2,paid,5\n", "5"),
        ("uid,status,amount\nu1,refunded,100\nu1,paid,-100\nu2,paid,5\n", "5"),
        ("uid,status,amount\nu1,refunded,40\nu2,paid,100\nu2,refunded,-30\n", "70"),
        ("uid,type,status,amount\nu1,sale,refunded,100\nu1,refund,refunded,100\nu2,sale,paid,5\n", "5"),
        ("uid,type,status,amount\nu1,sale,paid,100\nu1,refund,failed,100\n", "100"),
        ("uid,amount,refunded_amount\nu1,100,30\nu2,5,\n", "75"),
        ("uid,amount,refunded_amount\nu1,100,-30\nu2,5,0\n", "75"),
        ("uid,status,amount,refunded_amount\nu1,refunded,100,100\nu2,refunded,9,4\nu3,refunded,8,0\n", "5"),
        ("uid,type,amount,refunded_amount\nu1,sale,100,30\nu1,refund,30,30\n", "70"),
        ("uid,gross_amount,refund,net_amount\nu1,100,30,70\nu2,5,0,5\n", "75"),
        ("order_id,uid,status,amount\n1,u1,cancelled,50\n1,u1,cancelled,-10\n2,u2,paid,5\n", "5"),
    ];
    for (file, expected) in cases {
        assert_eq!(spend(file, ""), expected, "{file}");
    }
}

#[test]
fn rows_that_brought_no_money_do_not_count() {
    let cases = [
        "uid,status,amount\nu1,paid,5\nu2,Cancelled,7\nu3,failed,8\nu4,test,9\n",
        "uid,statut,montant\nu1,Complété,5\nu2,Annulé,7\nu3,Remboursé,8\n",
        "uid,amount,is_test,chargeback\nu1,5,0,no\nu2,7,1,no\nu3,8,0,yes\n",
        "uid,amount,is_successful\nu1,5,true\nu2,7,false\n",
        "uid,date,amount,cancelled_at\nu1,2026-01-01,5,\nu2,2026-01-01,7,2026-01-02\n",
        "uid,amount,amount_refunded\nu1,5,0\nu2,7,7\n",
        "uid,amount,status,delivery_status\nu1,5,partially_refunded,failed\nu2,7,voided,\n",
    ];
    for file in cases {
        let desk = Desk::with(file);
        assert_eq!(desk.import("orders.csv")["counted"]["amount"], "5", "{file}");
        assert_eq!(desk.users("TRUE"), 1, "{file}");
    }
    assert_eq!(spend(cases[0], "--count-only TRUE"), "29");
}

#[test]
fn later_files_may_bring_new_statuses_and_kinds_until_the_analyst_has_chosen() {
    let week = |desk: &Desk, rows: &str| {
        desk.write("orders.csv", format!("uid,date,type,status,amount\n{rows}"));
        desk.import("orders.csv");
        desk.spend("orders")
    };
    let desk = Desk::new();
    assert_eq!(week(&desk, "u1,2026-01-01,sale,paid,100\n"), "100");
    assert_eq!(week(&desk, "u2,2026-01-02,sale,cancelled,7\nu1,2026-01-02,refund,paid,30\n"), "70");
    desk.run("undo");
    assert_eq!(week(&desk, "u2,2026-01-02,sale,failed,7\nu1,2026-01-02,refund,paid,20\n"), "80");
    desk.run("table orders --count-only TRUE --amount amount");
    assert_eq!(week(&desk, "u2,2026-01-03,sale,voided,1\n"), "128");
}

#[test]
fn what_was_paid_is_told_by_how_the_columns_add_up() {
    let cases = [
        ("uid,qty,rate,tax,total_amt\nu1,1,9,1,10\nu2,2,20,4,44\n", "total_amt"),
        ("uid,amount,discount,total\nu1,15,5,10\nu2,52,2,50\n", "total"),
        ("uid,total,discount,amount\nu1,15,5,10\nu2,52,2,50\n", "amount"),
        ("uid,orderAmount,payment\nu1,15,10\nu2,52,47\n", "payment"),
        ("uid,list_price,standard_cost\nu1,15,9\nu2,52,2\n", "list_price"),
        ("uid,amount,fee,net_amount\nu1,15,1,14\nu2,52,2,50\n", "amount"),
    ];
    for (file, amount) in cases {
        assert_eq!(guessed("orders.csv", file), format!("activity: uid, -, {amount}, -"));
    }
    assert_eq!(spend("uid,quantity,price,discount\nu1,2,10,0.25\nu2,1,4,0\n", ""), "19.00");
    assert_eq!(spend("uid,amount_cents\nu1,1999\n", ""), "19.99");
}

#[test]
fn known_exports_say_what_their_money_is() {
    let cases = [
        (
            "Name,Email,Financial Status,Total,Created at,Lineitem quantity,Lineitem price,Cancelled at,Refunded Amount\n\
             #1,a@example.com,partially_refunded,100,2026-01-02,1,100,,90\n#2,b@example.com,pending,500,2026-01-03,1,500,2026-01-04,0\n",
            "Shopify orders",
            "10",
        ),
        (
            "id,amount,amount_refunded,created,currency,customer,status\n\
             ch_1,1999,500,1767686400,usd,cus_1,succeeded\nch_2,1999,0,1767686400,usd,cus_2,requires_payment_method\n",
            "Stripe's API",
            "14.99",
        ),
        (
            "id,amount,amount_refunded,created,currency,customer\nch_1,1999,0,1767686400,jpy,cus_1\n",
            "Stripe's API",
            "1999.00",
        ),
        (
            "Created date (UTC),Amount,Currency,Converted Amount,Converted Currency,Customer ID,Seller Message\n\
             2026-03-02,10,gbp,10,gbp,C1,Payment complete.\n2026-03-03,94,nzd,47,gbp,C2,The bank returned a code.\n",
            "Stripe payments",
            "57",
        ),
        (
            "event_date,event_name,user_pseudo_id,user_ltv.revenue,ecommerce.purchase_revenue,ecommerce.transaction_id\n\
             20260105,purchase,1.2,50,50,T1\n20260105,page_view,1.2,50,,\n",
            "Google Analytics 4 events",
            "50",
        ),
        (
            "订单号,下单时间,订单金额,结算金额,订单状态,下单帐号,客户姓名\n\
             1,2026-01-02,100,80,完成,jd_a,王**\n2,2026-01-03,900,900,(删除)等待出库,jd_b,王**\n",
            "JD orders",
            "80",
        ),
        (
            "交易时间,交易对方,收/支,金额(元),当前状态,交易单号\n2026-03-04,远山,收入,¥84,已收钱,1\n2026-03-07,白露,支出,¥15,支付成功,2\n",
            "WeChat Pay bill",
            "84",
        ),
    ];
    for (file, export, expected) in cases {
        let desk = Desk::with(file);
        assert_eq!(desk.import("orders.csv")["export"], export);
        assert_eq!(desk.spend("orders"), expected, "{export}");
    }
}

#[test]
fn a_price_is_the_lines_only_where_the_quantity_divides_it() {
    let file = |price: &dyn Fn(usize, usize) -> usize| {
        let row =
            |row: usize| format!("u{row},{},{}", 20 + row % 30, price(row, 20 + row % 30) as f64 / 100.0);
        guessed("orders.csv", &format!("uid,quantity,price\n{}", many(900, row)))
    };
    assert_eq!(file(&|row, quantity| quantity * (199 + row % 7 * 100)), "activity: uid, -, price, -");
    assert_eq!(file(&|row, _| 3001 + row * 7), "activity: uid, -, gmv, -");
}

#[test]
fn an_order_of_one_row_that_is_there_twice_counts_once() {
    let file = format!("order_id,uid,amount\n{}A7,u7,2\n", many(60, |row| format!("A{row},u{row},2")));
    assert_eq!([spend(&file, ""), spend(&file, "--order-total each-line")], ["120", "122"]);
    assert_eq!(spend(&format!("{file}A8,u8,5\n"), ""), "127");
}

#[test]
fn the_lines_may_show_whose_a_repeated_amount_is() {
    let lines = many(12, |row| format!("{},u1,P{row},{}", row / 2, 10 + row / 2));
    assert_eq!(spend(&format!("order_id,uid,product,total\n{lines}"), ""), "75");
    assert_eq!(spend("order_id,uid,seat,order_total\n1,u1,A,30\n1,u1,B,30\n", ""), "30");
    assert_eq!(spend("order_id,uid,seat,price,total\n1,u1,A,30,30\n1,u1,B,30,30\n", ""), "60");
}

#[test]
fn a_later_refund_is_a_return_whichever_id_it_has() {
    for id in ["o1", "r1"] {
        let refunds = format!("u1,{id},2026-09-01,-80\nu1,{id},2026-09-02,-80\n");
        let desk = Desk::with(format!(
            "uid,order_id,date,gmv\nu1,o1,2026-08-27,80\n{refunds}u2,o2,2026-09-03,50\nu2,o2,2026-09-03,-5\n"
        ));
        desk.import("orders.csv");
        assert_eq!(desk.users("ORDERS(orders.*) = 1"), 2, "{id}");
        assert_eq!(desk.users("ORDERS(orders.*) FILTER (WHERE date >= '2026-09-01') > 0"), 1, "{id}");
        assert_eq!(desk.sum("SUM(orders.gmv) FILTER (WHERE is_return())"), "-160", "{id}");
    }
}
