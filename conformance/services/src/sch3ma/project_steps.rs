//! Steps that make a project and set it up, and that confirm a change to it.

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::scenario::Steps;
use bythebook_engine::wire::json::text;
use serde_json::{Value, json};

use super::callers::{SECOND_KEY, SIGNED_OUT, by_secret_key, email, key};
use super::project::confirmation;
use super::{PROJECT, Sch3ma, World};
use crate::platform::accounts;
use crate::platform::identity::{OWNER, STRANGER};

/// The origin of the pages from which visitors call.
pub const SITE: &str = "https://app.example";
/// What calls can be `on`.
pub const FIRST_PROJECT: &str = "the first project";
pub const ANOTHER_PROJECT: &str = "another project";
pub const STRANGERS_PROJECT: &str = "the stranger's project";

pub fn register(steps: &mut Steps<Sch3ma>) {
    steps.given("a project( with no origins)?", a_project);
    steps
        .given("another project of the same account", async |world: &mut World| another_project(world).await.map(drop));
    steps.given("a project of another account", async |world: &mut World| {
        new_project(world, STRANGERS_PROJECT, STRANGER).await.map(drop)
    });
    steps.given_or_when("(a second secret key|the publishable key) is revoked", is_revoked);
    steps.given(r"exports are jobs above (\d+) records", exports_are_jobs_above);
    steps.given_or_when(r"the account may hold (\d+) records", account_may_hold);
    steps.when("the change is confirmed", is_confirmed);
}

async fn a_project(world: &mut World, without_origins: String) -> Result {
    let id = new_project(world, FIRST_PROJECT, OWNER).await?;
    world.variables.values.extend([("site".into(), SITE.into()), ("new_address".into(), email(&id, "new").into())]);
    world.variables.params.insert(PROJECT.into(), id);
    if without_origins.is_empty() {
        world.must(by_secret_key("origins/set").with(&json!({"origins": [SITE]}))).await?;
    }
    Ok(())
}

async fn is_revoked(world: &mut World, which: String) -> Result {
    world.session.control.with("project_keys")?;
    let project = project(world)?;
    let issued = key(world, &project, if which == SECOND_KEY { SECOND_KEY } else { SIGNED_OUT }).await?;
    let path = format!("projects/{project}/keys/{}/revoke", text(&issued.answer["key_id"]));
    world.session.control.post(&path, json!({})).await.map(drop)
}

async fn exports_are_jobs_above(world: &mut World, records: u64) -> Result {
    // The setting stands in for the README's number, so what follows is evidence of that limit.
    world.required("export_job_records").await?;
    set_up_project(world, "project_export", json!({"export_job_records": records})).await
}

async fn account_may_hold(world: &mut World, records: u64) -> Result {
    set_up_project(world, "project_usage", json!({"allowance_records": records})).await
}

/// Sends the second call of the latest change that was reported.
async fn is_confirmed(world: &mut World) -> Result {
    let is_unconfirmed = |phrase: &str| phrase.contains("without confirming");
    let first = world.exchanges.history.iter().rfind(|exchange| is_unconfirmed(&exchange.call.caller.phrase));
    let first = first.ok_or_else(|| Stop::script("no call was made without confirming"))?;
    let second = confirmation(first).ok_or_else(|| world.fail(first, "a report with a `confirm_token`"))?;
    let exchange = world.send(second.by(by_secret_key("").caller)).await?;
    world.exchanges.set_last(&exchange);
    Ok(())
}

pub(super) fn project(world: &World) -> Result<String> {
    world.variables.params.get(PROJECT).cloned().ok_or_else(|| Stop::script("no step has made a project"))
}

/// The account's second project, which calls can be `on`. It is made when a scenario first names it.
pub(super) async fn another_project(world: &mut World) -> Result<String> {
    match world.variables.named_params.get(ANOTHER_PROJECT) {
        Some(params) => Ok(params[PROJECT].clone()),
        None => new_project(world, ANOTHER_PROJECT, OWNER).await,
    }
}

async fn new_project(world: &mut World, name: &str, owner: &str) -> Result<String> {
    world.session.control.with("projects")?;
    let request = json!({"owner_id": accounts::person(world, owner).await?.id});
    let id = world.session.control.create("projects", request, &["project_id"]).await?.remove(0);
    world.fixtures.restores.push((format!("projects/{id}/delete"), json!({})));
    world.variables.named_params.insert(name.into(), [(PROJECT.into(), id.clone())].into());
    Ok(id)
}

async fn set_up_project(world: &mut World, capability: &str, settings: Value) -> Result {
    let path = format!("projects/{}/settings", project(world)?);
    world.session.control.with(capability)?.post(&path, settings).await.map(drop)
}
