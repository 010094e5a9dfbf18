//! Steps on sign-in codes, and on the emails that tell an owner of new entries.

use bythebook_engine::contract::Result;
use bythebook_engine::scenario::Steps;
use bythebook_engine::wire::json::{items, text};
use bythebook_engine::wire::{Call, Credential};
use reqwest::Url;
use serde_json::{Value, json};

use super::callers::NEW_KEY;
use super::site_steps::site_of;
use super::{NAME, SimpleHost, World};

/// An email may be stamped a moment after it fell due.
const CLOCK_MARGIN_MS: u64 = 1_000;

pub fn register(steps: &mut Steps<SimpleHost>) {
    steps.given_or_then(r"a code has reached (\S+)", code_has_reached);
    steps.given("the answer holds the new key", holds_new_key);
    steps.then(r"the owner has been told of (\d+) entr(?:y|ies)(?: in at most (\d+) emails?)?", has_been_told);
    steps.then(r"the emails on (.+?) count (\d+)(?: to (\d+))? entr(?:y|ies)(?:, (.+) apart)?", emails_count);
    steps.when(r"the owner follows the stop link(?: on (.+))?", follows_stop_link);
}

/// Waits for a sign-in code to reach the address, and stores it as `${code}`.
async fn code_has_reached(world: &mut World, email: String) -> Result {
    let (email, wait) = (world.render(&email).await?, world.session.read_wait());
    let newest = async |world: &mut World| {
        let code = emails_with(world, &email, "code").await?.pop().map(|message| message["code"].clone());
        code.ok_or_else(|| {
            world.fail_on(world.exchanges.last().ok().as_deref(), format!("a code in the mail of {email}"), "none")
        })
    };
    let code = world.poll(wait, newest).await?;
    world.variables.values.insert("code".into(), code);
    Ok(())
}

async fn holds_new_key(world: &mut World) -> Result {
    let (verified, mut credential) = (world.exchanges.last()?, Credential::default());
    let key = text(&verified.answer.value()["api_key"]);
    credential
        .add("X-API-Key", key, "NEW_KEY".into())
        .ok_or_else(|| world.fail(&verified, "an `api_key` fit for a header"))?;
    world.state.credentials.insert(NEW_KEY.into(), credential.into());
    Ok(())
}

/// Waits for the emails about new entries, and stores them as `${reports}`.
async fn has_been_told(world: &mut World, entries: u64, most_emails: String) -> Result {
    let (email, wait) = (site_of(world, "").await?.owner_email, world.session.read_wait());
    let check = async |world: &mut World| {
        let reports = emails_with(world, &email, "count").await?;
        let counts: Vec<u64> = reports.iter().filter_map(|report| report["count"].as_u64()).collect();
        if counts.iter().sum::<u64>() == entries && counts.len() <= most_emails.parse().unwrap_or(entries as usize) {
            return Ok(reports);
        }
        let bound = if most_emails.is_empty() { String::new() } else { format!(", at most {most_emails} of them,") };
        Err(world.fail_on(
            None,
            format!("emails{bound} that count {entries} in all"),
            &format!("emails that count {counts:?}"),
        ))
    };
    let reports = world.poll(wait, check).await?;
    world.variables.values.insert("reports".into(), reports.into());
    world.evidence.asserted();
    Ok(())
}

/// For one name's emails, where the manual leaves open whether some of its entries count.
async fn emails_count(world: &mut World, list: String, least: u64, most: String, gap: String) -> Result {
    let (most, wait) = (most.parse().unwrap_or(least), world.session.read_wait());
    let gap_ms = if gap.is_empty() { 0 } else { world.duration_ms(&gap).await?.saturating_sub(CLOCK_MARGIN_MS) };
    let check = async |world: &mut World| {
        let reports = reports_on(world, &list).await?;
        let numbers = |field: &str| Vec::from_iter(reports.iter().filter_map(|report| report[field].as_u64()));
        let (counts, times) = (numbers("count"), numbers("sent_at_ms"));
        if !(least..=most).contains(&counts.iter().sum()) {
            let range = if least == most { least.to_string() } else { format!("{least} to {most}") };
            let expected = format!("emails that count {range} in all");
            return Err(world.fail_on(None, expected, &format!("emails that count {counts:?}")));
        }
        if times.windows(2).any(|pair| pair[0].abs_diff(pair[1]) < gap_ms) {
            return Err(world.fail_on(None, format!("emails {gap} apart"), &format!("emails sent at {times:?} ms")));
        }
        Ok(())
    };
    world.poll(wait, check).await?;
    world.evidence.asserted();
    Ok(())
}

/// Sends both a GET, as a browser would, and a POST, as a mail program would. The manual's "one click" may be either.
async fn follows_stop_link(world: &mut World, list: String) -> Result {
    let report = reports_on(world, &list).await?.pop().unwrap_or_default();
    let link = Url::parse(text(&report["stop_url"]))
        .map_err(|_| world.fail_on(None, "an email with a stop link".into(), &report.to_string()))?;
    for method in ["GET", "POST"] {
        // The request goes to the service under test, whichever host the link names.
        let mut call = Call::new(world.caller("nobody")?, link.path());
        (call.method, call.query) = (Some(method.into()), link.query_pairs().into_owned().collect());
        call.default_header("Host", link.authority());
        if method == "POST" {
            call = call.with_bytes("List-Unsubscribe=One-Click".into());
            call.content_type = Some("application/x-www-form-urlencoded".into());
        }
        let exchange = world.send(call).await?;
        world.exchanges.set_last(&exchange);
    }
    Ok(())
}

/// The emails about one name of one site, or with no words for a `list` all that the owner has.
async fn reports_on(world: &mut World, list: &str) -> Result<Vec<Value>> {
    let (site, params) = (site_of(world, list).await?, world.params_named_or_current(list).await?);
    let is_on_it = |report: &Value| report["site"] == site.name && report["name"] == json!(params.get(NAME));
    let mut reports = emails_with(world, &site.owner_email, "count").await?;
    reports.retain(|report| list.is_empty() || is_on_it(report));
    Ok(reports)
}

/// The messages to an address that have this field, oldest first.
async fn emails_with(world: &World, email: &str, field: &str) -> Result<Vec<Value>> {
    let control = world.session.control.with("site_mail")?;
    let all = control.read("mailbox", Some(json!({"email": email})), "messages", Value::is_array).await?;
    Ok(items(&all).iter().filter(|message| !message[field].is_null()).cloned().collect())
}
