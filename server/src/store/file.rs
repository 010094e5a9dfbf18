//! The embedded engine's file, and giving the room of deleted items back to the disk. SQLite would keep it for ever.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, Result};
use tokio::sync::RwLock;

use super::group_commit::Queue;

const INTERVAL: Duration = Duration::from_secs(2);
/// Requests wait for at most one step.
const PAGES_PER_STEP: u64 = 512;
const INCREMENTAL: u64 = 2;

pub struct StoreFile {
    /// The engine takes one call at a time. Reads wait here for a write, or each would hold a thread until its flush.
    pub lock: Arc<RwLock<()>>,
    pub queue: Queue,
    maintenance: Mutex<Maintenance>,
}

/// A connection of its own, because dynoxide offers only a full `VACUUM`, which rewrites the file while all wait.
struct Maintenance(Connection);

impl StoreFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = Maintenance(Connection::open(path)?);
        if file.number("auto_vacuum")? != INCREMENTAL {
            // This rewrites the file once, in one transaction. Without the room for that, the next start tries again.
            let converted =
                file.0.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; VACUUM").and_then(|()| file.truncate());
            if let Err(error) = converted {
                tracing::warn!(%error, "the store's file cannot shrink until the next start");
            }
        }
        Ok(Self { lock: Arc::default(), queue: Queue::default(), maintenance: file.into() })
    }

    /// Never returns.
    pub async fn keep_small(self: Arc<Self>) {
        let mut is_shrinking = false;
        loop {
            if !is_shrinking {
                tokio::time::sleep(INTERVAL).await;
            }
            let (lock, file) = (Arc::clone(&self.lock).write_owned().await, Arc::clone(&self));
            let step =
                move || (file.maintenance.lock().unwrap_or_else(PoisonError::into_inner).step(is_shrinking), lock).0;
            let step = tokio::task::spawn_blocking(step).await;
            // A full disk fails a step, and a later one tries again.
            is_shrinking = matches!(step, Ok(Ok(true)));
        }
    }
}

impl Maintenance {
    /// Starts once a quarter of the file is free, and returns whether there is more to do.
    fn step(&self, is_shrinking: bool) -> Result<bool> {
        let free = self.number("freelist_count")?;
        if !is_shrinking && (free < PAGES_PER_STEP || free < self.number("page_count")? / 4) {
            return Ok(false);
        }
        self.0.pragma(None, "incremental_vacuum", PAGES_PER_STEP, |_| Ok(()))?;
        let has_more = (1..free).contains(&self.number("freelist_count")?);
        if has_more { Ok(true) } else { self.truncate().map(|()| false) }
    }

    /// The file gets its new length only when the log is written into it.
    fn truncate(&self) -> Result<()> {
        self.0.pragma(None, "wal_checkpoint", "TRUNCATE", |_| Ok(()))
    }

    fn number(&self, pragma: &str) -> Result<u64> {
        self.0.pragma_query_value(None, pragma, |row| row.get(0))
    }
}
