//! Steps that make records, and that look at what is stored.

use std::time::Duration;

use cucumber::gherkin::Step;
use cucumber::{given, then, when};
use serde_json::{Value, json};

use super::data::{Database, Databases};
use super::list_steps::catch_up;
use super::{APP, RECORD, TABLE};
use crate::call::{Call, Place};
use crate::expect::Expected;
use crate::json::{self, items, text};
use crate::outcome::{Result, Stop};
use crate::stage::{Stage, World};
use crate::steps::or;

#[given(regex = r#"^(.+?) has created "(\w+)"(?: in ("\w+"))?(?: under the key "([^"]+)")?(?: with (\{.*|\$.*))?$"#)]
async fn has_created(
    world: &mut World,
    caller: String,
    name: String,
    table: String,
    key: String,
    fields: String,
) -> Result {
    let mut request = json!({"fields": world.render_object(&fields).await?});
    if !key.is_empty() {
        request["key"] = world.render_quoted(&key).await?.into();
    }
    let place = world.place_named_or_current(&table).await?;
    create(world, &caller, &name, &place, &request).await
}

/// The first column names each record, a column `by` its submitter, and an empty cell is left out.
#[given(regex = r#"^these records(?: in ("\w+"))?:$"#)]
async fn these_records(world: &mut World, step: &Step, table: String) -> Result {
    let (header, rows) = step
        .table()
        .and_then(|table| table.rows.split_first())
        .ok_or_else(|| Stop::trouble("the step needs a table"))?;
    let place = world.place_named_or_current(&table).await?;
    for row in rows {
        let (mut caller, mut fields) = ("the owner", json!({}));
        for (column, cell) in header.iter().zip(row).skip(1).filter(|(_, cell)| !cell.is_empty()) {
            if column == "by" {
                caller = cell;
            } else {
                fields[column] = world.render_json(cell).await?;
            }
        }
        create(world, caller, &row[0], &place, &json!({"fields": fields})).await?;
    }
    Ok(())
}

#[given(regex = r#"^(.+?) has created (\d+|\$\{.+?\}) records(?: in ("\w+"))?(?: with (\{.*))?$"#)]
async fn has_created_many(world: &mut World, caller: String, count: String, table: String, fields: String) -> Result {
    let on = if table.is_empty() { table } else { format!(" on {table}") };
    let calls = world
        .numbered_calls(
            &count,
            &format!(r#"{caller} calls records/create{on} with {{"fields": {} }}"#, or(&fields, "{}")),
        )
        .await?;
    world.must_all(calls).await
}

#[then(regex = r#"^the record ("\w+") (?:has (.+)|is gone)$"#)]
async fn the_record(world: &mut World, name: String, pattern: String) -> Result {
    let place = world.place_named(&name).await?;
    let exchange = world.send(consistent_get(Call::by_owner("records/get").at(&place))).await?;
    let outcome = if pattern.is_empty() {
        world.assert(&exchange, &Expected::status(404))
    } else {
        let pattern = world.render_json(&pattern).await?;
        let holds = json::includes(&exchange.answer.value()["record"], &pattern);
        if holds {
            world.assert(&exchange, &Expected::success())
        } else {
            Err(world.fail(&exchange, format!("a record with {}", crate::http::excerpt(&pattern.to_string()))))
        }
    };
    world.blame_last_call(outcome)
}

/// Every table and record is as the successes so far left it, and there is no other.
#[then("nothing else was written")]
async fn nothing_else(world: &mut World) -> Result {
    for (app, database) in world.data::<Databases>()?.0.clone() {
        let outcome = compare_database(world, &app, &database).await;
        world.blame_last_call(outcome)?;
    }
    Ok(())
}

/// The manual's loop, by several writers in lockstep so that every round is a race.
#[when(
    regex = r#"^(.+) runs (\d+) compare-and-set loops at once on ("\w+"), each adding 1 to (\w+) while it is below (\d+)$"#
)]
async fn compare_and_set(
    world: &mut World,
    caller: String,
    loops: usize,
    name: String,
    column: String,
    ceiling: i64,
) -> Result {
    let place = world.place_named(&name).await?;
    let caller = world.caller(&caller)?;
    let call = |route| Call::new(caller.clone(), route).at(&place);
    let (mut running, mut winners) = (loops, Vec::new());
    while running > 0 {
        let mut updates = Vec::new();
        for read in world.send_all(vec![consistent_get(call("records/get")); running], running).await? {
            world.assert(&read, &Expected::success())?;
            let record = &read.answer.value()["record"];
            let value = record[&column].as_i64().unwrap_or_default();
            if value < ceiling {
                updates.push(
                    call("records/update")
                        .with(&json!({"fields": {&column: value + 1}, "if_version": record["_version"]})),
                );
            }
        }
        if updates.is_empty() {
            break;
        }
        let round = world.send_all(updates, running).await?;
        for exchange in &round {
            world.assert(exchange, &Expected::parse("200 or 409 version_conflict")?)?;
            world.set_last(exchange);
        }
        let won: Vec<_> = round.iter().filter(|exchange| exchange.answer.is_success()).cloned().collect();
        if won.len() != 1 {
            let stop = world.fail_on(
                Some(&round[0]),
                "exactly 1 of the writers of one version to succeed".into(),
                &format!("{} of {}", won.len(), round.len()),
            );
            return Err(stop.amend(|failure| failure.in_race = true));
        }
        running = round.len() - 1;
        winners.extend(won);
    }
    world.batch = winners;
    Ok(())
}

