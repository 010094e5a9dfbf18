//! `--dynamodb-container`, on an image around dynoxide's HTTP server.

use serde_json::json;

use crate::command::{run, shell};
use crate::image::{Image, engine_program};
use crate::served::serve;
use crate::signals::{repeat_until_exit, stalled_request};

#[tokio::test]
#[ignore = "needs Docker"]
async fn check_and_serve_start_the_engine_on_loopback_and_remove_it() {
    let image = Image::around(&engine_program(), &["0.0.0.0:8000"]).await;
    let option = ["--dynamodb-container", &image.0];
    run(&[&["check", "--only", "simple-env/patch"], &option[..]].concat()).await.expect(0, &["verdict: conforms"]);
    assert_eq!(image.containers().await, "");

    let mut rig = serve(&option).await;
    rig.db("n: integer", json!({})).await.table().create(json!({"n": 1})).await;
    let ports = image.containers().await;
    assert!(ports.starts_with("[127.0.0.1:") && !ports.contains(','), "{ports}");
    shell(&format!("docker inspect $(docker ps -q --filter ancestor={})", image.0))
        .await
        .expect(0, &["DDB_LOCAL_TELEMETRY=0"]);
    rig.server.terminate().await;
    assert!(rig.server.process.wait().await.unwrap().success());
    assert_eq!(image.containers().await, "");
}

#[tokio::test]
#[ignore = "needs Docker"]
async fn an_engine_that_exits_is_reported_and_removed() {
    let image = Image::around(&engine_program(), &["no address"]).await;
    run(&["check", "--dynamodb-container", &image.0]).await.expect(2, &["cannot start bythebook-test:"]);
    assert_eq!(image.containers().await, "");
}

#[tokio::test]
#[ignore = "needs Docker"]
async fn a_second_signal_leaves_no_container_running() {
    let image = Image::around(&engine_program(), &["0.0.0.0:8000"]).await;
    let mut rig = serve(&["--dynamodb-container", &image.0]).await;
    let _request = stalled_request(&rig).await;
    assert_eq!(repeat_until_exit("TERM", &mut rig.server.process).await, Some(143));
    crate::served::until("the container is gone", async || image.containers().await.is_empty()).await;
}
