//! What a test is on.

use crate::analysis::Field;
use crate::model::{Rule, ValueType};
use crate::words::Notation;

/// What is being tested.
pub struct Tested<'a> {
    /// Names the chips for screen readers.
    pub name: &'a str,
    pub value_type: ValueType,
    pub notation: Notation,
    /// Where its values come from, if they can be listed.
    pub field: Option<Field>,
    /// Whose counts stand beside the values. Worked out only when a list is open.
    pub among: &'a dyn Fn() -> Rule,
}
