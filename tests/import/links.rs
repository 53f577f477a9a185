//! Files that come together are linked by their values, in any order.

use crate::desk::Desk;

#[test]
fn items_reach_their_customer_through_orders_and_accounts() {
    let files = ["accounts.csv", "orders.csv", "order_items.csv", "products.csv"];
    for first in 0..files.len() {
        let desk = Desk::with(
            "order_id,account_ref,order_status,purchased_at\nO1,A1,delivered,2026-03-01\nO2,A2,delivered,2026-03-02\nO3,A3,canceled,2026-03-03\n",
        );
        desk.write("accounts.csv", "account_ref,customer_unique_id\nA1,U1\nA2,U1\nA3,U2\n");
        desk.write("order_items.csv", "order_id,item,ship_by,price\nO1,P1,2026-04-01,10\nO1,P2,2026-04-01,20\nO2,P1,2026-04-02,40\nO3,P1,2026-04-03,80\n");
        desk.write("products.csv", "product_id,category\nP1,toys\nP2,books\n");
        desk.run(&format!("import {} {}", files[first..].join(" "), files[..first].join(" ")));
        assert_eq!((desk.users("TRUE"), desk.spend("order_items")), (1, "70".to_owned()));
        assert_eq!(desk.sum("SUM(order_items.price) FILTER (WHERE category = 'toys')"), "50");
        assert_eq!(desk.run("report")["as_of"], "2026-03-03");
    }
}

#[test]
fn a_status_in_a_lookup_counts_when_it_changes() {
    let desk = Desk::new();
    desk.write_aged(
        "orders.csv",
        "order_id,uid,date,status\nO1,u1,2026-03-01,paid\nO2,u2,2026-03-02,paid\n",
        7,
    );
    desk.write("items.csv", "order_id,price\nO1,10\nO1,20\nO2,40\n");
    desk.run("import orders.csv items.csv");
    desk.write("orders.csv", "order_id,uid,date,status\nO2,u2,2026-03-02,cancelled\n");
    desk.import("orders.csv");
    assert_eq!(desk.spend("items"), "30");
}

#[test]
fn orders_with_totals_stay_the_sales_and_their_items_follow_them() {
    let orders = "order_id,uid,date,status,total\nO1,u1,2026-03-01,paid,35\nO2,u2,2026-03-02,cancelled,45\n";
    for imports in [&["orders.csv items.csv"][..], &["orders.csv", "items.csv"]] {
        let desk = Desk::with(orders);
        desk.write("items.csv", "order_id,sku,price\nO1,a,10\nO1,b,20\nO2,a,40\nO3,b,7\n");
        imports.iter().for_each(|files| drop(desk.import(files)));
        assert_eq!([desk.spend("orders"), desk.spend("items")], ["35", "30"]);
        desk.write("orders.csv", "order_id,uid,date,status,total\nO3,u3,2026-03-09,paid,9\n");
        desk.import("orders.csv");
        assert_eq!(desk.users("SUM(items.price) FILTER (WHERE sku = 'b' AND date = '2026-03-09') = 7"), 1);
        desk.write("gone.txt", "u1\n");
        desk.run("forget --list gone.txt");
        assert!(!desk.rows("orders_by_id").concat().contains("u1") && desk.spend("items") == "7");
    }
}

#[test]
fn a_link_can_be_named_or_refused() {
    let rows = |flags: &str| {
        let desk = Desk::with("uid,sku,gift,amount\nu1,A1,B2,5\n");
        desk.write("products.csv", "sku,colour\nA1,red\nB2,blue\n");
        desk.refuses("import orders.csv products.csv --join orders.gift=prodcts", &["prodcts", "products"]);
        desk.run(&format!("import orders.csv products.csv {flags}"));
        desk.write("products.csv", "sku,colour\nC3,green\n");
        desk.import("products.csv");
        desk.rows("orders").concat()
    };
    assert_eq!(rows(""), "u1|A1|B2|5|red");
    assert_eq!(rows("--join orders.gift=products"), "u1|A1|B2|5|blue");
    assert_eq!(rows("--join orders.=products"), "u1|A1|B2|5");
}

#[test]
fn flags_go_to_the_tables_that_they_are_about_and_a_stray_is_named() {
    let desk = Desk::new();
    desk.write("in/customers.csv", "uid,age\nu1,30\n");
    desk.write("in/orders.csv", "uid,day,n,each,state\nu1,2026-01-02,2,3,ok\nu1,2026-01-02,1,4,no\n");
    desk.write("in/weather.csv", "town,sky\nOslo,grey\nOslo,blue\n");
    let answer = desk.run("import in --compute 'gmv = n * each' --date day --count-only \"state = 'ok'\"");
    assert!(answer.to_string().contains("Left out weather.csv"), "{answer}");
    assert_eq!((desk.spend("orders"), desk.users("age = 30")), ("6".to_owned(), 1));
}

