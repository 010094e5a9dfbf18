//! Rules, owners and hidden fields.

use serde_json::json;

use super::{column, create, filter, keys, public, read, reference, rules, start};

const SYSTEM_COLUMNS: [&str; 5] = ["created_at", "deleted_at", "id", "updated_at", "version"];

#[tokio::test]
async fn an_unmet_read_rule_shows_an_empty_collection_and_a_missing_one_shows_none() {
    let (_rig, project) = start().await;
    for (name, rule) in [("members", "authenticated"), ("closed", "none")] {
        project.define(name, json!({"read": rule}), json!({})).await;
        let id = project.create(name, json!({})).await;
        let empty = json!({"data": [], "has_more": false, "cursor": null});
        assert_eq!(project.signed_out.get(&format!("/{name}")).await, empty);
        assert_eq!(project.signed_out.get(&format!("/{name}/_count")).await, json!({"count": 0, "exact": true}));
        assert_eq!(project.signed_out.refusal(&format!("GET /{name}/{id}"), "").await, "404 not_found");
    }
    project.define("private", json!({}), json!({})).await;
    for query in ["", "/_count", "?_limit=0", "?_sort=nothing", "?_deleted=true", "?x=1"] {
        let answer = async |name| project.signed_out.send(&format!("GET /{name}{query}"), "").await.text;
        assert_eq!(answer("private").await, answer("unknown").await, "{query}");
    }
}

#[tokio::test]
async fn a_refused_write_is_404_unless_the_caller_can_read() {
    let (rig, project) = start().await;
    let visitor = rig.sign_in(&project, None).await.0;
    project.define("shown", json!({"read": "public"}), json!({})).await;
    project.define("closed", json!({"read": "none"}), json!({})).await;
    project.define("private", json!({}), json!({})).await;
    for (caller, refusal) in [(&project.signed_out, "401 unauthenticated"), (&visitor, "403 forbidden")] {
        let hidden = "404 not_found";
        for (name, on_create, on_record) in
            [("shown", refusal, refusal), ("closed", refusal, hidden), ("private", hidden, hidden)]
        {
            let id = project.create(name, json!({})).await;
            assert_eq!(caller.refusal(&format!("POST /{name}"), "{}").await, on_create, "{name}");
            for method in ["PATCH", "DELETE"] {
                assert_eq!(caller.refusal(&format!("{method} /{name}/{id}"), "{}").await, on_record, "{name}");
            }
        }
    }
}

#[tokio::test]
async fn a_writer_who_may_not_read_gets_the_system_columns_and_no_record_in_a_conflict() {
    let (_rig, project) = start().await;
    let writes = json!({"create": "public", "update": "public", "delete": "public"});
    project.define("drops", writes, json!({"title": public("text")})).await;
    let made = project.signed_out.ok("POST /drops", json!({"title": "a"})).await["data"].take();
    assert_eq!(keys(&made), SYSTEM_COLUMNS);
    let path = format!("/drops/{}", made["id"].as_str().unwrap());
    assert_eq!(keys(&project.signed_out.ok(&format!("PATCH {path}"), "{}").await["data"]), SYSTEM_COLUMNS);
    let conflict = project.signed_out.send(&format!("PATCH {path}?_version=1"), "{}").await;
    assert_eq!((conflict.status, conflict.json["error"]["record"].get("title")), (409, None));
    assert_eq!(keys(&project.secret.ok(&format!("DELETE {path}"), "").await["data"]), SYSTEM_COLUMNS);
}

