//! A project's settings and its keys.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use super::bulk::Pending;
use super::collection::Collection;
use super::ids::{digest, new_id, new_secret, new_slot};
use super::settings::IdentitySettings;
use crate::error::Result;
use crate::store::{Guard, Key, Write};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Project {
    pub id: String,
    pub owner: Uuid,
    /// Rises with each change of this item. A write of data commits only under the generation that it read.
    pub generation: i64,
    pub origins: Vec<String>,
    pub origins_revision: String,
    pub identity: IdentitySettings,
    pub sender_domain: Option<String>,
    pub grants: IndexMap<String, DeclaredGrant>,
    pub grants_revision: String,
    pub collections: IndexMap<String, Entry>,
    pub export_job_records: Option<u64>,
    pub pending: Option<Pending>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct DeclaredGrant {
    /// A grant holds only under the declaration that it was minted for.
    pub slot: String,
    pub mintable_by: Option<String>,
}

/// What the project knows of a collection without reading its definition.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub slot: String,
    pub revision: String,
    pub prefix: String,
    pub targets: BTreeSet<String>,
    /// Whether any field has ever referred to it.
    pub is_target: bool,
    /// Set while the collection is deleted.
    pub expires_ms: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyKind {
    Secret,
    Publishable,
}

/// It is stored under the hash of the key.
#[derive(Serialize, Deserialize)]
pub struct ApiKey {
    pub id: String,
    pub kind: KeyKind,
}

impl Project {
    pub fn partition(id: &str) -> String {
        format!("project#{id}")
    }

    pub fn key(id: &str) -> Key {
        Key::new(Self::partition(id), "project")
    }

    pub fn collection_key(id: &str, name: &str) -> Key {
        Key::new(Self::partition(id), format!("collection#{name}"))
    }

    pub fn guard(&self) -> Guard {
        Guard(Key::new(format!("guard#{}", self.id), "generation"))
    }

    pub fn is_live(&self, collection: &str) -> bool {
        self.collections.get(collection).is_some_and(|entry| entry.expires_ms.is_none())
    }

    pub fn live_names(&self) -> impl Iterator<Item = &str> {
        self.collections.keys().map(String::as_str).filter(|name| self.is_live(name))
    }

    pub fn is_target(&self, slot: &str) -> bool {
        self.collections.values().any(|entry| entry.slot == slot && entry.is_target)
    }

    /// As a change of `_grants` spells them.
    pub fn declared_grants(&self) -> Value {
        self.grants.iter().map(|(name, declared)| (name, json!({"mintable_by": declared.mintable_by}))).collect()
    }

    pub fn is_declared(&self, grant: &str, slot: &str) -> bool {
        self.grants.get(grant).is_some_and(|declared| declared.slot == slot)
    }

    /// Enters a definition under a new revision, and returns the write that stores it.
    pub fn enter(&mut self, collection: &Collection, expires_ms: Option<u64>) -> Result<Write> {
        let mut collection = collection.clone();
        collection.revision = new_slot();
        let Collection { slot, revision, prefix, .. } = collection.clone();
        let entry = Entry {
            is_target: self.is_target(&slot),
            slot,
            revision,
            prefix,
            targets: collection.targets(),
            expires_ms,
        };
        self.collections.insert(collection.name.clone(), entry);
        for to in collection.fields.values().filter_map(|field| field.options.to.clone()) {
            self.collections.entry(to).and_modify(|target| target.is_target = true);
        }
        Write::put(Self::collection_key(&self.id, &collection.name), &collection)
    }
}

impl ApiKey {
    /// A new key, and its text.
    pub fn mint(kind: KeyKind, now_ms: u64) -> (Self, String) {
        let start = if kind == KeyKind::Secret { "sk" } else { "pk" };
        (Self { id: new_id("key", now_ms), kind }, format!("{start}_live_{}", new_secret()))
    }

    pub fn key(project: &str, text: &str) -> Key {
        Key::new(Self::partition(project), digest(text))
    }

    pub fn partition(project: &str) -> String {
        format!("keys#{project}")
    }
}
