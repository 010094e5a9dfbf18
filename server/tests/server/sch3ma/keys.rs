//! Keys, sessions, origins and CORS.

use bythebook_test_support::SiteCaller;
use serde_json::json;

use super::{DAY, MINUTE, ORIGIN, list_origin, read, rules, start};

#[tokio::test]
async fn a_bad_key_is_404_on_a_read_and_401_on_a_write() {
    let (rig, project) = start().await;
    project.define("notes", rules("public"), json!({})).await;
    let nobody = SiteCaller { url: project.secret.url.clone(), headers: Vec::new() };
    let foreign = SiteCaller { headers: rig.project().await.secret.headers, ..nobody.clone() };
    let misspelt = project.signed_out.send("GET /nots", "").await.text;
    for caller in [nobody.with("authorization", "Bearer sk_live_made_up"), foreign, nobody] {
        let answer = caller.send("GET /notes", "").await;
        assert_eq!((answer.status, &answer.text), (404, &misspelt));
        assert_eq!(caller.refusal("POST /notes", "{}").await, "401 invalid_key");
        assert_eq!(caller.refusal("POST /nots", "{}").await, "401 invalid_key");
    }
    assert_eq!(project.count("notes").await, 0);
}

#[tokio::test]
async fn an_unknown_project_or_route_is_not_found() {
    let (rig, project) = start().await;
    let url = format!("{}/prj_{}", rig.url("sch3ma"), "0".repeat(26));
    assert_eq!(SiteCaller { url, ..project.secret.clone() }.refusal("GET /_schemas", "").await, "404 not_found");
    for call in ["GET /", "GET /_nothing", "POST /_usage", "PUT /notes/a/b/c", "DELETE /_origins"] {
        assert_eq!(project.secret.refusal(call, "{}").await, "404 not_found", "{call}");
    }
}

#[tokio::test]
async fn a_route_of_the_secret_key_refuses_others_before_any_look_up() {
    let (rig, project) = start().await;
    project.define("notes", rules("public"), json!({})).await;
    let id = project.create("notes", json!({})).await;
    let visitor = rig.sign_in(&project, None).await.0;
    for caller in [&project.signed_out, &visitor] {
        for path in ["_schemas", "_schemas/notes", "_origins", "_identity", "_usage", "_export/x", "users"] {
            assert_eq!(caller.refusal(&format!("GET /{path}"), "").await, "404 not_found", "{path}");
        }
        for name in ["notes", "unknown"] {
            for call in [
                format!("PUT /_schemas/{name}"),
                format!("PATCH /_schemas/{name}"),
                format!("DELETE /_schemas/{name}"),
                format!("POST /_schemas/{name}/_restore"),
                format!("POST /{name}/{id}/_restore"),
                format!("DELETE /{name}/{id}?_purge=true"),
            ] {
                assert_eq!(caller.refusal(&call, "{}").await, "403 forbidden", "{call}");
            }
        }
        for call in ["PUT /_origins", "PATCH /_identity", "PUT /_sender", "POST /_export"] {
            assert_eq!(caller.refusal(call, "{}").await, "403 forbidden", "{call}");
        }
    }
}

#[tokio::test]
async fn a_made_up_foreign_or_30_day_old_session_counts_as_signed_out() {
    let (rig, project) = start().await;
    project.define("notes", rules("authenticated"), json!({})).await;
    let visitor = rig.sign_in(&project, None).await.0;
    let foreign = rig.sign_in(&rig.project().await, None).await.0.headers.pop().unwrap().1;
    rig.advance(&project.user, 30 * DAY - MINUTE).await;
    visitor.ok("POST /notes", "{}").await;
    rig.advance(&project.user, MINUTE).await;
    let with_token = |token| project.signed_out.with("sch3ma-session", token);
    for caller in [with_token("made-up"), with_token(&foreign), visitor] {
        assert_eq!(read(&caller, "/notes").await, json!([]));
        assert_eq!(caller.refusal("POST /notes", "{}").await, "401 unauthenticated");
    }
}

#[tokio::test]
async fn an_origin_has_to_match_an_entry_exactly_and_never_goes_with_the_secret_key() {
    let (_rig, project) = start().await;
    project.define("notes", rules("public"), json!({})).await;
    assert_eq!(project.secret.get("/_origins").await, json!({"data": {"origins": []}}));
    let page = project.signed_out.with("origin", ORIGIN);
    assert_eq!(page.refusal("GET /notes", "").await, "403 origin_not_allowed");
    list_origin(&project).await;
    page.ok("POST /notes", "{}").await;
    let unlisted = ["http://shop.example", "https://shop.example:8443", "https://www.shop.example", "null", ""];
    let callers = unlisted.map(|origin| project.signed_out.with("origin", origin));
    for caller in callers.iter().chain([&project.secret.with("origin", ORIGIN)]) {
        assert_eq!(caller.refusal("GET /notes", "").await, "403 origin_not_allowed");
        assert_eq!(caller.refusal("POST /notes", "{}").await, "403 origin_not_allowed");
    }
    assert_eq!(project.count("notes").await, 1);
}

