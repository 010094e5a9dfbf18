//! What every vendor's services need around them: accounts, tokens, clocks, faults, jobs, mail and rate limits.

mod account;
mod caller;
mod jobs;
mod limiter;
mod mail;
mod scheduler;

use uuid::Uuid;

pub use self::account::{Account, Fault, Settings};
pub use self::caller::Caller;
pub use self::jobs::{Job, Next, Worker};
pub use self::limiter::{RateLimit, Window};
pub use self::mail::Mail;
pub use self::scheduler::Scheduler;
use crate::error::{Error, Result};
use crate::keys::Keys;
use crate::locks::Locks;
use crate::store::Store;
use crate::web::BodyBudget;

pub const DAY_MS: u64 = 86_400_000;

const SMALL_WORK_BYTES: usize = 16 << 10;

pub struct Platform {
    /// For the platform's own state. A service's data goes through [`Platform::store_for`].
    pub store: Store,
    pub keys: Keys,
    pub locks: Locks,
    pub bodies: BodyBudget,
    unreachable: Store,
}

impl Platform {
    pub fn new(store: Store, keys: Keys) -> Self {
        Self { store, keys, locks: Locks::default(), bodies: BodyBudget::default(), unreachable: Store::unreachable() }
    }

    /// Runs work whose time grows with `bytes`. Large work leaves the threads that serve requests, and one payer's
    /// takes one core at most.
    pub async fn compute<T: Send + 'static>(
        &self,
        payer: impl std::fmt::Debug,
        bytes: usize,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if bytes <= SMALL_WORK_BYTES {
            return work();
        }
        let _lock = self.locks.hold(format!("compute {payer:?}")).await;
        tokio::task::spawn_blocking(work).await.map_err(|panic| Error::internal("a computation", panic))?
    }

    /// The store for this account's data. Every call to it fails while the account has the `storage` fault.
    pub fn store_for(&self, account: &Account) -> &Store {
        if account.fails(Fault::Storage) { &self.unreachable } else { &self.store }
    }
}

pub fn real_now_ms() -> u64 {
    jiff::Timestamp::now().as_millisecond().unsigned_abs()
}

/// Only the lower-case hyphenated form is an id.
pub fn parse_id(text: &str) -> Option<Uuid> {
    Uuid::try_parse(text).ok().filter(|id| id.to_string() == text)
}

/// Sorts in time order as text.
pub fn time_key(ms: u64, then: impl std::fmt::Display) -> String {
    format!("{ms:020}:{then}")
}

/// In UTC, with milliseconds.
pub fn rfc_3339(ms: u64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(ms.cast_signed()).unwrap_or(jiff::Timestamp::MAX))
}

pub fn utc(ms: u64) -> String {
    let time = i64::try_from(ms).ok().and_then(|ms| jiff::Timestamp::from_millisecond(ms).ok());
    time.map_or_else(|| format!("{ms} ms"), |time| time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string())
}
