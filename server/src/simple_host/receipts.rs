//! Idempotency keys.
//!
//! A request takes its key before it saves, and marks the key as done in the very transaction that
//! saves. That transaction fails if another request has taken the key over, so nothing is saved twice.

use std::time::Duration;

use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::SimpleHost;
use super::access::{AuthRequirement, Who};
use super::dialect::Request;
use super::gate::SiteContext;
use super::savers::mailbox_of;
use super::storage::{KeyPrefix, Name, SiteTransaction, digest};
use crate::error::{Error, Result};
use crate::platform::{DAY_MS, real_now_ms};
use crate::store::{Expect, Stored, Write};

pub const KEPT_MS: u64 = DAY_MS;
/// A key that was taken or renewed this long ago, in real time, can be taken over: its server has probably died.
const LEASE_MS: u64 = 3_000;
const RENEWAL_GAP: Duration = Duration::from_secs(1);

#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub at_ms: u64,
    /// A hash of the route and the body.
    fingerprint: String,
    progress: Progress,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Progress {
    Saving { request: Uuid, since_real_ms: u64 },
    Saved { item: Option<u64> },
}

/// Whether a write is the first with its idempotency key.
#[derive(Clone)]
pub enum Attempt {
    Unkeyed,
    First(Stored<Receipt>),
    /// With the item that the first one added.
    Replay(Option<u64>),
}

impl SimpleHost {
    /// Runs `save`, which has to [`SiteTransaction::acknowledge`] its attempt, and to save nothing on a replay.
    pub(super) async fn once<F>(&self, request: &Request, save: impl FnOnce(Attempt) -> F) -> Result<Response>
    where
        F: Future<Output = Result<Response>>,
    {
        let attempt = self.take_key(request).await?;
        match (save(attempt.clone()).await, attempt) {
            (Ok(answer), Attempt::Replay(_)) => Ok(([("Idempotent-Replayed", "true")], answer).into_response()),
            (Err(Error::Conflict), _) => Err(Error::Conflict),
            (outcome, Attempt::First(receipt))
                if !outcome.as_ref().is_ok_and(|answer| answer.status().is_success()) =>
            {
                // Where this fails, the lease frees the key.
                let _ = self.platform.store.commit(vec![receipt.delete()]).await;
                outcome
            }
            (outcome, _) => outcome,
        }
    }

    async fn take_key(&self, request: &Request) -> Result<Attempt> {
        let Some(key) = request.header("idempotency-key").filter(|key| !key.is_empty()) else {
            return Ok(Attempt::Unkeyed);
        };
        let transaction = self.begin_read(request.parameter("site").unwrap_or_default()).await?;
        let context = SiteContext::new(transaction, request, AuthRequirement::Anyone)?;
        let Some(person) = context.who.email().or((context.who == Who::Key).then_some("key")) else {
            return Ok(Attempt::Unkeyed);
        };
        let key = context.key(KeyPrefix::Receipts, "", digest(format!("{person} {key}").as_bytes()));
        let fingerprint = digest([request.target().as_bytes(), b"\n", request.bytes()?].concat());
        let found = context.store.get::<Receipt>(&key).await?;
        if let Some(found) = found.as_ref().filter(|found| found.at_ms + KEPT_MS > context.now_ms) {
            match found.progress {
                Progress::Saving { request: holder, .. } if holder == request.id => {
                    return Ok(Attempt::First(found.clone()));
                }
                Progress::Saving { since_real_ms, .. } if since_real_ms + LEASE_MS < real_now_ms() => {}
                _ if found.fingerprint != fingerprint => {
                    return Err(Error::refused(409, "idempotency_key_reused", "this key was used for another write"));
                }
                Progress::Saving { .. } => {
                    return Err(Error::refused(
                        409,
                        "idempotency_in_progress",
                        "the first request is still being saved",
                    ));
                }
                Progress::Saved { item } => return Ok(Attempt::Replay(item)),
            }
        }
        let (store, at_ms) = (context.store, context.now_ms);
        let mut delay = Duration::from_millis(context.site.settings.save_delay_ms.into());
        drop(context);
        let is_ours = |taken: &Stored<Receipt>| matches!(taken.progress, Progress::Saving { request: holder, .. } if holder == request.id);
        let mut expect = Expect::as_read(found.as_ref());
        loop {
            let progress = Progress::Saving { request: request.id, since_real_ms: real_now_ms() };
            let taking = Write::put(key.clone(), &Receipt { at_ms, fingerprint: fingerprint.clone(), progress })?;
            store.commit(vec![taking.only_if(expect)]).await?;
            if !delay.is_zero() {
                tokio::time::sleep(delay.min(RENEWAL_GAP)).await;
            }
            let taken = store.get::<Receipt>(&key).await?.filter(is_ours).ok_or(Error::Conflict)?;
            if delay <= RENEWAL_GAP {
                return Ok(Attempt::First(taken));
            }
            (expect, delay) = (taken.unchanged(), delay - RENEWAL_GAP);
        }
    }
}

impl SiteTransaction<'_> {
    /// Call it after reading what a replay answers with: the receipt can be visible before what was saved with it.
    pub async fn is_replay(&self, attempt: &Attempt) -> Result<bool> {
        if let Attempt::Replay(_) = attempt { self.confirm_reads().await.map(|()| true) } else { Ok(false) }
    }

    /// Makes the commit fail if this mailbox has an entry that a query could not see yet.
    ///
    /// A query cannot be a condition. So each entry under `one_per_person` leaves a receipt with its id, and the next
    /// one requires that entry to be gone.
    pub async fn claim_only_entry(&mut self, name: &Name, email: &str, id: u64) -> Result {
        let key = self.key(KeyPrefix::Receipts, &name.scope(), digest(mailbox_of(email).as_bytes()));
        if let Some(Receipt { progress: Progress::Saved { item: Some(earlier) }, .. }) = self.get(key.clone()).await? {
            self.reads.add(self.sender_key(name, email, earlier), Expect::Absent);
        }
        let progress = Progress::Saved { item: Some(id) };
        self.write(Write::put(key, &Receipt { at_ms: self.now_ms, fingerprint: String::new(), progress })?);
        Ok(())
    }

    pub fn acknowledge(&mut self, attempt: &Attempt, item: Option<u64>) -> Result {
        if let Attempt::First(taken) = attempt {
            self.write(taken.replace(&Receipt { progress: Progress::Saved { item }, ..taken.value.clone() })?);
        }
        Ok(())
    }
}
