//! Chooses calls on the state, the savers and the histories of a site.

use serde_json::{Value, json};

use super::Chooser;
use crate::simple_host::model::call::{Call, Place};
use crate::simple_host::model::people::{KEY, MAIL_DOMAIN, SIGNED_IN, address, is_visitor};

impl Chooser<'_> {
    /// A call of one of these routes, which have no name in their paths.
    pub fn on_site(&mut self, caller: &'static str, routes: &[&'static str]) -> Call {
        Call::new(Place { name: "", ..self.place }, caller, self.random.pick(routes), self.turn)
    }

    pub fn on_state(&mut self) -> Call {
        let caller = self.caller(|caller| is_visitor(caller) || [KEY, SIGNED_IN].contains(&caller));
        let call = match (&self.site.state.value, self.random.between(0, 9)) {
            (None, 0) => self.on_site(caller, &["state/patch"]).with(self.values().patch(&Value::Null)),
            (None, _) | (_, 0..2) => self.on_site(caller, &["state/put"]).with(self.values().document()),
            (Some(state), 2..7) => self.on_site(caller, &["state/patch"]).with(self.values().patch(state)),
            _ => self.on_site(caller, &["state/get"]),
        };
        Call { is_conditional: self.random.chance(70), ..call }
    }

    pub fn on_savers(&mut self) -> Call {
        let people = ["alice", "bob", "carol of a subdomain", "bob of another domain"].map(address);
        let domains = ["", "sub.", "other-"].map(|prefix| format!("@{prefix}{MAIL_DOMAIN}"));
        let (owner, entries) = (self.owner(), [&people[..], &domains].concat());
        let (route, body) = match (self.random.between(0, 9), self.random.any(self.name.live())) {
            (0..2, Some(item)) => ("savers/block", json!({"collection": self.place.name, "id": item.name})),
            (0..3, _) => ("savers/block", json!({"email": self.random.pick(&people)})),
            _ => {
                let mode = self.random.pick(&["anyone", "anyone", "listed"]);
                let (allow, block) = (self.random.some(&entries, 55), self.random.some(&entries, 10));
                ("savers/set", json!({"mode": mode, "allow": allow, "block": block}))
            }
        };
        self.on_site(owner, &[route]).with(body)
    }

    pub fn on_history(&mut self) -> Call {
        let near = self.site.changes.iter().filter(|change| change.of.is_empty() || change.of == self.place.name);
        let Some(change) = self.random.any(near.rev().take(4)).filter(|_| self.random.chance(93)) else {
            let confirm = if self.random.chance(80) { format!("${{{}.name}}", self.place.site) } else { "yes".into() };
            return self.on_site(KEY, &["history/clear"]).with(json!({"confirm": confirm}));
        };
        let (caller, route) = match change.undone_by() {
            (caller, "state/restore") if self.random.chance(50) => (caller, "state/version"),
            undoing => undoing,
        };
        Call { on: change.name.clone(), ..Call::new(Place { name: change.of, ..self.place }, caller, route, self.turn) }
    }
}
