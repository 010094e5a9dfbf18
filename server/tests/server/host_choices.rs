//! Simple Host, where its manual is silent or says two things.

use bythebook_test_support::SiteCaller;
use bythebook_test_support::{Rig, text};
use serde_json::{Value, json};

const ANN: &str = "ann@example.org";

#[tokio::test]
async fn the_state_starts_as_null_and_a_stale_put_is_412() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    let first = site.nobody().send("GET /state", "").await;
    assert_eq!((first.text.as_str(), first.headers["etag"].to_str().unwrap()), ("null", "\"0\""));
    let on_first = site.key.with("if-match", "\"0\"");
    assert_eq!(on_first.ok("PUT /state", "[1]").await, json!([1]));
    assert_eq!(on_first.refusal("PUT /state", "{}").await, "412 precondition_failed");
    assert_eq!(site.key.refusal("PATCH /state", r#"{"ops": [{"op": "mul", "path": "a"}]}"#).await, "400 bad_request");
    assert_eq!(site.nobody().with("if-none-match", "\"7\", W/\"1\"").send("GET /state", "").await.status, 304);
}

#[tokio::test]
async fn the_kind_sets_the_size_limit_on_both_families_of_routes() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    let (ann, large) = (rig.visitor(&site, ANN).await, json!({"text": "x".repeat(20_000)}));
    site.key.ok("PUT /data/orders/kind", json!({"kind": "entries"})).await;
    for family in ["data", "collections"] {
        assert_eq!(ann.refusal(&format!("POST /{family}/orders"), &large).await, "413 item_too_large");
        let added = ann.send(&format!("POST /{family}/notes"), &large).await;
        assert_eq!((added.status, added.json["id"].is_u64()), (201, true));
    }
    let id = ann.ok("POST /data/orders", "{}").await["id"].take();
    site.key.ok(&format!("PATCH /collections/orders/items/{id}"), &large).await;
    let item = format!("PATCH /data/orders/items/{id}");
    assert_eq!(ann.refusal(&item, json!({"more": 1})).await, "413 item_too_large");
    ann.ok(&item, json!({"text": "y".repeat(19_000)})).await;
}

#[tokio::test]
async fn a_size_counts_neither_escapes_nor_white_space() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    let ann = rig.visitor(&site, ANN).await;
    site.key.ok("PUT /data/todo/kind", json!({"kind": "board"})).await;
    // In compact form, this has 10 bytes and 2 for each letter.
    let spelled_out = |letters| format!("{{\"t\": [{}\"{}\"\n]}}", " ".repeat(20_000), r"\u00e9".repeat(letters));
    assert_eq!(ann.ok("POST /data/todo", spelled_out(8_187)).await["data"]["t"][0], "é".repeat(8_187));
    assert_eq!(ann.refusal("POST /data/todo", spelled_out(8_188)).await, "413 item_too_large");
    assert_eq!(site.key.get("/data").await["names"][0]["bytes"], 16_384);
    ann.ok("PUT /state", spelled_out(500_000)).await;
}

#[tokio::test]
async fn a_weak_tag_satisfies_no_if_match() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    assert_eq!(site.key.with("if-match", "W/\"0\"").refusal("PUT /state", "{}").await, "412 precondition_failed");
    site.key.with("if-match", "W/\"0\", \"0\"").ok("PUT /state", "{}").await;
    site.key.ok("PUT /data/todo/kind", json!({"kind": "board"})).await;
    let item = format!("PATCH /data/todo/items/{}", site.key.ok("POST /data/todo", "{}").await["id"]);
    assert_eq!(site.key.with("if-match", "W/\"1\"").refusal(&item, "{}").await, "409 version_conflict");
}

#[tokio::test]
async fn a_shared_list_takes_any_json_value_and_a_key_adds_to_public_submissions() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    let added = site.key.send("POST /collections/notes", r#""hello""#).await;
    assert_eq!((added.status, &added.json["data"]), (201, &json!("hello")));
    assert_eq!(site.key.refusal("POST /collections/notes", "hello").await, "400 bad_request");
    site.key.ok("PUT /data/notes/kind", json!({"kind": "entries", "visibility": "public"})).await;
    assert_eq!(site.key.refusal("POST /data/notes", r#""hello""#).await, "400 bad_request");
    assert_eq!(site.key.send("POST /data/notes", "{}").await.status, 201);
    assert_eq!(site.nobody().get("/data/notes").await["items"][1]["data"], "hello");
    let csv = site.key.send("GET /collections/notes/export.csv", "").await.text;
    assert!(csv.starts_with("id,created_at,value,sent_by\n") && csv.contains(",hello,\n"), "{csv}");
}

#[tokio::test]
async fn restores_and_deletes_for_good_answer_as_the_vendor_does() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    site.key.ok("PUT /state", json!({"n": 1})).await;
    site.key.ok("PATCH /state", json!({"ops": vec![json!({"op": "inc", "path": "n"}); 100]})).await;
    let change = site.key.get("/state/history").await["history"][0]["id"].take();
    assert_eq!(site.key.get(&format!("/state/history/{change}")).await["value"], json!({"n": 1}));
    let restored = site.key.ok(&format!("POST /state/history/{change}/restore"), "").await;
    assert_eq!(restored, json!({"restored": change, "version": 3, "state": {"n": 1}}));

    let mut ids = Vec::new();
    for _ in 0..35 {
        ids.push(site.key.ok("POST /collections/notes", "{}").await["id"].take());
    }
    site.key.ok("DELETE /collections/notes", json!({"confirm": "notes"})).await;
    for (call, expected) in [
        (format!("POST /collections/notes/items/{}/restore", ids[0]), json!({"restored": 1})),
        (format!("DELETE /collections/notes/deleted/{}", ids[1]), json!({"deleted_for_good": 1})),
        ("DELETE /collections/notes/deleted".into(), json!({"deleted_for_good": 33})),
    ] {
        let answer = site.key.send(&call, json!({"confirm": "notes"})).await;
        assert_eq!((answer.status, answer.json), (200, expected));
    }
}

#[tokio::test]
async fn page_info_is_for_the_owner_only_whether_or_not_the_caller_is_signed_in() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    site.key.ok("PUT /data/menu/kind", json!({"kind": "content"})).await;
    assert_eq!(site.nobody().refusal("PUT /data/menu", "{}").await, "403 owner_only");
}

