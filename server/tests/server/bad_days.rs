//! The failures that AWS documents for DynamoDB, each put between the SDK and the engine.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bythebook_test_support::dynamodb::{BROKEN, Call, StoreProxy, at_endpoint, cancellation, error, serve};
use bythebook_test_support::{Rig, until};
use dynoxide::Database;
use futures::future::join_all;
use serde_json::{Value, json};

const INCREMENTS: u64 = 5;

/// Uses every kind of store call, and asserts what only a strongly consistent read can promise.
async fn tour(rig: &Rig) {
    let db = rig.db("n: integer", json!({})).await;
    let (table, env) = (db.table(), rig.env_caller(&db.user).await);
    let record = table.create(json!({"n": 0})).await;
    let update = format!("{record}/update");
    join_all((0..INCREMENTS).map(|_| table.ok(&update, json!({"inc": {"n": 1}})))).await;
    let found = table.ok(&format!("{record}/get"), json!({"consistent": true})).await["record"].take();
    assert_eq!((&found["n"], &found["_version"]), (&json!(INCREMENTS), &json!(INCREMENTS + 1)));
    for status in [200, 409] {
        assert_eq!(table.post("/records/create", json!({"key": "k", "fields": {}})).await.status, status);
    }
    table.ok("/sorts/set", json!({"sorts": ["n"]})).await;
    rig.advance(&db.user, 60_000).await;
    table.ok("/records/list", json!({"sort": {"by": "n", "dir": "asc"}})).await;
    assert_eq!(db.owner.ok("/tables/list", json!({})).await["tables"].as_array().unwrap().len(), 1);

    let (set, values) = (env.new_set().await, json!({"LONG": "x".repeat(600_000)}));
    env.ok(&format!("{set}/set"), values.clone()).await;
    assert_eq!(env.ok(&format!("{set}/get"), json!({})).await, values);
    env.ok(&format!("{set}/delete"), json!({})).await;
    assert!(rig.usage(&db.user).await > 0);
    db.owner.ok("/delete", json!({})).await;
    assert_eq!(rig.usage(&db.user).await, 0);
}

