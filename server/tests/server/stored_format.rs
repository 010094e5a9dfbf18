//! A store that release 0.1.0 wrote opens whole, and is migrated as it is written. `../format-1/` holds it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::UNIX_EPOCH;

use bythebook_server::Config;
use bythebook_test_support::dynamodb::{Call, StoreProxy, at_endpoint, error, serve};
use bythebook_test_support::process::{Scratch, shell};
use bythebook_test_support::{Answer, Rig, client, on_disk, send, text};
use serde_json::{Value, json};

use crate::raw_store::RawStore;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1");
const DAY_MS: u64 = 86_400_000;
/// The clocks start this long before the recording, so that no job falls due while its calls are repeated.
const HEAD_START_MS: u64 = 50_000;

struct Recording {
    json: Value,
    folder: Scratch,
}

impl Recording {
    /// A copy of the store, with each account's clock turned back to the time of the recording.
    async fn copy() -> Self {
        let json: Value = serde_json::from_slice(&std::fs::read(format!("{FIXTURE}/calls.json")).unwrap()).unwrap();
        let recording = Self { json, folder: Scratch::new() };
        shell(&format!("cp -R '{FIXTURE}/data/.' '{}'", recording.folder.path(""))).await.expect(0, &[]);
        let age_ms = UNIX_EPOCH.elapsed().unwrap().as_millis() as i64 - recording.json["recorded_ms"].as_i64().unwrap();
        recording.store().edit("user#", |document| {
            let mut document: Value = serde_json::from_str(document).unwrap();
            if let Some(offset) = document.get_mut("clock_offset_ms") {
                *offset = (offset.as_i64().unwrap() - age_ms - HEAD_START_MS as i64).into();
            }
            document.to_string()
        });
        recording
    }

    fn store(&self) -> RawStore {
        RawStore::open(Path::new(&self.folder.path("")))
    }

    async fn call(&self, rig: &Rig, caller: &str, call: &str, body: &Value) -> Answer {
        let (caller, (method, path)) = (&self.json["callers"][caller], call.split_once(' ').unwrap());
        let base = match text(&caller["service"]).as_str() {
            "control" => rig.admin().url,
            service => rig.url(service) + &text(&caller["prefix"]),
        };
        let mut request = client().request(method.parse().unwrap(), base + path).header("accept", "application/json");
        for (name, value) in caller["headers"].as_object().unwrap() {
            request = request.header(name, text(value));
        }
        send(if body.is_null() { request } else { request.json(body) }).await
    }

    async fn ok(&self, rig: &Rig, caller: &str, call: &str, body: Value) -> Value {
        let answer = self.call(rig, caller, call, &body).await;
        assert!(answer.status < 300, "{call}: {}", answer.text);
        answer.json
    }

    async fn assert_opens_with(&self, config: Config) {
        // Reading the state counts in a rate limit's window, and the start raises the stamp.
        let documents = || {
            let mut documents = self.store().documents("");
            documents
                .retain(|document| !["\"ends_ms\"", "\"format_version\""].iter().any(|key| document.contains(key)));
            documents.sort();
            documents
        };
        let before = documents();
        let rig = Rig::with(config.clone()).await;
        self.assert_same_answers(&rig).await;
        rig.server.stop().await;
        assert!(documents() == before, "reading has changed the store");
        assert!(self.store().documents("store")[0].contains("\"format_version\":2"));

        let rig = Rig::with(config).await;
        self.assert_pending_jobs_run(&rig).await;
        self.assert_writes_work(&rig).await;
        rig.server.stop().await;
        assert_eq!(self.store().documents("chunks#").len(), 0);
    }

    async fn assert_same_answers(&self, rig: &Rig) {
        for recorded in self.json["calls"].as_array().unwrap() {
            let call = text(&recorded["call"]);
            let Answer { status, mut json, .. } =
                self.call(rig, &text(&recorded["caller"]), &call, &recorded["body"]).await;
            if recorded["answer"].is_string() {
                let hash = ring::digest::digest(&ring::digest::SHA256, json.to_string().as_bytes());
                let hex: String = hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
                json = format!("sha256:{hex}").into();
            }
            assert_eq!((&json!(status), &json), (&recorded["status"], &recorded["answer"]), "{call}");
        }
        let download = format!("POST /tables/t/records/{}/files/f/download", text(&self.json["record"]));
        let file = send(client().get(text(&self.ok(rig, "db owner", &download, json!({})).await["url"]))).await;
        assert_eq!((file.text.as_str(), file.headers["content-type"].to_str().unwrap()), ("bytes", "text/plain"));
    }

