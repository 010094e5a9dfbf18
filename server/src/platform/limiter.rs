//! Rate limits, as fixed windows that all servers on a store share.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Platform;
use crate::error::{Error, Result};
use crate::store::{Key, Store};

/// A stored window. Each vendor decides when its windows start and end.
pub trait Window: Clone + Serialize + DeserializeOwned {
    /// Whether a call at `now_ms` still counts in this window. Otherwise `next` takes its place.
    fn is_open(&self, next: &Self, now_ms: u64) -> bool;

    fn calls(&mut self) -> &mut u64;
}

/// A limit, as it applies to one call.
pub struct RateLimit<W> {
    pub key: Key,
    pub max_calls: u64,
    pub now_ms: u64,
    /// The empty window that this call opens if none is open.
    pub next: W,
}

impl Platform {
    /// Counts a call. If its window is full, the call is not counted and gets the error from `refuse`. A
    /// call that cannot be counted goes through.
    pub async fn count_in_window<W: Window>(
        &self,
        store: &Store,
        limit: RateLimit<W>,
        refuse: impl Fn(&W) -> Error,
    ) -> Result {
        let count = |window: &mut W| {
            if !window.is_open(&limit.next, limit.now_ms) {
                window.clone_from(&limit.next);
            }
            if *window.calls() >= limit.max_calls {
                return Err(refuse(window));
            }
            *window.calls() += 1;
            Ok(())
        };
        let _lock = self.locks.hold(format!("window {:?}", limit.key)).await;
        match store.update(&limit.key, || Ok(limit.next.clone()), count, &[]).await {
            // A store that takes no writes can still be read.
            Err(Error::Internal(_)) => Ok(()),
            outcome => outcome,
        }
    }
}