/// A fault's name, and the answer that it gives in place of the engine's.
type Fault = (&'static str, (u16, Value));

/// Makes the tour while `inject` decides on each call, and asserts that exactly the `expected` faults hit the tour.
async fn tour_with_faults(expected: &[&str], inject: fn(&mut Call) -> Option<Fault>) {
    let fired = Arc::new(Mutex::new(BTreeSet::new()));
    let record = Arc::clone(&fired);
    let proxy = StoreProxy::start(move |mut call: Call| {
        let fault = inject(&mut call);
        record.lock().unwrap().extend(fault.as_ref().map(|fault| fault.0).filter(|_| !call.is_job_poll()));
        std::future::ready(fault.map_or_else(|| call.forward(), |fault| fault.1))
    });
    let rig = proxy.await.rig;
    // What hit the server's start does not count.
    fired.lock().unwrap().clear();
    tour(&rig).await;
    assert_eq!(*fired.lock().unwrap(), expected.iter().copied().collect());
}

#[tokio::test]
async fn throttling_and_server_errors_are_waited_out() {
    const ERRORS: [&str; 4] = [
        "ThrottlingException",
        "ProvisionedThroughputExceededException",
        "RequestLimitExceeded",
        "InternalServerError",
    ];
    tour_with_faults(&ERRORS, |call| {
        let kind = call.number.is_multiple_of(4).then(|| ERRORS[call.number / 4 % ERRORS.len()])?;
        Some((kind, error(if kind == "InternalServerError" { 500 } else { 400 }, kind)))
    })
    .await;
}

#[tokio::test]
async fn unprocessed_keys_are_asked_for_again() {
    tour_with_faults(&["unprocessed keys"], |call| {
        let keys = call.input.pointer_mut("/RequestItems/bythebook/Keys")?.as_array_mut()?;
        let left = Some(keys.split_off(keys.len().div_ceil(2))).filter(|left| !left.is_empty())?;
        let (status, mut output) = call.forward();
        output["UnprocessedKeys"] = json!({"bythebook": {"Keys": left, "ConsistentRead": true}});
        Some(("unprocessed keys", (status, output)))
    })
    .await;
}

#[tokio::test]
async fn a_transaction_that_meets_another_or_is_throttled_is_sent_again() {
    const REASONS: [&str; 3] = ["TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"];
    tour_with_faults(&REASONS, |call| {
        let reason = REASONS.get(call.number % 4).filter(|_| call.operation == "TransactWriteItems")?;
        Some((reason, cancellation(reason)))
    })
    .await;
}

#[tokio::test]
async fn a_write_whose_answer_is_lost_takes_effect_once() {
    tour_with_faults(&["lost answer"], |call| {
        (call.operation == "TransactWriteItems" && call.number.is_multiple_of(2)).then(|| {
            call.forward();
            ("lost answer", BROKEN)
        })
    })
    .await;
}

#[tokio::test]
async fn only_the_list_of_records_depends_on_an_index() {
    tour_with_faults(&["empty index"], |call| {
        call.input["IndexName"].is_string().then(|| ("empty index", (200, json!({"Items": []}))))
    })
    .await;
}

#[tokio::test]
async fn a_job_that_the_index_still_lists_does_not_run_again() {
    let (listed, polls) = (Arc::new(Mutex::new(Vec::<Value>::new())), Arc::new(tokio::sync::Notify::new()));
    let (stale, polled) = (Arc::clone(&listed), Arc::clone(&polls));
    let StoreProxy { rig, .. } = StoreProxy::start(move |call: Call| {
        let (stale, polled) = (Arc::clone(&stale), Arc::clone(&polled));
        async move {
            let writes = call.input["TransactItems"].as_array().into_iter().flatten();
            let jobs = writes.map(|write| &write["Put"]["Item"]).filter(|item| item["ipk0"]["S"] == "jobs");
            stale.lock().unwrap().extend(jobs.cloned());
            if !call.is_job_poll() {
                return call.forward();
            }
            polled.notify_waiters();
            (200, json!({"Items": *stale.lock().unwrap()}))
        }
    })
    .await;
    let db = rig.db("n: integer", json!({})).await;
    rig.mail_each_new_row(&db).await;
    rig.guest(&db).await.0.create(json!({})).await;
    assert!(!listed.lock().unwrap().is_empty());
    for _ in 0..3 {
        rig.advance(&db.user, 3_600_000).await;
        tokio::time::timeout(Duration::from_secs(30), polls.notified()).await.unwrap();
    }
    assert_eq!(rig.mail_counts(&db.user).await, [1]);
}

#[tokio::test]
async fn an_unreachable_store_gives_a_500_until_it_is_back() {
    static IS_DOWN: AtomicBool = AtomicBool::new(false);
    let StoreProxy { rig, .. } =
        StoreProxy::start(async |call: Call| if IS_DOWN.load(Relaxed) { BROKEN } else { call.forward() }).await;
    let db = rig.db("n: integer", json!({})).await;
    let (table, env) = (db.table(), rig.env_caller(&db.user).await);
    table.create(json!({"n": 1})).await;
    IS_DOWN.store(true, Relaxed);
    let calls = [table.post("/records/create", json!({"fields": {}})), env.post("/create", json!({}))];
    for answer in join_all(calls).await {
        assert_eq!((answer.status, &answer.json["code"]), (500, &json!("internal")), "{}", answer.text);
    }
    IS_DOWN.store(false, Relaxed);
    assert_eq!(table.walk(json!({})).await.len(), 1);
    tour(&rig).await;
}

#[tokio::test]
async fn every_call_gets_its_eight_tries_however_many_are_throttled() {
    let tries = Arc::new(Mutex::new(HashMap::new()));
    let StoreProxy { rig, .. } = StoreProxy::start(move |call: Call| {
        let mut tries = tries.lock().unwrap();
        let count =
            tries.entry(call.input["ClientRequestToken"].to_string()).and_modify(|count| *count += 1).or_insert(1);
        let is_throttled = *count < 8 && call.input.to_string().contains("throttled");
        std::future::ready(if is_throttled { error(400, "ThrottlingException") } else { call.forward() })
    })
    .await;
    let table = rig.db("s: text", json!({})).await.table();
    join_all((0..60).map(|_| table.create(json!({"s": "throttled"})))).await;
    assert_eq!(table.walk(json!({})).await.len(), 60);
}

#[tokio::test]
async fn a_page_that_holds_only_the_item_of_the_cursor_is_passed() {
    let StoreProxy { rig, .. } = StoreProxy::start(async |mut call: Call| {
        if call.operation == "Query" {
            call.input["Limit"] = 1.into();
        }
        call.forward()
    })
    .await;
    let table = rig.db("n: integer", json!({})).await.table();
    join_all((0..6).map(|n| table.create(json!({"n": n})))).await;
    assert_eq!(table.walk(json!({"limit": 2})).await.len(), 6);
    tour(&rig).await;
}

#[tokio::test]
async fn the_idempotency_key_of_a_server_that_died_is_taken_over_and_saves_once() {
    let (database, died) = (Database::memory().unwrap(), Arc::new(tokio::sync::Notify::new()));
    let dying = Arc::clone(&died);
    let doomed = StoreProxy::in_front_of(database.clone(), None, move |call: Call| {
        let is_the_save = call.input["TransactItems"].to_string().contains("item#list");
        is_the_save.then(|| dying.notify_one());
        async move { if is_the_save { std::future::pending().await } else { call.forward() } }
    });
    let (doomed, survivor) = (doomed.await.rig, Rig::with(at_endpoint(&serve(database).await)).await);
    let here = doomed.site().await.key.with("idempotency-key", "k");
    let there = here.moved_to(&survivor.url("simple-host"));
    tokio::select! {
        answer = here.send("POST /collections/notes", "{}") => panic!("{answer:?}"),
        () = died.notified() => {}
    }
    until("the retry succeeds", async || there.send("POST /collections/notes", "{}").await.status == 201).await;
    there.ok("POST /collections/notes", "{}").await;
    assert_eq!(there.get("/data/notes?count=1").await["count"], 1);
}
