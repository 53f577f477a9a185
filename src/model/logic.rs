//! The two-valued tree that both rules on users and filters on rows are made of.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Join {
    /// `AND`; true of no parts.
    All,
    /// `OR`; false of no parts.
    Any,
    /// `XOR`: an odd number hold.
    Odd,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Logic<Leaf> {
    Group(Join, Vec<Self>),
    /// `a <> b`, `NOT IN`, `IS NOT NULL` and the like are this around the plain test.
    Not(Box<Self>),
    /// Switched off: kept, and read as if it were not there.
    Off(Box<Self>),
    Leaf(Leaf),
}

impl<Leaf> Default for Logic<Leaf> {
    fn default() -> Self {
        Self::TRUE
    }
}

impl<Leaf> Logic<Leaf> {
    /// Everyone, or every row.
    pub const TRUE: Self = Self::Group(Join::All, Vec::new());
    pub const FALSE: Self = Self::Group(Join::Any, Vec::new());

    /// Joins the parts, making no group around a single one.
    pub fn join(join: Join, parts: impl IntoIterator<Item = Self>) -> Self {
        match <[Self; 1]>::try_from(Vec::from_iter(parts)) {
            Ok([only]) => only,
            Err(parts) => Self::Group(join, parts),
        }
    }

    /// Both, as one flat group.
    pub fn and(self, other: Self) -> Self {
        Self::join(Join::All, self.into_conjuncts().into_iter().chain(other.into_conjuncts()))
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    /// The parts of an `AND` group, or else this alone.
    pub fn into_conjuncts(self) -> Vec<Self> {
        match self {
            Self::Group(Join::All, parts) => parts,
            other => vec![other],
        }
    }

    /// Whether nothing in it is switched on. Its group passes over it; alone, it is true.
    pub fn is_off(&self) -> bool {
        match self {
            Self::Off(_) => true,
            Self::Not(inner) => inner.is_off(),
            Self::Group(_, parts) => !parts.is_empty() && parts.iter().all(Self::is_off),
            Self::Leaf(_) => false,
        }
    }

    /// Whether it plainly keeps everything.
    pub fn is_true(&self) -> bool {
        self.is_off() || matches!(self, Self::Group(Join::All, parts) if parts.iter().all(Self::is_true))
    }

    /// How many groups deep it goes.
    pub fn depth(&self) -> usize {
        match self {
            Self::Group(_, parts) => 1 + parts.iter().map(Self::depth).max().unwrap_or(0),
            Self::Not(inner) | Self::Off(inner) => inner.depth(),
            Self::Leaf(_) => 0,
        }
    }

    /// Every leaf, switched off or not.
    pub fn leaves(&self) -> Vec<&Leaf> {
        match self {
            Self::Group(_, parts) => parts.iter().flat_map(Self::leaves).collect(),
            Self::Not(inner) | Self::Off(inner) => inner.leaves(),
            Self::Leaf(leaf) => vec![leaf],
        }
    }

    /// The tree without what is switched off, each leaf turned into a tree by `convert`.
    pub fn try_map<To, E>(
        &self,
        convert: &mut impl FnMut(&Leaf) -> Result<Logic<To>, E>,
    ) -> Result<Logic<To>, E> {
        Ok(match self {
            Self::Leaf(leaf) => convert(leaf)?,
            Self::Not(inner) if !self.is_off() => inner.try_map(convert)?.negated(),
            Self::Group(join, parts) if !self.is_off() => {
                let active = parts.iter().filter(|part| !part.is_off());
                let parts: Result<Vec<_>, E> = active.map(|part| part.try_map(convert)).collect();
                Logic::join(*join, parts?)
            }
            _ => Logic::TRUE,
        })
    }
}
