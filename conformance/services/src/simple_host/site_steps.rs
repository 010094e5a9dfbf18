//! Steps that make a site and set it up, through the control API.

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::scenario::Steps;
use serde_json::{Value, json};

use super::site::CreatedSite;
use super::{SITE, SimpleHost, World};
use crate::platform::{account_steps, accounts};

pub fn register(steps: &mut Steps<SimpleHost>) {
    steps.given(r#"a site(?: "(\w+)"(?: owned by (\w+))?)?( of a new account)?"#, a_site);
    steps.given(r#"the site(?: ("\w+"))? has a domain"#, has_a_domain);
    steps.given(r"the install (requires declared names|reads no sign-in on public saves)", the_install);
    steps.given("the site's rate limits are held", rate_limits_are_held);
    steps.given_or_when(r#"the site(?: ("\w+"))? has room for (\d+) (entries|board items|people|bytes)"#, has_room_for);
    steps.given(r"a save with an idempotency key takes (.+)", saves_take);
}

/// Named sites have the same visitors, so that a scenario can follow one person from site to site.
async fn a_site(world: &mut World, label: String, owner: String, of_new_account: String) -> Result {
    let mut site = make_site(world, &account_steps::person(&owner)?, !of_new_account.is_empty()).await?;
    if let Some(first) = world.state.named.first().filter(|_| !label.is_empty()) {
        site.mail_domain.clone_from(&first.mail_domain);
    }
    let facts = json!({
        "name": site.name,
        "origin": site.origins.site,
        "owner_email": site.owner_email,
        "mail_domain": site.mail_domain,
    });
    if !label.is_empty() {
        world.variables.values.insert(label.clone(), facts.clone());
        world.variables.named_params.insert(label, [(SITE.into(), site.name.clone())].into());
        world.state.named.push(site.clone());
    }
    world.variables.values.insert("site".into(), facts);
    world.variables.params.insert(SITE.into(), site.name.clone());
    world.state.made = Some(site);
    Ok(())
}

async fn has_a_domain(world: &mut World, label: String) -> Result {
    let site = site_of(world, &label).await?;
    let path = format!("sites/{}/domain", site.name);
    let mut fields =
        world.session.control.with("site_domains")?.create(&path, json!({}), &["domain", "origin"]).await?;
    world.state.domain_origins.extend(fields.pop().map(|origin| (site.name, origin)));
    world.variables.values.insert("domain".into(), fields.remove(0).into());
    Ok(())
}

async fn the_install(world: &mut World, through_app: String) -> Result {
    let setting = if through_app == "requires declared names" { "declare_first" } else { "write_auth_off" };
    set_up_site(world, "", "site_install", json!({setting: true})).await
}

async fn rate_limits_are_held(world: &mut World) -> Result {
    set_up_site(world, "", "site_rates", json!({"rate_limits": "held"})).await
}

async fn has_room_for(world: &mut World, label: String, most: u64, what: String) -> Result {
    let setting = format!("max_{}", what.replace("bytes", "site bytes").replace(' ', "_"));
    set_up_site(world, &label, "site_caps", json!({setting: most})).await
}

async fn saves_take(world: &mut World, duration: String) -> Result {
    let ms = world.duration_ms(&duration).await?;
    set_up_site(world, "", "site_save_delay", json!({"save_delay_ms": ms})).await
}

/// The site that the words after an `on` stand for, or with no words the current one.
pub(super) async fn site_of(world: &mut World, phrase: &str) -> Result<CreatedSite> {
    let params = world.params_named_or_current(phrase).await?;
    world.state.find(params.get(SITE))
}

/// Creates a site, with its rate limits lifted.
pub(super) async fn make_site(world: &mut World, owner: &str, of_new_account: bool) -> Result<CreatedSite> {
    world.session.control.with("sites")?;
    let mut request = json!({"owner_id": accounts::person(world, owner).await?.id});
    if of_new_account {
        world.session.control.with("site_new_account")?;
        request["new_account"] = true.into();
    }
    let site: CreatedSite = serde_json::from_value(world.session.control.post("sites", request).await?)
        .map_err(|error| Stop::harness(format!("the control API's answer to /v1/sites is not usable: {error}")))?;
    world.fixtures.restores.push((format!("sites/{}/delete", site.name), json!({})));
    world.session.control.post(&format!("sites/{}/settings", site.name), json!({"rate_limits": "lifted"})).await?;
    Ok(CreatedSite { owner: owner.into(), mail_domain: format!("{}.example", site.name.to_lowercase()), ..site })
}

async fn set_up_site(world: &mut World, label: &str, capability: &str, settings: Value) -> Result {
    let path = format!("sites/{}/settings", site_of(world, label).await?.name);
    world.session.control.with(capability)?.post(&path, settings).await.map(drop)
}
