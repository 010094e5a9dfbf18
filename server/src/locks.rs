//! Named locks within one process. They spare retries; the store's conditions give correctness.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

#[derive(Default)]
pub struct Locks(Registry<AsyncMutex<()>>);

/// One value for each name, for as long as anyone holds it.
pub struct Registry<T>(Mutex<HashMap<String, Weak<T>>>);

impl Locks {
    pub async fn hold(&self, name: String) -> OwnedMutexGuard<()> {
        self.0.named(name, AsyncMutex::default).lock_owned().await
    }

    pub fn try_hold(&self, name: String) -> Option<OwnedMutexGuard<()>> {
        self.0.named(name, AsyncMutex::default).try_lock_owned().ok()
    }
}

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Registry<T> {
    pub fn named(&self, name: String, make: impl FnOnce() -> T) -> Arc<T> {
        let mut values = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = values.get(&name).and_then(Weak::upgrade) {
            return value;
        }
        // Sweeping only when the map would grow keeps the cost per value constant.
        if values.len() == values.capacity() {
            values.retain(|_, value| value.strong_count() > 0);
        }
        let value = Arc::new(make());
        values.insert(name, Arc::downgrade(&value));
        value
    }
}
