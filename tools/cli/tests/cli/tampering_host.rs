//! One broken promise of Simple Host at a time.

use serde_json::json;

use crate::proxy::{Answer, Call, Proxy};

const SITE: &str = "/v1/sites/{site}";

/// The proxy changes each request with `before`, and its answer with `after`.
async fn assert_fails(only: &str, obligations: &str, before: fn(&mut Call), after: fn(&Call, &mut Answer)) {
    let proxy = Proxy::start(move |mut call| {
        Box::pin(async move {
            before(&mut call);
            let mut answer = call.forward().await;
            after(&call, &mut answer);
            answer
        })
    });
    let outcome = proxy.await.with_short_waits().check(&["--verbose", "--only", &format!("simple-host/{only}")]).await;
    let outcome = outcome.expect(1, &["verdict: does not conform"]);
    let wanted = obligations.split(' ').map(|id| format!("simple-host:{}", id.replace("SITE", SITE)));
    assert_eq!(outcome.listed("failed"), wanted.collect::<Vec<_>>(), "{}", outcome.stdout);
}

async fn assert_misses(only: &str, obligation: &str, before: fn(&mut Call)) {
    assert_fails(only, obligation, before, |_, _| {}).await;
}

#[tokio::test]
async fn a_csrf_header_that_is_not_checked() {
    assert_misses("refusals/state-patch/no-csrf-header", "PATCH:SITE/state:403:csrf_required", |call| {
        call.headers.insert("x-sh-csrf", "1".parse().unwrap());
    })
    .await;
}

#[tokio::test]
async fn a_referer_that_is_not_checked() {
    assert_misses("refusals/state-put/a-foreign-page", "PUT:SITE/state:403:origin_not_allowed", |call| {
        call.headers.remove("referer");
    })
    .await;
}

#[tokio::test]
async fn a_board_version_that_is_ignored() {
    assert_misses("board/stale-version", "PATCH:SITE/data/{name}/items/{id}:409:version_conflict", |call| {
        call.headers.remove("if-match");
    })
    .await;
}

#[tokio::test]
async fn a_retry_that_is_saved_twice() {
    assert_misses("retries/racing-patches", "PATCH:SITE/state:2xx:json", |call| {
        call.headers.remove("idempotency-key");
    })
    .await;
}

#[tokio::test]
async fn a_private_list_that_is_refused_in_place_of_hidden() {
    let obligation = "GET:SITE/collections/{name}:404:not_found";
    assert_fails(
        "private-lists/hidden",
        obligation,
        |_| {},
        |_, answer| {
            if answer.status == 404 {
                answer.status = 403;
                answer.edit(|json| json["code"] = "forbidden".into());
            }
        },
    )
    .await;
}

#[tokio::test]
async fn a_sender_shown_to_the_public() {
    assert_fails(
        "kind-grid/shared-board/nobody",
        "recipe:shared-board",
        |_| {},
        |call, answer| {
            if call.method == "GET" && call.path.ends_with("/data/things") {
                answer.edit(|json| json["items"][0]["added_by"] = "alice@example.org".into());
            }
        },
    )
    .await;
}

#[tokio::test]
async fn a_404_that_shows_that_the_site_exists() {
    assert_fails(
        "refusals/state-put/another-accounts-key",
        "PUT:SITE/state:uniform-404",
        |_| {},
        |call, answer| {
            if answer.status == 404 {
                answer.edit(|json| json["error"] = format!("nothing at {}", call.path).into());
            }
        },
    )
    .await;
}

#[tokio::test]
async fn a_number_that_loses_its_digits() {
    assert_fails("state/exact-digits", "GET:SITE/state:2xx:json", |_| {}, |_, answer| answer.edit(|_| {})).await;
}

#[tokio::test]
async fn a_429_with_no_retry_after() {
    assert_fails(
        "rate-limits/state-reads",
        "GET:SITE/state:429:rate_limited limit:state-reads",
        |_| {},
        |_, answer| {
            answer.headers.remove("retry-after");
        },
    )
    .await;
}

#[tokio::test]
async fn an_append_that_is_lost() {
    assert_fails(
        "collections/lists-are-apart",
        "POST:SITE/collections/{name}:2xx:json",
        |_| {},
        |call, answer| {
            if call.method == "GET" && call.path.contains("/collections/") {
                answer.edit(|json| json["items"] = json!([]));
            }
        },
    )
    .await;
}

#[tokio::test]
async fn a_last_page_whose_cursor_is_null() {
    assert_fails(
        "collections/pages",
        "GET:SITE/collections/{name}:2xx:json",
        |_| {},
        |call, answer| {
            if call.method == "GET" && call.path.contains("/collections/") {
                answer.edit(|json| json["next"] = json["next"].take());
            }
        },
    )
    .await;
}

#[tokio::test]
async fn an_items_patch_that_ignores_its_idempotency_key() {
    assert_misses("retries/board-change", "PATCH:SITE/data/{name}/items/{id}:2xx:json", |call| {
        call.headers.remove("idempotency-key");
    })
    .await;
}

#[tokio::test]
async fn a_foreign_page_that_neither_rule_refuses() {
    let obligation = "DELETE:SITE/data/{name}/items/{id}:403:origin_not_allowed";
    assert_misses("refusals/items-delete/a-foreign-page", obligation, |call| {
        call.headers.remove("origin");
    })
    .await;
}

#[tokio::test]
async fn reads_of_the_state_that_are_never_limited() {
    assert_fails(
        "rate-limits/state-reads",
        "GET:SITE/state:429:rate_limited limit:state-reads",
        |_| {},
        |_, answer| {
            if answer.status == 429 {
                (answer.status, answer.body) = (200, "null".into());
            }
        },
    )
    .await;
}
