//! The reads of one request on a site, and the commit that follows from them.
//!
//! A commit replaces the site's head item, which puts the site's writes in one order. It is also conditional on each
//! item that was read by its key. Queries are not covered, so code that decides from one adds its own conditions.
//!
//! Until a condition has failed, what was read can disagree with the counters. They therefore saturate at zero.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use tokio::sync::OwnedMutexGuard;

use crate::error::{Error, Result};
use crate::platform::{Account, DAY_MS, Job};
use crate::simple_host::dialect::Paging;
use crate::simple_host::savers::Savers;
use crate::simple_host::site::{Site, is_label};
use crate::simple_host::{SimpleHost, Task};
use crate::store::{Expect, Key, Query, ReadSet, Store, Stored, Write};
use crate::web::Service;

pub struct SiteTransaction<'a> {
    pub host: &'a SimpleHost,
    pub store: &'a Store,
    pub account: Account,
    /// The head item, as the next commit will write it.
    pub site: Site,
    pub now_ms: u64,
    /// The address that the history records as the author of the changes.
    pub author: Option<String>,
    pub(super) found: Stored<Site>,
    pub reads: ReadSet,
    /// It found bulk work that could not be finished, and only reads.
    pub(super) is_stalled: bool,
    writes: Vec<Write>,
    _lock: Option<OwnedMutexGuard<()>>,
}

/// The start of a sort key in the site's partition, which tells the kind of item.
#[derive(Clone, Copy)]
pub enum KeyPrefix {
    Single,
    Names,
    Items,
    Senders,
    Trash,
    History,
    Chunks,
    Receipts,
    Rates,
}

impl SimpleHost {
    pub(in crate::simple_host) async fn site(&self, name: &str) -> Result<Stored<Site>> {
        let name = Some(name).filter(|name| is_label(name)).ok_or(Error::NotFound)?;
        self.platform.store.get(&Site::key(name)).await?.ok_or(Error::NotFound)
    }

    /// Takes no lock, unless there is bulk work to finish first. If the store has no room for that, reads go on
    /// beside the unfinished work.
    pub(in crate::simple_host) async fn begin_read(&self, name: &str) -> Result<SiteTransaction<'_>> {
        let transaction = self.begin(name, None).await?;
        if transaction.site.bulk.is_none() {
            return Ok(transaction);
        }
        match self.begin_write(name).await {
            Err(Error::Internal(_)) => self.begin(name, None).await,
            outcome => outcome,
        }
    }

    /// Waits for this process's other writers of the site, and finishes any bulk work.
    pub(in crate::simple_host) async fn begin_write(&self, name: &str) -> Result<SiteTransaction<'_>> {
        let lock = self.platform.locks.hold(format!("site {name}")).await;
        let mut transaction = self.begin(name, Some(lock)).await?;
        transaction.finish_bulk().await?;
        Ok(transaction)
    }

    async fn begin(&self, name: &str, lock: Option<OwnedMutexGuard<()>>) -> Result<SiteTransaction<'_>> {
        let found = self.site(name).await?;
        let account = self.platform.account(found.owner).await?;
        let (store, now_ms, site) = (self.platform.store_for(&account), account.now_ms(), found.value.clone());
        let site_has_bulk = site.bulk.is_some();
        Ok(SiteTransaction {
            host: self,
            store,
            account,
            site,
            now_ms,
            author: None,
            found,
            is_stalled: lock.is_none() && site_has_bulk,
            reads: ReadSet::default(),
            writes: Vec::new(),
            _lock: lock,
        })
    }
}

