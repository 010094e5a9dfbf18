//! A map of bounded size, for what saves a read and can be found again.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use uuid::Uuid;

const MAX_ENTRIES: usize = 50_000;

pub struct Memo<K>(Mutex<HashMap<K, Uuid>>);

impl<K: Eq + Hash> Memo<K> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn get(&self, key: &K) -> Option<Uuid> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(key).copied()
    }

    pub fn keep(&self, key: K, id: Uuid) {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if entries.len() == MAX_ENTRIES {
            entries.clear();
        }
        entries.insert(key, id);
    }
}
