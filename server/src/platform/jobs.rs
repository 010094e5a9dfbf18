//! Background work, as items in the store.
//!
//! A job is written in the transaction that calls for it, and removed only after it has run. So it
//! survives a crash and may run twice, and every job is written to be safe when it does.

use futures::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::{Account, Platform, Settings, parse_id};
use crate::error::{Error, Result};
use crate::store::{IndexEntry, Key, Query, Write};

const QUEUE: &str = "jobs";
const QUEUE_INDEX: usize = 0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub owner: Uuid,
    pub worker: String,
    /// A job replaces any other of the same owner, worker and name.
    pub name: String,
    /// On the owner's clock.
    pub due_ms: u64,
    task: Value,
}

pub enum Next {
    Done,
    /// Run again then.
    At(u64),
}

pub trait Worker: Send + Sync {
    /// Does the job as of `at_ms` on the account's clock.
    fn work<'a>(&'a self, account: &'a Account, job: &'a Job, at_ms: u64) -> BoxFuture<'a, Result<Next>>;
}

impl Job {
    pub fn new(
        owner: &Settings,
        worker: &str,
        name: impl Into<String>,
        due_ms: u64,
        task: &impl Serialize,
    ) -> Result<Self> {
        let task = serde_json::to_value(task).map_err(|error| Error::internal("encoding a job", error))?;
        Ok(Self { owner: owner.id, worker: worker.into(), name: name.into(), due_ms, task })
    }

    pub fn task<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.task).map_err(|error| Error::internal("decoding a job", error))
    }

    /// Also enters it in the queue of all accounts, at the real time that it falls due.
    pub fn schedule(&self, owner: &Settings) -> Result<Write> {
        let real_ms = self.due_ms.saturating_sub(owner.clock_offset_ms);
        let position = [&real_ms.to_be_bytes()[..], Uuid::new_v4().as_bytes()].concat();
        Ok(Write::put(self.key(), self)?.indexed(vec![IndexEntry {
            slot: QUEUE_INDEX,
            partition: QUEUE.into(),
            position,
        }]))
    }

    /// For work that its request has already done.
    pub fn cancel(&self) -> Write {
        Write::delete(self.key())
    }

    fn key(&self) -> Key {
        Key::new(Self::partition(self.owner), format!("{}#{}", self.worker, self.name))
    }

    pub(super) fn partition(owner: Uuid) -> String {
        format!("jobs#{owner}")
    }

    pub(super) fn owner_of(key: &Key) -> Option<Uuid> {
        parse_id(key.partition.split_once('#')?.1)
    }

    pub(super) fn due_by(real_ms: u64) -> Query {
        Query { index: Some(QUEUE_INDEX), high: Some((real_ms + 1).to_be_bytes().into()), ..Query::of(QUEUE.into()) }
    }
}

impl Platform {
    /// Does a scheduled job within the request that called for it. If that fails, the schedule stands.
    pub async fn run_at_once(&self, worker: &dyn Worker, account: &Account, job: &Job) {
        let outcome = match worker.work(account, job, account.now_ms()).await {
            Ok(Next::Done) => self.store.commit(vec![job.cancel()]).await,
            outcome => outcome.map(drop),
        };
        if let Err(error) = outcome {
            tracing::warn!(%error, job = job.name, "a job is left for later");
        }
    }
}
