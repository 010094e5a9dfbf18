//! The mailbox that stands in for a user's email.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Platform, time_key};
use crate::error::Result;
use crate::store::{Key, Write};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mail {
    pub app_id: Option<Uuid>,
    pub table: Option<String>,
    pub count: Option<u64>,
    pub sent_at_ms: u64,
    pub subject: String,
    pub text: String,
}

impl Mail {
    /// A mail about no table.
    pub fn notice(sent_at_ms: u64, subject: &str, text: String) -> Self {
        Self { app_id: None, table: None, count: None, sent_at_ms, subject: subject.into(), text }
    }

    /// `topic` tells it from other mail of the same millisecond.
    pub fn deliver(&self, to: Uuid, topic: &str) -> Result<Write> {
        Write::put(Key::new(mailbox(to), time_key(self.sent_at_ms, topic)), self)
    }
}

impl Platform {
    /// Oldest first.
    pub async fn mailbox(&self, user: Uuid) -> Result<Vec<Mail>> {
        self.account(user).await?;
        Ok(self.store.list_all(mailbox(user)).await?.into_iter().map(|mail| mail.value).collect())
    }
}

fn mailbox(user: Uuid) -> String {
    format!("mail#{user}")
}
