//! Items that last for a while, such as sessions and receipts. A job deletes each.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::Context;
use crate::error::Result;
use crate::sch3ma::jobs::Task;
use crate::store::{Expect, MAX_WRITES, Stored, Write};

#[derive(Clone, Serialize, Deserialize)]
pub struct Expiring<T> {
    pub content: T,
    pub expires_ms: u64,
    /// How many chunks there may be under the item's name.
    pub chunks: usize,
}

impl Context<'_> {
    pub fn expiring<T>(&self, content: T, life_ms: u64) -> Expiring<T> {
        Expiring { content, expires_ms: self.now_ms + life_ms, chunks: 0 }
    }

    pub fn put_expiring<T: Serialize>(&self, name: &str, item: &Expiring<T>, expect: Expect) -> Result<Vec<Write>> {
        let job = self.schedule(Task::ExpireItem { name: name.into() }, item.expires_ms)?;
        Ok(vec![Write::put(self.key(name), item)?.only_if(expect), job])
    }

    /// `None` once it has expired.
    pub async fn unexpired<T: DeserializeOwned>(&self, name: &str) -> Result<Option<Stored<Expiring<T>>>> {
        Ok(self.store().get::<Expiring<T>>(&self.key(name)).await?.filter(|item| item.expires_ms > self.now_ms))
    }

    pub async fn delete_if_expired(&self, name: &str) -> Result {
        let item = self.store().get::<Expiring<IgnoredAny>>(&self.key(name)).await?;
        let Some(item) = item.filter(|item| item.expires_ms <= self.now_ms) else { return Ok(()) };
        let chunks: Vec<_> = (0..item.chunks).map(|index| Write::delete(self.chunk_key(name, index))).collect();
        // DynamoDB counts deleted items toward the size of a transaction.
        for some in chunks.chunks(MAX_WRITES / 10) {
            self.store().commit([some, &[item.check()]].concat()).await?;
        }
        self.store().commit(vec![item.delete()]).await
    }
}
