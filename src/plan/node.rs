//! A shared part of a plan, with the key that names it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::table::Key;

/// It hashes as its key, so a parent's key takes no longer to work out for a deep plan.
pub struct Node<T>(Arc<(Key, T)>);

impl<T: Hash> Node<T> {
    pub fn new(content: T) -> Self {
        Self(Arc::new((Key::of(&content), content)))
    }
}

impl<T> Node<T> {
    pub fn key(&self) -> Key {
        self.0.0
    }
}

impl<T> std::ops::Deref for Node<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.1
    }
}

impl<T> Clone for Node<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Hash for Node<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl<T> PartialEq for Node<T> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}
