//! Reads a node of a rule or filter as its core and the two switches around it.

use crate::model::Logic;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Switches {
    pub negated: bool,
    pub off: bool,
}

impl Switches {
    pub fn of<Leaf>(node: &Logic<Leaf>) -> Self {
        match node {
            Logic::Not(inner) => {
                let inner = Self::of(inner);
                Self { negated: !inner.negated, ..inner }
            }
            Logic::Off(inner) => Self { off: true, ..Self::of(inner) },
            _ => Self::default(),
        }
    }

    pub fn apply<Leaf>(self, node: &mut Logic<Leaf>) {
        if self != Self::of(node) {
            let core = std::mem::take(core_mut(node));
            let core = if self.negated { core.negated() } else { core };
            *node = if self.off { Logic::Off(Box::new(core)) } else { core };
        }
    }
}

/// The group or leaf inside any `Not` and `Off`.
pub fn core<Leaf>(node: &Logic<Leaf>) -> &Logic<Leaf> {
    match node {
        Logic::Not(inner) | Logic::Off(inner) => core(inner),
        other => other,
    }
}

pub fn core_mut<Leaf>(node: &mut Logic<Leaf>) -> &mut Logic<Leaf> {
    match node {
        Logic::Not(inner) | Logic::Off(inner) => core_mut(inner),
        other => other,
    }
}
