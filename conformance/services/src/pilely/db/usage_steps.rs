//! Steps that follow a person's usage from write to write. The manual gives no unit, so they compare amounts.

use std::collections::HashMap;

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::scenario::Steps;
use bythebook_engine::scenario::steps::listed;

use super::{SimpleDb, World};
use crate::platform::account_steps::person;
use crate::platform::accounts;

/// What has been seen of one person's usage, in the service's own unit.
#[derive(Clone)]
pub struct Ledger {
    first: i64,
    latest: i64,
    /// How much each record has added so far.
    shares: HashMap<String, i64>,
    /// How many readings went into the shares. A service may round its total, which moves each reading by one.
    readings: i64,
    /// The least and the most that a byte of a record can weigh, given every change so far.
    weight: (f64, f64),
    /// Whether the usage has been seen to trail a write.
    trails: bool,
}

pub fn register(steps: &mut Steps<SimpleDb>) {
    steps.given(r"(the owner|\w+)'s usage is noted", note);
    steps.then(r"(the owner|\w+)'s usage (?:is as noted|no longer counts (.+))", is_without);
    steps.then(
        r"(the owner|\w+)'s usage has (risen|fallen|moved) for (\w+)(?:( and its files)| by the worth of (\d+ to \d+) bytes)?",
        has_moved,
    );
}

async fn note(world: &mut World, who: String) -> Result {
    let usage = read(world, &who).await?;
    let ledger = Ledger {
        first: usage,
        latest: usage,
        shares: HashMap::new(),
        readings: 0,
        weight: (0.0, f64::MAX),
        trails: false,
    };
    world.state.ledgers.insert(who, ledger);
    Ok(())
}

/// What the records added has to be freed again, and nothing else may have changed.
async fn is_without(world: &mut World, who: String, records: String) -> Result {
    let mut ledger = ledger(world, &who)?;
    let freed: i64 = listed(&records).filter_map(|record| ledger.shares.remove(record)).sum();
    let (wanted, rounding) = match ledger.shares.is_empty() {
        _ if records.is_empty() => (ledger.latest, 0),
        true => (ledger.first, 0),
        false => (ledger.latest - freed, ledger.readings.min(freed.abs() / 20)),
    };
    let reason =
        if records.is_empty() { "as before".into() } else { format!("{} less what {records} added", ledger.latest) };
    let judge = |usage: i64| ((usage - wanted).abs() > rounding).then(|| format!("a usage of {wanted}, {reason}"));
    let (usage, trailed) = await_usage(world, &who, judge).await?;
    ledger.trails |= trailed;
    ledger.latest = usage;
    world.state.ledgers.insert(who, ledger);
    Ok(())
}

async fn has_moved(
    world: &mut World,
    who: String,
    verb: String,
    record: String,
    files: String,
    worth: String,
) -> Result {
    let mut ledger = ledger(world, &who)?;
    // No reading shows that a change is complete if it may be nil, or may come in parts. A first attempt takes the
    // risk, unless the usage is known to trail.
    let has_files = !files.is_empty();
    if has_files {
        world.retry_if_it_fails();
    }
    if (ledger.trails && (has_files || verb == "moved")) || (has_files && world.attempt.is_patient) {
        world.session.pause(world.lag_left()).await?;
    }
    let bytes = worth.split_once(" to ").and_then(|(min, max)| min.parse::<f64>().ok().zip(max.parse::<f64>().ok()));
    let weight_after = |usage: i64| {
        let (change, (least, most)) = ((usage - ledger.latest).abs() as f64, ledger.weight);
        bytes.map_or(ledger.weight, |(min, max)| (least.max((change - 1.0) / max), most.min((change + 1.0) / min)))
    };
    let judge = |usage: i64| match (verb.as_str(), weight_after(usage)) {
        ("risen", _) if usage <= ledger.latest => Some(format!("a usage above {}", ledger.latest)),
        ("fallen", _) if usage >= ledger.latest => Some(format!("a usage below {}", ledger.latest)),
        (_, (least, most)) if least > most => Some(format!(
            "a usage that has {verb} from {} by {worth} bytes, where by the earlier changes a byte weighs {:.3} to {:.3}",
            ledger.latest, ledger.weight.0, ledger.weight.1
        )),
        _ => None,
    };
    let (usage, trailed) = await_usage(world, &who, judge).await?;
    ledger.weight = weight_after(usage);
    *ledger.shares.entry(record).or_default() += usage - ledger.latest;
    ledger.readings += 2;
    ledger.trails |= trailed;
    ledger.latest = usage;
    world.state.ledgers.insert(who, ledger);
    Ok(())
}

/// Reads the usage until `judge` expects nothing else. Returns it, and whether that took more than one reading.
async fn await_usage(world: &mut World, who: &str, judge: impl Fn(i64) -> Option<String>) -> Result<(i64, bool)> {
    let mut readings = 0;
    let usage = world.poll(world.session.read_wait(), async |world| {
        let usage = read(world, who).await?;
        readings += 1;
        judge(usage).map_or(Ok(usage), |expected| Err(world.fail_on(None, expected, &usage.to_string())))
    });
    let usage = usage.await?;
    world.evidence.asserted();
    Ok((usage, readings > 1))
}

async fn read(world: &mut World, who: &str) -> Result<i64> {
    Ok(accounts::usage(world, &person(who)?).await? as i64)
}

fn ledger(world: &World, who: &str) -> Result<Ledger> {
    world.state.ledgers.get(who).cloned().ok_or_else(|| Stop::script(format!("no step has noted {who}'s usage")))
}
