//! Steps that make concurrent writes to a record or a table, or check what such writes have left.

use std::collections::BTreeSet;
use std::rc::Rc;

use bythebook_engine::contract::{Expected, Result};
use bythebook_engine::scenario::Steps;
use bythebook_engine::wire::json::{self, items};
use bythebook_engine::wire::{Call, Exchange};
use bythebook_spec::Lag;
use serde_json::{Value, json};

use super::record_steps::consistent_get;
use super::{SimpleDb, World};
use crate::platform::accounts;
use crate::platform::identity::OWNER;

pub fn register(steps: &mut Steps<SimpleDb>) {
    steps.when(
        r#"(.+) runs (\d+) compare-and-set loops at once on ("\w+"), each adding 1 to (\w+) while it is below (\d+)"#,
        compare_and_set,
    );
    steps.when(r"(\d+) times at once, while the clock advances by (.+?): (.+)", while_the_clock_advances);
    steps.then("the listed table has kept each change that succeeded", has_kept_each_change);
}

/// The calls then overlap with the background work that falls due.
async fn while_the_clock_advances(world: &mut World, times: String, duration: String, phrase: String) -> Result {
    let (calls, ms) = (world.numbered_calls(&times, &phrase).await?, world.duration_ms(&duration).await?);
    let (session, clock) = (Rc::clone(&world.session), accounts::account_path(world, OWNER, "clock").await?);
    let (control, width) = (session.control.with("clock")?, calls.len());
    let (answers, advanced) =
        futures::join!(world.send_all(calls, width), control.post(&clock, json!({"advance_ms": ms})));
    world.exchanges.batch = answers?;
    advanced.map(drop)
}

/// Runs the manual's compare-and-set loop for several writers in lockstep, so that every round is a race.
async fn compare_and_set(
    world: &mut World,
    caller: String,
    loops: usize,
    name: String,
    column: String,
    ceiling: i64,
) -> Result {
    let params = world.params_named(&name).await?;
    let caller = world.caller(&caller)?;
    let call = |route| Call::new(caller.clone(), route).at(&params);
    let (mut running, mut winners) = (loops, Vec::new());
    while running > 0 {
        let mut updates = Vec::new();
        for read in world.send_all(vec![consistent_get(call("records/get")); running], running).await? {
            world.evidence.assert(&read, &Expected::success())?;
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
            world.evidence.assert(exchange, &Expected::parse("200 or 409 version_conflict")?)?;
            world.exchanges.set_last(exchange);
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
    world.exchanges.batch = winners;
    Ok(())
}

/// Compares the first table of the last answer with the latest concurrent calls, which added text columns or opened
/// the table to visitors.
async fn has_kept_each_change(world: &mut World) -> Result {
    let batch = world.exchanges.batch.iter().filter(|exchange| exchange.answer.is_success());
    let (additions, others): (Vec<_>, Vec<_>) =
        batch.cloned().partition(|exchange| exchange.call.route == "columns/add");
    let requests: Vec<Value> = additions.iter().map(|addition| addition.call.sent()).collect();
    let answered = additions.iter().chain(&others).flat_map(|exchange| json::parts(exchange.answer.value()));
    let columns = requests.iter().chain(answered).filter(|part| part["type"] == "text");
    let promised: BTreeSet<&str> = columns.map(|column| json::text(&column["name"])).collect();
    let check = async |world: &mut World, list: Rc<Exchange>| {
        let table = &list.answer.value()["tables"][0];
        let listed = items(&table["columns"]);
        let kept: BTreeSet<&str> = listed.iter().filter_map(|column| column["name"].as_str()).collect();
        if kept.len() != listed.len() || kept.len() <= additions.len() || !kept.is_superset(&promised) {
            return Err(world.fail(&list, format!("a table with each of the columns {promised:?} once")));
        }
        if !others.is_empty() && table["anon_read"] != true {
            return Err(world.fail(&list, "a table whose `anon_read` is true"));
        }
        world.evidence.asserted();
        Ok(())
    };
    world.verify(Lag::Content, check).await
}
