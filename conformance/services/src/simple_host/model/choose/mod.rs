//! Chooses the next operation: where it goes, and whether it is a call or a change of the surroundings.

mod closing;
mod names;
mod whole_site;

pub use self::closing::closing;
use super::call::{Call, Place};
use super::people::{KEY, is_visitor};
use super::room::Unit;
use super::site::{Name, Site};
use super::values::{LARGE_BYTES, NAMES, Values};
use super::{BLOG, CLUB, DAY, HOUR, Host, Operation, SHOP};
use crate::explore::{Awkward, Random, Scope};

/// Sums of these fall on both sides of each time limit.
const CLOCK_STEPS: [(usize, u64); 9] =
    [(3, 1), (3, 4), (2, 7), (2, 11), (3, 30), (2, 2 * HOUR), (2, 2 * DAY), (3, 16 * DAY), (1, 29 * DAY)];
const KEYED_ROUTES: [&str; 6] =
    ["data/add", "collections/append", "state/patch", "data/patch", "items/update", "collections/update"];
const TWINNED_ROUTES: [&str; 6] =
    ["state/get", "state/put", "state/patch", "collections/append", "collections/update", "collections/delete"];

struct Chooser<'a> {
    host: &'a Host,
    site: &'a Site,
    name: &'a Name,
    place: Place,
    random: &'a mut Random,
    scope: &'a Scope,
    turn: usize,
}

pub fn operation(host: &Host, random: &mut Random, scope: &Scope, turn: usize) -> Operation {
    let (place, new_site, new_name) = (place(host, random, scope), Site::default(), Name::default());
    let site = host.sites.get(place.site).unwrap_or(&new_site);
    let name = site.names.get(place.name).unwrap_or(&new_name);
    Chooser { host, site, name, place, random, scope, turn }.operation()
}

/// Mostly the name of the latest call, so that histories get long. Otherwise often the same name on another site.
fn place(host: &Host, random: &mut Random, scope: &Scope) -> Place {
    let sites = [(4, SHOP), (scope.weight("sibling site", 2), BLOG), (scope.weight("other owner", 2), CLUB)];
    let site = random.weighted(&sites);
    let name = random.pick(if site == SHOP { &NAMES } else { &NAMES[..2] });
    match host.latest.filter(|latest| !latest.name.is_empty()) {
        Some(latest) if random.chance(70) => latest,
        Some(latest) if latest.site != site => Place { site, ..latest },
        _ => Place { site, name },
    }
}

impl Chooser<'_> {
    fn operation(&mut self) -> Operation {
        let (scope, place) = (self.scope, self.place);
        let has_changes = self.site.changes.iter().any(|change| change.of.is_empty() || change.of == place.name);
        let choices = [
            (62, "name"),
            (scope.weight("state", 14), "state"),
            (scope.weight("savers", 4), "savers"),
            (if has_changes { 9 } else { 0 }, "history"),
            (if self.host.keys.0.is_empty() { 0 } else { 7 }, "retry"),
            (scope.weight("clock", 7), "clock"),
            (scope.weight("emails", if self.name.mail.at_least > 0 { 3 } else { 0 }), "emails"),
            (scope.weight("counted room", 4), "count"),
            (scope.weight("bytes", if self.site.is_nearly_full() { 25 } else { 2 }), "bytes"),
            (scope.weight("domain", 1), "domain"),
            (1, "overview"),
        ];
        let call = match self.random.weighted(&choices) {
            "clock" => return Operation::AdvanceClock(place.site, self.random.weighted(&CLOCK_STEPS)),
            "emails" if self.random.chance(40) => return Operation::StopEmails(place),
            "emails" => return Operation::CountEmails(place),
            "count" => return Operation::Limit(place, self.name.held().0, self.random.pick(&[0, 1, 1, 2])),
            "bytes" => return Operation::Limit(place, Unit::Bytes, self.random.pick(&[0, 1, 2, 4]) * LARGE_BYTES),
            "domain" => return Operation::BindDomain(place.site),
            "retry" => return Operation::Call(self.retry()),
            "state" => self.on_state(),
            "savers" => self.on_savers(),
            "history" => self.on_history(),
            "overview" => self.on_site(KEY, &["data/list", "collections/index"]),
            _ => self.on_name(),
        };
        Operation::Call(self.with_options(call))
    }

    fn with_options(&mut self, mut call: Call) -> Call {
        call.is_watched = self.scope.has("history") && self.random.chance(45);
        call.by_handle = call.caller == KEY && TWINNED_ROUTES.contains(&call.route) && self.random.chance(25);
        let takes_key = KEYED_ROUTES.contains(&call.route) && (call.caller == KEY || is_visitor(call.caller));
        if takes_key && self.scope.has("retries") && self.random.chance(40) {
            let is_anothers = |other: &&Call| other.caller != call.caller || other.place.site != call.place.site;
            let others = self.host.keys.0.iter().map(|first| &first.call).filter(is_anothers);
            let prefix = if self.random.chance(50) { Awkward::filler(64) } else { "key".into() };
            call.key = match self.random.any(others).filter(|_| self.random.chance(35)) {
                Some(other) => other.key.clone(),
                None => format!("{prefix}{}", self.turn),
            };
        }
        call
    }

    /// One of the latest writes with a key: again, with another body, or as the same write of another person or site.
    fn retry(&mut self) -> Call {
        let recent = Vec::from_iter(self.host.keys.0.iter().rev().take(3));
        let call = Call { turn: self.turn, ..self.random.pick(&recent).call.clone() };
        match self.random.weighted(&[(6, "same"), (2, "body"), (1, "person"), (2, "site"), (1, "case")]) {
            "body" if call.adds() => call.with(self.values().item()),
            "body" => call.with(serde_json::json!({"ops": [{"op": "inc", "path": "tries", "by": 1}]})),
            "person" => Call { caller: self.visitor(), by_handle: false, ..call },
            "site" => Call { place: Place { site: self.place.site, ..call.place }, ..call },
            "case" => Call { key: call.key.replace("key", "KEY"), ..call },
            _ => call,
        }
    }

    fn values(&mut self) -> Values<'_> {
        Values { random: self.random, scope: self.scope }
    }

    fn call(&self, caller: &'static str, route: &'static str) -> Call {
        Call::new(self.place, caller, route, self.turn)
    }

    /// Mostly a caller who `is_admitted`, as a refused call changes nothing.
    fn caller(&mut self, is_admitted: impl Fn(&str) -> bool) -> &'static str {
        let admitted = Vec::from_iter(self.scope.callers.iter().filter(|(_, caller)| is_admitted(caller)).copied());
        let is_anyone = admitted.is_empty() || self.random.chance(10);
        self.random.weighted(if is_anyone { &self.scope.callers } else { &admitted })
    }

    fn visitor(&mut self) -> &'static str {
        let savers = &self.site.savers;
        self.caller(|caller| is_visitor(caller) && !savers.blocks(caller))
    }

    fn owner(&mut self) -> &'static str {
        if self.random.chance(95) { KEY } else { self.caller(|_| true) }
    }
}
