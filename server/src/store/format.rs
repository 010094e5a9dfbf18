//! Stamps a store with its format and its key, and refuses one that this server must not touch.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Expect, Key, Store, Write};
use crate::error::Error;

/// The layout of keys and documents. `docs/storage.md` says how each older one is migrated.
const FORMAT_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Stamp {
    format_version: u32,
    #[serde(default)]
    key_fingerprint: String,
}

impl Store {
    /// The stamp is raised before anything is written in the new layout, so that no older release opens the store again.
    pub async fn stamp(&self, key_fingerprint: &str) -> Result<()> {
        let key = Key::new("store", "format");
        loop {
            let found = self.get::<Stamp>(&key).await?;
            if let Some(Stamp { format_version: version, key_fingerprint: theirs }) = found.as_deref() {
                ensure!(
                    *version <= FORMAT_VERSION,
                    "the store has format {version}, and this release reads up to {FORMAT_VERSION}: upgrade bythebook"
                );
                ensure!(
                    theirs == key_fingerprint,
                    "the store was written with another key; give that one in BYTHEBOOK_KEY or with --key-file"
                );
                if *version == FORMAT_VERSION {
                    return Ok(());
                }
            }
            let ours = Stamp { format_version: FORMAT_VERSION, key_fingerprint: key_fingerprint.into() };
            match self.commit(vec![Write::put(key.clone(), &ours)?.only_if(Expect::as_read(found.as_ref()))]).await {
                // Another server was first.
                Err(Error::Conflict) => {}
                outcome => return outcome.with_context(|| format!("cannot mark the store as format {FORMAT_VERSION}")),
            }
        }
    }
}
