//! Rate limits, as fixed windows that start with their first call.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::MINUTE_MS;
use super::access::Who;
use super::gate::Visit;
use super::kinds::Kind;
use super::reply::rate_limited;
use super::site::RateLimits;
use super::storage::{Shelf, digest};
use crate::error::Result;

/// A minute, for an address and for a person. The manual gives no number.
const BOARD_WRITES: u64 = 60;

#[derive(Default, Serialize, Deserialize)]
pub struct Window {
    pub ends_ms: u64,
    calls: u64,
}

impl Visit<'_> {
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
        if kind == Kind::Board {
            self.count("board", address, BOARD_WRITES, MINUTE_MS).await?;
            self.count("board", self.who.visitor()?, BOARD_WRITES, MINUTE_MS).await?;
        }
        Ok(())
    }

    async fn count(&self, what: &str, whose: &str, most: u64, window_ms: u64) -> Result {
        let now_ms = match self.site.settings.rate_limits {
            RateLimits::Real => self.now_ms,
            RateLimits::Held => self.account.clock_offset_ms,
            RateLimits::Lifted => return Ok(()),
        };
        let count = |window: &mut Window| {
            // A window that ends too late was opened on the other of the two clocks.
            if window.ends_ms <= now_ms || window.ends_ms > now_ms + window_ms + MINUTE_MS {
                *window = Window { ends_ms: now_ms + window_ms, calls: 0 };
            }
            if window.calls >= most {
                return Err(rate_limited(Duration::from_millis(window.ends_ms - now_ms)));
            }
            window.calls += 1;
            Ok(())
        };
        let key = self.key(Shelf::Rates, what, digest(whose.as_bytes()));
        let _turn = self.host.platform.locks.hold(format!("{key:?}")).await;
        self.store.update(&key, || Ok(Window::default()), count).await
    }
}
