//! How `serve` starts, stops, logs and lives through a full disk.

use bythebook_test_support::{client, send, text};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::command::{BINARY, Outcome, Scratch, command, run, shell};
use crate::served::{serve, start, until};

#[tokio::test]
async fn sigterm_lets_a_request_finish() {
    let mut rig = serve(&[]).await;
    let env = rig.env_caller(&rig.user().await).await;
    let address = env.url.strip_prefix("http://").unwrap();
    let mut stream = TcpStream::connect(address).await.unwrap();
    let head = format!(
        "POST /create HTTP/1.1\r\nauthorization: {}\r\ncontent-type: application/json\r\ncontent-length: 2\r\n\
         expect: 100-continue\r\n\r\n",
        env.authorization
    );
    stream.write_all(head.as_bytes()).await.unwrap();
    // The first byte of `100 Continue`: the request is under way.
    stream.read_u8().await.unwrap();
    rig.server.terminate().await;
    until("the port is closed", async || TcpStream::connect(address).await.is_err()).await;
    stream.write_all(b"{}").await.unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.unwrap();
    assert!(answer.contains("HTTP/1.1 200 OK"), "{answer}");
    assert!(rig.server.process.wait().await.unwrap().success());
}

#[tokio::test]
async fn the_log_is_json_and_holds_nothing_of_a_caller() {
    let key = "a-secret-key-".repeat(4);
    let rig = start(|target| {
        let mut serve = command(&["serve", "--port", "0", "--write-target", target]);
        serve.env("BYTHEBOOK_LOG", "trace").env("BYTHEBOOK_KEY", &key);
        serve
    })
    .await;
    let db = rig.db("s: text", json!({})).await;
    let env = rig.env_caller(&db.user).await;
    let set = env.under(&env.new_set().await);
    for faults in [json!([]), json!(["storage"])] {
        rig.control(&format!("users/{}/faults", db.user), json!({"failing": faults})).await;
        set.post("/set", json!({"PRIVATE_NAME": "private value"})).await;
        db.table().post("/records/create", json!({"fields": {"s": "private value"}})).await;
    }
    let output = rig.server.scratch.read("log");
    let log = output.lines().skip_while(|line| !line.starts_with("curl")).skip(1);
    let events: Vec<Value> = log.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(events.iter().any(|event| event["route"] == "/{env_id}/set" && event["status"] == 200), "{output}");
    assert!(events.iter().any(|event| event["level"] == "WARN" && event["error"].is_string()), "{output}");
    let tokens = [&env, &db.owner, &rig.admin()].map(|caller| caller.authorization.replace("Bearer ", ""));
    for secret in tokens.iter().map(String::as_str).chain([&key, "PRIVATE_NAME", "private value"]) {
        assert!(!output.contains(secret), "{secret} is in:\n{output}");
    }
}

#[tokio::test]
async fn a_backend_that_cannot_work_is_refused_with_its_cause() {
    let closed = "http://127.0.0.1:1";
    let refuse = async |args: &[&str], keys: &[&str], cause: &str| {
        let mut serve = command(&[&["serve", "--port", "0"], args].concat());
        serve.env_clear().env("BYTHEBOOK_KEY", "k".repeat(40)).envs(keys.iter().map(|name| (name, "test")));
        Outcome::from(serve.output().await.unwrap()).expect(2, &[cause]);
    };
    refuse(&["--dynamodb-endpoint", "localhost:8000"], &[], "is not an http or https URL").await;
    refuse(&["--dynamodb-endpoint", closed], &[], "cannot reach the DynamoDB table bythebook").await;
    refuse(&["--s3-endpoint", closed], &[], "needs AWS_ACCESS_KEY_ID").await;
    let keys = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"];
    refuse(&["--s3-endpoint", closed], &keys, "cannot use the bucket bythebook").await;
    run(&["check", "--target", "any.toml", "--dynamodb-container", "any"]).await.expect(2, &["cannot be used with"]);
}

/// Unmounts when it is dropped.
struct SmallDisk(Scratch);

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = std::process::Command::new("umount").args(["--lazy", &self.0.path("")]).status();
    }
}

#[tokio::test]
#[ignore = "needs the right to mount"]
async fn a_full_disk_gives_a_500_and_costs_no_data() {
    let disk = SmallDisk(Scratch::new());
    shell(&format!("mount -t tmpfs -o size=16m tmpfs '{}'", disk.0.path(""))).await.expect(0, &[]);
    let rig = serve(&["--data", &disk.0.path("data")]).await;
    let db = rig.db("s: text, f: file", json!({})).await;
    let (table, env) = (db.table(), rig.env_caller(&db.user).await);
    let set = env.under(&env.new_set().await);
    set.ok("/set", json!({"KEY": "old"})).await;
    let ticket = table.ok("/files/f/upload/start", json!({"content_type": "text/plain"})).await;
    let upload = async || {
        send(client().put(text(&ticket["upload_url"])).header("content-type", "text/plain").body("bytes")).await.status
    };

    let ballast = disk.0.path("ballast");
    assert!(std::fs::write(&ballast, vec![1; 17 << 20]).is_err());
    let (row, mut stored) = (json!({"fields": {"s": "x".repeat(15_000)}}), 0);
    // The engine's files may have room left inside.
    let refused = loop {
        match table.post("/records/create", row.clone()).await {
            answer if answer.status == 200 => stored += 1,
            answer => break answer,
        }
    };
    assert_eq!((refused.status, &refused.json["code"]), (500, &json!("internal")));
    assert_eq!(set.post("/set", json!({"KEY": "x".repeat(700_000)})).await.status, 500);
    assert_eq!(upload().await, 500);
    assert_eq!(table.walk(json!({})).await.len(), stored);

    std::fs::remove_file(ballast).unwrap();
    assert_eq!(upload().await, 200);
    table.create(json!({"f": {"upload": ticket["upload_id"]}})).await;
    assert_eq!(table.walk(json!({})).await.len(), stored + 1);
    assert_eq!(set.ok("/get", json!({})).await, json!({"KEY": "old"}));
}

#[tokio::test]
async fn health_tells_whether_the_server_answers() {
    let mut rig = serve(&[]).await;
    let url = rig.url("simple-db");
    let health = ["health", "--port", url.rsplit(':').next().unwrap()];
    run(&health).await.expect(0, &["ok"]);
    rig.server.process.kill().await.unwrap();
    run(&health).await.expect(1, &["no server answers"]);
}

#[tokio::test]
async fn connections_past_the_limit_of_open_files_are_turned_away_and_logged() {
    let rig = start(|target| {
        let mut limited = tokio::process::Command::new("sh");
        limited.args(["-c", r#"ulimit -n 100 && exec "$0" serve --port 0 --write-target "$1""#, BINARY, target]);
        limited
    })
    .await;
    let (url, mut held) = (rig.url("simple-db"), Vec::new());
    for _ in 0..120 {
        held.push(TcpStream::connect(url.trim_start_matches("http://")).await.unwrap());
    }
    let mut answer = String::new();
    held[119].read_to_string(&mut answer).await.unwrap();
    assert!(answer.starts_with("HTTP/1.1 503"), "{answer}");
    assert_eq!(rig.server.scratch.read("log").matches("ulimit -n").count(), 1);
    drop(held);
    let is_up = async || client().get(format!("{url}/healthz")).send().await.is_ok_and(|answer| answer.status() == 200);
    until("the server answers again", is_up).await;
}
