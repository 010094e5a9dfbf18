//! simple-db's background work.

mod notifications;
mod purge;
mod reindex;
mod uploads;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use self::notifications::RowCounter;
use super::SimpleDb;
use super::table::Table;
use crate::error::Result;
use crate::platform::{Account, Job, Next, Worker};
use crate::store::Stored;
use crate::web::Service;

/// The request that drops a file deletes it too, so the job waits for that.
const BLOB_RETRY_DELAY_MS: u64 = 5_000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Purge {
        app: Uuid,
        database: Uuid,
    },
    Reindex {
        table: TableAddress,
        generation: u64,
    },
    DeleteBlobs(Vec<String>),
    SettleUpload {
        table: TableAddress,
        upload: String,
        blob: String,
    },
    Notify {
        #[serde(rename = "tally")]
        counter: RowCounter,
        slot: u64,
        #[serde(default)]
        lane: u8,
    },
}

/// Finds a table again, and no later one of the same name.
#[derive(Clone, Serialize, Deserialize)]
pub struct TableAddress {
    app: Uuid,
    name: String,
    id: Uuid,
}

impl Table {
    pub fn address(&self) -> TableAddress {
        TableAddress { app: self.app, name: self.name.clone(), id: self.id }
    }
}

impl Task {
    pub fn job(&self, owner: &Account, due_ms: u64) -> Result<Job> {
        let name = match self {
            Self::Purge { database, .. } => format!("purge#{database}"),
            Self::Reindex { table, generation } => format!("reindex#{}#{generation}", table.id),
            Self::DeleteBlobs(_) => format!("blobs#{}", Uuid::new_v4()),
            Self::SettleUpload { blob, .. } => format!("upload#{blob}"),
            Self::Notify { counter, slot, lane } => {
                format!("notify#{}#{}#{slot}#{lane}", counter.table.id, counter.since_ms)
            }
        };
        Job::new(owner, SimpleDb::NAME, name, due_ms, self)
    }

    /// No job for no blobs.
    pub fn delete_blobs(owner: &Account, blobs: Vec<String>) -> Result<Option<Job>> {
        (!blobs.is_empty())
            .then(|| Self::DeleteBlobs(blobs).job(owner, owner.now_ms() + BLOB_RETRY_DELAY_MS))
            .transpose()
    }
}

impl Worker for SimpleDb {
    fn work<'a>(&'a self, account: &'a Account, job: &'a Job, at_ms: u64) -> BoxFuture<'a, Result<Next>> {
        async move {
            match job.task()? {
                Task::Purge { app, database } => self.finish_purge(account, app, database).await?,
                Task::Reindex { table, generation } => self.reindex(account, &table, generation, at_ms).await?,
                Task::DeleteBlobs(blobs) => {
                    for blob in &blobs {
                        self.blobs.delete(blob).await?;
                    }
                }
                Task::SettleUpload { table, upload, blob } => {
                    return self.settle_upload(account, &table, &upload, &blob, at_ms).await;
                }
                Task::Notify { counter, .. } => return self.notify(account, &counter, at_ms).await,
            }
            Ok(Next::Done)
        }
        .boxed()
    }
}

impl SimpleDb {
    /// `None` once its database has been deleted.
    async fn table_at(&self, account: &Account, address: &TableAddress) -> Result<Option<Stored<Table>>> {
        let table = self.platform.store_for(account).get::<Table>(&Table::key(address.app, &address.name)).await?;
        Ok(table.filter(|table| table.id == address.id))
    }
}
