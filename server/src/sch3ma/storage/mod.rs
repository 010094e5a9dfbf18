//! A project's data in the store.

mod expiring;
mod large;
mod meters;
mod record;
mod scan;
mod transaction;

use std::collections::HashMap;
use std::sync::Arc;

pub use self::expiring::Expiring;
pub use self::large::{CHUNK_PARTITIONS, Large, chunk_partition};
pub use self::meters::Meters;
pub use self::record::{Record, Row, Values};
pub use self::scan::{Scan, State};
pub use self::transaction::{Edit, Transaction};
use super::Sch3ma;
use super::collection::{Collection, USERS};
use super::ids::{is_id, is_name};
use super::project::Project;
use crate::error::{Error, Result};
use crate::platform::Account;
use crate::store::{Batch, Key, Store, Stored};

/// A project as one request or job found it.
pub struct Context<'a> {
    pub service: &'a Sch3ma,
    pub project: Stored<Project>,
    pub account: Account,
    /// On the owner's clock.
    pub now_ms: u64,
    /// What was read together with the project.
    pub prefetched: Batch,
}

/// The definitions that some work has needed so far, by their slots.
#[derive(Default)]
pub struct Definitions(HashMap<String, Option<Arc<Collection>>>);

impl Definitions {
    pub async fn load(&mut self, context: &Context<'_>, slot: &str) -> Result<Option<&Collection>> {
        if !self.0.contains_key(slot) {
            self.0.insert(slot.into(), context.definition_in(slot).await?);
        }
        Ok(self.get(slot))
    }

    pub fn get(&self, slot: &str) -> Option<&Collection> {
        self.0.get(slot)?.as_deref()
    }
}

pub fn data_partition(project: &str) -> String {
    format!("data#{project}")
}

impl Sch3ma {
    pub(super) async fn project(&self, id: &str) -> Result<Stored<Project>> {
        let id = Some(id).filter(|id| is_id(id)).ok_or(Error::NotFound)?;
        self.platform.store.get(&Project::key(id)).await?.ok_or(Error::NotFound)
    }

    /// The project as it is stored, perhaps in the middle of some work.
    pub(super) async fn read(&self, id: &str, also: &[Key]) -> Result<Context<'_>> {
        let key = Project::key(Some(id).filter(|id| is_id(id)).ok_or(Error::NotFound)?);
        let prefetched = self.platform.store.get_many(also.iter().cloned().chain([key.clone()])).await?;
        let project: Stored<Project> = prefetched.get(&key)?.ok_or(Error::NotFound)?;
        let account = self.platform.account(project.owner).await?;
        Ok(Context { service: self, project, now_ms: account.now_ms(), account, prefetched })
    }

    /// Like [`Self::open`]. But if the store has no room to finish the work, reads go on beside it.
    pub(super) async fn open_to_read(&self, id: &str, also: &[Key]) -> Result<Context<'_>> {
        match self.open(id, also).await {
            Err(Error::Internal(cause)) => {
                let context = self.read(id, also).await?;
                if context.project.pending.is_some() { Ok(context) } else { Err(Error::Internal(cause)) }
            }
            outcome => outcome,
        }
    }

    /// Finishes any pending work first, so that nobody sees it half done.
    pub(super) async fn open(&self, id: &str, also: &[Key]) -> Result<Context<'_>> {
        loop {
            let context = self.read(id, also).await?;
            let Some(pending) = &context.project.pending else { return Ok(context) };
            self.finish(id, &pending.id).await?;
        }
    }
}

impl Context<'_> {
    pub fn store(&self) -> &Store {
        self.service.platform.store_for(&self.account)
    }

    pub fn key(&self, name: impl Into<String>) -> Key {
        Key::new(data_partition(&self.project.id), name)
    }

    /// A live collection, or `users`.
    pub async fn collection(&self, name: &str) -> Result<Arc<Collection>> {
        match name {
            USERS => Ok(Arc::new(Collection::users())),
            _ if is_name(name) && self.project.is_live(name) => self.definition(name).await,
            _ => Err(Error::NotFound),
        }
    }

    /// A live or deleted collection.
    pub async fn definition(&self, name: &str) -> Result<Arc<Collection>> {
        let entry = self.project.collections.get(name).ok_or(Error::NotFound)?;
        let key = Project::collection_key(&self.project.id, name);
        let stored = match self.prefetched.get::<Collection>(&key)? {
            Some(stored) => Some(stored),
            None => self.store().get(&key).await?,
        };
        // The project and the definition change in one transaction, of which a read can see half.
        stored
            .filter(|stored| stored.revision == entry.revision)
            .map(|stored| stored.value.into())
            .ok_or(Error::Conflict)
    }

    /// `None` for a built-in collection, and for one that is gone for good.
    pub async fn definition_in(&self, slot: &str) -> Result<Option<Arc<Collection>>> {
        match self.project.collections.iter().find(|(_, entry)| entry.slot == slot) {
            Some((name, _)) => self.definition(name).await.map(Some),
            None => Ok(None),
        }
    }

    /// For after a read of several records, in the middle of which a purge may have begun.
    pub async fn require_unchanged(&self) -> Result {
        let now = self.service.project(&self.project.id).await?;
        if now.generation == self.project.generation { Ok(()) } else { Err(Error::Conflict) }
    }

    /// Refuses to read the records of a collection that stalled work has half changed.
    pub fn require_whole(&self, collection: &Collection) -> Result {
        if self.project.pending.as_ref().is_some_and(|pending| pending.changes(collection)) {
            return Err(Error::Internal("the store has no room to finish work on this collection".into()));
        }
        Ok(())
    }
}
