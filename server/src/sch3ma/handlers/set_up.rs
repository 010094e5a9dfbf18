//! A project's origins, identity settings and sender.

use axum::response::Response;
use serde_json::json;

use crate::error::{Error, Result, require};
use crate::raw_json::RawJson;
use crate::sch3ma::confirmation::Report;
use crate::sch3ma::gate::Call;
use crate::sch3ma::ids::new_slot;
use crate::sch3ma::project::Project;
use crate::sch3ma::reply::{Answer, ok};
use crate::sch3ma::settings;

pub async fn origins(call: &Call<'_>) -> Result<Response> {
    ok(json!({"origins": call.project.origins}))
}

pub async fn set_origins(call: &Call<'_>) -> Result<Response> {
    let given: Vec<String> = call.body_of(&["origins"])?.required("origins", "an array of strings")?;
    let (origins, revision) = (settings::origins(&given)?, &call.project.origins_revision);
    if !call.is_confirmed(revision)? {
        let named = |origins: &[String]| Vec::from_iter(origins.iter().map(|origin| (origin.clone(), String::new())));
        return call.ask_to_confirm(revision, &Report::between(&named(&call.project.origins), &named(&origins)));
    }
    let answer = Answer::data(200, json!({"origins": origins}));
    let project = Project { origins, origins_revision: new_slot(), ..call.project.value.clone() };
    call.finish_project(project, Vec::new(), answer).await
}

pub async fn identity(call: &Call<'_>) -> Result<Response> {
    ok(&call.project.identity)
}

pub async fn change_identity(call: &Call<'_>) -> Result<Response> {
    let changes = RawJson::of(&call.body()?.0).parse();
    let changes = changes.ok_or_else(|| Error::bad_request("settings are texts, booleans and objects of texts"))?;
    let identity = call.project.identity.merged(&changes, &call.project.origins)?;
    let answer = Answer::data(200, &identity);
    call.finish_project(Project { identity, ..call.project.value.clone() }, Vec::new(), answer).await
}

/// No mail leaves this server, so nothing is looked up, and the records name hosts that cannot exist.
pub async fn set_sender(call: &Call<'_>) -> Result<Response> {
    let domain = call.body_of(&["domain"])?.required::<String>("domain", "a string")?.to_ascii_lowercase();
    let is_label = |label: &str| {
        let is_plain = label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        is_plain && (1..=63).contains(&label.len()) && label.trim_matches('-') == label
    };
    let is_domain = domain.len() <= 253 && domain.contains('.') && domain.split('.').all(is_label);
    require(is_domain, || "`domain` must be a domain name, such as mail.example.com".into())?;
    let records = json!([
        {"type": "TXT", "name": format!("send.{domain}"), "value": "v=spf1 include:mail.invalid ~all", "priority": null},
        {"type": "MX", "name": format!("send.{domain}"), "value": "bounces.mail.invalid", "priority": 10},
    ]);
    let sender =
        json!({"domain": domain, "status": "pending", "address": format!("no-reply@{domain}"), "records": records});
    let project = Project { sender_domain: Some(domain), ..call.project.value.clone() };
    call.finish_project(project, Vec::new(), Answer::data(200, sender)).await
}
