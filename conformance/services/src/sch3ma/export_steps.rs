//! Steps that wait for an export's job, and read its archive.

use std::io::{self, Read};
use std::time::Duration;

use bythebook_engine::contract::{Expected, Result, Stop};
use bythebook_engine::scenario::Steps;
use bythebook_engine::scenario::steps::listed;
use bythebook_engine::wire::Call;
use bythebook_engine::wire::json::{parts, text};
use flate2::read::MultiGzDecoder;
use reqwest::Url;
use serde_json::Value;

use super::answers::result;
use super::callers::by_secret_key;
use super::definition::TITLE;
use super::{ID, Sch3ma, World};
use crate::platform::accounts;

/// The manual does not say how long a job may take.
const JOB_WAIT: Duration = Duration::from_secs(120);
/// How far the project's clock is advanced for a job that waits on it.
const JOB_CLOCK_MS: u64 = 10_000;
/// Far above the largest archive that a scenario makes.
const MAX_UNPACKED_BYTES: u64 = 256 << 20;
/// A shorter header value is no token.
const SHORTEST_TOKEN: usize = 16;

pub fn register(steps: &mut Steps<Sch3ma>) {
    steps.given_or_then("the answer is an archive", is_an_archive);
    steps.given_or_then("the answer is a job", is_a_job);
    steps.given_or_when("the job is polled until it is ready", is_polled);
    steps.when("the job's URL is fetched", url_is_fetched);
    steps.then(r"the archive holds the records? (.+)", holds_records);
    steps.then("the archive holds no secret", holds_no_secret);
}

/// Stores the text of all its files as `${archive}`.
async fn is_an_archive(world: &mut World) -> Result {
    let last = world.exchanges.last()?;
    world.evidence.assert(&last, &Expected::success())?;
    let files = unpack(&last.answer.body).map_err(|error| world.fail(&last, format!("a gzipped tar ({error})")))?;
    world.variables.values.insert("archive".into(), files.into());
    Ok(())
}

async fn is_a_job(world: &mut World) -> Result {
    let last = world.exchanges.last()?;
    world.evidence.assert(&last, &Expected::success())?;
    let id = result(&last)["id"].as_str().ok_or_else(|| world.fail(&last, "a job with an `id`"))?;
    world.variables.params.insert(ID.into(), id.into());
    Ok(())
}

/// Stores the job as `${job}`.
async fn is_polled(world: &mut World) -> Result {
    if world.session.control.has("clock") {
        accounts::advance_clock(world, JOB_CLOCK_MS).await?;
    }
    let poll = async |world: &mut World| {
        let exchange = world.send(by_secret_key("export/get")).await?;
        let is_pending = exchange.answer.is_success() && !result(&exchange)["url"].is_string();
        if is_pending { Err(world.fail(&exchange, "a job that names its `url`")) } else { Ok(exchange) }
    };
    let exchange = world.poll(JOB_WAIT, poll).await?;
    world.evidence.assert(&exchange, &Expected::success())?;
    world.exchanges.set_last(&exchange);
    world.variables.values.insert("job".into(), result(&exchange).clone());
    Ok(())
}

/// The request goes to the service under test, whichever host the URL names.
async fn url_is_fetched(world: &mut World) -> Result {
    let link = world.render("${job.url}").await?;
    let url = Url::parse(&world.service.address).and_then(|base| base.join(&link));
    let url = url.map_err(|error| Stop::script(format!("the job's `url` is no URL: {error}")))?;
    let mut call = Call::new(world.caller("nobody")?, "export/archive");
    call.query = url.query_pairs().into_owned().collect();
    let exchange = world.send(call).await?;
    world.exchanges.set_last(&exchange);
    Ok(())
}

/// Each has to be one line of JSON in some file.
async fn holds_records(world: &mut World, names: String) -> Result {
    let (last, archive) = (world.exchanges.last()?, world.required("archive").await?);
    let lines = Vec::from_iter(text(&archive).lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()));
    for name in listed(&names) {
        let record = world.required(name).await?;
        let is_it = |line: &Value| [ID, TITLE].iter().all(|key| parts(line).contains(&&record[key]));
        if !lines.iter().any(is_it) {
            return Err(world.fail_on(Some(&last), format!("a line of JSON for {name} in the archive"), "none"));
        }
    }
    Ok(())
}

/// Looks for each secret key and session that the scenario has been given.
async fn holds_no_secret(world: &mut World) -> Result {
    let (last, archive) = (world.exchanges.last()?, world.required("archive").await?);
    let names = Vec::from_iter(world.variables.params.values().map(String::as_str));
    for issued in world.state.issued.values() {
        let headers = issued.answer["headers"].as_object().into_iter().flat_map(|headers| headers.values());
        let tokens = headers.chain([&issued.answer["key"]]).filter_map(|value| text(value).rsplit([' ', '=']).next());
        // An adapter's headers may also name the project or the caller.
        let is_a_name = |token: &str| {
            names.contains(&token) || ["identity", "key_id"].iter().any(|key| issued.answer[key] == token)
        };
        let mut secrets =
            tokens.filter(|token| token.len() >= SHORTEST_TOKEN && !token.starts_with("pk_") && !is_a_name(token));
        if secrets.any(|secret| text(&archive).contains(secret)) {
            return Err(world.fail_on(
                Some(&last),
                "no secret in the archive".into(),
                "a secret key or a session's token",
            ));
        }
    }
    Ok(())
}

/// The files' texts, each on lines of its own.
fn unpack(gzipped: &[u8]) -> io::Result<String> {
    let mut all = Vec::new();
    for entry in tar::Archive::new(MultiGzDecoder::new(gzipped).take(MAX_UNPACKED_BYTES)).entries()? {
        entry?.read_to_end(&mut all)?;
        all.push(b'\n');
    }
    if all.is_empty() {
        Err(io::Error::other("it has no file"))
    } else {
        Ok(String::from_utf8_lossy(&all).into_owned())
    }
}
