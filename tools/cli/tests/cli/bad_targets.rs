//! A target that cannot be checked ends the run with exit 2, and the cause is named.

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use crate::command::{Outcome, command, run};
use crate::proxy::{Answer, Call, Proxy};

const ONE_TOPIC: [&str; 2] = ["--only", "simple-env/create"];

/// A service that answers each request with `head`, and then does `next`.
async fn assert_named(head: &'static str, next: &'static str, cause: &str) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            tokio::spawn(async move {
                let _ = stream.read(&mut [0; 4096]).await;
                let _ = stream.write_all(head.as_bytes()).await;
                while next == "flood" && stream.write_all(&[b'x'; 1 << 16]).await.is_ok() {}
                if next == "hang" {
                    std::future::pending::<()>().await;
                }
            });
        }
    });
    let proxy = Proxy::tampering(|_, _| {}).await;
    let mut target = proxy.direct.clone();
    target["services"]["simple-env"] = format!("http://{address}").into();
    proxy.scratch.write(
        "target.toml",
        format!("{target}\n[waits]\nanswer_ms = {}", if next == "hang" { 3_000 } else { 60_000 }),
    );
    proxy.check(&[&ONE_TOPIC[..], &["--jobs", "2"]].concat()).await.expect(2, &[cause]);
}

#[tokio::test]
async fn a_service_that_hangs_closes_babbles_floods_or_redirects() {
    assert_named("", "hang", "no whole answer came in time").await;
    assert_named("", "close", "the connection broke").await;
    assert_named("\u{1}garbage\r\n\r\n", "close", "invalid HTTP").await;
    assert_named("HTTP/1.1 200 OK\r\n\r\n", "flood", "goes on past 64 MiB").await;
    assert_named(
        "HTTP/1.1 308 Moved\r\nLocation: http://127.0.0.1:9/new\r\nConnection: close\r\n\r\n",
        "close",
        "redirects to `http://127.0.0.1:9/new`",
    )
    .await;
}

#[tokio::test]
async fn a_broken_adapter_is_never_a_failure_of_the_service() {
    type Lie = fn(&Call, &mut Answer);
    let lies: [(&str, Lie); 3] = [
        ("lowercase hyphenated UUIDs", |call, answer| {
            if call.path == "/v1/apps" {
                answer.edit(|json| json["app_id"] = json["app_id"].as_str().unwrap().replace('-', "").into());
            }
        }),
        ("the same headers", |call, answer| {
            if call.path == "/v1/credentials" {
                answer.edit(|json| json["headers"] = json!({"Authorization": "Bearer one-for-all"}));
            }
        }),
        ("moves the clock", |call, answer| {
            if call.path.ends_with("/clock") {
                answer.edit(|json| json["now_ms"] = 1.into());
            }
        }),
    ];
    for (rule, lie) in lies {
        let proxy = Proxy::tampering(lie).await;
        assert!(proxy.check(&ONE_TOPIC).await.expect(2, &["the control API is at fault", rule]).stdout.is_empty());
        run(&["doctor", "--target", &proxy.target]).await.expect(2, &["BROKEN", rule]);
    }
}

#[tokio::test]
async fn the_doctor_tells_the_status_that_came_from_the_one_that_is_required() {
    let proxy = Proxy::tampering(|_, answer| answer.status = if answer.status == 400 { 404 } else { answer.status });
    let proxy = proxy.await;
    let finding = "POST /v1/apps answered 404 to a request with no `owner_id`, and has to answer 400";
    run(&["doctor", "--target", &proxy.target]).await.expect(2, &[finding]);
}

#[tokio::test]
async fn a_sound_adapter_passes_the_doctor_and_a_wrong_token_does_not() {
    let proxy = Proxy::tampering(|_, _| {}).await;
    run(&["doctor", "--target", &proxy.target]).await.expect(0, &["ok      capability clock", "ok      refusals"]);
    proxy.scratch.write("target.toml", proxy.scratch.read("target.toml").replace(&proxy.token, "wrong"));
    proxy.check(&ONE_TOPIC).await.expect(2, &["/v1/capabilities answered 401"]);
}

#[tokio::test]
async fn with_only_the_required_calls_the_run_is_partial_and_says_what_would_unlock_more() {
    let proxy = Proxy::tampering(|call, answer| {
        if call.path == "/v1/capabilities" {
            answer.edit(|json| json["capabilities"] = json!([]));
        }
    })
    .await;
    let only = ["--only", "simple-env/traffic", "--only", "simple-env/create"];
    proxy.check(&only).await.expect(0, &["verdict: partial", "obligations: the target lacks the capability `traffic`"]);
    proxy.check(&[&only[..], &["--strict"]].concat()).await.expect(1, &["--strict refuses"]);
    proxy
        .check(&[&ONE_TOPIC[..], &["--require", "clock", "--markdown", &proxy.scratch.path("summary.md")]].concat())
        .await
        .expect(1, &["lacks the required capability `clock`"]);
    assert!(proxy.scratch.read("summary.md").starts_with("## bythebook: partial, and the run fails"));
}

#[tokio::test]
#[ignore = "needs openssl and socat"]
async fn https_works_with_a_trusted_certificate_and_only_then() {
    let proxy = Proxy::tampering(|_, _| {}).await;
    let (certificate, key) = (proxy.scratch.path("cert.pem"), proxy.scratch.path("key.pem"));
    let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    let made = Command::new("openssl").args(request.split(' ')).args(["-out", &certificate, "-keyout", &key]).output();
    assert!(made.await.unwrap().status.success());
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut target = proxy.direct.clone();
    let plain = target["services"]["simple-env"].as_str().unwrap().replace("http://", "TCP:");
    let listener = format!("OPENSSL-LISTEN:{port},bind=127.0.0.1,fork,verify=0,cert={certificate},key={key}");
    let _terminator =
        Command::new("socat").args(["-lf", "/dev/null", &listener, &plain]).kill_on_drop(true).spawn().unwrap();
    while tokio::net::TcpStream::connect(("127.0.0.1", port)).await.is_err() {
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
    target["services"]["simple-env"] = format!("https://127.0.0.1:{port}").into();
    proxy.scratch.write("target.toml", target.to_string());
    proxy.check(&ONE_TOPIC).await.expect(2, &["invalid peer certificate"]);
    let trusting =
        command(&["check", "--target", &proxy.target]).args(ONE_TOPIC).env("SSL_CERT_FILE", &certificate).output();
    Outcome::from(trusting.await.unwrap()).expect(0, &["verdict: conforms"]);
}