impl SiteTransaction<'_> {
    pub fn key(&self, prefix: KeyPrefix, scope: &str, slot: impl Display) -> Key {
        Key::new(self.site.partition(), format!("{}#{scope}#{slot}", prefix.as_str()))
    }

    pub fn scope(&self, prefix: KeyPrefix, scope: &str) -> Query {
        self.starting_with(self.key(prefix, scope, "").name)
    }

    pub fn all_scopes(&self, prefix: KeyPrefix) -> Query {
        self.starting_with(format!("{}#", prefix.as_str()))
    }

    fn starting_with(&self, prefix: String) -> Query {
        Query { high: Some(format!("{prefix}~").into()), low: Some(prefix.into()), ..Query::of(self.site.partition()) }
    }

    /// The next commit fails unless the item is still as it was found.
    pub async fn get<T: DeserializeOwned>(&self, key: Key) -> Result<Option<T>> {
        let found = self.store.get(&key).await?;
        self.reads.add(key, Expect::as_read(found.as_ref()));
        Ok(found.map(|stored| stored.value))
    }

    pub async fn all<T: DeserializeOwned>(&self, query: Query) -> Result<Vec<T>> {
        Ok(self.store.list(query, usize::MAX).await?.0.into_iter().map(|stored| stored.value).collect())
    }

    /// A page of a scope whose slots are ids, and whether more follow.
    pub async fn newest<T: DeserializeOwned>(
        &self,
        prefix: KeyPrefix,
        scope: &str,
        paging: &Paging,
    ) -> Result<(Vec<T>, bool)> {
        self.require_whole(prefix, scope)?;
        let after = paging.before.map(|before| self.key(prefix, scope, padded(before)).name.into());
        let (found, has_more) =
            self.store.list(Query { after, descending: true, ..self.scope(prefix, scope) }, paging.limit).await?;
        Ok((found.into_iter().map(|stored| stored.value).collect(), has_more))
    }

    pub async fn savers(&self) -> Result<Savers> {
        Ok(self.get(self.key(KeyPrefix::Single, "", "savers")).await?.unwrap_or_default())
    }

    pub async fn save_savers(&mut self, savers: &Savers) -> Result {
        self.write(Write::put(self.key(KeyPrefix::Single, "", "savers"), savers)?.grown()?);
        self.commit().await
    }

    pub fn next_id(&mut self) -> u64 {
        self.site.last_id += 1;
        self.site.last_id
    }

    /// Records a change in the size of the site's live data. Only growth can be refused.
    pub fn resize(&mut self, old_bytes: u64, new_bytes: u64) -> Result {
        let total = self.site.live_bytes.saturating_sub(old_bytes) + new_bytes;
        if new_bytes > old_bytes && total > self.site.settings.max_site_bytes.unwrap_or(self.host.limits.site_bytes) {
            return Err(Error::refused(507, "site_full", "this site has no room for more saved data"));
        }
        self.site.live_bytes = total;
        Ok(())
    }

    pub fn write(&mut self, write: Write) {
        self.writes.push(write);
    }

    pub(in crate::simple_host) fn schedule(&mut self, what: &str, due_ms: u64, task: &Task) -> Result {
        let job = Job::new(&self.account, SimpleHost::NAME, format!("{}#{what}", self.site.name), due_ms, task)?;
        self.write(job.schedule(&self.account)?);
        Ok(())
    }

    pub fn plan_sweep(&mut self, due_ms: u64) -> Result {
        self.site.has_sweep = true;
        self.schedule("sweep", due_ms, &Task::Sweep { site: self.site.name.clone() })
    }

    pub async fn commit(&mut self) -> Result {
        if !self.site.has_sweep {
            self.plan_sweep(self.now_ms + DAY_MS)?;
        }
        self.write(self.found.replace(&self.site)?);
        self.store.commit(self.reads.guard(std::mem::take(&mut self.writes))).await
    }

    /// For a decision that writes nothing. It is a conflict if an item that was read has changed, or is about to.
    pub async fn confirm_reads(&self) -> Result {
        let checks = self.reads.guard(Vec::new());
        if checks.is_empty() { Ok(()) } else { self.store.commit(checks).await }
    }

    /// Reads the head again, for a further commit.
    pub(super) async fn reload(&mut self) -> Result {
        self.found = self.host.site(&self.site.name).await?;
        self.site = self.found.value.clone();
        (self.reads, self.writes) = Default::default();
        Ok(())
    }
}

impl KeyPrefix {
    fn as_str(self) -> &'static str {
        match self {
            Self::Single => "single",
            Self::Names => "name",
            Self::Items => "item",
            Self::Senders => "sender",
            Self::Trash => "trash",
            Self::History => "history",
            Self::Chunks => "chunk",
            Self::Receipts => "receipt",
            Self::Rates => "rate",
        }
    }
}

/// An id as text that sorts in numeric order.
pub fn padded(id: u64) -> String {
    format!("{id:020}")
}
