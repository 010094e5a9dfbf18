//! Each limit of the server's own, at its edge.

use serde_json::{Value, json};

use super::{broken, declare_grants, filter, public, read, reference, start};

fn numbered(count: usize, value: &Value) -> Value {
    (0..count).map(|number| (format!("n{number}"), value.clone())).collect()
}

#[tokio::test]
async fn a_body_has_2_mib_and_a_json_value_128_kib() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({"j": public("json")})).await;
    let padded = |bytes: usize| format!("{{{}}}", " ".repeat(bytes - 2));
    project.secret.ok("POST /notes", padded(2 << 20)).await;
    assert_eq!(project.secret.refusal("POST /notes", padded((2 << 20) + 1)).await, "413 body_too_large");
    let quoted = |bytes: usize| json!({"j": "x".repeat(bytes - 2)});
    project.create("notes", quoted(128 << 10)).await;
    assert_eq!(broken(&project.secret, "POST /notes", quoted((128 << 10) + 1)).await, "j size");
}

#[tokio::test]
async fn an_update_cannot_grow_a_record_past_1_mib_and_a_page_ends_early_at_8_mib() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({"a": public("text"), "b": public("text")})).await;
    let mut id = String::new();
    for _ in 0..10 {
        id = project.create("notes", json!({"a": "x".repeat(1_040_000)})).await;
    }
    let more = json!({"b": "x".repeat(9_000)});
    assert_eq!(project.secret.refusal(&format!("PATCH /notes/{id}"), more).await, "413 document_too_large");
    let first = project.secret.get("/notes").await;
    let rest = project.secret.get(&format!("/notes?_cursor={}", first["cursor"].as_str().unwrap())).await;
    let sizes = [&first, &rest].map(|page| page["data"].as_array().unwrap().len());
    assert!(sizes == [8, 2] && rest["has_more"] == false, "{sizes:?}");
}

#[tokio::test]
async fn a_page_has_50_records_by_default_and_200_at_most() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({})).await;
    for _ in 0..51 {
        project.create("notes", json!({})).await;
    }
    for (query, size) in [("", 50), ("?_limit=1", 1), ("?_limit=200", 51)] {
        assert_eq!(read(&project.secret, &format!("/notes{query}")).await.as_array().unwrap().len(), size);
    }
    for limit in [0, 201] {
        assert_eq!(project.secret.refusal(&format!("GET /notes?_limit={limit}"), "").await, "400 invalid_query");
    }
}

#[tokio::test]
async fn in_takes_100_values_an_idempotency_key_255_bytes_and_a_setting_2000() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({"n": public("integer")})).await;
    let list = |count| format!("GET /notes?{}", filter(json!({"n": {"in": vec![1; count]}})));
    project.secret.ok(&list(100), "").await;
    assert_eq!(project.secret.refusal(&list(101), "").await, "400 invalid_query");
    let create = format!("POST /notes?_idempotency_key=k{}", "é".repeat(127));
    project.secret.ok(&create, "{}").await;
    assert_eq!(project.secret.refusal(&format!("{create}k"), "{}").await, "400 invalid_query");
    let setting = |end| json!({"template": {"body": "é".repeat(1_000) + end}});
    project.secret.ok("PATCH /_identity", setting("")).await;
    assert_eq!(project.secret.refusal("PATCH /_identity", setting("x")).await, "400 bad_request");
}

#[tokio::test]
async fn a_collection_has_100_fields_of_which_20_are_references() {
    let (_rig, project) = start().await;
    let touching = json!({"type": "reference", "to": "links", "touch": true});
    for (name, fields, more) in [
        ("texts", numbered(100, &public("text")), public("text")),
        ("links", numbered(20, &touching), reference("users", "cascade")),
    ] {
        project.define(name, json!({}), fields).await;
        let refusal =
            project.secret.refusal(&format!("PATCH /_schemas/{name}"), json!({"fields": {"more": more}})).await;
        assert_eq!(refusal, "400 invalid_definition");
    }
    // The largest write there is: each reference leaves one target and touches another.
    let mut targets = [json!({}), json!({})];
    for number in 0..40 {
        targets[number % 2][format!("n{}", number / 2)] = project.create("links", json!({})).await.into();
    }
    let id = project.create("links", targets[0].clone()).await;
    project.secret.ok(&format!("PATCH /links/{id}?_idempotency_key=k"), &targets[1]).await;
}

#[tokio::test]
async fn a_definition_has_64_kib() {
    let (_rig, project) = start().await;
    let field = |kib: usize| json!({"type": "text", "default": "x".repeat(kib << 10)});
    project.define("notes", json!({}), json!({"a": field(63)})).await;
    let more = json!({"fields": {"b": field(1)}});
    assert_eq!(project.secret.refusal("PATCH /_schemas/notes", more).await, "400 invalid_definition");
}

#[tokio::test]
async fn a_project_has_100_collections_100_origins_and_100_names_of_grants() {
    let (_rig, project) = start().await;
    for number in 0..100_u8 {
        let prefix = String::from_utf8(vec![b'a' + number / 10, b'a' + number % 10]).unwrap();
        project.secret.ok(&format!("PUT /_schemas/{prefix}"), json!({"prefix": prefix})).await;
    }
    assert_eq!(project.secret.refusal("PUT /_schemas/more", json!({"prefix": "mor"})).await, "400 invalid_definition");
    let origins = |count| json!({"origins": (0..count).map(|n| format!("https://n{n}.example")).collect::<Value>()});
    project.confirm("PUT /_origins", origins(100)).await;
    assert_eq!(project.secret.refusal("PUT /_origins", origins(101)).await, "400 bad_request");
    declare_grants(&project, numbered(100, &json!({}))).await;
    let more = json!({"grants": {"more": {}}});
    assert_eq!(project.secret.refusal("PATCH /_schemas/_grants", more).await, "400 invalid_definition");
}

#[tokio::test]
#[ignore = "slow: it writes 10,001 records"]
async fn a_count_is_exact_up_to_10_000() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({})).await;
    for _ in 0..10_000 {
        project.create("notes", json!({})).await;
    }
    assert_eq!(project.secret.get("/notes/_count").await, json!({"count": 10_000, "exact": true}));
    project.create("notes", json!({})).await;
    assert_eq!(project.secret.get("/notes/_count").await, json!({"count": 10_000, "exact": false}));
}
