//! Tokens, and the identity that the gateway forwards for one.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Settings;
use crate::error::{Error, Result};
use crate::keys::Keys;

/// A backend has one token for all services.
const BACKEND_AUDIENCE: &str = "backends";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    Person {
        id: Uuid,
        handle: String,
        through: Option<Uuid>,
    },
    Agent {
        of: Uuid,
    },
    Backend {
        app: Uuid,
    },
    Visitor {
        app: Uuid,
    },
    /// A credential that is none of this service's.
    Unknown,
    NoCredential,
}

impl Caller {
    pub fn person(account: &Settings, through: Option<Uuid>) -> Self {
        Self::Person { id: account.id, handle: account.handle.clone(), through }
    }
}

impl Keys {
    /// A token is the caller's identity, sealed for its audience, so checking it needs no read.
    /// Without a caller, it holds a malformed identity.
    pub fn token(&self, service: &str, caller: Option<&Caller>) -> String {
        let identity = caller.and_then(|caller| serde_json::to_vec(caller).ok());
        let audience = if matches!(caller, Some(Caller::Backend { .. })) { BACKEND_AUDIENCE } else { service };
        self.tokens.seal_text(audience, identity.as_deref().unwrap_or(b"garbled"))
    }

    pub fn identify(&self, service: &str, token: &str) -> Result<Caller> {
        let identity = [service, BACKEND_AUDIENCE].iter().find_map(|audience| self.tokens.open_text(audience, token));
        let Some(identity) = identity else { return Ok(Caller::Unknown) };
        serde_json::from_slice(&identity).map_err(|_| {
            Error::refused(401, "bad_forwarded_identity", "The forwarded identity is malformed.")
                .with(|refusal| refusal.always_json = true)
        })
    }
}
