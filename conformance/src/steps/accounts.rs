//! An account's balance, allowance, faults and clock, through the control API.

use std::time::Duration;

use cucumber::{given, when};
use serde_json::{Value, json};

use super::listed;
use super::platform::person;
use crate::caller::OWNER;
use crate::outcome::{Result, Stop};
use crate::stage::{Stage, World};

const DAY_MS: u64 = 86_400_000;

#[given(regex = r"^(.+)'s traffic is (used up|topped up)$")]
#[when(regex = r"^(.+)'s traffic is (used up|topped up)$")]
async fn traffic(world: &mut World, who: String, state: String) -> Result {
    let name = person(&who)?;
    world
        .change_account(
            &name,
            "traffic",
            "account",
            json!({"traffic": if state == "used up" { "exhausted" } else { "ok" }}),
        )
        .await?;
    world.restore_later(&name, "account", json!({"traffic": "ok"})).await
}

#[given(regex = r"^(.+)'s allowance is (?:lifted|(.+) bytes?)$")]
#[when(regex = r"^(.+)'s allowance is (?:lifted|(.+) bytes?)$")]
async fn allowance(world: &mut World, who: String, bytes: String) -> Result {
    let bytes = world.render_json(super::or(&bytes, "null")).await?;
    world.change_account(&person(&who)?, "storage", "account", json!({"storage_allowance_bytes": bytes})).await
}

#[given(regex = r"^the owner's storage is (full|over the allowance)$")]
#[when(regex = r"^the owner's storage is (full|over the allowance)$")]
async fn storage(world: &mut World, state: String) -> Result {
    let used = world.render_number("${stored_bytes}").await?;
    let allowance = used.checked_sub(u64::from(state != "full"));
    let allowance =
        allowance.ok_or_else(|| world.fail_on(None, "stored data to count toward the usage".into(), "0 bytes"))?;
    world.change_account(OWNER, "storage", "account", json!({"storage_allowance_bytes": allowance})).await
}

#[given(regex = r"^a file may hold at most (.+) bytes$")]
#[when(regex = r"^a file may hold at most (.+) bytes$")]
async fn file_limit(world: &mut World, bytes: String) -> Result {
    let bytes = world.render_number(&bytes).await?;
    world.change_account(OWNER, "file_limit", "account", json!({"max_file_bytes": bytes})).await
}

#[given(regex = r"^row-level access is (not available yet|available)$")]
#[when(regex = r"^row-level access is (not available yet|available)$")]
async fn row_level(world: &mut World, state: String) -> Result {
    world.change_account(OWNER, "row_level_switch", "account", json!({"row_level_access": state == "available"})).await
}

#[given(regex = r"^(?:the (.+) faults? (?:is|are) on|the faults are off)$")]
#[when(regex = r"^(?:the (.+) faults? (?:is|are) on|the faults are off)$")]
async fn faults(world: &mut World, names: String) -> Result {
    world.change_account(OWNER, "faults", "faults", json!({"failing": listed(&names).collect::<Vec<_>>()})).await?;
    world.restore_later(OWNER, "faults", json!({"failing": []})).await
}

#[given(regex = r"^the clock advances by (.+)$")]
#[when(regex = r"^the clock advances by (.+)$")]
async fn clock_advances(world: &mut World, duration: String) -> Result {
    let ms = world.duration_ms(&duration).await?;
    world.advance_clock(ms).await.map(drop)
}

#[given(regex = r"^the clock advances to (\d\d):(\d\d) UTC of the next day$")]
#[when(regex = r"^the clock advances to (\d\d):(\d\d) UTC of the next day$")]
async fn clock_advances_to(world: &mut World, hours: u64, minutes: u64) -> Result {
    let rest_of_day = DAY_MS - world.advance_clock(0).await? % DAY_MS;
    world.advance_clock(rest_of_day + (hours * 60 + minutes) * 60_000).await.map(drop)
}

#[given(regex = r"^(.+) really pass(?:es)?$")]
#[when(regex = r"^(.+) really pass(?:es)?$")]
async fn time_passes(world: &mut World, duration: String) -> Result {
    let ms = world.duration_ms(&duration).await?;
    world.session.pause(Duration::from_millis(ms)).await
}

impl Stage {
    /// `10 minutes`, or `${some_limit - hour} ms`.
    pub async fn duration_ms(&mut self, phrase: &str) -> Result<u64> {
        let (amount, unit) =
            phrase.rsplit_once(' ').ok_or_else(|| Stop::trouble(format!("`{phrase}` has no unit of time")))?;
        let unit_ms = match unit {
            "ms" => 1,
            "second" | "seconds" => 1_000,
            "minute" | "minutes" => 60_000,
            "hour" | "hours" => 3_600_000,
            "day" | "days" => DAY_MS,
            _ => return Err(Stop::trouble(format!("`{unit}` is no unit of time"))),
        };
        Ok(self.render_number(amount).await? * unit_ms)
    }

    async fn change_account(&mut self, name: &str, capability: &str, call: &str, body: Value) -> Result {
        let path = self.account_path(name, call).await?;
        self.session.control.with(capability)?.post(&path, body).await.map(drop)
    }

    async fn restore_later(&mut self, name: &str, call: &str, body: Value) -> Result {
        let restore = (self.account_path(name, call).await?, body);
        if !self.cast.restores.contains(&restore) {
            self.cast.restores.push(restore);
        }
        Ok(())
    }
}
