//! The usual exports need no correction.

use crate::desk::Desk;

/// The kind, uid, date, amount and order id that a file is given.
#[track_caller]
pub fn guessed(name: &str, file: &str) -> String {
    let desk = Desk::new();
    desk.write(name, file);
    let table = desk.import(name);
    let roles = ["uid", "date", "amount", "order"].map(|role| table["roles"][role].as_str().unwrap_or("-"));
    format!("{}: {}", table["kind"].as_str().unwrap(), roles.join(", "))
}

const SHOPIFY: &str = "\
Name,Email,Financial Status,Paid at,Currency,Subtotal,Total,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Id
#1,ann@example.com,paid,2026-05-12 09:55:16 -0400,EUR,30.00,35.00,2026-05-11 09:55:16 -0400,1,Wax,10.00,W1,6634244374859
#1,,,,,,,2026-05-11 09:55:16 -0400,2,Strap,10.00,,
#2,,voided,,EUR,8.00,8.00,2026-05-13 10:00:00 -0400,1,Wax,8.00,W1,6634244374860
";

#[test]
fn shopify() {
    assert_eq!(guessed("export.csv", SHOPIFY), "activity: Email, Created at, Total, Name");
    let desk = Desk::with(SHOPIFY);
    let summary = desk.import("orders.csv");
    assert_eq!((&summary["amount"], &summary["amount_without_uid"]), (&"43.00".into(), &"8.00".into()));
    assert_eq!(
        summary["status"]["values"][1],
        serde_json::json!({"value": "voided", "rows": 1, "sum": "8.00", "cancelled": true})
    );
    assert_eq!(desk.users("SUM(orders.line_revenue) FILTER (WHERE \"Lineitem name\" = 'Strap' AND \"Financial Status\" = 'paid' AND \"Lineitem sku\" IS NULL) = 20"), 1);
}

#[test]
fn other_exports() {
    let cases = [
        (
            "wc.csv",
            "order_id,order_date,status,order_total,customer_id,billing_email\n1,2026-01-02,completed,5,0,a@example.com\n2,2026-01-02,completed,6,7,b@example.com\n",
            "activity: billing_email, order_date, order_total, order_id",
        ),
        (
            "taobao.csv",
            "订单编号,买家会员名,买家应付货款,总金额,买家实际支付金额,订单状态,订单创建时间,订单付款时间\n=\"12345678901234567890\",小明,5,5,4,交易成功,2026-01-02 10:00:00,2026-01-02 10:01:00\n",
            "activity: 买家会员名, 订单创建时间, 买家实际支付金额, 订单编号",
        ),
        (
            "day.csv",
            "InvoiceNo,Quantity,InvoiceDate,UnitPrice,CustomerID\n1,2,2026-01-02,2.5,17850.0\n",
            "activity: CustomerID, InvoiceDate, gmv, InvoiceNo",
        ),
        (
            "crm.csv",
            "Customer ID,Email,Gender,Signup date,Total Spent\n1,a@example.com,F,2026-01-02,5\n",
            "users: Customer ID, -, Total Spent, -",
        ),
        (
            "shop_customers.csv",
            "uid,shop_id,type\nu1,A,Fresh\nu1,B,Old\nu2,A,Old\n",
            "activity: uid, -, -, -",
        ),
        (
            "a.csv",
            "order_id,uid,email\n1,u1,a@example.com\n2,,b@example.com\n",
            "activity: uid, -, -, order_id",
        ),
        ("a.csv", "uid,ds\nu1,2026-01-02\n", "activity: uid, ds, -, -"),
        ("a.csv", "uid,province,age\nu1,Beijing,30\n", "users: uid, -, -, -"),
    ];
    for (name, file, expected) in cases {
        assert_eq!(guessed(name, file), expected);
    }
}

#[test]
fn a_total_repeated_on_each_line_is_never_multiplied() {
    let file = "order_id,uid,item,total\n1,u1,Wax,30\n1,u1,Strap,30\n2,u2,Wax,8\n";
    let desk = Desk::with(file);
    desk.refuses("import orders.csv", &["--order-total once", "--order-total each-line"]);
    assert_eq!(desk.import("orders.csv --order-total once")["amount"], "38");
    desk.write("later.csv", "order_id,uid,item,total\n3,u1,Wax,5\n3,u1,Strap,5\n");
    assert_eq!(desk.import("later.csv")["amount"], "5");
    assert_eq!(Desk::with(file).import("orders.csv --order-total each-line")["amount"], "68");
}

#[test]
fn flags_overrule_guesses_and_name_their_mistakes() {
    let desk = Desk::with("who,day,n,each,state\nu1,2026-01-02,2,2.50,ok\nu2,2026-01-02,1,4,test\n");
    desk.refuses("import orders.csv", &["Which column", "--uid who"]);
    desk.refuses("import orders.csv --uid woh", &["woh", "did you mean \"who\""]);
    desk.refuses("import orders.csv --uid who --compute 'gmv = n * eahc'", &["eahc"]);
    desk.refuses("import orders.csv --uid who --amount state", &["line 2, column state"]);
    desk.import(
        "orders.csv --uid who --table sales --compute 'gmv = n * each' --count-only \"state <> 'test'\"",
    );
    let report = desk.run("report --measure 'SUM(sales.gmv)'");
    assert_eq!((&report["users"], &report["measure"]["sum"]), (&1.into(), &"5.00".into()));
}

#[test]
fn like_files_make_one_table_and_others_their_own() {
    let desk = Desk::new();
    desk.write("my shop/2026-01-01.csv", "uid,date,amount\nu1,2026-01-01,1\n");
    desk.write("my shop/2026-01-02.csv", "amount;UID;date\n2;u2;2026-01-02\n");
    desk.write("my shop/customers.csv", "uid,age\nu1,30\n");
    desk.write("my shop/README.txt", "Exported daily.");
    desk.import("'my shop'");
    assert_eq!(desk.rows("my_shop"), ["u1|2026-01-01|1", "u2|2026-01-02|2"]);
    assert_eq!(desk.rows("customers"), ["u1|30"]);
}

#[test]
fn uids_that_hardly_match_are_shown() {
    let desk = Desk::with("uid,date\n1,2026-01-01\n2,2026-01-01\n");
    desk.import("orders.csv");
    desk.write("customers.csv", "uid,age\nC001,30\nC002,40\n");
    let warning = desk.import("customers.csv")["warnings"][0].to_string();
    assert!(["hardly match", "C001", "\\\"1\\\""].iter().all(|part| warning.contains(part)), "{warning}");
}
