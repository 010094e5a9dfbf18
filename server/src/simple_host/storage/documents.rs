//! The state and Page info, which can be larger than a DynamoDB item.

use serde::{Deserialize, Serialize};

use super::transaction::padded;
use super::{Action, KeyPrefix, STATE_SCOPE, SiteTransaction};
use crate::error::{Error, Result};
use crate::raw_json::{self, RawJson};
use crate::store::{Key, Write};

/// More than any list item has, so an item is never chunked.
const INLINE_BYTES: usize = 100_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Document {
    pub text: Option<Text>,
    pub bytes: u64,
    pub version: u64,
    pub saved_ms: Option<u64>,
}

/// Chunks never change. They belong to one document, and then to the one change that replaced it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Text {
    Inline(RawJson),
    Chunks {
        id: u64,
        count: usize,
        /// In format 1 they are in the site's own partition.
        #[serde(default)]
        is_spread: bool,
    },
}

impl SiteTransaction<'_> {
    pub async fn state(&self) -> Result<Document> {
        Ok(self.get(self.key(KeyPrefix::Single, "", STATE_SCOPE)).await?.unwrap_or_default())
    }

    pub async fn save_state(&mut self, state: &mut Document, action: Action, data: Option<&RawJson>) -> Result {
        self.replace(state, STATE_SCOPE, action, data)?;
        self.write(Write::put(self.key(KeyPrefix::Single, "", STATE_SCOPE), state)?);
        self.commit().await
    }

    /// Moves what the document was to the history of `scope`.
    pub fn replace(&mut self, document: &mut Document, scope: &str, action: Action, data: Option<&RawJson>) -> Result {
        let bytes = data.map_or(0, |data| data.get().len() as u64);
        self.resize(document.bytes, bytes)?;
        self.record(scope, action, None, document.text.take())?;
        let text = data.map(|data| self.store_text(data)).transpose()?;
        *document = Document { saved_ms: data.and(Some(self.now_ms)), text, bytes, version: document.version + 1 };
        Ok(())
    }

    /// No text reads as `null`.
    pub async fn read(&self, text: Option<&Text>) -> Result<RawJson> {
        let joined = match text {
            None => return Ok(RawJson::NULL.clone()),
            Some(Text::Inline(data)) => return Ok(data.clone()),
            Some(chunked) => self.store.get_chunks::<str>(self.chunk_keys(chunked)).await?,
        };
        let data = joined.and_then(|joined| raw_json::from_str(&joined).ok());
        data.ok_or_else(|| Error::Internal("a document is damaged".into()))
    }

    pub(super) fn chunk_keys(&self, text: &Text) -> Vec<Key> {
        let Text::Chunks { id, count, is_spread } = *text else { return Vec::new() };
        (0..count).map(|index| self.chunk_key(id, index, is_spread)).collect()
    }

    fn chunk_key(&self, id: u64, index: usize, is_spread: bool) -> Key {
        let key = self.key(KeyPrefix::Chunks, &padded(id), index);
        if is_spread { Key::new(self.site.chunk_partition(index), key.name) } else { key }
    }

    fn store_text(&mut self, data: &RawJson) -> Result<Text> {
        if data.get().len() <= INLINE_BYTES {
            return Ok(Text::Inline(data.to_owned()));
        }
        // The largest document takes half of a transaction's 4 MB, so its chunks are part of the commit.
        let id = self.next_id();
        let puts = Write::put_chunks(data.get(), |index| self.chunk_key(id, index, true))?;
        let count = puts.len();
        puts.into_iter().for_each(|put| self.write(put));
        Ok(Text::Chunks { id, count, is_spread: true })
    }
}
