//! How the state, a Personal record and a list behave when they take one call at a time.

use bythebook_engine::scenario::Register;
use bythebook_engine::wire::Exchange;
use bythebook_engine::wire::json::{items, parts, plain, same};
use serde_json::{Value, json};

use super::item_steps::has_data;
use super::model::ops::{merged, patched};
use super::{ID, NAME, SITE};

pub const REGISTER: Register = Register { object, after };

fn object(exchange: &Exchange) -> Option<String> {
    let (call, answer) = (&exchange.call, exchange.answer.value());
    let (site, name) = (call.parameter(SITE), call.parameter(NAME));
    match call.route.as_str() {
        // The first call with the key is still under way, which says nothing of the data.
        _ if answer["code"] == "idempotency_in_progress" => None,
        "state/get" | "state/put" | "state/patch" => Some(site.into()),
        _ if is_on_a_document(exchange) => Some(format!("{site} {name} {}", call.caller.phrase)),
        "data/declare" | "data/get" | "data/add" | "collections/update" => Some(format!("{site} {name}")),
        route => route.starts_with("items/").then(|| format!("{site} {name}")),
    }
}

fn is_on_a_document(exchange: &Exchange) -> bool {
    match exchange.call.route.as_str() {
        "data/get" => exchange.answer.value()["kind"] == "mine",
        route => route.starts_with("state/") || ["data/put", "data/patch"].contains(&route),
    }
}

/// For each `Idempotency-Key` of a saved write, the state's `keys` has the id that the write was answered.
fn after(state: &Value, exchange: &Exchange) -> Option<Value> {
    let (call, answer) = (&exchange.call, exchange.answer.value());
    let key = call.header("Idempotency-Key").map(|key| format!("{} {key}", call.caller.phrase));
    let is_replay = exchange.answer.header("idempotent-replayed") == Some("true");
    if let Some(id) = key.as_ref().and_then(|key| state["keys"].get(key)) {
        let is_current = || parts(answer).into_iter().any(|part| same(part, &state["document"]));
        let is_right = if is_on_a_document(exchange) { is_current() } else { answer["id"] == *id };
        return (is_replay && is_right).then(|| state.clone());
    }
    let mut next =
        if is_on_a_document(exchange) { document_after(state, exchange) } else { list_after(state, exchange) }?;
    if let Some(key) = key.filter(|_| exchange.answer.is_success()) {
        next["keys"][key] = answer["id"].clone();
    }
    (!is_replay).then_some(next)
}

/// The state has the `document`, and its `etag` from the first read after a write.
fn document_after(state: &Value, exchange: &Exchange) -> Option<Value> {
    let (call, answer, mut next) = (&exchange.call, exchange.answer.value(), state.clone());
    let is_stale = call.header("If-Match").is_some_and(|etag| state["etag"] != etag);
    if is_stale || !exchange.answer.is_success() {
        return (is_stale && !exchange.answer.is_success()).then_some(next);
    }
    next["document"] = match call.route.as_str() {
        "data/get" => return same(&answer["data"], &state["document"]).then_some(next),
        "state/get" => {
            if state["etag"].is_null() {
                next["etag"] = exchange.answer.header("etag").into();
            }
            return same(answer, &state["document"]).then_some(next);
        }
        "state/put" | "data/put" => call.sent(),
        _ => patched(&state["document"], &call.sent())?,
    };
    next["etag"] = Value::Null;
    Some(next)
}

/// The state has `one_per_person`, and `items` by their ids: each with its `data`, its `mailbox`, whether it is
/// `live`, and the versions that it was changed `from`.
fn list_after(state: &Value, exchange: &Exchange) -> Option<Value> {
    let (call, answer, mut next) = (&exchange.call, exchange.answer.value(), state.clone());
    let (is_success, id) = (exchange.answer.is_success(), call.parameter(ID));
    let live = || state["items"].as_object().into_iter().flatten().filter(|(_, item)| item["live"] == true);
    let mailbox = call.caller.phrase.split('+').next()?;
    let has_entry = state["one_per_person"] == true && live().any(|(_, item)| item["mailbox"] == mailbox);
    let (item, version) = (&state["items"][id], call.header("If-Match"));
    let is_possible = match call.route.as_str() {
        "data/declare" => {
            next["one_per_person"] = call.sent()["one_per_person"].clone();
            true
        }
        "data/get" => {
            let listed = items(&answer["items"]);
            let is_listed = |id, data| listed.iter().any(|item| plain(&item["id"]) == id && has_data(item, data));
            listed.len() == live().count() && live().all(|(id, item)| is_listed(id.as_str(), &item["data"]))
        }
        "data/add" if is_success => {
            next["items"][plain(&answer["id"])] = json!({"data": call.sent(), "mailbox": mailbox, "live": true});
            !has_entry
        }
        "data/add" => has_entry && answer["code"] == "one_per_person",
        // A second withdrawal or undo that overlaps the first may succeed too.
        "items/delete" | "items/undo" if is_success => {
            let is_undo = call.route == "items/undo";
            next["items"][id]["live"] = is_undo.into();
            !is_undo || item["live"] == true || !has_entry
        }
        "items/undo" => item["live"] == true || has_entry,
        _ if item["live"] != true => !is_success,
        _ if version.is_some_and(|version| item["from"][version] == true) => {
            answer["code"] == "version_conflict" && has_data(&answer["item"], &item["data"])
        }
        _ => {
            next["items"][id]["data"] = merged(&item["data"], &call.sent())?;
            if let Some(version) = version {
                next["items"][id]["from"][version] = true.into();
            }
            is_success
        }
    };
    is_possible.then_some(next)
}
