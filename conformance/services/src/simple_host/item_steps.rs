//! Steps on the items of a list: what they hold, who sent them, their versions, and writes that are repeated.

use bythebook_engine::contract::Result;
use bythebook_engine::scenario::Steps;
use bythebook_engine::wire::json::{self, items, plain, text};
use bythebook_engine::wire::{Call, excerpt};
use serde_json::{Value, json};

use super::data_steps::read;
use super::{STAMPS, SimpleHost, World};

pub fn register(steps: &mut Steps<SimpleHost>) {
    steps.then(r"the (walk|answer) lists (\{.*)", lists);
    steps.then(r"the (walk|answer) names the senders (\{.*)", names_senders);
    steps.given(r#""(\w+)" on (.+) is at the version "(\w+)""#, is_at_version);
    steps.when("a call that is refused for its key is repeated without it", repeats_without_key);
}

/// `wanted` has the data of each item under the item's name. Only a walk has an order.
async fn lists(world: &mut World, source: String, wanted: String) -> Result {
    let (found, wanted) = (items_of(world, &source).await?, world.render_json(&wanted).await?);
    let (page, wanted) = (world.exchanges.last()?, Vec::from_iter(wanted.as_object().into_iter().flatten()));
    let mut firsts = Vec::new();
    for (name, _) in &wanted {
        firsts.push(world.required(name).await?);
    }
    let ids_of = |items: &[Value]| Vec::from_iter(items.iter().map(|item| item["id"].clone()));
    let (ids, wanted_ids) = (ids_of(&found), ids_of(&firsts));
    if if source == "walk" { ids != wanted_ids } else { !json::same_in_any_order(&ids, &wanted_ids) } {
        let names = Vec::from_iter(wanted.iter().map(|(name, _)| name.as_str()));
        let expected = format!("the items {names:?}, with the ids {}", json!(wanted_ids));
        return Err(world.fail_on(Some(&page), expected, &json!(found).to_string()));
    }
    for ((name, data), first) in wanted.into_iter().zip(&firsts) {
        let item = with_id(&found, &first["id"]);
        let expected = match moved_stamp(first, item) {
            Some(stamp) => format!("{name} with {stamp} as it was first answered"),
            None if has_data(item, data) => continue,
            None => format!("{name} with the data {}", excerpt(&data.to_string())),
        };
        return Err(world.fail_on(Some(&page), expected, &item.to_string()));
    }
    world.evidence.asserted();
    Ok(())
}

/// The manual gives no shape for `by`, so it only has to mention the address.
async fn names_senders(world: &mut World, source: String, senders: String) -> Result {
    let (found, senders) = (items_of(world, &source).await?, world.render_json(&senders).await?);
    for (name, address) in senders.as_object().into_iter().flatten() {
        let item = with_id(&found, &world.required(&format!("{name}.id")).await?);
        if !plain(&item["by"]).contains(text(address)) {
            let page = world.exchanges.last()?;
            return Err(world.fail_on(Some(&page), format!("{name} with {address} in `by`"), &item.to_string()));
        }
    }
    world.evidence.asserted();
    Ok(())
}

/// Reads the board, as the manual gives no body for the answer to a change.
async fn is_at_version(world: &mut World, name: String, site: String, variable: String) -> Result {
    let call = world.call(&format!("the owner calls data/get on {site} and \"{name}\""), None).await?;
    let (board, id) = (read(world, call).await?, world.required(&format!("{name}.id")).await?);
    let version = with_id(items(&board.answer.value()["items"]), &id).get("version").cloned();
    let version = version.ok_or_else(|| world.fail(&board, format!("the item {id}, with a `version`")))?;
    world.variables.values.insert(variable, version);
    Ok(())
}

/// Whether one person's keys are separate on each site is open. After this step, the write was made either way.
async fn repeats_without_key(world: &mut World) -> Result {
    let first = world.exchanges.last()?;
    if first.answer.value()["code"] == "idempotency_key_reused" {
        let second = world.send(Call::clone(&first.call).with_header("Idempotency-Key", "")).await?;
        world.exchanges.set_last(&second);
    }
    Ok(())
}

async fn items_of(world: &mut World, source: &str) -> Result<Vec<Value>> {
    Ok(items(&world.required(&format!("{source}.items")).await?).to_vec())
}

fn with_id<'a>(items: &'a [Value], id: &Value) -> &'a Value {
    items.iter().find(|item| item["id"] == *id).unwrap_or(&Value::Null)
}

/// A stamp counts only if `wanted` has it, as lists that are not private may have stamps too.
pub fn has_data(item: &Value, wanted: &Value) -> bool {
    let fields = item["data"].as_object().into_iter().flatten();
    let counted = fields.filter(|(key, _)| !STAMPS.contains(&key.as_str()) || wanted.get(key).is_some());
    item["data"].is_object() && json::same(&counted.map(|(key, value)| (key, value.clone())).collect(), wanted)
}

/// The place of a value that never changes, if both answers show it and it differs.
fn moved_stamp(first: &Value, item: &Value) -> Option<&'static str> {
    let shown = |answer, key: &str| json::at(answer, key).filter(|value| !value.is_null() && *value != "").cloned();
    let has_moved = |key: &&str| shown(first, key).zip(shown(item, key)).is_some_and(|(was, is)| was != is);
    ["created_at", "data._submitted_at", "data._submitted_by"].into_iter().find(has_moved)
}
