//! The control calls that stand in for the vendor's dashboard.

use bythebook_test_support::{SiteCaller, text};
use serde_json::json;

use super::{ANN, ORIGIN, is_id, read, rules, start};

#[tokio::test]
async fn a_key_works_until_it_is_revoked() {
    let (rig, project) = start().await;
    project.define("notes", rules("public"), json!({})).await;
    assert!(is_id(&project.id, "prj"), "{}", project.id);
    for (kind, start) in [("secret", "sk_live_"), ("publishable", "pk_live_")] {
        let minted = rig.control(&format!("projects/{}/keys", project.id), json!({"kind": kind})).await;
        let authorization = format!("Bearer {}", text(&minted["key"]));
        assert!(text(&minted["key"]).starts_with(start));
        assert_eq!(minted["headers"], json!({"Authorization": authorization}));
        let caller = SiteCaller { url: project.secret.url.clone(), headers: vec![("authorization", authorization)] };
        caller.ok("POST /notes", "{}").await;
        rig.control(&format!("projects/{}/keys/{}/revoke", project.id, text(&minted["key_id"])), json!({})).await;
        assert_eq!(caller.refusal("POST /notes", "{}").await, "401 invalid_key");
    }
    assert_eq!(project.count("notes").await, 2);
}

#[tokio::test]
async fn a_visitors_headers_are_all_that_a_call_needs_and_one_address_is_one_identity() {
    let (rig, project) = start().await;
    super::list_origin(&project).await;
    let made = rig.control(&format!("projects/{}/visitors", project.id), json!({"origin": ORIGIN, "email": ANN})).await;
    let headers = [("authorization", "Authorization"), ("sch3ma-session", "Sch3ma-Session")]
        .map(|(name, key)| (name, text(&made["headers"][key])));
    let visitor = SiteCaller { url: project.secret.url.clone(), headers: headers.into() };
    assert_eq!(read(&visitor, "/_auth/session").await["identity"], made["identity"]);
    assert_eq!(rig.sign_in(&project, Some("Ann@Example.org")).await.1, made["identity"]);
    assert_ne!(rig.sign_in(&project, None).await.1, rig.sign_in(&project, None).await.1);
}

#[tokio::test]
async fn a_deleted_project_is_gone_and_its_sibling_stays() {
    let (rig, project) = start().await;
    let sibling = rig.project_of(&project.user).await;
    for each in [&project, &sibling] {
        each.define("notes", json!({}), json!({})).await;
        each.create("notes", json!({})).await;
    }
    rig.control(&format!("projects/{}/delete", project.id), json!({})).await;
    assert_eq!(project.secret.refusal("GET /notes", "").await, "404 not_found");
    assert_eq!(sibling.count("notes").await, 1);
    assert_eq!(read(&sibling.secret, "/_usage").await["account"]["records"], 1);
}

#[tokio::test]
async fn a_control_call_refuses_a_bad_body_and_an_unknown_id() {
    let (rig, project) = start().await;
    let (known, unknown) = (format!("/projects/{}", project.id), format!("/projects/prj_{}", "0".repeat(26)));
    for (path, body, status) in [
        ("/projects".into(), json!({}), 400),
        ("/projects".into(), json!({"owner_id": "00000000-0000-4000-8000-000000000000"}), 404),
        (format!("{known}/keys"), json!({"kind": "master"}), 400),
        (format!("{known}/keys/nothing/revoke"), json!({}), 404),
        (format!("{known}/visitors"), json!({"email": "no address"}), 400),
        (format!("{known}/mailbox"), json!({}), 400),
        (format!("{known}/settings"), json!({"allowance": 1}), 400),
        (format!("{known}/settings"), json!({"allowance_records": -1}), 400),
        (format!("{unknown}/keys"), json!({"kind": "secret"}), 404),
        (format!("{unknown}/visitors"), json!({}), 404),
        (format!("{unknown}/mailbox"), json!({"email": ANN}), 404),
        (format!("{unknown}/settings"), json!({}), 404),
        (format!("{unknown}/delete"), json!({}), 404),
    ] {
        let answer = rig.admin().post(&path, body.clone()).await;
        assert_eq!((answer.status, answer.json["error"].is_string()), (status, true), "{path} {body}");
    }
}
