//! The exports of well-known shops and tools. Each is a file in `assets/exports`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::import::terms::Role;
use crate::model::text::{quote_name, quote_text};
use crate::model::{Table, TableKind, same_name};

macro_rules! files {
    ($($name:literal),*) => { [$(include_str!(concat!("../../../assets/exports/", $name, ".json"))),*] };
}

static EXPORTS: LazyLock<Vec<Export>> = LazyLock::new(|| {
    let files = files!(
        "alipay",
        "amazon-orders",
        "ga4",
        "google-analytics",
        "jd",
        "mailchimp",
        "paypal",
        "shopify-customers",
        "shopify-orders",
        "stripe-api",
        "stripe-payments",
        "taobao",
        "tiendanube",
        "wechat-pay",
        "wechat-pay-merchant",
        "woocommerce-analytics",
        "woocommerce-api",
        "woocommerce-csv",
        "woocommerce-orders"
    );
    files.iter().map(|file| serde_json::from_str(file).expect("the files are part of the program")).collect()
});

/// Of each list of columns or formulas, the first that a file has applies. What none settles is guessed.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Export {
    pub name: String,
    /// It is told by having all of these. Bars part the spellings of one.
    headings: Vec<String>,
    pub kind: Option<TableKind>,
    /// What its table is called, where the files' names differ.
    pub table: Option<String>,
    uid: Vec<String>,
    date: Vec<String>,
    /// With none of these, it has no order id.
    order: Vec<String>,
    amount: Vec<String>,
    /// The amount stands on every line of its order.
    pub amount_is_the_orders: bool,
    /// The amount is in one currency, whatever a column of currencies says.
    pub is_one_currency: bool,
    pub refunded: Vec<String>,
    /// What the amount is multiplied by.
    factor: Option<String>,
    minor_units: Option<MinorUnits>,
    /// Statuses that do not count, besides those that say so. A `*` at the end stands for any text.
    unpaid: Vec<String>,
    /// The rows that are sales, and those that are refunds, as crowd text.
    pub sales: Vec<String>,
    pub refunds: Vec<String>,
    /// What stands for no uid.
    pub no_uid: Vec<String>,
    pub consent: Vec<String>,
    file_names: Option<FileNames>,
}

/// Amounts are in hundredths, but for the currencies listed.
#[derive(Debug, Deserialize)]
struct MinorUnits {
    by: String,
    whole: String,
    thousandths: String,
}

/// A column that only the starts of the files' names hold.
#[derive(Debug, Deserialize)]
struct FileNames {
    column: String,
    starts: String,
}

impl Export {
    pub fn of<'a>(headings: impl IntoIterator<Item = &'a str> + Clone) -> Option<&'static Self> {
        let has = |spelling| headings.clone().into_iter().any(|heading| same_name(heading, spelling));
        EXPORTS.iter().find(|export| export.headings.iter().all(|heading| heading.split('|').any(has)))
    }

    pub fn of_table(table: &Table) -> Option<&'static Self> {
        let columns = table.recipe.columns.iter().map(|(name, _)| name).chain(&table.recipe.left_out);
        Self::of(columns.chain([&table.roles.uid]).map(String::as_str))
    }

    pub fn columns(&self, role: Role) -> &[String] {
        match role {
            Role::Uid => &self.uid,
            Role::Date => &self.date,
            Role::Amount => &self.amount,
            Role::Order => &self.order,
            Role::Key | Role::Tag | Role::Value => &[],
        }
    }

    pub fn is_unpaid(&self, status: &str) -> bool {
        self.unpaid.iter().any(|unpaid| match unpaid.strip_suffix('*') {
            Some(start) => status.get(..start.len()).is_some_and(|own| same_name(own, start)),
            None => same_name(status, unpaid),
        })
    }

    /// A formula for what one unit of the amount is worth. `occurs` says whether a column has a value.
    pub fn factor(&self, occurs: impl Fn(&str, &str) -> bool) -> Option<String> {
        let Some(MinorUnits { by, whole, thousandths }) = &self.minor_units else {
            return self.factor.clone();
        };
        let case = |(codes, factor): (&String, &str)| {
            let codes = Vec::from_iter(codes.split(' ').filter(|code| occurs(by, code)).map(quote_text));
            (!codes.is_empty())
                .then(|| format!("WHEN {} IN ({}) THEN {factor} ", quote_name(by), codes.join(", ")))
        };
        let cases = String::from_iter([(whole, "1"), (thousandths, "0.001")].into_iter().filter_map(case));
        Some(if cases.is_empty() { "0.01".to_owned() } else { format!("CASE {cases}ELSE 0.01 END") })
    }

    /// The column and the value that a file's name gives its rows.
    pub fn in_file_name(&self, name: &str) -> Option<(String, String)> {
        let FileNames { column, starts } = self.file_names.as_ref()?;
        let first_word = name.split(|c: char| !c.is_alphabetic()).next()?;
        let start = starts.split(' ').find(|start| same_name(start, first_word))?;
        Some((column.clone(), start.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_is_told_from_the_others_by_its_headings() {
        for export in EXPORTS.iter() {
            let headings = export.headings.iter().filter_map(|heading| heading.split('|').next());
            assert_eq!(Export::of(headings).map(|found| &found.name), Some(&export.name));
        }
    }
}
