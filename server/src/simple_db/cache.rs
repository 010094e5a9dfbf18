//! Reads the settings that a request rests on: its app, the owner's account, the database and the table.
//!
//! Every change of one of them also writes the owner's version item. Settings that were read under a version therefore
//! hold for as long as that item is unchanged, on any server.

use std::sync::Arc;
use std::time::{Duration, Instant};

use uuid::Uuid;

use super::SimpleDb;
use super::storage::records;
use super::storage::registry::Database;
use super::table::Table;
use crate::error::{Error, Result};
use crate::pilely::App;
use crate::platform;
use crate::store::{Batch, Expect, Key, Stored};

/// A read can see a new version before the rest of its transaction, so settings are read again for this long.
const SETTLE_TIME: Duration = Duration::from_secs(30);

pub struct Settings {
    pub app: App,
    pub account: Stored<platform::Settings>,
    pub database: Option<Stored<Database>>,
    pub table: Option<Arc<Stored<Table>>>,
    version: Expect,
    /// When this server first saw that version.
    since: Instant,
    /// Whether an unchanged version proves that they still hold.
    is_settled: bool,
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
        let record = known.as_ref().and_then(|settings| Some(records::key(settings.table.as_ref()?.id, record?)));
        let always = || [Some(version_key.clone()), also.clone(), record.clone()].into_iter().flatten();
        if let Some(settings) = known.clone().filter(|settings| settings.is_settled) {
            let batch = store.get_many(always()).await?;
            if batch.as_read(&version_key) == settings.version {
                return Ok(Read { settings, batch, record });
            }
        }
        let keys = [App::key(app), platform::Settings::key(owner), Database::key(app)];
        let start = Instant::now();
        let batch = store.get_many(always().chain(keys.clone()).chain(table.clone())).await?;
        let version = batch.as_read(&version_key);
        let since = known.filter(|known| known.version == version).map_or_else(Instant::now, |known| known.since);
        let settings = Arc::new(Settings {
            app: batch.get(&keys[0])?.ok_or(Error::NotFound)?.value,
            account: batch.get(&keys[1])?.ok_or(Error::NotFound)?,
            database: batch.get(&keys[2])?,
            table: table.as_ref().map(|key| batch.get(key)).transpose()?.flatten().map(Arc::new),
            is_settled: version == Expect::Absent || start >= since + SETTLE_TIME,
            version,
            since,
        });
        // Making a database or a table writes no version, so it is never cached that one is missing.
        match table {
            Some(key) if settings.is_live() => self.settings.insert(key, Arc::clone(&settings)),
            Some(key) => drop(self.settings.remove(&key)),
            None => {}
        }
        Ok(Read { settings, batch, record })
    }
}
