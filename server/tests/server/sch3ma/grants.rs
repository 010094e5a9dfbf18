//! Declaring, giving and taking away grants.

use bythebook_test_support::{SiteCaller, text};
use serde_json::json;

use super::{broken, column, declare_grants, is_id, keys, read, start, walk};

/// Returns the grant's id.
async fn give(giver: &SiteCaller, identity: &str, grant: &str) -> String {
    text(&giver.ok("POST /_grants", json!({"identity": identity, "grant": grant})).await["data"]["id"])
}

#[tokio::test]
async fn giving_a_grant_again_is_200_with_the_same_grant() {
    let (rig, project) = start().await;
    declare_grants(&project, json!({"editor": {}})).await;
    let ann = rig.sign_in(&project, None).await.1;
    let body = json!({"identity": ann, "grant": "editor"});
    let (first, again) =
        (project.secret.send("POST /_grants", &body).await, project.secret.send("POST /_grants", &body).await);
    assert_eq!((first.status, again.status, &again.json), (201, 200, &first.json));
    assert_eq!(keys(&first.json["data"]), ["grant", "id", "identity"]);
    assert!(is_id(&text(&first.json["data"]["id"]), "grt"));
    let undeclared = json!({"identity": ann, "grant": "other"});
    assert_eq!(project.secret.refusal("POST /_grants", undeclared).await, "400 bad_request");
    let unknown = json!({"identity": "usr_x", "grant": "editor"});
    assert_eq!(broken(&project.secret, "POST /_grants", unknown).await, "identity reference");
}

#[tokio::test]
async fn a_holder_gives_a_grant_to_others_and_it_outlives_their_own() {
    let (rig, project) = start().await;
    declare_grants(&project, json!({"admin": {}, "editor": {"mintable_by": "admin"}})).await;
    project.define("pages", json!({"read": "public", "create": ["none", "grant:editor"]}), json!({})).await;
    let ((ann, ann_id), (bob, bob_id)) = (rig.sign_in(&project, None).await, rig.sign_in(&project, None).await);
    let admin = give(&project.secret, &ann_id, "admin").await;
    for (identity, grant) in [(&ann_id, "editor"), (&bob_id, "admin")] {
        assert_eq!(ann.refusal("POST /_grants", json!({"identity": identity, "grant": grant})).await, "403 forbidden");
    }
    let editor = format!("DELETE /_grants/{}", give(&ann, &bob_id, "editor").await);
    project.secret.ok(&format!("DELETE /_grants/{admin}"), "").await;
    bob.ok("POST /pages", "{}").await;
    assert_eq!(bob.refusal(&editor, "").await, "403 forbidden");
    assert_eq!(ann.refusal(&editor, "").await, "404 not_found");
    give(&project.secret, &ann_id, "admin").await;
    ann.ok(&editor, "").await;
    assert_eq!(bob.refusal("POST /pages", "{}").await, "403 forbidden");
}

#[tokio::test]
async fn a_visitor_lists_the_grants_that_they_hold_or_may_give() {
    let (rig, project) = start().await;
    declare_grants(&project, json!({"admin": {}, "editor": {"mintable_by": "admin"}, "vip": {}})).await;
    let ((ann, ann_id), (bob, bob_id)) = (rig.sign_in(&project, None).await, rig.sign_in(&project, None).await);
    for (identity, grant) in [(&ann_id, "admin"), (&bob_id, "editor"), (&bob_id, "vip")] {
        give(&project.secret, identity, grant).await;
    }
    for (caller, expected) in [(&project.secret, "admin editor vip"), (&ann, "admin editor"), (&bob, "editor vip")] {
        let mut names: Vec<String> = serde_json::from_value(column(&read(caller, "/_grants").await, "grant")).unwrap();
        names.sort();
        assert_eq!(names.join(" "), expected);
    }
}

#[tokio::test]
async fn a_name_that_is_declared_again_has_no_holders() {
    let (rig, project) = start().await;
    declare_grants(&project, json!({"editor": {}})).await;
    project.define("pages", json!({"read": "public", "create": "grant:editor"}), json!({})).await;
    let (ann, ann_id) = rig.sign_in(&project, None).await;
    give(&project.secret, &ann_id, "editor").await;
    declare_grants(&project, json!({"editor": null})).await;
    // The old rule does not stand in the way of another change.
    project.confirm("PATCH /_schemas/pages", json!({"rules": {"update": "public"}})).await;
    let new_rule = json!({"rules": {"delete": "grant:editor"}});
    assert_eq!(project.secret.refusal("PATCH /_schemas/pages", new_rule).await, "400 invalid_definition");
    declare_grants(&project, json!({"editor": {}})).await;
    assert_eq!(ann.refusal("POST /pages", "{}").await, "403 forbidden");
    assert_eq!(read(&project.secret, "/_grants").await, json!([]));
    give(&project.secret, &ann_id, "editor").await;
    declare_grants(&project, json!({"editor": {"mintable_by": "editor"}})).await;
    ann.ok("POST /pages", "{}").await;
}

#[tokio::test]
async fn mintable_by_is_one_declared_name() {
    let (_rig, project) = start().await;
    for grants in [json!({"a": {"mintable_by": "b"}}), json!({"a": {"mintable_by": ["a"]}}), json!({"a": {"x": 1}})] {
        let refusal = project.secret.refusal("PATCH /_schemas/_grants", json!({"grants": grants})).await;
        assert_eq!(refusal, "400 invalid_definition", "{grants}");
    }
}

#[tokio::test]
async fn the_list_of_grants_comes_in_pages() {
    let (rig, project) = start().await;
    declare_grants(&project, json!({"editor": {}})).await;
    let mut ids = Vec::new();
    for _ in 0..4 {
        ids.push(give(&project.secret, &rig.sign_in(&project, None).await.1, "editor").await);
    }
    assert_eq!(column(&walk(&project.secret, "/_grants?_limit=2").await, "id"), json!(ids));
}
