//! Idempotency keys: when a write is carried out, replayed or refused.

use serde_json::json;

use super::DAY;
use super::collections::MARGIN;
use super::operation::{Write, WriteKind};
use super::project::{Project, is_visitor};

const WINDOW: u64 = DAY;

/// The request that a key last stood for.
pub struct UsedKey {
    pub caller: &'static str,
    pub collection: &'static str,
    pub write: Write,
    has_succeeded: bool,
    at: u64,
    clock_jumps: usize,
    revision: usize,
}

#[derive(PartialEq)]
pub enum KeyUse {
    Fresh,
    Replay,
    Conflict,
}

impl Project {
    /// The manual does not say whether callers or sessions share keys, whether a refusal is stored, or whether a
    /// replay is checked against the rules as they are now.
    pub fn key_use(&self, caller: &str, collection: &str, write: &Write) -> Option<KeyUse> {
        let used = write.key.as_ref().and_then(|key| self.keys.get(key));
        let Some(used) = used.filter(|used| self.now - used.at < WINDOW + MARGIN) else { return Some(KeyUse::Fresh) };
        let is_same_session = used.caller == caller && (!is_visitor(caller) || used.clock_jumps == self.clock_jumps);
        if self.now - used.at > WINDOW - MARGIN || !is_same_session || !used.has_succeeded {
            return None;
        }
        if used.write.call(used.collection) == write.call(collection) {
            return (used.revision == self.revision).then_some(KeyUse::Replay);
        }
        // Bodies that differ only in the order of their keys might count as the same.
        let with_the_earlier_body = Write { body: used.write.body.clone(), ..write.clone() };
        let is_reordered =
            with_the_earlier_body == *write && with_the_earlier_body.call(collection) != write.call(collection);
        (!is_reordered).then_some(KeyUse::Conflict)
    }

    pub fn use_key(&mut self, caller: &'static str, collection: &'static str, write: &Write, has_succeeded: bool) {
        let Self { now: at, clock_jumps, revision, .. } = *self;
        let used = UsedKey { caller, collection, write: write.clone(), has_succeeded, at, clock_jumps, revision };
        self.keys.extend(write.key.clone().map(|key| (key, used)));
    }
}

impl Write {
    /// The words of the call, from its route on.
    pub fn call(&self, collection: &str) -> String {
        let (route, on) = match self.kind {
            WriteKind::Create => ("create", collection),
            WriteKind::Update => ("update", self.record.as_str()),
            WriteKind::Delete | WriteKind::Purge => ("delete", self.record.as_str()),
            WriteKind::Restore => ("restore", self.record.as_str()),
        };
        let parameters = [
            (self.kind == WriteKind::Purge).then(|| "_purge=true".into()),
            self.version.map(|version| format!("_version={version}")),
            self.key.as_ref().map(|key| format!("_idempotency_key={}", without_spaces(key))),
        ];
        let query = Vec::from_iter(parameters.into_iter().flatten()).join("&");
        let body = if self.body.is_null() { String::new() } else { format!(" with {}", self.body) };
        format!("records/{route}{}{query} on \"{on}\"{body}", if query.is_empty() { "" } else { "?" })
    }
}

/// A step's query ends at the first space, and takes JSON's escapes and expressions.
fn without_spaces(key: &str) -> String {
    let quoted = json!(key).to_string().replace(' ', "\\u0020");
    let escaped = &quoted[1..quoted.len() - 1];
    let first = escaped.chars().next().unwrap_or_default();
    let rest = escaped.trim_start_matches(first);
    match escaped.len() - rest.len() {
        run @ 8.. => format!("${{'{first}'*{run}}}{rest}"),
        _ => escaped.into(),
    }
}
