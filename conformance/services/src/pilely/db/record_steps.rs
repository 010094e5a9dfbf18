//! Steps that make records, and that check one record.

use std::time::Duration;

use bythebook_engine::contract::{Expected, Result, Stop};
use bythebook_engine::scenario::steps::or;
use bythebook_engine::scenario::{Step, Steps};
use bythebook_engine::wire::json;
use bythebook_engine::wire::{Call, PathParams, excerpt};
use serde_json::{Value, json};

use super::{RECORD, SimpleDb, TABLE_WORDS, World};
use crate::platform::identity::by_owner;

pub fn register(steps: &mut Steps<SimpleDb>) {
    steps.given(
        &format!(
            r#"(.+?) has created "(\w+)"(?: in ({TABLE_WORDS}))?(?: under the key "([^"]+)")?(?: with ([{{$].*))?"#
        ),
        has_created,
    );
    steps.given(r#"these records(?: in ("\w+"))?:"#, these_records);
    steps.given(r#"(.+?) has created (\d+|\$\{.+?\}) records(?: in ("\w+"))?(?: with (\{.*))?"#, has_created_many);
    steps.then(r#"the record ("\w+") (?:has (.+)|is gone)"#, the_record);
}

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
    let params = world.params_named_or_current(&table).await?;
    create(world, &caller, &name, &params, &request).await
}

/// The first column names each record, a column `by` its submitter, and an empty cell is left out.
async fn these_records(world: &mut World, step: Step, table: String) -> Result {
    let (header, rows) = step
        .table()
        .and_then(|table| table.rows.split_first())
        .ok_or_else(|| Stop::script("the step needs a table"))?;
    let params = world.params_named_or_current(&table).await?;
    for row in rows {
        let (mut caller, mut fields) = ("the owner", json!({}));
        for (column, cell) in header.iter().zip(row).skip(1).filter(|(_, cell)| !cell.is_empty()) {
            if column == "by" {
                caller = cell;
            } else {
                fields[column] = world.render_json(cell).await?;
            }
        }
        create(world, caller, &row[0], &params, &json!({"fields": fields})).await?;
    }
    Ok(())
}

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

async fn the_record(world: &mut World, name: String, pattern: String) -> Result {
    let params = world.params_named(&name).await?;
    let exchange = world.send(consistent_get(by_owner("records/get").at(&params))).await?;
    let outcome = if pattern.is_empty() {
        world.evidence.assert(&exchange, &Expected::status(404))
    } else {
        let pattern = world.render_json(&pattern).await?;
        let holds = json::includes(&exchange.answer.value()["record"], &pattern);
        if holds {
            world.evidence.assert(&exchange, &Expected::success())
        } else {
            Err(world.fail(&exchange, format!("a record with {}", excerpt(&pattern.to_string()))))
        }
    };
    world.blame_last_call(outcome)
}

pub fn consistent_get(call: Call) -> Call {
    call.with(&json!({"consistent": true}))
}

async fn create(world: &mut World, caller: &str, name: &str, params: &PathParams, request: &Value) -> Result {
    let exchange = world.must(Call::new(world.caller(caller)?, "records/create").at(params).with(request)).await?;
    let record = &exchange.answer.value()["record"];
    let id = record["id"].as_str().ok_or_else(|| world.fail(&exchange, "a record with an id").in_set_up())?;
    let mut params = params.clone();
    params.insert(RECORD.into(), id.into());
    world.variables.params.extend(params.clone());
    world.variables.named_params.insert(name.into(), params);
    world.variables.values.insert(name.into(), record.clone());
    // Records that are created in the same millisecond have no defined creation order.
    tokio::time::sleep(Duration::from_millis(2)).await;
    Ok(())
}
