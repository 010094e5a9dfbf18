//! Generates concurrent writes, repeats and reads of a few records, and models the effect of each.

use bythebook_engine::scenario::Register;
use bythebook_engine::wire::Exchange;
use bythebook_engine::wire::json::{includes, merge, same};
use serde_json::{Value, json};

use super::answers::{is_replay, result};
use super::callers::SECRET_KEY;
use super::definition::TITLE;
use super::{ID, PROJECT};
use crate::explore::{Random, race_steps};

const CALLS: usize = 36;
const KEY: &str = "_idempotency_key";

pub const REGISTER: Register = Register { object, after };

pub fn steps(random: &mut Random) -> Vec<String> {
    let fields = json!({"rank": {"type": "integer"}, "price": {"type": "number"}});
    let mut steps =
        vec!["Given a project".into(), format!("Given a public collection \"race\" with the fields {fields}")];
    let names = &["a", "b"][..random.weighted(&[(3, 1), (1, 2)])];
    steps.extend(names.iter().map(|name| format!("Given alice has created \"{name}\"")));
    let deletes = random.pick(&[0, 1, 2]);
    // A guess at each record's version, near enough that some updates are current and some are stale.
    let mut versions = [1, 1];
    let (mut calls, mut reads) = (Vec::new(), Vec::new());
    while calls.len() < CALLS {
        let (which, turn) = (random.between(0, names.len() - 1), calls.len());
        let (on, caller) = (format!("on \"{}\"", names[which]), random.pick(&["alice", "bob", SECRET_KEY]));
        let field = random.pick(&["rank", "price"]);
        let update = |query: &str, value: usize| {
            format!("{caller} calls records/update{query} {on} with {}", json!({field: value}))
        };
        let kinds = [(5, "version"), (4, "update"), (2, "get"), (2, "repeat"), (1, "create"), (deletes, "delete")];
        let kind = random.weighted(&kinds);
        match kind {
            "version" => {
                calls.extend([turn, turn + 1].map(|value| update(&format!("?_version={}", versions[which]), value)))
            }
            "update" => calls.push(update("", turn)),
            "get" => calls.push(format!("{caller} calls records/get {on}")),
            "repeat" => {
                let values = [turn, turn, turn + random.between(0, 1)];
                calls.extend(values.map(|value| update(&format!("?{KEY}=k{turn}"), value)));
            }
            "create" => {
                let body = json!({TITLE: format!("k{turn}")});
                calls.extend(vec![format!("{caller} calls records/create?{KEY}=k{turn} with {body}"); 3]);
                reads.push(format!("{SECRET_KEY} asks for a count where {body}"));
            }
            _ => {
                calls.extend(vec![format!("{caller} calls records/delete {on}"); random.between(1, 2)]);
                calls.extend(vec![format!("{SECRET_KEY} calls records/restore {on}"); random.between(2, 3)]);
            }
        }
        versions[which] += match kind {
            "get" | "create" => 0,
            "delete" => 2,
            _ => usize::from(random.chance(80)),
        };
    }
    reads.extend(names.iter().map(|name| format!("{SECRET_KEY} calls records/get on \"{name}\"")));
    [steps, race_steps(random, &calls, "2xx or 4xx", &reads)].concat()
}

/// A record by its id. One that is created under a key goes by its title, which a count can ask for.
fn object(exchange: &Exchange) -> Option<String> {
    let call = &exchange.call;
    let name = match call.route.as_str() {
        "records/create" if call.query_value(KEY).is_some() => call.sent()[TITLE].as_str()?.to_owned(),
        "records/create" => result(exchange)[ID].as_str()?.into(),
        "records/count" => serde_json::from_str::<Value>(call.query_value("_filter")?).ok()?[TITLE].as_str()?.into(),
        "records/get" | "records/update" | "records/delete" | "records/restore" => call.parameter(ID).into(),
        _ => return None,
    };
    Some(format!("{} {name}", call.parameter(PROJECT)))
}

/// The state is null, or has the record's `fields`, its possible `versions`, whether it `is_deleted`, and the request and
/// answer that each of its `keys` stands for.
fn after(state: &Value, exchange: &Exchange) -> Option<Value> {
    let (call, body) = (&exchange.call, exchange.answer.value());
    let unchanged_if = |holds: bool| holds.then(|| state.clone());
    if !exchange.answer.is_success() {
        return unchanged_if(explains_refusal(state, exchange));
    }
    if call.route == "records/count" {
        return unchanged_if(body["count"] == u64::from(!state.is_null()) || body["exact"] == false);
    }
    let Some(key) = call.query_value(KEY) else { return after_success(state, exchange) };
    let stored = json!([call.sent(), exchange.answer.status, body]);
    if is_replay(exchange) {
        return unchanged_if(same(&state["keys"][key], &stored));
    }
    let mut next = after_success(state, exchange).filter(|_| state["keys"][key].is_null())?;
    next["keys"][key] = stored;
    Some(next)
}

/// The manual lets a service refuse a write because another is under way, so most refusals prove nothing.
fn explains_refusal(state: &Value, exchange: &Exchange) -> bool {
    let (status, is_deleted) = (exchange.answer.status, state["is_deleted"] == true);
    match (exchange.call.route.as_str(), wanted_version(exchange)) {
        ("records/get", _) => status == 404 && is_deleted,
        ("records/count", _) => false,
        _ if is_replay(exchange) => true,
        ("records/update" | "records/delete", _) if status == 404 => is_deleted,
        ("records/update", Some(wanted)) if exchange.answer.value()["error"]["code"] == "version_conflict" => {
            is_deleted || state["versions"] != json!([wanted])
        }
        _ => true,
    }
}

fn after_success(state: &Value, exchange: &Exchange) -> Option<Value> {
    let (route, record) = (exchange.call.route.as_str(), result(exchange));
    if route == "records/create" {
        return state.is_null().then(|| json!({"fields": exchange.call.sent(), "versions": [1], "is_deleted": false}));
    }
    let added: &[u64] = match (route, state["is_deleted"].as_bool()?) {
        // The manual does not say whether restoring a live record is a write.
        ("records/restore", false) => &[0, 1],
        ("records/get", false) => &[0],
        ("records/restore", true) | (_, false) => &[1],
        (_, true) => return None,
    };
    let mut next = state.clone();
    merge(&mut next["fields"], &exchange.call.sent());
    let before = state["versions"].as_array()?.iter().filter_map(Value::as_u64);
    let before = before.filter(|version| wanted_version(exchange).is_none_or(|wanted| wanted == *version));
    let mut versions = Vec::from_iter(before.flat_map(|version| added.iter().map(move |added| version + added)));
    versions.dedup();
    let shown = record["version"].as_u64();
    versions.retain(|&version| match route {
        "records/get" | "records/update" if shown == Some(version) => includes(record, &next["fields"]),
        "records/get" => false,
        // A service may read the record back for its answer, after further writes.
        "records/update" => shown > Some(version),
        _ => true,
    });
    let holds = !versions.is_empty();
    merge(&mut next, &json!({"versions": versions, "is_deleted": route == "records/delete"}));
    holds.then_some(next)
}

fn wanted_version(exchange: &Exchange) -> Option<u64> {
    exchange.call.query_value("_version")?.parse().ok()
}
