//! sch3ma, where neither its manual nor its makers' clients say what happens.

mod access;
mod bad_input;
mod changes;
mod collections;
mod control;
mod export;
mod grants;
mod keys;
mod limits;
mod queries;
mod query_model;
mod records;
mod references;
mod set_up;
mod sign_in;
mod usage;

use bythebook_test_support::{Project, Rig, SiteCaller, client_builder, text};
use reqwest::Client;
use reqwest::redirect::Policy;
use serde_json::{Value, json};

const ORIGIN: &str = "https://shop.example";
const ANN: &str = "ann@example.org";
const MINUTE: u64 = 60_000;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

async fn start() -> (Rig, Project) {
    let rig = Rig::start().await;
    let project = rig.project().await;
    (rig, project)
}

/// The same rule for all four operations.
fn rules(rule: &str) -> Value {
    json!({"read": rule, "create": rule, "update": rule, "delete": rule})
}

/// A field that everyone sees.
fn public(kind: &str) -> Value {
    json!({"type": kind, "visible": "public"})
}

fn reference(to: &str, on_delete: &str) -> Value {
    json!({"type": "reference", "to": to, "on_delete": on_delete, "visible": "public"})
}

fn encoded(value: impl ToString) -> String {
    form_urlencoded::byte_serialize(value.to_string().as_bytes()).collect()
}

fn filter(terms: Value) -> String {
    format!("_filter={}", encoded(terms))
}

/// One key of each item of an array.
fn column(items: &Value, key: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

/// An object's keys, sorted.
fn keys(object: &Value) -> Vec<&str> {
    let mut keys: Vec<_> = object.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort_unstable();
    keys
}

fn is_id(id: &str, prefix: &str) -> bool {
    regex::Regex::new(&format!("^{prefix}_[0-9A-HJKMNP-TV-Z]{{26}}$")).unwrap().is_match(id)
}

async fn read(caller: &SiteCaller, path: &str) -> Value {
    caller.get(path).await["data"].take()
}

/// Returns the record's id.
async fn create(caller: &SiteCaller, collection: &str, fields: Value) -> String {
    text(&caller.ok(&format!("POST /{collection}"), fields).await["data"]["id"])
}

/// The records of every page. `path` already has a query.
async fn walk(caller: &SiteCaller, path: &str) -> Value {
    let (mut records, mut page) = (Vec::new(), caller.get(path).await);
    loop {
        records.extend(page["data"].as_array().unwrap().clone());
        assert_eq!(page["has_more"], page["cursor"].is_string(), "{path}");
        let Some(cursor) = page["cursor"].as_str() else { return records.into() };
        page = caller.get(&format!("{path}&_cursor={}", encoded(cursor))).await;
        assert_ne!(page["data"], json!([]), "has_more promised a record: {path}");
    }
}

/// What a refused write broke, like `title required, n type`.
async fn broken(caller: &SiteCaller, call: &str, body: impl ToString) -> String {
    let answer = caller.send(call, body).await;
    let error = &answer.json["error"];
    assert_eq!((answer.status, error["code"].as_str()), (400, Some("validation_failed")), "{}", answer.text);
    let describe = |entry: &Value| format!("{} {}", text(&entry["field"]), text(&entry["constraint"]));
    let mut entries: Vec<_> = error["fields"].as_array().unwrap().iter().map(describe).collect();
    entries.sort();
    entries.join(", ")
}

async fn declare_grants(project: &Project, grants: Value) {
    project.confirm("PATCH /_schemas/_grants", json!({"grants": grants})).await;
}

async fn list_origin(project: &Project) {
    project.confirm("PUT /_origins", json!({"origins": [ORIGIN]})).await;
}

async fn change_settings(rig: &Rig, project: &Project, settings: Value) {
    rig.control(&format!("projects/{}/settings", project.id), settings).await;
}

/// A sign-in link redirects to a site that does not exist.
fn without_redirects() -> Client {
    client_builder().redirect(Policy::none()).build().unwrap()
}
