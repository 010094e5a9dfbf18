//! The counters of records and bytes, for a project and for its owner.

use serde_json::{Value, json};
use uuid::Uuid;

use super::Context;
use crate::error::{Error, Result};
use crate::store::{Batch, Counter, Key, Write};

pub struct Meters {
    pub records: Counter,
    pub bytes: Counter,
}

impl Meters {
    /// For a project's id or an account's.
    pub fn of(id: impl std::fmt::Display) -> Self {
        let counter = |name| Counter(Key::new(format!("meters#{id}"), name));
        Self { records: counter("records"), bytes: counter("bytes") }
    }

    pub fn allowance_key(owner: Uuid) -> Key {
        Key::new(format!("meters#{owner}"), "allowance")
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.records.keys().chain(self.bytes.keys())
    }

    pub fn show(&self, batch: &Batch) -> Value {
        json!({"records": self.records.sum(batch), "stored_bytes": self.bytes.sum(batch)})
    }
}

impl Context<'_> {
    /// The most records that the owner may have in all their projects.
    pub async fn allowance(&self) -> Result<Option<u64>> {
        Ok(self
            .store()
            .get::<Option<u64>>(&Meters::allowance_key(self.project.owner))
            .await?
            .and_then(|most| most.value))
    }

    /// Refuses records for which the allowance has no room.
    pub(super) async fn meter(&self, records: i64, bytes: i64) -> Result<Vec<Write>> {
        let (project, account) = (Meters::of(&self.project.id), Meters::of(self.project.owner));
        let mut writes = Vec::new();
        if bytes != 0 {
            writes.extend([project.bytes.add(bytes), account.bytes.add(bytes)]);
        }
        if records != 0 {
            let counted = match if records > 0 { self.allowance().await? } else { None } {
                Some(most) => {
                    self.store()
                        .add_within(&self.store().counts(&account.records).await?, records, records, most)
                        .await?
                }
                None => Some(account.records.add(records)),
            };
            let exhausted = || Error::refused(402, "quota_exhausted", "the account's allowance of records is used up");
            writes.extend([project.records.add(records), counted.ok_or_else(exhausted)?]);
        }
        Ok(writes)
    }
}
