//! A data folder across restarts.

use std::time::Duration;

use bythebook_server::Server;
use bythebook_test_support::{Rig, client, on_disk, send, text};
use serde_json::json;

use crate::raw_store::RawStore;

async fn refusal(config: bythebook_server::Config) -> String {
    format!("{:#}", Server::start(config).await.err().unwrap())
}

#[tokio::test]
async fn records_files_sets_and_credentials_survive_and_a_fill_resumes_by_itself() {
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::with(on_disk(folder.path())).await;
    let db = rig.db("n: integer, f: file", json!({})).await;
    let (table, env) = (db.table(), rig.env_caller(&db.user).await);
    let record = table.create(json!({"n": 1, "f": {"upload": table.upload("bytes").await["upload_id"]}})).await;
    let set = env.new_set().await;
    env.ok(&format!("{set}/set"), json!({"KEY": "value"})).await;
    table.ok("/sorts/set", json!({"sorts": ["n"]})).await;
    rig.advance(&db.user, 27_000).await;
    rig.server.stop().await;

    let rig = Rig::with(on_disk(folder.path())).await;
    let (table, env) = (table.moved_to(&rig.url("simple-db")), env.moved_to(&rig.url("simple-env")));
    assert_eq!(env.ok(&format!("{set}/get"), json!({})).await, json!({"KEY": "value"}));
    assert_eq!(
        send(client().get(text(&table.ok(&format!("{record}/files/f/download"), json!({})).await["url"]))).await.text,
        "bytes"
    );
    for _ in 0..300 {
        if table.post("/records/list", json!({})).await.status == 200 {
            break;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    assert_eq!(table.walk(json!({})).await[0]["n"], 1);
}

#[tokio::test]
async fn a_delete_that_stopped_halfway_finishes_on_a_retry_or_by_a_new_create() {
    for next_call in ["/delete", "/create"] {
        let folder = tempfile::tempdir().unwrap();
        let rig = Rig::with(on_disk(folder.path())).await;
        let db = rig.db("n: integer", json!({})).await;
        db.table().create(json!({})).await;
        rig.server.stop().await;
        RawStore::open(folder.path())
            .edit("db#", |document| document.replace("\"is_deleted\":false", "\"is_deleted\":true"));

        let rig = Rig::with(on_disk(folder.path())).await;
        let owner = db.owner.moved_to(&rig.url("simple-db"));
        assert_eq!(owner.post("/tables/t/records/list", json!({})).await.status, 404);
        owner.ok(next_call, json!({})).await;
        assert_eq!(rig.usage(&db.user).await, 0);
    }
}

#[tokio::test]
async fn a_second_server_a_wrong_key_and_a_newer_format_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::with(on_disk(folder.path())).await;
    assert!(refusal(on_disk(folder.path())).await.contains("another server is using"));
    rig.server.stop().await;

    let before = RawStore::open(folder.path()).documents("");
    let mut with_other_key = on_disk(folder.path());
    with_other_key.key = Some("k".repeat(40));
    assert!(refusal(with_other_key).await.contains("another key"));
    assert_eq!(RawStore::open(folder.path()).documents(""), before);

    RawStore::open(folder.path())
        .edit("store", |document| document.replace("\"format_version\":2", "\"format_version\":3"));
    assert!(refusal(on_disk(folder.path())).await.contains("has format 3"));
}

#[cfg(unix)]
#[tokio::test]
async fn the_key_file_is_for_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    Rig::with(on_disk(folder.path())).await.server.stop().await;
    let key = folder.path().join("key");
    assert_eq!(std::fs::metadata(&key).unwrap().permissions().mode() & 0o777, 0o600);
    std::fs::set_permissions(&key, std::fs::Permissions::from_mode(0o644)).unwrap();
    assert!(refusal(on_disk(folder.path())).await.contains("chmod 600"));
}

#[tokio::test]
async fn a_lost_key_a_damaged_store_and_too_high_a_port_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let key = folder.path().join("key");
    Rig::with(on_disk(folder.path())).await.server.stop().await;
    std::fs::remove_file(&key).unwrap();
    assert!(refusal(on_disk(folder.path())).await.contains("key is missing"));
    assert!(!key.exists());

    let other = tempfile::tempdir().unwrap();
    let mut damaged = on_disk(other.path());
    damaged.key = Some("k".repeat(40));
    std::fs::write(other.path().join("store.sqlite"), "junk ".repeat(400)).unwrap();
    assert!(refusal(damaged).await.contains("store.sqlite is unreadable, damaged"));

    let mut high = bythebook_server::Config::default();
    high.port = u16::MAX;
    assert!(refusal(high).await.contains("do not fit"));
}

#[tokio::test]
async fn the_stores_file_shrinks_after_deletes() {
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::with(on_disk(folder.path())).await;
    let size = || {
        ["", "-wal"]
            .iter()
            .map(|end| folder.path().join(format!("store.sqlite{end}")).metadata().unwrap().len())
            .sum::<u64>()
    };
    let env = rig.env_caller(&rig.user().await).await;
    let (kept, set) = (env.new_set().await, env.new_set().await);
    env.ok(&format!("{set}/set"), json!({"LONG": "x".repeat(6_000_000)})).await;
    env.ok(&format!("{kept}/set"), json!({"A": 1})).await;
    assert!(size() > 8_000_000);
    env.ok(&format!("{set}/delete"), json!({})).await;
    bythebook_test_support::until("the file has shrunk", async || size() < 3_000_000).await;
    assert_eq!(env.ok(&format!("{kept}/get"), json!({})).await, json!({"A": 1}));
}