impl Stage {
    /// The current place, changed by a phrase that may be empty.
    pub(super) async fn place_named_or_current(&mut self, phrase: &str) -> Result<Place> {
        let mut place = self.place.clone();
        if !phrase.is_empty() {
            place.extend(self.place_named(phrase).await?);
        }
        Ok(place)
    }
}

fn consistent_get(call: Call) -> Call {
    call.with(&json!({"consistent": true}))
}

async fn create(stage: &mut Stage, caller: &str, name: &str, place: &Place, request: &Value) -> Result {
    let exchange = stage.must(Call::new(stage.caller(caller)?, "records/create").at(place).with(request)).await?;
    let record = &exchange.answer.value()["record"];
    let id = record["id"].as_str().ok_or_else(|| stage.fail(&exchange, "a record with an id").in_set_up())?;
    let mut place = place.clone();
    place.insert(RECORD.into(), id.into());
    stage.place.extend(place.clone());
    stage.places.insert(name.into(), place);
    stage.remembered.insert(name.into(), record.clone());
    // Records made in one millisecond have no creation order.
    tokio::time::sleep(Duration::from_millis(2)).await;
    Ok(())
}

async fn compare_database(stage: &mut Stage, app: &str, database: &Database) -> Result {
    let by_owner = |route| Call::new(database.owner.clone(), route).on(APP, app);
    let listed = stage.walk(by_owner("tables/list")).await.map_err(Stop::in_set_up)?;
    if let Some(extra) = listed.items.iter().find(|table| !database.tables.contains_key(text(&table["name"]))) {
        return Err(stage.fail_on(
            Some(listed.first_page()),
            "no table but those that were created".into(),
            &extra.to_string(),
        ));
    }
    for (name, table) in &database.tables {
        let now = listed.items.iter().find(|listed| listed["name"] == *name).unwrap_or(&Value::Null);
        if now.is_null() || !(table.settings.is_null() || json::same(&settable(now), &settable(&table.settings))) {
            return Err(stage.fail_on(
                Some(listed.first_page()),
                format!("the table as last set: {}", table.settings),
                &now.to_string(),
            ));
        }
        let on_table = |route| by_owner(route).on(TABLE, name);
        let gets = table.records.keys().map(|id| consistent_get(on_table("records/get").on(RECORD, id))).collect();
        for (exchange, known) in stage.send_all(gets, 8).await?.iter().zip(table.records.values()) {
            if !table.is_current(&exchange.answer.value()["record"]) {
                return Err(stage.fail(
                    exchange,
                    format!("the record as last written: {}", crate::http::excerpt(&known.to_string())),
                ));
            }
        }
        let ready = items(&now["sorts"]).iter().find(|sort| sort["state"] == "ready");
        if ready.is_none() && !items(&now["sorts"]).is_empty() {
            continue;
        }
        // A list may lag, so a stray record counts as absent only once a later one has shown up.
        let later = stage.must(on_table("records/create").with(&json!({}))).await?;
        let order = ready.map_or(json!({}), |sort| json!({"sort": {"by": sort["by"], "dir": "desc"}}));
        catch_up(stage, &later.call.place, &order).await?;
        stage.must(on_table("records/delete").on(RECORD, text(&later.answer.value()["record"]["id"]))).await?;
    }
    Ok(())
}

/// What calls can set. A sort turns ready by itself.
fn settable(table: &Value) -> Value {
    let mut table = table.clone();
    let sorts: Value = items(&table["sorts"]).iter().map(|sort| sort["by"].clone()).collect();
    json::merge(&mut table, &json!({"sorts": sorts, "created_at_ms": null}));
    table
}
