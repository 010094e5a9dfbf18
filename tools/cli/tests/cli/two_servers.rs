//! Two containers on one store and one bucket act as one server.

use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bythebook_test_support::Rig;
use futures::{FutureExt, StreamExt};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::Notify;

use crate::command::{BINARY, Outcome, Scratch, command, root, shell};
use crate::image::{Image, engine_program};
use crate::proxy::relay;
use crate::served::{Served, start, until};
use crate::share;
use crate::turns::target_taking_turns;

const SECRET: &str = "a-secret-that-both-servers-are-given";
const SETTINGS: [&str; 3] = ["BYTHEBOOK_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"];

/// A program that prints its URL. Dropping it sends SIGTERM, so that it can clean up.
struct Backend {
    url: String,
    process: Child,
}

struct Pair {
    servers: [Rig<Served>; 2],
    image: Image,
    _backends: [Backend; 2],
}

impl Backend {
    async fn start(command: &mut Command) -> Self {
        let mut process = command.envs(SETTINGS.map(|name| (name, SECRET))).stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
        Self { url, process }
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        let _ = std::process::Command::new("sh").args(["-c", &format!("kill {}", self.process.id().unwrap())]).status();
    }
}

impl Pair {
    async fn start() -> Self {
        Self::start_with(async |store| store.into()).await
    }

    /// `first_endpoint` gets the store's URL, and returns the one that the first server is to use.
    async fn start_with(first_endpoint: impl AsyncFnOnce(&str) -> String) -> Self {
        let store = Backend::start(Command::new(engine_program()).arg("127.0.0.1:0")).await;
        let endpoints = [first_endpoint(&store.url).await, store.url.clone()];
        let s3 = Backend::start(&mut Command::new(root().join(".ci/seaweedfs"))).await;
        let image = Image::around(BINARY, &[]).await;
        let container = |which: usize| {
            let (image, endpoint, s3) = (&image, &endpoints[which], &s3);
            start(move |target| {
                let folder = Path::new(target).parent().unwrap().display();
                let mut docker = Command::new("docker");
                docker.args(["run", "--network=host", "--name", &name(image, which), "-v", &format!("{folder}:/out")]);
                docker.args(SETTINGS.map(|name| format!("--env={name}={SECRET}")));
                docker.args([&image.0, "serve", "--port=0", "--write-target=/out/target.toml"]);
                docker.args(["--dynamodb-endpoint", endpoint, "--s3-endpoint", &s3.url]);
                docker
            })
        };
        let servers = tokio::join!(container(0), container(1)).into();
        Self { servers, image, _backends: [store, s3] }
    }

    async fn docker(&self, verb: &str, which: usize) {
        shell(&format!("docker {verb} {}", name(&self.image, which))).await.expect(0, &[]);
    }
}

fn name(image: &Image, which: usize) -> String {
    format!("{}-{which}", image.0.replace(':', "-"))
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Docker and SeaweedFS"]
async fn a_share_of_the_suite_passes_with_its_requests_taking_turns() {
    let pair = Pair::start().await;
    let target = target_taking_turns(&pair.servers).await;
    let scratch = Scratch::new();
    let mut check = command(&["check", "--strict", "--target", &scratch.write("target.toml", target)]);
    let outcome = Outcome::from(check.args(share::of_the_suite(12).await).output().await.unwrap());
    println!("{:?}", outcome.expect(0, &["verdict: conforms"]).counts());
}

/// A relay to the store that passes the first commit of a sort's fill, and never passes or answers a later one.
async fn stalling_the_fill(store: &str, stalled: Arc<Notify>) -> String {
    let batches = Arc::new(AtomicUsize::new(0));
    relay(store, move |call| {
        // No other transaction of the test has this many items.
        let is_batch = call.json()["TransactItems"].as_array().is_some_and(|items| items.len() > 20);
        if is_batch && batches.fetch_add(1, Ordering::Relaxed) > 0 {
            stalled.notify_one();
            return Box::pin(std::future::pending());
        }
        Box::pin(async move { call.forward().await })
    })
    .await
}

#[tokio::test]
#[ignore = "needs Docker and SeaweedFS"]
async fn one_finishes_the_background_work_of_the_other_once() {
    const ROWS: u64 = 100;
    let stalled = Arc::new(Notify::new());
    let pair = Pair::start_with(async |store| stalling_the_fill(store, Arc::clone(&stalled)).await).await;
    let [doomed, survivor] = &pair.servers;
    let (row, sorts) = (json!({"n": 1}), json!({"sorts": ["n", "_created_at_ms"]}));
    let twin = survivor.db("n: integer", sorts.clone()).await;
    twin.table().create(row.clone()).await;
    let filled_usage = ROWS * survivor.usage(&twin.user).await;

    let db = doomed.db("n: integer", json!({})).await;
    let (table, (guest, _)) = (db.table(), doomed.guest(&db).await);
    futures::stream::iter(1..ROWS).for_each_concurrent(8, async |_| drop(table.create(row.clone()).await)).await;
    pair.docker("pause", 1).await;
    doomed.mail_each_new_row(&db).await;
    guest.create(row).await;
    let unfilled_usage = doomed.usage(&db.user).await;
    table.ok("/sorts/set", sorts).await;
    // Shortens the wait for the fill. On a slow machine the fill is part of this call, which then never returns.
    let advance = doomed.advance(&db.user, 29_000).then(|()| std::future::pending::<()>());
    tokio::select! {
        () = advance => {}
        () = stalled.notified() => {}
    }
    pair.docker("kill", 0).await;
    pair.docker("unpause", 1).await;
    assert!(survivor.usage(&db.user).await > unfilled_usage);

    let table = table.moved_to(&survivor.url("simple-db"));
    until("the fill has ended", async || table.post("/records/list", json!({})).await.status == 200).await;
    assert_eq!(table.walk(json!({"limit": 100})).await.len() as u64, ROWS);
    assert_eq!(survivor.usage(&db.user).await, filled_usage);
    survivor.advance(&db.user, 3_600_000).await;
    assert_eq!(survivor.mail_counts(&db.user).await, [1]);
}
