//! Values that are larger than an item, stored as a row of chunks that never change.
//!
//! The caller names the chunks, commits their writes, and keeps their number in the item that points to them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures::{StreamExt, TryStreamExt, stream};

use super::{Key, Store, Write};
use crate::error::{Error, Result};

/// Escaping at most doubles the size of JSON text.
const TEXT_CHUNK_BYTES: usize = 180_000;
/// In base64 this is 342 KB.
pub const BINARY_CHUNK_BYTES: usize = 256 << 10;
const READS_AT_ONCE: usize = 4;

/// A value that can be stored in chunks. A chunk's document is a JSON string.
pub trait Chunked: ToOwned {
    fn to_chunks(&self) -> impl Iterator<Item = String> + Send;

    /// `None` where a chunk is damaged.
    fn from_chunks(chunks: Vec<String>) -> Option<Self::Owned>;
}

impl Chunked for str {
    fn to_chunks(&self) -> impl Iterator<Item = String> + Send {
        let mut rest = self;
        std::iter::from_fn(move || {
            let chunk;
            (chunk, rest) = rest.split_at(rest.floor_char_boundary(TEXT_CHUNK_BYTES));
            (!chunk.is_empty()).then(|| chunk.to_owned())
        })
    }

    fn from_chunks(chunks: Vec<String>) -> Option<String> {
        Some(chunks.concat())
    }
}

impl Chunked for [u8] {
    fn to_chunks(&self) -> impl Iterator<Item = String> + Send {
        self.chunks(BINARY_CHUNK_BYTES).map(|chunk| STANDARD.encode(chunk))
    }

    fn from_chunks(chunks: Vec<String>) -> Option<Vec<u8>> {
        chunks
            .into_iter()
            .try_fold(Vec::new(), |mut bytes, chunk| STANDARD.decode_vec(chunk, &mut bytes).ok().map(|()| bytes))
    }
}

impl Write {
    /// A put for each chunk, under the key that `key` gives for its index.
    pub fn put_chunks<T: Chunked + ?Sized>(value: &T, key: impl Fn(usize) -> Key) -> Result<Vec<Self>> {
        value.to_chunks().enumerate().map(|(index, chunk)| Self::put(key(index), &chunk)).collect()
    }
}

impl Store {
    /// `None` where the value is damaged. A missing chunk is a conflict: the value was replaced since its pointer was
    /// read, or is still being written.
    pub async fn get_chunks<T: Chunked + ?Sized>(&self, keys: Vec<Key>) -> Result<Option<T::Owned>> {
        let get = |key: Key| async move { Ok(self.get::<String>(&key).await?.ok_or(Error::Conflict)?.value) };
        stream::iter(keys).map(get).buffered(READS_AT_ONCE).try_collect().await.map(T::from_chunks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_split_between_characters() {
        let text = format!("a{}", "✓".repeat(TEXT_CHUNK_BYTES / 3));
        let chunks: Vec<String> = text.to_chunks().collect();
        assert_eq!(chunks.iter().map(String::len).collect::<Vec<_>>(), [TEXT_CHUNK_BYTES - 2, 3]);
        assert_eq!(str::from_chunks(chunks), Some(text));
    }

    #[test]
    fn each_chunk_of_bytes_is_encoded_by_itself() {
        let bytes = vec![7; BINARY_CHUNK_BYTES + 1];
        let chunks: Vec<String> = bytes.to_chunks().collect();
        assert_eq!(chunks[1], "Bw==");
        assert_eq!(<[u8]>::from_chunks(chunks), Some(bytes));
        assert_eq!(<[u8]>::from_chunks(vec!["not base64".into()]), None);
    }
}