#[tokio::test]
async fn only_a_post_under_auth_needs_an_origin() {
    let (rig, project) = start().await;
    let visitor = rig.sign_in(&project, None).await.0;
    for route in ["anonymous", "link", "session", "merge", "erase"] {
        assert_eq!(visitor.refusal(&format!("POST /_auth/{route}"), "{}").await, "403 origin_not_allowed", "{route}");
    }
    visitor.get("/_auth/session").await;
    visitor.ok("DELETE /_auth/session", "").await;
}

#[tokio::test]
async fn an_entry_of_the_origins_is_a_scheme_a_host_and_perhaps_a_port() {
    let (_rig, project) = start().await;
    for entry in ["*", "https://*.shop.example", "shop.example", "https://shop.example/cart", "null", ""] {
        let body = json!({"origins": [entry]});
        assert_eq!(project.secret.refusal("PUT /_origins", body).await, "400 bad_request", "{entry}");
    }
    let origins = json!({"origins": ["http://localhost:8080", ORIGIN]});
    assert_eq!(project.confirm("PUT /_origins", origins.clone()).await, json!({"data": origins}));
    assert_eq!(read(&project.secret, "/_origins").await, origins);
}

#[tokio::test]
async fn a_listed_origin_gets_cors_headers_on_a_preflight_a_success_and_an_error() {
    let (_rig, project) = start().await;
    project.define("notes", rules("public"), json!({})).await;
    list_origin(&project).await;
    let browser = SiteCaller { url: project.secret.url.clone(), headers: Vec::new() }
        .with("access-control-request-method", "PATCH")
        .with("access-control-request-headers", "authorization,content-type,sch3ma-session");
    let preflight = browser.with("origin", ORIGIN).send("OPTIONS /notes/x", "").await;
    assert_eq!(
        (preflight.status / 100, preflight.headers["access-control-allow-origin"].to_str().unwrap()),
        (2, ORIGIN)
    );
    assert!(preflight.headers["access-control-allow-methods"].to_str().unwrap().contains("PATCH"));
    let allowed = preflight.headers["access-control-allow-headers"].to_str().unwrap().to_lowercase();
    assert!(["authorization", "content-type", "sch3ma-session"].iter().all(|name| allowed.contains(name)), "{allowed}");
    for (call, body) in [("POST /notes", "{}"), ("POST /notes", "{"), ("GET /unknown", "")] {
        let headers = project.signed_out.with("origin", ORIGIN).send(call, body).await.headers;
        assert_eq!(headers["access-control-allow-origin"], ORIGIN);
        assert!(headers["access-control-expose-headers"].to_str().unwrap().contains("Sch3ma-Replay"));
        assert!(headers["vary"].to_str().unwrap().to_lowercase().contains("origin"));
    }
    for (caller, call) in [(&browser, "OPTIONS /notes/x"), (&project.signed_out, "GET /notes")] {
        let answer = caller.with("origin", "https://other.example").send(call, "").await;
        assert!(!answer.headers.contains_key("access-control-allow-origin"), "{call}");
    }
}

#[tokio::test]
async fn a_request_is_checked_from_its_key_to_the_quota() {
    let (rig, project) = start().await;
    project.define("notes", json!({"read": "public"}), json!({})).await;
    let id = project.create("notes", json!({})).await;
    project.secret.ok("POST /notes?_idempotency_key=k", "{}").await;
    super::change_settings(&rig, &project, json!({"allowance_records": 2})).await;
    let unlisted = project.signed_out.with("origin", ORIGIN);
    let keyless = SiteCaller { headers: Vec::new(), ..unlisted.clone() }.with("origin", ORIGIN);
    let (stale, invalid) = (format!("PATCH /notes/{id}?_version=9"), r#"{"x": 1}"#);
    for (caller, call, body, expected) in [
        (&keyless, "POST /notes", "{", "401 invalid_key"),
        (&unlisted, "POST /notes", "{", "403 origin_not_allowed"),
        (&project.signed_out, "POST /notes", "{", "400 bad_request"),
        (&project.secret, "POST /notes?_idempotency_key=k", "{", "400 bad_request"),
        (&project.secret, "POST /unknown?_idempotency_key=k", "{}", "409 idempotency_conflict"),
        (&project.signed_out, &stale, invalid, "401 unauthenticated"),
        (&project.secret, &stale, invalid, "400 validation_failed"),
        (&project.secret, &stale, "{}", "409 version_conflict"),
        (&project.secret, "POST /notes", invalid, "400 validation_failed"),
        (&project.secret, "POST /notes", "{}", "402 quota_exhausted"),
    ] {
        assert_eq!(caller.refusal(call, body).await, expected, "{call} {body}");
    }
}
