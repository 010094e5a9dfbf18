//! Simple Host's callers: API keys and visitors, with the host that each calls and the page that it calls from.

use std::rc::Rc;
use std::sync::LazyLock;

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::wire::{Call, Credential};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::site::CreatedSite;
use super::site_steps::make_site;
use super::{SITE, World};
use crate::platform::accounts;
use crate::platform::identity::{OWNER, is_person, with_own_token};

/// The caller who uses the API key that a sign-in returned.
pub const NEW_KEY: &str = "the new key";

static CALLER: LazyLock<Regex> = crate::pattern!(concat!(
    r"^(?<who>nobody|an unknown key|the new key|(?<key>the owner|\w+ with their own (?:key|token))|(?<owner>the owner signed in)",
    r"|(?<visitor>\w+)(?<tag>\+\w+)?(?: of (?<domain>a subdomain|another domain))?(?<away> signed in to another site)?)",
    r"(?<twin> by handle)?",
    r"(?: at (?<at>the apex|the site's address|the domain|the shared host))?",
    r#"(?: from (?<from>a new address|the address "\w+"))?$"#,
));

pub fn is_caller(phrase: &str) -> bool {
    CALLER.captures(phrase).is_some_and(|parts| person(&parts).is_none_or(is_person))
}

/// An API key is sent to the apex host. A visitor calls the site's address from one of the site's pages, and `nobody`
/// calls that address as a script would. `the owner` is whoever owns the site that is called.
pub async fn authenticate(world: &mut World, call: &mut Call) -> Result<Rc<Credential>> {
    let phrase = call.caller.phrase.clone();
    let parts = CALLER.captures(&phrase).ok_or_else(|| Stop::script(format!("`{phrase}` names no caller")))?;
    let site = world.state.find(call.params.get(SITE))?;
    let (origins, who) = (&site.origins, &parts["who"]);
    let has_key = parts.name("key").is_some() || who.ends_with(" key");
    let at = parts.name("at").map_or(if has_key { "the apex" } else { "the site's address" }, |at| at.as_str());
    let page = match at {
        "the domain" => {
            world.state.domain_origins.get(&site.name).cloned().ok_or_else(|| Stop::script("the site has no domain"))?
        }
        _ => origins.site.clone(),
    };
    let address = match at {
        "the apex" => &origins.apex,
        "the shared host" => &origins.shared,
        _ => &page,
    };
    call.default_header("Host", address.split_once("://").map_or(address, |(_, host)| host));
    if parts.name("twin").is_some() {
        call.alias =
            Some(("/v1/sites/", format!("/v1/u/{}/sites/", accounts::person(world, &site.owner).await?.handle)));
    }
    let identity = match person(&parts) {
        Some(OWNER) if has_key => accounts::credential(world, &with_own_token(&site.owner)).await?,
        Some(name) if has_key => accounts::credential(world, &with_own_token(name)).await?,
        Some(_) => {
            call.default_header("Origin", &page);
            call.default_header("X-SH-CSRF", "1");
            session(world, site, &parts, &page).await?
        }
        None if who == NEW_KEY => {
            let key = world.state.credentials.get(NEW_KEY).cloned();
            key.ok_or_else(|| Stop::script("no step has taken a new key from an answer"))?
        }
        None if has_key => Rc::new(Credential::never_issued("X-API-Key", "a-key-that-was-never-issued")),
        None => Rc::default(),
    };
    let Some(from) = parts.name("from").map(|from| from.as_str()) else { return Ok(identity) };
    if from == "a new address" {
        world.state.credentials.remove(from);
    }
    world.session.control.with("site_rates")?;
    let address = cached_credential(world, from, "client-addresses", json!({})).await?;
    Ok(Rc::new(Credential::clone(&identity).joined(&address)))
}

fn person<'a>(parts: &Captures<'a>) -> Option<&'a str> {
    let phrase = ["key", "owner", "visitor"].iter().find_map(|group| parts.name(group))?.as_str();
    phrase.trim_start_matches("the ").split(' ').next()
}

async fn session(world: &mut World, site: CreatedSite, parts: &Captures<'_>, page: &str) -> Result<Rc<Credential>> {
    let part = |group| parts.name(group).map_or("", |found| found.as_str());
    let prefix = match part("domain") {
        "a subdomain" => "sub.",
        "another domain" => "other-",
        _ => "",
    };
    let email = match part("visitor") {
        "" => site.owner_email.clone(),
        name => format!("{name}{}@{prefix}{}", part("tag"), site.mail_domain),
    };
    let (name, page) = match part("away") {
        "" => (site.name, page.to_owned()),
        _ => another_site(world, &site).await?,
    };
    let label = format!("{} at {page} after {}", part("who"), world.fixtures.clock_jumps);
    cached_credential(world, &label, &format!("sites/{name}/visitors"), json!({"email": email, "origin": page})).await
}

/// The name and the address of another named site, or else of a new one.
async fn another_site(world: &mut World, site: &CreatedSite) -> Result<(String, String)> {
    let other = match world.state.named.iter().find(|other| other.name != site.name) {
        Some(other) => other.clone(),
        None => make_site(world, OWNER, false).await?,
    };
    let page = world.state.domain_origins.get(&other.name).cloned().unwrap_or(other.origins.site);
    Ok((other.name, page))
}

async fn cached_credential(world: &mut World, label: &str, path: &str, request: Value) -> Result<Rc<Credential>> {
    if let Some(known) = world.state.credentials.get(label) {
        return Ok(Rc::clone(known));
    }
    let variable = label.split(" at ").next().unwrap_or(label);
    let credential = Rc::new(world.session.control.credential_from(path, request, variable).await?);
    world.state.credentials.insert(label.into(), Rc::clone(&credential));
    Ok(credential)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_needs_a_known_name_and_a_known_address() {
        assert!(
            ["nobody", "the owner by handle", "alice+2 of a subdomain at the domain from a new address"]
                .into_iter()
                .all(is_caller)
        );
        assert!(!["alicce", "alice at home", "the backend"].into_iter().any(is_caller));
    }
}
