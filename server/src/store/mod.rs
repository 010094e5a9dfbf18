//! Documents on one DynamoDB table. Only this folder names the AWS SDK.
//!
//! Every change is read, decided in Rust, and committed on the condition that what was read still
//! holds. No user's name or number ever reaches an expression or a DynamoDB number.

mod chunks;
mod connect;
mod embedded;
mod item;
mod read;
mod read_set;
mod setup;
mod shards;
mod write;

use aws_sdk_dynamodb::Client;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::chunks::BINARY_CHUNK_BYTES;
pub use self::embedded::embedded_client;
pub use self::item::{INDEXES, IndexEntry, Item, Key, Stored};
pub use self::read::{Batch, Query};
pub use self::read_set::ReadSet;
pub use self::shards::{Counter, Guard};
pub use self::write::{Expect, MAX_WRITES, Write};
use crate::error::{Error, MAX_ATTEMPTS, Result, retry};

#[derive(Clone)]
pub struct Store {
    client: Client,
    table: String,
}

impl Store {
    /// Changes one document, which starts as `initial` where it is missing.
    pub async fn update<T, R>(
        &self,
        key: &Key,
        initial: impl Fn() -> Result<T>,
        change: impl Fn(&mut T) -> Result<R>,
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
            self.commit(vec![Write::put(key.clone(), &value)?.only_if(expect)]).await?;
            Ok(outcome)
        })
        .await
    }
}

/// The chain of causes, without the SDK's dump of the response, which may hold data.
fn failed(operation: &str, error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::internal(operation, format_args!("{:#}", anyhow::Error::new(error)))
}
