//! References: writing them, including them, and what a purge does to them.

use serde_json::json;

use super::{MINUTE, broken, create, public, read, reference, rules, start};

#[tokio::test]
async fn a_target_has_to_be_live_and_readable_unless_it_is_an_identity() {
    let (rig, project) = start().await;
    project.define("books", rules("owner:by"), json!({"by": reference("users", "cascade")})).await;
    let fields = json!({"book": reference("books", "cascade"), "friend": reference("users", "cascade")});
    project.define("notes", rules("public"), fields).await;
    let (ann, (bob, bob_id)) = (rig.sign_in(&project, None).await.0, rig.sign_in(&project, None).await);
    let (own, deleted) = (create(&ann, "books", json!({})).await, create(&ann, "books", json!({})).await);
    ann.ok(&format!("DELETE /books/{deleted}"), "").await;
    let unknown = json!({"book": format!("boo_{}", "0".repeat(26))});
    assert_eq!(broken(&ann, "POST /notes", &unknown).await, "book reference");
    let refusal = ann.send("POST /notes", unknown).await.text;
    for target in [deleted, create(&bob, "books", json!({})).await, bob_id.clone()] {
        assert_eq!(ann.send("POST /notes", json!({"book": target})).await.text, refusal);
    }
    let note = ann.ok("POST /notes", json!({"book": own, "friend": bob_id})).await["data"].take();
    assert_eq!((&note["book"], &note["friend"]), (&json!({"id": own}), &json!({"id": bob_id})));
    assert_eq!(ann.ok("POST /notes", "{}").await["data"].get("book"), Some(&json!(null)));
}

#[tokio::test]
async fn an_include_goes_one_level_deep_and_leaves_a_deleted_or_unreadable_target_bare() {
    let (rig, project) = start().await;
    let fields =
        json!({"t": public("text"), "up": reference("notes", "cascade"), "who": reference("users", "cascade")});
    project.define("notes", rules("public"), fields).await;
    let (ann, ann_id) = rig.sign_in(&project, Some(super::ANN)).await;
    let top = project.create("notes", json!({"t": "top"})).await;
    let middle = project.create("notes", json!({"t": "middle", "up": top})).await;
    let id = project.create("notes", json!({"t": "bottom", "up": middle, "who": ann_id})).await;
    let path = format!("/notes/{id}?_include=up,who");
    let record = read(&ann, &path).await;
    assert_eq!(record["up"], read(&ann, &format!("/notes/{middle}")).await);
    assert_eq!(record["who"], json!({"id": ann_id}));
    assert_eq!(read(&ann, "/notes?_sort=t&_include=up,who").await[0], record);
    project.secret.ok(&format!("DELETE /notes/{middle}"), "").await;
    let record = read(&project.secret, &path).await;
    assert_eq!((&record["up"], &record["who"]["email"]), (&json!({"id": middle}), &json!(super::ANN)));
}

#[tokio::test]
async fn a_reference_restricts_by_default_even_from_a_deleted_record() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({"up": {"type": "reference", "to": "notes"}})).await;
    let top = project.create("notes", json!({})).await;
    let child = project.create("notes", json!({"up": top})).await;
    project.secret.ok(&format!("DELETE /notes/{child}"), "").await;
    let purge = format!("DELETE /notes/{top}?_purge=true");
    assert_eq!(project.secret.refusal(&purge, "").await, "409 referenced");
    project.secret.ok(&format!("POST /notes/{child}/_restore"), "").await;
    project.secret.ok(&format!("PATCH /notes/{child}"), json!({"up": null})).await;
    project.secret.ok(&purge, "").await;
}

