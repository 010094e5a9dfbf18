//! A storage host's passing errors do not fail a correct service, and its lasting ones do.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::{HeaderMap, Method};
use reqwest::Url;

use crate::command::Outcome;
use crate::proxy::{Answer, Proxy, relay};

const REPLACE: &str = "simple-db/file-life-cycle/replace";

/// Given a method and how many calls the link has had, the status to answer in the storage host's place.
type Interference = fn(&Method, usize) -> Option<u16>;

async fn check_with(interfere: Interference) -> Outcome {
    let proxy = Proxy::start(move |call| {
        Box::pin(async move {
            let mut answer = call.forward().await;
            for field in ["upload_url", "url"] {
                if let Some(link) = answer.json()[field].as_str().filter(|_| call.path.contains("/files/")) {
                    let relayed = relayed(link, interfere).await;
                    answer.edit(|json| json[field] = relayed.into());
                }
            }
            answer
        })
    });
    proxy.await.with_short_waits().check(&["--only", REPLACE]).await
}

async fn relayed(link: &str, interfere: Interference) -> String {
    let (origin, calls) = (Url::parse(link).unwrap().origin().ascii_serialization(), Arc::new(AtomicUsize::new(0)));
    let front = relay(&origin, move |mut call| {
        let status = interfere(&call.method, calls.fetch_add(1, Ordering::Relaxed));
        // The link is signed for the real host.
        call.headers.remove("host");
        Box::pin(async move {
            match status {
                Some(status) => Answer { status, headers: HeaderMap::new(), body: "<Error/>".into() },
                None => call.forward().await,
            }
        })
    });
    link.replacen(&origin, &front.await, 1)
}

#[tokio::test]
async fn passing_errors_are_waited_out() {
    check_with(|_, calls| [500, 503].get(calls).copied()).await.expect(0, &["1 passed, 0 failed"]);
}

#[tokio::test]
async fn an_upload_that_never_succeeds_fails() {
    let outcome = check_with(|method, _| (method == Method::PUT).then_some(500)).await;
    outcome.expect(1, &[&format!("FAILED {REPLACE}"), "expected: a success", "500 <Error/>"]);
}

#[tokio::test]
async fn a_refused_upload_is_not_tried_again() {
    let outcome = check_with(|method, calls| (method == Method::PUT && calls == 0).then_some(403)).await;
    outcome.expect(1, &[&format!("FAILED {REPLACE}"), "403 <Error/>"]);
}
