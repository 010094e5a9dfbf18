//! DynamoDB endpoints for a server under test.

mod engine;
mod flaky;
mod proxy;
mod torn;
mod transaction;

use bythebook_server::{Config, Engine};

pub use self::engine::{engine, router, serve};
pub use self::flaky::{Event, Faults, FlakyStore};
pub use self::proxy::{BROKEN, Call, StoreProxy, cancellation, error};
pub use self::torn::TornStore;

/// Servers that start with this share their table and their key.
pub fn at_endpoint(url: &str) -> Config {
    let mut config = Config::default();
    (config.engine, config.key) = (Engine::Endpoint(url.into()), Some("k".repeat(40)));
    config
}
