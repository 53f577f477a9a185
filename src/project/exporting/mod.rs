//! Putting a crowd to work: exports and their record, lists from files, and forgetting users.

mod files;
mod forget;
mod lists;
mod scrub;
mod users;

pub use forget::{Forget, Forgetting};
pub use scrub::{Scrubber, mentions_forgotten};
pub use users::{ALREADY_THERE, Destination, Export, Exported};
