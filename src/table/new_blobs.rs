//! The blobs that a draft has made and the file does not hold yet.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::Blobs;
use crate::model::{BlobId, Result};

/// Blobs that are not in the project file yet, in front of those that are.
pub struct NewBlobs {
    pub added: Mutex<HashMap<BlobId, Arc<Vec<u8>>>>,
    pub stored: Arc<dyn Blobs>,
}

impl NewBlobs {
    fn added(&self) -> MutexGuard<'_, HashMap<BlobId, Arc<Vec<u8>>>> {
        self.added.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, bytes: Vec<u8>) -> BlobId {
        let id = BlobId::of(&bytes);
        self.added().insert(id, Arc::new(bytes));
        id
    }

    pub fn get(&self, id: BlobId) -> Option<Arc<Vec<u8>>> {
        self.added().get(&id).cloned()
    }
}

impl Blobs for NewBlobs {
    fn read(&self, id: BlobId) -> Result<Arc<Vec<u8>>> {
        self.get(id).map_or_else(|| self.stored.read(id), Ok)
    }
}
