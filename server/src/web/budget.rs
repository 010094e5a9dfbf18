//! Bounds the memory of large requests and answers, for each sender and in all.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::HttpBody;
use axum::http::header::CONTENT_LENGTH;
use axum::response::Response;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::{Error, Result};
use crate::locks::Registry;

/// A body up to this size needs no share of the budget.
pub const SMALL_BODY_BYTES: usize = 64 << 10;
/// No write has a larger answer, so a handler that gives one can safely run again.
const SMALL_ANSWER_BYTES: usize = 2 << 20;
const BYTES_PER_SENDER: usize = 32 << 20;
const BYTES_IN_ALL: usize = 256 << 20;
const WAIT: Duration = Duration::from_secs(10);

pub struct BodyBudget {
    all: Arc<Semaphore>,
    senders: Registry<Semaphore>,
}

/// Dropping it frees the room.
pub type Share = [OwnedSemaphorePermit; 2];

impl Default for BodyBudget {
    fn default() -> Self {
        Self { all: Arc::new(Semaphore::new(BYTES_IN_ALL)), senders: Registry::default() }
    }
}

impl BodyBudget {
    /// A known sender may wait for room. All others count as one sender, and are refused at once.
    pub async fn reserve(&self, sender: Option<String>, bytes: usize) -> Option<Share> {
        let wait = if sender.is_some() { WAIT } else { Duration::ZERO };
        self.reserve_within(wait, sender, bytes).await
    }

    /// More than a sender's whole share takes that share.
    async fn reserve_within(&self, wait: Duration, sender: Option<String>, bytes: usize) -> Option<Share> {
        let bytes = bytes.min(BYTES_PER_SENDER) as u32;
        let own = self.senders.named(sender.unwrap_or_default(), || Semaphore::new(BYTES_PER_SENDER));
        let take = async {
            Some([
                own.acquire_many_owned(bytes).await.ok()?,
                Arc::clone(&self.all).acquire_many_owned(bytes).await.ok()?,
            ])
        };
        tokio::time::timeout(wait, take).await.ok()?
    }

    /// Counts a large answer until it has been sent. Without room, the answer is dropped and made again later.
    pub async fn answer<F: Future<Output = Result<Response>>>(
        &self,
        sender: impl Future<Output = Option<String>>,
        make: impl Fn() -> F,
    ) -> Result<Response> {
        let response = make().await?;
        let bytes = response.body().size_hint().exact().map_or(0, |bytes| bytes as usize);
        if bytes <= SMALL_ANSWER_BYTES {
            return Ok(response);
        }
        let sender = sender.await;
        if let Some(share) = self.reserve_within(Duration::ZERO, sender.clone(), bytes).await {
            return holding(response, share).await;
        }
        drop(response);
        let share = self.reserve(sender, bytes).await.ok_or_else(no_room)?;
        holding(make().await?, share).await
    }
}

/// The connection takes the body a part at a time, so the share lasts as long as the client does.
async fn holding(response: Response, share: Share) -> Result<Response> {
    let (mut head, body) = response.into_parts();
    let bytes = axum::body::to_bytes(body, usize::MAX).await.map_err(|error| Error::internal("an answer", error))?;
    head.headers.insert(CONTENT_LENGTH, bytes.len().into());
    let parts = futures::stream::unfold((bytes, share), async |(mut rest, share)| {
        let part = rest.split_to(rest.len().min(SMALL_BODY_BYTES));
        (!part.is_empty()).then_some((Ok::<_, Infallible>(part), (rest, share)))
    });
    Ok(Response::from_parts(head, axum::body::Body::from_stream(parts)))
}

pub fn no_room() -> Error {
    Error::refused(429, "rate_limited", "Too many large bodies are under way at once. Try again shortly.")
        .with(|refusal| refusal.retry_after = Some(Duration::from_secs(1)))
}
