//! Work on more items than one transaction holds.
//!
//! The first commit notes the work in the site's head. Whoever finds such a note finishes the work before
//! they do anything else, so no request sees it half done, even after a crash.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::books::padded;
use super::{Books, Change, Name, Shelf, Trashed};
use crate::error::{Error, Result, back_off};
use crate::store::{Query, Stored, Write};

/// Each takes three of a transaction's 100 writes, and up to 64 KB of its 4 MB.
const ITEMS_A_STEP: usize = 30;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bulk {
    name: String,
    work: Work,
    at_ms: u64,
    /// The last key that is done.
    after: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// Moves the live items to the trash.
    Clear {
        change: u64,
    },
    /// Brings back what has room, of what was deleted since then or by that change.
    Restore {
        since_ms: u64,
        change: Option<u64>,
    },
    /// Deletes the history of one trashed item, or of all, and goes on to `Purge`.
    Forget {
        item: Option<u64>,
    },
    Purge {
        item: Option<u64>,
    },
}

impl Books<'_> {
    /// Commits, and returns when the work is done.
    pub async fn work_through(&mut self, name: &mut Name, work: Work) -> Result {
        self.site.bulk = Some(Bulk { name: name.name.clone(), work, at_ms: self.now_ms, after: None });
        (self.site.bulks_begun, name.restored) = (self.site.bulks_begun + 1, 0);
        self.save(name).await?;
        self.reload().await?;
        self.finish_bulk().await?;
        *name = self.name(&name.name).await?;
        Ok(())
    }

    /// For a reader, who takes no turn: work that began after it read the head may be half done.
    pub async fn require_no_bulk_since(&self) -> Result {
        let head = self.host.site(&self.site.name).await?;
        if head.bulks_begun == self.site.bulks_begun { Ok(()) } else { Err(Error::Conflict) }
    }

    pub(super) async fn finish_bulk(&mut self) -> Result {
        while let Some(bulk) = self.site.bulk.clone() {
            match self.step(bulk).await {
                // Another server has taken this step.
                Err(Error::Conflict) => back_off(4).await,
                outcome => outcome?,
            }
            self.reload().await?;
        }
        Ok(())
    }

    async fn step(&mut self, mut bulk: Bulk) -> Result {
        let mut name = self.name(&bulk.name).await?;
        let scope = name.scope();
        let mut then = None;
        match bulk.work {
            Work::Clear { change } => {
                for item in self.next_few(Shelf::Items, &scope, &mut bulk).await? {
                    self.discard(&mut name, Trashed { item: item.value, deleted_ms: bulk.at_ms, by: None, change })?;
                }
            }
            Work::Restore { since_ms, change } => {
                for trashed in self.next_few::<Trashed>(Shelf::Trash, &scope, &mut bulk).await? {
                    let is_meant =
                        trashed.deleted_ms >= since_ms && change.is_none_or(|change| change == trashed.change);
                    if is_meant
                        && self.trash_expiry_ms(&trashed) > bulk.at_ms
                        && self.revive(&mut name, &trashed.item).is_ok()
                    {
                        name.restored += 1;
                    }
                }
            }
            Work::Forget { item } => {
                // No change of an item is older than the item.
                bulk.after = bulk.after.or(item.map(|id| self.key(Shelf::History, &scope, padded(id)).name));
                loop {
                    let changes = self.next_few(Shelf::History, &scope, &mut bulk).await?;
                    if self.forget(&scope, changes, item).await? || bulk.after.is_none() {
                        break;
                    }
                }
                then = Some(Work::Purge { item });
            }
            Work::Purge { item: Some(id) } => self.write(Write::delete(self.key(Shelf::Trash, &scope, padded(id)))),
            Work::Purge { item: None } => {
                for trashed in self.next_few::<Trashed>(Shelf::Trash, &scope, &mut bulk).await? {
                    self.write(trashed.delete());
                }
            }
        }
        self.site.bulk = if bulk.after.is_some() { Some(bulk) } else { then.map(|work| Bulk { work, ..bulk }) };
        self.save(&mut name).await
    }

    /// Leaves `after` empty at the end of the scope.
    async fn next_few<T: DeserializeOwned>(
        &self,
        shelf: Shelf,
        scope: &str,
        bulk: &mut Bulk,
    ) -> Result<Vec<Stored<T>>> {
        let query = Query { after: bulk.after.take().map(String::into_bytes), ..self.scope(shelf, scope) };
        let (found, has_more) = self.store.list::<T>(query, ITEMS_A_STEP).await?;
        bulk.after = found.last().filter(|_| has_more).map(|last| last.key.name.clone());
        Ok(found)
    }

    /// Returns whether any of the changes was about such an item.
    async fn forget(&mut self, scope: &str, changes: Vec<Stored<Change>>, only: Option<u64>) -> Result<bool> {
        let about = |change: &Stored<Change>| {
            let id = change.item.filter(|&id| only.is_none_or(|only| only == id))?;
            Some((self.key(Shelf::Trash, scope, padded(id)), change.delete()))
        };
        let candidates: Vec<_> = changes.iter().filter_map(about).collect();
        let trash = self.store.get_many(candidates.iter().map(|(key, _)| key.clone()).collect::<Vec<_>>()).await?;
        let mut has_found = false;
        for (key, deletion) in candidates {
            if trash.get::<Trashed>(&key)?.is_some() {
                self.write(deletion);
                has_found = true;
            }
        }
        Ok(has_found)
    }
}
