//! Apps and groups, through the control API.

use std::sync::LazyLock;

use cucumber::{given, when};
use regex::Regex;
use serde_json::json;

use super::{listed, or};
use crate::caller::{OWNER, THE_APP, app_named, person_named};
use crate::outcome::{Result, Stop};
use crate::stage::World;

pub fn person(phrase: &str) -> Result<String> {
    person_named(or(phrase, OWNER)).ok_or_else(|| Stop::trouble(format!("`{phrase}` names no person")))
}

pub async fn app_id(world: &mut World, phrase: &str) -> Result<String> {
    world.app(&app_named(phrase).ok_or_else(|| Stop::trouble(format!("`{phrase}` names no app")))?).await
}

#[given(regex = r#"^an? (?:(public|protected|private) )?app "(\w+)"(?: owned by (.+))?$"#)]
async fn an_app(world: &mut World, mode: String, name: String, owner: String) -> Result {
    world.new_app(&name, &person(&owner)?, or(&mode, "public")).await.map(drop)
}

#[given(regex = r"^the app is (protected|private)$")]
async fn the_app_is(world: &mut World, mode: String) -> Result {
    world.new_app(THE_APP, OWNER, &mode).await.map(drop)
}

#[given(regex = r#"^(the app(?: "\w+")?|another app) is unregistered$"#)]
#[when(regex = r#"^(the app(?: "\w+")?|another app) is unregistered$"#)]
async fn unregistered(world: &mut World, app: String) -> Result {
    let id = app_id(world, &app).await?;
    world.session.control.with("unregister")?.post(&format!("apps/{id}/unregister"), json!({})).await?;
    world.cast.unregistered.insert(id);
    Ok(())
}

#[given(regex = r#"^(?:an empty|a) group "(\w+)"(?: owned by (\w+))?(?: with (.+))?$"#)]
async fn a_group(world: &mut World, name: String, owner: String, members: String) -> Result {
    static CROWD: LazyLock<Regex> = crate::pattern!(r"^(\d+) people$");
    let each = |member: &str| match CROWD.captures(member).and_then(|found| found[1].parse::<usize>().ok()) {
        Some(size) => (1..=size).map(|index| format!("person{index}")).collect(),
        None => vec![member.to_owned()],
    };
    world.new_group(&name, &person(&owner)?, listed(&members).flat_map(each).collect()).await.map(drop)
}

#[given(regex = r#"^(.+) (joins|leaves) the group "(\w+)"$"#)]
#[when(regex = r#"^(.+) (joins|leaves) the group "(\w+)"$"#)]
async fn joins(world: &mut World, member: String, verb: String, group: String) -> Result {
    world.change_members(&group, if verb == "joins" { "add" } else { "remove" }, &member).await
}

#[given(regex = r#"^the group "(\w+)" is archived$"#)]
#[when(regex = r#"^the group "(\w+)" is archived$"#)]
async fn archived(world: &mut World, group: String) -> Result {
    world.session.control.with("groups")?.post(&format!("groups/{}/archive", world.group(&group)?), json!({})).await?;
    world.membership_changed();
    Ok(())
}

#[given(regex = r#"^(the app(?: "\w+")?|another app) has (no email account|no sending address|an email account)$"#)]
#[when(regex = r#"^(the app(?: "\w+")?|another app) has (no email account|no sending address|an email account)$"#)]
async fn email_account(world: &mut World, app: String, has: String) -> Result {
    let state = match has.as_str() {
        "no email account" => "no_account",
        "no sending address" => "no_address",
        _ => "ready",
    };
    let path = format!("apps/{}/email", app_id(world, &app).await?);
    world.session.control.with("email")?.post(&path, json!({"state": state})).await.map(drop)
}

#[given(regex = r#"^(the app(?: "\w+")?|another app) is limited to (\d+) requests? in (.+)$"#)]
#[when(regex = r#"^(the app(?: "\w+")?|another app) is limited to (\d+) requests? in (.+)$"#)]
async fn limited(world: &mut World, app: String, requests: u64, window: String) -> Result {
    let policy = json!({"service": world.subject.name(), "max_requests": requests, "window_ms": world.duration_ms(&window).await?});
    let path = format!("apps/{}/limit", app_id(world, &app).await?);
    world.session.control.with("limiter")?.post(&path, policy).await.map(drop)
}
