//! Work on more items than one transaction holds.
//!
//! The first commit notes the work in the site's head. Whoever finds such a note finishes the work before
//! they do anything else, so no request sees it half done, even after a crash.

use std::collections::HashSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::transaction::padded;
use super::{Change, Item, KeyPrefix, Name, SiteTransaction, Trashed};
use crate::error::{Error, MAX_ATTEMPTS, Result, back_off, retry};
use crate::store::{Expect, Query, Stored, Write};

/// Each item takes three of a transaction's 100 writes, and up to 64 KB of its 4 MB.
const ITEMS_PER_STEP: usize = 30;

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
    /// Restores the items that were deleted since `since_ms`, or by `change`, as far as they fit.
    Restore {
        since_ms: u64,
        change: Option<u64>,
    },
    /// Deletes the history of one trashed item, or of all, and goes on to `Purge`.
    Forget {
        item: Option<u64>,
    },
    /// Does the same for one item, by following the links between its changes.
    Unlink {
        item: u64,
        change: u64,
    },
    Purge {
        item: Option<u64>,
    },
}

impl Work {
    /// The changes of an item from format 1 have no links, and have to be searched for.
    pub fn delete_for_good(item: &Item) -> Self {
        match item.last_change {
            Some(change) => Self::Unlink { item: item.id, change },
            None => Self::Forget { item: Some(item.id) },
        }
    }
}