#[tokio::test]
async fn a_cascade_runs_through_a_cycle_unless_a_restrict_on_its_way_refuses_it_whole() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({"up": reference("notes", "cascade")})).await;
    project.define("pins", json!({}), json!({"note": reference("notes", "restrict")})).await;
    project
        .define("tags", json!({}), json!({"a": reference("notes", "set_null"), "b": reference("notes", "set_null")}))
        .await;
    let first = project.create("notes", json!({})).await;
    let second = project.create("notes", json!({"up": first})).await;
    let third = project.create("notes", json!({"up": second})).await;
    project.secret.ok(&format!("PATCH /notes/{first}"), json!({"up": third})).await;
    let pin = project.create("pins", json!({"note": third})).await;
    let tag = format!("/tags/{}", project.create("tags", json!({"a": first, "b": third})).await);
    project.secret.ok(&format!("DELETE /notes/{second}"), "").await;

    let purge = format!("DELETE /notes/{first}?_purge=true");
    assert_eq!(project.secret.refusal(&purge, "").await, "409 referenced");
    assert_eq!((project.count("notes").await, &read(&project.secret, &tag).await["version"]), (2, &json!(1)));
    project.secret.ok(&format!("DELETE /pins/{pin}?_purge=true"), "").await;
    project.secret.ok(&purge, "").await;
    assert_eq!((project.count("notes").await, read(&project.secret, "/notes?_deleted=true").await), (0, json!([])));
    let tag = read(&project.secret, &tag).await;
    assert_eq!(json!([tag["a"], tag["b"], tag["version"]]), json!([null, null, 2]));
}

#[tokio::test]
async fn a_restrict_holds_even_from_a_record_that_the_purge_would_destroy_but_not_from_itself() {
    let (_rig, project) = start().await;
    project.define("posts", json!({}), json!({"same": reference("posts", "restrict")})).await;
    project.define("notes", json!({}), json!({"post": reference("posts", "cascade")})).await;
    let fields = json!({"post": reference("posts", "restrict"), "note": reference("notes", "cascade")});
    project.define("marks", json!({}), fields).await;
    let post = project.create("posts", json!({})).await;
    project.secret.ok(&format!("PATCH /posts/{post}"), json!({"same": post})).await;
    let note = project.create("notes", json!({"post": post})).await;
    let mark = project.create("marks", json!({"post": post, "note": note})).await;

    let purge = format!("DELETE /posts/{post}?_purge=true");
    assert_eq!(project.secret.refusal(&purge, "").await, "409 referenced");
    assert_eq!((project.count("notes").await, project.count("marks").await), (1, 1));
    project.secret.ok(&format!("PATCH /marks/{mark}"), json!({"post": null})).await;
    project.secret.ok(&purge, "").await;
    assert_eq!((project.count("notes").await, project.count("marks").await), (0, 0));
}

#[tokio::test]
async fn an_update_touches_the_target_too_and_leaves_its_version() {
    let (rig, project) = start().await;
    let up = json!({"type": "reference", "to": "notes", "touch": true});
    project.define("notes", json!({}), json!({"up": up, "also": up})).await;
    let top = project.create("notes", json!({})).await;
    let child = project.create("notes", json!({"up": top, "also": top})).await;
    rig.advance(&project.user, MINUTE).await;
    let updated = project.secret.ok(&format!("PATCH /notes/{child}"), "{}").await["data"].take();
    let touched = read(&project.secret, &format!("/notes/{top}")).await;
    assert_eq!((&touched["updated_at"], &touched["version"]), (&updated["updated_at"], &json!(1)));
    let looped = project.secret.ok(&format!("PATCH /notes/{top}"), json!({"up": top})).await["data"].take();
    assert_eq!((&looped["version"], &looped), (&json!(2), &read(&project.secret, &format!("/notes/{top}")).await));
}

#[tokio::test]
async fn racing_creates_that_touch_one_target_lose_none_of_its_updates() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({"up": {"type": "reference", "to": "notes", "touch": true}})).await;
    let top = project.create("notes", json!({})).await;
    let update = format!("PATCH /notes/{top}");
    let writes = [("POST /notes", json!({"up": top})), (&update, json!({}))];
    futures::future::join_all(writes.iter().cycle().take(24).map(|(call, body)| project.secret.ok(call, body))).await;
    assert_eq!(project.count("notes").await, 13);
    assert_eq!(read(&project.secret, &format!("/notes/{top}")).await["version"], 13);
}
