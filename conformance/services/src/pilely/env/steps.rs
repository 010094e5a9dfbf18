//! Steps that make sets, and that look at what is stored.

use std::time::Duration;

use bythebook_engine::contract::{Expected, Result, Stop};
use bythebook_engine::scenario::Steps;
use bythebook_engine::scenario::steps::or;
use bythebook_engine::wire::json::{includes, same};
use bythebook_engine::wire::{Call, PathParams, excerpt};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::data::Set;
use super::{SET, SimpleEnv, World};
use crate::platform::account_steps::person;
use crate::platform::accounts;
use crate::platform::identity::{by_owner, the_owner};

pub fn register(steps: &mut Steps<SimpleEnv>) {
    steps.given(r#"a set "(\w+)"(?: owned by (\w+))?(?: holding (.+))?"#, a_set);
    steps.given(r#"the set's (read_group|write_group) is (?:null|"(\w+)")"#, the_sets_group);
    steps.then(r#"the set(?: ("\w+"))? holds (.+)"#, the_set_holds);
    steps.then("no set has changed otherwise", nothing_else);
    steps.then(r"(the owner|\w+)'s usage is the sum of their sets", usage_is_the_sum);
}

async fn a_set(world: &mut World, name: String, owner: String, values: String) -> Result {
    let owner = world.caller(or(&owner, "the owner"))?;
    let created = world.must(Call::new(owner.clone(), "create").with(&json!({"name": name}))).await?;
    let set = created.answer.value();
    let params = set["id"]
        .as_str()
        .map(|id| PathParams::from([(SET.into(), id.into())]))
        .ok_or_else(|| world.fail(&created, "a set with an id").in_set_up())?;
    world.variables.named_params.insert(name.clone(), params);
    world.variables.values.insert(name, set.clone());
    if !values.is_empty() {
        let body = world.render(&values).await?;
        world.must(Call::new(owner, "set").with_bytes(body.into())).await?;
    }
    // Sets that are created in the same millisecond have no defined order.
    tokio::time::sleep(Duration::from_millis(2)).await;
    Ok(())
}

async fn the_sets_group(world: &mut World, setting: String, group: String) -> Result {
    let id = if group.is_empty() { None } else { Some(accounts::group(world, &group)?) };
    world.must(by_owner(&format!("{setting}/set")).with(&json!({"group": id}))).await.map(drop)
}

async fn the_set_holds(world: &mut World, name: String, values: String) -> Result {
    let wanted = world.render_json(&values).await?;
    let params = if name.is_empty() { world.variables.params.clone() } else { world.params_named(&name).await? };
    let outcome = require_values(world, by_owner("get").at(&params), &wanted).await;
    world.blame_last_call(outcome)
}

async fn usage_is_the_sum(world: &mut World, who: String) -> Result {
    let listed = world.walk(Call::new(world.caller(&who)?, "list")).await.map_err(Stop::in_set_up)?;
    let sum: u64 = listed.items.iter().filter_map(|item| item["stored_bytes"].as_u64()).sum();
    let name = person(&who)?;
    let check = async |world: &mut World| match accounts::usage(world, &name).await? {
        usage if usage == sum => Ok(()),
        usage => {
            Err(world.fail_on(None, format!("a usage of {sum}, which the listed sets add up to"), &usage.to_string()))
        }
    };
    world.poll(world.session.read_wait(), check).await?;
    world.evidence.asserted();
    Ok(())
}

/// Checks that each set matches the successful writes, and that the owner has no other.
async fn nothing_else(world: &mut World) -> Result {
    let outcome = compare_sets(world).await;
    world.blame_last_call(outcome)
}

async fn compare_sets(world: &mut World) -> Result {
    let mut known = world.state.0.clone();
    for (id, set) in &known {
        require_values(world, Call::new(set.owner.clone(), "get").on(SET, id), &set.values).await?;
    }
    known.retain(|_, set| set.owner == the_owner());
    // A ready-made account may own sets that the scenario did not create, so its list is not compared.
    if world.session.target.ready_made.is_some() { Ok(()) } else { compare_list(world, &known).await }
}

async fn compare_list(world: &mut World, known: &IndexMap<String, Set>) -> Result {
    let listed = world.walk(by_owner("list")).await.map_err(Stop::in_set_up)?;
    let is_listed =
        |(id, set): (&String, &Set)| listed.items.iter().any(|item| item["id"] == *id && includes(item, &set.groups));
    if listed.items.len() != known.len() || !known.iter().all(is_listed) {
        let wanted: Value = known.iter().map(|(id, set)| (id.as_str(), set.groups.clone())).collect();
        return Err(world.fail(listed.first_page(), format!("these sets and groups: {}", excerpt(&wanted.to_string()))));
    }
    Ok(())
}

async fn require_values(world: &mut World, get: Call, wanted: &Value) -> Result {
    let exchange = world.send(get).await?;
    world.evidence.assert(&exchange, &Expected::success())?;
    if same(exchange.answer.value(), wanted) {
        Ok(())
    } else {
        Err(world.fail(&exchange, excerpt(&wanted.to_string())))
    }
}
