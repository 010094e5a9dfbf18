//! The end of a sequence: everything is read back, the emails are counted, and the room in use is measured.

use serde_json::json;

use crate::explore::{Awkward, Scope};
use crate::simple_host::model::call::{Call, Place};
use crate::simple_host::model::people::{KEY, NOBODY};
use crate::simple_host::model::room::Unit;
use crate::simple_host::model::site::Name;
use crate::simple_host::model::{CLUB, DAY, Host, Operation, SHOP};
use crate::simple_host::policy::Kind;

/// A name that no other operation uses.
const SPARE_NAME: &str = "spare";
const PROBE_BYTES: usize = 2_000;

pub fn closing(host: &Host, scope: &Scope) -> Vec<Operation> {
    let (mut operations, mut emails) = (Vec::new(), Vec::new());
    for (&site, held) in &host.sites {
        let call = |name, caller, route| Call::new(Place { site, name }, caller, route, 0);
        operations.push(Operation::Call(call("", NOBODY, "state/get")));
        for (&name, held) in &held.names {
            operations
                .extend(reads(held).into_iter().map(|(caller, route)| Operation::Call(call(name, caller, route))));
            emails.extend((!held.items.is_empty()).then_some(Operation::CountEmails(Place { site, name })));
        }
        if scope.has("bytes") {
            let probe = call(SPARE_NAME, KEY, "collections/append").with(json!({"text": Awkward::filler(PROBE_BYTES)}));
            for spare in [0, 2 * PROBE_BYTES] {
                operations.extend([Operation::Limit(probe.place, Unit::Bytes, spare), Operation::Call(probe.clone())]);
            }
        }
    }
    if scope.has("emails") && !emails.is_empty() {
        operations.push(Operation::AdvanceClock(SHOP, 2 * DAY));
        operations.extend(host.sites.contains_key(CLUB).then_some(Operation::AdvanceClock(CLUB, 2 * DAY)));
        operations.extend(emails);
    }
    operations
}

/// The callers and routes that show all that a name holds.
fn reads(name: &Name) -> Vec<(&'static str, &'static str)> {
    match name.kind {
        Kind::Page => vec![(NOBODY, "data/get")],
        Kind::Personal => name.documents.keys().map(|person| (*person, "data/get")).collect(),
        Kind::Board => vec![(KEY, "data/get"), (KEY, "deleted/list")],
        _ => vec![(KEY, "collections/list"), (KEY, "deleted/list")],
    }
}
