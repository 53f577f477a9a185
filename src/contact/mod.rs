//! Who may be contacted. Every way out of a project passes the [`Gate`].

mod barred;
mod book;
mod consent;
mod gate;
mod phone;

pub use barred::{Departed, barred, maybe_barred, on_all_rows, undecidable};
pub use book::{AddressBook, Phones, cells_of, cells_passing, shown_column, users_in};
pub use consent::{Consent, choose_never_contact};
pub use gate::{Admitted, BarredAddresses, Cleared, Gate, Sent};
pub use phone::international;