#[tokio::test]
async fn only_the_secret_key_names_another_owner_or_changes_one() {
    let (rig, project) = start().await;
    project.define("notes", rules("owner:by"), json!({"by": reference("users", "cascade")})).await;
    let ((ann, ann_id), (bob, bob_id)) = (rig.sign_in(&project, None).await, rig.sign_in(&project, None).await);
    assert_eq!(project.signed_out.refusal("POST /notes", "{}").await, "401 unauthenticated");
    let update = format!("PATCH /notes/{}", create(&ann, "notes", json!({"by": {"id": ann_id}})).await);
    ann.ok(&update, json!({"by": ann_id})).await;
    for other in [bob_id.clone(), format!("usr_{}", "0".repeat(26))] {
        assert_eq!(ann.refusal("POST /notes", json!({"by": other})).await, "403 forbidden");
        assert_eq!(ann.refusal(&update, json!({"by": other})).await, "403 forbidden");
    }
    assert_eq!(ann.refusal(&update, json!({"by": null})).await, "403 forbidden");
    project.secret.ok(&update, json!({"by": bob_id})).await;
    project.create("notes", json!({"by": bob_id})).await;
    project.create("notes", json!({})).await;
    for (caller, count) in [(&ann, 0), (&bob, 2), (&project.signed_out, 0), (&project.secret, 3)] {
        assert_eq!(read(caller, "/notes").await.as_array().unwrap().len(), count);
        assert_eq!(caller.get("/notes/_count").await["count"], count);
    }
}

#[tokio::test]
async fn a_field_is_for_visitors_by_default_and_visible_limits_only_reading() {
    let (rig, project) = start().await;
    let fields = json!({"plain": {"type": "text"}, "hidden": {"type": "text", "visible": "none"}});
    project.define("notes", rules("public"), fields).await;
    let path = format!("/notes/{}", create(&project.signed_out, "notes", json!({"plain": "p", "hidden": "h"})).await);
    let visitor = rig.sign_in(&project, None).await.0;
    for (caller, seen) in [(&project.signed_out, 0), (&visitor, 1), (&project.secret, 2)] {
        let record = read(caller, &path).await;
        assert_eq!((keys(&record).len(), record.get("plain").is_some()), (5 + seen, seen > 0));
        let conflict = caller.send(&format!("PATCH {path}?_version=9"), "{}").await;
        assert_eq!(conflict.json["error"]["record"], record);
    }
}

#[tokio::test]
async fn a_term_matches_only_where_the_caller_sees_the_field_and_a_sort_needs_it_everywhere() {
    let (rig, project) = start().await;
    let fields = json!({"by": reference("users", "cascade"), "pay": {"type": "integer", "visible": "owner:by"}});
    project.define("staff", rules("public"), fields.clone()).await;
    project.define("own", rules("owner:by"), fields).await;
    let (ann, bob) = (rig.sign_in(&project, None).await.0, rig.sign_in(&project, None).await.0);
    let id = create(&ann, "staff", json!({"pay": 1})).await;
    for pay in [json!(1), json!(null)] {
        create(&bob, "staff", json!({"pay": pay})).await;
    }
    for term in [json!(1), json!({"ne": 2}), json!({"in": [1, null]})] {
        let query = filter(json!({"pay": term}));
        assert_eq!(column(&read(&ann, &format!("/staff?{query}")).await, "id"), json!([id]));
        assert_eq!(ann.get(&format!("/staff/_count?{query}")).await["count"], 1);
    }
    assert_eq!(ann.refusal("GET /staff?_sort=pay", "").await, "400 invalid_query");
    ann.get("/own?_sort=pay").await;
}

#[tokio::test]
async fn a_field_that_the_caller_never_sees_is_answered_like_an_unknown_one() {
    let (rig, project) = start().await;
    let hidden = json!({"type": "reference", "to": "users", "visible": "none"});
    project.define("with", rules("public"), json!({"f": hidden})).await;
    project.define("lacking", rules("public"), json!({})).await;
    let visitor = rig.sign_in(&project, None).await.0;
    for query in [filter(json!({"f": "x"})), filter(json!({"f": 1})), "_sort=f".into(), "_include=f".into()] {
        let with = visitor.send(&format!("GET /with?{query}"), "").await;
        assert_eq!((with.status, with.text), (400, visitor.send(&format!("GET /lacking?{query}"), "").await.text));
    }
}
