//! Steps that check the records or the count that a caller gets across all pages. They poll, because lists may lag.

use bythebook_engine::contract::{Expected, Result, Stop};
use bythebook_engine::scenario::steps::listed;
use bythebook_engine::scenario::{Steps, Walk};
use bythebook_engine::wire::json::{items, text};
use bythebook_engine::wire::{Call, PathParams, excerpt};
use serde_json::{Value, json};

use super::data::Table;
use super::{APP, SimpleDb, TABLE_WORDS, World};

pub fn register(steps: &mut Steps<SimpleDb>) {
    let from_and_with = format!(r"(?: from ({TABLE_WORDS}))?(?: with (\{{.*))?");
    steps.then(&[r"([^{$]+?) lists (.+?)( in this order)?", &from_and_with].concat(), lists);
    steps.then(&[r"([^{$]+?) counts (\d+|\$\{.+?\})", &from_and_with].concat(), counts);
    steps.given(r#"the lists(?: of ("\w+"))? have caught up"#, lists_caught_up);
}

async fn lists(
    world: &mut World,
    caller: String,
    wanted: String,
    ordered: String,
    table: String,
    request: String,
) -> Result {
    let call = prepare(world, &caller, &table, &request).await?;
    let known = known_table(world, &call.params)?;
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
        .poll(bound, async |world| {
            let walk = world.ordered_walk(call.clone()).await?;
            let found: Vec<&str> = walk.items.iter().map(|record| text(&record["id"])).collect();
            let holds = match count {
                Some(count) => found.len() == count,
                None if ordered.is_empty() => {
                    found.len() == ids.len() && ids.iter().all(|id| found.contains(&id.as_str()))
                }
                None => found == ids,
            };
            if !holds {
                return Err(world.fail_on(
                    Some(walk.first_page()),
                    format!("a walk of {wanted}{ordered}"),
                    &names(world, &found),
                ));
            }
            require_current(world, &known, &walk)?;
            world.exchanges.set_last(walk.first_page());
            world.evidence.note_answer(walk.first_page(), true);
            world.variables.values.insert("walk".into(), json!({"records": walk.items}));
            world.evidence.assert(walk.first_page(), &Expected::success())
        })
        .await
}

async fn counts(world: &mut World, caller: String, wanted: String, table: String, request: String) -> Result {
    let wanted = world.render_number(&wanted).await?;
    let call = prepare(world, &caller, &table, &request).await?;
    let mut request = call.sent();
    request["count"] = true.into();
    let call = call.with(&request);
    let bound = world.lag_left();
    world
        .poll(bound, async |world| {
            let walk = world.walk(call.clone()).await?;
            let total: u64 = walk.pages.iter().filter_map(|part| part.answer.value()["count"].as_u64()).sum();
            if total != wanted {
                return Err(world.fail_on(
                    Some(walk.first_page()),
                    format!("parts that add up to {wanted}"),
                    &total.to_string(),
                ));
            }
            world.exchanges.set_last(walk.first_page());
            world.evidence.note_answer(walk.first_page(), true);
            world.evidence.assert(walk.first_page(), &Expected::success())
        })
        .await
}

async fn lists_caught_up(world: &mut World, table: String) -> Result {
    let params = world.params_named_or_current(&table).await?;
    let known = known_table(world, &params)?;
    let sorts = items(&known.settings["sorts"]);
    let mut orders: Vec<Value> = sorts
        .iter()
        .filter(|sort| sort["state"] == "ready")
        .map(|sort| json!({"sort": {"by": sort["by"], "dir": "desc"}}))
        .collect();
    orders.extend(sorts.is_empty().then(|| json!({})));
    for order in orders {
        catch_up(world, &params, &order).await.map_err(Stop::in_set_up)?;
    }
    Ok(())
}

/// Waits until the owner's list, in the order that `request` asks for, shows exactly what was written.
pub async fn catch_up(world: &mut World, params: &PathParams, request: &Value) -> Result {
    let known = known_table(world, params)?;
    let order: Value = ["sort", "order"].into_iter().filter_map(|key| Some((key, request.get(key)?.clone()))).collect();
    if known.caught_up.contains(&order.to_string()) {
        return Ok(());
    }
    let owner = world.state.apps[&params[APP]].owner.clone();
    let call = Call::new(owner, "records/list").at(params).with(&order);
    world
        .poll(world.lag_left(), async |world| {
            let walk = world.walk(call.clone()).await?;
            require_current(world, &known, &walk)?;
            if walk.items.len() == known.records.len() {
                return Ok(());
            }
            let expected = format!("a walk of all {} records that were written", known.records.len());
            Err(world.fail_on(Some(walk.first_page()), expected, &format!("{} records", walk.items.len())))
        })
        .await?;
    world.state.table_mut(params).map(|table| table.caught_up.insert(order.to_string()));
    Ok(())
}

/// Builds the list call, after waiting until the owner's list shows every write. Before that, a missing record proves
/// nothing.
async fn prepare(world: &mut World, caller: &str, table: &str, request: &str) -> Result<Call> {
    let params = world.params_named_or_current(table).await?;
    let request = world.render_object(request).await?;
    catch_up(world, &params, &request).await.map_err(Stop::in_set_up)?;
    Ok(Call::new(world.caller(caller)?, "records/list").at(&params).with(&request))
}

fn known_table(world: &mut World, params: &PathParams) -> Result<Table> {
    world.state.table(params).cloned().ok_or_else(|| Stop::script("no step has made that table"))
}

fn require_current(world: &World, known: &Table, walk: &Walk) -> Result {
    let Some(odd) = walk.items.iter().find(|record| !known.is_current(record)) else { return Ok(()) };
    let expected = match known.records.get(text(&odd["id"])) {
        Some(record) => format!("the record as last written: {}", excerpt(&record.to_string())),
        None => "no record but those that were created and not deleted".into(),
    };
    Err(world.fail_on(Some(walk.first_page()), expected, &odd.to_string()))
}

fn id_of(world: &World, name: &str) -> Result<String> {
    let id = world.variables.values.get(name).and_then(|record| record["id"].as_str());
    id.map(str::to_owned).ok_or_else(|| Stop::script(format!("no step has named a record `{name}`")))
}

fn names(world: &World, ids: &[&str]) -> String {
    let name = |id: &&str| {
        world
            .variables
            .values
            .iter()
            .find(|(_, record)| record["id"] == **id)
            .map_or(id.to_string(), |(name, _)| name.clone())
    };
    format!("{} records: {}", ids.len(), ids.iter().map(name).collect::<Vec<_>>().join(", "))
}
