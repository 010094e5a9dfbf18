//! Reads the settings that a request rests on: its app, the owner's account, the database and the table.
//!
//! Every change of one of them also writes the owner's version item. Settings that were read under a version therefore
//! hold for as long as that item is unchanged, on any server.

use std::sync::Arc;

use uuid::Uuid;

use super::SimpleDb;
use super::storage::records;
use super::storage::registry::Database;
use super::table::Table;
use crate::error::{Error, Result};
use crate::pilely::App;
use crate::platform::{self, real_now_ms};
use crate::store::{Batch, Expect, Key, Stored};

/// A read can see a new version before the rest of its transaction, so nothing is cached this soon after a change.
const SETTLE_MS: u64 = 30_000;

pub struct Settings {
    pub app: App,
    pub account: Stored<platform::Settings>,
    pub database: Option<Stored<Database>>,
    pub table: Option<Arc<Stored<Table>>>,
    version: Expect,
}

/// The settings, and what was read with them.
pub struct Read {
    pub settings: Arc<Settings>,
    pub batch: Batch,
    /// The key under which the batch looked for the record.
    pub record: Option<Key>,
}

impl Settings {
    /// Whether the table exists, in a database that is not being deleted.
    pub fn is_live(&self) -> bool {
        self.table.is_some() && self.database.as_ref().is_some_and(|database| !database.is_deleted)
    }
}

impl SimpleDb {
    /// Reads `also` in the same round trip, and `record` too once the table's id is known.
    pub(super) async fn read_settings(
        &self,
        (app, owner): (Uuid, Uuid),
        table: Option<Key>,
        also: Option<Key>,
        record: Option<Uuid>,
    ) -> Result<Read> {
        let (store, version_key) = (&self.platform.store, platform::Settings::version_key(owner));
        let known = table.as_ref().and_then(|key| self.settings.get(key));
        let record = known.as_ref().and_then(|(settings, _)| Some(records::key(settings.table.as_ref()?.id, record?)));
        let always = || [Some(version_key.clone()), also.clone(), record.clone()].into_iter().flatten();
        if let Some((settings, true)) = known {
            let batch = store.get_many(always()).await?;
            if batch.as_read(&version_key) == settings.version {
                return Ok(Read { settings, batch, record });
            }
        }
        let keys = [App::key(app), platform::Settings::key(owner), Database::key(app)];
        let batch = store.get_many(always().chain(keys.clone()).chain(table.clone())).await?;
        let settings = Arc::new(Settings {
            app: batch.get(&keys[0])?.ok_or(Error::NotFound)?.value,
            account: batch.get(&keys[1])?.ok_or(Error::NotFound)?,
            database: batch.get(&keys[2])?,
            table: table.as_ref().map(|key| batch.get(key)).transpose()?.flatten().map(Arc::new),
            version: batch.as_read(&version_key),
        });
        // Making a database or a table writes no version, so it is never cached that one is missing.
        let has_settled =
            batch.get::<u64>(&version_key)?.is_none_or(|changed_ms| *changed_ms + SETTLE_MS < real_now_ms());
        match table {
            Some(key) if settings.is_live() => self.settings.insert(key, (Arc::clone(&settings), has_settled)),
            Some(key) => drop(self.settings.remove(&key)),
            None => {}
        }
        Ok(Read { settings, batch, record })
    }
}
