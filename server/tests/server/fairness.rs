//! One account, or a caller with none, cannot hold the others up.

use std::sync::{Arc, OnceLock};

use bythebook_test_support::dynamodb::{Call, StoreProxy, at_endpoint, engine};
use bythebook_test_support::{Rig, until};
use dynoxide::Database;
use futures::future::select_all;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::raw_store::RawStore;

/// Sends the start of a body, and never the rest.
async fn unfinished_body(url: &str, path: &str, bytes: usize) -> TcpStream {
    let mut stream = TcpStream::connect(url.trim_start_matches("http://")).await.unwrap();
    let head =
        format!("POST {path} HTTP/1.1\r\nhost: x\r\naccept: application/json\r\ncontent-length: {bytes}\r\n\r\n");
    stream.write_all((head + &" ".repeat(100_000)).as_bytes()).await.unwrap();
    stream
}

#[tokio::test]
async fn unfinished_bodies_of_strangers_are_refused_past_their_share_and_an_account_keeps_its_own() {
    let rig = Rig::start().await;
    let mut streams = Vec::new();
    for _ in 0..4 {
        streams.push(unfinished_body(&rig.url("simple-env"), "/abcdefgh/set", 10_000_000).await);
    }
    for (service, path) in [("simple-db", "/apps/list"), ("simple-host", "/v1/auth"), ("sch3ma", "/prj/notes")] {
        streams.push(unfinished_body(&rig.url(service), path, 2_000_000).await);
    }
    // Three of the large ones and one of the small ones fit in 32 MiB.
    let mut answers = Vec::from_iter(streams.iter_mut().map(|stream| {
        Box::pin(async {
            let mut start = [0; 12];
            stream.read_exact(&mut start).await.map(|_| start).unwrap()
        })
    }));
    for _ in 0..2 {
        let start;
        (start, _, answers) = select_all(answers).await;
        assert_eq!(&start, b"HTTP/1.1 429");
    }
    let env = rig.env_caller(&rig.user().await).await;
    env.ok(&format!("{}/set", env.new_set().await), json!({"LONG": "x".repeat(5_000_000)})).await;
}

#[tokio::test]
async fn a_patch_that_would_search_too_much_is_refused_and_changes_nothing() {
    let rig = Rig::start().await;
    let (site, state) = (rig.site().await, json!({"list": vec![json!({"k": "x".repeat(400)}); 2_000]}));
    site.key.ok("PUT /state", &state).await;
    let patch = |count| json!({"ops": vec![json!({"op": "removeWhere", "path": "list", "match": {"k": 1}}); count]});
    assert_eq!(site.key.refusal("PATCH /state", patch(21)).await, "400 bad_request");
    assert_eq!(site.key.ok("PATCH /state", patch(20)).await, state);
}

#[tokio::test]
async fn a_long_queue_of_one_account_does_not_hide_the_job_of_another() {
    let (database, busy) = (Database::memory().unwrap(), Arc::new(OnceLock::<String>::new()));
    let stuck = Arc::clone(&busy);
    let proxy = StoreProxy::in_front_of(database.clone(), None, move |call: Call| {
        let is_stuck = stuck.get().is_some_and(|partition| call.input["Key"]["pk"]["S"] == *partition);
        async move { if is_stuck { std::future::pending().await } else { call.forward() } }
    });
    let (rig, store) = (proxy.await.rig, RawStore(database));
    let partition = busy.get_or_init(|| "jobs#00000000-0000-4000-8000-000000000000".into());
    for number in 0..1_200 {
        let item = json!({
            "pk": {"S": partition}, "sk": {"S": number.to_string()}, "doc": {"S": "{}"},
            "ipk0": {"S": "jobs"}, "isk0": {"B": format!("AAAA{number:04}")},
        });
        store.0.put_item(serde_json::from_value(json!({"TableName": "bythebook", "Item": item})).unwrap()).unwrap();
    }
    let env = rig.env_caller(&rig.user().await).await;
    let set = format!("{}/set", env.new_set().await);
    env.ok(&set, json!({"LONG": "x".repeat(100_000)})).await;
    assert_eq!(store.documents("chunks#").len(), 1);
    env.ok(&set, json!({})).await;
    until("the old chunk has been collected", async || store.documents("chunks#").is_empty()).await;
}

#[tokio::test]
async fn large_answers_that_nobody_takes_hold_their_accounts_share_and_no_more() {
    let rig = Rig::start().await;
    let [env, other] = [rig.env_caller(&rig.user().await).await, rig.env_caller(&rig.user().await).await];
    let set = env.new_set().await;
    // Far more than a socket's buffers hold, and more than half of the share.
    for key in ["A", "B"] {
        env.ok(&format!("{set}/patch"), json!({"set": {key: "x".repeat(10_000_000)}})).await;
    }
    let get = format!("{set}/get");
    let unread = env.request(&get).send().await.unwrap();
    assert_eq!(env.post(&get, json!({})).await.status, 429);
    other.ok(&format!("{}/set", other.new_set().await), json!({"LONG": "x".repeat(100_000)})).await;
    drop(unread);
    assert_eq!(env.request(&get).send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn small_writes_do_not_starve_a_large_one_that_fits_the_allowance() {
    let rig = Rig::with(at_endpoint(&engine().await)).await;
    let user = rig.user().await;
    rig.set_account(&user, json!({"storage_allowance_bytes": 1_000_000})).await;
    let env = rig.env_caller(&user).await;
    let [small, large] = [format!("{}/set", env.new_set().await), format!("{}/patch", env.new_set().await)];
    let grow = async {
        for length in 1.. {
            env.ok(&small, json!({"K": "x".repeat(length)})).await;
        }
    };
    tokio::select! {
        () = grow => {}
        _ = env.ok(&large, json!({"set": {"K": "x".repeat(600_000)}})) => {}
    }
}

#[tokio::test]
async fn a_long_body_is_refused_unparsed_where_a_route_has_no_use_for_one() {
    let rig = Rig::start().await;
    let env = rig.env_caller(&rig.user().await).await;
    for path in ["/create".to_owned(), "/list".into(), format!("{}/~/access/read_group/set", env.new_set().await)] {
        assert_eq!(env.post(&path, json!({"group": null, "more": "x".repeat(70_000)})).await.status, 400, "{path}");
    }
}
