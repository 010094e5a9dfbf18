//! The control calls that this service adds: sites, visitors, client addresses and mailboxes.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::routing::post;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::address::{APEX, SHARED_LABEL};
use super::dialect::ADDRESS_HEADER;
use super::mail::Email;
use super::session::{Provider, Session};
use super::site::{CHUNK_PARTITIONS, Site, account_key, is_label};
use super::{SimpleHost, savers};
use crate::control::{Answer, Input, Nothing, done, id};
use crate::error::{Error, MAX_ATTEMPTS, Result, require, retry};
use crate::keys::random_id;
use crate::store::{Expect, Write};
use crate::web::Json;

pub const CAPABILITIES: [&str; 8] = [
    "sites",
    "site_caps",
    "site_domains",
    "site_install",
    "site_mail",
    "site_new_account",
    "site_rates",
    "site_save_delay",
];

type Host = State<Arc<SimpleHost>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewSite {
    owner_id: String,
    name: Option<String>,
    #[serde(default)]
    new_account: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Person {
    email: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Visitor {
    email: String,
    /// Here a session holds on whichever address is the site's own.
    #[serde(rename = "origin")]
    _origin: Option<String>,
}

pub fn router() -> Router<Arc<SimpleHost>> {
    Router::new()
        .route("/v1/sites", post(create))
        .route("/v1/sites/{site}/settings", post(change_settings))
        .route("/v1/sites/{site}/domain", post(bind_domain))
        .route("/v1/sites/{site}/visitors", post(sign_in))
        .route("/v1/sites/{site}/delete", post(delete))
        .route("/v1/client-addresses", post(new_address))
        .route("/v1/mailbox", post(mailbox))
}

fn origin(host: &str) -> String {
    format!("http://{host}")
}

async fn create(State(host): Host, Input(new): Input<NewSite>) -> Answer {
    let account = host.platform.account(id(&new.owner_id)?).await?;
    let name = new.name.unwrap_or_else(|| format!("site-{}", random_id(12).to_lowercase()));
    require(is_label(&name), || "`name` must be up to 63 lower-case letters, digits and inner hyphens".into())?;
    let site = Site { is_of_new_account: new.new_account, ..Site::new(name, &account) };
    let head = Write::put(Site::key(&site.name), &site)?.only_if(Expect::Absent);
    let made = host.platform.store.commit(vec![head, Write::put(account_key(&site.owner_email), &account.id)?]).await;
    require(!matches!(made, Err(Error::Conflict)), || "a site of this name exists".into()).and(made)?;
    let origins = json!({
        "apex": origin(APEX),
        "site": origin(&site.first_host()),
        "shared": origin(&format!("{SHARED_LABEL}.{APEX}")),
    });
    Ok(Json(json!({"site": site.name, "owner_email": site.owner_email, "origins": origins})))
}

async fn change_settings(
    State(host): Host,
    Path(site): Path<String>,
    Input(changes): Input<Map<String, Value>>,
) -> Answer {
    let merge = |site: &mut Site| {
        let mut settings = json!(site.settings);
        for (key, value) in &changes {
            settings[key] = value.clone();
        }
        site.settings = serde_json::from_value(settings).map_err(|error| Error::bad_request(error.to_string()))?;
        Ok(())
    };
    change_site(&host, &site, merge).await?;
    done()
}

async fn bind_domain(State(host): Host, Path(site): Path<String>, _: Input<Nothing>) -> Answer {
    let domain = format!("{site}.{SHARED_LABEL}.{APEX}");
    let bind = |site: &mut Site| {
        site.domain = Some(domain.clone());
        Ok(())
    };
    change_site(&host, &site, bind).await?;
    Ok(Json(json!({"domain": domain, "origin": origin(&domain)})))
}

async fn change_site(host: &SimpleHost, name: &str, change: impl Fn(&mut Site) -> Result) -> Result {
    let name = Some(name).filter(|name| is_label(name)).ok_or(Error::NotFound)?;
    host.platform.store.update(&Site::key(name), || Err(Error::NotFound), change, &[]).await
}

async fn sign_in(State(host): Host, Path(site): Path<String>, Input(visitor): Input<Visitor>) -> Answer {
    let (site, email) = (host.site(&site).await?.id, savers::email(&visitor.email)?);
    let session = Session { site, email, provider: Provider::Email, expires_ms: None };
    Ok(Json(json!({"headers": {"Cookie": session.cookie(&host.platform.keys)}})))
}

async fn delete(State(host): Host, Path(name): Path<String>, _: Input<Nothing>) -> Answer {
    let store = &host.platform.store;
    let remove_head = || async {
        let site = host.site(&name).await?;
        store.commit(vec![site.delete()]).await.map(|()| site.value)
    };
    let site = retry(MAX_ATTEMPTS, remove_head).await?;
    for partition in (0..CHUNK_PARTITIONS).map(|index| site.chunk_partition(index)).chain([site.partition()]) {
        store.clear(partition).await?;
    }
    done()
}

async fn new_address(State(host): Host, _: Input<Nothing>) -> Answer {
    let sealed = host.platform.keys.tokens.seal_text(ADDRESS_HEADER, random_id(16).as_bytes());
    Ok(Json(json!({"headers": {ADDRESS_HEADER: sealed}})))
}

async fn mailbox(State(host): Host, Input(Person { email }): Input<Person>) -> Answer {
    let messages = host.platform.store.list_all::<Email>(Email::mailbox(&savers::email(&email)?)).await?;
    Ok(Json(json!({"messages": messages.iter().map(|message| &message.value).collect::<Vec<_>>()})))
}
