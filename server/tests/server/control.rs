//! The control API's conventions.

use bythebook_test_support::{Caller, Rig, text};
use serde_json::json;

#[tokio::test]
async fn every_call_needs_the_control_token() {
    let rig = Rig::start().await;
    let user_token = rig.env_caller(&rig.user().await).await.authorization;
    for authorization in [String::new(), "Bearer wrong".into(), user_token] {
        assert_eq!(Caller { authorization, ..rig.admin() }.post("/users", json!({})).await.status, 401);
    }
}

#[tokio::test]
async fn a_bad_request_is_400_and_an_unknown_id_404() {
    let rig = Rig::start().await;
    let (user, unknown) = (rig.user().await, uuid::Uuid::new_v4());
    let private = text(&rig.control("apps", json!({"owner_id": user, "access_mode": "private"})).await["app_id"]);
    let cases = [
        ("/users".to_owned(), json!([]), 400),
        ("/apps".into(), json!({}), 400),
        ("/apps".into(), json!({"owner_id": user, "access_mode": "secret"}), 400),
        ("/apps".into(), json!({"owner_id": unknown}), 404),
        ("/credentials".into(), json!({"service": "other", "kind": "malformed"}), 400),
        ("/credentials".into(), json!({"service": "simple-db", "kind": "user"}), 400),
        ("/credentials".into(), json!({"service": "simple-db", "kind": "anonymous", "app_id": private}), 404),
        (format!("/users/{user}/account"), json!({"trafic": "ok"}), 400),
        (format!("/users/{user}/clock"), json!({"advance_ms": u64::MAX}), 400),
        (format!("/users/{user}/faults"), json!({"failing": ["everything"]}), 400),
        (format!("/users/{unknown}/faults"), json!({"failing": []}), 404),
        (format!("/apps/{private}/limit"), json!({"service": "simple-db", "max_requests": 1, "window_ms": 0}), 400),
        ("/groups/nothing/archive".into(), json!({}), 404),
    ];
    for (path, body, status) in cases {
        let answer = rig.admin().post(&path, body.clone()).await;
        assert_eq!((answer.status, answer.json["error"].is_string()), (status, true), "{path} {body}");
    }
}

#[tokio::test]
async fn an_account_call_changes_only_the_keys_that_it_is_sent() {
    let rig = Rig::start().await;
    let user = rig.user().await;
    rig.set_account(&user, json!({"storage_allowance_bytes": 0})).await;
    rig.set_account(&user, json!({"traffic": "ok"})).await;
    assert_eq!(rig.env_caller(&user).await.post("/create", json!({})).await.status, 402);
}

#[tokio::test]
async fn a_user_gets_the_handle_and_an_app_the_id_that_is_asked_for_once() {
    let rig = Rig::start().await;
    let user = rig.control("users", json!({"handle": "ann_b"})).await;
    let app = json!({"owner_id": user["user_id"], "app_id": uuid::Uuid::new_v4()});
    assert_eq!((&user["handle"], &rig.control("apps", app.clone()).await["app_id"]), (&json!("ann_b"), &app["app_id"]));
    let table = rig.db_of(&text(&user["user_id"]), "n: integer", json!({})).await.table();
    assert_eq!(table.ok("/records/create", json!({"fields": {}})).await["record"]["_submitter_handle"], "ann_b");
    for (path, body) in [
        ("/users", json!({"handle": "ann_b"})),
        ("/users", json!({"handle": "Ann B"})),
        ("/apps", json!({"owner_id": rig.user().await, "app_id": app["app_id"]})),
        ("/apps", json!({"owner_id": user["user_id"], "app_id": "shop"})),
    ] {
        assert_eq!(rig.admin().post(path, body.clone()).await.status, 400, "{body}");
    }
}

#[tokio::test]
async fn every_call_refuses_an_unknown_key() {
    let rig = Rig::start().await;
    let (db, site) = (rig.db("n: integer", json!({})).await, rig.site().await.name);
    let (user, app, group) = (&db.user, &db.app, rig.group(&db.user, &[]).await);
    let (owner, member) = (json!({"owner_id": user}), json!({"subject_type": "user", "subject_id": user}));
    for (path, body) in [
        ("users".into(), json!({})),
        ("apps".into(), owner.clone()),
        ("groups".into(), owner.clone()),
        ("sites".into(), owner),
        ("credentials".into(), json!({"service": "simple-db", "kind": "malformed"})),
        ("client-addresses".into(), json!({})),
        ("mailbox".into(), json!({"email": "ann@example.org"})),
        (format!("users/{user}/account"), json!({})),
        (format!("users/{user}/clock"), json!({"advance_ms": 0})),
        (format!("users/{user}/faults"), json!({"failing": []})),
        (format!("apps/{app}/email"), json!({"state": "ready"})),
        (format!("apps/{app}/limit"), json!({"service": "simple-db", "max_requests": 1, "window_ms": 1})),
        (format!("apps/{app}/unregister"), json!({})),
        (format!("groups/{group}/members/add"), member.clone()),
        (format!("groups/{group}/members/remove"), member),
        (format!("groups/{group}/archive"), json!({})),
        (format!("sites/{site}/settings"), json!({})),
        (format!("sites/{site}/visitors"), json!({"email": "ann@example.org", "origin": "http://shop.example"})),
        (format!("sites/{site}/domain"), json!({})),
        (format!("sites/{site}/delete"), json!({})),
    ] {
        let mut with_typo = body.clone();
        with_typo["typo"] = 1.into();
        let refusal = rig.admin().post(&format!("/{path}"), with_typo).await;
        assert!(refusal.status == 400 && refusal.text.contains("typo"), "{path}: {}", refusal.text);
        rig.control(&path, body).await;
    }
}

#[tokio::test]
async fn only_a_backends_token_works_on_both_of_pilelys_services() {
    let rig = Rig::start().await;
    let db = rig.db("n: integer", json!({})).await;
    let group = rig.group(&db.user, &[]).await;
    rig.control(&format!("groups/{group}/members/add"), json!({"subject_type": "app", "subject_id": db.app})).await;
    db.table().ok("/access/set", json!({"read_group": group, "write_group": group})).await;
    let env_owner = rig.env_caller(&db.user).await;
    let set = env_owner.new_set().await;
    env_owner.ok(&format!("{set}/~/access/read_group/set"), json!({"group": group})).await;
    let read = format!("{set}/get");
    for service in ["simple-db", "simple-env"] {
        let backend = rig.caller(json!({"service": service, "kind": "backend", "app_id": db.app})).await;
        backend.moved_to(&rig.url("simple-env")).ok(&read, json!({})).await;
        Caller { url: db.table().url, ..backend }.create(json!({"n": 1})).await;
    }
    assert_eq!(Caller { url: rig.url("simple-env"), ..db.owner }.post(&read, json!({})).await.status, 404);
}