#[tokio::test]
async fn an_address_saves_personal_records_30_times_a_minute() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    let ann = rig.visitor(&site, ANN).await;
    rig.control(&format!("sites/{}/settings", site.name), json!({"rate_limits": "held"})).await;
    site.key.ok("PUT /data/habits/kind", json!({"kind": "mine"})).await;
    for _ in 0..30 {
        ann.ok("PUT /data/habits", "{}").await;
    }
    assert_eq!(ann.refusal("PATCH /data/habits", json!({"ops": []})).await, "429 rate_limited");
    ann.ok("DELETE /data/habits", "").await;
    rig.advance(&site.user, 60_000).await;
    ann.ok("PUT /data/habits", "{}").await;
}

#[tokio::test]
async fn entries_that_are_made_public_do_not_show_their_senders() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    site.key.ok("PUT /data/orders/kind", json!({"kind": "entries"})).await;
    rig.visitor(&site, ANN).await.ok("POST /data/orders", "{}").await;
    site.key.ok("PUT /collections/orders/privacy", json!({"private": false, "confirm_public": true})).await;
    assert!(!site.nobody().get("/collections/orders").await.to_string().contains(ANN));
    assert_eq!(site.key.get("/collections/orders").await["items"][0]["data"]["_submitted_by"], ANN);
}

#[tokio::test]
async fn bad_input_is_named_and_changes_nothing() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    let many = json!({"ops": vec![json!({"op": "inc", "path": "n"}); 101]}).to_string();
    let deep = json!({"ops": [{"op": "inc", "path": vec!["a"; 33].join(".")}]}).to_string();
    for (call, body, expected) in [
        ("PATCH /state", many.as_str(), "400 bad_request"),
        ("PATCH /state", deep.as_str(), "400 bad_request"),
        ("PUT /state", &" ".repeat(5 << 20), "413 item_too_large"),
        ("POST /collections/a%23b", "{}", "400 bad_request"),
        ("POST /collections/a.b", "{}", "400 bad_request"),
        ("GET /collections/a?limit=0", "", "400 bad_request"),
        ("GET /collections/a?before=x", "", "400 bad_request"),
        ("DELETE /collections/a/items/99999999999999999999", "", "404 not_found"),
        ("PUT /data/a/kind", r#"{"kind": "entries", "visibilty": "public"}"#, "400 bad_request"),
        ("PUT /data/a/kind", r#"{"kind": "board", "visibility": "owner"}"#, "409 wrong_kind"),
        ("PUT /savers", r#"{"mode": "listed", "allow": ["example.org"]}"#, "400 bad_request"),
        ("POST /state", "{}", "404 not_found"),
    ] {
        assert_eq!(site.key.refusal(call, body).await, expected, "{call}");
    }
    assert_eq!(site.key.get("/state").await, Value::Null);
    assert_eq!(
        site.key.get("/data").await,
        json!({"names": [], "savers": {"mode": "anyone", "allow": [], "block": []}})
    );
}

#[tokio::test]
async fn the_owners_session_is_no_key() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    let owner = rig.visitor(&site, &site.owner_email).await;
    assert_eq!(owner.refusal("PUT /savers", json!({"mode": "anyone"})).await, "401 api_key_required");
    owner.ok("DELETE /collections/notes", json!({"confirm": "notes"})).await;
}

#[tokio::test]
async fn with_sign_in_off_anyone_saves_in_public_and_keys_mean_nothing() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    rig.control(&format!("sites/{}/settings", site.name), json!({"write_auth_off": true})).await;
    let nobody = site.nobody().with("idempotency-key", "k");
    for _ in 0..2 {
        nobody.ok("PATCH /state", json!({"ops": [{"op": "inc", "path": "n"}]})).await;
    }
    assert_eq!(nobody.get("/state").await, json!({"n": 2}));
    site.key.ok("PUT /data/todo/kind", json!({"kind": "board"})).await;
    assert_eq!(nobody.refusal("POST /data/todo", "{}").await, "401 visitor_auth_required");
}

