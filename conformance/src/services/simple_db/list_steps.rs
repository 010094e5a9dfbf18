//! Steps about what a caller's whole walk, or whole count, comes to. They poll, since lists may lag.

use cucumber::{given, then};
use serde_json::{Value, json};

use super::APP;
use super::data::{Databases, Table};
use crate::call::{Call, Place};
use crate::expect::Expected;
use crate::json::{items, text};
use crate::outcome::{Result, Stop};
use crate::stage::{Stage, Walk, World};
use crate::steps::listed;

#[then(regex = r#"^([^{$]+?) lists (.+?)( in this order)?(?: from ("\w+"))?(?: with (\{.*))?$"#)]
async fn lists(
    world: &mut World,
    caller: String,
    wanted: String,
    ordered: String,
    table: String,
    request: String,
) -> Result {
    let call = prepare(world, &caller, &table, &request).await?;
    let known = known_table(world, &call.place)?;
    let count = match wanted.strip_suffix(" records").or(wanted.strip_suffix(" record")) {
        Some(count) if count != "every" => Some(world.render_number(count).await? as usize),
        _ => None,
    };
    let ids: Vec<String> = match wanted.as_str() {
        "every record" => known.records.keys().cloned().collect(),
        _ if wanted == "nothing" || count.is_some() => Vec::new(),
        names => listed(names).map(|name| id_of(world, name)).collect::<Result<_>>()?,
    };
    let bound = world.lag_left();
    world
        .poll(bound, async |stage| {
            let walk = stage.ordered_walk(call.clone()).await?;
            let found: Vec<&str> = walk.items.iter().map(|record| text(&record["id"])).collect();
            let holds = match count {
                Some(count) => found.len() == count,
                None if ordered.is_empty() => {
                    found.len() == ids.len() && ids.iter().all(|id| found.contains(&id.as_str()))
                }
                None => found == ids,
            };
            if !holds {
                return Err(stage.fail_on(
                    Some(walk.first_page()),
                    format!("a walk of {wanted}{ordered}"),
                    &names(stage, &found),
                ));
            }
            require_current(stage, &known, &walk)?;
            stage.set_last(walk.first_page());
            stage.note_answer(walk.first_page(), true);
            stage.remembered.insert("walk".into(), json!({"records": walk.items}));
            stage.assert(walk.first_page(), &Expected::success())
        })
        .await
}

#[then(regex = r#"^([^{$]+?) counts (\d+|\$\{.+?\})(?: from ("\w+"))?(?: with (\{.*))?$"#)]
async fn counts(world: &mut World, caller: String, wanted: String, table: String, request: String) -> Result {
    let wanted = world.render_number(&wanted).await?;
    let call = prepare(world, &caller, &table, &request).await?;
    let mut request = call.sent();
    request["count"] = true.into();
    let call = call.with(&request);
    let bound = world.lag_left();
    world
        .poll(bound, async |stage| {
            let walk = stage.walk(call.clone()).await?;
            let total: u64 = walk.pages.iter().filter_map(|part| part.answer.value()["count"].as_u64()).sum();
            if total != wanted {
                return Err(stage.fail_on(
                    Some(walk.first_page()),
                    format!("parts that add up to {wanted}"),
                    &total.to_string(),
                ));
            }
            stage.set_last(walk.first_page());
            stage.note_answer(walk.first_page(), true);
            stage.assert(walk.first_page(), &Expected::success())
        })
        .await
}

#[given(regex = r#"^the lists(?: of ("\w+"))? have caught up$"#)]
async fn lists_caught_up(world: &mut World, table: String) -> Result {
    let place = world.place_named_or_current(&table).await?;
    let known = known_table(world, &place)?;
    let sorts = items(&known.settings["sorts"]);
    let mut orders: Vec<Value> = sorts
        .iter()
        .filter(|sort| sort["state"] == "ready")
        .map(|sort| json!({"sort": {"by": sort["by"], "dir": "desc"}}))
        .collect();
    orders.extend(sorts.is_empty().then(|| json!({})));
    for order in orders {
        catch_up(world, &place, &order).await.map_err(Stop::in_set_up)?;
    }
    Ok(())
}

/// Waits until the owner's list, in the order that `request` asks for, shows exactly what was written.
pub async fn catch_up(stage: &mut Stage, place: &Place, request: &Value) -> Result {
    let known = known_table(stage, place)?;
    let order: Value = ["sort", "order"].into_iter().filter_map(|key| Some((key, request.get(key)?.clone()))).collect();
    if known.caught_up.contains(&order.to_string()) {
        return Ok(());
    }
    let owner = stage.data::<Databases>()?.0[&place[APP]].owner.clone();
    let call = Call::new(owner, "records/list").at(place).with(&order);
    stage
        .poll(stage.lag_left(), async |stage| {
            let walk = stage.walk(call.clone()).await?;
            require_current(stage, &known, &walk)?;
            if walk.items.len() == known.records.len() {
                return Ok(());
            }
            let expected = format!("a walk of all {} records that were written", known.records.len());
            Err(stage.fail_on(Some(walk.first_page()), expected, &format!("{} records", walk.items.len())))
        })
        .await?;
    stage.data::<Databases>()?.table_mut(place).map(|table| table.caught_up.insert(order.to_string()));
    Ok(())
}

/// A record missing from a list proves nothing until the owner's list has shown it.
async fn prepare(stage: &mut Stage, caller: &str, table: &str, request: &str) -> Result<Call> {
    let place = stage.place_named_or_current(table).await?;
    let request = stage.render_object(request).await?;
    catch_up(stage, &place, &request).await.map_err(Stop::in_set_up)?;
    Ok(Call::new(stage.caller(caller)?, "records/list").at(&place).with(&request))
}

fn known_table(stage: &mut Stage, place: &Place) -> Result<Table> {
    stage.data::<Databases>()?.table(place).cloned().ok_or_else(|| Stop::trouble("no step has made that table"))
}

fn require_current(stage: &Stage, known: &Table, walk: &Walk) -> Result {
    let Some(odd) = walk.items.iter().find(|record| !known.is_current(record)) else { return Ok(()) };
    let expected = match known.records.get(text(&odd["id"])) {
        Some(record) => format!("the record as last written: {}", crate::http::excerpt(&record.to_string())),
        None => "no record but those that were created and not deleted".into(),
    };
    Err(stage.fail_on(Some(walk.first_page()), expected, &odd.to_string()))
}

fn id_of(stage: &Stage, name: &str) -> Result<String> {
    let id = stage.remembered.get(name).and_then(|record| record["id"].as_str());
    id.map(str::to_owned).ok_or_else(|| Stop::trouble(format!("no step has named a record `{name}`")))
}

fn names(stage: &Stage, ids: &[&str]) -> String {
    let name = |id: &&str| {
        stage
            .remembered
            .iter()
            .find(|(_, record)| record["id"] == **id)
            .map_or(id.to_string(), |(name, _)| name.clone())
    };
    format!("{} records: {}", ids.len(), ids.iter().map(name).collect::<Vec<_>>().join(", "))
}
