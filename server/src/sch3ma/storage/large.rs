//! JSON that may be too large for the item that it belongs to.

use serde::{Deserialize, Serialize};

use super::Context;
use crate::error::{Error, Result};
use crate::raw_json::{self, RawJson};
use crate::sch3ma::ids::digest;
use crate::store::{Key, Write};

/// Small enough that 100 records fit in one transaction.
const MAX_INLINE_BYTES: usize = 32 << 10;
/// A partition takes 1,000 write units a second, and one large value needs more.
pub const CHUNK_PARTITIONS: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Large {
    Inline(RawJson),
    /// A new value overwrites the chunks of the old one, so the digest tells whether a read found a mix.
    Chunks {
        count: usize,
        bytes: usize,
        digest: String,
    },
}

pub fn chunk_partition(project: &str, index: usize) -> String {
    format!("parts#{project}#{}", index % CHUNK_PARTITIONS)
}

impl Large {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Inline(json) => json.get().len(),
            Self::Chunks { bytes, .. } => *bytes,
        }
    }

    pub fn chunks(&self) -> usize {
        if let Self::Chunks { count, .. } = self { *count } else { 0 }
    }
}

impl Context<'_> {
    pub fn chunk_key(&self, owner: &str, index: usize) -> Key {
        Key::new(chunk_partition(&self.project.id, index), format!("{owner}#{index}"))
    }

    /// Also returns the writes of the chunks, which belong in the transaction of their owner.
    pub fn pack(&self, owner: &str, json: RawJson) -> Result<(Large, Vec<Write>)> {
        let bytes = json.get().as_bytes();
        if bytes.len() <= MAX_INLINE_BYTES {
            return Ok((Large::Inline(json), Vec::new()));
        }
        let writes = Write::put_chunks(bytes, |index| self.chunk_key(owner, index))?;
        Ok((Large::Chunks { count: writes.len(), bytes: bytes.len(), digest: digest(bytes) }, writes))
    }

    pub async fn unpack(&self, owner: &str, large: &Large) -> Result<RawJson> {
        match large {
            Large::Inline(json) => Ok(json.clone()),
            Large::Chunks { count, digest: expected, .. } => {
                let keys = (0..*count).map(|index| self.chunk_key(owner, index)).collect();
                let bytes = self.store().get_chunks::<[u8]>(keys).await?.filter(|bytes| digest(bytes) == *expected);
                raw_json::from_slice(&bytes.ok_or(Error::Conflict)?)
                    .map_err(|_| Error::internal("a value is damaged", owner))
            }
        }
    }
}
