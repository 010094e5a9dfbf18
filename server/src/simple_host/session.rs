//! A visitor's sign-in to one site, which is kept in their cookie alone.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::site::Site;
use crate::keys::Keys;
use crate::platform::DAY_MS;
use crate::raw_json::RawJson;

pub const SESSION_COOKIE: &str = "sh_visitor";
const LIFE_MS: u64 = 30 * DAY_MS;
const ATTRIBUTES: &str = "Path=/; HttpOnly; SameSite=Lax";

#[derive(Serialize, Deserialize)]
pub struct Session {
    pub site: Uuid,
    pub email: String,
    #[serde(default)]
    pub provider: Provider,
    /// On the clock of the site's owner. A session from the control API has no end.
    pub expires_ms: Option<u64>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provider {
    #[default]
    Email,
    Google,
}

impl Session {
    pub fn new(site: &Site, email: String, provider: Provider, now_ms: u64) -> Self {
        Self { site: site.id, email, provider, expires_ms: Some(now_ms + LIFE_MS) }
    }

    pub fn open(keys: &Keys, sealed: &str) -> Option<Self> {
        serde_json::from_slice(&keys.tokens.open_text(SESSION_COOKIE, sealed)?).ok()
    }

    pub fn is_live(&self, now_ms: u64) -> bool {
        self.expires_ms.is_none_or(|expires_ms| now_ms < expires_ms)
    }

    /// The value of a `Cookie` header.
    pub fn cookie(&self, keys: &Keys) -> String {
        format!("{SESSION_COOKIE}={}", keys.tokens.seal_text(SESSION_COOKIE, RawJson::of(self).get().as_bytes()))
    }

    /// The value of a `Set-Cookie` header. It names no domain, so the browser sends it to this one host.
    pub fn set_cookie(&self, keys: &Keys) -> String {
        format!("{}; Max-Age={}; {ATTRIBUTES}", self.cookie(keys), LIFE_MS / 1000)
    }

    pub fn clear_cookie() -> String {
        format!("{SESSION_COOKIE}=; Max-Age=0; {ATTRIBUTES}")
    }
}
