//! Steps that upload and download real bytes through the storage host's links, without sending any credential.

use std::time::Duration;

use bytes::Bytes;
use bythebook_engine::contract::{Failure, Result, Stop};
use bythebook_engine::scenario::Steps;
use bythebook_engine::scenario::steps::or;
use bythebook_engine::wire::json::{merge, text};
use bythebook_engine::wire::{Answer, Call, NoAnswer, excerpt, http};
use bythebook_spec::Form;
use futures::stream;
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE};
use reqwest::{Body, Method, RequestBuilder};
use serde_json::{Value, json};

use super::{COLUMN, SimpleDb, TABLE_WORDS, World};
use crate::platform::accounts;

const DEFAULT_TYPE: &str = "image/png";
const DEFAULT_BYTES: &str = "64";
const CHUNK_BYTES: u64 = 1 << 20;
/// A transfer's timeout is the timeout for one answer, plus this much for each chunk.
const TIME_PER_CHUNK: Duration = Duration::from_secs(1);
/// S3 documents these statuses as transient, and tells its clients to retry.
const TRANSIENT_STATUSES: [u16; 2] = [500, 503];
const RETRY_PAUSES_MS: [u64; 4] = [250, 500, 1_000, 2_000];

pub fn register(steps: &mut Steps<SimpleDb>) {
    let place = format!(r#"(?: to "(\w+)")?(?: in ({TABLE_WORDS}))?"#);
    steps.given(
        &format!(r#"(.+?) has (uploaded|started the upload) "(\w+)"{place}(?: as "([^"]+)")?(?: of (.+) bytes?)?"#),
        has_uploaded,
    );
    steps.given_or_then(
        r#"the storage host (accepts|refuses) (.+) bytes? for "(\w+)"(?: as "([^"]+)")?"#,
        storage_takes,
    );
    steps.then(r#"the link (\S+) serves "(\w+)""#, link_serves);
    steps.then(r"the link (\S+) (?:stops working|refuses a (GET|PUT|DELETE))", link_refuses);
}

#[expect(clippy::too_many_arguments, reason = "a step has one argument for each group of its pattern")]
async fn has_uploaded(
    world: &mut World,
    caller: String,
    verb: String,
    name: String,
    column: String,
    table: String,
    content_type: String,
    size: String,
) -> Result {
    let content_type = world.render_quoted(or(&content_type, DEFAULT_TYPE)).await?;
    let mut call = Call::new(world.caller(&caller)?, "upload/start").at(&world.params_named_or_current(&table).await?);
    if !column.is_empty() {
        call = call.on(COLUMN, &column);
    }
    let exchange = world.must(call.with(&json!({"content_type": content_type}))).await?;
    let mut upload = exchange.answer.value().clone();
    merge(&mut upload, &json!({"content_type": content_type}));
    world.variables.values.insert(name.clone(), upload);
    if verb == "uploaded" {
        put(world, true, or(&size, DEFAULT_BYTES), &name, "").await.map_err(Stop::in_set_up)?;
    }
    Ok(())
}

async fn storage_takes(world: &mut World, verb: String, size: String, name: String, content_type: String) -> Result {
    put(world, verb == "accepts", &size, &name, &content_type).await
}

async fn link_serves(world: &mut World, link: String, name: String) -> Result {
    let link = world.render_quoted(&link).await?;
    let upload = upload(world, &name)?;
    let answer = transfer(world, Method::GET, &link, |request| request).await?;
    let size = upload["size_bytes"].as_u64().unwrap_or_default();
    if answer.status != 200 || answer.body != chunks(&upload, size).flatten().collect::<Vec<u8>>() {
        return Err(failure(
            world,
            "GET",
            &link,
            format!("the {size} bytes of \"{name}\""),
            format!("{} with {} bytes", answer.status, answer.body.len()),
        ));
    }
    // Web frameworks add a charset to text content types.
    let without_charset = answer.content_type().rsplit_once("; charset=").map(|(declared, _)| declared);
    if answer.content_type() != upload["content_type"] && without_charset != upload["content_type"].as_str() {
        return Err(failure(
            world,
            "GET",
            &link,
            format!("Content-Type {}", upload["content_type"]),
            excerpt(answer.content_type()),
        ));
    }
    world.evidence.asserted();
    Ok(())
}

/// A file's bytes are deleted only after the change commits, so a GET is polled until it is refused.
async fn link_refuses(world: &mut World, link: String, method: String) -> Result {
    let link = world.render_quoted(&link).await?;
    let bound = if method.is_empty() { world.session.read_wait() } else { Duration::ZERO };
    let method = Method::from_bytes(or(&method, "GET").as_bytes()).unwrap_or_default();
    let mut first_try = true;
    world
        .poll(bound, async |world| {
            // The deletion may be a background job, which runs only once the account's clock has advanced.
            if !std::mem::take(&mut first_try) && world.session.control.has("clock") {
                accounts::advance_clock(world, 3_600_000).await?;
            }
            let with_body = |request: RequestBuilder| {
                if method == Method::PUT { request.header(CONTENT_TYPE, DEFAULT_TYPE).body("other") } else { request }
            };
            let answer = transfer(world, method.clone(), &link, with_body).await?;
            if !(400..500).contains(&answer.status) {
                return Err(failure(world, method.as_str(), &link, "a refusal".into(), answer.status.to_string()));
            }
            world.evidence.asserted();
            Ok(())
        })
        .await
}

async fn put(world: &mut World, should_accept: bool, size: &str, name: &str, content_type: &str) -> Result {
    let size = world.render_number(size).await?;
    let upload = upload(world, name)?;
    let (link, content_type) = (text(&upload["upload_url"]), or(content_type, text(&upload["content_type"])));
    let timeout = world.session.target.waits.answer() + TIME_PER_CHUNK * (size / CHUNK_BYTES) as u32;
    let answer = transfer(world, Method::PUT, link, |request| {
        let body = Body::wrap_stream(stream::iter(chunks(&upload, size).map(Ok::<_, std::convert::Infallible>)));
        request.header(CONTENT_TYPE, content_type).header(CONTENT_LENGTH, size).timeout(timeout).body(body)
    })
    .await?;
    match (should_accept, answer.status) {
        (true, 200..300) => world.variables.values.entry(name.into()).or_default()["size_bytes"] = size.into(),
        (false, 400..500) => {}
        _ => {
            return Err(failure(
                world,
                "PUT",
                link,
                if should_accept { "a success" } else { "a 4xx" }.into(),
                answer.summary(),
            ));
        }
    }
    world.evidence.asserted();
    Ok(())
}

fn upload(world: &World, name: &str) -> Result<Value> {
    world
        .variables
        .values
        .get(name)
        .filter(|upload| upload.is_object())
        .cloned()
        .ok_or_else(|| Stop::script(format!("no step has started an upload \"{name}\"")))
}

/// An upload's content. It uses every byte value, and differs from upload to upload.
fn chunks(upload: &Value, size: u64) -> impl Iterator<Item = Bytes> + use<> {
    let seed = text(&upload["upload_id"]).bytes().chain(0..=u8::MAX);
    let chunk: Bytes = seed.cycle().take(size.min(CHUNK_BYTES) as usize).collect();
    (0..size).step_by(CHUNK_BYTES as usize).map(move |start| chunk.slice(..(size - start).min(CHUNK_BYTES) as usize))
}

async fn transfer(
    world: &World,
    method: Method,
    link: &str,
    shape: impl Fn(RequestBuilder) -> RequestBuilder,
) -> Result<Answer> {
    if !reqwest::Url::parse(link).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
        return Err(failure(world, method.as_str(), link, "a link".into(), excerpt(link)));
    }
    let unreachable =
        |cause: NoAnswer| Stop::harness(format!("the storage host: {cause}\n  {method} {}", excerpt(link)));
    let mut pauses = RETRY_PAUSES_MS.into_iter();
    loop {
        let answer =
            http::send(shape(world.session.client.request(method.clone(), link))).await.map_err(unreachable)?;
        match pauses.next() {
            Some(ms) if TRANSIENT_STATUSES.contains(&answer.status) => {
                world.session.pause(Duration::from_millis(ms)).await?
            }
            _ => return Ok(answer),
        }
    }
}

/// A link that misbehaves fails the success obligation of the route that issued it.
fn failure(world: &World, method: &str, link: &str, expected: String, got: String) -> Stop {
    let route = world.service.route(if method == "PUT" { "upload/start" } else { "files/download" });
    let obligation = route.map(|route| world.service.success_id(route, Form::Json));
    Failure {
        obligation,
        request: format!("with no credential: {method} {}", excerpt(link)),
        expected,
        got,
        ..Failure::default()
    }
    .into()
}
