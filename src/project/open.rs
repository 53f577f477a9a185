//! An open project: its file, and the snapshot that questions read.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{History, campaign_uids};
use crate::model::{BlobId, CrowdId, Definition, Error, List, Manifest, Progress, Result, Rule};
use crate::store::{Rewrite, Store, Version};
use crate::table::{Blobs, Cache, Draft, Snapshot};
use crate::warehouse::Link;

pub const EXTENSION: &str = "crowdlens";
/// How often work starts over because another program got in first.
const ATTEMPTS: usize = 20;

/// Shared between threads. Only [`Self::path`] and [`Self::snapshot`] never wait for the disk.
pub struct Project {
    store: Arc<Store>,
    snapshot: Mutex<Arc<Snapshot>>,
    /// The file's version at the last load. Holding it keeps loads in order.
    loaded: Mutex<Version>,
    /// The blobs of lists deleted since opening, so that undo can bring one back. Forgetting ends that.
    deleted_lists: Mutex<foldhash::HashMap<BlobId, Arc<Vec<u8>>>>,
    pub(super) link: Arc<Link>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Project {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_if_present(path)?.ok_or_else(|| {
            if path.exists() {
                Error::NotAProject(path.to_owned())
            } else {
                Error::file(path, "there is no such project")
            }
        })
    }

    pub fn open_if_present(path: &Path) -> Result<Option<Self>> {
        Store::open(path)?.map(|store| Self::load(store, Arc::default())).transpose()
    }

    /// Makes a project from a draft of [`Snapshot::empty`]. A failure leaves no file.
    pub fn create(path: &Path, mut draft: Draft, progress: &Progress) -> Result<Self> {
        draft.tidy();
        Self::load(Store::create(path, &draft, progress)?, draft.base.cache().clone())
    }

    fn load(store: Store, cache: Arc<Cache>) -> Result<Self> {
        let (version, (manifest, library)) = (store.version()?, store.state()?);
        let store = Arc::new(store);
        let snapshot = Mutex::new(Snapshot::new(manifest, library, store.clone(), cache));
        Ok(Self {
            store,
            snapshot,
            loaded: Mutex::new(version),
            deleted_lists: Mutex::default(),
            link: Arc::default(),
        })
    }

    pub fn path(&self) -> &Path {
        self.store.path()
    }

    /// The state last loaded. It is the same `Arc` until something changes.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        locked(&self.snapshot).clone()
    }

    /// Takes in what other programs have saved, and returns the state now.
    pub fn refresh(&self) -> Result<Arc<Snapshot>> {
        self.reload(false)
    }

    fn reload(&self, changed_here: bool) -> Result<Arc<Snapshot>> {
        let mut loaded = locked(&self.loaded);
        let (version, old) = (self.store.version()?, self.snapshot());
        if changed_here || version != *loaded {
            let (manifest, library) = self.store.state()?;
            if library.campaigns.forgotten != old.library.campaigns.forgotten {
                locked(&self.deleted_lists).clear();
            }
            if manifest != old.manifest || library != old.library {
                *locked(&self.snapshot) =
                    Snapshot::new(manifest, library, self.store.clone(), old.cache().clone());
            }
            *loaded = version;
        }
        Ok(self.snapshot())
    }

    /// Runs `work` on the newest state, and again if another program replaces that under it.
    pub fn with_newest<T>(&self, mut work: impl FnMut(Arc<Snapshot>) -> Result<T>) -> Result<T> {
        let mut attempts = (0..ATTEMPTS).map(|_| work(self.refresh()?));
        attempts.find(|result| !matches!(result, Err(Error::Outdated))).unwrap_or(Err(Error::Outdated))
    }

    /// Saves a draft, whole or not at all.
    pub fn publish(&self, draft: Draft, history: History, progress: &Progress) -> Result<()> {
        self.publish_rewriting(draft, history, None, progress)
    }

    /// The same, with a change to the workspace in that transaction.
    pub(super) fn publish_rewriting(
        &self,
        mut draft: Draft,
        history: History,
        rewrite: Option<Rewrite>,
        progress: &Progress,
    ) -> Result<()> {
        draft.tidy();
        draft.library.validate()?;
        campaign_uids::share(&mut draft)?;
        self.keep_deleted_lists(&draft)?;
        let committed = self.store.commit(&draft, history, rewrite, progress);
        // After a refusal too, so that the next attempt starts from what the file holds.
        let reloaded = self.reload(true);
        committed.and(reloaded.map(drop))
    }

    fn keep_deleted_lists(&self, draft: &Draft) -> Result<()> {
        let mut deleted = locked(&self.deleted_lists);
        let lists = foldhash::HashSet::from_iter(draft.library.lists().flat_map(List::blobs));
        for bytes in lists.iter().filter_map(|id| deleted.get(id)) {
            draft.blobs.add(bytes.to_vec());
        }
        for id in draft.base.library.lists().flat_map(List::blobs).filter(|id| !lists.contains(id)) {
            deleted.insert(id, self.store.read(id)?);
        }
        Ok(())
    }

    /// Saves a crowd that follows the data, in place of any of that name.
    pub fn save_crowd(&self, name: &str, rule: &Rule) -> Result<CrowdId> {
        self.edit(|draft| Ok(draft.library.save_crowd(name, Definition::Rule(rule.clone()))))
    }

    /// Makes a change to the newest state and saves it, so that no other program's edit is lost.
    pub fn edit<T>(&self, mut change: impl FnMut(&mut Draft) -> Result<T>) -> Result<T> {
        self.with_newest(|snapshot| {
            let mut draft = Draft::new(snapshot);
            let result = change(&mut draft)?;
            self.remember_matches_on_server(&mut draft, &Progress::default())?;
            self.publish(draft, History::Keep, &Progress::default()).map(|()| result)
        })
    }

    /// The data as it was before the last import; a draft can take it as its manifest.
    pub fn previous(&self) -> Result<Option<Manifest>> {
        self.store.previous()
    }

    /// What the window was showing.
    pub fn workspace<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.store.workspace()
    }

    pub fn save_workspace(&self, workspace: &impl Serialize) -> Result<()> {
        self.store.save_workspace(workspace)
    }

    /// Saves `new` only over `old`, and otherwise fails with [`Error::Outdated`].
    pub fn replace_workspace<T>(&self, old: Option<&T>, new: &T) -> Result<()>
    where
        T: PartialEq + Serialize + DeserializeOwned,
    {
        self.store.replace_workspace(old, new)
    }

    pub fn save_copy(&self, path: &Path) -> Result<()> {
        self.store.copy_to(path)
    }

    /// Reads the whole file against its checksums.
    pub fn check(&self) -> Result<()> {
        self.with_newest(|_| self.store.check())
    }
}