#[tokio::test]
async fn a_refused_write_frees_its_key_and_a_used_one_lasts_a_day() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    let keyed = site.key.with("idempotency-key", "k");
    assert_eq!(keyed.refusal("POST /collections/notes", "[").await, "400 bad_request");
    let first = keyed.ok("POST /collections/notes", "{}").await;
    assert_eq!(keyed.refusal("POST /collections/other", "{}").await, "409 idempotency_key_reused");
    rig.advance(&site.user, 23 * 3_600_000).await;
    assert_eq!(keyed.ok("POST /collections/notes", "{}").await, first);
    rig.advance(&site.user, 2 * 3_600_000).await;
    assert_ne!(keyed.ok("POST /collections/notes", "{}").await["id"], first["id"]);
}

#[tokio::test]
async fn a_new_site_limits_a_real_address_in_real_time() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    let ann = rig.visitor(&site, ANN).await;
    for _ in 0..30 {
        ann.ok("POST /collections/notes", "{}").await;
    }
    let refused = ann.with("x-client-address", "made-up").send("POST /collections/notes", "{}").await;
    let wait: u64 = refused.headers["retry-after"].to_str().unwrap().parse().unwrap();
    assert!(refused.status == 429 && (1..=60).contains(&wait));
    rig.advance(&site.user, wait * 1000).await;
    ann.ok("POST /collections/notes", "{}").await;
}

#[tokio::test]
async fn a_visitors_formula_is_text_in_the_export() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    rig.visitor(&site, ANN).await.ok("POST /collections/notes", r#"{"text": "=1+1", "n": 1.10}"#).await;
    let csv = site.key.send("GET /collections/notes/export.csv", "").await.text;
    assert!(
        csv.starts_with("id,created_at,text,n,sent_by\n") && csv.ends_with(",'=1+1,1.10,ann@example.org\n"),
        "{csv}"
    );
}

#[tokio::test]
async fn a_code_works_once_and_dies_after_three_wrong_guesses() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    let apex = SiteCaller { url: format!("{}/v1/auth", rig.url("simple-host")), headers: Vec::new() };
    let verify =
        async |code: &str| apex.send("POST /verify", json!({"email": site.owner_email, "code": code})).await.status;
    for (wrong_guesses, statuses) in [(2, [200, 401]), (3, [401, 401])] {
        apex.ok("POST ", json!({"email": site.owner_email})).await;
        let mailbox = rig.control("mailbox", json!({"email": site.owner_email})).await;
        let code = text(&mailbox["messages"].as_array().unwrap().last().unwrap()["code"]);
        for _ in 0..wrong_guesses {
            assert_eq!(verify("wrong").await, 401);
        }
        assert_eq!([verify(&code).await, verify(&code).await], statuses);
    }
}

#[tokio::test]
async fn an_address_gets_ten_codes_in_the_life_of_one() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    let (apex, email) =
        (SiteCaller { url: rig.url("simple-host"), headers: Vec::new() }, json!({"email": site.owner_email}));
    for _ in 0..10 {
        apex.ok("POST /v1/auth", &email).await;
    }
    assert_eq!(apex.refusal("POST /v1/auth", &email).await, "429 rate_limited");
    rig.advance(&site.user, 15 * 60_000).await;
    apex.ok("POST /v1/auth", &email).await;
}

#[tokio::test]
async fn a_retry_of_what_was_saved_succeeds_even_after_a_block() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    let ann = rig.visitor(&site, ANN).await;
    site.key.ok("PUT /data/orders/kind", json!({"kind": "entries"})).await;
    let (adding, undoing) = (ann.with("idempotency-key", "add"), ann.with("idempotency-key", "undo"));
    let entry = adding.ok("POST /data/orders", "{}").await;
    let path = format!("/data/orders/items/{}", entry["id"]);
    ann.ok(&format!("DELETE {path}"), "").await;
    undoing.ok(&format!("POST {path}/undo"), "").await;
    site.key.ok("POST /savers/block", json!({"email": ANN})).await;
    assert_eq!(adding.ok("POST /data/orders", "{}").await, entry);
    assert_eq!(undoing.ok(&format!("POST {path}/undo"), "").await, entry);
}

#[tokio::test]
async fn deleting_no_record_is_404_and_the_owner_purges_none() {
    let rig = Rig::start().await;
    let site = rig.site().await;
    let ann = rig.visitor(&site, ANN).await;
    site.key.ok("PUT /data/habits/kind", json!({"kind": "mine"})).await;
    assert_eq!(ann.refusal("DELETE /data/habits", "").await, "404 not_found");
    assert_eq!(ann.get("/data/habits/history").await, json!({"history": []}));
    let purge = site.key.refusal("DELETE /collections/habits/deleted", json!({"confirm": "habits"})).await;
    assert_eq!(purge, "403 personal_data");
}
