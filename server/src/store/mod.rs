//! Documents on one DynamoDB table. Only this folder names the AWS SDK.
//!
//! Every change is read, decided in Rust, and committed on the condition that what was read still
//! holds. No user's name or number ever reaches an expression or a DynamoDB number.

mod chunks;
mod driver;
mod embedded;
mod file;
mod format;
mod group_commit;
mod item;
mod read;
mod read_set;
mod remote;
mod remote_table;
mod shards;
mod write;

use std::path::Path;

use anyhow::Context;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::chunks::BINARY_CHUNK_BYTES;
use self::driver::Driver;
use self::embedded::Embedded;
pub use self::item::{INDEXES, IndexEntry, Item, Key, Stored};
pub use self::read::{Batch, Query};
pub use self::read_set::ReadSet;
use self::remote::Remote;
pub use self::shards::{Counter, Counts, Guard};
pub use self::write::{Expect, MAX_WRITES, Write};
use crate::error::{Error, MAX_ATTEMPTS, Result, retry};
use crate::{Config, Engine};

const DEFAULT_TABLE: &str = "bythebook";

#[derive(Clone)]
pub struct Store {
    driver: Driver,
    table: String,
}

impl Store {
    /// Makes the table where it is missing. The embedded engine works on `file`, or else in memory.
    pub async fn open(config: &Config, file: Option<&Path>) -> anyhow::Result<Self> {
        let table = config.table.as_deref().unwrap_or(DEFAULT_TABLE);
        let driver = match &config.engine {
            Engine::Embedded => {
                Driver::Embedded(Embedded::open(file, table).context("cannot open the embedded store")?)
            }
            Engine::Endpoint(url) => Driver::Remote(Remote::at_endpoint(url, table).await?),
            Engine::Aws => Driver::Remote(Remote::on_aws(table).await?),
        };
        Ok(Self { driver, table: table.into() })
    }

    /// A store whose every call fails, for accounts with the `storage` fault.
    pub fn unreachable() -> Self {
        Self { driver: Driver::Unreachable, table: DEFAULT_TABLE.into() }
    }

    /// Keeps the embedded engine's file small, for ever. It returns at once for any other store.
    pub async fn reclaim_space(self) {
        if let Driver::Embedded(Embedded { file: Some(file), .. }) = self.driver {
            file.keep_small().await;
        }
    }

    /// Changes one document, which starts as `initial` where it is missing, and commits `also` with it.
    pub async fn update<T, R>(
        &self,
        key: &Key,
        initial: impl Fn() -> Result<T>,
        change: impl Fn(&mut T) -> Result<R>,
        also: &[Write],
    ) -> Result<R>
    where
        T: Serialize + DeserializeOwned,
    {
        retry(MAX_ATTEMPTS, || async {
            let (expect, mut value) = match self.get::<T>(key).await? {
                Some(stored) => (stored.unchanged(), stored.value),
                None => (Expect::Absent, initial()?),
            };
            let outcome = change(&mut value)?;
            self.commit([&[Write::put(key.clone(), &value)?.only_if(expect)], also].concat()).await?;
            Ok(outcome)
        })
        .await
    }
}

/// The chain of causes, without the SDK's dump of the response, which may hold data.
fn failed(operation: &str, error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::internal(operation, format_args!("{:#}", anyhow::Error::new(error)))
}
