//! Email addresses, and the site's lists of who may save.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

const MAX_ADDRESS_BYTES: usize = 254;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Savers {
    pub mode: Mode,
    /// Addresses and `@domain` entries, in lower case.
    pub allow: BTreeSet<String>,
    pub block: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Anyone,
    Listed,
}

impl Savers {
    pub fn admit(&self, email: &str) -> bool {
        let (domain, mailbox) = (email.find('@').map_or("", |at| &email[at..]), mailbox_of(email));
        let is_blocked = self.block.iter().any(|entry| entry == domain || mailbox_of(entry) == mailbox);
        !is_blocked && (self.mode == Mode::Anyone || self.allow.contains(email) || self.allow.contains(domain))
    }
}

/// The address without its `+tag`.
pub fn mailbox_of(email: &str) -> String {
    let (local, domain) = email.split_once('@').unwrap_or((email, ""));
    format!("{}@{domain}", local.split_once('+').filter(|(name, _)| !name.is_empty()).map_or(local, |(name, _)| name))
}

/// An address or an `@domain`, in lower case.
pub fn entry(text: &str) -> Result<String> {
    let text = text.trim().to_lowercase();
    let is_plain = !text.contains(|character: char| character.is_whitespace() || character.is_control());
    let has_domain = text.split_once('@').is_some_and(|(_, domain)| !domain.is_empty() && !domain.contains('@'));
    (is_plain && has_domain && text.len() <= MAX_ADDRESS_BYTES).then_some(text).ok_or_else(no_address)
}

pub fn email(text: &str) -> Result<String> {
    Some(entry(text)?).filter(|entry| !entry.starts_with('@')).ok_or_else(no_address)
}

fn no_address() -> Error {
    Error::bad_request("that is not an email address")
}
