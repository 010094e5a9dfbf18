//! Steps that make a site and set it up, through the control API.

use cucumber::{given, when};
use serde_json::{Value, json};

use super::SITE;
use super::site::{Made, Site};
use crate::caller::OWNER;
use crate::outcome::{Result, Stop};
use crate::stage::{Stage, World};

#[given(regex = r"^a site( of a new account)?$")]
async fn a_site(world: &mut World, of_new_account: String) -> Result {
    let site = world.make_site(!of_new_account.is_empty()).await?;
    let facts = json!({
        "name": site.name,
        "origin": site.origins.site,
        "owner_email": site.owner_email,
        "mail_domain": site.mail_domain(),
    });
    world.remembered.insert("site".into(), facts);
    world.place.insert(SITE.into(), site.name.clone());
    world.data::<Site>()?.made = Some(site);
    Ok(())
}

#[given("the site has a domain")]
async fn has_a_domain(world: &mut World) -> Result {
    let path = format!("sites/{}/domain", world.site()?.name);
    let mut fields =
        world.session.control.with("site_domains")?.create(&path, json!({}), &["domain", "origin"]).await?;
    world.data::<Site>()?.domain_origin = fields.pop();
    world.remembered.insert("domain".into(), fields.remove(0).into());
    Ok(())
}

#[given(regex = r"^the install (requires declared names|reads no sign-in on public saves)$")]
async fn the_install(world: &mut World, habit: String) -> Result {
    let setting = if habit == "requires declared names" { "declare_first" } else { "write_auth_off" };
    world.set_up_site("site_install", json!({setting: true})).await
}

#[given("the site's rate limits are held")]
async fn rate_limits_are_held(world: &mut World) -> Result {
    world.set_up_site("site_rates", json!({"rate_limits": "held"})).await
}

#[given(regex = r"^the site has room for (\d+) (entries|board items|people|bytes)$")]
#[when(regex = r"^the site has room for (\d+) (entries|board items|people|bytes)$")]
async fn has_room_for(world: &mut World, most: u64, what: String) -> Result {
    let setting = format!("max_{}", what.replace("bytes", "site bytes").replace(' ', "_"));
    world.set_up_site("site_caps", json!({setting: most})).await
}

#[given(regex = r"^a save with an idempotency key takes (.+)$")]
async fn saves_take(world: &mut World, duration: String) -> Result {
    let ms = world.duration_ms(&duration).await?;
    world.set_up_site("site_save_delay", json!({"save_delay_ms": ms})).await
}

impl Stage {
    pub(super) fn site(&mut self) -> Result<Made> {
        self.data::<Site>()?.made.clone().ok_or_else(|| Stop::trouble("no step has made a site"))
    }

    /// One of the owner's, with its rate limits lifted.
    pub(super) async fn make_site(&mut self, of_new_account: bool) -> Result<Made> {
        self.session.control.with("sites")?;
        let mut request = json!({"owner_id": self.person(OWNER).await?.id});
        if of_new_account {
            self.session.control.with("site_new_account")?;
            request["new_account"] = true.into();
        }
        let site: Made = serde_json::from_value(self.session.control.post("sites", request).await?)
            .map_err(|error| Stop::trouble(format!("the control API's answer to /v1/sites is not usable: {error}")))?;
        self.cast.restores.push((format!("sites/{}/delete", site.name), json!({})));
        self.session.control.post(&format!("sites/{}/settings", site.name), json!({"rate_limits": "lifted"})).await?;
        Ok(site)
    }

    async fn set_up_site(&mut self, capability: &str, settings: Value) -> Result {
        let path = format!("sites/{}/settings", self.site()?.name);
        self.session.control.with(capability)?.post(&path, settings).await.map(drop)
    }
}