#[test]
fn orders_may_know_their_customer_by_phone_and_products_may_be_listed_many_times() {
    let desk = Desk::with(
        "order_id,order_date,customer_phone\n1,2026-01-02,+4712345678\n2,2026-01-03,+4712345679\n",
    );
    desk.write("order_details.csv", "order_id,sku,amount\n1,A1,5\n2,B2,6\n");
    desk.write("products.csv", "sku,colour\nA1,red\nA1,red\nB2,blue\n");
    desk.write("campaigns.csv", "campaign,date,spend\nspring,2026-01-01,900\n");
    let answer = desk.run("import orders.csv order_details.csv products.csv campaigns.csv");
    assert!(answer.to_string().contains("Left out campaigns.csv"), "{answer}");
    assert_eq!(desk.users("SUM(order_details.amount) FILTER (WHERE colour = 'red') = 5"), 1);
}

#[test]
fn orders_with_no_uid_in_sight_are_asked_about_and_then_linked() {
    let desk = Desk::with("order_id,order_date,who\n1,2026-01-02,ann\n2,2026-01-03,bob\n");
    desk.write("order_details.csv", "order_id,amount\n1,5\n2,6\n");
    desk.refuses("import orders.csv order_details.csv", &["--uid who"]);
    desk.run("import orders.csv order_details.csv --uid who");
    assert_eq!(desk.users("SUM(order_details.amount) > 0"), 2);
}

#[test]
fn a_database_in_another_language_has_its_payments_for_spend() {
    let desk = Desk::new();
    desk.write(
        "in/pedidos.csv",
        "id,cliente_id,data_pedido,status_entrega\n1,7,2026-01-02,Entregue\n2,8,2026-01-03,Cancelado\n",
    );
    desk.write("in/avaliacoes.csv", "pedido_id,cliente_id,nota,data_avaliacao\n1,7,5,2026-01-09\n");
    desk.write(
        "in/itens_pedido.csv",
        "pedido_id,produto_id,quantidade,preco_unitario\n1,1,2,10\n1,2,1,5\n2,1,1,10\n",
    );
    desk.write("in/pagamentos.csv", "pedido_id,valor_pago\n1,24\n2,10\n");
    desk.run("import in");
    assert_eq!([desk.spend("pagamentos"), desk.spend("itens_pedido")], ["24", "25"]);
    assert_eq!(desk.users("MAX(itens_pedido.data_pedido) = '2026-01-02'"), 1);
    let project = crowdlens::project::Project::open(&desk.project_path()).unwrap();
    assert_eq!(project.snapshot().manifest.main_activity().unwrap().name, "pagamentos");
}

#[test]
fn a_tables_own_id_leads_nowhere_and_a_products_date_is_not_its_sales() {
    let drop = |count: &str| {
        let desk = Desk::new();
        desk.write(
            "in/orders.csv",
            "id,customer_id,restaurant_id,paid_at\n1,7,1,2026-01-02\n2,8,1,2026-01-03\n",
        );
        desk.write("in/restaurants.csv", "id,created_at\n1,2018-01-01\n2,2018-01-02\n");
        desk.write("in/menus.csv", "id,price,created_at\n1,100,2019-01-01\n2,30,2019-01-01\n");
        desk.write("in/order_menus.csv", format!("id,order_id,menu_id,{count}\n1,1,2,3\n2,1,1,1\n3,2,2,2\n"));
        let answer = desk.run("import in").to_string();
        (desk, answer)
    };
    let (desk, _) = drop("num_items");
    assert_eq!(
        (desk.spend("order_menus"), desk.rows("orders").concat().contains("100")),
        ("250".to_owned(), false)
    );
    let project = crowdlens::project::Project::open(&desk.project_path()).unwrap();
    let snapshot = project.snapshot();
    let lines = snapshot.manifest.table_named("order_menus").unwrap();
    assert_eq!(lines.roles.date, Some(lines.column_named("paid_at").unwrap().id));
    assert!(drop("portions").1.contains("compute gmv = portions * price"));
}

#[test]
fn a_link_that_matches_nothing_is_not_the_way_to_the_users() {
    let desk = Desk::new();
    desk.write("in/customers.csv", "CardNumber,AccountNumber,Age\n1100,71,30\n2200,72,40\n");
    desk.write("in/purchases.csv", "CardNumber,Amount,Date\n11-00,5,2026-01-02\n22-00,6,2026-01-03\n");
    desk.run("import in");
    assert_eq!(desk.users("SUM(purchases.Amount) > 0"), 2);
}