impl SiteTransaction<'_> {
    /// Commits, and returns when the work is done.
    pub async fn run_bulk(&mut self, name: &mut Name, work: Work) -> Result {
        self.site.bulk = Some(Bulk { name: name.name.clone(), work, at_ms: self.now_ms, after: None });
        (self.site.bulks_begun, name.moved) = (self.site.bulks_begun + 1, 0);
        self.save(name).await?;
        self.reload().await?;
        self.finish_bulk().await?;
        // Another server may have taken the last step, whose items may not all be visible yet.
        let settled = || async {
            let found = self.name(&name.name).await?;
            self.confirm_reads().await.map(|()| found)
        };
        *name = retry(MAX_ATTEMPTS, settled).await?;
        Ok(())
    }

    /// A reader holds no lock, so bulk work may have begun since it read the head. That is a conflict.
    pub async fn require_no_bulk_since(&self) -> Result {
        let head = self.host.site(&self.site.name).await?;
        if head.bulks_begun == self.site.bulks_begun { Ok(()) } else { Err(Error::Conflict) }
    }

    /// The work on this name that could not be finished before this read.
    fn stalled_work(&self, name: &str) -> Option<Work> {
        self.site.bulk.as_ref().filter(|bulk| self.is_stalled && bulk.name == name).map(|bulk| bulk.work)
    }

    /// A clear cannot be refused once it has begun, so the name reads as empty from then on.
    pub fn is_being_cleared(&self, name: &str) -> bool {
        matches!(self.stalled_work(name), Some(Work::Clear { .. }))
    }

    /// Refuses to read the items that stalled work has half moved.
    pub fn require_whole(&self, prefix: KeyPrefix, scope: &str) -> Result {
        let is_half_done = match (self.stalled_work(scope.split(':').nth(1).unwrap_or_default()), prefix) {
            (None, _) => false,
            (Some(_), KeyPrefix::Trash) | (Some(Work::Restore { .. }), KeyPrefix::Items | KeyPrefix::Senders) => true,
            (Some(Work::Forget { .. } | Work::Unlink { .. } | Work::Purge { .. }), KeyPrefix::History) => true,
            _ => false,
        };
        if is_half_done {
            Err(Error::Internal("the store has no room to finish work on this list".into()))
        } else {
            Ok(())
        }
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
                for item in self.next_batch::<Item>(KeyPrefix::Items, &scope, &mut bulk).await? {
                    self.reads.add(item.key.clone(), item.unchanged());
                    self.discard(&mut name, Trashed { item: item.value, deleted_ms: bulk.at_ms, by: None, change })?;
                    name.moved += 1;
                }
            }
            Work::Restore { since_ms, change } => {
                for trashed in self.next_batch::<Trashed>(KeyPrefix::Trash, &scope, &mut bulk).await? {
                    self.reads.add(trashed.key.clone(), trashed.unchanged());
                    let is_meant =
                        trashed.deleted_ms >= since_ms && change.is_none_or(|change| change == trashed.change);
                    if is_meant
                        && self.trash_expiry_ms(&trashed) > bulk.at_ms
                        && self.revive(&mut name, &trashed.item).is_ok()
                    {
                        name.moved += 1;
                    }
                }
            }
            Work::Forget { item } => {
                // No change of an item is older than the item.
                bulk.after = bulk.after.or(item.map(|id| self.key(KeyPrefix::History, &scope, padded(id)).name));
                loop {
                    let changes = self.next_batch(KeyPrefix::History, &scope, &mut bulk).await?;
                    if self.forget(&scope, changes, item).await? || bulk.after.is_none() {
                        break;
                    }
                }
                then = Some(Work::Purge { item });
            }
            Work::Unlink { item, change } => {
                let change = self.unlink(&scope, change).await?;
                then = Some(change.map_or(Work::Purge { item: Some(item) }, |change| Work::Unlink { item, change }));
            }
            Work::Purge { item } => {
                let trash = match item {
                    Some(id) => Vec::from_iter(self.store.get(&self.key(KeyPrefix::Trash, &scope, padded(id))).await?),
                    None => self.next_batch(KeyPrefix::Trash, &scope, &mut bulk).await?,
                };
                name.moved += trash.iter().filter(|trashed| self.trash_expiry_ms(trashed) > bulk.at_ms).count() as u64;
                self.purge(&scope, trash).await?;
            }
        }
        self.site.bulk = if bulk.after.is_some() { Some(bulk) } else { then.map(|work| Bulk { work, ..bulk }) };
        self.save(&mut name).await
    }

    /// Moves `bulk.after` past the batch, or sets it to `None` at the end of the scope.
    async fn next_batch<T: DeserializeOwned>(
        &self,
        prefix: KeyPrefix,
        scope: &str,
        bulk: &mut Bulk,
    ) -> Result<Vec<Stored<T>>> {
        let query = Query { after: bulk.after.take().map(String::into_bytes), ..self.scope(prefix, scope) };
        let (found, has_more) = self.store.list::<T>(query, ITEMS_PER_STEP).await?;
        bulk.after = found.last().filter(|_| has_more).map(|last| last.key.name.clone());
        Ok(found)
    }

    /// Deletes the changes of trashed items. Returns whether there is anything to commit.
    async fn forget(&mut self, scope: &str, changes: Vec<Stored<Change>>, only: Option<u64>) -> Result<bool> {
        let about = |change: &Stored<Change>| {
            let id = change.item.filter(|&id| only.is_none_or(|only| only == id))?;
            Some((self.key(KeyPrefix::Trash, scope, padded(id)), change.delete()))
        };
        let candidates: Vec<_> = changes.iter().filter_map(about).collect();
        let trash = self.store.get_many(candidates.iter().map(|(key, _)| key.clone()).collect::<Vec<_>>()).await?;
        let has_candidates = !candidates.is_empty();
        for (key, deletion) in candidates {
            let trashed = trash.get::<Trashed>(&key)?;
            self.reads.add(key, Expect::as_read(trashed.as_ref()));
            if trashed.is_some() {
                self.write(deletion);
            }
        }
        Ok(has_candidates)
    }

    /// Deletes some changes, from this one back, and returns the next. Those before an expired one have expired too.
    async fn unlink(&mut self, scope: &str, mut id: u64) -> Result<Option<u64>> {
        for _ in 0..ITEMS_PER_STEP {
            let key = self.key(KeyPrefix::History, scope, padded(id));
            let Some(change) = self.get::<Change>(key.clone()).await? else { return Ok(None) };
            self.write(Write::delete(key));
            let Some(previous) = change.previous else { return Ok(None) };
            id = previous;
        }
        Ok(Some(id))
    }

    /// The change that trashed an item may not have been visible to [`Self::forget`], so it is looked up by its key.
    async fn purge(&mut self, scope: &str, trash: Vec<Stored<Trashed>>) -> Result {
        let keys: HashSet<_> =
            trash.iter().map(|trashed| self.key(KeyPrefix::History, scope, padded(trashed.change))).collect();
        let changes = self.store.get_many(keys.clone()).await?;
        for key in keys {
            match changes.get::<Change>(&key)? {
                Some(change) if change.item.is_some() => self.write(change.delete()),
                // A clear is about the whole list, and stays.
                Some(_) => {}
                None => self.reads.add(key, Expect::Absent),
            }
        }
        trash.iter().for_each(|trashed| self.write(trashed.delete()));
        Ok(())
    }
}
