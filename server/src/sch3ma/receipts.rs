//! Idempotency keys. A write's answer is stored in its own transaction, and a repeat gets that answer.

use axum::response::{IntoResponse, Response};
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::gate::Call;
use super::ids::digest;
use super::project::Project;
use super::reply::{Answer, invalid_query};
use super::storage::{Context, Expiring, Large, Transaction};
use crate::error::{Error, Result};
use crate::store::{Expect, Stored, Write};

const MAX_KEY_BYTES: usize = 255;

/// A request's key, and what was stored under it.
pub struct Claim {
    name: String,
    request: String,
    found: Option<Stored<Expiring<Receipt>>>,
}

#[derive(Serialize, Deserialize)]
struct Receipt {
    request: String,
    status: u16,
    body: Large,
}

/// A receipt that is yet to be stored.
#[derive(Clone, Serialize, Deserialize)]
pub struct Draft {
    name: String,
    request: String,
    answer: Answer,
    /// How many chunks an expired receipt of the same name has left.
    old_chunks: usize,
}

impl Call<'_> {
    /// Keys of different scopes never meet, so nobody is replayed another's answer.
    pub(super) async fn claim_for(&self, scope: &str) -> Result<Option<Claim>> {
        let Some(key) = self.request.idempotency_key() else { return Ok(None) };
        if !(1..=MAX_KEY_BYTES).contains(&key.len()) {
            return Err(invalid_query(format!("an idempotency key has 1 to {MAX_KEY_BYTES} bytes")));
        }
        let name = format!("receipt#{}", digest(format!("{scope} {key}")));
        Ok(Some(Claim { found: self.store().get(&self.key(&name)).await?, name, request: self.request.digest() }))
    }

    /// Runs the handler, unless this request has been answered before.
    pub async fn once(&self, handler: BoxFuture<'_, Result<Response>>) -> Result<Response> {
        let Some(claim) = &self.claim else { return handler.await };
        if let Some(found) = claim.found.as_ref().filter(|found| found.expires_ms > self.now_ms) {
            let Receipt { request, status, body } = &found.content;
            if *request != claim.request {
                return Err(Error::refused(409, "idempotency_conflict", "this key was used for another request"));
            }
            let answer = Answer { status: *status, body: self.unpack(&claim.name, body).await? };
            return Ok(([("Sch3ma-Replay", "true")], answer).into_response());
        }
        let outcome = handler.await;
        let is_refused = match &outcome {
            Ok(response) => !response.status().is_success(),
            Err(error) => matches!(error, Error::NotFound | Error::Refused(_)),
        };
        if is_refused {
            // The cause may be this very request, sent twice at once. Then it runs again, and is replayed.
            self.commit(Transaction::of(self.key_is_unused().into_iter().collect())).await?;
        }
        outcome
    }

    pub fn key_is_unused(&self) -> Option<Write> {
        self.claim.as_ref().map(|claim| Write::check(self.key(&claim.name), Expect::as_read(claim.found.as_ref())))
    }

    pub fn draft(&self, answer: &Answer) -> Option<Draft> {
        self.claim.as_ref().map(|Claim { name, request, found }| Draft {
            name: name.clone(),
            request: request.clone(),
            answer: answer.clone(),
            old_chunks: found.as_ref().map_or(0, |found| found.chunks),
        })
    }

    fn receipt(&self, answer: &Answer) -> Result<Vec<Write>> {
        let expect = Expect::as_read(self.claim.as_ref().and_then(|claim| claim.found.as_ref()));
        self.put_receipt(self.draft(answer), expect)
    }

    /// Commits data, and answers.
    pub async fn finish(&self, transaction: Transaction, answer: Answer) -> Result<Response> {
        self.commit(transaction.with(Transaction::of(self.receipt(&answer)?))).await?;
        Ok(answer.into_response())
    }

    /// Commits settings, and answers.
    pub async fn finish_project(&self, project: Project, writes: Vec<Write>, answer: Answer) -> Result<Response> {
        self.commit_project(project, [writes, self.receipt(&answer)?].concat()).await?;
        Ok(answer.into_response())
    }
}

impl Context<'_> {
    pub(super) fn put_receipt(&self, draft: Option<Draft>, expect: Expect) -> Result<Vec<Write>> {
        let Some(Draft { name, request, answer, old_chunks }) = draft else { return Ok(Vec::new()) };
        let (body, chunks) = self.pack(&name, answer.body)?;
        let receipt =
            self.expiring(Receipt { request, status: answer.status, body }, self.service.limits.idempotency_ms);
        let receipt = Expiring { chunks: chunks.len().max(old_chunks), ..receipt };
        Ok([self.put_expiring(&name, &receipt, expect)?, chunks].concat())
    }
}
