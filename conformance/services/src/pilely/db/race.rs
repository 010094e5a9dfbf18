//! Generates concurrent creates, updates and deletes of keyed records, and models the effect of each on a record.

use bythebook_engine::scenario::Register;
use bythebook_engine::wire::Exchange;
use bythebook_engine::wire::json::{includes, merge, same};
use serde_json::{Value, json};

use super::RECORD;
use crate::explore::{Random, Scope, race_steps};
use crate::pilely::explore::members;

const CALLS: usize = 40;

pub const REGISTER: Register = Register { object, after };

pub fn steps(random: &mut Random, scope: &Scope) -> Vec<String> {
    let author = if members(scope).contains(&"alice") && random.chance(50) { "alice" } else { "the owner" };
    let sorts = random.pick(&[json!(["_created_at_ms"]), json!(["total", "_updated_at_ms"]), json!([])]);
    let settings = json!({"mutate_scope": "own", "sorts": sorts});
    let mut steps = vec![format!("Given a table \"race\" with total: integer, holder: text and {settings}")];
    steps.extend(scope.has("usage").then(|| "Given the owner's usage is noted".into()));
    let names = &["a", "b"][..random.between(1, 2)];
    steps.extend(names.iter().map(|name| format!("Given {author} has created \"{name}\" under the key \"{name}\"")));
    let read = |name: &str| format!("the owner calls records/get on \"{name}\" with {}", json!({"consistent": true}));
    let deletes = random.pick(&[0, 1, 3]);
    // A guess at each record's version, near enough that some conditions hold and some do not.
    let mut versions = [1, 1];
    let call = |turn: usize| {
        let which = random.between(0, names.len() - 1);
        let (name, version) = (names[which], random.between(versions[which].max(3) - 2, versions[which]));
        let (route, body) = match random.weighted(&[
            (5, "inc"),
            (4, "version"),
            (3, "claim"),
            (3, "get"),
            (deletes, "delete"),
            (1 + 2 * deletes, "create"),
        ]) {
            "get" => return read(name),
            "create" => {
                return format!(
                    "{author} calls records/create with {}",
                    json!({"key": name, "fields": {"total": turn}})
                );
            }
            "delete" => ("delete", if random.chance(50) { json!({}) } else { json!({"if_version": version}) }),
            "inc" => ("update", json!({"inc": {"total": random.between(1, 9)}})),
            "version" => ("update", json!({"fields": {"total": turn * 100}, "if_version": version})),
            _ if random.chance(60) => {
                ("update", json!({"fields": {"holder": format!("h{turn}")}, "if": {"holder": null}}))
            }
            _ => ("update", json!({"fields": {"holder": null}})),
        };
        versions[which] = if route == "delete" { 1 } else { versions[which] + usize::from(random.chance(70)) };
        format!("{} calls records/{route} on \"{name}\" with {body}", random.pick(&[author, "the owner"]))
    };
    let calls: Vec<String> = (1..=CALLS).map(call).collect();
    let reads: Vec<String> = names.iter().map(|name| read(name)).collect();
    steps.extend(race_steps(random, &calls, "200 or 404 or 409", &reads));
    if scope.has("usage") {
        steps.extend(names.iter().map(|name| format!("When the owner calls records/delete on \"{name}\"")));
        steps.push("Then the owner's usage is as noted".into());
    }
    steps
}

fn object(exchange: &Exchange) -> Option<String> {
    let (call, answer) = (&exchange.call, exchange.answer.value());
    let id = match (call.route.as_str(), exchange.answer.status) {
        ("records/create", 200) => answer["record"]["id"].as_str()?,
        ("records/create", 409) => answer["id"].as_str()?,
        ("records/get", _) if call.sent()["consistent"] != true => return None,
        ("records/get" | "records/update" | "records/delete", 200 | 404 | 409) => call.parameter(RECORD),
        _ => return None,
    };
    Some(format!("{} {} {id}", call.parameter(super::APP), call.parameter(super::TABLE)))
}

/// The state is the record, or null.
fn after(state: &Value, exchange: &Exchange) -> Option<Value> {
    let (sent, answer, status) = (exchange.call.sent(), exchange.answer.value(), exchange.answer.status);
    let (route, record) = (exchange.call.route.as_str(), &answer["record"]);
    let unchanged_if = |holds: bool| holds.then(|| state.clone());
    let has_fields = |record| sent["fields"].is_null() || includes(record, &sent["fields"]);
    match route {
        "records/create" if status == 409 => unchanged_if(!state.is_null()),
        "records/create" => (state.is_null() && record["_version"] == 1 && has_fields(record)).then(|| record.clone()),
        _ if state.is_null() => unchanged_if(status == 404),
        "records/get" => unchanged_if(includes(record, state)),
        _ if !sent["if_version"].is_null() && sent["if_version"] != state["_version"] => {
            unchanged_if(answer["code"] == "version_conflict" && answer["current_version"] == state["_version"])
        }
        _ if sent["if"].as_object().into_iter().flatten().any(|(column, value)| !same(&state[column], value)) => {
            unchanged_if(answer["code"] == "condition_failed")
        }
        "records/delete" => (status == 200).then_some(Value::Null),
        _ => {
            let mut expected = state.clone();
            merge(&mut expected, &sent["fields"]);
            for (column, amount) in sent["inc"].as_object().into_iter().flatten() {
                expected[column] = super::model::sum(&state[column], amount)?;
            }
            merge(
                &mut expected,
                &json!({"_version": state["_version"].as_u64()? + 1, "_updated_at_ms": record["_updated_at_ms"]}),
            );
            includes(record, &expected).then(|| record.clone())
        }
    }
}
