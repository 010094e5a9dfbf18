//! The parameters of a list.

use bythebook_test_support::text;
use serde_json::json;

use super::{column, encoded, filter, public, read, reference, start, walk};

#[tokio::test]
async fn a_list_starts_with_the_newest_record() {
    let (rig, project) = start().await;
    project.define("notes", json!({}), json!({"n": public("integer")})).await;
    for n in 1..=3 {
        project.create("notes", json!({"n": n})).await;
        rig.advance(&project.user, 1).await;
    }
    assert_eq!(column(&walk(&project.secret, "/notes?_limit=1").await, "n"), json!([3, 2, 1]));
}

#[tokio::test]
async fn an_unknown_or_malformed_parameter_is_refused() {
    let (_rig, project) = start().await;
    let fields = json!({"n": public("integer"), "j": public("json"), "up": reference("notes", "cascade")});
    project.define("notes", json!({}), fields).await;
    let filters = json!([
        [], {"x": 1}, {"j": 1}, {"n": "1"}, {"n": [1]}, {"n": {"like": 1}}, {"n": {"in": 1}}, {"n": {"in": ["1"]}},
        {"created_at": {"lt": "today"}},
    ]);
    let others =
        "n=1 _offset=1 _filter=%7B _sort=x _sort=j _sort=n,,id _include=n _include=up.up _deleted=maybe _limit=1.5";
    let filters = filters.as_array().unwrap().iter().cloned().map(filter);
    for query in filters.chain(others.split(' ').map(String::from)) {
        assert_eq!(project.secret.refusal(&format!("GET /notes?{query}"), "").await, "400 invalid_query", "{query}");
    }
    for call in ["GET /notes/_count?_limit=1", "GET /notes/_count?_deleted=true", "POST /notes?_sort=n"] {
        assert_eq!(project.secret.refusal(call, "{}").await, "400 invalid_query", "{call}");
    }
}

#[tokio::test]
async fn a_cursor_belongs_to_its_list_and_outlives_its_record() {
    let (_rig, project) = start().await;
    for name in ["notes", "other"] {
        project.define(name, json!({}), json!({"t": public("text")})).await;
    }
    let long = "x".repeat(5_000);
    for end in ["a", "b", "c"] {
        project.create("notes", json!({"t": format!("{long}{end}")})).await;
    }
    let first = project.secret.get("/notes?_sort=t&_limit=1").await;
    let cursor = format!("_cursor={}", encoded(first["cursor"].as_str().unwrap()));
    for list in ["other?_sort=t", "notes?_sort=-t", "notes?_sort=t&_deleted=true"] {
        assert_eq!(project.secret.refusal(&format!("GET /{list}&{cursor}"), "").await, "400 invalid_cursor", "{list}");
    }
    assert_eq!(project.secret.refusal("GET /notes?_cursor=made-up", "").await, "400 invalid_cursor");
    project.secret.ok(&format!("DELETE /notes/{}?_purge=true", first["data"][0]["id"].as_str().unwrap()), "").await;
    let rest = read(&project.secret, &format!("/notes?_sort=t&_limit=9&{cursor}")).await;
    assert_eq!(column(&rest, "t"), json!([format!("{long}b"), format!("{long}c")]));
}

/// The cursor holds only the start of such a text, so earlier records with that start may come again.
#[tokio::test]
async fn a_walk_by_a_long_text_skips_nothing_when_the_record_at_its_cursor_changes() {
    let (_rig, project) = start().await;
    for (name, sort, last) in [("rising", "t", "c"), ("falling", "-t", "a")] {
        project.define(name, json!({}), json!({"t": public("text")})).await;
        let long = |end: &str| "x".repeat(5_000) + end;
        for end in ["a", "b", "c"] {
            project.create(name, json!({"t": long(end)})).await;
        }
        let first = project.secret.get(&format!("/{name}?_sort={sort}&_limit=2")).await;
        project.secret.ok(&format!("PATCH /{name}/{}", text(&first["data"][1]["id"])), json!({"t": null})).await;
        let rest = read(&project.secret, &format!("/{name}?_sort={sort}&_cursor={}", text(&first["cursor"]))).await;
        assert!(rest.as_array().unwrap().iter().any(|record| record["t"] == long(last)), "{sort}");
    }
}
