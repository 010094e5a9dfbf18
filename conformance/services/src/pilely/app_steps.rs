//! Apps and groups, through the control API.

use std::sync::LazyLock;

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::scenario::steps::{listed, or};
use bythebook_engine::scenario::{ScenarioContext, Steps};
use regex::Regex;
use serde_json::json;

use crate::platform::account_steps::person;
use crate::platform::identity::{OWNER, THE_APP, app_named};
use crate::platform::{Controlled, accounts};

pub fn register<S: Controlled>(steps: &mut Steps<S>) {
    steps.given(r#"an? (?:(public|protected|private) )?app "(\w+)"(?: owned by (.+))?"#, an_app);
    steps.given(r"the app is (protected|private)", the_app_is);
    steps.given_or_when(r#"(the app(?: "\w+")?|another app) is unregistered"#, unregistered);
    steps.given(r#"(?:an empty|a) group "(\w+)"(?: owned by (\w+))?(?: with (.+))?"#, a_group);
    steps.given_or_when(r#"(.+) (joins|leaves) the group "(\w+)""#, joins);
    steps.given_or_when(r#"the group "(\w+)" is archived"#, archived);
    steps.given_or_when(
        r#"(the app(?: "\w+")?|another app|a stranger's app) has (no email account|no sending address|an email account)"#,
        email_account,
    );
    steps.given_or_when(r#"(the app(?: "\w+")?|another app) is limited to (\d+) requests? in (.+)"#, limited);
}

pub async fn app_id<S: Controlled>(world: &mut ScenarioContext<S>, phrase: &str) -> Result<String> {
    accounts::app(world, &app_named(phrase).ok_or_else(|| Stop::script(format!("`{phrase}` names no app")))?).await
}

async fn an_app<S: Controlled>(world: &mut ScenarioContext<S>, mode: String, name: String, owner: String) -> Result {
    accounts::new_app(world, &name, &person(&owner)?, or(&mode, "public")).await.map(drop)
}

async fn the_app_is<S: Controlled>(world: &mut ScenarioContext<S>, mode: String) -> Result {
    accounts::new_app(world, THE_APP, OWNER, &mode).await.map(drop)
}

async fn unregistered<S: Controlled>(world: &mut ScenarioContext<S>, app: String) -> Result {
    let id = app_id(world, &app).await?;
    world.session.control.with("unregister")?.post(&format!("apps/{id}/unregister"), json!({})).await?;
    world.fixtures.unregistered.insert(id);
    Ok(())
}

async fn a_group<S: Controlled>(
    world: &mut ScenarioContext<S>,
    name: String,
    owner: String,
    members: String,
) -> Result {
    static HEAD_COUNT: LazyLock<Regex> = crate::pattern!(r"^(\d+) people$");
    let each = |member: &str| match HEAD_COUNT.captures(member).and_then(|found| found[1].parse::<usize>().ok()) {
        Some(size) => (1..=size).map(|index| format!("person{index}")).collect(),
        None => vec![member.to_owned()],
    };
    accounts::new_group(world, &name, &person(&owner)?, listed(&members).flat_map(each).collect()).await.map(drop)
}

async fn joins<S: Controlled>(world: &mut ScenarioContext<S>, member: String, verb: String, group: String) -> Result {
    accounts::change_members(world, &group, if verb == "joins" { "add" } else { "remove" }, &member).await
}

async fn archived<S: Controlled>(world: &mut ScenarioContext<S>, group: String) -> Result {
    world
        .session
        .control
        .with("groups")?
        .post(&format!("groups/{}/archive", accounts::group(world, &group)?), json!({}))
        .await?;
    world.timing.membership_changed();
    Ok(())
}

async fn email_account<S: Controlled>(world: &mut ScenarioContext<S>, app: String, has: String) -> Result {
    let state = match has.as_str() {
        "no email account" => "no_account",
        "no sending address" => "no_address",
        _ => "ready",
    };
    let path = format!("apps/{}/email", app_id(world, &app).await?);
    world.session.control.with("email")?.post(&path, json!({"state": state})).await.map(drop)
}

async fn limited<S: Controlled>(world: &mut ScenarioContext<S>, app: String, requests: u64, window: String) -> Result {
    let policy = json!({"service": world.service.name(), "max_requests": requests, "window_ms": world.duration_ms(&window).await?});
    let path = format!("apps/{}/limit", app_id(world, &app).await?);
    world.session.control.with("limiter")?.post(&path, policy).await.map(drop)
}