    async fn assert_pending_jobs_run(&self, rig: &Rig) {
        let (owner, over_allowance) = (text(&self.json["owner"]), text(&self.json["over_allowance"]));
        rig.advance(&owner, DAY_MS).await;
        assert_eq!(rig.mail_counts(&owner).await, [1]);
        let sort = json!({"sort": {"by": "s", "dir": "asc"}});
        let page = self.ok(rig, "db owner", "POST /tables/t/records/list", sort).await;
        assert_eq!(
            page["records"].as_array().unwrap().iter().map(|record| text(&record["s"])).collect::<String>(),
            "abc"
        );
        let reports = rig.control("mailbox", json!({"email": self.json["owner_email"]})).await;
        assert_eq!(reports["messages"][0]["count"], 1);

        rig.advance(&over_allowance, DAY_MS + 2 * HEAD_START_MS).await;
        assert_eq!(rig.read(&format!("users/{over_allowance}/mailbox")).await["messages"].as_array().unwrap().len(), 2);
    }

    async fn assert_writes_work(&self, rig: &Rig) {
        let increment = json!({"ops": [{"op": "inc", "path": "n"}]});
        assert_eq!(self.ok(rig, "visitor", "PATCH /state", increment).await["n"], 2);
        let restore = "POST /collections/board/deleted/restore";
        let restored = self.ok(rig, "site owner", restore, json!({"all": true, "within_minutes": 10_000})).await;
        assert_eq!(restored, json!({"restored": 1}));

        let id = self.ok(rig, "site owner", "GET /collections/board", Value::Null).await["items"][0]["id"].take();
        for part in ["items", "deleted"] {
            self.ok(rig, "site owner", &format!("DELETE /collections/board/{part}/{id}"), Value::Null).await;
        }
        let history = self.ok(rig, "site owner", "GET /collections/board/history", Value::Null).await;
        assert!(history["history"].as_array().unwrap().iter().all(|change| change["item_id"] != id), "{history}");

        self.ok(rig, "db owner", "POST /delete", json!({})).await;
        for set in self.ok(rig, "env owner", "POST /list", json!({})).await["items"].as_array().unwrap() {
            self.ok(rig, "env owner", &format!("POST /{}/delete", text(&set["id"])), json!({})).await;
        }
        assert_eq!(rig.usage(&text(&self.json["owner"])).await, 0);
        rig.advance(&text(&self.json["owner"]), 1).await;
    }
}

#[tokio::test]
async fn a_data_folder_of_format_1_opens_whole() {
    let recording = Recording::copy().await;
    let mut config = on_disk(Path::new(&recording.folder.path("")));
    config.key = Some("k".repeat(40));
    recording.assert_opens_with(config).await;
}

#[tokio::test]
async fn a_table_of_format_1_opens_whole() {
    let recording = Recording::copy().await;
    let mut config = at_endpoint(&serve(recording.store().0).await);
    config.files = Some(recording.folder.path("files").into());
    recording.assert_opens_with(config).await;
}

#[tokio::test]
async fn a_stored_name_with_a_dot_is_still_read_and_written() {
    let recording = Recording::copy().await;
    recording.store().copy_renamed("hosted#", "orders", "orders.v1");
    let mut config = on_disk(Path::new(&recording.folder.path("")));
    config.key = Some("k".repeat(40));
    let rig = Rig::with(config).await;
    let mut own = recording.ok(&rig, "visitor", "GET /data/orders.v1?mine=1", Value::Null).await;
    let id = own["items"][0]["id"].take();
    let changed = recording.ok(&rig, "visitor", &format!("PATCH /data/orders.v1/items/{id}"), json!({"pie": 2})).await;
    assert_eq!([&changed["data"]["soup"], &changed["data"]["pie"]], [1, 2]);
    assert_eq!(recording.call(&rig, "visitor", "POST /data/orders.v2", &json!({})).await.status, 400);
}

#[tokio::test]
async fn a_server_that_dies_after_any_commit_of_the_migration_loses_nothing() {
    let create = "POST /tables/t/records/create";
    for commits in 1.. {
        let (recording, left) = (Recording::copy().await, Arc::new(AtomicUsize::new(commits)));
        let (database, files) = (recording.store().0, Some(recording.folder.path("files").into()));
        let doomed = StoreProxy::in_front_of(database, files.clone(), move |call: Call| {
            let is_commit = call.operation == "TransactWriteItems";
            let is_dead = is_commit && left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err();
            std::future::ready(if is_dead { error(400, "AccessDeniedException") } else { call.forward() })
        });
        let doomed = doomed.await.rig;
        if recording.call(&doomed, "db owner", create, &json!({"fields": {"s": "d"}})).await.status == 200 {
            assert_eq!(commits, 3, "the stamp, the table's guard and the record");
            break;
        }
        doomed.server.stop().await;
        let mut config = at_endpoint(&serve(recording.store().0).await);
        config.files = files;
        let rig = Rig::with(config).await;
        recording.assert_same_answers(&rig).await;
        recording.ok(&rig, "db owner", create, json!({"fields": {"s": "d"}})).await;
    }
}
