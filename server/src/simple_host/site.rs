//! A site's head item: its settings, and the counters that every write moves.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::address::APEX;
use super::storage::{Bulk, digest};
use crate::platform;
use crate::store::Key;

/// A partition takes 1,000 write units a second, and the largest document needs more.
pub const CHUNK_PARTITIONS: usize = 6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Site {
    /// New for each site, so one that is made again shares nothing with the old one.
    pub id: Uuid,
    pub name: String,
    pub owner: Uuid,
    pub handle: String,
    pub owner_email: String,
    pub domain: Option<String>,
    /// It still lives on its account's host.
    pub is_of_new_account: bool,
    pub settings: Settings,
    /// Items and changes are numbered from one sequence.
    pub last_id: u64,
    pub live_bytes: u64,
    pub page_names: u64,
    /// The changes up to this one are deleted for good.
    pub history_floor: u64,
    pub has_sweep: bool,
    pub bulk: Option<Bulk>,
    pub bulks_begun: u64,
}

/// What the control API sets for one site, in place of a whole install.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub declare_first: bool,
    pub write_auth_off: bool,
    pub rate_limits: RateLimits,
    pub max_entries: Option<u64>,
    pub max_board_items: Option<u64>,
    pub max_people: Option<u64>,
    pub max_site_bytes: Option<u64>,
    pub save_delay_ms: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RateLimits {
    #[default]
    Real,
    /// Their time passes only when the account's clock is advanced.
    Held,
    Lifted,
}

impl Site {
    pub fn new(name: String, owner: &platform::Settings) -> Self {
        Self {
            id: Uuid::new_v4(),
            name,
            owner: owner.id,
            handle: owner.handle.clone(),
            owner_email: owner.email.clone().unwrap_or_else(|| format!("{}@{APEX}", owner.handle)),
            ..Self::default()
        }
    }

    pub fn key(name: &str) -> Key {
        Key::new(format!("site#{name}"), "site")
    }

    pub fn chunk_partition(&self, index: usize) -> String {
        format!("{}#{}", self.partition(), index % CHUNK_PARTITIONS)
    }

    /// Holds all of the site but this item and its chunks.
    pub fn partition(&self) -> String {
        format!("hosted#{}", self.id)
    }
}

/// Holds the id of the account that has this address.
pub fn account_key(email: &str) -> Key {
    Key::new(format!("email#{}", digest(email.as_bytes())), "account")
}

/// What a site's name and an account's handle have to be, as both are part of a host name.
pub fn is_label(text: &str) -> bool {
    (1..=63).contains(&text.len())
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && text.trim_matches('-') == text
}
