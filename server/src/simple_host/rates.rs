//! Rate limits, as fixed windows that start with their first call.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::MINUTE_MS;
use super::access::Who;
use super::gate::SiteContext;
use super::kinds::Kind;
use super::reply::rate_limited;
use super::site::RateLimits;
use super::storage::{KeyPrefix, digest};
use crate::error::Result;
use crate::platform::{RateLimit, Window};

/// The limit for a minute, for each address and each person. The manual gives no number.
const BOARD_WRITES: u64 = 60;
/// The vendor's limit for a minute, which its manual does not state.
const PERSONAL_SAVES: u64 = 30;

#[derive(Clone, Serialize, Deserialize)]
pub struct SiteWindow {
    pub ends_ms: u64,
    calls: u64,
}

impl Window for SiteWindow {
    fn is_open(&self, next: &Self, now_ms: u64) -> bool {
        // A window that ends much later than a new one was opened before `rate_limits` switched to another clock.
        now_ms < self.ends_ms && self.ends_ms <= next.ends_ms + MINUTE_MS
    }

    fn calls(&mut self) -> &mut u64 {
        &mut self.calls
    }
}

impl SiteContext<'_> {
    pub async fn count_state_read(&self) -> Result {
        let limits = &self.host.limits;
        if !self.request.count_once() {
            return Ok(());
        }
        self.count("state", &self.request.client_address, limits.state_reads, limits.state_reads_ms).await
    }

    pub async fn count_write(&self, kind: Kind, is_add: bool) -> Result {
        let (limits, address) = (&self.host.limits, self.request.client_address.as_str());
        if self.who == Who::Key || !self.request.count_once() {
            return Ok(());
        }
        if is_add {
            self.count("adds", address, limits.adds, limits.adds_ms).await?;
        }
        if kind == Kind::Mine {
            self.count("mine", address, PERSONAL_SAVES, MINUTE_MS).await?;
        }
        if kind == Kind::Board {
            self.count("board", address, BOARD_WRITES, MINUTE_MS).await?;
            self.count("board", self.who.visitor()?, BOARD_WRITES, MINUTE_MS).await?;
        }
        Ok(())
    }

    async fn count(&self, what: &str, whose: &str, max_calls: u64, window_ms: u64) -> Result {
        let now_ms = match self.site.settings.rate_limits {
            RateLimits::Real => self.now_ms,
            RateLimits::Held => self.account.clock_offset_ms,
            RateLimits::Lifted => return Ok(()),
        };
        let key = self.key(KeyPrefix::Rates, what, digest(whose.as_bytes()));
        let limit = RateLimit { key, max_calls, now_ms, next: SiteWindow { ends_ms: now_ms + window_ms, calls: 0 } };
        let refuse = |window: &SiteWindow| rate_limited(Duration::from_millis(window.ends_ms - now_ms));
        self.host.platform.count_in_window(self.store, limit, refuse).await
    }
}
