//! A store that takes no more writes, and can still be read.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bythebook_test_support::dynamodb::{Call, StoreProxy, error};
use bythebook_test_support::{Rig, SiteCaller};
use serde_json::json;

const PLENTY: usize = usize::MAX;

/// The number is how many more commits fit.
pub async fn store_that_fills() -> (Rig, Arc<AtomicUsize>) {
    let room = Arc::new(AtomicUsize::new(PLENTY));
    let left = Arc::clone(&room);
    let proxy = StoreProxy::start(move |call: Call| {
        let writes =
            call.input["TransactItems"].as_array().into_iter().flatten().any(|item| item["ConditionCheck"].is_null());
        let is_full = writes && left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err();
        std::future::ready(match () {
            () if call.is_job_poll() => (200, json!({"Items": []})),
            () if is_full => error(400, "AccessDeniedException"),
            () => call.forward(),
        })
    });
    (proxy.await.rig, room)
}

async fn length(caller: &SiteCaller, path: &str) -> usize {
    caller.get(path).await["items"].as_array().unwrap().len()
}

#[tokio::test]
async fn reads_go_on_although_their_rate_limit_cannot_be_counted() {
    let (rig, room) = store_that_fills().await;
    let (site, db) = (rig.site().await, rig.db("n: integer", json!({})).await);
    site.key.ok("PUT /state", json!({"n": 1})).await;
    db.table().create(json!({"n": 1})).await;
    let limit = json!({"service": "simple-db", "max_requests": 100, "window_ms": 60_000});
    rig.control(&format!("apps/{}/limit", db.app), limit).await;
    let (guest, _) = rig.guest(&db).await;
    room.store(0, Relaxed);
    assert_eq!(site.nobody().get("/state").await, json!({"n": 1}));
    assert_eq!(guest.walk(json!({})).await.len(), 1);
    assert_eq!(site.key.send("PUT /state", json!({"n": 2})).await.status, 500);
}

#[tokio::test]
async fn a_clear_that_runs_out_of_room_leaves_every_list_readable() {
    let (rig, room) = store_that_fills().await;
    let site = rig.site().await;
    for (name, items) in [("long", 70), ("other", 2)] {
        for _ in 0..items {
            site.key.ok(&format!("POST /collections/{name}"), "{}").await;
        }
    }
    room.store(2, Relaxed);
    assert_eq!(site.key.send("DELETE /collections/long", json!({"confirm": "long"})).await.status, 500);
    assert_eq!([length(&site.key, "/collections/other").await, length(&site.key, "/collections/long").await], [2, 0]);
    assert_eq!(site.key.get("/data/long?count=1").await["count"], 0);
    assert_eq!(site.key.send("GET /collections/long/deleted", "").await.status, 500);
    room.store(PLENTY, Relaxed);
    assert_eq!(length(&site.key, "/collections/long/deleted?limit=100").await, 70);

    room.store(2, Relaxed);
    assert_eq!(site.key.send("POST /collections/long/deleted/restore", json!({"all": true})).await.status, 500);
    assert_eq!(length(&site.key, "/collections/other").await, 2);
    assert_eq!(site.key.send("GET /collections/long", "").await.status, 500);
    room.store(PLENTY, Relaxed);
    assert_eq!(length(&site.key, "/collections/long?limit=100").await, 70);
}

#[tokio::test]
async fn a_purge_that_runs_out_of_room_is_never_seen_half_done() {
    const REPLIES: u64 = 60;
    let (rig, room) = store_that_fills().await;
    let mut seen = Vec::new();
    for commits in 0.. {
        let project = rig.project().await;
        for name in ["posts", "others"] {
            project.define(name, json!({}), json!({})).await;
        }
        let reference = json!({"post": {"type": "reference", "to": "posts", "on_delete": "cascade"}});
        project.define("replies", json!({}), reference).await;
        let (post, _) = (project.create("posts", json!({})).await, project.create("others", json!({})).await);
        for _ in 0..REPLIES {
            project.create("replies", json!({"post": post})).await;
        }
        room.store(commits, Relaxed);
        let status = project.secret.send(&format!("DELETE /posts/{post}?_purge=true"), "").await.status;
        assert_eq!(project.count("others").await, 1);
        seen.push(project.secret.send("GET /replies/_count", "").await.json["count"].as_u64());
        room.store(PLENTY, Relaxed);
        let left = if commits == 0 { [1, REPLIES] } else { [0, 0] };
        assert_eq!([project.count("posts").await, project.count("replies").await], left);
        assert_eq!(project.secret.get("/_usage").await["data"]["project"]["records"], 1 + left[0] + left[1]);
        if status == 200 {
            break;
        }
    }
    assert!(seen.len() > 5, "the purge should take several transactions");
    seen.dedup();
    assert_eq!(seen, [Some(REPLIES), None, Some(0)]);
}
