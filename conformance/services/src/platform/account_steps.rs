//! An account's balance, allowance, faults and clock, through the control API.

use std::time::Duration;

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::scenario::steps::{listed, or, value_holds};
use bythebook_engine::scenario::{ScenarioContext, Steps};
use serde_json::{Value, json};

use crate::platform::identity::{OWNER, person_named};
use crate::platform::{Controlled, accounts};

const DAY_MS: u64 = 86_400_000;

pub fn register<S: Controlled>(steps: &mut Steps<S>) {
    steps.given_or_when(r"(.+)'s traffic is (used up|topped up)", traffic);
    steps.given_or_when(r"(.+)'s allowance is (?:lifted|(.+) bytes?)", allowance);
    steps.given_or_when(r"(.+)'s storage is (full|over the allowance)", storage);
    steps.given_or_when(r"a file may hold at most (.+) bytes", file_limit);
    steps.given_or_when(r"row-level access is (not available yet|available)", row_level);
    steps.given_or_when(r"(?:the (.+) faults? (?:is|are) on|the faults are off)", faults);
    steps.given_or_when(r"(?:the|(the owner|\w+)'s) clock advances by (.+)", clock_advances);
    steps.given_or_when(r"the clock advances to (\d\d):(\d\d) UTC of the next day", clock_advances_to);
    steps.given_or_when(r"(.+) really pass(?:es)?", time_passes);
    steps.then(
        r"((?:the mailbox's \S+|the mailbox|the usage) (?:is [^r].*|(?:has|contains|does not contain|matches) .+))",
        value_holds,
    );
    steps.then(r#"the (first|second) email says (".+")"#, email_says);
}

/// The words may be in the subject or in the text.
async fn email_says<S: Controlled>(world: &mut ScenarioContext<S>, ordinal: String, words: String) -> Result {
    let email = format!("mailbox[{}]", usize::from(ordinal == "second"));
    value_holds(world, format!("${{{email}.subject ~ {email}.text}} contains {words}")).await
}

async fn traffic<S: Controlled>(world: &mut ScenarioContext<S>, who: String, state: String) -> Result {
    let name = person(&who)?;
    change_account(
        world,
        &name,
        "traffic",
        "account",
        json!({"traffic": if state == "used up" { "exhausted" } else { "ok" }}),
    )
    .await?;
    restore_later(world, &name, "account", json!({"traffic": "ok"})).await
}

async fn allowance<S: Controlled>(world: &mut ScenarioContext<S>, who: String, bytes: String) -> Result {
    let bytes = world.render_json(or(&bytes, "null")).await?;
    change_account(world, &person(&who)?, "storage", "account", json!({"storage_allowance_bytes": bytes})).await
}

async fn storage<S: Controlled>(world: &mut ScenarioContext<S>, who: String, state: String) -> Result {
    let name = person(&who)?;
    let used = accounts::usage(world, &name).await?;
    let allowance = used.checked_sub(u64::from(state != "full"));
    let allowance =
        allowance.ok_or_else(|| world.fail_on(None, "stored data to count toward the usage".into(), "0 bytes"))?;
    change_account(world, &name, "storage", "account", json!({"storage_allowance_bytes": allowance})).await
}

async fn file_limit<S: Controlled>(world: &mut ScenarioContext<S>, bytes: String) -> Result {
    let bytes = world.render_number(&bytes).await?;
    change_account(world, OWNER, "file_limit", "account", json!({"max_file_bytes": bytes})).await
}

async fn row_level<S: Controlled>(world: &mut ScenarioContext<S>, state: String) -> Result {
    change_account(world, OWNER, "row_level_switch", "account", json!({"row_level_access": state == "available"})).await
}

async fn faults<S: Controlled>(world: &mut ScenarioContext<S>, names: String) -> Result {
    change_account(world, OWNER, "faults", "faults", json!({"failing": listed(&names).collect::<Vec<_>>()})).await?;
    restore_later(world, OWNER, "faults", json!({"failing": []})).await
}

async fn clock_advances<S: Controlled>(world: &mut ScenarioContext<S>, who: String, duration: String) -> Result {
    let ms = world.duration_ms(&duration).await?;
    accounts::advance_clock_of(world, &person(&who)?, ms).await.map(drop)
}

async fn clock_advances_to<S: Controlled>(world: &mut ScenarioContext<S>, hours: u64, minutes: u64) -> Result {
    let rest_of_day = DAY_MS - accounts::advance_clock(world, 0).await? % DAY_MS;
    accounts::advance_clock(world, rest_of_day + (hours * 60 + minutes) * 60_000).await.map(drop)
}

async fn time_passes<S: Controlled>(world: &mut ScenarioContext<S>, duration: String) -> Result {
    let ms = world.duration_ms(&duration).await?;
    world.session.pause(Duration::from_millis(ms)).await
}

async fn change_account<S: Controlled>(
    world: &mut ScenarioContext<S>,
    name: &str,
    capability: &str,
    call: &str,
    body: Value,
) -> Result {
    let path = accounts::account_path(world, name, call).await?;
    world.session.control.with(capability)?.post(&path, body).await.map(drop)
}

async fn restore_later<S: Controlled>(world: &mut ScenarioContext<S>, name: &str, call: &str, body: Value) -> Result {
    let restore = (accounts::account_path(world, name, call).await?, body);
    if !world.fixtures.restores.contains(&restore) {
        world.fixtures.restores.push(restore);
    }
    Ok(())
}

pub fn person(phrase: &str) -> Result<String> {
    person_named(or(phrase, OWNER)).ok_or_else(|| Stop::script(format!("`{phrase}` names no person")))
}
