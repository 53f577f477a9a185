//! Says a tree of conditions.

use crate::model::{Join, Logic};

/// Says a tree, pushing each `NOT` down to the leaves, where it reads best.
pub(super) struct Wording<'a, Leaf> {
    pub leaf: &'a dyn Fn(&Leaf, bool) -> String,
    pub always: &'a str,
    pub never: &'a str,
    /// Leads into "exactly one of".
    pub odd: &'a str,
}

impl<Leaf> Wording<'_, Leaf> {
    pub fn phrase(&self, tree: &Logic<Leaf>, negated: bool) -> String {
        self.within(tree, negated, false)
    }

    pub fn within(&self, tree: &Logic<Leaf>, negated: bool, in_group: bool) -> String {
        let (join, parts) = match tree {
            Logic::Leaf(leaf) => return (self.leaf)(leaf, negated),
            Logic::Not(inner) => return self.within(inner, !negated, in_group),
            Logic::Off(_) => return self.always.to_owned(),
            Logic::Group(join, parts) => (*join, Vec::from_iter(parts.iter().filter(|part| !part.is_off()))),
        };
        let said = |negated| Vec::from_iter(parts.iter().map(|part| self.within(part, negated, true)));
        let phrase = match (join, &parts[..]) {
            (_, []) if (join == Join::All) != negated => return self.always.to_owned(),
            (_, []) => return self.never.to_owned(),
            (_, [only]) => return self.within(only, negated, in_group),
            (Join::Odd, _) => {
                let amount = match (parts.len(), negated) {
                    (2, false) => "exactly one",
                    (2, true) => "both or neither",
                    (_, false) => "an odd number",
                    (_, true) => "an even number",
                };
                format!("{}{amount} of these: {}", self.odd, said(false).join("; "))
            }
            _ => listed(&said(negated), if (join == Join::All) != negated { "and" } else { "or" }),
        };
        if in_group { format!("({phrase})") } else { phrase }
    }
}

/// "a, b or c".
pub fn listed(parts: &[String], conjunction: &str) -> String {
    match parts {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} {conjunction} {last}", most.join(", ")),
    }
}
