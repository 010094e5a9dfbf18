//! simple-db's answers where its manual allows several. `docs/server-choices.md` lists them.

use bythebook_test_support::{Rig, client, send, text};
use serde_json::json;

const MINUTE: u64 = 60_000;
const DAY: u64 = 86_400_000;

#[tokio::test]
async fn no_credential_is_401_on_the_reading_routes_and_404_elsewhere() {
    let rig = Rig::start().await;
    let table = rig.db("f: file", json!({})).await.table();
    let record = table.create(json!({})).await;
    let paths = [
        ("/records/list".into(), 401),
        (format!("{record}/get"), 401),
        (format!("{record}/files/f/download"), 401),
        ("/records/create".into(), 404),
        (format!("{record}/delete"), 404),
    ];
    for (path, status) in paths {
        let request = || client().post(format!("{}{path}", table.url)).json(&json!({}));
        assert_eq!(send(request()).await.status, status, "{path}");
        assert_eq!(send(request().bearer_auth("unknown")).await.status, 404, "{path}");
    }
}

#[tokio::test]
async fn the_shape_comes_before_access_and_the_schema_after_it() {
    let rig = Rig::start().await;
    let db = rig.db("n: integer", json!({})).await;
    let (guest, id) = rig.guest(&db).await;
    let (nobody, banned) = (rig.group(&db.user, &[]).await, rig.group(&db.user, &[&id]).await);
    db.table().ok("/access/set", json!({"read_group": null, "write_group": nobody})).await;
    assert_eq!(guest.raw("/records/create", "{").await.status, 400);
    assert_eq!(guest.post("/records/create", json!({"fields": {"unknown": 1}})).await.status, 404);
    db.table().ok("/access/set", json!({"read_group": null, "write_group": null, "deny_group": banned})).await;
    assert_eq!(guest.raw("/records/create", "{").await.status, 404);
}

