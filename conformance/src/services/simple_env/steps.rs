//! Steps that make sets, and that look at what is stored.

use std::time::Duration;

use cucumber::{given, then};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::SET;
use super::data::{Set, Sets};
use crate::call::Call;
use crate::caller::Caller;
use crate::expect::Expected;
use crate::http::excerpt;
use crate::json::{includes, same};
use crate::outcome::{Result, Stop};
use crate::stage::{Stage, World};
use crate::steps::or;

#[given(regex = r#"^a set "(\w+)"(?: owned by (\w+))?(?: holding (.+))?$"#)]
async fn a_set(world: &mut World, name: String, owner: String, values: String) -> Result {
    let owner = world.caller(or(&owner, "the owner"))?;
    let created = world.must(Call::new(owner.clone(), "create").with(&json!({"name": name}))).await?;
    let set = created.answer.value();
    let place = world
        .subject
        .service
        .place_of(set, &created.call)
        .ok_or_else(|| world.fail(&created, "a set with an id").in_set_up())?;
    world.places.insert(name.clone(), place);
    world.remembered.insert(name, set.clone());
    if !values.is_empty() {
        let body = world.render(&values).await?;
        world.must(Call::new(owner, "set").with_bytes(body.into())).await?;
    }
    // Sets made in one millisecond have no order.
    tokio::time::sleep(Duration::from_millis(2)).await;
    Ok(())
}

#[given(regex = r#"^the set's (read_group|write_group) is (?:null|"(\w+)")$"#)]
async fn the_sets_group(world: &mut World, setting: String, group: String) -> Result {
    let id = if group.is_empty() { None } else { Some(world.group(&group)?) };
    world.must(Call::by_owner(&format!("{setting}/set")).with(&json!({"group": id}))).await.map(drop)
}

#[then(regex = r#"^the set(?: ("\w+"))? holds (.+)$"#)]
async fn the_set_holds(world: &mut World, name: String, values: String) -> Result {
    let wanted = world.render_json(&values).await?;
    let place = if name.is_empty() { world.place.clone() } else { world.place_named(&name).await? };
    let outcome = require_values(world, Call::by_owner("get").at(&place), &wanted).await;
    world.blame_last_call(outcome)
}

/// Each of the owner's sets is as the successes so far left it, and there is no other.
#[then("no set has changed otherwise")]
async fn nothing_else(world: &mut World) -> Result {
    let outcome = compare_sets(world).await;
    world.blame_last_call(outcome)
}

async fn compare_sets(stage: &mut Stage) -> Result {
    let mut known = stage.data::<Sets>()?.0.clone();
    known.retain(|_, set| set.owner == Caller::owner());
    for (id, set) in &known {
        require_values(stage, Call::by_owner("get").on(SET, id), &set.values).await?;
    }
    // An account in real use lists other sets too.
    if stage.session.target.ready_made.is_some() { Ok(()) } else { compare_list(stage, &known).await }
}

async fn compare_list(stage: &mut Stage, known: &IndexMap<String, Set>) -> Result {
    let listed = stage.walk(Call::by_owner("list")).await.map_err(Stop::in_set_up)?;
    let is_listed =
        |(id, set): (&String, &Set)| listed.items.iter().any(|item| item["id"] == *id && includes(item, &set.groups));
    if listed.items.len() != known.len() || !known.iter().all(is_listed) {
        let wanted: Value = known.iter().map(|(id, set)| (id.as_str(), set.groups.clone())).collect();
        return Err(stage.fail(listed.first_page(), format!("these sets and groups: {}", excerpt(&wanted.to_string()))));
    }
    Ok(())
}

async fn require_values(stage: &mut Stage, get: Call, wanted: &Value) -> Result {
    let exchange = stage.send(get).await?;
    stage.assert(&exchange, &Expected::success())?;
    if same(exchange.answer.value(), wanted) {
        Ok(())
    } else {
        Err(stage.fail(&exchange, excerpt(&wanted.to_string())))
    }
}
