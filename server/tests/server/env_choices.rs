//! simple-env's answers where its manual allows several, and what it shares with simple-db.

use bythebook_test_support::{Rig, client, send};
use serde_json::json;

#[tokio::test]
async fn a_set_comes_back_byte_for_byte_and_costs_28_bytes_more() {
    let rig = Rig::start().await;
    let owner = rig.env_caller(&rig.user().await).await;
    let set = owner.new_set().await;
    let body = format!("{{ \"\\u0041\": 1.50,\n\"A\": 1E400, \"deep\": {}{} }}", "[".repeat(5_000), "]".repeat(5_000));
    let written = owner.raw(&format!("{set}/set"), body.clone()).await.json;
    assert_eq!((&written["key_count"], &written["stored_bytes"]), (&json!(2), &json!(body.len() + 28)));
    assert_eq!(owner.raw(&format!("{set}/get"), "").await.text, body);
}

#[tokio::test]
async fn lenient_and_strict_readings_of_a_body() {
    let rig = Rig::start().await;
    let owner = rig.env_caller(&rig.user().await).await;
    let set = owner.new_set().await;
    let cases = [
        ("/create".to_owned(), r#"{"name": null, "unknown": 1}"#, 200),
        ("/create".into(), r#"{"name": 1}"#, 400),
        ("/list".into(), r#"{"limit": -1e999}"#, 200),
        ("/list".into(), r#"{"limit": 1.5}"#, 400),
        ("/list".into(), r#"{"after_created_at": 1, "after_id": "AAAAAAAA"}"#, 200),
        (format!("{set}/get"), "not json", 200),
        (format!("{set}/patch"), r#"{"set": null, "unset": ["a"]}"#, 400),
    ];
    for (path, body, status) in cases {
        assert_eq!(send(owner.request(&path).body(body)).await.status, status, "{path} {body}");
    }
    assert_eq!(send(client().post(format!("{}/list", owner.url))).await.status, 404);
}

#[tokio::test]
async fn a_name_has_at_most_1000_bytes() {
    let rig = Rig::start().await;
    let owner = rig.env_caller(&rig.user().await).await;
    let name = "é".repeat(500);
    assert_eq!(owner.post("/create", json!({"name": format!("{name}x")})).await.status, 400);
    owner.ok("/create", json!({"name": name})).await;
    assert_eq!(owner.ok("/list", json!({})).await["items"][0]["name"], name);
}

#[tokio::test]
async fn a_reader_sees_one_whole_large_set_while_others_replace_it() {
    let rig = Rig::start().await;
    let owner = rig.env_caller(&rig.user().await).await;
    let set = owner.new_set().await;
    let bodies = ["a", "b"].map(|letter| json!({"value": letter.repeat(600_000)}));
    owner.ok(&format!("{set}/set"), bodies[0].clone()).await;
    let write = async {
        for body in bodies.iter().cycle().take(6) {
            owner.ok(&format!("{set}/set"), body.clone()).await;
        }
    };
    let read = async {
        for _ in 0..12 {
            assert!(bodies.contains(&owner.ok(&format!("{set}/get"), json!({})).await));
        }
    };
    tokio::join!(write, read);
}

#[tokio::test]
async fn one_allowance_covers_both_services() {
    let rig = Rig::start().await;
    let db = rig.db("n: integer", json!({})).await;
    let env = rig.env_caller(&db.user).await;
    let record = db.table().create(json!({})).await;
    rig.set_account(&db.user, json!({"storage_allowance_bytes": rig.usage(&db.user).await})).await;
    assert_eq!(env.post("/create", json!({})).await.json["code"], "storage_exceeded");
    db.table().ok(&format!("{record}/delete"), json!({})).await;
    env.new_set().await;
    assert_eq!(db.table().post("/records/create", json!({})).await.json["code"], "storage_exceeded");
}

#[tokio::test]
async fn a_token_serves_only_its_own_service() {
    let rig = Rig::start().await;
    let env = rig.env_caller(&rig.user().await).await;
    assert_eq!(env.moved_to(&rig.url("simple-db")).post("/apps/list", json!({})).await.status, 404);
}
