//! Bounds the memory of large request bodies, for each sender and in all.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::locks::Registry;

/// A body up to this size needs no share of the budget.
pub const SMALL_BODY_BYTES: usize = 64 << 10;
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
        let (bytes, wait) = (u32::try_from(bytes).ok()?, if sender.is_some() { WAIT } else { Duration::ZERO });
        let own = self.senders.named(sender.unwrap_or_default(), || Semaphore::new(BYTES_PER_SENDER));
        let take = async {
            Some([
                own.acquire_many_owned(bytes).await.ok()?,
                Arc::clone(&self.all).acquire_many_owned(bytes).await.ok()?,
            ])
        };
        tokio::time::timeout(wait, take).await.ok()?
    }
}
