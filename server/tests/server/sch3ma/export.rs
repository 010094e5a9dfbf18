//! The archive, and the job that makes a large one.

use std::collections::BTreeMap;
use std::io::read_to_string;

use bythebook_test_support::{client, send, text};
use flate2::read::GzDecoder;
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::{ANN, HOUR, MINUTE, change_settings, column, declare_grants, public, read, reference, start};

/// The text of each file, by its name.
async fn download(request: RequestBuilder) -> BTreeMap<String, String> {
    let response = request.send().await.unwrap();
    assert_eq!(response.status(), 200);
    let bytes = response.bytes().await.unwrap();
    let mut archive = tar::Archive::new(GzDecoder::new(&bytes[..]));
    let entries = archive.entries().unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.path().unwrap().display().to_string(), read_to_string(entry).unwrap())).collect()
}

fn lines(ndjson: &str) -> Value {
    ndjson.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

#[tokio::test]
async fn an_archive_has_every_record_and_a_manifest_that_lists_targets_first() {
    let (rig, project) = start().await;
    project.define("albums", json!({}), json!({"t": public("text")})).await;
    project.define("zoos", json!({}), json!({})).await;
    project.confirm("PATCH /_schemas/albums", json!({"fields": {"zoo": reference("zoos", "cascade")}})).await;
    let ann = rig.sign_in(&project, Some(ANN)).await.1;
    declare_grants(&project, json!({"editor": {}})).await;
    let grant = project.secret.ok("POST /_grants", json!({"identity": ann, "grant": "editor"})).await["data"].take();
    let id = project.create("albums", json!({"t": "two\nlines"})).await;
    project.secret.ok(&format!("DELETE /albums/{id}"), "").await;
    let key = rig.control(&format!("projects/{}/keys", project.id), json!({"kind": "secret"})).await;

    let files = download(client().post(format!("{}/_export", project.secret.url)).bearer_auth(text(&key["key"]))).await;
    let names =
        "collections/albums.ndjson collections/zoos.ndjson credentials.ndjson grants.ndjson manifest.json users.ndjson";
    assert_eq!(files.keys().collect::<Vec<_>>(), names.split(' ').collect::<Vec<_>>());
    assert_eq!(lines(&files["collections/albums.ndjson"]), read(&project.secret, "/albums?_deleted=true").await);
    assert_eq!(column(&lines(&files["users.ndjson"]), "id"), json!([ann]));
    assert_eq!(lines(&files["grants.ndjson"]), json!([grant]));
    let credentials = &files["credentials.ndjson"];
    assert!(credentials.contains(ANN) && credentials.contains(&text(&key["key_id"])), "{credentials}");
    assert!(!regex::Regex::new("[A-Za-z0-9+/_-]{40}").unwrap().is_match(credentials), "a hash in {credentials}");
    let manifest: Value = serde_json::from_str(&files["manifest.json"]).unwrap();
    assert_eq!(column(&manifest["collections"], "prefix"), json!(["zoo", "alb"]));
}

#[tokio::test]
async fn a_second_export_is_told_how_long_to_wait_whatever_its_idempotency_key() {
    let (rig, project) = start().await;
    let call = "POST /_export?_idempotency_key=ignored";
    assert_eq!(project.secret.send(call, "").await.status, 200);
    rig.advance(&project.user, 50 * MINUTE).await;
    let second = project.secret.send(call, "").await;
    assert_eq!((second.status, &second.json["error"]["code"]), (429, &json!("rate_limited")));
    assert!((1..=600).contains(&second.headers["retry-after"].to_str().unwrap().parse::<u64>().unwrap()));
}

#[tokio::test]
async fn a_job_is_ready_after_5_seconds_and_its_url_works_once_within_an_hour() {
    let (rig, project) = start().await;
    project.define("notes", json!({}), json!({})).await;
    let id = project.create("notes", json!({})).await;
    change_settings(&rig, &project, json!({"export_job_records": 0})).await;
    let url_of_new_job = async || {
        let started = project.secret.send("POST /_export", "").await;
        let job = &started.json["data"];
        assert_eq!((started.status, &job["status"], &job["url"]), (202, &json!("pending"), &Value::Null));
        rig.advance(&project.user, 5_000).await;
        let job = read(&project.secret, &format!("/_export/{}", text(&job["id"]))).await;
        assert_eq!(job["status"], "ready");
        assert!(text(&job["url"]).starts_with(&project.secret.url), "{job}");
        text(&job["url"])
    };
    let late = url_of_new_job().await;
    rig.advance(&project.user, HOUR).await;
    assert_eq!(send(client().get(late)).await.status, 404);

    let url = url_of_new_job().await;
    rig.advance(&project.user, 58 * MINUTE).await;
    assert_eq!(send(client().get(format!("{url}x"))).await.status, 404);
    assert_eq!(column(&lines(&download(client().get(&url)).await["collections/notes.ndjson"]), "id"), json!([id]));
    assert_eq!(send(client().get(url)).await.json["error"]["code"], "not_found");

    rig.advance(&project.user, HOUR).await;
    change_settings(&rig, &project, json!({"export_job_records": null})).await;
    assert_eq!(project.secret.send("POST /_export", "").await.status, 200);
}
