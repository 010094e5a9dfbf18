//! The embedded storage host.

use std::path::Path;
use std::time::{Duration, SystemTime};

use bythebook_test_support::dynamodb::{at_endpoint, engine};
use bythebook_test_support::{Rig, client, on_disk, send, text, until};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

fn files_in(folder: &Path) -> usize {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.map(|path| if path.is_dir() { files_in(&path) } else { 1 }).sum()
}

#[tokio::test]
async fn nothing_stays_on_disk_of_a_file_that_is_gone() {
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::with(on_disk(folder.path())).await;
    let db = rig.db("f: file", json!({})).await;
    let table = db.table();
    let (attached, _abandoned) = (table.upload("kept").await, table.upload("never attached").await);
    table.create(json!({"f": {"upload": attached["upload_id"]}})).await;
    db.owner.ok("/delete", json!({})).await;
    // The link still works, and brings the deleted bytes back.
    assert_eq!(
        send(client().put(text(&attached["upload_url"])).header("content-type", "text/plain").body("late"))
            .await
            .status,
        200
    );
    assert!(files_in(&folder.path().join("files")) > 0);
    rig.advance(&db.user, 2 * 3_600_000).await;
    assert_eq!(files_in(&folder.path().join("files")), 0);
}

#[tokio::test]
async fn an_upload_link_takes_its_own_type_and_cannot_copy_another_file() {
    let rig = Rig::start().await;
    let table = rig.db("f: file", json!({})).await.table();
    let (secret, own) =
        (text(&table.upload("secret").await["upload_url"]), text(&table.upload("own").await["upload_url"]));
    assert_eq!(send(client().put(&own).header("content-type", "text/html").body("x")).await.status, 403);
    let source = reqwest::Url::parse(&secret).unwrap().path().to_owned();
    assert_eq!(
        send(client().put(&own).header("content-type", "text/plain").header("x-amz-copy-source", source)).await.status,
        403
    );
}

#[tokio::test]
async fn an_empty_file_attaches_and_a_replacement_needs_only_the_difference() {
    let rig = Rig::start().await;
    let db = rig.db("f: file", json!({})).await;
    let table = db.table();
    let empty = table.create(json!({"f": {"upload": table.upload("").await["upload_id"]}})).await;
    let link = text(&table.ok(&format!("{empty}/files/f/download"), json!({})).await["url"]);
    assert_eq!(send(client().get(link).header("range", "bytes=-1")).await.status, 200);
    let record = table.create(json!({"f": {"upload": table.upload("12345").await["upload_id"]}})).await;
    rig.set_account(&db.user, json!({"storage_allowance_bytes": rig.usage(&db.user).await + 1})).await;
    table
        .ok(
            &format!("{record}/update"),
            json!({"fields": {"f": {"upload": table.upload("123456").await["upload_id"]}}}),
        )
        .await;
}

#[tokio::test]
async fn a_content_type_may_have_a_space_before_its_parameter() {
    let rig = Rig::start().await;
    let (table, csv) = (rig.db("f: file", json!({})).await.table(), "text/csv; charset=utf-8");
    let ticket = table.ok("/files/f/upload/start", json!({"content_type": csv})).await;
    assert_eq!(send(client().put(text(&ticket["upload_url"])).header("content-type", csv).body("a")).await.status, 200);
    let record = table.create(json!({"f": {"upload": ticket["upload_id"]}})).await;
    let link = text(&table.ok(&format!("{record}/files/f/download"), json!({})).await["url"]);
    assert_eq!(send(client().get(link)).await.headers["content-type"], csv);
    for content_type in [" ", "text/csv ", "text/csv;  a=b"] {
        assert_eq!(table.post("/files/f/upload/start", json!({"content_type": content_type})).await.status, 400);
    }
}

#[tokio::test]
async fn a_range_may_ask_for_more_than_the_file_has() {
    let rig = Rig::start().await;
    let table = rig.db("f: file", json!({})).await.table();
    let record = table.create(json!({"f": {"upload": table.upload("abc").await["upload_id"]}})).await;
    let link = text(&table.ok(&format!("{record}/files/f/download"), json!({})).await["url"]);
    for (range, bytes) in [("-2", "bc"), ("-3", "abc"), ("-9", "abc"), ("1-9", "bc")] {
        assert_eq!(send(client().get(&link).header("range", format!("bytes={range}"))).await.text, bytes);
    }
}

#[tokio::test]
async fn servers_that_share_a_folder_do_not_disturb_each_others_uploads() {
    let folder = tempfile::tempdir().unwrap();
    let mut config = at_endpoint(&engine().await);
    config.files = Some(folder.path().into());
    let one = Rig::with(config.clone()).await;
    let here = one.db("f: file", json!({})).await.table();
    let slow = here.ok("/files/f/upload/start", json!({"content_type": "text/plain"})).await;
    let link = reqwest::Url::parse(&text(&slow["upload_url"])).unwrap();
    let mut stream = tokio::net::TcpStream::connect(link.authority()).await.unwrap();
    let (path, query, host) = (link.path(), link.query().unwrap(), link.authority());
    let half = format!(
        "PUT {path}?{query} HTTP/1.1\r\nhost: {host}\r\ncontent-type: text/plain\r\ncontent-length: 4\r\n\
         connection: close\r\n\r\nsl"
    );
    stream.write_all(half.as_bytes()).await.unwrap();
    until("the upload has begun", async || files_in(folder.path()) > 0).await;

    let other = Rig::with(config).await;
    let there = here.moved_to(&other.url("simple-db"));
    let quick = there.upload("quick").await;
    stream.write_all(b"ow").await.unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.unwrap();
    assert!(answer.starts_with("HTTP/1.1 200"), "{answer}");
    for (ticket, table, bytes) in [(slow, &there, "slow"), (quick, &here, "quick")] {
        let record = table.create(json!({"f": {"upload": ticket["upload_id"]}})).await;
        let link = table.ok(&format!("{record}/files/f/download"), json!({})).await;
        assert_eq!(send(client().get(text(&link["url"]))).await.text, bytes);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn an_upload_that_a_crash_cut_off_is_removed_at_a_later_start() {
    let folder = tempfile::tempdir().unwrap();
    let abandoned = folder.path().join("files/.upload-abandoned");
    std::fs::create_dir_all(abandoned.join("blobs")).unwrap();
    std::fs::File::open(&abandoned).unwrap().set_modified(SystemTime::now() - Duration::from_secs(90_000)).unwrap();
    Rig::with(on_disk(folder.path())).await;
    assert!(!abandoned.exists());
}

#[tokio::test]
async fn a_server_on_every_address_links_to_the_name_that_its_caller_used() {
    let mut config = bythebook_server::Config::default();
    config.address = Some(std::net::Ipv4Addr::UNSPECIFIED.into());
    let rig = Rig::with(config).await;
    let mut table = rig.db("f: file", json!({})).await.table();
    table.url = table.url.replace("127.0.0.1", "localhost");
    let ticket = table.upload("bytes").await;
    let record = table.create(json!({"f": {"upload": ticket["upload_id"]}})).await;
    let link = text(&table.ok(&format!("{record}/files/f/download"), json!({})).await["url"]);
    assert!([&text(&ticket["upload_url"]), &link].iter().all(|link| link.starts_with("http://localhost:")), "{link}");
    assert_eq!(send(client().get(link)).await.text, "bytes");
}
