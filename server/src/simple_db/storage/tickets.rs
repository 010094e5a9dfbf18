//! Upload tickets.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::store::Key;

pub const ID_LENGTH: usize = 22;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ticket {
    pub starter: Uuid,
    pub table: Uuid,
    pub column: String,
    pub content_type: String,
    pub blob: String,
    /// When its link ends, on the owner's clock.
    pub expires_ms: u64,
    /// The record that has used it.
    pub attached_to: Option<Uuid>,
}

/// `None` for a text that cannot be a ticket's id.
pub fn key(id: &str) -> Option<Key> {
    (id.len() == ID_LENGTH).then(|| Key::new(format!("upload#{id}"), "ticket"))
}
