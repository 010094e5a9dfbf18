//! Steps on sign-in codes, and on the emails that tell an owner of new entries.

use cucumber::{given, then, when};
use reqwest::Url;
use serde_json::{Value, json};

use super::callers::NEW_KEY;
use super::site::Site;
use crate::call::Call;
use crate::credential::Credential;
use crate::json::{items, text};
use crate::outcome::Result;
use crate::stage::{Stage, World};

/// It is then `${code}`.
#[given(regex = r"^a code has reached (\S+)$")]
#[then(regex = r"^a code has reached (\S+)$")]
async fn code_has_reached(world: &mut World, email: String) -> Result {
    let (email, wait) = (world.render(&email).await?, world.session.read_wait());
    let newest = async |stage: &mut Stage| {
        let code = letters(stage, &email, "code").await?.pop().map(|letter| letter["code"].clone());
        code.ok_or_else(|| {
            stage.fail_on(stage.last().ok().as_deref(), format!("a code in the mail of {email}"), "none")
        })
    };
    let code = world.poll(wait, newest).await?;
    world.remembered.insert("code".into(), code);
    Ok(())
}

#[given("the answer holds the new key")]
async fn holds_new_key(world: &mut World) -> Result {
    let (verified, mut credential) = (world.last()?, Credential::default());
    let key = text(&verified.answer.value()["api_key"]);
    credential
        .add("X-API-Key", key, "NEW_KEY".into())
        .ok_or_else(|| world.fail(&verified, "an `api_key` fit for a header"))?;
    world.session.secrets.keep(credential.secrets());
    world.data::<Site>()?.credentials.insert(NEW_KEY.into(), credential.into());
    Ok(())
}

/// They are then `${reports}`.
#[then(regex = r"^the owner has been told of (\d+) entr(?:y|ies)(?: in at most (\d+) emails?)?$")]
async fn has_been_told(world: &mut World, entries: u64, most_emails: String) -> Result {
    let (email, wait) = (world.site()?.owner_email, world.session.read_wait());
    let check = async |stage: &mut Stage| {
        let reports = letters(stage, &email, "count").await?;
        let counts: Vec<u64> = reports.iter().filter_map(|report| report["count"].as_u64()).collect();
        if counts.iter().sum::<u64>() == entries && counts.len() <= most_emails.parse().unwrap_or(entries as usize) {
            return Ok(reports);
        }
        let bound = if most_emails.is_empty() { String::new() } else { format!(", at most {most_emails} of them,") };
        Err(stage.fail_on(
            None,
            format!("emails{bound} that count {entries} in all"),
            &format!("emails that count {counts:?}"),
        ))
    };
    let reports = world.poll(wait, check).await?;
    world.remembered.insert("reports".into(), reports.into());
    world.asserted();
    Ok(())
}

/// One click is a GET in a browser and a POST in a mail program, and the manual does not say which it means.
#[when("the owner follows the stop link")]
async fn follows_stop_link(world: &mut World) -> Result {
    let email = world.site()?.owner_email;
    let report = letters(world, &email, "count").await?.pop().unwrap_or_default();
    let link = Url::parse(text(&report["stop_url"]))
        .map_err(|_| world.fail_on(None, "an email with a stop link".into(), &report.to_string()))?;
    for method in ["GET", "POST"] {
        // It goes to the service under check, whatever host the link names.
        let mut call = Call::new(world.caller("nobody")?, link.path());
        (call.method, call.query) = (Some(method.into()), link.query_pairs().into_owned().collect());
        call.default_header("Host", link.authority());
        if method == "POST" {
            call = call.with_bytes("List-Unsubscribe=One-Click".into());
            call.content_type = Some("application/x-www-form-urlencoded".into());
        }
        let exchange = world.send(call).await?;
        world.set_last(&exchange);
    }
    Ok(())
}

/// The messages to an address that have this field, oldest first.
async fn letters(stage: &Stage, email: &str, field: &str) -> Result<Vec<Value>> {
    let control = stage.session.control.with("site_mail")?;
    let all = control.read("mailbox", Some(json!({"email": email})), "messages", Value::is_array).await?;
    Ok(items(&all).iter().filter(|letter| !letter[field].is_null()).cloned().collect())
}
