//! Bytes of any length, in items of at most 400 KB.
//!
//! Long content is written in chunks under a fresh version that nothing points to yet. One
//! transaction then swaps the set's pointer, so a reader sees the old bytes or the new, never a mix.
//! A version always has either a set that points to it or a job that will collect it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures::FutureExt;
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::SimpleEnv;
use super::set::Set;
use crate::error::{Error, Result};
use crate::platform::{Account, Job, Next, Worker};
use crate::store::{BINARY_CHUNK_BYTES, Expect, Key, Store, Write};
use crate::web::Service;

const INLINE_BYTES: usize = 16 << 10;
/// No write takes this long, so its chunks are then left over from a crash.
const ABANDONED_AFTER_MS: u64 = 600_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Inline(String),
    Chunks(Chunks),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chunks {
    version: Uuid,
    /// A job of format 1 has none.
    #[serde(default)]
    count: usize,
    /// Each is in a partition of its own, which takes 1,000 write units a second. In format 1 all share the marker's.
    #[serde(default)]
    is_spread: bool,
}

/// Content that is stored, but that no set points to yet.
pub struct Staged {
    pub content: Content,
    /// What the transaction that points to it has to include.
    pub claim: Vec<Write>,
}

/// Deletes the chunks unless the set points to them.
#[derive(Serialize, Deserialize)]
struct Collection {
    set: String,
    #[serde(flatten)]
    chunks: Chunks,
}

impl Content {
    pub fn inline(bytes: &[u8]) -> Self {
        Self::Inline(STANDARD.encode(bytes))
    }

    pub async fn stage(store: &Store, account: &Account, set: &str, bytes: &[u8]) -> Result<Staged> {
        if bytes.len() <= INLINE_BYTES {
            return Ok(Staged { content: Self::inline(bytes), claim: Vec::new() });
        }
        let chunks =
            Chunks { version: Uuid::new_v4(), count: bytes.len().div_ceil(BINARY_CHUNK_BYTES), is_spread: true };
        let job = chunks.collection(account, set, ABANDONED_AFTER_MS)?;
        store.commit(vec![Write::put(chunks.marker(), &())?, job.schedule(account)?]).await?;
        store.write_each(Write::put_chunks(bytes, |index| chunks.key(index))?).await?;
        // A collector removes the marker first. If it has, it may have missed the later chunks.
        if store.get::<()>(&chunks.marker()).await?.is_none() {
            return store.commit(vec![job.schedule(account)?]).await.and(Err(Error::Conflict));
        }
        let claim = vec![Write::delete(chunks.marker()).only_if(Expect::Present), job.cancel()];
        Ok(Staged { content: Self::Chunks(chunks), claim })
    }

    pub async fn read(&self, store: &Store) -> Result<Vec<u8>> {
        let bytes = match self {
            Self::Inline(text) => STANDARD.decode(text).ok(),
            Self::Chunks(chunks) => store.get_chunks::<[u8]>(chunks.keys().collect()).await?,
        };
        bytes.ok_or_else(damaged)
    }

    fn chunks(&self) -> Option<&Chunks> {
        if let Self::Chunks(chunks) = self { Some(chunks) } else { None }
    }
}

impl Chunks {
    fn marker(&self) -> Key {
        Key::new(format!("chunks#{}", self.version), "unclaimed")
    }

    fn key(&self, index: usize) -> Key {
        let partition = self.marker().partition;
        Key::new(if self.is_spread { format!("{partition}#{index}") } else { partition }, format!("{index:08}"))
    }

    fn keys(&self) -> impl Iterator<Item = Key> {
        (0..self.count).map(|index| self.key(index))
    }

    fn collection(self, account: &Account, set: &str, delay_ms: u64) -> Result<Job> {
        let (name, task) = (format!("collect#{}", self.version), Collection { set: set.into(), chunks: self });
        Job::new(account, SimpleEnv::NAME, name, account.now_ms() + delay_ms, &task)
    }
}

pub fn damaged() -> Error {
    Error::refused(
        500,
        "internal",
        "The stored set cannot be decrypted: its bytes were altered. Nothing was changed; it can still be deleted.",
    )
}

impl Worker for SimpleEnv {
    fn work<'a>(&'a self, account: &'a Account, job: &'a Job, _: u64) -> BoxFuture<'a, Result<Next>> {
        async move {
            let Collection { set, chunks } = job.task()?;
            let (store, key) = (self.platform.store_for(account), Set::key(&set));
            let set = store.get::<Set>(&key).await?;
            // The check fails if the set is about to point to this version, or to stop doing so.
            store
                .commit(vec![Write::delete(chunks.marker()), Write::check(key, Expect::as_read(set.as_ref()))])
                .await?;
            let is_it = |content: &Content| content.chunks().is_some_and(|used| used.version == chunks.version);
            if set.is_some_and(|set| is_it(&set.values) || set.name.as_ref().is_some_and(is_it)) {
                return Ok(Next::Done);
            }
            if chunks.is_spread {
                store.write_each(chunks.keys().map(Write::delete).collect()).await?;
            } else {
                store.clear(chunks.marker().partition).await?;
            }
            Ok(Next::Done)
        }
        .boxed()
    }
}

impl SimpleEnv {
    /// Commits, with a job that frees each content which the commit stops pointing to.
    pub(super) async fn commit(
        &self,
        account: &Account,
        set: &str,
        mut writes: Vec<Write>,
        released: &[&Content],
    ) -> Result {
        for chunks in released.iter().filter_map(|content| content.chunks()) {
            writes.push(chunks.collection(account, set, 0)?.schedule(account)?);
        }
        if writes.is_empty() {
            return Ok(());
        }
        self.platform.store_for(account).commit(writes).await?;
        if account.over_since_ms.is_some() {
            self.platform.review_after_write(account).await;
        }
        Ok(())
    }
}
