//! Crowd text: parsing, printing and plain words, on a catalog shaped like the sample.
#![allow(clippy::unwrap_used)]

mod folders;
mod parsing;
mod round_trip;
mod words;

use std::sync::LazyLock;

use crowdlens::model::*;

const MONEY: ValueType = ValueType::Number { scale: 2 };

static PROJECT: LazyLock<(Manifest, Library)> = LazyLock::new(|| {
    let mut manifest = Manifest::default();
    let mut add = |name: &str, kind, texts: &str, numbers: &str, date: &str| {
        let mut table = Table::new(manifest.new_table_id(), name, kind);
        for (names, value_type) in [(texts, ValueType::TEXT), (numbers, MONEY), (date, ValueType::Date)] {
            for name in names.split('|') {
                table.columns.push(Column::new(manifest.new_column_id(), name, value_type, Origin::Stored));
            }
        }
        table.roles.uid = "customer_id".to_owned();
        table.roles.date =
            table.columns.last().map(|column| column.id).filter(|_| kind == TableKind::Activity);
        manifest.tables.push(table);
    };
    add("customers", TableKind::Users, "email|gender|province|city|member_level|channel", "age", "joined");
    add("orders", TableKind::Activity, "order_id|category|shop_id", "gmv|quantity", "order_date");
    add("odd \"names\"", TableKind::Users, "CITY|uid|not|top|E-mail|省份|a.b|3C|it's|--", "2026|1e3", "date");
    add("not", TableKind::Activity, "uid|distinct|days_since|*|Case|case", "sum|true", "where");
    let mut library = Library::default();
    library.save_crowd("VIP", Definition::Rule(Rule::TRUE));
    library.save_crowd("Unsubscribed", Definition::List(List::default()));
    library.save_crowd("O'Neil's", Definition::Rule(Rule::TRUE));
    let orders = &manifest.tables[1];
    library.save_measure("Net spend", Measure::of(orders.id, Function::Sum, orders.columns[3].id));
    (manifest, library)
});

fn catalog() -> Catalog<'static> {
    Catalog { manifest: &PROJECT.0, library: &PROJECT.1 }
}

fn orders() -> &'static Table {
    &PROJECT.0.tables[1]
}

fn rule(source: &str) -> Rule {
    text::parse_rule(source, catalog()).unwrap_or_else(|error| panic!("{}", text::point_at(&error, source)))
}
