//! The step that compares everything that is stored with the writes that have succeeded.

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::scenario::Steps;
use bythebook_engine::wire::json::{self, items, text};
use bythebook_engine::wire::{Call, excerpt};
use serde_json::{Value, json};

use super::data::Database;
use super::list_steps::catch_up;
use super::record_steps::consistent_get;
use super::{APP, RECORD, SimpleDb, TABLE, World};

pub fn register(steps: &mut Steps<SimpleDb>) {
    steps.then("nothing else was written", nothing_else);
}

/// Checks that every table and record matches the successful writes, and that no other exists.
async fn nothing_else(world: &mut World) -> Result {
    for (app, database) in world.state.apps.clone() {
        let outcome = compare_database(world, &app, &database).await;
        world.blame_last_call(outcome)?;
    }
    Ok(())
}

async fn compare_database(world: &mut World, app: &str, database: &Database) -> Result {
    let by_owner = |route| Call::new(database.owner.clone(), route).on(APP, app);
    let listed = world.walk(by_owner("tables/list")).await.map_err(Stop::in_set_up)?;
    if let Some(extra) = listed.items.iter().find(|table| !database.tables.contains_key(text(&table["name"]))) {
        return Err(world.fail_on(
            Some(listed.first_page()),
            "no table but those that were created".into(),
            &extra.to_string(),
        ));
    }
    for (name, table) in &database.tables {
        let now = listed.items.iter().find(|listed| listed["name"] == *name).unwrap_or(&Value::Null);
        if now.is_null()
            || !(table.settings.is_null() || json::same(&settable_parts(now), &settable_parts(&table.settings)))
        {
            return Err(world.fail_on(
                Some(listed.first_page()),
                format!("the table as last set: {}", table.settings),
                &now.to_string(),
            ));
        }
        let on_table = |route| by_owner(route).on(TABLE, name);
        let gets = table.records.keys().map(|id| consistent_get(on_table("records/get").on(RECORD, id))).collect();
        for (exchange, known) in world.send_all(gets, 8).await?.iter().zip(table.records.values()) {
            if !table.is_current(&exchange.answer.value()["record"]) {
                return Err(
                    world.fail(exchange, format!("the record as last written: {}", excerpt(&known.to_string())))
                );
            }
        }
        let ready = items(&now["sorts"]).iter().find(|sort| sort["state"] == "ready");
        if ready.is_none() && !items(&now["sorts"]).is_empty() {
            continue;
        }
        // A list may lag. It only proves that there is no stray record once it shows a record that was written later.
        let later = world.must(on_table("records/create").with(&json!({}))).await?;
        let order = ready.map_or(json!({}), |sort| json!({"sort": {"by": sort["by"], "dir": "desc"}}));
        catch_up(world, &later.call.params, &order).await?;
        world.must(on_table("records/delete").on(RECORD, text(&later.answer.value()["record"]["id"]))).await?;
    }
    Ok(())
}

/// The parts of a table that calls can set. A sort's state is left out, because it changes by itself.
fn settable_parts(table: &Value) -> Value {
    let mut table = table.clone();
    let sorts: Value = items(&table["sorts"]).iter().map(|sort| sort["by"].clone()).collect();
    json::merge(&mut table, &json!({"sorts": sorts, "created_at_ms": null}));
    table
}
