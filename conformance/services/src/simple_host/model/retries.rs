//! Writes with an `Idempotency-Key`. The manual gives a key neither a lifetime nor a scope beyond its person.

use super::CLUB;
use super::call::{Call, Outcome};
use super::people::{KEY, is_visitor};
use super::site::Site;
use crate::simple_host::policy::{Kind, Role};

/// A repeat within this time is surely a retry.
const KEY_LIFE: u64 = 15;
const IS_NEW: &str = r#"${headers} does not contain {"idempotent-replayed": "true"}"#;
const IS_REPLAY: &str = r#"${headers['idempotent-replayed']} is "true""#;

/// The saved writes that had a key.
#[derive(Default)]
pub struct Keys(pub Vec<FirstUse>);

pub struct FirstUse {
    pub call: Call,
    header: Option<String>,
    kind: Option<Kind>,
    at: u64,
    /// The same person has since sent the key to another site.
    is_shared: bool,
}

impl Keys {
    /// `write` answers the call as if it had no key.
    pub fn answer(
        &mut self,
        site: &mut Site,
        call: &Call,
        write: impl FnOnce(&mut Site) -> Option<Outcome>,
    ) -> Option<Outcome> {
        if call.key.is_empty() {
            return write(site);
        }
        if call.caller != KEY && !is_visitor(call.caller) {
            return None;
        }
        let Some(first) = self.0.iter_mut().find(|first| first.has_key_of(call)) else {
            let outcome = write(site)?;
            if !outcome.has_effect {
                return Some(outcome);
            }
            let (header, kind) = (outcome.header.clone(), kind_at(site, call));
            self.0.push(FirstUse { call: call.clone(), header, kind, at: site.now, is_shared: false });
            return Some(outcome.and(IS_NEW));
        };
        if first.is_shared {
            return None;
        }
        if first.call.place.site != call.place.site {
            let outcome = write(site).filter(|outcome| outcome.has_effect)?;
            first.is_shared = true;
            let follow_up = Some("a call that is refused for its key is repeated without it");
            return Some(Outcome { follow_up, ..outcome }.and(IS_NEW));
        }
        let target = |call: &Call| (call.place, call.route, call.on.clone(), call.by_handle);
        let is_retry = target(&first.call) == target(call) && site.now - first.at <= KEY_LIFE;
        if !is_retry || first.kind != kind_at(site, call) || site.savers.role(call.caller)? == Role::Blocked {
            return None;
        }
        if first.call.body == call.body {
            return Some(first.replay(site)?.sending(first.header.clone()));
        }
        // The route of an item does not list the refusal, and one that would fail anyway may say so instead.
        let is_listed = call.adds() || call.route == "state/patch";
        (is_listed && write(site)?.has_effect).then(|| Outcome::refused("409 idempotency_key_reused"))
    }
}

fn kind_at(site: &Site, call: &Call) -> Option<Kind> {
    site.names.get(call.place.name).map(|name| name.kind)
}

impl FirstUse {
    fn has_key_of(&self, call: &Call) -> bool {
        let person = |call: &Call| (call.caller, call.caller == KEY && call.place.site == CLUB);
        self.call.key == call.key && person(&self.call) == person(call)
    }

    /// Nothing is saved again. If what was written is gone by now, the manual gives no answer.
    fn replay(&self, site: &Site) -> Option<Outcome> {
        let (call, name) = (&self.call, site.names.get(self.call.place.name));
        let check = match call.route {
            "state/patch" | "data/patch" => {
                let document = name.map_or(Some(&site.state), |name| name.documents.get(call.caller));
                let value = document.and_then(|document| document.value.as_ref());
                value.map(|value| Some(format!("some part of the answer is {value}")))
            }
            _ if call.adds() => {
                let item = name?.item(&call.item()).filter(|item| item.is_live());
                item.map(|item| Some(format!("the answer's id equals ${{{}.id}}", item.name)))
            }
            _ => name?.item(&call.on)?.is_live().then_some(None),
        };
        Some(check.map_or_else(Outcome::ignored, |check| Outcome::shown().and(IS_REPLAY).and_all(check)))
    }
}
