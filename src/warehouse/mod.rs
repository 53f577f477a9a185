//! Connections to PostgreSQL and ClickHouse. They only read, and only from a [`Server`] that a front end has made.

mod agreed;
mod clickhouse;
mod connection;
mod fetch;
mod linked;
mod postgres;
mod server;
mod tls;
pub mod tsv;

pub use agreed::Agreed;
pub use fetch::{Fetch, Origin};
pub use linked::{Extract, Link, Login};
pub use server::Server;
