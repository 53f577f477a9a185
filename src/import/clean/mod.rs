//! Makes the rows read fit to be counted: in one currency, with their uids, and with what each is worth.

pub mod checks;
pub mod counting;
pub mod currency;
pub mod forgotten;
pub mod looked_up;
pub mod orders;
pub mod spend;
pub mod totals;
