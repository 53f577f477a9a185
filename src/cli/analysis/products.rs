//! `products`, `bought-with`, `first-products` and `leave-out`: what is bought.

use crate::analysis::{
    self, Direction, FirstRank, Listed, Listing, PairRank, ProductShares, Scope, SharesRank,
};
use crate::cli::question::{self, AskedOfCrowd, pointing};
use crate::cli::session::ProjectPath;
use crate::cli::{Output, Session};
use crate::model::{Column, Error, Grid, Manifest, Result, Table, TableKind, Value, ValueType, text};

#[derive(clap::Args)]
struct ProductColumn {
    /// The column that names products, such as sku or orders.category [default: the one that the window opens on]
    #[arg(long, value_name = "COL")]
    column: Option<String>,
}

impl ProductColumn {
    fn read<'a>(&self, manifest: &'a Manifest) -> Result<(&'a Table, &'a Column)> {
        let lacking = || {
            Error::invalid("this needs an activity table with a column of products; name one with --column")
        };
        let Some(name) = &self.column else {
            return manifest.column(manifest.usual_product_column().ok_or_else(lacking)?);
        };
        let mut tables = Vec::from_iter(manifest.tables_of(TableKind::Activity));
        tables.sort_by_key(|table| table.roles.amount.is_none());
        let found = tables.into_iter().map(|table| text::find_column(name, table));
        manifest.column(
            found
                .reduce(|first, next| first.or_else(|error| next.map_err(|_| error)))
                .ok_or_else(lacking)??,
        )
    }
}

fn product(name: &str, column: &Column) -> Result<Value> {
    match column.value_type {
        ValueType::Number { .. } => name.trim().parse().map(Value::Number),
        ValueType::Date => name.parse().map(Value::Day),
        ValueType::Text { .. } | ValueType::Tags => Ok(Value::text(name.trim())),
    }
}

#[derive(clap::Args)]
struct OfProducts {
    #[command(flatten)]
    asked: AskedOfCrowd,
    #[command(flatten)]
    column: ProductColumn,
    /// Only rows that pass, such as "days_since(ds) < 90"
    #[arg(long = "where", value_name = "FILTER")]
    filter: Option<String>,
    /// The fewest users of a listed product [default: 1; sorted by a ratio, from 5 to 100]
    #[arg(long, value_name = "N")]
    least: Option<u64>,
    /// How many products to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    values: usize,
    /// Only products whose names hold this text
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
}

impl OfProducts {
    fn read(&self, scope: &Scope) -> Result<(analysis::Products, Listing)> {
        let (table, column) = self.column.read(&scope.snapshot.manifest)?;
        let filter = self.filter.as_deref().map(|filter| pointing(filter, text::parse_filter(filter, table)));
        let products =
            analysis::Products { column: column.id, filter: filter.transpose()?.unwrap_or_default() };
        Ok((
            products,
            Listing {
                least: self.least,
                most: self.values,
                search: self.search.clone().unwrap_or_default(),
                direction: Direction::default(),
            },
        ))
    }
}

fn listed<T>(listed: &Listed<T>, grid: Grid) -> Output {
    let counts = [
        ("least_users", listed.least),
        ("products_not_listed", (listed.matching - listed.products.len()) as u64),
    ];
    Output::grid("products", grid).then(Output::counts(counts))
}

/// What a crowd buys more than a baseline does
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  crowdlens-cli products shop.crowdlens --crowd \"gender = 'Male'\" --column category"
)]
pub struct Products {
    #[command(flatten)]
    of: OfProducts,
    /// The baseline, in crowd text
    #[arg(long, value_name = "C", default_value = "TRUE")]
    against: String,
    #[arg(long, value_enum, default_value_t)]
    sort: SharesRank,
}

impl Products {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.of.asked.answer(session, |scope, crowd| {
            let ((products, listing), baseline) =
                (self.of.read(scope)?, question::rule(scope.snapshot.catalog(), &self.against)?);
            let answer = scope.ask(&ProductShares { products, crowd, baseline, rank: self.sort, listing })?;
            let sizes = Output::counts([("users", answer.users), ("baseline_users", answer.baseline_users)]);
            Ok(sizes.then(listed(&answer.listed, answer.grid())))
        })
    }
}

/// What a product's buyers buy in the same order, at any time, and next
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli bought-with shop.crowdlens Phone --sort next --days 30")]
pub struct BoughtWith {
    #[command(flatten)]
    of: OfProducts,
    product: String,
    /// How many days after it count as next
    #[arg(long, value_name = "N", default_value_t = 60)]
    days: u32,
    #[arg(long, value_enum, default_value_t)]
    sort: PairRank,
}

impl BoughtWith {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.of.asked.answer(session, |scope, crowd| {
            let (products, listing) = self.of.read(scope)?;
            let product = product(&self.product, scope.snapshot.manifest.column(products.column)?.1)?;
            let question =
                analysis::BoughtWith { products, product, crowd, days: self.days, rank: self.sort, listing };
            let answer = scope.ask(&question)?;
            let buyers = Output::counts([("buyers", answer.buyers)]);
            let again = answer.again.map(|again| Output::counts([("bought_it_again", again)]));
            Ok(again.into_iter().fold(buyers, Output::then).then(listed(&answer.listed, answer.grid())))
        })
    }
}

/// For each product in first orders: the customers that it brought, their repeat rate and their value
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli first-products shop.crowdlens --days 180 --sort value")]
pub struct FirstProducts {
    #[command(flatten)]
    of: OfProducts,
    /// How many days, from the first order on, a customer's value is taken over
    #[arg(long, value_name = "N", default_value_t = 90, value_parser = clap::value_parser!(u32).range(1..))]
    days: u32,
    #[arg(long, value_enum, default_value_t)]
    sort: FirstRank,
}

impl FirstProducts {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.of.asked.answer(session, |scope, crowd| {
            let (products, listing) = self.of.read(scope)?;
            let answer = scope.ask(&analysis::FirstProducts {
                products,
                crowd,
                age: self.days,
                rank: self.sort,
                listing,
            })?;
            let all = Output::counts([
                ("customers", answer.all.customers),
                ("repeat_buyers", answer.all.repeaters),
            ]);
            Ok(all.then(listed(&answer.listed, answer.grid())))
        })
    }
}

/// Leave postage, samples and the like out of every analysis of products, and list what is left out
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  crowdlens-cli leave-out shop.crowdlens --column product Postage 'Gift wrap'"
)]
pub struct LeaveOut {
    #[command(flatten)]
    path: ProjectPath,
    #[command(flatten)]
    column: ProductColumn,
    products: Vec<String>,
    /// Count them again
    #[arg(long, requires = "products")]
    undo: bool,
}

impl LeaveOut {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let project = session.open(&self.path)?;
        if !self.products.is_empty() {
            project.edit(|draft| {
                let (_, column) = self.column.read(&draft.manifest)?;
                for name in &self.products {
                    draft.library.left_out.set(column.id, product(name, column)?, !self.undo);
                }
                Ok(())
            })?;
        }
        let snapshot = project.refresh()?;
        let entries = snapshot.library.left_out.0.iter();
        let entries = Vec::from_iter(
            entries.filter_map(|(id, product)| Some((snapshot.manifest.column(*id).ok()?, product))),
        );
        let grid = Grid::default()
            .texts("table", entries.iter().map(|((table, _), _)| &table.name))
            .texts("column", entries.iter().map(|((_, column), _)| &column.name))
            .texts("product", entries.iter().map(|(_, product)| product));
        Ok(Output::counts([("products_left_out", entries.len() as u64)]).then(Output::grid("left_out", grid)))
    }
}
