//! What is particular to the exports of well-known shops and tools, and to other languages.

use crate::desk::{Desk, read};
use crate::roles::guessed;

#[test]
fn roles_in_payment_tools_and_other_languages() {
    let cases = [
        (
            "payments.csv",
            "id,Created date (UTC),Amount,Customer ID,Invoice ID\nch_1,2026-01-02 10:00:00,5,cus_1,\n",
            "activity: Customer ID, Created date (UTC), Amount, id",
        ),
        (
            "a.csv",
            "Date,Gross,Net,From Email Address,Transaction ID,Invoice Number\n2026-01-02,5,4,a@example.com,9X,\n",
            "activity: From Email Address, Date, Gross, Transaction ID",
        ),
        (
            "a.csv",
            "Bestell-Nr.;Bestelldatum;Kunden-Nr.;Menge;Einzelpreis;Gesamtpreis\n1;31.01.2026;007;2;2,50 €;4,50 €\n",
            "activity: Kunden-Nr., Bestelldatum, Gesamtpreis, Bestell-Nr.",
        ),
        (
            "a.csv",
            "N° de commande;Date de commande;N° client;Total HT;Total TTC\nC1;31/01/2026 14h30;7;10,00;12,00\n",
            "activity: N° client, Date de commande, Total TTC, N° de commande",
        ),
        (
            "a.csv",
            "Client;Numéro d'identification du client;Date d'achat;Montant total\nAnn;7;31/01/2026;12,00\n",
            "activity: Numéro d'identification du client, Date d'achat, Montant total, -",
        ),
        (
            "a.csv",
            "注文番号,注文日時,顧客ID,合計金額\n1,2026年01月31日(土) 14時30分,7,\"\\1,250\"\n",
            "activity: 顧客ID, 注文日時, 合計金額, 注文番号",
        ),
    ];
    for (name, file, expected) in cases {
        assert_eq!(guessed(name, file), expected);
    }
}

#[test]
fn amazons_item_price_is_not_multiplied_by_the_quantity() {
    let desk = Desk::with("amazon-order-id\tbuyer-email\tquantity\titem-price\n1\ta@example.com\t3\t30.00\n");
    let summary = desk.import("orders.csv");
    assert_eq!(summary["amount"], "30.00");
    assert_eq!(summary["columns"].as_array().unwrap().len(), 4);
}

#[test]
fn tags_lose_their_quotes_and_brackets() {
    let file = "uid\ttags\nu1\t[\"vip\", \"new\"]\nu2\t\"\"\"vip\"\",\"\"old\"\"\"\nu3\t[]\nu4\t[a], b\n";
    assert_eq!(read(file, ""), ["u1|vip, new", "u2|vip, old", "u3|", "u4|[a], b"]);
}

#[test]
fn web_events_keep_their_visitors_and_have_no_order_that_is_not_set() {
    let desk = Desk::with(
        "event_date,user_pseudo_id,user_id,transaction_id\n\
         20260101,1234567001.1690000010,,(not set)\n20260101,1234567001.1690000011,u1,T1\n",
    );
    let summary = desk.import("orders.csv");
    assert_eq!(summary["orders"], 1);
    assert!(summary["warnings"][0].to_string().contains("make user_pseudo_id the uid"));
    assert_eq!(desk.rows("orders")[1], "|2026-01-01|1234567001.1690000010|");
}

#[test]
fn tables_of_a_database_join_by_their_ids() {
    let desk = Desk::new();
    desk.write("shop/customers.csv", "id,gender\n1,F\n2,M\n");
    desk.write(
        "shop/orders.csv",
        "id,customer_id,product_id,quantity,created_at\n7,1,8,2,2026-01-01\n8,2,7,1,2026-01-02\n",
    );
    desk.write("shop/products.csv", "id,category,price\n7,Toys,10\n8,Books,3\n");
    assert!(!desk.run("import shop").to_string().contains("none has one"));
    assert_eq!(desk.users("TRUE"), 2);
    assert_eq!(desk.users("SUM(orders.gmv) FILTER (WHERE category = 'Books') = 6"), 1);
    assert_eq!(desk.import("shop/orders.csv --mode update")["unchanged"], 2);
}

#[test]
fn dates_that_cannot_be_read_at_all_are_pointed_out() {
    let summary = Desk::with("uid,order date,amount\nu1,week one,5\n").import("orders.csv");
    assert!(summary["warnings"][0].to_string().contains("order date holds the likes of"));
}
