//! Generates concurrent patches, replacements and reads of a set, and models the effect of each on it.

use bythebook_engine::scenario::Register;
use bythebook_engine::wire::Exchange;
use bythebook_engine::wire::json::same;
use serde_json::{Value, json};

use super::SET;
use super::data::apply_patch;
use crate::explore::{Random, Scope, race_steps};

const CALLS: usize = 30;
const KEYS: [&str; 4] = ["A", "B", "C", "D"];

pub const REGISTER: Register = Register { object, after };

pub fn steps(random: &mut Random, scope: &Scope) -> Vec<String> {
    let read = "the owner calls get".to_owned();
    let call = |turn: usize| match random.weighted(&[(3, "new"), (4, "shared"), (2, "unset"), (1, "set"), (4, "get")]) {
        "new" => format!("the owner calls patch with {}", json!({"set": {format!("K{turn}"): turn}})),
        "shared" => format!("the owner calls patch with {}", json!({"set": {random.pick(&KEYS): turn}})),
        "unset" => format!("the owner calls patch with {}", json!({"unset": [random.pick(&KEYS)]})),
        "set" => format!("the owner calls set with {}", json!({random.pick(&KEYS): turn, "WHOLE": turn})),
        _ => read.clone(),
    };
    let calls: Vec<String> = (1..=CALLS).map(call).collect();
    let usage = Vec::from_iter(scope.has("usage").then(|| "Then the owner's usage is the sum of their sets".into()));
    [vec!["Given a set \"race\"".into()], race_steps(random, &calls, "200 or 409", &[read]), usage].concat()
}

/// The set that a call wrote or read. A patch that got a conflict did neither, so it is left out of the history.
fn object(exchange: &Exchange) -> Option<String> {
    match (exchange.call.route.as_str(), exchange.answer.status) {
        ("create", 200) => exchange.answer.value()["id"].as_str().map(str::to_owned),
        ("get" | "set" | "patch" | "delete", 200 | 404) => Some(exchange.call.parameter(SET).into()),
        _ => None,
    }
}

/// The state is the set's object, or null.
fn after(state: &Value, exchange: &Exchange) -> Option<Value> {
    let (sent, answer) = (exchange.call.sent(), exchange.answer.value());
    let counted = |next: Value| next.as_object().is_some_and(|keys| answer["key_count"] == keys.len()).then_some(next);
    match exchange.call.route.as_str() {
        "create" => state.is_null().then(|| json!({})),
        _ if state.is_null() != (exchange.answer.status == 404) => None,
        _ if state.is_null() => Some(Value::Null),
        "get" => same(answer, state).then(|| state.clone()),
        "set" => counted(sent),
        "patch" => {
            let mut next = state.clone();
            apply_patch(&mut next, &sent);
            counted(next)
        }
        _ => Some(Value::Null),
    }
}
