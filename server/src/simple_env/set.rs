//! A set's head item, and its place in its owner's list.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::content::Content;
use crate::pilely::markdown;
use crate::platform::time_key;
use crate::store::{Key, Query};

pub const ID_LENGTH: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Set {
    pub id: String,
    pub owner: Uuid,
    /// It is not encrypted. Only format 1 has names that are long enough for chunks.
    pub name: Option<Content>,
    pub read_group: Option<String>,
    pub write_group: Option<String>,
    pub key_count: usize,
    pub stored_bytes: i64,
    pub created_ms: u64,
    pub updated_ms: u64,
    /// The encrypted object.
    pub values: Content,
}

impl Set {
    pub fn is_id(text: &str) -> bool {
        text.len() == ID_LENGTH && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
    }

    pub fn key(id: &str) -> Key {
        Key::new(format!("env#{id}"), "set")
    }

    /// The ids of an owner's sets, newest first.
    pub fn of_owner(owner: Uuid) -> Query {
        Query { descending: true, ..Query::of(format!("envs#{owner}")) }
    }

    /// Its key in [`Self::of_owner`].
    pub fn listing(&self) -> Key {
        Key::new(Self::of_owner(self.owner).partition, time_key(self.created_ms, &self.id))
    }

    /// What its encryption is bound to, so that its bytes open as no other set's.
    pub fn identity(owner: Uuid, id: &str) -> String {
        format!("{owner} {id}")
    }

    /// Names no key and no value.
    pub fn card(&self, name: Option<&String>) -> String {
        let name = name.map(|name| format!("- name: {}\n", markdown::code(name))).unwrap_or_default();
        format!(
            "# Env set {}\n\n{name}- key_count: {}\n- stored_bytes: {}\n- read_group: {}\n- write_group: {}\n- created_at: {}\n- updated_at: {}\n",
            self.id,
            self.key_count,
            self.stored_bytes,
            group_words(self.read_group.as_ref()),
            group_words(self.write_group.as_ref()),
            self.created_ms,
            self.updated_ms
        )
    }
}

pub fn group_words(group: Option<&String>) -> String {
    group.map_or_else(|| "null (nobody but the owner)".into(), |id| format!("`{id}`"))
}