#[tokio::test]
async fn lenient_and_strict_readings_of_a_body() {
    let rig = Rig::start().await;
    let table = rig.db("n: integer, r: real, j: json, and: text", json!({})).await.table();
    let cases = [
        ("/records/list", r#"{"unknown": 1, "where": null, "eq": null, "limit": null, "cursor": null}"#, 200),
        ("/records/list", r#"{"count": true, "limit": 0}"#, 200),
        ("/records/list", r#"{"count": null}"#, 200),
        ("/records/list", r#"{"file_urls": null}"#, 200),
        ("/records/list", r#"{"count": 1}"#, 400),
        ("/records/list", r#"{"limit": 1.0}"#, 400),
        ("/records/list", r#"{"where": {"n": {}}}"#, 400),
        ("/records/list", r#"{"where": {"j": {"a": 1}}}"#, 400),
        ("/records/list", r#"{"where": {"_submitter_user_id": {"begins_with": "0"}}, "eq": {"and": "x"}}"#, 200),
        ("/records/list", r#"{"order": {"newest": null}}"#, 400),
        ("/records/create", r#"{"fields": null, "key": null}"#, 200),
        ("/records/create", r#"{"fields": {"n": 1.0}}"#, 400),
        ("/records/create", r#"{"fields": {"n": 1e3}}"#, 400),
        ("/records/create", r#"{"fields": {"r": 1e400}}"#, 400),
        ("/records/create", r#"{"fields": {"r": 1e-400}}"#, 400),
        ("/records/create", r#"{"fields": {"r": 0.0e5}}"#, 200),
    ];
    for (path, body, status) in cases {
        assert_eq!(table.raw(path, body).await.status, status, "{body}");
    }
}

#[tokio::test]
async fn values_keep_their_whole_range_and_every_digit() {
    let rig = Rig::start().await;
    let table = rig.db("r: real, j: json", json!({"sorts": ["r"]})).await.table();
    for real in [f64::MAX, 5e-324, f64::MIN] {
        table.create(json!({"r": real})).await;
    }
    let listed: Vec<_> = table
        .walk(json!({"where": {"r": {"gt": 0}}}))
        .await
        .iter()
        .map(|record| record["r"].as_f64().unwrap())
        .collect();
    assert_eq!(listed, [f64::MAX, 5e-324]);
    let deep = format!("{}123456789012345678901234567890.50{}", "[".repeat(64), "]".repeat(64));
    assert!(table.raw("/records/create", format!(r#"{{"fields": {{"j": {deep}}}}}"#)).await.text.contains(&deep));
}

#[tokio::test]
async fn ne_matches_null_and_json_equality_is_structural() {
    let rig = Rig::start().await;
    let db = rig.db("n: integer, j: json", json!({})).await;
    let table = db.table();
    table.create(json!({"j": {"a": 1, "b": 2}})).await;
    assert_eq!(table.walk(json!({"where": {"n": {"ne": 5}}, "eq": {"j": {"b": 2.0, "a": 1}}})).await.len(), 1);
    let user = db.user.to_uppercase();
    assert_eq!(table.walk(json!({"eq": {"_submitter_user_id": user}})).await.len(), 1);
    assert_eq!(table.walk(json!({"where": {"_submitter_user_id": {"eq": user, "in": [user]}}})).await.len(), 1);
}

#[tokio::test]
async fn sixteen_kb_is_16384_bytes_of_compact_utf8() {
    let rig = Rig::start().await;
    let table = rig.db("s: text", json!({})).await.table();
    let body = |extra: &str| {
        format!(r#"{{"fields": {{ "s" : "{}{extra}" }}}}"#, "\\u00e9".repeat((16_384 - r#"{"s":""}"#.len()) / 2))
    };
    assert_eq!(table.raw("/records/create", body("")).await.status, 200);
    assert_eq!(table.raw("/records/create", body("a")).await.status, 400);
}

#[tokio::test]
async fn a_sort_builds_for_thirty_seconds_and_again_when_it_comes_back() {
    let rig = Rig::start().await;
    let db = rig.db("n: integer", json!({})).await;
    let table = db.table();
    table.create(json!({"n": 1})).await;
    for _ in 0..2 {
        table.ok("/sorts/set", json!({"sorts": ["n"]})).await;
        rig.advance(&db.user, 15_000).await;
        assert_eq!(table.post("/records/list", json!({})).await.status, 400);
        rig.advance(&db.user, 16_000).await;
        assert_eq!(table.walk(json!({})).await.len(), 1);
        table.ok("/sorts/set", json!({"sorts": []})).await;
    }
}

#[tokio::test]
async fn notify_set_drops_the_waiting_rows() {
    let rig = Rig::start().await;
    let db = rig.db("n: integer", json!({})).await;
    rig.control(&format!("apps/{}/email", db.app), json!({"state": "ready"})).await;
    let (guest, _) = rig.guest(&db).await;
    for _ in 0..2 {
        db.table().ok("/notify/set", json!({"new_row_email": "daily"})).await;
        guest.create(json!({})).await;
    }
    rig.advance(&db.user, 2 * DAY).await;
    let mailbox = rig.read(&format!("users/{}/mailbox", db.user)).await;
    assert_eq!(
        mailbox["messages"].as_array().unwrap().iter().map(|mail| mail["count"].as_u64()).collect::<Vec<_>>(),
        [Some(1)]
    );
}

#[tokio::test]
async fn the_days_over_the_allowance_round_up_and_restart_and_traffic_comes_first() {
    let rig = Rig::start().await;
    let db = rig.db("n: integer", json!({})).await;
    db.table().create(json!({})).await;
    let reason = async || text(&db.table().post("/records/create", json!({})).await.json["reason"]);
    for _ in 0..2 {
        rig.set_account(&db.user, json!({"storage_allowance_bytes": 1})).await;
        rig.advance(&db.user, MINUTE).await;
        assert!(reason().await.contains("7 days left"));
        rig.advance(&db.user, 6 * DAY).await;
        assert!(reason().await.contains("1 day left"));
        rig.set_account(&db.user, json!({"storage_allowance_bytes": null})).await;
    }
    rig.set_account(&db.user, json!({"storage_allowance_bytes": 1, "traffic": "exhausted"})).await;
    assert_eq!(db.table().post("/records/create", json!({})).await.status, 503);
}

#[tokio::test]
async fn concurrent_creates_never_pass_the_allowance_and_a_guest_sees_the_402() {
    let rig = Rig::start().await;
    let db = rig.db("n: integer", json!({})).await;
    let (guest, _) = rig.guest(&db).await;
    guest.create(json!({})).await;
    let allowance = rig.usage(&db.user).await * 4;
    rig.set_account(&db.user, json!({"storage_allowance_bytes": allowance})).await;
    let mut statuses: Vec<u16> = futures::future::join_all((0..8).map(|_| guest.post("/records/create", json!({}))))
        .await
        .iter()
        .map(|answer| answer.status)
        .collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 200, 200, 402, 402, 402, 402, 402]);
    assert_eq!(rig.usage(&db.user).await, allowance);
}

#[tokio::test]
async fn a_failed_membership_look_up_is_500_to_members_and_404_to_strangers() {
    let rig = Rig::start().await;
    let db = rig.db("n: integer", json!({})).await;
    let ((member, id), (stranger, _)) = (rig.guest(&db).await, rig.guest(&db).await);
    db.table().ok("/access/set", json!({"read_group": rig.group(&db.user, &[&id]).await, "write_group": null})).await;
    rig.control(&format!("users/{}/faults", db.user), json!({"failing": ["groups"]})).await;
    assert_eq!(member.post("/records/list", json!({})).await.status, 500);
    assert_eq!(stranger.post("/records/list", json!({})).await.status, 404);
    assert_eq!(stranger.post("/records/create", json!({})).await.status, 200);
}

#[tokio::test]
async fn odd_paths_and_methods_get_an_empty_404() {
    let rig = Rig::start().await;
    let db = rig.db("n: integer", json!({})).await;
    let (base, app) = (rig.url("simple-db"), &db.app);
    let cases = [
        ("POST", format!("/apps/{}/tables/list", app.to_uppercase())),
        ("POST", format!("/apps/{app}/tables/list/")),
        ("POST", "/apps//create".into()),
        ("OPTIONS", "/apps/list".into()),
        ("HEAD", "/healthz".into()),
        ("POST", "/healthz".into()),
    ];
    for (method, path) in cases {
        let answer = send(
            client()
                .request(method.parse().unwrap(), format!("{base}{path}"))
                .header("authorization", &db.owner.authorization),
        )
        .await;
        assert_eq!((answer.status, answer.text.as_str()), (404, ""), "{method} {path}");
    }
}

#[tokio::test]
async fn json_is_given_when_it_is_listed_at_all() {
    let rig = Rig::start().await;
    let owner = rig.db("n: integer", json!({})).await.owner;
    for (accept, expected) in
        [("text/html, Application/JSON;q=0.1", "application/json"), ("*/*", "text/markdown; charset=utf-8")]
    {
        assert_eq!(
            send(owner.request("/tables/list").header("accept", accept)).await.headers["content-type"],
            expected
        );
    }
}

#[tokio::test]
async fn of_several_deletes_of_a_database_at_once_one_succeeds() {
    let rig = Rig::start().await;
    for _ in 0..5 {
        let db = rig.db("n: integer", json!({})).await;
        db.table().create(json!({})).await;
        let deletes = (0..4).map(async |_| db.owner.post("/delete", json!({})).await.status);
        let mut statuses = futures::future::join_all(deletes).await;
        statuses.sort_unstable();
        assert_eq!(statuses, [200, 404, 404, 404]);
    }
}

#[tokio::test]
async fn no_change_of_a_table_loses_its_race() {
    let rig = Rig::start().await;
    let db = rig.db("title: text", json!({})).await;
    let table = db.table();
    let names = ["a", "b", "c", "d", "e", "e"];
    let adds = names.map(|name| table.post("/columns/add", json!({"name": name, "type": "text"})));
    let access = table.ok("/access/set", json!({"read_group": null, "write_group": null, "anon_read": true}));
    let (answers, _) = tokio::join!(futures::future::join_all(adds), access);
    let mut statuses: Vec<_> = answers.iter().map(|answer| answer.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 200, 200, 200, 200, 409]);
    let listed = db.owner.ok("/tables/list", json!({})).await;
    assert_eq!(listed["tables"][0]["columns"].as_array().unwrap().len(), 6);
    assert_eq!(listed["tables"][0]["anon_read"], true);
}
